//! Linear forms over integer variables. No operation wraps: it is exact, or [`Limit::Overflow`].

use crate::base::Limit;

pub(crate) type Variable = usize;

/// A value for each variable. Those past its end are zero.
pub(crate) type Point = Vec<i128>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Linear {
    /// Sorted by variable, and no factor is zero.
    terms: Vec<(Variable, i128)>,
    pub constant: i128,
}

impl Linear {
    pub fn number(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn variable(variable: Variable) -> Self {
        Self::term(variable, 1)
    }

    /// For a factor that is not zero.
    pub fn term(variable: Variable, factor: i128) -> Self {
        Self { terms: vec![(variable, factor)], constant: 0 }
    }

    /// With these factors for the variables from 0 on.
    pub fn of(factors: impl IntoIterator<Item = i128>) -> Self {
        Self { terms: factors.into_iter().enumerate().filter(|t| t.1 != 0).collect(), constant: 0 }
    }

    pub fn terms(&self) -> &[(Variable, i128)] {
        &self.terms
    }

    pub fn factor(&self, variable: Variable) -> i128 {
        self.terms.binary_search_by_key(&variable, |term| term.0).map_or(0, |at| self.terms[at].1)
    }

    pub fn with_constant(self, constant: i128) -> Self {
        Self { constant, ..self }
    }

    pub fn plus(self, number: i128) -> Result<Self, Limit> {
        Ok(Self { constant: sum(self.constant, number)?, ..self })
    }

    pub fn times(&self, factor: i128) -> Result<Self, Limit> {
        self.combined(factor, &Self::default(), 0)
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Limit> {
        self.combined(1, other, -1)
    }

    /// `own * self + others * other`
    pub fn combined(&self, own: i128, other: &Self, others: i128) -> Result<Self, Limit> {
        let mix = |left, right| sum(product(left, own)?, product(right, others)?);
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        let (mut left, mut right) = (self.terms.iter().peekable(), other.terms.iter().peekable());
        while let Some(next) = left.peek().into_iter().chain(right.peek()).map(|term| term.0).min()
        {
            let [left, right] = [&mut left, &mut right]
                .map(|terms| terms.next_if(|term| term.0 == next).map_or(0, |term| term.1));
            terms.extend(Some((next, mix(left, right)?)).filter(|term| term.1 != 0));
        }
        Ok(Self { terms, constant: mix(self.constant, other.constant)? })
    }

    /// A positive multiple of this form plus a multiple of `using`, in which `variable` cancels.
    pub fn cancelled(&self, variable: Variable, using: &Self) -> Result<Self, Limit> {
        let (own, others) = (self.factor(variable), using.factor(variable));
        let divisor = gcd(own, others) * others.signum();
        self.combined(others / divisor, using, -own / divisor)
    }

    /// Takes multiples of the two forms from each other until a linear `measure` of the second is
    /// zero. Their sums and differences stay the same.
    pub fn euclid(
        first: &mut Self,
        second: &mut Self,
        measure: impl Fn(&Self) -> Result<i128, Limit>,
    ) -> Result<(), Limit> {
        while measure(second)? != 0 {
            *first = first.combined(1, second, -(measure(first)? / measure(second)?))?;
            std::mem::swap(first, second);
        }
        Ok(())
    }

    /// With `image` of each variable in its place.
    pub fn substituted<'a>(&self, image: impl Fn(Variable) -> &'a Self) -> Result<Self, Limit> {
        self.terms.iter().try_fold(Self::number(self.constant), |total, &(variable, factor)| {
            total.combined(1, image(variable), factor)
        })
    }

    pub fn value(&self, point: &[i128]) -> Result<i128, Limit> {
        self.value_by(|variable| point.get(variable).copied().unwrap_or(0))
    }

    #[inline]
    pub fn value_by(&self, value: impl Fn(Variable) -> i128) -> Result<i128, Limit> {
        self.terms.iter().try_fold(self.constant, |total, &(variable, factor)| {
            sum(total, product(factor, value(variable))?)
        })
    }

    /// The greatest common divisor of the factors; zero for a number.
    pub fn content(&self) -> i128 {
        self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1))
    }

    /// For a positive divisor of every factor. The constant rounds down.
    pub fn divided(mut self, divisor: i128) -> Self {
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= divisor);
            self.constant = self.constant.div_euclid(divisor);
        }
        self
    }

    /// The least positive multiple that has whole numbers.
    pub fn reduced(self) -> Self {
        let divisor = gcd(self.content(), self.constant);
        self.divided(divisor)
    }

    /// With each number replaced by its remainder.
    pub fn modulo(mut self, modulus: i128) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = term.1.rem_euclid(modulus));
        self.terms.retain(|term| term.1 != 0);
        Self { constant: self.constant.rem_euclid(modulus), ..self }
    }
}

/// `i128::MIN` is ruled out as well, so that any number can be negated.
fn in_range(result: Option<i128>) -> Result<i128, Limit> {
    result.filter(|&number| number != i128::MIN).ok_or(Limit::Overflow)
}

pub(super) fn sum(a: i128, b: i128) -> Result<i128, Limit> {
    in_range(a.checked_add(b))
}

pub(super) fn product(a: i128, b: i128) -> Result<i128, Limit> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Ok(i128::from(a) * i128::from(b)),
        _ => in_range(a.checked_mul(b)),
    }
}

pub(crate) fn gcd(a: i128, b: i128) -> i128 {
    match (a.abs(), b.abs()) {
        (1, _) | (_, 1) => 1,
        (only, 0) | (0, only) => only,
        (a, b) => gcd(b, a % b),
    }
}
