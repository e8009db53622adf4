//! Public data with expected results, and the workloads. `.ci/run` runs these.

use std::process::Command;

use crate::support::{command, finish, flowexpr, shared};

fn unzipped(path: &str) -> String {
    String::from_utf8(Command::new("gzip").arg("-dc").arg(shared(path)).output().unwrap().stdout)
        .unwrap()
}

#[test]
#[ignore = "needs the shared data"]
fn shaws_examples_hold() {
    assert_eq!(flowexpr(&["check", &shared("workloads/shaw.flow")], "").status, 0);
}

#[test]
#[ignore = "needs the shared data"]
fn claims_about_any_number_of_copies_hold() {
    assert_eq!(flowexpr(&["check", &shared("workloads/unbounded.flow")], "").status, 0);
    let ticks = shared("workloads/ticks.flow");
    assert_eq!(flowexpr(&["check", &ticks, "-D", "n=1000000000000"], "").status, 0);
}

#[test]
#[ignore = "needs the shared data"]
fn every_hdfs_trace_has_its_expected_verdicts() {
    let table = unzipped("corpus/system/hdfs/expected.tsv.gz");
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 27_276);
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let log = unzipped(&format!("corpus/system/hdfs/{}.gz", rows[0][0]));
        // One file puts the block's id and a comma before its events.
        let traces: String =
            log.lines().flat_map(|line| [line.rsplit(',').next().unwrap(), "\n"]).collect();
        for (column, spec) in (3..).zip(["strict", "replicating", "loose"]) {
            let results = flowexpr(
                &["match", &shared(&format!("workloads/hdfs.flow:{spec}")), "--lines", "--json"],
                &traces,
            )
            .json();
            assert!(results.iter().all(|result| result["verdict"] != "unknown"));
            let accepted = results.iter().map(|result| result["verdict"] == "accepted");
            assert!(
                accepted.eq(rows.iter().map(|row| row[column] == "1")),
                "{spec} on {}",
                rows[0][0]
            );
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn every_inclusion_has_its_expected_verdict() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        Command::new("tar")
            .arg("xf")
            .arg(shared("corpus/inclusion/automata.tar.xz"))
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let table = std::fs::read_to_string(shared("corpus/inclusion/expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 86);
    for row in rows {
        let run = finish(&mut command(&folder, &["subset", row[0], row[1]]), b"");
        assert_eq!(run.status, i32::from(row[2] == "no"), "{}: {}{}", row[0], run.out, run.err);
    }
}

#[test]
#[ignore = "needs the shared data"]
fn the_kernels_models_are_read_or_refused_by_name() {
    let model = |name: &str| shared(&format!("corpus/kernel/{name}.dot"));
    for name in [
        "wip",
        "wwnr",
        "sched/sco",
        "sched/scpd",
        "sched/sncid",
        "sched/snroc",
        "sched/sssw",
        "sched/sts",
        "sched/tss",
    ] {
        let expression = flowexpr(&["export", &model(name), "--to", "expr"], "").out;
        assert_eq!(flowexpr(&["equal", &model(name), &expression], "").status, 0, "{name}");
    }
    assert_eq!(
        flowexpr(&["equal", &model("wip"), "(preempt_disable sched_waking* preempt_enable)*"], "")
            .status,
        0
    );
    for (name, guard) in [
        ("stall", "clk < threshold_jiffies"),
        ("sched/opid", "irq_off == 1"),
        ("deadline/nomiss", "clk < DEADLINE_NS()"),
    ] {
        let run = flowexpr(&["draw", &model(name)], "");
        assert!(run.status == 2 && run.err.contains(guard), "{}", run.err);
    }
}

#[test]
#[ignore = "needs the shared data"]
fn every_case_of_the_process_logs_has_its_expected_fit_and_cost() {
    for (folder, log, trees) in [
        ("bpic2012", "log.xes.gz", &["_n20", "_n50"][..]),
        ("receipt", "log.xes.gz", &["_n20", "_n50"]),
        ("roadtraffic_variants", "log.xes.gz", &["_n20", "_n50"]),
        ("sepsis", "log.csv.gz", &["_n20", "_n50"]),
        ("synthetic_a42", "log.xes.gz", &[""]),
    ] {
        let path = |name: &str| shared(&format!("corpus/process/{folder}/{name}"));
        let table = std::fs::read_to_string(path("expected.tsv")).unwrap();
        for ((column, tree), ending) in
            (2..).step_by(2).zip(trees).flat_map(|tree| [(tree, "ptml"), (tree, "txt")])
        {
            let results = flowexpr(
                &[
                    "match",
                    &path(&format!("tree{tree}.{ending}")),
                    &path(log),
                    "--repair",
                    "--json",
                ],
                "",
            )
            .json();
            let ours = results.iter().map(|case| {
                format!(
                    "{} {} {}",
                    case["trace"].as_str().unwrap(),
                    u8::from(case["verdict"] == "accepted"),
                    case["cost"]
                )
            });
            let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
            assert!(
                ours.eq(rows.map(|row| format!("{} {} {}", row[0], row[column], row[column + 1]))),
                "{folder}{tree}.{ending}"
            );
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn repeated_messages_of_a_real_sshd_count_as_failures() {
    let log = shared("corpus/system/loghub/OpenSSH_2k.log.gz");
    let verdicts = ["tries=5", "tries=6"].map(|tries| {
        let results =
            flowexpr(&["match", "examples/sshd.flow", &log, "-D", tries, "--json"], "").json();
        results.into_iter().find(|case| case["trace"] == "24227").unwrap()["verdict"].clone()
    });
    assert_eq!(verdicts, ["rejected", "accepted"]);
}

#[test]
#[ignore = "needs the shared data"]
fn the_timescales_cases_agree_at_every_step() {
    let cases = std::fs::read_to_string(shared("corpus/timescales/expected.jsonl")).unwrap();
    assert_eq!(cases.lines().count(), 60);
    for case in cases.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
        let spec = format!(
            "property p = always ({})",
            case["past"].as_str().unwrap().replace(['{', '}'], "")
        );
        let trace = shared(&format!("corpus/timescales/{}", case["trace"].as_str().unwrap()));
        let results = crate::support::with_files(
            &[("p.flow", spec.as_bytes())],
            &["monitor", "p.flow", &trace, "--json"],
        )
        .json();
        let changes: Vec<(u64, bool)> = serde_json::from_value(case["changes"].clone()).unwrap();
        let is_false =
            |step: &u64| !changes[changes.partition_point(|change| change.0 <= *step) - 1].1;
        let expected = (0..case["steps"].as_u64().unwrap()).filter(is_false);
        assert!(results.iter().filter_map(|result| result["step"].as_u64()).eq(expected), "{spec}");
        assert!(results.last().unwrap()["violations"].is_u64());
    }
}
