//! Matching files and streams of traces.
//!
//! The input comes in blocks. Any thread can scan the body of a block, from its first cut to its
//! last, and judge the whole lines in it. What depends on earlier text is done in order: the seam
//! between two bodies, the trace that is open across them, and the reports.

use std::io::ErrorKind;
use std::num::NonZero;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering};

use super::locator::{Bookmark, Location, Locator};
use super::matcher::Matcher;
use super::outcome::{Outcome, Standing, Tally};
use super::pipeline::Pipeline;
use crate::base::{Diagnostic, Event, Letter, Limit};
use crate::trace::{Blocks, Fault, Input, Layout, Scanned, Scanner, unreadable};

const LONGEST_EVENT: usize = 1 << 20;
/// More threads than this only wait for their turn.
const MOST_THREADS: usize = 8;

/// How to read traces, and which of them to report.
#[derive(Clone, Copy, Debug, Default)]
pub struct TraceOptions {
    layout: Layout,
    allows_incomplete: bool,
    most_failures: Option<u64>,
    threads: Option<NonZero<usize>>,
}

impl TraceOptions {
    /// Each line is a trace, where by default the whole input is one.
    pub fn lines(mut self, yes: bool) -> Self {
        self.layout.has_trace_per_line = yes;
        self
    }

    /// Each character but a line end is an event.
    pub fn characters(mut self, yes: bool) -> Self {
        self.layout.has_event_per_character = yes;
        self
    }

    /// An incomplete trace is no failure. One that may not even be a run is then unknown.
    pub fn prefix(self, yes: bool) -> Self {
        Self { allows_incomplete: yes, ..self }
    }

    /// Reports only this many traces, and only those that fail. The rest are just counted, which is
    /// much faster.
    pub fn first_failures(self, most: u64) -> Self {
        Self { most_failures: Some(most), ..self }
    }

    /// The most threads to use; by default, one for each core.
    pub fn threads(self, most: NonZero<usize>) -> Self {
        Self { threads: Some(most), ..self }
    }

    fn standing(&self, matcher: &mut Matcher) -> Standing {
        match matcher.standing() {
            Standing::Incomplete { is_exact: false } if self.allows_incomplete => {
                Standing::Unknown(Limit::Unbounded)
            }
            standing => standing,
        }
    }

    fn reports(&self, standing: Standing, reported: u64) -> bool {
        let passes = standing == Standing::Accepted
            || (self.allows_incomplete && matches!(standing, Standing::Incomplete { .. }));
        self.most_failures.is_none_or(|most| !passes && reported < most)
    }
}

/// A line and a character of it, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Place {
    pub line: u64,
    pub column: u64,
}

/// What became of one trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How it stands.
    pub outcome: Outcome,
    /// Where matching stopped. Of an accepted trace, only the line is known.
    pub place: Place,
    /// The event that it stopped at, unless that was its end.
    pub event: Option<Event>,
    /// The last few events before that, unless it was accepted.
    pub before: Vec<Event>,
}

impl Report {
    fn new(outcome: Outcome, Location { place, mut event, mut before }: Location) -> Self {
        if event.is_none() && outcome.is_rejected() {
            event = before.pop();
        }
        Self { outcome, place, event, before }
    }

    fn accepted(line: u64) -> Self {
        Self {
            outcome: Outcome::Accepted,
            place: Place { line, column: 1 },
            event: None,
            before: Vec::new(),
        }
    }
}

