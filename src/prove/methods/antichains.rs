//! Inclusion between two listed automata, forwards and backwards at once.
//!
//! One direction is often a thousand times faster than the other, and nothing tells which. So they
//! take turns. If neither is quick, states that are bisimilar are joined, across the two automata
//! too, and both start again.

use crate::automaton::{
    Antichain, Automaton, Difference, Label, Nfa, Outcome, Search, State, Subsets, Walker,
    Watching, coarsest_stable,
};
use crate::base::{Alphabet, Limit};
use crate::flow::{Flow, Kind, Stepper, View};
use crate::prove::effort::{Attempt, Effort, Finding, Path, finding};
use crate::prove::question::{Question, Relation};
use crate::prove::timeline::Step;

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
    let left_size = left.len() as State;
    let both = Both::new(left.beside(&right), |state| state < left_size);
    let patience = BISIMULATION_COST * both.nfa.edge_count() as u64;
    let path = match effort.at_most(patience, |effort| both.race(effort))? {
        Some(path) => path,
        None => both.merged().race(effort)?,
    };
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

/// Two automata that share their states and edges, and differ in where they start and end.
struct Both {
    nfa: Nfa,
    starts: [Vec<State>; 2],
    finals: [Vec<State>; 2],
}

impl Both {
    fn new(nfa: Nfa, is_left: impl Fn(State) -> bool) -> Self {
        let starts = nfa.starts.iter().partition(|&&state| is_left(state));
        let finals =
            nfa.finals.iter().map(|state| state as State).partition(|&state| is_left(state));
        Self {
            nfa,
            starts: <(Vec<_>, Vec<_>)>::into(starts),
            finals: <(Vec<_>, Vec<_>)>::into(finals),
        }
    }

    /// A final state that the other side reaches is final for it as well, as they are bisimilar.
    fn merged(&self) -> Self {
        let blocks = coarsest_stable(&self.nfa, |state| self.nfa.is_final(state));
        let joined =
            |states: &Vec<State>| states.iter().map(|&state| blocks[state as usize]).collect();
        Self {
            nfa: self.nfa.quotient(&blocks),
            starts: self.starts.each_ref().map(joined),
            finals: self.finals.each_ref().map(joined),
        }
    }

    fn race(&self, effort: &mut Effort) -> Result<Option<Path>, Limit> {
        let mut forwards = start_search(&self.nfa, &self.starts, effort)?;
        if let Some(outcome) = forwards.advance(TURN + REVERSAL_COST * self.nfa.edge_count() as u64)
        {
            effort.settle(forwards.automaton.budget());
            return effort.path_of(outcome, forwards.visited());
        }
        let reversed = self.nfa.reversed();
        let mut backwards = start_search(&reversed, &self.finals, effort)?;
        let outcome = loop {
            match backwards.advance(TURN) {
                Some(Outcome::Found { path, is_shortest }) => {
                    break Outcome::Found { path: path.into_iter().rev().collect(), is_shortest };
                }
                Some(outcome) => break outcome,
                None if backwards.automaton.budget().work()
                    < forwards.automaton.budget().work() => {}
                None => match forwards.advance(TURN) {
                    Some(outcome) => break outcome,
                    None => continue,
                },
            }
        };
        effort.settle(forwards.automaton.budget());
        effort.settle(backwards.automaton.budget());
        effort.path_of(outcome, forwards.visited() + backwards.visited())
    }
}

type Inclusion<'a> = Search<Difference<Walker<'a>>, Antichain<State>>;

fn start_search<'a>(
    nfa: &'a Nfa,
    [left, right]: &[Vec<State>; 2],
    effort: &Effort,
) -> Result<Inclusion<'a>, Limit> {
    let mut subsets = Subsets::new(Walker::new(nfa, effort.budget().halved()), Watching::Events);
    let right = subsets.subset(right.iter().copied())?;
    Ok(Search::new(
        Difference { subsets },
        Antichain::default(),
        left.iter().map(|&state| (state, right)).collect(),
    ))
}
