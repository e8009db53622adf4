//! Integer arithmetic, conditions and ranges.

use super::Parsed;
use super::ast::{Arithmetic, Comparison, Integer, IntegerKind, Range, Spanned};
use super::cursor::{Cursor, Dialect, Setting};
use super::lexer::{Kind, Token};
use crate::base::{Diagnostic, Span};

pub(super) fn comparison(token: Token) -> Option<Comparison> {
    Some(match token.kind {
        Kind::Symbol("<") => Comparison::Less,
        Kind::Symbol("<=") => Comparison::AtMost,
        Kind::Symbol("==") => Comparison::Equal,
        Kind::Symbol("!=") => Comparison::Unequal,
        Kind::Symbol(">=") => Comparison::AtLeast,
        Kind::Symbol(">") => Comparison::Greater,
        _ => return None,
    })
}

pub(super) fn arithmetic(token: Token) -> Option<Arithmetic> {
    Some(match token.kind {
        Kind::Symbol("+") => Arithmetic::Add,
        Kind::Symbol("-") => Arithmetic::Subtract,
        Kind::Symbol("*") => Arithmetic::Multiply,
        Kind::Symbol("/") => Arithmetic::Divide,
        Kind::Symbol("%") => Arithmetic::Remainder,
        Kind::Symbol("^") => Arithmetic::Power,
        _ => return None,
    })
}

