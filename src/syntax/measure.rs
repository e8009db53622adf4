//! What a formula can compare, beyond integers: fields, fractions, times, text and occurrences.

use jiff::SpanRelativeTo;
use rust_decimal::Decimal;

use super::Parsed;
use super::ast::IntegerKind;
use super::cursor::{Cursor, Dialect};
use super::lexer::Kind;
use crate::base::{Diagnostic, Span};

/// The units that may stand apart from their number.
const UNITS: [&str; 9] = ["ns", "us", "ms", "s", "sec", "seconds", "min", "minutes", "hours"];

/// A length of time, as in `10ms` or `1.5 hours`.
pub(super) fn nanoseconds(text: &str, span: Span) -> Parsed<u64> {
    let length = text
        .parse::<jiff::Span>()
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let length = length.ok().and_then(|length| i64::try_from(length.as_nanos()).ok());
    length.and_then(|length| length.try_into().ok()).ok_or_else(|| {
        Diagnostic::at(span, format!("`{text}` is no length of time"))
            .help("write a number and a unit: `500us`, `10ms`, `1.5s`, `5min`, `2h` or `1d`")
    })
}

impl Cursor<'_> {
    /// `None` if what comes next is an integer's own syntax.
    pub fn measure(&mut self) -> Parsed<Option<IntegerKind>> {
        let (word, is_call) = (self.word_ahead(0), self.ahead(1).is("("));
        let kind = if self.peek().kind == Kind::Quoted {
            IntegerKind::Text(self.quoted()?.value)
        } else if self.eat("@") {
            self.expect("(")?;
            let events = self.class()?;
            self.expect(",").map_err(|error| error.help("`@(e, -1)` is the latest `e`"))?;
            let number = self.integer()?;
            self.expect(")")?;
            IntegerKind::Occurrence(events, number.into())
        } else if word == "field" && is_call {
            self.split_off(2);
            let name = self.quoted()?.value;
            self.expect(")")?;
            IntegerKind::Field(name)
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            return self.number();
        } else if word.is_empty() || is_call {
            return Ok(None);
        } else {
            IntegerKind::Variable(self.plain_name(&["."])?.value)
        };
        Ok(Some(kind))
    }

    fn number(&mut self) -> Parsed<Option<IntegerKind>> {
        let is_whole = self.word_ahead(0).chars().all(|c| c.is_ascii_digit() || c == '_');
        if is_whole && !self.ahead(1).is(".") && !UNITS.contains(&self.word_ahead(1)) {
            return Ok(None);
        }
        let start = self.peek().span;
        let digits = self.plain_name(&["."])?.value;
        if digits.ends_with(['e', 'E']) && (self.eat("-") || self.eat("+"))
            || UNITS.contains(&self.word_ahead(0))
        {
            self.bump();
        }
        let span = start.to(self.previous().span);
        let text = self.slice(span);
        match Decimal::from_str_exact(text).or_else(|_| Decimal::from_scientific(text)) {
            Ok(number) => Ok(Some(IntegerKind::Fraction(number))),
            Err(_)
                if self.dialect == Dialect::Model
                    && UNITS.iter().all(|unit| !text.ends_with(unit)) =>
            {
                Err(Diagnostic::at(span, "expected a number").help("a product is written `2 * x`"))
            }
            Err(_) if text.ends_with(char::is_alphabetic) => {
                Ok(Some(IntegerKind::Nanoseconds(nanoseconds(text, span)?)))
            }
            Err(_) => Err(Diagnostic::at(span, "expected a number of up to 28 digits")),
        }
    }
}
