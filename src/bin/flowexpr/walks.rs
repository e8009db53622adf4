//! A flow or some properties, with the lines that `step` has given them. Going back replays the rest.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use flowexpr::{
    Compliance, Diagnostic, Event, Matcher, Monitor, Notice, Outcome, Property, Step, Value, Word,
};
use serde::Serialize;

pub trait Walk {
    /// Takes a line, or else stays as it is.
    fn take(&mut self, line: &str) -> Result<(), Diagnostic>;
    fn back(&mut self, lines: usize) -> Result<(), Diagnostic>;
    fn knows(&mut self, event: &str) -> bool;
    fn view(&mut self) -> View;
}

#[derive(Serialize)]
pub struct View {
    steps: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
    allowed: String,
    /// The counters of a flow, or the standing of each property.
    values: BTreeMap<String, String>,
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = self.verdict.map(|verdict| format!(", {verdict}")).unwrap_or_default();
        writeln!(f, "at {}{verdict}; allowed: {}", self.steps, self.allowed)?;
        self.values.iter().try_for_each(|(name, value)| writeln!(f, "    {name}: {value}"))
    }
}

pub struct FlowWalk {
    matcher: Matcher,
    is_by_character: bool,
    lines: Vec<Word>,
}

impl FlowWalk {
    pub fn new(matcher: Matcher, is_by_character: bool) -> Self {
        Self { matcher, is_by_character, lines: Vec::new() }
    }
}

impl Walk for FlowWalk {
    fn take(&mut self, line: &str) -> Result<(), Diagnostic> {
        let word = Word::parse(line, self.is_by_character)?;
        let refused = word.events().find(|event| !self.matcher.feed(event.as_str())).cloned();
        match refused.map(|event| (event, self.matcher.outcome())) {
            None => {
                self.lines.push(word);
                Ok(())
            }
            Some((_, Outcome::Unknown(limit))) => self.back(0).and(Err(limit.into())),
            Some((event, _)) => {
                self.back(0).and(Err(Diagnostic::new(format!("{event} is not allowed there"))))
            }
        }
    }

    fn back(&mut self, lines: usize) -> Result<(), Diagnostic> {
        self.lines.truncate(self.lines.len().saturating_sub(lines));
        self.matcher.reset();
        self.lines.iter().flat_map(Word::events).all(|event| self.matcher.feed(event.as_str()));
        Ok(())
    }

    fn knows(&mut self, event: &str) -> bool {
        self.matcher.events().any(|own| own.as_str() == event)
    }

    fn view(&mut self) -> View {
        let shown = |values: RangeInclusive<u64>| {
            if values.start() == values.end() {
                values.end().to_string()
            } else {
                format!("{} to {}", values.start(), values.end())
            }
        };
        View {
            steps: self.lines.iter().map(Word::len).sum(),
            verdict: Some(crate::judged::verdict(&self.matcher.outcome())),
            allowed: self.matcher.expected().to_string(),
            values: self
                .matcher
                .counters()
                .into_iter()
                .map(|(name, values)| (name, shown(values)))
                .collect(),
        }
    }
}

pub struct PropertyWalk {
    properties: Vec<Property>,
    monitor: Monitor,
    lines: Vec<String>,
}

/// Returns whether the step violates nothing.
fn feed(monitor: &mut Monitor, line: &str) -> Result<bool, Diagnostic> {
    let (words, mut fields, mut time) = (Word::parse(line, false)?, Vec::new(), None);
    for word in words.events().map(Event::as_str) {
        match (word.strip_prefix('@'), word.split_once('=')) {
            (Some(seconds), _) => {
                let seconds = seconds
                    .trim_end_matches('s')
                    .parse()
                    .ok()
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                time = Some(
                    seconds.ok_or_else(|| Diagnostic::new("a time is in seconds, as in @1.5"))?,
                );
            }
            (_, Some((name, value))) => fields.push((name, Value::from(value))),
            _ => fields.push((word, true.into())),
        }
    }
    let (step, mut is_clean) = (Step::fields(&fields), true);
    monitor.step(time.map_or(step, |time| step.at(time)), |notice| {
        is_clean &= !matches!(notice, Notice::Violated(_))
    })?;
    Ok(is_clean)
}

impl PropertyWalk {
    pub fn new(properties: Vec<Property>) -> Result<Self, Diagnostic> {
        Ok(Self { monitor: Monitor::new(&properties)?, properties, lines: Vec::new() })
    }

    /// A step with no time of its own has that of the last.
    fn timed(&self, line: &str) -> String {
        let last = self
            .lines
            .last()
            .and_then(|last| last.split_whitespace().find(|word| word.starts_with('@')));
        last.filter(|_| !line.contains('@')).map_or(line.into(), |time| format!("{line} {time}"))
    }

    fn replayed(&self) -> Result<Monitor, Diagnostic> {
        let mut monitor = Monitor::new(&self.properties)?;
        self.lines.iter().try_for_each(|line| feed(&mut monitor, line).map(drop)).map(|()| monitor)
    }
}

impl Walk for PropertyWalk {
    fn take(&mut self, line: &str) -> Result<(), Diagnostic> {
        let line = self.timed(line);
        match feed(&mut self.monitor, &line) {
            Ok(_) => {
                self.lines.push(line);
                Ok(())
            }
            Err(error) => self.back(0).and(Err(error)),
        }
    }

    fn back(&mut self, lines: usize) -> Result<(), Diagnostic> {
        self.lines.truncate(self.lines.len().saturating_sub(lines));
        self.replayed().map(|monitor| self.monitor = monitor)
    }

    fn knows(&mut self, event: &str) -> bool {
        self.monitor.names().any(|name| name == event)
    }

    /// A name is allowed if a step with only that, and no time passed, violates nothing.
    fn view(&mut self) -> View {
        let is_clean = |line: &str| {
            self.replayed()
                .and_then(|mut monitor| feed(&mut monitor, &self.timed(line)))
                .unwrap_or(true)
        };
        let mut allowed = Vec::from_iter(
            self.monitor
                .names()
                .map(|name| Event::from(name).to_string())
                .filter(|name| is_clean(name)),
        );
        allowed.extend(is_clean("").then(|| "any other event".into()));
        let values = self.monitor.standings().into_iter().map(|standing| {
            let text = match (standing.compliance(), &standing.first_open) {
                (Compliance::Pending, Some((step, _))) => {
                    format!("pending, {} open since step {step}", standing.open)
                }
                (compliance, _) => compliance.to_string(),
            };
            (standing.property.name().into(), text)
        });
        View {
            steps: self.lines.len() as u64,
            verdict: None,
            allowed: if allowed.is_empty() { "no event alone".into() } else { allowed.join(", ") },
            values: values.collect(),
        }
    }
}
