//! A model and a follower as a counter system, whose goal is that the follower accepts.
//!
//! Its variables are the model's integers, and all else is in the location. An endless path is ruled out by
//! counting: if no path meets all the follower's conditions more than so many times, none meets them for
//! ever (Claessen and Sörensson, 2012).

use super::cases::{Case, renumbered};
use super::model::{Model, Predicate, next, now};
use super::states::Values;
use crate::arith::{
    GOAL, Location, Polyhedron, START, Stretch, System, Transition, Variable as Slot,
    substitute_equalities,
};
use crate::automaton::{Follower, Marks, NOTHING_MET, State};
use crate::base::{Budget, Letter, Limit, OrderedMap, OrderedSet, joined};

/// Where the follower is, before it reads the state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Watch {
    state: State,
    unmet: Marks,
    rounds: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    /// Those of the Booleans and the enumerations.
    values: Vec<Option<i128>>,
    watch: Watch,
}

pub(crate) struct Symbolic<'a, F> {
    model: &'a Model,
    propositions: &'a [Predicate],
    follower: F,
    most_rounds: u32,
    integers: Vec<usize>,
    /// The first two stand for the start and the goal.
    places: OrderedSet<Result<Place, Location>>,
    /// Each with whether it reaches the goal only by having counted too many rounds.
    listed: OrderedMap<Location, Vec<(Transition, bool)>>,
    pub budget: Budget,
}

/// States in a row. The same steps then come so many times more, before the next block.
pub(crate) struct Block {
    pub states: Vec<Values>,
    pub skipped: u64,
}

/// A stretch that is taken more often than this shows only its first rounds and its last.
const MOST_UNROLLED: i128 = 1000;

impl<'a, F: Follower> Symbolic<'a, F> {
    pub fn new(
        model: &'a Model,
        propositions: &'a [Predicate],
        follower: F,
        most_rounds: u32,
        budget: Budget,
    ) -> Self {
        let integers = (0..model.variables.len())
            .filter(|&variable| model.variables[variable].is_integer())
            .collect();
        let places = OrderedSet::from_iter([Err(START), Err(GOAL)]);
        Self {
            model,
            propositions,
            follower,
            most_rounds,
            integers,
            places,
            listed: OrderedMap::default(),
            budget,
        }
    }

    /// Those that some step of the model leads to.
    pub fn locations(&self) -> OrderedSet<Location> {
        let steps = self
            .listed
            .iter()
            .filter(|(source, _)| **source != START)
            .flat_map(|(_, listed)| listed);
        steps.map(|(transition, _)| transition.target).filter(|&target| target != GOAL).collect()
    }

    pub fn integer_names(&self) -> Vec<String> {
        self.integers.iter().map(|&variable| self.model.variables[variable].name.clone()).collect()
    }

    /// Where these lie among `all`, as in `where mode = On`.
    pub fn describe(&self, locations: &[Location], all: &[Location]) -> String {
        let value = |location: &Location, variable: usize| {
            self.places[*location].as_ref().ok()?.values[variable]
        };
        let common = (0..self.model.variables.len()).filter_map(|variable| {
            let first = value(locations.first()?, variable)?;
            locations
                .iter()
                .all(|location| value(location, variable) == Some(first))
                .then_some((variable, first))
        });
        let common = Vec::from_iter(common);
        let fitting = all.iter().filter(|location| {
            common.iter().all(|&(variable, own)| value(location, variable) == Some(own))
        });
        let shown = common
            .iter()
            .map(|&(variable, own)| (&self.model.variables[variable], own))
            .map(|(variable, own)| format!("{} = {}", variable.name, variable.show(own)));
        match (fitting.count() == locations.len(), joined(shown, " and ")) {
            (true, shown) => format!("where {shown}"),
            (false, shown) if shown.is_empty() => "in some states".into(),
            (false, shown) => format!("in some states where {shown}"),
        }
    }

    fn transition(
        &mut self,
        source: Location,
        step: &Case,
        guard: &Polyhedron,
        watch: Option<Watch>,
    ) -> Result<Transition, Limit> {
        let mut rest = [&step.rest[..], guard].concat();
        let mut update = step.next_values(
            self.integers.iter().filter(|_| watch.is_some()).map(|&variable| next(variable)),
        );
        substitute_equalities(&mut rest, &mut update, |slot| slot % 2 == 1)?;
        let own: Vec<Slot> = self
            .integers
            .iter()
            .filter(|_| source != START)
            .map(|&variable| now(variable))
            .collect();
        let (guard, update, all) = renumbered(&rest, &update, &own)?;
        let finite = |(at, variable): (usize, &super::Variable)| {
            step.known[next(at)].filter(|_| !variable.is_integer())
        };
        let place = watch.map(|watch| Place {
            values: self.model.variables.iter().enumerate().map(finite).collect(),
            watch,
        });
        Ok(Transition {
            target: self.places.insert_full(place.ok_or(GOAL)).0,
            inputs: all - own.len(),
            guard,
            update,
        })
    }

