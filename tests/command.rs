//! The command: its output, its exit status, and files as people save them.

use crate::support::{command, finish, flowexpr, with_files};
use serde_json::json;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn as_people_save_it(text: &str) -> [Vec<u8>; 6] {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let unended = text.trim_end().into();
    [
        utf16(&windows, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        windows.into(),
        text.replace('\n', "\r").into(),
        marked.into(),
        unended,
    ]
}

#[test]
fn the_worst_result_gives_the_status() {
    let unknown = "check (a t^1000000000)||* never (a t)^999999999 t t a t t\n";
    let status = |text: &str| {
        with_files(&[("s.flow", text.as_bytes())], &["check", "s.flow", "--memory", "1M"]).status
    };
    assert_eq!(status("check a <= a"), 0);
    assert_eq!(status(&format!("check a <= a\n{unknown}")), 3);
    assert_eq!(status(&format!("check a <= b\n{unknown}")), 1);
    assert_eq!(status("A = a"), 2);
    let run = with_files(&[("s.flow", b"check a <= b")], &["check", "s.flow", "missing.flow"]);
    assert!(run.status == 2 && run.out.contains("fails") && run.err.contains("missing.flow"));
}

#[test]
fn checks_print_json() {
    let run = with_files(
        &[("s.flow", b"A = a b\n\ncheck not A\n  <= a # why\ncheck _ <= a")],
        &["check", "s.flow", "--json"],
    );
    let results = run.json();
    let fields = |index: usize, names: &[&str]| {
        json!(names.iter().map(|&name| &results[index][name]).collect::<Vec<_>>())
    };
    assert_eq!(
        fields(0, &["file", "line", "claim", "verdict", "witness"]),
        json!(["s.flow", 3, "not A <= a", "holds", ["a", "b"]])
    );
    assert_eq!(fields(1, &["verdict", "witness", "shortest"]), json!(["fails", ["z"], true]));
}

#[test]
fn a_long_witness_is_folded() {
    let results = flowexpr(&["equal", "--json", "a t^20000", "a t^<20000 x{0} & []"], "").json();
    assert_eq!(
        results[0]["witness"],
        json!([{"events": ["a"], "times": 1}, {"events": ["t"], "times": 20000}])
    );
    assert_eq!(results[0]["side"], "left");
}

#[test]
fn a_weak_inclusion_points_to_refines() {
    for left in ["a []", "a | b []", "sync(a b, b a)"] {
        assert!(flowexpr(&["subset", left, "a"], "").out.contains("`refines`"), "{left}");
    }
    assert!(!flowexpr(&["subset", "a", "a"], "").out.contains("note"));
}

#[test]
fn traces_print_json_in_order() {
    let run = flowexpr(&["match", "a b?  c", "--lines", "--json"], "a c\n\na b\na b b c\n");
    let seen: Vec<_> = run
        .json()
        .iter()
        .map(|each| json!([each["trace"], each["verdict"], each["at"], each["expected"]]))
        .collect();
    let expected = [
        json!(["1", "accepted", null, null]),
        json!(["2", "incomplete", null, ["a"]]),
        json!(["3", "incomplete", null, ["c"]]),
        json!(["4", "rejected", 3, ["c"]]),
    ];
    assert_eq!((run.status, seen), (1, expected.into()));
    assert_eq!(flowexpr(&["match", "a b", "--prefix"], "a").status, 0);
    assert_eq!(flowexpr(&["match", "a*"], "").status, 0);
    assert_eq!(flowexpr(&["match", "a*", "--lines"], "").status, 2);
    assert_eq!(flowexpr(&["match", "--chars", "(aü)+"], "aüaü\n").status, 0);
}

#[test]
fn a_mistyped_argument_is_never_an_event() {
    for (spec, cause) in [
        ("exmples/traffic.flow", "cannot read"),
        ("examples/traffic.flow:saef", "did you mean `safe`?"),
        ("examples/traffic.flow", "none is named `main`"),
        ("gate.dot", "gate.dot"),
        ("Cargo.toml", "is a file"),
    ] {
        let run = flowexpr(&["match", spec], "a");
        assert!(run.status == 2 && run.err.contains(cause), "{}", run.err);
    }
    assert_eq!(flowexpr(&["check", "examples/mouse.flow", "-D", "hodl=3"], "").status, 2);
    assert_eq!(
        flowexpr(&["match", "examples/mouse.flow", "-D", "hold=1"], "D t SS U SE").status,
        0
    );
    assert_eq!(flowexpr(&["match", "examples/peterson.flow:flag(1)"], "raise.1 lower.1").status, 0);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let (spec, trace) = ("main = für b\ncheck main <= b\n", "für b\n\nfür\u{a0}\"c, d\"\n");
    let results = |spec: &[u8], trace: &[u8]| {
        let files = [("s.flow", spec), ("t", trace)];
        [&["check", "s.flow"][..], &["match", "s.flow", "t", "--lines"]]
            .map(|arguments| with_files(&files, arguments).out)
    };
    let clean = results(spec.as_bytes(), trace.as_bytes());
    assert!(
        clean[0].contains("s.flow:2: fails")
            && clean[1].contains("t:3:5: rejected: event 2, \"c, d\""),
        "{clean:?}"
    );
    for (spec, trace) in as_people_save_it(spec).iter().zip(as_people_save_it(trace)) {
        assert_eq!(results(spec, &trace), clean);
    }
}

#[test]
fn a_trace_that_cannot_be_read_is_never_a_pass() {
    for (trace, cause) in [
        (&b"a\nf\xfcr"[..], "2:1: the trace is not UTF-8"),
        (b"a\0b\0", "NUL"),
        (b"a \"b", "1:3: this quote is not closed"),
        (b"[\"a\"]", "quote in the middle"),
    ] {
        let run = flowexpr(&["match", "_*"], trace);
        assert!(run.status == 2 && run.err.contains(cause), "{}", run.err);
    }
}

#[test]
fn drawings_keep_counts_and_parts() {
    let dot = |arguments: &[&str]| flowexpr(&[&["draw"], arguments].concat(), "").out;
    assert!(dot(&["(a | b | c d)* t^1000000"]).contains("label=\"a, b\""));
    assert!(dot(&["examples/controller.flow"]).contains("te / x += 1\\ntl [x > 0] / x -= 1"));
    assert_eq!(dot(&["shuffle(i in 1..9, a.i b.i)"]).matches("subgraph cluster").count(), 9);
    assert_eq!(dot(&["--minimal", "a a* | a* a"]).matches("->").count(), 3);
    let lit = dot(&["a b | c", "--trace", "{\"witness\":[\"a\",\"c\"]}"]);
    assert!(
        lit.contains("a c is rejected at event 2, c") && lit.matches("penwidth").count() == 3,
        "{lit}"
    );
    assert_eq!(flowexpr(&["draw", "--dfa", "(a b)||*"], "").status, 2);
}

#[test]
fn names_stay_text_in_every_format() {
    let spec = r#""<b>&amp;\\N\"];" | "`x`""#;
    assert!(flowexpr(&["draw", spec], "").out.contains(r#"<b>&amp;amp;\\\\N\\\"];"#));
    let mermaid = flowexpr(&["draw", spec, "--format", "mmd"], "").out;
    assert!(mermaid.contains("#60;b#62;") && !mermaid.contains('`'), "{mermaid}");
    let without_graphviz =
        |format| finish(command(".", &["draw", spec, "--format", format]).env("PATH", ""), b"");
    assert!(without_graphviz("svg").out.contains("&lt;b&gt;&amp;amp;"));
    assert!(without_graphviz("png").err.contains("install Graphviz"));
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_renders_every_example() {
    let folder = tempfile::tempdir().unwrap();
    for spec in [
        "gate.flow",
        "traffic.flow:free",
        "traffic.flow:locked",
        "controller.flow",
        "mouse.flow",
        "peterson.flow",
    ] {
        for (ending, start) in [("svg", &b"<?xml"[..]), ("png", b"\x89PNG"), ("pdf", b"%PDF")] {
            let path = folder.path().join(format!("picture.{ending}"));
            assert_eq!(
                flowexpr(&["draw", &format!("examples/{spec}"), "-o", path.to_str().unwrap()], "")
                    .status,
                0
            );
            assert!(std::fs::read(path).unwrap().starts_with(start));
        }
    }
}
