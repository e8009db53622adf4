//! Runs the README and the book. `FLOWEXPR_BLESS=1` writes what the commands print into the pages.
//!
//! - A `console` block has commands after `$ `, each followed by its output. `…` on a line of its own stands
//!   for the rest of it.
//! - A `flow` or an `al` block must load, and its checks must hold. If its first line is a comment with a file's
//!   name, it is added to that file instead, for the commands after it.

use std::path::Path;
use std::process::Command;

use flowexpr::{Limits, Loader};

use crate::support::finish;

fn run(command: &str, folder: &Path) -> String {
    let program = Path::new(env!("CARGO_BIN_EXE_flowexpr")).parent().unwrap();
    let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
    finish(
        Command::new("sh")
            .args(["-c", &format!("exec 2>&1; {command}")])
            .env("PATH", path)
            .current_dir(folder),
        b"",
    )
    .out
}

fn console(block: &str, folder: &Path) -> String {
    let text = format!("\n{block}");
    let steps = text.split("\n$ ").skip(1).map(|step| {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let printed = run(command, folder);
        match shown.lines().position(|line| line == "…") {
            Some(kept) => format!(
                "$ {command}\n{}…\n",
                String::from_iter(printed.split_inclusive('\n').take(kept))
            ),
            None => format!("$ {command}\n{printed}"),
        }
    });
    steps.collect()
}

fn spec(block: &str, is_model: bool, folder: &Path) {
    let name = block
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("# "))
        .filter(|name| name.ends_with(".flow"));
    let path = folder.join(name.unwrap_or(if is_model { "snippet.al" } else { "snippet.flow" }));
    let earlier = name.and_then(|_| std::fs::read_to_string(&path).ok()).unwrap_or_default();
    std::fs::write(&path, earlier + block).unwrap();
    let spec = Loader::new().load(path).unwrap_or_else(|error| panic!("{error}"));
    assert!(spec.warnings().is_empty(), "{block}");
    for check in spec.checks().iter().filter(|_| name.is_none()) {
        assert!(check.decide(Limits::default()).holds(), "{}", check.text());
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs Graphviz"]
fn every_command_prints_what_its_page_shows() {
    let pages = std::fs::read_dir("book/src").unwrap().map(|entry| entry.unwrap().path());
    for page in pages.filter(|path| path.is_file()).chain(["README.md".into()]) {
        let (text, folder) =
            (std::fs::read_to_string(&page).unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(
            Path::new("examples").canonicalize().unwrap(),
            folder.path().join("examples"),
        )
        .unwrap();
        let pieces = text.split("```").enumerate().map(|(at, piece)| {
            match piece.split_once('\n').filter(|_| at % 2 == 1) {
                Some(("console", block)) => format!("console\n{}", console(block, folder.path())),
                // Other tests run the examples that a page includes.
                Some((_, block)) if block.starts_with("{{#include") => piece.into(),
                Some((kind @ ("flow" | "al"), block)) => {
                    spec(block, kind == "al", folder.path());
                    piece.into()
                }
                Some((kind, block)) => {
                    assert!(
                        kind == "sh" && block.lines().all(|line| line.starts_with("cargo ")),
                        "{page:?} has a block that nothing runs:\n{block}"
                    );
                    piece.into()
                }
                None => piece.into(),
            }
        });
        let actual = Vec::from_iter(pieces).join("```");
        if std::env::var_os("FLOWEXPR_BLESS").is_some() {
            std::fs::write(&page, &actual).unwrap();
        } else {
            assert!(
                text == actual,
                "{page:?}: {:?}",
                text.lines().zip(actual.lines()).find(|(shown, printed)| shown != printed)
            );
        }
    }
}
