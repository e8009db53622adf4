//! `match`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use flowexpr::{
    Diagnostic, Flow, Input, LogChecker, LogOptions, Matcher, Spec, Tally, TraceOptions,
};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{Common, Match};
use crate::judged::Judged;
use crate::output::{Failure, Status, complain, deliver};
use crate::printer::{Printer, Style};
use crate::{page, specs, summary};

/// A file that takes less than this gets no progress bar.
const TICK: Duration = Duration::from_millis(400);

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
    let (options, printer) = (
        log_options(spec.as_ref(), arguments, common, style),
        Printer::new(style, arguments.prefix),
    );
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
    let only_stdin = [PathBuf::from("-")];
    let paths = if arguments.traces.is_empty() { &only_stdin } else { arguments.traces.as_slice() };
    let mut status = Status::Passed;
    for path in paths {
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

fn log_options(
    spec: Option<&Spec>,
    arguments: &Match,
    common: &Common,
    style: Style,
) -> LogOptions {
    let mut options = (spec.map(LogOptions::of).unwrap_or_default())
        .words(arguments.lines, common.chars)
        .sort(arguments.sort)
        .ignore_unknown(arguments.ignore_unknown)
        .prefix(arguments.prefix)
        .repair(arguments.repair)
        .variants(arguments.report.is_some())
        .live(arguments.follow);
    type Setter = fn(LogOptions, String) -> LogOptions;
    let fields: [(Setter, _); 2] =
        [(LogOptions::event, &arguments.event), (LogOptions::key, &arguments.key)];
    for (set, names) in fields.into_iter().filter(|(_, names)| !names.is_empty()) {
        options = set(options, names.join("+"));
    }
    options = arguments.time.iter().fold(options, LogOptions::time);
    options = arguments.time_format.iter().fold(options, LogOptions::time_format);
    options = arguments.format.map(Into::into).into_iter().fold(options, LogOptions::format);
    options = common.threads.into_iter().fold(options, LogOptions::threads);
    // A stream that is watched shows every violation.
    if style == Style::Text && !arguments.follow {
        options.first_failures(arguments.show)
    } else {
        options
    }
}

impl Run<'_> {
    fn match_file(&mut self, path: &Path) -> Result<(), Failure> {
        let input = match path {
            _ if path == "-" => Input::stdin(),
            _ if self.arguments.follow => Input::follow(path)?,
            _ => Input::open(path)?,
        };
        let (file, is_live) = (input.name().to_owned(), input.is_live());
        let (mut written, printer, limits) = (Ok(()), &mut self.printer, self.common.limits());
        let mut print = |judged: Judged| {
            written = printer.print(&judged, is_live);
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let matched = if self.options.is_plain(&input) {
            let Match { lines, prefix, show, .. } = *self.arguments;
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
            .filter(|unmatched| self.arguments.strict && unmatched.count > 0);
        strays.into_iter().for_each(|strays| self.printer.note_strays(strays));
        self.printer.finish()?;
        let out = &mut self.printer.out;
        match (self.printer.style, log) {
            (Style::Text, Some(log)) => summary::print(out, log, self.tally, self.arguments)?,
            (Style::Text, None)
                if self.tally.total() > 0 && (self.arguments.lines || files > 1) =>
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
        if rejected > 0 || (incomplete > 0 && !self.arguments.prefix) || strays.is_some() {
            status = status.max(Status::Failed);
        }
        Ok(status.max(if unknown > 0 { Status::Unknown } else { Status::Passed }))
    }
}

fn with_progress_bar<T>(input: Input, read: impl FnOnce(Input, &ProgressBar) -> T) -> T {
    let Some((len, progress)) = input.extent() else { return read(input, &ProgressBar::hidden()) };
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left");
    let bar = style.into_iter().fold(ProgressBar::new(len), ProgressBar::with_style);
    let (is_reading, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) && !bar.is_finished() {
                bar.set_position(progress.steps());
            }
        });
        let result = read(input, bar);
        drop(is_reading);
        bar.finish_and_clear();
        result
    })
}
