//! The command line.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use flowexpr::Limits;

use crate::memory::default_memory;

const AFTER_HELP: &str = "\
A SPEC is FILE.flow:NAME, a .flow file with one flow or one named `main`, a finite .al model, a .mata
or .dot automaton, a process tree (.ptml, or pm4py's text), a /regex/ over characters, or an expression.

Exit status: 0 holds or accepted; 1 fails, rejected, incomplete or pending; 2 bad input; 3 unknown.";

pub const STEP_HELP: &str = "\
Each line of input has events. For properties it is one step: the names that are true, fields as
speed=35, and a time in seconds as @1.5.

:undo takes back the last line, :reset starts again, and :quit ends. The colon may be left out if
the spec has no such event.";

/// Match traces, prove inclusion and safety, and draw automata, with Shaw's flow expressions
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Decide every `check` in .flow files, and every `spec` in .al files
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Check that traces, or the cases of a log, fit a spec
    #[command(after_help = AFTER_HELP)]
    Match(Match),
    /// Watch the `property` and `when` statements of a file over traces or a live stream
    Monitor(Monitor),
    /// Decide whether every word of A is a word of B
    #[command(after_help = AFTER_HELP)]
    Subset(Pair),
    /// Decide whether A and B have the same words
    #[command(after_help = AFTER_HELP)]
    Equal(Pair),
    /// Draw a flow as an automaton, or a property as its observer
    #[command(after_help = AFTER_HELP)]
    Draw(Draw),
    /// Write a flow or a property as an automaton, an expression, a monitor or an observer
    #[command(after_help = AFTER_HELP)]
    Export(Export),
    /// Make traces of a spec, one to a line: the shortest, unless an option asks for others
    #[command(after_help = AFTER_HELP)]
    Sample(Sample),
    /// Walk a spec, or the properties of a file, by hand
    #[command(after_help = STEP_HELP)]
    Step {
        /// A SPEC, or a file with properties
        spec: String,
    },
    /// Describe a spec: its events, its size, and its shortest word
    #[command(after_help = AFTER_HELP)]
    Info {
        /// What to describe
        spec: String,
    },
    /// Find the shortest and the longest stretch of a run that meets a duration formula
    Measure(Measure),
    /// Translate LTL, in the syntax of Spot, to Büchi automata in HOA
    Ltl(Ltl),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("kind"))]
pub struct Sample {
    /// What the traces are of
    pub spec: String,
    /// The shortest words [default]
    #[arg(long, group = "kind")]
    pub shortest: bool,
    /// Random words of exactly this many events
    #[arg(long, value_name = "EVENTS", group = "kind")]
    pub length: Option<u64>,
    /// A few words that between them take every transition
    #[arg(long, group = "kind", conflicts_with = "count")]
    pub cover: bool,
    /// Traces that the spec rejects, each one edit from a word
    #[arg(long, group = "kind", alias = "near-miss")]
    pub near_misses: bool,
    /// How many
    #[arg(short = 'n', long, value_name = "NUMBER", default_value = "10")]
    pub count: NonZero<usize>,
    /// The same seed gives the same traces
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    pub seed: u64,
    /// Runs, which need not be finished, in place of words
    #[arg(long)]
    pub prefix: bool,
}

#[derive(Args)]
pub struct Measure {
    /// A flow of a .flow file, a model of an .al file, or an expression
    pub spec: String,
    /// What stands within dc{ }, as in '<req> ^ [!ack] ^ <ack>'
    pub formula: String,
}

#[derive(Args)]
pub struct Ltl {
    /// As in 'G(req -> F ack)'
    #[arg(value_name = "FORMULA", required_unless_present = "file")]
    pub formulas: Vec<String>,
    /// A file with a formula on each line; `-` is standard input
    #[arg(short = 'F', long)]
    pub file: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// Override a const, as in -D n=20
    #[arg(short = 'D', long = "define", value_name = "NAME=INTEGER", global = true, value_parser = definition)]
    pub definitions: Vec<(String, i128)>,
    /// Each character is an event, in specs and in traces
    #[arg(long, global = true)]
    pub chars: bool,
    /// Print one JSON object for each result
    #[arg(long, global = true)]
    pub json: bool,
    /// Give up on a claim or a trace after this long [default: 60, renewed as a trace advances]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds)]
    timeout: Option<Duration>,
    /// Give up rather than use more memory than this, as in 500M or 8G [default: 2G, or half of what is free]
    #[arg(long, value_name = "SIZE", global = true, value_parser = size)]
    memory: Option<u64>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "NUMBER", global = true)]
    pub threads: Option<NonZero<usize>>,
}

impl Common {
    pub fn limits(&self) -> Limits {
        self.limits_for_one_of(1)
    }

    pub fn limits_for_one_of(&self, sharers: usize) -> Limits {
        let limits =
            self.timeout.map_or_else(Limits::default, |timeout| Limits::default().timeout(timeout));
        limits.memory(self.memory.unwrap_or_else(default_memory) / sharers.max(1) as u64)
    }
}

#[derive(Args)]
pub struct Pair {
    /// A SPEC
    pub a: String,
    /// A SPEC
    pub b: String,
}

#[derive(Args)]
pub struct Match {
    /// What the traces must fit
    pub spec: String,
    #[command(flatten)]
    pub logs: Logs,
    /// Find the fewest insertions and deletions that make each trace fit
    #[arg(long)]
    pub repair: bool,
    /// Print a CSV row for each trace
    #[arg(long, conflicts_with_all = ["json", "junit"])]
    pub csv: bool,
    /// Print the results as JUnit XML
    #[arg(long, conflicts_with = "json")]
    pub junit: bool,
    /// Also write a page with the summary and a diagram of use
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Skip events that no name or wildcard in the spec covers
    #[arg(long, help_heading = LOGS)]
    pub ignore_unknown: bool,
}

