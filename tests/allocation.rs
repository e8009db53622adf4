//! A monitor takes its steps without allocating.

use flowexpr::{Monitor, Notice, Spec, Step};

#[test]
fn a_step_allocates_nothing() {
    let spec = Spec::parse(
        r#"property late = always (req -> eventually[3,1000] (ack and speed > 30))
           property past = always (ack -> not req since[0,500] (req and state == "idle"))
           property open = always (req -> (speed < 40 until ack) and count(ack) <= count(req))
           property busy = always dc{ [] ([[req]] => slen < 4) }
           when ack assert @(ack, -1) - @(req, -2) <= 9"#,
    );
    let (mut monitor, mut violations) = (Monitor::new(spec.unwrap().properties()).unwrap(), 0);
    let allocations = allocation_counter::measure(|| {
        for at in 0..100_000u32 {
            let bits = at.wrapping_mul(2_654_435_761).rotate_left(at % 29);
            let fields = [
                ("speed", (bits % 41).into()),
                ("state", ["idle", "busy"][bits as usize >> 31].into()),
            ];
            let step = Step::event(["req", "ack", "other"][bits as usize % 3]).with(&fields);
            monitor
                .step(step, |notice| {
                    violations += usize::from(matches!(notice, Notice::Violated(_)))
                })
                .unwrap();
        }
    });
    assert_eq!(allocations.count_total, 0);
    assert!(violations > 1000);
}
