//! From the number of a letter back to its place in the text, for the few that reports need.

use std::collections::VecDeque;

use super::stream::Place;
use crate::base::Event;
use crate::trace::{Layout, Scanned, Token, Tokens};

/// How many events a report shows before the one at fault.
const CONTEXT: usize = 8;

/// Where the next piece of text starts, and what came just before it.
pub(super) struct Bookmark {
    layout: Layout,
    place: Place,
    /// Whole tokens, among them the last [`CONTEXT`] events.
    recent: Vec<u8>,
}

impl Bookmark {
    const LONGEST_RECENT: usize = 8 << 10;

    pub fn new(layout: Layout) -> Self {
        Self { layout, place: Place { line: 1, column: 1 }, recent: Vec::new() }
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

pub(super) struct Location {
    pub place: Place,
    /// `None` at the end of a trace.
    pub event: Option<Event>,
    pub before: Vec<Event>,
}

/// Walks forward through one piece.
pub(super) struct Locator<'a> {
    bookmark: &'a Bookmark,
    text: &'a [u8],
    /// Set up at the first use, since most pieces have nothing to report.
    walk: Option<Walk<'a>>,
}

struct Walk<'a> {
    tokens: std::iter::Peekable<Tokens<'a>>,
    letters_passed: usize,
    before: VecDeque<std::borrow::Cow<'a, str>>,
    /// A place on the current line, and its offset.
    known: (Place, usize),
}

impl<'a> Locator<'a> {
    pub fn new(bookmark: &'a Bookmark, text: &'a [u8]) -> Self {
        Self { bookmark, text, walk: None }
    }

    /// The letter of this index, or the end of the piece if there is none. Indices only go up.
    pub fn locate(&mut self, index: usize) -> Location {
        let (layout, text) = (self.bookmark.layout, self.text);
        let walk = self.walk.get_or_insert_with(|| {
            let tokens = Tokens::new(text, layout).peekable();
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
        let is_letter = |token: &Token| layout.has_trace_per_line || *token != Token::LineEnd;
        while let Some((start, token)) =
            walk.tokens.next_if(|(_, token)| walk.letters_passed < index || !is_letter(token))
        {
            walk.letters_passed += usize::from(is_letter(&token));
            if token == Token::LineEnd {
                let next_line = start + if text[start..].starts_with(b"\r\n") { 2 } else { 1 };
                walk.known = (Place { line: walk.known.0.line + 1, column: 1 }, next_line);
            }
            walk.remember(token, layout);
        }
        let (start, event) = match walk.tokens.peek() {
            Some((start, Token::Event(name))) => (*start, Some(Event::from(&**name))),
            Some((start, Token::LineEnd)) => (*start, None),
            None => (text.len(), None),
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
