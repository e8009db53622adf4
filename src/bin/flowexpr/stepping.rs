//! `step`: the dialogue. `walks` has what is walked.

use std::io::{self, IsTerminal, Write};

use flowexpr::{Diagnostic, Matcher};

use crate::args::{Common, STEP_HELP};
use crate::output::{Failure, Status, complain, stdout};
use crate::specs::{self, Subject};
use crate::walks::{FlowWalk, PropertyWalk, Walk};

pub fn run(spec: &str, common: &Common) -> Result<Status, Failure> {
    match specs::subject(spec, common)? {
        Subject::Flow(flow) => {
            converse(FlowWalk::new(Matcher::new(&flow, common.limits()), common.chars), common)
        }
        Subject::Properties(all) => converse(PropertyWalk::new(all)?, common),
    }
}

fn converse(mut walk: impl Walk, common: &Common) -> Result<Status, Failure> {
    let (mut out, is_typed, mut lines) =
        (stdout(common.json), io::stdin().is_terminal(), io::stdin().lines());
    let mut status = Status::Passed;
    loop {
        let view = walk.view();
        if common.json {
            crate::json::print(&mut out, &view)?
        } else {
            write!(out, "{view}")?
        }
        let line =
            loop {
                write!(out, "{}", if is_typed { "> " } else { "" }).and_then(|()| out.flush())?;
                match lines.next().transpose().map_err(|error| {
                    Diagnostic::new(format!("cannot read standard input: {error}"))
                })? {
                    None => return Ok(status),
                    Some(line) if line.trim().is_empty() => {}
                    Some(line) => break line,
                }
            };
        let line = line.trim_start_matches('\u{feff}').trim();
        if !is_typed && !common.json {
            writeln!(out, "> {line}")?;
        }
        let refusal = match line.strip_prefix(':').or(Some(line).filter(|word| !walk.knows(word))) {
            Some("undo") => walk.back(1),
            Some("reset") => walk.back(usize::MAX),
            Some("quit") => return Ok(out.flush().map(|()| status)?),
            Some("help") => Ok(writeln!(out, "{STEP_HELP}")?),
            _ => walk.take(line),
        };
        if let Err(refusal) = refusal {
            out.flush()?;
            complain(&refusal);
            // Someone who types has seen it. A script has not.
            status = if is_typed { status } else { Status::Failed };
        }
    }
}
