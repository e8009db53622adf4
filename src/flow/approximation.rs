//! A flow with more words than another, or with fewer, whose closures can all become counters.
//!
//! Counters cannot stand under an operator that looks at all of its operand's moves at once, nor
//! inside a copy. `pooling` deals with most closures inside copies, and the rest become regular here.

use super::mentions::{Ownership, Resource, resources_of};
use super::tree::{Bounds, Flow, Kind};
use crate::base::{Limit, Map, OrderedMap, descend};

/// More equal operands of a shuffle than this are better counted as copies.
const MOST_APART: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    /// Every word and run, and perhaps more.
    Above,
    /// Some of them.
    Below,
}

/// What a closure can be at some place in a flow.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Room {
    Counted,
    /// It is counted, and its runs matter as well as its words.
    Running,
    Pooled,
    Regular,
}

#[derive(Default)]
pub(super) struct Approximation {
    /// The flows are kept, so that their identities stay theirs.
    known: Map<(usize, Side, Room, bool), (Flow, Flow)>,
    ownership: Ownership,
    /// A count inside a copy is unrolled into the states of that copy, up to this.
    most_unrolled: u64,
    /// Whether any result, once lowered, may differ from its flow.
    pub is_inexact: bool,
}

impl Approximation {
    pub fn new(most_unrolled: u64) -> Self {
        Self { most_unrolled, ..Self::default() }
    }

    pub fn of(&mut self, flow: &Flow, side: Side) -> Result<Flow, Limit> {
        self.flow(flow, side, Room::Counted, false)
    }

    fn flow(&mut self, flow: &Flow, side: Side, room: Room, in_copy: bool) -> Result<Flow, Limit> {
        if !flow.facts().has_counts() {
            return Ok(flow.clone());
        }
        let key = (flow.identity(), side, room, in_copy);
        if !self.known.contains_key(&key) {
            let approximated = descend(|| self.operator(flow, side, room, in_copy))?;
            self.known.insert(key, (flow.clone(), approximated));
        }
        Ok(self.known[&key].1.clone())
    }

    fn operator(
        &mut self,
        flow: &Flow,
        side: Side,
        room: Room,
        in_copy: bool,
    ) -> Result<Flow, Limit> {
        let constrained = if room == Room::Pooled { Room::Regular } else { room };
        let (room, in_copy) = match flow.kind() {
            Kind::Copies(body, Bounds { min, max: None }) if room == Room::Regular => {
                self.is_inexact = true;
                let body = self.flow(body, side, room, true)?;
                return Ok(self.regular(&body, *min, side));
            }
            // A pool cannot tell how many copies each host has started.
            Kind::Copies(body, Bounds { min: min @ 1.., max: None }) if room == Room::Pooled => {
                let parts = [body.clone().copies(*min..=*min), body.clone().copies(..)];
                return Flow::shuffle(parts).try_map(|part| self.flow(part, side, room, in_copy));
            }
            Kind::Copies(_, bounds) => {
                self.is_inexact |= room == Room::Pooled && bounds.max.is_none();
                (if bounds.max.is_none() { room } else { constrained }.max(Room::Pooled), true)
            }
            Kind::Repeat(body, Bounds { min, max })
                if in_copy && side == Side::Above && max.unwrap_or(*min) > self.most_unrolled =>
            {
                self.is_inexact = true;
                return Ok(self.flow(body, side, room, in_copy)?.repeat((*min).min(1)..));
            }
            Kind::Difference(left, right) => {
                let opposite = if side == Side::Above { Side::Below } else { Side::Above };
                let room = self.in_language(left, side, constrained);
                let left = self.flow(left, side, room, in_copy)?;
                return Ok(left - self.flow(right, opposite, Room::Regular, false)?);
            }
            Kind::Intersection(..) => (self.in_language(flow, side, constrained), in_copy),
            Kind::Prefixes(inner) if side == Side::Above || !inner.facts().may_get_stuck => {
                self.is_inexact |= inner.facts().may_get_stuck;
                return Ok(self.flow(inner, side, constrained.max(Room::Running), in_copy)?.runs());
            }
            Kind::Prefixes(_) => (Room::Regular, in_copy),
            Kind::Runs(_) => (constrained.max(Room::Running), in_copy),
            Kind::Shuffle(parts) if flow.facts().has_closure && room != Room::Regular => {
                let mut equal: OrderedMap<usize, (&Flow, u64)> = OrderedMap::default();
                for part in parts {
                    equal.entry(part.unnamed().identity()).or_insert((part, 0)).1 += 1;
                }
                let mut operands = Vec::new();
                for (part, times) in equal.into_values() {
                    if times > MOST_APART {
                        operands.push(self.flow(
                            &part.clone().copies(times..=times),
                            side,
                            room,
                            in_copy,
                        )?);
                    } else {
                        operands
                            .extend(vec![self.flow(part, side, room, in_copy)?; times as usize]);
                    }
                }
                return Ok(Flow::shuffle(operands));
            }
            Kind::Sync(_) => (constrained, in_copy),
            _ => (room, in_copy),
        };
        flow.try_map(|child| self.flow(child, side, room, in_copy))
    }

    /// The runs of `&` and `\` are those that can finish. From above, lowering leaves that out.
    fn in_language(&mut self, flow: &Flow, side: Side, room: Room) -> Room {
        self.is_inexact |= room == Room::Running && flow.facts().has_closure;
        if room == Room::Running && side == Side::Below { Room::Regular } else { room }
    }

    /// It owns the events of `body`, so a `sync` above it means the same.
    fn regular(&mut self, body: &Flow, least: u64, side: Side) -> Flow {
        if side == Side::Below {
            let in_turn = body.clone().repeat(..);
            return Flow::shuffle([body.clone().copies(least..=least), in_turn.clone(), in_turn]);
        }
        let signals = resources_of(body).into_iter().filter_map(|resource| match resource {
            Resource::Semaphore(name) => Some(Flow::signal(name)),
            Resource::Lock(_) => None,
        });
        Flow::choice(signals.chain([Flow::one_of(self.ownership.of(body))])).repeat(..)
    }
}
