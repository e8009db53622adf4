//! A flow as it was written, with its names resolved.

use std::fmt;
use std::sync::Arc;

use crate::automaton::Nfa;
use crate::base::{Event, EventSet, bloom_filter, descend};

/// A flow expression: a set of words, and the runs that lead to them or get stuck.
///
/// Parse one with [`Flow::parse`], take one from a [`Spec`](crate::Spec), or build one with the
/// methods here. It is immutable, and cloning it is cheap.
///
/// ```
/// use flowexpr::Flow;
///
/// let train = Flow::word(["enter", "leave"]);
/// let crossing = train.copies(..);
/// assert!(crossing.check_word(["enter", "enter", "leave", "leave"]).is_accepted());
/// ```
#[derive(Clone)]
pub struct Flow(Arc<Node>);

struct Node {
    kind: Kind,
    facts: Facts,
    cycle: Option<Cycle>,
}

/// `A^ω` has the words and the runs of `A* []`. It is stored as that, with this mark, and only what is
/// about endless words needs to know.
#[derive(Clone, Copy)]
pub(super) enum Cycle {
    Written,
    /// No cycle that can run beside it has the same number.
    Numbered(u8),
}

#[derive(Clone)]
pub(crate) enum Kind {
    Empty,
    Events(EventSet),
    Sequence(Vec<Flow>),
    Union(Vec<Flow>),
    Shuffle(Vec<Flow>),
    Sync(Vec<Flow>),
    Intersection(Flow, Flow),
    Difference(Flow, Flow),
    Repeat(Flow, Bounds),
    Copies(Flow, Bounds),
    Lock(Event, Flow),
    Signal(Event),
    Wait(Event),
    Hide(Flow, EventSet),
    Rename(Flow, Vec<(Event, Event)>),
    Prefixes(Flow),
    Runs(Flow),
    /// A state machine, started in the state of this number.
    Machine(Arc<Machine>, usize),
    /// A state of the nearest machine above. It stands only in tail position.
    Goto(usize),
    Named(Arc<str>, Flow),
    Automaton(Arc<Listed>),
}

/// An automaton that is given edge by edge. Its labels are indices into `symbols`.
pub(crate) struct Listed {
    pub nfa: Nfa<u32>,
    pub symbols: Vec<EventSet>,
}

pub(crate) struct Machine {
    pub names: Vec<Arc<str>>,
    pub states: Vec<Flow>,
    facts: Facts,
}

impl Machine {
    pub fn new(names: Vec<Arc<str>>, states: Vec<Flow>) -> Self {
        Self { facts: Facts::of_any(&states), names, states }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bounds {
    pub min: u64,
    pub max: Option<u64>,
}

impl Bounds {
    pub const ANY: Self = Self { min: 0, max: None };
    /// From here on, a count is worth treating as a number.
    pub const LARGE: u64 = 16;
}

/// What occurs somewhere in a flow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    pub has_wildcard: bool,
    /// Without it, the flow has finitely many states.
    pub has_closure: bool,
    /// A lock or a semaphore.
    pub has_resource: bool,
    /// That, or a `hide`.
    pub has_silent_steps: bool,
    pub has_large_count: bool,
    /// It names a state of a machine that is above it.
    pub has_goto: bool,
    /// A Bloom filter: it has the [`bits_of`] every event that the flow can show.
    pub event_bits: u128,
    /// Without it, every run can be finished.
    pub may_get_stuck: bool,
    /// Without it, the flow has no endless word.
    pub has_cycle: bool,
    /// A cycle is under an operator that would take its finite words for all.
    pub has_misplaced_cycle: bool,
}

impl Facts {
    /// Whether it has more states than could be listed, for a closure or a large count.
    pub fn has_counts(self) -> bool {
        self.has_closure || self.has_large_count
    }

