//! Watches an infusion pump's controller from inside the program.
//!
//! The two bugs and the two tests are those of D. Drusinsky's article on Temporal Rover, in Dr. Dobb's Journal.

use flowexpr::{Diagnostic, Monitor, Notice, Spec, Step};

/// What the controller senses in one second.
#[derive(Clone, Copy, Default)]
struct Sensors {
    begin: bool,
    end: bool,
    key: bool,
    valve_open: bool,
}

#[derive(Default)]
struct Pump {
    has_bugs: bool,
    is_on: bool,
    /// Seconds since the valve was last seen open.
    closed: u32,
    /// Seconds of pumping since the last key.
    unattended: u32,
}

impl Pump {
    fn is_alarmed(&self) -> bool {
        self.unattended >= 120
    }

    fn react(&mut self, sensors: Sensors) {
        // One bug is blind to the valve while it counts. The other is deaf to `end` during an alarm.
        let sees_open = sensors.valve_open && !(self.has_bugs && self.closed < 10);
        let hears_end = sensors.end && !(self.has_bugs && self.is_alarmed());
        self.closed = if sees_open { 0 } else { self.closed + 1 };
        self.unattended = if sensors.key { 0 } else { self.unattended + u32::from(self.is_on) };
        self.is_on = sensors.begin || (self.is_on && !(hears_end && self.closed > 10));
    }
}

/// `begin`, the valve closed, open and closed for so many seconds, `end`, and one second more.
fn scenario([first, open, second]: [usize; 3]) -> Vec<Sensors> {
    let idle = Sensors::default();
    let stretches = [
        (Sensors { begin: true, ..idle }, 1),
        (idle, first),
        (Sensors { valve_open: true, ..idle }, open),
        (idle, second),
        (Sensors { end: true, ..idle }, 1),
        (idle, 1),
    ];
    stretches.into_iter().flat_map(|(sensors, seconds)| vec![sensors; seconds]).collect()
}

const TESTS: [[usize; 3]; 2] = [[11, 110, 11], [2, 6, 5]];

/// The properties that fail, each with the time at which it first does.
fn violations(has_bugs: bool, test: [usize; 3]) -> Result<Vec<(String, u64)>, Diagnostic> {
    let spec = Spec::parse(include_str!("pump.flow"))?;
    let (mut monitor, mut pump) =
        (Monitor::new(spec.properties())?, Pump { has_bugs, ..Pump::default() });
    let mut found: Vec<(String, u64)> = Vec::new();
    for sensors in scenario(test) {
        pump.react(sensors);
        let fields = [
            ("end", sensors.end.into()),
            ("key", sensors.key.into()),
            ("valve_open", sensors.valve_open.into()),
            ("pumping", pump.is_on.into()),
            ("alarm", pump.is_alarmed().into()),
        ];
        monitor.step(Step::fields(&fields), |notice| {
            if let Notice::Violated(violation) = notice {
                found.push((violation.property.name().into(), violation.step));
            }
        })?;
    }
    found.dedup_by(|later, first| later.0 == first.0);
    Ok(found)
}

fn main() -> Result<(), Diagnostic> {
    for (name, has_bugs) in [("faulty", true), ("corrected", false)] {
        for (number, test) in (1..).zip(TESTS) {
            println!("{name} pump, test {number}: violations {:?}", violations(has_bugs, test)?);
        }
    }
    Ok(())
}

#[test]
fn each_test_shows_one_bug_and_none_once_they_are_mended() {
    let found = |has_bugs| TESTS.map(|test| violations(has_bugs, test).unwrap());
    let [first, second] = found(true);
    assert_eq!(first, [("MUST_SHUT_PUMP".into(), 134)]);
    assert_eq!(second, [("NEVER_SHUT_PUMP_TOO_SOON".into(), 14)]);
    assert_eq!(found(false), [[], []]);
}
