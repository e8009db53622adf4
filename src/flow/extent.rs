//! How much there is of a flow, as far as its form shows.

use std::convert::Infallible;

use super::mentions::walk;
use super::tree::{Bounds, Flow, Kind};
use crate::base::{Map, descend};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Length {
    Zero,
    Bounded,
    Unbounded,
}

impl Flow {
    /// Its events and operators. What a name stands for counts once.
    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        walk(self, |flow| {
            size += match flow.kind() {
                Kind::Named(..) | Kind::Machine(..) => 0,
                Kind::Events(events) => (2 * events.listed().len()).max(2) - 1,
                Kind::Automaton(listed) => listed.nfa.edge_count(),
                kind => kind.children().count().max(2) - 1,
            };
            true
        });
        size
    }

    /// Whether the lengths of its words have a bound; `None` if its form does not tell.
    pub(crate) fn has_bounded_words(&self) -> Option<bool> {
        let is_exact = !self.facts().may_get_stuck && !self.facts().has_silent_steps;
        Some(self.length(&mut Map::default()) < Length::Unbounded)
            .filter(|&is_bounded| is_bounded || is_exact)
    }

    /// At most.
    fn length(&self, known: &mut Map<usize, Length>) -> Length {
        if let Some(&length) = known.get(&self.identity()) {
            return length;
        }
        let inner = self
            .kind()
            .children()
            .map(|child| descend(|| child.length(known)))
            .max()
            .unwrap_or(Length::Zero);
        let length = match self.kind() {
            Kind::Events(_) => Length::Bounded,
            Kind::Repeat(_, bounds) | Kind::Copies(_, bounds) if bounds.max == Some(0) => {
                Length::Zero
            }
            Kind::Repeat(_, Bounds { max: None, .. })
            | Kind::Copies(_, Bounds { max: None, .. })
                if inner > Length::Zero =>
            {
                Length::Unbounded
            }
            Kind::Machine(..) | Kind::Automaton(_) => Length::Unbounded,
            _ => inner,
        };
        *known.entry(self.identity()).or_insert(length)
    }

    /// Some of its words: each closure has only so many copies beyond its least. What is taken away from others stays whole.
    pub(crate) fn with_few_copies(&self, most: u64) -> Self {
        self.bounded(most, &mut Map::default())
    }

    fn bounded(&self, most: u64, known: &mut Map<usize, Self>) -> Self {
        if !self.facts().has_closure {
            return self.clone();
        } else if let Some(flow) = known.get(&self.identity()) {
            return flow.clone();
        }
        let Ok(flow) = match self.kind() {
            Kind::Difference(left, right) => {
                Ok(descend(|| left.bounded(most, known)) - right.clone())
            }
            &Kind::Copies(ref body, Bounds { min, max: None }) => {
                Ok(descend(|| body.bounded(most, known)).copies(min..=min.saturating_add(most)))
            }
            _ => self.try_map(|child| Ok::<_, Infallible>(child.bounded(most, known))),
        };
        known.entry(self.identity()).or_insert(flow).clone()
    }
}
