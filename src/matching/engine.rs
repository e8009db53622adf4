//! The cache that matching shares, the position of one trace in it, and the loop that joins them.

use std::sync::Arc;

use super::counting;
use super::lanes::Lanes;
use super::routing::Routing;
use super::scatter::{Scatter, ShapeEdges};
use super::table::{Row, SPECIAL, State, Table, is_plain};
use super::tuning::Tuning;
use crate::automaton::Automaton;
use crate::base::{Alphabet, Budget, Letter, LetterSet, Limit, Limits, Map, OrderedSet};
use crate::counter::Values;
use crate::flow::{Flow, Opening, Stepper, Term, View, parts_of};

/// More parts than this are never tried as one DFA.
const MOST_JOINED_PARTS: usize = 8;

/// Where one trace has got to. It survives a flush of the cache.
#[derive(Clone, Default)]
pub(super) struct Position {
    /// One for each part, and the blank row for the part past the last.
    pub rows: Vec<Row>,
    /// Meaningful for a part whose state has counters.
    pub values: Vec<Values>,
    /// The parts that are in the blank row.
    pub scattered: Map<usize, Scatter>,
}

#[derive(Clone)]
pub(super) struct Engine {
    pub stepper: Stepper,
    pub table: Table,
    pub routing: Routing,
    pub shape_edges: ShapeEdges,
    pub opening: Opening,
    pub start_rows: Vec<Row>,
    /// The positions of other traces, end to end.
    pub crowd: Position,
    start_terms: Vec<Term>,
    pub tuning: Tuning,
    lanes: Lanes,
    /// The cache is flushed when it passes this size.
    flush_at: usize,
    pub flushes: u64,
    /// The letter of this batch up to which the ends of traces have restarted the clock.
    clocked: usize,
}

impl Engine {
    pub fn new(
        flow: &Flow,
        alphabet: Arc<Alphabet>,
        limits: Limits,
        tuning: Tuning,
    ) -> Result<Self, Limit> {
        let parts = parts_of(flow);
        let mut letters: Vec<LetterSet> =
            parts.iter().map(|part| alphabet.letter_set(&part.events)).collect();
        let mut stepper = Stepper::new(alphabet.clone(), limits);
        stepper.eagerness = tuning.eagerness;
        let mut start_terms = Vec::new();
        if (2..=MOST_JOINED_PARTS).contains(&parts.len()) && !flow.facts().has_closure {
            let whole = stepper.lower(&[flow], View::Traces)?;
            if stepper.has_at_most(whole[0], tuning.most_joined_states)? {
                (start_terms, letters) = (whole, vec![LetterSet::union(&letters)]);
            }
        }
        if start_terms.is_empty() {
            start_terms = stepper
                .lower(&parts.iter().map(|part| &part.flow).collect::<Vec<_>>(), View::Traces)?;
        }
        let mut engine = Self {
            stepper,
            table: Table::new(0),
            routing: Routing::new(&alphabet, &letters),
            shape_edges: ShapeEdges::default(),
            opening: tuning.first_opening,
            tuning,
            start_rows: Vec::new(),
            crowd: Position::default(),
            start_terms,
            lanes: Lanes::default(),
            flush_at: 0,
            flushes: 0,
            clocked: 0,
        };
        engine.flush(&mut []);
        Ok(engine)
    }

    pub fn restart(&self, position: &mut Position) {
        position.rows.clone_from(&self.start_rows);
        position.values.resize(self.start_rows.len(), Values::new());
        position.scattered.clear();
    }

    /// Equal only for equal positions; `None` for one that is not in the table.
    pub fn landmark(&self, position: &Position) -> Option<(u64, Vec<Row>, Vec<Values>)> {
        position
            .scattered
            .is_empty()
            .then(|| (self.flushes, position.rows.clone(), position.values.clone()))
    }

    pub fn restart_clock(&mut self) {
        self.stepper.budget = Budget::new(self.stepper.budget.limits());
    }

    /// Must come before [`Self::run`] is given other letters.
    pub fn begin_batch(&mut self) {
        self.lanes.forget();
        self.clocked = 0;
    }

    /// Takes letters from `at` on, and goes on to the next trace after each one that is accepted.
    /// Stops before a letter that is not allowed, or the end of a trace that is not accepted.
    pub fn run(
        &mut self,
        position: &mut Position,
        letters: &[Letter],
        mut at: usize,
    ) -> (usize, Option<Limit>) {
        let end_of_trace = self.stepper.alphabet.end_of_trace();
        loop {
            at = self.run_on_table(position, letters, at);
            let Some(&letter) = letters.get(at) else { return (at, None) };
            if self.routing.is_direct
                && self.table.cells[position.rows[0] as usize + letter.index()] == SPECIAL
            {
                return (at, None);
            }
            if letters[self.clocked..at].iter().rev().any(|&earlier| earlier == end_of_trace) {
                self.restart_clock();
            }
            self.clocked = at;
            let stepped = if letter == end_of_trace {
                self.end_trace(position)
            } else {
                self.step(position, letter)
            };
            match stepped {
                Ok(true) => at += 1,
                stopped => return (at, stopped.err()),
            }
        }
    }

