//! Times the command beside its peers, as whole processes, and checks every answer.
//!
//! `cargo bench` runs all groups and prints Markdown tables. `cargo bench -- NAME` runs one.

mod dense_dfa;
mod designs;
mod inclusion;
mod logs;
mod ltl;
mod models;
mod monitors;
mod operators;
mod parsers;
mod process;
mod regular;
mod scaling;
mod traces;

type Group = fn(&std::path::Path);

const GROUPS: [(&str, Group); 9] = [
    ("regular", regular::run),
    ("operators", operators::run),
    ("logs", logs::run),
    ("monitors", monitors::run),
    ("designs", designs::run),
    ("inclusion", inclusion::run),
    ("ltl", ltl::run),
    ("models", models::run),
    ("scaling", scaling::run),
];

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match arguments.as_slice() {
        [mode, pattern, file] if mode == dense_dfa::MODE => {
            return dense_dfa::count_lines(pattern, file);
        }
        [mode, format, file] if mode == parsers::MODE => {
            return parsers::count_records(format, file);
        }
        _ => {}
    }
    let scratch = tempfile::tempdir().expect("a scratch folder");
    for (name, run) in GROUPS {
        if arguments.is_empty() || arguments.iter().any(|wanted| wanted == name) {
            run(scratch.path());
            println!();
        }
    }
}
