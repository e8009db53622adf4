//! Text to trees with spans. Nothing here knows what a name refers to, beyond whether it is a
//! flow that takes parameters.

pub(crate) mod ast;
mod branching;
mod charts;
mod claim;
mod cursor;
mod expression;
mod formula;
mod integer;
mod lexer;
mod measure;
mod model;
pub(crate) mod model_ast;
mod name;
mod outline;
mod qddc;
mod statement;
mod strays;

pub(crate) use cursor::{Dialect, FlowNames};
pub(crate) use lexer::PRIMES;
pub(crate) use model::parse_model;
pub(crate) use outline::Outline;
pub(crate) use statement::{parse_duration, parse_expression};

type Parsed<T> = Result<T, crate::base::Diagnostic>;
