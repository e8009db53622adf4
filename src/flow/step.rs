//! How each operator moves: the one definition that every engine runs on.
//!
//! A move is a partial derivative (Antimirov, 1996): a label, and the term that is left. On a term
//! whose counts are numbers, the moves are those of the flow. Where a count is a counter, the same
//! rules give moves with guards, and targets that say how the counters change.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::resources::{Action, Actions, Raised, Verb};
use super::stepper::{ALWAYS, Move, Moves, NO_ACTIONS, SilentStep, Stepper, condition_of};
use super::term::{Loop, Node, Relabeling, Term, Terms, Wiring, Wrapper};
use super::tree::Bounds;
use crate::automaton::{Label, On};
use crate::base::{Id, LetterSet, Limit, Set, descend};
use crate::counter::{Count, Guard, Test};

/// From this many options on, a choice finds the moves on one letter by binary search.
const WIDE_CHOICE: usize = 16;

impl Stepper {
    pub(super) fn moves(&mut self, term: Term, on: On) -> Result<Moves, Limit> {
        if on == On::Silent && !self.traits.has_silent_moves {
            return Ok(Moves::new());
        }
        let moves = match self.terms.node(term).clone() {
            Node::Stop | Node::Done => Moves::new(),
            Node::Letter(letter) => leaf(Move::plain(Label::Event(letter), Terms::DONE), on),
            Node::Class(class) => self.each_letter(&self.terms.classes[class], on),
            Node::Act(action) => leaf(self.act(action, &[action]), on),
            Node::Sequence(..) | Node::Choice(_) | Node::Call(_) => {
                self.sequential_moves(term, on)?
            }
            Node::Explicit(automaton, state) => {
                let nfa = self.terms.automata[automaton as usize].clone();
                let edges = nfa.edges_on(state, on).iter();
                edges
                    .map(|&(label, to)| Move::plain(label, self.terms.explicit(automaton, to)))
                    .collect()
            }
            Node::Parallel(left, right, wiring) => self.parallel_moves(left, right, wiring, on)?,
            Node::Repeat(of, rounds) => self.repeat_moves(of, rounds, on)?,
            Node::Copies(copies) => self.copies_moves(&copies, on)?,
            Node::Wrapped(wrapper, inner) => self.wrapped_moves(wrapper, inner, on)?,
        };
        self.spend(1 + moves.len())?;
        Ok(moves)
    }

    /// The guard under which `term` can finish with no further move, if there is one.
    pub(super) fn finish(&mut self, term: Term) -> Result<Option<Id<Guard>>, Limit> {
        match self.terms.node(term) {
            Node::Stop | Node::Letter(_) | Node::Class(_) | Node::Act(_) => return Ok(None),
            Node::Done => return Ok(Some(ALWAYS)),
            &Node::Explicit(automaton, state) => {
                return Ok(self.terms.automata[automaton as usize]
                    .is_final(state)
                    .then_some(ALWAYS));
            }
            _ => {}
        }
        if let Some(&known) = self.memo.finishes.get(&term) {
            return Ok(known);
        }
        let finish = descend(|| self.composite_finish(term))?;
        self.memo.finishes.insert(term, finish);
        Ok(finish)
    }

    fn composite_finish(&mut self, term: Term) -> Result<Option<Id<Guard>>, Limit> {
        let can_finish = match self.terms.node(term).clone() {
            Node::Sequence(first, second) | Node::Parallel(first, second, _) => {
                let Some(first) = self.finish(first)? else { return Ok(None) };
                return Ok(self.finish(second)?.map(|second| self.both_guards(first, second)));
            }
            Node::Repeat(of, rounds) => {
                return Ok(self.test(rounds, self.terms.loops[of].bounds.min, u64::MAX));
            }
            Node::Copies(copies) => return self.copies_finish(&copies),
            Node::Wrapped(Wrapper::Complement, inner) => self.finish(inner)?.is_none(),
            Node::Wrapped(Wrapper::Observe, inner) => self.finishes_silently(inner)?,
            Node::Wrapped(Wrapper::Prefixes, inner) => self.has_word(inner)?,
            Node::Wrapped(Wrapper::Runs, _) => true,
            Node::Wrapped(Wrapper::Section { .. } | Wrapper::Cycle { .. }, _) => false,
            Node::Wrapped(_, inner) => return self.finish(inner),
            _ => self.walk_heads(term, false, |_, _, _, _| Ok(()))?,
        };
        Ok(can_finish.then_some(ALWAYS))
    }

