//! The regex-automata peer: `grep -c` on a dense DFA, run as a process of its own.

use std::fs::File;
use std::io::{BufRead, BufReader};

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

pub const MODE: &str = "dense-dfa";

pub fn count_lines(pattern: &str, path: &str) {
    let dfa = dense::Builder::new()
        .configure(dense::Config::new().start_kind(StartKind::Anchored))
        .syntax(syntax::Config::new().unicode(false))
        .build(pattern)
        .expect("a valid pattern");
    let start =
        dfa.start_state_forward(&Input::new("").anchored(Anchored::Yes)).expect("a start state");
    let mut reader = BufReader::with_capacity(128 << 10, File::open(path).expect("a trace file"));
    let (mut state, mut matched) = (start, 0);
    while let block @ [_, ..] = reader.fill_buf().expect("a readable file") {
        for &byte in block {
            if byte == b'\n' {
                matched += u64::from(dfa.is_match_state(dfa.next_eoi_state(state)));
                state = start;
            } else {
                state = dfa.next_state(state, byte);
            }
        }
        let len = block.len();
        reader.consume(len);
    }
    println!("{matched}");
}
