//! Inclusion between public NFAs, against Mata.
//!
//! `FLOWEXPR_SHARED` names the folder with `corpus/inclusion` and `peers/time_mata.py`, and
//! `MATA_PYTHON` a Python that has `libmata`.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use flowexpr::{Limits, Loader};

use crate::process::{flowexpr, print_header, time_ours};

/// Mata is stopped after this many seconds in one direction, which then counts as its time.
const PATIENCE: u32 = 3;
/// What a process may take to start, beyond Mata's time.
const START_UP: f64 = 5.;

/// Milliseconds.
#[derive(Clone, Copy, Default)]
struct Times {
    deciding: f64,
    whole: f64,
}

pub fn run(scratch: &Path) {
    let (Ok(shared), Ok(python)) = (std::env::var("FLOWEXPR_SHARED"), std::env::var("MATA_PYTHON"))
    else {
        return println!("Set FLOWEXPR_SHARED and MATA_PYTHON to compare inclusion with Mata.");
    };
    let corpus = Path::new(&shared).join("corpus/inclusion");
    let unpacked = Command::new("tar")
        .arg("xf")
        .arg(corpus.join("automata.tar.xz"))
        .current_dir(scratch)
        .status();
    assert!(unpacked.is_ok_and(|status| status.success()));
    let table =
        std::fs::read_to_string(corpus.join("expected.tsv")).expect("the expected verdicts");
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let family = |row: &Vec<&str>| row[0].split('/').next().map(str::to_owned);
    print_header(&[
        "pairs",
        "deciding",
        "Mata",
        "ratio",
        "whole process",
        "Mata with reading",
        "ratio",
        "slowest",
        "slower than Mata",
    ]);
    let mut all = Vec::new();
    for rows in rows.chunk_by(|a, b| family(a) == family(b)) {
        let times = rows.iter().map(|row| {
            let files = [row[0], row[1]].map(|name| scratch.join(name));
            (
                ours(&files, row[2] == "yes"),
                matas(&python, &format!("{shared}/peers/time_mata.py"), &files),
            )
        });
        let times: Vec<_> = times.collect();
        print_row(&family(&rows[0]).unwrap_or_default(), &times);
        all.extend(times);
    }
    print_row("all", &all);
}

fn print_row(title: &str, times: &[(Times, Times)]) {
    let total = |part: fn(&(Times, Times)) -> f64| times.iter().map(part).sum::<f64>();
    let versus =
        |ours: f64, matas: f64| format!("{ours:.0} ms | {matas:.0} ms | {:.1}", matas / ours);
    let deciding = versus(total(|each| each.0.deciding), total(|each| each.1.deciding));
    let whole = versus(total(|each| each.0.whole), total(|each| each.1.whole));
    let slowest = times.iter().map(|each| each.0.whole).fold(0., f64::max);
    let losses = times.iter().filter(|(ours, matas)| ours.whole > matas.whole + START_UP).count();
    println!("| {title}, {} | {deciding} | {whole} | {slowest:.0} ms | {losses} |", times.len());
}

fn ours(files: &[std::path::PathBuf; 2], is_included: bool) -> Times {
    let read = Loader::new()
        .together(|loader| Ok((loader.automaton(&files[0])?, loader.automaton(&files[1])?)));
    let (left, right) = read.expect("two automata");
    let started = Instant::now();
    assert_eq!(left.subset_of(&right, Limits::default()).holds(), is_included);
    let deciding = started.elapsed().as_secs_f64() * 1e3;
    Times {
        deciding,
        whole: time_ours(
            flowexpr(["subset"]).args(files),
            if is_included { "holds" } else { "fails" },
        ),
    }
}

/// In its better direction.
fn matas(python: &str, script: &str, files: &[std::path::PathBuf; 2]) -> Times {
    let directions = [None, Some("reversed")].map(|direction| {
        let output = Command::new("timeout")
            .args([&PATIENCE.to_string(), python, script])
            .args(files)
            .args(direction)
            .output()
            .expect("Python");
        let has_timed_out = output.status.code() == Some(124);
        assert!(output.status.success() || has_timed_out, "Mata failed: {output:?}");
        let printed = String::from_utf8_lossy(&output.stdout);
        match *printed.split_whitespace().flat_map(str::parse).collect::<Vec<f64>>() {
            [reading, deciding] => Times { deciding, whole: reading + deciding },
            _ => Times { deciding: f64::from(PATIENCE) * 1e3, whole: f64::from(PATIENCE) * 1e3 },
        }
    });
    directions.into_iter().min_by(|a, b| a.deciding.total_cmp(&b.deciding)).unwrap_or_default()
}
