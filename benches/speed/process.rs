//! Running and timing a process.

use std::ffi::OsStr;
use std::process::Command;
use std::time::{Duration, Instant};

/// The best of up to this many runs counts, as noise only ever adds time.
const RUNS: usize = 7;
const ENOUGH: Duration = Duration::from_secs(2);

pub fn flowexpr(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flowexpr"));
    command.args(arguments);
    command
}

/// Wall time in milliseconds; `None` if the output does not hold `answer`.
pub fn time(command: &mut Command, answer: &str) -> Option<f64> {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    for _ in (0..RUNS).take_while(|_| began.elapsed() < ENOUGH) {
        let started = Instant::now();
        let output = command.output().ok()?;
        best = best.min(started.elapsed());
        String::from_utf8_lossy(&output.stdout).contains(answer).then_some(())?;
    }
    Some(best.as_secs_f64() * 1e3)
}

/// As [`time`], for a command that must be right.
pub fn time_ours(command: &mut Command, answer: &str) -> f64 {
    time(command, answer).unwrap_or_else(|| panic!("{command:?} did not print {answer:?}"))
}

/// Peak resident memory, if GNU time is installed.
pub fn peak_memory(command: &Command) -> String {
    let measured = Command::new("time")
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args())
        .output();
    let kilobytes = measured.ok().and_then(|output| {
        String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<u64>().ok()
    });
    kilobytes.map_or("?".into(), |kilobytes| format!("{} MB", kilobytes.div_ceil(1024)))
}

pub fn print_header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}
