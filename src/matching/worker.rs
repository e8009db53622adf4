//! What any thread can do with a block: scan its body, from its first cut to its last, and judge
//! the whole lines in it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::matcher::Matcher;
use super::outcome::{Outcome, Tally};
use super::report::TraceOptions;
use crate::base::Letter;
use crate::trace::{Blocks, Scanned, Scanner};

/// What all threads read.
pub(super) struct Job {
    pub scanner: Scanner,
    pub options: TraceOptions,
    /// For each thread to copy, if there will be whole lines to judge.
    pub template: Option<Matcher>,
    pub reported: AtomicU64,
}

/// A stretch of text that has been scanned, with its whole lines judged.
#[derive(Default)]
pub(super) struct Piece {
    pub scanned: Scanned,
    /// The letters after the first end of a trace, up to and including the last.
    pub whole_lines: Option<Range<usize>>,
    pub tally: Tally,
    /// The failures that may be reported: the letter where each stopped, and how.
    pub failures: Vec<(usize, Outcome)>,
}

impl Piece {
    pub fn prepare(&mut self, job: &Job, matcher: Option<&mut Matcher>, text: &[u8]) {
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

pub(super) struct Worker<'a> {
    job: &'a Job,
    pub matcher: Option<Matcher>,
    pub block: Vec<u8>,
    pub len: usize,
    /// `None` if the block has no cut.
    pub body: Option<Range<usize>>,
    pub piece: Piece,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job) -> Self {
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

    pub fn prepare(&mut self, len: usize) {
        let mut cuts =
            (1..=len).filter(|&at| self.job.options.layout.can_cut(&self.block[..len], at));
        self.body = cuts.next().map(|first| first..cuts.next_back().unwrap_or(first));
        self.len = len;
        if let Some(body) = &self.body {
            self.piece.prepare(self.job, self.matcher.as_mut(), &self.block[body.clone()]);
        }
    }
}
