//! What some points have in common: affine equalities (Karr, 1976), congruences (Granger, 1991),
//! and which variables are not negative. Taking in more points can weaken that only so often.

use super::constraint::{Constraint, Polyhedron};
use super::linear::{Linear, Variable, gcd, product};
use crate::base::Limit;

/// Each remainder is a case for the solver, so congruences with more are forgotten.
const LARGEST_MODULUS: i128 = 32;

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

    /// Says that `form` leaves this remainder, with a `quotient` that is not otherwise in use.
    pub(super) fn leaving(
        &self,
        form: &Linear,
        remainder: i128,
        quotient: Variable,
    ) -> Result<Constraint, Limit> {
        let multiple = Linear::variable(quotient).times(self.modulus)?;
        Ok(Constraint::zero(form.minus(&multiple)?.plus(-remainder)?))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub variables: usize,
    /// Forms that are zero.
    pub equalities: Vec<Linear>,
    pub congruences: Vec<Congruence>,
    pub non_negative: Vec<Variable>,
}

impl Facts {
    pub(super) fn of(point: &[i128]) -> Self {
        let variables = 0..point.len();
        let pin = |at: Variable| Linear::variable(at).with_constant(-point[at]);
        Self {
            variables: point.len(),
            equalities: variables.clone().map(pin).collect(),
            congruences: Vec::new(),
            non_negative: variables.filter(|&at| point[at] >= 0).collect(),
        }
    }

    /// All but the congruences.
    pub(super) fn polyhedron(&self) -> Polyhedron {
        let signs =
            self.non_negative.iter().map(|&at| Constraint::non_negative(Linear::variable(at)));
        self.equalities.iter().cloned().map(Constraint::zero).chain(signs).collect()
    }

    /// The congruences, with their quotients numbered from `unused`.
    pub(super) fn multiples(&self, unused: Variable) -> Result<Polyhedron, Limit> {
        let numbered = self.congruences.iter().zip(unused..);
        numbered.map(|(each, quotient)| each.leaving(&each.form, 0, quotient)).collect()
    }

    /// Weakens the facts until they hold for `point` too.
    pub(super) fn admit(&mut self, point: &[i128]) -> Result<(), Limit> {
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
            .fold(1, |all, each| all / gcd(all, each.modulus) * each.modulus);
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
