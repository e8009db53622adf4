//! A flow as parts that each see only their own events.
//!
//! A trace is a word, or a run, of the flow exactly when some part owns each of its events and its
//! projection on each part is a word, or a run, of that part. That is what `sync` means, and it is
//! true of a shuffle whose operands share no event, lock or semaphore.

use super::mentions::{Ownership, Resource, resources_of};
use super::tree::{Flow, Kind};
use crate::base::{Event, EventSet, Map, OrderedMap, Set};

#[derive(Clone)]
pub(crate) struct Part {
    pub flow: Flow,
    pub events: EventSet,
}

/// Definitions that each use the last one twice stand for more parts than could be listed.
const MOST_PARTS: usize = 1 << 20;
const MOST_REPEATS: usize = 2000;

/// At least one part.
pub(crate) fn parts_of(flow: &Flow) -> Vec<Part> {
    let mut ownership = Ownership::default();
    let mut parts = Vec::new();
    let mut pending = vec![flow.clone()];
    while let Some(flow) = pending.pop() {
        let pieces = match flow.unnamed().kind() {
            _ if parts.len() + pending.len() > MOST_PARTS => Vec::new(),
            Kind::Sync(operands) => operands.clone(),
            Kind::Shuffle(_) if !flow.facts().has_wildcard => {
                independent_groups(&flow, &mut ownership)
            }
            _ => Vec::new(),
        };
        if pieces.is_empty() {
            parts.push(Part { events: ownership.of(&flow), flow });
        }
        pending.extend(pieces.into_iter().rev());
    }
    parts
}

/// The operands of a shuffle, and of the shuffles directly within it.
pub(crate) fn shuffled_operands(shuffle: &Flow) -> Vec<&Flow> {
    let (mut operands, mut pending) = (Vec::new(), vec![shuffle]);
    let (mut seen, mut repeats) = (Set::default(), 0);
    while let Some(flow) = pending.pop() {
        match flow.unnamed().kind() {
            Kind::Shuffle(inner) if seen.insert(flow.unnamed().identity()) => {
                pending.extend(inner.iter().rev())
            }
            Kind::Shuffle(inner) if repeats < MOST_REPEATS => {
                repeats += inner.len();
                pending.extend(inner.iter().rev())
            }
            _ => operands.push(flow),
        }
    }
    operands
}

#[derive(PartialEq, Eq, Hash)]
enum Shared {
    Event(Event),
    Resource(Resource),
}

/// The shuffle as smaller shuffles that share nothing; none if it does not come apart.
fn independent_groups(shuffle: &Flow, ownership: &mut Ownership) -> Vec<Flow> {
    let operands = shuffled_operands(shuffle);
    let mut leaders: Vec<usize> = (0..operands.len()).collect();
    let mut first_user: Map<Shared, usize> = Map::default();
    for (index, operand) in operands.iter().enumerate() {
        let events = ownership.of(operand);
        let events = events.listed().iter().cloned().map(Shared::Event);
        for shared in events.chain(resources_of(operand).into_iter().map(Shared::Resource)) {
            let other = leader(&mut leaders, *first_user.entry(shared).or_insert(index));
            let own = leader(&mut leaders, index);
            leaders[own.max(other)] = own.min(other);
        }
    }
    let mut groups: OrderedMap<usize, Vec<Flow>> = OrderedMap::default();
    for (index, &operand) in operands.iter().enumerate() {
        groups.entry(leader(&mut leaders, index)).or_default().push(operand.clone());
    }
    if groups.len() == 1 { Vec::new() } else { groups.into_values().map(Flow::shuffle).collect() }
}

/// The root of `member` in a union-find forest.
fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}
