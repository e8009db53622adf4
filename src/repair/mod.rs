//! The fewest insertions and deletions that make a trace a word: an optimal alignment.
//!
//! A flow with a small minimal automaton gets the edit distance against that, in `table`. Any other
//! gets a `search` on its terms.

mod search;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use self::search::Search;
use self::table::Table;
use crate::base::{Alphabet, Event, Letter, Limit, Limits, joined};
use crate::flow::{Flow, alphabet_of};

/// What a repair does at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// An event of the trace stays.
    Keep(Event),
    /// One goes.
    Delete(Event),
    /// One is added.
    Insert(Event),
}

/// A cheapest way to make a trace a word. `Display` writes it as a diff: `a -x +b c`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// In order.
    pub edits: Vec<Edit>,
    /// The insertions and deletions.
    pub cost: u64,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// The events that stay are shown only this near to a change.
        const CONTEXT: usize = 3;
        let runs = self.edits.chunk_by(|a, b| matches!((a, b), (Edit::Keep(_), Edit::Keep(_))));
        let texts = runs.map(|run| match run.len().checked_sub(CONTEXT) {
            Some(rest) if rest > CONTEXT + 1 => {
                format!("{} … {}", joined(&run[..CONTEXT], " "), joined(&run[rest..], " "))
            }
            _ => joined(run, " "),
        });
        f.write_str(&joined(texts, " "))
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keep(event) => write!(f, "{event}"),
            Self::Delete(event) => write!(f, "-{event}"),
            Self::Insert(event) => write!(f, "+{event}"),
        }
    }
}

/// An edit, where the event of the trace is the next one.
#[derive(Clone, Copy)]
enum Step {
    Keep,
    Delete,
    Insert(Letter),
}

/// Repairs traces, and keeps what it learns about the flow.
///
/// ```
/// use flowexpr::{Flow, Limits, Repairer};
///
/// let mut repairer = Repairer::new(&Flow::parse("open read* close")?, Limits::default());
/// let repair = repairer.repair(&["open".into(), "write".into()]).unwrap().unwrap();
/// assert_eq!((repair.cost, repair.to_string().len()), (2, "open -write +close".len()));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Repairer {
    alphabet: Arc<Alphabet>,
    table: Option<Arc<Table>>,
    search: Result<Search, Limit>,
}

impl Repairer {
    /// The limits are for each trace.
    pub fn new(flow: &Flow, limits: Limits) -> Self {
        let alphabet = alphabet_of(&[flow], &[]);
        let table = Table::new(flow, &alphabet, limits).map(Arc::new);
        Self { table, search: Search::new(flow, &alphabet, limits), alphabet }
    }

    /// `None` if the flow has no word at all.
    pub fn repair(&mut self, trace: &[Event]) -> Result<Option<Repair>, Limit> {
        let letters: Vec<Letter> =
            trace.iter().map(|event| self.alphabet.letter(event.as_str())).collect();
        let steps = match self.table.as_ref().and_then(|table| table.align(&letters)) {
            Some(steps) => Some(steps),
            None => self.search.as_mut().map_err(|limit| *limit)?.align(&letters)?,
        };
        let (mut events, Some(steps)) = (trace.iter().cloned(), steps) else { return Ok(None) };
        let cost = steps.iter().filter(|step| !matches!(step, Step::Keep)).count() as u64;
        let edits = steps.into_iter().filter_map(|step| match step {
            Step::Keep => events.next().map(Edit::Keep),
            Step::Delete => events.next().map(Edit::Delete),
            Step::Insert(letter) => Some(Edit::Insert(self.alphabet.example(letter))),
        });
        Ok(Some(Repair { edits: edits.collect(), cost }))
    }
}
