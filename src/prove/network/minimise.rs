//! Hiding and minimising part by part.
//!
//! Two parts are replaced by their product, in which an action that no other part shares and no one
//! watches is erased, and that product by its minimal DFA. A pipeline or a ring then never has many
//! more states than can be seen from its ends.

use super::Network;
use crate::automaton::{Automaton, Edges, Label, Nfa, On, State, Subsets, Watching};
use crate::base::{Budget, Event, EventSet, Letter, Limit, Map, OrderedSet, Set};
use crate::flow::Flow;
use crate::prove::effort::Effort;
use crate::prove::timeline::Step;

/// Some parts as one DFA, whose letters are the numbers of actions.
struct Group {
    dfa: Nfa,
    /// The actions that it has a say in.
    actions: OrderedSet<u32>,
}

struct Composition {
    groups: Vec<Option<Group>>,
    /// For each action, the groups that have a say in it.
    holders: Vec<Vec<usize>>,
    is_watched: Vec<bool>,
}

impl Network {
    /// A flow with the words and runs of the network, with all but the watched events erased.
    pub(in crate::prove) fn minimised(
        self,
        is_watched: impl Fn(&Event) -> bool,
        effort: &mut Effort,
    ) -> Result<Flow, Limit> {
        let group = |part: &Nfa<u32>| Group {
            dfa: part.relabeled(|action| [Label::Event(Letter(action))]),
            actions: OrderedSet::default(),
        };
        let mut groups: Vec<Group> = self.parts.iter().map(group).collect();
        for (number, action) in (0..).zip(&self.actions) {
            action.parts.iter().for_each(|&part| groups[part as usize].actions.extend([number]));
        }
        let mut composition = Composition {
            groups: groups.into_iter().map(Some).collect(),
            holders: self
                .actions
                .iter()
                .map(|action| action.parts.iter().map(|&part| part as usize).collect())
                .collect(),
            is_watched: self
                .actions
                .iter()
                .map(|action| matches!(&action.step, Step::Event(event) if is_watched(event)))
                .collect(),
        };
        for part in 0..self.parts.len() {
            composition.join(part, None, effort)?;
        }
        while let Some((first, second)) = composition.best_pair(effort)? {
            composition.join(first, Some(second), effort)?;
        }
        Ok(Flow::shuffle(composition.groups.iter().flatten().map(|group| self.flow_of(group))))
    }

    fn flow_of(&self, group: &Group) -> Flow {
        let symbol = |&action: &u32| match &self.actions[action as usize].step {
            Step::Event(event) => EventSet::of([event.clone()]),
            Step::Silent(_) => EventSet::all().complement(),
        };
        let nfa = group
            .dfa
            .relabeled(|label| Some(group.actions.get_index_of(&label.letter()?.0)? as u32));
        Flow::automaton(nfa, group.actions.iter().map(symbol).collect())
    }
}

impl Composition {
    /// Two groups that share an action: those whose joining leaves the fewest more actions in sight
    /// than one of them has now, and of those the smallest.
    fn best_pair(&self, effort: &mut Effort) -> Result<Option<(usize, usize)>, Limit> {
        // For each pair, how many actions they share, and how many of those would be erased.
        let mut shared: Map<(usize, usize), (usize, usize)> = Map::default();
        for (holders, &is_watched) in self.holders.iter().zip(&self.is_watched) {
            effort.spend(usize::from(holders.len() > 1) * holders.len() / 2)?;
            for pair in holders.windows(2) {
                let counts = shared.entry((pair[0], pair[1])).or_default();
                *counts = (counts.0 + 1, counts.1 + usize::from(holders.len() == 2 && !is_watched));
            }
        }
        let cost = |(&(first, second), &(common, erased)): (&(usize, usize), &(usize, usize))| {
            let (a, b) = (self.groups[first].as_ref()?, self.groups[second].as_ref()?);
            let growth = a.actions.len().min(b.actions.len()) as isize - (common + erased) as isize;
            Some((growth, a.dfa.len() * b.dfa.len(), (first, second)))
        };
        Ok(shared.iter().filter_map(cost).min().map(|(.., pair)| pair))
    }

    /// Puts the product of two groups, or one group alone, in the place of the first.
    fn join(
        &mut self,
        first: usize,
        second: Option<usize>,
        effort: &mut Effort,
    ) -> Result<(), Limit> {
        let idle = || Group {
            dfa: Nfa::new(1, vec![0], [0].into_iter().collect(), &[]),
            actions: OrderedSet::default(),
        };
        let sides = [Some(first), second]
            .map(|index| index.and_then(|index| self.groups[index].take()).unwrap_or_else(idle));
        let mut actions = &sides[0].actions | &sides[1].actions;
        let mut erased = Set::default();
        for &action in &actions {
            let holders = &mut self.holders[action as usize];
            holders.retain(|&holder| holder != first && Some(holder) != second);
            if holders.is_empty() && !self.is_watched[action as usize] {
                erased.insert(action);
            } else {
                holders.insert(holders.partition_point(|&holder| holder < first), first);
            }
        }
        actions.retain(|action| !erased.contains(action));
        let mut subsets = Subsets::new(
            Product { sides: &sides, erased, budget: effort.budget() },
            Watching::Events,
        );
        let start = subsets.subset([(sides[0].dfa.starts[0], sides[1].dfa.starts[0])]);
        let dfa = start.and_then(|start| Nfa::explore(&mut subsets, start, usize::MAX));
        effort.settle(subsets.budget());
        let dfa = dfa?.ok_or(Limit::Unbounded)?;
        effort.explored += dfa.len();
        self.groups[first] = Some(Group { dfa: dfa.merged(), actions });
        Ok(())
    }
}

struct Product<'a> {
    sides: &'a [Group; 2],
    erased: Set<u32>,
    budget: Budget,
}

impl Automaton for Product<'_> {
    type State = (State, State);

    fn edges(
        &mut self,
        &(left, right): &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        let [first, second] = self.sides;
        let action_of = |label: Label| label.letter().map_or(u32::MAX, |letter| letter.0);
        let of_first = first.dfa.edges_of(left).iter().filter_map(|&(label, to)| {
            Some((
                label,
                (
                    to,
                    if second.actions.contains(&action_of(label)) {
                        second.dfa.after(right, label)?
                    } else {
                        right
                    },
                ),
            ))
        });
        let of_second = second
            .dfa
            .edges_of(right)
            .iter()
            .filter(|edge| !first.actions.contains(&action_of(edge.0)));
        let edges = of_first.chain(of_second.map(|&(label, to)| (label, (left, to))));
        let shown =
            |label| if self.erased.contains(&action_of(label)) { Label::Silent(0) } else { label };
        out.extend(edges.map(|(label, to)| (shown(label), to)).filter(|edge| on.admits(edge.0)));
        self.budget
            .spend(1 + (first.dfa.edges_of(left).len() + second.dfa.edges_of(right).len()) / 4)
    }

    fn is_final(&mut self, &(left, right): &Self::State) -> Result<bool, Limit> {
        Ok(self.sides[0].dfa.is_final(left) && self.sides[1].dfa.is_final(right))
    }

    fn has_silent_edges(&self) -> bool {
        !self.erased.is_empty()
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn memory(&self) -> usize {
        self.sides.iter().map(|side| side.dfa.memory()).sum()
    }
}
