//! The vector kernels that turn plain text into letters, 64 bytes at a time.
//!
//! Each reads `text[..len]`, may look at [`PADDING`](super::PADDING) bytes past that, and writes
//! up to 64 letters past the last one that it counts.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u16x32, u32x16};

use super::names::NameTable;
use super::tokens::Layout;
use crate::base::Letter;

/// The bytes whose tokens are found before any is looked up; small enough to stay in the L1 cache.
pub(super) const SEGMENT: usize = 4096;

/// What a kernel saw.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    pub letters: usize,
    pub line_ends: u64,
    /// The letters are wrong if it saw a quote or a control character.
    pub has_odd_bytes: bool,
    pub has_non_ascii: bool,
}

/// Follows the tokens and line ends from one block of 64 bytes to the next.
struct Splitter<S: Simd> {
    simd: S,
    line_end_mask: u64,
    in_word: u64,
    after_return: u64,
    line_ends: u64,
    odd: u64,
    high: u8x64<S>,
}

impl<S: Simd> Splitter<S> {
    #[inline(always)]
    fn new(simd: S, layout: Layout) -> Self {
        let line_end_mask = if layout.has_trace_per_line { u64::MAX } else { 0 };
        Self {
            simd,
            line_end_mask,
            in_word: 0,
            after_return: 0,
            line_ends: 0,
            odd: 0,
            high: u8x64::splat(simd, 0),
        }
    }

    #[inline(always)]
    fn load(&self, text: &[u8], at: usize) -> u8x64<S> {
        u8x64::from_slice(self.simd, &text[at..at + 64])
    }

    /// A bit for each byte where a token starts. Only the first `len` bytes are text.
    #[inline(always)]
    fn starts<const CHARACTERS: bool>(&mut self, bytes: u8x64<S>, len: usize) -> u64 {
        let valid = if len >= 64 { u64::MAX } else { (1 << len) - 1 };
        let (feeds, returns) =
            (bytes.simd_eq(b'\n').to_bitmask(), bytes.simd_eq(b'\r').to_bitmask());
        let line_ends = (returns | feeds & !(returns << 1 | self.after_return)) & valid;
        self.after_return = returns >> 63;
        self.line_ends += u64::from(line_ends.count_ones());
        self.high |= bytes;
        let events = if CHARACTERS {
            self.odd |= bytes.simd_eq(0).to_bitmask() & valid;
            !(feeds | returns)
        } else {
            let is_control = bytes.simd_lt(b' ') & (bytes - b'\t').simd_gt(b'\r' - b'\t');
            self.odd |= (is_control | bytes.simd_eq(b'"')).to_bitmask() & valid;
            let words = !separators(bytes).to_bitmask();
            let starts = words & !(words << 1 | self.in_word);
            self.in_word = words >> 63;
            starts
        };
        events & valid | line_ends & self.line_end_mask
    }

    #[inline(always)]
    fn survey(self, letters: usize) -> Survey {
        let has_non_ascii = self.high.simd_gt(0x7F).any_true();
        Survey { letters, line_ends: self.line_ends, has_odd_bytes: self.odd != 0, has_non_ascii }
    }
}

#[inline(always)]
fn separators<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    bytes.simd_le(b' ') | bytes.simd_eq(b',')
}

/// For events of one ASCII character: `table` gives the letter of each.
#[inline(always)]
pub(super) fn single_bytes<S: Simd, const CHARACTERS: bool>(
    simd: S,
    (text, len): (&[u8], usize),
    layout: Layout,
    table: &[u8; 128],
    out: &mut [Letter],
) -> Survey {
    let mut splitter = Splitter::new(simd, layout);
    let (low, high) = (splitter.load(table, 0), splitter.load(table, 64));
    let other = u8x64::splat(simd, Letter::OTHER.0 as u8);
    let mut count = 0;
    for at in (0..len).step_by(64) {
        let bytes = splitter.load(text, at);
        let starts = splitter.starts::<CHARACTERS>(bytes, len - at);
        let mut letters = low.concat_swizzle_dyn_precise(high, bytes);
        if !CHARACTERS {
            let is_single = separators(bytes) | separators(splitter.load(text, at + 1));
            letters = is_single.select(letters, other);
        }
        let (first, second) = letters.compress(mask8x64::from_bitmask(simd, starts)).widen();
        let out = &mut out[count..count + 64];
        store(first, &mut out[..32]);
        if starts.count_ones() > 32 {
            store(second, &mut out[32..]);
        }
        count += starts.count_ones() as usize;
    }
    splitter.survey(count)
}

#[inline(always)]
fn store<S: Simd>(letters: u16x32<S>, out: &mut [Letter]) {
    let halves: [u32x16<S>; 2] = letters.widen().into();
    for (half, out) in halves.into_iter().zip(out.chunks_exact_mut(16)) {
        out.copy_from_slice(&half.to_array().map(Letter));
    }
}

/// For each length, the bits of a key that a name of that length fills.
static KEY_MASKS: [[u64; 8]; 65] = {
    let mut masks = [[0; 8]; 65];
    let mut len = 1;
    while len <= 64 {
        masks[len] = masks[len - 1];
        masks[len][(len - 1) / 8] |= 0xFF << ((len - 1) % 8 * 8);
        len += 1;
    }
    masks
};

/// For names of any length. A line end is the empty name. `long_name` is given the text from the
/// start of any token that is too long for the table.
#[inline(always)]
pub(super) fn words<S: Simd, const WORDS: usize>(
    simd: S,
    (text, len): (&[u8], usize),
    layout: Layout,
    table: &NameTable<WORDS>,
    long_name: Option<impl Fn(&[u8]) -> Letter>,
    out: &mut [Letter],
) -> Survey {
    let mut splitter = Splitter::new(simd, layout);
    let offsets = u8x64::from_fn(simd, |offset| offset as u8);
    let mut starts = [0u16; SEGMENT + 64];
    let mut gaps = [0u8; SEGMENT / 8 + 8];
    let mut count = 0;
    for base in (0..len).step_by(SEGMENT) {
        let segment = &text[base..][..SEGMENT + 64];
        let segment_len = SEGMENT.min(len - base);
        let mut found = 0;
        for at in (0..segment_len + 64).step_by(64) {
            let bytes = splitter.load(segment, at.min(SEGMENT));
            gaps[at.min(SEGMENT) / 8..][..8]
                .copy_from_slice(&separators(bytes).to_bitmask().to_le_bytes());
            if at >= segment_len {
                break;
            }
            let mask = splitter.starts::<false>(bytes, segment_len - at);
            let (first, second) = offsets.compress(mask8x64::from_bitmask(simd, mask)).widen();
            (first + at as u16).store_slice(&mut starts[found..found + 32]);
            if mask.count_ones() > 32 {
                (second + at as u16).store_slice(&mut starts[found + 32..found + 64]);
            }
            found += mask.count_ones() as usize;
        }
        for (&start, letter) in starts[..found].iter().zip(&mut out[count..count + found]) {
            let start = usize::from(start) % SEGMENT;
            // At least 57 bits are left after the shift, which is more than the longest key needs.
            let name_len = (word_at(&gaps, start / 8) >> (start % 8)).trailing_zeros() as usize;
            let key = std::array::from_fn(|word| {
                word_at(segment, start + 8 * word) & KEY_MASKS[name_len][word]
            });
            *letter = match &long_name {
                Some(look_up) if name_len > NameTable::<WORDS>::LONGEST_NAME => {
                    look_up(&text[base + start..])
                }
                _ => table.letter(&key),
            };
        }
        count += found;
    }
    splitter.survey(count)
}

#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word))
}
