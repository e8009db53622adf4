//! Picks the fastest way to read an alphabet's names, and falls back for text that it cannot read.

use std::collections::VecDeque;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::names::NameTable;
use super::scan::{self, SEGMENT, Survey};
use super::tokens::{Fault, Layout, Token, Tokens, is_separator};
use crate::base::{Alphabet, Letter};

/// How many bytes must follow a text for the kernels to read, the first of them not part of an
/// event that the text ends in.
pub(crate) const PADDING: usize = SEGMENT + 128;

/// The letters of one piece of text. Reused from piece to piece.
#[derive(Default)]
pub(crate) struct Scanned {
    buffer: Vec<Letter>,
    count: usize,
    /// How many bytes were read. `fault` says why that is not all.
    pub len: usize,
    pub fault: Option<Fault>,
    pub line_ends: u64,
    pub is_ascii: bool,
    /// A place outside quotes, shortly before the last events.
    pub near_end: usize,
}

impl Scanned {
    /// With [`Alphabet::end_of_trace`] for each line end, if each line is a trace.
    pub fn letters(&self) -> &[Letter] {
        &self.buffer[..self.count]
    }
}

enum Kernel {
    SingleBytes(Box<[u8; 128]>),
    OneWord(NameTable<1>),
    TwoWords(NameTable<2>),
    FourWords(NameTable<4>),
    SevenWords(NameTable<7>),
    /// As [`Self::SevenWords`], with some names too long for the table.
    LongNames(NameTable<7>),
}

pub(crate) struct Scanner {
    pub layout: Layout,
    alphabet: Arc<Alphabet>,
    kernel: Option<Kernel>,
    level: Level,
}

impl Scanner {
    /// How many events, and about how many bytes, come after [`Scanned::near_end`].
    const LAST_EVENTS: usize = 16;
    const LAST_BYTES: usize = 1024;

    pub fn new(alphabet: Arc<Alphabet>, layout: Layout) -> Self {
        Self { kernel: choose_kernel(&alphabet, layout), alphabet, layout, level: Level::new() }
    }

    /// Reads `padded[..len]`, which starts outside quotes and ends between events.
    pub fn scan(&self, padded: &[u8], len: usize, scanned: &mut Scanned) {
        if scanned.buffer.len() < len + 64 {
            scanned.buffer = vec![Letter::OTHER; len + 64];
        }
        let text = &padded[..len];
        let survey = dispatch!(self.level, simd => self.run_kernel(simd, (padded, len), &mut scanned.buffer));
        match survey.filter(|survey| {
            !survey.has_odd_bytes && (!survey.has_non_ascii || self.is_plain_unicode(text))
        }) {
            None => self.scan_carefully(text, scanned),
            Some(survey) => {
                let mut earlier = (1..len.saturating_sub(Self::LAST_BYTES)).rev();
                scanned.near_end = earlier.find(|&at| self.layout.can_cut(text, at)).unwrap_or(0);
                (scanned.count, scanned.len, scanned.fault) = (survey.letters, len, None);
                (scanned.line_ends, scanned.is_ascii) = (survey.line_ends, !survey.has_non_ascii);
            }
        }
    }

    #[inline(always)]
    fn run_kernel<S: Simd>(
        &self,
        simd: S,
        text: (&[u8], usize),
        out: &mut [Letter],
    ) -> Option<Survey> {
        let (layout, none) = (self.layout, None::<fn(&[u8]) -> Letter>);
        Some(match self.kernel.as_ref()? {
            Kernel::SingleBytes(table) if layout.has_event_per_character => {
                scan::single_bytes::<S, true>(simd, text, layout, table, out)
            }
            Kernel::SingleBytes(table) => {
                scan::single_bytes::<S, false>(simd, text, layout, table, out)
            }
            Kernel::OneWord(table) => scan::words(simd, text, layout, table, none, out),
            Kernel::TwoWords(table) => scan::words(simd, text, layout, table, none, out),
            Kernel::FourWords(table) => scan::words(simd, text, layout, table, none, out),
            Kernel::SevenWords(table) => scan::words(simd, text, layout, table, none, out),
            Kernel::LongNames(table) => scan::words(
                simd,
                text,
                layout,
                table,
                Some(|rest: &[u8]| self.long_name(rest)),
                out,
            ),
        })
    }

