//! From the number of a letter back to its place in the text, for the few that reports need.

use std::collections::VecDeque;

use super::report::{Location, Place};
use crate::base::{Event, Letter};
use crate::trace::{Layout, Scanned, Token, Tokens};

/// How many events a report shows before the one at fault.
const CONTEXT: usize = 8;

/// Where the next piece of text starts, and what came just before it.
pub(super) struct Bookmark {
    layout: Layout,
    end_of_trace: Letter,
    place: Place,
    /// Whole tokens, among them the last [`CONTEXT`] events.
    recent: Vec<u8>,
}

impl Bookmark {
    const LONGEST_RECENT: usize = 8 << 10;

    pub fn new(layout: Layout, end_of_trace: Letter) -> Self {
        Self { layout, end_of_trace, place: Place { line: 1, column: 1 }, recent: Vec::new() }
    }

    /// Moves it out, so that a [`Locator`] can borrow it while its owner goes on.
    pub fn take(&mut self) -> Self {
        Self { recent: std::mem::take(&mut self.recent), ..*self }
    }

    pub fn place(&self) -> Place {
        self.place
    }

    /// Moves past a piece.
    pub fn pass(&mut self, text: &[u8], scanned: &Scanned) {
        let text = &text[..scanned.len];
        let last_line = match scanned.line_ends {
            0 => text,
            _ => memchr::memrchr2(b'\n', b'\r', text).map_or(text, |end| &text[end + 1..]),
        };
        let width =
            if scanned.is_ascii { last_line.len() as u64 } else { characters_in(last_line) };
        let first_column = if scanned.line_ends == 0 { self.place.column } else { 1 };
        self.place =
            Place { line: self.place.line + scanned.line_ends, column: first_column + width };
        if scanned.near_end > 0 {
            self.recent.clear();
        } else if self.recent.len() > Self::LONGEST_RECENT {
            let starts: Vec<usize> =
                Tokens::new(&self.recent, self.layout).map(|(start, _)| start).collect();
            let kept = starts.iter().rev().take(2 * CONTEXT).next_back().copied();
            self.recent.drain(..kept.unwrap_or(self.recent.len()));
        }
        self.recent.extend_from_slice(&text[scanned.near_end..]);
    }
}

fn characters_in(text: &[u8]) -> u64 {
    text.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u64
}

/// Walks forward through one piece.
pub(super) struct Locator<'a> {
    bookmark: &'a Bookmark,
    text: &'a [u8],
    letters: &'a [Letter],
    /// Set up at the first use, since most pieces have nothing to report.
    walk: Option<Walk<'a>>,
}

struct Walk<'a> {
    tokens: Tokens<'a>,
    letters_passed: usize,
    before: VecDeque<std::borrow::Cow<'a, str>>,
    /// A place on the current line, and its offset.
    known: (Place, usize),
}

impl<'a> Locator<'a> {
    pub fn new(bookmark: &'a Bookmark, text: &'a [u8], letters: &'a [Letter]) -> Self {
        Self { bookmark, text, letters, walk: None }
    }

    /// The letter of this index, or the end of the piece if there is none. Indices only go up.
    pub fn locate(&mut self, index: usize) -> Location {
        let (layout, text) = (self.bookmark.layout, self.text);
        let walk = self.walk.get_or_insert_with(|| {
            let tokens = Tokens::new(text, layout);
            let mut walk = Walk {
                tokens,
                letters_passed: 0,
                before: VecDeque::new(),
                known: (self.bookmark.place, 0),
            };
            Tokens::new(&self.bookmark.recent, layout)
                .for_each(|(_, token)| walk.remember(token, layout));
            walk
        });
        // Whole traces are skipped by their line ends, which is much faster than by their tokens.
        let end_of_trace = self.bookmark.end_of_trace;
        let skipped = &self.letters[walk.letters_passed..index.min(self.letters.len())];
        if let Some(last_end) = skipped.iter().rposition(|&letter| letter == end_of_trace) {
            let lines = skipped.iter().filter(|&&letter| letter == end_of_trace).count();
            (0..lines).for_each(|_| walk.tokens.skip_line());
            walk.letters_passed += last_end + 1;
            walk.begin_line(lines as u64);
            walk.before.clear();
        }
        let (start, event) = loop {
            match walk.tokens.next() {
                None => break (text.len(), None),
                Some((_, Token::LineEnd)) if !layout.has_trace_per_line => walk.begin_line(1),
                Some((start, token)) if walk.letters_passed == index => {
                    walk.tokens.offset = start;
                    break (
                        start,
                        if let Token::Event(name) = token {
                            Some(Event::from(&*name))
                        } else {
                            None
                        },
                    );
                }
                Some((_, token)) => {
                    walk.letters_passed += 1;
                    walk.remember(token, layout);
                }
            }
        };
        let (place, offset) = walk.known;
        walk.known =
            (Place { column: place.column + characters_in(&text[offset..start]), ..place }, start);
        Location {
            place: walk.known.0,
            event,
            before: walk.before.iter().map(|name| Event::from(&**name)).collect(),
        }
    }
}

impl<'a> Walk<'a> {
    fn begin_line(&mut self, lines_on: u64) {
        self.known = (Place { line: self.known.0.line + lines_on, column: 1 }, self.tokens.offset);
    }

    fn remember(&mut self, token: Token<'a>, layout: Layout) {
        match token {
            Token::LineEnd if layout.has_trace_per_line => self.before.clear(),
            Token::LineEnd => {}
            Token::Event(name) => {
                if self.before.len() == CONTEXT {
                    self.before.pop_front();
                }
                self.before.push_back(name);
            }
        }
    }
}
