//! Taking a flow apart into a [`Network`].
//!
//! `sync`, shuffle, `hide` and `rename` at the top become the wiring. Whatever is below them is one
//! part, and each lock or semaphore is a part too. Where a part runs a wide shuffle or
//! `sync` at some point, it silently forks those operands as parts of their own, and joins them.

use super::forks::{FORK, Forks, JOIN, marker, number_of, restartable};
use super::{Action, Network, Purpose, Step};
use crate::automaton::{Label, Nfa, Watching};
use crate::base::{Event, Limit, Map, OrderedMap, OrderedSet, Set, descend};
use crate::flow::{Effort, Flow, Kind, Ownership, Resource, Verb, View, shuffled_operands, walk};

/// A part's state must fit in 16 bits, with some to spare for forks and the ending.
const MOST_PART_STATES: usize = u16::MAX as usize - 1000;

/// A `sync` of shuffles that share an event has a way to take it for each choice of parts.
const MOST_EXTRA_WAYS: usize = 500_000;

/// A way to take a step: each part that moves, with its own label for it.
type Way = Vec<(u32, u32)>;
/// The ways to show each event.
type Ways = OrderedMap<Event, Vec<Way>>;

enum Halt {
    Limit(Limit),
    /// The flow has no network.
    Unfit,
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl Network {
    /// `None` if the flow is all one part, or has a wildcard or a part with too many states.
    pub fn new(flow: &Flow, purpose: Purpose, effort: &mut Effort) -> Result<Option<Self>, Limit> {
        if flow.facts().has_wildcard || flow.facts().has_closure {
            return Ok(None);
        }
        let mut builder = Builder {
            purpose,
            effort,
            parts: Vec::new(),
            silent: Vec::new(),
            ownership: Ownership::default(),
            is_ambiguous: false,
            has_forks: false,
            extra_ways: 0,
        };
        match builder.operand(flow, false) {
            Ok(ways) => Ok((builder.parts.len() > 1).then(|| builder.finish(ways))),
            Err(Halt::Limit(limit)) => Err(limit),
            Err(Halt::Unfit) => Ok(None),
        }
    }
}

struct Builder<'a> {
    purpose: Purpose,
    effort: &'a mut Effort,
    /// With labels of their own, for now.
    parts: Vec<Nfa<u32>>,
    silent: Vec<(String, Way)>,
    ownership: Ownership,
    is_ambiguous: bool,
    has_forks: bool,
    extra_ways: usize,
}

/// What the flows within one operand share.
struct Scope {
    /// Each with its own part, and the parts that use it.
    resources: Map<Resource, (u32, OrderedSet<u32>)>,
    /// Under `runs`, every state is final.
    may_end_anywhere: bool,
}

