//! Ticks from timestamps: one at each multiple of the period after a case's first event.

use super::open::OpenCases;
use crate::base::{Event, Letter};
use crate::log::{Nanoseconds, Record};
use crate::matching::{Matcher, Standing};
use crate::spec::Tick;

pub(super) struct Timing {
    event: Event,
    letter: Letter,
    period: u64,
    /// For each case that has begun, when that was, and the ticks that have been dealt with since.
    clocks: Vec<Option<(Nanoseconds, u64)>>,
    pub latest: Option<Nanoseconds>,
    pub has_written_ticks: bool,
}

impl Timing {
    pub fn new(Tick { event, nanoseconds }: &Tick, letter: Letter) -> Self {
        Self {
            event: event.clone(),
            letter,
            period: *nanoseconds,
            clocks: Vec::new(),
            latest: None,
            has_written_ticks: false,
        }
    }

    pub fn observe(&mut self, record: &Record) {
        self.latest = self.latest.max(record.time);
        self.has_written_ticks |= record.letter == self.letter && record.times > 0;
    }

    pub fn is_tick(&self, event: &str) -> bool {
        self.event.as_str() == event
    }

    fn due(&self, case: usize, now: Nanoseconds) -> u64 {
        let clock = self.clocks.get(case).copied().flatten().filter(|&(start, _)| start < now);
        clock.map_or(0, |(start, past)| (now.abs_diff(start) / self.period).saturating_sub(past))
    }

    fn pass(&mut self, case: usize, ticks: u64) {
        self.clocks[case].iter_mut().for_each(|(_, past)| *past += ticks);
    }
}

fn is_finished(matcher: &mut Matcher) -> bool {
    matcher.standing() == Standing::Accepted
}

impl OpenCases<'_> {
    /// Gives a case the ticks before an `event`. Returns whether that is itself the tick, which its
    /// timestamp has already accounted for.
    pub fn pass_time(&mut self, case: usize, now: Nanoseconds, line: u64, event: &str) -> bool {
        let Some(timing) = &mut self.timing else { return false };
        timing.clocks.resize(timing.clocks.len().max(case + 1), None);
        timing.clocks[case].get_or_insert((now, 0));
        let (due, letter, tick) = (timing.due(case, now), timing.letter, timing.event.clone());
        timing.pass(case, due);
        if due > 0 && self.cases[case].stop == 0 {
            self.cases[case].line = line;
            // Between its words, a flow that has no use for time does not count it.
            if self.matcher.visit(case, |matcher| !matcher.allows(letter) && is_finished(matcher)) {
                return tick.as_str() == event;
            }
            self.feed(case, letter, due)
                .into_iter()
                .for_each(|standing| self.stop(case, standing, Some(tick.clone())));
        }
        self.record_ticks(case, &tick, due);
        tick.as_str() == event
    }

    /// Runs the clock of each case that is not finished on to `now`.
    pub fn tick_until(&mut self, now: Nanoseconds) {
        for case in 0..self.cases.len() {
            let Some(timing) = &self.timing else { return };
            let (due, letter, tick) = (timing.due(case, now), timing.letter, timing.event.clone());
            if due == 0 || self.cases[case].stop > 0 || self.matcher.visit(case, is_finished) {
                continue;
            }
            let before = self.cases[case].taken;
            let halt = self.feed(case, letter, due);
            let halt = halt.filter(|&halt| {
                halt != Standing::Rejected || !self.matcher.visit(case, is_finished)
            });
            // The tick that stops a case is its last, however long the log goes on.
            let ticks = self.cases[case].taken - before + u64::from(halt.is_some());
            self.timing.iter_mut().for_each(|timing| timing.pass(case, ticks));
            self.record_ticks(case, &tick, ticks);
            halt.into_iter().for_each(|standing| self.stop(case, standing, Some(tick.clone())));
        }
    }

    fn record_ticks(&mut self, case: usize, tick: &Event, ticks: u64) {
        if let (Some(variants), 1..) = (&mut self.variants, ticks) {
            self.cases[case].trace =
                variants.extended(self.cases[case].trace, tick.as_str(), ticks);
        }
    }
}
