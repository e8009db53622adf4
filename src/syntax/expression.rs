//! Flow expressions.

use super::Parsed;
use super::ast::{Class, Combinator, Count, Expr, ExprKind, Name, Resource, Spanned};
use super::cursor::{Cursor, Dialect};
use super::lexer::{Kind, Token};
use crate::base::{Diagnostic, Span};

const BUILT_INS: [&str; 13] = [
    "lock", "signal", "wait", "sync", "hide", "only", "rename", "prefix", "runs", "shuffle",
    "choice", "seq", "if",
];

fn infix(token: Token) -> Option<Combinator> {
    Some(match token.kind {
        Kind::Symbol("|") => Combinator::Union,
        Kind::Symbol("||") => Combinator::Shuffle,
        Kind::Symbol("&") => Combinator::Intersection,
        Kind::Symbol("\\") => Combinator::Difference,
        _ => return None,
    })
}

impl Cursor<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|cursor| {
            let first = cursor.sequence()?;
            let Some(combinator) = infix(cursor.peek()) else { return Ok(first) };
            let start = first.span;
            let mut parts = vec![first];
            while let Some(next) = infix(cursor.peek()) {
                cursor.bump();
                let part = cursor.sequence()?;
                if next != combinator {
                    let last = parts.last().map_or(start, |last| last.span);
                    return Err(cursor.mixed_operators(start, last, part.span));
                }
                parts.push(part);
            }
            Ok(cursor.since(start, ExprKind::Combine(combinator, parts)))
        })
    }

    fn mixed_operators(&self, first: Span, middle: Span, last: Span) -> Diagnostic {
        let text = self.text;
        let left = format!("({}){}", self.slice(first.to(middle)), &text[middle.end..last.end]);
        let right =
            format!("{}({})", &text[first.start..middle.start], self.slice(middle.to(last)));
        Diagnostic::at(first.to(last), "these operators read two ways without parentheses")
            .help(format!("write `{left}`"))
            .help(format!("or `{right}`"))
    }

    fn sequence(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut parts = Vec::new();
        self.factor(&mut parts)?;
        while self.peek().can_start_expression() {
            self.factor(&mut parts)?;
        }
        Ok(match <[_; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(several) => self.since(start, ExprKind::Combine(Combinator::Sequence, several)),
        })
    }

    /// Appends an atom with its `~` and postfix operators. A word of characters is several atoms:
    /// `~` takes the first, and the postfix operators the last.
    fn factor(&mut self, parts: &mut Vec<Expr>) -> Parsed<()> {
        let start = self.peek().span;
        if self.eat("~") {
            let first = parts.len();
            self.nested(|cursor| cursor.factor(parts))?;
            let operand = parts.remove(first);
            let span = start.to(operand.span);
            parts.insert(first, Spanned { span, value: ExprKind::Complement(operand.into()) });
            return Ok(());
        }
        let atom = self.atom(parts)?;
        parts.push(self.nested(|cursor| cursor.postfix(atom))?);
        Ok(())
    }

    fn postfix(&mut self, mut operand: Expr) -> Parsed<Expr> {
        let start = operand.span;
        loop {
            let is_shuffled = self.peek().is("||")
                && matches!(self.ahead(1).kind, Kind::Symbol("*" | "+" | "{" | "^"))
                && self.eat("||");
            let kind = if self.eat("⊗") {
                ExprKind::Copies(operand.into(), Count::Any.into())
            } else if !is_shuffled
                && self.peek().is("^")
                && matches!(self.word_ahead(1), "ω" | "omega")
            {
                self.split_off(2);
                ExprKind::Forever(operand.into())
            } else {
                match self.count(start, is_shuffled)? {
                    None => return Ok(operand),
                    Some(count) if is_shuffled => ExprKind::Copies(operand.into(), count.into()),
                    Some(count) => ExprKind::Repeat(operand.into(), count.into()),
                }
            };
            operand = self.since(start, kind);
            self.deepen()?;
        }
    }

    fn count(&mut self, operand: Span, is_shuffled: bool) -> Parsed<Option<Count>> {
        if self.peek().is("+") && !is_shuffled {
            self.refuse_textbook_plus(operand)?;
        }
        Ok(Some(match () {
            () if self.eat("*") => Count::Any,
            () if self.eat("+") => Count::AtLeastOne,
            () if self.eat("?") => Count::Optional,
            () if self.eat("{") => self.braced_count()?,
            () if self.eat("^") => self.exponent(operand)?,
            () => return Ok(None),
        }))
    }

    fn refuse_textbook_plus(&self, operand: Span) -> Parsed<()> {
        let next = self.ahead(1);
        let is_tight = self.peek().touches(&next) && self.dialect == Dialect::Words;
        if !next.can_start_expression() || (self.is_joined() && !is_tight) {
            return Ok(());
        }
        let left = self.slice(operand.to(self.previous().span));
        let right = if next.nesting() == 0 { self.slice(next.span) } else { "…" };
        Err(Diagnostic::at(self.peek().span, "this `+` reads two ways")
            .help(format!("for a choice, write `{left} | {right}`"))
            .help(format!("for one or more and then the rest, write `{left}+ {right}`")))
    }

    fn braced_count(&mut self) -> Parsed<Count> {
        let count = if self.eat(",") {
            Count::AtMost(self.integer()?)
        } else {
            let least = self.integer()?;
            match (self.eat(","), self.peek().is("}")) {
                (false, _) => Count::Exactly(least),
                (true, true) => Count::AtLeast(least),
                (true, false) => Count::Between(least, self.integer()?),
            }
        };
        self.expect("}")?;
        Ok(count)
    }

    fn exponent(&mut self, operand: Span) -> Parsed<Count> {
        let count = match () {
            () if self.eat("<") => Count::Below,
            () if self.eat("<=") => Count::AtMost,
            () if self.eat(">") => Count::Above,
            () if self.eat(">=") => Count::AtLeast,
            () => Count::Exactly,
        };
        let bound = self.integer_atom()?;
        self.refuse_trailing_arithmetic(operand, bound.span)?;
        if self.peek().is("^") {
            let (base, bound) =
                (&self.text[operand.start..bound.span.start], self.slice(bound.span));
            return Err(Diagnostic::at(self.peek().span, "this second `^` reads two ways")
                .help(format!("for a power as the count, write `{base}({bound}^…)`"))
                .help(format!("for a count of a count, write `({base}{bound})^…`")));
        }
        Ok(count(bound))
    }

    /// The next atom. In a word of characters it is the last, and the others go to `before`.
    fn atom(&mut self, before: &mut Vec<Expr>) -> Parsed<Expr> {
        let start = self.peek().span;
        let (name, name_len) = self.peek_plain_name();
        let after_name = self.ahead(name_len);
        let is_built_in =
            BUILT_INS.contains(&name) && after_name.is("(") && self.peek().touches(&after_name);
        let takes_parameters = self.flows.get(name).copied();
        let kind = match self.peek().kind {
            Kind::Word if self.word_ahead(0) == "import" && self.ahead(1).kind == Kind::Regex => {
                self.bump();
                ExprKind::Regex(self.regex()?.value)
            }
            Kind::Word if is_built_in && takes_parameters != Some(true) => {
                self.split_off(2);
                self.built_in(name)?
            }
            Kind::Word
                if takes_parameters.is_some()
                    && !(after_name.is(".") && self.ahead(name_len + 1).is("(")) =>
            {
                self.split_off(name_len);
                let is_call = takes_parameters == Some(true) && self.eat("(");
                let arguments = if is_call { self.list(Self::integer)? } else { Vec::new() };
                ExprKind::Reference { flow: name.to_owned(), arguments }
            }
            Kind::Word | Kind::Quoted if self.dialect == Dialect::Characters => {
                self.characters(before)?
            }
            Kind::Word if name == "_" => ExprKind::Class(self.class()?),
            Kind::Word | Kind::Quoted => ExprKind::Event(self.name()?),
            Kind::Symbol("[") => ExprKind::Class(self.class()?),
            _ if self.eat("∅") => {
                ExprKind::Class(Class { span: start, names: vec![], is_complement: false })
            }
            _ if self.eat("λ") => ExprKind::Empty,
            _ if self.eat("(") => self.parenthesized()?,
            _ => return Err(self.expected("an event or a flow").help("the empty word is `()`")),
        };
        Ok(self.since(start, kind))
    }

    fn parenthesized(&mut self) -> Parsed<ExprKind> {
        let inner = if self.peek().is(")") { ExprKind::Empty } else { self.expression()?.value };
        if self.peek().is(",") {
            return Err(self.expected("`)`").help(
                "only a built-in or a flow with parameters takes arguments, with no space before its `(`",
            ));
        }
        self.expect(")")?;
        Ok(inner)
    }

    fn characters(&mut self, before: &mut Vec<Expr>) -> Parsed<ExprKind> {
        let is_quoted = self.peek().kind == Kind::Quoted;
        let Spanned { span, value: text } =
            if is_quoted { self.quoted()? } else { self.plain_name(&["-"])? };
        let mut events: Vec<Expr> = (text.chars())
            .map(|character| match character {
                '_' if !is_quoted => {
                    ExprKind::Class(Class { span, names: vec![], is_complement: true })
                }
                _ => ExprKind::Event(Name::literal(span, character)),
            })
            .map(|value| Spanned { span, value })
            .collect();
        if is_quoted {
            return Ok(ExprKind::Combine(Combinator::Sequence, events));
        }
        let last = events.pop().map_or(ExprKind::Empty, |last| last.value);
        before.append(&mut events);
        Ok(last)
    }

    /// The arguments of a built-in and its `)`.
    fn built_in(&mut self, name: &str) -> Parsed<ExprKind> {
        let kind = match name {
            "sync" => return self.combination(Combinator::Sync),
            "shuffle" => return self.combination(Combinator::Shuffle),
            "choice" => return self.combination(Combinator::Union),
            "seq" => return self.combination(Combinator::Sequence),
            "rename" => return Ok(ExprKind::Rename(self.argument()?, self.list(Self::renaming)?)),
            "hide" => ExprKind::Hide(self.argument()?, self.class()?),
            "only" => ExprKind::Only(self.argument()?, self.class()?),
            "prefix" => ExprKind::Prefix(self.expression()?.into()),
            "runs" => ExprKind::Runs(self.expression()?.into()),
            "signal" => ExprKind::Signal(self.resource()?),
            "wait" => ExprKind::Wait(self.resource()?),
            "lock" => {
                let lock = self.resource()?;
                self.expect(",")?;
                ExprKind::Lock(lock, self.expression()?.into())
            }
            _ => {
                let condition = self.condition()?;
                self.expect(",")?;
                let then = self.expression()?;
                let otherwise = if self.eat(",") { Some(self.expression()?.into()) } else { None };
                ExprKind::If(condition.into(), then.into(), otherwise)
            }
        };
        self.expect(")")?;
        Ok(kind)
    }

    /// An expression and the comma after it.
    fn argument(&mut self) -> Parsed<Box<Expr>> {
        let argument = self.expression()?;
        self.expect(",")?;
        Ok(argument.into())
    }

    fn combination(&mut self, combinator: Combinator) -> Parsed<ExprKind> {
        if !self.is_at_range() {
            return Ok(ExprKind::Combine(combinator, self.list(Self::expression)?));
        }
        let (range, body) = (self.range()?, self.expression()?);
        self.expect(")")?;
        Ok(ExprKind::Indexed(combinator, range.into(), body.into()))
    }

    fn renaming(&mut self) -> Parsed<(Name, Name)> {
        let from = self.name()?;
        self.expect("->")?;
        Ok((from, self.name()?))
    }

    fn resource(&mut self) -> Parsed<Box<Resource>> {
        let is_arithmetic = self.peek().is("(")
            || matches!(self.ahead(1).kind, Kind::Symbol("+" | "*" | "/" | "%"));
        Ok(Box::new(if is_arithmetic {
            Resource::Numbered(self.integer()?)
        } else {
            Resource::Named(self.name()?)
        }))
    }
}
