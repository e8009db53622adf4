//! Watches a program's calls as they happen: `cargo run --example monitor_calls`.

use flowexpr::{Diagnostic, Flow};

fn main() -> Result<(), Diagnostic> {
    // Any number of files may be open at once, and each is closed in the end.
    let mut files = Flow::parse("(open (read | write)* close)||*")?.matcher();
    for call in ["open", "read", "open", "close", "close", "write"] {
        if files.feed(call) {
            println!("{call}: fine");
        } else {
            println!("{call}: not allowed; expected {}", files.expected());
        }
    }
    Ok(())
}
