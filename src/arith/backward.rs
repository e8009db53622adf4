//! The states from which some targets can be reached, as a fixpoint of polyhedra.
//!
//! Each new polyhedron is cut down to what the facts allow, dropped if the others cover it,
//! accelerated if it closes a cycle, and widened. Once one holds a sample, the way from there is
//! walked forwards. It ends at a target, or at a wrong guess, and the search then starts again.

use std::collections::VecDeque;
use std::rc::Rc;

use super::acceleration::accelerated;
use super::constraint::{Polyhedron, contains};
use super::facts::Facts;
use super::projection::without;
use super::samples::{Sample, Samples};
use super::solver::Solver;
use super::system::{Graph, Location, System, Transition, TransitionId};
use super::widening::widened;
use crate::base::{Budget, Limit, Set};

/// A longer cycle is not looked for.
const LONGEST_CYCLE: usize = 64;
/// How many states are sampled around each one that refutes a guess.
const NEARBY: usize = 100;

pub(super) enum Ending {
    /// For each location, polyhedra that no run enters. They cover the targets.
    Excluded(Vec<Vec<Polyhedron>>),
    Reached(Sample),
}

pub(super) fn search(
    targets: &[(Location, Polyhedron)],
    facts: &[Option<Facts>],
    samples: &mut Samples,
    graph: &mut Graph,
    system: &mut dyn System,
) -> Result<Ending, Limit> {
    let mut arriving = vec![Vec::new(); facts.len()];
    let mut known = Vec::new();
    for (location, facts) in facts.iter().enumerate() {
        let mut solver = Solver::default();
        if let Some(facts) = facts {
            let assumed = facts.assumed()?;
            solver = solver.assuming(&assumed, system.budget())?;
            graph.leaving(location).for_each(|(id, each)| arriving[each.target].push(id));
        }
        known.push((solver, facts.as_ref().map_or(0, |facts| facts.variables)));
    }
    let mut inexact = Set::default();
    loop {
        let sampled = samples.len();
        let mut round = Round {
            graph,
            samples,
            known: &known,
            arriving: &arriving,
            inexact: &mut inexact,
            budget: system.budget(),
            nodes: Vec::new(),
            kept: vec![Vec::new(); facts.len()],
        };
        let reachable = targets.iter().filter(|(location, _)| facts[*location].is_some());
        if let Some(ending) = round.run(reachable)? {
            return Ok(ending);
        }
        samples.spread((sampled, NEARBY), graph, system, |_, _| Ok(false))?;
    }
}

/// How the states of a node get to its parent.
#[derive(Clone)]
enum Step {
    Once(TransitionId),
    Rounds(Rc<[TransitionId]>, Rc<Transition>),
}

struct Node {
    location: Location,
    /// As it was found, and as it was widened.
    exact: Polyhedron,
    wide: Polyhedron,
    parent: Option<(usize, Step)>,
}

struct Round<'a> {
    graph: &'a Graph,
    samples: &'a mut Samples,
    /// For each location, its facts and its number of variables.
    known: &'a [(Solver, usize)],
    arriving: &'a [Vec<TransitionId>],
    /// The cycles whose acceleration has proved too coarse.
    inexact: &'a mut Set<Rc<[TransitionId]>>,
    budget: &'a mut Budget,
    nodes: Vec<Node>,
    kept: Vec<Vec<usize>>,
}

