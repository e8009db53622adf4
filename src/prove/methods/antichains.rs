//! Inclusion between two listed automata, forwards and backwards at once.
//!
//! One direction is often a thousand times faster than the other, and nothing tells which. So they
//! race. If neither is quick, states that are bisimilar are joined, across the two automata
//! too, and both start again.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use crate::automaton::{
    Antichain, Automaton, Difference, Label, Nfa, Outcome, Search, State, Subsets, Walker,
    Watching, coarsest_stable,
};
use crate::base::{Alphabet, Budget, Limit};
use crate::flow::{Effort, Flow, Kind, Step, Stepper, View};
use crate::prove::finding::{Attempt, Finding, Path, finding};
use crate::prove::question::{Question, Relation};

/// The work between looks at how the other direction is doing.
const TURN: u64 = 4000;
/// Bisimulation costs about this much work for each edge.
const BISIMULATION_COST: u64 = 30;

pub(in crate::prove) fn words(question: &Question, effort: &mut Effort) -> Attempt {
    let sides = [&question.left, &question.right];
    if question.relation != Relation::Within || sides.iter().any(|side| side.facts().has_closure) {
        return Ok(Finding::NoUse);
    }
    let (alphabet, left, right) = effort.with_stepper(&sides, &[], |_, stepper| {
        Ok((stepper.alphabet.clone(), listed(sides[0], stepper)?, listed(sides[1], stepper)?))
    })?;
    let problem = Problem::new(left, &right);
    let patience = BISIMULATION_COST * problem.nfa.edge_count() as u64;
    let path = match effort.at_most(patience, |effort| race(&problem, false, effort))? {
        Some(path) => path,
        None => race(&problem, true, effort)?,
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
            Difference::new(subsets),
            Antichain::default(),
            self.starts[0].iter().map(|&state| (state, right)).collect(),
        ))
    }

    /// Searches until it is done, or has done more work than `least_work`, which it then lowers.
    fn run(
        &self,
        budget: Budget,
        least_work: &AtomicU64,
        mut after_first_turn: impl FnMut(),
    ) -> Result<Run, Limit> {
        let mut search = self.search(budget)?;
        let mut outcome = search.advance(TURN);
        if outcome.is_none() {
            after_first_turn();
        }
        while outcome.is_none()
            && search.automaton.budget().work() <= least_work.load(Ordering::Relaxed)
        {
            outcome = search.advance(TURN);
        }
        let work = search.automaton.budget().work();
        if matches!(outcome, Some(Outcome::Found { .. } | Outcome::Exhausted)) {
            least_work.fetch_min(work, Ordering::Relaxed);
        }
        Ok(Run { outcome, work, visited: search.visited() })
    }
}

struct Run {
    outcome: Option<Outcome>,
    work: u64,
    visited: usize,
}

impl Run {
    /// Lower is better.
    fn rank(&self) -> (bool, u64) {
        (!matches!(self.outcome, Some(Outcome::Found { .. } | Outcome::Exhausted)), self.work)
    }

    fn reversed(mut self) -> Self {
        if let Some(Outcome::Found { path, .. }) = &mut self.outcome {
            path.reverse();
        }
        self
    }
}

/// The direction that needs less work wins, whichever thread is faster, so the answer never varies.
fn race(problem: &Problem, merges: bool, effort: &mut Effort) -> Result<Option<Path>, Limit> {
    let (least_work, budget) = (AtomicU64::new(u64::MAX), effort.budget().halved());
    let run = |problem: &Problem, after_first_turn: &mut dyn FnMut()| {
        merges.then(|| problem.merged()).as_ref().unwrap_or(problem).run(
            budget.clone(),
            &least_work,
            after_first_turn,
        )
    };
    let backwards = || run(&problem.reversed(), &mut || ()).map(Run::reversed);
    let winner = thread::scope(|scope| {
        let mut helper = None;
        let forwards = run(problem, &mut || helper = Some(scope.spawn(backwards)))?;
        let backwards = helper
            .map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .transpose()?;
        Ok(backwards.filter(|backwards| backwards.rank() < forwards.rank()).unwrap_or(forwards))
    })?;
    effort.left = effort.left.saturating_sub(2 * winner.work);
    effort.path_of(winner.outcome.ok_or(Limit::Unbounded)?, winner.visited)
}
