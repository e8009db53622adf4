//! Each job at one size and at ten times that, and each example as a user first runs it.

use std::path::Path;

use crate::process::{flowexpr, print_header, time_ours};

/// A title, the smaller size, a file's name, its text and a trace for a size, the arguments, and what they print.
type Job = (
    &'static str,
    usize,
    &'static str,
    fn(usize) -> [String; 2],
    &'static [&'static str],
    &'static str,
);

fn each(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(between)
}

fn sequence(n: usize) -> [String; 2] {
    let events = each(n, " ", |at| format!("e{at}"));
    [format!("main = {events}\ncheck main never e5 e4"), events]
}

fn alternatives(n: usize) -> [String; 2] {
    [
        format!("main = {}\ncheck main <= _ _", each(n, " | ", |at| format!("a{at} b{at}"))),
        "a7 b7".into(),
    ]
}

fn requests(n: usize) -> [String; 2] {
    let spec = format!(
        "main = (req work^<{n} ack)^ω || (ping pong)^ω\ncheck main satisfies always (req -> eventually ack)"
    );
    [spec, String::new()]
}

fn sessions(n: usize) -> [String; 2] {
    let property = "property p = always (ask -> eventually[0,1000] (answer and not next answer))";
    [
        format!("main = (open (ask answer)* close)||*\n{property}"),
        "open ask answer close ".repeat(n / 4),
    ]
}

fn counters(n: usize) -> [String; 2] {
    let steps = format!("x < {} and x' = x + 1 | y < 99 and y' = y + 1 | x' = y' = 0", n / 100 - 1);
    [
        format!("module m integer x = 0, y = 0; m: {steps}; spec: AG EF x + y = 1 endmodule"),
        String::new(),
    ]
}

const JOBS: [Job; 13] = [
    (
        "`match`, events in sequence",
        10_000,
        "a.flow",
        sequence,
        &["match", "a.flow", "trace"],
        "accepted",
    ),
    ("`check`, events in sequence", 10_000, "a.flow", sequence, &["check", "a.flow"], "1 held"),
    ("`check`, alternatives", 10_000, "a.flow", alternatives, &["check", "a.flow"], "1 held"),
    (
        "`export`, alternatives",
        10_000,
        "a.flow",
        alternatives,
        &["export", "a.flow", "--to", "mata"],
        "@NFA",
    ),
    (
        "`info`, events in sequence",
        10_000,
        "a.flow",
        sequence,
        &["info", "a.flow"],
        "finite:   yes",
    ),
    (
        "`sample --cover`, alternatives",
        10_000,
        "a.flow",
        alternatives,
        &["sample", "a.flow", "--cover"],
        "a7 b7",
    ),
    (
        "`sample --near-misses`, events in sequence",
        10_000,
        "a.flow",
        sequence,
        &["sample", "a.flow", "--near-misses"],
        "e7",
    ),
    ("`draw`, a count", 10_000, "a.flow", requests, &["draw", "a.flow"], "digraph"),
    ("liveness, a count", 10_000, "a.flow", requests, &["check", "a.flow"], "1 held"),
    (
        "`measure`, a count",
        10_000,
        "a.flow",
        requests,
        &["measure", "a.flow", "[[work]]"],
        "slen is from 0",
    ),
    ("CTL, states", 10_000, "a.al", counters, &["check", "a.al"], "1 held"),
    (
        "`monitor` of the future, events",
        400_000,
        "a.flow",
        sessions,
        &["monitor", "a.flow", "trace"],
        "holds",
    ),
    (
        "`match --repair`, events",
        40_000,
        "a.flow",
        sessions,
        &["match", "(open ask close)*", "trace", "--repair"],
        "cost",
    ),
];

pub fn run(scratch: &Path) {
    print_header(&["job", "size", "time", "at ten times the size", "ratio"]);
    for (title, size, name, texts, arguments, answer) in JOBS {
        let [small, large] = [size, 10 * size].map(|size| {
            [name, "trace"]
                .into_iter()
                .zip(texts(size))
                .for_each(|(name, text)| std::fs::write(scratch.join(name), text).expect("a file"));
            time_ours(flowexpr(arguments).current_dir(scratch), answer)
        });
        println!("| {title} | {size} | {small:.0} ms | {large:.0} ms | {:.1} |", large / small);
    }
    let mut examples = Vec::from_iter(
        std::fs::read_dir("examples")
            .expect("the examples")
            .map(|entry| entry.expect("an example").path()),
    );
    examples.retain(|path| {
        flowexpr(["check".as_ref(), path.as_os_str()])
            .output()
            .is_ok_and(|output| output.status.success())
    });
    let mut times = Vec::from_iter(
        examples
            .iter()
            .map(|path| (time_ours(flowexpr(["check"]).arg(path), " 0 failed, 0 unknown"), path)),
    );
    times.sort_by(|one, other| other.0.total_cmp(&one.0));
    let slowest = Vec::from_iter(
        times.iter().take(3).map(|(time, path)| format!("`{}` in {time:.0} ms", path.display())),
    );
    println!(
        "\nOf the {} examples with claims, the slowest are {}.",
        times.len(),
        slowest.join(", ")
    );
}
