//! A property or a flow as the minimal DFA that notices when it is violated.

use bit_set::BitSet;

use super::diagram::{Arrow, Diagram, Light, Panel, State};
use crate::automaton::{Label, Nfa, Watching};
use crate::base::{
    Alphabet, Budget, Diagnostic, Event, EventSet, Letter, Limit, Limits, OrderedMap, OrderedSet,
    joined,
};
use crate::flow::{Flow, Stepper, View, alphabet_of};
use crate::logic::{Input, Logic, Part, Quantity, Tableau};
use crate::spec::{Property, Tick};

const MOST_FLAGS: usize = 14;
const MOST_STATES: usize = 300_000;
const MOST_DRAWN: usize = 5000;

/// The smallest deterministic automaton that notices the first violation of a property, or the first
/// event that a flow does not allow.
///
/// In each step it reads one event, and a Boolean *flag* for each comparison and for each name that
/// the spec does not know to be an event.
///
/// ```
/// use flowexpr::{Limits, Observer, Spec};
///
/// let spec = Spec::parse("property prompt = always (req -> eventually[0,2] ack)")?;
/// let observer = Observer::of_property(&spec.properties()[0], Limits::default())?;
/// assert_eq!(observer.state_count(), 4);
/// assert!(observer.to_smv().contains("INVARSPEC"));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct Observer {
    pub(super) name: String,
    /// With the number of each one's class. Class 0 is every other event, and a step with none.
    pub(super) events: Vec<(Event, usize)>,
    pub(super) classes: usize,
    pub(super) flags: Vec<String>,
    /// A letter is a class, plus the number of classes times the bits of the flags. State 0 is the start.
    pub(super) dfa: Nfa,
    /// The state that it stays in after a violation.
    pub(super) violated: Option<usize>,
    /// For a flow, the states in which the trace is a word.
    pub(super) finished: Option<BitSet>,
}

/// Some of the letters that lead from one state to another.
pub(super) struct Edge {
    /// `None` for any.
    pub classes: Option<Vec<usize>>,
    pub flags: Vec<(usize, bool)>,
    pub to: usize,
}

impl Observer {
    /// # Errors
    ///
    /// If the property compares counts or occurrences, which no finite automaton can, or it is too large.
    pub fn of_property(property: &Property, limits: Limits) -> Result<Self, Diagnostic> {
        let (formula, tick) = (&property.formula, property.context.tick.as_ref());
        let is_field = |each: &Quantity| matches!(each, Quantity::Field(_));
        if formula.has(|part| matches!(part, Part::Test(test) if !test.quantities().all(is_field)))
        {
            return Err(Diagnostic::new(format!(
                "`{}` compares counts or times, so it has no finite observer",
                property.name()
            ))
            .help("use a bound or `dc{ }`, or export it to C or Rust"));
        }
        let tick = match tick {
            _ if !formula.has(Part::needs_a_clock) => None,
            Some(tick) => Some(tick),
            None => {
                return Err(Diagnostic::new("an observer has no clock")
                    .help("give the spec a tick: `tick t = 1s`"));
            }
        };
        let is_event = |name: &Event| {
            property.context.events.contains(name) || tick.is_some_and(|tick| tick.event == *name)
        };
        let (mut sets, mut flags) = (Vec::from_iter(tick.map(Tick::events)), OrderedMap::default());
        for set in formula.event_sets() {
            let (events, others): (Vec<_>, Vec<_>) =
                set.listed().iter().cloned().partition(is_event);
            sets.push(EventSet::of(events));
            flags.extend(others.into_iter().map(|name| {
                (Input::Events(EventSet::of([name.clone()])), name.as_str().to_owned())
            }));
        }
        formula.each_part(&mut |part| {
            if let Part::Named(text, inner) = part
                && let Logic::Atom(Part::Test(test)) = &**inner
            {
                flags.entry(Input::Test(test.clone())).or_insert(text.to_string());
            }
        });
        if flags.len() > MOST_FLAGS {
            return Err(Diagnostic::new(format!(
                "an observer may have {MOST_FLAGS} flags at most"
            ))
            .help("events that an `events` statement or a flow names are one input together"));
        }
        let (alphabet, mut budget) = (alphabet_of(&[], &sets), Budget::new(limits));
        let mut tableau = Tableau::new(formula, &mut budget)?;
        let readings = (0..alphabet.len() << flags.len()).map(|letter| {
            let (event, bits) = (
                alphabet.events_of(Letter((letter % alphabet.len()) as u32)).first(),
                letter / alphabet.len(),
            );
            let is_set =
                |flag: &Input| flags.get_index_of(flag).is_some_and(|bit| bits >> bit & 1 == 1);
            let is_true = |name: &Event| {
                Some(name) == event || is_set(&Input::Events(EventSet::of([name.clone()])))
            };
            let inputs = tableau.inputs.iter().map(|input| match input {
                Input::Events(set) => set.listed().iter().any(is_true),
                test => is_set(test),
            });
            (
                inputs.collect(),
                tick.filter(|tick| Some(&tick.event) == event)
                    .map_or(0, |tick| tick.nanoseconds as i64),
            )
        });
        let readings = Vec::from_iter(readings);
        let mut breaches = tableau.breaches(&readings, &mut budget)?;
        breaches.nfa.finals = breaches.reported.into_iter().collect();
        let dfa = breaches.nfa.minimal(readings.len(), &mut budget)?;
        let violated = dfa.finals.iter().next();
        Ok(Self {
            flags: flags.into_values().collect(),
            violated,
            ..Self::new(property.name(), &alphabet, dfa)
        })
    }

