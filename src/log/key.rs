//! The key of a case, or the value of a field, in two words, so that most are hashed and compared with no loop.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// Stands between the parts of a key. No UTF-8 text holds it.
pub(crate) const KEY_SEPARATOR: u8 = 0xFF;

const LONGEST_PACKED: usize = 15;
const IS_LONG: u64 = 1 << 63;

/// A short key's bytes, with its length in the last. For a long one, its place in some text, and
/// then its length and its hash.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(8))]
pub(crate) struct Key([[u8; 8]; 2]);

impl Key {
    pub const EMPTY: Self = Self([[0; 8]; 2]);
    pub const TRUE: Self = Self([*b"true\0\0\0\0", *b"\0\0\0\0\0\0\0\x04"]);
    pub const FALSE: Self = Self([*b"false\0\0\0", *b"\0\0\0\0\0\0\0\x05"]);

    #[inline(always)]
    fn of_words(words: [u64; 2]) -> Self {
        Self(words.map(u64::to_le_bytes))
    }

    #[inline(always)]
    fn words(self) -> [u64; 2] {
        self.0.map(u64::from_le_bytes)
    }

    /// A long key is added to `text`.
    #[inline(always)]
    pub fn new(bytes: &[u8], text: &mut Vec<u8>) -> Self {
        let len = bytes.len();
        // Two loads that overlap are quicker than a copy of any length.
        let [low, high] = match (
            bytes.first_chunk().zip(bytes.last_chunk()),
            bytes.first_chunk().zip(bytes.last_chunk()),
        ) {
            _ if len > LONGEST_PACKED => {
                text.extend_from_slice(bytes);
                let hash = FxBuildHasher.hash_one(bytes) & u64::from(u32::MAX);
                return Self::of_words([
                    (text.len() - len) as u64,
                    IS_LONG | (len as u64) << 32 | hash,
                ]);
            }
            (Some((first, last)), _) => [
                u64::from_le_bytes(*first),
                u64::from_le_bytes(*last) >> 8 >> (8 * (LONGEST_PACKED - len)),
            ],
            (_, Some((first, last))) => [
                u64::from(u32::from_le_bytes(*first))
                    | u64::from(u32::from_le_bytes(*last)) << (8 * (len - 4)),
                0,
            ],
            _ => [bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0],
        };
        Self::of_words([low, high | (len as u64) << 56])
    }

    pub fn is_long(self) -> bool {
        self.words()[1] & IS_LONG != 0
    }

    #[inline]
    pub fn hash(self) -> u32 {
        let [low, high] = self.words();
        let mixed = u128::from(if self.is_long() { 0 } else { low } ^ 0x243F_6A88_85A3_08D3)
            * u128::from(high ^ 0x9E37_79B9_7F4A_7C15);
        ((mixed as u64 ^ (mixed >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
    }

    fn long_bytes(self, text: &[u8]) -> &[u8] {
        &text[self.words()[0] as usize..][..((self.words()[1] & !IS_LONG) >> 32) as usize]
    }

    /// Each key comes with the text that it was made for.
    #[inline]
    pub fn equals(self, text: &[u8], other: Self, others_text: &[u8]) -> bool {
        self.words()[1] == other.words()[1]
            && if self.is_long() {
                self.long_bytes(text) == other.long_bytes(others_text)
            } else {
                self == other
            }
    }

    /// The same key, for another text.
    pub fn moved(self, from: &[u8], to: &mut Vec<u8>) -> Self {
        if self.is_long() { Self::new(self.long_bytes(from), to) } else { self }
    }

    #[inline]
    pub fn bytes<'a>(&'a self, text: &'a [u8]) -> &'a [u8] {
        match self.is_long() {
            true => self.long_bytes(text),
            false => &self.0.as_flattened()[..usize::from(self.0[1][7])],
        }
    }
}
