//! The words and runs of an expression as sets, up to a number of steps.
//!
//! Erasing steps, and asking whether a run can finish, both look past any bound. Where the bound
//! may have hidden something, the sets say so and do not guess.

use std::collections::BTreeSet;

use super::expr::{Binary, Expr, SEMAPHORE, Unary};
use super::{Act, EVENTS, Step};

type Sequence = Vec<Step>;
type Set = BTreeSet<Sequence>;

#[derive(Clone, Default, PartialEq)]
pub struct Meaning {
    words: Set,
    runs: Set,
    /// These sequences, and all that extend them, may be words or runs without being listed.
    doubts: Set,
}

impl Meaning {
    pub fn of(expr: &Expr, longest: usize) -> Self {
        Bound(longest).visible(expr)
    }

    pub fn is_word(&self, events: &[char]) -> Option<bool> {
        self.look_up(&self.words, events)
    }

    pub fn is_run(&self, events: &[char]) -> Option<bool> {
        self.look_up(&self.runs, events)
    }

    fn look_up(&self, set: &Set, events: &[char]) -> Option<bool> {
        let steps: Sequence = events.iter().copied().map(Step::Event).collect();
        Some(set.contains(&steps)).filter(|&is_listed| is_listed || !self.is_in_doubt(&steps))
    }

    fn is_in_doubt(&self, steps: &[Step]) -> bool {
        (0..=steps.len()).any(|len| self.doubts.contains(&steps[..len]))
    }

    fn each_set(&self, change: impl Fn(&Sequence) -> Option<Sequence>) -> Self {
        let changed = |set: &Set| set.iter().filter_map(&change).collect();
        Self {
            words: changed(&self.words),
            runs: changed(&self.runs),
            doubts: changed(&self.doubts),
        }
    }

    fn or(&self, other: &Self) -> Self {
        Self {
            words: &self.words | &other.words,
            runs: &self.runs | &other.runs,
            doubts: &self.doubts | &other.doubts,
        }
    }
}

fn one_of(words: impl IntoIterator<Item = Sequence>) -> Meaning {
    let words: Set = words.into_iter().collect();
    Meaning { runs: &words | &Set::from([vec![]]), words, doubts: Set::new() }
}

fn prefixes(set: &Set) -> Set {
    set.iter().flat_map(|steps| (0..=steps.len()).map(|len| steps[..len].to_vec())).collect()
}

/// The most steps in a sequence.
#[derive(Clone, Copy)]
struct Bound(usize);

impl Bound {
    fn meaning(self, expr: &Expr) -> Meaning {
        let act = |act, name| one_of([vec![Step::Open(act, name)]]);
        match expr {
            Expr::Empty => one_of([vec![]]),
            Expr::Class(events, is_complement) => one_of(
                EVENTS
                    .into_iter()
                    .filter(|e| events.contains(e) != *is_complement)
                    .map(|e| vec![Step::Event(e)]),
            ),
            Expr::Signal => act(Act::Signal, SEMAPHORE),
            Expr::Wait => act(Act::Wait, SEMAPHORE),
            Expr::Machine(states) => self.machine(states),
            Expr::Unary(operator, inner) => match *operator {
                Unary::Repeat(min, max) => self.powers(&self.meaning(inner), min, max, Self::then),
                Unary::Copies(min, max) => {
                    self.powers(&self.meaning(inner), min, max, Self::shuffle)
                }
                Unary::Complement => {
                    self.meaning(&Expr::anything().with(Binary::Minus, (**inner).clone()))
                }
                Unary::Lock(name) => self.then(
                    &act(Act::Lock, name),
                    &self.then(&self.meaning(inner), &act(Act::Unlock, name)),
                ),
                Unary::Prefix => {
                    let trimmed = self.trimmed(self.visible(inner));
                    Meaning { words: prefixes(&trimmed.words), ..trimmed }
                }
                Unary::Runs => {
                    let inner = self.visible(inner);
                    Meaning { words: inner.runs.clone(), ..inner }
                }
                relabeling => self.meaning(inner).each_set(|steps| {
                    let relabel =
                        |event| relabeling.relabel(event).map_or(Step::Hidden(event), Step::Event);
                    Some(steps.iter().map(|step| step.event().map_or(*step, relabel)).collect())
                }),
            },
            Expr::Binary(operator, left, right) => match operator {
                Binary::Then => self.then(&self.meaning(left), &self.meaning(right)),
                Binary::Or => self.meaning(left).or(&self.meaning(right)),
                Binary::Shuffle => self.shuffle(&self.meaning(left), &self.meaning(right)),
                Binary::Sync => self.parallel(
                    &self.scoped(left),
                    &self.scoped(right),
                    &(&left.owned() & &right.owned()),
                ),
                Binary::And | Binary::Minus => {
                    let (left, right) = (self.visible(left), self.visible(right));
                    let is_kept = |word: &&Sequence| match operator {
                        Binary::And => right.words.contains(*word),
                        _ => !right.words.contains(*word) && !right.is_in_doubt(word),
                    };
                    let words = left.words.iter().filter(is_kept).cloned().collect();
                    let runs =
                        if *operator == Binary::And { &left.runs & &right.runs } else { left.runs };
                    self.trimmed(Meaning { words, runs, doubts: &left.doubts | &right.doubts })
                }
            },
        }
    }

