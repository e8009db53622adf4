//! Where any of three bytes stand in a text, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// Appends their offsets. Where they are a few bytes apart, this is several times as fast as a
/// search for each in turn.
pub(crate) fn each_match(text: &[u8], wanted: [u8; 3], offsets: &mut Vec<u32>) {
    dispatch!(Level::new(), simd => in_blocks(simd, text, wanted, offsets));
    let tail = text.len() - text.len() % 64..text.len();
    offsets.extend(tail.filter(|&at| wanted.contains(&text[at])).map(|at| at as u32));
}

#[inline(always)]
fn in_blocks<S: Simd>(simd: S, text: &[u8], [a, b, c]: [u8; 3], offsets: &mut Vec<u32>) {
    for (base, block) in (0..).step_by(64).zip(text.as_chunks::<64>().0) {
        let bytes = u8x64::from_slice(simd, block);
        let mut bits = (bytes.simd_eq(a) | bytes.simd_eq(b) | bytes.simd_eq(c)).to_bitmask();
        // Whole groups are written and the excess dropped, as a loop's end is hard to predict.
        let len = offsets.len() + bits.count_ones() as usize;
        while bits != 0 {
            offsets.extend_from_slice(&[(); 8].map(|()| {
                let offset = base + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
                offset
            }));
        }
        offsets.truncate(len);
    }
}
