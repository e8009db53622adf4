//! `sample`, `step` and `info`, and the notes on checks that say little.

use std::collections::BTreeSet;

use flowexpr::{Flow, Limits, Loader, Sampler, Spec, Word};
use quickcheck::Arbitrary;
use serde_json::json;

use crate::reference::expr::{Expr, spec};
use crate::reference::{all_words, each_case};
use crate::support::flowexpr;

fn is_word(flow: &Flow, word: &Word) -> bool {
    flow.check_word(word.events()).is_accepted()
}

/// The matcher has a reference of its own.
#[test]
fn samples_agree_with_listing_the_words() {
    each_case(250, |g| {
        let expr = Expr::arbitrary(g);
        let text = spec(&[&expr], "events a, b, c, x");
        if expr.has_closure() {
            return;
        }
        let flow = Spec::parse(&text).unwrap().flow("A").unwrap();
        let (sampler, mut matcher) = (Sampler::new(&flow, Limits::default()), flow.matcher());
        let words = all_words(&['a', 'b', 'c', 'x'], 4).into_iter().filter(|word| {
            matcher.reset();
            word.iter().all(|event| matcher.feed(&event.to_string()))
                && matcher.outcome().is_accepted()
        });
        let lengths = Vec::from_iter(words.map(|word| word.len() as u64));
        let shortest = sampler.shortest(6).unwrap();
        assert!(
            shortest
                .iter()
                .map(Word::len)
                .take_while(|&len| len <= 4)
                .eq(lengths.iter().copied().take(6)),
            "{text}"
        );
        assert_eq!(BTreeSet::from_iter(shortest.iter().map(Word::to_string)).len(), shortest.len());
        let (random, cover) = (sampler.random(3, 4).unwrap(), sampler.cover().unwrap());
        assert_eq!(
            (random.is_empty(), cover.is_empty()),
            (!lengths.contains(&3), shortest.is_empty()),
            "{text}"
        );
        assert!(
            random.iter().all(|word| word.len() == 3)
                && [shortest, random, cover].concat().iter().all(|word| is_word(&flow, word)),
            "{text}"
        );
        assert!(sampler.near_misses(5).unwrap().iter().all(|word| !is_word(&flow, word)), "{text}");
    });
}

#[test]
fn a_cover_takes_every_transition() {
    let cover =
        Sampler::new(&Flow::parse("(a | b) (c d | e)* || f g?").unwrap(), Limits::default())
            .cover()
            .unwrap();
    let mut taken = BTreeSet::new();
    for word in &cover {
        word.events().fold(["", ""], |mut last, event| {
            taken.insert((last, event.as_str()));
            last[usize::from(event.as_str() >= "f")] = ["", "", "c", "", "", "f", "g"]
                .into_iter()
                .find(|own| *own == event.as_str())
                .unwrap_or("d");
            last
        });
    }
    // Five edges of the left in each of three states of the right, and two of the right in each of three of the left.
    assert_eq!((taken.len(), cover.len() <= 10), (5 * 3 + 2 * 3, true));
}

#[test]
fn samples_are_seeded_and_can_be_matched() {
    let sample = |options: &[&str]| {
        flowexpr(&[&["sample", "examples/controller.flow"], options].concat(), "")
    };
    let fits = |options: &[&str]| {
        flowexpr(&["match", "examples/controller.flow", "--lines", "--json"], sample(options).out)
            .json()
    };
    for (options, verdict) in [
        (&["--length", "40"][..], "accepted"),
        (&["--cover"], "accepted"),
        (&[], "accepted"),
        (&["--near-misses"], "rejected"),
    ] {
        assert!(
            !fits(options).is_empty()
                && fits(options).iter().all(|result| result["verdict"] == verdict)
        );
    }
    let seeded = |seed| sample(&["--length", "40", "--seed", seed]).out;
    assert!(seeded("1") == seeded("1") && seeded("1") != seeded("2"));
    assert_eq!(
        (sample(&["--length", "5"]).status, sample(&["--length", "5", "--prefix"]).status),
        (1, 0)
    );
}

#[test]
fn a_walk_shows_counters_and_can_go_back() {
    let run = flowexpr(
        &["step", "undo (t^<5 | (a b)||*) end", "--json"],
        "undo\nt t\na\n:undo\na a b\nreset\n",
    );
    let views = run.json();
    assert_eq!(
        Vec::from_iter(views.iter().map(|view| view["steps"].as_u64().unwrap())),
        [0, 1, 3, 3, 1, 4, 0]
    );
    assert_eq!(
        (&views[2]["allowed"], &views[2]["values"]),
        (&json!("t, end"), &json!({"rounds of t": "2"}))
    );
    assert!(run.status == 1 && run.err.contains("a is not allowed"));
}

#[test]
fn info_says_what_it_knows() {
    let cases = [
        ("[]", true, true),
        ("a{1000000000000} | b", false, true),
        ("(a b)||*", false, false),
        ("sync(a*, a a)", false, true),
        ("a^ω", false, false),
    ];
    for (flow, is_empty, is_finite) in cases {
        let about = &flowexpr(&["info", flow, "--json"], "").json()[0];
        assert_eq!([&about["empty"], &about["finite"]], [is_empty, is_finite], "{flow}");
    }
}

#[test]
fn a_check_that_says_little_says_so() {
    let note = |spec: Spec| spec.checks()[0].decide(Limits::default()).note.unwrap_or_default();
    let of_flow =
        |claim| note(Spec::parse(&format!("A = a b | wait(s) c\ncheck {claim}")).unwrap());
    assert!(of_flow("A satisfies always (c -> once a)").contains("`c` is false at every step"));
    for claim in
        ["[] a never a", "a [] <= b", "[] == a []", "[] a refines b", "[] A satisfies always not a"]
    {
        assert!(of_flow(claim).contains("with an event in it"), "{claim}");
    }
    assert_eq!(of_flow("A satisfies always (b -> once a)"), "");
    let model = "module m integer x = 0; m: x' = x + 2; spec: AG (x = 3 => AF x = 0) endmodule";
    assert!(note(Loader::new().parse_model(model).unwrap()).contains("trigger never occurs"));
}
