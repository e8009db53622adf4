//! What a predicate leaves possible, when some values are known.
//!
//! Equalities give values, Booleans and enumerations are tried one by one, and what is then left of the
//! integers goes to the solver.

use smallvec::SmallVec;

use super::model::{Model, Predicate};
use crate::arith::{Constraint, Linear, Polyhedron, Solver, Variable as Slot};
use crate::base::{Budget, Limit, OrderedMap, descend};
use crate::logic::Logic;

/// Some steps of a model.
#[derive(Clone)]
pub(super) struct Case {
    /// For each slot.
    pub known: Vec<Option<i128>>,
    /// On the integers that were not known when it was added.
    pub rest: Polyhedron,
    pub actions: SmallVec<[usize; 2]>,
}

/// How a predicate stands to the value that is wanted of it.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Met,
    Broken,
    /// With a Boolean or an enumeration that it depends on, if there is one.
    Open(Option<Slot>),
}

type MayFix<'a> = Option<&'a dyn Fn(Slot) -> bool>;

impl Case {
    /// Each slot as a number, or else as itself.
    pub fn next_values(&self, slots: impl Iterator<Item = Slot>) -> Vec<Linear> {
        slots.map(|slot| self.value(slot)).collect()
    }

    fn value(&self, slot: Slot) -> Linear {
        self.known[slot].map_or_else(|| Linear::variable(slot), Linear::number)
    }

    /// With what is known filled in.
    pub fn reduced(&self, constraint: &Constraint) -> Result<Constraint, Limit> {
        let term = |sum: Linear, &(slot, factor): &(Slot, i128)| {
            sum.combined(1, &self.value(slot), factor)
        };
        Ok(constraint.on(constraint
            .form()
            .terms()
            .iter()
            .try_fold(Linear::number(constraint.form().constant), term)?))
    }

    /// The same for all that is left; `None` if that has no solution.
    pub fn settled(mut self, budget: &mut Budget) -> Result<Option<Self>, Limit> {
        if self.rest.is_empty() {
            return Ok(Some(self));
        }
        self.rest = self
            .rest
            .iter()
            .map(|constraint| self.reduced(constraint))
            .collect::<Result<_, _>>()?;
        self.rest.retain(|constraint| {
            !constraint.form().terms().is_empty() || constraint.form().constant < 0
        });
        Ok(Solver::default().assuming(&self.rest, budget)?.point(budget)?.map(|_| self))
    }
}

/// With `first` and then the other slots that occur numbered from 0, and how many those are.
pub(super) fn renumbered(
    constraints: &[Constraint],
    forms: &[Linear],
    first: &[Slot],
) -> Result<(Polyhedron, Vec<Linear>, usize), Limit> {
    let terms = constraints.iter().map(Constraint::form).chain(forms).flat_map(Linear::terms);
    let mut images = OrderedMap::default();
    for slot in first.iter().copied().chain(terms.map(|term| term.0)) {
        let number = images.len();
        images.entry(slot).or_insert(Linear::variable(number));
    }
    let constraints =
        constraints.iter().map(|constraint| constraint.substituted(|slot| &images[&slot]));
    let forms = forms.iter().map(|form| form.substituted(|slot| &images[&slot]));
    Ok((constraints.collect::<Result<_, _>>()?, forms.collect::<Result<_, _>>()?, images.len()))
}

impl Model {
    pub(super) fn case(&self, known: impl IntoIterator<Item = (Slot, i128)>) -> Case {
        let mut case = Case {
            known: vec![None; 2 * self.variables.len()],
            rest: Vec::new(),
            actions: SmallVec::new(),
        };
        known.into_iter().for_each(|(slot, value)| case.known[slot] = Some(value));
        case
    }

    /// One for each value of a slot, if it is a Boolean or an enumeration and is not known.
    pub(super) fn split(&self, case: Case, slot: Slot, out: &mut Vec<Case>) {
        let members = &self.variables[slot / 2].members;
        if members.is_empty() || case.known[slot].is_some() {
            return out.push(case);
        }
        for (mut case, member) in std::iter::repeat_n(case, members.len()).zip(members) {
            case.known[slot] = Some(member.1);
            out.push(case);
        }
    }

    /// Whether what is known is enough to make it false.
    pub(super) fn is_false(&self, predicate: &Predicate, case: &mut Case) -> Result<bool, Limit> {
        Ok(self.stand(predicate, true, &mut case.known, None)? == Standing::Broken)
    }

