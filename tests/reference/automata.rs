//! A deterministic automaton over steps for each expression with no closure, operator by operator.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::expr::{Binary, Expr, SEMAPHORE, Unary};
use super::{Act, EVENTS, Step, Taken};

/// Larger automata are not worth a test's time.
const MOST_STATES: usize = 3000;

/// State 0 is the start. Every path is a run, and a path to a final state is a word.
#[derive(Clone)]
pub struct Dfa {
    pub edges: Vec<BTreeMap<Taken, usize>>,
    pub finals: Vec<bool>,
}

/// An edge of a nondeterministic automaton; `None` is no step at all.
type Edge<S> = (Option<Taken>, S);

fn determinize<S: Ord + Clone>(
    start: S,
    edges: impl Fn(&S) -> Vec<Edge<S>>,
    is_final: impl Fn(&S) -> bool,
) -> Option<Dfa> {
    let close = |mut pending: Vec<S>| {
        let mut closed = BTreeSet::new();
        while let Some(state) = pending.pop() {
            if closed.insert(state.clone()) {
                pending.extend(
                    edges(&state).into_iter().filter(|edge| edge.0.is_none()).map(|edge| edge.1),
                );
            }
        }
        closed
    };
    let mut subsets = vec![close(vec![start])];
    let mut numbers = BTreeMap::from([(subsets[0].clone(), 0)]);
    let mut dfa = Dfa { edges: vec![], finals: vec![] };
    while let Some(subset) = subsets.get(dfa.finals.len()).cloned() {
        let mut by_step: BTreeMap<Taken, Vec<S>> = BTreeMap::new();
        for (step, target) in subset.iter().flat_map(&edges) {
            step.into_iter().for_each(|step| by_step.entry(step).or_default().push(target.clone()));
        }
        let mut number = |targets| {
            *numbers.entry(close(targets)).or_insert_with_key(|closed| {
                subsets.push(closed.clone());
                subsets.len() - 1
            })
        };
        dfa.edges
            .push(by_step.into_iter().map(|(step, targets)| (step, number(targets))).collect());
        dfa.finals.push(subset.iter().any(&is_final));
        if subsets.len() > MOST_STATES {
            return None;
        }
    }
    Some(dfa)
}

impl Dfa {
    /// With every step; `None` if the expression has a closure, silent copies, or too many states.
    pub fn of_steps(expr: &Expr) -> Option<Self> {
        Self::scoped(expr).filter(|_| !expr.has_silent_copies())
    }

    /// With its events only.
    pub fn of_events(expr: &Expr) -> Option<Self> {
        Self::scoped(expr)?.relabeled(|step| step.event().map(Step::Event))
    }

    pub fn next(&self, state: usize, event: char) -> Option<usize> {
        self.edges[state].get(&(Step::Event(event), vec![])).copied()
    }

    pub fn state_after(&self, events: &[char]) -> Option<usize> {
        events.iter().try_fold(0, |state, &event| self.next(state, event))
    }

    pub fn accepts(&self, events: &[char]) -> bool {
        self.state_after(events).is_some_and(|state| self.finals[state])
    }

    /// For each state, whether it leads to a final one.
    pub fn live(&self) -> Vec<bool> {
        let mut live = self.finals.clone();
        while let Some(state) = (0..live.len())
            .rfind(|&state| !live[state] && self.edges[state].values().any(|&next| live[next]))
        {
            live[state] = true;
        }
        live
    }

    /// The same edges, with other final states.
    pub fn with_finals(&self, is_final: impl Fn(usize) -> bool) -> Self {
        Self { edges: self.edges.clone(), finals: (0..self.finals.len()).map(is_final).collect() }
    }

    /// The fewest events in a word.
    pub fn shortest(&self) -> Option<usize> {
        let (mut pending, mut seen) = (VecDeque::from([(0, 0)]), BTreeSet::new());
        while let Some((state, events)) = pending.pop_front() {
            if self.finals[state] {
                return Some(events);
            }
            for (step, &next) in self.edges[state].iter().filter(|_| !seen.contains(&state)) {
                if step.0.event().is_some() {
                    pending.push_back((next, events + 1))
                } else {
                    pending.push_front((next, events))
                }
            }
            seen.insert(state);
        }
        None
    }

