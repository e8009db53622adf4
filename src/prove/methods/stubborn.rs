//! Searching a network by stubborn sets (Valmari, 1990).
//!
//! In each state, a set of parts is closed if every action that one of them offers is either taken
//! by them alone, or refused by one of them. Nothing that the other parts do can then enable,
//! disable or fail to commute with those actions. So only those need to be tried, and the others
//! can wait: every dead end stays reachable, by a path of the same actions in another order.

use super::watches::{Watch, watches};
use crate::automaton::{Automaton, Edges, Label, Nfa, On, State, Unseen, Walker};
use crate::base::{Budget, Id, Interner, Letter, Limit, descend};
use crate::flow::{Effort, Flow, Kind, Network, Ownership, Purpose, Step};
use crate::prove::finding::{Attempt, Finding, Path, finding};
use crate::prove::question::{Ending, Question, Relation};

pub(in crate::prove) fn runs(flow: &Flow, ending: Ending, effort: &mut Effort) -> Attempt {
    let Some(mut network) = Network::new(flow, Purpose::Steps, effort)? else {
        return Ok(Finding::NoUse);
    };
    let path = match ending {
        Ending::Stuck if !network.has_forks => search(&network, Goal::Deadlock, effort)?,
        _ => {
            network.add_ending();
            doomed_run(&network, effort)?
        }
    };
    // Where an event has several readings, one that ends badly may stay open beside one that does not.
    Ok(if path.is_some() && network.is_ambiguous {
        Finding::NoUse
    } else {
        finding(path, |label| step(&network, label))
    })
}

pub(in crate::prove) fn words(question: &Question, effort: &mut Effort) -> Attempt {
    let Some(watches) = watches(question, effort)? else { return Ok(Finding::NoUse) };
    for watch in &watches {
        match watched(question, watch, effort)? {
            Finding::Holds => {}
            other => {
                return Ok(if watches.len() > 1 { other.perhaps_not_shortest() } else { other });
            }
        }
    }
    Ok(Finding::Holds)
}

/// Looks for a word of the left side that one watcher objects to, with the watcher as one more part.
pub(super) fn watched(question: &Question, watch: &Watch, effort: &mut Effort) -> Attempt {
    if watch.events.is_complement() {
        return Ok(Finding::NoUse);
    }
    let anything = Flow::one_of(watch.events.clone()).repeat(..);
    let objection = if question.relation == Relation::Apart {
        anything & watch.right.clone()
    } else {
        anything - watch.right.clone()
    };
    // The watcher must not take an event by itself, just because the left side never has it.
    let absent = watch.events.without(&Ownership::default().of(&question.left));
    let objection = objection & Flow::one_of(watch.events.without(&absent)).repeat(..);
    let together = Flow::new(Kind::Sync(vec![objection, question.left.clone()]));
    let Some(network) =
        Network::new(&together, Purpose::Words, effort)?.filter(|network| network.parts.len() > 2)
    else {
        return Ok(Finding::NoUse);
    };
    Ok(finding(search(&network, Goal::AllFinal, effort)?, |label| step(&network, label)))
}

fn step(network: &Network, label: Label) -> Step {
    let (Label::Event(Letter(action)) | Label::Silent(action)) = label;
    network.actions[action as usize].step.clone()
}

fn search(network: &Network, goal: Goal, effort: &mut Effort) -> Result<Option<Path>, Limit> {
    let mut reduced = Reduced::new(network, goal, effort.budget());
    let path = effort.search(&mut reduced, Unseen::default(), vec![Id::at(0)]);
    effort.settle(&reduced.budget);
    path
}

