//! Formulas, and the automata and circuits that follow them.
//!
//! A `formula` is lowered to a `circuit`, which the `runtime` runs over a trace and the `tableau` lists
//! as an automaton, or `breaking` explores as a Büchi automaton. `ltl` makes a small one to print. An `invariant` may compare counts, so it has an `observer` with numbers in its state.

mod breaking;
mod circuit;
mod expansion;
mod failures;
mod formula;
mod guessing;
mod invariant;
mod ltl;
mod observer;
mod past;
mod paths;
mod polyhedra;
mod predicates;
mod qddc;
mod rule;
pub(crate) mod runtime;
mod tableau;
mod test;
mod violations;

pub(crate) use breaking::Breaking;
pub(crate) use circuit::{Circuit, Input};
pub(crate) use failures::SymbolicStep;
pub(crate) use formula::{Fluent, Formula, Logic, Part, Qddc, Stretch};
pub(crate) use invariant::Invariant;
pub(crate) use ltl::Translation;
pub(crate) use observer::{Observer, Valuation};
pub(crate) use past::Recalling;
pub(crate) use paths::{number_of, read_bits};
pub(crate) use polyhedra::compared;
pub(crate) use rule::Rule;
pub(crate) use tableau::{Breaches, Reading, Tableau};
pub(crate) use test::{Ordinal, Other, Quantity, Sum, Test};
