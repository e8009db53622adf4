//! Runs gates over a trace, with three values.
//!
//! A gate is *settled* if neither it nor any below it looks ahead. It is true or false at once, from a
//! little memory. Any other has a signal, and each step tells it what has changed in its operands.
//! A step of a signal is resolved once, so the amortised cost does not depend on a bound.

use std::ops::Range;

use super::gate::{Direction, Gate, Window, Wire, open_gates};
use super::signal::{Change, Truth};
use super::update::{Operand, Tape, Update};
use super::window::{Clock, Echoes};

/// How many steps pass between two looks for what can be forgotten.
const TIDYING: i64 = 32;
const NONE: usize = usize::MAX;

/// The gates, and their values in the last step. One engine serves any number of traces.
pub struct Engine {
    pub gates: Vec<Gate>,
    settled: Vec<(usize, usize)>,
    /// The gates that have a signal: the open ones, and the settled ones that those read.
    tracks: Vec<Track>,
    track_of: Vec<usize>,
    values: Vec<bool>,
    /// For each track.
    changes: Vec<Vec<Change>>,
    needed: Vec<i64>,
    keeps_times: bool,
    blank: Memory,
}

struct Track {
    gate: usize,
    is_open: bool,
    /// No root depends on its value after this step.
    horizon: i64,
    /// The tracks of its operands, if only their changes can change it.
    reads: Option<[usize; 2]>,
}

/// What is kept for one trace.
#[derive(Clone, Default)]
pub struct Memory {
    pub clock: Clock,
    pub states: Vec<u32>,
    pub echoes: Vec<Echoes>,
    pub tapes: Vec<Tape>,
}

impl Engine {
    /// A root is wanted at every step, or else only at the first.
    pub fn new(gates: Vec<Gate>, roots: &[(Wire, bool)]) -> Self {
        let is_open = open_gates(&gates);
        let mut horizons: Vec<Option<i64>> = vec![None; gates.len()];
        for &(root, at_every_step) in roots.iter().filter(|root| is_open[root.0.gate()]) {
            let horizon = Some(if at_every_step { Window::ENDLESS } else { 0 });
            horizons[root.gate()] = horizons[root.gate()].max(horizon);
        }
        for (number, gate) in gates.iter().enumerate().rev().filter(|(number, _)| is_open[*number])
        {
            let ahead = match gate {
                Gate::Within(Direction::Future, _, window) if !window.is_timed => window.far,
                _ if gate.looks_ahead() => Window::ENDLESS,
                _ => 0,
            };
            let horizon = horizons[number].map(|own| own.saturating_add(ahead));
            // An `until` reads its own later values too.
            if matches!(gate, Gate::Chain(..)) {
                horizons[number] = horizon;
            }
            for wire in gate.operands() {
                horizons[wire.gate()] = horizons[wire.gate()].max(horizon);
            }
        }
        let (mut settled, mut tracks, mut blank) = (Vec::new(), Vec::new(), Memory::default());
        let (mut track_of, mut keeps_times) = (vec![NONE; gates.len()], false);
        for (number, gate) in gates.iter().enumerate() {
            if let Some(horizon) = horizons[number] {
                track_of[number] = tracks.len();
                let reads = match gate {
                    Gate::And(left, right) | Gate::Chain(Direction::Future, left, right)
                        if is_open[number] =>
                    {
                        Some([left, right].map(|wire| track_of[wire.gate()]))
                    }
                    _ => None,
                };
                tracks.push(Track { gate: number, is_open: is_open[number], horizon, reads });
            }
            match gate {
                Gate::Within(.., window) if is_open[number] => keeps_times |= window.is_timed,
                _ if is_open[number] => {}
                Gate::Within(..) => {
                    settled.push((number, blank.echoes.len()));
                    blank.echoes.push(Echoes::default());
                }
                Gate::Chain(..) | Gate::Table(..) => {
                    settled.push((number, blank.states.len()));
                    blank.states.push(0);
                }
                _ => settled.push((number, 0)),
            }
        }
        blank.tapes.resize(tracks.len(), Tape::default());
        let changes = tracks.iter().map(|_| Vec::with_capacity(16)).collect();
        let (values, needed) = (vec![false; gates.len()], vec![0; tracks.len()]);
        Self { gates, settled, tracks, track_of, values, changes, needed, keeps_times, blank }
    }

    pub fn start(&self) -> Memory {
        self.blank.clone()
    }

    /// Takes a step, whose time is not before that of the last.
    pub fn step(&mut self, memory: &mut Memory, inputs: &[bool], time: i64) {
        self.settle(memory, inputs, time);
        if self.tracks.is_empty() {
            return;
        }
        if memory.clock.steps % TIDYING == 0 {
            self.tidy(memory);
        }
        memory.clock.times.extend(self.keeps_times.then_some(time));
        self.propagate(memory, true);
    }

    /// Promises that no step will come before `time`.
    pub fn wait(&mut self, memory: &mut Memory, time: i64) {
        memory.clock.now = time.max(memory.clock.now);
        self.propagate(memory, false);
    }

    /// Whether a wire can be open.
    pub fn is_open(&self, wire: Wire) -> bool {
        self.tracks.get(self.track_of[wire.gate()]).is_some_and(|track| track.is_open)
    }

    /// The last step at which an open gate matters.
    pub fn horizon(&self, gate: usize) -> i64 {
        let track = self.tracks.get(self.track_of[gate]).filter(|track| track.is_open);
        track.map_or(Window::ENDLESS, |track| track.horizon)
    }

    /// The value of a settled wire in the last step.
    #[inline]
    pub fn value(&self, wire: Wire) -> bool {
        self.values[wire.gate()] != wire.is_negated()
    }

