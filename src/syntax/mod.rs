//! Text to trees with spans. Nothing here knows what a name refers to, beyond whether it is a
//! flow that takes parameters.

pub(crate) mod ast;
mod claim;
mod cursor;
mod expression;
mod formula;
mod integer;
mod lexer;
mod measure;
mod name;
mod outline;
mod qddc;
mod statement;
mod strays;

pub(crate) use cursor::{Dialect, FlowNames};
pub(crate) use outline::Outline;
pub(crate) use statement::parse_expression;

type Parsed<T> = Result<T, crate::base::Diagnostic>;
