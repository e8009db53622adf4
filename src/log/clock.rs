//! Timestamps, in the forms that logs and spreadsheets have. One with no offset is taken as UTC.

use std::sync::OnceLock;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;
use smallvec::SmallVec;

/// Since 1970.
pub(crate) type Nanoseconds = i64;

const SECOND: i128 = 1_000_000_000;
const UNITS: [(&str, i128); 5] =
    [("days", 86_400 * SECOND), ("s", SECOND), ("ms", 1_000_000), ("us", 1000), ("ns", 1)];

/// The days from 1982 to 2064, as spreadsheets number them.
const SERIALS: std::ops::Range<i64> = 30_000..60_000;

/// Tried after RFC 3339 and plain numbers, each with every one of the [`CLOCKS`] after it.
const DATES: [&str; 12] = [
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%Y.%m.%d",
    "%d.%m.%y",
    "%d.%m.%Y",
    "%d/%b/%Y:",
    "%d-%b-%Y",
    "%d %b %Y",
    "%a, %d %b %Y",
    "%b %d, %Y",
    "%b %e",
    "",
];
/// These could be either way round, so the day comes first in one list and the month in the other.
const DAY_FIRST: [&str; 3] = ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"];
const CLOCKS: [&str; 9] = [
    " %H:%M:%S%.f",
    " %H:%M:%S%.f %z",
    " %H:%M:%S%.f %:z",
    " %H:%M:%S%.f UTC",
    " %H:%M:%S,%f",
    " %H:%M",
    " %I:%M:%S %p",
    " %I:%M %p",
    "",
];

pub(super) enum Reading {
    Time(Nanoseconds),
    /// Its day and month could be either way round, and no timestamp has yet settled which.
    Ambiguous,
    /// The log starts with a number that could count seconds, or the days of a spreadsheet.
    MaybeDays,
    Unreadable,
}

enum Form {
    Rfc3339,
    Number,
    Pattern(String),
    EitherWay([String; 2]),
}

/// What the last timestamp was like. The next is likely to be much the same.
#[derive(Default)]
pub(super) struct Memory {
    form: usize,
    /// It could not be read, so it is not worth trying every form again.
    pub is_unreadable: bool,
    /// Its text before and after the seconds, and the time at the start of that minute.
    minute: Option<(Text, Text, Nanoseconds)>,
}

type Text = SmallVec<[u8; 24]>;

impl Memory {
    /// The time, if it is in the same minute.
    #[inline(always)]
    pub fn recall(&self, text: &[u8]) -> Option<Nanoseconds> {
        let (before, after, start) = self.minute.as_ref()?;
        let (seconds, len) = seconds(text.strip_prefix(&before[..])?)?;
        start.checked_add(seconds).filter(|_| text[before.len() + len..].iter().eq(after))
    }

    fn remember(&mut self, text: &[u8], time: Nanoseconds) {
        let at = text
            .windows(6)
            .position(|clock| matches!(clock, [b'0'..=b'2', b'0'..=b'9', b':', _, _, b':']));
        self.minute = at.map(|at| text.split_at(at + 6)).and_then(|(before, rest)| {
            let (seconds, len) = seconds(rest)?;
            (time.rem_euclid(60 * SECOND as i64) == seconds)
                .then(|| (before.into(), rest[len..].into(), time - seconds))
        });
    }
}

