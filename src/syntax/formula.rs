//! Formulas.

use super::Parsed;
use super::ast::{Formula, FormulaKind};
use super::cursor::Cursor;
use super::integer::{arithmetic, comparison};
use super::lexer::Kind;
use crate::base::{Diagnostic, Span};

const UNSUPPORTED_PREFIXES: [&str; 5] = ["eventually", "next", "historically", "once", "previous"];
const UNSUPPORTED_INFIXES: [&str; 4] = ["until", "unless", "release", "since"];
const CONNECTIVES: [&str; 2] = ["and", "or"];

impl Cursor<'_> {
    pub fn formula(&mut self) -> Parsed<Formula> {
        self.nested(|cursor| {
            let left = cursor.implication()?;
            if !cursor.eat("<->") {
                return Ok(left);
            }
            let (start, right) = (left.span, cursor.formula()?);
            Ok(cursor.since(start, FormulaKind::Iff(left.into(), right.into())))
        })
    }

    fn implication(&mut self) -> Parsed<Formula> {
        let left = self.chain(&["or"], FormulaKind::Or, |cursor| {
            cursor.chain(&["and"], FormulaKind::And, Self::operand)
        })?;
        if !self.eat("->") {
            return Ok(left);
        }
        let (start, right) = (left.span, self.nested(Self::implication)?);
        Ok(self.since(start, FormulaKind::Implies(left.into(), right.into())))
    }

    fn operand(&mut self) -> Parsed<Formula> {
        let is_always = self.word_ahead(0) == "always";
        let operand = self.nested(Self::prefixed)?;
        if UNSUPPORTED_INFIXES.contains(&self.word_ahead(0)) {
            return Err(self.unsupported_operator());
        }
        let has_operator = self.peek().is("->")
            || self.peek().is("<->")
            || CONNECTIVES.contains(&self.word_ahead(0));
        match &operand.value {
            FormulaKind::Always(body)
                if is_always && has_operator && self.word_ahead(1) != "always" =>
            {
                Err(self.ambiguous_always(operand.span, body.span))
            }
            _ => Ok(operand),
        }
    }

    fn ambiguous_always(&mut self, always: Span, body: Span) -> Diagnostic {
        self.bump();
        let last = match self.formula() {
            Ok(rest) => rest.span,
            Err(error) => return error,
        };
        Diagnostic::at(always.to(last), "this `always` reads two ways")
            .help(format!(
                "for all of it at every step, write `always ({})`",
                self.slice(body.to(last))
            ))
            .help(format!(
                "otherwise write `({}){}`",
                self.slice(always),
                &self.text[always.end..last.end]
            ))
    }

    fn unsupported_operator(&self) -> Diagnostic {
        Diagnostic::at(self.peek().span, format!("`{}` is not supported", self.word_ahead(0)))
            .help("a claim takes `always P`, where P is about events, fluents and counts")
    }

    fn prefixed(&mut self) -> Parsed<Formula> {
        let start = self.peek().span;
        let (word, word_len) = self.peek_plain_name();
        // With no operand after it, the word is an event.
        let has_operand = (self.ahead(word_len).can_start_expression()
            || self.ahead(word_len).is("!"))
            && !CONNECTIVES.contains(&self.word_ahead(word_len));
        let kind = if self.peek().is("!") || (has_operand && matches!(word, "not" | "always")) {
            self.bump();
            let operand = self.nested(Self::prefixed)?.into();
            if word == "always" { FormulaKind::Always(operand) } else { FormulaKind::Not(operand) }
        } else if has_operand && UNSUPPORTED_PREFIXES.contains(&word) {
            return Err(self.unsupported_operator());
        } else if self.is_at_comparison() {
            self.count_comparison()?
        } else {
            self.formula_atom(word)?
        };
        Ok(self.since(start, kind))
    }

    /// Whether the next operand is followed by arithmetic or a comparison.
    fn is_at_comparison(&self) -> bool {
        let (_, name_len) = self.peek_plain_name();
        let mut depth = 0;
        let is_inside = |token: &&super::lexer::Token| {
            depth += token.nesting();
            depth > 0
        };
        let inside = self.rest()[name_len..].iter().take_while(is_inside).count();
        let after = self.ahead(name_len + inside + usize::from(inside > 0));
        comparison(after).is_some() || arithmetic(after).is_some()
    }

    fn count_comparison(&mut self) -> Parsed<FormulaKind> {
        let left = self.integer()?;
        let operator = comparison(self.peek()).ok_or_else(|| self.expected("a comparison"))?;
        self.bump();
        Ok(FormulaKind::Compare(operator, left.into(), self.integer()?.into()))
    }

    fn formula_atom(&mut self, word: &str) -> Parsed<FormulaKind> {
        let kind = match word {
            "true" | "false" => {
                return Ok(FormulaKind::Constant(self.eat("true") || !self.eat("false")));
            }
            "forall" | "exists" if self.ahead(1).is("(") => {
                self.split_off(2);
                let quantifier =
                    if word == "forall" { FormulaKind::ForAll } else { FormulaKind::Exists };
                quantifier(self.range()?.into(), self.formula()?.into())
            }
            "" if self.eat("(") => self.formula()?.value,
            _ if word == "_" || self.peek().is("[") => {
                return Ok(FormulaKind::Class(self.class()?));
            }
            _ if matches!(self.peek().kind, Kind::Word | Kind::Quoted) => {
                let name = self.name()?;
                let arguments = if self.eat("(") { self.list(Self::integer)? } else { Vec::new() };
                return Ok(FormulaKind::Atom(name, arguments));
            }
            _ => return Err(self.expected("an event, a fluent or a comparison")),
        };
        self.expect(")")?;
        Ok(kind)
    }
}
