//! Every way to monitor, against the definitions.

use std::io::Read;
use std::ops::ControlFlow;
use std::time::Duration;

use crate::reference::each_case;
use crate::reference::generate::{below, pick};
use crate::temporal::generate::{self, Menu};
use crate::temporal::occurrences::Rule;
use crate::temporal::{Findings, Formula, NAMES, PRELUDE, Step, Trace, Truth, findings};
use flowexpr::{Input, Limits, LogMonitor, LogOptions, Monitor, Notice, Spec, Verdict};
use quickcheck::Gen;

fn spec_of(properties: &[impl ToString]) -> Spec {
    let each = properties
        .iter()
        .enumerate()
        .map(|(at, each)| format!("property p{at} = {}\n", each.to_string()));
    Spec::parse(&(PRELUDE.to_owned() + &each.collect::<String>())).unwrap()
}

fn number_of(property: &flowexpr::Property) -> usize {
    property.name()[1..].parse().unwrap()
}

fn directly(spec: &Spec, steps: &[Step]) -> Vec<Findings> {
    let (mut monitor, mut found) = (
        Monitor::new(spec.properties()).unwrap(),
        vec![Findings::default(); spec.properties().len()],
    );
    let mut verdicts = Vec::new();
    let mut note = |notice: Notice| match notice {
        Notice::Violated(violation) => {
            violation.evidence();
            found[number_of(violation.property)].0.push((violation.step, violation.from));
        }
        Notice::Decided(property, verdict) => verdicts.push((number_of(property), verdict)),
    };
    for step in steps {
        let fields = [0, 1, 2].map(|name| (NAMES[name], step.is_true[name].into()));
        monitor
            .step(
                flowexpr::Step::fields(&fields).at(Duration::from_secs(step.time as u64)),
                &mut note,
            )
            .unwrap();
    }
    let standings = monitor.finish(&mut note).unwrap();
    verdicts.sort();
    assert_eq!(
        verdicts,
        Vec::from_iter(standings.iter().map(|each| each.compliance()).enumerate())
    );
    found.iter_mut().zip(standings).for_each(|(own, standing)| own.1 = standing.open);
    found
}

/// Hands its text over in pieces of one size, so that batches end anywhere.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

/// For each property, the violations of the case with this key.
fn through_a_log(spec: &Spec, input: Input, key: Option<&str>) -> Vec<Findings> {
    let mut monitor = LogMonitor::new(spec.properties(), LogOptions::of(spec), Limits::default());
    let mut found = vec![Findings::default(); spec.properties().len()];
    let watched = monitor.watch(input, |violation| {
        let is_wanted = violation.evidence().key.as_deref() == key;
        found[number_of(violation.property)]
            .0
            .extend(is_wanted.then_some((violation.step, violation.from)));
        ControlFlow::Continue(())
    });
    watched.unwrap();
    for (own, standing) in found.iter_mut().zip(monitor.standings()) {
        assert!(key.is_some() || standing.violations == own.0.len() as u64);
        own.1 = standing.open;
    }
    found
}

fn as_json(g: &mut Gen, steps: &[Step]) -> String {
    let line = |&Step { is_true: [a, b, c], time }: &Step| match below(g, 30) {
        0 => format!(
            "{{\"c\":{},\"b\":\"{b}\",\"note\":\"\\n\",\"a\":{a},\"time\":{time}}}\r\n",
            u8::from(c)
        ),
        _ => format!("{{\"time\": {time}, \"a\": {a}, \"b\": {b}, \"c\": {c}}}\n"),
    };
    steps.iter().map(line).collect()
}

fn agree(cases: u64, size: usize, longest: usize, menu: Menu) {
    each_case(cases, |g| {
        let properties = [(); 3].map(|()| generate::property(g, size, menu));
        let (spec, steps) = (spec_of(&properties), generate::trace(g, longest));
        let log = as_json(g, &steps);
        let input =
            Input::stream("log.jsonl", Trickle(log.as_bytes(), pick(g, &[70, 900, 3500, 1 << 20])));
        let ways = [directly(&spec, &steps), through_a_log(&spec, input, None)];
        for (at, property) in properties.iter().enumerate() {
            let expected = findings(property, &steps);
            ways.iter().for_each(|found| assert_eq!(found[at], expected, "{property}\n{log}"));
        }
    });
}

#[test]
fn bounds_in_steps() {
    agree(1500, 6, 14, Menu::STEPS);
}

#[test]
fn time_counts_occurrences_and_durations() {
    agree(1500, 6, 14, Menu::ALL);
}

#[test]
fn long_traces_of_which_most_is_forgotten() {
    agree(100, 5, 150, Menu { durations: false, ..Menu::ALL });
    agree(60, 4, 200, Menu { widest: 50, time: true, ..Menu::STEPS });
}

