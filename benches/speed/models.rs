//! The examples in Action Language, and a finite model beside SPIN if that is installed.

use std::path::Path;
use std::process::Command;

use crate::process::{flowexpr, peak_memory, print_header, time, time_ours};

const EXAMPLES: [&str; 7] = [
    "producer_consumer",
    "producer_consumer_modular",
    "bakery",
    "ticket",
    "readers_writers",
    "heater",
    "arbiter",
];

/// Each process takes a lock, and counts round and round to four: in Action Language, and in Promela.
fn counters(processes: usize) -> [String; 2] {
    let calls = vec!["process()"; processes].join(" | ");
    let model = format!(
        "module process shared integer inside; enum pc {{idle, busy}}; integer n; initial: pc = idle and n = 0;
           enter: pc = idle and inside = 0 and pc' = busy and inside' = inside + 1;
           leave: pc = busy and pc' = idle and inside' = inside - 1 and (n < 3 and n' = n + 1 or n = 3 and n' = 0);
           process: enter | leave;
         endmodule
         module main integer inside = 0; main: {calls}; spec: always eventually inside = 0 endmodule"
    );
    let promela = format!(
        "byte inside; active [{processes}] proctype process() {{ bit busy; byte n; do
           :: d_step {{ !busy && inside == 0 -> busy = 1; inside++ }}
           :: d_step {{ busy -> busy = 0; inside--; n = (n + 1) % 4 }} od }}
         ltl {{ [] <> (inside == 0) }}"
    );
    [model, promela]
}

pub fn run(scratch: &Path) {
    print_header(&["model", "time", "memory"]);
    for example in EXAMPLES {
        let mut command = flowexpr(["check", &format!("examples/{example}.al")]);
        println!(
            "| `examples/{example}.al` | {:.0} ms | {} |",
            time_ours(&mut command, " 0 failed, 0 unknown"),
            peak_memory(&command)
        );
    }
    println!();
    print_header(&[
        "processes",
        "flowexpr",
        "SPIN with compiling",
        "ratio",
        "its search alone",
        "ratio",
    ]);
    for processes in [5, 7, 8] {
        let [model, promela] = counters(processes);
        std::fs::write(scratch.join("counters.al"), model)
            .and_then(|()| std::fs::write(scratch.join("counters.pml"), promela))
            .expect("the models");
        let ours = time_ours(flowexpr(["check", "counters.al"]).current_dir(scratch), "1 held");
        let spin = |script: &str| {
            time(Command::new("sh").args(["-c", script]).current_dir(scratch), "errors: 0")
        };
        let peers = [
            spin("spin -a counters.pml && cc -O2 -o pan pan.c && ./pan -a -m2000000"),
            spin("./pan -a -m2000000"),
        ];
        let cells = peers.map(|peer| {
            peer.map_or("- | -".into(), |peer| format!("{peer:.0} ms | {:.1}", peer / ours))
        });
        println!("| {processes} | {ours:.0} ms | {} |", cells.join(" | "));
    }
}
