//! Public data with expected results, and the workloads. `.ci/run` runs these.
#![cfg(feature = "cli")]

mod support;

use std::process::Command;

use support::{flowexpr, shared};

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
fn no_claim_about_any_number_of_copies_is_refuted() {
    let results =
        flowexpr(&["check", "--json", "--memory", "20M", &shared("workloads/unbounded.flow")], "")
            .json();
    assert!(
        results.len() > 20 && results.iter().all(|result| result["verdict"] != "fails"),
        "{results:?}"
    );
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
