//! QDDC, as DCVALID spells it. From the tightest: `^`; `!`, `<>` and `[]`; `&&`; `||`; `=>`; `<=>`.

use super::Parsed;
use super::ast::{Comparison, Formula, FormulaKind, IntegerKind, Qddc, QddcKind, Reach, Spanned};
use super::cursor::{Cursor, Setting};
use super::formula::{AND, IFF, IMPLIES, OR};
use crate::base::Diagnostic;

fn not(operand: Qddc) -> Qddc {
    Spanned { span: operand.span, value: QddcKind::Not(operand.into()) }
}

impl Cursor<'_> {
    pub fn qddc(&mut self) -> Parsed<Qddc> {
        let left = self.nested(Self::qddc_implication)?;
        if !self.eat_any(&IFF) {
            return Ok(left);
        }
        let (start, right) = (left.span, self.nested(Self::qddc)?);
        Ok(self.since(start, QddcKind::Iff(left.into(), right.into())))
    }

    fn qddc_implication(&mut self) -> Parsed<Qddc> {
        let left = self
            .chain(&OR, QddcKind::Or, |cursor| cursor.chain(&AND, QddcKind::And, Self::chopped))?;
        if !self.eat_any(&IMPLIES) {
            return Ok(left);
        }
        let (start, right) = (left.span, self.nested(Self::qddc_implication)?);
        Ok(self.since(start, QddcKind::Or(vec![not(left), right])))
    }

    fn chopped(&mut self) -> Parsed<Qddc> {
        self.chain(&["^"], QddcKind::Chop, |cursor| cursor.nested(Self::qddc_operand))
    }

    fn qddc_operand(&mut self) -> Parsed<Qddc> {
        let start = self.peek().span;
        let kind = if self.eat_any(&["!", "not"]) {
            let operand = self.nested(Self::qddc_operand)?;
            if self.peek().is("^") {
                let text = self.slice(operand.span);
                return Err(Diagnostic::at(start.to(self.peek().span), "this `!` reads two ways")
                    .help(format!("write `(!{text})^…` or `!({text}^…)`")));
            }
            QddcKind::Not(operand.into())
        } else if self.eat("<") {
            match self.eat(">") {
                true => QddcKind::Somewhere(self.chopped()?.into()),
                false => {
                    let point = self.within(Setting::Angles, Self::equivalence)?;
                    self.expect(">").map(|()| QddcKind::Point(point))?
                }
            }
        } else if self.eat("[") {
            self.bracketed()?
        } else if self.eat("(") {
            let inner = self.qddc()?;
            self.expect(")").map(|()| inner.value)?
        } else {
            self.qddc_word()?
        };
        Ok(self.since(start, kind))
    }

    /// What follows a `[`.
    fn bracketed(&mut self) -> Parsed<QddcKind> {
        if self.eat("]") {
            let broken = not(self.chopped()?);
            return Ok(not(self.since(broken.span, QddcKind::Somewhere(broken.into()))).value);
        }
        let reach = if self.eat("[") { Reach::EveryStep } else { Reach::AllButLast };
        let proposition = self.formula()?;
        self.expect("]")?;
        if reach == Reach::EveryStep {
            self.expect("]")?;
        }
        Ok(QddcKind::Throughout(proposition, reach))
    }

    fn qddc_word(&mut self) -> Parsed<QddcKind> {
        let (word, span) = (self.word_ahead(0), self.peek().span);
        if !self.eat_any(&["true", "false", "pt", "ext", "slen", "scount", "sdur"]) {
            return Err(self
                .expected("a formula about a stretch of steps")
                .help("a proposition goes in brackets: `<P>`, `[P]` or `[[P]]`"));
        }
        let counted = match word {
            "true" | "false" => return Ok(QddcKind::Constant(word == "true")),
            "scount" | "sdur" => self.negated_atom()?,
            _ => Spanned { span, value: FormulaKind::Constant(true) },
        };
        let zero = Spanned { span, value: IntegerKind::Literal(0) };
        let (comparison, number) = match word {
            "pt" => (Comparison::Equal, zero),
            "ext" => (Comparison::Greater, zero),
            _ => (self.comparator()?, self.within(Setting::Length, Self::integer)?),
        };
        let reach = if word == "scount" { Reach::EveryStep } else { Reach::AllButLast };
        Ok(QddcKind::Count(counted, reach, comparison, number))
    }

    pub fn negated_atom(&mut self) -> Parsed<Formula> {
        let start = self.peek().span;
        if !self.eat_any(&["!", "not"]) {
            return self.formula_atom();
        }
        let operand = self.nested(Self::negated_atom)?;
        Ok(self.since(start, FormulaKind::Not(operand.into())))
    }
}
