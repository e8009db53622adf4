//! The peers for logs: each only reads a file with its parser, on one thread, and counts the records.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};

use regex_automata::meta::Regex;
use serde::Deserialize;

pub const MODE: &str = "--only-parse";

pub const PATTERNS: [&str; 3] = [
    r"session\[(?<key>\d+)\]: opened",
    r"session\[(?<key>\d+)\]: worked",
    r"session\[(?<key>\d+)\]: closed",
];

#[derive(Deserialize)]
struct Record<'a> {
    case: &'a str,
    activity: &'a str,
}

pub fn count_records(format: &str, path: &str) {
    let mut file = BufReader::with_capacity(1 << 17, File::open(path).expect("a log"));
    let (mut records, mut line) = (0, String::new());
    if format == "csv" {
        let mut reader =
            csv::ReaderBuilder::new().buffer_capacity(1 << 17).from_reader(file.into_inner());
        let mut row = csv::ByteRecord::new();
        while reader.read_byte_record(&mut row).expect("a row") {
            records += 1;
        }
        return println!("{records} records");
    }
    let regex = Regex::new_many(&PATTERNS).expect("valid patterns");
    let mut groups = regex.create_captures();
    while file.read_line(&mut line).expect("a line") > 0 {
        if format == "jsonl" {
            let Record { case, activity } = serde_json::from_str(&line).expect("a record");
            black_box((case, activity));
        } else {
            regex.captures(&line, &mut groups);
            black_box(groups.get_group(1).expect("a key"));
        }
        records += 1;
        line.clear();
    }
    println!("{records} records");
}
