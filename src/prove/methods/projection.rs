//! Splitting a question by projection, and shrinking each side to what is watched.
//!
//! `L <= B1 || … || Bn` is n small questions, each about L with all but one part's events erased.
//! Erasing goes through most operators, and leaves nothing of an operand that has no watched event.
//! It does not go through a `sync` or a lock, whose parts are instead minimised one by one.

use super::watches::{Watch, watches};
use super::{directed, intervals, stubborn};
use crate::base::{Event, EventSet, Limit, Map, Set, Word, descend};
use crate::flow::{Flow, Kind, bits_of, walk};
use crate::prove::effort::{Attempt, Effort, Finding};
use crate::prove::network::{Network, Purpose};
use crate::prove::question::{Question, Relation};

/// `settle` answers the smaller questions.
pub(in crate::prove) fn words(
    question: &Question,
    effort: &mut Effort,
    settle: fn(&Question, &mut Effort) -> Attempt,
) -> Attempt {
    let watches = match watches(question, effort)? {
        Some(watches) => watches,
        None if hides_a_network(&question.left) || hides_a_network(&question.right) => {
            vec![Watch { events: EventSet::all(), right: question.right.clone() }]
        }
        None => return Ok(Finding::NoUse),
    };
    let mut is_undecided = false;
    for Watch { events, right } in watches {
        let left = project(&question.left, &events, effort)?;
        let right = if hides_a_network(&right) {
            project(&right, &EventSet::all(), effort)?
        } else {
            right
        };
        match settle(&Question { left, right, relation: question.relation }, effort)? {
            Finding::Holds => {}
            Finding::NoUse => is_undecided = true,
            found @ Finding::Fails(_) if events == EventSet::all() => return Ok(found),
            Finding::Fails(seen) => return lift(&question.left, events, &seen.word, effort),
        }
    }
    Ok(if is_undecided { Finding::NoUse } else { Finding::Holds })
}

fn hides_a_network(flow: &Flow) -> bool {
    let mut has_sync = false;
    walk(flow, |flow| {
        has_sync |= matches!(flow.kind(), Kind::Sync(_));
        true
    });
    flow.facts().has_resource || (has_sync && flow.facts().has_silent_steps)
}

/// A word of `left` in which a watcher of `events` sees `seen`.
fn lift(left: &Flow, events: EventSet, seen: &Word, effort: &mut Effort) -> Attempt {
    let right = Flow::shuffle([Flow::of_word(seen), Flow::one_of(events.complement()).repeat(..)]);
    let question = Question { left: left.clone(), right, relation: Relation::Apart };
    let watch = Watch { events, right: Flow::of_word(seen) };
    let attempts: [&dyn Fn(&mut Effort) -> Attempt; 3] = [
        &|effort| stubborn::watched(&question, &watch, effort),
        &|effort| intervals::words(&question, effort),
        &|effort| directed::words(&question, effort),
    ];
    for attempt in attempts {
        if let Some(found @ Finding::Fails(_)) = effort.at_most(effort.left / 2, attempt)? {
            return Ok(found.perhaps_not_shortest());
        }
    }
    Err(Limit::Unbounded)
}

/// A flow with the words and runs of `only(flow, kept)`.
fn project(flow: &Flow, kept: &EventSet, effort: &mut Effort) -> Result<Flow, Limit> {
    Projection::new(kept.clone()).operand(flow, effort)
}

struct Projection {
    kept: EventSet,
    listed: Set<Event>,
    bits: u128,
    /// One for all that is erased, so that it is quick to recognise.
    empty: Flow,
    known: Map<usize, Flow>,
}

impl Projection {
    fn new(kept: EventSet) -> Self {
        Self {
            listed: kept.listed().iter().cloned().collect(),
            bits: bits_of(&kept),
            kept,
            empty: Flow::empty(),
            known: Map::default(),
        }
    }

    fn keeps(&self, event: &Event) -> bool {
        self.listed.contains(event) != self.kept.is_complement()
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
        let network =
            Network::new(flow, Purpose::Words, effort)?.filter(|network| network.parts.len() > 1);
        network.map_or_else(
            || Ok(self.hidden(flow)),
            |network| network.minimised(|event| self.keeps(event), effort),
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
        let facts = flow.facts();
        if facts.event_bits & self.bits == 0 && !facts.may_get_stuck {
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
                for part in parts
                    .iter()
                    .filter(|part| {
                        part.facts().event_bits & self.bits != 0 || part.facts().may_get_stuck
                    })
                    .collect::<Vec<_>>()
                {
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
                Self::new(self.kept.without(hidden)).flow(inner, effort)?
            }
            Kind::Sync(_) | Kind::Rename(..) => self.minimised(flow, effort)?,
            _ => self.hidden(flow),
        })
    }
}
