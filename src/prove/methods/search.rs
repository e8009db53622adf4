//! The plain search of the product, breadth first. It decides every finite question if it is given
//! time, and its witnesses are shortest.

use crate::automaton::{
    Antichain, Automaton, Difference, Edges, Label, On, Pruning, Subset, Subsets, Unseen, Watching,
    inherit_resources,
};
use crate::base::{Id, Interner, Letter, Limit, Map};
use crate::flow::{Effort, Flow, Stepper, Term, View};
use crate::logic::{Invariant, Observer, Valuation};
use crate::prove::finding::{Attempt, finding, step_in};
use crate::prove::question::{Ending, Question};

/// One search serves all the questions, so that its witness is the shortest against any of them.
/// They have the same relation.
pub(in crate::prove) fn words(questions: &[Question], effort: &mut Effort) -> Attempt {
    words_within(questions, None, effort)
}

/// With `most`, only among the words in which the left side has at most so many copies open.
pub(super) fn words_within(
    questions: &[Question],
    most: Option<u64>,
    effort: &mut Effort,
) -> Attempt {
    if let Some(overlaps) = questions.iter().map(Question::overlap).collect::<Option<Vec<_>>>() {
        return effort.with_terms(
            &overlaps.iter().collect::<Vec<_>>(),
            View::Words,
            |effort, stepper, starts| {
                let few = Few(Unseen::default(), |own: &&mut Stepper, &term: &Term| {
                    is_crowded(own, term, most)
                });
                Ok(finding(effort.search(&mut *stepper, few, starts)?, step_in(stepper)))
            },
        );
    }
    let flows: Vec<&Flow> =
        questions.iter().flat_map(|question| [&question.left, &question.right]).collect();
    effort.with_terms(&flows, View::Words, |effort, stepper, terms| {
        let mut subsets = Subsets::new(&mut *stepper, Watching::Events);
        let starts = terms
            .chunks(2)
            .map(|sides| Ok((sides[0], subsets.subset([sides[1]])?)))
            .collect::<Result<_, _>>()?;
        let few =
            Few(Antichain::default(), |own: &Difference<&mut Stepper>, &(left, _): &(Term, _)| {
                is_crowded(own.subsets.inner, left, most)
            });
        Ok(finding(effort.search(Difference::new(subsets), few, starts)?, step_in(stepper)))
    })
}

pub(in crate::prove) fn runs(flow: &Flow, ending: Ending, effort: &mut Effort) -> Attempt {
    runs_within(flow, ending, None, effort)
}

pub(super) fn runs_within(
    flow: &Flow,
    ending: Ending,
    most: Option<u64>,
    effort: &mut Effort,
) -> Attempt {
    effort.with_terms(&[flow], View::Steps, |effort, stepper, terms| {
        let mut subsets = Subsets::new(&mut *stepper, Watching::Steps);
        let start = subsets.subset(terms)?;
        let few =
            Few(Unseen::default(), |BadEnds { subsets, .. }: &BadEnds, &subset: &Subset<Term>| {
                most.is_some()
                    && subsets
                        .members(subset)
                        .iter()
                        .all(|&term| is_crowded(subsets.inner, term, most))
            });
        Ok(finding(effort.search(BadEnds { subsets, ending }, few, vec![start])?, step_in(stepper)))
    })
}

/// For an invariant whose observer is too large to list in advance.
pub(in crate::prove) fn observed(
    flow: &Flow,
    invariant: &Invariant,
    most: Option<u64>,
    effort: &mut Effort,
) -> Attempt {
    effort.with_stepper(&[flow], &invariant.event_sets(), |effort, stepper| {
        let start = (stepper.lower(&[flow], View::Runs)?[0], Some(Id::at(0)));
        let observer = Observer::new(invariant, &stepper.alphabet);
        let valuations = Interner::starting_with([observer.start()]);
        let observed = Observed { stepper, observer, valuations, successors: Map::default() };
        let few = Few(Unseen::default(), |own: &Observed, &(term, _): &(Term, _)| {
            is_crowded(own.stepper, term, most)
        });
        Ok(finding(effort.search(observed, few, vec![start])?, step_in(stepper)))
    })
}

/// A choice is made only by a step, so a run leads to a subset of states. The run has ended badly
/// only if every one of them has.
struct BadEnds<'a> {
    subsets: Subsets<&'a mut Stepper>,
    ending: Ending,
}

impl Automaton for BadEnds<'_> {
    type State = Subset<Term>;

    fn edges(
        &mut self,
        from: &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        self.subsets.edges(from, on, out)
    }

    fn is_final(&mut self, subset: &Self::State) -> Result<bool, Limit> {
        for term in self.subsets.members(*subset).to_vec() {
            let stepper = &mut *self.subsets.inner;
            let is_sound = match self.ending {
                Ending::Stuck => stepper.is_final(&term)? || stepper.can_move(term)?,
                Ending::Doomed => stepper.has_word(term)?,
            };
            if is_sound {
                return Ok(false);
            }
        }
        Ok(true)
    }

    inherit_resources!(subsets);
}

/// A flow beside the observer of an invariant. The observer's state is `None` once it is broken.
struct Observed<'a> {
    stepper: &'a mut Stepper,
    observer: Observer<'a>,
    valuations: Interner<Valuation>,
    successors: Map<(Id<Valuation>, Letter), Option<Id<Valuation>>>,
}

impl Automaton for Observed<'_> {
    type State = (Term, Option<Id<Valuation>>);

    fn edges(
        &mut self,
        &(term, valuation): &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        let Some(valuation) = valuation else { return Ok(()) };
        let mut edges = Vec::new();
        self.stepper.edges(&term, on, &mut edges)?;
        for (label, term) in edges {
            let known = self.successors.len();
            let next = match label {
                Label::Silent(_) => Some(valuation),
                Label::Event(letter) => {
                    *self.successors.entry((valuation, letter)).or_insert_with(|| {
                        let mut next = self.valuations[valuation].clone();
                        self.observer.step(&mut next, letter).then(|| self.valuations.intern(next))
                    })
                }
            };
            self.stepper.budget.spend((self.successors.len() - known) * self.observer.cost())?;
            out.push((label, (term, next)));
        }
        self.stepper.outside_memory = 2 * self.valuations.memory() + 32 * self.successors.len();
        Ok(())
    }

    fn is_final(&mut self, (_, valuation): &Self::State) -> Result<bool, Limit> {
        Ok(valuation.is_none())
    }

    inherit_resources!(stepper);
}

/// A pruning that also passes over the states that `is_crowded`.
struct Few<P, F>(P, F);

impl<A: Automaton, P: Pruning<A>, F: Fn(&A, &A::State) -> bool> Pruning<A> for Few<P, F> {
    fn admit(&mut self, automaton: &mut A, state: &A::State) -> bool {
        !self.1(automaton, state) && self.0.admit(automaton, state)
    }

    fn memory(&self) -> usize {
        self.0.memory()
    }
}

fn is_crowded(stepper: &Stepper, term: Term, most: Option<u64>) -> bool {
    most.is_some_and(|most| stepper.open_copies(term) > most)
}
