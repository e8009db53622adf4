//! Taking a flow apart into a [`Network`].
//!
//! `sync`, shuffle, `hide` and `rename` at the top become the wiring. Whatever is below them is one
//! part, and each lock or semaphore is a part with two states.

use super::{Action, Network, Purpose, Step};
use crate::automaton::{Label, Nfa, Watching};
use crate::base::{Event, Limit, Map, OrderedMap, OrderedSet, Set, descend};
use crate::flow::{Effort, Flow, Kind, Ownership, Resource, Verb, View, shuffled_operands, walk};

/// A part's state must fit in 16 bits, with one to spare.
const MOST_PART_STATES: usize = u16::MAX as usize - 1;

/// The labels of a resource's part.
const RAISE: u32 = 0;
const LOWER: u32 = 1;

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
    /// `None` if the flow has a wildcard, or a part with too many states.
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
        };
        match builder.operand(flow, false) {
            Ok(ways) => Ok(Some(builder.finish(ways))),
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
}

/// What the flows within one operand share.
struct Scope {
    resources: Map<Resource, u32>,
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
            is_ambiguous: self.is_ambiguous,
        }
    }

    fn operand(&mut self, flow: &Flow, may_end_anywhere: bool) -> Result<Ways, Halt> {
        self.flow(flow, &mut Scope { resources: Map::default(), may_end_anywhere })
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
            _ => self.part(flow, scope),
        })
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
                self.effort.spend(
                    known.len() * own.len() * (1 + known.first().map_or(0, Vec::len) / 16),
                )?;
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
                    let partner = on_resource.map(|(verb, resource)| {
                        (
                            self.resource(resource, scope),
                            if matches!(verb, Verb::Lock | Verb::Signal) { RAISE } else { LOWER },
                        )
                    });
                    self.silent.push((name, [(part, label)].into_iter().chain(partner).collect()));
                }
            }
        }
        Ok(ways)
    }

    fn resource(&mut self, resource: Resource, scope: &mut Scope) -> u32 {
        *scope.resources.entry(resource).or_insert_with_key(|resource| {
            let signal_again = matches!(resource, Resource::Semaphore(_)).then_some((1, RAISE, 1));
            let edges: Vec<_> =
                [(0, RAISE, 1), (1, LOWER, 0)].into_iter().chain(signal_again).collect();
            self.parts.push(Nfa::new(2, vec![0], (0..2).collect(), &edges));
            self.parts.len() as u32 - 1
        })
    }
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