    fn of_any<'a>(flows: impl IntoIterator<Item = &'a Flow>) -> Self {
        flows.into_iter().map(Flow::facts).fold(Self::default(), |a, b| Self {
            has_wildcard: a.has_wildcard || b.has_wildcard,
            has_closure: a.has_closure || b.has_closure,
            has_resource: a.has_resource || b.has_resource,
            has_silent_steps: a.has_silent_steps || b.has_silent_steps,
            has_large_count: a.has_large_count || b.has_large_count,
            has_goto: a.has_goto || b.has_goto,
            event_bits: a.event_bits | b.event_bits,
            may_get_stuck: a.may_get_stuck || b.may_get_stuck,
            has_cycle: a.has_cycle || b.has_cycle,
            has_misplaced_cycle: a.has_misplaced_cycle || b.has_misplaced_cycle,
        })
    }
}

/// One bit for each event, or all of them for a complement.
pub(crate) fn bits_of(events: &EventSet) -> u128 {
    if events.is_complement() { u128::MAX } else { bloom_filter(events.listed()) }
}

impl Kind {
    /// Whether each operand keeps its locks and semaphores to itself.
    pub fn is_scope(&self) -> bool {
        matches!(
            self,
            Self::Sync(_)
                | Self::Intersection(..)
                | Self::Difference(..)
                | Self::Prefixes(_)
                | Self::Runs(_)
        )
    }

    /// The flows directly below, leaving out the states of a machine.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Flow> {
        let (parts, second): (&[Flow], _) = match self {
            Self::Sequence(parts)
            | Self::Union(parts)
            | Self::Shuffle(parts)
            | Self::Sync(parts) => (parts, None),
            Self::Intersection(left, right) | Self::Difference(left, right) => {
                (std::slice::from_ref(left), Some(right))
            }
            Self::Repeat(child, _)
            | Self::Copies(child, _)
            | Self::Lock(_, child)
            | Self::Hide(child, _)
            | Self::Rename(child, _)
            | Self::Prefixes(child)
            | Self::Runs(child)
            | Self::Named(_, child) => (std::slice::from_ref(child), None),
            Self::Empty
            | Self::Events(_)
            | Self::Signal(_)
            | Self::Wait(_)
            | Self::Machine(..)
            | Self::Goto(_)
            | Self::Automaton(_) => (&[], None),
        };
        parts.iter().chain(second)
    }
}

impl Flow {
    pub(crate) fn new(kind: Kind) -> Self {
        let mut facts = match &kind {
            Kind::Machine(machine, _) => Facts { has_goto: false, ..machine.facts },
            _ => Facts::of_any(kind.children()),
        };
        facts.has_goto |= matches!(kind, Kind::Goto(_));
        let shown = match &kind {
            Kind::Events(events) => std::slice::from_ref(events),
            Kind::Automaton(listed) => &listed.symbols,
            _ => &[],
        };
        for events in shown {
            facts.has_wildcard |= events.is_complement();
            facts.may_get_stuck |= events.is_empty();
            facts.event_bits |= bits_of(events);
        }
        match &kind {
            Kind::Repeat(_, bounds) | Kind::Copies(_, bounds) => {
                facts.has_closure |= bounds.max.is_none() && matches!(kind, Kind::Copies(..));
                facts.has_large_count |= bounds.max.unwrap_or(bounds.min) >= Bounds::LARGE;
            }
            Kind::Lock(..) | Kind::Signal(_) | Kind::Wait(_) => {
                (facts.has_resource, facts.has_silent_steps, facts.may_get_stuck) =
                    (true, true, true);
            }
            Kind::Hide(..) => facts.has_silent_steps = true,
            Kind::Rename(_, pairs) => {
                facts.event_bits |= bits_of(&EventSet::of(pairs.iter().map(|(_, to)| to.clone())))
            }
            Kind::Sync(_)
            | Kind::Intersection(..)
            | Kind::Difference(..)
            | Kind::Goto(_)
            | Kind::Automaton(_) => {
                facts.may_get_stuck = true;
            }
            _ => {}
        }
        facts.has_misplaced_cycle |= match &kind {
            Kind::Intersection(left, right) => left.facts().has_cycle && right.facts().has_cycle,
            Kind::Difference(inner, _)
            | Kind::Prefixes(inner)
            | Kind::Copies(inner, Bounds { max: None, .. }) => inner.facts().has_cycle,
            _ => false,
        };
        facts.has_cycle &= matches!(kind, Kind::Sync(_)) || !kind.is_scope();
        Self(Arc::new(Node { kind, facts, cycle: None }))
    }