impl Builder<'_> {
    fn finish(self, shown: Ways) -> Network {
        let has_silent_actions = !self.silent.is_empty();
        let shown = shown.into_iter().flat_map(|(event, ways)| {
            ways.into_iter().map(move |way| (Step::Event(event.clone()), way))
        });
        let mut actions = Vec::new();
        let mut actions_of: Map<(u32, u32), Vec<u32>> = Map::default();
        for (step, way) in
            shown.chain(self.silent.into_iter().map(|(name, way)| (Step::Silent(name), way)))
        {
            way.iter()
                .for_each(|&own| actions_of.entry(own).or_default().push(actions.len() as u32));
            actions.push(Action { step, parts: way.into_iter().map(|(part, _)| part).collect() });
        }
        let wired = |(index, part): (u32, &Nfa<u32>)| {
            part.relabeled(|label| actions_of.get(&(index, label)).into_iter().flatten().copied())
        };
        Network {
            parts: (0..).zip(&self.parts).map(wired).collect(),
            actions,
            has_silent_actions,
            is_ambiguous: self.is_ambiguous || self.has_forks,
            has_forks: self.has_forks,
        }
    }

    fn operand(&mut self, flow: &Flow, may_end_anywhere: bool) -> Result<Ways, Halt> {
        let mut scope = Scope { resources: Map::default(), may_end_anywhere };
        let ways = self.flow(flow, &mut scope)?;
        for (resource, (part, users)) in scope.resources {
            self.parts[part as usize] = rules(&resource, users.len()).ok_or(Halt::Unfit)?;
        }
        Ok(ways)
    }

    fn flow(&mut self, flow: &Flow, scope: &mut Scope) -> Result<Ways, Halt> {
        descend(|| match flow.unnamed().kind() {
            Kind::Sync(operands) => self.sync(operands, scope.may_end_anywhere),
            Kind::Runs(inner) if self.purpose == Purpose::Words => self.operand(inner, true),
            Kind::Shuffle(_) => {
                let mut all = Ways::default();
                for operand in shuffled_operands(flow) {
                    let ways = self.flow(operand, scope)?;
                    self.gather(&mut all, ways);
                }
                Ok(all)
            }
            Kind::Rename(inner, pairs) => {
                let renamed: Map<&Event, &Event> =
                    pairs.iter().map(|(from, to)| (from, to)).collect();
                let (mut all, ways) = (Ways::default(), self.flow(inner, scope)?);
                self.gather(
                    &mut all,
                    ways.into_iter().map(|(event, ways)| {
                        (renamed.get(&event).map_or(event, |&to| to.clone()), ways)
                    }),
                );
                Ok(all)
            }
            Kind::Hide(inner, hidden) => {
                let listed: Set<&Event> = hidden.listed().iter().collect();
                let (shown, erased): (Ways, Ways) = self
                    .flow(inner, scope)?
                    .into_iter()
                    .partition(|(event, _)| listed.contains(event) == hidden.is_complement());
                for (event, ways) in erased {
                    self.silent.extend(ways.into_iter().map(|way| (format!("({event})"), way)));
                }
                Ok(shown)
            }
            _ => self.forking(flow, scope),
        })
    }

    fn forking(&mut self, flow: &Flow, scope: &mut Scope) -> Result<Ways, Halt> {
        let mut forks = Forks::default();
        let Ok(control) = forks.replaced(flow);
        let mut ways = self.part(if forks.forked.is_empty() { flow } else { &control }, scope)?;
        for (number, forked) in forks.forked.iter().enumerate() {
            self.has_forks = true;
            let (first, may_end_anywhere) =
                (self.parts.len(), std::mem::take(&mut scope.may_end_anywhere));
            let shown = self.flow(forked, scope)?;
            scope.may_end_anywhere = may_end_anywhere;
            // The locks of this scope outlive the fork.
            let members: Vec<u32> = (first as u32..self.parts.len() as u32)
                .filter(|part| !scope.resources.values().any(|(own, _)| own == part))
                .collect();
            for &member in &members {
                self.parts[member as usize] = restartable(
                    &self.parts[member as usize],
                    number_of(first, FORK),
                    number_of(first, JOIN),
                    may_end_anywhere,
                );
            }
            for kind in [FORK, JOIN] {
                for mut way in ways.swap_remove(&marker(number, kind)).unwrap_or_default() {
                    way.extend(members.iter().map(|&member| (member, number_of(first, kind))));
                    self.silent.push((if kind == FORK { "fork" } else { "join" }.into(), way));
                }
            }
            self.gather(&mut ways, shown);
        }
        Ok(ways)
    }

    fn gather(&mut self, all: &mut Ways, more: impl IntoIterator<Item = (Event, Vec<Way>)>) {
        for (event, mut ways) in more {
            let known = all.entry(event).or_default();
            known.append(&mut ways);
            self.is_ambiguous |= known.len() > 1;
        }
    }

    fn sync(&mut self, operands: &[Flow], may_end_anywhere: bool) -> Result<Ways, Halt> {
        let mut all = Ways::default();
        for operand in operands {
            let own = self.operand(operand, may_end_anywhere)?;
            for event in self.ownership.of(operand).listed() {
                let (known, own) = (
                    all.entry(event.clone()).or_insert_with(|| vec![Way::new()]),
                    own.get(event).map_or(&[][..], Vec::as_slice),
                );
                let (ways, width) =
                    (known.len() * own.len(), 1 + known.first().map_or(0, Vec::len));
                self.extra_ways += ways.saturating_sub(known.len()) * width;
                if self.extra_ways > MOST_EXTRA_WAYS {
                    return Err(Halt::Unfit);
                }
                self.effort.spend(ways * (1 + width / 4))?;
                *known = known
                    .iter()
                    .flat_map(|way| own.iter().map(move |more| [&way[..], more].concat()))
                    .collect();
            }
        }
        Ok(all)
    }

    fn part(&mut self, flow: &Flow, scope: &mut Scope) -> Result<Ways, Halt> {
        let (is_open, is_closed) = resource_scopes(flow);
        if is_open && is_closed {
            return Err(Halt::Unfit);
        }
        let (view, watching) = if is_open || self.purpose == Purpose::Steps {
            (View::Steps, Watching::Steps)
        } else {
            (View::Runs, Watching::Events)
        };
        let explored = self.effort.with_stepper(&[flow], &[], |effort, stepper| {
            let start = stepper.lower_unscoped(flow, view)?;
            let Some(mut dfa) = stepper.deterministic(start, watching, MOST_PART_STATES)? else {
                return Ok(None);
            };
            effort.explored += dfa.len();
            dfa.finals.extend((0..dfa.len()).filter(|_| scope.may_end_anywhere));
            let mut labels = OrderedSet::default();
            let dfa = dfa.merged().relabeled(|label| [labels.insert_full(label).0 as u32]);
            let meaning = |&label: &Label| match label {
                Label::Event(letter) => {
                    Ok(stepper.alphabet.event_set(&[letter].into_iter().collect()))
                }
                Label::Silent(_) => {
                    Err((stepper.describe(label), stepper.resource_step(label).filter(|_| is_open)))
                }
            };
            Ok(Some((dfa, labels.iter().map(meaning).collect::<Vec<_>>())))
        })?;
        let (dfa, meanings) = explored.ok_or(Halt::Unfit)?;
        let (part, mut ways) = (self.parts.len() as u32, Ways::default());
        self.parts.push(dfa);
        for (label, meaning) in (0..).zip(meanings) {
            match meaning {
                Ok(events) => ways.extend(
                    events.listed().iter().map(|event| (event.clone(), vec![vec![(part, label)]])),
                ),
                Err((name, on_resource)) => {
                    let partner = on_resource
                        .map(|(verb, resource)| self.use_resource(resource, verb, part, scope));
                    self.silent.push((name, [(part, label)].into_iter().chain(partner).collect()));
                }
            }
        }
        Ok(ways)
    }

    /// The resource's part, and its label for this step by `user`.
    fn use_resource(
        &mut self,
        resource: Resource,
        verb: Verb,
        user: u32,
        scope: &mut Scope,
    ) -> (u32, u32) {
        let (part, users) = scope.resources.entry(resource).or_insert_with(|| {
            // Its rules follow once all its users are known.
            self.parts.push(Nfa::new(1, vec![0], Default::default(), &[]));
            (self.parts.len() as u32 - 1, OrderedSet::default())
        });
        (
            *part,
            2 * users.insert_full(user).0 as u32
                + u32::from(matches!(verb, Verb::Unlock | Verb::Wait)),
        )
    }
}

