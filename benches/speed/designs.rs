//! Claims about large designs, each of which must hold.

use std::path::Path;

use crate::process::{flowexpr, peak_memory, print_header, time_ours};

const DESIGNS: [(&str, u64); 9] = [
    ("lights", 1000),
    ("workers", 1000),
    ("ticks", 1_000_000),
    ("philosophers", 100),
    ("pipeline", 100),
    ("arbiter", 60),
    ("watchdog", 1_000_000),
    ("locks", 50),
    ("crews", 30),
];

pub fn run(_: &Path) {
    print_header(&["file", "n", "time", "memory"]);
    for (design, n) in DESIGNS {
        let mut command =
            flowexpr(["check", &format!("benches/designs/{design}.flow"), "-D", &format!("n={n}")]);
        let time = time_ours(&mut command, " held, 0 failed, 0 unknown");
        println!("| `{design}.flow` | {n} | {time:.0} ms | {} |", peak_memory(&command));
    }
}
