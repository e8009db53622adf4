//! The spec language: what it accepts, and what it says of the rest.

use flowexpr::{Flow, Limits, Loader, Spec};

fn assert_all_hold(spec: &Spec) {
    assert!(!spec.checks().is_empty());
    for check in spec.checks() {
        let decision = check.decide(Limits::default());
        assert!(decision.holds(), "line {}: {} gave {decision:?}", check.line(), check.text());
    }
}

#[track_caller]
fn assert_refused(text: &str, phrases: &[&str]) {
    let message =
        Spec::parse(text).err().unwrap_or_else(|| panic!("`{text}` was accepted")).to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}

#[test]
fn every_spelling_means_what_it_should() {
    let path = "tests/fixtures/language.flow";
    let spec = Spec::load(path).unwrap();
    assert_all_hold(&spec);
    let written = std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .filter(|line| line.starts_with("check "))
        .count();
    assert_eq!(spec.checks().len(), written);
}

#[test]
fn the_examples_hold_with_no_warning() {
    let paths = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "flow")) {
        let spec = Spec::load(&path).unwrap();
        assert!(spec.warnings().is_empty(), "{:?}", spec.warnings());
        if spec.properties().is_empty() || !spec.checks().is_empty() {
            assert_all_hold(&spec);
        }
    }
}

#[test]
fn a_closed_alphabet_bounds_the_wildcards() {
    assert_all_hold(&Spec::parse("events a, b\ncheck _ == [a b]\ncheck ~(a*) == a* b _*").unwrap());
    assert_refused(
        "events start, stop\nA = start stpo",
        &["`stpo` is not declared", "did you mean `stop`?"],
    );
}

#[test]
fn what_reads_two_ways_shows_both() {
    assert_refused("A = a | b || c", &["`(a | b) || c`", "`a | (b || c)`"]);
    assert_refused("A = a & b \\ c", &["`(a & b) \\ c`", "`a & (b \\ c)`"]);
    assert_refused("const n = 2\nA = t^n+1", &["`t^(n+1)`", "`(t^n)+ 1`"]);
    assert_refused("const n = 2\nA = t^n-1", &["`t^(n-1)`"]);
    assert_refused("A = t^10^6", &["`t^(10^…)`"]);
    assert_refused("A(i) = fork.i+1", &["`fork.(i+1)`", "`(fork.i)+ 1`"]);
    assert_refused("A = seq(i in 1..2, fork.i-1)", &["`(i-1)`"]);
    assert_refused("A = a + b", &["`a | b`", "`a+ b`"]);
    assert_refused("A = a+b", &["`a | b`"]);
    assert_refused(
        "check p q satisfies always p -> q",
        &["`always (p -> q)`", "`(always p) -> q`"],
    );
}

#[test]
fn a_misspelt_name_makes_no_proof() {
    let flow = "A = open close\n";
    for claim in [
        "check A never opne",
        "check hide(A, [opne]) == A",
        "check only(A, [opne]) == ()",
        "check rename(A, opne -> x) == A",
        "check A satisfies always not opne",
        "fluent f = on opne off close",
    ] {
        assert_refused(
            &format!("{flow}{claim}"),
            &["no flow names the event `opne`", "did you mean `open`?"],
        );
    }
    assert_refused("A = a\ncheck A never g._", &["fits this pattern"]);
    assert_refused("A = a\ncheck A never b\ncheck not b in A", &["no flow names the event `b`"]);
    assert_refused("bad = a | b\ncheck a <= [^bad]", &["`bad` is a flow"]);
    assert_refused("P.1 = a\nA = seq(i in 1..1, P.i)", &["`P.1` is a flow"]);
    let spec = Spec::parse("street = a\nA = stret \"streat\"").unwrap();
    assert_eq!(spec.warnings().len(), 1);
    assert!(
        spec.warnings()[0]
            .message()
            .contains("`stret` is an event, one slip from the flow `street`")
    );
}

