//! Which fields of a log give the event, the key and the time.

use crate::base::{Event, OrderedSet, Set, joined};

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
    /// With these, each record is a step, and need have no event.
    pub values: Option<Vec<Wanted>>,
}

/// A field whose value is kept with each record.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub name: String,
    pub need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Field,
    /// Where there are events, it may be one of those.
    FieldOrEvent,
    /// It is a field only where there are no events.
    Event,
}

/// The same, by their places in a list of names.
#[derive(Default)]
pub(super) struct Columns {
    pub event: Vec<usize>,
    pub key: Vec<usize>,
    pub time: Option<usize>,
    pub times: Option<usize>,
    /// For each wanted field, and then for the time as it is written.
    pub values: Vec<Option<usize>>,
}

impl Columns {
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let optional = self.values.iter_mut().chain([&mut self.time, &mut self.times]).flatten();
        self.event.iter_mut().chain(&mut self.key).chain(optional)
    }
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
        let Some(wanted) = self.values.as_ref().filter(|_| event.is_empty()) else {
            let cause = "no field has a usual name for the event, so name one with `--event`";
            return if event.is_empty() {
                Err(cause.into())
            } else {
                Ok(Columns { event, ..self.beside_events(names)? })
            };
        };
        let hint = "; if it is an event, name the field of the events with `--event`";
        let place = |Wanted { name, need }: &Wanted| {
            let cause = || missing(name) + if *need == Need::Field { "" } else { hint };
            place_of(name, names)?.ok_or_else(cause).map(Some)
        };
        self.with_values(wanted.iter().map(place).collect::<Result<_, _>>()?, names)
    }

    /// The fields but the event, in a log that has events.
    pub(super) fn beside_events(&self, names: &[String]) -> Result<Columns, String> {
        let place = |Wanted { name, need }: &Wanted| match need {
            Need::Field => place_of(name, names)?.ok_or_else(|| missing(name)).map(Some),
            Need::FieldOrEvent => place_of(name, names),
            Need::Event => Ok(None),
        };
        self.with_values(self.values.iter().flatten().map(place).collect::<Result<_, _>>()?, names)
    }

    fn with_values(
        &self,
        mut values: Vec<Option<usize>>,
        names: &[String],
    ) -> Result<Columns, String> {
        let key = places(self.key.as_deref(), &KEYS, names)?;
        let time = match places(self.time.as_deref(), &TIMES, names)?[..] {
            _ if key.len() > MOST_KEY_PARTS => {
                return Err(format!("a key may have {MOST_KEY_PARTS} parts at most"));
            }
            [_, _, ..] => return Err("the time must be in one field".into()),
            ref time => time.first().copied(),
        };
        values.extend(self.values.is_some().then_some(time));
        let time = time.filter(|_| self.needs_time || self.values.is_none());
        Ok(Columns { key, time, values, ..Columns::default() })
    }

    /// `names`, and after them those that were asked for and are not among them. That is for a format
    /// whose fields may first turn up in any record.
    pub(super) fn added_to(&self, names: &[String]) -> Vec<String> {
        let asked = [&self.event, &self.key, &self.time]
            .into_iter()
            .flatten()
            .flat_map(|names| names.split('+'));
        let wanted = self.values.iter().flatten().map(|wanted| wanted.name.as_str());
        let known: Set<String> = names.iter().map(|name| plain(name)).collect();
        let new = asked.chain(wanted).filter(|name| !known.contains(&plain(name)));
        names.iter().cloned().chain(new.map(String::from).collect::<OrderedSet<_>>()).collect()
    }

    /// The columns among [`Self::added_to`]. A wanted name is never taken for the event, the key or the time.
    pub(super) fn among_added(&self, seen: &[String], all: &[String]) -> Result<Columns, String> {
        let own = Self { values: self.values.as_ref().map(|_| Vec::new()), ..self.clone() };
        let mut columns = own.among(&own.added_to(seen))?;
        let has_events = !columns.event.is_empty();
        let wanted = self.values.iter().flatten().map(|Wanted { name, need }| {
            if has_events && *need == Need::Event { Ok(None) } else { place_of(name, all) }
        });
        columns.values.splice(..0, wanted.collect::<Result<Vec<_>, _>>()?);
        Ok(columns)
    }
}

fn missing(name: &str) -> String {
    format!("there is no field `{}`", name.escape_debug())
}

fn places(wanted: Option<&str>, usual: &[&str], names: &[String]) -> Result<Vec<usize>, String> {
    let Some(wanted) = wanted else {
        let found = usual.iter().find_map(|name| place_of(name, names).transpose());
        return found.into_iter().collect();
    };
    if let Some(whole) = names.iter().position(|name| name == wanted && wanted.contains('+')) {
        return Ok(vec![whole]);
    }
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