    fn long_name(&self, rest: &[u8]) -> Letter {
        let name = rest.split(|&byte| byte <= b' ' || byte == b',').next().unwrap_or(rest);
        str::from_utf8(name).map_or(Letter::OTHER, |name| self.alphabet.letter(name))
    }

    /// Whether the kernels were right to take every byte outside ASCII for part of a name.
    fn is_plain_unicode(&self, text: &[u8]) -> bool {
        // Every separator outside ASCII starts with one of these bytes.
        let mut suspects = memchr::memchr3_iter(0xE1, 0xE2, 0xE3, text)
            .chain(memchr::memchr2_iter(0xC2, 0xEF, text));
        let starts_separator = |at: usize| {
            let character = text[at..text.len().min(at + 3)].utf8_chunks().next();
            character.is_some_and(|chunk| chunk.valid().starts_with(is_separator))
        };
        !self.layout.has_event_per_character
            && encoding_rs::Encoding::utf8_valid_up_to(text) == text.len()
            && !suspects.any(starts_separator)
    }

    fn scan_carefully(&self, text: &[u8], scanned: &mut Scanned) {
        let mut tokens = Tokens::new(text, self.layout);
        let mut last_starts = VecDeque::from([0; Self::LAST_EVENTS]);
        (scanned.count, scanned.line_ends, scanned.is_ascii) = (0, 0, false);
        for (start, token) in &mut tokens {
            scanned.line_ends += u64::from(token == Token::LineEnd);
            scanned.buffer[scanned.count] = match token {
                Token::Event(name) => self.alphabet.letter(&name),
                Token::LineEnd if self.layout.has_trace_per_line => self.alphabet.end_of_trace(),
                Token::LineEnd => continue,
            };
            scanned.count += 1;
            last_starts.pop_front();
            last_starts.push_back(start);
        }
        (scanned.len, scanned.fault, scanned.near_end) =
            (tokens.offset, tokens.fault, last_starts[0]);
    }
}

fn choose_kernel(alphabet: &Alphabet, layout: Layout) -> Option<Kernel> {
    let is_readable = |name: &str| match layout.has_event_per_character {
        true => name.len() == 1,
        false => !name.is_empty() && !name.contains(|c| is_separator(c) || c < ' '),
    };
    let named = alphabet.named().map(|(event, letter)| (event.as_str(), letter));
    let mut names: Vec<(&str, Letter)> = named.filter(|(name, _)| is_readable(name)).collect();
    let longest = names.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    if let (0 | 1, Ok(line_end)) = (longest, u8::try_from(alphabet.end_of_trace().0)) {
        let mut table = Box::new([Letter::OTHER.0 as u8; 128]);
        names
            .iter()
            .for_each(|(name, letter)| table[usize::from(name.as_bytes()[0])] = letter.0 as u8);
        (table[usize::from(b'\n')], table[usize::from(b'\r')]) = (line_end, line_end);
        return Some(Kernel::SingleBytes(table));
    }
    names.retain(|(name, _)| name.len() <= NameTable::<7>::LONGEST_NAME);
    names.push(("", alphabet.end_of_trace()));
    match longest {
        _ if layout.has_event_per_character => None,
        0..8 => NameTable::new(&names).map(Kernel::OneWord),
        8..16 => NameTable::new(&names).map(Kernel::TwoWords),
        16..32 => NameTable::new(&names).map(Kernel::FourWords),
        32..56 => NameTable::new(&names).map(Kernel::SevenWords),
        _ => NameTable::new(&names).map(Kernel::LongNames),
    }
}
