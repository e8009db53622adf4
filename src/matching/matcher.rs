//! One trace, fed event by event.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::engine::{Engine, Position};
use super::outcome::{Outcome, Standing};
use super::tuning::Tuning;
use crate::base::{Alphabet, Event, EventSet, Letter, Limit, Limits, Progress, Word};
use crate::flow::{Effort, Flow, alphabet_of, hides_a_sync, project};

/// Fewer rounds of a block are quicker to walk.
const FEWEST_JUMPED: u64 = 8;

impl Flow {
    /// A matcher at the start of a trace, with the default [`Limits`].
    pub fn matcher(&self) -> Matcher {
        Matcher::new(self, Limits::default())
    }

    /// Matches one whole trace. For many, keep a [`Matcher`], which learns as it goes.
    pub fn check_word(&self, events: impl IntoIterator<Item: AsRef<str>>) -> Outcome {
        let mut matcher = self.matcher();
        events.into_iter().all(|event| matcher.feed(event.as_ref()));
        matcher.outcome()
    }
}

/// Follows a trace through a flow.
///
/// ```
/// use flowexpr::{Flow, Outcome};
///
/// let mut file = Flow::parse("open (read | write)* close")?.matcher();
/// assert!(file.feed("open"));
/// assert!(file.feed_repeated("read", 1_000_000_000));
/// assert_eq!(file.expected().to_string(), "read, write, close");
/// assert!(!file.feed("open"));
/// assert!(matches!(file.outcome(), Outcome::Rejected { at: 1_000_000_002, .. }));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Matcher {
    pub(super) alphabet: Arc<Alphabet>,
    /// An error if even building it passed a limit.
    pub(super) engine: Result<Box<Engine>, Limit>,
    pub(super) position: Position,
    limits: Limits,
    /// The events taken so far.
    pub(super) taken: u64,
    halt: Option<Halt>,
}

#[derive(Clone, Copy)]
enum Halt {
    /// The position is the one before the event that was not allowed.
    Rejected,
    Limit(Limit),
}

impl Matcher {
    /// A matcher at the start of a trace.
    pub fn new(flow: &Flow, limits: Limits) -> Self {
        Self::tuned(flow, limits, Tuning::default())
    }

    pub(super) fn tuned(flow: &Flow, limits: Limits, tuning: Tuning) -> Self {
        // Each hidden step of a `sync` doubles what the trace could have led to, unless it is erased.
        let mut effort = Effort::new(limits, Progress::default(), 100 * tuning.eagerness);
        let compacted = hides_a_sync(flow)
            .then(|| project(flow, &EventSet::all(), None, &mut effort).ok())
            .flatten();
        let flow = compacted.as_ref().unwrap_or(flow);
        let alphabet = alphabet_of(&[flow], &[]);
        let engine = Engine::new(flow, alphabet.clone(), limits, tuning).map(Box::new);
        let mut matcher =
            Self { alphabet, engine, position: Position::default(), limits, taken: 0, halt: None };
        matcher.reset();
        matcher
    }

    /// Starts a new trace, and keeps all that it has learnt about the flow.
    pub fn reset(&mut self) {
        (self.taken, self.halt) = (0, self.engine.as_ref().err().map(|&limit| Halt::Limit(limit)));
        if let Ok(engine) = &mut self.engine {
            engine.restart(&mut self.position);
            engine.restart_clock();
        }
    }

    /// Takes the next event. False once the trace is rejected or a limit is reached, after which
    /// further events are ignored.
    #[inline]
    pub fn feed(&mut self, event: &str) -> bool {
        self.feed_letters(&[self.alphabet.letter(event)])
    }

    /// Takes an event many times over. Where it only loops or counts, that is one step.
    pub fn feed_repeated(&mut self, event: &str, times: u64) -> bool {
        self.feed_block(&[self.alphabet.letter(event)], times)
    }

    /// How many events it has taken, and why it stopped if it has.
    pub(crate) fn feed_letter(&mut self, letter: Letter, times: u64) -> (u64, Option<Standing>) {
        let halt = (!self.feed_block(&[letter], times)).then(|| self.standing());
        (self.taken, halt)
    }

    /// False only if the letter is sure to be rejected.
    pub(crate) fn allows(&mut self, letter: Letter) -> bool {
        self.engine.as_mut().map_or(true, |engine| engine.may_follow(&mut self.position, letter))
    }

    pub(crate) fn alphabet(&self) -> Arc<Alphabet> {
        self.alphabet.clone()
    }

    pub(crate) fn letter(&self, event: &str) -> Letter {
        self.alphabet.letter(event)
    }

    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    pub(crate) fn feed_word(&mut self, word: &Word) -> bool {
        word.blocks().all(|(events, times)| {
            let letters: Vec<Letter> =
                events.iter().map(|event| self.alphabet.letter(event.as_str())).collect();
            self.feed_block(&letters, times)
        })
    }

