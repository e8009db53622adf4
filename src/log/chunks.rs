//! Cutting a stream into chunks of whole records.

use std::io::{self, ErrorKind, Read};

use super::batch::{Batch, Fault};
use crate::trace::Source;

/// With its records, a chunk fits in the L2 cache.
const CHUNK: usize = 128 << 10;
const LONGEST_RECORD: usize = 16 << 20;

/// A format whose chunks can be parsed in any order.
pub(super) trait Parser: Sync {
    /// The length of the whole records that `bytes` start with.
    fn cut(&self, bytes: &[u8]) -> usize {
        whole_lines(bytes)
    }

    /// Adds the records to `batch`, and counts its line ends.
    fn parse(&self, chunk: &[u8], is_last: bool, batch: &mut Batch) -> Result<(), Fault>;
}

pub(super) struct Chunks<'a> {
    source: Source<'a>,
    /// Read, and not yet handed out.
    pub pending: Vec<u8>,
    pub is_ended: bool,
}

impl<'a> Chunks<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, pending: Vec::new(), is_ended: false }
    }

    /// Adds what one read gives to `pending`.
    pub fn read_more(&mut self) -> io::Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        let len = self.read_into(pending.len(), &mut pending)?;
        pending.truncate(len);
        self.pending = pending;
        Ok(())
    }

    fn read_into(&mut self, len: usize, buffer: &mut Vec<u8>) -> io::Result<usize> {
        if len > LONGEST_RECORD {
            return Err(io::Error::other(
                "a record is longer than 16 MiB, or a quote is never closed",
            ));
        }
        buffer.resize(buffer.len().max(len + CHUNK), 0);
        loop {
            match self.source.read(&mut buffer[len..len + CHUNK]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                read => {
                    let more = read?;
                    self.is_ended = more == 0;
                    return Ok(len + more);
                }
            }
        }
    }

    /// Puts the next chunk at the start of `buffer`, and returns its length. It waits for input only
    /// while it has no whole record, so that a live stream is not held up.
    pub fn next(&mut self, parser: &dyn Parser, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let mut len = self.pending.len();
        buffer.resize(buffer.len().max(len), 0);
        buffer[..len].copy_from_slice(&self.pending);
        let cut = loop {
            match if self.is_ended { len } else { parser.cut(&buffer[..len]) } {
                0 if !self.is_ended => len = self.read_into(len, buffer)?,
                cut => break cut,
            }
        };
        self.pending.clear();
        self.pending.extend_from_slice(&buffer[cut..len]);
        Ok(cut)
    }

    pub fn into_reader(self) -> impl Read + 'a {
        io::Cursor::new(self.pending).chain(self.source)
    }
}

/// A `\r` at the very end may be half of a line end.
pub(super) fn whole_lines(bytes: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes))
        .map_or(0, |at| at + 1)
}

/// The lines, each with the length that it takes with its end.
pub(super) fn lines(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let len = rest.len().min(end + 1 + usize::from(rest[end..].starts_with(b"\r\n")));
        let line = &rest[..end];
        rest = &rest[len..];
        (len > 0).then_some((line, len))
    })
}

pub(super) fn line_ends(bytes: &[u8]) -> u64 {
    lines(bytes).filter(|(line, len)| *len > line.len()).count() as u64
}
