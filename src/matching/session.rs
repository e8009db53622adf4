//! What depends on earlier text, and so is done in order: the seam between two bodies, the trace
//! that is open across them, and the reports.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering;

use super::locator::{Bookmark, Locator};
use super::matcher::Matcher;
use super::outcome::{Standing, Tally};
use super::report::{Location, Place, Report};
use super::worker::{Job, Piece, Worker};
use crate::base::{Diagnostic, Letter};
use crate::trace::{Fault, unreadable};

const LONGEST_EVENT: usize = 1 << 20;

type Sink<'a> = dyn FnMut(Report) -> ControlFlow<()> + Send + 'a;

pub(super) struct Session<'a> {
    job: &'a Job,
    name: &'a str,
    /// The trace that the last piece ended in.
    open: &'a mut Matcher,
    is_open_reported: bool,
    report: &'a mut Sink<'a>,
    bookmark: Bookmark,
    /// The text after the last piece.
    carry: Vec<u8>,
    seam: Piece,
    tally: Tally,
    error: Option<Diagnostic>,
}

impl<'a> Session<'a> {
    pub fn new(
        job: &'a Job,
        name: &'a str,
        open: &'a mut Matcher,
        report: &'a mut Sink<'a>,
    ) -> Self {
        let bookmark = Bookmark::new(job.options.layout, open.alphabet.end_of_trace());
        let (carry, seam, tally) = Default::default();
        Self {
            job,
            name,
            open,
            is_open_reported: false,
            report,
            bookmark,
            carry,
            seam,
            tally,
            error: None,
        }
    }

    pub fn result(self) -> Result<Tally, Diagnostic> {
        self.error.map_or(Ok(self.tally), Err)
    }

    /// Returns whether to read on.
    pub fn commit(
        &mut self,
        worker: &mut Worker,
        read: std::io::Result<()>,
        is_last: bool,
    ) -> bool {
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
        let mut bookmark = self.bookmark.take();
        let mut locator =
            Locator::new(&bookmark, &text[..piece.scanned.len], piece.scanned.letters());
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
            let bookmark = self.bookmark.take();
            self.close_open(bookmark.place().line, || Locator::new(&bookmark, &[], &[]).locate(0))?;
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