    /// The moves of a term inside another, sorted. These are kept, since a move renews one part of
    /// a term and the other parts will be asked again.
    pub(super) fn inner_moves(&mut self, term: Term, on: On) -> Result<Moves, Limit> {
        if matches!(self.terms.node(term), Node::Stop | Node::Done | Node::Letter(_)) {
            return self.moves(term, on);
        }
        if let (On::Event(letter), true) = (on, self.is_wide_choice(term)) {
            let all = self.stored_moves(term, On::Any)?;
            let all = &self.memo.move_store[all];
            let first = all.partition_point(|step| step.label < Label::Event(letter));
            return Ok(all[first..]
                .iter()
                .copied()
                .take_while(|step| on.admits(step.label))
                .collect());
        }
        let stored = self.stored_moves(term, on)?;
        Ok(Moves::from_slice(&self.memo.move_store[stored]))
    }

    fn stored_moves(&mut self, term: Term, on: On) -> Result<Range<usize>, Limit> {
        if let Some(known) = self.memo.moves.get(&(term, on)) {
            return Ok(known.start as usize..known.end as usize);
        }
        let mut moves = descend(|| self.moves(term, on))?;
        moves.sort_unstable();
        moves.dedup();
        let start = self.memo.move_store.len();
        self.memo.move_store.extend_from_slice(&moves);
        self.memo.moves.insert((term, on), start as u32..(start + moves.len()) as u32);
        Ok(start..start + moves.len())
    }

    fn is_wide_choice(&self, term: Term) -> bool {
        matches!(self.terms.node(term), Node::Choice(options) if options.len() >= WIDE_CHOICE)
            && self.terms.is_permanent(term)
    }

    fn each_letter(&self, letters: &LetterSet, on: On) -> Moves {
        let step = |letter| Move::plain(Label::Event(letter), Terms::DONE);
        match on {
            On::Any => letters.iter(self.alphabet.len()).map(step).collect(),
            On::Event(letter) if letters.contains(letter) => smallvec![step(letter)],
            _ => Moves::new(),
        }
    }

    fn act(&mut self, shown: Action, actions: &[Action]) -> Move {
        let label = self.silent_label(SilentStep::Act(shown));
        Move { actions: self.actions.intern(actions.into()), ..Move::plain(label, Terms::DONE) }
    }

    /// Calls `visit(head, rest, guard)` for each term that could move first, and returns whether
    /// the end can be reached past them all. A worklist follows choices, calls and finished heads,
    /// so that machines may call one another with no event between.
    fn walk_heads(
        &mut self,
        term: Term,
        keeps_wide_choices: bool,
        mut visit: impl FnMut(&mut Self, Term, Term, Id<Guard>) -> Result<(), Limit>,
    ) -> Result<bool, Limit> {
        let mut pending: SmallVec<[(Term, Id<Guard>); 8]> = smallvec![(term, ALWAYS)];
        let mut branches = Set::default();
        let (mut reaches_end, mut is_root) = (false, true);
        while let Some((next, guard)) = pending.pop() {
            // The root stays out of `branches`, so that a flat choice allocates nothing.
            let is_new = |branches: &mut Set<Term>| next != term && branches.insert(next);
            let is_root = std::mem::take(&mut is_root);
            let (head, rest) = match self.terms.node(next) {
                Node::Choice(_) | Node::Call(_) if !is_root && !is_new(&mut branches) => {
                    continue;
                }
                Node::Choice(options) if !(keeps_wide_choices && self.is_wide_choice(next)) => {
                    pending.extend(options.iter().rev().map(|&option| (option, guard)));
                    continue;
                }
                Node::Call(definition) => {
                    pending.push((self.terms.definitions[*definition as usize], guard));
                    continue;
                }
                Node::Sequence(head, rest) => (*head, *rest),
                _ => (next, Terms::DONE),
            };
            visit(self, head, rest, guard)?;
            match self.finish(head)? {
                Some(_) if rest == Terms::DONE => reaches_end = true,
                Some(finish) => pending.push((rest, self.both_guards(guard, finish))),
                None => {}
            }
        }
        Ok(reaches_end)
    }

    fn sequential_moves(&mut self, term: Term, on: On) -> Result<Moves, Limit> {
        let mut moves = Moves::new();
        self.walk_heads(term, matches!(on, On::Event(_)), |stepper, head, rest, guard| {
            for step in stepper.inner_moves(head, on)? {
                let guard = stepper.both_guards(guard, step.guard);
                moves.push(Move { guard, ..step.to(stepper.terms.sequence(step.target, rest)) });
            }
            Ok(())
        })?;
        Ok(moves)
    }

