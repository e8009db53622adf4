//! Feeds lines of `seconds a b c` to an exported monitor, and prints `property step from` and the verdicts.

#[allow(dead_code)]
mod exported;

fn main() {
    let mut monitor = exported::Monitor::default();
    for line in std::io::stdin().lines() {
        let cells = Vec::from_iter(line.unwrap().split(' ').map(|cell| cell.parse::<i64>().unwrap()));
        let [is_a, is_b, is_c] = [1, 2, 3].map(|at| cells[at] == 1);
        let step = exported::Step { time: cells[0] * 1_000_000_000, is_a, is_b, is_c, ..Default::default() };
        monitor.step(&step, |found| println!("{} {} {}", found.property, found.step, found.from));
    }
    for (property, verdict) in monitor.verdicts() {
        println!("{property} {}", format!("{verdict:?}").to_lowercase());
    }
}
