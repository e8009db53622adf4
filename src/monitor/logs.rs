//! Monitoring a log.

use std::ops::ControlFlow;

use super::bulk::Bulk;
use super::census::Census;
use super::program::Program;
use super::reading::{BACKWARDS, Timekeeper};
use super::results::{Standing, Violation};
use super::run::{Halt, Outlet, Run, State};
use super::sensors::Vocabulary;
use crate::base::{Budget, Diagnostic, Event, Limits};
use crate::cases::{LogOptions, Remark, feed};
use crate::spec::Property;
use crate::trace::Input;

/// Watches properties over logs, for each key.
///
/// ```
/// use std::ops::ControlFlow;
/// use flowexpr::{Input, Limits, LogMonitor, LogOptions, Spec};
///
/// let spec = Spec::parse("property answered = always (ask -> eventually[0,5s] reply)")?;
/// let log = "case,time,event\n1,0,ask\n2,1,ask\n2,3,reply\n1,9,reply\n";
/// let mut monitor = LogMonitor::new(spec.properties(), LogOptions::of(&spec), Limits::default());
/// let mut late = Vec::new();
/// monitor.watch(Input::stream("log.csv", log.as_bytes()), |violation| {
///     late.extend(violation.evidence().key);
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(late, ["1"]);
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct LogMonitor {
    properties: Vec<Property>,
    options: LogOptions,
    limits: Limits,
    standings: Vec<Standing>,
    steps: u64,
    unmatched: Remark,
    absent: Option<Vec<Event>>,
}

impl LogMonitor {
    /// With [`LogOptions::first_failures`], that many violations of each property are reported from each log.
    pub fn new(properties: &[Property], options: LogOptions, limits: Limits) -> Self {
        let standings = properties.iter().map(Standing::new).collect();
        Self {
            properties: properties.into(),
            options,
            limits,
            standings,
            steps: 0,
            unmatched: Remark::default(),
            absent: None,
        }
    }

    /// Each property, over all the logs so far.
    pub fn standings(&self) -> &[Standing] {
        &self.standings
    }

    /// The records that were steps.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The lines that match no pattern.
    pub fn unmatched(&self) -> &Remark {
        &self.unmatched
    }

    /// The events that a property names and no log has had.
    pub fn absent_events(&self) -> &[Event] {
        self.absent.as_deref().unwrap_or_default()
    }

    /// Reads one log, and reports each violation as it becomes known.
    ///
    /// # Errors
    ///
    /// If the log cannot be read to its end, has no step, or never has a field that a formula reads.
    pub fn watch(
        &mut self,
        input: Input,
        mut report: impl FnMut(&Violation) -> ControlFlow<()> + Send,
    ) -> Result<(), Diagnostic> {
        let (name, mut budget, mut vocabulary) =
            (input.name().to_owned(), Budget::new(self.limits), Vocabulary::default());
        let mut program = |is_taken: &dyn Fn(&Property) -> bool| {
            Program::new(
                self.properties.iter().enumerate().filter(|each| is_taken(each.1)),
                &mut vocabulary,
                &mut budget,
            )
        };
        let (mut all, bulk) = (program(&|_| true)?, program(&Bulk::takes)?);
        let mut rest = program(&|each| !Bulk::takes(each) && !bulk.is_empty())?;
        let mut timekeeper = Timekeeper::new(&self.properties, &vocabulary);
        [&mut all, &mut rest]
            .into_iter()
            .for_each(|program| timekeeper.equip(program, &mut vocabulary));
        let mut options = self.options.clone();
        options.need_time(timekeeper.is_needed);
        options.fields.values = Some(vocabulary.wanted(&self.properties));

        let wanted = vec![options.most_failures.unwrap_or(u64::MAX); self.properties.len()];
        let mut run = Run {
            name: &name,
            options: &options,
            vocabulary: &vocabulary,
            program: &mut all,
            timekeeper: &mut timekeeper,
            split: (!bulk.is_empty()).then(|| (&mut rest, Bulk::new(bulk, &vocabulary))),
            outlet: Outlet {
                standings: &mut self.standings,
                wanted,
                report: &mut report,
                halt: None,
            },
            unmatched: &mut self.unmatched,
            census: Census::new(&vocabulary),
            budget,
            state: State::default(),
        };
        let found = feed(input, &options, &vocabulary.alphabet(), &mut run)?;
        match run.outlet.halt.take() {
            Some(Halt::Wish) => return Ok(()),
            Some(Halt::Limit(limit)) => {
                return Err(Diagnostic::from(limit).prefixed(&format!("{name}: ")));
            }
            Some(Halt::Fault((line, cause))) => {
                let mend = (cause == BACKWARDS).then_some("`--sort` takes the records in the order of time, and `--key` tells cases apart");
                return Err(mend
                    .into_iter()
                    .fold(Diagnostic::new(format!("{name}:{line}: {cause}")), Diagnostic::help));
            }
            None if run.state.steps == 0 => {
                return Err(run.unmatched.nothing_read(&name, found.listing));
            }
            None => {}
        }
        let absent = run
            .census
            .absent(&vocabulary, &name)
            .map_err(|error| found.listing.into_iter().fold(error, Diagnostic::help))?;
        if let Some(tick) = run.timekeeper.named_tick.as_ref().filter(|tick| absent.contains(tick))
        {
            return Err(Diagnostic::new(format!(
                "a property names the tick `{tick}`, and {name} has none written in it"
            ))
            .help(
                "a monitor's steps are the records; for time, give a bound a unit, as in `[0,5s]`",
            ));
        }
        run.finish();
        self.steps += run.state.steps;
        self.absent.get_or_insert_with(|| absent.clone()).retain(|event| absent.contains(event));
        Ok(())
    }
}
