//! Models in Action Language: variables, and actions that relate their current and next values.
//!
//! `cases` says what a predicate leaves possible, and `steps` what an action does. On those, `states`
//! lists a model with all its values, and `system` gives it to the counter prover with its integers left open.

mod cases;
mod model;
mod states;
mod steps;
mod system;

pub(crate) use model::{Action, Composition, Model, Predicate, Variable, next, now, predicate_of};
pub(crate) use states::{States, Values};
pub(crate) use system::{Block, Symbolic};
