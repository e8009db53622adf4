//! The first pass of every vector kernel: where the tokens of a text start and end, as bits.
//!
//! It is a loop of its own over a few kilobytes. Fused with the look-ups, it makes a chain of
//! dependent instructions too long for the processor to overlap with the next.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::tokens::Layout;

/// The bytes that are split before any token is looked up; small enough to stay in the L1 cache.
pub(super) const SEGMENT: usize = 4096;
const BLOCKS: usize = SEGMENT / 64;

/// What a kernel saw.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    pub letters: usize,
    pub line_ends: u64,
    /// The letters are wrong if it saw a quote or a control character.
    pub has_odd_bytes: bool,
    pub has_non_ascii: bool,
}

/// A segment in blocks of 64 bytes, with one more block for tokens to run into.
pub(super) struct Segment<'a> {
    pub blocks: &'a [[u8; 64]; BLOCKS + 1],
    /// The text from the segment's start on.
    pub onward: &'a [u8],
    /// For each block, a bit where an event starts, or a line end that is a letter.
    pub starts: &'a [u64],
    /// For each block, a bit for each separator, in little-endian order.
    pub gaps: &'a [[u8; 8]; BLOCKS + 1],
}

impl Segment<'_> {
    /// A block and the next, with their separators made zero.
    #[inline(always)]
    pub fn window<S: Simd>(&self, simd: S, block: usize) -> [u8x64<S>; 2] {
        [self.cleaned(simd, block % BLOCKS), self.cleaned(simd, block % BLOCKS + 1)]
    }

    #[inline(always)]
    fn cleaned<S: Simd>(&self, simd: S, block: usize) -> u8x64<S> {
        let gaps = mask8x64::from_bitmask(simd, u64::from_le_bytes(self.gaps[block]));
        gaps.select(u8x64::splat(simd, 0), u8x64::from_slice(simd, &self.blocks[block]))
    }
}

/// Splits `text`. `read` is given each segment and the number of letters before it, and
/// returns how many it wrote.
#[inline(always)]
pub(super) fn split<S: Simd, const CHARACTERS: bool>(
    simd: S,
    text: &[u8],
    layout: Layout,
    mut read: impl FnMut(&Segment, usize) -> usize,
) -> Survey {
    let len = text.len();
    let line_end_mask = if layout.has_trace_per_line { u64::MAX } else { 0 };
    let (mut starts, mut gaps) = ([0; BLOCKS], [[0; 8]; BLOCKS + 1]);
    let (mut in_word, mut after_return) = (0, 0);
    let (mut highest, mut least_odd) = (u8x64::splat(simd, 0), u8x64::splat(simd, u8::MAX));
    let mut survey = Survey::default();
    let mut last_segment;
    for base in (0..len).step_by(SEGMENT) {
        let own_len = SEGMENT.min(len - base);
        let blocks = match text[base..].as_chunks().0.first_chunk() {
            Some(blocks) => blocks,
            None => {
                let rest = &text[base..];
                last_segment = [[b' '; 64]; BLOCKS + 1];
                last_segment.as_flattened_mut()[..rest.len()].copy_from_slice(rest);
                &last_segment
            }
        };
        let block_count = own_len.div_ceil(64);
        for ((block, start), gap) in blocks[..block_count].iter().zip(&mut starts).zip(&mut gaps) {
            let bytes = u8x64::from_slice(simd, block);
            let (feeds, returns) =
                (bytes.simd_eq(b'\n').to_bitmask(), bytes.simd_eq(b'\r').to_bitmask());
            let line_ends = returns | feeds & !(returns << 1 | after_return);
            after_return = returns >> 63;
            survey.line_ends += u64::from(line_ends.count_ones());
            highest |= bytes;
            let events = if CHARACTERS {
                least_odd = least_odd.min(bytes);
                !(feeds | returns)
            } else {
                // Zero for a quote, and for a control character that is not white space.
                least_odd = least_odd
                    .min(bytes ^ b'"')
                    .min(bytes.saturating_sub(8))
                    .min((bytes - 14).saturating_sub(17));
                let separators = separators(bytes).to_bitmask();
                *gap = separators.to_le_bytes();
                let after_word =
                    !separators << 1 | std::mem::replace(&mut in_word, !separators >> 63);
                !separators & !after_word
            };
            *start = events | line_ends & line_end_mask;
        }
        gaps[block_count] =
            separators(u8x64::from_slice(simd, &blocks[block_count])).to_bitmask().to_le_bytes();
        starts[block_count - 1] &= u64::MAX >> (64 * block_count - own_len);
        let segment =
            Segment { blocks, onward: &text[base..], starts: &starts[..block_count], gaps: &gaps };
        survey.letters += read(&segment, survey.letters);
    }
    Survey {
        has_odd_bytes: least_odd.simd_eq(0).any_true(),
        has_non_ascii: highest.simd_gt(0x7F).any_true(),
        ..survey
    }
}

#[inline(always)]
pub(super) fn separators<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    bytes.simd_le(b' ') | bytes.simd_eq(b',')
}
