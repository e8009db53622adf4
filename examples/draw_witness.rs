//! Decides a spec's checks, and prints DOT with a counterexample lit up:
//! `cargo run --example draw_witness`.

use flowexpr::{Diagnostic, Diagram, DrawOptions, Limits, Spec};

fn main() -> Result<(), Diagnostic> {
    let spec = Spec::parse(include_str!("traffic.flow"))?;
    for check in spec.checks() {
        if let Some(witness) = check.decide(Limits::default()).witness {
            let options = DrawOptions::default().trace(witness.word);
            print!("{}", Diagram::new(&spec.flow("free")?, &options)?.to_dot());
        }
    }
    Ok(())
}
