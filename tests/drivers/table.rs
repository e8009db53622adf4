//! Feeds each line of events to an exported flow, and prints how it ends.

mod exported;

fn main() {
    for line in std::io::stdin().lines() {
        let mut monitor = exported::Monitor::default();
        for name in line.unwrap().split_whitespace() {
            monitor.step(exported::Event::new(name), 0);
        }
        println!("{}", format!("{:?}", monitor.standing()).to_lowercase());
    }
}
