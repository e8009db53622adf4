//! Running one trace over the table in several lanes at once.
//!
//! Each DFA step waits for the load before it, so one trace leaves most of a core idle. Here a
//! window of letters is cut into lanes that run side by side, each from a guessed state, and every
//! state met is written down. The true run then follows: wherever it finds itself in the state
//! that was written down, it skips to the next doubtful place. A wrong guess costs only time.

use fearless_simd::{Level, dispatch};

use super::table::{Row, UNKNOWN, is_plain};
use crate::base::Letter;

const LANES: usize = 10;
/// Not a power of two, so that the lanes fall in different cache sets.
const LONG_LANE: usize = 272;
/// For what is left of a batch.
const SHORT_LANE: usize = 40;
const WINDOW: usize = LANES * LONG_LANE;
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
    level: Level,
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
            level: Level::new(),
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
                match letters.len() - at {
                    _ if at < self.resting_until => continue,
                    WINDOW.. => self.speculate::<LONG_LANE>(cells, current, letters, at),
                    left if left >= LANES * SHORT_LANE => {
                        self.speculate::<SHORT_LANE>(cells, current, letters, at)
                    }
                    _ => continue,
                }
            } else if self.rows[at - 1 - self.start] != current {
                continue;
            }
            let ahead = &self.rows[at - self.start..self.end - self.start];
            let certain = plain_prefix(self.level, ahead);
            current = ahead[..certain].last().copied().unwrap_or(current);
            at += certain;
            self.skipped += certain;
        }
        *row = current;
        at
    }

    #[inline(never)]
    fn speculate<const LANE: usize>(
        &mut self,
        cells: &[u32],
        row: Row,
        letters: &[Letter],
        start: usize,
    ) {
        let letters = &letters[start..][..LANES * LANE];
        self.rest = if self.skipped < LANES * SHORT_LANE / 2 {
            LONGEST_REST.min(2 * self.rest + 1)
        } else {
            0
        };
        (self.start, self.end, self.skipped) = (start, start + letters.len(), 0);
        self.resting_until = self.end + self.rest * WINDOW;
        // The mask keeps a lane in the table after it has met a cell that is no row.
        let mask = (cells.len() - 1) as u32;
        let cells = &cells[..=mask as usize];
        let next = |row: u32, letter: Letter| cells[(row.wrapping_add(letter.0) & mask) as usize];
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
fn plain_prefix(level: Level, cells: &[u32]) -> usize {
    let whole = 64 * dispatch!(level, _ => plain_chunks(cells.as_chunks().0));
    whole + cells[whole..].iter().take_while(|&&cell| is_plain(cell)).count()
}

#[inline(always)]
fn plain_chunks(chunks: &[[u32; 64]]) -> usize {
    for (index, chunk) in chunks.iter().enumerate() {
        let mut least = i32::MAX;
        for cell in chunk {
            least = least.min(cell.cast_signed());
        }
        if least <= 0 {
            return index;
        }
    }
    chunks.len()
}