impl Matcher {
    /// Matches the traces of a file or a stream, in constant memory, and reports them in order.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use flowexpr::{Flow, Input, TraceOptions};
    ///
    /// let mut matcher = Flow::parse("open read* close")?.matcher();
    /// let input = Input::stream("calls", "open close\nopen read open\n".as_bytes());
    /// let tally = matcher.match_input(input, TraceOptions::default().lines(true), |report| {
    ///     println!("line {}: {:?}", report.place.line, report.outcome);
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!((tally.accepted, tally.rejected), (1, 1));
    /// # Ok::<(), flowexpr::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the input cannot be read, or is not a trace. Traces before the fault are reported first.
    pub fn match_input(
        &mut self,
        input: Input,
        options: TraceOptions,
        mut report: impl FnMut(Report) -> ControlFlow<()> + Send,
    ) -> Result<Tally, Diagnostic> {
        self.reset();
        if !options.layout.has_trace_per_line {
            self.look_at_clock_if_timed();
        }
        let job = Job {
            scanner: Scanner::new(self.alphabet.clone(), options.layout),
            template: options.layout.has_trace_per_line.then(|| self.clone()),
            options,
            reported: 0.into(),
        };
        let mut session = Session {
            job: &job,
            name: &input.name,
            open: self,
            is_open_reported: false,
            report: &mut report,
            bookmark: Bookmark::new(options.layout),
            carry: Vec::new(),
            seam: Piece::default(),
            tally: Tally::default(),
            error: None,
        };
        match input.blocks {
            Blocks::Stream(mut reader) => {
                let mut worker = Worker::new(&job);
                loop {
                    let read = reader.read(&mut worker.block);
                    if read.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
                        continue;
                    }
                    let is_last = matches!(read, Ok(0));
                    let read = read.map(|len| worker.prepare(len));
                    if !session.commit(&mut worker, read, is_last) {
                        break;
                    }
                }
            }
            Blocks::File(file) => {
                let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
                session = Pipeline::run(
                    session,
                    threads.map_or(1, NonZero::get).min(MOST_THREADS),
                    |pipeline| {
                        let mut worker = Worker::new(&job);
                        loop {
                            let block = pipeline.claim_block();
                            let read = file.read(block, &mut worker.block);
                            let is_last = read.as_ref().is_ok_and(|&len| len < Blocks::SIZE);
                            let read = read.map(|len| worker.prepare(len));
                            if !pipeline
                                .commit(block, |session| session.commit(&mut worker, read, is_last))
                            {
                                break;
                            }
                        }
                    },
                );
            }
        }
        session.error.map_or(Ok(session.tally), Err)
    }
}

/// What all threads read.
struct Job {
    scanner: Scanner,
    options: TraceOptions,
    /// For each thread to copy, if there will be whole lines to judge.
    template: Option<Matcher>,
    reported: AtomicU64,
}

/// A stretch of text that has been scanned, with its whole lines judged.
#[derive(Default)]
struct Piece {
    scanned: Scanned,
    /// The letters after the first end of a trace, up to and including the last.
    whole_lines: Option<Range<usize>>,
    tally: Tally,
    /// The failures that may be reported: the letter where each stopped, and how.
    failures: Vec<(usize, Outcome)>,
}

impl Piece {
    fn prepare(&mut self, job: &Job, matcher: Option<&mut Matcher>, text: &[u8]) {
        job.scanner.scan(text, &mut self.scanned);
        (self.whole_lines, self.tally) = (None, Tally::default());
        self.failures.clear();
        let Some(matcher) = matcher.filter(|_| self.scanned.line_ends > 0) else { return };
        let letters = self.scanned.letters();
        let is_end = |letter: &Letter| *letter == matcher.alphabet.end_of_trace();
        let (Some(first), Some(last)) =
            (letters.iter().position(is_end), letters.iter().rposition(is_end))
        else {
            return;
        };
        let reported = job.reported.load(Ordering::Relaxed);
        matcher.match_traces(&letters[first + 1..=last], |matcher, stop| {
            let standing = job.options.standing(matcher);
            self.tally.count(standing);
            if job.options.reports(standing, reported + self.failures.len() as u64) {
                self.failures.push((first + 1 + stop, matcher.explain(standing)));
            }
        });
        self.tally.accepted += self.scanned.line_ends - 1 - self.tally.total();
        self.whole_lines = Some(first + 1..last + 1);
    }
}

