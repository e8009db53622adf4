//! The cases of a log while it is monitored.

use std::ops::ControlFlow;

use super::bulk::Bulk;
use super::census::Census;
use super::program::{Program, Sink, Trace};
use super::reading::{SECOND, Timekeeper};
use super::records::{Fault, Records};
use super::results::{Evidence, Standing, Violation};
use super::sensors::Vocabulary;
use crate::base::{Budget, Limit};
use crate::cases::{Follower, LogOptions, PartialKeys, Register, Remark};
use crate::log::{Batch, Key, Nanoseconds, Record};

/// Each repeat of a record is a step.
const MOST_TIMES: u64 = 1_000_000;

pub(super) type Report<'a> = dyn FnMut(&Violation) -> ControlFlow<()> + Send + 'a;

/// Why reading stops.
pub(super) enum Halt {
    Fault(Fault),
    Limit(Limit),
    Wish,
}

/// Counts the violations, and reports as many as are wanted.
pub(super) struct Outlet<'a> {
    pub standings: &'a mut [Standing],
    /// For each property.
    pub wanted: Vec<u64>,
    pub report: &'a mut Report<'a>,
    pub halt: Option<Halt>,
}

/// The outlet, with what only the log knows of a step.
struct Placed<'a, 'o, F>(&'a mut Outlet<'o>, F);

impl<F: Fn(Evidence) -> Evidence> Sink for Placed<'_, '_, F> {
    #[inline]
    fn wants(&self, property: usize) -> u64 {
        self.0.wanted[property]
    }

    fn count(&mut self, property: usize, violations: u64) {
        self.0.standings[property].violations += violations;
    }

    fn report(&mut self, number: usize, step: i64, from: i64, evidence: &dyn Fn() -> Evidence) {
        let Self(Outlet { standings, wanted, report, halt }, place) = self;
        let (property, evidence) = (&standings[number].property, &|| place(evidence()));
        wanted[number] = wanted[number].saturating_sub(1);
        if halt.is_none()
            && report(&Violation { property, step: step as u64, from: from as u64, evidence })
                .is_break()
        {
            *halt = Some(Halt::Wish);
        }
    }
}

pub(super) struct Run<'a> {
    pub name: &'a str,
    pub options: &'a LogOptions,
    pub vocabulary: &'a Vocabulary,
    pub program: &'a mut Program,
    pub timekeeper: &'a mut Timekeeper,
    /// The same properties in two parts, for a log that turns out to be one case.
    pub split: Option<(&'a mut Program, Bulk)>,
    pub outlet: Outlet<'a>,
    pub unmatched: &'a mut Remark,
    pub census: Census,
    pub budget: Budget,
    pub state: State,
}

#[derive(Default)]
pub(super) struct State {
    cases: Register<Trace>,
    partial_keys: PartialKeys,
    bulk: Option<Bulk>,
    /// The names that may be fields, with the places of their cells.
    flags: Vec<(usize, usize)>,
    names: Vec<usize>,
    latest: Option<Nanoseconds>,
    has_keys: bool,
    pub steps: u64,
    /// The steps at which the memory of the cases is next added up, and what it came to.
    audit: (u64, usize),
}

