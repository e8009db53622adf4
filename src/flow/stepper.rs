//! The store that terms move in: their tables, the caches, and the budget.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::mentions::Resource;
use super::resources::{Action, Actions, Raised, Verb};
use super::term::{Loop, Node, Term, Terms};
use crate::automaton::{Automaton, Edges, Label, Marks, ONCE, On, SILENT};
use crate::base::{Alphabet, Budget, Event, Id, Interner, Letter, Limit, Limits, Map, Set};
use crate::counter::Guard;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    pub label: Label,
    /// What the move needs of the counters. Always true on a term that holds none.
    pub guard: Id<Guard>,
    /// Left for the nearest scope above to allow.
    pub actions: Id<Actions>,
    /// The cycles in which it begins a round, and [`ONCE`] if it moves anything outside a cycle.
    pub rounds: Id<Marks>,
    pub target: Term,
}

pub(super) type Moves = SmallVec<[Move; 4]>;

pub(super) const ALWAYS: Id<Guard> = Id::at(0);
pub(super) const NO_ACTIONS: Id<Actions> = Id::at(0);
pub(super) const NONE_RAISED: Id<Raised> = Id::at(0);

pub(super) fn condition_of(cycle: u8) -> Marks {
    SILENT >> 1 >> cycle
}

impl Move {
    pub fn plain(label: Label, target: Term) -> Self {
        Self { label, guard: ALWAYS, actions: NO_ACTIONS, rounds: Id::at(0), target }
    }

