//! Inclusion between two listed automata, forwards and backwards at once.
//!
//! One direction is often a thousand times faster than the other, and nothing tells which. So they
//! take turns. If neither is quick, states that are bisimilar are joined, across the two automata
//! too, and both start again.

use crate::automaton::{
    Antichain, Automaton, Difference, Label, Nfa, Outcome, Search, State, Subsets, Walker,
    Watching, coarsest_stable,
};
use crate::base::{Alphabet, Budget, Limit};
use crate::flow::{Effort, Flow, Kind, Step, Stepper, View};
use crate::prove::finding::{Attempt, Finding, Path, finding};
use crate::prove::question::{Question, Relation};

/// The work of one turn.
const TURN: u64 = 5000;
/// Reversing costs about this much work for each edge, and bisimulation this much more.
const REVERSAL_COST: u64 = 1;
const BISIMULATION_COST: u64 = 30;

pub(in crate::prove) fn words(question: &Question, effort: &mut Effort) -> Attempt {
    let sides = [&question.left, &question.right];
    if question.relation != Relation::Within || sides.iter().any(|side| side.facts().has_closure) {
        return Ok(Finding::NoUse);
    }
    let (alphabet, left, right) = effort.with_stepper(&sides, &[], |_, stepper| {
        Ok((stepper.alphabet.clone(), listed(sides[0], stepper)?, listed(sides[1], stepper)?))
    })?;
    let mut forwards = Problem::new(left, &right);
    let edges = forwards.nfa.edge_count() as u64;
    let mut path = effort.at_most(REVERSAL_COST * edges + TURN, |effort| forwards.alone(effort))?;
    if path.is_none() {
        let mut backwards = forwards.reversed();
        path = effort
            .at_most(BISIMULATION_COST * edges, |effort| race([&forwards, &backwards], effort))?;
        if path.is_none() {
            (forwards, backwards) = (forwards.merged(), backwards.merged());
            path = Some(race([&forwards, &backwards], effort)?);
        }
    }
    let path = path.flatten();
    Ok(finding(path, |label| step(label, &alphabet)))
}

fn step(label: Label, alphabet: &Alphabet) -> Step {
    label
        .letter()
        .map_or(Step::Silent(String::new()), |letter| Step::Event(alphabet.example(letter)))
}

fn listed(flow: &Flow, stepper: &mut Stepper) -> Result<Nfa, Limit> {
    if let Kind::Automaton(listed) = flow.unnamed().kind() {
        return Ok(listed.over(&stepper.alphabet));
    }
    let start = stepper.lower(&[flow], View::Words)?[0];
    Nfa::explore(stepper, start, usize::MAX)?.ok_or(Limit::Unbounded)
}

/// Two automata as one, and the starts of each.
struct Problem {
    nfa: Nfa,
    starts: [Vec<State>; 2],
    /// The states below this are the left automaton's, until states are joined.
    left_size: State,
}

impl Problem {
    fn new(left: Nfa, right: &Nfa) -> Self {
        let left_size = left.len() as State;
        Self::split(left.beside(right), left_size)
    }

    fn split(nfa: Nfa, left_size: State) -> Self {
        let starts: (Vec<State>, Vec<State>) =
            nfa.starts.iter().partition(|&&state| state < left_size);
        Self { nfa, starts: starts.into(), left_size }
    }

    /// Only before states are joined: after that, one side could walk back to the other's start.
    fn reversed(&self) -> Self {
        Self::split(self.nfa.reversed(), self.left_size)
    }

    fn merged(&self) -> Self {
        let blocks = coarsest_stable(&self.nfa, |state| self.nfa.is_final(state));
        let joined =
            |states: &Vec<State>| states.iter().map(|&state| blocks[state as usize]).collect();
        Self {
            nfa: self.nfa.quotient(&blocks),
            starts: self.starts.each_ref().map(joined),
            left_size: 0,
        }
    }

    fn search(
        &self,
        budget: Budget,
    ) -> Result<Search<Difference<Walker<'_>>, Antichain<State>>, Limit> {
        let mut subsets = Subsets::new(Walker::new(&self.nfa, budget), Watching::Events);
        let right = subsets.subset(self.starts[1].iter().copied())?;
        Ok(Search::new(
            Difference { subsets },
            Antichain::default(),
            self.starts[0].iter().map(|&state| (state, right)).collect(),
        ))
    }

    fn alone(&self, effort: &mut Effort) -> Result<Option<Path>, Limit> {
        let mut search = self.search(effort.budget())?;
        let outcome = search.run();
        effort.settle(search.automaton.budget());
        effort.path_of(outcome, search.visited())
    }
}

/// The second problem is the first reversed. The one that has done less work goes next.
fn race(problems: [&Problem; 2], effort: &mut Effort) -> Result<Option<Path>, Limit> {
    let mut searches = [
        problems[0].search(effort.budget().halved())?,
        problems[1].search(effort.budget().halved())?,
    ];
    let outcome = loop {
        let [forward_work, backward_work] =
            searches.each_mut().map(|search| search.automaton.budget().work());
        let is_backwards = backward_work <= forward_work;
        match searches[usize::from(is_backwards)].advance(TURN) {
            Some(Outcome::Found { path, is_shortest }) if is_backwards => {
                break Outcome::Found { path: path.into_iter().rev().collect(), is_shortest };
            }
            Some(outcome) => break outcome,
            None => {}
        }
    };
    searches.iter_mut().for_each(|search| effort.settle(search.automaton.budget()));
    effort.path_of(outcome, searches.iter().map(Search::visited).sum())
}
