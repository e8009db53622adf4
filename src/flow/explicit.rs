//! Looking at all of a term at once: its letters, its states, and its minimal automaton.

use super::stepper::Stepper;
use super::term::{Node, Relabeling, Term, Wrapper};
use super::tree::{Flow, Listed};
use crate::automaton::{Label, Nfa, Subsets, Watching};
use crate::base::{Alphabet, LetterSet, Limit, OrderedSet};

impl Listed {
    /// The same automaton over the letters of an alphabet that tells its symbols apart.
    pub fn over(&self, alphabet: &Alphabet) -> Nfa {
        let letters =
            |events| alphabet.letter_set(events).iter(alphabet.len()).map(Label::Event).collect();
        let labels: Vec<Vec<Label>> = self.symbols.iter().map(letters).collect();
        self.nfa.relabeled(|symbol| labels[symbol as usize].iter().copied())
    }
}

impl Flow {
    /// The flow of an automaton that has no silent edges.
    pub(crate) fn of_letters(nfa: &Nfa, alphabet: &Alphabet) -> Self {
        let mut used = OrderedSet::default();
        let nfa =
            nfa.relabeled(|label| label.letter().map(|letter| used.insert_full(letter).0 as u32));
        Self::automaton(
            nfa,
            used.into_iter()
                .map(|letter| alphabet.event_set(&LetterSet::from_iter([letter])))
                .collect(),
        )
    }
}

impl Stepper {
    /// Whether `term` has at most `most` states.
    pub fn has_at_most(&mut self, term: Term, most: usize) -> Result<bool, Limit> {
        Ok(Nfa::explore(self, term, most)?.is_some())
    }

    /// The NFA of `term` with its silent moves folded away; `None` if it has more than `most` states.
    pub fn without_silence(&mut self, term: Term, most: usize) -> Result<Option<Nfa>, Limit> {
        let observed = if self.traits.has_silent_moves {
            self.terms.wrap(Wrapper::Observe, term)
        } else {
            term
        };
        Nfa::explore(self, observed, most)
    }

    /// The DFA of `term`; `None` if it has more than `most` states.
    pub fn deterministic(
        &mut self,
        term: Term,
        watching: Watching,
        most: usize,
    ) -> Result<Option<Nfa>, Limit> {
        let mut subsets = Subsets::new(self, watching);
        let start = subsets.subset([term])?;
        Nfa::explore(&mut subsets, start, most)
    }

    /// A term that moves as `nfa` does.
    pub fn embed(&mut self, nfa: Nfa) -> Term {
        let (automaton, starts) = (self.terms.automata.len() as u32, nfa.starts.clone());
        self.terms.automata.push(nfa.into());
        let starts: Vec<Term> =
            starts.into_iter().map(|start| self.terms.explicit(automaton, start)).collect();
        self.terms.choice(starts)
    }

    /// At least the letters that `term` can ever show.
    pub(super) fn letters_of(&self, term: Term) -> LetterSet {
        let (mut letters, mut sets) = (Vec::new(), Vec::new());
        let mut reached = OrderedSet::from_iter([term]);
        let mut next = 0;
        while let Some(&term) = reached.get_index(next) {
            match *self.terms.node(term) {
                Node::Letter(letter) => letters.push(letter),
                Node::Class(class) => sets.push(self.terms.classes[class].clone()),
                Node::Wrapped(Wrapper::Complement, _) => sets.push(LetterSet::all()),
                Node::Explicit(automaton, _) => {
                    letters.extend(
                        self.terms.automata[automaton as usize]
                            .all_edges()
                            .filter_map(|(_, label, _)| label.letter()),
                    );
                }
                Node::Call(definition) => {
                    reached.extend([self.terms.definitions[definition as usize]])
                }
                Node::Wrapped(Wrapper::Cycle { body, .. }, _) => reached.extend([body]),
                Node::Repeat(of, _) => reached.extend([self.terms.loops[of].body]),
                Node::Copies(ref copies) => reached.extend([self.terms.loops[copies.of].body]),
                ref node => {
                    if let Node::Wrapped(Wrapper::Relabel(relabeling), _) = *node
                        && let Relabeling::Rename(pairs) = &self.terms.relabelings[relabeling]
                    {
                        letters.extend(pairs.iter().map(|pair| pair.1));
                    }
                    reached.extend(node.children());
                }
            }
            next += 1;
        }
        sets.push(letters.into_iter().collect());
        LetterSet::union(&sets)
    }
}
