//! Cyclic flows as textbook Büchi automata, with none of the library's code.

use std::collections::{BTreeMap, BTreeSet};

use quickcheck::Gen;

use crate::reference::generate::{below, pick};
use crate::temporal::NAMES;

/// A stem, and a cycle that repeats for ever. With no cycle it is finite.
pub type Lasso = (Vec<usize>, Vec<usize>);

/// State 0 is the start, and no edge enters it. An endless word takes good edges again and again, and
/// no final state comes after one.
#[derive(Clone)]
pub struct Flow {
    pub text: String,
    owned: BTreeSet<usize>,
    finals: Vec<bool>,
    edges: Vec<Edge>,
}

/// From, event, to, and whether it is good.
type Edge = (usize, usize, usize, bool);

/// Which sides of a product must go on for ever, with whose turn it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Undecided,
    Only(usize),
    Turn(usize),
}

impl Flow {
    fn event(name: usize) -> Self {
        Self {
            text: NAMES[name].into(),
            owned: [name].into(),
            finals: vec![false, true],
            edges: vec![(0, name, 1, false)],
        }
    }

    fn leaving(&self, state: usize) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.0 == state)
    }

    /// Each of `sources` can also begin `other`, whose states are here from `base` on.
    fn link(&mut self, sources: &[usize], other: &Self, base: usize, is_good: bool) {
        for &from in sources {
            self.edges.extend(
                other
                    .leaving(0)
                    .map(|&(_, event, to, own)| (from, event, base + to, own || is_good)),
            );
        }
    }

    fn ends(&self) -> Vec<usize> {
        (0..self.finals.len()).filter(|&state| self.finals[state]).collect()
    }

    fn joined(mut self, other: &Self, is_sequence: bool) -> Self {
        let (base, sources) = (self.finals.len(), if is_sequence { self.ends() } else { vec![0] });
        sources.iter().for_each(|&state| {
            self.finals[state] = other.finals[0] || (!is_sequence && self.finals[state])
        });
        self.link(&sources, other, base, false);
        self.finals.extend(&other.finals);
        self.edges.extend(
            other
                .edges
                .iter()
                .map(|&(from, event, to, good)| (base + from, event, base + to, good)),
        );
        self.owned.extend(&other.owned);
        Self {
            text: format!("({} {}{})", self.text, if is_sequence { "" } else { "| " }, other.text),
            ..self
        }
    }

    fn repeated(mut self, is_endless: bool) -> Self {
        self.link(&self.ends(), &self.clone(), 0, is_endless);
        self.finals[0] = true;
        self.finals.iter_mut().for_each(|is_final| *is_final &= !is_endless);
        Self { text: format!("({}){}", self.text, if is_endless { "^ω" } else { "*" }), ..self }
    }

    /// They move together on the `shared` events.
    fn product(sides: [&Self; 2], shared: &BTreeSet<usize>, text: String) -> Self {
        let (mut states, mut edges, mut from) = (vec![([0, 0], Mode::Undecided)], Vec::new(), 0);
        let mut numbers = BTreeMap::new();
        while let Some(&(here, mode)) = states.get(from) {
            let [left, right] = [0, 1].map(|side| {
                Vec::from_iter(sides[side].leaving(here[side]).map(Some).chain([None]))
            });
            for moves in left.iter().flat_map(|&one| right.iter().map(move |&other| [one, other])) {
                let event = match moves {
                    [Some(one), Some(other)] if one.1 == other.1 && shared.contains(&one.1) => {
                        one.1
                    }
                    [Some(only), None] | [None, Some(only)] if !shared.contains(&only.1) => only.1,
                    _ => continue,
                };
                let (there, is_good) = (
                    [0, 1].map(|side| moves[side].map_or(here[side], |edge| edge.2)),
                    |side: usize| moves[side].is_some_and(|edge| edge.3),
                );
                let resting = [0, 1]
                    .into_iter()
                    .filter(|&side| sides[1 - side].finals[there[1 - side]])
                    .map(Mode::Only);
                let modes = match mode {
                    Mode::Undecided => resting
                        .chain([Mode::Undecided, Mode::Turn(0)])
                        .map(|mode| (mode, false))
                        .collect(),
                    Mode::Only(side) => {
                        Vec::from_iter(moves[1 - side].is_none().then_some((mode, is_good(side))))
                    }
                    Mode::Turn(side) => vec![(
                        Mode::Turn(side ^ usize::from(is_good(side))),
                        side == 1 && is_good(side),
                    )],
                };
                for (mode, is_good) in modes {
                    let to = *numbers.entry((there, mode)).or_insert(states.len());
                    states.extend((to == states.len()).then_some((there, mode)));
                    edges.push((from, event, to, is_good));
                }
            }
            from += 1;
        }
        let finals = states.iter().map(|(own, mode)| {
            *mode == Mode::Undecided && sides[0].finals[own[0]] && sides[1].finals[own[1]]
        });
        Self { text, owned: &sides[0].owned | &sides[1].owned, finals: finals.collect(), edges }
    }

    /// With `may_block` it has `sync` and `&` too. Without, every run can go on to a word.
    pub fn random(g: &mut Gen, size: usize, may_block: bool) -> Self {
        if size == 0 {
            return Self::event(below(g, 3));
        }
        let choice =
            pick(g, &[0, 0, 0, 1, 2, 3, 3, 4, 5, 6, 7, 8, 9][..if may_block { 13 } else { 11 }]);
        let own = if choice < 3 { size - 1 } else { below(g, size) };
        let one = Self::random(g, own, may_block);
        let other = Self::random(g, size - 1 - own, may_block);
        match choice {
            0..3 => {
                let is_endless = choice < 2 && !one.finals[0];
                one.repeated(is_endless)
            }
            3..6 => one.joined(&other, choice < 5),
            6 | 7 => Self::product(
                [&one, &other],
                &BTreeSet::new(),
                format!("({} || {})", one.text, other.text),
            ),
            8 => Self::product(
                [&one, &other],
                &(&one.owned & &other.owned),
                format!("sync({}, {})", one.text, other.text),
            ),
            _ => Self {
                owned: &one.owned | &other.owned,
                ..Self::product(
                    [&one, &other],
                    &[0, 1, 2].into(),
                    format!("({} & {})", one.text, other.text),
                )
            },
        }
    }

    pub fn accepts(&self, (stem, cycle): &Lasso) -> bool {
        let word = [&stem[..], cycle].concat();
        let steps = |(state, at): (usize, usize)| {
            let next = if at + 1 == word.len() && !cycle.is_empty() { stem.len() } else { at + 1 };
            Vec::from_iter(
                self.leaving(state)
                    .filter(|edge| word.get(at) == Some(&edge.1))
                    .map(|edge| ((edge.2, next), edge.3)),
            )
        };
        let reached = |start| {
            let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
            while let Some(from) = pending.pop() {
                pending.extend(
                    steps(from).into_iter().map(|step| step.0).filter(|&to| seen.insert(to)),
                );
            }
            seen
        };
        reached((0, 0)).into_iter().any(|from| match cycle.is_empty() {
            true => from.1 == word.len() && self.finals[from.0],
            false => {
                steps(from).into_iter().any(|(to, is_good)| is_good && reached(to).contains(&from))
            }
        })
    }
}

/// Every word, finite or endless, that takes at most this many events to write.
pub fn all_lassos(longest: usize) -> Vec<Lasso> {
    let words = crate::reference::all_words(&['0', '1', '2'], longest).into_iter();
    let words = words
        .map(|word| Vec::from_iter(word.into_iter().map(|digit| digit as usize - '0' as usize)));
    words
        .flat_map(|word| (0..=word.len()).map(move |at| (word[..at].to_vec(), word[at..].to_vec())))
        .collect()
}
