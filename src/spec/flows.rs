//! From expressions to flows.

use std::ops::Bound;
use std::sync::Arc;

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::events::Role;
use super::program::{Place, Program};
use crate::base::{
    Diagnostic, Event, EventSet, Limits, OrderedSet, Set, Span, counted, descend, joined,
};
use crate::flow::{Flow, Kind, Machine, alphabet_of};
use crate::import::read_regex;
use crate::syntax::ast::{Combinator, Count, Expr, ExprKind, Ident, Integer, Name};

const LARGEST_COUNT: u64 = 1 << 63;

/// A definition with its arguments.
pub(super) type Instance = (Place, Vec<i128>);

/// A machine whose states are still being found.
pub(super) struct OpenMachine {
    number: usize,
    states: OrderedSet<Instance>,
}

impl OpenMachine {
    pub fn newest(&self, program: &Program) -> Option<String> {
        self.states.last().map(|state| instance_name(program, state))
    }
}

fn instance_name(program: &Program, (place, arguments): &Instance) -> String {
    call_text(program.flow_name(*place), arguments)
}

/// `name`, or `name(1, 2)`.
pub(super) fn call_text(name: &str, arguments: &[i128]) -> String {
    if arguments.is_empty() {
        name.to_owned()
    } else {
        format!("{name}({})", joined(arguments, ", "))
    }
}

pub(super) fn check_arity(
    name: &str,
    parameters: &[Ident],
    arguments: &[i128],
    span: Span,
) -> Elaborating<()> {
    if parameters.len() == arguments.len() {
        return Ok(());
    }
    let wanted = counted(parameters.len() as u64, "argument");
    Err(Diagnostic::at(span, format!("`{name}` takes {wanted}, not {}", arguments.len())))
}

