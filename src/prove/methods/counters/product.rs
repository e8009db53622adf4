//! A question as a counter system: a leader that makes any move, a follower, and an observer.
//!
//! The variables are the leader's counters, then the follower's, then the observer's sums.

use std::ops::Range;

use bit_set::BitSet;

use super::follower::{Follower, OPENING, Strategy};
use crate::arith::{GOAL, Linear, Location, Polyhedron, START, Stretch, System, Transition};
use crate::automaton::{Label, On};
use crate::base::{Budget, Limit, Map, OrderedSet};
use crate::counter::{Count, Edge, Guard, Update};
use crate::flow::{Stepper, Term};
use crate::logic::{Observer, SymbolicStep, Valuation};
use crate::prove::methods::control::Control;

/// When the goal is reached.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    /// The leader is finished, and the follower is not.
    Escape,
    /// Never: the question is about the states themselves.
    None,
    /// The invariant is false.
    Violation(&'a Observer<'a>),
}

/// The leader's shape comes first in the control.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub control: Control,
    fluents: BitSet,
}

pub(super) struct Product<'a> {
    pub stepper: &'a mut Stepper,
    pub follower: Follower,
    pub goal: Goal<'a>,
    starts: Vec<Term>,
    places: OrderedSet<Place>,
    /// For each location that is listed, the step that each transition takes.
    steps: Map<Location, Vec<Option<Label>>>,
}

const FIRST_PLACE: Location = 2;

impl<'a> Product<'a> {
    /// `starts` has the leader, and then the follower if there is one.
    pub fn new(
        stepper: &'a mut Stepper,
        starts: &[Term],
        follower: Follower,
        goal: Goal<'a>,
    ) -> Self {
        let (places, steps) = Default::default();
        Self { stepper, follower, goal, starts: starts.to_vec(), places, steps }
    }

    pub fn alone(stepper: &'a mut Stepper, leader: Term, goal: Goal<'a>) -> Self {
        Self::new(stepper, &[leader], Follower::new(Strategy::Cap(0), true), goal)
    }

    pub fn place(&self, location: Location) -> Option<&Place> {
        self.places.get_index(location.checked_sub(FIRST_PLACE)?)
    }

    /// Those that have a place, so far.
    pub fn locations(&self) -> Range<Location> {
        FIRST_PLACE..FIRST_PLACE + self.places.len()
    }

    /// The steps of each stretch, and how many times it is taken.
    pub fn labels(&self, run: &[Stretch]) -> Result<Vec<(Vec<Label>, u64)>, Limit> {
        let blocks = run.iter().map(|Stretch { transitions, times, .. }| {
            let labels = transitions.iter().filter_map(|&(source, at)| self.steps[&source][at]);
            Ok((labels.collect(), u64::try_from(*times).map_err(|_| Limit::Length)?))
        });
        blocks.collect()
    }

    fn first_transition(&mut self) -> Result<Transition, Limit> {
        let mut images = Vec::new();
        for (&start, opening) in self.starts.iter().zip([OPENING, self.follower.opening()]) {
            images.push(self.stepper.split(start, opening)?);
        }
        let Valuation { fluents, sums } = match self.goal {
            Goal::Violation(observer) => observer.start(),
            _ => Valuation::default(),
        };
        let sums: Vec<Linear> = sums.into_iter().map(Linear::number).collect();
        self.transition(&Guard::default(), images, fluents, &sums)
    }

    fn transition(
        &mut self,
        guard: &Guard,
        images: Vec<(Term, Update)>,
        fluents: BitSet,
        sums: &[Linear],
    ) -> Result<Transition, Limit> {
        let (control, update) = Control::joined(self.stepper, images, 1);
        Ok(Transition {
            target: FIRST_PLACE + self.places.insert_full(Place { control, fluents }).0,
            update: update.into_iter().map(Count::form).chain(sums.iter().cloned()).collect(),
            ..to_goal(guard)?
        })
    }