    fn parallel_moves(
        &mut self,
        left: Term,
        right: Term,
        wiring: Id<Wiring>,
        on: On,
    ) -> Result<Moves, Limit> {
        let wires = &self.terms.wirings[wiring];
        let (asks_left, asks_right) = match on {
            On::Event(letter) => (wires.left.contains(letter), wires.right.contains(letter)),
            _ => (true, true),
        };
        let shared_letter = |stepper: &Self, step: &Move| {
            let wires = &stepper.terms.wirings[wiring];
            step.label
                .letter()
                .filter(|&l| wires.is_joint && wires.left.contains(l) && wires.right.contains(l))
        };
        let mut moves = Moves::new();
        for step in if asks_left { self.inner_moves(left, on)? } else { Moves::new() } {
            let Some(letter) = shared_letter(self, &step) else {
                moves.push(step.to(self.terms.parallel(step.target, right, wiring)));
                continue;
            };
            let partners = self.inner_moves(right, On::Event(letter))?;
            self.spend(1 + partners.len())?;
            for partner in partners {
                let guard = self.both_guards(step.guard, partner.guard);
                moves.push(Move {
                    guard,
                    rounds: self.both_rounds(step.rounds, partner.rounds),
                    ..step.to(self.terms.parallel(step.target, partner.target, wiring))
                });
            }
        }
        // Under `&` every event moves both sides, and listing those of a wildcard would take long.
        let wires = &self.terms.wirings[wiring];
        let alone = if wires.is_joint && on == On::Any && wires.left == LetterSet::all() {
            On::Silent
        } else {
            on
        };
        for step in if asks_right { self.inner_moves(right, alone)? } else { Moves::new() } {
            if shared_letter(self, &step).is_none() {
                moves.push(step.to(self.terms.parallel(left, step.target, wiring)));
            }
        }
        Ok(moves)
    }

    fn repeat_moves(&mut self, of: Id<Loop>, rounds: Count, on: On) -> Result<Moves, Limit> {
        let Loop { body, bounds, .. } = self.terms.loops[of];
        let openings = self.inner_moves(body, on)?;
        let mut moves = Moves::new();
        for (guard, rounds) in
            self.one_more(rounds, bounds).into_iter().filter(|_| !openings.is_empty())
        {
            let rest = self.terms.repeat(of, rounds);
            for step in &openings {
                moves.push(Move { guard, ..step.to(self.terms.sequence(step.target, rest)) });
            }
        }
        Ok(moves)
    }

    /// The ways to count one more round or copy. With no `max`, counting stops at `min`.
    pub(super) fn one_more(
        &mut self,
        count: Count,
        bounds: Bounds,
    ) -> SmallVec<[(Id<Guard>, Count); 2]> {
        let ceiling = bounds.max.unwrap_or(bounds.min);
        let below = ceiling.checked_sub(1).and_then(|last| self.test(count, 0, last));
        let saturated =
            if bounds.max.is_none() { self.test(count, ceiling, u64::MAX) } else { None };
        let ways =
            [below.map(|guard| (guard, count.plus(1))), saturated.map(|guard| (guard, count))];
        ways.into_iter().flatten().collect()
    }

    /// The guard for `low <= count <= high`; `None` if a number fails it. A counter in a term that
    /// is about to move has no offset.
    pub(super) fn test(&mut self, count: Count, low: u64, high: u64) -> Option<Id<Guard>> {
        match count {
            Count::Number(number) => (low..=high).contains(&number).then_some(ALWAYS),
            Count::Counter { .. } if (low, high) == (0, u64::MAX) => Some(ALWAYS),
            Count::Counter { index, .. } => {
                Some(self.guards.intern([Test { counter: index, low, high }].into_iter().collect()))
            }
        }
    }

    /// `guard` and a test, where `None` is a guard that nothing passes.
    pub(super) fn narrowed(
        &mut self,
        guard: Option<Id<Guard>>,
        count: Count,
        low: u64,
        high: u64,
    ) -> Option<Id<Guard>> {
        guard.zip(self.test(count, low, high)).map(|(guard, test)| self.both_guards(guard, test))
    }

    fn wrapped_moves(&mut self, wrapper: Wrapper, inner: Term, on: On) -> Result<Moves, Limit> {
        let mut moves = match wrapper {
            Wrapper::Scope(raised) => return self.scope_moves(raised, inner, on),
            Wrapper::Section { lock, is_held } => {
                return self.section_moves(lock, is_held, inner, on);
            }
            Wrapper::Cycle { number, body } => self.cycle_moves(number, body, inner, on)?,
            Wrapper::Complement => self.complement_moves(inner, on)?,
            Wrapper::Observe => self.observed_moves(inner, on)?,
            Wrapper::Relabel(relabeling) => self.relabeled_moves(relabeling, inner, on)?,
            Wrapper::LateTrim { .. } | Wrapper::Runs | Wrapper::Guest(_) => {
                self.inner_moves(inner, on)?
            }
            Wrapper::Part(part) => {
                let mut moves = self.inner_moves(inner, on)?;
                self.attribute(&mut moves, |step| SilentStep::ByPart(part, step));
                moves
            }
            Wrapper::Trim | Wrapper::Prefixes => {
                let mut live = Moves::new();
                for step in self.inner_moves(inner, on)? {
                    live.extend(self.has_word(step.target)?.then_some(step));
                }
                live
            }
        };
        let wrapper = match wrapper {
            Wrapper::LateTrim { .. } => Wrapper::LateTrim { has_moved: true },
            same => same,
        };
        for step in &mut moves {
            step.target = self.terms.wrap(wrapper, step.target);
        }
        Ok(moves)
    }

