//! A path of a model, replayed step by step and shown as a table.

use super::Question;
use crate::action::{Block, Values};
use crate::automaton::{Lasso, Marked, Nfa, State};
use crate::base::{Budget, Event, Limit, Word};
use crate::logic::{Breaking, read_bits};
use crate::prove::decision::{Fault, Witness};
use crate::prove::lassos::tighten;
use crate::prove::timeline::{MOST_AT_EACH_END, Moment, Timeline};

pub(super) struct Path {
    pub stem: Vec<Block>,
    /// The states that then come for ever.
    pub cycle: Vec<Values>,
    pub is_shortest: bool,
}

impl Path {
    /// The start of the lasso comes before the first state.
    pub fn of(lasso: &Lasso<Marked>, values: impl Fn(State) -> Values) -> Self {
        let [stem, cycle] = [&lasso.stem, &lasso.cycle]
            .map(|edges| edges.iter().map(|edge| values(edge.1)).collect());
        Self::new(stem, cycle)
    }

    pub fn new(mut states: Vec<Values>, mut cycle: Vec<Values>) -> Self {
        tighten(&mut states, &mut cycle);
        // The loop is shown as the steps that lead back to the last state of the stem.
        states.extend(cycle.first().cloned());
        let turn = cycle.len().min(1);
        cycle.rotate_left(turn);
        Self { stem: vec![Block { states, skipped: 0 }], is_shortest: cycle.is_empty(), cycle }
    }
}

impl Question<'_> {
    /// The path as a witness, unless the opposite formula has it too.
    pub(super) fn refuted_by(&self, path: Path, budget: &mut Budget) -> Result<Witness, Limit> {
        let states = || path.stem.iter().flat_map(|block| &block.states);
        let letter = |values: &Values| self.model.letter(&self.propositions, values);
        let (stem, cycle) = (
            states().map(letter).collect::<Result<Vec<_>, _>>()?,
            path.cycle.iter().map(letter).collect::<Result<Vec<_>, _>>()?,
        );
        let (mut word, opposite) = (
            Nfa::of_lasso(&stem, &cycle),
            Breaking::new(&self.formula.clone().negated(), read_bits, budget)?,
        );
        let is_short = path.stem.iter().all(|block| block.skipped == 0);
        if is_short && word.meets(opposite, budget)? {
            return Err(Limit::Replay);
        }
        word.finals = Default::default();
        let needs_the_end = cycle.is_empty()
            && is_short
            && !word.meets(Breaking::new(&self.formula, read_bits, budget)?, budget)?;
        if needs_the_end
            && !states().last().map_or(Ok(false), |last| self.model.is_stuck(last, budget))?
        {
            return Err(Limit::Replay);
        }
        self.replayed(
            path,
            if needs_the_end { Fault::FalseOfDeadEnd } else { Fault::FalseOfPath },
            budget,
        )
    }

    /// Each step is put to the actions again, with both its ends known.
    pub(super) fn replayed(
        &self,
        Path { mut stem, cycle, is_shortest }: Path,
        fault: Fault,
        budget: &mut Budget,
    ) -> Result<Witness, Limit> {
        let (model, has_cycle, last_of_stem) = (self.model, !cycle.is_empty(), stem.len());
        stem.push(Block { states: cycle, skipped: 0 });
        let (mut words, mut number) = ([Word::default(), Word::default()], 0u64);
        let mut rows: Vec<(u64, Event, &Values, bool)> = Vec::new();
        let (mut before, mut after_a_gap): (Option<&Values>, _) = (None, false);
        for (at, Block { states, skipped }) in stem.iter().enumerate() {
            let (mut events, repeats) = (Vec::new(), at == last_of_stem);
            for values in states {
                let event = match rows
                    .len()
                    .checked_sub(states.len())
                    .filter(|_| std::mem::take(&mut after_a_gap))
                {
                    // The rounds that are left out make the same steps as those on both sides.
                    Some(same) => Some(rows[same].1.clone()),
                    None => model.step_between(before.map(|before| &**before), values, budget)?,
                };
                let event = event.ok_or(Limit::Replay)?;
                events.extend(before.replace(values).map(|_| event.clone()));
                rows.push((number, event, values, repeats));
                number = number.saturating_add(1);
            }
            words[usize::from(repeats)].push(&events, 1 + skipped);
            (number, after_a_gap) =
                (number.saturating_add(skipped.saturating_mul(states.len() as u64)), *skipped > 0);
        }
        if rows.len() > 2 * MOST_AT_EACH_END {
            rows.drain(MOST_AT_EACH_END..rows.len() - MOST_AT_EACH_END);
        }
        let moments = rows.into_iter().map(|(number, event, values, repeats)| Moment {
            number: Some(number),
            step: if number == 0 { String::new() } else { event.as_str().into() },
            values: model
                .variables
                .iter()
                .zip(values)
                .map(|(variable, &value)| variable.show(value.into()))
                .collect(),
            repeats,
        });
        let timeline = Timeline {
            columns: model.variables.iter().map(|variable| variable.name.clone()).collect(),
            moments: moments.collect(),
        };
        let [word, cycle] = words;
        Ok(Witness {
            word,
            cycle: has_cycle.then_some(cycle),
            fault,
            is_shortest,
            timeline: Some(timeline),
        })
    }
}
