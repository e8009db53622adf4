//! The trace format: events split by white space or commas, in quotes where they hold either.

use std::borrow::Cow;

use crate::base::{Diagnostic, Word, quoted_len, unquote};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    pub has_trace_per_line: bool,
    /// Every character but a line end is an event.
    pub has_event_per_character: bool,
}

impl Layout {
    /// Whether `block` can be cut before byte `at`, unless a quote is open there.
    pub fn can_cut(self, block: &[u8], at: usize) -> bool {
        match (block[at - 1], block.get(at)) {
            (b'\r', None | Some(b'\n')) => false,
            (before, _) if !self.has_event_per_character => {
                before == b',' || before.is_ascii_whitespace()
            }
            (before, None) => before.is_ascii(),
            (_, Some(after)) => after & 0xC0 != 0x80,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Event(Cow<'a, str>),
    LineEnd,
}

/// Why a text could not be read to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The text ends inside quotes, which more text may yet close.
    OpenQuote,
    UnclosedQuote,
    StrayQuote,
    Nul,
    NotUtf8,
    TooLong,
}

impl Fault {
    /// The cause and the mend.
    pub fn explain(self) -> (&'static str, &'static str) {
        const RESAVE: &str = "save the trace as UTF-8, or as UTF-16 with a byte-order mark";
        match self {
            Self::OpenQuote | Self::UnclosedQuote => {
                ("this quote is not closed on its line", "a quote within a name is written \\\"")
            }
            Self::StrayQuote => (
                "this event has a quote in the middle",
                "put the whole name in quotes, and write \\\" for a quote within it",
            ),
            Self::Nul => ("the trace holds a NUL byte", RESAVE),
            Self::NotUtf8 => ("the trace is not UTF-8", RESAVE),
            Self::TooLong => {
                ("this event is longer than 1 MiB", "events are split by white space or commas")
            }
        }
    }
}

/// The tokens of a text, each with the offset where it starts.
pub(crate) struct Tokens<'a> {
    text: &'a str,
    layout: Layout,
    /// How far it has read.
    pub offset: usize,
    /// Why it stopped at `offset`, if that is not the end.
    pub fault: Option<Fault>,
}

impl<'a> Tokens<'a> {
    pub fn new(bytes: &'a [u8], layout: Layout) -> Self {
        let text = str::from_utf8(bytes)
            .or_else(|error| str::from_utf8(&bytes[..error.valid_up_to()]))
            .unwrap_or_default();
        let fault = (text.len() < bytes.len()).then_some(Fault::NotUtf8);
        Self { text, layout, offset: 0, fault }
    }

    /// Moves past the next line end.
    pub fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.offset..];
        let past = |end: usize| end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 };
        self.offset += memchr::memchr2(b'\n', b'\r', rest).map_or(rest.len(), past);
    }

    /// The next event's length and name.
    fn event(&self, rest: &'a str) -> Result<(usize, Cow<'a, str>), Fault> {
        let (len, name) = if !rest.starts_with('"') {
            let len = rest.find(|c| is_separator(c) || c == '"' || c == '\0').unwrap_or(rest.len());
            (len, rest[..len].into())
        } else if let Some(len) = quoted_len(rest) {
            (len, unquote(&rest[..len]))
        } else if rest.contains(['\n', '\r']) {
            return Err(Fault::UnclosedQuote);
        } else {
            return Err(self.fault.unwrap_or(Fault::OpenQuote));
        };
        match rest[len..].chars().next() {
            None => self.fault.map_or(Ok((len, name)), Err),
            Some(next) if is_separator(next) => Ok((len, name)),
            Some('\0') => Err(Fault::Nul),
            Some(_) => Err(Fault::StrayQuote),
        }
    }
}

impl Word {
    /// Reads events as a trace file has them, or with `characters` each character as an event.
    pub fn parse(text: &str, characters: bool) -> Result<Self, Diagnostic> {
        let mut tokens = Tokens::new(
            text.as_bytes(),
            Layout { has_event_per_character: characters, ..Layout::default() },
        );
        let events = tokens.by_ref().filter_map(|(_, token)| match token {
            Token::Event(name) => Some(name.into_owned()),
            Token::LineEnd => None,
        });
        let word = events.collect();
        tokens
            .fault
            .map(Fault::explain)
            .map_or(Ok(word), |(cause, mend)| Err(Diagnostic::new(cause).help(mend)))
    }
}

/// A byte-order mark is one too, since files that are joined end to end have them in the middle.
pub(super) fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == '\u{feff}'
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, rest) = (self.offset, &self.text[self.offset..]);
            let first = rest.chars().next()?;
            let token = match first {
                '\r' if rest.starts_with("\r\n") => Ok((2, Token::LineEnd)),
                '\r' | '\n' => Ok((1, Token::LineEnd)),
                '\0' => Err(Fault::Nul),
                _ if self.layout.has_event_per_character => {
                    Ok((first.len_utf8(), Token::Event(rest[..first.len_utf8()].into())))
                }
                _ if is_separator(first) => {
                    self.offset += first.len_utf8();
                    continue;
                }
                _ => self.event(rest).map(|(len, name)| (len, Token::Event(name))),
            };
            let (len, token) = token.inspect_err(|&fault| self.fault = Some(fault)).ok()?;
            self.offset += len;
            return Some((start, token));
        }
    }
}
