//! Monitoring from inside a program, one step at a time.

use std::time::Duration;

use super::program::{Program, Sink, Trace};
use super::reading::{SECOND, Timekeeper, misread};
use super::results::{Compliance, Evidence, Standing, Violation};
use super::sensors::Vocabulary;
use super::value::{Cell, MISSING, Value};
use crate::base::{Budget, Diagnostic, Limits};
use crate::logic::runtime::gate::Gate;
use crate::spec::Property;

/// Room is made in advance for windows of up to this many steps.
const MOST_RESERVED: i64 = 1 << 16;

/// One step of a trace: perhaps an event, some fields, and perhaps a time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step<'a> {
    event: Option<&'a str>,
    fields: &'a [(&'a str, Value<'a>)],
    time: Option<Duration>,
}

impl<'a> Step<'a> {
    /// A step in which this event occurs.
    pub fn event(name: &'a str) -> Self {
        Self { event: Some(name), ..Self::default() }
    }

    /// A step with these fields and no event.
    pub fn fields(fields: &'a [(&'a str, Value<'a>)]) -> Self {
        Self::default().with(fields)
    }

    /// With these fields too.
    pub fn with(self, fields: &'a [(&'a str, Value<'a>)]) -> Self {
        Self { fields, ..self }
    }

    /// At this long after any fixed moment. A number with no unit beside an `@` is then in seconds.
    pub fn at(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }
}

/// What a [`Monitor`] calls back with.
pub enum Notice<'a> {
    /// An obligation was not met.
    Violated(Violation<'a>),
    /// The verdict on a property is final. This comes once for each, at the latest from
    /// [`Monitor::finish`].
    Decided(&'a Property, Compliance),
}

/// Watches properties inside a program.
///
/// A step allocates only when more is open than ever before, and room is made in advance for windows
/// of up to 65,536 steps.
///
/// ```
/// use flowexpr::{Monitor, Notice, Spec, Step};
///
/// let spec = Spec::parse("property brakes = always (speed > 30 -> eventually[0,1] brake)")?;
/// let (mut monitor, mut late) = (Monitor::new(spec.properties())?, Vec::new());
/// for speed in [20, 35, 40] {
///     monitor.step(Step::fields(&[("speed", speed.into()), ("brake", false.into())]), |notice| {
///         if let Notice::Violated(violation) = notice {
///             late.push((violation.from, violation.step));
///         }
///     })?;
/// }
/// assert_eq!(late, [(1, 2)]);
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct Monitor {
    program: Program,
    vocabulary: Vocabulary,
    timekeeper: Timekeeper,
    trace: Trace,
    standings: Vec<Standing>,
    /// The properties whose verdict has not been given.
    undecided: Vec<usize>,
    /// For each field, its place in the step, and whether any step has had it.
    places: Vec<(Option<usize>, bool)>,
    /// The names that are true in the step.
    names: Vec<usize>,
    is_name_seen: Vec<bool>,
    has_events: bool,
}

struct Callback<'a, F> {
    standings: &'a mut [Standing],
    notify: F,
}

impl<F: FnMut(Notice)> Sink for Callback<'_, F> {
    fn wants(&self, _: usize) -> u64 {
        u64::MAX
    }

    fn count(&mut self, property: usize, violations: u64) {
        self.standings[property].violations += violations;
    }

    fn report(&mut self, property: usize, step: i64, from: i64, evidence: &dyn Fn() -> Evidence) {
        let property = &self.standings[property].property;
        (self.notify)(Notice::Violated(Violation {
            property,
            step: step as u64,
            from: from as u64,
            evidence,
        }));
    }
}

fn nanoseconds(time: Duration) -> i64 {
    time.as_nanos().try_into().unwrap_or(i64::MAX)
}

impl Monitor {
    /// # Errors
    ///
    /// If the automaton of a `dc{ }` is too large.
    pub fn new(properties: &[Property]) -> Result<Self, Diagnostic> {
        let (mut vocabulary, mut budget) = (Vocabulary::default(), Budget::new(Limits::default()));
        let mut program =
            Program::new(properties.iter().enumerate(), &mut vocabulary, &mut budget)?;
        let timekeeper = Timekeeper::new(properties, &vocabulary);
        timekeeper.equip(&mut program, &mut vocabulary);
        let reaches = program.engine.gates.iter().filter_map(|gate| match gate {
            Gate::Within(.., window) if !window.is_timed => {
                Some(if window.far == i64::MAX { window.near } else { window.far })
            }
            _ => None,
        });
        let mut trace = program.start();
        trace.reserve(256 + 3 * reaches.fold(0, i64::saturating_add).min(MOST_RESERVED) as usize);
        Ok(Self {
            standings: properties.iter().map(Standing::new).collect(),
            undecided: (0..properties.len()).collect(),
            places: vec![(None, false); vocabulary.fields.len()],
            names: Vec::with_capacity(vocabulary.names.len() + 1),
            is_name_seen: vec![false; vocabulary.names.len()],
            has_events: false,
            program,
            vocabulary,
            timekeeper,
            trace,
        })
    }

