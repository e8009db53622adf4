//! Finding the cases that fit part of a key.

use crate::base::Map;
use crate::log::KEY_SEPARATOR;

/// For each set of missing parts that has come up, the cases by what is left of their keys.
#[derive(Default)]
pub(crate) struct PartialKeys(Map<u32, Index>);

#[derive(Default)]
struct Index {
    cases: Map<Vec<u8>, Vec<usize>>,
    len: usize,
}

impl PartialKeys {
    /// `key_of` gives the keys of all the cases so far. The caller may drop cases that are over.
    pub fn fitting(
        &mut self,
        part: &[u8],
        missing: u32,
        key_of: impl Fn(usize) -> Option<Vec<u8>>,
    ) -> Option<&mut Vec<usize>> {
        let index = self.0.entry(missing).or_default();
        while let Some(key) = key_of(index.len) {
            let parts = key.split(|&byte| byte == KEY_SEPARATOR).zip(0..u32::BITS);
            let left: Vec<&[u8]> =
                parts.map(|(part, at)| if missing >> at & 1 == 1 { &[] } else { part }).collect();
            index.cases.entry(left.join(&KEY_SEPARATOR)).or_default().push(index.len);
            index.len += 1;
        }
        index.cases.get_mut(part)
    }
}
