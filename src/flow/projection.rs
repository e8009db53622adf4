//! A flow with all but some events erased, and made as small as that allows.
//!
//! Erasing goes through most operators, and leaves nothing of an operand that has no kept event. It
//! does not go through a `sync` or a lock, whose parts are instead minimised one by one.

use super::effort::Effort;
use super::mentions::walk;
use super::network::{Network, Purpose};
use super::tree::{Flow, Kind, bits_of};
use crate::base::{Alphabet, Event, EventSet, Limit, Map, Set, descend};

/// Whether it has a `sync` under a `hide`, whose silent moves multiply.
pub(crate) fn hides_a_sync(flow: &Flow) -> bool {
    let mut is_found = false;
    walk(flow, |flow| {
        if let Kind::Hide(inner, _) = flow.kind() {
            walk(inner, |inner| {
                is_found |= matches!(inner.kind(), Kind::Sync(_));
                !is_found
            });
        }
        flow.facts().has_silent_steps && !matches!(flow.kind(), Kind::Hide(..))
    });
    is_found
}

/// A flow with the words and runs of `only(flow, kept)`. With `alike`, some of its events may have
/// become others of the same letter, which lets symmetric parts collapse into a count.
pub(crate) fn project(
    flow: &Flow,
    kept: &EventSet,
    alike: Option<&Alphabet>,
    effort: &mut Effort,
) -> Result<Flow, Limit> {
    Projection::new(kept.clone(), alike).operand(flow, effort)
}

struct Projection<'a> {
    alike: Option<&'a Alphabet>,
    kept: EventSet,
    listed: Set<Event>,
    bits: u128,
    /// One for all that is erased, so that it is quick to recognise.
    empty: Flow,
    known: Map<usize, Flow>,
}

impl<'a> Projection<'a> {
    fn new(kept: EventSet, alike: Option<&'a Alphabet>) -> Self {
        Self {
            listed: kept.listed().iter().cloned().collect(),
            bits: bits_of(&kept),
            kept,
            alike,
            empty: Flow::empty(),
            known: Map::default(),
        }
    }

    fn keeps(&self, event: &Event) -> bool {
        self.listed.contains(event) != self.kept.is_complement()
    }

    fn erases_all_of(&self, flow: &Flow) -> bool {
        flow.facts().event_bits & self.bits == 0 && !flow.facts().may_get_stuck
    }

    fn shown_as(&self, event: &Event) -> Option<Event> {
        let first_alike = self
            .alike
            .and_then(|alphabet| alphabet.events_of(alphabet.letter(event.as_str())).first());
        self.keeps(event).then(|| first_alike.unwrap_or(event).clone())
    }

    /// For a flow that is the whole scope of its locks and semaphores.
    fn operand(&mut self, flow: &Flow, effort: &mut Effort) -> Result<Flow, Limit> {
        match flow.unnamed().kind() {
            Kind::Runs(inner) => Ok(self.operand(inner, effort)?.runs()),
            _ if flow.facts().has_resource => self.minimised(flow, effort),
            _ => self.flow(flow, effort),
        }
    }

    fn minimised(&mut self, flow: &Flow, effort: &mut Effort) -> Result<Flow, Limit> {
        let network = Network::new(flow, Purpose::Words, effort)?;
        network.map_or_else(
            || Ok(self.hidden(flow)),
            |network| network.minimised(|event| self.shown_as(event), effort),
        )
    }

    fn hidden(&self, flow: &Flow) -> Flow {
        if self.kept == EventSet::all() {
            flow.clone()
        } else {
            flow.clone().hide(self.kept.complement())
        }
    }

    /// For a flow with no locks or semaphores.
    fn flow(&mut self, flow: &Flow, effort: &mut Effort) -> Result<Flow, Limit> {
        if self.erases_all_of(flow) {
            return Ok(self.empty.clone());
        }
        if let Some(known) = self.known.get(&flow.identity()) {
            return Ok(known.clone());
        }
        effort.spend(1)?;
        let projected = descend(|| self.operator(flow, effort))?;
        self.known.insert(flow.identity(), projected.clone());
        Ok(projected)
    }

    fn operator(&mut self, flow: &Flow, effort: &mut Effort) -> Result<Flow, Limit> {
        Ok(match flow.kind() {
            Kind::Events(events) if !events.is_complement() => {
                let (shown, erased): (Vec<_>, Vec<_>) =
                    events.listed().iter().cloned().partition(|event| self.keeps(event));
                match (shown.is_empty(), erased.is_empty()) {
                    (_, true) => flow.clone(),
                    (true, false) => self.empty.clone(),
                    (false, false) => Flow::one_of(EventSet::of(shown)) | Flow::empty(),
                }
            }
            kind @ (Kind::Sequence(parts) | Kind::Shuffle(parts) | Kind::Union(parts)) => {
                effort.spend(parts.len() / 16)?;
                let mut left = Vec::new();
                // Most operands of a wide flow have no watched event, and are passed over here.
                for part in parts {
                    if self.erases_all_of(part) {
                        continue;
                    }
                    left.extend(
                        Some(self.flow(part, effort)?)
                            .filter(|part| part.identity() != self.empty.identity()),
                    );
                }
                match kind {
                    _ if left.is_empty() => self.empty.clone(),
                    Kind::Sequence(_) => Flow::sequence(left),
                    Kind::Shuffle(_) => Flow::shuffle(left),
                    _ => Flow::choice(
                        (left.len() < parts.len()).then(Flow::empty).into_iter().chain(left),
                    ),
                }
            }
            Kind::Named(_, inner) => self.flow(inner, effort)?,
            Kind::Repeat(..)
            | Kind::Copies(..)
            | Kind::Machine(..)
            | Kind::Goto(_)
            | Kind::Prefixes(_)
            | Kind::Runs(_) => {
                let projected = flow.try_map(|child| self.flow(child, effort))?;
                let is_erased = projected
                    .kind()
                    .children()
                    .any(|child| child.identity() == self.empty.identity());
                if is_erased { self.empty.clone() } else { projected }
            }
            Kind::Hide(inner, hidden) => {
                Self::new(self.kept.without(hidden), self.alike).flow(inner, effort)?
            }
            // With nothing to erase, its parts are better left apart.
            Kind::Sync(_) | Kind::Rename(..)
                if self.kept == EventSet::all() && !hides_a_sync(flow) =>
            {
                flow.clone()
            }
            Kind::Sync(_) | Kind::Rename(..) => self.minimised(flow, effort)?,
            _ => self.hidden(flow),
        })
    }
}
