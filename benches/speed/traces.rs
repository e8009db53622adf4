//! Seeded trace files.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

pub const LARGE: usize = 200_000_000;

pub struct Random(u64);

impl Random {
    pub fn new() -> Self {
        Self(1978)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}

/// Writes what `next` appends, until it returns false. Returns how many events and lines that was.
pub fn write(path: &Path, mut next: impl FnMut(&mut String, usize) -> bool) -> (usize, usize) {
    let mut file = BufWriter::new(File::create(path).expect("a trace file"));
    let (mut text, mut bytes, mut events, mut lines) = (String::new(), 0, 0, 0);
    loop {
        text.clear();
        let has_more = next(&mut text, bytes);
        file.write_all(text.as_bytes()).expect("room for the trace");
        bytes += text.len();
        events += text.bytes().filter(|&byte| byte == b' ').count();
        lines += usize::from(text.ends_with('\n'));
        if !has_more {
            file.into_inner().expect("room for the trace").sync_all().expect("room for the trace");
            return (events, lines);
        }
    }
}
