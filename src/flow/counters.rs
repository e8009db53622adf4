//! What the counters of a shape count, and what a person would call them.

use super::stepper::Stepper;
use super::term::{Loop, Node, Term, Terms, Wrapper};
use super::tree::{Flow, Kind};
use crate::arith::Linear;
use crate::base::{Id, Limit, OrderedMap, descend};
use crate::counter::Count;

/// A name shows no more of a term than this.
const DEEPEST: usize = 10;

#[derive(Clone, Copy)]
pub(crate) enum Counted {
    Rounds(Id<Loop>),
    Started(Id<Loop>),
    /// The copies in one state, and whether they have no other.
    Open(Id<Loop>, Term, bool),
}

impl Stepper {
    /// In the order of their numbers.
    pub fn counters_of(&self, shape: Term) -> Vec<Counted> {
        let (mut found, mut pending) = (OrderedMap::default(), vec![shape]);
        let mut note = |count, counted| {
            if let Count::Counter { index, .. } = count {
                found.insert(index, counted);
            }
        };
        while let Some(term) = pending.pop() {
            match self.terms.node(term) {
                _ if self.terms.peak(term) != Terms::SYMBOLIC => {}
                Node::Repeat(of, rounds) => note(*rounds, Counted::Rounds(*of)),
                Node::Copies(copies) => {
                    note(copies.started, Counted::Started(copies.of));
                    for &(state, count) in &copies.members {
                        note(count, Counted::Open(copies.of, state, copies.members.len() == 1));
                    }
                }
                node => pending.extend(node.children()),
            }
        }
        found.sort_unstable_keys();
        found.into_values().collect()
    }

    /// How many copies of closures are open in a term with no counters.
    pub fn open_copies(&self, term: Term) -> u64 {
        let within = |term| descend(|| self.open_copies(term));
        match self.terms.node(term) {
            _ if self.terms.is_permanent(term) => 0,
            Node::Copies(copies) => {
                let own = u64::from(self.terms.loops[copies.of].bounds.max.is_none());
                let members = copies.members.iter();
                members.map(|&(state, count)| count.value(&[]) * (own + within(state))).sum()
            }
            Node::Choice(options) => options.iter().copied().map(within).min().unwrap_or(0),
            node => node.children().into_iter().map(within).sum(),
        }
    }

    /// A guess at the moves that a shape needs to finish, by its counters.
    pub fn work_left(&mut self, shape: Term) -> Result<Linear, Limit> {
        self.spend(1)?;
        // A loop that may stop early need not, so this is never negative.
        let owed = |stepper: &Self, of: Id<Loop>, done: Count| {
            let Loop { body, bounds, .. } = stepper.terms.loops[of];
            let all = Linear::number(bounds.max.unwrap_or(bounds.min).into());
            (bounds.min > 0).then(|| all.minus(&done.form()).map(|times| (body, times))).transpose()
        };
        let parts: Vec<(Term, Linear)> = match self.terms.node(shape).clone() {
            Node::Repeat(of, rounds) => owed(self, of, rounds)?.into_iter().collect(),
            Node::Copies(copies) => {
                let open = copies.members.iter().map(|&(state, count)| (state, count.form()));
                open.chain(owed(self, copies.of, copies.started)?).collect()
            }
            node => {
                let own =
                    Linear::number((node.children().is_empty() && shape != Terms::DONE).into());
                let mut parts = node.children().into_iter();
                return parts.try_fold(own, |all, part| {
                    all.combined(1, &descend(|| self.work_left(part))?, 1)
                });
            }
        };
        parts.iter().try_fold(Linear::default(), |all, (part, times)| {
            all.combined(1, times, descend(|| self.work_left(*part))?.plus(1)?.constant)
        })
    }

    pub fn name_of(&self, counted: Counted) -> String {
        let text = |term| self.recalled(term, DEEPEST).sketch_as_operand();
        let body = |of: Id<Loop>| text(self.terms.loops[of].body);
        match counted {
            Counted::Rounds(of) => format!("rounds of {}", body(of)),
            Counted::Started(of) => format!("copies of {} started", body(of)),
            Counted::Open(of, _, true) => format!("copies of {} open", body(of)),
            Counted::Open(_, state, false) => format!("copies with {} to go", text(state)),
        }
    }

    /// A flow that reads like `term`. It need not mean the same.
    fn recalled(&self, term: Term, depth: usize) -> Flow {
        let named = |name: &str| Flow::new(Kind::Named(name.into(), Flow::empty()));
        let Some(depth) = depth.checked_sub(1) else { return named("…") };
        let flow = |term| self.recalled(term, depth);
        let letters = |letters| Flow::one_of(self.alphabet.event_set(letters));
        match self.terms.node(term) {
            Node::Stop => Flow::nothing(),
            Node::Done => Flow::empty(),
            Node::Letter(letter) => letters(&[*letter].into_iter().collect()),
            Node::Class(class) => letters(&self.terms.classes[*class]),
            Node::Act(action) => named(&self.describe_action(*action)),
            Node::Call(_) | Node::Explicit(..) => named(self.state_name(term).unwrap_or("…")),
            Node::Sequence(head, tail) => {
                let parts = [flow(*head), flow(*tail)].map(|part| match part.kind() {
                    Kind::Sequence(inner) => inner.clone(),
                    _ => vec![part],
                });
                Flow::sequence(parts.concat())
            }
            Node::Choice(options) => match **options {
                [Terms::DONE, only] => flow(only).repeat(0..=1),
                _ => Flow::new(Kind::Union(options.iter().take(3).copied().map(flow).collect())),
            },
            Node::Parallel(left, right, wiring) => {
                let kind =
                    if self.terms.wirings[*wiring].is_joint { Kind::Sync } else { Kind::Shuffle };
                Flow::new(kind(vec![flow(*left), flow(*right)]))
            }
            Node::Repeat(of, rounds) => {
                let Loop { body, mut bounds, .. } = self.terms.loops[*of];
                let done = if let Count::Number(done) = *rounds { done } else { 0 };
                bounds.min = bounds.min.saturating_sub(done);
                bounds.max = bounds.max.map(|max| max - done);
                Flow::new(Kind::Repeat(flow(body), bounds))
            }
            Node::Copies(copies) => {
                let Loop { body, bounds, .. } = self.terms.loops[copies.of];
                Flow::new(Kind::Copies(flow(body), bounds))
            }
            Node::Wrapped(Wrapper::Section { lock, .. }, inner) => {
                flow(*inner).locked(self.resource_name(*lock).clone())
            }
            Node::Wrapped(Wrapper::Complement, inner) => !flow(*inner),
            Node::Wrapped(_, inner) => flow(*inner),
        }
    }
}
