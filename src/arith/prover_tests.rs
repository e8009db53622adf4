//! The prover, against listing the states of random systems.

use std::collections::BTreeSet;

use quickcheck::{Arbitrary, Gen};

use super::constraint::contains;
use super::facts::Facts;
use super::invariant::Invariant;
use super::invariant::Region;
use super::linear::Point;
use super::system::Graph;
use super::{
    Constraint, GOAL, Linear, Location, Outcome, Proof, START, Stretch, System, Transition,
    avoids_goal,
};
use crate::base::{Budget, Limit, Limits};
use crate::reference::check_property;
use crate::reference::generate::{below, pick};

#[derive(Clone, Debug)]
struct Listed(Vec<Vec<Transition>>, Budget);

impl Listed {
    fn new(transitions: Vec<Vec<Transition>>) -> Self {
        let mut budget = Budget::new(Limits::default());
        budget.set_horizon(Some(300_000));
        Self(transitions, budget)
    }
}

impl System for Listed {
    fn transitions(&mut self, source: Location) -> Result<Vec<Transition>, Limit> {
        Ok(self.0[source].clone())
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.1
    }
}

fn form(factors: &[i128], constant: i128) -> Linear {
    Linear::of(factors.iter().copied()).with_constant(constant)
}

/// Two locations with two variables. The input of a transition, if it has one, is 0, 1 or 2.
impl Arbitrary for Listed {
    fn arbitrary(g: &mut Gen) -> Self {
        let test = |g: &mut Gen| {
            let factors = pick(g, &[[1, 0], [0, 1], [-1, 0], [1, -1], [-1, 1], [1, 1], [2, -1]]);
            let kind =
                pick(g, &[Constraint::zero, Constraint::non_negative, Constraint::non_negative]);
            kind(form(&factors, pick(g, &[0, 0, -1, -1, 2, -3, -40, 45])))
        };
        let step = |g: &mut Gen| {
            let inputs = usize::from(below(g, 6) == 0);
            let mut guard: Vec<Constraint> = (0..below(g, 3)).map(|_| test(g)).collect();
            let range = [form(&[0, 0, 1], 0), form(&[0, 0, -1], 2)].map(Constraint::non_negative);
            guard.extend(range.into_iter().filter(|_| inputs == 1));
            let update = [[1, 0], [0, 1]].map(|own| {
                let [x, y] = pick(g, &[own, own, own, own, own, own, [0, 0], [1, 1]]);
                form(&[x, y, inputs as i128], pick(g, &[0, 0, 1, 1, -1, 2]))
            });
            Transition { target: 2 + below(g, 2), inputs, guard, update: update.into() }
        };
        let first =
            Transition { target: 2, inputs: 0, guard: vec![], update: vec![Linear::default(); 2] };
        let last =
            Transition { target: GOAL, inputs: 0, guard: vec![test(g), test(g)], update: vec![] };
        Self::new(vec![
            vec![first],
            vec![],
            vec![step(g), step(g), step(g)],
            vec![step(g), step(g), last],
        ])
    }
}

type State = (Location, Point);

fn successors(transition: &Transition, point: &[i128]) -> Vec<State> {
    let chosen = (0..1 + 2 * transition.inputs as i128).map(|input| [point, &[input]].concat());
    let enabled = chosen.filter(|point| contains(&transition.guard, point) == Ok(true));
    enabled.filter_map(|point| Some((transition.target, transition.after(&point).ok()?))).collect()
}

fn reachable(system: &Listed) -> BTreeSet<State> {
    let (mut seen, mut states) = (BTreeSet::new(), vec![(START, vec![])]);
    for next in 0..3000 {
        let Some((location, point)) = states.get(next).cloned() else { break };
        let all = system.0[location].iter().flat_map(|transition| successors(transition, &point));
        states.extend(all.filter(|state| seen.insert(state.clone())));
    }
    seen
}

fn holds(invariant: &Invariant, (location, point): &State) -> bool {
    invariant.at(*location).is_some_and(|Region { facts, excluded }| {
        contains(&facts.polyhedron(), point).unwrap()
            && facts
                .congruences
                .iter()
                .all(|each| each.form.value(point).unwrap() % each.modulus == 0)
            && !excluded.iter().any(|polyhedron| contains(polyhedron, point).unwrap())
    })
}

