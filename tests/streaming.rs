//! Files and streams give what feeding their events one by one gives, however they are cut up.

use std::io::Read;
use std::num::NonZero;
use std::ops::ControlFlow;

use crate::reference::check_property;
use crate::reference::generate::{below, pick};
use flowexpr::{Event, Flow, Input, Matcher, Outcome, Place, TraceOptions};
use quickcheck::{Arbitrary, Gen};

const SPECS: [&str; 10] = [
    "(connection_opened (request_received \"response sent\" | timed_out) connection_closed)*",
    "seq(i in 1..30, step.i)*",
    "(a (b c | d) e)*",
    "(a a b | \"x, y\" überweisen)*",
    "(a b c)* || (d e)* || ((long_event_name_1 long_event_name_2)*)",
    "shuffle(i in 1..12, (p.i q.i)*)",
    "sync(i in 1..12, (p.i all)*)",
    "(a (b c)||* d?)*",
    "(a t{40,3000} b | c)*",
    "(_* a _{50} b)*",
];

/// Yields its bytes a few at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1 = self.1 * 31 % 1009;
        let len = buffer.len().min(self.1 % 300 + 1);
        self.0.read(&mut buffer[..len])
    }
}

/// The outcome of a trace and, if it is rejected, where, at which event and after which.
type Finding = (Outcome, Option<(Place, Event, Option<Event>)>);

#[derive(Clone)]
struct Sample {
    spec: &'static str,
    has_lines: bool,
    /// Spaced evenly, with nearly every trace finished, as a program would write it.
    is_tidy: bool,
    text: String,
    findings: Vec<Finding>,
}

impl std::fmt::Debug for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} on {} bytes, lines: {}", self.spec, self.text.len(), self.has_lines)
    }
}

impl Sample {
    /// Appends one trace: a walk through the flow that may stray, and then go on for a while.
    fn walk(&mut self, g: &mut Gen, matcher: &mut Matcher, place: &mut Place, len: usize) {
        let line_end = pick(g, &["\n", "\r\n"]);
        let stray_at = len.saturating_sub(1 + below(g, 6));
        let (mut previous, mut rejection) = (None, None);
        let strays = below(g, if self.is_tidy { 100 } else { 3 }) == 0;
        matcher.reset();
        for step in 0..len + 100 {
            if step >= len && (!self.is_tidy || strays || matcher.outcome().is_accepted()) {
                break;
            }
            let expected = matcher.expected();
            let mut options = if expected.is_complement() {
                ["a", "b"].map(Event::from).into()
            } else {
                expected.listed().to_vec()
            };
            // Mostly the first option, so that counts and closures grow large.
            options.extend(
                vec![options.clone(); 60]
                    .concat()
                    .into_iter()
                    .filter(|event| ["b", "t"].contains(&event.as_str()))
                    .take(60),
            );
            let event = if (strays && step == stray_at) || options.is_empty() {
                "zz".into()
            } else {
                pick(g, &options)
            };
            if !matcher.feed(event.as_str()) {
                rejection.get_or_insert((*place, event.clone(), previous));
            }
            let gap =
                pick(g, &[" ", " ", ",", ", ", "\t", if self.has_lines { " " } else { line_end }]);
            let gap = if self.is_tidy { " " } else { gap };
            let written = format!("{event}{gap}");
            self.text += &written;
            place.column += written.chars().count() as u64;
            if gap == line_end {
                *place = Place { line: place.line + 1, column: 1 };
            }
            previous = Some(event);
        }
        if self.is_tidy && bool::arbitrary(g) {
            self.text.truncate(self.text.trim_end_matches(' ').len());
        }
        self.text += line_end;
        *place = Place { line: place.line + 1, column: 1 };
        self.findings.push((matcher.outcome(), rejection));
    }
}

impl Arbitrary for Sample {
    fn arbitrary(g: &mut Gen) -> Self {
        let mut sample = Self {
            spec: pick(g, &SPECS),
            has_lines: below(g, 3) > 0,
            is_tidy: bool::arbitrary(g),
            text: String::new(),
            findings: Vec::new(),
        };
        let (mut matcher, mut place) =
            (Flow::parse(sample.spec).unwrap().matcher(), Place { line: 1, column: 1 });
        if !sample.has_lines {
            let len = pick(g, &[50, 5000, 5000, 200_000]);
            sample.walk(g, &mut matcher, &mut place, len);
        }
        while sample.has_lines && sample.text.len() < 30_000 {
            let len = pick(g, &[0, 1, 3, 4, 6, 12, 12, 60, 60, 60, 400, 3000]);
            sample.walk(g, &mut matcher, &mut place, len);
        }
        sample
    }
}

fn findings_in(input: Input, sample: &Sample, threads: usize) -> Vec<Finding> {
    let options =
        TraceOptions::default().lines(sample.has_lines).threads(NonZero::new(threads).unwrap());
    let mut findings = Vec::new();
    let tally =
        Flow::parse(sample.spec).unwrap().matcher().match_input(input, options, |mut report| {
            findings.push((
                report.outcome,
                report.event.map(|event| (report.place, event, report.before.pop())),
            ));
            ControlFlow::Continue(())
        });
    assert_eq!(
        tally.unwrap().accepted as usize,
        findings.iter().filter(|finding| finding.0.is_accepted()).count()
    );
    findings
}

#[test]
fn streams_and_files_agree_with_single_events() {
    fn property(mut sample: Sample) {
        assert!(
            findings_in(Input::stream("stream", Trickle(sample.text.as_bytes(), 1)), &sample, 1)
                == sample.findings
        );
        if sample.has_lines {
            // Enough copies to make a file of many blocks.
            let (lines, findings) =
                (sample.findings.len() as u64, std::mem::take(&mut sample.findings));
            sample.text = sample.text.repeat(25);
            for (copy, (outcome, mut rejection)) in
                (0..25).flat_map(|copy| findings.iter().map(move |each| (copy, each.clone())))
            {
                rejection.iter_mut().for_each(|(place, ..)| place.line += copy * lines);
                sample.findings.push((outcome, rejection));
            }
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &sample.text).unwrap();
        assert!(findings_in(Input::open(&file).unwrap(), &sample, 3) == sample.findings);
    }
    check_property(60, 8, property as fn(Sample));
}
