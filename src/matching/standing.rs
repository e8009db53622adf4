//! Questions about a position: is it a word, is it a run, and what could come next.

use std::ops::RangeInclusive;

use super::engine::{Engine, Position};
use super::learning::with_bases;
use crate::base::{EventSet, Letter, LetterSet, Limit, OrderedMap};
use crate::flow::Opening;

impl Engine {
    pub fn counters(
        &mut self,
        position: &Position,
    ) -> Result<Vec<(String, RangeInclusive<u64>)>, Limit> {
        let mut counters = Vec::new();
        for part in 0..self.routing.part_count() {
            let (terms, mut own) =
                (self.frontier(position, part)?.terms, OrderedMap::<_, Vec<u64>>::default());
            for &term in &terms {
                let (shape, counts) = self.stepper.split(term, Opening::Above(0))?;
                for (counter, count) in self.stepper.counters_of(shape).into_iter().zip(counts) {
                    own.entry(self.stepper.name_of(counter)).or_default().push(count.value(&[]));
                }
            }
            counters.extend(own.into_iter().filter_map(|(name, values)| {
                let least = if values.len() < terms.len() { 0 } else { *values.iter().min()? };
                Some((name, least..=*values.iter().max().filter(|&&most| most > 0)?))
            }));
        }
        Ok(counters)
    }

    pub fn is_accepting(&mut self, position: &Position) -> Result<bool, Limit> {
        let mut answer = Ok(true);
        for part in 0..self.routing.part_count() {
            let row = position.rows[part];
            match self
                .table
                .about(row)
                .is_accepting
                .map_or_else(|| self.part_accepts(position, part), Ok)
            {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                unknown => answer = unknown,
            }
        }
        answer
    }

    fn part_accepts(&mut self, position: &Position, part: usize) -> Result<bool, Limit> {
        let row = position.rows[part];
        if let Some(scatter) = position.scattered.get(&part) {
            return scatter.is_accepting(&mut self.stepper, &mut self.shape_edges);
        }
        let has_counters = self.table.about(row).has_counters;
        if has_counters && !self.stepper.traits.has_silent_moves {
            for (shape, base) in with_bases(&self.table.state(row).shapes) {
                if self
                    .stepper
                    .shape_finish(shape)?
                    .is_some_and(|guard| guard.holds(&position.values[part][base..]))
                {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        let is_accepting = self.frontier(position, part)?.accepts(&mut self.stepper)?;
        self.table.about_mut(row).is_accepting = (!has_counters).then_some(is_accepting);
        Ok(is_accepting)
    }

    /// Whether the events so far are a run; `None` if that is undecided.
    pub fn is_live(&mut self, position: &Position) -> Option<bool> {
        let mut answer = Some(true);
        for part in (0..self.routing.part_count())
            .filter(|_| self.stepper.traits.has_late_trim)
            .collect::<Vec<_>>()
        {
            match self
                .frontier(position, part)
                .and_then(|frontier| frontier.is_live(&mut self.stepper))
            {
                Ok(true) => {}
                Ok(false) => return Some(false),
                Err(_) => answer = None,
            }
        }
        answer
    }

    /// The events that could come next, with any for which that is undecided.
    pub fn expected(&mut self, position: &mut Position) -> EventSet {
        let alphabet = self.stepper.alphabet.clone();
        let letters: LetterSet =
            alphabet.letters().filter(|&letter| self.may_follow(position, letter)).collect();
        alphabet.event_set(&letters)
    }

    pub fn may_follow(&mut self, position: &mut Position, letter: Letter) -> bool {
        self.tidy(&mut [position]);
        if self.allows(position, letter) == Ok(false) {
            return false;
        }
        if !self.stepper.traits.has_late_trim {
            return true;
        }
        let mut next = position.clone();
        self.step_in_place(&mut next, letter).is_err() || self.is_live(&next) != Some(false)
    }
}
