//! Other tools' formats, in and out.

use crate::reference::automata::Dfa;
use crate::reference::check_property;
use crate::reference::expr::{Expr, spec};
use crate::support::{flowexpr, with_files};
use flowexpr::{Diagram, DrawOptions, Export, Flow, Form, Limits, Loader, Spec};
use quickcheck::TestResult;
use serde_json::json;

fn read(ending: &str, text: &str) -> Result<Flow, flowexpr::Diagnostic> {
    let file = tempfile::Builder::new().suffix(ending).tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    Loader::new().automaton(&file)
}

#[track_caller]
fn assert_equal(left: &Flow, right: &Flow) {
    let decision = left.equals(right, Limits::default());
    assert!(decision.holds(), "{decision:?}");
}

#[track_caller]
fn assert_reads_as(ending: &str, text: &str, expression: &str) {
    assert_equal(&read(ending, text).unwrap(), &expression.parse().unwrap());
}

fn assert_round_trips(flow: &Flow) {
    for form in [Form::Deterministic, Form::Minimal] {
        let dot = Diagram::new(flow, &DrawOptions::default().form(form)).unwrap().to_dot();
        assert_equal(&read(".dot", &dot).unwrap(), flow);
    }
    let export = Export::new(flow, Limits::default()).unwrap();
    if let Ok(spec) = export.to_spec() {
        assert_equal(&Spec::parse(&spec).unwrap().main().unwrap(), flow);
    }
    match export.to_mata() {
        Ok(mata) => assert_equal(&read(".mata", &mata).unwrap(), flow),
        Err(error) => assert!(error.message().contains("wildcard")),
    }
}

#[test]
fn what_is_drawn_or_exported_reads_back_equal() {
    fn property(expr: Expr) -> TestResult {
        if Dfa::of_events(&expr).is_none_or(|dfa| dfa.finals.len() > 30) {
            return TestResult::discard();
        }
        assert_round_trips(&Spec::parse(&spec(&[&expr], "")).unwrap().flow("A").unwrap());
        TestResult::passed()
    }
    check_property(400, 12, property as fn(Expr) -> TestResult);
}

#[test]
fn odd_names_survive_the_round_trip() {
    let names = [
        "a, b",
        "say \"hi\"",
        "C:\\new",
        "ε",
        "_",
        "[^a]",
        "x;y",
        "&amp;",
        "für",
        "",
        "a\tb",
        "main",
        "#",
        "%Final",
        "(a)",
        "-",
        "{",
        "\u{1b}",
    ];
    assert_round_trips(&Flow::word(names));
    assert_round_trips(
        &Flow::choice(names.map(Flow::event)).then(Flow::one_of(flowexpr::EventSet::except(names))),
    );
}

