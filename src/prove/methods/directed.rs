//! Searches that head for a witness, and do not wait to clear the shorter words.
//!
//! Once the right side has no run left, any way for the left side to finish is a witness, and its
//! structure gives one with no search. So these look for the place where the right side gives out:
//! close to the start, far from finishing (where pools and buffers fill), and near to finishing.

use crate::automaton::{
    Antichain, Automaton, Difference, Edges, On, Outcome, Pruning, Search, Subset, Subsets, Unseen,
    Watching, inherit_resources,
};
use crate::base::Limit;
use crate::flow::{Effort, Flow, Stepper, Term, View};
use crate::prove::finding::{Attempt, Finding, finding, step_in};
use crate::prove::question::Question;

#[derive(Clone, Copy)]
enum Order {
    Shallowest,
    Farthest,
    Nearest,
}

impl Order {
    fn search<A: Automaton, P: Pruning<A>>(
        self,
        search: &mut Search<A, P>,
        distance: impl Fn(&mut A, &A::State) -> u64,
    ) -> Outcome {
        match self {
            Self::Shallowest => search.run(),
            Self::Farthest => search.run_by(distance),
            Self::Nearest => {
                search.run_by(|automaton, state| u64::MAX - distance(automaton, state))
            }
        }
    }
}

pub(in crate::prove) fn words(question: &Question, effort: &mut Effort) -> Attempt {
    let overlap = question.overlap();
    let orders: &[Order] = if overlap.is_some() {
        &[Order::Nearest, Order::Farthest]
    } else {
        &[Order::Shallowest, Order::Farthest, Order::Nearest]
    };
    let share = effort.left / orders.len() as u64;
    for &order in orders {
        let attempt = |effort: &mut Effort| match &overlap {
            Some(overlap) => any_word(overlap, order, effort),
            None => escape(question, order, effort),
        };
        if let Some(found) = effort.at_most(share, attempt)? {
            return Ok(found.perhaps_not_shortest());
        }
    }
    Err(Limit::Unbounded)
}

fn any_word(flow: &Flow, order: Order, effort: &mut Effort) -> Attempt {
    effort.with_terms(&[flow], View::Words, |effort, stepper, starts| {
        let mut search = Search::new(&mut *stepper, Unseen::default(), starts);
        let outcome = order.search(&mut search, |stepper, &term| stepper.distance(term));
        let path = effort.path_of(outcome, search.visited())?;
        Ok(finding(path, step_in(stepper)))
    })
}

fn escape(question: &Question, order: Order, effort: &mut Effort) -> Attempt {
    effort.with_terms(&[&question.left, &question.right], View::Words, |effort, stepper, sides| {
        let mut subsets = Subsets::new(&mut *stepper, Watching::Events);
        let start = (sides[0], subsets.subset([sides[1]])?);
        let mut search = Search::new(
            Escapes { difference: Difference::new(subsets) },
            Antichain::default(),
            vec![start],
        );
        let outcome = order.search(&mut search, |escapes, (left, _)| {
            escapes.difference.subsets.inner.distance(*left)
        });
        let (path, goal) =
            (effort.path_of(outcome, search.visited())?, search.goal().map(|goal| goal.0));
        let found = finding(path, step_in(stepper));
        let (Finding::Fails(found), Some(left)) = (found, goal) else { return Ok(Finding::Holds) };
        let mut word = found.word;
        stepper.complete(left, &mut word)?;
        Ok(Finding::of_word(word))
    })
}

/// A [`Difference`] that is also final where the right side is out and the left can finish.
struct Escapes<'a> {
    difference: Difference<&'a mut Stepper>,
}

impl Automaton for Escapes<'_> {
    type State = (Term, Subset<Term>);

    fn edges(
        &mut self,
        from: &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        self.difference.edges(from, on, out)
    }

    fn is_final(&mut self, state @ (left, right): &Self::State) -> Result<bool, Limit> {
        match self.difference.subsets.members(*right) {
            [] => self.difference.subsets.inner.has_word(*left),
            _ => self.difference.is_final(state),
        }
    }

    inherit_resources!(difference);
}

impl<'a> Pruning<Escapes<'a>> for Antichain<Term> {
    fn admit(&mut self, escapes: &mut Escapes<'a>, state: &(Term, Subset<Term>)) -> bool {
        self.admit(&mut escapes.difference, state)
    }

    fn memory(&self) -> usize {
        self.bytes()
    }
}
