//! Regular languages, against `grep -Pc` and regex-automata's dense DFA.

use std::path::Path;
use std::process::Command;

use crate::dense_dfa;
use crate::process::{flowexpr, print_header, time, time_ours};
use crate::traces::{self, LARGE, Random};

const ROUNDS_PER_LINE: usize = 16;

/// One language in both syntaxes, with the pieces that its words are made of.
struct Language {
    flow: String,
    regex: String,
    rounds: Vec<String>,
}

/// Any number of sessions, each of one of several kinds: `open (ask answer | drop) close`.
fn sessions(names: &[String]) -> Language {
    let kinds = names.as_chunks::<5>().0;
    let each =
        |text: fn(&[String; 5]) -> String| kinds.iter().map(text).collect::<Vec<_>>().join("|");
    Language {
        flow: each(|[a, b, c, d, e]| format!("{a} ({b} {c} | {d}) {e}")),
        regex: each(|[a, b, c, d, e]| format!("{a} (?:{b} {c} |{d} ){e} ")),
        rounds: kinds
            .iter()
            .flat_map(|[a, b, c, d, e]| [format!("{a} {b} {c} {e} "), format!("{a} {d} {e} ")])
            .collect(),
    }
}

/// One round over and over: the best case for a backtracking matcher, which never guesses wrong.
fn cycle(names: &[String]) -> Language {
    let round = names.join(" ") + " ";
    Language { flow: round.clone(), regex: round.clone(), rounds: vec![round] }
}

pub fn run(scratch: &Path) {
    let words = ["opened", "request_received", "response_sent", "timed_out", "closed"];
    let alphabets: [(&str, Vec<String>); 5] = [
        ("5, 1 byte", ('a'..='e').map(String::from).collect()),
        ("5, 2 bytes", ["te", "cg", "tl", "og", "rs"].map(String::from).into()),
        ("5, long", words.map(|word| format!("connection_{word}")).into()),
        ("500, short", (0..500).map(|event| format!("e{event}")).collect()),
        (
            "500, long",
            (0..500).map(|event| format!("service{}_{}", event / 5, words[event % 5])).collect(),
        ),
    ];
    print_header(&[
        "events",
        "language",
        "traces",
        "flowexpr",
        "on 1 thread",
        "grep -Pc",
        "dense DFA",
        "ratio",
        "on 1 thread",
    ]);
    for (title, names) in &alphabets {
        for (shape, language) in [("sessions", sessions(names)), ("cycle", cycle(names))] {
            for has_lines in [true, false] {
                let layout = if has_lines { "lines" } else { "one" };
                println!(
                    "| {title} | {shape} | {layout} | {} |",
                    compare(&language, has_lines, scratch)
                );
            }
        }
    }
}

fn compare(language: &Language, has_lines: bool, scratch: &Path) -> String {
    let (path, mut random) = (scratch.join("trace"), Random::new());
    let (_, lines) = traces::write(&path, |text, bytes| {
        for _ in 0..1 + random.below(2 * ROUNDS_PER_LINE) {
            *text += &language.rounds[random.below(language.rounds.len())];
        }
        text.extend((has_lines || bytes >= LARGE).then_some('\n'));
        bytes < LARGE
    });
    let ours = |threads: &[&str]| {
        let (flag, answer) = if has_lines {
            (Some("--lines"), format!("{lines} accepted"))
        } else {
            (None, ": accepted".into())
        };
        time_ours(
            flowexpr(["match", &format!("({})*", language.flow)])
                .arg(&path)
                .args(flag)
                .args(threads),
            &answer,
        )
    };
    let (all_cores, one_core) = (ours(&[]), ours(&["--threads", "1"]));
    let count = format!("{lines}\n");
    // Possessive, or PCRE runs out of stack on one long line.
    let grep = time(
        Command::new("grep")
            .env("LC_ALL", "C")
            .arg("-Pc")
            .arg(format!("^(?:{})*+$", language.regex))
            .arg(&path),
        &count,
    );
    let mut dense = Command::new(std::env::current_exe().expect("this program"));
    let dense = time(
        dense.arg(dense_dfa::MODE).arg(format!("(?:{})*$", language.regex)).arg(&path),
        &count,
    );
    let fastest = grep.into_iter().chain(dense).fold(f64::INFINITY, f64::min);
    let shown = |time: Option<f64>| time.map_or("fails".into(), |time| format!("{time:.0} ms"));
    let times = [Some(all_cores), Some(one_core), grep, dense].map(shown).join(" | ");
    format!("{times} | {:.1} | {:.1}", fastest / all_cores, fastest / one_core)
}
