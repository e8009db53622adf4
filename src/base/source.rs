//! Spec text, and places in it.

use std::io::{self, Read};
use std::ops::Range;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// A spec's text under the name that messages call it.
#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    /// Line ends become `\n` here, so that nothing later has to know the other kinds.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text: String = text.into();
        if text.starts_with('\u{feff}') || text.contains('\r') {
            text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { name: name.into(), text }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// The bytes as UTF-8 with no byte-order mark. Bytes with no mark pass through unchecked.
pub(crate) fn decode<R: Read>(bytes: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The most that is held of a file that is not streamed, once it is unzipped and decoded.
pub(crate) const LARGEST_FILE: u64 = 256 << 20;

pub(crate) fn read_whole(source: impl Read) -> io::Result<String> {
    let mut source = source.take(LARGEST_FILE);
    let text = io::read_to_string(&mut source);
    if source.limit() == 0 {
        Err(io::Error::other(format!("such a file may have {} MiB at most", LARGEST_FILE >> 20)))
    } else {
        text
    }
}
