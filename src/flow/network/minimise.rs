//! Hiding and minimising part by part.
//!
//! Two parts are replaced by their product, in which an action that no other part shares and no one
//! watches is erased, and that product by its minimal DFA. A pipeline or a ring then never has many
//! more states than can be seen from its ends.
//!
//! A DFA forgets the silent choices that lead to a deadlock. To keep those, a product is instead
//! minimised up to weak bisimulation.

use super::{Network, Purpose, Step};
use crate::automaton::{Automaton, Edges, Label, Nfa, On, State, Subsets, Watching};
use crate::base::{Budget, Event, EventSet, Letter, Limit, Map, OrderedSet, Set};
use crate::flow::{Effort, Flow};

/// Some parts as one automaton, whose letters are the numbers of actions and, after those, of events.
struct Group {
    nfa: Nfa,
    /// The actions that it has a say in.
    actions: OrderedSet<u32>,
}

struct Composition {
    groups: Vec<Option<Group>>,
    /// For each action, the groups that have a say in it.
    holders: Vec<Vec<usize>>,
    /// For each action, the number of the event that it shows as, unless it is erased.
    shown: Vec<Option<u32>>,
    purpose: Purpose,
}

/// Marks the states that can go on silently for ever. No group has a say in it.
const SPIN: Label = Label::Event(Letter(u32::MAX - 1));

impl Network {
    /// A flow with the words and runs of the network, with each event shown as another or erased.
    pub fn minimised(
        self,
        shown_as: impl Fn(&Event) -> Option<Event>,
        effort: &mut Effort,
    ) -> Result<Flow, Limit> {
        let mut events = OrderedSet::default();
        let shown = self.actions.iter().map(|action| match &action.step {
            Step::Event(event) => Some(events.insert_full(shown_as(event)?).0 as u32),
            Step::Silent(_) => None,
        });
        let composition = self.composed(shown.collect(), Purpose::Words, effort)?;
        let flow_of = |group: &Group| {
            let mut own = OrderedSet::default();
            let nfa = group.nfa.relabeled(|label| {
                Some(own.insert_full(label.letter()?.index() - self.actions.len()).0 as u32)
            });
            Flow::automaton(
                nfa,
                own.into_iter().map(|event| EventSet::of([events[event].clone()])).collect(),
            )
        };
        Ok(Flow::shuffle(composition.groups.iter().flatten().map(flow_of)))
    }

    /// Whether from every state it can finish or, with `may_spin`, else go on for ever.
    pub fn always_ends(self, may_spin: bool, effort: &mut Effort) -> Result<bool, Limit> {
        let may_spin = may_spin && !self.has_forks;
        let mut composition =
            self.composed(vec![None; self.actions.len()], Purpose::Steps, effort)?;
        let left: Vec<usize> = (0..composition.groups.len())
            .filter(|&group| composition.groups[group].is_some())
            .collect();
        left.iter()
            .skip(1)
            .try_for_each(|&other| composition.join(left[0], Some(other), effort))?;
        let ends = |nfa: &Nfa, state| {
            nfa.is_final(state) || (may_spin && nfa.after(state, SPIN).is_some())
        };
        Ok(composition
            .groups
            .iter()
            .flatten()
            .all(|group| group.nfa.states().all(|state| ends(&group.nfa, state))))
    }

    fn composed(
        &self,
        shown: Vec<Option<u32>>,
        purpose: Purpose,
        effort: &mut Effort,
    ) -> Result<Composition, Limit> {
        let group = |part: &Nfa<u32>| Group {
            nfa: part.relabeled(|action| [Label::Event(Letter(action))]),
            actions: OrderedSet::default(),
        };
        let mut groups: Vec<Group> = self.parts.iter().map(group).collect();
        for (number, action) in (0..).zip(&self.actions) {
            action.parts.iter().for_each(|&part| groups[part as usize].actions.extend([number]));
        }
        let mut composition = Composition {
            purpose,
            groups: groups.into_iter().map(Some).collect(),
            holders: self
                .actions
                .iter()
                .map(|action| action.parts.iter().map(|&part| part as usize).collect())
                .collect(),
            shown,
        };
        for part in 0..self.parts.len() {
            composition.join(part, None, effort)?;
        }
        while let Some((first, second)) = composition.best_pair(effort)? {
            composition.join(first, Some(second), effort)?;
        }
        Ok(composition)
    }
}

