//! The solver and the shadows, against trying every point of a small box.

use quickcheck::{Arbitrary, Gen};

use super::constraint::contains;
use super::linear::Point;
use super::solver::{Answer, Solver};
use super::{Constraint, Linear, Polyhedron, Shadows};
use crate::base::{Budget, Limits};
use crate::reference::check_property;
use crate::reference::generate::below;

const VARIABLES: usize = 3;
const REACH: i128 = 4;

pub(super) fn budget() -> Budget {
    Budget::new(Limits::default())
}

fn form(g: &mut Gen) -> Linear {
    let factors: Vec<i128> = (0..VARIABLES).map(|_| below(g, 7) as i128 - 3).collect();
    Linear::of(factors).with_constant(below(g, 11) as i128 - 4)
}

#[derive(Clone, Debug)]
struct Random(Polyhedron);

impl Arbitrary for Random {
    fn arbitrary(g: &mut Gen) -> Self {
        let constraints = (0..1 + below(g, 4)).map(|_| match below(g, 5) {
            0 => Constraint::zero(form(g)),
            _ => Constraint::non_negative(form(g)),
        });
        Self(constraints.collect())
    }
}

fn boxed(polyhedron: Polyhedron) -> Polyhedron {
    let sides = (0..VARIABLES).map(Linear::variable).flat_map(|form| {
        [Constraint::at_most(&form, REACH).unwrap(), Constraint::at_least(form, -REACH).unwrap()]
    });
    polyhedron.into_iter().chain(sides).collect()
}

fn points_of(polyhedron: &[Constraint]) -> Vec<Point> {
    let range = || -REACH..=REACH;
    let all = range().flat_map(|x| range().flat_map(move |y| range().map(move |z| vec![x, y, z])));
    all.filter(|point| contains(polyhedron, point).unwrap()).collect()
}

#[test]
fn the_solver_finds_a_point_or_a_refutation_that_checks() {
    fn property(Random(inside): Random, Random(first): Random, Random(second): Random) {
        let (mut inside, excluded) = (boxed(inside), [&first, &second]);
        let is_outside = |point: &Point| !excluded.iter().any(|p| contains(p, point).unwrap());
        let solver = Solver::default().assuming(&inside, &mut budget()).unwrap();
        match solver.solve(&excluded, &mut budget()).unwrap() {
            Answer::Point(point) => {
                assert!(contains(&inside, &point).unwrap() && is_outside(&point));
            }
            Answer::Impossible(refutation) => {
                assert!(!points_of(&inside).iter().any(is_outside));
                assert!(refutation.refutes(&mut inside, &excluded).unwrap());
            }
        }
    }
    check_property(1500, 8, property as fn(Random, Random, Random));
}

#[test]
fn no_refutation_checks_against_constraints_that_have_a_point() {
    fn property(Random(refuted): Random, Random(excluded): Random, Random(other): Random) {
        let solver = Solver::default().assuming(&boxed(refuted.clone()), &mut budget()).unwrap();
        let Answer::Impossible(refutation) = solver.solve(&[&excluded], &mut budget()).unwrap()
        else {
            return;
        };
        for at in 0..refuted.len() {
            let mut changed = boxed(refuted.clone());
            changed[at] = other[0].clone();
            if points_of(&changed).iter().any(|point| !contains(&excluded, point).unwrap()) {
                assert!(!refutation.refutes(&mut changed, &[&excluded]).unwrap());
            }
        }
    }
    check_property(600, 8, property as fn(Random, Random, Random));
}

#[test]
fn equations_with_no_whole_solution_are_refuted_with_no_bounds() {
    // x = 2y and x = 2z + 1
    let mut odd_and_even = [Linear::of([1, -2]), Linear::of([1, 0, -2]).with_constant(-1)]
        .map(Constraint::zero)
        .to_vec();
    let solver = Solver::default().assuming(&odd_and_even, &mut budget()).unwrap();
    let Answer::Impossible(refutation) = solver.solve(&[], &mut budget()).unwrap() else {
        panic!("found a number that is both odd and even")
    };
    assert!(refutation.refutes(&mut odd_and_even, &[]).unwrap());
}

#[test]
fn every_point_is_listed_once() {
    fn property(Random(polyhedron): Random) {
        let (polyhedron, mut listed) = (boxed(polyhedron), Vec::new());
        let solver = Solver::default().assuming(&polyhedron, &mut budget()).unwrap();
        let list = |point: &Point, _: &mut Budget| {
            listed.push(point.clone());
            Ok(true)
        };
        solver.each_point(VARIABLES, &mut budget(), list).unwrap();
        listed.sort();
        assert_eq!(listed, points_of(&polyhedron));
    }
    check_property(60, 8, property as fn(Random));
}

#[test]
fn a_shadow_is_exact_or_refused() {
    fn property(randoms: Vec<Random>) {
        // One store serves them all, so that what it has learnt is put to the test.
        let mut shadows = Shadows::default();
        for Random(polyhedron) in randoms {
            for shift in [0, 2, -1] {
                let moved = polyhedron.iter().map(|c| c.form().clone().plus(shift).unwrap());
                let moved = boxed(moved.map(Constraint::non_negative).collect());
                let faces: Vec<_> =
                    moved.iter().map(|c| shadows.face(c.form().clone()).0).collect();
                let Some(shadow) = shadows.along(&faces, 2..3, &mut budget()).unwrap() else {
                    continue;
                };
                let flat = |polyhedron: &[Constraint]| {
                    let mut points = points_of(polyhedron);
                    points.iter_mut().for_each(|point| point.truncate(2));
                    points.dedup();
                    points
                };
                assert_eq!(flat(&shadows.polyhedron(&shadow)), flat(&moved));
            }
        }
    }
    check_property(100, 6, property as fn(Vec<Random>));
}
