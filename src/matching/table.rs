//! The DFA that matching builds as it goes.
//!
//! A state is a set of shapes, and a row of cells in one flat array. Its counters are those of its
//! shapes, end to end. A cell holds the next row where a letter leads there whatever the counters
//! are and leaves them alone; anything else is a [`Case`], of which the cell may name the latest.

use std::sync::Arc;

use smallvec::SmallVec;

use super::counting::Quick;
use crate::base::{Id, Interner, Letter, Map};
use crate::counter::{Guard, Update};
use crate::flow::Term;

/// The offset of a state's first cell.
pub(super) type Row = u32;

/// A cell that is yet to be filled. As a row, it guesses where each letter leads.
pub(super) const UNKNOWN: u32 = 0;
/// With a row, a cell whose [`Quick`] step leads there. Alone, a letter that is never allowed.
pub(super) const SPECIAL: u32 = 1 << 31;

#[inline(always)]
pub(super) fn is_plain(cell: u32) -> bool {
    cell.cast_signed() > 0
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub part: u32,
    /// Sorted, each with its number of counters.
    pub shapes: Arc<[(Term, u32)]>,
    pub is_lossy: bool,
}

#[derive(Clone)]
pub(super) struct Case {
    pub guard: Guard,
    pub effect: Effect,
}

#[derive(Clone)]
pub(super) enum Effect {
    Reject,
    Go(Row, Update),
    /// Two sets of values could meet in one shape, or a silent move is open.
    Scatter,
}

#[derive(Clone, Copy)]
pub(super) struct About {
    row: Row,
    pub has_counters: bool,
    /// Known only for a state with no counters.
    pub is_accepting: Option<bool>,
}

#[derive(Clone)]
pub(super) struct Table {
    /// Its length is a power of two. The cell before a row holds the number of its state.
    pub cells: Vec<u32>,
    /// Beside each special cell, an index into `quicks`.
    pub quick_indices: Vec<u32>,
    pub quicks: Interner<Quick>,
    pub cases: Map<(Row, Letter), SmallVec<[Case; 1]>>,
    /// A row that stays unknown, for a part that is not in any state of the table.
    pub blank: Row,
    /// The shapes of all the states together.
    pub shape_count: usize,
    used: usize,
    states: Interner<State>,
    about: Vec<About>,
    heap_bytes: usize,
}

impl Table {
    pub fn new(widest_row: usize) -> Self {
        let used = 2 * widest_row + 1;
        let blank = widest_row as Row + 1;
        Self {
            cells: vec![UNKNOWN; used.next_power_of_two()],
            quick_indices: Vec::new(),
            quicks: Interner::default(),
            cases: Map::default(),
            blank,
            shape_count: 0,
            used,
            // The blank row has the number 0, which no real state may take.
            states: Interner::starting_with([State {
                part: u32::MAX,
                shapes: Arc::new([]),
                is_lossy: false,
            }]),
            about: vec![About { row: blank, has_counters: true, is_accepting: None }],
            heap_bytes: 0,
        }
    }

    pub fn row(&mut self, state: State, width: usize) -> Row {
        let has_counters = state.shapes.iter().any(|&(_, counters)| counters > 0);
        let shapes = state.shapes.len();
        let number = self.states.intern(state).index();
        if number == self.about.len() {
            let header = self.used;
            self.used += 1 + width;
            self.cells.resize(self.used.next_power_of_two(), UNKNOWN);
            self.cells[header] = number as u32;
            self.about.push(About { row: header as Row + 1, has_counters, is_accepting: None });
            self.heap_bytes += 48 + shapes * size_of::<(Term, u32)>();
            self.shape_count += shapes;
        }
        self.about[number].row
    }

    fn number(&self, row: Row) -> usize {
        self.cells[row as usize - 1] as usize
    }

    pub fn state(&self, row: Row) -> &State {
        &self.states[Id::at(self.number(row))]
    }

    pub fn about(&self, row: Row) -> About {
        self.about[self.number(row)]
    }

    pub fn about_mut(&mut self, row: Row) -> &mut About {
        let number = self.number(row);
        &mut self.about[number]
    }

    pub fn add_case(&mut self, row: Row, letter: Letter, case: Case) {
        self.heap_bytes += 2 * size_of::<Case>() + size_of_val(case.guard.tests());
        if let Effect::Go(_, update) = &case.effect {
            self.heap_bytes += size_of_val(update.as_slice());
        }
        self.cases.entry((row, letter)).or_default().push(case);
    }

    pub fn set_quick(&mut self, cell: usize, target: Row, quick: Quick) {
        self.quick_indices.resize(self.cells.len(), 0);
        self.quick_indices[cell] = self.quicks.intern(quick).index() as u32;
        self.cells[cell] = SPECIAL | target;
    }

    /// The step that a special cell other than a bare [`SPECIAL`] stands for.
    #[inline(always)]
    pub fn quick(&self, cell: usize) -> &Quick {
        &self.quicks[Id::at(self.quick_indices[cell] as usize)]
    }

    /// Where a cell leads with these counters, which it then updates; `None` if it does not say.
    #[inline(always)]
    pub fn follow(&self, cell: usize, values: &mut [u64]) -> Option<Row> {
        match self.cells[cell] {
            next if is_plain(next) => Some(next),
            UNKNOWN | SPECIAL => None,
            next => self.quick(cell).apply(values).then_some(next & !SPECIAL),
        }
    }

    pub fn memory(&self) -> usize {
        4 * (self.cells.len() + self.quick_indices.len()) + self.states.memory() + self.heap_bytes
    }
}
