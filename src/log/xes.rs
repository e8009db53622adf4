//! XES: a log of traces of events, each with attributes. A trace's attribute `x` is the field `case:x`.

use std::io::Read;

use super::batch::{Batch, Fault};
use super::fields::Fields;
use super::recorder::{Events, Recorder};
use crate::base::{Alphabet, OrderedSet, Set, Tag, attribute, read_xml};

const CASE_NAME: &str = "case:concept:name";
const USUAL: [&str; 3] = [CASE_NAME, "concept:name", "time:timestamp"];
const RECORDS_IN_A_BATCH: usize = 2000;
/// How many names of attributes are kept for a message.
const MOST_NAMES: usize = 60;

pub(super) struct Xes<'a> {
    pub recorder: Recorder<'a>,
    /// The attributes that the first traces and events have.
    pub seen: OrderedSet<String>,
    names: Vec<String>,
    /// The values of the open trace, and then of each of its events.
    values: Vec<String>,
    /// The line of the trace and of each event.
    lines: Vec<u64>,
    /// The depths of the open trace and event.
    trace: Option<usize>,
    event: Option<usize>,
    cases: Set<String>,
    batch: Batch,
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self::new(u64::MAX, cause)
    }
}

impl<'a> Xes<'a> {
    pub fn new(fields: &Fields, alphabet: &'a Alphabet) -> Result<Self, Fault> {
        let usual = USUAL.map(String::from);
        let names = fields.added_to(&usual);
        let columns = fields.among_added(&usual, &names).map_err(|cause| Fault::new(0, cause))?;
        let (seen, values, lines, cases, batch) = Default::default();
        let recorder = Recorder::new(Events::Named, columns, &names, fields, alphabet);
        Ok(Self { recorder, seen, names, values, lines, trace: None, event: None, cases, batch })
    }

    /// `take` is given each batch, with lines counted from the start. It says whether to go on.
    pub fn read(
        &mut self,
        source: impl Read,
        mut take: impl FnMut(&mut Batch) -> bool,
    ) -> Result<(), Fault> {
        let mut is_stopped = false;
        let read = read_xml(source, |tag, line, depth| -> Result<(), Fault> {
            let closes = match &tag {
                Tag::Open(tag, is_empty) => {
                    match (tag.local_name().as_ref(), self.trace, self.event) {
                        ("log", ..) => {}
                        (other, ..) if depth == 0 => {
                            return Err(
                                format!("expected an XES `log`, and found `{other}`").into()
                            );
                        }
                        ("trace", None, _) => self.trace = Some(self.open(line, depth)),
                        ("event", Some(_), None) => self.event = Some(self.open(line, depth)),
                        ("event", None, _) => {
                            return Err("this event is in no trace".to_owned().into());
                        }
                        (_, trace, event)
                            if event.or(trace).is_some_and(|parent| depth == parent + 1) =>
                        {
                            let key = attribute(tag, "key")?.unwrap_or_default();
                            if let Some(at) = self.place_of(&key) {
                                self.values[at].clear();
                                self.values[at]
                                    .push_str(&attribute(tag, "value")?.unwrap_or_default());
                            }
                        }
                        _ => {}
                    }
                    *is_empty
                }
                Tag::Close => true,
            };
            if closes
                && self.event.take_if(|event| *event == depth).is_none()
                && self.trace.take_if(|trace| *trace == depth).is_some()
            {
                self.close_trace()?;
                if self.batch.records.len() >= RECORDS_IN_A_BATCH {
                    self.recorder.finish(&mut self.batch)?;
                    is_stopped = !take(&mut self.batch);
                    self.batch.clear();
                }
            }
            if is_stopped { Err(String::new().into()) } else { Ok(()) }
        });
        match read {
            Err(_) if is_stopped => Ok(()),
            Err((line, fault)) => Err(Fault { line: fault.line.min(line - 1), ..fault }),
            Ok(()) => {
                self.recorder.finish(&mut self.batch)?;
                take(&mut self.batch);
                Ok(())
            }
        }
    }

    fn open(&mut self, line: u64, depth: usize) -> usize {
        let row = self.lines.len() * self.names.len()..(self.lines.len() + 1) * self.names.len();
        self.values.resize(self.values.len().max(row.end), String::new());
        self.values[row].iter_mut().for_each(String::clear);
        self.lines.push(line - 1);
        depth
    }

    /// Where the value of an attribute of the open event or trace goes, if it is wanted.
    fn place_of(&mut self, key: &str) -> Option<usize> {
        if self.cases.len() < 10 && self.seen.len() < MOST_NAMES {
            self.seen.insert(if self.event.is_some() { key.into() } else { format!("case:{key}") });
        }
        if self.event.is_some() {
            let at = self.names.iter().position(|name| name == key)?;
            return Some((self.lines.len() - 1) * self.names.len() + at);
        }
        let own = self.names.iter().position(|name| name.strip_prefix("case:") == Some(key));
        own.or_else(|| self.recorder.columns.key.iter().copied().find(|&at| self.names[at] == key))
    }

    fn close_trace(&mut self) -> Result<(), Fault> {
        // Each trace is a case of its own, whatever it is called.
        let number = self.cases.len() + 1;
        if self.values[0].is_empty() {
            self.values[0] = number.to_string();
        }
        while !self.cases.insert(self.values[0].clone()) {
            self.values[0] += &format!(" (trace {number})");
        }
        let mut rows = self.values.chunks(self.names.len());
        let trace = rows.next().unwrap_or_default();
        self.recorder.push(&mut self.batch, self.lines[0], None, |at| {
            match self.recorder.columns.event.contains(&at) {
                true => &[],
                false => trace[at].as_bytes(),
            }
        })?;
        for (row, &line) in rows.zip(&self.lines[1..]) {
            let value = |at: usize| {
                if row[at].is_empty() { trace[at].as_bytes() } else { row[at].as_bytes() }
            };
            if !self.recorder.push(&mut self.batch, line, None, value)? {
                self.batch.note_unmatched(line, b"<event>");
            }
        }
        self.lines.clear();
        Ok(())
    }
}