    fn run_on_table(&mut self, position: &mut Position, letters: &[Letter], at: usize) -> usize {
        let Position { rows, values, .. } = position;
        if !self.routing.is_direct {
            return at + self.run_routed(rows, values, &letters[at..]);
        }
        let row = &mut rows[0];
        let at =
            counting::run(&self.table, row, &mut values[0], self.routing.width(0), letters, at);
        if self.table.about(*row).has_counters {
            at
        } else {
            self.lanes.run(&self.table.cells, row, letters, at)
        }
    }

    /// An event moves only its own parts, so this costs the same for two parts as for thousands.
    fn run_routed(&self, rows: &mut [Row], values: &mut [Values], letters: &[Letter]) -> usize {
        let (cells, routes) = (self.table.cells.as_slice(), self.routing.sole_owners.as_slice());
        for (at, &letter) in letters.iter().enumerate() {
            let route = routes[letter.index()];
            let part = route.part as usize;
            let cell = (rows[part] + route.column) as usize;
            if is_plain(cells[cell]) {
                rows[part] = cells[cell];
            } else if let Some(next) = self.table.follow(cell, &mut values[part]) {
                rows[part] = next;
            } else if !self.move_together(rows, letter) {
                return at;
            }
        }
        letters.len()
    }

    /// Moves the parts that share a letter, if it takes a plain cell in each.
    fn move_together(&self, rows: &mut [Row], letter: Letter) -> bool {
        let owners = self.routing.owners(letter);
        let next = |row: Row, column: u32| self.table.cells[(row + column) as usize];
        let is_known = owners.len() > 1
            && owners.iter().all(|route| is_plain(next(rows[route.part as usize], route.column)));
        for route in owners.iter().filter(|_| is_known) {
            rows[route.part as usize] = next(rows[route.part as usize], route.column);
        }
        is_known
    }

    fn end_trace(&mut self, position: &mut Position) -> Result<bool, Limit> {
        let is_accepted = self.is_accepting(position)?;
        let row = position.rows[0];
        if self.routing.is_direct && !self.table.about(row).has_counters {
            let column = self.stepper.alphabet.end_of_trace().index();
            self.table.cells[row as usize + column] =
                if is_accepted { self.start_rows[0] } else { SPECIAL };
            self.table.cells[column] = self.start_rows[0];
        }
        if is_accepted {
            self.restart(position);
        }
        Ok(is_accepted)
    }

    /// Keeps the cache within its bounds. `positions` are all those still in use.
    pub fn tidy(&mut self, positions: &mut [&mut Position]) {
        self.stepper.outside_memory = self.table.memory() + self.shape_edges.memory();
        let is_full = self.stepper.memory() + self.stepper.outside_memory > self.flush_at;
        if is_full
            || self.table.shape_count
                > self.tuning.most_shapes_before_opening + 16 * self.start_rows.len()
        {
            self.opening = Opening::Above(0);
        }
        if is_full {
            self.flush(positions);
        }
    }

    fn flush(&mut self, positions: &mut [&mut Position]) {
        let mut crowd = std::mem::take(&mut self.crowd);
        let others = positions.iter_mut().map(|position| &mut **position);
        self.flush_all(&mut others.chain([&mut crowd]).collect::<Vec<_>>());
        self.crowd = crowd;
    }

    fn flush_all(&mut self, positions: &mut [&mut Position]) {
        let widest =
            (0..self.routing.part_count()).map(|part| self.routing.width(part)).max().unwrap_or(1);
        let old = std::mem::replace(&mut self.table, Table::new(widest));
        let rows: OrderedSet<Row> =
            positions.iter().flat_map(|position| position.rows.iter().copied()).collect();
        let mut shapes: Vec<Vec<(Term, u32)>> =
            rows.iter().map(|&row| old.state(row).shapes.to_vec()).collect();
        let scattered = positions.iter_mut().flat_map(|position| position.scattered.values_mut());
        let mut roots: Vec<&mut Term> = scattered.flat_map(Scatter::shapes).collect();
        roots.extend(shapes.iter_mut().flatten().map(|(shape, _)| shape));
        self.stepper.retain(&mut roots);
        let mut moved = Map::default();
        for (row, shapes) in rows.into_iter().zip(shapes) {
            let state = State { shapes: shapes.into(), ..*old.state(row) };
            moved.insert(row, if row == old.blank { self.table.blank } else { self.row(state) });
        }
        positions
            .iter_mut()
            .flat_map(|position| &mut position.rows)
            .for_each(|row| *row = moved[row]);
        let starts = self.start_terms.clone().into_iter().enumerate();
        let starts = starts.map(|(part, term)| State {
            part: part as u32,
            shapes: [(term, 0)].into(),
            is_lossy: false,
        });
        self.start_rows = starts.map(|state| self.row(state)).collect();
        self.start_rows.push(self.table.blank);
        self.shape_edges = ShapeEdges::default();
        self.flushes += 1;
        self.lanes.forget();
        self.stepper.outside_memory = self.table.memory();
        let room = self.tuning.cache_size.min(self.stepper.budget.limits().memory / 8);
        // What survived counts twice, so that a large position is not copied at every step.
        let kept = self.stepper.memory() + self.table.memory();
        self.flush_at = if room == 0 { 0 } else { 2 * kept + room };
    }

    pub fn row(&mut self, state: State) -> Row {
        let width = self.routing.width(state.part as usize);
        self.table.row(state, width)
    }
}
