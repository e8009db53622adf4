//! Times the command beside its peers, as whole processes, and checks every answer.
//!
//! `cargo bench` runs all groups and prints Markdown tables. `cargo bench -- NAME` runs one.

mod dense_dfa;
mod designs;
mod inclusion;
mod operators;
mod process;
mod regular;
mod traces;

type Group = fn(&std::path::Path);

const GROUPS: [(&str, Group); 4] = [
    ("regular", regular::run),
    ("operators", operators::run),
    ("designs", designs::run),
    ("inclusion", inclusion::run),
];

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [mode, pattern, file] = arguments.as_slice()
        && mode == dense_dfa::MODE
    {
        return dense_dfa::count_lines(pattern, file);
    }
    let scratch = tempfile::tempdir().expect("a scratch folder");
    for (name, run) in GROUPS {
        if arguments.is_empty() || arguments.iter().any(|wanted| wanted == name) {
            run(scratch.path());
            println!();
        }
    }
}
