//! The value of a field.

use rust_decimal::Decimal;
use rust_decimal::prelude::FromPrimitive;

/// The value of a field in one step: a `bool`, a number or a `&str`, with `into`.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(pub(super) Cell<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Flag(bool),
    Number(Decimal),
    /// Empty where the field is missing.
    Text(&'a [u8]),
}

pub(super) const MISSING: Cell = Cell::Text(&[]);

/// The text is not what the formula takes it for.
pub(super) struct Unreadable;

fn is_among(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

const NO_VALUE: [&str; 7] = ["", "nan", "na", "n/a", "null", "none", "-"];

fn decimal(number: f64) -> Option<Decimal> {
    let beyond = if number.abs() < 1. {
        Decimal::ZERO
    } else if number < 0. {
        Decimal::MIN
    } else {
        Decimal::MAX
    };
    (!number.is_nan()).then(|| Decimal::from_f64(number).unwrap_or(beyond))
}

impl Cell<'_> {
    pub fn is_missing(self) -> bool {
        matches!(self, Self::Text([]))
    }

    pub fn flag(self) -> Result<Option<bool>, Unreadable> {
        match self {
            Self::Flag(flag) => Ok(Some(flag)),
            Self::Text(text) if is_among(text, &["1", "true", "yes", "on", "t", "y"]) => {
                Ok(Some(true))
            }
            Self::Text(text) if is_among(text, &["0", "false", "no", "off", "f", "n"]) => {
                Ok(Some(false))
            }
            _ => match self.number()? {
                Some(number) if !number.is_zero() && number != Decimal::ONE => Err(Unreadable),
                number => Ok(number.map(|number| !number.is_zero())),
            },
        }
    }

    pub fn number(self) -> Result<Option<Decimal>, Unreadable> {
        let text = match self {
            Self::Flag(flag) => return Ok(Some(u8::from(flag).into())),
            Self::Number(number) => return Ok(Some(number)),
            Self::Text(text) => str::from_utf8(text).map_err(|_| Unreadable)?.trim_ascii(),
        };
        if let Ok(number) = text.parse() {
            return Ok(Some(number));
        }
        match text.split_once(',') {
            _ if is_among(text.as_bytes(), &NO_VALUE) => Ok(None),
            // `1,234` could be a thousand and more, or just over one.
            Some((whole, fraction))
                if fraction.len() != 3 || matches!(whole, "0" | "-0") || whole.len() > 4 =>
            {
                format!("{whole}.{fraction}").parse().map(Some).map_err(|_| Unreadable)
            }
            _ => text.parse().map(decimal).map_err(|_| Unreadable),
        }
    }

    /// As numbers if both are, and otherwise as text.
    pub fn equals(self, other: Cell) -> bool {
        match (self, other, self.number(), other.number()) {
            (.., Ok(Some(own)), Ok(Some(others))) => own == others,
            (Self::Text(own), Cell::Text(others), ..) => own == others,
            _ => matches!((self.flag(), other.flag()), (Ok(own), Ok(others)) if own == others),
        }
    }

    pub fn is_text(self, text: &str) -> bool {
        match self {
            Self::Text(own) => own == text.as_bytes(),
            Self::Flag(flag) => text.parse() == Ok(flag),
            Self::Number(number) => text.parse() == Ok(number),
        }
    }

    pub fn show(self) -> String {
        match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Text([]) => "missing".into(),
            Self::Text(text) if self.number().is_ok() => {
                String::from_utf8_lossy(text.trim_ascii()).into()
            }
            Self::Text(text) => format!("{:?}", String::from_utf8_lossy(text)),
        }
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self(Cell::Flag(flag))
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self(Cell::Text(text.as_bytes()))
    }
}

/// NaN is a missing value.
impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self(decimal(number).map_or(MISSING, Cell::Number))
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value<'_> {
            fn from(number: $integer) -> Self {
                Self(Cell::Number(number.into()))
            }
        }
    )*};
}
from_integers!(i32, u32, i64, u64, usize);
