//! A perfect hash from short event names to letters, with no branch in a look-up.
//!
//! A name is `WORDS` machine words, padded with zeros. Its hash picks a bucket, and the bucket's
//! displacement, chosen so that no two names collide, picks the slot ("hash and displace":
//! Belazzougui, Botelho and Dietzfelbinger, ESA 2009). A few hundred names need no displacements,
//! since some multiplier spreads them over a table that is still small.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use crate::base::Letter;

pub(super) type Key<const WORDS: usize> = [u64; WORDS];

/// The most bytes of slots that a table may take to do without displacements.
const LARGEST_SPARSE_TABLE: usize = 2 << 20;
const ATTEMPTS: u64 = 200;

#[derive(Clone, Copy)]
struct Slot<const WORDS: usize> {
    key: Key<WORDS>,
    letter: Letter,
}

pub(super) struct NameTable<const WORDS: usize> {
    multipliers: [u64; WORDS],
    /// As many as there are slots, or none.
    displacements: Vec<u32>,
    /// A power of two of them.
    slots: Vec<Slot<WORDS>>,
}

impl<const WORDS: usize> NameTable<WORDS> {
    /// The last byte of a name's key is zero, so no longer text can be taken for it.
    pub const LONGEST_NAME: usize = 8 * WORDS - 1;
    const VACANT: Slot<WORDS> = Slot { key: [0; WORDS], letter: Letter::OTHER };

    /// `names` are distinct, hold no NUL, and are no longer than [`Self::LONGEST_NAME`].
    pub fn new(names: &[(&str, Letter)]) -> Option<Self> {
        let key_of = |name: &str| {
            let mut key = [0; WORDS];
            name.bytes()
                .enumerate()
                .for_each(|(at, byte)| key[at / 8] |= u64::from(byte) << (at % 8 * 8));
            key
        };
        let entries: Vec<Slot<WORDS>> =
            names.iter().map(|&(name, letter)| Slot { key: key_of(name), letter }).collect();
        let mixed =
            |seed: u64| fold(fold(seed + 1, 0x9E37_79B9_7F4A_7C15), 0xD6E8_FEB8_6659_FD93) | 1;
        let multipliers = (0..ATTEMPTS)
            .map(|attempt| std::array::from_fn(|word| mixed(attempt * 8 + word as u64)));
        let sparse =
            || multipliers.clone().find_map(|multipliers| Self::sparse(&entries, multipliers));
        sparse().or_else(|| {
            multipliers.clone().find_map(|multipliers| Self::displaced(&entries, multipliers))
        })
    }

    fn sparse(entries: &[Slot<WORDS>], multipliers: [u64; WORDS]) -> Option<Self> {
        // At this size, about one multiplier in fifty has no collision.
        let size = (entries.len().pow(2) / 8).max(4 * entries.len()).next_power_of_two();
        let place = |entry: &Slot<WORDS>| spread(&entry.key, &multipliers) >> shift_for(size);
        let mut taken = bit_set::BitSet::new();
        let fits = size * size_of::<Slot<WORDS>>() <= LARGEST_SPARSE_TABLE
            && entries.iter().all(|entry| taken.insert(place(entry) as usize));
        let mut slots = vec![Self::VACANT; fits.then_some(size)?];
        entries.iter().for_each(|entry| slots[place(entry) as usize] = *entry);
        Some(Self { multipliers, displacements: Vec::new(), slots })
    }

    fn displaced(entries: &[Slot<WORDS>], multipliers: [u64; WORDS]) -> Option<Self> {
        let size = (entries.len() * 3 / 2 + 2).next_power_of_two();
        let (mut displacements, mut slots) = (vec![0; size], vec![Self::VACANT; size]);
        let mut hashed: Vec<(usize, usize, Slot<WORDS>)> = (entries.iter())
            .map(|entry| (scramble(&entry.key, &multipliers), *entry))
            .map(|(hash, entry)| ((hash >> 32) as usize % size, hash as usize % size, entry))
            .collect();
        hashed.sort_unstable_by_key(|&(bucket, ..)| bucket);
        let mut buckets: Vec<_> = hashed.chunk_by(|a, b| a.0 == b.0).collect();
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        for members in buckets {
            let is_free = |shift: &usize| {
                members.iter().all(|(_, slot, _)| slots[slot ^ shift].letter == Letter::OTHER)
            };
            let displacement = (0..size).find(is_free)?;
            for &(bucket, slot, entry) in members {
                displacements[bucket] = displacement as u32;
                if std::mem::replace(&mut slots[slot ^ displacement], entry).letter != Letter::OTHER
                {
                    return None;
                }
            }
        }
        Some(Self { multipliers, displacements, slots })
    }

    /// Writes the letter of each key to `out`.
    #[inline(always)]
    pub fn look_up(&self, keys: impl Iterator<Item = Key<WORDS>>, out: &mut [Letter]) {
        // Local slices of a known length, so that the loops check no bounds.
        let Some(mask) = self.slots.len().checked_sub(1) else { return };
        let (slots, multipliers) = (&self.slots[..=mask], self.multipliers);
        let letter = |key: Key<WORDS>, place: u64| {
            let slot = &slots[place as usize & mask];
            let difference =
                key.iter().zip(&slot.key).fold(0, |difference, (a, b)| difference | (a ^ b));
            select_unpredictable(difference == 0, slot.letter, Letter::OTHER)
        };
        if let Some(displacements) = self.displacements.get(..=mask) {
            for (key, out) in keys.zip(out) {
                let hash = scramble(&key, &multipliers);
                *out = letter(key, hash ^ u64::from(displacements[(hash >> 32) as usize & mask]));
            }
        } else {
            let shift = shift_for(slots.len());
            for (key, out) in keys.zip(out) {
                *out = letter(key, spread(&key, &multipliers) >> shift);
            }
        }
    }
}

impl NameTable<4> {
    /// As [`Self::look_up`].
    #[inline(always)]
    pub fn look_up_vectors<S: Simd>(
        &self,
        simd: S,
        keys: impl Iterator<Item = u64x4<S>>,
        out: &mut [Letter],
    ) {
        let Some(mask) = self.slots.len().checked_sub(1).filter(|_| self.displacements.is_empty())
        else {
            return self.look_up(keys.map(|key| key.to_array()), out);
        };
        let (slots, multipliers) =
            (&self.slots[..=mask], u64x4::from_slice(simd, &self.multipliers));
        let shift = shift_for(slots.len());
        for (key, out) in keys.zip(out) {
            let slot = &slots[((key * multipliers).reduce_sum() >> shift) as usize & mask];
            *out = select_unpredictable(
                key.simd_eq(u64x4::from_slice(simd, &slot.key)).all_true(),
                slot.letter,
                Letter::OTHER,
            );
        }
    }
}

fn shift_for(size: usize) -> u32 {
    u64::BITS - size.ilog2()
}

/// A hash whose top bits are good.
#[inline(always)]
fn spread<const WORDS: usize>(key: &Key<WORDS>, multipliers: &[u64; WORDS]) -> u64 {
    key.iter()
        .zip(multipliers)
        .fold(0, |hash, (word, &multiplier)| word.wrapping_mul(multiplier).wrapping_add(hash))
}

/// A hash whose bits are all good.
#[inline(always)]
fn scramble<const WORDS: usize>(key: &Key<WORDS>, multipliers: &[u64; WORDS]) -> u64 {
    key.iter().zip(multipliers).fold(0, |hash, (&word, &multiplier)| hash ^ fold(word, multiplier))
}

#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}
