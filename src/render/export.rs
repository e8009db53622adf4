//! A flow as an automaton for other tools, or as an expression again.

use super::elimination::expression_of;
use crate::automaton::{Label, Nfa, State, Watching};
use crate::base::{
    Alphabet, Diagnostic, Event, EventSet, Letter, Limit, Limits, OrderedMap, grouped, joined,
};
use crate::flow::{Flow, Stepper, View, alphabet_of};

const MOST_STATES: usize = 2_000_000;
/// Counting an edge once for each of its events.
const MOST_EDGES: usize = 5_000_000;

/// A flow's words as a finite automaton with one start, no silent edges and no dead ends.
///
/// It is the minimal DFA, unless that is larger than the flow's own NFA.
///
/// ```
/// use flowexpr::{Export, Flow, Limits};
///
/// let export = Export::new(&Flow::parse("a b || a")?, Limits::default())?;
/// assert!(export.to_mata()?.starts_with("@NFA-explicit"));
/// assert!(Flow::parse(&export.to_expression()?)?.equals(&"a (a b | b a)".parse()?, Limits::default()).holds());
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct Export {
    nfa: Nfa,
    alphabet: std::sync::Arc<Alphabet>,
}

pub(super) fn refuse_endless_words(flow: &Flow) -> Result<(), Diagnostic> {
    match flow.facts().has_cycle {
        true => Err(Diagnostic::new("this automaton is of finite words, and the flow has `^ω`")
            .help("take `prefix(A)` or `runs(A)`")),
        false => Ok(()),
    }
}

impl Export {
    /// Lists the states, with counts unrolled.
    ///
    /// # Errors
    ///
    /// If there are too many, as with most closures.
    pub fn new(flow: &Flow, limits: Limits) -> Result<Self, Diagnostic> {
        refuse_endless_words(flow)?;
        let mut stepper = Stepper::new(alphabet_of(&[flow], &[]), limits);
        let start = stepper.lower(&[flow], View::Words)?[0];
        let most = if flow.facts().has_closure { MOST_STATES / 20 } else { MOST_STATES };
        let own = match stepper.without_silence(start, most) {
            Ok(Some(own)) => own.trimmed().merged(),
            Ok(None) | Err(Limit::Unbounded) => {
                return Err(Diagnostic::new(format!("the flow has more than {} states to export", grouped(most as u64)))
                    .help("counts and shuffles are unrolled, and a closure may have no finite automaton at all"));
            }
            Err(limit) => return Err(limit.into()),
        };
        let start = stepper.embed(own.clone());
        let dfa = stepper
            .deterministic(start, Watching::Events, 4 * own.len() + 1000)?
            .map(|dfa| dfa.merged());
        let (nfa, alphabet) =
            (dfa.filter(|dfa| dfa.len() <= own.len()).unwrap_or(own), stepper.alphabet);
        let edges: usize = nfa
            .all_edges()
            .filter_map(|(_, label, _)| Some(alphabet.events_of(label.letter()?).len()))
            .sum();
        if edges > MOST_EDGES {
            return Err(Diagnostic::new(format!(
                "the flow has more than {} edges to export",
                grouped(MOST_EDGES as u64)
            )));
        }
        stepper.budget.hold(64 * edges)?;
        Ok(Self { nfa, alphabet })
    }

    /// How many states there are. They are numbered from 0, which is the start.
    pub fn state_count(&self) -> usize {
        self.nfa.len()
    }

    /// The final states.
    pub fn finals(&self) -> impl Iterator<Item = usize> {
        self.nfa.finals.iter()
    }

    /// One edge for each pair of states that events join: its source, its events and its target.
    pub fn edges(&self) -> impl Iterator<Item = (usize, EventSet, usize)> {
        self.nfa.states().flat_map(move |from| {
            let mut by_target: OrderedMap<State, Vec<Letter>> = OrderedMap::default();
            self.nfa.edges_of(from).iter().for_each(|&(label, to)| {
                by_target.entry(to).or_default().extend(Label::letter(label))
            });
            by_target.into_iter().map(move |(to, letters)| {
                (
                    from as usize,
                    self.alphabet.event_set(&letters.into_iter().collect()),
                    to as usize,
                )
            })
        })
    }

    /// Mata's `@NFA-explicit`.
    pub fn to_mata(&self) -> Result<String, Diagnostic> {
        let finals: String = self.finals().map(|state| format!(" q{state}")).collect();
        let edges = self.lines(|from, event, to| {
            let is_bare = !event.is_empty()
                && !event.contains(|c: char| {
                    c.is_whitespace() || c.is_control() || "\"\\#()&|!".contains(c)
                });
            Ok(format!(
                "q{from} {} q{to}\n",
                if is_bare { event.into() } else { Event::from(event).quoted() }
            ))
        })?;
        Ok(format!("@NFA-explicit\n%Alphabet-auto\n%Initial q0\n%Final{finals}\n{edges}"))
    }

    /// The AT&T text that OpenFst, foma and HFST read, with each event as both input and output.
    pub fn to_att(&self) -> Result<String, Diagnostic> {
        let edges = self.lines(|from, event, to| {
            let is_reserved =
                matches!(event, "" | "<eps>") || (event.starts_with('@') && event.ends_with('@'));
            if is_reserved || event.contains(char::is_whitespace) {
                return Err(Diagnostic::new(format!(
                    "AT&T text has no way to write the event {}",
                    Event::from(event)
                ))
                .help("`rename` it"));
            }
            Ok(format!("{from}\t{to}\t{event}\t{event}\n"))
        })?;
        Ok(edges + &joined(self.finals().map(|state| format!("{state}\n")), ""))
    }

    /// An expression with the same words.
    pub fn to_expression(&self) -> Result<String, Diagnostic> {
        expression_of(self).ok_or_else(|| {
            Diagnostic::new("the expression would be longer than 16 MB")
                .help("export it as an automaton")
        })
    }

    /// A spec file with that expression as its only flow.
    pub fn to_spec(&self) -> Result<String, Diagnostic> {
        let mut name = String::from("main");
        while self.alphabet.letter(&name) != Letter::OTHER {
            name.push('_');
        }
        Ok(format!("{name} = {}\n", self.to_expression()?))
    }

    fn lines(
        &self,
        line: impl Fn(usize, &str, usize) -> Result<String, Diagnostic>,
    ) -> Result<String, Diagnostic> {
        let mut text = String::new();
        for (from, events, to) in self.edges() {
            if events.is_complement() {
                return Err(Diagnostic::new(
                    "this format has no wildcard, and the flow allows events that nothing names",
                )
                .help("close the alphabet with an `events` statement, or export to JSON"));
            }
            for event in events.listed() {
                text += &line(from, event.as_str(), to)?;
            }
        }
        Ok(text)
    }
}
