//! `monitor`.

use std::io::{self, Write};
use std::ops::ControlFlow;

use flowexpr::{Compliance, Evidence, LogMonitor, Standing, Violation};
use indicatif::HumanCount;
use serde::{Serialize, Serializer};

use crate::args::{Common, Monitor};
use crate::output::{Failure, Status, complain, stdout};
use crate::{inputs, json, specs, summary};

pub fn run(arguments: &Monitor, common: &Common) -> Result<Status, Failure> {
    let ((spec, properties), logs) = (specs::properties(&arguments.file, common)?, &arguments.logs);
    let options = inputs::options(Some(&spec), logs, common, !common.json);
    let (mut monitor, mut out) =
        (LogMonitor::new(&properties, options, common.limits()), stdout(common.json));
    let mut status = Status::Passed;
    for path in inputs::paths(logs) {
        let mut written = Ok(());
        let watched = inputs::open(&path, logs).and_then(|input| {
            let (file, is_live) = (input.name().to_owned(), input.is_live());
            inputs::with_progress_bar(input, |input, bar| {
                monitor.watch(input, |violation| {
                    bar.finish_and_clear();
                    let print = if common.json { violation_as_json } else { violation_as_text };
                    written = print(&mut out, &file, violation)
                        .and_then(|()| if is_live { out.flush() } else { Ok(()) });
                    if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                })
            })
        });
        written.and_then(|()| out.flush())?;
        status = status.max(watched.err().map_or(Status::Passed, |error| complain(&error)));
    }
    // What was not read to its end may hide a violation, so only those that were found stand.
    let is_whole = status == Status::Passed;
    for standing in monitor.standings().iter().filter(|each| is_whole || each.violations > 0) {
        let own = match standing.compliance() {
            Compliance::Holds => Status::Passed,
            Compliance::Pending if logs.prefix => Status::Passed,
            _ => Status::Failed,
        };
        if common.json {
            json::print(&mut out, &Closing::new(standing))?
        } else {
            closing_as_text(&mut out, standing, own)?
        }
        status = status.max(own);
    }
    out.flush()?;
    let mut notes: Box<dyn Write> =
        if common.json { Box::new(anstream::stderr()) } else { Box::new(out) };
    for event in monitor.absent_events() {
        writeln!(notes, "note: the event {event} never occurs")?;
    }
    summary::print_unmatched(&mut notes, monitor.unmatched())?;
    notes.flush()?;
    Ok(status.max(if logs.strict && monitor.unmatched().count > 0 {
        Status::Failed
    } else {
        Status::Passed
    }))
}

fn violation_as_text(out: &mut impl Write, file: &str, violation: &Violation) -> io::Result<()> {
    let (Violation { property, step, from, .. }, evidence) = (violation, violation.evidence());
    let case = evidence
        .key
        .map(|key| format!(" in case {}", flowexpr::Event::from(key)))
        .unwrap_or_default();
    let time =
        evidence.time.map(|time| format!(", time {}", time.escape_debug())).unwrap_or_default();
    let moment = if evidence.is_timeout { "as time ran out after step" } else { "at step" };
    let (line, verdict, name) = (evidence.line, Status::Failed.paint("violated"), property.name());
    writeln!(out, "{file}:{line}: {verdict}: {name}{case} {moment} {step}{time}")?;
    let listed = |values: &[(String, String)]| {
        let each = values.iter().map(|(name, value)| match value.as_str() {
            "true" | "false" => format!("{name} is {value}"),
            _ => format!("{name} = {value}"),
        });
        each.collect::<Vec<_>>().join("; ")
    };
    if from != step || evidence.is_timeout {
        let colon = if evidence.trigger.is_empty() { "" } else { ": " };
        writeln!(
            out,
            "    from step {from}, line {}{colon}{}",
            evidence.from_line,
            listed(&evidence.trigger)
        )?;
    }
    if evidence.values.is_empty() {
        Ok(())
    } else {
        writeln!(out, "    values: {}", listed(&evidence.values))
    }
}

fn closing_as_text(out: &mut impl Write, standing: &Standing, status: Status) -> io::Result<()> {
    write!(
        out,
        "{}: {}",
        status.paint(&standing.compliance().to_string()),
        standing.property.name()
    )?;
    match standing.violations {
        0 => {}
        1 => write!(out, ", with 1 violation")?,
        many => write!(out, ", with {} violations", HumanCount(many))?,
    }
    if let Some((step, key)) = &standing.first_open {
        let case = key
            .as_deref()
            .map(|key| format!(" of case {}", flowexpr::Event::from(key)))
            .unwrap_or_default();
        write!(
            out,
            "; {} still open, the first from step {step}{case}",
            HumanCount(standing.open)
        )?;
    }
    writeln!(out)
}

fn as_map<S: Serializer>(values: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, value)| {
        (
            name,
            serde_json::from_str::<Box<serde_json::value::RawValue>>(value)
                .or_else(|_| serde_json::value::to_raw_value(value))
                .ok(),
        )
    }))
}

#[derive(Serialize)]
struct Violated<'a> {
    property: &'a str,
    verdict: &'a str,
    step: u64,
    from: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<&'a str>,
    file: &'a str,
    line: u64,
    from_line: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    timeout: bool,
    #[serde(serialize_with = "as_map", skip_serializing_if = "<[_]>::is_empty")]
    trigger: &'a [(String, String)],
    #[serde(serialize_with = "as_map")]
    values: &'a [(String, String)],
}

fn violation_as_json(out: &mut impl Write, file: &str, violation: &Violation) -> io::Result<()> {
    let Evidence { key, line, from_line, time, is_timeout, trigger, values, .. } =
        &violation.evidence();
    let violated = Violated {
        property: violation.property.name(),
        verdict: "violated",
        step: violation.step,
        from: violation.from,
        key: key.as_deref(),
        time: time.as_deref(),
        file,
        line: *line,
        from_line: *from_line,
        timeout: *is_timeout,
        trigger,
        values,
    };
    json::print(out, &violated)
}

#[derive(Serialize)]
struct Closing<'a> {
    property: &'a str,
    verdict: String,
    violations: u64,
    open: u64,
}

impl<'a> Closing<'a> {
    fn new(standing: &'a Standing) -> Self {
        let verdict = standing.compliance().to_string();
        Self {
            property: standing.property.name(),
            verdict,
            violations: standing.violations,
            open: standing.open,
        }
    }
}
