//! Reading a log into its cases: in the order of the file or of time, and with the wall clock if it is live.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::open::OpenCases;
use super::options::LogOptions;
use super::results::{Case, Summary};
use crate::base::{Diagnostic, Letter, Limits};
use crate::flow::{Flow, Kind, walk};
use crate::log::{Batch, Format, Nanoseconds, Reading, read};
use crate::matching::Matcher;
use crate::repair::Repairer;
use crate::trace::Input;

/// More threads than this only wait for their turn.
const MOST_THREADS: usize = 6;
/// How often the wall clock is looked at, and how late a record may arrive without timing out.
const GRACE: Duration = Duration::from_millis(100);
/// A stream whose timestamps are this near to the present is live.
const RECENT: Duration = Duration::from_secs(60);

/// Checks logs in which many cases are mixed.
///
/// ```
/// use std::ops::ControlFlow;
/// use flowexpr::{Flow, Input, Limits, LogChecker, LogOptions};
///
/// let log = "case,activity\n1,open\n2,open\n1,close\n";
/// let options = LogOptions::default().repair(true);
/// let mut checker = LogChecker::new(&Flow::parse("open close")?, options, Limits::default());
/// let mut costs = Vec::new();
/// checker.check(Input::stream("log.csv", log.as_bytes()), |case| {
///     costs.push((case.key, case.cost));
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(costs, [("1".into(), Some(0)), ("2".into(), Some(1))]);
/// assert_eq!(checker.summary().deviations[0].to_string(), "it ends before close");
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct LogChecker {
    matcher: Matcher,
    repairer: Option<Repairer>,
    options: LogOptions,
    has_wildcard: bool,
    threads: usize,
    summary: Summary,
}

