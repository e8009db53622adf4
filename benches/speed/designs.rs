//! Claims about large designs, each of which must hold.

use std::path::Path;

use crate::process::{flowexpr, peak_memory, print_header, time_ours};

const DESIGNS: [(&str, u64); 11] = [
    ("benches/designs/lights", 1000),
    ("benches/designs/workers", 1000),
    ("benches/designs/ticks", 1_000_000),
    ("benches/designs/philosophers", 100),
    ("benches/designs/pipeline", 100),
    ("benches/designs/arbiter", 60),
    ("benches/designs/watchdog", 1_000_000),
    ("benches/designs/locks", 50),
    ("benches/designs/crews", 30),
    ("benches/designs/services", 20),
    ("examples/copies", 1_000_000_000_000),
];

pub fn run(_: &Path) {
    print_header(&["file", "n", "time", "memory"]);
    for (design, n) in DESIGNS {
        let mut command = flowexpr(["check", &format!("{design}.flow"), "-D", &format!("n={n}")]);
        let time = time_ours(&mut command, " held, 0 failed, 0 unknown");
        println!("| `{design}.flow` | {n} | {time:.0} ms | {} |", peak_memory(&command));
    }
}
