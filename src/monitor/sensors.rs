//! From the events and the fields of a step to the inputs of a circuit.

use std::collections::VecDeque;

use rust_decimal::Decimal;

use super::value::{Cell, Unreadable};
use crate::base::{Event, EventSet, OrderedMap, OrderedSet};
use crate::logic::{Input, Ordinal, Other, Quantity, Sum, Test};
use crate::syntax::ast::Comparison;

/// The names that some properties read, numbered.
#[derive(Default)]
pub(super) struct Vocabulary {
    /// Events, or Boolean fields.
    pub names: OrderedSet<Event>,
    /// The fields that are compared.
    pub fields: OrderedSet<String>,
}

/// The values of the vocabulary's fields in one step.
pub(super) type Fields<'a> = dyn Fn(usize) -> Cell<'a> + 'a;

/// What the times of a trace are.
#[derive(Clone, Copy)]
pub(super) struct Timebase {
    /// The time that a number with no unit stands for.
    pub unit: i64,
    /// The least time from one step to the next.
    pub least_step: i64,
}

/// A field, and what its value should have been.
pub(super) struct Misread(pub usize, pub &'static str);

#[derive(Clone, Copy)]
pub(super) enum Source {
    Count(usize),
    Field(usize),
    History(usize),
}

enum Sensor {
    Set(usize),
    Linear(Vec<(Source, Decimal)>, Linear),
    Text(usize, String, bool),
    Flag(usize, bool),
    Same([usize; 2], bool),
}

/// What a comparison has besides its terms.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    number: Decimal,
    nanoseconds: Decimal,
    is_of_times: bool,
    pub comparison: Comparison,
}

/// One occurrence of a set of events: the count of a set plus an offset, or else the offset.
struct Recall {
    set: usize,
    counted: Option<usize>,
    offset: i64,
}

/// What is kept for one trace.
#[derive(Clone, Default)]
pub(super) struct Tallies {
    /// For each set, if any is counted.
    pub counts: Vec<i64>,
    /// For each recall, the times from the one that it wants now to the last that it may want.
    pub histories: Vec<VecDeque<i64>>,
}

#[derive(Default)]
pub(super) struct Sensors {
    /// Each with whether it holds the step's event.
    sets: OrderedSet<EventSet>,
    pub hits: Vec<bool>,
    sets_of_name: Vec<Vec<usize>>,
    marked: Vec<usize>,
    pub quantities: OrderedMap<Quantity, Source>,
    recalls: Vec<Recall>,
    sensors: Vec<Sensor>,
    pub is_counting: bool,
    pub inputs: Vec<bool>,
}

impl Linear {
    pub fn new(sum: &Sum, comparison: Comparison) -> Self {
        let is_of_times = sum.terms.iter().any(|term| term.0.is_occurrence());
        Self {
            number: sum.number,
            nanoseconds: sum.nanoseconds.unwrap_or_default(),
            is_of_times,
            comparison,
        }
    }

    /// The sum, from its times and its other terms.
    pub fn total(&self, times: Decimal, numbers: Decimal, timebase: Timebase) -> Decimal {
        match numbers.saturating_add(self.number) {
            numbers if !self.is_of_times => numbers,
            numbers => numbers
                .saturating_mul(timebase.unit.into())
                .saturating_add(self.nanoseconds)
                .saturating_add(times),
        }
    }
}

impl Tallies {
    pub fn memory(&self) -> usize {
        8 * self.counts.len()
            + self.histories.iter().map(|times| 32 + 8 * times.capacity()).sum::<usize>()
    }
}

impl Sensors {
    /// The number of a set of events.
    pub fn set(&mut self, events: &EventSet, vocabulary: &mut Vocabulary) -> usize {
        let (set, is_new) = self.sets.insert_full(events.clone());
        if is_new {
            self.hits.push(events.is_complement());
            for event in events.listed() {
                let name = vocabulary.names.insert_full(event.clone()).0;
                self.sets_of_name.resize(self.sets_of_name.len().max(name + 1), Vec::new());
                self.sets_of_name[name].push(set);
            }
            self.marked.reserve(self.sets_of_name.len());
        }
        set
    }

    pub fn add(&mut self, input: &Input, vocabulary: &mut Vocabulary) {
        let test = match input {
            Input::Events(events) => {
                let set = self.set(events, vocabulary);
                self.inputs.push(false);
                return self.sensors.push(Sensor::Set(set));
            }
            Input::Test(test) => test,
        };
        let sources: Vec<Source> =
            test.quantities().map(|each| self.source(each, vocabulary)).collect();
        let field = |at: usize| if let Source::Field(field) = sources[at] { field } else { 0 };
        self.inputs.push(false);
        self.sensors.push(match &**test {
            Test::Linear(sum, comparison) => {
                let terms = sources.iter().zip(&sum.terms).map(|(source, term)| (*source, term.1));
                Sensor::Linear(terms.collect(), Linear::new(sum, *comparison))
            }
            Test::Match(_, Other::Text(text), is_equal) => {
                Sensor::Text(field(0), text.clone(), *is_equal)
            }
            Test::Match(_, Other::Flag(flag), is_equal) => Sensor::Flag(field(0), flag == is_equal),
            Test::Match(_, Other::Field(_), is_equal) => {
                Sensor::Same([field(0), field(1)], *is_equal)
            }
        });
    }

