//! Statements.

use super::Parsed;
use super::ast::{Definition, Expr, Fluent, Formula, FormulaKind, Ident, Name, Statement};
use super::cursor::{Cursor, Dialect, FlowNames};
use super::lexer::{Kind, tokenize};
use super::measure::nanoseconds;
use super::outline::{Opening, check_brackets};
use crate::base::Diagnostic;

/// A text that is one expression.
pub(crate) fn parse_expression(text: &str, flows: &FlowNames, dialect: Dialect) -> Parsed<Expr> {
    let tokens = tokenize(text, dialect)?;
    check_brackets(text, &tokens)?;
    let mut cursor = Cursor::new(text, &tokens, flows, dialect);
    let expression = cursor.expression()?;
    cursor.expect_end()?;
    Ok(expression)
}

/// A text that is what stands within `dc{ }`.
pub(crate) fn parse_duration(text: &str, dialect: Dialect) -> Parsed<Formula> {
    let (tokens, flows) = (tokenize(text, dialect)?, FlowNames::default());
    check_brackets(text, &tokens)?;
    let mut cursor = Cursor::new(text, &tokens, &flows, dialect);
    let formula = match cursor.word_ahead(0) {
        "dc" => cursor.formula_atom()?,
        _ => {
            cursor.qddc().map(|body| cursor.since(body.span, FormulaKind::Duration(body.into())))?
        }
    };
    cursor.expect_end().map(|()| formula)
}

impl Cursor<'_> {
    pub fn statement(&mut self, opening: Opening) -> Parsed<Option<Statement>> {
        if opening != Opening::Flow {
            self.bump();
        }
        let statement = match opening {
            Opening::Import => return Ok(None),
            Opening::Flow => self.flow()?,
            Opening::Const => self.constant()?,
            Opening::Fluent => Statement::Fluent(self.definition(Self::fluent)?),
            Opening::Let => Statement::Let(self.definition(Self::formula)?),
            Opening::Property => self.property()?,
            Opening::When => Statement::Assertion(self.assertion()?),
            Opening::Check => Statement::Check(self.check()?),
            Opening::Ignore => Statement::Pattern { event: None, regex: self.regex()? },
            Opening::Pattern => {
                Statement::Pattern { event: Some(self.named()?), regex: self.regex()? }
            }
            Opening::Tick => {
                Statement::Tick { event: self.named()?, nanoseconds: self.duration()? }
            }
            Opening::Events => {
                let mut names = vec![self.name()?];
                while self.eat(",") && self.peek().kind != Kind::End {
                    names.push(self.name()?);
                }
                Statement::Events(names)
            }
        };
        self.expect_end()?;
        Ok(Some(statement))
    }

    pub fn definition<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Definition<T>> {
        let name = self.plain_name(&["-", "."])?;
        if name.value == "_" {
            return Err(Diagnostic::at(name.span, "`_` is any event, and cannot be defined"));
        }
        let parameters = if self.eat("(") { self.list(Self::identifier)? } else { Vec::new() };
        for (index, parameter) in parameters.iter().enumerate() {
            if parameters[..index].iter().any(|earlier| earlier.value == parameter.value) {
                return Err(Diagnostic::at(
                    parameter.span,
                    format!("two parameters are named `{}`", parameter.value),
                ));
            }
        }
        self.expect("=")?;
        Ok(Definition { name, parameters, body: body(self)? })
    }

    /// `name =`
    fn named(&mut self) -> Parsed<Name> {
        self.name().and_then(|name| self.expect("=").map(|()| name))
    }

    pub fn regex(&mut self) -> Parsed<Ident> {
        if self.peek().kind != Kind::Regex {
            return Err(self
                .expected("a `/regex/` on one line")
                .help("a slash within it is written `\\/`"));
        }
        let span = self.bump().span;
        let slashed = self.slice(span);
        Ok(Ident { span, value: slashed[1..slashed.len() - 1].into() })
    }

    /// All that is left, as in `10ms` or `1.5 hours`, in nanoseconds.
    fn duration(&mut self) -> Parsed<u64> {
        let span = self.peek().span.to(self.rest().last().unwrap_or(&self.peek()).span);
        self.split_off(self.rest().len());
        let error = || Diagnostic::at(span, "a tick must be longer than zero");
        Some(nanoseconds(self.slice(span), span)?).filter(|&length| length > 0).ok_or_else(error)
    }

    fn property(&mut self) -> Parsed<Statement> {
        let property = self.definition(|cursor| {
            let is_assertion = (0..cursor.rest().len()).any(|at| cursor.word_ahead(at) == "assert");
            match is_assertion && cursor.eat("when") {
                true => Ok(cursor.assertion()?.body),
                false => cursor.formula(),
            }
        })?;
        match property.parameters.first() {
            Some(parameter) => {
                Err(Diagnostic::at(parameter.span, "a property takes no parameters")
                    .help("give them to a `let`, and use `forall` in the property"))
            }
            None => Ok(Statement::Property(property)),
        }
    }

    fn flow(&mut self) -> Parsed<Statement> {
        let (_, name_len) = self.peek_plain_name();
        let is_import = self.word_ahead(name_len + 1) == "import"
            && self.ahead(name_len + 2).kind == Kind::Quoted
            && self.ahead(name_len + 3).kind == Kind::End;
        if !is_import {
            return Ok(Statement::Flow(self.definition(Self::expression)?));
        }
        let import =
            self.definition(|cursor| cursor.expect("import").and_then(|()| cursor.quoted()))?;
        Ok(Statement::ImportedFlow { name: import.name, path: import.body })
    }

    pub fn constant(&mut self) -> Parsed<Statement> {
        let constant = self.definition(Self::integer)?;
        let name = &constant.name;
        if name.value.contains(['-', '.']) || name.value.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(Diagnostic::at(
                name.span,
                format!("`{}` cannot name an integer", name.value),
            )
            .help(
                "start with a letter, and join words with `_`: in arithmetic a hyphen subtracts",
            ));
        }
        match constant.parameters.first() {
            Some(parameter) => Err(Diagnostic::at(parameter.span, "a const takes no parameters")),
            None => Ok(Statement::Const(constant)),
        }
    }

    fn fluent(&mut self) -> Parsed<Fluent> {
        self.expect("on")?;
        let on = self.class()?;
        self.expect("off")
            .map_err(|error| error.help("several events go in brackets: `on [a b] off c`"))?;
        let off = self.class()?;
        let initially = self.eat("initially")
            && (self.eat("true")
                || self
                    .expect("false")
                    .map(|()| false)
                    .map_err(|_| self.expected("`true` or `false`"))?);
        Ok(Fluent { on, off, initially })
    }
}
