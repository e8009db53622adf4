//! A normal form for flows, in which equal trees are one object.
//!
//! Each rule keeps the words and the runs in any context, and the events that a `sync` sees written.
//! It does not keep silent steps, so it is not for claims about deadlock.

use std::convert::Infallible;
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use super::mentions::walk;
use super::tree::{Bounds, Flow, Kind};
use crate::base::{Event, EventSet, Map, OrderedMap, Set, descend};

/// An operator, its operands by number, and whatever else it has.
type Key = (Discriminant<Kind>, Vec<usize>, Vec<Event>, [u64; 3]);

/// The steps whose rules a flow leaves to a scope above it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Openness {
    #[default]
    Closed,
    Locks,
    Semaphores,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    number: usize,
    /// It has the empty word, with no step on a lock or a semaphore. This may be false in doubt.
    pub is_nullable: bool,
    /// It has the empty word, and every interleaving of two of its words. This too may be false in doubt.
    pub is_closure: bool,
    pub openness: Openness,
}

#[derive(Default)]
pub(crate) struct Normaliser {
    flows: OrderedMap<Key, Flow>,
    traits: Map<usize, Traits>,
    /// The flows are kept, so that their identities stay theirs.
    known: Map<usize, (Flow, Flow)>,
    /// A semaphore that nothing waits on cannot matter.
    awaited: Set<Event>,
}