#[test]
fn a_mistyped_statement_is_not_taken_for_events() {
    let claims = [
        "check A deadlock_free",
        "check A < A",
        "Check A never b",
        "chek A can-finish",
        "check A equals b",
        "check b satisfy a",
    ];
    for line in claims.into_iter().chain(["events a b", "import other.flow", "const n 3"]) {
        for above in ["B = b", "check A never b"] {
            assert_refused(
                &format!("A = a b\n{above}\n{line}"),
                &["<spec>:3:1", "opens no statement"],
            );
        }
    }
    for claim in
        ["A never b and A can-finish", "A never b and A <= A", "A can-finish\nA deadlock-free"]
    {
        assert_refused(&format!("A = a b\ncheck {claim}"), &["second operator"]);
    }
    assert_refused("A = a b\ncheck A not deadlock-free", &["a `not` comes first"]);
    for doubtful in ["check b a inn A", "check Sys deadlock-free", "B = c\ncheck A never c"] {
        assert_eq!(
            Spec::parse(&format!("A = a b\n{doubtful}")).unwrap().warnings().len(),
            1,
            "{doubtful}"
        );
    }
}

#[test]
fn errors_name_the_place_the_cause_and_the_mend() {
    assert_refused("A = a\nB = (b\n", &["<spec>:2:5", "never closed"]);
    assert_refused("A = a B c\nB = b A", &["not in tail position: A -> B -> A"]);
    assert_refused("A = (a A)*", &["A -> A"]);
    assert_refused("A = a\nA = b", &["`A` is defined twice"]);
    assert_refused("f(i) = a.i\nA = f(1, 2)", &["`f` takes 1 argument, not 2"]);
    assert_refused("A = t^m", &["`m` is not a const"]);
    assert_refused("const a = b\nconst b = a", &["depends on itself"]);
    assert_refused("A = t{3,2}", &["runs backwards"]);
    assert_refused("A = t^(0-1)", &["this count is -1"]);
    assert_refused("A = t^(1/0)", &["divides by zero"]);
    assert_refused("A = sync(a _, a)", &["wildcard"]);
    assert_refused("events a, b\nA = sync([^a], a)", &["wildcard"]);
    assert_refused("A = sync(lock(k, a), lock(k, b))", &["the lock `k` is in two parts"]);
    assert_refused("A = a b\nfluent f = on a off [a b]", &["both on and off"]);
    assert_refused("check a | b in a", &["must be one word"]);
    assert_refused("A = “a b”", &["straight double quotes"]);
    assert_refused("let p = p\ncheck a satisfies always p", &["lead back to itself"]);
    assert_refused("import \"missing.flow\"", &["<spec>:1:8", "cannot read missing.flow"]);
}

#[test]
fn what_is_too_large_is_refused() {
    assert_refused("A = seq(i in 1..1000000000, a.i)", &["more than 4,000,000"]);
    assert_refused(
        &format!("A = {}a{}", "(".repeat(100_000), ")".repeat(100_000)),
        &["nested more than 1,000 deep"],
    );
    assert_refused(&format!("A = a{}", "?".repeat(100_000)), &["nested more than 1,000 deep"]);
}

#[test]
fn long_flat_specs_work() {
    let events: Vec<String> = (0..20_000).map(|number| format!("e{number}")).collect();
    assert!(Flow::parse(&events.join(" ")).unwrap().check_word(&events).is_accepted());
    assert!(
        Flow::parse(&format!("({} x)*", events.join(" x | ")))
            .unwrap()
            .check_word(["e7", "x", "e19999", "x"])
            .is_accepted()
    );
    let chain: String =
        (0..20_000).map(|state| format!("S{state} = e{state} S{} | stop\n", state + 1)).collect();
    assert!(
        Spec::parse(&(chain + "S20000 = ()"))
            .unwrap()
            .flow("S0")
            .unwrap()
            .check_word(&events)
            .is_accepted()
    );
}

#[test]
fn characters_are_events_on_request() {
    let flow = Loader::new().characters(true).expression("ab*[c-e]+_\" \"~x").unwrap();
    assert!(
        flow.equals(&Flow::parse("a b* [c d e]+ _ \" \" ~x").unwrap(), Limits::default()).holds()
    );
}

#[test]
fn large_designs_are_decided_from_their_structure() {
    let sizes = [
        ("lights", 100),
        ("workers", 1000),
        ("ticks", 1_000_000_000_000),
        ("philosophers", 40),
        ("pipeline", 40),
        ("arbiter", 25),
        ("watchdog", 100_000_000),
        ("locks", 25),
        ("crews", 20),
    ];
    for (design, n) in sizes {
        assert_all_hold(
            &Loader::new().define("n", n).load(format!("benches/designs/{design}.flow")).unwrap(),
        );
    }
}