    /// # Errors
    ///
    /// If it has too many states, as with most closures.
    pub fn of_flow(flow: &Flow, limits: Limits) -> Result<Self, Diagnostic> {
        let mut stepper = Stepper::new(alphabet_of(&[flow], &[]), limits);
        let start = stepper.lower(&[flow], View::Runs)?[0];
        stepper.budget.set_horizon(stepper.traits.has_closure.then_some(100 * MOST_STATES as u64));
        let runs = match stepper.deterministic(start, Watching::Events, MOST_STATES) {
            Ok(Some(runs)) => runs.merged(),
            Ok(None) | Err(Limit::Unbounded) => {
                return Err(Diagnostic::new("the flow has too many states for an observer")
                    .help("counts and shuffles are unrolled, and a closure may have no finite automaton at all"));
            }
            Err(limit) => return Err(limit.into()),
        };
        let next = |from: &Option<u32>, letter, _: &mut Budget| {
            Ok([from.and_then(|from| runs.after(from, Label::Event(letter)))])
        };
        let mut states = Vec::new();
        let is_finished = |state: &Option<u32>| {
            states.push(*state);
            state.is_some_and(|state| runs.is_final(state))
        };
        let dfa = Nfa::described(
            Some(0),
            stepper.alphabet.len(),
            &mut stepper.budget,
            next,
            is_finished,
        )?;
        let (violated, finished) =
            (states.iter().position(Option::is_none), Some(dfa.finals.clone()));
        Ok(Self {
            violated,
            finished,
            ..Self::new(flow.name().unwrap_or("flow"), &stepper.alphabet, dfa)
        })
    }

    fn new(name: &str, alphabet: &Alphabet, dfa: Nfa) -> Self {
        let events =
            alphabet.named().map(|(event, letter)| (event.clone(), letter.index())).collect();
        Self {
            name: name.into(),
            events,
            classes: alphabet.len(),
            flags: Vec::new(),
            dfa,
            violated: None,
            finished: None,
        }
    }

    /// How many states it has, with the one after a violation.
    pub fn state_count(&self) -> usize {
        self.dfa.len()
    }

