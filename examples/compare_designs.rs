//! Builds two designs in code and compares them: `cargo run --example compare_designs`.

use flowexpr::{Flow, Limits};

fn main() {
    let job = Flow::word(["take", "work", "give"]);
    let pool = |workers: u64| job.clone().repeat(..).copies(workers..=workers);

    for (left, right) in [(2, 3), (3, 2)] {
        let decision = pool(left).subset_of(&pool(right), Limits::default());
        println!("pool({left}) <= pool({right}): {:?}", decision.verdict);
        if let Some(witness) = decision.witness {
            println!("  {}: {}", witness.fault, witness.word);
        }
    }
}
