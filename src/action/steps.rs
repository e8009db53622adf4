//! What an action does: the one definition that listing, proving and replay all run on.

use std::collections::BTreeSet;

use super::cases::Case;
use super::model::{Action, Composition, Model, Predicate, next, now};
use crate::arith::{Constraint, Linear, Variable as Slot, exactly_without};
use crate::base::{Budget, Limit, descend};
use crate::logic::Logic;
use crate::syntax::model_ast::Role;

impl Model {
    /// The first states, as next values.
    pub(super) fn beginnings(&self, case: Case, budget: &mut Budget) -> Result<Vec<Case>, Limit> {
        let mut cases = Vec::new();
        self.narrow(&self.initial, case, &|_| true, &mut cases, budget)?;
        self.completed(cases, budget)
    }

    /// The steps within `case`. Every Boolean and enumeration is known in each.
    pub(super) fn steps(&self, case: Case, budget: &mut Budget) -> Result<Vec<Case>, Limit> {
        let mut cases = Vec::new();
        self.act(&self.action, case, &mut cases, budget)?;
        let is_kept = |variable: &usize| {
            self.variables[*variable].role != Role::Input && !self.action.writes.contains(variable)
        };
        keep(&mut cases, 0, (0..self.variables.len()).filter(is_kept))?;
        self.completed(cases, budget)
    }

    /// Where no step can be taken, within a case that says nothing of next values.
    pub(super) fn dead_ends(&self, case: Case, budget: &mut Budget) -> Result<Vec<Case>, Limit> {
        let (steps, mut cases) = (self.steps(case.clone(), budget)?, Vec::new());
        let stuck = beyond(steps, &Vec::from_iter((0..self.variables.len()).map(next)), budget)?;
        self.narrow(&stuck, case, &|_| false, &mut cases, budget).map(|()| cases)
    }

    fn completed(&self, cases: Vec<Case>, budget: &mut Budget) -> Result<Vec<Case>, Limit> {
        let mut allowed = Vec::with_capacity(cases.len());
        for case in cases {
            self.narrow(&self.restriction, case, &|slot| slot % 2 == 1, &mut allowed, budget)?;
        }
        let all = self.split_all(allowed, 0..self.variables.len(), budget)?;
        all.into_iter().filter_map(|case| case.settled(budget).transpose()).collect()
    }

    fn split_all(
        &self,
        mut cases: Vec<Case>,
        variables: impl Iterator<Item = usize>,
        budget: &mut Budget,
    ) -> Result<Vec<Case>, Limit> {
        for slot in variables.filter(|&variable| !self.variables[variable].is_integer()).map(next) {
            if cases.iter().any(|case| case.known[slot].is_none()) {
                budget.spend(cases.len())?;
                budget.hold(
                    cases.len()
                        * self.variables[slot / 2].members.len()
                        * (200 + 64 * self.variables.len()),
                )?;
                std::mem::take(&mut cases)
                    .into_iter()
                    .for_each(|case| self.split(case, slot, &mut cases));
            }
        }
        Ok(cases)
    }

    fn act(
        &self,
        action: &Action,
        mut case: Case,
        out: &mut Vec<Case>,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        match &action.composition {
            Composition::Basic(event, predicate) => {
                case.actions.push(*event);
                self.narrow(predicate, case, &|slot| slot % 2 == 1 && action.writes.contains(&(slot / 2)), out, budget)
            }
            Composition::Any(options) => options.iter().try_for_each(|option| {
                if matches!(&option.composition, Composition::Basic(_, guard) if self.is_false(guard, &mut case)?) {
                    return budget.spend(1);
                }
                let first = out.len();
                descend(|| self.act(option, case.clone(), out, budget))?;
                keep(out, first, action.writes.difference(&option.writes).copied())
            }),
            Composition::Together(parts, may_stutter) => {
                // Each case, with the parts that are disabled in it.
                let mut groups = vec![(vec![case], Vec::new())];
                for (number, part) in parts.iter().enumerate() {
                    for (cases, resting) in std::mem::take(&mut groups) {
                        let [moved, disabled] = self.join(part, cases, budget)?;
                        groups.extend([(moved, resting.clone()), (disabled, [&resting[..], &[number]].concat())]);
                    }
                    groups.retain(|group| !group.0.is_empty());
                }
                for (cases, resting) in groups.into_iter().filter(|group| *may_stutter || group.1.len() < parts.len()) {
                    let (first, moved) = (out.len(), parts.iter().enumerate().filter(|part| !resting.contains(&part.0)));
                    out.extend(cases);
                    if !resting.is_empty() {
                        let written = BTreeSet::from_iter(moved.flat_map(|(_, part)| &part.writes).copied());
                        keep(out, first, action.writes.difference(&written).copied())?;
                    }
                }
                Ok(())
            }
        }
    }

    /// The cases in which one more operand of a `&` moves too, and those in which it is disabled.
    fn join(
        &self,
        part: &Action,
        cases: Vec<Case>,
        budget: &mut Budget,
    ) -> Result<[Vec<Case>; 2], Limit> {
        let (mut moved, mut disabled) = (Vec::new(), Vec::new());
        for case in self.split_all(cases, part.reads.iter().copied(), budget)? {
            let first = moved.len();
            descend(|| self.act(part, case.clone(), &mut moved, budget))?;
            if moved[first..].iter().any(|step| step.rest.is_empty()) {
                continue;
            }
            // It is disabled only if it could not move by itself. Otherwise it disagrees with the others.
            let (own, mut alone, mut steps) = (
                Vec::from_iter(part.writes.iter().map(|&variable| next(variable))),
                case.clone(),
                Vec::new(),
            );
            own.iter().for_each(|&slot| alone.known[slot] = None);
            alone.rest.clear();
            descend(|| self.act(part, alone, &mut steps, budget))?;
            self.narrow(&beyond(steps, &own, budget)?, case, &|_| false, &mut disabled, budget)?;
        }
        Ok([moved, disabled])
    }
}

/// Holds where no values of `slots` make any of these steps.
fn beyond(steps: Vec<Case>, slots: &[Slot], budget: &mut Budget) -> Result<Predicate, Limit> {
    let mut shadows = Vec::new();
    for step in steps {
        let Some(Case { rest, .. }) = step.settled(budget)? else { continue };
        if rest
            .iter()
            .all(|constraint| constraint.form().terms().iter().all(|term| slots.contains(&term.0)))
        {
            return Ok(Logic::constant(false));
        }
        shadows.push(Logic::And(
            exactly_without(slots, rest, budget)?.into_iter().map(Logic::Atom).collect(),
        ));
    }
    Ok(Logic::Or(shadows).negated())
}

/// Leaves these variables as they are, in the cases from `first` on.
fn keep(
    cases: &mut Vec<Case>,
    first: usize,
    variables: impl Iterator<Item = usize>,
) -> Result<(), Limit> {
    let mut at = first;
    let variables =
        smallvec::SmallVec::<[usize; 32]>::from_iter(variables.take_while(|_| first < cases.len()));
    'cases: while let Some(case) = cases.get_mut(at) {
        for &variable in &variables {
            match (case.known[now(variable)], &mut case.known[next(variable)]) {
                (Some(value), after @ None) => *after = Some(value),
                (Some(value), Some(after)) if *after == value => {}
                (Some(_), _) => {
                    cases.swap_remove(at);
                    continue 'cases;
                }
                (None, _) => case.rest.push(Constraint::zero(
                    Linear::variable(next(variable)).minus(&Linear::variable(now(variable)))?,
                )),
            }
        }
        at += 1;
    }
    Ok(())
}
