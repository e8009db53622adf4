//! `match` on logs, as people have them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{Run, command, flowexpr, with_files};

const SESSION: &str = "open read* close";

fn on_log(spec: &str, name: &str, log: impl AsRef<[u8]>, options: &[&str]) -> Run {
    let spec = if spec.contains('=') { spec.to_owned() } else { format!("main = {spec}") };
    with_files(
        &[("s.flow", spec.as_bytes()), (name, log.as_ref())],
        &[&["match", "s.flow", name], options].concat(),
    )
}

/// Each case as `key verdict`.
fn verdicts(spec: &str, name: &str, log: impl AsRef<[u8]>, options: &[&str]) -> String {
    let run = on_log(spec, name, log, &[options, &["--json"]].concat());
    assert_ne!(run.status, 2, "{}", run.err);
    let cases = run.json().into_iter().map(|case| format!("{} {}", case["trace"], case["verdict"]));
    cases.collect::<Vec<_>>().join(", ").replace('"', "")
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn xes(traces: &[(&str, &str)]) -> String {
    let name = |name: &str| {
        format!(
            "<string key=\"concept:name\" value=\"{name}\"><string key=\"concept:name\" value=\"inner\"/></string>"
        )
    };
    let trace = |(key, events): &(&str, &str)| {
        let events =
            events.split_whitespace().map(|event| format!("<event>{}</event>\n", name(event)));
        format!("<trace>{}{}</trace>\n", events.collect::<String>(), name(key))
    };
    format!(
        "<?xml version=\"1.0\"?>\n<log>{}\n{}</log>\n",
        name("log"),
        traces.iter().map(trace).collect::<String>()
    )
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "case,activity\n1,open\nNA,open\n1,close\n";
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let saved = [
        clean.into(),
        clean.replace(',', ";").replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        utf16,
        gzipped(clean),
        format!("Export of 3 March,\n\n{clean},\n\n").into(),
        format!(
            "sep=,\n{}",
            clean.replace("case,activity", " Case ID , ACTIVITY").replace(",o", ", o")
        )
        .into(),
        clean.replace("NA,", "case,activity\n\"NA\",").trim_end().into(),
    ];
    for log in saved {
        assert_eq!(verdicts(SESSION, "log.csv", log, &[]), "1 accepted, NA incomplete");
    }
}

#[test]
fn fields_can_be_nested_joined_and_missing() {
    let log = r#"{"who":{"pid":7,"fd":3},"op":["io","open"],"ok":true}
        {"who":{"pid":7,"fd":4},"op":["io","open"],"ok":true}
        {"who":{"pid":8,"fd":3},"op":["io","open"],"ok":true}
        {"who":{"pid":7,"fd":3},"op":["io","close"],"ok":true}
        {"who":{"pid":7},"op":["io","exit"],"ok":true}"#;
    let options = ["--key", "who.pid+who.fd", "--event", "op.1+ok"];
    assert_eq!(
        verdicts("\"open+true\" \"close+true\"", "log.jsonl", log, &options),
        "7+3 accepted, 7+4 rejected, 8+3 incomplete"
    );
}

#[test]
fn each_xes_trace_is_a_case_even_if_it_is_empty_or_shares_a_name() {
    let log = xes(&[("R&amp;D", "open close"), ("x", ""), ("x", "close")]);
    assert_eq!(
        verdicts(SESSION, "log", log, &[]),
        "R&D accepted, x incomplete, x (trace 3) rejected"
    );
}

#[test]
fn bad_input_names_its_line_and_is_never_a_pass() {
    let (whole, zipped) = (xes(&[("1", "open close")]), gzipped("case,event\n1,open\n1,close\n"));
    let timed = "tick t = 1s; main = open t* close";
    type Case<'a> = (&'a str, &'a str, &'a [u8], &'a [&'a str], &'a str);
    let cases: [Case; 14] = [
        (SESSION, "l.csv", b"id,what\n1,open\n", &["--event", "waht"], "the fields are id, what"),
        (
            SESSION,
            "l.csv",
            b"case,event,n\n1,open,1\n1,close",
            &[],
            "l.csv:3: the header has 3 fields",
        ),
        (
            SESSION,
            "l.csv",
            b"case,event\n1,open\n1,\"close",
            &[],
            "l.csv:3: this quote is never closed",
        ),
        (SESSION, "l.csv", b"case,event\n,open\n", &[], "l.csv:2: this record has no `case`"),
        (SESSION, "l.csv", b"case,event\n", &[], "no event was read"),
        (SESSION, "l.csv.gz", &zipped[..zipped.len() - 3], &[], "gzip stream is cut short"),
        (
            SESSION,
            "l.jsonl",
            b"{\"event\":\"open\"}\n{\"event\":\"clo",
            &[],
            "l.jsonl:2: this is not a JSON",
        ),
        (
            SESSION,
            "l.json",
            b"[{\"event\":\"open\"},\n{\"event\":\"close\"}",
            &[],
            "l.json:2: the file ends before",
        ),
        (
            SESSION,
            "l.xes",
            &whole.as_bytes()[..whole.len() - 7],
            &[],
            "l.xes:6: the file ends inside",
        ),
        ("event a = /x/; main = a*", "l.log", b"y\n", &[], "line 1 is no event: \"y\""),
        (timed, "l.txt", b"open close", &[], "neither timestamps nor ticks"),
        (
            timed,
            "l.csv",
            b"event,time\nopen,01/02/2024 10:00\n",
            &[],
            "the day or the month could come first",
        ),
        (timed, "l.csv", b"event,time\nopen,45730.5\n", &[], "the days of a spreadsheet"),
        (timed, "l.csv", b"event,time\nopen,1\nclose,soon\n", &[], "l.csv:3: cannot read \"soon\""),
    ];
    for (spec, name, log, options, cause) in cases {
        let run = on_log(spec, name, log, options);
        assert!(
            run.status == 2 && run.err.contains(cause) && !run.out.contains("fit"),
            "{cause}: {}",
            run.err
        );
    }
}

