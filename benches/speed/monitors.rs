//! The ten Timescales patterns of D. Ulus at three bounds, against hashing the same file.
//!
//! It needs `FLOWEXPR_SHARED`, whose `corpus/timescales` has the formulas and short traces. Each trace is
//! cut before its failing end, and repeated to a million steps.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::process::{flowexpr, print_header, time_ours};

const STEPS: usize = 1_000_000;

fn write_trace(path: &Path, steps: &[Value], fields: &[&str]) {
    let line = |(time, step): (usize, &Value)| {
        let cells = fields.iter().map(|field| format!(", \"{field}\": {}", step[field] == true));
        format!("{{\"time\": {time}{}}}\n", String::from_iter(cells))
    };
    std::fs::write(path, String::from_iter(steps.iter().cycle().take(STEPS).enumerate().map(line)))
        .expect("a trace");
}

pub fn run(scratch: &Path) {
    let Ok(shared) = std::env::var("FLOWEXPR_SHARED") else {
        return println!("`monitors` needs FLOWEXPR_SHARED");
    };
    let corpus = Path::new(&shared).join("corpus/timescales");
    let json = |text: &str| {
        Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).expect("JSON")))
    };
    let cases = json(&std::fs::read_to_string(corpus.join("expected.jsonl")).expect("the cases"));
    let (spec, trace) = (scratch.join("timescales.flow"), scratch.join("timescales.jsonl"));
    let monitor = |properties: &str, answer: &str| {
        std::fs::write(&spec, properties).expect("a spec");
        time_ours(flowexpr(["monitor"]).args([&spec, &trace]), answer)
    };
    let (mut all, mut last) = (String::new(), (String::new(), Vec::new()));
    print_header(&["pattern", "bound 10", "bound 100", "bound 1,000", "md5sum", "worst ratio"]);
    for family in cases[..30].chunks(3) {
        let timed = family.iter().map(|case| {
            let [name, past] = ["trace", "past"].map(|field| case[field].as_str().expect("text"));
            let text = Command::new("zcat").arg(corpus.join(name)).output().expect("zcat").stdout;
            let mut steps = json(&String::from_utf8_lossy(&text));
            // The failing end is added after a whole period, at 10,000 steps or more.
            let is_idle = |step: &Value| {
                step.as_object().is_some_and(|own| own.values().all(|value| *value != true))
            };
            let last_period = (1..=10_000).rfind(|&at| {
                !is_idle(&steps[at])
                    && ["p", "q", "r", "s"].iter().all(|own| steps[at][own] == steps[0][own])
            });
            steps.truncate(last_period.unwrap_or(10_000));
            let fields = Vec::from_iter(
                ["q", "p", "s", "r"].into_iter().filter(|own| !steps[0][own].is_null()),
            );
            write_trace(&trace, &steps, &fields);
            let property = format!(
                "property {} = always {}\n",
                &name[..name.len() - 9],
                past.replace(['{', '}'], "")
            );
            let ours = monitor(&property, "holds");
            all += &property;
            last = (property, steps);
            (ours, time_ours(Command::new("md5sum").arg(&trace), "timescales"))
        });
        let timed = Vec::from_iter(timed);
        let (times, worst) = (
            timed.iter().map(|own| format!(" {:.0} ms |", own.0)),
            timed.iter().map(|own| own.0 / own.1),
        );
        let pattern = family[0]["trace"].as_str().expect("text").trim_end_matches("10.jsonl.gz");
        println!(
            "| {pattern} |{} {:.0} ms | {:.2} |",
            String::from_iter(times),
            timed[2].1,
            worst.fold(0., f64::max)
        );
    }
    // No one trace meets all thirty, so each is made to report only its first violation.
    write_trace(&trace, &last.1, &["q", "p", "s", "r"]);
    let first_only = all
        .lines()
        .filter_map(|line| line.split_once(" = always "))
        .map(|(head, past)| format!("{head} = always ({past} or previous not {past})\n"));
    let [one, thirty] =
        [last.0, String::from_iter(first_only)].map(|spec| monitor(&spec, "holds: RespondBQR1000"));
    println!(
        "\nAll 30 at once take {thirty:.0} ms, and one alone {one:.0} ms: a ratio of {:.2}.",
        thirty / one
    );
}
