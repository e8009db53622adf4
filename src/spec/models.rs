//! From the modules of Action Language to a model, and its specs to checks.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::claims::{Check, Claim};
use super::elaborator::{Elaborating, Elaborator};
use super::program::Program;
use super::scopes::{Child, qualified};
use super::variables::is;
use crate::action::{Action, Composition, Model, Predicate, Variable, next, now, predicate_of};
use crate::base::{Diagnostic, Map, OrderedSet, Set, Span, descend};
use crate::logic::{Formula, Logic, Part};
use crate::syntax::ast::{self, Ident};
use crate::syntax::model_ast::{self, ActionKind, Module, Role};

/// An instance, and the name of an action in it.
type Named<'p> = (usize, &'p str);

/// The events so far, the actions that are being expanded, and all the actions.
#[derive(Default)]
struct Composing<'p> {
    events: OrderedSet<Named<'p>>,
    open: Set<Named<'p>>,
    actions: Map<Named<'p>, &'p model_ast::Action>,
}

fn temporal(span: Span) -> Diagnostic {
    Diagnostic::at(span, "a temporal operator stands only in a `spec`")
        .help("an action may look one step ahead, with `next`, `@T` or `@F`")
}

impl<'p> Elaborator<'p> {
    pub fn model(&mut self, root: &'p Module) -> Elaborating<(Arc<Model>, Vec<Check>)> {
        self.instantiate(root)?;
        let (mut initial, mut restriction) = (Vec::new(), Vec::new());
        for instance in 0..self.model.all.len() {
            let body = &self.model.all[instance].module.body;
            for (formulas, all) in
                [(&body.initial, &mut initial), (&body.restrictions, &mut restriction)]
            {
                for formula in formulas {
                    all.push(
                        of_the_next_state(&self.formula_in(instance, formula)?)
                            .ok_or_else(|| temporal(formula.span))?,
                    );
                }
            }
        }
        for (variable, declared) in self
            .model
            .variables
            .iter()
            .enumerate()
            .filter(|own| own.1.declaration.role == Role::Parameter)
        {
            if let Some(&value) = self.program.overrides.get(&declared.declaration.name.value) {
                initial.extend(of_the_next_state(&is(now(variable), value)?));
            }
        }
        let mut composing = Composing::default();
        for (number, instance) in self.model.all.iter().enumerate() {
            for (name, action) in &instance.module.body.actions {
                if composing.actions.insert((number, &name.value), action).is_some() {
                    return Err(Diagnostic::at(name.span, "two actions have this name"));
                }
            }
        }
        let action = self.main_action(0, &mut composing)?;
        let (variables, events) = (self.variables(), self.events_named(&composing.events));
        let model = Arc::new(Model {
            variables,
            initial: Logic::And(initial),
            restriction: Logic::And(restriction),
            action,
            events,
        });
        if !model.may_begin() {
            return Err(Diagnostic::at(
                root.name.span,
                "no state meets every `initial` and `restrict`, so any spec would hold",
            ));
        }
        let mut checks = Vec::new();
        for instance in 0..self.model.all.len() {
            for (text, spec) in &self.model.all[instance].module.body.specs {
                let formula = self.formula_in(instance, spec)?;
                refuse_uncheckable(&formula, spec.span)?;
                let line = 1 + self.program.modules[Program::ROOT].source.text[..spec.span.start]
                    .matches('\n')
                    .count();
                let text = if instance == 0 {
                    text.clone()
                } else {
                    format!("{text}, in {}", self.model.all[instance].path)
                };
                checks.push(Check::new(line, text, Claim::Models(model.clone(), formula.into())));
            }
        }
        checks.sort_by_key(Check::line);
        Ok((model, checks))
    }

    fn formula_in(&mut self, instance: usize, formula: &'p ast::Formula) -> Elaborating<Formula> {
        self.model.current = instance;
        self.formula(formula, &self.model.all[instance].frame.clone())
    }

    /// A name needs its instance only where another has the same.
    fn variables(&self) -> Vec<Variable> {
        let declarations = self.model.variables.iter().map(|own| &own.declaration);
        let uses = tally(declarations.clone().map(|own| own.name.value.as_str()));
        let variables = declarations.enumerate().map(|(variable, own)| {
            let name = if uses[&*own.name.value] == 1 {
                own.name.value.clone()
            } else {
                self.model.qualified(variable)
            };
            Variable { name, members: own.sort.members(), role: own.role }
        });
        variables.collect()
    }

    fn events_named(&self, events: &OrderedSet<Named>) -> Vec<String> {
        let uses = tally(events.iter().map(|event| event.1));
        let name = |&(instance, action): &Named| match &self.model.all[instance] {
            _ if uses[action] == 1 => action.into(),
            own if own.module.name.value == action && instance > 0 => own.path.clone(),
            own => qualified(&own.path, action),
        };
        events.iter().map(name).collect()
    }

