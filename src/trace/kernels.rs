//! The vector kernels. Each writes the letters of one segment and returns how many they are.
//!
//! They may write up to 64 letters past the last. To all but [`characters`], a line end is the
//! empty name.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x32, u8x64, u16x8, u16x32, u32x16, u64x4, u64x8};

use super::names::NameTable;
use super::nibbles::NibbleNames;
use super::slices::{SlicedNames, pick};
use super::split::{SEGMENT, Segment};
use crate::base::Letter;

/// Whether one instruction picks any 64 bytes out of 128. Made of narrower ones, that is too slow.
pub(super) fn has_wide_shuffles<S: Simd>(_: S) -> bool {
    <S::u8s as SimdBase<S>>::LEN >= 64
}

/// For ASCII text in which each character is an event: `table` gives the letter of each.
#[inline(always)]
pub(super) fn characters<S: Simd>(
    simd: S,
    segment: &Segment,
    table: &[u8; 128],
    out: &mut [Letter],
) -> usize {
    let mut count = 0;
    for (block, &mask) in segment.blocks.iter().zip(segment.starts) {
        let letters = packed(pick(table, u8x64::from_slice(simd, block)), mask);
        count += store(letters, mask, &mut out[count..count + 64]);
    }
    count
}

/// For a few names of up to `LONGEST` bytes.
#[inline(always)]
pub(super) fn few_words<S: Simd, const LONGEST: usize>(
    simd: S,
    segment: &Segment,
    table: &SlicedNames<LONGEST>,
    out: &mut [Letter],
) -> usize {
    let mut count = 0;
    for (block, &mask) in segment.starts.iter().enumerate() {
        let letters = table.look_up(simd, segment.window(simd, block), places_of(simd, mask));
        count += store(letters, mask, &mut out[count..count + 64]);
    }
    count
}

/// The same without wide shuffles, for fewer names.
#[inline(always)]
pub(super) fn words_in_place<S: Simd, const LONGEST: usize>(
    simd: S,
    segment: &Segment,
    table: &NibbleNames<LONGEST>,
    out: &mut [Letter],
) -> usize {
    let mut count = 0;
    for (blocks, &mask) in segment.blocks.windows(2).zip(segment.starts) {
        let letters = packed(table.look_up(simd, blocks.as_flattened()), mask);
        count += store(letters, mask, &mut out[count..count + 64]);
    }
    count
}

/// The numbers of the bits that are set.
#[inline(always)]
fn places_of<S: Simd>(simd: S, mask: u64) -> u8x64<S> {
    packed(u8x64::from_fn(simd, |at| at as u8), mask)
}

/// The bytes that `mask` picks, first. The form that zeroes the rest waits, on AMD processors, for
/// whatever last wrote its register, which made the kernels twice as slow.
#[inline(always)]
fn packed<S: Simd>(bytes: u8x64<S>, mask: u64) -> u8x64<S> {
    bytes.compress_merge(mask8x64::from_bitmask(bytes.simd, mask), bytes)
}

/// Writes a letter for each bit of `mask`, and returns how many that is.
#[inline(always)]
fn store<S: Simd>(letters: u8x64<S>, mask: u64, out: &mut [Letter]) -> usize {
    let count = mask.count_ones() as usize;
    let halves: [u16x32<S>; 2] = letters.widen().into();
    for (half, out) in halves.into_iter().zip(out.chunks_exact_mut(32)) {
        let quarters: [u32x16<S>; 2] = half.widen().into();
        for (quarter, out) in quarters.into_iter().zip(out.chunks_exact_mut(16)) {
            out.copy_from_slice(&quarter.to_array().map(Letter));
        }
        if count <= 32 {
            break;
        }
    }
    count
}

/// For names of up to 15 bytes. A vector's worth of tokens at a time are moved into keys of their
/// own and cut off at their ends, which leaves one scalar look-up for each.
#[inline(always)]
pub(super) fn spread_words<S: Simd, const WORDS: usize>(
    simd: S,
    segment: &Segment,
    table: &NameTable<WORDS>,
    keys: &mut Vec<u64>,
    out: &mut [Letter],
) -> usize {
    let (key_bytes, keys_per_vector) = (8 * WORDS, 8 / WORDS);
    let token_of_byte = u8x64::from_fn(simd, |at| (at / key_bytes) as u8);
    let byte_of_token = u8x64::from_fn(simd, |at| (at % key_bytes) as u8);
    keys.resize((SEGMENT + 64) * WORDS, 0);
    let (keys, mut count) = (keys.as_mut_slice(), 0);
    for (block, &mask) in segment.starts.iter().enumerate() {
        let ([bytes, following], starts) = (segment.window(simd, block), places_of(simd, mask));
        let mut tokens = token_of_byte;
        // Two vectors for each test, as a loop whose length varies is mispredicted.
        for (pair, vectors) in keys[count * WORDS..][..64 * WORDS].chunks_exact_mut(16).enumerate()
        {
            for vector in vectors.chunks_exact_mut(8) {
                let spread =
                    bytes.concat_swizzle_dyn(following, starts.swizzle_dyn(tokens) + byte_of_token);
                cut_at_zeros::<S, WORDS>(spread).store_slice(vector);
                tokens += keys_per_vector as u8;
            }
            if mask.count_ones() as usize <= 2 * keys_per_vector * (pair + 1) {
                break;
            }
        }
        count += mask.count_ones() as usize;
    }
    let (keys, out) = (&keys.as_chunks().0[..count], &mut out[..count]);
    look_up_keys(table, keys, out);
    count
}

