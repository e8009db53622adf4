//! From what a method found to a decision. No witness gets past here until the matcher agrees.

use std::time::Duration;

use super::decision::{Decision, Fault, Verdict, Witness};
use super::finding::{Counterexample, Finding};
use super::portfolio::Conclusion;
use super::timeline::Timeline;
use crate::automaton::State;
use crate::base::{Limit, Limits, Map, Word, counted, grouped, joined};
use crate::flow::{Flow, Kind, Listed};
use crate::matching::{Matcher, Standing};

/// A longer witness is folded. If the matcher cannot take its repeats at once, it could need hours.
const LONGEST_SURE: u64 = 10_000_000;
const BRIEFLY: Duration = Duration::from_millis(300);

impl Conclusion {
    /// `confirm` says what a counterexample shows, or refuses it.
    pub fn judge(
        self,
        confirm: impl FnOnce(&Counterexample) -> Option<(Fault, Option<Timeline>)>,
    ) -> Decision {
        let decision = match self.finding {
            Ok(Finding::Holds) => {
                Decision { reasons: self.reasons, ..Decision::bare(Verdict::Holds) }
            }
            Ok(Finding::NoUse) => Decision::bare(Verdict::Unknown(Limit::Unbounded)),
            Ok(Finding::Fails(found)) => match confirm(&found) {
                None => Decision::bare(Verdict::Unknown(Limit::Replay)),
                Some((fault, timeline)) => {
                    let witness = Witness {
                        word: found.word,
                        cycle: None,
                        fault,
                        is_shortest: found.is_shortest,
                        timeline,
                    };
                    Decision { witness: Some(witness), ..Decision::bare(Verdict::Fails) }
                }
            },
            Err(limit) => Decision {
                note: coverage(self.cleared, self.cleared_copies),
                ..Decision::bare(Verdict::Unknown(limit))
            },
        };
        let methods =
            if matches!(decision.verdict, Verdict::Unknown(_)) { Vec::new() } else { self.methods };
        Decision { methods, explored: self.explored, ..decision }
    }
}

/// What the searches have ruled out.
fn coverage(events: Option<u64>, copies: Option<u64>) -> Option<String> {
    let copies = copies.map(|most| match most {
        1 => "with one copy open at a time".to_owned(),
        _ => format!("with up to {} copies open at once", grouped(most)),
    });
    let events = events.map(|most| format!("of up to {}", counted(most, "event")));
    let ways = joined(copies.into_iter().chain(events), ", nor one ");
    (!ways.is_empty()).then(|| format!("there is no counterexample {ways}"))
}

/// What the matcher says of a witness. Where it cannot tell, the path that was found stands.
pub(super) struct Replay(Standing);

impl Replay {
    pub fn new(flow: &Flow, word: &Word, limits: Limits) -> Self {
        if let Kind::Automaton(listed) = flow.unnamed().kind()
            && word.len() <= LONGEST_SURE
        {
            return Self(walk(listed, word));
        }
        let limits =
            if word.len() > LONGEST_SURE { limits.timeout(BRIEFLY).starting_now() } else { limits };
        let mut matcher = Matcher::new(flow, limits);
        matcher.feed_word(word);
        Self(matcher.standing())
    }

    /// Whether the witness is a word, if the matcher can tell.
    pub fn is_word(&self) -> Option<bool> {
        (!matches!(self.0, Standing::Unknown(_))).then_some(self.0 == Standing::Accepted)
    }

    pub fn is_run(&self) -> Option<bool> {
        match self.0 {
            Standing::Unknown(_) | Standing::Incomplete { is_exact: false } => None,
            standing => Some(standing != Standing::Rejected),
        }
    }
}

/// For one word on a listed automaton, building a matcher would cost more than the search did.
fn walk(Listed { nfa, symbols }: &Listed, word: &Word) -> Standing {
    let mut states: Vec<State> = nfa.starts.clone();
    let mut readings = Map::default();
    for event in word.events() {
        let reads: &Vec<bool> = readings.entry(event).or_insert_with(|| {
            symbols.iter().map(|events| events.contains(event.as_str())).collect()
        });
        let mut seen = bit_set::BitSet::new();
        let edges = states.iter().flat_map(|&state| nfa.edges_of(state));
        states = edges
            .filter(|&&(symbol, to)| reads[symbol as usize] && seen.insert(to as usize))
            .map(|edge| edge.1)
            .collect();
        if states.is_empty() {
            return Standing::Rejected;
        }
    }
    if states.iter().any(|&state| nfa.is_final(state)) {
        Standing::Accepted
    } else {
        Standing::Incomplete { is_exact: true }
    }
}