#[test]
fn every_form_of_timestamp_gives_the_same_gap() {
    for (first, second) in [
        ("2025-03-14T23:59:59Z", "2025-03-15T02:00:59+02:00"),
        ("2025-03-14 10:00:59.5", "2025-03-14 10:01:59.5"),
        ("2025-03-14 10:00:00,250", "2025-03-14 10:01:00,250"),
        ("1741946400.25", "1741946460.25"),
        ("1741946400000", "1741946460000"),
        ("2025/03/14 10:00:00.000", "2025/03/14 10:01:00.000"),
        ("12/03/2025 23:59", "13/03/2025 00:00"),
        ("3/12/2025 11:59 PM", "3/13/2025 12:00 AM"),
        ("31.01.2025 23:59:30", "01.02.2025 00:00:30"),
        ("Jun  9 23:59:30", "Jun 10 00:00:30"),
        ("14/Mar/2025:10:00:00 +0100", "14/Mar/2025:09:01:00 +0000"),
        ("10:00:00.000001", "10:01:00.000001"),
    ] {
        let log = format!("event;time\nopen;{first}\nclose;{second}\n");
        assert_eq!(
            verdicts("tick t = 1ms; main = open t^60000 close", "l.csv", log, &[]),
            "l.csv accepted",
            "{first}"
        );
    }
}

#[test]
fn a_silent_case_times_out_and_a_finished_one_does_not() {
    let spec = "tick t = 1us; main = (ask t^<=3600000000 answer)*";
    let log = "case,event,time\n1,ask,0\n2,ask,1\n1,answer,3600\n1,ask,90000\n1,answer,90001\n3,ask,90001\n";
    assert_eq!(verdicts(spec, "l.csv", log, &[]), "1 accepted, 2 rejected, 3 incomplete");
    assert_eq!(verdicts(spec, "l.txt", "ask t t answer", &[]), "l.txt accepted");
}

#[test]
fn the_order_is_the_files_unless_it_is_sorted() {
    let log = "case,event,time\n1,close,20\n1,noise,15\n1,open,10\n";
    let run = on_log(SESSION, "l.csv", log, &["--ignore-unknown"]);
    assert!(
        run.status == 1 && run.out.contains("run backwards: 1, first at l.csv:4"),
        "{}",
        run.out
    );
    assert_eq!(verdicts(SESSION, "l.csv", log, &["--sort"]), "1 rejected");
    assert_eq!(verdicts(SESSION, "l.csv", log, &["--sort", "--ignore-unknown"]), "1 accepted");
}

#[test]
fn the_first_pattern_that_matches_wins_and_strays_are_counted() {
    let spec = "event b = /late/\nignore /noise/\nevent \"a 1\" = /early/\nmain = \"a 1\" b";
    let log = "early\nearly noise\nwhat is this\n\nearly and late\n";
    let run = on_log(spec, "l.log", log, &[]);
    assert!(
        run.status == 0 && run.out.contains("no event: 1, first at l.log:3: \"what is this\""),
        "{}",
        run.out
    );
    assert_eq!(on_log(spec, "l.log", log, &["--strict"]).status, 1);
}

