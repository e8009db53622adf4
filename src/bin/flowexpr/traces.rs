//! `match`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use flowexpr::{Diagnostic, EventSet, Input, Matcher, Outcome, Report, Tally, TraceOptions};

use crate::args::{Common, Match};
use crate::json::{self, TraceResult};
use crate::output::{Failure, Status, complain, stdout};
use crate::specs;

/// How many allowed events a message lists, and how many characters of any one event.
const MOST_EXPECTED: usize = 20;
const LONGEST_SHOWN: usize = 80;

pub fn run(arguments: &Match, common: &Common) -> Result<Status, Failure> {
    let [flow] = specs::flows([&arguments.spec], common)?;
    let mut matcher = Matcher::new(&flow, common.limits());
    let mut out = stdout(common.json);
    let only_stdin = [PathBuf::from("-")];
    let paths = if arguments.traces.is_empty() { &only_stdin } else { arguments.traces.as_slice() };
    let (mut tally, mut status) = (Tally::default(), Status::Passed);
    for path in paths {
        let matched = match_file(&mut matcher, path, arguments, common, &mut out);
        out.flush()?;
        match matched {
            Ok(own) => tally += own,
            Err(Failure::Input(error)) => status = complain(&error),
            Err(failure) => return Err(failure),
        }
    }
    if status == Status::Passed && tally.total() == 0 {
        return Err(Diagnostic::new("there is nothing to check: the input has no lines").into());
    }
    if !common.json && tally.total() > 0 && (arguments.lines || paths.len() > 1) {
        let Tally { accepted, incomplete, rejected, unknown } = tally;
        writeln!(
            out,
            "{accepted} accepted, {incomplete} incomplete, {rejected} rejected, {unknown} unknown"
        )?;
        out.flush()?;
    }
    Ok(status.max(match () {
        () if tally.rejected > 0 || (tally.incomplete > 0 && !arguments.prefix) => Status::Failed,
        () if tally.unknown > 0 => Status::Unknown,
        () => Status::Passed,
    }))
}

fn match_file(
    matcher: &mut Matcher,
    path: &Path,
    arguments: &Match,
    common: &Common,
    out: &mut (impl Write + Send),
) -> Result<Tally, Failure> {
    let mut options = TraceOptions::default()
        .lines(arguments.lines)
        .characters(common.chars)
        .prefix(arguments.prefix);
    if let Some(threads) = common.threads {
        options = options.threads(threads);
    }
    if arguments.lines && !common.json {
        options = options.first_failures(arguments.show);
    }
    let input = if path == "-" { Input::stdin() } else { Input::open(path)? };
    let (file, is_live) = (input.name().to_owned(), input.is_stream());
    let mut written = Ok(());
    let tally = matcher.match_input(input, options, |report| {
        let (status, verdict) = match report.outcome {
            Outcome::Accepted => (Status::Passed, "accepted"),
            Outcome::Incomplete { .. } => {
                (if arguments.prefix { Status::Passed } else { Status::Failed }, "incomplete")
            }
            Outcome::Rejected { .. } => (Status::Failed, "rejected"),
            Outcome::Unknown(_) => (Status::Unknown, "unknown"),
        };
        written = match common.json {
            true => json::print(out, &TraceResult::new(&file, arguments.lines, verdict, &report)),
            false => explain(out, &file, &status.paint(verdict), &report),
        };
        if is_live && status != Status::Passed && written.is_ok() {
            written = out.flush();
        }
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written?;
    Ok(tally?)
}

fn explain(out: &mut impl Write, file: &str, verdict: &str, report: &Report) -> io::Result<()> {
    let place = format!("{file}:{}:{}", report.place.line, report.place.column);
    let event = report.event.as_ref().map(shown).unwrap_or_default();
    let (expected, doubt) = match &report.outcome {
        Outcome::Accepted => return writeln!(out, "{file}: {verdict}"),
        Outcome::Unknown(limit) => return writeln!(out, "{place}: {verdict}: {limit}"),
        Outcome::Incomplete { expected, is_exact } => {
            writeln!(out, "{place}: {verdict}: the trace ends before the flow does")?;
            (
                expected,
                (!is_exact)
                    .then_some("it is no word, and whether it could go on to one is undecided"),
            )
        }
        Outcome::Rejected { at, expected, is_exact } => {
            writeln!(out, "{place}: {verdict}: event {at}, {event}, is not allowed here")?;
            (
                expected,
                (!is_exact).then_some("an earlier event may be the first that no run allows"),
            )
        }
    };
    if !report.before.is_empty() {
        writeln!(
            out,
            "    after:    {}",
            report.before.iter().map(shown).collect::<Vec<_>>().join(" ")
        )?;
    }
    writeln!(out, "    expected: {}", listing(expected))?;
    let hint =
        event.contains(';').then_some("events are split by white space or commas, not by `;`");
    doubt.into_iter().chain(hint).try_for_each(|note| writeln!(out, "    note:     {note}"))
}

fn shown(event: &flowexpr::Event) -> String {
    let text = event.to_string();
    text.char_indices()
        .nth(LONGEST_SHOWN)
        .map_or_else(|| text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}

fn listing(events: &EventSet) -> String {
    let Some((first, more)) =
        events.listed().split_at_checked(MOST_EXPECTED).filter(|(_, more)| !more.is_empty())
    else {
        return events.to_string();
    };
    let first = EventSet::of(first.iter().cloned());
    format!(
        "{} and {} more",
        if events.is_complement() { first.complement() } else { first },
        more.len()
    )
}
