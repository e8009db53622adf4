//! A perfect hash from a dozen short names to letters, for vectors that shuffle 16 bytes at a time.
//!
//! Such vectors cannot gather the tokens of a block. So this reads a name at every byte, whether
//! or not a token starts there, and the caller keeps the letters that it wants.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use super::split::separators;
use crate::base::Letter;

const SLOTS: usize = 16;
type Column = [u8; SLOTS];

pub(super) struct NibbleNames<const LONGEST: usize> {
    /// For each position, what the low half of its byte adds to the hash.
    scramblers: [Column; LONGEST],
    /// For each position, that byte of each slot's name.
    bytes: [Column; LONGEST],
    letters: Column,
}

impl<const LONGEST: usize> NibbleNames<LONGEST> {
    const ATTEMPTS: usize = 3000;

    /// `names` are distinct, hold no NUL, and are no longer than `LONGEST`.
    pub fn new(names: &[(&str, Letter)]) -> Option<Self> {
        if names.len() > SLOTS {
            return None;
        }
        let mut random = fastrand::Rng::with_seed(1);
        let mut scramblers = || [(); LONGEST].map(|()| random.u128(..).to_le_bytes());
        (0..Self::ATTEMPTS).find_map(|_| Self::with(names, scramblers()))
    }

    fn with(names: &[(&str, Letter)], scramblers: [Column; LONGEST]) -> Option<Self> {
        let mut table = Self { scramblers, bytes: [[0; SLOTS]; LONGEST], letters: [0; SLOTS] };
        let mut is_taken = [false; SLOTS];
        for &(name, letter) in names {
            let byte = |at: usize| name.as_bytes().get(at).copied().unwrap_or(0);
            let part = |at: usize| scramblers[at][usize::from(byte(at)) % SLOTS] ^ byte(at) >> 4;
            let slot = usize::from((0..LONGEST).fold(0, |hash, at| hash ^ part(at))) % SLOTS;
            if std::mem::replace(&mut is_taken[slot], true) {
                return None;
            }
            table.letters[slot] = letter.0.try_into().ok()?;
            (0..LONGEST).for_each(|at| table.bytes[at][slot] = byte(at));
        }
        Some(table)
    }

    /// The letter of a token that would start at each of the first 64 bytes of `text`.
    #[inline(always)]
    pub fn look_up<S: Simd>(&self, simd: S, text: &[u8]) -> u8x64<S> {
        let zero = u8x64::splat(simd, 0);
        let (mut bytes, mut slots, mut has_ended) = ([zero; LONGEST], zero, zero.simd_eq(1));
        for (at, byte) in bytes.iter_mut().enumerate() {
            let read = u8x64::from_slice(simd, &text[at..at + 64]);
            has_ended |= separators(read);
            *byte = has_ended.select(zero, read);
            slots ^= pick(&self.scramblers[at], *byte) ^ *byte >> 4;
        }
        let mut is_name = has_ended | separators(u8x64::from_slice(simd, &text[LONGEST..][..64]));
        for (column, byte) in self.bytes.iter().zip(bytes) {
            is_name &= pick(column, slots).simd_eq(byte);
        }
        is_name.select(pick(&self.letters, slots), zero)
    }
}

#[inline(always)]
fn pick<S: Simd>(column: &Column, slots: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(slots.simd, column))
        .swizzle_dyn_within_blocks(slots & (SLOTS - 1) as u8)
}
