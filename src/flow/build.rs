//! The constructors of [`Flow`].

use std::ops::{BitAnd, BitOr, Bound, Not, RangeBounds, Sub};

use super::mentions::{Resource, resources_of};
use super::tree::{Bounds, Flow, Kind};
use crate::base::{Diagnostic, Event, EventSet, Set};

impl Flow {
    /// `()`: the empty word.
    pub fn empty() -> Self {
        Self::new(Kind::Empty)
    }

    /// `[]`: no word.
    pub fn nothing() -> Self {
        Self::one_of(EventSet::all().complement())
    }

    /// One event.
    pub fn event(name: impl Into<Event>) -> Self {
        Self::one_of(EventSet::of([name]))
    }

    /// `[a b]`, `[^a b]` or `_`: any one event of the set.
    pub fn one_of(events: EventSet) -> Self {
        Self::new(Kind::Events(events))
    }

    /// These events, in order.
    pub fn word(events: impl IntoIterator<Item: Into<Event>>) -> Self {
        Self::sequence(events.into_iter().map(Self::event))
    }

    /// `A B …`: one part after another.
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::combine(Kind::Sequence, parts)
    }

    /// `A | B | …`: any one of the parts.
    pub fn choice(parts: impl IntoIterator<Item = Self>) -> Self {
        // Single events join one class, which the engines then see as one letter.
        let (mut events, mut others) = (Vec::new(), Vec::new());
        for part in parts {
            match part.kind() {
                Kind::Events(set) if !part.facts().has_wildcard => {
                    events.extend_from_slice(set.listed())
                }
                _ => others.push(part),
            }
        }
        if !events.is_empty() || others.is_empty() {
            others.push(Self::one_of(EventSet::of(events)));
        }
        Self::combine(Kind::Union, others)
    }

    /// `A || B || …`: the parts, interleaved in any way.
    pub fn shuffle(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::combine(Kind::Shuffle, parts)
    }

    /// `sync(A, B, …)`: the parts in parallel, moving together on the events that they share.
    ///
    /// # Errors
    ///
    /// If a part has a wildcard, or two parts use one lock or semaphore.
    pub fn sync(parts: impl IntoIterator<Item = Self>) -> Result<Self, Diagnostic> {
        let parts: Vec<Self> = parts.into_iter().collect();
        if parts.iter().any(|part| part.facts().has_wildcard) {
            return Err(Diagnostic::new(
                "a part of this `sync` has a wildcard: `_`, `[^…]` or `~`",
            )
            .help("a part owns the events written in it, so list them: `[a b]`"));
        }
        let mut used = Set::default();
        if let Some(shared) =
            parts.iter().flat_map(resources_of).find(|resource| !used.insert(resource.clone()))
        {
            let (Resource::Lock(name) | Resource::Semaphore(name)) = &shared;
            let noun = if matches!(shared, Resource::Lock(_)) { "lock" } else { "semaphore" };
            return Err(Diagnostic::new(format!(
                "the {noun} `{name}` is in two parts of this `sync`"
            ))
            .help("join the parts that share it with `||`, or give each its own"));
        }
        Ok(if parts.is_empty() { Self::empty() } else { Self::new(Kind::Sync(parts)) })
    }

    fn combine(kind: fn(Vec<Self>) -> Kind, parts: impl IntoIterator<Item = Self>) -> Self {
        match <[Self; 1]>::try_from(parts.into_iter().collect::<Vec<_>>()) {
            Ok([only]) => only,
            Err(parts) if parts.is_empty() => Self::empty(),
            Err(parts) => Self::new(kind(parts)),
        }
    }

    /// This flow, and then `next`.
    pub fn then(self, next: Self) -> Self {
        Self::sequence([self, next])
    }

    /// This flow several times in a row: `..` is `A*`, `1..` is `A+`, and `2..=5` is `A{2,5}`.
    pub fn repeat(self, times: impl RangeBounds<u64>) -> Self {
        self.counted(Kind::Repeat, times)
    }

    /// Interleaved copies of this flow: `..` is the shuffle closure, and `3..=3` is `A||{3}`.
    pub fn copies(self, number: impl RangeBounds<u64>) -> Self {
        self.counted(Kind::Copies, number)
    }

    fn counted(self, kind: fn(Self, Bounds) -> Kind, range: impl RangeBounds<u64>) -> Self {
        let min = match range.start_bound() {
            Bound::Included(&min) => Some(min),
            Bound::Excluded(&below) => below.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let max = match range.end_bound() {
            Bound::Included(&max) => Some(max),
            Bound::Excluded(&above) => Some(above.saturating_sub(1)),
            Bound::Unbounded => None,
        };
        match min.filter(|min| range.contains(min)) {
            Some(min) => Self::new(kind(self, Bounds { min, max })),
            // No count fits. The flow stays in the tree, as a `sync` still owns its events.
            None => Self::nothing().then(self),
        }
    }

    /// `lock(name, A)`: this flow, never overlapping another section of the same lock.
    pub fn locked(self, name: impl Into<Event>) -> Self {
        Self::new(Kind::Lock(name.into(), self))
    }

    /// `signal(name)`: raises a binary semaphore.
    pub fn signal(name: impl Into<Event>) -> Self {
        Self::new(Kind::Signal(name.into()))
    }

    /// `wait(name)`: waits until a binary semaphore is up, and lowers it.
    pub fn wait(name: impl Into<Event>) -> Self {
        Self::new(Kind::Wait(name.into()))
    }

    /// `hide(A, […])`: erases these events. `only` hides their complement.
    pub fn hide(self, events: EventSet) -> Self {
        Self::new(Kind::Hide(self, events))
    }

    /// `rename(A, a -> b, …)`: renames all the pairs at once. The first pair for an event counts.
    pub fn rename<E: Into<Event>>(self, pairs: impl IntoIterator<Item = (E, E)>) -> Self {
        let mut sources = Set::default();
        let pairs = pairs.into_iter().map(|(from, to)| (from.into(), to.into()));
        Self::new(Kind::Rename(
            self,
            pairs.filter(|(from, _): &(Event, _)| sources.insert(from.clone())).collect(),
        ))
    }

    /// `prefix(A)`: every prefix of a word.
    pub fn prefixes(self) -> Self {
        Self::new(Kind::Prefixes(self))
    }

    /// `runs(A)`: every run, whether or not it can finish.
    pub fn runs(self) -> Self {
        Self::new(Kind::Runs(self))
    }
}

/// `A | B`
impl BitOr for Flow {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::combine(Kind::Union, [self, other])
    }
}

/// `A & B`
impl BitAnd for Flow {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::new(Kind::Intersection(self, other))
    }
}

/// `A \ B`
impl Sub for Flow {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(Kind::Difference(self, other))
    }
}

/// `~A`
impl Not for Flow {
    type Output = Self;

    fn not(self) -> Self {
        Self::one_of(EventSet::all()).repeat(..) - self
    }
}
