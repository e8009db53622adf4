//! Running one trace over the table in several lanes at once.
//!
//! Each DFA step waits for the load before it, so one trace leaves most of a core idle. Here a
//! window of letters is cut into lanes that run side by side, each from a guessed state, and every
//! state met is written down. The true run then follows: wherever it finds itself in the state
//! that was written down, it skips to the next doubtful place. A wrong guess costs only time.

use super::table::{Row, UNKNOWN, is_plain};
use crate::base::Letter;

const LANES: usize = 8;
/// Not a power of two, so that the lanes fall in different cache sets.
const LANE: usize = 272;
const WINDOW: usize = LANES * LANE;
/// The letters that a lane runs over, before its own, to improve its guess.
const RUN_UP: usize = 8;
/// The most windows to run in one lane after a window whose guesses did not pay.
const LONGEST_REST: usize = 64;

#[derive(Clone)]
pub(super) struct Lanes {
    /// Entry `i` is the cell that letter `start + i` leads to from entry `i - 1`, or is not plain.
    rows: Box<[u32; WINDOW]>,
    start: usize,
    end: usize,
    /// The letters of this window that were skipped.
    skipped: usize,
    rest: usize,
    /// No window starts before this letter.
    resting_until: usize,
}

impl Default for Lanes {
    fn default() -> Self {
        Self {
            rows: Box::new([UNKNOWN; WINDOW]),
            start: 0,
            end: 0,
            skipped: WINDOW,
            rest: 0,
            resting_until: 0,
        }
    }
}

impl Lanes {
    /// Forgets the window, as the letters or the table are about to change.
    pub fn forget(&mut self) {
        (self.start, self.end, self.resting_until) = (0, 0, 0);
    }

    /// Follows plain cells from `at`, and returns where it stopped.
    pub fn run(
        &mut self,
        cells: &[u32],
        row: &mut Row,
        letters: &[Letter],
        mut at: usize,
    ) -> usize {
        let mut current = *row;
        while let Some(letter) = letters.get(at) {
            current = match cells[current as usize + letter.index()] {
                next if is_plain(next) => next,
                _ => break,
            };
            at += 1;
            if at >= self.end {
                match letters[at..].first_chunk().filter(|_| at >= self.resting_until) {
                    Some(window) => self.speculate(cells, current, window, at),
                    None => continue,
                }
            } else if self.rows[at - 1 - self.start] != current {
                continue;
            }
            let ahead = &self.rows[at - self.start..];
            let certain = plain_prefix(ahead);
            current = ahead[..certain].last().copied().unwrap_or(current);
            at += certain;
            self.skipped += certain;
        }
        *row = current;
        at
    }

    #[inline(never)]
    fn speculate(&mut self, cells: &[u32], row: Row, letters: &[Letter; WINDOW], start: usize) {
        self.rest = if self.skipped < WINDOW / 4 { LONGEST_REST.min(2 * self.rest + 1) } else { 0 };
        (self.start, self.end, self.skipped) = (start, start + WINDOW, 0);
        self.resting_until = self.end + self.rest * WINDOW;
        // The mask keeps a lane in the table after it has met a cell that is no row.
        let Some(mask) = cells.len().checked_sub(1) else { return };
        let next = |row: u32, letter: Letter| cells[(row as usize + letter.index()) & mask];
        let mut guesses = [UNKNOWN; LANES];
        for step in 0..RUN_UP {
            for (lane, guess) in guesses.iter_mut().enumerate().skip(1) {
                *guess = next(*guess, letters[lane * LANE - RUN_UP + step]);
            }
        }
        guesses[0] = row;
        let (mut current, rows) = (guesses, &mut *self.rows);
        for step in 0..LANE {
            for (lane, row) in current.iter_mut().enumerate() {
                *row = next(*row, letters[lane * LANE + step]);
                rows[lane * LANE + step] = *row;
            }
        }
        for lane in (1..LANES).filter(|&lane| guesses[lane] != current[lane - 1]) {
            rows[lane * LANE] = UNKNOWN;
        }
    }
}

/// How many of `cells` are plain before the first that is not.
fn plain_prefix(cells: &[u32]) -> usize {
    // The sign bit of `cell - 1 | cell` is set unless the cell is plain; this form vectorises.
    let are_plain = |chunk: &&[u32; 64]| {
        chunk.iter().fold(0, |bits, &cell| bits | cell.wrapping_sub(1) | cell).cast_signed() >= 0
    };
    let whole = 64 * cells.as_chunks().0.iter().take_while(are_plain).count();
    whole + cells[whole..].iter().take_while(|&&cell| is_plain(cell)).count()
}
