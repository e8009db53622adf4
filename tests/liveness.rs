//! Claims about cyclic flows, against textbook automata and the definitions of formulas.

use crate::endless::{Flow, Lasso, all_lassos};
use crate::reference::each_case;
use crate::reference::generate::below;
use crate::temporal::generate::{self, Menu};
use crate::temporal::{Formula, NAMES, PRELUDE, Step, Trace, Truth};
use flowexpr::{Decision, Fault, Limit, Limits, Spec, Verdict, Witness, Word};

fn decide(claim: &str) -> Decision {
    let spec = Spec::parse(&format!("{PRELUDE}named = a b c\ntick c = 1s\ncheck {claim}")).unwrap();
    spec.checks()[0].decide(Limits::default())
}

fn lasso_of(witness: &Witness) -> Lasso {
    let numbers = |word: &Word| {
        word.events()
            .map(|event| NAMES.iter().position(|name| *name == event.as_str()).unwrap())
            .collect()
    };
    (numbers(&witness.word), witness.cycle.as_ref().map(numbers).unwrap_or_default())
}

/// The witness must be a counterexample, and a proof must leave none that is short.
#[track_caller]
fn agrees(claim: &str, is_counterexample: impl Fn(&Lasso) -> bool) {
    let decision = decide(claim);
    match &decision.witness {
        Some(witness) => assert!(is_counterexample(&lasso_of(witness)), "{claim}: {witness:?}"),
        None => assert_eq!(
            (decision.verdict, all_lassos(3).into_iter().find(is_counterexample)),
            (Verdict::Holds, None),
            "{claim}"
        ),
    }
}

#[test]
fn inclusion_counts_endless_words() {
    each_case(500, |g| {
        let [left, right, more] = [5, 4, 2].map(|most| {
            let size = 1 + below(g, most);
            Flow::random(g, size, true)
        });
        agrees(&format!("{} <= {}", left.text, right.text), |word| {
            left.accepts(word) && !right.accepts(word)
        });
        agrees(&format!("{} \\ {} <= {}", left.text, more.text, right.text), |word| {
            left.accepts(word) && !more.accepts(word) && !right.accepts(word)
        });
        agrees(&format!("{} & {} <= []", left.text, "[a b c]* [a b]^ω"), |word| {
            left.accepts(word) && !word.1.is_empty() && !word.1.contains(&2)
        });
        agrees(&format!("[a b c]^ω <= {} | {}", left.text, right.text), |word| {
            !word.1.is_empty() && !left.accepts(word) && !right.accepts(word)
        });
    });
}

fn is_false_of(formula: &Formula, (stem, cycle): &Lasso) -> bool {
    let names = stem.iter().chain(cycle.iter().cycle()).take(120);
    let steps = names.scan(0, |time, &name| {
        *time += i64::from(name == 2);
        Some(Step { is_true: [0, 1, 2].map(|own| own == name), time: *time })
    });
    let trace = Trace {
        steps: &Vec::from_iter(steps),
        is_finished: true,
        period: Some(cycle.len()).filter(|&len| len > 0),
    };
    trace.values(formula, true)[0] == Truth::False
}

#[test]
fn formulas_hold_of_every_word() {
    each_case(700, |g| {
        let (size, menu) = (below(g, 5), Menu { time: true, widest: 3, ..Menu::STEPS });
        let (flow, formula) = (Flow::random(g, size, false), generate::property(g, 4, menu));
        let reference = |word: &Lasso| is_false_of(&formula, word);
        let decision = decide(&format!("a {} satisfies {formula}", flow.text));
        let is_word = |(stem, cycle): &Lasso| match (stem.split_first(), cycle.split_first()) {
            (Some((0, rest)), _) | (None, Some((0, rest))) => {
                flow.accepts(&(rest.to_vec(), cycle.clone()))
            }

            _ => false,
        };
        match &decision.witness {
            Some(witness) => assert!(
                reference(&lasso_of(witness))
                    && (witness.fault == Fault::Violation || is_word(&lasso_of(witness))),
                "{} {formula}",
                flow.text
            ),
            None => {
                let counterexample =
                    all_lassos(4).into_iter().find(|word| is_word(word) && reference(word));
                assert_eq!(
                    (decision.verdict, counterexample),
                    (Verdict::Holds, None),
                    "{} {formula}",
                    flow.text
                )
            }
        }
    });
}

#[test]
fn behaviours_are_words_dead_ends_and_doomed_spins() {
    let claims = [
        // A star always ends, and each part of a shuffle keeps moving.
        "a* b satisfies eventually b",
        "a^ω || b^ω satisfies always eventually a and always eventually b",
        "(a b)^ω||{3} satisfies always eventually b",
        "a^ω || c* satisfies eventually always not c",
        "not (a | b)^ω satisfies eventually b",
        "lock(k, a)^ω || lock(k, b)^ω satisfies always eventually b",
        "not lock(k, a)^ω satisfies eventually b",
        "not hide((c a)^ω, c) satisfies eventually b",
        "hide((c* a)^ω, c) satisfies always eventually a",
        // Once the lock is held for ever, the other part can never finish.
        "not lock(k, a^ω) || lock(k, b) satisfies eventually b",
        "not lock(k, a^ω) || lock(k, b) can-finish",
        "lock(k, a^ω) || lock(k, b) deadlock-free",
        "not a* [] satisfies eventually b",
        "not a hide(c* [], c) satisfies eventually b",
        "not sync((a b)^ω, (b a)^ω) deadlock-free",
        "not sync((a b)^ω, (b a)^ω) satisfies eventually a",
        "sync((a b)^ω, (b c)^ω) can-finish",
        "(a b)^ω never b b",
        "not (a b?)^ω never a a",
        "(a b)^ω satisfies always count(a) - count(b) <= 1",
        "(a b)^ω satisfies AG (a -> AF b)",
        "(a b)^ω satisfies AG dc{ [] ([[!b]] => pt) }",
        "not ((a b)||* c)^ω satisfies always eventually a",
        "((a b)||* c)^ω satisfies always count(b) <= count(a)",
        "prefix((a b)^ω | c []) == (a b)* a?",
        "(a b)^ω refines (a | b)^ω",
        "not a^ω == b^ω",
        "not a^ω <= a*",
        "not a a in a^ω",
        "(a^ω | b)^ω == b* a^ω | b^omega",
    ];
    claims.iter().for_each(|claim| assert_eq!(decide(claim).verdict, Verdict::Holds, "{claim}"));
}

#[test]
fn what_has_no_meaning_is_refused() {
    for (flow, cause) in [
        ("(a?)^ω", "no event"),
        ("signal(s)^ω", "no event"),
        ("~(a^ω)", "`~`"),
        ("(a^ω)||*", "closure"),
        ("hide(rename((a | b c)^ω, a -> c), c)", "erase"),
        ("only(c (a b)^ω, c)", "erase"),
    ] {
        assert!(flowexpr::Flow::parse(flow).unwrap_err().message().contains(cause), "{flow}");
    }
    let built = flowexpr::Flow::parse("a^ω").unwrap().copies(..);
    assert_eq!(
        built.never(&flowexpr::Flow::event("b"), Limits::default()).verdict,
        Verdict::Unknown(Limit::Cyclic)
    );
}
