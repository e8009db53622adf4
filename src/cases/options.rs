//! How to read a log, and what to work out.

use std::num::NonZero;

use crate::log::{Fields, Format, Need};
use crate::spec::{Rules, Spec};
use crate::trace::{Input, Layout};

/// More threads than this only wait for their turn.
const MOST_THREADS: usize = 6;

/// How to read a log. By default its name tells its format, and its fields have the usual names.
#[derive(Clone, Debug, Default)]
pub struct LogOptions {
    pub(crate) format: Option<Format>,
    pub(crate) fields: Fields,
    pub(crate) rules: Rules,
    pub(crate) layout: Layout,
    pub(crate) sorts: bool,
    pub(crate) ignores_unknown: bool,
    pub(crate) allows_incomplete: bool,
    pub(crate) repairs: bool,
    pub(crate) keeps_variants: bool,
    pub(crate) is_live: bool,
    pub(crate) most_failures: Option<u64>,
    pub(crate) threads: Option<NonZero<usize>>,
}

impl LogOptions {
    /// With the `event`, `ignore` and `tick` statements of a spec.
    pub fn of(spec: &Spec) -> Self {
        Self { rules: spec.rules().clone(), ..Self::default() }
    }

    /// The format, whatever the name.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The field that holds the event. With several, as in `name+phase`, events read `Accepted+Wait`.
    pub fn event(mut self, fields: impl Into<String>) -> Self {
        self.fields.event = Some(fields.into());
        self
    }

    /// The field that tells cases apart, or several joined by `+`.
    pub fn key(mut self, fields: impl Into<String>) -> Self {
        self.fields.key = Some(fields.into());
        self
    }

    /// The field that holds the timestamp.
    pub fn time(mut self, field: impl Into<String>) -> Self {
        self.fields.time = Some(field.into());
        self
    }

    /// A pattern as for `strptime`, or the unit of a number: `days`, `s`, `ms`, `us` or `ns`.
    pub fn time_format(mut self, format: impl Into<String>) -> Self {
        self.fields.time_format = Some(format.into());
        self
    }

    /// For [`Format::Words`], each line is a case, and each character an event.
    pub fn words(self, has_trace_per_line: bool, has_event_per_character: bool) -> Self {
        Self { layout: Layout { has_trace_per_line, has_event_per_character }, ..self }
    }

    /// Takes the records in the order of their timestamps, and not of the file.
    pub fn sort(self, yes: bool) -> Self {
        Self { sorts: yes, ..self }
    }

    /// Skips the events that no name or wildcard of the flow covers.
    pub fn ignore_unknown(self, yes: bool) -> Self {
        Self { ignores_unknown: yes, ..self }
    }

    /// An incomplete case is no failure, and a repair need only make a run.
    pub fn prefix(self, yes: bool) -> Self {
        Self { allows_incomplete: yes, ..self }
    }

    /// Finds the cheapest repair of each case that fails, and the fitness.
    pub fn repair(self, yes: bool) -> Self {
        Self { repairs: yes, ..self }
    }

    /// Keeps each distinct trace, for [`Summary::variants`](super::Summary::variants).
    pub fn variants(self, yes: bool) -> Self {
        Self { keeps_variants: yes, ..self }
    }

    /// The wall clock runs on while a stream is silent, even if its timestamps are not of the present.
    pub fn live(self, yes: bool) -> Self {
        Self { is_live: yes, ..self }
    }

    /// Reports only this many cases of each log, and only those that fail. The rest are just counted.
    pub fn first_failures(self, most: u64) -> Self {
        Self { most_failures: Some(most), ..self }
    }

    /// The most threads to use; by default, one for each core.
    pub fn threads(self, most: NonZero<usize>) -> Self {
        Self { threads: Some(most), ..self }
    }

    /// Whether the input is plain words and nothing here applies to it, so that
    /// [`Matcher::match_input`](crate::Matcher::match_input) does the same, and faster.
    pub fn is_plain(&self, input: &Input) -> bool {
        self.format_of(input) == Format::Words
            && self.rules.tick.is_none()
            && !(self.sorts
                || self.ignores_unknown
                || self.repairs
                || self.keeps_variants
                || self.names_a_field())
    }

    pub(crate) fn thread_count(&self) -> usize {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.map_or(1, NonZero::get).min(MOST_THREADS)
    }

    /// Timestamps must be read if the caller needs them, or an option is about them.
    pub(crate) fn need_time(&mut self, is_needed: bool) {
        let Fields { time, time_format, needs_time, .. } = &mut self.fields;
        *needs_time = is_needed || self.sorts || time.is_some() || time_format.is_some();
    }

    pub(crate) fn names_a_field(&self) -> bool {
        let Fields { event, key, time, .. } = &self.fields;
        event.is_some() || key.is_some() || time.is_some()
    }

    pub(crate) fn format_of(&self, input: &Input) -> Format {
        let is_words = self.layout.has_trace_per_line || self.layout.has_event_per_character;
        let compares_fields =
            self.fields.values.iter().flatten().any(|wanted| wanted.need == Need::Field);
        let is_raw = !self.rules.patterns.is_empty() && self.fields.event.is_none();
        (self.format.or(is_words.then_some(Format::Words)).or_else(|| Format::by_name(input)))
            .or(is_raw.then_some(Format::Raw))
            .or_else(|| Format::by_content(input))
            .unwrap_or(if self.names_a_field() || compares_fields {
                Format::Table
            } else {
                Format::Words
            })
    }
}
