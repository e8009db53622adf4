//! A perfect hash from a few short names to letters that fits in vector registers.
//!
//! It works on all the tokens of a block at once, one byte position at a time: a Pearson hash
//! picks a slot for each token, and the slot's name is then compared with it.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::base::Letter;

const SLOTS: usize = 128;
type Column = [u8; SLOTS];

pub(super) struct SlicedNames<const LONGEST: usize> {
    scrambler: Column,
    /// For each position, that byte of each slot's name.
    bytes: [Column; LONGEST],
    letters: Column,
}

impl<const LONGEST: usize> SlicedNames<LONGEST> {
    /// With more, the search for a hash would take too long.
    const MOST_NAMES: usize = 40;
    const ATTEMPTS: usize = 3000;

    /// `names` are distinct, hold no NUL, and are no longer than `LONGEST`.
    pub fn new(names: &[(&str, Letter)]) -> Option<Self> {
        if names.len() > Self::MOST_NAMES {
            return None;
        }
        let byte = |name: &str, at: usize| name.as_bytes().get(at).copied().unwrap_or(0);
        let mut scrambler: Column = std::array::from_fn(|slot| slot as u8);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..Self::ATTEMPTS {
            random.shuffle(&mut scrambler);
            let slot = |name| {
                (1..LONGEST).fold(byte(name, 0), |hash, at| {
                    scrambler[usize::from(hash) % SLOTS] ^ byte(name, at)
                })
            };
            let slot = |name| usize::from(slot(name)) % SLOTS;
            let mut is_taken = [false; SLOTS];
            if names.iter().all(|(name, _)| !std::mem::replace(&mut is_taken[slot(name)], true)) {
                let mut table =
                    Self { scrambler, bytes: [[0; SLOTS]; LONGEST], letters: [0; SLOTS] };
                for &(name, letter) in names {
                    table.letters[slot(name)] = letter.0.try_into().ok()?;
                    (0..LONGEST).for_each(|at| table.bytes[at][slot(name)] = byte(name, at));
                }
                return Some(table);
            }
        }
        None
    }

    /// The letter of the token at each of `starts` in `text`, whose separators are zero.
    #[inline(always)]
    pub fn look_up<S: Simd>(&self, simd: S, text: [u8x64<S>; 2], starts: u8x64<S>) -> u8x64<S> {
        let zero = u8x64::splat(simd, 0);
        let mut bytes = [text[0].swizzle_dyn(starts); LONGEST];
        let (mut slots, mut has_ended) = (bytes[0], bytes[0].simd_eq(0));
        for (at, byte) in (1..).zip(&mut bytes[1..]) {
            *byte = has_ended.select(zero, text[0].concat_swizzle_dyn(text[1], starts + at));
            (slots, has_ended) = (pick(&self.scrambler, slots) ^ *byte, byte.simd_eq(0));
        }
        let mut difference =
            has_ended.select(zero, text[0].concat_swizzle_dyn(text[1], starts + LONGEST as u8));
        for (column, byte) in self.bytes.iter().zip(bytes) {
            difference |= pick(column, slots) ^ byte;
        }
        difference.simd_eq(0).select(pick(&self.letters, slots), zero)
    }
}

#[inline(always)]
pub(super) fn pick<S: Simd>(column: &Column, slots: u8x64<S>) -> u8x64<S> {
    let (low, high) = (
        u8x64::from_slice(slots.simd, &column[..64]),
        u8x64::from_slice(slots.simd, &column[64..]),
    );
    low.concat_swizzle_dyn(high, slots & (SLOTS - 1) as u8)
}