/// With an action that ends it, a network can always finish exactly if the reduced one can
/// (Valmari, "Stop it, and be stubborn!", 2015).
fn doomed_run(network: &Network, effort: &mut Effort) -> Result<Option<Path>, Limit> {
    let mut reduced = Reduced::new(network, Goal::Ended, effort.budget());
    let explored = Nfa::explore(&mut reduced, Id::at(0), usize::MAX);
    effort.settle(&reduced.budget);
    let mut graph = explored?.ok_or(Limit::Unbounded)?;
    let live = graph.live();
    graph.finals = (0..graph.len()).filter(|&state| !live.contains(state)).collect();
    let mut budget = effort.budget();
    budget.set_horizon(None);
    let path = effort.search(Walker::new(&graph, budget), Unseen::default(), vec![0])?;
    Ok(path.map(|path| Path { is_shortest: false, ..path }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Deadlock,
    /// The state after the action that ends the network.
    Ended,
    AllFinal,
}

/// A state of each part.
type Global = Box<[u16]>;

struct Reduced<'a> {
    network: &'a Network,
    goal: Goal,
    states: Interner<Global>,
    budget: Budget,
    /// For each part, when the walk of the current state met it; 0 if it has not.
    met: Vec<u32>,
}

/// The parts that a walk has met, in order, and the actions of theirs that can be taken.
#[derive(Default)]
struct Walk {
    parts: Vec<u32>,
    /// Each with when its part was met.
    enabled: Vec<(u32, u32)>,
}

impl<'a> Reduced<'a> {
    fn new(network: &'a Network, goal: Goal, budget: Budget) -> Self {
        let start = network.parts.iter().map(|part| part.starts[0] as u16).collect();
        Self {
            network,
            goal,
            states: Interner::starting_with([start]),
            budget,
            met: vec![0; network.parts.len()],
        }
    }

    fn offers(&self, global: &[u16], part: u32) -> &'a [(u32, State)] {
        self.network.parts[part as usize].edges_of(global[part as usize].into())
    }

    fn refuser(&self, global: &[u16], action: u32) -> Option<u32> {
        let refuses = |&&part: &&u32| {
            self.network.parts[part as usize].after(global[part as usize].into(), action).is_none()
        };
        let mut refusers =
            self.network.actions[action as usize].parts.iter().filter(refuses).copied();
        // One that is in the set already adds nothing to it.
        refusers.clone().find(|&part| self.met[part as usize] != 0).or_else(|| refusers.next())
    }

    fn unfinished_part(&self, global: &[u16]) -> Option<u32> {
        (0..)
            .zip(&self.network.parts)
            .zip(global)
            .find(|((_, part), state)| !part.is_final((**state).into()))
            .map(|((index, _), _)| index)
    }

    /// Meets `part` and all that it depends on, depth first. Returns the earliest part that this
    /// leads back to, or breaks with when the first closed set that can move was met: that is a
    /// strongly connected component, with nothing below it that can.
    fn visit(&mut self, global: &[u16], part: u32, walk: &mut Walk) -> Result<u32, u32> {
        if self.met[part as usize] != 0 {
            return Ok(self.met[part as usize]);
        }
        walk.parts.push(part);
        let own = walk.parts.len() as u32;
        self.met[part as usize] = own;
        let mut earliest = own;
        for &(action, _) in self.offers(global, part) {
            let refuser = self.refuser(global, action);
            walk.enabled.extend(refuser.is_none().then_some((own, action)));
            let partners = if refuser.is_some() {
                refuser.as_slice()
            } else {
                &self.network.actions[action as usize].parts
            };
            for &partner in partners {
                earliest = earliest.min(descend(|| self.visit(global, partner, walk))?);
            }
        }
        if earliest < own || self.goal == Goal::AllFinal {
            return Ok(earliest);
        }
        if walk.enabled.last().is_some_and(|&(met, _)| met >= own) {
            return Err(own);
        }
        // None of these can ever move again, so no later part need lead back to them.
        walk.parts[own as usize - 1..]
            .iter()
            .for_each(|&stuck| self.met[stuck as usize] = u32::MAX);
        Ok(u32::MAX)
    }

    /// The actions to try. To reach a goal, the set must hold a part that has yet to get there.
    fn stubborn_actions(&mut self, global: &[u16]) -> Result<Vec<u32>, Limit> {
        let mut walk = Walk::default();
        let mut roots = match self.goal {
            Goal::AllFinal => self.unfinished_part(global).map_or(0..0, |part| part..part + 1),
            _ => 0..global.len() as u32,
        };
        let first_met =
            roots.find_map(|root| self.visit(global, root, &mut walk).err()).unwrap_or(0);
        walk.parts.iter().for_each(|&part| self.met[part as usize] = 0);
        self.budget.spend(walk.parts.len() / 2)?;
        let mut actions: Vec<u32> = walk
            .enabled
            .into_iter()
            .filter(|&(met, _)| met >= first_met)
            .map(|(_, action)| action)
            .collect();
        actions.sort_unstable();
        actions.dedup();
        Ok(actions)
    }
}

impl Automaton for Reduced<'_> {
    type State = Id<Global>;

    fn edges(
        &mut self,
        from: &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        let global = self.states[*from].clone();
        for number in self.stubborn_actions(&global)? {
            let action = &self.network.actions[number as usize];
            let label = if matches!(action.step, Step::Event(_)) {
                Label::Event(Letter(number))
            } else {
                Label::Silent(number)
            };
            if on.admits(label) {
                let mut next = global.clone();
                for &part in &action.parts {
                    let own = &mut next[part as usize];
                    *own = self.network.parts[part as usize]
                        .after((*own).into(), number)
                        .map_or(*own, |to| to as u16);
                }
                self.budget.spend(1 + next.len() / 64)?;
                out.push((label, self.states.intern(next)));
            }
        }
        Ok(())
    }

    fn is_final(&mut self, state: &Self::State) -> Result<bool, Limit> {
        let global = &self.states[*state];
        let can_move = || {
            (0..global.len() as u32)
                .flat_map(|part| self.offers(global, part))
                .any(|&(action, _)| self.refuser(global, action).is_none())
        };
        Ok(match self.goal {
            Goal::Deadlock => self.unfinished_part(global).is_some() && !can_move(),
            Goal::Ended | Goal::AllFinal => self.unfinished_part(global).is_none(),
        })
    }

    fn has_silent_edges(&self) -> bool {
        self.network.has_silent_actions
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn memory(&self) -> usize {
        self.states.memory() + self.states.len() * (16 + 2 * self.met.len())
    }
}
