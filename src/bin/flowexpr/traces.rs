//! `match`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

use flowexpr::{Diagnostic, Flow, LogChecker, LogOptions, Matcher, Tally, TraceOptions};

use crate::args::{Common, Logs, Match};
use crate::inputs::{self, with_progress_bar};
use crate::judged::Judged;
use crate::output::{Failure, Status, complain, deliver};
use crate::printer::{Printer, Style};
use crate::{page, specs, summary};

struct Run<'a> {
    arguments: &'a Match,
    common: &'a Common,
    flow: Flow,
    options: LogOptions,
    /// Each is made when an input first needs it.
    matcher: Option<Matcher>,
    checker: Option<LogChecker>,
    printer: Printer,
    tally: Tally,
}

pub fn run(arguments: &Match, common: &Common) -> Result<Status, Failure> {
    let (flow, spec) = specs::flow_and_spec(&arguments.spec, common)?;
    let style = match () {
        () if common.json => Style::Json,
        () if arguments.csv => Style::Csv,
        () if arguments.junit => Style::Junit,
        () => Style::Text,
    };
    let options = inputs::options(spec.as_ref(), &arguments.logs, common, style == Style::Text)
        .ignore_unknown(arguments.ignore_unknown)
        .repair(arguments.repair)
        .variants(arguments.report.is_some());
    let printer = Printer::new(style, arguments.logs.prefix);
    let mut run = Run {
        arguments,
        common,
        flow,
        options,
        matcher: None,
        checker: None,
        printer,
        tally: Tally::default(),
    };
    let paths = inputs::paths(&arguments.logs);
    let mut status = Status::Passed;
    for path in &paths {
        let matched = run.match_file(path);
        run.printer.out.flush()?;
        match matched {
            Err(Failure::Input(error)) => {
                run.printer.note_error(&path.display().to_string(), &error);
                status = status.max(complain(&error));
            }
            other => other?,
        }
    }
    run.conclude(status, paths.len())
}

impl Run<'_> {
    fn match_file(&mut self, path: &Path) -> Result<(), Failure> {
        let input = inputs::open(path, &self.arguments.logs)?;
        let (file, is_live) = (input.name().to_owned(), input.is_live());
        let (mut written, printer, limits) = (Ok(()), &mut self.printer, self.common.limits());
        let mut print = |judged: Judged| {
            written = printer.print(&judged, is_live);
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let matched = if self.options.is_plain(&input) {
            let Logs { lines, prefix, show, .. } = self.arguments.logs;
            let mut options =
                TraceOptions::default().lines(lines).characters(self.common.chars).prefix(prefix);
            options = self.common.threads.into_iter().fold(options, TraceOptions::threads);
            if lines && !(self.common.json || self.arguments.csv || self.arguments.junit) {
                options = options.first_failures(show);
            }
            let matcher = self.matcher.get_or_insert_with(|| Matcher::new(&self.flow, limits));
            let tally = matcher.match_input(input, options, |report| {
                print(Judged::of_trace(&file, lines, &report))
            });
            tally.map(|tally| self.tally += tally)
        } else {
            let checker = self
                .checker
                .get_or_insert_with(|| LogChecker::new(&self.flow, self.options.clone(), limits));
            with_progress_bar(input, |input, bar| {
                checker.check(input, |case| {
                    bar.finish_and_clear();
                    print(Judged::of_case(&file, &case))
                })
            })
        };
        written?;
        Ok(matched?)
    }

    fn conclude(mut self, mut status: Status, files: usize) -> Result<Status, Failure> {
        let log =
            self.checker.as_ref().map(LogChecker::summary).filter(|log| log.tally.total() > 0);
        self.tally += log.map(|log| log.tally).unwrap_or_default();
        let Tally { accepted, incomplete, rejected, unknown } = self.tally;
        if status == Status::Passed && self.tally.total() == 0 {
            return Err(Diagnostic::new("there is nothing to check: the input has no lines").into());
        }
        let strays = log
            .map(|log| &log.unmatched)
            .filter(|unmatched| self.arguments.logs.strict && unmatched.count > 0);
        strays.into_iter().for_each(|strays| self.printer.note_strays(strays));
        self.printer.finish()?;
        let out = &mut self.printer.out;
        match (self.printer.style, log) {
            (Style::Text, Some(log)) => summary::print(out, log, self.tally, self.arguments)?,
            (Style::Text, None)
                if self.tally.total() > 0 && (self.arguments.logs.lines || files > 1) =>
            {
                writeln!(
                    out,
                    "{accepted} accepted, {incomplete} incomplete, {rejected} rejected, {unknown} unknown"
                )?
            }
            (_, Some(log)) => summary::print_remarks(&mut anstream::stderr(), log)?,
            _ => {}
        }
        out.flush()?;
        // A page about part of the input would look like one about all of it.
        if let (Some(path), Some(log), Status::Passed) = (&self.arguments.report, log, status) {
            deliver(
                Some(path),
                page::html(&self.flow, log, self.arguments, self.common.limits()).as_bytes(),
            )?;
        }
        if rejected > 0 || (incomplete > 0 && !self.arguments.logs.prefix) || strays.is_some() {
            status = status.max(Status::Failed);
        }
        Ok(status.max(if unknown > 0 { Status::Unknown } else { Status::Passed }))
    }
}