/// Apart from the vector code, where the compiler would move keys between register files.
#[inline(never)]
fn look_up_keys<const WORDS: usize>(
    table: &NameTable<WORDS>,
    keys: &[[u64; WORDS]],
    out: &mut [Letter],
) {
    table.look_up(keys.iter().copied(), out);
}

/// Clears each key from its first zero byte on.
#[inline(always)]
fn cut_at_zeros<S: Simd, const WORDS: usize>(keys: u8x64<S>) -> u64x8<S> {
    if WORDS == 1 {
        let words: u64x8<S> = keys.bitcast();
        let zeros = (words - 0x0101_0101_0101_0101) & !words & 0x8080_8080_8080_8080;
        return words & (zeros - 1) & !zeros;
    }
    // The last byte of a key counts as an end too, so that no borrow crosses into the next.
    let first_bytes = u64::MAX / ((1 << (8 * WORDS)) - 1);
    let ends = keys.simd_eq(0).to_bitmask() | first_bytes << (8 * WORDS - 1);
    mask8x64::from_bitmask(keys.simd, (ends - first_bytes) ^ ends)
        .select(keys, u8x64::splat(keys.simd, 0))
        .bitcast()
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

/// For each byte, the numbers of its bits that are set.
static PLACES: [[u16; 8]; 256] = {
    let mut places = [[0; 8]; 256];
    let mut byte = 1usize;
    while byte < 256 {
        let highest = byte.ilog2();
        places[byte] = places[byte ^ 1 << highest];
        places[byte][byte.count_ones() as usize - 1] = highest as u16;
        byte += 1;
    }
    places
};

/// Lists the segment's tokens, each as its offset and its length. A length over 56 may be short.
#[inline(always)]
fn tokens<'a, S: Simd>(
    simd: S,
    segment: &'a Segment,
    starts: &'a mut Starts,
) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
    let mut count = 0;
    for (at, &mask) in (0..).step_by(64).zip(segment.starts) {
        let room = &mut starts[count..count + 64];
        if has_wide_shuffles(simd) {
            let (first, second) = places_of(simd, mask).widen();
            (first + at).store_slice(&mut room[..32]);
            if mask.count_ones() > 32 {
                (second + at).store_slice(&mut room[32..]);
            }
        } else {
            let mut offset = u16x8::splat(simd, at);
            for (byte, bits) in mask.to_le_bytes().into_iter().enumerate() {
                let earlier = (mask & ((1 << (8 * byte)) - 1)).count_ones() as usize;
                (u16x8::from_slice(simd, &PLACES[usize::from(bits)]) + offset)
                    .store_slice(&mut room[earlier..earlier + 8]);
                offset += 8;
            }
        }
        count += mask.count_ones() as usize;
    }
    let gaps = segment.gaps;
    starts[..count].iter().map(
        #[inline(always)]
        move |&start| {
            let start = usize::from(start) % SEGMENT;
            (
                start,
                (word_at(gaps.as_flattened(), start / 8) >> (start % 8)).trailing_zeros() as usize,
            )
        },
    )
}

pub(super) type Starts = [u16; SEGMENT + 64];

/// For names of up to 31 bytes, each of which is masked, hashed and compared as one vector.
#[inline(always)]
pub(super) fn wide_words<S: Simd>(
    simd: S,
    segment: &Segment,
    table: &NameTable<4>,
    starts: &mut Starts,
    out: &mut [Letter],
) -> usize {
    let (tokens, text) = (tokens(simd, segment, starts), segment.blocks.as_flattened());
    let count = tokens.len();
    let keys = tokens.map(
        #[inline(always)]
        |(start, len)| {
            u8x32::from_slice(simd, &text[start..start + 32]).bitcast::<u64x4<S>>()
                & u64x4::from_slice(simd, &KEY_MASKS[len][..4])
        },
    );
    table.look_up_vectors(simd, keys, &mut out[..count]);
    count
}

/// For names of any length. `long_name` is given the text from the start of any token that is too
/// long for the table.
#[inline(always)]
pub(super) fn words<S: Simd, const WORDS: usize>(
    simd: S,
    segment: &Segment,
    table: &NameTable<WORDS>,
    long_name: Option<impl Fn(&[u8]) -> Letter>,
    starts: &mut Starts,
    out: &mut [Letter],
) -> usize {
    let (tokens, text) = (tokens(simd, segment, starts), segment.blocks.as_flattened());
    let count = tokens.len();
    let key = |(start, len): (usize, usize)| {
        std::array::from_fn(|word| word_at(text, start + 8 * word) & KEY_MASKS[len][word])
    };
    table.look_up(tokens.clone().map(key), &mut out[..count]);
    if let Some(look_up) = long_name {
        for ((start, _), letter) in
            tokens.zip(out).filter(|((_, len), _)| *len > NameTable::<WORDS>::LONGEST_NAME)
        {
            *letter = look_up(&segment.onward[start..]);
        }
    }
    count
}

#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    bytes[at..at + 8].first_chunk().map_or(0, |word| u64::from_le_bytes(*word))
}
