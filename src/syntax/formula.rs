//! Formulas.

use super::Parsed;
use super::ast::{Bounds, Comparison, Definition, Formula, FormulaKind, Quantifier, Temporal};
use super::cursor::{Cursor, Dialect, Setting};
use super::integer::{arithmetic, comparison};
use super::lexer::{Kind, Token};
use crate::base::{Diagnostic, Span};

const PREFIXES: [(&str, Temporal); 6] = [
    ("always", Temporal::Always),
    ("eventually", Temporal::Eventually),
    ("next", Temporal::Next),
    ("historically", Temporal::Historically),
    ("once", Temporal::Once),
    ("previous", Temporal::Previous),
];
const INFIXES: [(&str, Temporal); 4] = [
    ("until", Temporal::Until),
    ("unless", Temporal::Unless),
    ("release", Temporal::Release),
    ("since", Temporal::Since),
];
pub(super) const AND: [&str; 3] = ["and", "&&", "&"];
pub(super) const OR: [&str; 3] = ["or", "||", "|"];
pub(super) const IMPLIES: [&str; 2] = ["->", "=>"];
pub(super) const IFF: [&str; 2] = ["<->", "<=>"];

pub(super) fn comparator(token: Token) -> Option<Comparison> {
    comparison(token).or(token.is("=").then_some(Comparison::Equal))
}

fn named(operators: &[(&str, Temporal)], word: &str) -> Option<Temporal> {
    operators.iter().find(|operator| operator.0 == word).map(|operator| operator.1)
}