/// User `u` raises with label `2u`, and lowers with the next. A lock knows who holds it. That changes
/// nothing in the whole, but spares a few parts the states in which an outsider frees their lock.
fn rules(resource: &Resource, users: usize) -> Option<Nfa<u32>> {
    let is_lock = matches!(resource, Resource::Lock(_));
    let edges = (0..users as u32).flat_map(|user| {
        let raised = if is_lock { user + 1 } else { 1 };
        [(0, 2 * user, raised), (raised, 2 * user + 1, 0)]
            .into_iter()
            .chain((!is_lock).then_some((1, 2 * user, 1)))
    });
    let states = if is_lock { users + 1 } else { 2 };
    (states <= MOST_PART_STATES)
        .then(|| Nfa::new(states, vec![0], (0..states).collect(), &edges.collect::<Vec<_>>()))
}

/// Whether the flow has locks or semaphores that a scope outside it rules, and any that one in it does.
fn resource_scopes(flow: &Flow) -> (bool, bool) {
    let (mut is_open, mut is_closed) = (false, false);
    walk(flow, |flow| {
        let is_scope = matches!(
            flow.kind(),
            Kind::Sync(_)
                | Kind::Intersection(..)
                | Kind::Difference(..)
                | Kind::Prefixes(_)
                | Kind::Runs(_)
        );
        is_open |= matches!(flow.kind(), Kind::Lock(..) | Kind::Signal(_) | Kind::Wait(_));
        is_closed |= is_scope && flow.facts().has_resource;
        flow.facts().has_resource && !is_scope
    });
    (is_open, is_closed)
}
