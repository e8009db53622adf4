//! Checking logs: records to cases, each with its outcome, and a summary of them all.
//!
//! `checker` has `feeding` read a log into `open`, which keeps a small state for each key. `partial` finds the
//! cases for a record with part of a key, `timing` turns timestamps into ticks, and `variants` keeps
//! the traces for `ending` to repair.

mod checker;
mod ending;
mod feeding;
mod open;
mod options;
mod partial;
mod register;
mod results;
mod timing;
mod variants;

pub use checker::LogChecker;
pub(crate) use feeding::{Follower, feed};
pub use options::LogOptions;
pub(crate) use partial::PartialKeys;
pub(crate) use register::Register;
pub use results::{Case, Deviation, Remark, Summary, Variant};