    /// Keeps what obeys the rules of locks and semaphores.
    fn scoped(self, expr: &Expr) -> Meaning {
        self.meaning(expr).each_set(|steps| {
            steps.iter().try_fold(BTreeSet::new(), |raised, step| step.obeying(&raised))?;
            Some(steps.iter().map(|step| step.closed()).collect())
        })
    }

    /// Erases all but the events. A run that fills the bound may have gone on to anything.
    fn visible(self, expr: &Expr) -> Meaning {
        let mut meaning = self.scoped(expr);
        let is_cut_short =
            |run: &&Sequence| run.len() == self.0 && run.iter().any(|step| step.event().is_none());
        meaning.doubts.extend(meaning.runs.iter().filter(is_cut_short).cloned());
        meaning.each_set(|steps| {
            Some(steps.iter().copied().filter(|step| step.event().is_some()).collect())
        })
    }

    /// The runs of a language are the prefixes of its words, and the empty run.
    fn trimmed(self, meaning: Meaning) -> Meaning {
        let sure = prefixes(&meaning.words);
        let longest: Set = meaning.runs.iter().filter(|run| run.len() == self.0).cloned().collect();
        let possible = prefixes(&(&longest | &meaning.doubts));
        Meaning {
            doubts: &meaning.doubts | &(&possible - &sure),
            runs: &sure | &Set::from([vec![]]),
            words: meaning.words,
        }
    }

    fn pairs<'a>(
        self,
        left: &'a Set,
        right: &'a Set,
        overlap: bool,
    ) -> impl Iterator<Item = (&'a Sequence, &'a Sequence)> {
        let mut by_len: Vec<&Sequence> = right.iter().collect();
        by_len.sort_by_key(|steps| steps.len());
        left.iter().flat_map(move |a| {
            let fitting = by_len.iter().take_while(|b| overlap || a.len() + b.len() <= self.0);
            fitting.map(|&b| (a, b)).collect::<Vec<_>>()
        })
    }

    fn then(self, left: &Meaning, right: &Meaning) -> Meaning {
        let after_word = |set| -> Set {
            self.pairs(&left.words, set, false).map(|(a, b)| [&a[..], b].concat()).collect()
        };
        Meaning {
            words: after_word(&right.words),
            runs: &left.runs | &after_word(&right.runs),
            doubts: &left.doubts | &after_word(&right.doubts),
        }
    }

    fn shuffle(self, left: &Meaning, right: &Meaning) -> Meaning {
        self.parallel(left, right, &BTreeSet::new())
    }

    fn parallel(self, left: &Meaning, right: &Meaning, shared: &BTreeSet<char>) -> Meaning {
        let merge = |a, b| {
            let mut merged = Set::new();
            self.pairs(a, b, !shared.is_empty())
                .for_each(|(a, b)| self.interleave(a, b, shared, &mut vec![], &mut merged));
            merged
        };
        let (left_any, right_any) = (&left.runs | &left.doubts, &right.runs | &right.doubts);
        Meaning {
            words: merge(&left.words, &right.words),
            runs: merge(&left.runs, &right.runs),
            doubts: &merge(&left.doubts, &right_any) | &merge(&left_any, &right.doubts),
        }
    }

    fn interleave(
        self,
        a: &[Step],
        b: &[Step],
        shared: &BTreeSet<char>,
        sofar: &mut Sequence,
        out: &mut Set,
    ) {
        if sofar.len() + a.len().max(b.len()) > self.0 {
            return;
        }
        if a.is_empty() && b.is_empty() {
            out.insert(sofar.clone());
        }
        let is_shared = |step: &Step| step.event().is_some_and(|event| shared.contains(&event));
        let mut take = |step: &Step, a, b| {
            sofar.push(*step);
            self.interleave(a, b, shared, sofar, out);
            sofar.pop();
        };
        match a.first() {
            Some(step) if !is_shared(step) => take(step, &a[1..], b),
            Some(step) if b.first() == Some(step) => take(step, &a[1..], &b[1..]),
            _ => {}
        }
        if let Some(step) = b.first().filter(|step| !is_shared(step)) {
            take(step, a, &b[1..]);
        }
    }

    /// The union of `body` combined with itself from `min` to `max` times.
    fn powers(
        self,
        body: &Meaning,
        min: usize,
        max: Option<usize>,
        combine: fn(Self, &Meaning, &Meaning) -> Meaning,
    ) -> Meaning {
        let (mut power, mut all) = (one_of([vec![]]), Meaning::default());
        for times in 0..=max.unwrap_or(min + self.0 + 1) {
            all = if times >= min { all.or(&power) } else { all };
            power = combine(self, &power, body);
        }
        all
    }

    /// The least solution of the states' equations.
    fn machine(self, states: &[Vec<(Expr, Option<usize>)>]) -> Meaning {
        let mut solution = vec![one_of([]); states.len()];
        let states: Vec<Vec<_>> = states
            .iter()
            .map(|branches| {
                branches.iter().map(|(flow, next)| (self.meaning(flow), *next)).collect()
            })
            .collect();
        loop {
            let branch = |(flow, next): &(Meaning, Option<usize>)| {
                next.map_or(flow.clone(), |next| self.then(flow, &solution[next]))
            };
            let next: Vec<Meaning> = states
                .iter()
                .map(|branches| branches.iter().map(branch).fold(one_of([]), |a, b| a.or(&b)))
                .collect();
            if next == solution {
                return solution.swap_remove(0);
            }
            solution = next;
        }
    }
}
