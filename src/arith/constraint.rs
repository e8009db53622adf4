//! Linear constraints on integers.

use super::linear::{Linear, Variable};
use crate::base::Limit;

/// `form >= 0` or `form = 0`, in lowest terms: `2x >= 1` is kept as `x >= 1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Constraint {
    form: Linear,
    is_equality: bool,
}

/// The points that meet all of its constraints.
pub(crate) type Polyhedron = Vec<Constraint>;

impl Constraint {
    pub fn non_negative(form: Linear) -> Self {
        let content = form.content();
        Self { form: form.divided(content), is_equality: false }
    }

    pub fn zero(form: Linear) -> Self {
        let form = form.reduced();
        match form.content() {
            1 => Self { form, is_equality: true },
            0 if form.constant == 0 => Self::non_negative(form),
            _ => Self::non_negative(Linear::number(-1)),
        }
    }

    pub fn at_least(form: Linear, bound: i128) -> Result<Self, Limit> {
        Ok(Self::non_negative(form.plus(-bound)?))
    }

    pub fn at_most(form: &Linear, bound: i128) -> Result<Self, Limit> {
        Ok(Self::non_negative(form.times(-1)?.plus(bound)?))
    }

    pub fn form(&self) -> &Linear {
        &self.form
    }

    pub fn is_equality(&self) -> bool {
        self.is_equality
    }

    /// The same kind of constraint on another form.
    pub fn on(&self, form: Linear) -> Self {
        if self.is_equality { Self::zero(form) } else { Self::non_negative(form) }
    }

    pub fn substituted<'a>(&self, image: impl Fn(Variable) -> &'a Linear) -> Result<Self, Limit> {
        Ok(self.on(self.form.substituted(image)?))
    }

    pub fn holds(&self, point: &[i128]) -> Result<bool, Limit> {
        let value = self.form.value(point)?;
        Ok(value == 0 || (value > 0 && !self.is_equality))
    }

    /// The ways in which it can fail: one for an inequality, and two for an equality.
    pub fn failures(&self) -> Result<Vec<Self>, Limit> {
        let mut failures = vec![Self::at_most(&self.form, -1)?];
        if self.is_equality {
            failures.push(Self::at_least(self.form.clone(), 1)?);
        }
        Ok(failures)
    }
}

pub(crate) fn contains(polyhedron: &[Constraint], point: &[i128]) -> Result<bool, Limit> {
    for constraint in polyhedron {
        if !constraint.holds(point)? {
            return Ok(false);
        }
    }
    Ok(true)
}
