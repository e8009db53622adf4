//! Membership: whether a trace is a word of a flow, and where it stops being a run.
//!
//! From the slowest and most general to the fastest:
//!
//! - `concrete` steps a set of terms.
//! - `scatter` steps shapes, each with a cloud or a solid of counter values.
//! - `table` caches steps as a DFA, with registers where each shape has one set of values.
//! - `counting` and `lanes` run over that table, and stop at any cell that they cannot handle.
//!
//! `engine` picks among them, and routes each event to the parts that own it.

mod concrete;
mod counting;
mod crowd;
mod engine;
mod jumping;
mod lanes;
mod learning;
mod locator;
mod matcher;
mod outcome;
mod report;
mod routing;
mod scatter;
mod session;
mod standing;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod tuning;
mod worker;

pub use matcher::Matcher;
pub(crate) use outcome::Standing;
pub use outcome::{Outcome, Tally};
pub use report::{Place, Report, TraceOptions};
