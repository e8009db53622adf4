//! The minimal weak deterministic automaton of a formula, if it has one.
//!
//! The subset construction is right for such a formula (Dax, Eisinger and Klaedtke, 2007). Once its final
//! states are in a normal form it is minimised as a DFA (Löding, 2001), and then the guess is checked.

use super::Generalised;
use super::reduced::Reducer;
use crate::automaton::{Cycles, Marks, Nfa, State};
use crate::base::{Limit, OrderedMap, OrderedSet};
use crate::logic::predicates::Predicate;

/// The subset construction may have this many states for each that it starts from, and this many letters.
const MOST_GROWTH: usize = 8;
const MOST_LETTERS: usize = 256;

impl Reducer<'_> {
    /// The classes of steps that no edge tells apart.
    fn letters(&mut self, buchi: &Nfa<Predicate>) -> Option<Vec<Predicate>> {
        let mut letters = vec![Predicate::TRUE];
        for label in OrderedSet::from_iter(buchi.all_edges().map(|edge| edge.1)) {
            let halves = letters.iter().flat_map(|&letter| {
                [self.predicates.and(letter, label), self.predicates.minus(letter, label)]
            });
            letters = halves.filter(|&half| half != Predicate::FALSE).collect();
            (letters.len() <= MOST_LETTERS).then_some(())?;
        }
        Some(letters)
    }

    /// A guess, which [`Self::separates`] must confirm.
    pub fn weak(&mut self, buchi: &Nfa<Predicate>) -> Result<Option<Nfa<Predicate>>, Limit> {
        let Some(letters) = self.letters(buchi).filter(|_| buchi.len() > 1) else {
            return Ok(None);
        };
        let nfa = buchi.relabeled(|label| {
            Vec::from_iter(
                (0..letters.len())
                    .filter(|&at| self.predicates.and(letters[at], label) != Predicate::FALSE),
            )
        });
        let (mut subsets, mut edges) = (OrderedSet::from_iter([vec![0]]), Vec::new());
        while let Some(subset) = subsets.get_index(edges.len() / letters.len()) {
            let (from, mut targets) =
                ((edges.len() / letters.len()) as State, vec![Vec::new(); letters.len()]);
            subset
                .iter()
                .flat_map(|&state| nfa.edges_of(state))
                .for_each(|&(letter, to)| targets[letter].push(to));
            for (letter, mut target) in targets.into_iter().enumerate() {
                self.budget.spend(1 + target.len())?;
                target.sort_unstable();
                target.dedup();
                edges.push((from, letter, subsets.insert_full(target).0 as State));
            }
            if subsets.len() > MOST_GROWTH * buchi.len() {
                return Ok(None);
            }
        }
        let mut dfa = Nfa::new(subsets.len(), vec![0], Default::default(), &edges);
        let components = dfa.components(|_| true);
        let mut members: OrderedMap<u32, Vec<State>> = OrderedMap::default();
        dfa.states()
            .for_each(|state| members.entry(components[state as usize]).or_default().push(state));
        members.sort_unstable_keys();
        // Each component takes the least colour that its successors allow. Odd ones are final.
        let mut colours = vec![0; members.len()];
        for (&own, states) in &members {
            let targets = states.iter().flat_map(|&state| dfa.edges_of(state));
            let least = targets
                .map(|edge| colours[components[edge.1 as usize] as usize])
                .max()
                .unwrap_or(0);
            let cycle = dfa.path(
                &states[..1],
                |_, to| components[to as usize] == own,
                |_, to| to == states[0],
            );
            let is_final =
                cycle.map(|(_, cycle)| repeats_fairly(&nfa, &subsets[states[0] as usize], &cycle));
            colours[own as usize] =
                least + usize::from(is_final.is_some_and(|is_final| is_final != (least % 2 == 1)));
            self.budget.spend(nfa.edge_count())?;
        }
        dfa.finals =
            (0..dfa.len()).filter(|&state| colours[components[state] as usize] % 2 == 1).collect();
        let minimal = dfa.merged().trimmed();
        let edges = minimal.all_edges().map(|(from, letter, to)| (from, (letters[letter], 0), to));
        let mut weak =
            self.gathered(minimal.len(), edges.collect()).relabeled(|(predicate, _)| [predicate]);
        weak.finals = minimal.finals;
        Ok(Some(weak))
    }

    /// Whether `weak` has every word of `automaton`, and none of `opposite`.
    pub fn separates(
        &mut self,
        weak: &Nfa<Predicate>,
        automaton: &Generalised,
        opposite: &Generalised,
    ) -> Result<bool, Limit> {
        Ok(!self.meets(weak, true, opposite)? && !self.meets(weak, false, automaton)?)
    }

    /// Whether `weak` gives this answer to some word of `other`.
    fn meets(
        &mut self,
        weak: &Nfa<Predicate>,
        answer: bool,
        other: &Generalised,
    ) -> Result<bool, Limit> {
        let (mut pairs, mut edges, mut from) =
            (OrderedSet::from_iter([(Some(0), 0)]), Vec::new(), 0);
        while let Some(&(own, theirs)) = pairs.get_index(from as usize) {
            let wrong =
                if own.is_some_and(|own| weak.is_final(own)) == answer { 0 } else { Marks::MAX };
            for &((mut predicate, unmet), next) in other.edges_of(theirs) {
                let mut step = |to| {
                    edges.push((
                        from,
                        ((), unmet | wrong),
                        pairs.insert_full((to, next)).0 as State,
                    ))
                };
                for &(label, to) in own.map_or(&[][..], |own| weak.edges_of(own)) {
                    let rest = self.predicates.minus(predicate, label);
                    if std::mem::replace(&mut predicate, rest) != rest {
                        step(Some(to));
                    }
                }
                if predicate != Predicate::FALSE {
                    step(None);
                }
            }
            self.budget.spend(other.edges_of(theirs).len())?;
            self.budget.hold(100 * edges.len())?;
            from += 1;
        }
        Ok(Cycles::of(&Nfa::new(pairs.len(), vec![0], Default::default(), &edges))
            .conditions
            .iter()
            .any(Option::is_some))
    }
}

/// Whether `nfa` accepts the letters of a cycle for ever, from one of these states.
fn repeats_fairly(nfa: &Nfa<usize>, starts: &[State], cycle: &[(usize, State)]) -> bool {
    let mut pairs = OrderedSet::from_iter(starts.iter().map(|&start| (start, 0)));
    let (mut edges, mut from) = (Vec::new(), 0);
    while let Some(&(state, at)) = pairs.get_index(from as usize) {
        for &(_, to) in nfa.edges_of(state).iter().filter(|edge| edge.0 == cycle[at].0) {
            edges.push((
                from,
                ((), Marks::from(!nfa.is_final(to))),
                pairs.insert_full((to, (at + 1) % cycle.len())).0 as State,
            ));
        }
        from += 1;
    }
    Cycles::of(&Nfa::new(pairs.len(), Vec::new(), Default::default(), &edges))
        .conditions
        .iter()
        .any(Option::is_some)
}
