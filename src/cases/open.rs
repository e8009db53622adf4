//! The cases of a log while it is read.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::feeding::Follower;
use super::options::LogOptions;
use super::partial::PartialKeys;
use super::register::Register;
use super::results::{Case, Summary};
use super::timing::Timing;
use super::variants::{Trace, Variants};
use crate::base::{Budget, Event, Letter, Limit, Map};
use crate::log::{Batch, Key, Nanoseconds, Record};
use crate::matching::{Matcher, Outcome, Standing};

pub(super) type Report<'a> = dyn FnMut(Case) -> ControlFlow<()> + Send + 'a;

/// How many records ahead a case is asked for from memory.
const AHEAD: usize = 16;

/// What is kept for a case, beside its rows in the matcher.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// The events that it has taken.
    pub taken: u64,
    pub line: u64,
    pub time: Nanoseconds,
    pub trace: Trace,
    /// One more than its place among the stops, once it has stopped.
    pub stop: u32,
}

/// How cases have stopped, but for the number of the event.
pub(super) struct Stop {
    pub outcome: Outcome,
    pub event: Option<Event>,
}

/// A row for each part, and how often the matcher had flushed them.
type Footing = (u64, SmallVec<[u32; 4]>);

pub(super) struct OpenCases<'a> {
    pub name: &'a str,
    pub options: &'a LogOptions,
    pub matcher: &'a mut Matcher,
    pub summary: &'a mut Summary,
    pub report: &'a mut Report<'a>,
    pub cases: Register<State>,
    pub stops: Vec<Stop>,
    /// Most cases stop as an earlier one did.
    known_stops: Map<(Footing, Option<Event>), u32>,
    pub variants: Option<Variants>,
    pub timing: Option<Timing>,
    partial_keys: PartialKeys,
    /// Unknown events are skipped, and no wildcard takes them.
    pub skips_other: bool,
    /// A case is reported as soon as it stops.
    pub is_prompt: bool,
    pub reported: u64,
    /// Why reading stops: a limit, or else the caller's wish.
    pub halt: Option<Option<Limit>>,
}

impl<'a> OpenCases<'a> {
    pub fn new(
        name: &'a str,
        options: &'a LogOptions,
        matcher: &'a mut Matcher,
        summary: &'a mut Summary,
        report: &'a mut Report<'a>,
    ) -> Self {
        let timing = options
            .rules
            .tick
            .as_ref()
            .map(|tick| Timing::new(tick, matcher.letter(tick.event.as_str())));
        let (cases, stops, known_stops, partial_keys) = Default::default();
        let variants = (options.repairs || options.keeps_variants).then(Variants::default);
        let (skips_other, is_prompt, reported, halt) = Default::default();
        Self {
            name,
            options,
            matcher,
            summary,
            report,
            cases,
            stops,
            known_stops,
            variants,
            timing,
            partial_keys,
            skips_other,
            is_prompt,
            reported,
            halt,
        }
    }

    /// Whether all is well, with these bytes held besides.
    fn goes_on(&mut self, held: usize) -> bool {
        let own = self.cases.memory()
            + 200 * self.stops.len()
            + self.variants.as_ref().map_or(0, Variants::memory);
        if let Err(limit) =
            Budget::new(self.matcher.limits()).hold(held + own + self.matcher.crowd_memory())
        {
            self.halt = Some(Some(limit));
        }
        self.halt.is_none()
    }

    /// The number of a record's case, which is new if need be. It means nothing for part of a key.
    pub fn case_of(&mut self, batch: &Batch, record: &Record) -> usize {
        let line = batch.first_line + record.line;
        match record.missing {
            0 if self.options.layout.has_trace_per_line => self.case_named(&line.to_string(), line),
            0 => self.enter(record.key, &batch.text, line),
            _ => 0,
        }
    }

    pub fn case_named(&mut self, name: &str, line: u64) -> usize {
        let mut text = Vec::new();
        self.enter(Key::new(name.as_bytes(), &mut text), &text, line)
    }

    fn enter(&mut self, key: Key, text: &[u8], line: u64) -> usize {
        let state = State { taken: 0, line, time: Nanoseconds::MIN, trace: 0, stop: 0 };
        let (case, is_new) = self.cases.enter(key, text, state);
        if is_new {
            self.matcher.add_to_crowd();
        }
        case
    }

    #[inline(always)]
    pub fn take(&mut self, batch: &Batch, record: &Record, case: usize) {
        self.timing.iter_mut().for_each(|timing| timing.observe(record));
        if record.times == 0 {
            return;
        }
        self.summary.events += 1;
        if self.skips_other
            && record.letter == Letter::OTHER
            && self.timing.as_ref().is_none_or(|timing| !timing.is_tick(batch.event(record)))
        {
            let line = batch.first_line + record.line;
            return self.summary.ignored.note(1, self.name, line, || batch.event(record).into());
        }
        if record.missing == 0 {
            self.advance(case, batch, record)
        } else {
            self.broadcast(batch, record)
        }
    }

