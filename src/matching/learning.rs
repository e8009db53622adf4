//! One step that the table could not take, and what the table learns from it.

use std::sync::Arc;

use super::concrete::Frontier;
use super::counting::Quick;
use super::engine::{Engine, Position};
use super::routing::Route;
use super::scatter::{MOST_SOLID_COUNTERS, Scatter};
use super::table::{Case, Effect, Row, SPECIAL, State, is_plain};
use crate::automaton::On;
use crate::base::{Letter, Limit};
use crate::counter::{Count, Guard, Update, apply};
use crate::flow::{Opening, Term};

impl Engine {
    /// Takes an event, or leaves the position as it is and returns false.
    pub fn step(&mut self, position: &mut Position, letter: Letter) -> Result<bool, Limit> {
        self.tidy(&mut [position]);
        self.step_in_place(position, letter)
    }

    /// As [`Self::step`], but it never flushes, so other positions stay good.
    pub fn step_in_place(
        &mut self,
        position: &mut Position,
        letter: Letter,
    ) -> Result<bool, Limit> {
        let owners = self.routing.owners(letter).clone();
        if owners.len() != 1 && !self.allows(position, letter)? {
            return Ok(false);
        }
        for route in owners {
            if !self.step_part(position, route, letter)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn allows(&mut self, position: &Position, letter: Letter) -> Result<bool, Limit> {
        let owners = self.routing.owners(letter).clone();
        for &route in &owners {
            let is_allowed = match self.case(position, route, letter)?.effect {
                Effect::Reject => false,
                Effect::Go(..) => true,
                Effect::Scatter => self.scatter(position, route.part as usize)?.step(
                    &mut self.stepper,
                    &mut self.shape_edges,
                    letter,
                )?,
            };
            if !is_allowed {
                return Ok(false);
            }
        }
        Ok(!owners.is_empty())
    }

    fn step_part(
        &mut self,
        position: &mut Position,
        route: Route,
        letter: Letter,
    ) -> Result<bool, Limit> {
        let part = route.part as usize;
        match self.case(position, route, letter)?.effect {
            Effect::Reject => return Ok(false),
            Effect::Go(row, update) => {
                (position.rows[part], position.values[part]) =
                    (row, apply(&update, &position.values[part]));
            }
            Effect::Scatter => {
                let mut scatter = position
                    .scattered
                    .remove(&part)
                    .map_or_else(|| self.scatter(position, part), Ok)?;
                let is_allowed = scatter.step(&mut self.stepper, &mut self.shape_edges, letter)?;
                self.settle(position, part, scatter);
                return Ok(is_allowed);
            }
        }
        Ok(true)
    }

    /// Puts a part back in the table if it fits there.
    fn settle(&mut self, position: &mut Position, part: usize, scatter: Scatter) {
        let Some(mut points) = scatter.gathered() else {
            position.rows[part] = self.table.blank;
            position.scattered.insert(part, scatter);
            return;
        };
        points.sort_unstable();
        let shapes = points.iter().map(|(shape, values)| (*shape, values.len() as u32)).collect();
        position.rows[part] =
            self.row(State { part: part as u32, shapes, is_lossy: scatter.is_lossy });
        position.values[part] = points.into_iter().flat_map(|(_, values)| values).collect();
    }

    fn scatter(&mut self, position: &Position, part: usize) -> Result<Scatter, Limit> {
        match position.scattered.get(&part) {
            Some(scatter) => Ok(scatter.clone()),
            None => self.frontier(position, part).and_then(|frontier| {
                Scatter::new(&mut self.stepper, frontier, self.tuning.most_segments)
            }),
        }
    }

    pub fn frontier(&mut self, position: &Position, part: usize) -> Result<Frontier, Limit> {
        if let Some(scatter) = position.scattered.get(&part) {
            return scatter.frontier(&mut self.stepper);
        }
        let state = self.table.state(position.rows[part]);
        let terms = with_bases(&state.shapes)
            .map(|(shape, base)| self.stepper.fill(shape, &position.values[part][base..]));
        Ok(Frontier { terms: terms.collect::<Result<_, _>>()?, is_lossy: state.is_lossy })
    }

    /// What a letter does to a part, and the guard within which it does the same.
    pub fn case(
        &mut self,
        position: &Position,
        route: Route,
        letter: Letter,
    ) -> Result<Case, Limit> {
        let always = |effect| Ok(Case { guard: Guard::default(), effect });
        let part = route.part as usize;
        let row = position.rows[part];
        if row == self.table.blank {
            return always(Effect::Scatter);
        }
        let values =
            if self.table.about(row).has_counters { position.values[part].as_slice() } else { &[] };
        match self.table.cells[(row + route.column) as usize] {
            SPECIAL => return always(Effect::Reject),
            next if is_plain(next) => {
                let counters = if self.table.about(next).has_counters { values.len() } else { 0 };
                return always(Effect::Go(next, (0..counters).map(Count::counter).collect()));
            }
            _ => {}
        }
        let known = self
            .table
            .cases
            .get(&(row, letter))
            .and_then(|cases| cases.iter().find(|case| case.guard.holds(values)));
        let (case, is_new) = match known {
            Some(case) => (case.clone(), false),
            None => (self.work_out(position, part, letter)?, true),
        };
        let is_whole_cell =
            self.routing.is_dense(part) && self.fill_cell(row, route.column, &case, values.len());
        if is_new && !is_whole_cell {
            self.table.add_case(row, letter, case.clone());
        }
        Ok(case)
    }

    /// Puts a case in its cell as far as it fits. True if the cell then needs no cases.
    fn fill_cell(&mut self, row: Row, column: u32, case: &Case, counters: usize) -> bool {
        let cell = (row + column) as usize;
        let is_unconditional = case.guard.tests().is_empty();
        self.table.cells[cell] = match &case.effect {
            Effect::Reject if is_unconditional => SPECIAL,
            Effect::Go(next, update)
                if is_unconditional
                    && (update.is_empty()
                        || update.iter().copied().eq((0..counters).map(Count::counter))) =>
            {
                if self.routing.is_direct {
                    self.table.cells[column as usize] = *next;
                }
                *next
            }
            Effect::Go(next, update) => {
                if let Some(quick) = Quick::new(&case.guard, update, counters) {
                    self.table.set_quick(cell, *next, quick);
                }
                return false;
            }
            _ => return false,
        };
        true
    }

    /// What a letter does with the values in hand, and with all others that pass the same tests.
    fn work_out(
        &mut self,
        position: &Position,
        part: usize,
        letter: Letter,
    ) -> Result<Case, Limit> {
        let row = position.rows[part];
        let mut state = self.table.state(row).clone();
        let mut guard = Guard::default();
        let mut images: Vec<(Term, Update)> = Vec::new();
        if self.table.about(row).has_counters {
            let values = &position.values[part];
            let mut needs_terms = state.is_lossy;
            for (shape, base) in with_bases(&state.shapes) {
                for on in [On::Silent, On::Event(letter)] {
                    let edges = self.stepper.shape_edges(shape, on, self.opening)?;
                    for edge in edges
                        .into_iter()
                        .map(|edge| edge.rebased(base))
                        .filter(|edge| guard.decide(&edge.guard, values))
                    {
                        needs_terms |= on == On::Silent;
                        images.push((edge.target, edge.update));
                    }
                }
            }
            if needs_terms {
                return Ok(Case { guard, effect: Effect::Scatter });
            }
        } else {
            let next = self.frontier(position, part)?.after(&mut self.stepper, letter)?;
            state.is_lossy = next.is_lossy;
            let is_wide = next.terms.len() > self.tuning.most_plain_terms
                && self.stepper.traits.has_closure
                && self.stepper.split(next.terms[0], Opening::Above(0))?.1.len()
                    <= MOST_SOLID_COUNTERS;
            let opening = if is_wide { Opening::Above(0) } else { self.opening };
            images = next
                .terms
                .into_iter()
                .map(|term| self.stepper.split(term, opening))
                .collect::<Result<_, _>>()?;
        }
        images.sort_unstable();
        images.dedup();
        let effect = if images.is_empty() {
            Effect::Reject
        } else if images.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            Effect::Scatter
        } else {
            let shapes: Arc<[_]> =
                images.iter().map(|(shape, update)| (*shape, update.len() as u32)).collect();
            Effect::Go(
                self.row(State { shapes, ..state }),
                images.into_iter().flat_map(|(_, update)| update).collect(),
            )
        };
        Ok(Case { guard, effect })
    }
}

/// Each shape, with the number of its first counter.
pub(super) fn with_bases(shapes: &[(Term, u32)]) -> impl Iterator<Item = (Term, usize)> {
    shapes.iter().scan(0, |base, &(shape, counters)| {
        Some((shape, std::mem::replace(base, *base + counters as usize)))
    })
}
