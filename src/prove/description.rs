//! What there is to know of a flow at a glance.

use super::decision::{Verdict, Witness};
use crate::automaton::Watching;
use crate::base::{Event, Limits};
use crate::flow::{Flow, Ownership, Stepper, View, alphabet_of};

/// The most states, and the most work, for the minimal automaton.
const MOST_STATES: usize = 200_000;
const MOST_WORK: u64 = 3_000_000;

/// Facts about a flow. Each `None` is a fact that is not known within the limits.
///
/// ```
/// let about = flowexpr::Flow::parse("a (b | c){2}")?.describe(Default::default());
/// assert_eq!((about.states, about.is_finite), (Some(4), Some(true)));
/// assert_eq!(about.example.unwrap().word.to_string(), "a b b");
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// The events that it names, in order.
    pub events: Vec<Event>,
    /// Whether it has a wildcard.
    pub has_wildcard: bool,
    /// Its events and operators, with parameters expanded.
    pub size: usize,
    /// Those of its minimal DFA; for a cyclic flow, that of its runs.
    pub states: Option<usize>,
    /// Whether it has no word.
    pub is_empty: Option<bool>,
    /// Whether the lengths of its words have a bound.
    pub is_finite: Option<bool>,
    /// A word, which says whether it is a shortest.
    pub example: Option<Witness>,
}

impl Flow {
    /// Works out its [`Description`].
    pub fn describe(&self, limits: Limits) -> Description {
        let (limits, owned) = (limits.starting_now(), Ownership::default().of(self));
        let (emptiness, alphabet) =
            (self.subset_of(&Self::nothing(), limits), alphabet_of(&[self], &[]));
        let listed = if self.facts().has_cycle { self.clone().runs() } else { self.clone() };
        let mut stepper = Stepper::new(alphabet.clone(), limits);
        stepper.budget.set_horizon(Some(if self.facts().has_closure {
            MOST_WORK / 100
        } else {
            MOST_WORK
        }));
        let dfa = stepper
            .lower(&[&listed], View::Words)
            .and_then(|start| stepper.deterministic(start[0], Watching::Events, MOST_STATES));
        let dfa = dfa.ok().flatten().map(|dfa| dfa.trimmed().merged());
        let is_acyclic = dfa.as_ref().filter(|_| !self.facts().has_cycle).map(|dfa| {
            let components = dfa.components(|_| true);
            dfa.all_edges()
                .all(|(from, _, to)| components[from as usize] != components[to as usize])
        });
        let is_endless = emptiness.witness.as_ref().is_some_and(|witness| witness.cycle.is_some());
        Description {
            events: if owned.is_complement() {
                alphabet.named().map(|(event, _)| event.clone()).collect()
            } else {
                owned.listed().to_vec()
            },
            has_wildcard: self.facts().has_wildcard,
            size: self.size(),
            states: dfa.map(|dfa| dfa.len()),
            is_empty: (!matches!(emptiness.verdict, Verdict::Unknown(_)))
                .then_some(emptiness.holds()),
            is_finite: if emptiness.holds() || is_endless {
                Some(!is_endless)
            } else {
                is_acyclic.or(self.has_bounded_words())
            },
            example: emptiness.witness,
        }
    }
}
