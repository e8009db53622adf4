//! Matching files and streams of traces, block by block.

use std::io::ErrorKind;
use std::num::NonZero;
use std::ops::ControlFlow;

use super::matcher::Matcher;
use super::outcome::Tally;
use super::report::{Report, TraceOptions};
use super::session::Session;
use super::worker::{Job, Worker};
use crate::base::Diagnostic;
use crate::base::Pipeline;
use crate::trace::{Blocks, Input, Scanner};

/// More threads than this only wait for their turn.
const MOST_THREADS: usize = 8;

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
        let mut session = Session::new(&job, &input.name, self, &mut report);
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
        session.result()
    }
}