struct Worker<'a> {
    job: &'a Job,
    matcher: Option<Matcher>,
    block: Vec<u8>,
    len: usize,
    /// `None` if the block has no cut.
    body: Option<Range<usize>>,
    piece: Piece,
}

impl<'a> Worker<'a> {
    fn new(job: &'a Job) -> Self {
        let block = vec![0; Blocks::SIZE];
        Self {
            job,
            matcher: job.template.clone(),
            block,
            len: 0,
            body: None,
            piece: Piece::default(),
        }
    }

    fn prepare(&mut self, len: usize) {
        let mut cuts =
            (1..=len).filter(|&at| self.job.options.layout.can_cut(&self.block[..len], at));
        self.body = cuts.next().map(|first| first..cuts.next_back().unwrap_or(first));
        self.len = len;
        if let Some(body) = &self.body {
            self.piece.prepare(self.job, self.matcher.as_mut(), &self.block[body.clone()]);
        }
    }
}

/// What is done in the order of the input.
struct Session<'a> {
    job: &'a Job,
    name: &'a str,
    /// The trace that the last piece ended in.
    open: &'a mut Matcher,
    is_open_reported: bool,
    report: &'a mut (dyn FnMut(Report) -> ControlFlow<()> + Send),
    bookmark: Bookmark,
    /// The text after the last piece.
    carry: Vec<u8>,
    seam: Piece,
    tally: Tally,
    error: Option<Diagnostic>,
}

