//! `ltl`, against the definitions and against Spot.

use std::process::Command;

use crate::support::{finish, flowexpr, shared};

#[test]
fn an_automaton_is_printed_in_hoa() {
    let run = flowexpr(&["ltl", "a U \"b \\\" c\""], "");
    let body = "AP: 2 \"a\" \"b \\\" c\"\nacc-name: Buchi\nAcceptance: 1 Inf(0)\nproperties: trans-labels explicit-labels state-acc\n--BODY--\n";
    assert!(
        run.out.contains(body)
            && run.out.contains("[0&!1] 0\n")
            && run.out.ends_with("State: 1 {0}\n[t] 1\n--END--\n"),
        "{}",
        run.out
    );
    for formula in ["a U", "(a", "a b", "F[3:1] a", "", &"(".repeat(100_000)] {
        assert_eq!(flowexpr(&["ltl", formula], "").status, 2);
    }
}

#[test]
fn laws_leave_the_least_number_of_states() {
    for (formula, states) in [
        ("Fa & G!a", 1),
        ("GFa <-> GFXa", 1),
        ("a U (a U b)", 2),
        ("GFa & GFb & GFc", 4),
        ("X[100] a", 102),
        ("G(a -> F[0:9] b)", 10),
    ] {
        assert_eq!(
            flowexpr::Buchi::from_ltl(formula, Default::default()).unwrap().state_count(),
            states,
            "{formula}"
        );
    }
}

/// Each automaton is checked against that of the negation, and against Spot's of both.
fn cross(formulas: &str) {
    let folder = tempfile::tempdir().unwrap();
    let ours = format!("'{}' ltl %f >%O", env!("CARGO_BIN_EXE_flowexpr"));
    let run = finish(
        Command::new("ltlcross")
            .args(["-F", "-", "--quiet", "--states=50", &ours, "ltl2tgba %f >%O"])
            .current_dir(&folder),
        formulas.as_bytes(),
    );
    assert_eq!(run.status, 0, "{}", run.err);
}

#[test]
#[ignore = "needs Spot and the shared data"]
fn ltlcross_agrees_on_the_corpus() {
    cross(&String::from_iter(
        ["dac", "eh", "sb", "rand15", "rand30"]
            .map(|set| std::fs::read_to_string(shared(&format!("corpus/ltl/{set}.ltl"))).unwrap()),
    ));
}

#[test]
#[ignore = "needs Spot"]
fn ltlcross_agrees_on_fresh_formulas() {
    let setting =
        |name, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (count, seed) = (
        format!("-n{}", 100 * setting("FLOWEXPR_EFFORT", 1)),
        format!("--seed={}", setting("FLOWEXPR_SEED", 1978)),
    );
    for propositions in ["3", "9"] {
        cross(
            &finish(
                Command::new("randltl").args([&count, &seed, "--tree-size=10..28", propositions]),
                b"",
            )
            .out,
        );
    }
    cross(
        "G(a -> F[1:3] b) xor X[2] c\nG[2:] a M F[0:2] (b=0)\n[]<>a /\\ F1 \\/ c --> d <--> e ^ a\n",
    );
}
