//! A position in the tokens of one statement, and the small moves that every parser makes.

use super::Parsed;
use super::ast::{Ident, Spanned};
use super::lexer::{Kind, Token};
use crate::base::{Diagnostic, Map, Span, descend, grouped};

/// How words in expressions are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    #[default]
    Words,
    /// Each character is an event, unless it is part of a flow's name.
    Characters,
    /// Action Language.
    Model,
}

/// The flows that a text can refer to, each with whether it takes parameters.
pub(crate) type FlowNames = Map<String, bool>;

/// What the arithmetic at the cursor may hold, and what ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Integers,
    /// Fields, fractions, times and text too.
    Formula,
    /// The same, directly inside `<P>`.
    Angles,
    /// The count of a `slen`, where `^` chops.
    Length,
}

pub(super) const DEEPEST_NESTING: usize = 1000;

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::at(
        span,
        format!("this is nested more than {} deep", grouped(DEEPEST_NESTING as u64)),
    )
    .help("give the inner part a name of its own")
}

pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub flows: &'a FlowNames,
    pub dialect: Dialect,
    pub setting: Setting,
    tokens: &'a [Token],
    next: usize,
    depth: usize,
    /// Stands for all that is past `tokens`.
    end: Token,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token], flows: &'a FlowNames, dialect: Dialect) -> Self {
        let last = tokens.last().map_or(0, |last| last.span.end);
        let end =
            Token { kind: Kind::End, span: Span { start: last, end: last }, starts_line: true };
        Self { text, flows, dialect, setting: Setting::Integers, tokens, next: 0, depth: 0, end }
    }

    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.next..]
    }

    /// A cursor over the next `len` tokens, which this one then skips.
    pub fn split_off(&mut self, len: usize) -> Self {
        let part = Self::new(self.text, &self.rest()[..len], self.flows, self.dialect);
        self.next += len;
        part
    }

    pub fn peek(&self) -> Token {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token {
        self.rest().get(distance).copied().unwrap_or(self.end)
    }

    pub fn previous(&self) -> Token {
        self.tokens[..self.next].last().copied().unwrap_or(self.end)
    }

    /// Whether no space comes before the next token.
    pub fn is_joined(&self) -> bool {
        self.previous().touches(&self.peek())
    }

    pub fn bump(&mut self) -> Token {
        let token = self.peek();
        self.next = self.tokens.len().min(self.next + 1);
        token
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// The word at `distance`, or "" if a word is not there.
    pub fn word_ahead(&self, distance: usize) -> &'a str {
        let token = self.ahead(distance);
        if token.kind == Kind::Word { self.slice(token.span) } else { "" }
    }

    /// Consumes this symbol or keyword if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().is(text) || self.word_ahead(0) == text;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expect_end(&self) -> Parsed<()> {
        let token = self.peek();
        let error = Diagnostic::at(token.span, format!("unexpected `{}`", self.slice(token.span)));
        match token.kind {
            Kind::End => Ok(()),
            Kind::Symbol("=") => {
                Err(error
                    .help("a definition starts its own line, or follows `;`; equality is `==`"))
            }
            Kind::Symbol(",") => {
                Err(error.help("events in sequence need only spaces between them"))
            }
            Kind::Symbol("-" | "." | ":" | "/" | "@" | "!" | "%") => {
                Err(error.help("an event that holds it goes in double quotes"))
            }
            _ => Err(error),
        }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        match token.kind {
            Kind::End => {
                Diagnostic::at(self.previous().span, format!("expected {what} after this"))
            }
            _ => Diagnostic::at(
                token.span,
                format!("expected {what}, found `{}`", self.slice(token.span)),
            ),
        }
    }

    pub fn identifier(&mut self) -> Parsed<Ident> {
        match self.word_ahead(0) {
            word if word.starts_with(|c: char| !c.is_ascii_digit()) => {
                Ok(Spanned { span: self.bump().span, value: word.to_owned() })
            }
            _ => Err(self.expected("a name")),
        }
    }

    /// `value`, spanning from `start` to the last token consumed.
    pub fn since<T>(&self, start: Span, value: T) -> Spanned<T> {
        Spanned { span: start.to(self.previous().span), value }
    }

    /// Items with commas between, up to and including `)`.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") && !self.peek().is(")") {
            items.push(item(self)?);
        }
        self.expect(")")?;
        Ok(items)
    }

    pub fn within<T>(&mut self, setting: Setting, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.setting, setting);
        let parsed = parse(self);
        self.setting = outer;
        parsed
    }

    /// Runs a parser one level deeper. Levels that it adds with [`Self::deepen`] end with it.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = descend(|| parse(self));
        self.depth = depth;
        parsed
    }

    /// Counts one more level of the tree, for a loop that wraps what it has built so far.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= DEEPEST_NESTING { Ok(()) } else { Err(too_deep(self.peek().span)) }
    }
}