    pub fn relabeled(&self, relabel: impl Fn(Step) -> Option<Step>) -> Option<Self> {
        let edges = |&state: &usize| {
            self.edges[state]
                .iter()
                .map(|((step, by), &next)| (relabel(*step).map(|step| (step, by.clone())), next))
                .collect()
        };
        determinize(0, edges, |&state| self.finals[state])
    }

    fn one_of(steps: impl IntoIterator<Item = Step>) -> Self {
        Self {
            edges: vec![
                steps.into_iter().map(|step| ((step, vec![]), 1)).collect(),
                BTreeMap::new(),
            ],
            finals: vec![false, true],
        }
    }

    fn scoped(expr: &Expr) -> Option<Self> {
        let open = Self::open(expr)?;
        let edges = |(state, raised): &(usize, BTreeSet<char>)| {
            let allowed = open.edges[*state].iter().filter_map(|((step, by), &next)| {
                Some((Some((step.closed(), by.clone())), (next, step.obeying(raised)?)))
            });
            allowed.collect()
        };
        determinize((0, BTreeSet::new()), edges, |(state, _)| open.finals[*state])
    }

    fn open(expr: &Expr) -> Option<Self> {
        let act = |act, name| Self::one_of([Step::Open(act, name)]);
        match expr {
            Expr::Empty => Some(Self { edges: vec![BTreeMap::new()], finals: vec![true] }),
            Expr::Class(events, is_complement) => Some(Self::one_of(
                EVENTS
                    .into_iter()
                    .filter(|e| events.contains(e) != *is_complement)
                    .map(Step::Event),
            )),
            Expr::Signal => Some(act(Act::Signal, SEMAPHORE)),
            Expr::Wait => Some(act(Act::Wait, SEMAPHORE)),
            Expr::Machine(states) => {
                let branch =
                    |(flow, next): &(Expr, Option<usize>)| Some((Self::open(flow)?, *next));
                Self::machine(
                    &states
                        .iter()
                        .map(|branches| branches.iter().map(branch).collect())
                        .collect::<Option<Vec<_>>>()?,
                )
            }
            Expr::Unary(operator, inner) => match *operator {
                Unary::Repeat(min, max) => Self::open(inner)?.repeated(min, max),
                Unary::Copies(min, max) => Self::open(inner)?.copies(min, max?),
                Unary::Complement => {
                    Self::open(&Expr::anything().with(Binary::Minus, (**inner).clone()))
                }
                Unary::Lock(name) => {
                    act(Act::Lock, name).then(Self::open(inner)?)?.then(act(Act::Unlock, name))
                }
                Unary::Prefix => {
                    let trimmed = Self::of_events(inner)?.trimmed();
                    let live = trimmed.live();
                    Some(trimmed.with_finals(|state| live[state]))
                }
                Unary::Runs => Some(Self::of_events(inner)?.with_finals(|_| true)),
                relabeling => Self::open(inner)?.relabeled(|step| {
                    Some(step.event().map_or(step, |event| {
                        relabeling.relabel(event).map_or(Step::Hidden(event), Step::Event)
                    }))
                }),
            },
            Expr::Binary(operator, left, right) => match operator {
                Binary::Then => Self::open(left)?.then(Self::open(right)?),
                Binary::Or => {
                    Self::machine(&[vec![(Self::open(left)?, None), (Self::open(right)?, None)]])
                }
                Binary::Shuffle => {
                    let mut operands = (0..)
                        .zip(expr.shuffled())
                        .map(|(position, part)| Some(Self::open(part)?.taken_by(position)));
                    operands.try_fold(Self::open(&Expr::Empty)?, |all, part| {
                        all.parallel(&part?, &BTreeSet::new())
                    })
                }
                Binary::Sync => Self::scoped(left)?
                    .taken_by(0)
                    .parallel(&Self::scoped(right)?.taken_by(1), &(&left.owned() & &right.owned())),
                Binary::And => Some(
                    Self::of_events(left)?
                        .parallel(&Self::of_events(right)?, &EVENTS.into())?
                        .trimmed(),
                ),
                Binary::Minus => {
                    Some(Self::of_events(left)?.minus(&Self::of_events(right)?)?.trimmed())
                }
            },
        }
    }