impl Session<'_> {
    /// Returns whether to read on.
    fn commit(&mut self, worker: &mut Worker, read: std::io::Result<()>, is_last: bool) -> bool {
        if let Err(error) = read {
            self.error = Some(unreadable(self.name, &error));
            return false;
        }
        self.take_block(worker).is_continue() && !(is_last && self.finish(worker).is_break())
    }

    fn take_block(&mut self, worker: &mut Worker) -> ControlFlow<()> {
        let mut rest = 0..worker.len;
        if let Some(body) = worker.body.clone() {
            self.take_seam(worker, 0..body.start)?;
            rest.start = if self.carry.is_empty() {
                self.take_piece(&worker.block[body.clone()], &mut worker.piece)?;
                body.start + worker.piece.scanned.len
            } else {
                // The body starts inside quotes, so it was scanned wrongly.
                self.take_seam(worker, body.clone())?;
                body.end
            };
        }
        self.carry.extend_from_slice(&worker.block[rest]);
        if self.carry.len() > LONGEST_EVENT {
            self.fail(Fault::TooLong)
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Takes the carried text and some of the block. Only an open quote stays carried.
    fn take_seam(&mut self, worker: &mut Worker, more: Range<usize>) -> ControlFlow<()> {
        let (mut text, mut seam) =
            (std::mem::take(&mut self.carry), std::mem::take(&mut self.seam));
        text.extend_from_slice(&worker.block[more]);
        seam.prepare(self.job, worker.matcher.as_mut(), &text);
        self.take_piece(&text, &mut seam)?;
        text.drain(..seam.scanned.len);
        (self.carry, self.seam) = (text, seam);
        ControlFlow::Continue(())
    }

    fn take_piece(&mut self, text: &[u8], piece: &mut Piece) -> ControlFlow<()> {
        let mut bookmark =
            std::mem::replace(&mut self.bookmark, Bookmark::new(self.job.options.layout));
        let mut locator = Locator::new(&bookmark, &text[..piece.scanned.len]);
        let letters = piece.scanned.letters();
        let mut rest = 0..letters.len();
        if let Some(lines) = &piece.whole_lines {
            let first_line = bookmark.place().line;
            self.feed_open(letters, 0..lines.start - 1, &mut locator)?;
            self.close_open(first_line, || locator.locate(lines.start - 1))?;
            self.tally += piece.tally;
            let mut line = first_line + 1;
            for (stop, outcome) in piece.failures.drain(..) {
                let report = Report::new(outcome, locator.locate(stop));
                self.report_accepted(line..report.place.line)?;
                line = report.place.line + 1;
                self.send(report)?;
            }
            self.report_accepted(line..first_line + piece.scanned.line_ends)?;
            rest.start = lines.end;
        }
        self.feed_open(letters, rest, &mut locator)?;
        bookmark.pass(text, &piece.scanned);
        self.bookmark = bookmark;
        match piece.scanned.fault {
            None | Some(Fault::OpenQuote) => ControlFlow::Continue(()),
            Some(fault) => self.fail(fault),
        }
    }

    /// A trace is reported as soon as it fails. If it is the only one, reading stops there.
    fn feed_open(
        &mut self,
        letters: &[Letter],
        range: Range<usize>,
        locator: &mut Locator,
    ) -> ControlFlow<()> {
        if self.is_open_reported || (range.is_empty() && self.job.options.layout.has_trace_per_line)
        {
            return ControlFlow::Continue(());
        }
        let taken_before = self.open.taken;
        self.open.look_at_clock_if_timed();
        if self.open.feed_letters(&letters[range.clone()]) {
            return ControlFlow::Continue(());
        }
        let stop = range.start + (self.open.taken - taken_before) as usize;
        self.is_open_reported = true;
        self.judge_open(0, || locator.locate(stop))?;
        if self.job.options.layout.has_trace_per_line {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn close_open(&mut self, line: u64, locate: impl FnOnce() -> Location) -> ControlFlow<()> {
        if !std::mem::take(&mut self.is_open_reported) {
            self.judge_open(line, locate)?;
        }
        self.open.reset();
        ControlFlow::Continue(())
    }

    fn judge_open(&mut self, line: u64, locate: impl FnOnce() -> Location) -> ControlFlow<()> {
        let standing = self.job.options.standing(self.open);
        self.tally.count(standing);
        match standing {
            _ if !self.job.options.reports(standing, self.job.reported.load(Ordering::Relaxed)) => {
                ControlFlow::Continue(())
            }
            Standing::Accepted => self.send(Report::accepted(line)),
            _ => {
                let outcome = self.open.explain(standing);
                self.send(Report::new(outcome, locate()))
            }
        }
    }

    fn report_accepted(&mut self, lines: Range<u64>) -> ControlFlow<()> {
        let mut lines = if self.job.options.most_failures.is_none() { lines } else { 0..0 };
        lines.try_for_each(|line| self.send(Report::accepted(line)))
    }

    fn send(&mut self, report: Report) -> ControlFlow<()> {
        match self.job.options.most_failures {
            Some(most) if self.job.reported.fetch_add(1, Ordering::Relaxed) >= most => {
                ControlFlow::Continue(())
            }
            _ => (self.report)(report),
        }
    }

    /// Always breaks, as there is no more to read.
    fn finish(&mut self, worker: &mut Worker) -> ControlFlow<()> {
        self.take_seam(worker, 0..0)?;
        if !self.carry.is_empty() {
            return self.fail(Fault::UnclosedQuote);
        }
        // The end of the last line does not open another trace.
        if !self.job.options.layout.has_trace_per_line || self.open.taken > 0 {
            let bookmark =
                std::mem::replace(&mut self.bookmark, Bookmark::new(self.job.options.layout));
            self.close_open(bookmark.place().line, || Locator::new(&bookmark, &[]).locate(0))?;
        }
        ControlFlow::Break(())
    }

    fn fail(&mut self, fault: Fault) -> ControlFlow<()> {
        let (Place { line, column }, (cause, mend)) = (self.bookmark.place(), fault.explain());
        self.error =
            Some(Diagnostic::new(format!("{}:{line}:{column}: {cause}", self.name)).help(mend));
        ControlFlow::Break(())
    }
}
