//! A batch of a log, read as steps.

use super::reading::misread;
use super::sensors::{Misread, Vocabulary};
use super::value::{Cell, MISSING};
use crate::base::{Alphabet, AlphabetBuilder, Letter};
use crate::log::{Batch, Key, Need, Wanted};
use crate::spec::Property;

/// A line, and what is wrong on it.
pub(super) type Fault = (u64, String);

impl Vocabulary {
    /// The fields, and then the names.
    pub fn wanted(&self, properties: &[Property]) -> Vec<Wanted> {
        let fields =
            self.fields.iter().map(|name| Wanted { name: name.clone(), need: Need::Field });
        let names = self.names.iter().map(|name| {
            let is_event = properties.iter().any(|each| each.context.events.contains(name));
            Wanted {
                name: name.as_str().into(),
                need: if is_event { Need::Event } else { Need::FieldOrEvent },
            }
        });
        fields.chain(names).collect()
    }

    /// Each name's letter is one more than its number.
    pub fn alphabet(&self) -> Alphabet {
        let mut builder = AlphabetBuilder::default();
        self.names.iter().for_each(|name| builder.distinguish(std::slice::from_ref(name)));
        builder.build()
    }
}

pub(super) struct Records<'a> {
    pub batch: &'a Batch,
    pub vocabulary: &'a Vocabulary,
}

impl<'a> Records<'a> {
    pub fn len(&self) -> usize {
        self.batch.records.len()
    }

    pub fn line(&self, at: usize) -> u64 {
        self.batch.first_line + self.batch.records[at].line
    }

    /// The place among the cells of a name that may be a field.
    pub fn place_of_name(&self, name: usize) -> Option<usize> {
        self.batch.shape.places[self.vocabulary.fields.len() + name]
    }

    #[inline]
    pub fn column(&self, place: usize) -> impl Iterator<Item = &'a Key> {
        self.batch.cells.iter().skip(place).step_by(self.batch.shape.width)
    }

    #[inline]
    fn cell(&self, at: usize, place: Option<usize>) -> Cell<'a> {
        match place.map(|place| &self.batch.cells[at * self.batch.shape.width + place]) {
            None => MISSING,
            Some(&cell) if cell == Key::TRUE || cell == Key::FALSE => Cell::Flag(cell == Key::TRUE),
            Some(cell) => Cell::Text(cell.bytes(&self.batch.text)),
        }
    }

    #[inline]
    pub fn field(&self, at: usize, field: usize) -> Cell<'a> {
        self.cell(at, self.batch.shape.places[field])
    }

    pub fn time(&self, at: usize) -> Option<String> {
        match self.cell(at, *self.batch.shape.places.last()?) {
            Cell::Text(text @ [_, ..]) => Some(String::from_utf8_lossy(text).into()),
            _ => None,
        }
    }

    /// The name that is the record's event.
    #[inline]
    pub fn event(&self, at: usize) -> Option<usize> {
        self.batch.records[at].letter.index().checked_sub(1)
    }

    /// Beside events, a field that is no Boolean only happens to have the name of one.
    #[inline]
    pub fn is_set(&self, at: usize, name: usize, place: usize) -> Result<bool, Fault> {
        let cell = self.cell(at, Some(place));
        match cell.flag() {
            Err(_) if !self.batch.shape.has_events => Err((
                self.line(at),
                misread(self.vocabulary.names[name].as_str(), cell, "true or false"),
            )),
            flag => Ok(matches!(flag, Ok(Some(true)))),
        }
    }

    /// Sets the bits of the records in which a name is true.
    pub fn mark_column(&self, name: usize, words: &mut [u64]) -> Result<(), Fault> {
        if self.batch.shape.has_events {
            for (word, records) in words.iter_mut().zip(self.batch.records.chunks(64)) {
                *word |= records.iter().rfold(0, |bits, record| {
                    2 * bits + u64::from(record.letter == Letter(name as u32 + 1))
                });
            }
        }
        let (Some(place), width) = (self.place_of_name(name), self.batch.shape.width) else {
            return Ok(());
        };
        for (number, (word, cells)) in
            words.iter_mut().zip(self.batch.cells.chunks(64 * width)).enumerate()
        {
            let (mut bits, mut is_plain) = (0, true);
            for cell in cells.chunks_exact(width).rev().map(|cells| cells[place]) {
                bits = 2 * bits + u64::from(cell == Key::TRUE);
                is_plain &= (cell == Key::TRUE) | (cell == Key::FALSE) | (cell == Key::EMPTY);
            }
            for bit in (0..cells.len() / width).take_while(|_| !is_plain) {
                bits |= u64::from(self.is_set(64 * number + bit, name, place)?) << bit;
            }
            *word |= bits;
        }
        Ok(())
    }

    pub fn explain(&self, at: usize, error: Misread) -> Fault {
        (self.line(at), self.vocabulary.explain(error, |field| self.field(at, field)))
    }
}