impl Elaborator<'_> {
    pub fn flow<'f>(&mut self, expr: &'f Expr, frame: &Frame<'f>) -> Elaborating<Flow> {
        self.expand(1, 0, expr.span)?;
        descend(|| self.operator(expr, frame)).map_err(|error| error.or_at(expr.span))
    }

    fn operator<'f>(&mut self, expr: &'f Expr, frame: &Frame<'f>) -> Elaborating<Flow> {
        Ok(match &expr.value {
            ExprKind::Empty => Flow::empty(),
            ExprKind::Event(name) => {
                let events = self.events_of(name, frame, frame.role)?;
                self.expand(events.len().saturating_sub(1), 0, expr.span)?;
                self.one_of(EventSet::of(events), frame)
            }
            ExprKind::Class(class) => {
                let events = self.event_set(class, frame, frame.role)?;
                self.one_of(events, frame)
            }
            ExprKind::Reference { flow, arguments } => {
                let arguments = self.integers(arguments, frame)?;
                self.instance(
                    (self.program.scopes[frame.module].flows[flow], arguments),
                    expr.span,
                )?
            }
            ExprKind::Combine(combinator, parts) => combine(
                *combinator,
                self.program.limits,
                parts.iter().map(|part| self.flow(part, frame)).collect::<Result<_, _>>()?,
            )?,
            ExprKind::Indexed(combinator, range, body) => combine(
                *combinator,
                self.program.limits,
                self.for_each(range, frame, |own, frame| own.flow(body, frame))?,
            )?,
            // As a choice, `A?` keeps `A` in tail position.
            ExprKind::Repeat(body, count) if matches!(**count, Count::Optional) => {
                self.flow(body, frame)? | Flow::empty()
            }
            ExprKind::Repeat(body, count) => {
                self.flow(body, frame)?.repeat(self.bounds(count, frame)?)
            }
            ExprKind::Copies(body, count) => {
                let copies = self.flow(body, frame)?.copies(self.bounds(count, frame)?);
                if copies.facts().has_misplaced_cycle {
                    return Err(Diagnostic::new("`^ω` cannot stand under a closure")
                        .help("give a number of copies, as in `A||{3}`"));
                }
                copies
            }
            ExprKind::Forever(body) => self.flow(body, frame)?.forever()?,
            ExprKind::Complement(operand) => {
                let operand = self.flow(operand, frame)?;
                if operand.facts().has_cycle {
                    return Err(Diagnostic::new("`^ω` cannot stand under `~`")
                        .help("for the other endless words, write `_^ω \\ A`"));
                }
                self.one_of(EventSet::all(), frame).repeat(..) - operand
            }
            ExprKind::Lock(lock, body) => {
                self.flow(body, frame)?.locked(self.resource(lock, frame)?)
            }
            ExprKind::Signal(semaphore) => Flow::signal(self.resource(semaphore, frame)?),
            ExprKind::Wait(semaphore) => Flow::wait(self.resource(semaphore, frame)?),
            ExprKind::Hide(inner, class) => {
                hidden(self.flow(inner, frame)?, self.event_set(class, frame, Role::AsksAbout)?)?
            }
            ExprKind::Only(inner, class) => hidden(
                self.flow(inner, frame)?,
                self.event_set(class, frame, Role::AsksAbout)?.complement(),
            )?,
            ExprKind::Rename(inner, pairs) => {
                self.flow(inner, frame)?.rename(self.renamings(pairs, frame)?)
            }
            ExprKind::Prefix(inner) => {
                self.flow(inner, frame)?.all_prefixes(self.program.limits)?
            }
            ExprKind::Runs(inner) => self.flow(inner, frame)?.runs(),
            ExprKind::Regex(pattern) => self.imported(read_regex(pattern)?),
            ExprKind::If(condition, then, otherwise) => {
                match (self.condition(condition, frame)?, otherwise) {
                    (true, _) => self.flow(then, frame)?,
                    (false, Some(otherwise)) => self.flow(otherwise, frame)?,
                    (false, None) => Flow::nothing(),
                }
            }
        })
    }

    fn renamings(
        &mut self,
        pairs: &[(Name, Name)],
        frame: &Frame,
    ) -> Elaborating<Vec<(Event, Event)>> {
        let mut sources = Set::default();
        let pairs = pairs.iter().map(|(from, to)| {
            let source = self.one_event(from, frame, Role::AsksAbout)?;
            if !sources.insert(source.clone()) {
                return Err(Diagnostic::at(from.span, format!("`{source}` is renamed twice")));
            }
            Ok((source, self.one_event(to, frame, frame.role)?))
        });
        pairs.collect()
    }

    fn bounds(&mut self, count: &Count, frame: &Frame) -> Elaborating<(Bound<u64>, Bound<u64>)> {
        use Bound::{Excluded, Included, Unbounded};
        let mut value = |integer: &Integer| {
            let value = self.integer(integer, frame)?;
            let error = || {
                Diagnostic::at(
                    integer.span,
                    format!("this count is {value}, and must be from 0 to 2^63"),
                )
            };
            u64::try_from(value).ok().filter(|&count| count <= LARGEST_COUNT).ok_or_else(error)
        };
        Ok(match count {
            Count::Any => (Unbounded, Unbounded),
            Count::AtLeastOne => (Included(1), Unbounded),
            Count::Optional => (Unbounded, Included(1)),
            Count::Exactly(n) => (Included(value(n)?), Included(value(n)?)),
            Count::Below(n) => (Unbounded, Excluded(value(n)?)),
            Count::AtMost(n) => (Unbounded, Included(value(n)?)),
            Count::Above(n) => (Excluded(value(n)?), Unbounded),
            Count::AtLeast(n) => (Included(value(n)?), Unbounded),
            Count::Between(least, most) => match (value(least)?, value(most)?) {
                (min, max) if min <= max => (Included(min), Included(max)),
                (min, max) => {
                    return Err(Diagnostic::at(
                        least.span.to(most.span),
                        format!("this count runs backwards, from {min} to {max}"),
                    ));
                }
            },
        })
    }

    /// The flow of a definition, for a reference at `span`.
    pub fn instance(&mut self, instance: Instance, span: Span) -> Elaborating<Flow> {
        if let Some(definition) = self.program.flow_definition(instance.0) {
            check_arity(&definition.name.value, &definition.parameters, &instance.1, span)?;
        }
        let machine = self.program.machines.get(&instance.0).copied();
        if let Some(open) =
            self.open_machines.last_mut().filter(|open| Some(open.number) == machine)
        {
            return Ok(Flow::new(Kind::Goto(open.states.insert_full(instance).0)));
        }
        if !self.instances.contains_key(&instance) {
            match machine {
                Some(number) => self.define_machine(number, instance.clone())?,
                None => {
                    let named = Kind::Named(
                        instance_name(self.program, &instance).into(),
                        self.body(&instance)?,
                    );
                    self.instances.insert(instance.clone(), Flow::new(named));
                }
            }
        }
        Ok(self.instances[&instance].clone())
    }

    fn body(&mut self, (place, arguments): &Instance) -> Elaborating<Flow> {
        let Some(definition) = self.program.flow_definition(*place) else {
            let automaton = self.program.modules[place.module].automata.get(&place.statement);
            return Ok(self.imported(automaton.cloned().unwrap_or_else(Flow::nothing)));
        };
        let frame = Frame::new(place.module, &definition.parameters, arguments);
        self.in_module(place.module, |own| own.flow(&definition.body, &frame))
    }

    /// Notes the events that another tool's automaton names.
    fn imported(&mut self, flow: Flow) -> Flow {
        self.events
            .named
            .extend(alphabet_of(&[&flow], &[]).named().map(|(event, _)| event.clone()));
        flow
    }

    /// Expands every state that `start` leads to.
    fn define_machine(&mut self, number: usize, start: Instance) -> Elaborating<()> {
        let depth = self.open_machines.len();
        self.open_machines.push(OpenMachine { number, states: OrderedSet::from_iter([start]) });
        let mut bodies = Vec::new();
        while let Some(state) = self.open_machines[depth].states.get_index(bodies.len()).cloned() {
            bodies.push(self.body(&state)?);
        }
        let states = self.open_machines.remove(depth).states;
        let names = states.iter().map(|state| instance_name(self.program, state).into()).collect();
        let machine = Arc::new(Machine::new(names, bodies));
        for (index, state) in states.into_iter().enumerate() {
            self.instances
                .entry(state)
                .or_insert_with(|| Flow::new(Kind::Machine(machine.clone(), index)));
        }
        Ok(())
    }
}

fn hidden(flow: Flow, events: EventSet) -> Elaborating<Flow> {
    let hidden = flow.hide(events);
    match hidden.may_hide_a_round()? {
        false => Ok(hidden),
        true => Err(Diagnostic::new("this could erase a whole round of a `^ω`")
            .help("leave an event of each round in sight")),
    }
}

fn combine(combinator: Combinator, limits: Limits, parts: Vec<Flow>) -> Elaborating<Flow> {
    let from_the_left = |is_within, parts: Vec<Flow>| {
        let mut parts = parts.into_iter();
        let first = parts.next().unwrap_or_else(Flow::nothing);
        parts.try_fold(first, |left, right| left.within_or_without(right, is_within, limits))
    };
    Ok(match combinator {
        Combinator::Sequence => Flow::sequence(parts),
        Combinator::Union => Flow::choice(parts),
        Combinator::Shuffle => Flow::shuffle(parts),
        Combinator::Sync => Flow::sync(parts)?,
        Combinator::Intersection => from_the_left(true, parts)?,
        Combinator::Difference => from_the_left(false, parts)?,
    })
}