    /// A case that has finished, and does not allow the event, is no longer open.
    #[cold]
    fn broadcast(&mut self, batch: &Batch, record: &Record) {
        let (part, key_of) = (record.key.bytes(&batch.text), |case| self.cases.key(case));
        let Some(fitting) = self.partial_keys.fitting(part, record.missing, key_of) else {
            return;
        };
        fitting.retain(|&case| self.cases[case].stop == 0);
        for case in fitting.clone() {
            let is_closed = |matcher: &mut Matcher| {
                matcher.standing() == Standing::Accepted && !matcher.allows(record.letter)
            };
            if !self.matcher.visit(case, is_closed) {
                self.advance(case, batch, record);
            }
        }
    }

    #[inline(always)]
    fn advance(&mut self, case: usize, batch: &Batch, record: &Record) {
        let line = batch.first_line + record.line;
        if let Some(time) = record.time {
            if time < std::mem::replace(&mut self.cases[case].time, time) {
                let key = || self.cases.name(case, self.name);
                self.summary.backwards.note(1, self.name, line, key);
            }
            if self.timing.is_some() && self.pass_time(case, time, line, batch.event(record)) {
                return;
            }
        }
        let state = &mut self.cases[case];
        if let Some(variants) = &mut self.variants {
            state.trace = variants.extended(state.trace, batch.event(record), record.times);
        }
        if state.stop == 0 {
            state.line = line;
            if record.times == 1 && self.matcher.step_quickly(case, record.letter) {
                state.taken += 1;
            } else if let Some(standing) = self.feed(case, record.letter, record.times) {
                self.stop(case, standing, Some(batch.event(record).into()));
            }
        }
    }

    /// Takes a letter as many of `times` as it can, and says why if that is not all.
    pub fn feed(&mut self, case: usize, letter: Letter, times: u64) -> Option<Standing> {
        let (taken, halt) = self.matcher.visit(case, |matcher| matcher.feed_letter(letter, times));
        self.cases[case].taken = self.cases[case].taken.saturating_add(taken);
        halt
    }

    /// Ends a case at an `event`, or with none at its end.
    #[cold]
    pub fn stop(&mut self, case: usize, standing: Standing, event: Option<Event>) {
        let footing =
            self.matcher.footing(case).filter(|_| !matches!(standing, Standing::Unknown(_)));
        let key = footing.map(|(flushes, rows)| ((flushes, rows.into()), event.clone()));
        self.cases[case].stop =
            key.as_ref().and_then(|key| self.known_stops.get(key).copied()).unwrap_or_else(|| {
                let outcome = self.matcher.visit(case, |matcher| matcher.explain(standing));
                self.stops.push(Stop { outcome, event });
                self.known_stops.extend(key.map(|key| (key, self.stops.len() as u32)));
                self.stops.len() as u32
            });
        if self.is_prompt {
            let case = self.case(case);
            self.send(case);
        }
    }

    pub fn case(&self, case: usize) -> Case {
        let State { taken, line, stop, .. } = self.cases[case];
        let (mut outcome, event) = match stop.checked_sub(1).map(|at| &self.stops[at as usize]) {
            Some(Stop { outcome, event }) => (outcome.clone(), event.clone()),
            None => (Outcome::Accepted, None),
        };
        if let Outcome::Rejected { at, .. } = &mut outcome {
            *at = taken.saturating_add(event.is_some().into());
        }
        Case {
            key: self.cases.name(case, self.name),
            outcome,
            event,
            line,
            cost: None,
            fitness: None,
            repair: None,
        }
    }

    pub fn send(&mut self, case: Case) {
        self.reported += 1;
        if self.options.most_failures.is_none_or(|most| self.reported <= most)
            && self.halt.is_none()
            && (self.report)(case).is_break()
        {
            self.halt = Some(None);
        }
    }
}

impl Follower for OpenCases<'_> {
    fn preview(&mut self, batch: &Batch, held: usize) -> bool {
        self.summary.unmatched.note_unmatched(batch, self.name);
        self.goes_on(held)
    }

    fn take_batch(&mut self, batch: &Batch) -> bool {
        let mut guesses = [usize::MAX; AHEAD];
        for (at, record) in batch.records.iter().enumerate() {
            let guess = guesses[at % AHEAD];
            if let Some(far) = batch.records.get(at + 2 * AHEAD) {
                self.cases.prefetch_slot(far.key);
            }
            if let Some(near) = batch.records.get(at + AHEAD) {
                guesses[at % AHEAD] = self.cases.guess(near.key);
                self.matcher.prefetch_from_crowd(guesses[at % AHEAD]);
            }
            let is_right = self.cases.has(guess, record.key, &batch.text);
            let case = if is_right { guess } else { self.case_of(batch, record) };
            self.take(batch, record, case);
        }
        self.goes_on(0)
    }

    fn take_record(&mut self, batch: &Batch, record: &Record) {
        let case = self.case_of(batch, record);
        self.take(batch, record, case);
    }

    fn latest(&self) -> Option<Nanoseconds> {
        self.timing.as_ref()?.latest
    }

    fn run_clocks(&mut self, now: Nanoseconds) {
        self.tick_until(now);
    }
}