#[derive(Args)]
pub struct Monitor {
    /// A .flow file, or FILE.flow:NAME for one of its properties
    pub file: String,
    #[command(flatten)]
    pub logs: Logs,
}

#[derive(Args)]
pub struct Logs {
    /// Lists of events, or CSV, JSON, XES or text logs, perhaps gzipped; `-` or none is standard input
    #[arg(value_name = "TRACE")]
    pub traces: Vec<PathBuf>,
    /// Each line is a trace, and an empty line is the empty one
    #[arg(long)]
    pub lines: bool,
    /// An unfinished trace, or a pending property, passes
    #[arg(long)]
    pub prefix: bool,
    /// Explain this many failures in each file, and count the rest
    #[arg(long, value_name = "NUMBER", default_value_t = 10, conflicts_with = "json")]
    pub show: u64,
    /// The format [default: by the file's name and start, or raw if the spec has patterns]
    #[arg(long, help_heading = LOGS)]
    pub format: Option<LogFormat>,
    /// The field of the event; join several with + [default: activity, event, concept:name, …]
    #[arg(long, value_name = "FIELD", help_heading = LOGS)]
    pub event: Vec<String>,
    /// The field that tells cases apart; join several with + [default: case id, case, key, …]
    #[arg(long, value_name = "FIELD", help_heading = LOGS)]
    pub key: Vec<String>,
    /// The field of the timestamp [default: timestamp, time, ts, …]
    #[arg(long, value_name = "FIELD", help_heading = LOGS)]
    pub time: Option<String>,
    /// A pattern such as '%d/%m/%Y %H:%M', or the unit of a number: days, s, ms, us or ns
    #[arg(long, value_name = "FORMAT", help_heading = LOGS)]
    pub time_format: Option<String>,
    /// Take records in the order of their timestamps, and not of the file
    #[arg(long, help_heading = LOGS, conflicts_with = "follow")]
    pub sort: bool,
    /// Fail if a line matches no pattern, or a record has no event
    #[arg(long, help_heading = LOGS)]
    pub strict: bool,
    /// Wait for more at the end of a file, and let time run on with the wall clock
    #[arg(long, help_heading = LOGS)]
    pub follow: bool,
}

const LOGS: &str = "Logs";

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    /// Events split by white space or commas
    #[value(alias = "plain", alias = "trace")]
    Words,
    /// A table with a header; also tsv
    #[value(alias = "tsv")]
    Csv,
    /// Objects, one to a line or in an array; also jsonl
    #[value(alias = "jsonl", alias = "ndjson")]
    Json,
    /// An XML event log
    Xes,
    /// Any lines, classified by the spec's `event` statements
    #[value(alias = "text", alias = "log")]
    Raw,
}

impl From<LogFormat> for flowexpr::Format {
    fn from(format: LogFormat) -> Self {
        match format {
            LogFormat::Words => Self::Words,
            LogFormat::Csv => Self::Table,
            LogFormat::Json => Self::Json,
            LogFormat::Xes => Self::Xes,
            LogFormat::Raw => Self::Raw,
        }
    }
}

#[derive(Args)]
pub struct Draw {
    /// What to draw
    pub spec: String,
    /// Write to this file, in the format of its ending [default: DOT on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format, whatever the ending
    #[arg(long)]
    pub format: Option<Format>,
    /// Draw a deterministic automaton, with counts unrolled
    #[arg(long)]
    pub dfa: bool,
    /// Draw the smallest deterministic automaton
    #[arg(long)]
    pub minimal: bool,
    /// Light up a run: its events, a file of them, or a --json result; `-` is standard input
    #[arg(long, value_name = "EVENTS")]
    pub trace: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    #[value(alias = "gv")]
    Dot,
    Svg,
    Png,
    Pdf,
    #[value(alias = "mermaid")]
    Mmd,
}

#[derive(Args)]
pub struct Export {
    /// What to export
    pub spec: String,
    /// The format
    #[arg(long, value_name = "FORMAT")]
    pub to: Target,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    /// Mata's @NFA-explicit
    Mata,
    /// AT&T text, for OpenFst, foma and HFST
    #[value(alias = "at&t")]
    Att,
    /// States and edges
    Json,
    /// An expression
    #[value(alias = "expression")]
    Expr,
    /// A spec file that defines `main` as that expression
    Flow,
    /// A monitor in C99
    C,
    /// A monitor in Rust
    #[value(alias = "rs")]
    Rust,
    /// A finite observer for NuSMV
    Smv,
    /// A finite observer for VIS and ABC
    #[value(alias = "mv")]
    BlifMv,
    /// A finite observer in Esterel v5
    #[value(alias = "strl")]
    Esterel,
}

fn definition(text: &str) -> Result<(String, i128), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=INTEGER")?;
    let number = |digits: &str| digits.trim().replace('_', "").parse::<i128>().ok();
    let value = match value.split_once('^') {
        None => number(value),
        Some((base, power)) => number(base)
            .zip(number(power))
            .and_then(|(base, power)| base.checked_pow(power.try_into().ok()?)),
    };
    Ok((name.trim().into(), value.ok_or("the value must be an integer, such as 20 or 10^6")?))
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds: &f64| seconds > 0.);
    seconds
        .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        .ok_or("expected a number of seconds above 0".into())
}

fn size(text: &str) -> Result<u64, String> {
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let unit = unit.to_lowercase();
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|prefix| *prefix == unit.trim_end_matches('b').trim_end_matches('i'));
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    match bytes {
        Some(bytes) if bytes >= 1048576. => Ok(bytes as u64),
        _ => Err("expected a size of at least 1M, such as 500M or 8G".into()),
    }
}
