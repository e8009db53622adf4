//! Formulas from the literature, each with a trace that meets it and one that does not.
//!
//! The real-time ones are from section 4.3 of A. Shaw, *Real-Time Systems and Software*, and the
//! duration formulas from the note on CTL[DC] that comes with DCVALID.

use std::time::Duration;

use flowexpr::Compliance::{self, Fails, Holds, Pending};
use flowexpr::{Monitor, Spec, Step};

/// A step is `event:seconds`.
fn on_events(spec: &str, trace: &str) -> Compliance {
    let mut monitor = Monitor::new(Spec::parse(spec).unwrap().properties()).unwrap();
    for (event, time) in trace.split(' ').map(|step| step.split_once(':').unwrap()) {
        monitor
            .step(Step::event(event).at(Duration::from_secs(time.parse().unwrap())), |_| {})
            .unwrap();
    }
    monitor.finish(|_| {}).unwrap()[0].compliance()
}

#[track_caller]
fn tells_apart(spec: &str, passing: &[&str], failing: &[&str]) {
    passing.iter().for_each(|trace| assert_eq!(on_events(spec, trace), Holds, "{trace}"));
    failing.iter().for_each(|trace| assert_eq!(on_events(spec, trace), Fails, "{trace}"));
}

#[test]
fn a_deadline() {
    let spec = "property p = forall(x, @(a, x) < @(test, x) and @(tested, x) <= @(a, x) + 30)";
    let passing = ["a:0 test:1 tested:30", "a:0 a:5 test:6 tested:20 test:21 tested:35"];
    tells_apart(
        spec,
        &passing,
        &["a:0 test:1 tested:31", "test:0 a:1 tested:2", "a:0 test:1 other:31"],
    );
    assert_eq!(on_events(spec, "a:0 test:1 other:29"), Pending);
}

#[test]
fn mutual_exclusion() {
    let spec = "property p = forall(i, j, @(end1, i) < @(start2, j) or @(end2, j) < @(start1, i))";
    let passing = ["start1:0 end1:1 start2:2 end2:3 start1:4 end1:5"];
    tells_apart(
        spec,
        &passing,
        &["start1:0 start2:1 end2:2 end1:3", "start2:0 end2:1 start1:2 start2:3 x:4"],
    );
}

#[test]
fn a_sporadic_constraint() {
    let spec =
        "property p = forall(i, exists(j, @(e, i) <= @(start, j) and @(end, j) <= @(e, i) + 8))
                         and forall(i, @(e, i) + 3 <= @(e, i + 1))";
    // One run may serve two events, and a run needs no event.
    let passing = ["e:0 start:1 end:8", "e:0 e:3 start:4 end:5", "start:0 end:1 e:2 start:2 end:3"];
    tells_apart(
        spec,
        &passing,
        &["e:0 start:1 end:9", "e:0 e:2 start:3 end:4", "start:0 e:1 end:2 x:10"],
    );
}

#[test]
fn the_gate_closes_unless_it_is_told_to_open() {
    let rtl = "property p = forall(i in cg, exists(j, @(cg, i) <= @([c-c og], j) and @([c-c og], j) <= @(cg, i) + 5))";
    for spec in [rtl, "property p = always (cg -> eventually[0,5s] (c-c or og))"] {
        tells_apart(spec, &["cg:0 c-c:5", "cg:0 og:3 o-o:9"], &["cg:0 c-c:6", "og:0 cg:1 og:7"]);
    }
}

#[test]
fn a_train_is_in_the_area() {
    let spec =
        "fluent watched = on t1 off t2\nproperty p = always (watched -> count(in) > count(out))";
    tells_apart(
        spec,
        &["in:0 t1:1 in:2 out:3 t2:4 out:5"],
        &["in:0 t1:1 out:2 in:3 t2:4", "t1:0 in:1"],
    );
}

#[test]
fn an_emergency_vehicle_gives_notice() {
    let spec = "when before { assert( @(before,-1) >= @(approaching,-1) + 5 ) }";
    let failing = ["approaching:0 before:4", "approaching:0 approaching:3 before:6", "before:9"];
    tells_apart(spec, &["approaching:0 before:5 approaching:9 before:20"], &failing);
}