    /// Takes the next step, and calls back with all that it makes known.
    ///
    /// # Errors
    ///
    /// If a field is not of the kind that a formula takes it for, or the time is missing or runs backwards.
    pub fn step(&mut self, step: Step, notify: impl FnMut(Notice)) -> Result<(), Diagnostic> {
        let Vocabulary { names, fields } = &self.vocabulary;
        self.has_events |= step.event.is_some();
        self.names.clear();
        self.names.extend(step.event.and_then(|event| names.get_index_of(event)));
        self.places.iter_mut().for_each(|place| place.0 = None);
        for (at, &(name, Value(value))) in step.fields.iter().enumerate() {
            if let Some(field) = fields.get_index_of(name) {
                self.places[field] = (Some(at), true);
            }
            if let Some(number) = names.get_index_of(name) {
                let flag = value
                    .flag()
                    .map_err(|_| Diagnostic::new(misread(name, value, "true or false")))?;
                self.is_name_seen[number] = true;
                self.names.extend((flag == Some(true)).then_some(number));
            }
        }
        self.program.sensors.mark(self.names.iter().copied());
        let time = self.timekeeper.time(
            &mut self.program,
            &self.trace,
            step.time.map(nanoseconds),
            SECOND,
        );
        let fields = |field: usize| -> Cell {
            self.places[field].0.map_or(MISSING, |at| step.fields[at].1.0)
        };
        let mut sink = Callback { standings: &mut self.standings, notify };
        (self.program.step(&mut self.trace, 0, time.map_err(Diagnostic::new)?, &fields, &mut sink))
            .map_err(|error| Diagnostic::new(self.vocabulary.explain(error, fields)))?;
        let notify = sink.notify;
        self.announce(notify);
        Ok(())
    }

    /// Says that no step will come before `time`, so that deadlines can pass in silence.
    pub fn wait(&mut self, time: Duration, notify: impl FnMut(Notice)) {
        if self.timekeeper.has_stamps == Some(true) {
            let mut sink = Callback { standings: &mut self.standings, notify };
            self.program.wait(&mut self.trace, nanoseconds(time), &mut sink);
            let notify = sink.notify;
            self.announce(notify);
        }
    }

    fn announce(&mut self, mut notify: impl FnMut(Notice)) {
        self.undecided.retain(|&number| {
            let standing = &self.standings[number];
            let is_final = standing.violations > 0 || self.program.is_over(&self.trace, number);
            if is_final {
                notify(Notice::Decided(&standing.property, standing.compliance()));
            }
            !is_final
        });
    }

    /// Ends the trace, and gives the verdicts that are left.
    ///
    /// # Errors
    ///
    /// If there was no step, or none had a field that a formula reads.
    pub fn finish(mut self, mut notify: impl FnMut(Notice)) -> Result<Vec<Standing>, Diagnostic> {
        let Vocabulary { names, fields } = &self.vocabulary;
        let absent = fields
            .iter()
            .zip(&self.places)
            .filter(|(_, place)| !place.1)
            .map(|(name, _)| name.as_str());
        let unseen = names
            .iter()
            .zip(&self.is_name_seen)
            .filter(|(_, is_seen)| !**is_seen && !self.has_events);
        if self.trace.memory.clock.steps == 0 {
            return Err(Diagnostic::new("there is nothing to check: the trace has no step"));
        } else if let Some(name) = absent.chain(unseen.map(|(name, _)| name.as_str())).next() {
            return Err(Diagnostic::new(format!("no step has the field `{name}`")));
        }
        let standings = self.standings();
        for standing in self.undecided.iter().map(|&number| &standings[number]) {
            notify(Notice::Decided(&standing.property, standing.compliance()));
        }
        Ok(standings)
    }

    /// How each property would stand if the trace ended here.
    pub fn standings(&mut self) -> Vec<Standing> {
        let mut standings = self.standings.clone();
        self.program.still_open(&mut self.trace, |property, step, open| {
            standings[property].note_open(step, open, || None)
        });
        standings
    }

    /// The events and the Boolean fields that the properties name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.vocabulary.names.iter().map(|name| name.as_str())
    }
}
