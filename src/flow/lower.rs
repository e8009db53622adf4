//! From a flow to a term.
//!
//! The less a caller looks at, the cheaper the term can be, so lowering takes a [`View`].

use std::sync::Arc;

use super::approximation::{Approximation, Side};
use super::mentions::{Ownership, Resource};
use super::parts::shuffled_operands;
use super::resources::{Action, Verb};
use super::stepper::{NONE_RAISED, Stepper};
use super::term::{Node, Relabeling, Term, Terms, Wiring, Wrapper};
use super::tree::{Bounds, Cycle, Flow, Kind, Machine};
use crate::automaton::{Nfa, On, Watching};
use crate::base::{Id, Interner, LetterSet, Limit, Map, OrderedMap, descend};

/// What a term must keep of its flow. Each view keeps all that the later ones do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum View {
    /// Every step, hidden events and locks included.
    Steps,
    /// The words and the runs, as events.
    Runs,
    /// As [`Self::Runs`], except that a large `&`, `\` or `~` may move on after it can no longer
    /// finish. [`Stepper::is_live`] tells whether it has.
    Traces,
    Words,
}

/// The most states of an `&`, `\` or `~` that matching explores to know its dead ends in advance.
const MOST_TRIMMED_STATES: usize = 200_000;

/// More equal operands than this become copies, even where that blurs which one takes a silent step.
const MOST_TOLD_APART: u64 = 4;

/// The `hide` and `rename` around a flow, innermost first.
type Relabelings = Vec<Id<Relabeling>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    view: View,
    /// Applied to single events where it can be, so that a hidden event leaves no silent move.
    outer: Id<Relabelings>,
    /// Silent moves of parts that run side by side multiply, so such a part keeps them to itself.
    is_side_by_side: bool,
    /// A subset construction lies above, which pays for any minimising below.
    is_determinised: bool,
    /// The first definition of the machine that a `Goto` means.
    machine: Option<u32>,
    /// The side from which closures that counters cannot hold are taken. Inside a copy there is none.
    side: Option<Side>,
}

const UNCHANGED: Id<Relabelings> = Id::at(0);

impl Stepper {
    pub fn lower(&mut self, flows: &[&Flow], view: View) -> Result<Vec<Term>, Limit> {
        self.lower_each(flows, view, |lowering, flow, context| lowering.operand(flow, context))
    }

    /// With the rules of its locks and semaphores left to the caller.
    pub fn lower_unscoped(&mut self, flow: &Flow, view: View) -> Result<Term, Limit> {
        Ok(self
            .lower_each(&[flow], view, |lowering, flow, context| lowering.flow(flow, context))?[0])
    }

    /// A term for the words, all of whose closures can become counters, and whether it is exact.
    pub fn lower_approximately(
        &mut self,
        flow: &Flow,
        side: Side,
        most_unrolled: u64,
    ) -> Result<(Term, bool), Limit> {
        let mut approximation = Approximation::new(most_unrolled);
        let flow = approximation.of(flow, side)?;
        let terms = self.lower_each(&[&flow], View::Words, |lowering, flow, context| {
            lowering.operand(flow, Context { side: Some(side), ..context })
        })?;
        Ok((terms[0], !approximation.is_inexact))
    }

    fn lower_each(
        &mut self,
        flows: &[&Flow],
        view: View,
        lower: impl Fn(&mut Lowering, &Flow, Context) -> Result<Term, Limit>,
    ) -> Result<Vec<Term>, Limit> {
        if flows.iter().any(|flow| flow.facts().has_misplaced_cycle) {
            return Err(Limit::Cyclic);
        }
        self.traits.has_closure |= flows.iter().any(|flow| flow.facts().has_closure);
        self.traits.tells_copies_apart |= view == View::Steps;
        let mut lowering = Lowering {
            stepper: self,
            lowered: Map::default(),
            machines: Map::default(),
            chains: Interner::starting_with([Vec::new()]),
            ownership: Ownership::default(),
            too_large: 0,
        };
        let context = Context {
            view,
            outer: UNCHANGED,
            is_side_by_side: false,
            is_determinised: false,
            machine: None,
            side: None,
        };
        let terms = flows.iter().map(|flow| lower(&mut lowering, flow, context)).collect();
        self.terms.make_permanent();
        self.budget.has_endless_silence = self.traits.may_spawn_silently;
        terms
    }
}

