//! Which fields of a log give the event, the key and the time.

use crate::base::{Event, joined};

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