impl Normaliser {
    /// For these flows and their parts.
    pub fn new<'a>(flows: impl IntoIterator<Item = &'a Flow>) -> Self {
        let mut awaited = Set::default();
        for flow in flows {
            walk(flow, |flow| {
                if let Kind::Wait(name) = flow.kind() {
                    awaited.insert(name.clone());
                }
                flow.facts().has_resource
            });
        }
        Self { awaited, ..Self::default() }
    }

    pub fn normal(&mut self, flow: &Flow) -> Flow {
        if self.traits.contains_key(&flow.identity()) {
            return flow.clone();
        }
        if let Some((_, known)) = self.known.get(&flow.identity()) {
            return known.clone();
        }
        let Ok(mapped) = flow.try_map(|child| Ok::<_, Infallible>(self.normal(child)));
        let normal = self.simplified(mapped);
        self.known.insert(flow.identity(), (flow.clone(), normal.clone()));
        normal
    }

    /// For a flow in normal form.
    pub fn traits(&self, flow: &Flow) -> Traits {
        self.traits.get(&flow.identity()).copied().unwrap_or_default()
    }

    /// For operands in normal form.
    pub fn make(&mut self, kind: Kind) -> Flow {
        descend(|| self.simplified(Flow::new(kind)))
    }

    fn simplified(&mut self, flow: Flow) -> Flow {
        match flow.kind() {
            Kind::Named(_, inner) => inner.clone(),
            Kind::Signal(name) if !self.awaited.contains(name) => self.make(Kind::Empty),
            Kind::Sequence(_) | Kind::Shuffle(_) | Kind::Union(_) => self.list(&flow),
            Kind::Repeat(body, bounds) | Kind::Copies(body, bounds) => {
                self.counted(body, *bounds, matches!(flow.kind(), Kind::Copies(..)))
            }
            Kind::Intersection(..) | Kind::Difference(..) => self.boolean(flow),
            _ => self.intern(flow),
        }
    }

    /// Complements cancel. The runs of what is left must still be the prefixes of its words.
    fn boolean(&mut self, flow: Flow) -> Flow {
        let both = |a: &Flow, b: &Flow| Kind::Intersection(a.clone(), b.clone());
        let minus = |a: &Flow, b: &Flow| Kind::Difference(a.clone(), b.clone());
        let simpler = match flow.kind() {
            Kind::Difference(left, right) => match right.kind() {
                // The options of a choice are each a scope of their own, as only one is taken.
                Kind::Union(options) if options.iter().any(|option| negated(option).is_some()) => {
                    return options
                        .iter()
                        .fold(left.clone(), |rest, option| self.make(minus(&rest, option)));
                }
                _ => negated(right).map(|inner| both(left, inner)),
            },
            Kind::Intersection(left, right) => {
                let orders = [(left, right), (right, left)];
                let is_all = |(own, other): &(&Flow, &Flow)| {
                    (is_everything(other) || own.identity() == other.identity())
                        && !own.facts().may_get_stuck
                };
                if let Some((own, _)) = orders.into_iter().find(is_all) {
                    return own.clone();
                }
                orders.into_iter().find_map(|(own, other)| Some(minus(own, negated(other)?)))
            }
            _ => None,
        };
        match simpler {
            Some(kind) => self.make(kind),
            None => self.intern(flow),
        }
    }

    fn list(&mut self, flow: &Flow) -> Flow {
        let is_alike = |part: &Flow| discriminant(part.kind()) == discriminant(flow.kind());
        let is_union = matches!(flow.kind(), Kind::Union(_));
        let mut parts: Vec<Flow> = Vec::new();
        for part in flow.kind().children() {
            match part.kind() {
                // Definitions that each use the last one twice must not be spelt out.
                kind if is_alike(part) && kind.children().nth(64).is_none() => {
                    parts.extend(kind.children().cloned())
                }
                Kind::Empty if !is_union => {}
                _ => parts.push(part.clone()),
            }
        }
        if !matches!(flow.kind(), Kind::Sequence(_)) {
            parts.sort_by_key(|part| self.traits(part).number);
        }
        parts.dedup_by(|a, b| {
            let absorbs = match flow.kind() {
                Kind::Sequence(_) => {
                    matches!(a.kind(), Kind::Repeat(_, Bounds::ANY)) || self.traits(a).is_closure
                }
                _ => is_union || self.traits(a).is_closure,
            };
            absorbs && a.identity() == b.identity()
        });
        self.intern(match flow.kind() {
            Kind::Sequence(_) => Flow::sequence(parts),
            Kind::Shuffle(_) => Flow::shuffle(parts),
            _ if parts.len() == 1 => parts.remove(0),
            _ => Flow::new(Kind::Union(parts)),
        })
    }

    fn counted(&mut self, body: &Flow, mut bounds: Bounds, is_interleaved: bool) -> Flow {
        if self.traits(body).is_nullable {
            bounds.min = 0;
        }
        match (bounds.min, bounds.max) {
            _ if matches!(body.kind(), Kind::Empty) => body.clone(),
            (_, Some(1..) | None) if self.traits(body).is_closure => body.clone(),
            (1, Some(1)) => body.clone(),
            (0, Some(1)) => {
                let empty = self.make(Kind::Empty);
                self.make(Kind::Union(vec![empty, body.clone()]))
            }
            _ => {
                let body = if bounds == Bounds::ANY {
                    self.generators(body, is_interleaved)
                } else {
                    body.clone()
                };
                let kind = if is_interleaved && !is_one_event(&body) {
                    Kind::Copies
                } else {
                    Kind::Repeat
                };
                self.intern(Flow::new(kind(body, bounds)))
            }
        }
    }

    /// The least of `body` that has the same star, or the same closure.
    fn generators(&mut self, body: &Flow, is_interleaved: bool) -> Flow {
        let (mut options, mut pending, mut seen) = (Vec::new(), vec![body], Set::default());
        while let Some(flow) = pending.pop() {
            let comes_apart = match flow.kind() {
                Kind::Empty | Kind::Union(_) => true,
                Kind::Shuffle(_) | Kind::Copies(..) if !is_interleaved => false,
                Kind::Sequence(_) | Kind::Shuffle(_) => self.traits(flow).is_nullable,
                Kind::Repeat(_, bounds) | Kind::Copies(_, bounds) => {
                    bounds.min <= 1 && bounds.max != Some(0)
                }
                _ => false,
            };
            match comes_apart {
                _ if !seen.insert(flow.identity()) => {}
                true => pending.extend(flow.kind().children()),
                false => options.push(flow.clone()),
            }
        }
        self.make(if options.is_empty() { Kind::Empty } else { Kind::Union(options) })
    }

    fn intern(&mut self, flow: Flow) -> Flow {
        let of = |flow: &Flow| self.traits(flow);
        let children: Vec<Traits> = match flow.kind() {
            Kind::Machine(machine, _) => machine.states.iter().map(of).collect(),
            kind => kind.children().map(of).collect(),
        };
        let (events, numbers) = match flow.kind() {
            Kind::Events(set) | Kind::Hide(_, set) => (
                set.listed().to_vec(),
                [set.is_complement().into(), flow.facts().has_wildcard.into(), 0],
            ),
            Kind::Repeat(_, Bounds { min, max }) | Kind::Copies(_, Bounds { min, max }) => {
                (Vec::new(), [*min, max.is_some().into(), max.unwrap_or(0)])
            }
            Kind::Lock(name, _) | Kind::Signal(name) | Kind::Wait(name) => {
                (vec![name.clone()], [0; 3])
            }
            Kind::Rename(_, pairs) => {
                (pairs.iter().cloned().flat_map(<[Event; 2]>::from).collect(), [0; 3])
            }
            Kind::Machine(_, state) | Kind::Goto(state) => (Vec::new(), [*state as u64, 0, 0]),
            Kind::Automaton(listed) => (Vec::new(), [Arc::as_ptr(listed).addr() as u64, 0, 0]),
            _ => (Vec::new(), [0; 3]),
        };
        let is_nullable = match flow.kind() {
            Kind::Runs(_)
            | Kind::Repeat(_, Bounds { min: 0, .. })
            | Kind::Copies(_, Bounds { min: 0, .. }) => true,
            Kind::Union(_) => children.iter().any(|child| child.is_nullable),
            Kind::Empty
            | Kind::Sequence(_)
            | Kind::Shuffle(_)
            | Kind::Hide(..)
            | Kind::Rename(..) => children.iter().all(|child| child.is_nullable),
            _ => false,
        };
        let is_closure = match flow.kind() {
            Kind::Copies(_, bounds) => *bounds == Bounds::ANY,
            Kind::Repeat(body, Bounds::ANY) => is_one_event(body),
            Kind::Prefixes(_) | Kind::Runs(_) if flow.facts().has_resource => false,
            Kind::Shuffle(_)
            | Kind::Hide(..)
            | Kind::Rename(..)
            | Kind::Prefixes(_)
            | Kind::Runs(_) => children.iter().all(|child| child.is_closure),
            _ => false,
        };
        let within = children.iter().map(|child| child.openness).max().unwrap_or_default();
        let openness = match flow.kind() {
            Kind::Signal(_) | Kind::Wait(_) => Openness::Semaphores,
            Kind::Lock(..) => within.max(Openness::Locks),
            kind if kind.is_scope() => Openness::Closed,
            _ => within,
        };
        let operands = children.iter().map(|child| child.number).collect();
        let traits = Traits { number: self.flows.len(), is_nullable, is_closure, openness };
        let flow = self
            .flows
            .entry((discriminant(flow.kind()), operands, events, numbers))
            .or_insert(flow);
        self.traits.entry(flow.identity()).or_insert(traits);
        flow.clone()
    }
}

fn is_everything(flow: &Flow) -> bool {
    let is_any =
        |body: &Flow| matches!(body.kind(), Kind::Events(events) if *events == EventSet::all());
    matches!(flow.kind(), Kind::Repeat(body, Bounds::ANY) if is_any(body))
}

/// `A`, of `~A`.
fn negated(flow: &Flow) -> Option<&Flow> {
    match flow.kind() {
        Kind::Difference(all, inner) if is_everything(all) => Some(inner),
        _ => None,
    }
}

fn is_one_event(flow: &Flow) -> bool {
    match flow.kind() {
        Kind::Union(options) => {
            options.iter().all(|option| matches!(option.kind(), Kind::Events(_)))
        }
        kind => matches!(kind, Kind::Events(_)),
    }
}
