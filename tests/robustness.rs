//! Large inputs, inputs past a limit, and damaged ones. None may panic, overflow the stack or hang.

use std::ops::ControlFlow;
use std::time::Duration;

use flowexpr::{Buchi, Input, Limits, Loader, LogChecker, LogMonitor, LogOptions, Sampler, Spec};
use quickcheck::Gen;

use crate::reference::each_case;
use crate::reference::generate::pick;
use crate::support::with_files;

#[test]
fn a_flat_spec_may_have_a_hundred_thousand_parts() {
    let events = Vec::from_iter((0..100_000).map(|number| format!("e{number}")));
    for (between, trace) in [(" | ", "e99999".into()), (" ", events.join(" "))] {
        let spec = format!("main = {}\ncheck main never e5 e4", events.join(between));
        let files = [("flat.flow", spec.as_bytes()), ("trace", trace.as_bytes())];
        assert_eq!(
            [&["match", "flat.flow", "trace"][..], &["check", "flat.flow"]]
                .map(|arguments| with_files(&files, arguments).status),
            [0, 0]
        );
    }
}

#[test]
fn wide_choices_are_compared() {
    let choice = |count, more: &str| {
        Vec::from_iter((0..count).map(|at| format!("e{at} (x{at}{more})"))).join(" | ")
    };
    let spec = format!(
        "all = {}\nfewer = {}\nwider = {}
         check all == all\ncheck fewer <= all\ncheck not all <= fewer\ncheck all <= wider",
        choice(5000, ""),
        choice(4999, ""),
        choice(5000, " | z")
    );
    assert_eq!(with_files(&[("a.flow", spec.as_bytes())], &["check", "a.flow"]).status, 0);
}

#[test]
fn past_a_limit_the_refusal_names_it() {
    let nested = |open: &str, inside: &str, close: &str| {
        [open.repeat(100_000), inside.into(), close.repeat(100_000)].concat()
    };
    let doubled = |line: fn(usize) -> String| String::from_iter((0..100).map(line));
    let cases = [
        ("a.flow", format!("main = {}", nested("(", "a", ")")), "1,000 deep"),
        ("a.flow", format!("main = {}", nested("~", "a", "")), "1,000 deep"),
        ("a.flow", format!("property p = {}", nested("next ", "a", "")), "1,000 deep"),
        (
            "a.al",
            format!("module m integer x; m: x' = {} endmodule", nested("(", "1", ")")),
            "1,000 deep",
        ),
        ("a.al", nested("module m ", "", "endmodule "), "1,000 deep"),
        ("a.flow", "main = seq(i in 1..1000000000, a.i)".into(), "4,000,000"),
        (
            "a.flow",
            doubled(|at| format!("let l{} = l{at} and l{at}\n", at + 1))
                + "property p = always l100",
            "4,000,000",
        ),
        (
            "a.al",
            doubled(|at| format!("module m{0} m{0}: m{at}() | m{at}() endmodule\n", at + 1))
                + "module m0 m0: true endmodule",
            "4,000,000",
        ),
        ("a.ptml", format!("<ptml>{}", " ".repeat(20 << 20)), "16 MiB"),
    ];
    for (name, text, limit) in cases {
        let run = with_files(&[(name, text.as_bytes())], &["info", name]);
        assert!(run.status == 2 && run.err.contains(limit), "{}: {:.300}", &text[..30], run.err);
    }
}

const SPLINTERS: [&str; 40] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "\\",
    "\n",
    "\r",
    "\0",
    ",",
    ";",
    ":",
    ".",
    "-",
    "|",
    "&",
    "^",
    "*",
    "=",
    "<",
    ">",
    "@",
    "_",
    "/",
    " ",
    "0",
    "-1",
    "99999999999999999999",
    "9223372036854775807",
    "1e400",
    "ω",
    "é",
    "\u{feff}",
    " not ",
    " next ",
    "count(",
    "^ω",
];

/// A few edits, each with a splinter or with a piece of the text itself.
fn damaged(g: &mut Gen, text: &[u8]) -> Vec<u8> {
    let (mut text, mut random) =
        (text.to_vec(), fastrand::Rng::with_seed(quickcheck::Arbitrary::arbitrary(g)));
    for _ in 0..random.usize(1..4) {
        let mut span = |longest: usize| {
            let start = random.usize(..=text.len());
            start..text.len().min(start + random.usize(..=longest))
        };
        let (cut, copied) = (span(pick(g, &[0, 1, 4, 30])), span(25));
        let new = pick(
            g,
            &[
                Vec::new(),
                text[copied].to_vec(),
                pick(&mut Gen::from_size_and_seed(1, random.u64(..)), &SPLINTERS).into(),
            ],
        );
        text.splice(cut, new);
    }
    text
}

