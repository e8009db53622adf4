//! The values that a state's counters could have, when they spread in several directions.
//!
//! After a thousand events of `(a b | b c | c a)||*` there are millions, but they are the lattice
//! points of a polytope with a dozen faces. An event sweeps the polytope along the differences of
//! its edges, and cuts it by their guards. Each step is exact, or is refused.

use smallvec::SmallVec;

use super::sweep::{Slide, Sweep, difference};
use super::{Guard, Values};
use crate::arith::{Basis, Constraint, Face, Linear, Shadows};
use crate::base::{Budget, Limit, Map, OrderedSet};

/// The most points that a solid starts from, and the most pieces while it is young.
pub(crate) const MOST_PIECES: usize = 400;
/// After this many steps, a solid that has more pieces than that is not going to join up.
const YOUTH: usize = 24;

#[derive(Clone)]
pub(crate) struct Solid {
    /// The values at the coordinates zero.
    origin: Vec<i128>,
    basis: Basis,
    /// Their union is the set. They are joined as soon as that is one polytope.
    pieces: Vec<Vec<Face>>,
    /// One point of the set, which answers most questions with no solver.
    witness: Values,
    shadows: Shadows,
    sweeps: Map<Vec<Slide>, Option<Sweep>>,
    age: usize,
}

pub(crate) enum Swept {
    Moved,
    Empty,
    /// The result is too far from a polytope. The solid is as it was.
    Refused,
}

impl Solid {
    /// The set of `points`, which is not empty, ready for any of these choices among slides.
    pub fn new(points: &[Values], choices: &[Vec<Slide>]) -> Result<Self, Limit> {
        let origin: Vec<i128> = points[0].iter().map(|&value| value.into()).collect();
        let mut basis = Basis::default();
        for point in points {
            basis.add(difference(point, &origin))?;
        }
        for slides in choices {
            for slide in slides {
                basis.add(difference(&slide.offsets, &slides[0].offsets))?;
            }
        }
        let (mut shadows, mut pieces) = (Shadows::default(), Vec::new());
        for point in points {
            let mut faces = Vec::new();
            let coordinates = basis.coordinates(difference(point, &origin))?.unwrap_or_default();
            for (variable, value) in coordinates.into_iter().enumerate() {
                let form = Linear::variable(variable).with_constant(-value);
                faces.extend([shadows.face(form.times(-1)?).0, shadows.face(form).0]);
            }
            pieces.push(faces);
        }
        let witness = points[0].clone();
        Ok(Self { origin, basis, pieces, witness, shadows, sweeps: Map::default(), age: 0 })
    }

    pub fn counters(&self) -> usize {
        self.origin.len()
    }

    pub fn memory(&self) -> usize {
        self.shadows.memory() + self.pieces.iter().map(|faces| 32 * faces.len()).sum::<usize>()
    }

    /// A counter's value, by the coordinates.
    fn counter(&self, counter: usize) -> Linear {
        self.basis.component(counter).with_constant(self.origin[counter])
    }

    /// The points that pass `guard`, or just over `most` of them.
    pub fn points(
        &self,
        guard: &Guard,
        most: usize,
        budget: &mut Budget,
    ) -> Result<OrderedSet<Values>, Limit> {
        let (mut points, tests) = (OrderedSet::default(), guard.tests());
        if tests.len() == self.counters() && tests.iter().all(|test| test.low == test.high) {
            let point: Values = tests.iter().map(|test| test.low).collect();
            points.extend(self.contains(&point)?.then_some(point));
            return Ok(points);
        }
        let values: Vec<Linear> = (0..self.counters()).map(|at| self.counter(at)).collect();
        let passing: Vec<Constraint> = guard.constraints(|at| values[at].clone())?;
        for faces in &self.pieces {
            let solver = self.shadows.solver(faces, budget)?.assuming(&passing, budget)?;
            solver.each_point(self.basis.dimension(), budget, |at, budget| {
                let value = |form: &Linear| Ok(form.value(at)? as u64);
                points.insert(values.iter().map(value).collect::<Result<_, _>>()?);
                budget.hold(128 * points.len())?;
                Ok(points.len() <= most)
            })?;
            if points.len() > most {
                break;
            }
        }
        Ok(points)
    }

    /// A point that passes one of `guards`, and which one.
    pub fn point_passing(
        &self,
        guards: &[Guard],
        budget: &mut Budget,
    ) -> Result<Option<(Values, usize)>, Limit> {
        // The witness lasts longest if it takes from its fullest counter.
        let room = |(_, guard): &(usize, &Guard)| {
            let tests = guard.tests().iter().filter(|test| test.low > 0);
            tests.map(|test| self.witness[test.counter as usize]).min().unwrap_or(u64::MAX)
        };
        let passed = guards.iter().enumerate().filter(|(_, guard)| guard.holds(&self.witness));
        if let Some((at, _)) = passed.max_by_key(room) {
            return Ok(Some((self.witness.clone(), at)));
        }
        for (at, guard) in guards.iter().enumerate() {
            if let Some(point) = self.points(guard, 0, budget)?.pop() {
                return Ok(Some((point, at)));
            }
        }
        Ok(None)
    }

    fn contains(&self, point: &[u64]) -> Result<bool, Limit> {
        let Some(at) = self.basis.coordinates(difference(point, &self.origin))? else {
            return Ok(false);
        };
        'pieces: for faces in &self.pieces {
            for &(normal, constant) in faces {
                if self.shadows.form(normal).value(&at)? < -constant {
                    continue 'pieces;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Moves each point by each of `slides` whose guard it passes.
    pub fn sweep(&mut self, slides: &[Slide], budget: &mut Budget) -> Result<Swept, Limit> {
        let guards: SmallVec<[Guard; 4]> = slides.iter().map(|slide| slide.guard.clone()).collect();
        let Some((mut witness, taken)) = self.point_passing(&guards, budget)? else {
            return Ok(Swept::Empty);
        };
        for (value, &offset) in witness.iter_mut().zip(&slides[taken].offsets) {
            *value = value.saturating_add_signed(offset as i64);
        }
        let origin: Vec<i128> =
            self.origin.iter().zip(&slides[0].offsets).map(|(at, by)| at + by).collect();
        match self.swept_pieces(slides, &origin, budget) {
            Ok(Some(pieces)) => {
                (self.origin, self.pieces, self.witness) = (origin, pieces, witness);
                self.age += 1;
                Ok(Swept::Moved)
            }
            Ok(None) | Err(Limit::Overflow) => Ok(Swept::Refused),
            Err(limit) => Err(limit),
        }
    }

    fn swept_pieces(
        &mut self,
        slides: &[Slide],
        origin: &[i128],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Vec<Face>>>, Limit> {
        if !self.sweeps.contains_key(slides) {
            let sweep = Sweep::new(slides, &self.basis, &mut self.shadows)?;
            self.sweeps.insert(slides.to_vec(), sweep);
        }
        let Some(Some(sweep)) = self.sweeps.get_mut(slides) else { return Ok(None) };
        let mut pieces = Vec::new();
        for old in &self.pieces {
            match sweep.apply(old, origin, &mut self.shadows, budget)? {
                Some(parts) => pieces.extend(parts),
                None => return Ok(None),
            }
        }
        let is_time = pieces.len() > self.pieces.len() || (self.age + 1).is_power_of_two();
        if is_time && (2..=MOST_PIECES).contains(&pieces.len()) {
            pieces = self.shadows.joined(&pieces, budget)?;
        }
        let most = if self.age < YOUTH { MOST_PIECES } else { YOUTH };
        Ok((pieces.len() <= most).then_some(pieces))
    }
}
