//! Plain traces as records, for what needs more than the matcher's own scanner: ticks and repairs.

use super::batch::{Batch, Fault};
use super::chunks::{Parser, whole_lines};
use super::recorder::Recorder;
use crate::trace::{Layout, Token, Tokens};

pub(super) struct Words<'a> {
    pub recorder: Recorder<'a>,
    pub layout: Layout,
}

impl Parser for Words<'_> {
    fn cut(&self, bytes: &[u8]) -> usize {
        let mut tokens = Tokens::new(bytes, self.layout);
        match whole_lines(bytes) {
            // The last token may be cut short.
            0 => tokens.by_ref().last().map_or(0, |(start, _)| start),
            lines => lines,
        }
    }

    fn parse(&self, chunk: &[u8], _: bool, batch: &mut Batch) -> Result<(), Fault> {
        let mut tokens = Tokens::new(chunk, self.layout);
        for (_, token) in tokens.by_ref() {
            match token {
                Token::Event(name) => drop(self.recorder.push(
                    batch,
                    batch.line_ends,
                    Some(name.as_bytes()),
                    |_| &[],
                )?),
                Token::LineEnd => {
                    if self.layout.has_trace_per_line {
                        self.recorder.push(batch, batch.line_ends, None, |_| &[])?;
                    }
                    batch.line_ends += 1;
                }
            }
        }
        let fault = tokens.fault.map(|fault| fault.explain());
        self.recorder.finish(batch)?;
        fault.map_or(Ok(()), |(cause, mend)| Err(Fault::new(batch.line_ends, cause).help(mend)))
    }
}
