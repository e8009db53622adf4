//! Logs of many cases, against matching each case by itself.

use std::io::Read;
use std::ops::ControlFlow;

use crate::reference::expr::{Expr, spec};
use crate::reference::generate::{below, pick};
use crate::reference::{EVENTS, check_property};
use flowexpr::{Case, Flow, Input, Limits, LogChecker, LogOptions, Outcome, Spec};
use quickcheck::{Arbitrary, Gen};
use serde_json::json;

/// Gives its bytes a few at a time, so that records are cut anywhere.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1 = (self.1 * 7 + 3) % 23;
        let len = buffer.len().min(1 + self.1);
        self.0.read(&mut buffer[..len])
    }
}

fn cases_of(flow: &Flow, options: LogOptions, limits: Limits, input: Input) -> Vec<Case> {
    let mut cases = Vec::new();
    let keep = |case| {
        cases.push(case);
        ControlFlow::Continue(())
    };
    LogChecker::new(flow, options, limits).check(input, keep).unwrap();
    cases
}

const KEYS: [&str; 9] = [
    "1",
    "NA",
    "a,b",
    "say \"hi\"",
    "two\nlines",
    "ключ",
    "fifteen letters",
    "sixteen letters!",
    "{\"]},\\",
];

/// Each record is a key and an event.
#[derive(Clone, Debug)]
struct Log(Vec<(&'static str, char)>);

impl Arbitrary for Log {
    fn arbitrary(g: &mut Gen) -> Self {
        Self(
            (0..1 + below(g, 30))
                .map(|_| (pick(g, &KEYS), pick(g, &['a', 'a', 'b', 'b', 'c', 'z'])))
                .collect(),
        )
    }
}

impl Log {
    fn table(&self, delimiter: u8, style: csv::QuoteStyle, end: csv::Terminator) -> Vec<u8> {
        let mut table = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .quote_style(style)
            .terminator(end)
            .from_writer(Vec::new());
        table.write_record(["Activity", "Case ID"]).unwrap();
        self.0
            .iter()
            .for_each(|(key, event)| table.write_record([&event.to_string(), *key]).unwrap());
        table.into_inner().unwrap()
    }

    fn files(&self) -> [(&str, Vec<u8>); 5] {
        let objects = || {
            self.0
                .iter()
                .map(|(key, event)| json!({"other": [{"case": 0}], "case": key, "event": event}))
        };
        [
            ("log.csv", self.table(b',', csv::QuoteStyle::Necessary, csv::Terminator::Any(b'\n'))),
            ("log.csv", self.table(b';', csv::QuoteStyle::Always, csv::Terminator::CRLF)),
            ("log.tsv", self.table(b'\t', csv::QuoteStyle::Necessary, csv::Terminator::Any(b'\r'))),
            ("log.jsonl", objects().map(|object| format!("{object}\n")).collect::<String>().into()),
            ("log.json", serde_json::to_vec_pretty(&objects().collect::<Vec<_>>()).unwrap()),
        ]
    }

    fn trace_of(&self, key: &str) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |record| record.0 == key).map(|record| record.1.to_string())
    }
}

#[test]
fn each_case_stands_as_it_would_alone_in_every_format() {
    fn property(expr: Expr, log: Log) {
        let flow = Spec::parse(&spec(&[&expr], "")).unwrap().flow("A").unwrap();
        for (name, bytes) in log.files() {
            let cases = cases_of(
                &flow,
                LogOptions::default(),
                Limits::default(),
                Input::stream(name, Trickle(&bytes, 0)),
            );
            assert_eq!(
                cases.len(),
                KEYS.iter().filter(|key| log.trace_of(key).count() > 0).count()
            );
            for Case { key, outcome, .. } in cases {
                assert_eq!(outcome, flow.check_word(log.trace_of(&key)), "{key:?} in {name}");
            }
        }
    }
    check_property(150, 8, property as fn(Expr, Log));
}

/// The file is read by several threads, and the small memory makes the matcher flush its cache.
#[test]
fn a_large_file_keeps_its_cases_and_its_lines() {
    let (mut g, folder) = (Gen::from_size_and_seed(8, 7), tempfile::tempdir().unwrap());
    let records: Vec<(usize, char)> =
        (0..60_000).map(|_| (below(&mut g, 200), pick(&mut g, &EVENTS[..3]))).collect();
    let rows =
        records.iter().map(|(key, event)| format!("{key},{event},\"a cell\r\nof two lines\"\r\n"));
    let path = folder.path().join("log.csv");
    std::fs::write(&path, "case,event,note\r\n".to_owned() + &rows.collect::<String>()).unwrap();
    for text in ["_* a _{12}", "a* || b{0,100} || c{90,}", "(a b)||* || [b c]*"] {
        let (flow, limits) = (Flow::parse(text).unwrap(), Limits::default().memory(4 << 20));
        let cases = cases_of(&flow, LogOptions::default(), limits, Input::open(&path).unwrap());
        assert_eq!(cases.len(), 200);
        for Case { key, outcome, line, .. } in cases.into_iter().step_by(10) {
            let own =
                (2..).step_by(2).zip(&records).filter(|(_, record)| record.0.to_string() == key);
            let (lines, events): (Vec<u64>, Vec<String>) =
                own.map(|(line, record)| (line, record.1.to_string())).unzip();
            assert_eq!(outcome, flow.check_word(events), "{text}");
            let at =
                if let Outcome::Rejected { at, .. } = outcome { at as usize } else { lines.len() };
            assert_eq!(line, lines[at - 1]);
        }
    }
}

#[test]
fn timestamps_give_the_ticks_that_writing_them_out_would() {
    fn property(gaps: Vec<u8>) {
        let spec = Spec::parse("tick t = 10ms; main = a t{0,3} (b t{1,4})* c").unwrap();
        let (flow, mut now) = (spec.main().unwrap(), 0);
        let (mut log, mut trace) = ("event,time_ms\na,7\n".to_owned(), vec!["a"]);
        for (at, gap) in gaps.iter().enumerate() {
            let (event, before) = (if at + 1 == gaps.len() { "c" } else { "b" }, now / 10);
            now += 6 * usize::from(gap % 8);
            log += &format!("{event},{}\n", 7 + now);
            trace.extend(vec!["t"; now / 10 - before].into_iter().chain([event]));
        }
        let cases = cases_of(
            &flow,
            LogOptions::of(&spec).time("time_ms"),
            Limits::default(),
            Input::stream("log.csv", log.as_bytes()),
        );
        assert_eq!(cases[0].outcome, flow.check_word(trace), "{log}");
    }
    check_property(200, 6, property as fn(Vec<u8>));
}
