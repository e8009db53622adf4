//! Running over the table while counters change.

use super::table::{Row, SPECIAL, Table, UNKNOWN};
use crate::base::Letter;
use crate::counter::{Count, Guard};

/// A step that tests at most one counter and adds to at most two, in place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Quick {
    tested: u32,
    low: u64,
    span: u64,
    changes: [(u32, i8); 2],
}

impl Quick {
    /// `None` if the step does more than that to a state with this many counters.
    pub fn new(guard: &Guard, update: &[Count], counters: usize) -> Option<Self> {
        let (tested, low, high) = match *guard.tests() {
            [] => (0, 0, u64::MAX),
            [test] => (test.counter, test.low, test.high),
            _ => return None,
        };
        let mut changes = [(0, 0); 2];
        let mut free = changes.iter_mut();
        for (own, &count) in update.iter().enumerate() {
            match count {
                Count::Counter { index, offset: 0 } if index as usize == own => {}
                Count::Counter { index, offset } if index as usize == own => {
                    *free.next()? = (index, offset)
                }
                _ => return None,
            }
        }
        (update.len() == counters && counters > 0).then_some(Self {
            tested,
            low,
            span: high - low,
            changes,
        })
    }

    #[inline(always)]
    pub fn apply(&self, values: &mut [u64]) -> bool {
        let holds = values[self.tested as usize].wrapping_sub(self.low) <= self.span;
        if holds {
            self.add_to(values, 1);
        }
        holds
    }

    #[inline(always)]
    pub fn add_to(&self, values: &mut [u64], times: u64) {
        for (counter, step) in self.changes {
            let value = &mut values[counter as usize];
            *value = value.wrapping_add(times.wrapping_mul(i64::from(step).cast_unsigned()));
        }
    }

    /// How far the tested counter can fall, and rise, with the test still true.
    fn slack(&self, values: &[u64]) -> Option<(u64, u64)> {
        let above_low = values[self.tested as usize].checked_sub(self.low)?;
        let fall = if self.low == 0 { u64::MAX } else { above_low };
        Some((fall, self.span.checked_sub(above_low)?))
    }
}

/// The letters that [`drift`] takes at once.
const BLOCK: usize = 1024;
/// A drift has 12 bits for each counter, and the rest to count the letters that do not loop.
const FIELD_BITS: usize = 12;
const MOST_DRIFTING: usize = 4;
const LEAVES: u64 = 1 << (FIELD_BITS * MOST_DRIFTING);
const WIDEST_DRIFT: usize = 64;

/// Follows plain and quick cells from `at` while there are counters, and returns where it stopped.
pub(super) fn run(
    table: &Table,
    row: &mut Row,
    values: &mut [u64],
    width: usize,
    letters: &[Letter],
    mut at: usize,
) -> usize {
    while at < letters.len() && table.about(*row).has_counters {
        let block = &letters[at..letters.len().min(at + BLOCK)];
        // A few steps first, so that a state which is soon left does not pay for a drift.
        let (first, rest) = block.split_at(block.len().min(16));
        let mut taken = walk(table, row, values, first);
        if taken == first.len() {
            taken += if drift(table, *row, values, width, rest) {
                rest.len()
            } else {
                walk(table, row, values, rest)
            };
        }
        at += taken;
        if taken < block.len() {
            break;
        }
    }
    at
}

fn walk(table: &Table, row: &mut Row, values: &mut [u64], letters: &[Letter]) -> usize {
    let mut current = *row;
    let stop = letters.iter().position(|letter| {
        table.follow(current as usize + letter.index(), values).map(|next| current = next).is_none()
    });
    *row = current;
    stop.unwrap_or(letters.len())
}

/// Takes a whole block as one sum, if each of its letters loops on this state and no counter is
/// near enough to a bound to meet it. Order cannot matter then, so no step waits for the last.
fn drift(table: &Table, row: Row, values: &mut [u64], width: usize, block: &[Letter]) -> bool {
    if values.len() > MOST_DRIFTING || width > WIDEST_DRIFT || block.len() < 2 * width {
        return false;
    }
    // Each field holds its change plus one, so that it never borrows from the next.
    let unchanged: u64 = (0..MOST_DRIFTING).map(|field| 1 << (FIELD_BITS * field)).sum();
    let mut drifts = [LEAVES; WIDEST_DRIFT];
    for (cell, drift) in (row as usize..).zip(&mut drifts[..width]) {
        let next = table.cells[cell];
        if next == row && next != UNKNOWN {
            *drift = unchanged;
        } else if next == SPECIAL | row {
            let quick = table.quick(cell);
            if quick.slack(values).is_some_and(|(fall, rise)| fall.min(rise) >= BLOCK as u64) {
                let changes = quick
                    .changes
                    .map(|(counter, step)| i64::from(step) << (FIELD_BITS * counter as usize));
                *drift = unchanged.wrapping_add_signed(changes[0] + changes[1]);
            }
        }
    }
    let sum = |letters: &[Letter]| {
        letters.iter().map(|letter| drifts[letter.index() % WIDEST_DRIFT]).sum::<u64>()
    };
    let (first, rest) = block.split_at(block.len().min(8));
    let total =
        Some(sum(first)).filter(|&total| total < LEAVES).map_or(LEAVES, |total| total + sum(rest));
    if total >= LEAVES {
        return false;
    }
    for (field, value) in values.iter_mut().enumerate() {
        let raised = total >> (FIELD_BITS * field) & ((1 << FIELD_BITS) - 1);
        *value = value.wrapping_add(raised).wrapping_sub(block.len() as u64);
    }
    true
}