    /// The parts of a case in which the propositions have each of their values.
    fn letters(&mut self, case: Case) -> Result<Vec<(Case, Letter)>, Limit> {
        let mut parts = vec![(case, Letter(0))];
        for (bit, proposition) in self.propositions.iter().enumerate() {
            for (case, letter) in std::mem::take(&mut parts) {
                for (value, predicate) in
                    [proposition.clone().negated(), proposition.clone()].iter().enumerate()
                {
                    let mut cases = Vec::new();
                    self.model.narrow(
                        predicate,
                        case.clone(),
                        &|_| false,
                        &mut cases,
                        &mut self.budget,
                    )?;
                    parts.extend(
                        cases
                            .into_iter()
                            .map(|case| (case, Letter(letter.0 | (value as u32) << bit))),
                    );
                }
            }
        }
        Ok(parts)
    }

    fn leaving(
        &mut self,
        source: Location,
        Place { values, watch }: Place,
    ) -> Result<Vec<(Transition, bool)>, Limit> {
        let here = self.model.case(
            values
                .iter()
                .enumerate()
                .filter_map(|(variable, value)| Some((now(variable), (*value)?))),
        );
        let (mut listed, mut onward) =
            (Vec::new(), OrderedMap::<Watch, Vec<Polyhedron>>::default());
        let mut unbroken = 0;
        for (case, letter) in self.letters(here.clone())? {
            let targets = self.follower.after(watch.state, letter, &mut self.budget)?.to_vec();
            if targets.iter().any(|&(_, state)| self.follower.accepts(state, false)) {
                listed.push((self.transition(source, &case, &Vec::new(), None)?, false));
                continue;
            } else if targets.iter().any(|&(_, state)| self.follower.accepts(state, true)) {
                for stuck in self.model.dead_ends(case.clone(), &mut self.budget)? {
                    listed.push((self.transition(source, &stuck, &Vec::new(), None)?, false));
                }
            }
            unbroken += 1;
            for (unmet, state) in targets {
                let watch = match watch.unmet & unmet {
                    0 => Watch { state, unmet: NOTHING_MET, rounds: watch.rounds + 1 },
                    unmet => Watch { state, unmet, ..watch },
                };
                match watch.rounds > self.most_rounds {
                    true => listed.push((self.transition(source, &case, &Vec::new(), None)?, true)),
                    false => onward.entry(watch).or_default().push(case.rest.clone()),
                }
            }
        }
        let steps = self.model.steps(here, &mut self.budget)?;
        for (watch, guards) in onward {
            // What comes after the goal is reached does not matter, so a guard that only keeps clear of it can go.
            let guards = if guards.len() == unbroken { vec![Polyhedron::new()] } else { guards };
            for (guard, step) in
                guards.iter().flat_map(|guard| steps.iter().map(move |step| (guard, step)))
            {
                listed.push((self.transition(source, step, guard, Some(watch))?, false));
            }
        }
        Ok(listed)
    }

    /// The states of a run to the goal; `None` if it only counts too many rounds.
    pub fn states_of(&self, run: &[Stretch]) -> Result<Option<Vec<Block>>, Limit> {
        let (mut blocks, mut point) = (Vec::<Block>::new(), Vec::new());
        for Stretch { transitions, times, end } in run {
            let mut round = 0;
            while round < *times {
                let (before, mut block) = (point.clone(), Block { states: Vec::new(), skipped: 0 });
                for (source, at) in transitions {
                    let (transition, is_by_counting) = &self.listed[source][*at];
                    if *is_by_counting {
                        return Ok(None);
                    }
                    point = if transition.inputs > 0 {
                        end.clone()
                    } else {
                        transition.after(&point)?
                    };
                    let Ok(place) = &self.places[transition.target] else { continue };
                    let mut integers = point.iter().copied();
                    let values = place.values.iter().map(|value| {
                        value
                            .or_else(|| integers.next())
                            .and_then(|value| i64::try_from(value).ok())
                    });
                    block.states.push(values.collect::<Option<_>>().ok_or(Limit::Overflow)?);
                }
                round += 1;
                // By now each round adds the same, and a guard that holds of two rounds holds of those between.
                if round == 3 && *times > MOST_UNROLLED {
                    point = end
                        .iter()
                        .zip(&point)
                        .zip(before)
                        .map(|((end, after), before)| end - 2 * (after - before))
                        .collect();
                    (block.skipped, round) =
                        ((times - 5).try_into().map_err(|_| Limit::Length)?, times - 2);
                }
                blocks.push(block);
            }
        }
        Ok(Some(blocks))
    }
}

impl<F: Follower> System for Symbolic<'_, F> {
    fn transitions(&mut self, source: Location) -> Result<Vec<Transition>, Limit> {
        let listed = match self.places[source].clone() {
            Ok(place) => self.leaving(source, place)?,
            Err(_) => {
                let (firsts, mut listed) =
                    (self.model.beginnings(self.model.case([]), &mut self.budget)?, Vec::new());
                for state in self.follower.starts() {
                    let watch = Some(Watch { state, unmet: NOTHING_MET, rounds: 0 });
                    for first in &firsts {
                        listed.push((self.transition(source, first, &Vec::new(), watch)?, false));
                    }
                }
                listed
            }
        };
        Ok(self.listed.entry(source).or_insert(listed).iter().map(|each| each.0.clone()).collect())
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }
}