fn locked<'a, T>(mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LogChecker {
    /// The limits are for each step of a case, and for each repair. The cases share the memory.
    pub fn new(flow: &Flow, mut options: LogOptions, limits: Limits) -> Self {
        let mut has_wildcard = false;
        walk(flow, |part| {
            has_wildcard |= match part.kind() {
                Kind::Events(events) => events.is_complement(),
                Kind::Automaton(_) => part.facts().has_wildcard,
                _ => false,
            };
            part.facts().has_wildcard
        });
        // A file may define flows that have no use for its tick.
        let matcher = Matcher::new(flow, limits);
        options
            .rules
            .tick
            .take_if(|tick| !has_wildcard && matcher.letter(tick.event.as_str()) == Letter::OTHER);
        let fields = &mut options.fields;
        fields.needs_time = options.sorts
            || options.rules.tick.is_some()
            || fields.time.is_some()
            || fields.time_format.is_some();
        let threads = options
            .threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZero::get)
            .min(MOST_THREADS);
        let goal = if options.allows_incomplete { flow.clone().runs() } else { flow.clone() };
        let repairer = options
            .repairs
            .then(|| Repairer::new(&goal, limits.memory((limits.memory / threads) as u64)));
        Self { matcher, repairer, options, has_wildcard, threads, summary: Summary::default() }
    }

    /// All the logs so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Reads one log, and reports its cases in the order in which they began. On a live stream, a
    /// case that is rejected is reported at once, unless it is to be repaired.
    ///
    /// # Errors
    ///
    /// If the log cannot be read to its end, or has no event.
    pub fn check(
        &mut self,
        input: Input,
        mut report: impl FnMut(Case) -> ControlFlow<()> + Send,
    ) -> Result<(), Diagnostic> {
        let (name, options, format) =
            (input.name().to_owned(), &self.options, self.options.format_of(&input));
        if format == Format::Words && (options.names_a_field() || options.sorts) {
            return Err(Diagnostic::new(format!(
                "{name} is read as plain words, which have no fields"
            ))
            .help("name its format with `--format`"));
        }
        let (alphabet, is_live, events_before) =
            (self.matcher.alphabet(), input.is_live(), self.summary.events);
        let threads = if is_live { 1 } else { self.threads };
        let reading = Reading {
            format,
            fields: &options.fields,
            patterns: &options.rules.patterns,
            layout: options.layout,
            alphabet: &alphabet,
            threads,
        };
        self.matcher.clear_crowd();
        let mut cases =
            OpenCases::new(&name, options, &mut self.matcher, &mut self.summary, &mut report);
        (cases.skips_other, cases.is_prompt) =
            (options.ignores_unknown && !self.has_wildcard, is_live && !options.repairs);
        let (cases, mut kept) = (Mutex::new(cases), Vec::new());
        let found = std::thread::scope(|scope| {
            let (is_reading, ended) = channel::<()>();
            if is_live && options.rules.tick.is_some() && !options.sorts {
                let cases = &cases;
                scope.spawn(move || {
                    while ended.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout) {
                        keep_time(&mut locked(cases));
                    }
                });
            }
            let mut held = 0;
            let found = read(input, &reading, |batch| {
                let mut cases = locked(&cases);
                cases
                    .timing
                    .iter_mut()
                    .filter(|_| !batch.records.is_empty())
                    .for_each(|timing| timing.heard = Instant::now());
                if !options.sorts {
                    return cases.take_batch(batch);
                }
                cases.note_unmatched(batch);
                held += batch.memory();
                kept.push(std::mem::take(batch));
                cases.goes_on(held)
            });
            drop(is_reading);
            found
        })?;
        let mut cases = cases.into_inner().unwrap_or_else(PoisonError::into_inner);
        take_in_order_of_time(&kept, &mut cases)?;
        if let Some(halt) = cases.halt {
            return halt.map_or(Ok(()), |limit| {
                Err(Diagnostic::from(limit).prefixed(&format!("{name}: ")))
            });
        }
        if format == Format::Words && !options.layout.has_trace_per_line {
            cases.case_named("", 1);
        } else if format != Format::Words && cases.summary.events == events_before {
            let unmatched = &cases.summary.unmatched;
            let example = (unmatched.count > 0)
                .then(|| format!("line {} is no event: {:?}", unmatched.line, unmatched.example));
            let error = Diagnostic::new(format!(
                "there is nothing to check: no event was read from {name}"
            ));
            return Err(example.into_iter().chain(found.listing).fold(error, Diagnostic::help));
        }
        match cases.timing.as_ref().map(|timing| (timing.latest, timing.has_written_ticks)) {
            Some((Some(latest), _)) => cases.run_clocks(latest),
            Some((None, false)) => {
                return Err(Diagnostic::new(format!(
                    "the spec has a `tick`, and {name} has neither timestamps nor ticks"
                ))
                .help("name the field of the timestamps with `--time`"));
            }
            _ => {}
        }
        cases.summary.key = found.key_name;
        cases.finish(self.repairer.as_ref(), self.threads);
        Ok(())
    }
}

/// Records with one time keep their order.
fn take_in_order_of_time(batches: &[Batch], cases: &mut OpenCases) -> Result<(), Diagnostic> {
    let mut records: Vec<_> = batches
        .iter()
        .flat_map(|batch| batch.records.iter().map(move |record| (batch, record)))
        .collect();
    if records.iter().any(|(_, record)| record.times > 0 && record.time.is_none()) {
        return Err(Diagnostic::new(format!("{} has no timestamps to sort by", cases.name))
            .help("name their field with `--time`"));
    }
    records.sort_by_key(|(_, record)| record.time);
    for (batch, record) in records {
        let case = cases.case_of(batch, record);
        cases.take(batch, record, case);
    }
    Ok(())
}

/// An old log that is piped in slowly must not time out, so its clock stays at its latest timestamp.
fn keep_time(cases: &mut OpenCases) {
    let Some((Some(latest), silence)) =
        cases.timing.as_ref().map(|timing| (timing.latest, timing.heard.elapsed()))
    else {
        return;
    };
    let now = Timestamp::now();
    let in_local_time = i128::from(TimeZone::system().to_offset(now).seconds()) * 1_000_000_000;
    let age = now.as_nanosecond() - silence.as_nanos() as i128 - i128::from(latest);
    if cases.options.is_live
        || [age, age + in_local_time].iter().any(|age| age.unsigned_abs() < RECENT.as_nanos())
    {
        let passed = Nanoseconds::try_from(silence.as_nanos() as i128 - GRACE.as_nanos() as i128)
            .unwrap_or(0);
        cases.run_clocks(latest.saturating_add(passed));
    }
}
