//! Some properties as one circuit, and what each step of a trace does to them.

use std::sync::Arc;

use super::obligations::{Ledger, Obligation, Present};
use super::results::Evidence;
use super::sensors::{Fields, Misread, Sensors, Tallies, Timebase, Vocabulary};
use crate::base::{Budget, Limit, OrderedSet};
use crate::logic::runtime::engine::{Engine, Memory};
use crate::logic::runtime::gate::{Direction, Gate, Window, Wire};
use crate::logic::runtime::signal::Truth;
use crate::logic::{Circuit, Part};
use crate::spec::Property;

/// The most parts of a formula that a report shows: a bit for each.
const MOST_SHOWN: usize = u64::BITS as usize;

/// Where violations go.
pub(super) trait Sink {
    /// How many more of a property's are wanted in full.
    fn wants(&self, property: usize) -> u64;

    fn count(&mut self, property: usize, violations: u64);

    fn report(&mut self, property: usize, step: i64, from: i64, evidence: &dyn Fn() -> Evidence);
}

/// A property that is a wire of the circuit.
pub(super) struct Watch {
    pub property: usize,
    pub root: Wire,
    /// Whether it must be true at every step, or only at the first.
    is_always: bool,
    pub shown: Vec<(Arc<str>, Wire)>,
    pub quantities: Vec<usize>,
    /// Its place among a trace's triggers, if it can become false at a later step.
    triggers: Option<usize>,
}

/// A step at which an obligation began, with the values of what is shown.
#[derive(Clone, Copy)]
struct Trigger {
    step: i64,
    line: u64,
    values: u64,
}

pub(super) struct Program {
    pub engine: Engine,
    pub sensors: Sensors,
    pub watches: Vec<Watch>,
    obligations: Vec<(usize, Obligation)>,
    pub timebase: Timebase,
    /// The set of the tick among the sensors, and its length.
    pub tick: Option<(usize, i64)>,
}

/// What is kept for one trace.
pub(super) struct Trace {
    pub memory: Memory,
    pub tallies: Tallies,
    triggers: Vec<Vec<Trigger>>,
    ledgers: Vec<Ledger>,
    line: u64,
}

impl Trace {
    pub fn memory(&self) -> usize {
        let Memory { clock, states, echoes, tapes } = &self.memory;
        8 * (clock.times.capacity() + states.len())
            + echoes.iter().map(|echoes| 48 + 16 * echoes.0.capacity()).sum::<usize>()
            + tapes.iter().map(|tape| 40 + tape.signal.memory()).sum::<usize>()
            + self
                .triggers
                .iter()
                .map(|own| size_of::<Trigger>() * (2 + own.capacity()))
                .sum::<usize>()
            + self.ledgers.iter().map(Ledger::memory).sum::<usize>()
            + self.tallies.memory()
    }

    /// Makes room in advance for this many open steps.
    pub fn reserve(&mut self, steps: usize) {
        self.memory.clock.times.reserve(steps);
        self.memory.echoes.iter_mut().for_each(|echoes| echoes.0.reserve(steps));
        self.memory.tapes.iter_mut().for_each(|tape| tape.signal.reserve(steps));
        self.triggers.iter_mut().for_each(|own| own.reserve(steps));
        self.tallies.histories.iter_mut().for_each(|own| own.reserve(steps));
    }
}

