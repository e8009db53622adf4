//! LTL to Büchi automata, beside Spot. It needs `ltl2tgba`, and `FLOWEXPR_SHARED` for `corpus/ltl`.

use std::path::Path;
use std::process::Command;

use crate::process::{flowexpr, print_header, time_ours};

/// The time, the number of automata, and their states.
fn translated(command: &mut Command) -> (f64, usize, usize) {
    let text = String::from_utf8(command.output().expect("a translator").stdout).expect("HOA");
    let states = Vec::from_iter(
        text.lines().filter_map(|line| line.strip_prefix("States: ")?.parse::<usize>().ok()),
    );
    (time_ours(command, "--END--"), states.len(), states.iter().sum())
}

pub fn run(_: &Path) {
    let (Ok(shared), Ok(_)) =
        (std::env::var("FLOWEXPR_SHARED"), Command::new("ltl2tgba").arg("--version").output())
    else {
        return println!("`ltl` needs FLOWEXPR_SHARED and Spot");
    };
    print_header(&["formulas", "flowexpr", "ltl2tgba -B", "ratio", "states", "Spot's", "ratio"]);
    for set in ["rand30", "rand15", "dac", "sb", "eh"] {
        let file = format!("{shared}/corpus/ltl/{set}.ltl");
        let (time, count, states) = translated(&mut flowexpr(["ltl", "-F", &file]));
        let (peer, same, theirs) = translated(Command::new("ltl2tgba").args(["-B", "-F", &file]));
        assert_eq!(count, same);
        println!(
            "| {set}, {count} | {time:.0} ms | {peer:.0} ms | {:.2} | {states} | {theirs} | {:.2} |",
            time / peer,
            states as f64 / theirs as f64
        );
    }
}