impl Round<'_> {
    /// `None` if a guess was wrong.
    fn run<'t>(
        &mut self,
        targets: impl Iterator<Item = &'t (Location, Polyhedron)>,
    ) -> Result<Option<Ending>, Limit> {
        let mut pending = VecDeque::new();
        for (location, polyhedron) in targets {
            pending.push_back((*location, without(0..0, polyhedron, self.budget)?, None));
        }
        while let Some((location, exact, parent)) = pending.pop_front() {
            let node = Node { location, exact, wide: Polyhedron::new(), parent };
            if self.is_covered(&node)? {
                continue;
            }
            let rounds = self.around_a_cycle(&node)?;
            for (at, mut node) in rounds.into_iter().chain([node]).enumerate() {
                if at > 0 && self.is_covered(&node)? {
                    continue;
                }
                if let Some(sample) = self.sample_in(&node)? {
                    return self.walk(sample, &node);
                }
                let reachable: Vec<_> = self.samples.at(location).map(|(_, point)| point).collect();
                let earlier = self.kept[location].iter().map(|&at| &self.nodes[at].wide);
                let sampled = (self.known[location].1, reachable.as_slice());
                node.wide =
                    widened(&node.exact, &earlier.collect::<Vec<_>>(), sampled, self.budget)?;
                for &id in &self.arriving[location] {
                    let before = self.before(id.0, self.graph.transition(id), &node.wide)?;
                    pending.push_back((id.0, before, Some((self.nodes.len(), Step::Once(id)))));
                }
                self.budget.hold(1000 * (self.nodes.len() + pending.len()))?;
                self.kept[location].push(self.nodes.len());
                self.nodes.push(node);
            }
        }
        let lean = (0..self.kept.len()).map(|location| self.without_covered(location));
        Ok(Some(Ending::Excluded(lean.collect::<Result<_, _>>()?)))
    }

    /// The later polyhedra often cover the earlier. What is left is quicker to check, and to read.
    fn without_covered(&mut self, location: Location) -> Result<Vec<Polyhedron>, Limit> {
        let mut kept: Vec<_> =
            self.kept[location].iter().rev().map(|&at| &self.nodes[at].wide).collect();
        for at in (0..kept.len()).rev() {
            let own = kept.remove(at);
            let inside = self.known[location].0.assuming(own, self.budget)?;
            if inside.point_outside(&kept, self.budget)?.is_some() {
                kept.insert(at, own);
            }
        }
        Ok(kept.into_iter().cloned().collect())
    }

    fn before(
        &mut self,
        source: Location,
        transition: &Transition,
        polyhedron: &Polyhedron,
    ) -> Result<Polyhedron, Limit> {
        let variables = self.known[source].1;
        self.budget.spend(2 + polyhedron.len())?;
        let inputs = variables..variables + transition.inputs;
        without(inputs, &transition.leading_into(polyhedron)?, self.budget)
    }

    fn is_covered(&mut self, node: &Node) -> Result<bool, Limit> {
        let others: Vec<_> =
            self.kept[node.location].iter().map(|&at| &self.nodes[at].wide).collect();
        let inside = self.known[node.location].0.assuming(&node.exact, self.budget)?;
        Ok(inside.point_outside(&others, self.budget)?.is_none())
    }

    /// If the node leads round to its own location, the same for any number of rounds.
    fn around_a_cycle(&mut self, node: &Node) -> Result<Option<Node>, Limit> {
        let (mut cycle, mut last) = (Vec::new(), node);
        while let Some((parent, Step::Once(id))) = last.parent
            && cycle.len() < LONGEST_CYCLE
        {
            cycle.push(id);
            last = &self.nodes[parent];
            if last.location != node.location {
                continue;
            }
            let Some(round) = self.graph.composed(&cycle)? else { break };
            let Some(rounds) = accelerated(&round)? else { break };
            if self.inexact.contains(cycle.as_slice()) {
                break;
            }
            let exact = self.before(node.location, &rounds, &self.nodes[parent].wide.clone())?;
            let parent = Some((parent, Step::Rounds(cycle.into(), rounds.into())));
            return Ok(Some(Node {
                location: node.location,
                exact,
                wide: Polyhedron::new(),
                parent,
            }));
        }
        Ok(None)
    }

    fn sample_in(&mut self, node: &Node) -> Result<Option<Sample>, Limit> {
        for (at, (sample, point)) in self.samples.at(node.location).enumerate() {
            self.budget.spend(usize::from(at % 16 == 0))?;
            if contains(&node.exact, point)? {
                return Ok(Some(sample));
            }
        }
        Ok(None)
    }

    /// Follows the parents of a node from a sample in it, and samples the states on the way.
    fn walk(&mut self, mut sample: Sample, node: &Node) -> Result<Option<Ending>, Limit> {
        let mut parent = node.parent.clone();
        while let Some((at, step)) = parent {
            let (next, point) = (&self.nodes[at], self.samples.state(sample).1.clone());
            let (transitions, transition) = match &step {
                Step::Once(id) => (vec![*id], self.graph.transition(*id)),
                Step::Rounds(cycle, rounds) => (cycle.to_vec(), &**rounds),
            };
            let chosen = match transition.aim(&point, &next.exact, self.budget)? {
                None => transition.aim(&point, &next.wide, self.budget)?,
                found => found,
            };
            // Only a projection that was not exact can leave no way on.
            let Some(chosen) = chosen else {
                let Step::Rounds(cycle, _) = &step else { return Err(Limit::Overflow) };
                self.inexact.insert(cycle.clone());
                return Ok(None);
            };
            let times = if let Step::Rounds(..) = step { chosen[point.len()] } else { 1 };
            let after = transition.after(&chosen)?;
            let is_on_course = contains(&next.exact, &after)?;
            sample = self.samples.add(next.location, after, Some((sample, transitions, times)));
            if !is_on_course {
                return Ok(None);
            }
            parent = next.parent.clone();
        }
        Ok(Some(Ending::Reached(sample)))
    }
}