struct Lowering<'a> {
    stepper: &'a mut Stepper,
    lowered: Map<(usize, Context), Term>,
    machines: Map<(*const Machine, Context), u32>,
    chains: Interner<Relabelings>,
    ownership: Ownership,
    /// How many terms have proved too large to minimise. What holds one is too large as well.
    too_large: usize,
}

impl Lowering<'_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.stepper.terms
    }

    /// A flow with the scope of its own locks and semaphores around it.
    fn operand(&mut self, flow: &Flow, context: Context) -> Result<Term, Limit> {
        let term = self.flow(flow, context)?;
        if !flow.facts().has_resource {
            return Ok(term);
        }
        let scope = self.terms().wrap(Wrapper::Scope(NONE_RAISED), term);
        Ok(self.confine_silence(scope, flow, context))
    }

    /// A closure is left out, since its silent moves may never end.
    fn confine_silence(&mut self, term: Term, flow: &Flow, context: Context) -> Term {
        let is_confined =
            context.view != View::Steps && context.is_side_by_side && !flow.facts().has_closure;
        if is_confined { self.observed(term) } else { term }
    }

    fn observed(&mut self, term: Term) -> Term {
        if self.stepper.traits.has_silent_moves {
            self.terms().wrap(Wrapper::Observe, term)
        } else {
            term
        }
    }

    fn flow(&mut self, flow: &Flow, context: Context) -> Result<Term, Limit> {
        if let Some(&known) = self.lowered.get(&(flow.identity(), context)) {
            return Ok(known);
        }
        self.stepper.spend(1)?;
        self.stepper.budget.hold(self.lowered.len() * 64)?;
        let too_large_before = self.too_large;
        let mut term = descend(|| self.node(flow, context))?;
        let multiplies = matches!(
            flow.kind(),
            Kind::Shuffle(_) | Kind::Sync(_) | Kind::Copies(..) | Kind::Repeat(..)
        );
        let may_be_small = self.too_large == too_large_before && !flow.facts().has_resource;
        if context.is_determinised
            && multiplies
            && may_be_small
            && let Some(dfa) = self.small_dfa(term, flow)?
        {
            term = self
                .stepper
                .embed(if context.view == View::Words { dfa.trimmed() } else { dfa }.merged());
        }
        self.lowered.insert((flow.identity(), context), term);
        Ok(term)
    }

    fn flows(&mut self, flows: &[Flow], context: Context) -> Result<Vec<Term>, Limit> {
        flows.iter().map(|flow| self.flow(flow, context)).collect()
    }

    fn node(&mut self, flow: &Flow, context: Context) -> Result<Term, Limit> {
        let alphabet = self.stepper.alphabet.clone();
        let side_by_side = Context { is_side_by_side: true, machine: None, ..context };
        if let Some((body, Cycle::Numbered(number))) = flow.cycle() {
            let body = self.flow(body, context)?;
            return Ok(self.terms().wrap(Wrapper::Cycle { number, body }, Terms::DONE));
        }
        Ok(match flow.kind() {
            Kind::Empty => Terms::DONE,
            Kind::Events(events) => self.events(alphabet.letter_set(events), context),
            Kind::Sequence(parts) => {
                let parts = self.flows(parts, context)?;
                parts.into_iter().rfold(Terms::DONE, |tail, head| self.terms().sequence(head, tail))
            }
            Kind::Union(parts) => {
                let options = self.flows(parts, context)?;
                self.terms().choice(options)
            }
            Kind::Shuffle(_) => self.shuffle(flow, side_by_side)?,
            Kind::Sync(parts) => {
                let joined = self.sync(parts, side_by_side)?;
                self.relabeled(joined, flow, context)
            }
            Kind::Intersection(left, right) | Kind::Difference(left, right) => {
                self.intersection(flow, left, right, context)?
            }
            Kind::Repeat(body, bounds) => {
                let body = self.flow(body, context)?;
                let bounds = self.without_empty_rounds(body, *bounds)?;
                self.terms().looped(body, bounds)
            }
            Kind::Copies(body, bounds) => {
                let pooling = context.side.filter(|_| body.facts().has_closure);
                let body = self.flow(body, Context { side: None, ..side_by_side })?;
                self.copies(body, *bounds, pooling)?
            }
            Kind::Lock(name, body) => self.section(Resource::Lock(name.clone()), body, context)?,
            Kind::Signal(name) => self.act(Verb::Signal, Resource::Semaphore(name.clone())),
            Kind::Wait(name) => self.act(Verb::Wait, Resource::Semaphore(name.clone())),
            Kind::Hide(inner, events) => {
                self.under(Relabeling::Hide(alphabet.letter_set(events)), inner, context)?
            }
            Kind::Rename(inner, pairs) => {
                let mut pairs: Vec<_> = pairs
                    .iter()
                    .map(|(from, to)| {
                        (alphabet.letter(from.as_str()), alphabet.letter(to.as_str()))
                    })
                    .collect();
                pairs.sort_unstable();
                self.under(Relabeling::Rename(pairs), inner, context)?
            }
            Kind::Prefixes(inner) => {
                self.unfinished(Wrapper::Prefixes, inner, View::Words, context)?
            }
            Kind::Runs(inner) => self.unfinished(Wrapper::Runs, inner, View::Runs, context)?,
            Kind::Machine(machine, start) => {
                let first = self.machine(machine, context)?;
                self.call(first, *start)
            }
            Kind::Automaton(listed) => {
                let term = self.stepper.embed(listed.over(&alphabet));
                self.relabeled(term, flow, context)
            }
            Kind::Goto(state) => self.call(context.machine.unwrap_or_default(), *state),
            Kind::Named(name, inner) => {
                let term = self.flow(inner, Context { machine: None, ..context })?;
                if context.machine.is_some() {
                    self.stepper.state_names.entry(term).or_insert_with(|| name.clone());
                }
                term
            }
        })
    }

    fn events(&mut self, mut letters: LetterSet, context: Context) -> Term {
        let mut can_vanish = false;
        for &relabeling in &self.chains[context.outer] {
            let relabeling = &self.stepper.terms.relabelings[relabeling];
            let images: Vec<_> =
                letters.iter(self.stepper.alphabet.len()).map(|l| relabeling.apply(l)).collect();
            can_vanish |= images.contains(&None);
            letters = images.into_iter().flatten().collect();
        }
        let shown = self.terms().class(letters);
        self.terms().choice([shown].into_iter().chain(can_vanish.then_some(Terms::DONE)))
    }

    fn under(
        &mut self,
        relabeling: Relabeling,
        inner: &Flow,
        context: Context,
    ) -> Result<Term, Limit> {
        let inside = self.within(relabeling, context);
        if context.view != View::Steps {
            return self.flow(inner, inside);
        }
        let term = self.flow(inner, context)?;
        Ok(self.relabeled(term, inner, inside))
    }

    fn within(&mut self, relabeling: Relabeling, context: Context) -> Context {
        let relabeling = self.terms().relabelings.intern(relabeling);
        let chain =
            [relabeling].into_iter().chain(self.chains[context.outer].iter().copied()).collect();
        Context { outer: self.chains.intern(chain), ..context }
    }

    /// Applies the outer relabelings to a term that they could not be pushed into.
    fn relabeled(&mut self, mut term: Term, flow: &Flow, context: Context) -> Term {
        let mut hides = false;
        for relabeling in self.chains[context.outer].clone() {
            hides |= matches!(self.terms().relabelings[relabeling], Relabeling::Hide(_));
            term = self.terms().wrap(Wrapper::Relabel(relabeling), term);
        }
        self.stepper.traits.has_silent_moves |= hides;
        self.stepper.traits.may_spawn_silently |= hides && flow.facts().has_closure;
        if hides { self.confine_silence(term, flow, context) } else { term }
    }

    /// Rounds that could be empty need not be counted towards the least number.
    fn without_empty_rounds(&mut self, body: Term, bounds: Bounds) -> Result<Bounds, Limit> {
        Ok(if bounds.min > 0 && self.stepper.finish(body)?.is_some() {
            Bounds { min: 0, ..bounds }
        } else {
            bounds
        })
    }

    fn copies(&mut self, body: Term, bounds: Bounds, pooling: Option<Side>) -> Result<Term, Limit> {
        if bounds.max.is_none()
            && !self.stepper.moves(body, On::Silent).is_ok_and(|moves| moves.is_empty())
        {
            self.stepper.traits.may_spawn_silently = true;
        }
        let bounds = self.without_empty_rounds(body, bounds)?;
        Ok(self.terms().copied(body, bounds, pooling))
    }

    fn shuffle(&mut self, shuffle: &Flow, context: Context) -> Result<Term, Limit> {
        let operands = shuffled_operands(shuffle);
        let mut multiplicities: OrderedMap<Term, u64> = OrderedMap::default();
        let terms = operands
            .iter()
            .map(|operand| self.flow(operand, context))
            .collect::<Result<Vec<_>, _>>()?;
        terms.iter().for_each(|&term| *multiplicities.entry(term).or_default() += 1);
        let mut parts = Vec::new();
        for (position, (operand, term)) in operands.iter().zip(terms).enumerate() {
            // Counts inside a copy do not become counters, and a closure there would be a nested one.
            let (facts, is_counted) = (operand.facts(), context.side.is_some());
            let tells_apart = (is_counted && facts.has_large_count)
                || (context.view == View::Steps && facts.has_silent_steps);
            let times = match multiplicities[&term] {
                0 => continue,
                _ if is_counted && facts.has_closure => 1,
                times if tells_apart && times <= MOST_TOLD_APART => 1,
                _ => std::mem::take(&mut multiplicities[&term]),
            };
            let copies = match times {
                1 => term,
                _ => self.copies(term, Bounds { min: times, max: Some(times) }, None)?,
            };
            parts.push((
                self.as_part(copies, position, operand, context),
                self.stepper.letters_of(term),
            ));
        }
        // One order for all shuffles of the same operands, so that they are one term.
        parts.sort_by_key(|&(term, _)| term);
        Ok(self.balanced(&parts, false).0)
    }

    fn as_part(&mut self, term: Term, position: usize, flow: &Flow, context: Context) -> Term {
        let is_marked = context.view == View::Steps && flow.facts().has_silent_steps;
        if is_marked { self.terms().wrap(Wrapper::Part(position as u32), term) } else { term }
    }

    fn sync(&mut self, flows: &[Flow], context: Context) -> Result<Term, Limit> {
        let alphabet = self.stepper.alphabet.clone();
        let owned: Vec<LetterSet> =
            flows.iter().map(|flow| alphabet.letter_set(&self.ownership.of(flow))).collect();
        let mut owners: Map<_, usize> = Map::default();
        owned
            .iter()
            .flat_map(|letters| letters.iter(alphabet.len()))
            .for_each(|l| *owners.entry(l).or_default() += 1);
        let mut parts = Vec::new();
        for (flow, letters) in flows.iter().zip(owned) {
            // A hidden event that no other part shares can be erased inside its own.
            let outer = &self.chains[context.outer];
            let is_hidden = |l| {
                outer
                    .iter()
                    .try_fold(l, |l, &map| self.stepper.terms.relabelings[map].apply(l))
                    .is_none()
            };
            let erased: LetterSet =
                letters.iter(alphabet.len()).filter(|&l| owners[&l] == 1 && is_hidden(l)).collect();
            let mut inside = Context { outer: UNCHANGED, ..context };
            if !erased.is_empty() {
                inside = self.within(Relabeling::Hide(erased), inside);
            }
            let term = self.operand(flow, inside)?;
            parts.push((self.as_part(term, parts.len(), flow, context), letters));
        }
        Ok(self.balanced(&parts, true).0)
    }

    fn balanced(&mut self, parts: &[(Term, LetterSet)], is_joint: bool) -> (Term, LetterSet) {
        let (left, right) = match parts {
            [] => return (Terms::DONE, LetterSet::default()),
            [only] => return only.clone(),
            _ => parts.split_at(parts.len() / 2),
        };
        let (left, right) = (self.balanced(left, is_joint), self.balanced(right, is_joint));
        let letters = LetterSet::union([&left.1, &right.1]);
        let wiring = self.terms().wirings.intern(Wiring { left: left.1, right: right.1, is_joint });
        (self.terms().parallel(left.0, right.0, wiring), letters)
    }

    /// `left & right` or `left \ right`, whichever `flow` is.
    fn intersection(
        &mut self,
        flow: &Flow,
        left: &Flow,
        right: &Flow,
        context: Context,
    ) -> Result<Term, Limit> {
        let is_difference = matches!(flow.kind(), Kind::Difference(..));
        let words = Context {
            view: View::Words,
            outer: UNCHANGED,
            is_side_by_side: true,
            machine: None,
            ..context
        };
        let subtracted =
            Context { is_determinised: is_difference || context.is_determinised, ..words };
        let (left, mut right) = (self.operand(left, words)?, self.operand(right, subtracted)?);
        if is_difference {
            let observed = self.observed(right);
            right = self.terms().wrap(Wrapper::Complement, observed);
        }
        let (both, _) = self.balanced(&[(left, LetterSet::all()), (right, LetterSet::all())], true);
        if let Some(dfa) = self.small_dfa(both, flow)? {
            let minimal = self.stepper.embed(dfa.trimmed().merged());
            return Ok(self.relabeled(minimal, flow, context));
        }
        let both = if context.view == View::Steps { self.observed(both) } else { both };
        let trimmed = match context.view {
            View::Words => both,
            _ if context.side == Some(Side::Above) && flow.facts().has_closure => both,
            View::Traces if flow.facts().has_closure || !self.is_cheap_to_trim(both) => {
                self.stepper.traits.has_late_trim = true;
                self.terms().wrap(Wrapper::LateTrim { has_moved: false }, both)
            }
            _ => self.terms().wrap(Wrapper::Trim, both),
        };
        Ok(self.relabeled(trimmed, flow, context))
    }

    /// Subset constructions that nest grow far beyond the automata that they stand for, so a small
    /// one is worked out and minimised at once.
    fn small_dfa(&mut self, term: Term, flow: &Flow) -> Result<Option<Nfa>, Limit> {
        if flow.facts().has_closure || self.stepper.eagerness == 0 {
            return Ok(None);
        }
        let outer = self.stepper.budget.narrow(self.stepper.eagerness);
        let dfa = self.stepper.deterministic(
            term,
            Watching::Events,
            self.stepper.eagerness as usize / 64,
        );
        self.stepper.budget.restore(outer);
        let dfa = if matches!(dfa, Err(Limit::Unbounded)) { None } else { dfa? };
        self.too_large += usize::from(dfa.is_none());
        self.stepper.explored_eagerly += dfa.as_ref().map_or(0, Nfa::len);
        Ok(dfa)
    }

    /// Explores a scratch copy, so that the states it meets do not become permanent.
    fn is_cheap_to_trim(&self, term: Term) -> bool {
        self.stepper.clone().has_at_most(term, MOST_TRIMMED_STATES) == Ok(true)
    }

    /// `prefix` and `runs` make languages, so no hidden choice of the operand shows through.
    fn unfinished(
        &mut self,
        wrapper: Wrapper,
        inner: &Flow,
        view: View,
        context: Context,
    ) -> Result<Term, Limit> {
        let inner = self.operand(inner, Context { view, machine: None, ..context })?;
        let term = self.terms().wrap(wrapper, inner);
        Ok(if context.view == View::Steps { self.observed(term) } else { term })
    }

    fn resource(&mut self, resource: Resource) -> u32 {
        self.stepper.traits.has_silent_moves = true;
        self.stepper.resources.intern(resource).index() as u32
    }

    fn act(&mut self, verb: Verb, resource: Resource) -> Term {
        let resource = self.resource(resource);
        self.terms().intern(Node::Act(Action { verb, resource }))
    }

    fn section(&mut self, lock: Resource, body: &Flow, context: Context) -> Result<Term, Limit> {
        let body = self.flow(body, context)?;
        if context.view != View::Steps {
            let lock = self.resource(lock);
            return Ok(self.terms().wrap(Wrapper::Section { lock, is_held: false }, body));
        }
        let (take, free) = (self.act(Verb::Lock, lock.clone()), self.act(Verb::Unlock, lock));
        let held = self.terms().sequence(body, free);
        Ok(self.terms().sequence(take, held))
    }

    /// Defines the states of a machine, and returns the number of the first.
    fn machine(&mut self, machine: &Arc<Machine>, context: Context) -> Result<u32, Limit> {
        let key = (Arc::as_ptr(machine), Context { machine: None, ..context });
        if let Some(&first) = self.machines.get(&key) {
            return Ok(first);
        }
        let first = self.terms().definitions.len();
        self.terms().definitions.resize(first + machine.states.len(), Terms::STOP);
        self.machines.insert(key, first as u32);
        for (state, (name, body)) in machine.names.iter().zip(&machine.states).enumerate() {
            let body = self.flow(body, Context { machine: Some(first as u32), ..context })?;
            self.terms().definitions[first + state] = body;
            let call = self.call(first as u32, state);
            self.stepper.state_names.insert(call, name.clone());
        }
        Ok(first as u32)
    }

    fn call(&mut self, first: u32, state: usize) -> Term {
        self.terms().intern(Node::Call(first + state as u32))
    }
}
