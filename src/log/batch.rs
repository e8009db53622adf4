//! Records, a few thousand at a time.

use std::ops::Range;

use super::clock::Nanoseconds;
use crate::base::Letter;

/// Stands between the parts of a key. No UTF-8 text holds it.
pub(crate) const KEY_SEPARATOR: u8 = 0xFF;

pub(crate) struct Record {
    /// How many line ends of its batch come before it.
    pub line: u64,
    pub time: Option<Nanoseconds>,
    /// How many times its event occurs. With none, it only shows that its case exists.
    pub times: u64,
    pub letter: Letter,
    /// One bit for each part of the key that it lacks.
    pub missing: u32,
    pub(super) key: Range<u32>,
    pub(super) event: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Batch {
    pub records: Vec<Record>,
    pub(super) text: Vec<u8>,
    /// The line that it starts on.
    pub first_line: u64,
    pub(super) line_ends: u64,
    /// How many lines or records were no event, and the line and the text of the first.
    pub unmatched: u64,
    pub first_unmatched: Option<(u64, String)>,
    /// The form of the last timestamp, which the next is likely to share.
    pub(super) time_form: usize,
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
    pub fn key(&self, record: &Record) -> &[u8] {
        &self.text[record.key.start as usize..record.key.end as usize]
    }

    pub fn event(&self, record: &Record) -> &str {
        str::from_utf8(&self.text[record.event.start as usize..record.event.end as usize])
            .unwrap_or_default()
    }

    /// With what sorting its records takes.
    pub fn memory(&self) -> usize {
        self.text.capacity() + (size_of::<Record>() + 24) * self.records.capacity()
    }

    pub(super) fn clear(&mut self) {
        self.records.clear();
        self.text.clear();
        self.undated.clear();
        (self.line_ends, self.unmatched, self.first_unmatched, self.time_form) = (0, 0, None, 0);
    }

    pub(super) fn note_unmatched(&mut self, line: u64, text: &[u8]) {
        const LONGEST: usize = 200;
        self.unmatched += 1;
        let example =
            || (line, String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).into_owned());
        self.first_unmatched.get_or_insert_with(example);
    }

    /// Stores the parts with `separator` between them.
    #[inline]
    pub(super) fn store<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a [u8]>,
        separator: u8,
    ) -> Range<u32> {
        let start = self.text.len() as u32;
        for (at, part) in parts.enumerate() {
            self.text.extend((at > 0).then_some(separator));
            self.text.extend_from_slice(part);
        }
        start..self.text.len() as u32
    }
}
