//! The properties of a log with one case that can be taken a batch at a time.

use super::program::{Program, Sink, Watch};
use super::records::{Fault, Records};
use super::results::Evidence;
use super::sensors::{Tallies, Vocabulary};
use super::words::Columns;
use crate::logic::runtime::gate::Wire;
use crate::logic::{Part, Quantity};
use crate::spec::Property;

pub(super) struct Bulk {
    program: Program,
    columns: Columns,
    /// For each input that is a set of events, the numbers of its names.
    names: Vec<Option<Vec<usize>>>,
    /// Before the batch.
    steps: usize,
}

impl Bulk {
    /// An `always` that only looks back, by steps, and counts nothing.
    pub fn takes(property: &Property) -> bool {
        let is_beyond = |part: &Part| match part {
            Part::Test(test) => test.quantities().any(|each| !matches!(each, Quantity::Field(_))),
            _ => part.looks_ahead() || part.needs_a_clock(),
        };
        property.rules.is_none()
            && property.formula.under_always().is_some_and(|body| !body.has(is_beyond))
    }

    pub fn new(program: Program, vocabulary: &Vocabulary) -> Self {
        let names = (0..program.sensors.inputs.len())
            .map(|input| program.sensors.names_of(input, vocabulary))
            .collect();
        Self { program, columns: Columns::default(), names, steps: 0 }
    }

    pub fn memory(&self) -> usize {
        self.columns.memory()
    }

    /// Every record must be one step.
    pub fn run(&mut self, records: &Records) -> Result<(), Fault> {
        let (sensors, no_tallies) = (&self.program.sensors, Tallies::default());
        self.columns.run(&self.program.engine.gates, records.len(), |input, words| {
            words.fill(0);
            if let Some(names) = &self.names[input] {
                return names.iter().try_for_each(|&name| records.mark_column(name, words));
            }
            for at in 0..records.len() {
                let reading =
                    sensors.reading(input, &no_tallies, self.program.timebase, &|field| {
                        records.field(at, field)
                    });
                words[at / 64] |=
                    u64::from(reading.map_err(|error| records.explain(at, error))?) << (at % 64);
            }
            Ok(())
        })
    }

    /// The records of one word at which a violation is wanted in full.
    pub fn wanted(&self, word: usize, records: &Records, sink: &impl Sink) -> u64 {
        let wanted = self.program.watches.iter().filter(|watch| sink.wants(watch.property) > 0);
        wanted.fold(0, |any, watch| any | self.columns.word(!watch.root, word, records.len()))
    }

    pub fn report(&self, at: usize, records: &Records, sink: &mut impl Sink) {
        let step = (self.steps + at) as i64;
        for watch in &self.program.watches {
            if sink.wants(watch.property) > 0 && self.is_true(!watch.root, at, records) {
                sink.report(watch.property, step, step, &|| self.evidence(watch, at, records));
            }
        }
    }

    /// Ends the batch.
    pub fn count(&mut self, records: &Records, sink: &mut impl Sink) {
        for watch in &self.program.watches {
            let words = (0..records.len().div_ceil(64))
                .map(|word| self.columns.word(!watch.root, word, records.len()));
            sink.count(watch.property, words.map(|word| u64::from(word.count_ones())).sum());
        }
        self.steps += records.len();
    }

    fn is_true(&self, wire: Wire, at: usize, records: &Records) -> bool {
        self.columns.word(wire, at / 64, records.len()) >> (at % 64) & 1 == 1
    }

    fn evidence(&self, watch: &Watch, at: usize, records: &Records) -> Evidence {
        let (sensors, fields) = (&self.program.sensors, |field| records.field(at, field));
        let parts = watch
            .shown
            .iter()
            .map(|(name, wire)| (name.to_string(), self.is_true(*wire, at, records).to_string()));
        let quantities = watch.quantities.iter().filter_map(|&each| {
            sensors.show(each, &Tallies::default(), self.program.timebase, &fields)
        });
        Evidence {
            line: records.line(at),
            from_line: records.line(at),
            values: parts.chain(quantities).collect(),
            ..Evidence::default()
        }
    }
}