#[test]
fn the_past_a_word_at_a_time() {
    each_case(400, |g| {
        let menu = Menu { future: false, widest: pick(g, &[3, 70, 200]), ..Menu::STEPS };
        let bodies = [(); 3].map(|()| generate::formula(g, 4, menu));
        let (spec, steps) = (
            spec_of(&bodies.each_ref().map(|body| format!("always {body}"))),
            generate::trace(g, 500),
        );
        let log = as_json(g, &steps);
        let input =
            Input::stream("log.jsonl", Trickle(log.as_bytes(), pick(g, &[70, 900, 3500, 1 << 20])));
        for (found, body) in through_a_log(&spec, input, None).iter().zip(&bodies) {
            let values =
                Trace { steps: &steps, is_finished: true, period: None }.values(body, true);
            let expected =
                (0..).zip(values).filter(|value| value.1 == Truth::False).map(|(at, _)| (at, at));
            assert_eq!(found.0, Vec::from_iter(expected), "{body}");
        }
    });
}

#[test]
fn durations() {
    each_case(1500, |g| {
        let size = below(g, 7);
        let property =
            Formula::Prefix("always", None, Formula::Duration(generate::stretch(g, size)).into());
        let (spec, steps) = (spec_of(&[&property]), generate::trace(g, 12));
        let (log, expected) = (as_json(g, &steps), [findings(&property, &steps)]);
        assert_eq!(directly(&spec, &steps), expected, "{property}\n{log}");
        assert_eq!(
            through_a_log(&spec, Input::stream("log.jsonl", log.as_bytes()), None),
            expected,
            "{property}"
        );
    });
}

#[test]
fn quantifiers_over_occurrences() {
    each_case(3000, |g| {
        let (rule, steps) = (Rule::new(g), generate::trace(g, 16));
        let mut found = directly(&spec_of(&[&rule]), &steps).remove(0).0;
        found.sort_unstable();
        assert_eq!(found, rule.violations(&steps), "{rule}\n{}", as_json(g, &steps));
    });
}

#[test]
fn each_key_is_a_trace_of_its_own() {
    each_case(300, |g| {
        let property = generate::property(g, 5, Menu { numbers: false, time: false, ..Menu::ALL });
        let steps =
            Vec::from_iter(generate::trace(g, 40).into_iter().map(|step| (below(g, 3), step)));
        let rows = steps
            .iter()
            .map(|(key, Step { is_true: [a, b, c], .. })| format!("k{key},{a},{b},{c}\n"));
        let log = "case,a,b,c\n".to_owned() + &rows.collect::<String>();
        let own = Vec::from_iter(steps.iter().filter(|step| step.0 == 0).map(|step| step.1));
        let found = through_a_log(
            &spec_of(&[&property]),
            Input::stream("log.csv", log.as_bytes()),
            Some("k0"),
        );
        assert_eq!(found[0].0, findings(&property, &own).0, "{property}\n{log}");
    });
}

/// `c` is the tick. A flow here is a few words, and a few runs that get stuck.
#[test]
fn claims_about_words_and_dead_ends() {
    each_case(1200, |g| {
        let property = generate::property(g, 5, Menu { numbers: false, widest: 3, ..Menu::ALL });
        let words = Vec::from_iter(
            (0..=below(g, 2)).map(|_| Vec::from_iter((0..=below(g, 6)).map(|_| below(g, 3)))),
        );
        let spelled =
            |word: &Vec<usize>| Vec::from_iter(word.iter().map(|&name| NAMES[name])).join(" ");
        let texts = Vec::from_iter(
            words.iter().map(|word| format!("{} {}", spelled(word), pick(g, &["", "wait(s)"]))),
        );
        // A stuck run that another word goes on from is no dead end.
        let is_maximal = |at: usize| {
            !texts[at].contains("wait")
                || !words
                    .iter()
                    .any(|other| other.len() > words[at].len() && other.starts_with(&words[at]))
        };
        let text = format!(
            "{PRELUDE}events a, b, c\ntick c = 1s\ncheck {} satisfies {property}",
            texts.join(" | ")
        );
        let is_broken = |at: usize| {
            let ticks =
                |last: usize| words[at][..=last].iter().filter(|&&name| name == 2).count() as i64;
            let steps = Vec::from_iter(words[at].iter().enumerate().map(|(at, &name)| Step {
                is_true: [0, 1, 2].map(|own| own == name),
                time: ticks(at),
            }));
            let is_false = Trace { steps: &steps, is_finished: true, period: None }
                .values(&property, true)[0]
                == Truth::False;
            !findings(&property, &steps).0.is_empty() || (is_false && is_maximal(at))
        };
        let expected =
            if (0..words.len()).any(is_broken) { Verdict::Fails } else { Verdict::Holds };
        assert_eq!(
            Spec::parse(&text).unwrap().checks()[0].decide(Limits::default()).verdict,
            expected,
            "{text}"
        );
    });
}
