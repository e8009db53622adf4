//! What a choice among edges does to a polytope of counter values.
//!
//! Past the polytope's coordinates there is a variable for each edge but the first, which is 1 if
//! that edge is taken. The polytope after the step is the shadow along those variables.

use std::ops::Range;

use super::{Count, Guard, Test};
use crate::arith::{Basis, Face, Linear, Normal, Shadows, Variable};
use crate::base::{Budget, Limit, Map};

/// An edge that adds a number to each counter.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Slide {
    pub guard: Guard,
    pub offsets: Vec<i128>,
}

impl Slide {
    pub fn new(guard: &Guard, update: &[Count], counters: usize) -> Option<Self> {
        let offset = |(at, count): (usize, &Count)| match *count {
            Count::Counter { index, offset } if index as usize == at => Some(offset.into()),
            _ => None,
        };
        let offsets = update.iter().enumerate().map(offset).collect::<Option<Vec<_>>>()?;
        (offsets.len() == counters).then(|| Self { guard: guard.clone(), offsets })
    }

    /// The least and the most that a counter can be afterwards, by the guard alone.
    fn range_after(&self, counter: usize) -> [i128; 2] {
        let test = self.guard.tests().iter().find(|test| test.counter as usize == counter);
        let (low, high) = test.map_or((0, u64::MAX), |&Test { low, high, .. }| (low, high));
        let after =
            |bound, none| i128::from(bound) + if bound == none { 0 } else { self.offsets[counter] };
        [after(low, 0), after(high, u64::MAX)]
    }
}

#[derive(Clone)]
pub(super) struct Sweep {
    /// Each old coordinate, by the new ones and the edge that is taken.
    before: Vec<Linear>,
    /// Each normal, with `before` put in.
    turned: Map<Normal, Normal>,
    choices: Range<Variable>,
    /// They say that at most one edge is taken.
    exclusions: Vec<Face>,
    guards: Vec<Bound>,
}

/// `divisor * normal + sign * origin[counter] + constant >= 0`
#[derive(Clone, Copy)]
struct Bound {
    normal: Normal,
    divisor: i128,
    sign: i128,
    counter: usize,
    constant: i128,
}

impl Sweep {
    /// `None` if the slides differ by something that `basis` cannot make.
    pub fn new(
        slides: &[Slide],
        basis: &Basis,
        shadows: &mut Shadows,
    ) -> Result<Option<Self>, Limit> {
        let dimension = basis.dimension();
        let choices = dimension..dimension + slides.len() - 1;
        let others = || choices.clone().map(Linear::variable).zip(&slides[1..]);
        let mut before: Vec<Linear> = (0..dimension).map(Linear::variable).collect();
        let (mut exclusions, mut first_is_taken) = (Vec::new(), Linear::number(1));
        for (is_taken, slide) in others() {
            let Some(step) = basis.coordinates(difference(&slide.offsets, &slides[0].offsets))?
            else {
                return Ok(None);
            };
            for (form, by) in before.iter_mut().zip(step) {
                *form = form.combined(1, &is_taken, -by)?;
            }
            first_is_taken = first_is_taken.minus(&is_taken)?;
            exclusions.push(shadows.face(is_taken).0);
        }
        exclusions.push(shadows.face(first_is_taken).0);
        let mut guards = Vec::new();
        for counter in 0..slides[0].offsets.len() {
            let is_capped = slides.iter().any(|s| s.range_after(counter)[1] != u64::MAX.into());
            for (end, sign) in [(0, 1), (1, -1)].into_iter().take(1 + usize::from(is_capped)) {
                let bound = |slide: &Slide| -sign * slide.range_after(counter)[end];
                let constant = bound(&slides[0]);
                let mut form = basis.component(counter).times(sign)?;
                for (is_taken, slide) in others() {
                    form = form.combined(1, &is_taken, bound(slide) - constant)?;
                }
                let ((normal, _), divisor) = shadows.face(form);
                guards.push(Bound { normal, divisor, sign, counter, constant });
            }
        }
        Ok(Some(Self { before, turned: Map::default(), choices, exclusions, guards }))
    }

    /// Polytopes whose union is exactly what `old` becomes, where `origin` has taken the first
    /// slide. If the shadow is not exact, each slide makes its own.
    pub fn apply(
        &mut self,
        old: &[Face],
        origin: &[i128],
        shadows: &mut Shadows,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Vec<Face>>>, Limit> {
        let mut faces = self.exclusions.clone();
        for &Bound { normal, divisor, sign, counter, constant } in &self.guards {
            faces.push((normal, (sign * origin[counter] + constant).div_euclid(divisor)));
        }
        for &(normal, constant) in old {
            if !self.turned.contains_key(&normal) {
                let form = shadows.form(normal).substituted(|at| &self.before[at])?;
                self.turned.insert(normal, shadows.face(form).0.0);
            }
            faces.push((self.turned[&normal], constant));
        }
        if let Some(whole) = shadows.along(&faces, self.choices.clone(), budget)? {
            return Ok(Some(vec![whole]));
        }
        let mut parts = Vec::new();
        for taken in self.choices.clone().map(Some).chain([None]) {
            let choices = self.choices.clone().map(|at| Linear::number((taken == Some(at)).into()));
            let images: Vec<Linear> =
                (0..self.choices.start).map(Linear::variable).chain(choices).collect();
            let mut chosen = Vec::new();
            for &(normal, constant) in &faces {
                let form = shadows.form(normal).substituted(|at| &images[at])?;
                chosen.push(shadows.face(form.plus(constant)?).0);
            }
            parts.push(shadows.along(&chosen, self.choices.clone(), budget)?);
        }
        Ok(parts.into_iter().collect())
    }
}

pub(super) fn difference<T: Copy + Into<i128>>(to: &[T], from: &[i128]) -> Linear {
    Linear::of(to.iter().zip(from).map(|(&to, from)| to.into() - from))
}