impl Cursor<'_> {
    pub fn formula(&mut self) -> Parsed<Formula> {
        self.within(Setting::Formula, Self::equivalence)
    }

    /// What follows `when`. Shaw puts the assertion in braces.
    pub fn assertion(&mut self) -> Parsed<Definition<Formula>> {
        let (keyword, trigger) = (self.previous().span, self.class()?);
        let name = self.since(keyword, format!("when {}", self.slice(trigger.span)));
        let trigger = self.since(trigger.span, FormulaKind::Class(trigger));
        let has_braces = self.eat("{");
        self.expect("assert")?;
        let asserted = self.formula()?;
        if has_braces {
            self.eat(";");
            self.expect("}")?;
        }
        let each = self.since(keyword, FormulaKind::Implies(trigger.into(), asserted.into()));
        let body = self.since(keyword, FormulaKind::Temporal(Temporal::Always, None, vec![each]));
        Ok(Definition { name, parameters: Vec::new(), body })
    }

    pub fn eat_any(&mut self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.eat(spelling))
    }

    pub fn equivalence(&mut self) -> Parsed<Formula> {
        self.nested(|cursor| {
            let left = cursor.implication()?;
            if !cursor.eat_any(&IFF) {
                return Ok(left);
            }
            let (start, right) = (left.span, cursor.equivalence()?);
            Ok(cursor.since(start, FormulaKind::Iff(left.into(), right.into())))
        })
    }

    fn implication(&mut self) -> Parsed<Formula> {
        let left = self.chain(&OR, FormulaKind::Or, |cursor| {
            cursor.chain(&AND, FormulaKind::And, Self::infixed)
        })?;
        if !self.eat_any(&IMPLIES) {
            return Ok(left);
        }
        let (start, right) = (left.span, self.nested(Self::implication)?);
        Ok(self.since(start, FormulaKind::Implies(left.into(), right.into())))
    }

    pub fn infixed(&mut self) -> Parsed<Formula> {
        let left = self.operand()?;
        if matches!(self.word_ahead(0), "AU" | "EU") {
            return self.branching_until(left);
        }
        let word = if self.is_in_model("U") { "until" } else { self.word_ahead(0) };
        let Some(operator) = named(&INFIXES, word) else { return Ok(left) };
        self.bump();
        let (start, bounds, right) = (left.span, self.bounds()?, self.nested(Self::infixed)?);
        Ok(self.since(start, FormulaKind::Temporal(operator, bounds, vec![left, right])))
    }

    fn operand(&mut self) -> Parsed<Formula> {
        let is_always = self.word_ahead(0) == "always";
        let operand = self.nested(Self::prefixed)?;
        let token = self.peek();
        let is_next = |spelling: &&str| token.is(spelling) || self.word_ahead(0) == *spelling;
        let has_operator = AND.iter().chain(&OR).chain(&IMPLIES).chain(&IFF).any(is_next);
        match &operand.value {
            FormulaKind::Temporal(Temporal::Always, None, body)
                if is_always && has_operator && self.word_ahead(1) != "always" =>
            {
                Err(self.ambiguous_always(operand.span, body[0].span))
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

    /// The distance to what follows the brackets that open at `distance`, if any do.
    pub fn past_brackets(&self, distance: usize) -> usize {
        let mut depth = 0;
        let is_inside = |token: &&Token| {
            depth += token.nesting();
            depth > 0
        };
        let inside = self.rest().iter().skip(distance).take_while(is_inside).count();
        distance + inside + usize::from(inside > 0)
    }

    /// A connective, or an `until` with an operand of its own, starts none.
    fn has_operand_at(&self, distance: usize) -> bool {
        let starts = |at: usize| {
            let token = self.ahead(at);
            let is_connective = matches!(self.word_ahead(at), "and" | "or");
            (token.can_start_expression() && !is_connective) || token.is("!") || token.is("@")
        };
        let is_infix = |at| named(&INFIXES, self.word_ahead(at)).is_some() && starts(at + 1);
        starts(distance) && (!is_infix(distance) || is_infix(distance + 1))
    }

    /// Brackets with no operand after them are a class of events.
    pub fn bounds(&mut self) -> Parsed<Option<Box<Bounds>>> {
        let start = self.peek().span;
        if !self.peek().is("[") || !self.has_operand_at(self.past_brackets(0)) {
            return Ok(None);
        }
        self.bump();
        let is_absent = |token: Token| token.is(",") || token.is(":") || token.is("]");
        let end =
            |cursor: &mut Self| (!is_absent(cursor.peek())).then(|| cursor.integer()).transpose();
        let first = end(self)?;
        let last = if self.eat_any(&[",", ":"]) { end(self)? } else { first.clone() };
        self.expect("]")?;
        Ok(Some(Bounds { span: start.to(self.previous().span), first, last }.into()))
    }

    pub fn prefixed(&mut self) -> Parsed<Formula> {
        let start = self.peek().span;
        let (word, word_len) = self.peek_plain_name();
        // With no operand after it, the word is an event.
        let has_operand = self.has_operand_at(word_len);
        if has_operand && let Some(branching) = self.branching(word)? {
            return Ok(branching);
        }
        let word = if self.is_in_model("invariant") { "always" } else { word };
        let kind = if self.peek().is("!") || (has_operand && word == "not") {
            self.bump();
            FormulaKind::Not(self.nested(Self::prefixed)?.into())
        } else if let Some(operator) = named(&PREFIXES, word).filter(|_| has_operand) {
            self.bump();
            FormulaKind::Temporal(operator, self.bounds()?, vec![self.nested(Self::prefixed)?])
        } else if self.dialect == Dialect::Model && self.peek().is("@") {
            self.change()?
        } else if self.is_at_comparison() {
            return self.comparisons();
        } else {
            return self.formula_atom();
        };
        Ok(self.since(start, kind))
    }

    /// A model may chain them, as in `low <= x <= high`.
    fn comparisons(&mut self) -> Parsed<Formula> {
        let (mut left, mut links) = (self.integer()?, Vec::new());
        let start = left.span;
        while links.is_empty()
            || (self.dialect == Dialect::Model
                && self.setting != Setting::Angles
                && comparator(self.peek()).is_some())
        {
            let (operator, right) = (self.comparator()?, self.integer()?);
            let left = std::mem::replace(&mut left, right.clone());
            links.push(
                self.since(left.span, FormulaKind::Compare(operator, left.into(), right.into())),
            );
        }
        Ok(if links.len() == 1 {
            links.remove(0)
        } else {
            self.since(start, FormulaKind::And(links))
        })
    }

    /// Whether the next operand is followed by arithmetic or a comparison.
    fn is_at_comparison(&self) -> bool {
        let name_len = self.peek_plain_name().1.max((self.peek().kind == Kind::Quoted).into());
        let at = self.past_brackets(name_len);
        let after = self.ahead(at);
        let is_number = |at| self.word_ahead(at).starts_with(|c: char| c.is_ascii_digit());
        let closes_angles = self.setting == Setting::Angles
            && after.is(">")
            && !(is_number(at + 1) || self.ahead(at + 1).is("-"));
        let has_unit =
            is_number(0) && after.kind == Kind::Word && comparison(self.ahead(at + 1)).is_some();
        let is_operator = comparator(after).is_some() || arithmetic(after).is_some();
        self.peek().is("@") || has_unit || (is_operator && !closes_angles)
    }

    pub fn comparator(&mut self) -> Parsed<Comparison> {
        let operator = comparator(self.peek()).ok_or_else(|| self.expected("a comparison"))?;
        self.bump();
        Ok(operator)
    }

    pub fn formula_atom(&mut self) -> Parsed<Formula> {
        let (start, (word, _)) = (self.peek().span, self.peek_plain_name());
        let kind = match word {
            "true" | "false" => FormulaKind::Constant(self.eat("true") || !self.eat("false")),
            "forall" | "exists" if self.ahead(1).is("(") => {
                self.split_off(2);
                let quantifier = if word == "forall" { Quantifier::All } else { Quantifier::Some };
                let quantified = self.within(Setting::Formula, |own| own.quantified(quantifier))?;
                self.expect(")").map(|()| quantified.value)?
            }
            "dc" if self.ahead(1).is("{") => {
                self.split_off(2);
                let body = self.qddc()?;
                self.expect("}").map(|()| FormulaKind::Duration(body.into()))?
            }
            "" if self.eat("(") => {
                let inner = self.formula()?;
                self.expect(")").map(|()| inner.value)?
            }
            _ if word == "_" || self.peek().is("[") => FormulaKind::Class(self.class()?),
            _ if matches!(self.peek().kind, Kind::Word | Kind::Quoted) => {
                let name = self.name()?;
                let arguments = if self.eat("(") { self.list(Self::integer)? } else { Vec::new() };
                FormulaKind::Atom(name, arguments)
            }
            _ => return Err(self.expected("an event, a field, a fluent or a comparison")),
        };
        Ok(self.since(start, kind))
    }

    /// One or more variables, each with a comma after it, and then the body.
    fn quantified(&mut self, quantifier: Quantifier) -> Parsed<Formula> {
        let start = self.peek().span;
        let rest = |cursor: &mut Self| match cursor.ahead(1).is(",") || cursor.word_ahead(1) == "in"
        {
            true => cursor.nested(|cursor| cursor.quantified(quantifier)),
            false => cursor.formula(),
        };
        let kind = if self.is_at_range() {
            FormulaKind::Quantified(quantifier, self.range()?.into(), rest(self)?.into())
        } else {
            let variable = self.identifier()?;
            let events = self.eat("in").then(|| self.class()).transpose()?;
            self.expect(",")?;
            FormulaKind::OverOccurrences(quantifier, variable, events, rest(self)?.into())
        };
        Ok(self.since(start, kind))
    }
}
