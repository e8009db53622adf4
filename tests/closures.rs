//! Claims about closures, against the naive sets. Few may be left unknown.

use std::cell::Cell;

use crate::reference::expr::{Expr, spec};
use crate::reference::generate::pick;
use crate::reference::pairs::{Kinship, Operators};
use crate::reference::sets::Meaning;
use crate::reference::{EVENTS, all_words, check_property};
use flowexpr::{Decision, Limit, Limits, Spec, Verdict};
use quickcheck::{Gen, TestResult, Testable};

/// The steps that the reference looks at. A word of as many events may lack a last, silent step.
fn bound(operators: Operators) -> usize {
    if operators == Operators::Shaws { 6 } else { 5 }
}

fn decide(exprs: &[&Expr], claim: &str) -> Decision {
    // A small memory limit ends the endless searches quickly, and at the same place every time.
    let text = spec(exprs, &format!("check {claim}"));
    Spec::parse(&text).unwrap().checks()[0].decide(Limits::default().memory(4 << 20))
}

/// `refutes` says whether a word is a counterexample, where the reference can tell.
fn assert_fits(
    decision: &Decision,
    bound: usize,
    refutes: impl Fn(&[char]) -> Option<bool>,
    context: &str,
) {
    let context = format!("{context} gave {decision:?}");
    let short = all_words(&EVENTS, bound - 1).into_iter().find(|word| refutes(word) == Some(true));
    match (decision.verdict, &decision.witness) {
        (Verdict::Holds, _) => assert_eq!(short, None, "{context}"),
        (Verdict::Fails, Some(witness)) => {
            let word: Vec<char> =
                witness.word.events().map(|event| event.as_str().parse().unwrap()).collect();
            assert!(word.len() >= bound || refutes(&word) != Some(false), "{context}");
            let is_bettered = short.is_some_and(|short| short.len() < word.len());
            assert!(!witness.is_shortest || !is_bettered, "{context}");
        }
        (verdict, _) => {
            assert!(matches!(verdict, Verdict::Unknown(why) if why != Limit::Replay), "{context}")
        }
    }
}

thread_local! {
    static DECIDED: Cell<usize> = const { Cell::new(0) };
    static UNKNOWN: Cell<usize> = const { Cell::new(0) };
}

/// Runs `case`, and asserts that under 2% of its decisions are unknown.
fn assert_mostly_decided(cases: u64, case: impl Fn(&mut Gen) -> Verdict + 'static) {
    struct Case<F>(F);
    impl<F: Fn(&mut Gen) -> Verdict + 'static> Testable for Case<F> {
        fn result(&self, g: &mut Gen) -> TestResult {
            let tally = if let Verdict::Unknown(_) = self.0(g) { &UNKNOWN } else { &DECIDED };
            tally.set(tally.get() + 1);
            TestResult::passed()
        }
    }
    check_property(cases, 8, Case(case));
    let (decided, unknown) = (DECIDED.take(), UNKNOWN.take());
    println!("{unknown} of {} unknown", decided + unknown);
    assert!(50 * unknown < decided + unknown);
}

fn inclusions(kinship: Kinship, operators: Operators) {
    assert_mostly_decided(300, move |g| {
        let (left, right) = operators.pair(g, kinship);
        let [a, b] = [&left, &right].map(|expr| Meaning::of(expr, bound(operators)));
        let is_equation = kinship == Kinship::Rewritten;
        let claim = if is_equation { "A == B" } else { "A <= B" };
        let decision = decide(&[&left, &right], claim);
        let context = format!("{claim} of {left:?} and {right:?}");
        let refutes = |word: &[char]| {
            let (in_left, in_right) = (a.is_word(word)?, b.is_word(word)?);
            Some(in_left != in_right && (in_left || is_equation))
        };
        assert_fits(&decision, bound(operators), refutes, &context);
        let is_true = is_equation || kinship == Kinship::Loosened;
        assert!(!is_true || decision.verdict != Verdict::Fails, "{context} gave {decision:?}");
        decision.verdict
    });
}

