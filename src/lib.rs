//! Shaw's flow expressions: regular expressions over events, with shuffle, shuffle closure, counts,
//! locks and semaphores.
//!
//! - A [`Flow`] is parsed, built, or taken from a [`Spec`] file.
//! - A [`Matcher`] follows a trace through it, event by event or from a file.
//! - A [`LogChecker`] follows the many cases of a log, and a [`Repairer`] mends those that fail.
//! - A [`Monitor`] watches a spec's properties step by step, and a [`LogMonitor`] over a log.
//! - [`Flow::subset_of`] and its kin decide claims, each to a [`Decision`].
//! - A [`Diagram`] draws it, and a [`Sampler`] makes traces of it.
//!
//! ```
//! use flowexpr::{Flow, Limits};
//!
//! let free = Flow::parse("rs (gs ys rs)* || ra (ga ya ra)*")?;
//! let safe = Flow::parse("(rs || ra) (gs ys rs | ga ya ra)*")?;
//!
//! let mut lights = safe.matcher();
//! assert!(lights.feed("rs") && lights.feed("ra") && lights.feed("gs"));
//! assert!(!lights.feed("ga"));
//!
//! assert!(safe.subset_of(&free, Limits::default()).holds());
//! let witness = free.subset_of(&safe, Limits::default()).witness.unwrap();
//! assert_eq!(witness.word.to_string(), "rs gs ys rs ra");
//! # Ok::<(), flowexpr::Diagnostic>(())
//! ```

mod action;
mod arith;
mod automaton;
mod base;
mod cases;
mod counter;
mod flow;
mod import;
mod log;
mod logic;
mod matching;
mod monitor;
mod prove;
mod render;
mod repair;
mod sample;
mod spec;
mod syntax;
mod trace;

#[cfg(test)]
#[path = "../tests/reference/mod.rs"]
mod reference;

pub use base::{Diagnostic, Event, EventSet, Limit, Limits, Progress, Word};
pub use cases::{Case, Deviation, LogChecker, LogOptions, Remark, Summary, Variant};
pub use flow::Flow;
pub use log::Format;
pub use matching::{Matcher, Outcome, Place, Report, Tally, TraceOptions};
pub use monitor::{
    Compliance, Evidence, LogMonitor, Monitor, Notice, Standing, Step, Value, Violation,
};
pub use prove::{
    Decision, Description, Fault, Lengths, Method, Moment, Timeline, Verdict, Witness,
};
pub use render::{Buchi, Diagram, DrawOptions, Export, Form, MonitorCode, Observer};
pub use repair::{Edit, Repair, Repairer};
pub use sample::Sampler;
pub use spec::{Check, Loader, Measure, Property, Spec};
pub use trace::Input;