fn reaches_goal(system: &Listed, run: &[Stretch]) -> bool {
    let mut states = BTreeSet::from([(START, vec![])]);
    for &(source, at) in run.iter().flat_map(|part| (0..part.times).flat_map(|_| &part.transitions))
    {
        let here = states.iter().filter(|state| state.0 == source);
        states = here.flat_map(|state| successors(&system.0[source][at], &state.1)).collect();
    }
    states.contains(&(GOAL, vec![]))
}

#[test]
fn an_invariant_holds_in_every_listed_state_and_a_run_reaches_the_goal() {
    fn property(mut system: Listed) {
        match avoids_goal(&mut system) {
            Ok(Outcome::Proved(Proof { invariant, .. })) => {
                assert!(invariant.at(GOAL).is_none());
                assert!(reachable(&system).iter().all(|state| holds(&invariant, state)));
            }
            Ok(Outcome::Run(run)) => assert!(reaches_goal(&system, &run)),
            Err(limit) => assert_ne!(limit, Limit::Replay),
        }
    }
    check_property(600, 8, property as fn(Listed));
}

#[test]
fn the_check_refuses_an_invariant_that_a_listed_state_breaks() {
    fn property(mut system: Listed, seed: usize) {
        let Ok(Outcome::Proved(Proof { mut invariant, .. })) = avoids_goal(&mut system) else {
            return;
        };
        let states: Vec<State> = reachable(&system).into_iter().collect();
        let (location, point) = &states[seed % states.len()];
        let Some(region) = &mut invariant.0[*location] else { panic!("{location} is reachable") };
        let mut graph = Graph::default();
        (0..4).for_each(|location| graph.expand(location, &mut system.clone()).unwrap());
        region.excluded.push(Facts::of(point).polyhedron());
        assert_eq!(invariant.is_inductive(&graph, &mut Budget::new(Limits::default())), Ok(false));
    }
    check_property(200, 1000, property as fn(Listed, usize));
}

#[test]
fn facts_hold_for_each_point_and_keep_what_all_share() {
    let points = [[0, 1, 5], [2, 5, 5], [6, 13, 8], [-4, -7, 2]];
    let mut facts = Facts::of(&points[0]);
    points.iter().for_each(|point| facts.admit(point, &[3, 12].into()).unwrap());
    let invariant = Invariant(vec![Some(Region { facts, excluded: Vec::new() })]);
    let admits = |point: [i128; 3]| holds(&invariant, &(0, point.into()));
    assert!(points.into_iter().all(admits) && admits([10, 21, 11]) && !admits([14, 29, 11]));
    // Off the line y = 2x + 1, an odd x, a z that is not 2 more than a multiple of 3, a negative z.
    assert!(![[2, 4, 5], [1, 3, 5], [2, 5, 6], [2, 5, -1]].into_iter().any(admits));
}

/// A buffer of any size never overflows, unless the producer tests one too late.
#[test]
fn parameters_are_the_inputs_of_the_first_transition() {
    let at_least = |factors: &[i128], bound: i128| Constraint::non_negative(form(factors, -bound));
    let step = |target, guard, change| {
        let update =
            if target == GOAL { vec![] } else { vec![form(&[1], change), form(&[0, 1], 0)] };
        Transition { target, inputs: 0, guard: vec![guard], update }
    };
    let buffer = |room| {
        let update = vec![Linear::default(), Linear::variable(0)];
        let first = Transition { target: 2, inputs: 1, guard: vec![at_least(&[1], 1000)], update };
        let (put, get) = (step(2, at_least(&[-1, 1], room), 1), step(2, at_least(&[1], 1), -1));
        Listed::new(vec![vec![first], vec![], vec![put, get, step(GOAL, at_least(&[1, -1], 1), 0)]])
    };
    assert!(matches!(avoids_goal(&mut buffer(1)), Ok(Outcome::Proved(_))));
    let Ok(Outcome::Run(run)) = avoids_goal(&mut buffer(0)) else {
        panic!("no overflow was found")
    };
    assert!(run.iter().map(|stretch| stretch.times).sum::<i128>() > 1000);
}
