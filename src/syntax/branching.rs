//! The operators of CTL.

use super::Parsed;
use super::ast::{Bounds, Formula, FormulaKind, Quantifier, Temporal};
use super::cursor::Cursor;
use crate::base::Span;

fn quantifier(word: &str) -> Quantifier {
    if word.starts_with('A') { Quantifier::All } else { Quantifier::Some }
}

impl Cursor<'_> {
    /// `AG p` and its kin, `AU(p, q)`, and in a model `A[p U q]`. `None` if `word` opens none of them.
    pub fn branching(&mut self, word: &str) -> Parsed<Option<Formula>> {
        let start = self.peek().span;
        let closing = [("(", ")"), ("[", "]")]
            .into_iter()
            .find(|pair| self.ahead(1).is(pair.0))
            .map(|pair| pair.1);
        let operator = match (word, closing) {
            ("AG" | "EG", _) => Temporal::Always,
            ("AF" | "EF", _) => Temporal::Eventually,
            ("AX" | "EX", _) => Temporal::Next,
            ("AU" | "EU", Some(_)) => Temporal::Until,
            ("A" | "E", Some(closing)) if self.is_in_model(word) => {
                self.split_off(2);
                let body = self.formula()?;
                self.expect(closing)?;
                return Ok(Some(
                    self.since(start, FormulaKind::Path(quantifier(word), body.into())),
                ));
            }
            _ => return Ok(None),
        };
        self.bump();
        let bounds = self.bounds()?;
        let operands = match operator {
            Temporal::Until => {
                let held = self.expect("(").and_then(|()| self.formula())?;
                let goal = self.expect(",").and_then(|()| self.formula())?;
                self.expect(")").map(|()| vec![held, goal])?
            }
            _ => vec![self.nested(Self::prefixed)?],
        };
        Ok(Some(self.on_paths(start, word, operator, bounds, operands)))
    }

    /// `held AU goal`, with the cursor at the operator.
    pub fn branching_until(&mut self, held: Formula) -> Parsed<Formula> {
        let word = self.word_ahead(0);
        self.bump();
        let (start, bounds, goal) = (held.span, self.bounds()?, self.nested(Self::infixed)?);
        Ok(self.on_paths(start, word, Temporal::Until, bounds, vec![held, goal]))
    }

    fn on_paths(
        &self,
        start: Span,
        word: &str,
        operator: Temporal,
        bounds: Option<Box<Bounds>>,
        operands: Vec<Formula>,
    ) -> Formula {
        // `AX p` is `not EX not p`, so it is true where nothing comes next.
        let dual = |formula: Formula| {
            if word == "AX" { self.since(start, FormulaKind::Not(formula.into())) } else { formula }
        };
        let body = self.since(
            start,
            FormulaKind::Temporal(operator, bounds, operands.into_iter().map(dual).collect()),
        );
        self.since(start, FormulaKind::Path(quantifier(word), dual(body).into()))
    }
}
