//! The formats of logs, and telling which one an input has.

use crate::trace::Input;

/// How the events of an input are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Events split by white space or commas.
    Words,
    /// A header and rows, split by commas, semicolons, tabs or bars.
    Table,
    /// JSON objects: one to a line, one after another, or in an array.
    Json,
    /// The XML event logs of process mining.
    Xes,
    /// Lines of any text, which the spec's `event` statements classify.
    Raw,
}

impl Format {
    /// By the ending of its name, under any `.gz`.
    pub(crate) fn by_name(input: &Input) -> Option<Self> {
        let name = input.name().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
            "csv" | "tsv" => Some(Self::Table),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "xes" => Some(Self::Xes),
            _ => None,
        }
    }

    /// By how it starts, where no list of words could start so.
    pub(crate) fn by_content(input: &Input) -> Option<Self> {
        let start: Vec<u8> = input
            .start
            .iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace())
            .take(8)
            .collect();
        let starts_with =
            |openings: &[&str]| openings.iter().any(|each| start.starts_with(each.as_bytes()));
        (starts_with(&["<?xml", "<logxes", "<log>", "<!--"]).then_some(Self::Xes))
            .or(starts_with(&["{\"", "[{\""]).then_some(Self::Json))
    }
}