    fn taken_by(mut self, position: usize) -> Self {
        for edges in &mut self.edges {
            let mark = |((step, mut by), next): (Taken, usize)| {
                by.extend(step.event().is_none().then_some(position));
                ((step, by), next)
            };
            *edges = std::mem::take(edges).into_iter().map(mark).collect();
        }
        self
    }

    fn machine(states: &[Vec<(Self, Option<usize>)>]) -> Option<Self> {
        // A state of the machine, and within it perhaps a branch and a state of that branch.
        type Place = (usize, Option<(usize, usize)>);
        let edges = |&(state, within): &Place| -> Vec<Edge<Place>> {
            let Some((branch, own)) = within else {
                return (0..states[state].len())
                    .map(|branch| (None, (state, Some((branch, 0)))))
                    .collect();
            };
            let (dfa, onward) = &states[state][branch];
            let inside = dfa.edges[own]
                .iter()
                .map(|(step, &next)| (Some(step.clone()), (state, Some((branch, next)))));
            inside
                .chain(onward.filter(|_| dfa.finals[own]).map(|onward| (None, (onward, None))))
                .collect()
        };
        let is_final = |&(state, within): &Place| {
            within.is_some_and(|(branch, own)| {
                states[state][branch].1.is_none() && states[state][branch].0.finals[own]
            })
        };
        determinize((0, None), edges, is_final)
    }

    fn then(self, next: Self) -> Option<Self> {
        Self::machine(&[vec![(self, Some(1))], vec![(next, None)]])
    }

    fn repeated(self, min: usize, max: Option<usize>) -> Option<Self> {
        let (last, empty) = (max.unwrap_or(min), Self::open(&Expr::Empty)?);
        let state = |rounds: usize| {
            let again = (rounds < last || max.is_none())
                .then(|| (self.clone(), Some(last.min(rounds + 1))));
            again.into_iter().chain((rounds >= min).then(|| (empty.clone(), None))).collect()
        };
        Self::machine(&(0..=last).map(state).collect::<Vec<_>>())
    }

    fn copies(self, min: usize, max: usize) -> Option<Self> {
        let mut powers = vec![Self::open(&Expr::Empty)?];
        for times in 0..max {
            powers.push(powers[times].parallel(&self, &BTreeSet::new())?);
        }
        Self::machine(&[powers.drain(min..).map(|power| (power, None)).collect()])
    }

    pub fn parallel(&self, other: &Self, shared: &BTreeSet<char>) -> Option<Self> {
        let is_shared = |step: &Taken| step.0.event().is_some_and(|event| shared.contains(&event));
        let edges = |&(left, right): &(usize, usize)| {
            let of_left = self.edges[left].iter().filter_map(|(step, &next)| {
                Some((
                    Some(step.clone()),
                    (next, if is_shared(step) { *other.edges[right].get(step)? } else { right }),
                ))
            });
            let of_right = other.edges[right].iter().filter(|(step, _)| !is_shared(step));
            of_left
                .chain(of_right.map(|(step, &next)| (Some(step.clone()), (left, next))))
                .collect()
        };
        determinize((0, 0), edges, |&(left, right)| self.finals[left] && other.finals[right])
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        let edges = |&(left, right): &(usize, Option<usize>)| {
            let after = |step| right.and_then(|right| other.edges[right].get(step).copied());
            self.edges[left]
                .iter()
                .map(|(step, &next)| (Some(step.clone()), (next, after(step))))
                .collect()
        };
        determinize((0, Some(0)), edges, |&(left, right)| {
            self.finals[left] && !right.is_some_and(|right| other.finals[right])
        })
    }

    fn trimmed(mut self) -> Self {
        let live = self.live();
        self.edges.iter_mut().for_each(|edges| edges.retain(|_, next| live[*next]));
        self
    }
}
