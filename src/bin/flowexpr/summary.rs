//! The summary of a log, in words.

use std::io::{self, Write};

use flowexpr::{Event, Remark, Summary, Tally};
use indicatif::HumanCount;

use crate::args::Match;
use crate::markup::shortened;

pub fn print(
    out: &mut impl Write,
    log: &Summary,
    tally: Tally,
    arguments: &Match,
) -> io::Result<()> {
    let shown = log.deviations.len().min(arguments.logs.show as usize);
    // One case has had all that there is to say.
    if tally.total() > 1 && shown > 0 {
        writeln!(out, "\ndeviations, the commonest first:")?;
        let width = HumanCount(log.deviations[0].cases.count).to_string().len();
        for deviation in &log.deviations[..shown] {
            let Remark { count, file, line, example, .. } = &deviation.cases;
            writeln!(out, "  {:>width$}  {deviation}", HumanCount(*count).to_string())?;
            writeln!(out, "  {:width$}  as in case {} at {file}:{line}", "", name(example))?;
        }
        if shown < log.deviations.len() {
            writeln!(
                out,
                "  … and {} more, which a larger --show lists",
                log.deviations.len() - shown
            )?;
        }
        writeln!(out)?;
    }
    headlines(log, tally, arguments.logs.prefix)
        .iter()
        .try_for_each(|line| writeln!(out, "{line}"))?;
    print_remarks(out, log)
}

pub fn print_remarks(out: &mut impl Write, log: &Summary) -> io::Result<()> {
    remarks(log).iter().try_for_each(|remark| writeln!(out, "note: {remark}"))
}

fn name(text: &str) -> String {
    shortened(Event::from(text))
}

pub fn headlines(log: &Summary, tally: Tally, allows_incomplete: bool) -> Vec<String> {
    let fitting = tally.accepted + if allows_incomplete { tally.incomplete } else { 0 };
    // Rounded down, so that 100% means all.
    let share = (fitting as f64 * 1000. / tally.total().max(1) as f64).floor() / 10.;
    let [fitting, total, accepted, incomplete, rejected, unknown, events, cost] = [
        fitting,
        tally.total(),
        tally.accepted,
        tally.incomplete,
        tally.rejected,
        tally.unknown,
        log.events,
        log.cost,
    ]
    .map(HumanCount);
    let by = if log.key.is_empty() {
        String::new()
    } else {
        format!(", in cases by {}", name(&log.key))
    };
    let mut lines = vec![
        format!(
            "{fitting} of {total} cases fit ({share}%): {accepted} accepted, {incomplete} incomplete, {rejected} rejected, {unknown} unknown"
        ),
        format!("events read: {events}{by}"),
    ];
    lines.extend(log.fitness().map(|fitness| {
        format!(
            "fitness {:.4}, with {cost} insertions and deletions",
            (fitness * 1e4).floor() / 1e4
        )
    }));
    lines
}

pub fn remarks(log: &Summary) -> Vec<String> {
    let kinds = [
        unmatched(&log.unmatched),
        (&log.ignored, "unknown events that were skipped", name(&log.ignored.example)),
        (
            &log.backwards,
            "timestamps that run backwards",
            format!(
                "case {}; the file's order was kept, and --sort goes by time",
                name(&log.backwards.example)
            ),
        ),
        (&log.unrepaired, "cases with no repair", log.unrepaired.example.clone()),
    ];
    kinds.into_iter().filter_map(remark).collect()
}

pub fn print_unmatched(out: &mut impl Write, lines: &Remark) -> io::Result<()> {
    remark(unmatched(lines)).into_iter().try_for_each(|remark| writeln!(out, "note: {remark}"))
}

fn unmatched(lines: &Remark) -> (&Remark, &'static str, String) {
    (lines, "lines that are no event", format!("{:?}", lines.example))
}

fn remark(
    (Remark { count, file, line, .. }, what, example): (&Remark, &str, String),
) -> Option<String> {
    (*count > 0)
        .then(|| format!("{what}: {}, first at {file}:{line}: {example}", HumanCount(*count)))
}