    fn transitions_from(
        &mut self,
        place: &Place,
    ) -> Result<Vec<(Option<Label>, Transition)>, Limit> {
        let control = &place.control;
        let positions = self.follower.positions(self.stepper, control)?;
        let moves = control.edges(self.stepper, ..1, On::Any, OPENING)?;
        let mut transitions = Vec::new();
        if let Goal::Escape = self.goal {
            for guard in self.escapes(control, &positions)? {
                transitions.push((None, to_goal(&guard)?));
            }
        }
        for same in moves.chunk_by(|a, b| a.label == b.label) {
            let label = same[0].label;
            let answers = match label {
                Label::Silent(_) if !self.follower.watches_steps => {
                    vec![(Guard::default(), control.unmoved(label).skip(1).collect())]
                }
                _ => self.follower.answers(self.stepper, &positions, label)?,
            };
            let (fluents, sums, failures) = self.observe(place, label)?;
            for step in same {
                for (case, kept) in &answers {
                    let Some(guard) = step.guard.and(case) else { continue };
                    let images =
                        [step].into_iter().chain(kept).map(|e| (e.target, e.update.clone()));
                    let next = self.transition(&guard, images.collect(), fluents.clone(), &sums)?;
                    self.stepper.spend(1 + next.update.len())?;
                    transitions.push((Some(label), next));
                }
                for failure in &failures {
                    let mut broken = to_goal(&step.guard)?;
                    broken.guard.extend(failure.iter().cloned());
                    transitions.push((Some(label), broken));
                }
            }
        }
        Ok(transitions)
    }

    /// The guards under which the leader is finished and the follower is not.
    fn escapes(
        &mut self,
        control: &Control,
        positions: &[Edge<Term>],
    ) -> Result<Vec<Guard>, Limit> {
        let mut ends = Vec::from_iter(self.stepper.shape_finish(control.0[0].0)?);
        for way in positions {
            let finish = self.stepper.shape_finish(way.target)?;
            let Some(excuse) = finish.and_then(|end| way.guard_before(&end)) else { continue };
            let parts = ends.len() * (1 + excuse.tests().len());
            self.stepper.spend(parts)?;
            self.stepper.budget.hold(1000 * parts)?;
            ends = ends.iter().flat_map(|end| end.outside(&excuse)).collect();
        }
        Ok(ends)
    }

    /// Where the leader or the follower can move or finish.
    pub fn signs_of_life(&mut self, location: Location) -> Result<Vec<Polyhedron>, Limit> {
        let Some(Place { control, .. }) = self.place(location).cloned() else {
            return Ok(vec![Polyhedron::new()]);
        };
        let mut guards: Vec<Guard> =
            control.finishes(self.stepper)?.into_iter().flatten().collect();
        guards.extend(
            control.edges(self.stepper, .., On::Any, OPENING)?.into_iter().map(|edge| edge.guard),
        );
        guards.sort_by_key(|guard| guard.tests().len());
        guards.iter().map(|guard| guard.constraints(Linear::variable)).collect()
    }

    /// There is more to do at the start than anywhere else.
    pub fn work_left(&mut self, location: Location) -> Result<Linear, Limit> {
        let leader = self.place(location).map(|place| place.control.0[0].0);
        leader.map_or(Ok(Linear::number(1 << 120)), |shape| self.stepper.work_left(shape))
    }

    /// The fluents and the sums after a step, and where the invariant is then false.
    fn observe(&mut self, place: &Place, label: Label) -> Result<Observation, Limit> {
        let Goal::Violation(observer) = self.goal else { return Ok(Default::default()) };
        let mut valuation = Valuation { fluents: place.fluents.clone(), ..observer.start() };
        label.letter().map(|letter| observer.step(&mut valuation, letter));
        let sums: Vec<Linear> = (place.control.counters()..)
            .zip(&valuation.sums)
            .map(|(variable, &added)| Linear::variable(variable).with_constant(added))
            .collect();
        let failures = match label.letter() {
            None => Vec::new(),
            Some(letter) => SymbolicStep { observer, letter, valuation: &valuation, sums: &sums }
                .failures(&mut self.stepper.budget)?,
        };
        Ok((valuation.fluents, sums, failures))
    }
}

type Observation = (BitSet, Vec<Linear>, Vec<Polyhedron>);

fn to_goal(guard: &Guard) -> Result<Transition, Limit> {
    let guard = guard.constraints(Linear::variable)?;
    Ok(Transition { target: GOAL, inputs: 0, guard, update: Vec::new() })
}

impl System for Product<'_> {
    fn transitions(&mut self, source: Location) -> Result<Vec<Transition>, Limit> {
        let labelled = match self.place(source).cloned() {
            Some(place) => self.transitions_from(&place)?,
            None if source == START => vec![(None, self.first_transition()?)],
            None => Vec::new(),
        };
        self.steps.insert(source, labelled.iter().map(|(label, _)| *label).collect());
        Ok(labelled.into_iter().map(|(_, transition)| transition).collect())
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.stepper.budget
    }
}
