//! From the values of some fields to a record.

use std::sync::Arc;

use smallvec::SmallVec;

use super::batch::{Batch, Fault, Record, Shape};
use super::clock::{Clock, Reading};
use super::fields::{Columns, Fields};
use super::key::{KEY_SEPARATOR, Key};
use crate::base::{Alphabet, Letter, Map, joined};

/// Where a format has its events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Events {
    /// In a field of a row or an object, if at all.
    InRows,
    /// Every step has one.
    Named,
}

/// Makes records, whatever the format.
pub(super) struct Recorder<'a> {
    pub columns: Columns,
    /// The names of the fields of the key.
    pub key_name: String,
    /// A record with no part of the key is then for every case, and not a mistake.
    pub allows_no_key: bool,
    needs_time: bool,
    /// A record with no event is then a step too.
    pub takes_every_record: bool,
    shape: Arc<Shape>,
    /// The columns of the cells.
    kept: Vec<usize>,
    /// The number and the letter of each event that was asked about.
    known: Map<&'a [u8], (u32, Letter)>,
    clock: Clock,
}

impl<'a> Recorder<'a> {
    pub fn new(
        events: Events,
        columns: Columns,
        names: &[String],
        fields: &Fields,
        alphabet: &'a Alphabet,
    ) -> Self {
        let numbered = || {
            (0..)
                .zip(alphabet.named())
                .map(|(number, (event, letter))| (event.as_str().as_bytes(), (number, letter)))
        };
        let mut kept = Vec::new();
        let mut keep = |column: usize| {
            kept.push(column);
            kept.len() - 1
        };
        let places = columns.values.iter().map(|column| column.map(&mut keep)).collect();
        let shape = Shape {
            names: alphabet.named().map(|(event, _)| event.clone()).collect(),
            has_events: events == Events::Named || !columns.event.is_empty(),
            has_key: !columns.key.is_empty(),
            has_times: columns.times.is_some(),
            places,
            width: kept.len(),
        };
        Self {
            takes_every_record: events == Events::InRows && fields.values.is_some(),
            shape: shape.into(),
            kept,
            key_name: joined(columns.key.iter().map(|&at| &names[at]), "+"),
            allows_no_key: false,
            needs_time: fields.needs_time,
            // Spaces around a name count only where they tell two names apart.
            known: numbered()
                .map(|(name, number)| (name.trim_ascii(), number))
                .chain(numbered())
                .collect(),
            clock: Clock::new(
                fields.time_format.as_deref(),
                columns.time.map_or("", |at| &names[at]),
            ),
            columns,
        }
    }