impl Composition {
    /// Two groups that share an action: those whose joining leaves the fewest more actions in sight
    /// than one of them has now, and of those the smallest.
    fn best_pair(&self, effort: &mut Effort) -> Result<Option<(usize, usize)>, Limit> {
        // For each pair, how many actions they share, and how many of those no other group does.
        let mut shared: Map<(usize, usize), (usize, usize)> = Map::default();
        for holders in &self.holders {
            effort.spend(usize::from(holders.len() > 1) * holders.len() / 2)?;
            for pair in holders.windows(2) {
                let counts = shared.entry((pair[0], pair[1])).or_default();
                *counts = (counts.0 + 1, counts.1 + usize::from(holders.len() == 2));
            }
        }
        let cost = |(&(first, second), &(common, erased)): (&(usize, usize), &(usize, usize))| {
            let (a, b) = (self.groups[first].as_ref()?, self.groups[second].as_ref()?);
            let growth = a.actions.len().min(b.actions.len()) as isize - (common + erased) as isize;
            Some((growth, a.nfa.len() * b.nfa.len(), (first, second)))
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
            nfa: Nfa::new(1, vec![0], [0].into_iter().collect(), &[]),
            actions: OrderedSet::default(),
        };
        let sides = [Some(first), second]
            .map(|index| index.and_then(|index| self.groups[index].take()).unwrap_or_else(idle));
        let mut actions = &sides[0].actions | &sides[1].actions;
        let mut private = Map::default();
        for &action in &actions {
            let holders = &mut self.holders[action as usize];
            holders.retain(|&holder| holder != first && Some(holder) != second);
            if holders.is_empty() {
                let event = self.shown[action as usize]
                    .map(|event| Letter(self.shown.len() as u32 + event));
                private.insert(action, event.map_or(Label::Silent(0), Label::Event));
            } else {
                holders.insert(holders.partition_point(|&holder| holder < first), first);
            }
        }
        actions.retain(|action| !private.contains_key(action));
        let start = (sides[0].nfa.starts[0], sides[1].nfa.starts[0]);
        let mut product = Product { sides: &sides, private, budget: effort.budget() };
        let nfa = match self.purpose {
            Purpose::Words => determinised(&mut product, start),
            Purpose::Steps => saturated(&mut product, start),
        };
        effort.settle(&product.budget);
        let nfa = nfa?;
        effort.explored += nfa.len();
        // Saturation gives each state a silent edge to itself, which is no real spin.
        let merged = nfa.merged();
        let edges: Vec<_> = merged
            .all_edges()
            .filter(|&(from, label, to)| label.letter().is_some() || from != to)
            .collect();
        self.groups[first] = Some(Group {
            nfa: Nfa::new(merged.len(), merged.starts, merged.finals, &edges),
            actions,
        });
        Ok(())
    }
}

fn determinised(product: &mut Product, start: (State, State)) -> Result<Nfa, Limit> {
    let mut subsets = Subsets::new(product, Watching::Events);
    let start = subsets.subset([start])?;
    Nfa::explore(&mut subsets, start, usize::MAX)?.ok_or(Limit::Unbounded)
}

/// The product with an edge for each step together with the silent ones around it. Bisimulation
/// on this is weak bisimulation on the product.
fn saturated(product: &mut Product, start: (State, State)) -> Result<Nfa, Limit> {
    let nfa = Nfa::explore(product, start, usize::MAX)?.ok_or(Limit::Unbounded)?.merged();
    let mut closures: Vec<OrderedSet<State>> = Vec::new();
    let (mut edges, mut finals) = (Vec::new(), bit_set::BitSet::new());
    for state in nfa.states() {
        let (mut closure, mut next) = (OrderedSet::from_iter([state]), 0);
        while let Some(&reached) = closure.get_index(next) {
            let onward = nfa.edges_on(reached, On::Silent);
            product.budget.spend(1 + onward.len() / 4)?;
            closure.extend(onward.iter().map(|edge| edge.1));
            next += 1;
        }
        edges.extend(closure.iter().map(|&reached| (state, Label::Silent(0), reached)));
        product.budget.hold(64 * edges.len())?;
        closures.push(closure);
    }
    let spins = |state| {
        nfa.edges_on(state, On::Silent)
            .iter()
            .any(|&(_, to)| closures[to as usize].contains(&state))
    };
    for (state, closure) in nfa.states().zip(&closures) {
        finals
            .extend(closure.iter().any(|&reached| nfa.is_final(reached)).then_some(state as usize));
        let own = |reached| {
            nfa.edges_of(reached).iter().copied().chain(spins(reached).then_some((SPIN, reached)))
        };
        let steps: Set<(Label, State)> = closure
            .iter()
            .flat_map(|&reached| own(reached))
            .filter(|edge| edge.0.letter().is_some())
            .collect();
        let afters: Set<(Label, State)> = steps
            .iter()
            .flat_map(|&(label, to)| closures[to as usize].iter().map(move |&after| (label, after)))
            .collect();
        product.budget.spend(
            closure.len()
                + steps.iter().map(|&(_, to)| closures[to as usize].len()).sum::<usize>() / 4,
        )?;
        edges.extend(afters.into_iter().map(|(label, after)| (state, label, after)));
        product.budget.hold(64 * edges.len())?;
    }
    Ok(Nfa::new(nfa.len(), nfa.starts, finals, &edges))
}

struct Product<'a> {
    sides: &'a [Group; 2],
    /// What each action becomes that no other group has a say in.
    private: Map<u32, Label>,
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
        let of_first = first.nfa.edges_of(left).iter().flat_map(|&(label, to)| {
            let is_shared = second.actions.contains(&action_of(label));
            let partners = second.nfa.edges_on(right, On::Event(Letter(action_of(label))));
            let others = partners
                .iter()
                .filter(move |_| is_shared)
                .map(|edge| edge.1)
                .chain((!is_shared).then_some(right));
            others.map(move |other| (label, (to, other)))
        });
        let of_second = second
            .nfa
            .edges_of(right)
            .iter()
            .filter(|edge| !first.actions.contains(&action_of(edge.0)));
        let edges = of_first.chain(of_second.map(|&(label, to)| (label, (left, to))));
        let shown = |label| self.private.get(&action_of(label)).copied().unwrap_or(label);
        out.extend(edges.map(|(label, to)| (shown(label), to)).filter(|edge| on.admits(edge.0)));
        self.budget
            .spend(1 + (first.nfa.edges_of(left).len() + second.nfa.edges_of(right).len()) / 4)
    }

    fn is_final(&mut self, &(left, right): &Self::State) -> Result<bool, Limit> {
        Ok(self.sides[0].nfa.is_final(left) && self.sides[1].nfa.is_final(right))
    }

    fn has_silent_edges(&self) -> bool {
        true
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn memory(&self) -> usize {
        self.sides.iter().map(|side| side.nfa.memory()).sum()
    }
}