fn examples(ending: &str) -> Vec<Vec<u8>> {
    let mut paths =
        Vec::from_iter(std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
        .iter()
        .filter(|path| path.extension().unwrap() == ending)
        .map(|path| std::fs::read(path).unwrap())
        .filter(|text| text.len() < 2000)
        .collect()
}

fn brief() -> Limits {
    Limits::default().timeout(Duration::from_millis(20)).memory(100 << 20)
}

/// Whatever is refused has a message that can be shown. A panic names the input.
fn survives(
    cases: u64,
    seeds: &[Vec<u8>],
    read: impl Fn(&[u8]) -> Result<(), flowexpr::Diagnostic> + std::panic::RefUnwindSafe,
) {
    each_case(cases, |g| {
        let seed = pick(g, seeds);
        let text = damaged(g, &seed);
        let message = std::panic::catch_unwind(|| read(&text).err().map(|error| error.to_string()));
        assert!(
            message.is_ok_and(|message| message != Some(String::new())),
            "{}",
            String::from_utf8_lossy(&text)
        );
    });
}

fn exercise(spec: Spec) -> Result<(), flowexpr::Diagnostic> {
    spec.checks().iter().take(2).for_each(|check| drop(check.decide(brief())));
    flowexpr::Monitor::new(spec.properties())?.step(flowexpr::Step::event("a"), |_| {})?;
    Sampler::new(&spec.main()?, brief()).shortest(1).map(drop)
}

#[test]
fn damaged_specs_and_models() {
    let formulas = b"const n = 2; tick t = 1s; fluent f(i) = on a.i off b; main = import /a[b-d]+/ | lock(k, a.1 t^<=n b)||{2}
        check main satisfies always (f(1) -> b since[1,n] a.1 unless[0,2s] dc{ [] (<b> ^ [[!t]] => slen < 3) })
        when a assert @(a, -1) - @(b, count(a)) <= 1.5s and x != \"y\"; property q = forall(i, exists(j, @(a, i) < @(b, j + 1)))";
    survives(1500, &[examples("flow"), vec![formulas.to_vec(); 4]].concat(), |text| {
        exercise(Loader::new().limits(brief()).parse(&String::from_utf8_lossy(text))?)
    });
    survives(1500, &examples("al"), |text| {
        exercise(Loader::new().limits(brief()).parse_model(&String::from_utf8_lossy(text))?)
    });
    survives(3000, &[b"G(a -> F[1:3] \"b c\") xor X[2] !c M (d=0 U []<>e)".into()], |text| {
        Buchi::from_ltl(&String::from_utf8_lossy(text), brief()).map(drop)
    });
}

#[test]
fn damaged_automata_and_trees() {
    let files = [
        (
            "mata",
            "@NFA-explicit\n%Initial q0\n%Final q1\n%Epsilon e\nq0 a q1\nq1 e q0\nq1 \"b c\" q1\n",
        ),
        ("mata", "@NFA-bits\n%Initial q0\n%Final !q0 & !q2\nq0 (a1 & !a2) | a3 q1\nq1 \\true q2\n"),
        (
            "dot",
            "digraph { {node [shape=point] s}; s -> a; b [peripheries=2]; a -> {b c} [label=\"x\\ny, [^z]\"]; /* no */ c -> a }",
        ),
        ("tree", "->( 'a', X( 'b', tau ), *( 'c', +( 'd', O( 'e', 'f' ) ) ) )"),
        (
            "ptml",
            "<ptml><processTree root=\"r\"><xorLoop id=\"r\"/><manualTask id=\"a\" name=\"a&amp;\"/><automaticTask id=\"t\"/><parentsNode sourceId=\"r\" targetId=\"a\"/><parentsNode sourceId=\"r\" targetId=\"t\"/></processTree></ptml>",
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (ending, text) in files {
        let path = folder.path().join(format!("damaged.{ending}"));
        survives(1000, &[text.into()], |text| {
            std::fs::write(&path, text).unwrap();
            Sampler::new(&Loader::new().automaton(&path)?, brief()).shortest(2).map(drop)
        });
    }
}

#[test]
fn damaged_logs() {
    let logs = [
        ("txt", "a, \"b \\\" \\u{9}\" a\nb\n"),
        (
            "csv",
            "case;event;time;n\n1;a;2025-03-01T10:00:00Z;1.5\n\"2\";\"b\";2025-03-01 10:00:01;2\n1;b;2025-03-01T10:00:02+01:00;3\n",
        ),
        (
            "jsonl",
            "{\"case\":1,\"event\":\"a\",\"time\":1,\"n\":1}\n{\"case\":1,\"event\":\"b\",\"time\":2,\"n\":2}\n{\"case\":2,\"event\":\"a\",\"time\":3,\"n\":[3]}\n",
        ),
        (
            "json",
            "[{\"event\":\"a\",\"time\":\"Mar  1 10:00:00\",\"n\":1},\n {\"event\":\"b\",\"time\":\"Mar  1 10:00:09\"}]",
        ),
        (
            "xes",
            "<log><trace><string key=\"concept:name\" value=\"1\"/><event><string key=\"concept:name\" value=\"a\"/><int key=\"n\" value=\"1\"/><date key=\"time:timestamp\" value=\"2025-03-01T10:00:00Z\"/></event></trace></log>",
        ),
    ];
    let spec =
        "tick t = 1s\nmain = (a t^<5 b)*\nproperty p = always (a -> n > 1 or eventually[0,2s] b)";
    for (ending, text) in logs {
        survives(600, &[text.into()], |text| {
            let (spec, input) = (Spec::parse(spec)?, || {
                Input::stream(format!("log.{ending}"), std::io::Cursor::new(text.to_vec()))
            });
            let watched = LogMonitor::new(spec.properties(), LogOptions::of(&spec), brief()).watch(
                input(),
                |violation| {
                    let _ = violation.evidence();
                    ControlFlow::Continue(())
                },
            );
            LogChecker::new(&spec.main()?, LogOptions::of(&spec), brief())
                .check(input(), |_| ControlFlow::Continue(()))
                .map(drop)
                .and(watched)
        });
    }
}