impl Program {
    /// Each property comes with the number that reports give it.
    pub fn new<'p>(
        properties: impl IntoIterator<Item = (usize, &'p Property)>,
        vocabulary: &mut Vocabulary,
        budget: &mut Budget,
    ) -> Result<Self, Limit> {
        let (mut circuit, mut sensors) = (Circuit::default(), Sensors::default());
        let (mut lowered, mut obligations) = (Vec::new(), Vec::new());
        for (number, Property { formula, rules, .. }) in properties {
            match rules {
                Some(rules) => {
                    obligations.extend(
                        rules
                            .iter()
                            .map(|rule| (number, Obligation::new(rule, &mut sensors, vocabulary))),
                    );
                }
                None => lowered.push((
                    number,
                    formula,
                    circuit.add(formula.under_always().unwrap_or(formula), budget)?,
                )),
            }
        }
        circuit.inputs.iter().for_each(|input| sensors.add(input, vocabulary));
        let roots: Vec<_> = lowered
            .iter()
            .map(|(_, formula, (root, _))| (*root, formula.under_always().is_some()))
            .collect();
        let engine = Engine::new(Vec::from_iter(circuit.gates), &roots);
        let (possible, mut slots) = (possible_values(&engine.gates), 0..);
        let watches = lowered.into_iter().map(|(property, formula, (root, names))| {
            let mut quantities = OrderedSet::default();
            formula.each_part(&mut |part| {
                if let Part::Test(test) = part {
                    quantities.extend(
                        test.quantities().filter_map(|each| sensors.quantities.get_index_of(each)),
                    );
                }
            });
            let can_fail_later =
                engine.is_open(root) && possible[root.gate()][usize::from(root.is_negated())];
            Watch {
                property,
                root,
                is_always: formula.under_always().is_some(),
                shown: names
                    .into_iter()
                    .filter(|name| name.1 != root || name.0.len() < 30)
                    .take(MOST_SHOWN)
                    .collect(),
                quantities: quantities.into_iter().take(MOST_SHOWN).collect(),
                triggers: can_fail_later.then(|| slots.next()).flatten(),
            }
        });
        Ok(Self {
            watches: watches.collect(),
            engine,
            sensors,
            obligations,
            timebase: Timebase::STEPS,
            tick: None,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.watches.is_empty() && self.obligations.is_empty()
    }

    pub fn start(&self) -> Trace {
        Trace {
            memory: self.engine.start(),
            tallies: self.sensors.start(),
            triggers: self
                .watches
                .iter()
                .filter_map(|watch| watch.triggers.map(|_| Vec::new()))
                .collect(),
            ledgers: self.obligations.iter().map(|(_, obligation)| obligation.start()).collect(),
            line: 0,
        }
    }

    /// Takes a step whose names the sensors have been told.
    #[inline]
    pub fn step(
        &mut self,
        trace: &mut Trace,
        line: u64,
        time: i64,
        fields: &Fields,
        sink: &mut impl Sink,
    ) -> Result<(), Misread> {
        self.sensors.sense(&mut trace.tallies, time, self.timebase, fields)?;
        self.engine.step(&mut trace.memory, &self.sensors.inputs, time);
        trace.line = line;
        let present = self.present(trace);
        for ((_, obligation), ledger) in self.obligations.iter().zip(&mut trace.ledgers) {
            obligation.enter(ledger, &self.sensors.hits, &trace.tallies.counts, present);
        }
        self.review(trace, Some(fields), sink);
        Ok(())
    }

    /// Lets time pass with no step.
    pub fn wait(&mut self, trace: &mut Trace, time: i64, sink: &mut impl Sink) {
        if trace.memory.clock.steps > 0 && time > trace.memory.clock.now {
            self.engine.wait(&mut trace.memory, time);
            self.review(trace, None, sink);
        }
    }

    /// Gives each stretch of obligations that are still open: its property, its first step and its size.
    pub fn still_open(&self, trace: &mut Trace, mut visit: impl FnMut(usize, i64, u64)) {
        if trace.memory.clock.steps == 0 {
            let firsts =
                self.watches.iter().filter(|watch| !watch.is_always).map(|watch| watch.property);
            let closed = self.obligations.iter().filter(|own| !own.1.has_outer).map(|own| own.0);
            return firsts.chain(closed).for_each(|property| visit(property, 0, 1));
        }
        for watch in self.watches.iter().filter(|watch| self.engine.is_open(watch.root)) {
            let end = if watch.is_always { i64::MAX } else { 1 };
            for steps in self
                .engine
                .still_open(&mut trace.memory, watch.root)
                .take_while(|steps| steps.start < end)
            {
                visit(watch.property, steps.start, (steps.end.min(end) - steps.start) as u64);
            }
        }
        for ((property, obligation), ledger) in self.obligations.iter().zip(&trace.ledgers) {
            obligation
                .still_open(ledger, self.present(trace))
                .for_each(|step| visit(*property, step, 1));
        }
    }

    /// Whether no more of a property can be violated, once the trace has a step.
    pub fn is_over(&self, trace: &Trace, property: usize) -> bool {
        let is_known = |watch: &Watch| {
            !watch.is_always
                && self.engine.recall(&trace.memory, watch.root, 0) != Some(Truth::Open)
        };
        let mut obligations =
            self.obligations.iter().zip(&trace.ledgers).filter(|(own, _)| own.0 == property);
        self.watches.iter().filter(|watch| watch.property == property).all(is_known)
            && obligations.all(|(own, ledger)| own.1.is_over(ledger))
    }

    fn present(&self, trace: &Trace) -> Present {
        let clock = &trace.memory.clock;
        Present {
            step: clock.steps - 1,
            line: trace.line,
            time: clock.now,
            timebase: self.timebase,
        }
    }

    /// Reports what a step, which has fields, or a wait has made false.
    #[inline]
    fn review(&self, trace: &mut Trace, fields: Option<&Fields>, sink: &mut impl Sink) {
        let (step, line) = (trace.memory.clock.steps - 1, trace.line);
        for watch in &self.watches {
            let begins = fields.is_some() && (watch.is_always || step == 0);
            if !self.engine.is_open(watch.root) {
                if begins && !self.engine.value(watch.root) {
                    self.fail(watch, trace, step..step + 1, fields, sink);
                }
                continue;
            }
            let (mut is_open, end) = (begins, if watch.is_always { i64::MAX } else { 1 });
            let mut failures = smallvec::SmallVec::<[_; 8]>::new();
            for (steps, value) in self.engine.changes(watch.root) {
                is_open &= steps.end <= step;
                failures.extend(
                    (value == Truth::False && steps.start < end)
                        .then_some((steps.start, steps.end.min(end))),
                );
            }
            failures.sort_unstable();
            failures
                .into_iter()
                .for_each(|(start, end)| self.fail(watch, trace, start..end, fields, sink));
            if let Some(triggers) =
                watch.triggers.filter(|_| is_open).map(|at| &mut trace.triggers[at])
            {
                if triggers.len() == triggers.capacity() {
                    triggers.retain(|own| {
                        self.engine.recall(&trace.memory, watch.root, own.step) == Some(Truth::Open)
                    });
                    triggers.reserve(triggers.len());
                }
                let values = watch
                    .shown
                    .iter()
                    .rfold(0, |bits, shown| 2 * bits + u64::from(self.engine.value(shown.1)));
                triggers.push(Trigger { step, line, values });
            }
        }
        let present = self.present(trace);
        for ((property, obligation), ledger) in self.obligations.iter().zip(&mut trace.ledgers) {
            obligation.review(ledger, present, |row, show| {
                if sink.wants(*property) > 0 {
                    let (from_line, is_timeout) = (row.line, fields.is_none());
                    sink.report(*property, step, row.step, &|| Evidence {
                        line,
                        from_line,
                        is_timeout,
                        values: show(),
                        ..Evidence::default()
                    });
                }
                sink.count(*property, 1);
            });
        }
    }

    #[cold]
    fn fail(
        &self,
        watch: &Watch,
        trace: &Trace,
        steps: std::ops::Range<i64>,
        fields: Option<&Fields>,
        sink: &mut impl Sink,
    ) {
        let step = trace.memory.clock.steps - 1;
        for from in steps.clone().take(sink.wants(watch.property).try_into().unwrap_or(usize::MAX))
        {
            sink.report(watch.property, step, from, &|| self.evidence(watch, trace, from, fields));
        }
        sink.count(watch.property, (steps.end - steps.start) as u64);
    }

    fn evidence(
        &self,
        watch: &Watch,
        trace: &Trace,
        from: i64,
        fields: Option<&Fields>,
    ) -> Evidence {
        let triggers = watch.triggers.map_or(&[][..], |at| &trace.triggers[at]);
        let trigger =
            triggers.binary_search_by_key(&from, |own| own.step).ok().map(|at| triggers[at]);
        let (line, is_timeout) = (trace.line, fields.is_none());
        let mut evidence = Evidence {
            line,
            from_line: trigger.map_or(line, |own| own.line),
            is_timeout,
            ..Evidence::default()
        };
        for (bit, (name, wire)) in watch.shown.iter().enumerate() {
            let shown = |value: bool| (name.to_string(), value.to_string());
            if !self.engine.is_open(*wire) {
                evidence.trigger.extend(trigger.map(|own| shown(own.values >> bit & 1 == 1)));
                evidence.values.extend(fields.map(|_| shown(self.engine.value(*wire))));
            } else if let Some(value @ (Truth::True | Truth::False)) =
                self.engine.recall(&trace.memory, *wire, from)
            {
                let values =
                    if trigger.is_some() { &mut evidence.trigger } else { &mut evidence.values };
                values.push(shown(value == Truth::True));
            }
        }
        let quantities = fields.into_iter().flat_map(|fields| {
            watch.quantities.iter().filter_map(move |&each| {
                self.sensors.show(each, &trace.tallies, self.timebase, fields)
            })
        });
        evidence.values.extend(quantities);
        evidence
    }
}

/// For each gate, whether it can ever be false, and whether true.
fn possible_values(gates: &[Gate]) -> Vec<[bool; 2]> {
    let mut possible: Vec<[bool; 2]> = Vec::new();
    for gate in gates {
        let can = |wire: Wire, value: bool| {
            possible[wire.gate()][usize::from(value != wire.is_negated())]
        };
        possible.push(match *gate {
            Gate::True => [false, true],
            Gate::And(left, right) => {
                [can(left, false) || can(right, false), can(left, true) && can(right, true)]
            }
            Gate::Chain(Direction::Future, held, goal) => {
                [can(held, false) && can(goal, false), can(goal, true)]
            }
            Gate::Within(Direction::Future, operand, window) => {
                [window.far != Window::ENDLESS, can(operand, true)]
            }
            _ => [true; 2],
        });
    }
    possible
}
