//! The objects that `--json` prints, and the reading back of a witness.

use std::io::{self, Write};

use flowexpr::{Decision, Edit, Event, EventSet, Export, Fault, Outcome, Verdict, Word};
use serde::{Deserialize, Serialize};

use crate::judged::{Judged, verdict};

/// A longer witness is written as blocks with counts.
const LONGEST_UNFOLDED: u64 = 10_000;

pub fn print(out: &mut impl Write, object: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, object)?;
    out.write_all(b"\n")
}

fn names(events: &[Event]) -> impl Iterator<Item = &str> {
    events.iter().map(Event::as_str)
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stretch {
    Event(String),
    Folded { events: Vec<String>, times: u64 },
}

pub fn stretches(word: &Word) -> Vec<Stretch> {
    if word.len() <= LONGEST_UNFOLDED {
        return word.events().map(|event| Stretch::Event(event.as_str().into())).collect();
    }
    word.blocks()
        .map(|(events, times)| Stretch::Folded {
            events: names(events).map(Into::into).collect(),
            times,
        })
        .collect()
}

/// The word of a witness array, or of a result that has one, with one round of its loop.
pub fn read_witness(text: &str) -> Option<Word> {
    let value: serde_json::Value = serde_json::from_str(text).ok()?;
    let mut word = Word::default();
    let stem = Vec::<Stretch>::deserialize(value.get("witness").unwrap_or(&value)).ok()?;
    for stretch in stem.into_iter().chain(Vec::deserialize(&value["loop"]).unwrap_or_default()) {
        match stretch {
            Stretch::Event(event) => word.push(&[event.into()], 1),
            Stretch::Folded { events, times } => {
                word.push(&events.into_iter().map(Event::from).collect::<Vec<_>>(), times)
            }
        }
    }
    Some(word)
}

#[derive(Serialize)]
pub struct Origin<'a> {
    pub file: &'a str,
    pub line: usize,
    pub claim: &'a str,
}

#[derive(Serialize)]
pub struct ClaimResult<'a> {
    #[serde(flatten)]
    origin: Option<Origin<'a>>,
    verdict: &'static str,
    #[serde(flatten)]
    witness: Option<WitnessFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    because: &'a [String],
    method: String,
    states: usize,
}

#[derive(Serialize)]
struct WitnessFields {
    witness: Vec<Stretch>,
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    cycle: Option<Vec<Stretch>>,
    shortest: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    side: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<u64>,
}

impl<'a> ClaimResult<'a> {
    pub fn new(origin: Option<Origin<'a>>, verdict: &'static str, decision: &'a Decision) -> Self {
        let witness = decision.witness.as_ref().map(|witness| WitnessFields {
            witness: stretches(&witness.word),
            cycle: witness.cycle.as_ref().map(stretches),
            shortest: witness.is_shortest,
            side: match witness.fault {
                Fault::WordOfLeft | Fault::RunOfLeft => Some("left"),
                Fault::WordOfRight => Some("right"),
                _ => None,
            },
            at: if let Fault::NotAWord { at, .. } = witness.fault { at } else { None },
        });
        let reason = match decision.verdict {
            Verdict::Unknown(limit) => Some(limit.to_string()),
            _ => decision.witness.as_ref().map(|witness| witness.fault.to_string()),
        };
        Self {
            origin,
            verdict,
            witness,
            reason,
            note: decision.note.as_deref(),
            because: &decision.reasons,
            method: decision
                .methods
                .iter()
                .map(|method| method.name())
                .collect::<Vec<_>>()
                .join(", "),
            states: decision.explored,
        }
    }
}

#[derive(Default, Serialize)]
pub struct TraceResult<'a> {
    trace: &'a str,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<Vec<&'a str>>,
    /// Where `expected` is `["_"]`, the events that it leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    except: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fitness: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repair: Option<Vec<EditFields<'a>>>,
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum EditFields<'a> {
    Keep(&'a str),
    Delete(&'a str),
    Insert(&'a str),
}

impl<'a> From<&'a Edit> for EditFields<'a> {
    fn from(edit: &'a Edit) -> Self {
        match edit {
            Edit::Keep(event) => Self::Keep(event.as_str()),
            Edit::Delete(event) => Self::Delete(event.as_str()),
            Edit::Insert(event) => Self::Insert(event.as_str()),
        }
    }
}

impl<'a> TraceResult<'a> {
    pub fn new(judged: &'a Judged) -> Self {
        let &Judged { file, cost, fitness, column, .. } = judged;
        let repair =
            judged.repair.map(|repair| repair.edits.iter().map(EditFields::from).collect());
        let bare = Self {
            trace: &judged.trace,
            verdict: verdict(judged.outcome),
            file,
            cost,
            fitness,
            repair,
            ..Self::default()
        };
        let placed = |bare| Self {
            event: judged.event.map(Event::as_str),
            line: Some(judged.line),
            column,
            ..bare
        };
        match judged.outcome {
            Outcome::Accepted => bare,
            Outcome::Unknown(limit) => Self { reason: Some(limit.to_string()), ..placed(bare) },
            Outcome::Incomplete { expected, is_exact } => {
                placed(bare).expecting(expected, *is_exact)
            }
            Outcome::Rejected { at, expected, is_exact } => {
                Self { at: Some(*at), ..placed(bare).expecting(expected, *is_exact) }
            }
        }
    }

    fn expecting(self, events: &'a EventSet, is_exact: bool) -> Self {
        let listed = Some(names(events.listed()).collect());
        let (expected, except) =
            if events.is_complement() { (Some(vec!["_"]), listed) } else { (listed, None) };
        Self { expected, except, exact: (!is_exact).then_some(false), ..self }
    }
}

#[derive(Serialize)]
pub struct Automaton {
    states: usize,
    start: usize,
    finals: Vec<usize>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    #[serde(flatten)]
    label: Label,
    to: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Events(Vec<String>),
    Except(Vec<String>),
}

impl Automaton {
    pub fn new(export: &Export) -> Self {
        let edges = export.edges().map(|(from, events, to)| {
            let label = if events.is_complement() { Label::Except } else { Label::Events };
            Edge { from, label: label(names(events.listed()).map(Into::into).collect()), to }
        });
        Self {
            states: export.state_count(),
            start: 0,
            finals: export.finals().collect(),
            edges: edges.collect(),
        }
    }
}
