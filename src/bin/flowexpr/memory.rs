//! How much memory to use when the user has not said, so that the process is never killed for it.

use std::fs;

const ENOUGH: u64 = 2 << 30;

/// Each file that bounds it on Linux, the line that has the number, and its unit.
const BOUNDS: [(&str, &str, u64); 5] = [
    ("/proc/meminfo", "MemAvailable:", 1024),
    ("/sys/fs/cgroup/memory.max", "", 1),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1),
    ("/proc/self/limits", "Max address space", 1),
    ("/proc/self/limits", "Max data size", 1),
];

pub fn default_memory() -> u64 {
    let bounds = BOUNDS.iter().filter_map(|(path, key, unit)| {
        let text = fs::read_to_string(path).ok()?;
        let number: u64 = text
            .lines()
            .find_map(|line| line.strip_prefix(key))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()?;
        Some(number.saturating_mul(*unit) / 2)
    });
    bounds.fold(ENOUGH, u64::min)
}
