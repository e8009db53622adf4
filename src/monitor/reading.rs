//! What the step of a log and that of a program have in common: names, and a time.

use super::program::{Program, Trace};
use super::sensors::{Misread, Timebase, Vocabulary};
use super::value::Cell;
use crate::base::{Event, EventSet};
use crate::logic::Part;
use crate::spec::{Property, Tick};

/// How the steps of a trace get their times: from timestamps, from ticks, or from their numbers.
pub(super) struct Timekeeper {
    /// A property that has a length of time with a unit.
    timed: Option<Property>,
    /// Whether any reads a time at all.
    pub is_needed: bool,
    tick: Option<Tick>,
    /// The tick, if a property names it.
    pub named_tick: Option<Event>,
    pub has_stamps: Option<bool>,
}

impl Timekeeper {
    pub fn new(properties: &[Property], vocabulary: &Vocabulary) -> Self {
        let timed = properties.iter().find(|each| each.formula.has(Part::needs_a_clock)).cloned();
        let is_needed = timed.is_some()
            || properties.iter().any(|each| each.formula.has(Part::reads_occurrences));
        let tick = properties.first().and_then(|first| first.context.tick.as_ref());
        let named_tick =
            tick.map(|tick| tick.event.clone()).filter(|tick| vocabulary.names.contains(tick));
        Self {
            timed,
            is_needed,
            tick: tick.filter(|_| is_needed).cloned(),
            named_tick,
            has_stamps: None,
        }
    }

    /// Has a program count the ticks.
    pub fn equip(&self, program: &mut Program, vocabulary: &mut Vocabulary) {
        if let Some(Tick { event, nanoseconds }) = &self.tick {
            program.sensors.is_counting = true;
            program.tick = Some((
                program.sensors.set(&EventSet::of([event.clone()]), vocabulary),
                *nanoseconds as i64,
            ));
        }
    }

    /// The first step settles the clock. Its timestamp, if it has one, comes with the unit of a bare number.
    #[cold]
    fn settle(&mut self, program: &mut Program, unit: Option<i64>) -> Result<bool, String> {
        program.timebase = match (unit.or(program.tick.map(|tick| tick.1)), &self.timed) {
            (Some(unit), _) => Timebase { unit, least_step: 0 },
            (None, None) => Timebase::STEPS,
            (None, Some(timed)) => {
                return Err(format!(
                    "`{}` has a length of time, and the trace has neither timestamps nor a `tick`",
                    timed.name()
                ));
            }
        };
        Ok(*self.has_stamps.insert(unit.is_some()))
    }

    /// The time of the next step, whose names the sensors have been told.
    #[inline]
    pub fn time(
        &mut self,
        program: &mut Program,
        trace: &Trace,
        stamp: Option<i64>,
        unit: i64,
    ) -> Result<i64, String> {
        let clock = &trace.memory.clock;
        if !self.is_needed {
            return Ok(clock.steps);
        }
        let has_stamps =
            self.has_stamps.map_or_else(|| self.settle(program, stamp.map(|_| unit)), Ok)?;
        match (stamp, program.tick) {
            _ if has_stamps != stamp.is_some() => {
                Err("some steps have a timestamp, and some have none".into())
            }
            (Some(stamp), _) if clock.steps > 0 && stamp < clock.now => Err(BACKWARDS.into()),
            (Some(stamp), _) => Ok(stamp),
            (None, Some((set, length))) => Ok(length
                .saturating_mul(trace.tallies.counts[set] + i64::from(program.sensors.hits[set]))),
            (None, None) => Ok(clock.steps),
        }
    }
}

pub(super) const BACKWARDS: &str = "this timestamp is before an earlier one of its case";

pub(super) const SECOND: i64 = 1_000_000_000;

pub(super) fn misread(name: &str, value: Cell, wanted: &str) -> String {
    format!("the field `{name}` is {}, which is not {wanted}", value.show())
}

impl Vocabulary {
    pub fn explain<'a>(
        &self,
        Misread(field, wanted): Misread,
        fields: impl Fn(usize) -> Cell<'a>,
    ) -> String {
        misread(&self.fields[field], fields(field), wanted)
    }
}
