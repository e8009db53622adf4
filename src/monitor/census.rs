//! Which names and fields a log turns out to have. A misspelt one is never true, and could hide a violation.

use super::records::{Fault, Records};
use super::sensors::Vocabulary;
use crate::base::{Diagnostic, Event};
use crate::log::Key;

pub(super) struct Census {
    /// For each field and then each name, whether a record has had a value for it.
    has_value: Vec<bool>,
    /// For each name.
    pub is_event: Vec<bool>,
    /// The first line on which a name was true as a field, and was not the event.
    set_at: Vec<Option<u64>>,
    has_events: bool,
}

impl Census {
    pub fn new(Vocabulary { names, fields }: &Vocabulary) -> Self {
        Self {
            has_value: vec![false; fields.len() + names.len()],
            is_event: vec![false; names.len()],
            set_at: vec![None; names.len()],
            has_events: false,
        }
    }

    pub fn take(&mut self, records: &Records) -> Result<(), Fault> {
        let shape = &records.batch.shape;
        for (has_value, place) in self.has_value.iter_mut().zip(&shape.places) {
            *has_value = *has_value
                || place.is_some_and(|place| records.column(place).any(|&cell| cell != Key::EMPTY));
        }
        self.has_events |= shape.has_events;
        if !shape.has_events {
            return Ok(());
        }
        (0..records.len())
            .filter_map(|at| records.event(at))
            .for_each(|name| self.is_event[name] = true);
        let first_name = records.vocabulary.fields.len();
        for name in (0..self.is_event.len()).filter(|name| self.has_value[first_name + name]) {
            let Some(place) = records.place_of_name(name) else { continue };
            let is_apart = |&at: &usize| {
                records.event(at) != Some(name) && records.is_set(at, name, place) == Ok(true)
            };
            self.set_at[name] = self.set_at[name]
                .or_else(|| (0..records.len()).find(is_apart).map(|at| records.line(at)));
            if let Some(line) = self.set_at[name].filter(|_| self.is_event[name]) {
                let name = &records.vocabulary.names[name];
                return Err((
                    line,
                    format!(
                        "`{name}` is both an event and a field that is true here; for the field write `{name} == true`, and for the event name it in a flow or in `events`"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// The events that never occurred, or an error for a field that no record has.
    pub fn absent(
        &self,
        Vocabulary { names, fields }: &Vocabulary,
        log: &str,
    ) -> Result<Vec<Event>, Diagnostic> {
        let missing =
            |name: &str| Diagnostic::new(format!("no record of {log} has the field `{name}`"));
        if let Some((name, _)) =
            fields.iter().zip(&self.has_value).find(|(_, has_value)| !**has_value)
        {
            return Err(missing(name).help("text to compare with goes in double quotes"));
        }
        let is_absent =
            |name: &usize| !self.has_value[fields.len() + name] && !self.is_event[*name];
        let absent: Vec<Event> =
            (0..names.len()).filter(is_absent).map(|name| names[name].clone()).collect();
        match absent.first().filter(|_| !self.has_events) {
            Some(name) => Err(missing(name.as_str())
                .help("if it is an event, name the field of the events with `--event`")),
            None => Ok(absent),
        }
    }
}