#[test]
fn mata_files() {
    assert_reads_as(
        ".mata",
        "# comment\n@NFA-explicit\n%Alphabet-auto\n%Initial p q7\n%Final r\np a r\nq7 \"b c\" r\nr a q07\n",
        "a | \"b c\"",
    );
    assert_reads_as(
        ".mata",
        "@NFA-explicit\n%Initial q0\n%Final !q0 & !q1\n%Epsilon e\nq0 a q1\nq1 e q2\nq2 b q3",
        "a b?",
    );
    assert_reads_as(".mata", "@NFA-explicit\n%Initial\n%Final q0\n", "[]");
    assert_reads_as(
        ".mata",
        "@NFA-bits\n%Initial q0\n%Final q1\nq0 a & (!b | \\false) q1\nq1 \\true q2\nq0 !(a | b) q1",
        "\"(a & !b)\" | \"(!a & !b)\"",
    );
    for (text, cause) in [
        ("@AFA-bits", "not supported"),
        ("q0 a q1", "expected a header"),
        ("@NFA-explicit\n%Initial q0\nq0 a", ":3:1"),
        ("@NFA-explicit\nq0 a q1", "%Initial"),
    ] {
        assert!(read(".mata", text).unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn a_bit_that_one_file_never_mentions_is_free_in_it() {
    let bits =
        |label: &str| format!("@NFA-bits\n%Initial q0\n%Final q1\nq0 {label} q1\n").into_bytes();
    let (wide, narrow) = (bits("a"), bits("(b & a)"));
    let files = [
        ("wide.mata", &wide[..]),
        ("narrow.mata", &narrow),
        (
            "s.flow",
            b"W = import \"wide.mata\"\nN = import \"narrow.mata\"\ncheck N <= W\ncheck not W <= N",
        ),
    ];
    assert_eq!(with_files(&files, &["subset", "narrow.mata", "wide.mata"]).status, 0);
    assert_eq!(
        with_files(&files, &["subset", "wide.mata", "narrow.mata", "--json"]).json()[0]["witness"],
        json!(["(a & !b)"])
    );
    assert_eq!(with_files(&files, &["check", "s.flow"]).status, 0);
}

#[test]
fn dot_files() {
    let kernels = r#"digraph state_automaton {
        {node [shape = plaintext, style=invis, label=""] "__init_off"};
        {node [shape = doublecircle] "off"};
        {node [shape = circle] "off"};
        "__init_off" -> "off";
        "off" -> "on" [ label = "start" ];
        "on" -> "on" [ label = "ping\npong" ];
        "on" -> "off" [ label = "stop" ];
        { rank = min ; "__init_off"; "off"; }
    }"#;
    assert_reads_as(".dot", kernels, "(start [ping pong]* stop)*");
    assert_reads_as(
        ".dot",
        "digraph { i [shape=point]; zü [peripheries=2]; i -> a; a -> {b zü} [label=\"Create Fine\"]; b -> zü [label=x] }",
        "\"Create Fine\" x?",
    );
    let refusal = |text: &str| read(".dot", text).unwrap_err().to_string();
    assert!(refusal(&kernels.replace("stop", "stop;clk < 5")).contains("`clk < 5`"));
    assert!(refusal("digraph { a -> b [label=x] }").contains("no state is marked as the start"));
    let drawn = |spec| flowexpr(&["draw", spec], "").out;
    assert!(refusal(&drawn("a t^100")).contains("cannot be honoured"));
    assert!(refusal(&drawn("shuffle(i in 1..9, a.i b.i)")).contains("in parts"));
    assert_reads_as(".dot", &drawn("lock(k, a) hide(b c, [b])"), "a c");
}

#[test]
fn regexes() {
    let regex = |pattern| Loader::new().regex(pattern);
    assert_equal(
        &regex(r"^(?i:a)[0-2]{2,}[^ü]|b$").unwrap(),
        &"[a A] [0 1 2]{2,} [^ü] | b".parse().unwrap(),
    );
    assert!(regex(r"a\bb").is_err() && regex("(a").is_err());
    assert_eq!(flowexpr(&["subset", r"/\d{1000}/", r"/\w+/"], "").status, 0);
    assert_eq!(flowexpr(&["match", "--chars", "/a.c/"], "a c\n").status, 0);
    assert!(
        Spec::parse("path = import /a\\/#+/ # a comment\ncheck a \"/\" \"#\" in path")
            .unwrap()
            .checks()[0]
            .decide(Limits::default())
            .holds()
    );
}

#[test]
fn att_and_json() {
    assert_eq!(flowexpr(&["export", "a b*", "--to", "att"], "").out, "0\t1\ta\ta\n1\t1\tb\tb\n1\n");
    let edges =
        json!([{"from": 0, "events": ["a", "b"], "to": 1}, {"from": 1, "except": ["a"], "to": 2}]);
    assert_eq!(
        flowexpr(&["export", "[a b] [^a]", "--to", "json"], "").json(),
        [json!({"states": 3, "start": 0, "finals": [2], "edges": edges})]
    );
    assert_eq!(flowexpr(&["export", "_", "--to", "att"], "").status, 2);
    assert_eq!(flowexpr(&["export", "(a b)||*", "--to", "json"], "").status, 2);
}