    pub(super) fn cycled(self, cycle: Cycle) -> Self {
        let finite = self.repeat(..).then(Self::nothing());
        let facts = Facts { has_cycle: true, ..finite.facts() };
        Self(Arc::new(Node { kind: finite.kind().clone(), facts, cycle: Some(cycle) }))
    }

    /// The `A` of `A^ω`.
    pub(super) fn cycle(&self) -> Option<(&Self, Cycle)> {
        self.0.cycle.and_then(|cycle| {
            Some((self.kind().children().next()?.kind().children().next()?, cycle))
        })
    }

    /// A wildcard in a closed alphabet, where it stands for these events only.
    pub(crate) fn closed_wildcard(events: EventSet) -> Self {
        let facts = Facts { has_wildcard: true, ..Self::one_of(events.clone()).facts() };
        Self(Arc::new(Node { kind: Kind::Events(events), facts, cycle: None }))
    }

    pub(crate) fn automaton(nfa: Nfa<u32>, symbols: Vec<EventSet>) -> Self {
        Self::new(Kind::Automaton(Arc::new(Listed { nfa, symbols })))
    }

    /// The same operator over other flows. A machine's states count as its children here.
    pub(crate) fn try_map<E>(
        &self,
        mut map: impl FnMut(&Self) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let mut one = |flow: &Self| descend(|| map(flow));
        let mut each = |flows: &[Self]| flows.iter().map(&mut one).collect::<Result<Vec<_>, E>>();
        Ok(Self::new(match self.kind() {
            Kind::Sequence(parts) => Kind::Sequence(each(parts)?),
            Kind::Union(parts) => Kind::Union(each(parts)?),
            Kind::Shuffle(parts) => Kind::Shuffle(each(parts)?),
            Kind::Sync(parts) => Kind::Sync(each(parts)?),
            Kind::Machine(machine, start) => Kind::Machine(
                Arc::new(Machine::new(machine.names.clone(), each(&machine.states)?)),
                *start,
            ),
            Kind::Intersection(left, right) => Kind::Intersection(one(left)?, one(right)?),
            Kind::Difference(left, right) => Kind::Difference(one(left)?, one(right)?),
            Kind::Repeat(body, bounds) => Kind::Repeat(one(body)?, *bounds),
            Kind::Copies(body, bounds) => Kind::Copies(one(body)?, *bounds),
            Kind::Lock(lock, body) => Kind::Lock(lock.clone(), one(body)?),
            Kind::Hide(body, events) => Kind::Hide(one(body)?, events.clone()),
            Kind::Rename(body, pairs) => Kind::Rename(one(body)?, pairs.clone()),
            Kind::Prefixes(body) => Kind::Prefixes(one(body)?),
            Kind::Runs(body) => Kind::Runs(one(body)?),
            Kind::Named(name, body) => Kind::Named(name.clone(), one(body)?),
            Kind::Goto(state) => Kind::Goto(*state),
            Kind::Empty
            | Kind::Events(_)
            | Kind::Signal(_)
            | Kind::Wait(_)
            | Kind::Automaton(_) => return Ok(self.clone()),
        }))
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(crate) fn facts(&self) -> Facts {
        self.0.facts
    }

    /// The same for clones of one flow, for as long as it lives.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The flow under any names.
    pub(crate) fn unnamed(&self) -> &Self {
        let mut flow = self;
        while let Kind::Named(_, inner) = flow.kind() {
            flow = inner;
        }
        flow
    }

    pub(crate) fn anonymous(&self) -> Self {
        self.unnamed().clone()
    }

    /// The name of the definition that this flow came from, if it has one.
    pub fn name(&self) -> Option<&str> {
        match self.kind() {
            Kind::Named(name, _) => Some(name),
            Kind::Machine(machine, start) => Some(&machine.names[*start]),
            _ => None,
        }
    }
}

impl Drop for Node {
    // A chain of definitions can be far deeper than the stack.
    fn drop(&mut self) {
        let kind = std::mem::replace(&mut self.kind, Kind::Empty);
        descend(|| drop(kind));
    }
}

impl fmt::Debug for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flow").field("name", &self.name()).finish_non_exhaustive()
    }
}
