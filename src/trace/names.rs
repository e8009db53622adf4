//! A perfect hash from short event names to letters, with no branch in a look-up.
//!
//! A name is `WORDS` machine words, padded with zeros. Its hash picks a bucket, and the bucket's
//! displacement, chosen so that no two names collide, picks the slot ("hash and displace":
//! Belazzougui, Botelho and Dietzfelbinger, ESA 2009).

use crate::base::Letter;

pub(super) type Key<const WORDS: usize> = [u64; WORDS];

#[derive(Clone, Copy)]
struct Slot<const WORDS: usize> {
    key: Key<WORDS>,
    letter: Letter,
}

pub(super) struct NameTable<const WORDS: usize> {
    multipliers: [u64; WORDS],
    /// Both have a power of two as their length.
    displacements: Vec<u32>,
    slots: Vec<Slot<WORDS>>,
}

impl<const WORDS: usize> NameTable<WORDS> {
    /// The last byte of a name's key is zero, so no longer text can be taken for it.
    pub const LONGEST_NAME: usize = 8 * WORDS - 1;
    const ATTEMPTS: u64 = 64;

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
        (0..Self::ATTEMPTS).find_map(|attempt| Self::place(&entries, attempt))
    }

    fn place(entries: &[Slot<WORDS>], attempt: u64) -> Option<Self> {
        let mixed =
            |seed: u64| fold(fold(seed + 1, 0x9E37_79B9_7F4A_7C15), 0xD6E8_FEB8_6659_FD93) | 1;
        let size = (entries.len() * 3 / 2 + 2).next_power_of_two();
        let mut table = Self {
            multipliers: std::array::from_fn(|word| mixed(attempt * 8 + word as u64)),
            displacements: vec![0; size / 2],
            slots: vec![Slot { key: [0; WORDS], letter: Letter::OTHER }; size],
        };
        let mut buckets = vec![Vec::new(); table.displacements.len()];
        for entry in entries {
            let hash = table.hash(&entry.key);
            buckets[table.bucket(hash)].push((hash, *entry));
        }
        buckets.retain(|bucket| !bucket.is_empty());
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        for bucket in buckets {
            let is_free = |&shift: &u32| {
                bucket
                    .iter()
                    .all(|&(hash, _)| table.slots[table.slot(hash, shift)].letter == Letter::OTHER)
            };
            let displacement = (0..size as u32).find(is_free)?;
            for (hash, entry) in bucket {
                let (bucket, slot) = (table.bucket(hash), table.slot(hash, displacement));
                table.displacements[bucket] = displacement;
                if std::mem::replace(&mut table.slots[slot], entry).letter != Letter::OTHER {
                    return None;
                }
            }
        }
        Some(table)
    }

    #[inline(always)]
    fn hash(&self, key: &Key<WORDS>) -> u64 {
        key.iter()
            .zip(&self.multipliers)
            .fold(0, |hash, (&word, &multiplier)| hash ^ fold(word, multiplier))
    }

    #[inline(always)]
    fn bucket(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.displacements.len() - 1)
    }

    #[inline(always)]
    fn slot(&self, hash: u64, displacement: u32) -> usize {
        (hash as u32 ^ displacement) as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn letter(&self, key: &Key<WORDS>) -> Letter {
        let hash = self.hash(key);
        let slot = &self.slots[self.slot(hash, self.displacements[self.bucket(hash)])];
        let difference =
            key.iter().zip(&slot.key).fold(0, |difference, (a, b)| difference | (a ^ b));
        std::hint::select_unpredictable(difference == 0, slot.letter, Letter::OTHER)
    }
}

#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}