    fn feed_block(&mut self, block: &[Letter], mut times: u64) -> bool {
        let total =
            times.checked_mul(block.len() as u64).and_then(|events| events.checked_add(self.taken));
        if total.is_none_or(|total| total == u64::MAX) {
            self.halt.get_or_insert(Halt::Limit(Limit::Length));
        }
        self.begin_work();
        // Brent's way to find a cycle: compare with a position saved at each power of two.
        let (mut saved, mut rounds, mut since_jump) = (None, 0u64, 0u64);
        while times > 0 && self.advance(block) {
            let Ok(engine) = &mut self.engine else { break };
            (times, rounds) = (times - 1, rounds + 1);
            since_jump += 1;
            let mut skipped = 0;
            if times >= FEWEST_JUMPED && since_jump.is_power_of_two() {
                match engine.jump(&mut self.position, block, times) {
                    Ok(0) => {}
                    Ok(jumped) => (skipped, since_jump) = (jumped, 0),
                    Err(limit) => self.halt = Some(Halt::Limit(limit)),
                }
            }
            times -= skipped;
            if let Some((then, times_then)) = &saved
                && engine.landmark(&self.position).is_some_and(|now| now == *then)
            {
                let whole_cycles = times - times % (times_then - times);
                (times, skipped) = (times - whole_cycles, skipped + whole_cycles);
            } else if rounds.is_power_of_two() {
                saved = engine.landmark(&self.position).map(|now| (now, times));
            }
            self.taken += skipped * block.len() as u64;
            self.halt =
                self.halt.or(engine.stepper.budget.spend(block.len()).err().map(Halt::Limit));
        }
        self.halt.is_none()
    }

    /// Takes letters, none of which ends a trace.
    #[inline]
    pub(super) fn feed_letters(&mut self, letters: &[Letter]) -> bool {
        self.begin_work();
        self.advance(letters)
    }

    /// With no timeout set, the default one applies to each batch.
    #[inline]
    fn begin_work(&mut self) {
        if let Ok(engine) = &mut self.engine
            && engine.stepper.budget.limits().timeout.is_none()
        {
            engine.restart_clock();
        }
    }

    /// Stops the trace if it has passed a timeout that was set.
    pub(super) fn look_at_clock_if_timed(&mut self) {
        if let (Ok(engine), None) = (&mut self.engine, self.halt)
            && engine.stepper.budget.limits().timeout.is_some()
        {
            self.halt = engine.stepper.budget.look_at_clock().err().map(Halt::Limit);
        }
    }

    #[inline]
    fn advance(&mut self, letters: &[Letter]) -> bool {
        let (Ok(engine), None) = (&mut self.engine, self.halt) else { return false };
        engine.begin_batch();
        let (stop, limit) = engine.run(&mut self.position, letters, 0);
        self.taken += stop as u64;
        if stop < letters.len() {
            self.halt = Some(limit.map_or(Halt::Rejected, Halt::Limit));
        }
        self.halt.is_none()
    }

    /// Matches whole traces, each with its end. For each that is not accepted, calls `failed` with
    /// itself as that trace left it, and with the index of the letter where it stopped.
    pub(super) fn match_traces(
        &mut self,
        letters: &[Letter],
        mut failed: impl FnMut(&mut Self, usize),
    ) {
        let end_of_trace = self.alphabet.end_of_trace();
        let is_end = |&letter: &Letter| letter == end_of_trace;
        if let Ok(engine) = &mut self.engine {
            engine.begin_batch();
        }
        let mut at = 0;
        loop {
            self.reset();
            let (stop, limit) = match &mut self.engine {
                Ok(engine) => engine.run(&mut self.position, letters, at),
                Err(limit) => (at, Some(*limit)),
            };
            let Some(rest_of_trace) = letters[stop..].iter().position(is_end) else { return };
            self.taken =
                letters[at..stop].iter().rev().take_while(|letter| !is_end(letter)).count() as u64;
            self.halt = limit.map(Halt::Limit).or((rest_of_trace > 0).then_some(Halt::Rejected));
            failed(self, stop);
            at = stop + rest_of_trace + 1;
        }
    }

    /// The events that could come next or, after a rejection, that could have come instead.
    pub fn expected(&mut self) -> EventSet {
        match (&mut self.engine, self.halt) {
            (Ok(engine), None | Some(Halt::Rejected)) => engine.expected(&mut self.position),
            _ => EventSet::all(),
        }
    }

    /// The events that the flow names.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.alphabet.named().map(|(event, _)| event)
    }

    /// The counts and closures that are under way, each with the values that the trace leaves possible.
    pub fn counters(&mut self) -> Vec<(String, RangeInclusive<u64>)> {
        self.engine
            .as_mut()
            .ok()
            .and_then(|engine| engine.counters(&self.position).ok())
            .unwrap_or_default()
    }

    /// How the trace stands if it ends here. More events may follow all the same.
    pub fn outcome(&mut self) -> Outcome {
        let standing = self.standing();
        self.explain(standing)
    }

    pub(crate) fn standing(&mut self) -> Standing {
        match (&mut self.engine, self.halt) {
            (_, Some(Halt::Limit(limit))) | (&mut Err(limit), _) => Standing::Unknown(limit),
            (_, Some(Halt::Rejected)) => Standing::Rejected,
            (Ok(engine), None) => match engine.is_accepting(&self.position) {
                Err(limit) => Standing::Unknown(limit),
                Ok(true) => Standing::Accepted,
                Ok(false) => match engine.is_live(&self.position) {
                    Some(false) => Standing::Rejected,
                    is_live => Standing::Incomplete { is_exact: is_live.is_some() },
                },
            },
        }
    }

    pub(crate) fn explain(&mut self, standing: Standing) -> Outcome {
        match standing {
            Standing::Accepted => Outcome::Accepted,
            Standing::Unknown(limit) => Outcome::Unknown(limit),
            Standing::Incomplete { is_exact } => {
                Outcome::Incomplete { expected: self.expected(), is_exact }
            }
            Standing::Rejected => {
                let was_live =
                    self.engine.as_mut().ok().and_then(|engine| engine.is_live(&self.position));
                let at = self.taken + u64::from(self.halt.is_some());
                Outcome::Rejected {
                    at,
                    expected: self.expected(),
                    is_exact: was_live == Some(true),
                }
            }
        }
    }
}
