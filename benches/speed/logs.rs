//! Logs with a million interleaved cases, against only parsing them.
//!
//! With `FLOWEXPR_SHARED`, also the repairs of two public logs in its `corpus/process`.

use std::path::Path;
use std::process::Command;

use crate::parsers::{self, PATTERNS};
use crate::process::{flowexpr, peak_memory, print_header, time_ours};
use crate::traces::{self, Random};

const CASES: usize = 1_000_000;
const SIZE: usize = 1_000_000_000;
const EVENTS: [&str; 3] = ["opened", "worked", "closed"];

/// A title, an ending, a header, and a record from its case, its event and its time of day.
type Layout = (&'static str, &'static str, &'static str, fn(usize, &str, &str) -> String);

const LAYOUTS: [Layout; 5] = [
    ("CSV, 5 columns", "csv", "case,activity,timestamp,user,amount\n", |case, event, time| {
        format!("order-{case},{event},2025-03-01T{time}Z,user{},{}.50\n", case % 97, case % 1000)
    }),
    (
        "CSV, all quoted",
        "csv",
        "\"case\",\"activity\",\"timestamp\",\"user\"\n",
        |case, event, time| {
            format!("\"order-{case}\",\"{event}\",\"2025-03-01 {time}\",\"user{}\"\n", case % 97)
        },
    ),
    ("CSV, 2 columns", "csv", "case,activity\n", |case, event, _| format!("{case},{event}\n")),
    ("JSON lines", "jsonl", "", |case, event, time| {
        format!(
            "{{\"time\":\"2025-03-01T{time}Z\",\"case\":\"order-{case}\",\"activity\":\"{event}\",\"amount\":{}}}\n",
            case % 1000
        )
    }),
    ("raw text", "log", "", |case, event, time| {
        format!(
            "Mar  1 {time} shop session[{case}]: {event} for user{} from 192.0.2.{}\n",
            case % 97,
            case % 250
        )
    }),
];

pub fn run(scratch: &Path) {
    let spec = scratch.join("sessions.flow");
    let statements = EVENTS
        .iter()
        .zip(PATTERNS)
        .map(|(event, pattern)| format!("event {event} = /{pattern}/\n"));
    std::fs::write(&spec, statements.collect::<String>() + "main = (opened worked* closed)*")
        .expect("a spec");
    print_header(&["log", "records", "flowexpr", "its parser alone", "ratio", "memory"]);
    for (title, ending, header, record) in LAYOUTS {
        let path = scratch.join(format!("log.{ending}"));
        let (mut is_open, mut random, mut records) = (vec![false; CASES], Random::new(), 0);
        traces::write(&path, |text, bytes| {
            let case = if records < CASES { records } else { random.below(CASES) };
            let event = if is_open[case] { 1 + usize::from(random.below(4) == 0) } else { 0 };
            (is_open[case], records) = (event < 2, records + 1);
            let time = format!(
                "{:02}:{:02}:{:02}.{:03}",
                records / 3_600_000,
                records / 60_000 % 60,
                records / 1000 % 60,
                records % 1000
            );
            *text += if bytes == 0 { header } else { "" };
            *text += &record(case, EVENTS[event], &time);
            bytes < SIZE
        });
        let mut ours =
            flowexpr(["match".as_ref(), "--prefix".as_ref(), spec.as_os_str(), path.as_os_str()]);
        let time = time_ours(&mut ours, "1,000,000 of 1,000,000 cases fit");
        let mut peer = Command::new(std::env::current_exe().expect("this program"));
        let peer =
            time_ours(peer.args([parsers::MODE, ending]).arg(&path), &format!("{records} records"));
        println!(
            "| {title} | {records} | {time:.0} ms | {peer:.0} ms | {:.2} | {} |",
            time / peer,
            peak_memory(&ours)
        );
        std::fs::remove_file(path).expect("the log");
    }
    if let Ok(shared) = std::env::var("FLOWEXPR_SHARED") {
        repairs(&Path::new(&shared).join("corpus/process"));
    }
}

fn repairs(corpus: &Path) {
    println!();
    print_header(&["log", "tree", "read and repair", "zcat", "ratio"]);
    for (folder, tree, cases) in [
        ("bpic2012", "tree_n20", "13,087"),
        ("bpic2012", "tree_n50", "13,087"),
        ("synthetic_a42", "tree", "1,000"),
    ] {
        let (log, path) = (
            corpus.join(folder).join("log.xes.gz"),
            corpus.join(folder).join(format!("{tree}.ptml")),
        );
        let time = time_ours(
            flowexpr(["match", "--repair"]).args([&path, &log]),
            &format!(" of {cases} cases fit"),
        );
        let zcat = time_ours(
            Command::new("sh").args(["-c", "zcat \"$0\" > /dev/null && echo read"]).arg(&log),
            "read",
        );
        println!("| {folder} | {tree} | {time:.0} ms | {zcat:.0} ms | {:.1} |", time / zcat);
    }
}