    /// The steps of an open wire that the last step or wait made known.
    pub fn changes(&self, wire: Wire) -> impl Iterator<Item = Change> + '_ {
        let changes = self.changes[self.track_of[wire.gate()]].iter();
        changes.map(move |(steps, value)| (steps.clone(), value.negated_if(wire.is_negated())))
    }

    /// The value of a wire at an earlier step, if that is still kept.
    pub fn recall(&self, memory: &Memory, wire: Wire, step: i64) -> Option<Truth> {
        let signal = &memory.tapes.get(self.track_of[wire.gate()])?.signal;
        signal.remembers(step).then(|| signal.at(step).1.negated_if(wire.is_negated()))
    }

    /// The stretches of steps at which an open wire is still open.
    pub fn still_open<'m>(
        &self,
        memory: &'m mut Memory,
        wire: Wire,
    ) -> impl Iterator<Item = Range<i64>> + 'm {
        let (signal, end) =
            (&mut memory.tapes[self.track_of[wire.gate()]].signal, memory.clock.steps);
        let mut step = signal.first_open();
        let runs = std::iter::from_fn(move || {
            (step < end).then(|| signal.at(step)).inspect(|run| step = run.0.end)
        });
        runs.filter(|run| run.1 == Truth::Open).map(|run| run.0)
    }

    #[inline]
    fn settle(&mut self, memory: &mut Memory, inputs: &[bool], time: i64) {
        let (step, values) = (memory.clock.steps, &mut self.values[..]);
        for &(number, slot) in &self.settled {
            let value = |wire: &Wire| values[wire.gate()] != wire.is_negated();
            values[number] = match &self.gates[number] {
                Gate::True => true,
                Gate::Input(input) => inputs[*input],
                Gate::And(left, right) => value(left) & value(right),
                Gate::Chain(_, held, goal) => {
                    let is_true = value(goal) | (value(held) & (memory.states[slot] == 1));
                    memory.states[slot] = is_true.into();
                    is_true
                }
                Gate::Within(_, operand, window) => {
                    let place = if window.is_timed { time } else { step };
                    memory.echoes[slot].step(value(operand), place, *window)
                }
                Gate::Table(wires, entries) => {
                    let state = memory.states[slot] as usize;
                    let at =
                        wires.iter().rfold(state, |at, wire| 2 * at + usize::from(value(wire)));
                    memory.states[slot] = entries[at] / 2;
                    entries[at] % 2 == 1
                }
            };
        }
        (memory.clock.steps, memory.clock.now) = (step + 1, time);
    }

    fn propagate(&mut self, memory: &mut Memory, is_step: bool) {
        let clock = &memory.clock;
        for (at, track) in self.tracks.iter().enumerate() {
            let (Some((below, [tape, ..])), Some((changed, [changes, ..]))) =
                (memory.tapes.split_at_mut_checked(at), self.changes.split_at_mut_checked(at))
            else {
                return;
            };
            changes.clear();
            if is_step {
                // Past its horizon any value will do, and one that is known is not kept.
                let is_wanted = clock.steps - 1 <= track.horizon;
                let value = match track.is_open && is_wanted {
                    true => Truth::Open,
                    false => Truth::of(is_wanted && self.values[track.gate]),
                };
                tape.signal.push(value);
                if is_wanted && !track.is_open {
                    changes.push((clock.steps - 1..clock.steps, value));
                }
            }
            if !track.is_open
                || track.reads.is_some_and(|reads| reads.iter().all(|&own| changed[own].is_empty()))
            {
                continue;
            }
            let operand = |wire: Wire| {
                let track = self.track_of[wire.gate()];
                Operand {
                    signal: &below[track].signal,
                    changes: &changed[track],
                    is_negated: wire.is_negated(),
                }
            };
            let mut update = Update { tape, changes, clock };
            match self.gates[track.gate] {
                Gate::And(left, right) => {
                    update.and(operand(left), operand(right));
                    update.and(operand(right), operand(left));
                }
                Gate::Chain(direction, held, goal) => {
                    update.chain(direction, operand(held), operand(goal))
                }
                Gate::Within(direction, wire, window) => {
                    match direction {
                        Direction::Future => update.pass(operand(wire), window),
                        Direction::Past => update.look_back(operand(wire), window, is_step),
                    }
                    update.within(direction, operand(wire), window);
                }
                _ => {}
            }
        }
    }

    /// Forgets the values and the times that no open step depends on.
    fn tidy(&mut self, memory: &mut Memory) {
        let last = memory.clock.steps - 1;
        let mut oldest_time = last;
        for (at, (track, tape)) in self.tracks.iter().zip(&mut memory.tapes).enumerate() {
            let open = tape.signal.first_open();
            self.needed[at] = open;
            let mut need = |wire: Wire, step: i64| {
                let needed = &mut self.needed[self.track_of[wire.gate()]];
                *needed = step.min(*needed);
                *needed
            };
            match self.gates[track.gate] {
                _ if !track.is_open => {}
                Gate::And(left, right) | Gate::Chain(_, left, right) => {
                    need(left, open);
                    need(right, open);
                }
                Gate::Within(direction, wire, window) => {
                    if direction == Direction::Future {
                        tape.edge = tape.edge.max(open);
                    }
                    let oldest = need(wire, open.min(tape.edge));
                    if window.is_timed {
                        oldest_time = oldest_time.min(oldest);
                    }
                }
                _ => {}
            }
        }
        for (tape, needed) in memory.tapes.iter_mut().zip(&self.needed) {
            tape.signal.forget_before(needed - 1);
        }
        let times = &mut memory.clock.times;
        times.drain(..times.len().saturating_sub((last - oldest_time) as usize));
    }
}
