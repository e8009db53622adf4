//! The ways to answer a question, one to a file. `portfolio` says when each is tried.

pub(super) mod antichains;
mod control;
pub(super) mod counters;
pub(super) mod directed;
pub(super) mod few_copies;
pub(super) mod intervals;
pub(super) mod laws;
pub(super) mod projection;
pub(super) mod search;
pub(super) mod stubborn;
mod watches;