    /// Adds the parts of `case` in which the predicate is true. An integer becomes known only if `may_fix`.
    pub(super) fn narrow(
        &self,
        predicate: &Predicate,
        mut case: Case,
        may_fix: &dyn Fn(Slot) -> bool,
        out: &mut Vec<Case>,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let unknown = |case: &Case| case.known.iter().filter(|value| value.is_none()).count();
        let mut before = usize::MAX;
        let standing = loop {
            budget.spend(1 + case.known.len() / 8)?;
            let standing = self.stand(predicate, true, &mut case.known, Some(may_fix))?;
            if !matches!(standing, Standing::Open(_))
                || std::mem::replace(&mut before, unknown(&case)) == before
            {
                break standing;
            }
        };
        match standing {
            Standing::Met => out.push(case),
            Standing::Broken => {}
            Standing::Open(Some(slot)) => {
                let mut parts = Vec::new();
                self.split(case, slot, &mut parts);
                parts.into_iter().try_for_each(|part| {
                    descend(|| self.narrow(predicate, part, may_fix, out, budget))
                })?;
            }
            Standing::Open(None) => {
                let atom = |constraint: &Constraint, truth: bool| {
                    let reduced = case.reduced(constraint)?;
                    Ok(match truth {
                        _ if reduced.form().terms().is_empty() => {
                            Vec::from_iter((reduced.holds(&[])? == truth).then(Vec::new))
                        }
                        true => vec![vec![reduced]],
                        false => {
                            reduced.failures()?.into_iter().map(|failure| vec![failure]).collect()
                        }
                    })
                };
                for polyhedron in predicate.polyhedra(true, &atom, budget)? {
                    out.extend(
                        Case { rest: [&case.rest[..], &polyhedron].concat(), ..case.clone() }
                            .settled(budget)?,
                    );
                }
            }
        }
        budget.hold(out.len() * (200 + 64 * self.variables.len()))
    }

    /// With `may_fix`, it also takes the values that the predicate leaves no choice about.
    fn stand(
        &self,
        predicate: &Predicate,
        truth: bool,
        known: &mut [Option<i128>],
        may_fix: MayFix,
    ) -> Result<Standing, Limit> {
        let mut stand = |operand: &Predicate, truth, may_fix: MayFix| match operand {
            Logic::Atom(constraint) => self.stand_alone(constraint, truth, known, may_fix),
            _ => descend(|| self.stand(operand, truth, known, may_fix)),
        };
        let (operands, needs_all) = match predicate {
            Logic::Atom(_) => return stand(predicate, truth, may_fix),
            Logic::Not(operand) => return stand(operand, !truth, may_fix),
            Logic::Iff(left, right) => {
                let sides = [stand(left, true, None)?, stand(right, true, None)?];
                return match sides {
                    [Standing::Open(one), Standing::Open(other)] => {
                        Ok(Standing::Open(one.or(other)))
                    }
                    [open @ Standing::Open(_), _] | [_, open @ Standing::Open(_)]
                        if may_fix.is_none() =>
                    {
                        Ok(open)
                    }
                    [Standing::Open(_), other] => {
                        stand(left, (other == Standing::Met) == truth, may_fix)
                    }
                    [other, Standing::Open(_)] => {
                        stand(right, (other == Standing::Met) == truth, may_fix)
                    }
                    [one, other] => {
                        Ok(if (one == other) == truth { Standing::Met } else { Standing::Broken })
                    }
                };
            }
            Logic::And(operands) => (operands, truth),
            Logic::Or(operands) => (operands, !truth),
        };
        let (decisive, neutral) = if needs_all {
            (Standing::Broken, Standing::Met)
        } else {
            (Standing::Met, Standing::Broken)
        };
        let (mut open, mut count, mut slot) = (None, 0, None);
        for operand in operands {
            match stand(operand, truth, may_fix.filter(|_| needs_all))? {
                Standing::Open(own) => {
                    (open, count, slot) = (Some(operand), count + 1, slot.or(own))
                }
                standing if standing == decisive => return Ok(decisive),
                _ => {}
            }
        }
        match open {
            Some(only) if count == 1 && !needs_all && may_fix.is_some() => {
                stand(only, truth, may_fix)
            }
            Some(_) => Ok(Standing::Open(slot)),
            None => Ok(neutral),
        }
    }

    #[inline]
    fn stand_alone(
        &self,
        constraint: &Constraint,
        truth: bool,
        known: &mut [Option<i128>],
        may_fix: MayFix,
    ) -> Result<Standing, Limit> {
        let standing =
            |holds: bool| Ok(if holds == truth { Standing::Met } else { Standing::Broken });
        let (total, form) =
            (constraint.form().value_by(|slot| known[slot].unwrap_or(0))?, constraint.form());
        let unknown = || form.terms().iter().filter(|term| known[term.0].is_none());
        let Some(&(slot, factor)) = unknown().next() else {
            return standing(total == 0 || (total > 0 && !constraint.is_equality()));
        };
        let members = &self.variables[slot / 2].members;
        let is_forced = truth && constraint.is_equality() && unknown().count() == 1;
        if !is_forced || !may_fix.is_some_and(|may_fix| !members.is_empty() || may_fix(slot)) {
            return Ok(Standing::Open(
                unknown().map(|term| term.0).find(|slot| !self.variables[slot / 2].is_integer()),
            ));
        }
        let value = if factor.abs() == 1 {
            Some(-total * factor)
        } else {
            (total % factor == 0).then(|| -total / factor)
        };
        known[slot] = value
            .filter(|&value| members.is_empty() || members.iter().any(|member| member.1 == value));
        standing(known[slot].is_some())
    }
}
