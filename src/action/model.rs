//! What a model is made of.

use std::collections::BTreeSet;

use crate::arith::{self, Constraint, Linear};
use crate::base::{Event, OrderedSet, joined};
use crate::logic::{Formula, Logic, Part};
use crate::syntax::ast::Temporal;
use crate::syntax::model_ast::Role;

/// Over the slots that [`now`] and [`next`] give to each variable.
pub(crate) type Predicate = Logic<Constraint>;

pub(crate) fn now(variable: usize) -> arith::Variable {
    2 * variable
}

pub(crate) fn next(variable: usize) -> arith::Variable {
    2 * variable + 1
}

/// A formula with no temporal operator but `next`, which `place` is told of. That gives the slot that is meant.
pub(crate) fn predicate_of(
    formula: &Formula,
    is_next: bool,
    place: &mut dyn FnMut(arith::Variable, bool) -> Option<arith::Variable>,
) -> Option<Predicate> {
    formula.replaced(&mut |part| match part {
        Part::Named(_, inner) => predicate_of(inner, is_next, place),
        Part::Temporal(Temporal::Next, window, body) if window.far == 1 && !is_next => {
            predicate_of(body.first()?, true, place)
        }
        Part::Constraint(constraint) => {
            let term = |sum: Linear, &(slot, factor): &(arith::Variable, i128)| {
                sum.combined(1, &Linear::variable(place(slot, is_next)?), factor).ok()
            };
            let form = constraint
                .form()
                .terms()
                .iter()
                .try_fold(Linear::number(constraint.form().constant), term)?;
            Some(Logic::Atom(constraint.on(form)))
        }
        _ => None,
    })
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    /// The values of a Boolean or an enumeration, with their names. An integer has none listed.
    pub members: Vec<(String, i128)>,
    pub role: Role,
}

impl Variable {
    pub fn is_integer(&self) -> bool {
        self.members.is_empty()
    }

    pub fn show(&self, value: i128) -> String {
        self.members
            .iter()
            .find(|member| member.1 == value)
            .map_or_else(|| value.to_string(), |member| member.0.clone())
    }
}

#[derive(Debug)]
pub(crate) struct Action {
    pub composition: Composition,
    /// The variables whose next values it chooses.
    pub writes: BTreeSet<usize>,
    /// Those whose next values it only looks at.
    pub reads: BTreeSet<usize>,
}

#[derive(Debug)]
pub(crate) enum Composition {
    /// With the number of its event.
    Basic(usize, Predicate),
    Any(Vec<Action>),
    /// With whether it stutters where every operand is disabled.
    Together(Vec<Action>, bool),
}

impl Action {
    pub fn any(options: Vec<Self>) -> Self {
        Self::over(Composition::Any, options)
    }

    /// The grouping of `&` means nothing.
    pub fn together(parts: Vec<Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match part.composition {
            Composition::Together(inner, true) => inner,
            _ => vec![part],
        });
        Self::over(|parts| Composition::Together(parts, true), flat.collect())
    }

    /// The regions within a state of a statechart.
    pub fn regions(parts: Vec<Self>) -> Self {
        Self::over(|parts| Composition::Together(parts, false), parts)
    }

    fn over(compose: fn(Vec<Self>) -> Composition, parts: Vec<Self>) -> Self {
        let writes = BTreeSet::from_iter(parts.iter().flat_map(|part| &part.writes).copied());
        let reads = parts.iter().flat_map(|part| part.reads.difference(&writes)).copied().collect();
        Self { composition: compose(parts), writes, reads }
    }
}

#[derive(Debug)]
pub(crate) struct Model {
    pub variables: Vec<Variable>,
    /// This and the restriction are about next values: the first state is where a step from nowhere leads.
    pub initial: Predicate,
    pub restriction: Predicate,
    pub action: Action,
    pub events: Vec<String>,
}

impl Model {
    /// What a step is called in which no action moves.
    pub const STUTTER: &str = "(stutter)";

    pub fn has_integers(&self) -> bool {
        self.variables.iter().any(Variable::is_integer)
    }

    /// The event of a step in which these actions move.
    pub fn event(&self, actions: &[usize]) -> Event {
        let names = OrderedSet::from_iter(actions.iter().map(|&action| &self.events[action]));
        if names.is_empty() { Self::STUTTER.into() } else { joined(names, "+").into() }
    }
}