/// Claims about runs. Each comes with a test of whether a run ends in a fault.
#[test]
fn safety() {
    fn count(word: &[char], event: char) -> usize {
        word.iter().filter(|&&each| each == event).count()
    }
    type Broken = fn(&[char]) -> bool;
    const CLAIMS: [(&str, Broken); 5] = [
        ("never b b", |run| run.ends_with(&['b', 'b'])),
        ("never c a* c", |run| {
            run.iter().rev().filter(|&&e| e != 'a').take(2).eq(&['c', 'c']) && run.ends_with(&['c'])
        }),
        ("satisfies always count(a) >= count(b)", |run| count(run, 'a') < count(run, 'b')),
        ("satisfies always count(c) <= 2 * count(a) + 1", |run| {
            count(run, 'c') > 2 * count(run, 'a') + 1
        }),
        ("satisfies always (c -> count(a) != count(b) + 1)", |run| {
            run.ends_with(&['c']) && count(run, 'a') == count(run, 'b') + 1
        }),
    ];
    assert_mostly_decided(600, |g| {
        let (operators, (claim, is_broken)) =
            (pick(g, &[Operators::Shaws, Operators::All]), pick(g, &CLAIMS));
        let (flow, _) = operators.pair(g, Kinship::Strangers);
        let (meaning, decision) = (Meaning::of(&flow, 5), decide(&[&flow], &format!("A {claim}")));
        let refutes = |run: &[char]| if is_broken(run) { meaning.is_run(run) } else { Some(false) };
        assert_fits(&decision, 5, refutes, &format!("{flow:?} {claim}"));
        decision.verdict
    });
}

fn decisions(text: &str) -> Vec<Decision> {
    let spec = Spec::parse(text).unwrap();
    spec.checks().iter().map(|check| check.decide(Limits::default().memory(32 << 20))).collect()
}

#[test]
fn many_equal_operands_keep_their_own_closures() {
    let text = "
        X = ((b c)||* d)||* y
        check not z^100000 b d c y^5 | q <= z^100000 (X || X || X || X || X) | q
        Y = a (b c)||* d | e (b c)||* f
        check z (Y || Y || Y || Y || Y) never z a b e d
        check (t | t t)^100000000 y (Y || Y || Y || Y || Y) never y a b e d";
    let verdicts: Vec<Verdict> = decisions(text).iter().map(|decision| decision.verdict).collect();
    assert_eq!(verdicts[0], Verdict::Holds);
    assert!(
        verdicts
            .iter()
            .all(|&verdict| ![Verdict::Fails, Verdict::Unknown(Limit::Replay)].contains(&verdict))
    );
}

#[test]
fn a_note_counts_the_copies_that_were_written() {
    let text = "check ((a t^100 b)* || (c t^100 d)* || (e t^100 f)*)||* never b d f";
    // One copy is enough to break it.
    assert!(decisions(text)[0].note.as_ref().is_none_or(|note| !note.contains("open")));
}

#[test]
fn definitions_that_double_stay_within_the_limits() {
    for (double, claim) in [
        ("A(n - 1) || hide(A(n - 1), [a])", "A(40)* <= [a b]*"),
        ("A(n - 1) a || A(n - 1) b", "A(40) satisfies always count(a) + 9 >= count(c)"),
        ("A(n - 1) a || A(n - 1) b", "A(40)||* satisfies always count(a) + 9 >= count(c)"),
    ] {
        let levels = (1..=40)
            .map(|n| format!("A{n} = {}\n", double.replace("(n - 1)", &(n - 1).to_string())));
        let text = format!(
            "A0 = (a c)||*\n{}check {}",
            levels.collect::<String>(),
            claim.replace("(40)", "40")
        );
        assert!(!matches!(decisions(&text)[0].verdict, Verdict::Unknown(Limit::Time(_))));
    }
}

#[test]
fn a_proof_says_its_invariant_and_a_long_witness_is_folded() {
    let [invariant, ticks, batch] = &decisions(
        "
        check (te cg (te tl)||* tl og)* satisfies always (og -> count(te) == count(tl))
        check (ask t^100 answer)||* satisfies always count(t) <= 100 * count(ask)
        check (a b)^1000000000000 c satisfies always (c -> count(a) < 1000000000000)",
    )[..] else {
        panic!()
    };
    let reason = "count(te) - count(tl) = copies of (te tl) open + 1, in a state after `te cg`";
    assert!(invariant.holds() && invariant.reasons.iter().any(|line| line == reason));
    assert!(ticks.holds());
    let witness = batch.witness.as_ref().unwrap();
    assert_eq!(witness.word.to_string(), "(a b)^1000000000000 c");
    let last = witness.timeline.as_ref().unwrap().moments.last().unwrap();
    assert_eq!(
        (last.number, &last.values[..]),
        (Some(2_000_000_000_001), &["1000000000000".to_owned()][..])
    );
}

macro_rules! inclusions {
    ($($name:ident: $kinship:ident, $operators:ident;)*) => {
        $(#[test]
        fn $name() {
            inclusions(Kinship::$kinship, Operators::$operators);
        })*
    };
}

inclusions! {
    strangers: Strangers, Shaws;
    twins: Twins, Shaws;
    loosened: Loosened, Shaws;
    tightened: Tightened, Shaws;
    rewritten: Rewritten, Shaws;
    strangers_with_all_operators: Strangers, All;
    twins_with_all_operators: Twins, All;
    loosened_with_all_operators: Loosened, All;
    tightened_with_all_operators: Tightened, All;
    rewritten_with_all_operators: Rewritten, All;
}
