//! The result for one trace or case, as text, JSON, CSV or JUnit.

use std::io::{self, BufWriter, Write};

use flowexpr::{Diagnostic, Event, Outcome, Remark};

use crate::json::{self, TraceResult};
use crate::judged::{Judged, verdict};
use crate::markup::{cell, escaped, shortened};
use crate::output::{Status, stdout};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Json,
    Csv,
    Junit,
}

pub struct Printer {
    pub out: BufWriter<Box<dyn Write + Send>>,
    pub style: Style,
    allows_incomplete: bool,
    /// JUnit states its totals first, so its cases wait here.
    held: String,
    results: u64,
    failures: u64,
    errors: u64,
}

impl Printer {
    pub fn new(style: Style, allows_incomplete: bool) -> Self {
        Self {
            out: stdout(style != Style::Text),
            style,
            allows_incomplete,
            held: String::new(),
            results: 0,
            failures: 0,
            errors: 0,
        }
    }

    /// From a live stream, a failure is not kept waiting in a buffer.
    pub fn print(&mut self, judged: &Judged, is_live: bool) -> io::Result<()> {
        let status = match judged.outcome {
            Outcome::Accepted => Status::Passed,
            Outcome::Incomplete { .. } if self.allows_incomplete => Status::Passed,
            Outcome::Unknown(_) => Status::Unknown,
            _ => Status::Failed,
        };
        match self.style {
            Style::Json => json::print(&mut self.out, &TraceResult::new(judged))?,
            Style::Text => self.text(judged, status)?,
            Style::Csv => self.row(judged)?,
            Style::Junit => {
                let (phrase, details) = judged.account();
                let details = details.iter().map(|(heading, text)| format!("\n{heading} {text}"));
                let body =
                    format!("{}:{}{}", judged.file, judged.line, details.collect::<String>());
                self.test_case(judged.file, &judged.trace, status, &phrase, &body);
            }
        }
        if is_live && status != Status::Passed { self.out.flush() } else { Ok(()) }
    }

    fn text(&mut self, judged: &Judged, status: Status) -> io::Result<()> {
        let (&Judged { file, line, .. }, verdict) = (judged, status.paint(verdict(judged.outcome)));
        let (phrase, details) = judged.account();
        match judged.column {
            _ if judged.outcome.is_accepted() => writeln!(self.out, "{file}: {verdict}")?,
            Some(column) => writeln!(self.out, "{file}:{line}:{column}: {verdict}: {phrase}")?,
            None if judged.trace == file => {
                writeln!(self.out, "{file}:{line}: {verdict}: {phrase}")?
            }
            None => {
                let key = shortened(Event::from(judged.trace.as_str()));
                writeln!(self.out, "{file}:{line}: {verdict}: in case {key}, {phrase}")?
            }
        }
        details.iter().try_for_each(|(heading, text)| writeln!(self.out, "    {heading:<9} {text}"))
    }

    fn row(&mut self, judged: &Judged) -> io::Result<()> {
        if std::mem::replace(&mut self.results, 1) == 0 {
            writeln!(self.out, "trace,verdict,at,event,expected,cost,fitness,repair,file,line")?;
        }
        fn shown(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let (at, expected) = match judged.outcome {
            Outcome::Rejected { at, expected, .. } => (Some(at), Some(expected)),
            Outcome::Incomplete { expected, .. } => (None, Some(expected)),
            _ => (None, None),
        };
        let cells = [
            cell(&judged.trace),
            verdict(judged.outcome).into(),
            shown(at),
            cell(judged.event.map_or("", Event::as_str)),
            cell(&shown(expected)),
            shown(judged.cost),
            shown(judged.fitness.map(|fitness| format!("{fitness:.4}"))),
            cell(&shown(judged.repair)),
            cell(judged.file),
            judged.line.to_string(),
        ];
        writeln!(self.out, "{}", cells.join(","))
    }

    fn test_case(&mut self, file: &str, name: &str, status: Status, message: &str, body: &str) {
        self.results += 1;
        self.held +=
            &format!("    <testcase classname=\"{}\" name=\"{}\"", escaped(file), escaped(name));
        let (tag, count) = match status {
            Status::Passed => return self.held += "/>\n",
            Status::Failed => ("failure", &mut self.failures),
            Status::Unknown | Status::BadInput => ("error", &mut self.errors),
        };
        *count += 1;
        self.held += &format!(
            "><{tag} message=\"{}\">{}</{tag}></testcase>\n",
            escaped(message),
            escaped(body)
        );
    }

    /// A JUnit file is read without the exit status, so it must not look like a pass.
    pub fn note_error(&mut self, file: &str, error: &Diagnostic) {
        if self.style == Style::Junit {
            self.test_case(file, "reading", Status::BadInput, error.message(), "");
        }
    }

    pub fn note_strays(&mut self, Remark { count, file, line, example, .. }: &Remark) {
        if self.style == Style::Junit {
            self.test_case(
                file,
                "reading",
                Status::Failed,
                &format!("lines that are no event: {count}"),
                &format!("{file}:{line}: {example}"),
            );
        }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        let Self { out, style: Style::Junit, held, results, failures, errors, .. } = self else {
            return Ok(());
        };
        let totals = format!("tests=\"{results}\" failures=\"{failures}\" errors=\"{errors}\"");
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>")?;
        writeln!(
            out,
            "  <testsuite name=\"flowexpr\" {totals}>\n{held}  </testsuite>\n</testsuites>"
        )
    }
}