/// `07` or `07.250` at the start of a text, and its length.
#[inline]
fn seconds(text: &[u8]) -> Option<(Nanoseconds, usize)> {
    let [tens @ b'0'..=b'5', ones @ b'0'..=b'9', rest @ ..] = text else { return None };
    let (mut value, mut digits) = (i64::from((tens - b'0') * 10 + ones - b'0'), 0);
    if let [b'.' | b',', fraction @ ..] = rest {
        for digit in fraction.iter().take(9).take_while(|digit| digit.is_ascii_digit()) {
            (value, digits) = (10 * value + i64::from(digit - b'0'), digits + 1);
        }
    }
    const SCALES: [i64; 10] =
        [1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
    Some((value * SCALES[digits], 2 + digits + usize::from(digits > 0)))
}

pub(super) struct Clock {
    forms: Vec<Form>,
    /// Of a plain number. Without one, its size tells seconds from their thousandths.
    unit: Option<i128>,
    /// Which of two patterns the log uses.
    order: OnceLock<usize>,
    starts_with_a_serial: OnceLock<bool>,
    first_unit: OnceLock<i128>,
    today: Date,
}

impl Clock {
    /// `format` is a unit of numbers, or a pattern as for `strptime`. A `field` such as `time_ms`
    /// names its unit.
    pub fn new(format: Option<&str>, field: &str) -> Self {
        let named = field
            .rsplit_once(['_', ' ', '-', '.', '('])
            .map(|(_, last)| last.trim_end_matches(')'));
        let unit = UNITS.iter().find(|unit| Some(unit.0) == format.or(named)).map(|unit| unit.1);
        let forms = match format {
            Some(_) if unit.is_some() => vec![Form::Number],
            Some(pattern) => vec![Form::Pattern(pattern.into())],
            None => {
                let mut forms = vec![Form::Rfc3339, Form::Number];
                for clock in CLOCKS {
                    let dates = DATES.iter().filter(|date| !date.is_empty() || !clock.is_empty());
                    forms.extend(dates.map(|date| Form::Pattern(format!("{date}{clock}"))));
                    let pairs = DAY_FIRST.iter().zip(MONTH_FIRST);
                    forms.extend(pairs.map(|(day, month)| {
                        Form::EitherWay([*day, month].map(|date| format!("{date}{clock}")))
                    }));
                }
                forms
            }
        };
        Self {
            forms,
            unit,
            order: OnceLock::new(),
            starts_with_a_serial: OnceLock::new(),
            first_unit: OnceLock::new(),
            today: Offset::UTC.to_datetime(Timestamp::now()).date(),
        }
    }

    pub fn unit_in_use(&self) -> Option<Nanoseconds> {
        self.first_unit.get().map(|&unit| unit as Nanoseconds)
    }

    pub fn read(&self, text: &[u8], last: &mut Memory) -> Reading {
        for at in [last.form].into_iter().chain(0..self.forms.len()) {
            let time = match &self.forms[at] {
                Form::Rfc3339 => rfc_3339(text),
                Form::Number => match self.number(text) {
                    Some(time)
                        if self.unit.is_none()
                            && *self
                                .starts_with_a_serial
                                .get_or_init(|| SERIALS.contains(&(time / SECOND as i64))) =>
                    {
                        return Reading::MaybeDays;
                    }
                    time => time,
                },
                Form::Pattern(pattern) => self.patterned(pattern, text),
                Form::EitherWay(patterns) => match self.order.get() {
                    Some(&order) => self.patterned(&patterns[order], text),
                    None => {
                        match patterns.each_ref().map(|pattern| self.patterned(pattern, text)) {
                            [Some(first), Some(second)] if first != second => {
                                return Reading::Ambiguous;
                            }
                            [first, second] if first == second => first,
                            times => {
                                times[*self.order.get_or_init(|| usize::from(times[0].is_none()))]
                            }
                        }
                    }
                },
            };
            if let Some(time) = time {
                last.form = at;
                if self.forms.len() > 1 {
                    last.remember(text, time);
                }
                return Reading::Time(time);
            }
        }
        Reading::Unreadable
    }

    fn number(&self, text: &[u8]) -> Option<Nanoseconds> {
        let text = str::from_utf8(text).ok()?;
        if text.contains(['e', 'E']) {
            return self.number(text.parse::<f64>().ok()?.to_string().as_bytes());
        }
        let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
        let (sign, whole) =
            (if whole.starts_with('-') { -1 } else { 1 }, i128::from(whole.parse::<i64>().ok()?));
        // 10^11 seconds is after the year 5000, and as many milliseconds is in 1973.
        let by_size = || {
            UNITS[1..]
                .iter()
                .map(|unit| unit.1)
                .find(|unit| whole.abs() * unit < SECOND * 100_000_000_000)
        };
        let unit = self.unit.or_else(by_size)?;
        self.first_unit.get_or_init(|| unit);
        let (mut digits, mut scale) = (0, 1);
        for digit in fraction.chars().take(18) {
            (digits, scale) = (10 * digits + i128::from(digit.to_digit(10)?), 10 * scale);
        }
        let part = if digits == 0 { 0 } else { (digits * unit + scale / 2) / scale };
        (whole * unit + sign * part).try_into().ok()
    }

    fn patterned(&self, pattern: &str, text: &[u8]) -> Option<Nanoseconds> {
        let parts = BrokenDownTime::parse(pattern, text).ok()?;
        if let Some(timestamp) = parts.timestamp() {
            return timestamp.as_nanosecond().try_into().ok();
        }
        let date = match (parts.year(), parts.month().zip(parts.day())) {
            (None, None) => Date::constant(1970, 1, 1),
            // Syslog leaves the year out: it is the latest in which the day is not still to come.
            (None, Some((month, day))) => {
                let dates =
                    (0..8).filter_map(|ago| Date::new(self.today.year() - ago, month, day).ok());
                dates
                    .into_iter()
                    .find(|date| date.yesterday().is_ok_and(|eve| eve <= self.today))?
            }
            _ => parts.to_date().ok()?,
        };
        let time = if parts.hour().is_some() { parts.to_time().ok()? } else { Time::midnight() };
        nanoseconds(date, time, parts.offset())
    }
}

fn rfc_3339(text: &[u8]) -> Option<Nanoseconds> {
    // The parser also takes `20240131`, which here is a number.
    text.get(4).filter(|&&byte| byte == b'-')?;
    let pieces = DateTimeParser::new().parse_pieces(text).ok()?;
    nanoseconds(pieces.date(), pieces.time().unwrap_or_default(), pieces.to_numeric_offset())
}

fn nanoseconds(date: Date, time: Time, offset: Option<Offset>) -> Option<Nanoseconds> {
    let timestamp = offset.unwrap_or(Offset::UTC).to_timestamp(date.to_datetime(time)).ok()?;
    timestamp.as_nanosecond().try_into().ok()
}
