//! What some points have in common: affine equalities (Karr, 1976), congruences (Granger, 1991),
//! and bounds on single variables. Taking in more points can weaken that only so often.

use std::collections::BTreeSet;

use super::constraint::{Constraint, Polyhedron};
use super::linear::{Linear, Variable, gcd, product};
use crate::base::Limit;

/// A larger one is an accident of the points so far, and would make hard work for the solver.
const LARGEST_MODULUS: i128 = 1 << 16;

/// `form` is a multiple of `modulus`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Congruence {
    pub form: Linear,
    pub modulus: i128,
}

impl Congruence {
    /// `None` if it says nothing, or is not worth keeping.
    fn new(form: Linear, modulus: i128) -> Option<Self> {
        let form = form.modulo(modulus);
        let divisor = gcd(gcd(form.content(), form.constant), modulus);
        let (form, modulus) = (form.divided(divisor), modulus / divisor);
        (2..=LARGEST_MODULUS).contains(&modulus).then_some(Self { form, modulus })
    }

    /// What is left of `form` by a `quotient`, which is a variable not otherwise in use.
    fn remainder(&self, form: &Linear, quotient: Variable) -> Result<Linear, Limit> {
        form.combined(1, &Linear::variable(quotient), -self.modulus)
    }

    /// Says that it fails once each variable has taken its value in `update`.
    pub(super) fn broken_by(
        &self,
        update: &[Linear],
        quotient: Variable,
    ) -> Result<Polyhedron, Limit> {
        let remainder = self.remainder(&self.form.substituted(|at| &update[at])?, quotient)?;
        Ok(vec![
            Constraint::at_most(&remainder, self.modulus - 1)?,
            Constraint::at_least(remainder, 1)?,
        ])
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub variables: usize,
    /// Forms that are zero.
    pub equalities: Vec<Linear>,
    pub congruences: Vec<Congruence>,
    pub non_negative: Vec<Variable>,
    /// Variables, each with the most that it can be.
    pub ceilings: Vec<(Variable, i128)>,
}

impl Facts {
    pub(super) fn of(point: &[i128]) -> Self {
        let variables = 0..point.len();
        let pin = |at: Variable| Linear::variable(at).with_constant(-point[at]);
        Self {
            variables: point.len(),
            equalities: variables.clone().map(pin).collect(),
            congruences: Vec::new(),
            ceilings: variables.clone().map(|at| (at, point[at])).collect(),
            non_negative: variables.filter(|&at| point[at] >= 0).collect(),
        }
    }

    /// All but the congruences.
    pub(super) fn polyhedron(&self) -> Polyhedron {
        let signs =
            self.non_negative.iter().map(|&at| Constraint::non_negative(Linear::variable(at)));
        let below = |&(at, most): &(Variable, i128)| {
            Constraint::non_negative(Linear::term(at, -1).with_constant(most))
        };
        let equalities = self.equalities.iter().cloned().map(Constraint::zero);
        equalities.chain(signs).chain(self.ceilings.iter().map(below)).collect()
    }

    /// All of them, where no variable past the location's is in use.
    pub(super) fn assumed(&self) -> Result<Polyhedron, Limit> {
        Ok([self.polyhedron(), self.multiples(self.variables)?].concat())
    }

    /// The congruences, with their quotients numbered from `unused`.
    pub(super) fn multiples(&self, unused: Variable) -> Result<Polyhedron, Limit> {
        let numbered = self.congruences.iter().zip(unused..);
        numbered
            .map(|(each, quotient)| each.remainder(&each.form, quotient).map(Constraint::zero))
            .collect()
    }

    /// Weakens the facts until they hold for `point` too. A ceiling is one of the `thresholds`.
    pub(super) fn admit(
        &mut self,
        point: &[i128],
        thresholds: &BTreeSet<i128>,
    ) -> Result<(), Limit> {
        self.ceilings.retain_mut(|(at, most)| {
            thresholds.range(point[*at].max(*most)..).next().map(|&next| *most = next).is_some()
        });
        self.non_negative.retain(|&at| point[at] >= 0);
        let value = |form: &Linear| form.value(point);
        // All the error is gathered in one form, and the others then hold at the point.
        let mut broken = Linear::default();
        for form in &mut self.equalities {
            let was_first = broken == Linear::default();
            if value(form)? != 0 && was_first {
                broken = std::mem::take(form);
            } else {
                Linear::euclid(&mut broken, form, value)?;
            }
        }
        self.equalities.retain(|form| !form.terms().is_empty());
        let error = value(&broken)?.abs();
        if error == 0 {
            return self.admit_remainders(point);
        }
        let mut congruences = Vec::new();
        for Congruence { form, modulus } in &self.congruences {
            let form =
                form.combined(value(&broken)?, &broken, -value(form)?.rem_euclid(*modulus))?;
            congruences.extend(Congruence::new(form, product(error, *modulus)?));
        }
        congruences.extend(Congruence::new(broken, error));
        self.congruences = congruences;
        Ok(())
    }

    /// For a point that meets the equalities.
    fn admit_remainders(&mut self, point: &[i128]) -> Result<(), Limit> {
        let common = self
            .congruences
            .iter()
            .try_fold(1, |all, each| product(all / gcd(all, each.modulus), each.modulus))?;
        let remainder = |form: &Linear| Ok(form.value(point)?.rem_euclid(common));
        let (mut broken, mut kept) = (Linear::default(), Vec::new());
        for Congruence { form, modulus } in std::mem::take(&mut self.congruences) {
            let mut form = form.times(common / modulus)?;
            if remainder(&form)? != 0 {
                Linear::euclid(&mut broken, &mut form, remainder)?;
            }
            kept.extend(Congruence::new(form, common));
        }
        let modulus = gcd(remainder(&broken)?, common);
        self.congruences = kept.into_iter().chain(Congruence::new(broken, modulus)).collect();
        Ok(())
    }
}
