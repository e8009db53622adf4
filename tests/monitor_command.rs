//! `monitor`, as its user sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Run, command, with_files};
use serde_json::json;

fn monitor(spec: &str, (name, log): (&str, &str), options: &[&str]) -> Run {
    with_files(
        &[("spec.flow", spec.as_bytes()), (name, log.as_bytes())],
        &[&["monitor", "spec.flow", name], options].concat(),
    )
}

#[test]
fn a_violation_shows_its_trigger_and_its_values() {
    let log = "car,time,speed,brake\nA,0,35,0\nB,1,10,0\nA,2,38,0\n";
    let spec = "property slows = always (speed > 30 -> eventually[0,1] brake)";
    let run = monitor(spec, ("log.csv", log), &["--key", "car", "--json"]);
    let results = run.json();
    let shown = ["step", "from", "key", "time", "line"].map(|field| results[0][field].clone());
    assert_eq!(shown, [json!(1), json!(0), json!("A"), json!("2"), json!(4)]);
    assert_eq!(
        (&results[0]["trigger"]["speed > 30"], &results[0]["values"]["speed"]),
        (&json!(true), &json!(38))
    );
    assert_eq!(
        results[1],
        json!({"property": "slows", "verdict": "fails", "violations": 1, "open": 1})
    );
    assert_eq!(run.status, 1);
}

#[test]
fn what_is_open_at_the_end_is_no_pass() {
    let (spec, log) =
        ("property answered = always (ask -> eventually answer)", ("log.txt", "ask answer ask"));
    let run = monitor(spec, log, &[]);
    assert!(
        run.out.contains("pending: answered; 1 still open, the first from step 2"),
        "{}",
        run.out
    );
    assert_eq!((run.status, monitor(spec, log, &["--prefix"]).status), (1, 0));
}

#[test]
fn a_property_hides_no_field_of_its_name() {
    let spec = "property ack = always (ack -> once req)\nproperty req = always (req -> next ack)";
    let results = monitor(spec, ("log.csv", "req,ack\n1,0\n0,0\n"), &["--json"]).json();
    assert_eq!([&results[1]["verdict"], &results[2]["verdict"]], ["holds", "fails"]);
}

#[test]
fn a_silent_case_times_out() {
    let log = "case,event,time\n1,ask,0\n2,ask,1\n2,answer,2\n2,ask,9\n2,answer,9\n";
    let results = monitor(
        "property p = always (ask -> eventually[0,5s] answer)",
        ("log.csv", log),
        &["--json"],
    )
    .json();
    assert_eq!((&results[0]["key"], &results[0]["timeout"]), (&json!("1"), &json!(true)));
    assert_eq!(results[1]["violations"], 1);
}

#[test]
fn bad_input_is_never_a_pass() {
    let cases = [
        ("property p = always (sped < 9)", "speed\n1\n", "sped"),
        ("property p = always not alrm", "alarm\n1\n", "alrm"),
        ("property p = always (speed < 9)", "speed\n1\nfast\n", "fast"),
        ("property p = always (speed < 9)", "speed\n", "nothing to check"),
        ("property p = always once[0,5s] a", "a\n1\n", "time"),
        ("property p = always once[0,5s] a", "time,a\n5,1\n4,1\n", "--sort"),
        ("property p = always a -> b", "a,b\n1,1\n", "(always a) -> b"),
        ("main = a b", "a\n1\n", "property"),
    ];
    for (spec, log, cause) in cases {
        let run = monitor(spec, ("log.csv", log), &[]);
        assert!(run.status == 2 && run.err.contains(cause), "{spec}: {}", run.err);
    }
}

#[test]
fn a_line_that_only_looks_like_the_others_is_not_json() {
    let lines = "{\"n\": 1, \"s\": \"x\"}\n".repeat(50);
    let with = |n: &str, s: &str| {
        let log = format!("{lines}{{\"n\": {n}, \"s\": {s}}}\n{lines}");
        monitor("property p = always (n <= 1)", ("log.jsonl", &log), &[]).status
    };
    for number in ["01", "1.", "-", "1e", "+1", ".5", "tru", "1 1", "", "NaN"] {
        assert_eq!(with(number, "\"x\""), 2, "{number}");
    }
    for text in ["\"\\q\"", "\"\t\"", "\"x", "\"x\"y\"", "\"\\u12\""] {
        assert_eq!(with("1", text), 2, "{text}");
    }
    assert_eq!([with("-0.5e-1", "\"\\\"\""), with("1e1", "null"), with("\"2\"", "[1]")], [0, 1, 1]);
}

#[test]
fn a_pipe_gets_each_violation_when_it_is_known() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("spec.flow"), "property p = always (heat < 90)").unwrap();
    let mut command = command(&folder, &["monitor", "spec.flow", "--format", "jsonl", "--json"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for step in [1, 3] {
        input.write_all(b"{\"heat\": 20}\n{\"heat\": 95}\n").unwrap();
        assert!(lines.next().unwrap().unwrap().contains(&format!("\"step\":{step}")));
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
