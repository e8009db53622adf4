//! The events, locks and semaphores that are written in a flow.

use std::sync::Arc;

use super::tree::{Flow, Kind, Machine};
use crate::base::{Alphabet, AlphabetBuilder, Event, EventSet, Map, OrderedSet, Set, descend};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Lock(Event),
    Semaphore(Event),
}

/// Visits each node once, in written order. `visit` says whether to go below a node.
pub(crate) fn walk<'a>(root: &'a Flow, mut visit: impl FnMut(&'a Flow) -> bool) {
    let mut seen = Set::default();
    let mut pending: Vec<(&Flow, Option<&Arc<Machine>>)> = vec![(root, None)];
    while let Some((flow, machine)) = pending.pop() {
        // Two machines may share a branch, and mean other states by it.
        let meaning = machine.filter(|_| flow.facts().has_goto).map(Arc::as_ptr);
        if !seen.insert((flow.identity(), meaning)) || !visit(flow) {
            continue;
        }
        match (flow.kind(), machine) {
            (Kind::Machine(machine, state), _) | (Kind::Goto(state), Some(machine)) => {
                pending.push((&machine.states[*state], Some(machine)));
            }
            (kind, _) => pending.extend(kind.children().rev().map(|child| (child, machine))),
        }
    }
}

/// Letters that are fine enough for all of `flows`, and for the sets in `also`.
pub(crate) fn alphabet_of(flows: &[&Flow], also: &[EventSet]) -> Arc<Alphabet> {
    let mut builder = AlphabetBuilder::default();
    for flow in flows {
        walk(flow, |flow| {
            match flow.kind() {
                Kind::Events(events) | Kind::Hide(_, events) => {
                    builder.distinguish(events.listed())
                }
                Kind::Automaton(listed) => {
                    listed.symbols.iter().for_each(|events| builder.distinguish(events.listed()))
                }
                Kind::Rename(_, pairs) => (pairs.iter().flat_map(|(from, to)| [from, to]))
                    .for_each(|event| builder.distinguish(std::slice::from_ref(event))),
                _ => {}
            }
            true
        });
    }
    also.iter().for_each(|events| builder.distinguish(events.listed()));
    Arc::new(builder.build())
}

pub(super) fn resources_of(flow: &Flow) -> OrderedSet<Resource> {
    let mut resources = OrderedSet::default();
    walk(flow, |flow| {
        resources.extend(match flow.kind() {
            Kind::Lock(name, _) => Some(Resource::Lock(name.clone())),
            Kind::Signal(name) | Kind::Wait(name) => Some(Resource::Semaphore(name.clone())),
            _ => None,
        });
        flow.facts().has_resource
    });
    resources
}

/// Works out which events flows own, and remembers it.
#[derive(Default)]
pub(crate) struct Ownership(Map<usize, EventSet>);

impl Ownership {
    /// The events written in `flow`, as `hide` and `rename` leave them; all events if it has a
    /// wildcard. The flow can show no others.
    pub fn of(&mut self, flow: &Flow) -> EventSet {
        if flow.facts().has_wildcard {
            return EventSet::all();
        }
        if let Some(known) = self.0.get(&flow.identity()) {
            return known.clone();
        }
        let mut owned = Vec::new();
        walk(flow, |flow| {
            match flow.kind() {
                Kind::Events(events) => owned.extend_from_slice(events.listed()),
                Kind::Automaton(listed) => {
                    owned.extend(listed.symbols.iter().flat_map(EventSet::listed).cloned())
                }
                Kind::Hide(inner, hidden) => {
                    let listed: Set<&Event> = hidden.listed().iter().collect();
                    let is_shown =
                        |event: &&Event| listed.contains(event) == hidden.is_complement();
                    owned.extend(
                        descend(|| self.of(inner)).listed().iter().filter(is_shown).cloned(),
                    );
                }
                Kind::Rename(inner, pairs) => {
                    let renamed: Map<&Event, &Event> =
                        pairs.iter().map(|(from, to)| (from, to)).collect();
                    let inner = descend(|| self.of(inner));
                    owned.extend(
                        inner
                            .listed()
                            .iter()
                            .map(|event| (*renamed.get(event).unwrap_or(&event)).clone()),
                    );
                }
                _ => return true,
            }
            false
        });
        self.0.entry(flow.identity()).insert_entry(EventSet::of(owned)).get().clone()
    }
}