    fn cycle_moves(&mut self, number: u8, body: Term, rest: Term, on: On) -> Result<Moves, Limit> {
        let openings =
            if self.finish(rest)?.is_some() { self.inner_moves(body, on)? } else { Moves::new() };
        let [within, begun] = [0, condition_of(number)].map(|rounds| self.rounds.intern(rounds));
        let moves =
            self.inner_moves(rest, on)?.into_iter().map(|step| Move { rounds: within, ..step });
        Ok(moves.chain(openings.into_iter().map(|step| Move { rounds: begun, ..step })).collect())
    }

    /// One move for every letter, to the choice of all that `inner` could become.
    fn complement_moves(&mut self, inner: Term, on: On) -> Result<Moves, Limit> {
        let inner_moves = self.inner_moves(inner, on)?;
        let mut moves = self.each_letter(&LetterSet::all(), on);
        for step in &mut moves {
            let first = inner_moves.partition_point(|other| other.label < step.label);
            let same = inner_moves[first..].iter().take_while(|other| other.label == step.label);
            step.target = self.terms.choice(same.map(|other| other.target));
        }
        Ok(moves)
    }

    fn relabeled_moves(
        &mut self,
        relabeling: Id<Relabeling>,
        inner: Term,
        on: On,
    ) -> Result<Moves, Limit> {
        let questions: SmallVec<[On; 2]> = match (on, &self.terms.relabelings[relabeling]) {
            (On::Event(letter), map) => map.sources(letter).into_iter().map(On::Event).collect(),
            (On::Silent, Relabeling::Rename(_)) => smallvec![On::Silent],
            _ => smallvec![On::Any],
        };
        let mut moves = Moves::new();
        for question in questions {
            for mut step in self.inner_moves(inner, question)? {
                if let Label::Event(letter) = step.label {
                    let shown = self.terms.relabelings[relabeling].apply(letter);
                    step.label = shown.map_or_else(
                        || self.silent_label(SilentStep::Hidden(letter)),
                        Label::Event,
                    );
                }
                moves.extend(on.admits(step.label).then_some(step));
            }
        }
        Ok(moves)
    }

    fn scope_moves(&mut self, raised: Id<Raised>, inner: Term, on: On) -> Result<Moves, Limit> {
        let mut moves = Moves::new();
        for step in self.inner_moves(inner, on)? {
            if let Some(raised) = self.raised[raised].after(&self.actions[step.actions]) {
                let target =
                    self.terms.wrap(Wrapper::Scope(self.raised.intern(raised)), step.target);
                moves.push(Move { actions: NO_ACTIONS, ..step.to(target) });
            }
        }
        Ok(moves)
    }

    /// Taking a lock later or freeing it sooner only lets others do more, so the events that can
    /// be seen are the same if both go along with the moves beside them. Most sections then need
    /// no silent move, and a hundred locks do not make 2^100 silent states.
    fn section_moves(
        &mut self,
        lock: u32,
        is_held: bool,
        inner: Term,
        on: On,
    ) -> Result<Moves, Limit> {
        let take = (!is_held).then_some(Action { verb: Verb::Lock, resource: lock });
        let free = Action { verb: Verb::Unlock, resource: lock };
        let mut moves = self.inner_moves(inner, on)?;
        for step in &mut moves {
            let is_last = step.target == Terms::DONE;
            let own = self.actions[step.actions].iter().copied();
            step.actions = self
                .actions
                .intern(take.into_iter().chain(own).chain(is_last.then_some(free)).collect());
            if !is_last {
                step.target =
                    self.terms.wrap(Wrapper::Section { lock, is_held: true }, step.target);
            }
        }
        if let (On::Any | On::Silent, Some(guard)) = (on, self.finish(inner)?) {
            let actions: Actions = take.into_iter().chain([free]).collect();
            moves.push(Move { guard, ..self.act(free, &actions) });
        }
        Ok(moves)
    }
}

fn leaf(step: Move, on: On) -> Moves {
    on.admits(step.label).then_some(step).into_iter().collect()
}
