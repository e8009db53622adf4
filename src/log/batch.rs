//! Records, a few thousand at a time.

use std::sync::Arc;

use regex_automata::meta::Cache;

use super::clock::{Memory, Nanoseconds};
use super::key::Key;
use super::layouts::Layout;
use crate::base::{Event, Letter};

pub(crate) struct Record {
    /// How many line ends of its batch come before it.
    pub line: u64,
    pub time: Option<Nanoseconds>,
    /// How many times its event occurs. With none, it only shows that its case exists.
    pub times: u64,
    pub letter: Letter,
    /// One bit for each part of the key that it lacks.
    pub missing: u32,
    pub key: Key,
    /// A place in the text or, with no length, the number of a name that the flow has.
    pub(super) event: [u32; 2],
}

/// What all the records of a log have.
#[derive(Default)]
pub(crate) struct Shape {
    /// The events that were asked about, by their numbers.
    pub(super) names: Vec<Event>,
    pub has_events: bool,
    pub has_key: bool,
    /// Whether a record may stand for several.
    pub has_times: bool,
    /// For each wanted field and then the time, its place among a record's cells.
    pub places: Vec<Option<usize>>,
    pub width: usize,
}

#[derive(Default)]
pub(crate) struct Batch {
    pub records: Vec<Record>,
    /// The values of each record in turn.
    pub cells: Vec<Key>,
    pub shape: Arc<Shape>,
    /// What a timestamp of 1 would be, if they are plain numbers.
    pub time_unit: Option<Nanoseconds>,
    /// The long keys, and the events that the flow does not name.
    pub text: Vec<u8>,
    /// The line that it starts on.
    pub first_line: u64,
    pub(super) line_ends: u64,
    /// How many lines or records were no event, and the line and the text of the first.
    pub unmatched: u64,
    pub first_unmatched: Option<(u64, String)>,
    pub(super) last_time: Memory,
    /// What the searches of this thread have built, for raw text.
    pub(super) caches: Vec<Cache>,
    /// The same for JSON lines, the likeliest first.
    pub(super) layouts: Vec<Layout>,
    /// Records whose day and month could be either way round, each with the text of its time.
    pub(super) undated: Vec<(usize, String)>,
}

/// What is wrong with the input, on a line that is counted like a record's.
pub(super) struct Fault {
    pub line: u64,
    pub cause: String,
    pub mend: Option<String>,
}

impl Fault {
    pub fn new(line: u64, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into(), mend: None }
    }

    pub fn help(self, mend: impl Into<String>) -> Self {
        Self { mend: Some(mend.into()), ..self }
    }
}

impl Batch {
    pub fn event(&self, record: &Record) -> &str {
        match record.event.map(|number| number as usize) {
            [number, 0] => self.shape.names.get(number).map_or("", Event::as_str),
            [start, len] => str::from_utf8(&self.text[start..][..len]).unwrap_or_default(),
        }
    }

    /// The place of one of its own records.
    pub fn number_of(&self, record: &Record) -> usize {
        (std::ptr::from_ref(record).addr() - self.records.as_ptr().addr()) / size_of::<Record>()
    }

    /// With what sorting its records takes.
    pub fn memory(&self) -> usize {
        self.text.capacity()
            + size_of::<Key>() * self.cells.capacity()
            + (size_of::<Record>() + 24) * self.records.capacity()
    }

    pub(super) fn clear(&mut self) {
        self.records.clear();
        self.cells.clear();
        self.text.clear();
        self.undated.clear();
        (self.line_ends, self.unmatched, self.first_unmatched, self.last_time) = Default::default();
    }

    pub(super) fn note_unmatched(&mut self, line: u64, text: &[u8]) {
        const LONGEST: usize = 200;
        self.unmatched += 1;
        let example =
            || (line, String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).into_owned());
        self.first_unmatched.get_or_insert_with(example);
    }
}
