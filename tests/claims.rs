//! Every kind of claim against the naive references: the verdict, the witness and its length.

use crate::reference::automata::Dfa;
use crate::reference::expr::{Binary, Expr, Unary, spec};
use crate::reference::generate::{Twins, all_expressions};
use crate::reference::{EVENTS, check_property};
use flowexpr::{Decision, Flow, Limits, Spec, Verdict};
use quickcheck::TestResult;

fn decide(exprs: &[&Expr], claim: &str, limits: Limits) -> Decision {
    let fluent = "fluent busy = on a off b";
    Spec::parse(&spec(exprs, &format!("{fluent}\ncheck {claim}"))).unwrap().checks()[0]
        .decide(limits)
}

fn witness_of(decision: &Decision) -> Option<Vec<char>> {
    let event = |name: &flowexpr::Event| name.as_str().parse().unwrap();
    Some(decision.witness.as_ref()?.word.events().map(event).collect())
}

/// The words of `counterexamples` are exactly the witnesses against the claim.
fn assert_decides(exprs: &[&Expr], claim: &str, counterexamples: &[Dfa]) {
    let decision = decide(exprs, claim, Limits::default());
    let context = format!("{claim} of {exprs:?} gave {decision:?}");
    let shortest = counterexamples.iter().filter_map(Dfa::shortest).min();
    assert_eq!(
        decision.verdict,
        if shortest.is_some() { Verdict::Fails } else { Verdict::Holds },
        "{context}"
    );
    let witness = witness_of(&decision);
    assert_eq!(witness.as_ref().map(Vec::len), shortest, "{context}");
    assert!(
        witness.is_none_or(|word| counterexamples.iter().any(|dfa| dfa.accepts(&word))),
        "{context}"
    );
}

fn assert_decides_progress(expr: &Expr) -> Option<()> {
    let steps = Dfa::of_steps(expr)?;
    let live = steps.live();
    let as_events = |dfa: Dfa| dfa.relabeled(|step| step.event().map(|_| step));
    let stuck = as_events(
        steps.with_finals(|state| steps.edges[state].is_empty() && !steps.finals[state]),
    )?;
    assert_decides(&[expr], "A deadlock-free", &[stuck]);
    assert_decides(&[expr], "A can-finish", &[as_events(steps.with_finals(|state| !live[state]))?]);
    Some(())
}

fn assert_decides_pair(left: &Expr, right: &Expr) -> Option<()> {
    let (a, b) = (Dfa::of_events(left)?, Dfa::of_events(right)?);
    let (runs_of_a, runs_of_b) = (a.with_finals(|_| true), b.with_finals(|_| true));
    let runs_ending_in = |piece: Expr| {
        runs_of_a
            .parallel(&Dfa::of_events(&Expr::anything().with(Binary::Then, piece))?, &EVENTS.into())
    };
    let exprs = [left, right];
    assert_decides(&exprs, "A <= B", &[a.minus(&b)?]);
    assert_decides(&exprs, "A == B", &[a.minus(&b)?, b.minus(&a)?]);
    assert_decides(&exprs, "A refines B", &[a.minus(&b)?, runs_of_a.minus(&runs_of_b)?]);
    assert_decides(&exprs, "A never B", &[runs_ending_in(right.clone())?]);
    let until_b = Expr::Class(vec!['b'], true).under(Unary::Repeat(0, None));
    let c_while_busy =
        Expr::event('a').with(Binary::Then, until_b).with(Binary::Then, Expr::event('c'));
    assert_decides(&exprs, "A satisfies always (c -> not busy)", &[runs_ending_in(c_while_busy)?]);
    Some(())
}

#[test]
fn progress_of_all_small_expressions() {
    let decided = all_expressions(4).iter().filter_map(assert_decides_progress).count();
    assert!(decided > 10_000);
}

#[test]
fn all_pairs_of_the_smallest_expressions() {
    let exprs = all_expressions(2);
    let pairs = exprs.iter().flat_map(|left| exprs.iter().map(move |right| (left, right)));
    assert!(pairs.filter_map(|(left, right)| assert_decides_pair(left, right)).count() > 5000);
}

#[test]
fn random_finite_state_claims() {
    fn property(Twins(left, right): Twins) -> TestResult {
        let decided = assert_decides_pair(&left, &right).or(assert_decides_progress(&left));
        decided.map_or_else(TestResult::discard, |()| TestResult::passed())
    }
    check_property(2000, 16, property as fn(Twins) -> TestResult);
}

#[test]
fn states_explored_to_minimise_an_operator_are_counted() {
    let parse = |text| Flow::parse(text).unwrap();
    let (overlap, nothing) = (parse("(a b c d)* & _* b a"), parse("a & b"));
    let decision = overlap.subset_of(&nothing, Limits::default());
    assert!(decision.holds() && decision.explored >= 4);
}
