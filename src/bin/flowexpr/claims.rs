//! `check`, `subset` and `equal`.

use std::io::{self, Write};
use std::path::PathBuf;

use flowexpr::{Check, Decision, Diagnostic, Flow, Timeline, Verdict, Witness};
use indicatif::HumanCount;

use crate::args::{Common, Pair};
use crate::json::{self, ClaimResult, Origin};
use crate::output::{Failure, Status, complain, stdout};
use crate::schedule::decide_all;
use crate::specs;

const MOST_REASONS: usize = 6;

pub fn compare(
    pair: &Pair,
    claim: fn(Flow, Flow) -> Check,
    common: &Common,
) -> Result<Status, Failure> {
    let [a, b] = specs::flows([&pair.a, &pair.b], common)?;
    let (mut out, mut status) = (stdout(common.json), Status::Unknown);
    decide_all(&[&claim(a, b)], common, |_, decision| {
        print(&mut out, None, decision, common).map(|own| status = own)
    })?;
    Ok(status)
}

pub fn check(files: &[PathBuf], common: &Common) -> Result<Status, Failure> {
    let mut loader = specs::loader(common);
    let mut statuses = Vec::new();
    let mut specs = Vec::new();
    for path in files {
        match specs::load(&mut loader, path) {
            Ok(spec) => specs.push((path.display().to_string(), spec)),
            Err(error) => statuses.push(complain(&error)),
        }
    }
    if statuses.is_empty() {
        loader.check_definitions()?;
        if specs.iter().all(|(_, spec)| spec.checks().is_empty()) {
            return Err(Diagnostic::new("there is nothing to check")
                .help("state a claim, as in `check A <= B`, or in a model `spec: invariant(…)`")
                .into());
        }
    }
    let mut out = stdout(common.json);
    let (files, checks): (Vec<&str>, Vec<&Check>) = specs
        .iter()
        .flat_map(|(file, spec)| spec.checks().iter().map(|check| (file.as_str(), check)))
        .unzip();
    decide_all(&checks, common, |index, decision| {
        let origin =
            Origin { file: files[index], line: checks[index].line(), claim: checks[index].text() };
        print(&mut out, Some(origin), decision, common).map(|status| statuses.push(status))
    })?;
    if !common.json && !specs.is_empty() {
        let count = |status| statuses.iter().filter(|&&each| each == status).count();
        let (held, failed, unknown) =
            (count(Status::Passed), count(Status::Failed), count(Status::Unknown));
        writeln!(out, "\n{held} held, {failed} failed, {unknown} unknown")?;
        out.flush()?;
    }
    Ok(statuses.into_iter().max().unwrap_or_default())
}

fn print(
    out: &mut impl Write,
    origin: Option<Origin>,
    decision: &Decision,
    common: &Common,
) -> io::Result<Status> {
    let (status, verdict) = match decision.verdict {
        Verdict::Holds => (Status::Passed, "holds"),
        Verdict::Fails => (Status::Failed, "fails"),
        Verdict::Unknown(_) => (Status::Unknown, "unknown"),
    };
    if common.json {
        json::print(out, &ClaimResult::new(origin, verdict, decision))?;
    } else {
        let how = account(decision);
        match origin {
            Some(Origin { file, line, claim }) => {
                writeln!(out, "{file}:{line}: {}: {claim}  ({how})", status.paint(verdict))?
            }
            None => writeln!(out, "{}  ({how})", status.paint(verdict))?,
        }
        explain(out, decision)?;
    }
    out.flush()?;
    Ok(status)
}

/// How it was decided, and how much was explored.
fn account(decision: &Decision) -> String {
    let states = format!(
        "{} state{}",
        HumanCount(decision.explored as u64),
        if decision.explored == 1 { "" } else { "s" }
    );
    let methods = decision.methods.iter().map(|method| method.name());
    let is_worth_saying = decision.explored > 0 || decision.methods.is_empty();
    methods.chain(is_worth_saying.then_some(states.as_str())).collect::<Vec<_>>().join(", ")
}

pub fn spelled(witness: &Witness) -> String {
    match &witness.cycle {
        None => witness.word.to_string(),
        Some(cycle) if witness.word.is_empty() => format!("({cycle})^ω"),
        Some(cycle) => format!("{} ({cycle})^ω", witness.word),
    }
}

fn explain(out: &mut impl Write, decision: &Decision) -> io::Result<()> {
    if let Verdict::Unknown(limit) = decision.verdict {
        writeln!(out, "    {limit}")?;
    }
    if let Some(witness) = &decision.witness {
        let doubt = if witness.is_shortest || witness.cycle.is_some() {
            ""
        } else {
            " (a shorter one may exist)"
        };
        writeln!(out, "    {}{doubt}: {}", witness.fault, spelled(witness))?;
        if let Some(timeline) =
            witness.timeline.as_ref().filter(|timeline| !timeline.moments.is_empty())
        {
            print_table(out, timeline)?;
        }
    }
    for reason in decision.reasons.iter().take(MOST_REASONS) {
        writeln!(out, "    {reason}")?;
    }
    if let more @ 1.. = decision.reasons.len().saturating_sub(MOST_REASONS) {
        writeln!(out, "    … and {more} more, which --json lists")?;
    }
    decision.note.iter().try_for_each(|note| writeln!(out, "    note: {note}"))
}

fn print_table(out: &mut impl Write, timeline: &Timeline) -> io::Result<()> {
    let row =
        |number: String, step: &str, values: &[String]| [&[number, step.into()], values].concat();
    let mut rows = vec![row("step".into(), "event", &timeline.columns)];
    let (mut last_number, mut repeats) = (0, false);
    for moment in &timeline.moments {
        if moment.repeats && !std::mem::replace(&mut repeats, true) {
            rows.push(row("loop".into(), "", &[]));
        }
        if moment
            .number
            .is_some_and(|number| number > std::mem::replace(&mut last_number, number) + 1)
        {
            rows.push(row("…".into(), "", &[]));
        }
        rows.push(row(
            moment.number.map(|number| number.to_string()).unwrap_or_default(),
            &moment.step,
            &moment.values,
        ));
    }
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    for row in &rows {
        let cells =
            row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:<width$}"));
        writeln!(
            out,
            "      {:>width$}{}",
            row[0],
            cells.collect::<String>().trim_end(),
            width = widths[0]
        )?;
    }
    Ok(())
}
