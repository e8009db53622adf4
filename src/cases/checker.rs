//! Checking a log against a flow.

use std::ops::ControlFlow;

use super::feeding::{Follower, feed};
use super::open::OpenCases;
use super::options::LogOptions;
use super::results::{Case, Summary};
use crate::base::{Diagnostic, Letter, Limits};
use crate::flow::{Flow, Kind, walk};
use crate::log::Format;
use crate::matching::Matcher;
use crate::repair::Repairer;
use crate::trace::Input;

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
        options.need_time(options.rules.tick.is_some());
        let threads = options.thread_count();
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
        let (alphabet, is_live, events_before) =
            (self.matcher.alphabet(), input.is_live(), self.summary.events);
        self.matcher.clear_crowd();
        let mut cases =
            OpenCases::new(&name, options, &mut self.matcher, &mut self.summary, &mut report);
        (cases.skips_other, cases.is_prompt) =
            (options.ignores_unknown && !self.has_wildcard, is_live && !options.repairs);
        let found = feed(input, options, &alphabet, &mut cases)?;
        if let Some(halt) = cases.halt {
            return halt.map_or(Ok(()), |limit| {
                Err(Diagnostic::from(limit).prefixed(&format!("{name}: ")))
            });
        }
        if format == Format::Words && !options.layout.has_trace_per_line {
            cases.case_named("", 1);
        } else if format != Format::Words && cases.summary.events == events_before {
            return Err(cases.summary.unmatched.nothing_read(&name, found.listing));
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