#[test]
fn a_double_click() {
    let spec = "const tSC = 2; const tDC = 3
        when DC assert @(U,-1) - @(D,-1) <= tSC and @(D,-1) - @(U,-2) <= tDC and @(U,-2) - @(D,-2) <= tSC";
    let failing =
        ["D:0 U:3 D:4 U:5 DC:5", "D:0 U:1 D:5 U:6 DC:6", "D:0 U:1 D:2 U:5 DC:5", "D:0 U:1 DC:1"];
    tells_apart(spec, &["D:0 U:2 D:5 U:7 DC:7"], &failing);
}

/// A step is the signals that are true in it, joined by `+`.
#[track_caller]
fn durations(formula: &str, passing: &[&str], failing: &[&str]) {
    let spec = Spec::parse(&format!("property p = always dc{{ {formula} }}")).unwrap();
    let names =
        Vec::from_iter(formula.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    for (traces, expected) in [(passing, Holds), (failing, Fails)] {
        for trace in traces {
            let mut monitor = Monitor::new(spec.properties()).unwrap();
            for step in trace.split(' ') {
                let fields =
                    names.iter().map(|&name| (name, step.split('+').any(|own| own == name).into()));
                monitor.step(Step::fields(&Vec::from_iter(fields)), |_| {}).unwrap();
            }
            assert_eq!(monitor.finish(|_| {}).unwrap()[0].compliance(), expected, "{trace}");
        }
    }
}

#[test]
fn a_store_is_served_before_a_later_load() {
    durations(
        "! <> (<store_req>^[[ ! store_service]] && <> ( <load_req>^true^<load_service>))",
        &["store_req load_req store_service load_service", "load_req store_req load_service"],
        &["store_req load_req - load_service store_service"],
    );
}

#[test]
fn a_waiting_party_gets_the_bus_first() {
    durations(
        "[] ( <Ahold & Breq> ^[[!Bhold]] => ! <> <!Ahold>^(slen=1)^<Ahold> )",
        &["Ahold+Breq Ahold - Bhold Ahold"],
        &["Ahold+Breq Ahold - Ahold Bhold"],
    );
}

#[test]
fn a_free_bus_is_granted_in_five_cycles() {
    durations(
        "[] ( (<Areq && Busfree> ^ [[! Breq && !Creq]] && slen=4) => <> <Agrant> )",
        &["Areq+Busfree - - - Agrant", "Areq+Busfree - Creq - - -", "Areq - - - - -"],
        &["Areq+Busfree - - - - Agrant"],
    );
}

#[test]
fn three_impossible_speeds_are_an_error() {
    durations(
        "[] ( ( scount IMPHIGH >=3 ) && [[ ! RESET ]] => <> <ERRPAR> )",
        &["IMPHIGH - IMPHIGH IMPHIGH+ERRPAR", "IMPHIGH RESET IMPHIGH IMPHIGH"],
        &["IMPHIGH - IMPHIGH IMPHIGH ERRPAR"],
    );
}

#[test]
fn four_speeds_between_two_clocks_are_an_error() {
    let formula = "[] ( ( <CLOCK>^ slen=1^ ((scount SPEED = 4 ) && [! CLOCK] && [[ !RESET]] ) ) => <> <ERRPAR> )";
    // After the plain case, the four that the note calls ambiguous, and a CLOCK in between.
    let cases = [
        ("CLOCK SPEED - SPEED SPEED SPEED", true),
        ("CLOCK+RESET SPEED SPEED SPEED SPEED", true),
        ("CLOCK SPEED SPEED SPEED SPEED+CLOCK", true),
        ("CLOCK+SPEED SPEED SPEED SPEED", false),
        ("CLOCK SPEED SPEED SPEED SPEED+RESET", false),
        ("CLOCK SPEED SPEED CLOCK SPEED SPEED", false),
    ];
    for (trace, needs_an_error) in cases {
        let reported = format!("{trace}+ERRPAR");
        match needs_an_error {
            true => durations(formula, &[&reported], &[trace]),
            false => durations(formula, &[&reported, trace], &[]),
        }
    }
}
