//! Picks the fastest way to read an alphabet's names, and falls back for text that it cannot read.

use std::collections::VecDeque;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::kernels::{self, has_wide_shuffles};
use super::names::NameTable;
use super::nibbles::NibbleNames;
use super::slices::SlicedNames;
use super::split::{SEGMENT, Survey, split};
use super::tokens::{Fault, Layout, Token, Tokens, is_separator};
use crate::base::{Alphabet, Letter};

/// The letters of one piece of text. Reused from piece to piece.
#[derive(Default)]
pub(crate) struct Scanned {
    buffer: Vec<Letter>,
    /// Room for a kernel to work in.
    keys: Vec<u64>,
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
    Characters(Box<[u8; 128]>),
    FewOfOneByte(Box<SlicedNames<1>>),
    FewOfTwoBytes(Box<SlicedNames<2>>),
    FewOfFourBytes(Box<SlicedNames<4>>),
    DozenOfTwoBytes(NibbleNames<2>),
    DozenOfFourBytes(NibbleNames<4>),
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
    const SHORTEST_FOR_VECTORS: usize = 64;

    pub fn new(alphabet: Arc<Alphabet>, layout: Layout) -> Self {
        Self::at_level(alphabet, layout, Level::new())
    }

    pub(super) fn at_level(alphabet: Arc<Alphabet>, layout: Layout, level: Level) -> Self {
        Self { kernel: choose_kernel(&alphabet, layout, level), alphabet, layout, level }
    }

    /// Reads a text that starts outside quotes and ends between events.
    pub fn scan(&self, text: &[u8], scanned: &mut Scanned) {
        let len = text.len();
        if scanned.buffer.len() < len + 64 {
            scanned.buffer = vec![Letter::OTHER; len + 64];
        }
        let is_worth_vectors = len >= Self::SHORTEST_FOR_VECTORS;
        let survey = is_worth_vectors
            .then(|| dispatch!(self.level, simd => self.run_kernel(simd, text, scanned)));
        let survey = survey.flatten();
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
    fn run_kernel<S: Simd>(&self, simd: S, text: &[u8], scanned: &mut Scanned) -> Option<Survey> {
        let Scanned { buffer: out, keys, .. } = scanned;
        // Each kernel is compiled by itself, with the processor's features and all the registers.
        macro_rules! run {
            ($kernel:ident($($argument:expr),*)) => {
                run!(false, $kernel($($argument),*))
            };
            ($characters:literal, $kernel:ident($($argument:expr),*)) => {
                split::<S, $characters>(simd, text, self.layout, |segment, count| {
                    simd.vectorize(#[inline(always)] || kernels::$kernel(simd, segment, $($argument,)* &mut out[count..]))
                })
            };
        }
        let (starts, none) = (&mut [0; SEGMENT + 64], None::<fn(&[u8]) -> Letter>);
        Some(match self.kernel.as_ref()? {
            Kernel::Characters(table) => run!(true, characters(table)),
            Kernel::FewOfOneByte(table) => run!(few_words(table)),
            Kernel::FewOfTwoBytes(table) => run!(few_words(table)),
            Kernel::FewOfFourBytes(table) => run!(few_words(table)),
            Kernel::DozenOfTwoBytes(table) => run!(words_in_place(table)),
            Kernel::DozenOfFourBytes(table) => run!(words_in_place(table)),
            Kernel::OneWord(table) if has_wide_shuffles(simd) => run!(spread_words(table, keys)),
            Kernel::TwoWords(table) if has_wide_shuffles(simd) => run!(spread_words(table, keys)),
            Kernel::OneWord(table) => run!(words(table, none, starts)),
            Kernel::TwoWords(table) => run!(words(table, none, starts)),
            Kernel::FourWords(table) => run!(wide_words(table, starts)),
            Kernel::SevenWords(table) => run!(words(table, none, starts)),
            Kernel::LongNames(table) => {
                run!(words(table, Some(|rest: &[u8]| self.long_name(rest)), starts))
            }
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

fn choose_kernel(alphabet: &Alphabet, layout: Layout, level: Level) -> Option<Kernel> {
    let named = alphabet.named().map(|(event, letter)| (event.as_str(), letter));
    if layout.has_event_per_character {
        let line_ends = ["\n", "\r"].map(|end| (end, alphabet.end_of_trace()));
        let mut table = Box::new([Letter::OTHER.0 as u8; 128]);
        for (name, letter) in named.chain(line_ends).filter(|(name, _)| name.len() == 1) {
            table[usize::from(name.as_bytes()[0])] = letter.0.try_into().ok()?;
        }
        return Some(Kernel::Characters(table));
    }
    let is_bare = |name: &str| !name.is_empty() && !name.contains(|c| is_separator(c) || c < ' ');
    let mut names: Vec<_> =
        named.filter(|(name, _)| is_bare(name)).chain([("", alphabet.end_of_trace())]).collect();
    let longest = names.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let is_narrow = !dispatch!(level, simd => has_wide_shuffles(simd));
    let sliced = match longest {
        0..=2 if is_narrow => NibbleNames::new(&names).map(Kernel::DozenOfTwoBytes),
        3 | 4 if is_narrow => NibbleNames::new(&names).map(Kernel::DozenOfFourBytes),
        0 | 1 => SlicedNames::new(&names).map(Box::new).map(Kernel::FewOfOneByte),
        2 => SlicedNames::new(&names).map(Box::new).map(Kernel::FewOfTwoBytes),
        3 | 4 => SlicedNames::new(&names).map(Box::new).map(Kernel::FewOfFourBytes),
        _ => None,
    };
    names.retain(|(name, _)| name.len() <= NameTable::<7>::LONGEST_NAME);
    sliced.or_else(|| match longest {
        0..8 => NameTable::new(&names).map(Kernel::OneWord),
        8..16 => NameTable::new(&names).map(Kernel::TwoWords),
        16..32 => NameTable::new(&names).map(Kernel::FourWords),
        32..56 => NameTable::new(&names).map(Kernel::SevenWords),
        _ => NameTable::new(&names).map(Kernel::LongNames),
    })
}