impl Cursor<'_> {
    /// Arithmetic, or comparisons joined by `and`, `or` and `not`.
    pub fn condition(&mut self) -> Parsed<Integer> {
        self.chain(&["or", "||"], IntegerKind::Or, |cursor| {
            cursor.chain(&["and", "&&"], IntegerKind::And, Self::comparison)
        })
    }

    /// One operand alone, or several with one of `operators` between them.
    pub fn chain<T>(
        &mut self,
        operators: &[&str],
        combine: impl FnOnce(Vec<Spanned<T>>) -> T,
        mut operand: impl FnMut(&mut Self) -> Parsed<Spanned<T>>,
    ) -> Parsed<Spanned<T>> {
        let start = self.peek().span;
        let mut operands = vec![operand(self)?];
        while operators.iter().any(|operator| self.eat(operator)) {
            operands.push(operand(self)?);
        }
        Ok(match <[_; 1]>::try_from(operands) {
            Ok([only]) => only,
            Err(several) => self.since(start, combine(several)),
        })
    }

    fn comparison(&mut self) -> Parsed<Integer> {
        let start = self.peek().span;
        if self.eat("not") || self.eat("!") {
            let operand = self.nested(Self::comparison)?;
            return Ok(self.since(start, IntegerKind::Not(operand.into())));
        }
        let left = self.integer()?;
        if self.peek().is("=") {
            return Err(self.expected("a comparison").help("equality is `==`"));
        }
        let Some(operator) = comparison(self.peek()) else { return Ok(left) };
        self.bump();
        let right = self.integer()?;
        Ok(self.since(start, IntegerKind::Compare(operator, left.into(), right.into())))
    }

    pub fn integer(&mut self) -> Parsed<Integer> {
        self.nested(|cursor| cursor.arithmetic_above(0))
    }

    fn arithmetic_above(&mut self, floor: u8) -> Parsed<Integer> {
        let start = self.peek().span;
        let mut left = if self.eat("-") {
            let operand = self.nested(|cursor| cursor.arithmetic_above(2))?;
            self.since(start, IntegerKind::Negate(operand.into()))
        } else {
            self.integer_atom()?
        };
        while let Some(operator) = arithmetic(self.peek()) {
            let (strength, right_floor) = match operator {
                Arithmetic::Add | Arithmetic::Subtract => (1, 1),
                Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder => (2, 2),
                Arithmetic::Power => (3, 2),
            };
            if strength <= floor
                || (operator == Arithmetic::Power && self.setting == Setting::Length)
            {
                break;
            }
            self.bump();
            self.deepen()?;
            let right = self.nested(|cursor| cursor.arithmetic_above(right_floor))?;
            left = self.since(start, IntegerKind::Arithmetic(operator, left.into(), right.into()));
        }
        Ok(left)
    }

    pub fn integer_atom(&mut self) -> Parsed<Integer> {
        let start = self.peek().span;
        if self.is_at_truth() {
            let formula = self.nested(if self.peek().is("(") {
                Self::formula_atom
            } else {
                Self::negated_atom
            })?;
            return Ok(self.since(start, IntegerKind::Truth(formula.into())));
        }
        if matches!(self.setting, Setting::Formula | Setting::Angles)
            && let Some(measure) = self.measure()?
        {
            return Ok(self.since(start, measure));
        }
        let kind = match self.word_ahead(0) {
            "" if self.eat("(") => {
                let inside =
                    if self.setting == Setting::Length { Setting::Integers } else { self.setting };
                let inner = self.within(inside, Self::condition)?;
                self.expect(")")?;
                inner.value
            }
            "" => return Err(self.expected("an integer")),
            "count" if self.ahead(1).is("(") => {
                self.split_off(2);
                let events = self.class()?;
                self.expect(")")?;
                IntegerKind::Count(events)
            }
            digits if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                IntegerKind::Literal(self.literal(digits)?)
            }
            _ => IntegerKind::Variable(self.identifier()?.value),
        };
        Ok(self.since(start, kind))
    }

    fn literal(&mut self, digits: &str) -> Parsed<i128> {
        let span = self.bump().span;
        digits.replace('_', "").parse().map_err(|_| {
            if digits.chars().all(|c| c.is_ascii_digit() || c == '_') {
                Diagnostic::at(span, "this number is too large")
            } else {
                Diagnostic::at(span, format!("`{digits}` is not an integer"))
                    .help("put a space between a count and the event after it")
            }
        })
    }

    /// Whether `i in` is next, which opens an indexed form.
    pub fn is_at_range(&self) -> bool {
        let mut depth = 0;
        let mut first_argument = self.rest().iter().take_while(|token| {
            depth += token.nesting();
            depth > 0 || (depth == 0 && !token.is(","))
        });
        self.word_ahead(1) == "in" && first_argument.any(|token| token.is(".."))
    }

    /// `i in first..last,`
    pub fn range(&mut self) -> Parsed<Range> {
        let variable = self.identifier()?;
        self.expect("in")?;
        let first = self.integer()?;
        self.expect("..")?;
        let last = self.integer()?;
        self.expect(",")?;
        Ok(Range { variable, first, last })
    }

    /// Refuses `t^n+1` and `fork.i*2`, where the operator could belong to the flow or to the
    /// integer. `whole` starts at `t` and `integer` at `n`; the cursor is at the operator.
    pub fn refuse_trailing_arithmetic(&self, whole: Span, integer: Span) -> Parsed<()> {
        let (operator, operand) = (self.peek(), self.ahead(1));
        let is_number = self.word_ahead(1).starts_with(|c: char| c.is_ascii_digit());
        let is_tight = self.is_joined() && operator.touches(&operand);
        let is_spaced = !self.is_joined() && !operator.touches(&operand);
        let reads_two_ways = match arithmetic(operator) {
            None | Some(Arithmetic::Power) => false,
            Some(_) if self.dialect == Dialect::Characters => is_number && is_tight,
            Some(_) => (is_tight && operand.kind == Kind::Word) || (is_spaced && is_number),
        };
        if !reads_two_ways {
            return Ok(());
        }
        let before = &self.text[whole.start..integer.start];
        let help =
            format!("for arithmetic, write `{before}({})`", self.slice(integer.to(operand.span)));
        let (flow, sign, next) = (
            self.slice(whole.to(self.previous().span)),
            self.slice(operator.span),
            self.slice(operand.span),
        );
        let other = match sign {
            "+" | "*" => {
                format!("for a repeat and then the event `{next}`, write `({flow}){sign} {next}`")
            }
            _ => format!("for a separate event, write `{flow} \"{sign}{next}\"`"),
        };
        Err(Diagnostic::at(whole.to(operand.span), "this reads two ways").help(help).help(other))
    }
}
