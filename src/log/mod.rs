//! Bytes to records: an event, the key of its case, and a time.
//!
//! There is a file for each format. Most cut their text into chunks of whole records, which
//! `reader` parses side by side and hands on in order.

mod batch;
mod chunks;
mod clock;
mod fields;
mod format;
mod json;
mod key;
mod layouts;
mod raw;
mod reader;
mod recorder;
mod table;
mod words;
mod xes;

pub(crate) use batch::{Batch, Record};
pub(crate) use clock::Nanoseconds;
pub(crate) use fields::{Fields, Need, Wanted};
pub use format::Format;
pub(crate) use key::{KEY_SEPARATOR, Key};
pub(crate) use reader::{Found, Reading, read};
