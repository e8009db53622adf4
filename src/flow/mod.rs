//! Flows: the tree that users build, and the terms that move.
//!
//! A [`Flow`] is immutable and shared. To run one, [`Stepper::lower`] turns it into an interned
//! term, and `step` gives the moves of any term.

mod approximation;
mod build;
mod completion;
mod copies;
mod counters;
mod cyclic;
mod effort;
mod example;
mod explicit;
mod extent;
mod languages;
mod laws;
mod lower;
mod mentions;
mod needs;
mod network;
mod normal;
mod parts;
mod pooling;
mod projection;
mod resources;
mod shape;
mod silent;
mod step;
mod stepper;
mod term;
mod text;
mod tree;
mod words;

pub(crate) use approximation::Side;
pub(crate) use effort::Effort;
pub(crate) use lower::View;
pub(crate) use mentions::{Ownership, Resource, alphabet_of, walk};
pub(crate) use needs::Needs;
pub(crate) use network::{Network, Purpose, Step};
pub(crate) use normal::{Normaliser, Openness};
pub(crate) use parts::{parts_of, shuffled_operands};
pub(crate) use projection::{hides_a_sync, project};
pub(crate) use resources::Verb;
pub(crate) use shape::Opening;
pub(crate) use stepper::Stepper;
pub(crate) use term::Term;
pub use tree::Flow;
pub(crate) use tree::{Bounds, Kind, Listed, Machine};
pub(crate) use words::Words;
