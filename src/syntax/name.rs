//! Names and classes of events.

use super::Parsed;
use super::ast::{Class, Ident, Index, Name, Spanned};
use super::cursor::{Cursor, Dialect};
use super::lexer::{Kind, Token};
use crate::base::{Diagnostic, Span, unquote};

/// How many of `tokens` make one name: words that `joiners` link with no space between.
pub(super) fn name_len(tokens: &[Token], joiners: &[&str]) -> usize {
    if tokens.first().is_none_or(|first| first.kind != Kind::Word) {
        return 0;
    }
    let is_link = |link: &&[Token]| {
        joiners.iter().any(|joiner| link[1].is(joiner))
            && link[2].kind == Kind::Word
            && link[0].touches(&link[1])
            && link[1].touches(&link[2])
    };
    1 + 2 * tokens.windows(3).step_by(2).take_while(is_link).count()
}

impl Name {
    pub(super) fn literal(span: Span, text: impl Into<String>) -> Self {
        Self { span, head: text.into(), is_quoted: true, indices: Vec::new() }
    }
}

impl<'a> Cursor<'a> {
    /// The next name as plain text, dots and all, and its length in tokens.
    pub fn peek_plain_name(&self) -> (&'a str, usize) {
        match name_len(self.rest(), &["-", "."]) {
            0 => ("", 0),
            len => (self.slice(self.peek().span.to(self.ahead(len - 1).span)), len),
        }
    }

    pub fn plain_name(&mut self, joiners: &[&str]) -> Parsed<Ident> {
        let start = self.peek().span;
        match name_len(self.rest(), joiners) {
            0 => return Err(self.expected("a name")),
            len => self.split_off(len),
        };
        let span = start.to(self.previous().span);
        Ok(Spanned { span, value: self.slice(span).to_owned() })
    }

    pub fn quoted(&mut self) -> Parsed<Ident> {
        if self.peek().kind != Kind::Quoted {
            return Err(self.expected("text in double quotes"));
        }
        let span = self.bump().span;
        Ok(Spanned { span, value: unquote(self.slice(span)).into_owned() })
    }

    pub fn name(&mut self) -> Parsed<Name> {
        let is_quoted = self.peek().kind == Kind::Quoted;
        let head = if is_quoted { self.quoted()? } else { self.plain_name(&["-"])? };
        let mut indices = Vec::new();
        while self.peek().is(".") && self.is_joined() && self.peek().touches(&self.ahead(1)) {
            self.bump();
            indices.push(self.index(head.span)?);
        }
        Ok(Name { span: head.span.to(self.previous().span), head: head.value, is_quoted, indices })
    }

    fn index(&mut self, name_start: Span) -> Parsed<Index> {
        let start = self.peek().span;
        let index = if self.eat("_") {
            Index::Any
        } else if self.peek().is("(") {
            Index::Computed(self.integer_atom()?)
        } else {
            Index::Word(self.plain_name(&["-"])?)
        };
        self.refuse_trailing_arithmetic(name_start, start)?;
        Ok(index)
    }

    /// An event, `_`, or a class in brackets.
    pub fn class(&mut self) -> Parsed<Class> {
        let start = self.peek().span;
        let (mut names, mut is_complement) = (Vec::new(), false);
        if self.eat("_") {
            is_complement = true;
        } else if self.eat("[") {
            is_complement = self.eat("^");
            while !self.eat("]") {
                self.class_member(&mut names)?;
                self.eat(",");
            }
        } else {
            self.class_member(&mut names)?;
        }
        Ok(Class { span: start.to(self.previous().span), names, is_complement })
    }

    fn class_member(&mut self, names: &mut Vec<Name>) -> Parsed<()> {
        if !matches!(self.peek().kind, Kind::Word | Kind::Quoted) || self.word_ahead(0) == "_" {
            return Err(self.expected("an event"));
        }
        if self.dialect == Dialect::Words {
            names.push(self.name()?);
            return Ok(());
        }
        let (text, characters) = if self.peek().kind == Kind::Quoted {
            let text = self.quoted()?;
            (text.span, text.value.chars().collect())
        } else {
            let text = self.plain_name(&["-"])?;
            (text.span, expand_ranges(&text)?)
        };
        names.extend(characters.into_iter().map(|character| Name::literal(text, character)));
        Ok(())
    }
}

/// The characters of `a-cx`: `a`, `b`, `c` and `x`.
fn expand_ranges(text: &Ident) -> Parsed<Vec<char>> {
    let written: Vec<char> = text.value.chars().collect();
    let mut characters = Vec::new();
    let mut rest = written.as_slice();
    loop {
        rest = match *rest {
            [] => return Ok(characters),
            [first, '-', last, ..] if first > last => {
                return Err(Diagnostic::at(
                    text.span,
                    format!("the range `{first}-{last}` runs backwards"),
                ));
            }
            [first, '-', last, ..] => {
                characters.extend(first..=last);
                &rest[3..]
            }
            [single, ..] => {
                characters.push(single);
                &rest[1..]
            }
        };
    }
}
