//! Shuffles, counts and closures, against a plain regular spec on the very same trace.

use std::path::Path;

use crate::process::{flowexpr, peak_memory, print_header, time_ours};
use crate::traces::{self, LARGE, Random};

const LIGHTS: usize = 1000;
const TRAINS: usize = 1_000_000;
const AMBIGUOUS_EVENTS: usize = 100_000;

pub fn run(scratch: &Path) {
    let path = scratch.join("trace");
    let mut random = Random::new();
    print_header(&[
        "spec",
        "events",
        "ns an event",
        "a plain spec on the same trace",
        "ratio",
        "memory",
    ]);
    let compare = |title: &str, spec: &str, plain: &str, events: usize| {
        let command = |spec| {
            let mut command = flowexpr(["match", "--prefix", "--json", spec]);
            command.arg(&path);
            command
        };
        let each = |spec, verdict| time_ours(&mut command(spec), verdict) * 1e6 / events as f64;
        let (ours, plain) = (each(spec, "\"incomplete\""), each(plain, "\"accepted\""));
        println!(
            "| {title} | {events} | {ours:.2} | {plain:.2} | {:.1} | {} |",
            ours / plain,
            peak_memory(&command(spec))
        );
    };

    let mut phases = [0; LIGHTS];
    let (events, _) = traces::write(&path, |text, bytes| {
        let light = random.below(LIGHTS);
        *text += &format!("{}.{light} ", ["r", "g", "y"][phases[light] % 3]);
        phases[light] += 1;
        bytes < LARGE
    });
    let lights = format!("shuffle(i in 0..{}, r.i (g.i y.i r.i)*)", LIGHTS - 1);
    compare(
        "1,000 shuffled lights",
        &lights,
        &format!("choice(i in 0..{}, [r.i g.i y.i])*", LIGHTS - 1),
        events,
    );

    let (events, _) = traces::write(&path, |text, bytes| {
        *text += &"t ".repeat(1000);
        bytes < LARGE
    });
    compare("`t^1000000000`", "t^1000000000", "t*", events);

    let (events, _) = traces::write(&path, |text, bytes| {
        *text += &if bytes == 0 {
            format!("te cg {}", "te ".repeat(TRAINS))
        } else {
            ["te ", "tl "][random.below(2)].into()
        };
        bytes < LARGE
    });
    compare(
        "the gate controller, a million trains inside",
        "(te cg (te tl)||* tl og)*",
        "te cg [te tl]* og?",
        events,
    );

    println!();
    print_header(&["ambiguous spec", "events", "time", "memory"]);
    for (spec, words) in [
        ("(a b | a c | b a)||*", &["ab", "ac", "ba"][..]),
        ("(a b a c)||*", &["abac"]),
        ("(a b a b)||*", &["abab"]),
        ("(a b | b c | c a)||*", &["ab", "bc", "ca"]),
        ("(a b c | b c a | c a b)||*", &["abc", "bca", "cab"]),
        ("_* a _{100000}", &["a", "b"]),
    ] {
        let events = write_copies(&path, words, &mut random);
        let mut command = flowexpr(["match", "--json", spec]);
        command.arg(&path);
        let time = time_ours(&mut command, "\"accepted\"");
        println!(
            "| `{}` | {events} | {time:.0} ms | {} |",
            spec.replace('|', "\\|"),
            peak_memory(&command)
        );
    }
}

/// Interleaves copies of `words` at random, with ever more of them open, and then finishes them.
fn write_copies(path: &Path, words: &[&str], random: &mut Random) -> usize {
    let (mut open, mut started): (Vec<&str>, usize) = (Vec::new(), 0);
    let (events, _) = traces::write(path, |text, bytes| {
        let copy = if started <= AMBIGUOUS_EVENTS && (open.is_empty() || random.below(5) < 3) {
            open.push(words[if bytes == 0 { 0 } else { random.below(words.len()) }]);
            started += open[open.len() - 1].len();
            open.len() - 1
        } else {
            random.below(open.len())
        };
        let (event, rest) = open.swap_remove(copy).split_at(1);
        open.extend(Some(rest).filter(|rest| !rest.is_empty()));
        *text += &format!("{event} ");
        started <= AMBIGUOUS_EVENTS || !open.is_empty()
    });
    events
}