    pub fn to(self, target: Term) -> Self {
        Self { target, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum SilentStep {
    Hidden(Letter),
    Act(Action),
    /// The silent step of this number, taken by an operand. Two threads that take one lock do not
    /// make the same step, or which of them holds it would stay open, and hide every deadlock.
    ByPart(u32, u32),
    /// The same for a copy, which has no identity but the state that it is in.
    ByCopy(Term, u32),
}

/// What has been worked out about terms. Any of it can be dropped and worked out again.
#[derive(Clone, Default)]
pub(super) struct Memo {
    pub moves: Map<(Term, On), Range<u32>>,
    pub move_store: Vec<Move>,
    pub finishes: Map<Term, Option<Id<Guard>>>,
    pub has_word: Map<Term, bool>,
    /// The terms whose search for a word has given up.
    pub undecided: Set<Term>,
    pub distances: Map<Term, u64>,
    pub member_states: Map<Id<Loop>, Option<Arc<[Term]>>>,
}

/// What lowering found out about the flows in the store.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub has_silent_moves: bool,
    pub has_closure: bool,
    /// Silent moves alone might start copies without end.
    pub may_spawn_silently: bool,
    pub has_late_trim: bool,
    /// Whether it matters which copy takes a silent step.
    pub tells_copies_apart: bool,
}

#[derive(Clone)]
pub(crate) struct Stepper {
    pub alphabet: Arc<Alphabet>,
    pub budget: Budget,
    pub traits: Traits,
    /// Bytes that the caller holds, which count against the same budget.
    pub outside_memory: usize,
    /// The work that lowering may put into minimising one operator.
    pub eagerness: u64,
    /// The states that it has explored for that.
    pub(super) explored_eagerly: usize,
    pub(super) terms: Terms,
    pub(super) memo: Memo,
    pub(super) guards: Interner<Guard>,
    pub(super) actions: Interner<Actions>,
    pub(super) rounds: Interner<Marks>,
    pub(super) raised: Interner<Raised>,
    pub(super) resources: Interner<Resource>,
    pub(super) silent_steps: Interner<SilentStep>,
    pub(super) state_names: Map<Term, Arc<str>>,
}

impl Stepper {
    pub const EAGERNESS: u64 = 100_000;

    pub fn new(alphabet: Arc<Alphabet>, limits: Limits) -> Self {
        Self {
            alphabet,
            budget: Budget::new(limits),
            traits: Traits::default(),
            outside_memory: 0,
            eagerness: Self::EAGERNESS,
            explored_eagerly: 0,
            terms: Terms::new(),
            memo: Memo::default(),
            guards: Interner::starting_with([Guard::default()]),
            actions: Interner::starting_with([Actions::default()]),
            rounds: Interner::starting_with([ONCE]),
            raised: Interner::starting_with([Raised::default()]),
            resources: Interner::default(),
            silent_steps: Interner::default(),
            state_names: Map::default(),
        }
    }

    /// Drops the caches and every term that `roots` do not need, and renumbers the roots.
    pub fn retain(&mut self, roots: &mut [&mut Term]) {
        self.memo = Memo::default();
        self.terms.retain(roots);
    }

    /// The name that a state machine gives to this state.
    pub fn state_name(&self, term: Term) -> Option<&str> {
        self.state_names.get(&term).map(|name| &**name).or_else(|| match self.terms.node(term) {
            Node::Wrapped(_, inner) => self.state_name(*inner),
            _ => None,
        })
    }

    /// A label as a person would write it: `a`, `(a)` if hidden, or `lock(k)`.
    pub fn describe(&self, label: Label) -> String {
        let step = match label {
            Label::Event(letter) => return self.alphabet.example(letter).to_string(),
            Label::Silent(step) => self.silent_steps[Id::at(step as usize)],
        };
        match step {
            SilentStep::ByPart(_, step) | SilentStep::ByCopy(_, step) => {
                self.describe(Label::Silent(step))
            }
            SilentStep::Hidden(letter) => format!("({})", self.alphabet.example(letter)),
            SilentStep::Act(action) => self.describe_action(action),
        }
    }

    pub(super) fn describe_action(&self, Action { verb, resource }: Action) -> String {
        let verb = match verb {
            Verb::Lock => "lock",
            Verb::Unlock => "unlock",
            Verb::Signal => "signal",
            Verb::Wait => "wait",
        };
        format!("{verb}({})", self.resource_name(resource))
    }

    pub(super) fn resource_name(&self, resource: u32) -> &Event {
        let (Resource::Lock(name) | Resource::Semaphore(name)) =
            &self.resources[Id::at(resource as usize)];
        name
    }

    /// What a label does to a lock or a semaphore, if anything.
    pub fn resource_step(&self, label: Label) -> Option<(Verb, Resource)> {
        let Label::Silent(step) = label else { return None };
        match self.silent_steps[Id::at(step as usize)] {
            SilentStep::Hidden(_) => None,
            SilentStep::Act(Action { verb, resource }) => {
                Some((verb, self.resources[Id::at(resource as usize)].clone()))
            }
            SilentStep::ByPart(_, step) | SilentStep::ByCopy(_, step) => {
                self.resource_step(Label::Silent(step))
            }
        }
    }

    pub fn can_move(&mut self, term: Term) -> Result<bool, Limit> {
        Ok(!self.moves(term, On::Any)?.is_empty())
    }

    pub fn is_stop(&self, term: Term) -> bool {
        term == Terms::STOP
    }

    pub(super) fn silent_label(&mut self, step: SilentStep) -> Label {
        Label::Silent(self.silent_steps.intern(step).index() as u32)
    }

    /// Wraps the silent steps among `moves` in the mark of who takes them.
    pub(super) fn attribute(&mut self, moves: &mut Moves, by: impl Fn(u32) -> SilentStep) {
        for step in moves {
            if let Label::Silent(inner) = step.label {
                step.label = self.silent_label(by(inner));
            }
        }
    }

    pub(super) fn both_guards(&mut self, first: Id<Guard>, second: Id<Guard>) -> Id<Guard> {
        match (first, second) {
            (ALWAYS, only) | (only, ALWAYS) => only,
            _ => {
                let tests = self.guards[first].tests().iter().chain(self.guards[second].tests());
                self.guards.intern(tests.copied().collect())
            }
        }
    }

    pub(super) fn both_rounds(&mut self, first: Id<Marks>, second: Id<Marks>) -> Id<Marks> {
        if first == second {
            first
        } else {
            self.rounds.intern(self.rounds[first] | self.rounds[second])
        }
    }

    /// Charges `work` to the budget, and checks that what is stored still fits.
    pub fn spend(&mut self, work: usize) -> Result<(), Limit> {
        self.budget.hold(self.memory() + self.outside_memory)?;
        self.budget.spend(work)
    }
}

impl Automaton for Stepper {
    type State = Term;

    fn edges(&mut self, from: &Term, on: On, out: &mut Edges<Term>) -> Result<(), Limit> {
        out.extend(self.moves(*from, on)?.iter().map(|step| (step.label, step.target)));
        Ok(())
    }

    fn is_final(&mut self, state: &Term) -> Result<bool, Limit> {
        Ok(self.finish(*state)?.is_some())
    }

    fn has_silent_edges(&self) -> bool {
        self.traits.has_silent_moves
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn memory(&self) -> usize {
        let memo = &self.memo;
        let entries =
            memo.moves.len() + memo.finishes.len() + memo.has_word.len() + memo.distances.len();
        self.terms.memory()
            + self.raised.memory()
            + 32 * entries
            + size_of_val(memo.move_store.as_slice())
    }
}