impl Run<'_> {
    fn enter(&mut self, key: Key, text: &[u8]) -> usize {
        let case = self.state.cases.guess(key);
        if self.state.cases.has(case, key, text) {
            case
        } else {
            self.state.cases.enter(key, text, self.program.start()).0
        }
    }

    #[inline]
    fn take(&mut self, records: &Records, at: usize) -> Result<(), Fault> {
        let (batch, record) = (records.batch, &records.batch.records[at]);
        self.state.latest = self.state.latest.max(record.time);
        if record.times > MOST_TIMES {
            return Err((
                records.line(at),
                "a record may be repeated a million times at most".into(),
            ));
        } else if record.missing != 0 {
            let State { cases, partial_keys, .. } = &mut self.state;
            let fitting =
                partial_keys
                    .fitting(record.key.bytes(&batch.text), record.missing, |case| cases.key(case));
            return fitting
                .cloned()
                .into_iter()
                .flatten()
                .try_for_each(|case| self.step(records, at, case));
        }
        let case = if self.options.layout.has_trace_per_line {
            let mut text = Vec::new();
            self.enter(Key::new(records.line(at).to_string().as_bytes(), &mut text), &text)
        } else if !self.state.has_keys && self.state.cases.len() == 1 {
            0
        } else {
            self.enter(record.key, &batch.text)
        };
        self.step(records, at, case)
    }

    #[inline]
    fn step(&mut self, records: &Records, at: usize, case: usize) -> Result<(), Fault> {
        let State { cases, flags, names, has_keys, .. } = &mut self.state;
        let (record, line) = (&records.batch.records[at], records.line(at));
        names.clear();
        names.extend(records.event(at));
        for &(name, place) in &*flags {
            names.extend(records.is_set(at, name, place)?.then_some(name));
        }
        self.program.sensors.mark(names.iter().copied());
        let (trace, key) = cases.with_name(case, self.name);
        let place =
            |evidence| Evidence { key: has_keys.then(&key), time: records.time(at), ..evidence };
        let mut sink = Placed(&mut self.outlet, place);
        for _ in 0..record.times {
            let unit = records.batch.time_unit.unwrap_or(SECOND);
            let time = self
                .timekeeper
                .time(self.program, trace, record.time, unit)
                .map_err(|cause| (line, cause))?;
            (self.program.step(trace, line, time, &|field| records.field(at, field), &mut sink))
                .map_err(|error| records.explain(at, error))?;
        }
        Ok(())
    }

    fn take_all(&mut self, records: &Records) -> Result<(), Fault> {
        let Some(mut bulk) = self.state.bulk.take() else {
            return (0..records.len()).try_for_each(|at| self.take(records, at));
        };
        bulk.run(records)?;
        for (word, first) in (0..records.len()).step_by(64).enumerate() {
            let wanted = bulk.wanted(word, records, &Placed(&mut self.outlet, |evidence| evidence));
            if wanted == 0 && self.program.is_empty() {
                continue;
            }
            for at in first..records.len().min(first + 64) {
                if wanted >> (at % 64) & 1 == 1 {
                    bulk.report(
                        at,
                        records,
                        &mut Placed(&mut self.outlet, |evidence| Evidence {
                            time: records.time(at),
                            ..evidence
                        }),
                    );
                }
                if !self.program.is_empty() {
                    self.take(records, at)?;
                }
            }
        }
        bulk.count(records, &mut Placed(&mut self.outlet, |evidence| evidence));
        self.state.bulk = Some(bulk);
        Ok(())
    }

    /// Returns whether to read on.
    fn note(&mut self, result: Result<(), Fault>) -> bool {
        self.outlet.halt = self.outlet.halt.take().or(result.err().map(Halt::Fault));
        self.outlet.halt.is_none()
    }

    /// Counts what is still open. A case with no step has met an `always`, and leaves all else open.
    pub fn finish(&mut self) {
        self.state.latest.into_iter().for_each(|latest| self.run_clocks(latest));
        let State { cases, has_keys, .. } = &mut self.state;
        for case in 0..cases.len() {
            let (trace, key) = cases.with_name(case, self.name);
            self.program.still_open(trace, |property, step, open| {
                self.outlet.standings[property].note_open(step, open, || has_keys.then(&key));
            });
        }
    }
}

impl Follower for Run<'_> {
    fn preview(&mut self, batch: &Batch, held: usize) -> bool {
        let (records, state) = (Records { batch, vocabulary: self.vocabulary }, &mut self.state);
        self.unmatched.note_unmatched(batch, self.name);
        if state.steps == 0 && !batch.records.is_empty() {
            state.has_keys = batch.shape.has_key || self.options.layout.has_trace_per_line;
            state.flags = (0..self.vocabulary.names.len())
                .filter_map(|name| Some((name, records.place_of_name(name)?)))
                .collect();
            if let Some((rest, bulk)) = self
                .split
                .take()
                .filter(|_| !state.has_keys && !batch.shape.has_times && !self.options.sorts)
            {
                (self.program, state.bulk) = (rest, Some(bulk));
            }
        }
        state.steps += if batch.shape.has_key {
            batch.records.iter().filter(|record| record.times > 0).count()
        } else {
            batch.records.len()
        } as u64;
        if state.steps >= state.audit.0 {
            let own = state.cases.states().map(Trace::memory).sum::<usize>()
                + state.bulk.as_ref().map_or(0, Bulk::memory);
            state.audit = (state.steps + state.cases.len() as u64 / 4, own);
        }
        if let Err(limit) = self.budget.hold(held + state.audit.1 + state.cases.memory()) {
            self.outlet.halt = Some(Halt::Limit(limit));
        }
        let counted = self.census.take(&records);
        self.note(counted)
    }

    fn take_batch(&mut self, batch: &Batch) -> bool {
        let taken = self.take_all(&Records { batch, vocabulary: self.vocabulary });
        self.note(taken)
    }

    fn take_record(&mut self, batch: &Batch, record: &Record) {
        if self.outlet.halt.is_none() {
            let taken =
                self.take(&Records { batch, vocabulary: self.vocabulary }, batch.number_of(record));
            self.note(taken);
        }
    }

    fn latest(&self) -> Option<Nanoseconds> {
        self.state.latest
    }

    fn run_clocks(&mut self, now: Nanoseconds) {
        let State { cases, has_keys, .. } = &mut self.state;
        for case in (0..cases.len()).take_while(|_| self.timekeeper.has_stamps == Some(true)) {
            let (trace, key) = cases.with_name(case, self.name);
            let place = |evidence| Evidence { key: has_keys.then(&key), ..evidence };
            self.program.wait(trace, now, &mut Placed(&mut self.outlet, place));
        }
    }
}
