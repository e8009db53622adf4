//! Monitoring properties, over a log or step by step inside a program.
//!
//! `sensors` turn a step into the inputs of a circuit, and a `program` runs that and reports what it
//! finds. `obligations` follow the formulas that quantify over occurrences. For a log with one case,
//! `words` takes the properties that only look back, 64 steps at a time.

mod bulk;
mod census;
mod direct;
mod logs;
mod obligations;
mod program;
mod reading;
mod records;
mod results;
mod run;
mod sensors;
mod value;
mod words;

pub use direct::{Monitor, Notice, Step};
pub use logs::LogMonitor;
pub use results::{Compliance, Evidence, Standing, Violation};
pub use value::Value;
