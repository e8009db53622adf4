//! Formulas about runs, and the observers that follow them.

mod failures;
mod formula;
mod observer;
mod violations;

pub(crate) use failures::SymbolicStep;
pub(crate) use formula::{Fluent, Formula, Invariant};
pub(crate) use observer::{Observer, Valuation};