    fn source(&mut self, quantity: &Quantity, vocabulary: &mut Vocabulary) -> Source {
        if let Some(&known) = self.quantities.get(quantity) {
            return known;
        }
        let sets: Vec<usize> =
            quantity.event_sets().map(|events| self.set(events, vocabulary)).collect();
        self.is_counting |= !sets.is_empty();
        let source = match quantity {
            Quantity::Count(_) => Source::Count(sets[0]),
            Quantity::Occurrence(_, Ordinal::Nth(offset) | Ordinal::Counted(_, offset)) => {
                self.recalls.push(Recall {
                    set: sets[0],
                    counted: sets.get(1).copied(),
                    offset: *offset,
                });
                Source::History(self.recalls.len() - 1)
            }
            field => Source::Field(vocabulary.fields.insert_full(field.to_string()).0),
        };
        self.quantities.insert(quantity.clone(), source);
        source
    }

    /// The names of an input that is a set of events.
    pub fn names_of(&self, input: usize, vocabulary: &Vocabulary) -> Option<Vec<usize>> {
        let Sensor::Set(set) = self.sensors[input] else { return None };
        self.sets[set].listed().iter().map(|name| vocabulary.names.get_index_of(name)).collect()
    }

    pub fn start(&self) -> Tallies {
        let counts = vec![0; if self.is_counting { self.hits.len() } else { 0 }];
        Tallies { counts, histories: vec![VecDeque::new(); self.recalls.len()] }
    }

    /// Says which of the vocabulary's names are true in the next step.
    #[inline]
    pub fn mark(&mut self, names: impl IntoIterator<Item = usize>) {
        let mut set = |name: usize, is_true: bool| {
            for &set in self.sets_of_name.get(name).into_iter().flatten() {
                self.hits[set] = self.sets[set].is_complement() != is_true;
            }
        };
        self.marked.drain(..).for_each(|name| set(name, false));
        for name in names {
            set(name, true);
            self.marked.push(name);
        }
    }

    /// Sets the inputs, for a step that has been marked.
    #[inline]
    pub fn sense(
        &mut self,
        tallies: &mut Tallies,
        time: i64,
        timebase: Timebase,
        fields: &Fields,
    ) -> Result<(), Misread> {
        tallies
            .counts
            .iter_mut()
            .zip(&self.hits)
            .for_each(|(count, &hit)| *count += i64::from(hit));
        for (recall, times) in self.recalls.iter().zip(&mut tallies.histories) {
            let (count, wanted) = (tallies.counts[recall.set], recall.wanted(&tallies.counts));
            if self.hits[recall.set] && (recall.counted.is_some() || count == wanted) {
                times.push_back(time);
            }
            while recall.counted.is_some()
                && !times.is_empty()
                && count + 1 - (times.len() as i64) < wanted
            {
                times.pop_front();
            }
        }
        for input in 0..self.sensors.len() {
            self.inputs[input] = self.reading(input, tallies, timebase, fields)?;
        }
        Ok(())
    }

    /// An input that reads a value that is missing, or an occurrence that has not been, is false.
    #[inline]
    pub fn reading(
        &self,
        input: usize,
        tallies: &Tallies,
        timebase: Timebase,
        fields: &Fields,
    ) -> Result<bool, Misread> {
        Ok(match self.sensors[input] {
            Sensor::Set(set) => self.hits[set],
            Sensor::Text(field, ref text, is_equal) => {
                let value = fields(field);
                (text.is_empty() || !value.is_missing()) && value.is_text(text) == is_equal
            }
            Sensor::Flag(field, wanted) => {
                fields(field).flag().map_err(|Unreadable| Misread(field, "true or false"))?
                    == Some(wanted)
            }
            Sensor::Same(pair, is_equal) => {
                let [one, other] = pair.map(fields);
                !one.is_missing() && !other.is_missing() && one.equals(other) == is_equal
            }
            Sensor::Linear(ref terms, linear) => {
                let (mut times, mut numbers) = (Decimal::ZERO, Decimal::ZERO);
                for &(source, factor) in terms {
                    let Some(value) = self.value(source, tallies, fields)? else {
                        return Ok(false);
                    };
                    let total = if matches!(source, Source::History(_)) {
                        &mut times
                    } else {
                        &mut numbers
                    };
                    *total = total.saturating_add(value.saturating_mul(factor));
                }
                linear.comparison.holds(linear.total(times, numbers, timebase), Decimal::ZERO)
            }
        })
    }

    #[inline]
    fn value(
        &self,
        source: Source,
        tallies: &Tallies,
        fields: &Fields,
    ) -> Result<Option<Decimal>, Misread> {
        Ok(match source {
            Source::Count(set) => Some(tallies.counts[set].into()),
            Source::Field(field) => {
                fields(field).number().map_err(|Unreadable| Misread(field, "a number"))?
            }
            Source::History(recall) => {
                let first = tallies.histories[recall].front();
                first
                    .filter(|_| self.recalls[recall].wanted(&tallies.counts) > 0)
                    .map(|&time| time.into())
            }
        })
    }

    /// One of the quantities, with its value.
    pub fn show(
        &self,
        quantity: usize,
        tallies: &Tallies,
        timebase: Timebase,
        fields: &Fields,
    ) -> Option<(String, String)> {
        let (name, &source) = self.quantities.get_index(quantity)?;
        let value = match (source, self.value(source, tallies, fields).ok().flatten()) {
            (Source::Field(field), _) => fields(field).show(),
            (Source::History(_), time) => timebase.show(time),
            (_, count) => count?.to_string(),
        };
        Some((name.to_string(), value))
    }
}

impl Recall {
    fn wanted(&self, counts: &[i64]) -> i64 {
        self.counted.map_or(0, |set| counts[set]).saturating_add(self.offset)
    }
}

impl Timebase {
    pub const STEPS: Self = Self { unit: 1, least_step: 1 };

    pub fn show(self, time: Option<Decimal>) -> String {
        time.map_or("undefined".into(), |time| {
            (time / Decimal::from(self.unit)).normalize().to_string()
        })
    }
}