#[test]
fn the_worked_examples_print_what_the_book_shows() {
    let book = std::fs::read_to_string("book/src/logs.md").unwrap();
    let sessions: Vec<_> = book
        .split("```console\n$ flowexpr ")
        .skip(1)
        .filter_map(|rest| rest.split_once("```")?.0.split_once('\n'))
        .collect();
    assert_eq!(sessions.len(), 2);
    for (arguments, output) in sessions {
        assert_eq!(flowexpr(&arguments.split(' ').collect::<Vec<_>>(), "").out, output);
    }
}

#[test]
fn process_trees_mean_what_their_makers_say() {
    let node = |kind: &str, id: &str| {
        format!(
            "<{kind} id=\"{id}\" name=\"{id}\"/><parentsNode sourceId=\"r\" targetId=\"{id}\"/>"
        )
    };
    let ptml = |kind: &str| {
        format!(
            "<ptml><processTree root=\"r\"><{kind} id=\"r\"/>{}</processTree></ptml>",
            ["a", "b", "c"].map(|id| node("manualTask", id)).concat()
        )
    };
    for (name, tree, flow) in [
        ("t.ptml", ptml("xorLoop"), "a (b a)* c"),
        ("t.txt", "*( 'a', 'b', 'c' )".into(), "a ((b | c) a)*"),
        ("t.ptml", ptml("or"), "(a? || b? || c?) \\ ()"),
        (
            "t.txt",
            "<>( ->( 'a', 'b' ), X( tau, 'it's, (odd)' ) )".into(),
            "a b \"it's, (odd)\"? | \"it's, (odd)\" a b",
        ),
    ] {
        let run = with_files(&[(name, tree.as_bytes())], &["equal", name, flow]);
        assert_eq!(run.status, 0, "{tree}: {}{}", run.out, run.err);
    }
    assert_eq!(flowexpr(&["equal", "+( 'a', 'b' )", "a || b"], "").status, 0);
}

#[test]
fn plain_traces_and_closures_are_repaired() {
    let run =
        flowexpr(&["match", "(a b)||*", "--lines", "--repair", "--json"], "a a b b\n\nb a a x b\n");
    assert_eq!(
        run.json().iter().map(|case| case["cost"].as_u64()).collect::<Vec<_>>(),
        [0, 0, 3].map(Some)
    );
}

#[test]
fn a_live_stream_shows_a_timeout_while_it_is_silent() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.flow"), "tick t = 10ms; main = ask t^<5 answer").unwrap();
    let mut child = command(&folder, &["match", "s.flow", "--format", "csv", "--follow", "--json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_ref().unwrap().write_all(b"case,event,time\n1,ask,5\n2,answer,5\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with(r#"{"trace":"2","verdict":"rejected""#));
    assert!(lines.next().unwrap().starts_with(r#"{"trace":"1","verdict":"rejected","at":6"#));
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(lines.next(), None);
}

const HOSTILE: &str = "case,event\n=1+1,open\n=1+1,<script>document.title='run'</script>\n\"\"\"><img src=x>\",open\n2,open\n2,close\n";

#[test]
fn text_from_the_log_stays_text_in_tables() {
    let table = on_log(SESSION, "l.csv", HOSTILE, &["--csv", "--repair"]).out;
    let rows: Vec<_> =
        csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!((&rows[0][0], &rows[1][0], &rows[1][5]), ("'=1+1", "\"><img src=x>", "1"));
    let junit = on_log(SESSION, "l.csv", HOSTILE, &["--junit"]).out;
    assert!(
        junit.contains("tests=\"3\" failures=\"2\"")
            && !junit.contains("<script")
            && !junit.contains("<img")
    );
    assert!(on_log(SESSION, "l.csv", "", &["--junit"]).out.contains("errors=\"1\""));
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_the_report_and_runs_nothing_from_the_log() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("l.csv"), HOSTILE).unwrap();
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    // With no path, Graphviz is not found, and the picture is laid out in the process.
    for path in [std::env::var("PATH").unwrap(), String::new()] {
        command(&folder, &["match", SESSION, "l.csv", "--report", "r.html"])
            .env("PATH", path)
            .output()
            .unwrap();
        let browser = Command::new("chromium")
            .args([
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-sync",
            ])
            .args(["--disable-background-networking", "--disable-component-update", "--dump-dom"])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .arg(folder.path().join("r.html"))
            .output();
        let page = String::from_utf8(browser.unwrap().stdout).unwrap();
        assert!(
            page.contains("1 of 3 cases fit") && page.contains("<svg") && page.contains("3×"),
            "{page}"
        );
        assert!(
            page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<img"),
            "{page}"
        );
    }
}