    /// `value` gives each field, and nothing for one that is missing. The event is `named`, or else
    /// in the fields. Returns whether there is one.
    #[inline(always)]
    pub fn push<'v>(
        &self,
        batch: &mut Batch,
        line: u64,
        named: Option<&'v [u8]>,
        value: impl Fn(usize) -> &'v [u8],
    ) -> Result<bool, Fault> {
        let Columns { event, key, time, times, .. } = &self.columns;
        let joined_name: Vec<u8>;
        let name = match (named, &event[..]) {
            (Some(name), _) => name,
            (None, &[only]) => value(only),
            _ if event.iter().all(|&at| value(at).is_empty()) => &[],
            _ => {
                joined_name = event.iter().map(|&at| value(at)).collect::<Vec<_>>().join(&b'+');
                &joined_name
            }
        };
        let has_event = named.is_some() || !name.is_empty() || self.takes_every_record;
        let (stored_key, missing) = match key[..] {
            [only] => (Key::new(value(only), &mut batch.text), u32::from(value(only).is_empty())),
            [] => (Key::EMPTY, 0),
            _ => joined_key(key.iter().map(|&at| value(at)), &mut batch.text),
        };
        if missing != 0 && !has_event {
            return Ok(false);
        }
        if missing != 0 && missing.count_ones() as usize == key.len() && !self.allows_no_key {
            return Err(Fault::new(
                line,
                format!("this record has no `{}`, so its case is not known", self.key_name),
            ));
        }
        let known = || self.known.get(name).or_else(|| self.known.get(name.trim_ascii()));
        let (event, letter) = match self.shape.has_events.then(known) {
            None => ([u32::MAX, 0], Letter::OTHER),
            Some(Some(&(number, letter))) => ([number, 0], letter),
            Some(None) => (unknown(name, line, &mut batch.text)?, Letter::OTHER),
        };
        batch.cells.extend(self.kept.iter().map(|&at| Key::new(value(at), &mut batch.text)));
        let times = match times.map(&value).filter(|text| !text.is_empty()) {
            None => has_event.into(),
            Some(text) => String::from_utf8_lossy(text)
                .parse()
                .map_err(|_| Fault::new(line, "`times` is not a whole number"))?,
        };
        let written = time.map(&value);
        let time = written.and_then(|text| batch.last_time.recall(text));
        batch.records.push(Record { line, time, times, letter, missing, key: stored_key, event });
        match written.filter(|_| time.is_none()) {
            Some([]) if self.needs_time && has_event => {
                Err(Fault::new(line, "this record has no timestamp"))
            }
            None | Some([]) => Ok(has_event),
            Some(text) => self.date(batch, batch.records.len() - 1, text).map(|()| has_event),
        }
    }

    fn date(&self, batch: &mut Batch, record: usize, text: &[u8]) -> Result<(), Fault> {
        if batch.last_time.is_unreadable {
            return Ok(());
        }
        match self.clock.read(text, &mut batch.last_time) {
            Reading::Time(time) => batch.records[record].time = Some(time),
            Reading::Ambiguous => {
                batch.undated.push((record, String::from_utf8_lossy(text).into()))
            }
            Reading::Unreadable if self.needs_time => {
                let cause = format!("cannot read {:?} as a time", String::from_utf8_lossy(text));
                return Err(Fault::new(batch.records[record].line, cause)
                    .help("give its form, as in `--time-format '%d/%m/%Y %H:%M'`"));
            }
            Reading::MaybeDays if self.needs_time => {
                let cause = format!(
                    "the time {} could count seconds, or the days of a spreadsheet",
                    String::from_utf8_lossy(text)
                );
                return Err(Fault::new(batch.records[record].line, cause)
                    .help("give its unit: `--time-format s` or `--time-format days`"));
            }
            Reading::Unreadable | Reading::MaybeDays => batch.last_time.is_unreadable = true,
        }
        Ok(())
    }

    /// Completes a batch. A later timestamp in it may have shown which way round the day and the month are.
    pub fn finish(&self, batch: &mut Batch) -> Result<(), Fault> {
        (batch.shape, batch.time_unit) = (self.shape.clone(), self.clock.unit_in_use());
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

/// With one bit for each part that is missing.
fn joined_key<'v>(parts: impl Iterator<Item = &'v [u8]>, text: &mut Vec<u8>) -> (Key, u32) {
    let (mut bytes, mut missing) = (SmallVec::<[u8; 128]>::new(), 0);
    for (at, part) in parts.enumerate() {
        bytes.extend((at > 0).then_some(KEY_SEPARATOR));
        bytes.extend_from_slice(part);
        missing |= u32::from(part.is_empty()) << at;
    }
    (Key::new(&bytes, text), missing)
}

/// Stores an event that the flow does not name.
fn unknown(name: &[u8], line: u64, text: &mut Vec<u8>) -> Result<[u32; 2], Fault> {
    if str::from_utf8(name).is_err() {
        return Err(Fault::new(line, "this event is not UTF-8")
            .help("save the log as UTF-8, or as UTF-16 with a byte-order mark"));
    }
    text.extend_from_slice(name);
    Ok(if name.is_empty() {
        [u32::MAX, 0]
    } else {
        [text.len() - name.len(), name.len()].map(|size| size as u32)
    })
}