    /// The action with the module's name, or else the only one that no other uses.
    fn main_action(
        &mut self,
        instance: usize,
        composing: &mut Composing<'p>,
    ) -> Elaborating<Action> {
        let Module { name, body, .. } = self.model.all[instance].module;
        let (names, leaves) = (
            body.actions.iter().map(|action| &action.0),
            body.actions.iter().flat_map(|action| action.1.leaves()),
        );
        let used = tally(leaves.filter_map(|leaf| {
            if let ActionKind::Named(name) = &leaf.value { Some(name.value.as_str()) } else { None }
        }));
        let unused = Vec::from_iter(names.clone().filter(|own| !used.contains_key(&*own.value)));
        let main = match (names.clone().find(|own| own.value == name.value), &unused[..]) {
            (Some(main), _) | (None, &[main]) => main,
            _ => {
                return Err(Diagnostic::at(
                    name.span,
                    "this module does not say how its actions compose",
                )
                .help(format!(
                    "add an action with its name, as in `{}: first | second;`",
                    name.value
                )));
            }
        };
        let instances = body
            .instances
            .iter()
            .map(|instance| &instance.name)
            .filter(|own| !used.contains_key(&*own.value));
        for idle in unused.into_iter().filter(|own| own.value != main.value).chain(instances) {
            let warning = Diagnostic::at(
                idle.span,
                format!("`{}` is no part of `{}`, so it never moves", idle.value, main.value),
            );
            self.warnings
                .push(warning.within(&self.program.modules[Program::ROOT].source).into_warning());
        }
        self.named_action(instance, main, composing)
    }

    fn named_action(
        &mut self,
        instance: usize,
        name: &'p Ident,
        composing: &mut Composing<'p>,
    ) -> Elaborating<Action> {
        let key = (instance, name.value.as_str());
        let Some(&action) = composing.actions.get(&key) else {
            return self.main_action(
                self.model.all[instance].children[&Child::Named(&name.value)],
                composing,
            );
        };
        if !composing.open.insert(key) {
            return Err(Diagnostic::at(name.span, "this action is a part of itself"));
        }
        let action = self.action(action, key, composing);
        composing.open.remove(&key);
        action
    }

    fn action(
        &mut self,
        action: &'p model_ast::Action,
        key @ (instance, _): Named<'p>,
        composing: &mut Composing<'p>,
    ) -> Elaborating<Action> {
        self.expand(10 + self.model.variables.len() / 8, 0, action.span)?;
        let mut each = |parts: &'p [model_ast::Action]| {
            parts
                .iter()
                .map(|part| descend(|| self.action(part, key, composing)))
                .collect::<Elaborating<_>>()
        };
        match &action.value {
            ActionKind::Any(options) => each(options).map(Action::any),
            ActionKind::Together(parts) => each(parts).map(Action::together),
            ActionKind::Regions(parts) => each(parts).map(Action::regions),
            ActionKind::Named(name) => descend(|| self.named_action(instance, name, composing)),
            ActionKind::Call(name, _) => descend(|| {
                self.main_action(
                    self.model.all[instance].children[&Child::Called(name.span.start)],
                    composing,
                )
            }),
            ActionKind::Predicate(formula) => {
                self.model.primed = Some(BTreeSet::new());
                let (resolved, primed) = (
                    self.formula_in(instance, formula)?,
                    self.model.primed.take().unwrap_or_default(),
                );
                let role = |variable: usize| self.model.variables[variable].declaration.role;
                let (writes, mut reads): (BTreeSet<_>, _) =
                    primed.iter().partition(|&&variable| role(variable) == Role::State);
                let predicate =
                    predicate_of(&resolved, false, &mut |slot, is_next| match slot / 2 {
                        variable if !is_next || role(variable) == Role::Parameter => Some(slot),
                        variable => {
                            reads.extend((!writes.contains(&variable)).then_some(variable));
                            (slot == now(variable)).then_some(next(variable))
                        }
                    });
                let composition = Composition::Basic(
                    composing.events.insert_full(key).0,
                    predicate.ok_or_else(|| temporal(action.span))?,
                );
                Ok(Action { composition, writes, reads })
            }
        }
    }
}

fn tally<'a>(names: impl Iterator<Item = &'a str>) -> Map<&'a str, usize> {
    names.fold(Map::default(), |mut uses, name| {
        *uses.entry(name).or_default() += 1;
        uses
    })
}

fn of_the_next_state(formula: &Formula) -> Option<Predicate> {
    predicate_of(formula, false, &mut |slot, is_next| (!is_next).then_some(next(slot / 2)))
}

fn refuse_uncheckable(formula: &Formula, span: Span) -> Elaborating<()> {
    let is_open = |operand: &Formula| operand.has(|part| part.looks_ahead() || part.is_branching());
    let looks_both_ways = |part: &Part| matches!(part, Part::Temporal(operator, _, operands) if operator.is_past() && operands.iter().any(is_open));
    if formula.has(Part::needs_a_clock) {
        Err(Diagnostic::at(span, "a model has no clock").help("a bound with no unit counts steps"))
    } else if formula.has(looks_both_ways) && formula.linear().is_none() {
        Err(Diagnostic::at(span, "in CTL, the operand of a past operator cannot look ahead"))
    } else {
        Ok(())
    }
}
