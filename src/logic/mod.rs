//! Formulas, and the automata and circuits that follow them.
//!
//! A `formula` is lowered to a `circuit`, which the `runtime` runs over a trace and the `tableau` lists
//! as an automaton. An `invariant` may compare counts, so it has an `observer` with numbers in its state.

mod circuit;
mod failures;
mod formula;
mod invariant;
mod observer;
mod qddc;
mod rule;
pub(crate) mod runtime;
mod tableau;
mod test;
mod violations;

pub(crate) use circuit::{Circuit, Input};
pub(crate) use failures::SymbolicStep;
pub(crate) use formula::{Fluent, Formula, Logic, Part, Qddc, Stretch};
pub(crate) use invariant::Invariant;
pub(crate) use observer::{Observer, Valuation};
pub(crate) use rule::Rule;
pub(crate) use tableau::{Breaches, Tableau};
pub(crate) use test::{Ordinal, Other, Quantity, Sum, Test};
