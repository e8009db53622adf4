//! Which fields of a log give the event, the key and the time, and making a record from them.

use super::batch::{Batch, Fault, KEY_SEPARATOR, Record};
use super::clock::{Clock, Reading};
use crate::base::{Alphabet, Event, Letter, joined};

/// The usual names, in lower case with only letters and digits. The first that a log has is taken.
const EVENTS: [&str; 9] = [
    "conceptname",
    "activity",
    "activityname",
    "event",
    "eventname",
    "eventtype",
    "action",
    "task",
    "taskname",
];
const KEYS: [&str; 8] =
    ["caseconceptname", "caseid", "case", "casename", "traceid", "trace", "key", "sessionid"];
const TIMES: [&str; 9] = [
    "timetimestamp",
    "timestamp",
    "completetimestamp",
    "time",
    "ts",
    "datetime",
    "eventtime",
    "endtime",
    "starttime",
];
const MOST_KEY_PARTS: usize = 32;

/// The fields that were asked for. Several are joined by `+`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fields {
    pub event: Option<String>,
    pub key: Option<String>,
    pub time: Option<String>,
    pub time_format: Option<String>,
    /// Without it, a timestamp that cannot be read is as good as none.
    pub needs_time: bool,
}

/// The same, by their places in a list of names.
#[derive(Default)]
pub(super) struct Columns {
    pub event: Vec<usize>,
    pub key: Vec<usize>,
    pub time: Option<usize>,
    pub times: Option<usize>,
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Case, spaces and punctuation count only where they tell two names apart.
fn place_of(wanted: &str, names: &[String]) -> Result<Option<usize>, String> {
    let fitting = |fits: &dyn Fn(&str) -> bool| {
        (0..names.len()).filter(|&at| fits(&names[at])).collect::<Vec<_>>()
    };
    let (exact, loose) = (fitting(&|name| name == wanted), plain(wanted));
    match if exact.is_empty() {
        fitting(&|name| !loose.is_empty() && plain(name) == loose)
    } else {
        exact
    }[..]
    {
        [first, second, ..] => {
            Err(format!("two fields could be meant: `{}` and `{}`", names[first], names[second]))
        }
        ref only => Ok(only.first().copied()),
    }
}

impl Fields {
    /// An error says which field is not among `names`.
    pub(super) fn among(&self, names: &[String]) -> Result<Columns, String> {
        let event = places(self.event.as_deref(), &EVENTS, names)?;
        if event.is_empty() {
            return Err(
                "no field has a usual name for the event, so name one with `--event`".into()
            );
        }
        Ok(Columns { event, ..self.key_and_time(names)? })
    }

    pub(super) fn key_and_time(&self, names: &[String]) -> Result<Columns, String> {
        let key = places(self.key.as_deref(), &KEYS, names)?;
        match places(self.time.as_deref(), &TIMES, names)?[..] {
            _ if key.len() > MOST_KEY_PARTS => {
                Err(format!("a key may have {MOST_KEY_PARTS} parts at most"))
            }
            [_, _, ..] => Err("the time must be in one field".into()),
            ref time => Ok(Columns { key, time: time.first().copied(), ..Columns::default() }),
        }
    }

    /// Every name that was asked for, for a format that does not list its fields in advance.
    pub(super) fn asked(&self) -> impl Iterator<Item = &str> {
        [&self.event, &self.key, &self.time]
            .into_iter()
            .flatten()
            .flat_map(|names| names.split('+'))
    }
}

fn places(wanted: Option<&str>, usual: &[&str], names: &[String]) -> Result<Vec<usize>, String> {
    let Some(wanted) = wanted else {
        let found = usual.iter().find_map(|name| place_of(name, names).transpose());
        return found.into_iter().collect();
    };
    if let Some(whole) = names.iter().position(|name| name == wanted && wanted.contains('+')) {
        return Ok(vec![whole]);
    }
    let missing = |name: &str| format!("there is no field `{}`", name.escape_debug());
    wanted.split('+').map(|name| place_of(name, names)?.ok_or_else(|| missing(name))).collect()
}

pub(super) fn listing(names: &[String]) -> String {
    const MOST: usize = 60;
    let quoted = names.iter().take(MOST).map(|name| Event::from(name.as_str()));
    format!(
        "the fields are {}{}",
        joined(quoted, ", "),
        if names.len() > MOST { ", …" } else { "" }
    )
}

/// Makes records, whatever the format.
pub(super) struct Recorder<'a> {
    pub columns: Columns,
    /// The names of the fields of the key.
    pub key_name: String,
    /// A record with no part of the key is then for every case, and not a mistake.
    pub allows_no_key: bool,
    needs_time: bool,
    alphabet: &'a Alphabet,
    clock: Clock,
}