    /// Edges that cover every letter, each as wide as a greedy choice makes it. Only edges to one
    /// state overlap.
    pub(super) fn edges(&self, from: usize) -> Vec<Edge> {
        let targets = self.dfa.edges_of(from as u32);
        let (mut edges, mut is_covered) = (Vec::new(), vec![false; targets.len()]);
        for letter in 0..targets.len() {
            if is_covered[letter] {
                continue;
            }
            let leads = |class: usize, rows: &[usize]| {
                rows.iter().all(|row| targets[class + self.classes * row].1 == targets[letter].1)
            };
            let (mut rows, mut flags) = (vec![letter / self.classes], Vec::new());
            for flag in 0..self.flags.len() {
                let flipped = Vec::from_iter(rows.iter().map(|row| row ^ 1 << flag));
                if leads(letter % self.classes, &flipped) {
                    rows.extend(flipped)
                } else {
                    flags.push((flag, rows[0] >> flag & 1 == 1))
                }
            }
            let classes = Vec::from_iter((0..self.classes).filter(|&class| leads(class, &rows)));
            classes.iter().for_each(|class| {
                rows.iter().for_each(|row| is_covered[class + self.classes * row] = true)
            });
            edges.push(Edge {
                classes: (classes.len() < self.classes).then_some(classes),
                flags,
                to: targets[letter].1 as usize,
            });
        }
        edges
    }

    /// The events of some classes, or else all the others if those include class 0.
    pub(super) fn events_in(&self, classes: &[usize]) -> (Vec<usize>, bool) {
        let (classes, is_complement) =
            (OrderedSet::from_iter(classes), classes.first() == Some(&0));
        (
            (0..self.events.len())
                .filter(|&at| classes.contains(&self.events[at].1) != is_complement)
                .collect(),
            is_complement,
        )
    }

    /// A picture, in which the state after a violation is lit.
    ///
    /// # Errors
    ///
    /// If it has too many states to draw.
    pub fn diagram(&self) -> Result<Diagram, Diagnostic> {
        if self.state_count() > MOST_DRAWN {
            return Err(Diagnostic::new(format!(
                "the observer has more than {MOST_DRAWN} states to draw"
            )));
        }
        let mut lines: OrderedMap<(usize, usize), Vec<String>> = OrderedMap::default();
        for from in (0..self.state_count()).filter(|&from| Some(from) != self.violated) {
            for Edge { classes, flags, to } in self.edges(from) {
                let events = classes.map(|classes| {
                    let (listed, is_complement) = self.events_in(&classes);
                    let listed =
                        EventSet::of(listed.into_iter().map(|at| self.events[at].0.clone()));
                    if is_complement { listed.complement() } else { listed }.as_class()
                });
                let flags =
                    flags.into_iter().map(|(flag, is_set)| match (&self.flags[flag], is_set) {
                        (name, true) => name.clone(),
                        (name, false) if name.contains(' ') => format!("not ({name})"),
                        (name, false) => format!("not {name}"),
                    });
                let text = joined(events.into_iter().chain(flags), " and ");
                lines.entry((from, to)).or_default().push(if text.is_empty() {
                    "true".into()
                } else {
                    text
                });
            }
        }
        let states = (0..self.state_count()).map(|state| match Some(state) == self.violated {
            true => {
                State { lines: vec!["violated".into()], is_final: false, light: Light::Reached }
            }
            false => State { lines: vec![state.to_string()], is_final: false, light: Light::Off },
        });
        let arrows = lines.into_iter().map(|((from, to), lines)| Arrow {
            from,
            to,
            lines,
            is_silent: false,
            is_lit: Some(to) == self.violated,
            width: None,
        });
        let panel = Panel {
            title: self.name.clone(),
            entry: String::new(),
            states: states.collect(),
            arrows: arrows.collect(),
        };
        let caption = self.violated.is_none().then(|| "no finite trace violates it".to_owned());
        Ok(Diagram { panels: vec![panel], caption: caption.into_iter().collect() })
    }
}
