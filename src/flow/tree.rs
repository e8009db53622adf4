//! A flow as it was written, with its names resolved.

use std::fmt;
use std::sync::Arc;

use crate::base::{Event, EventSet, descend};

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
}

/// What occurs somewhere in a flow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    pub has_wildcard: bool,
    /// Without it, the flow has finitely many states.
    pub has_closure: bool,
    /// A lock or a semaphore.
    pub has_resource: bool,
    /// Without it, every run can be finished.
    pub may_get_stuck: bool,
}

impl Facts {
    fn of_any<'a>(flows: impl IntoIterator<Item = &'a Flow>) -> Self {
        flows.into_iter().map(Flow::facts).fold(Self::default(), |a, b| Self {
            has_wildcard: a.has_wildcard || b.has_wildcard,
            has_closure: a.has_closure || b.has_closure,
            has_resource: a.has_resource || b.has_resource,
            may_get_stuck: a.may_get_stuck || b.may_get_stuck,
        })
    }
}

impl Kind {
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
            | Self::Goto(_) => (&[], None),
        };
        parts.iter().chain(second)
    }
}

impl Flow {
    pub(crate) fn new(kind: Kind) -> Self {
        let mut facts = match &kind {
            Kind::Machine(machine, _) => machine.facts,
            _ => Facts::of_any(kind.children()),
        };
        match &kind {
            Kind::Events(events) => {
                facts.has_wildcard = events.is_complement();
                facts.may_get_stuck = events.is_empty();
            }
            Kind::Copies(_, bounds) => facts.has_closure |= bounds.max.is_none(),
            Kind::Lock(..) | Kind::Signal(_) | Kind::Wait(_) => {
                (facts.has_resource, facts.may_get_stuck) = (true, true);
            }
            Kind::Sync(_) | Kind::Intersection(..) | Kind::Difference(..) | Kind::Goto(_) => {
                facts.may_get_stuck = true
            }
            _ => {}
        }
        Self(Arc::new(Node { kind, facts }))
    }

    /// A wildcard in a closed alphabet, where it stands for these events only.
    pub(crate) fn closed_wildcard(events: EventSet) -> Self {
        let facts =
            Facts { has_wildcard: true, may_get_stuck: events.is_empty(), ..Facts::default() };
        Self(Arc::new(Node { kind: Kind::Events(events), facts }))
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