impl<'a> Recorder<'a> {
    pub fn new(
        columns: Columns,
        names: &[String],
        fields: &Fields,
        alphabet: &'a Alphabet,
    ) -> Self {
        Self {
            key_name: joined(columns.key.iter().map(|&at| &names[at]), "+"),
            columns,
            allows_no_key: false,
            needs_time: fields.needs_time,
            alphabet,
            clock: Clock::new(fields.time_format.as_deref()),
        }
    }

    /// `value` gives each field, and nothing for one that is missing. The event is `named`, or else
    /// in the fields. Returns whether there is one.
    #[inline]
    pub fn push<'v>(
        &self,
        batch: &mut Batch,
        line: u64,
        named: Option<&'v [u8]>,
        value: impl Fn(usize) -> &'v [u8],
    ) -> Result<bool, Fault> {
        let Columns { event, key, time, times } = &self.columns;
        let has_event = named.is_some() || event.iter().any(|&at| !value(at).is_empty());
        let mut missing = 0;
        let parts = key.iter().enumerate().map(|(part, &at)| {
            missing |= u32::from(value(at).is_empty()) << part;
            value(at)
        });
        let stored_key = batch.store(parts, KEY_SEPARATOR);
        if missing != 0 && !has_event {
            return Ok(false);
        }
        if missing != 0 && missing.count_ones() as usize == key.len() && !self.allows_no_key {
            return Err(Fault::new(
                line,
                format!("this record has no `{}`, so its case is not known", self.key_name),
            ));
        }
        let event = match named {
            Some(name) => batch.store([name].into_iter(), b'+'),
            None => batch.store(event.iter().map(|&at| value(at)), b'+'),
        };
        let Ok(name) = str::from_utf8(&batch.text[event.start as usize..]) else {
            return Err(Fault::new(line, "this event is not UTF-8")
                .help("save the log as UTF-8, or as UTF-16 with a byte-order mark"));
        };
        let letter = if has_event { self.alphabet.letter(name) } else { Letter::OTHER };
        let times = match times.map(&value).filter(|text| !text.is_empty()) {
            None => has_event.into(),
            Some(text) => String::from_utf8_lossy(text)
                .parse()
                .map_err(|_| Fault::new(line, "`times` is not a whole number"))?,
        };
        batch.records.push(Record {
            line,
            time: None,
            times,
            letter,
            missing,
            key: stored_key,
            event,
        });
        match time.map(&value) {
            Some([]) if self.needs_time && has_event => {
                Err(Fault::new(line, "this record has no timestamp"))
            }
            None | Some([]) => Ok(has_event),
            Some(text) => self.date(batch, batch.records.len() - 1, text).map(|()| has_event),
        }
    }

    fn date(&self, batch: &mut Batch, record: usize, text: &[u8]) -> Result<(), Fault> {
        // Nothing rests on it, and trying every form for every record would be slow.
        if batch.time_form == usize::MAX {
            return Ok(());
        }
        match self.clock.read(text, &mut batch.time_form) {
            Reading::Time(time) => batch.records[record].time = Some(time),
            Reading::Ambiguous => {
                batch.undated.push((record, String::from_utf8_lossy(text).into()))
            }
            Reading::Unreadable if self.needs_time => {
                let cause = format!("cannot read {:?} as a time", String::from_utf8_lossy(text));
                return Err(Fault::new(batch.records[record].line, cause)
                    .help("give its form, as in `--time-format '%d/%m/%Y %H:%M'`"));
            }
            Reading::Unreadable => batch.time_form = usize::MAX,
        }
        Ok(())
    }

    /// A later timestamp of the batch may have shown which way round the day and the month are.
    pub fn finish(&self, batch: &mut Batch) -> Result<(), Fault> {
        for (record, text) in std::mem::take(&mut batch.undated) {
            self.date(batch, record, text.as_bytes())?;
        }
        let Some((record, text)) = batch.undated.first().filter(|_| self.needs_time) else {
            return Ok(());
        };
        Err(Fault::new(
            batch.records[*record].line,
            format!("in {text:?}, the day or the month could come first"),
        )
        .help("give the form, as in `--time-format '%d/%m/%Y %H:%M'`"))
    }
}
