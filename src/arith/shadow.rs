//! Fourier-Motzkin elimination, for a polytope that goes through the same steps again and again.
//!
//! Its faces keep their directions and only move, so all the algebra is looked up: the direction
//! that two faces make, and the multiples of other faces that showed a new one to be redundant.
//!
//! The integer points of the shadow are exactly the shadows of integer points if, in each pair, one
//! face has a unit factor, or the pair's *dark shadow* is implied (Pugh, "The Omega test", 1991).

use std::ops::Range;

use super::constraint::{Constraint, Polyhedron};
use super::linear::{Linear, Variable, product, sum};
use super::refutation::Refutation;
use super::solver::{Answer, Solver};
use crate::base::{Budget, Id, Interner, Limit, Map};

/// A form with no constant, in lowest terms.
pub(crate) type Normal = Id<Linear>;

/// `normal + constant >= 0`
pub(crate) type Face = (Normal, i128);

/// A polytope that needs more directions than this is not going to settle.
const MOST_NEEDED: usize = 400;

/// `lower` times one face and `upper` times another make `divisor` times a normal.
#[derive(Clone, Copy)]
struct Pair {
    lower: i128,
    upper: i128,
    divisor: i128,
    normal: Normal,
}

/// `times` a normal is the sum of these multiples of others.
#[derive(Clone)]
struct Identity {
    times: i128,
    parts: Vec<(Normal, i128)>,
}

#[derive(Clone, Default)]
struct Direction {
    /// A face of this direction has been seen to matter, so all are kept.
    is_needed: bool,
    identities: Vec<Identity>,
    /// Its constant in the shadow that is being made.
    constant: Option<i128>,
}

#[derive(Clone, Default)]
pub(crate) struct Shadows {
    normals: Interner<Linear>,
    directions: Vec<Direction>,
    pairs: Map<(Normal, Normal, Variable), Pair>,
    needed: usize,
}

impl Shadows {
    /// The face `form >= 0`, and the number that the form was divided by.
    pub fn face(&mut self, form: Linear) -> (Face, i128) {
        let divisor = form.content().max(1);
        let form = form.divided(divisor);
        let constant = form.constant;
        let normal = self.normals.intern(form.with_constant(0));
        self.directions.resize_with(self.normals.len(), Direction::default);
        ((normal, constant), divisor)
    }

    pub fn form(&self, normal: Normal) -> &Linear {
        &self.normals[normal]
    }

    pub(super) fn polyhedron(&self, faces: &[Face]) -> Polyhedron {
        faces.iter().map(|&face| self.constraint(face)).collect()
    }

    pub(super) fn constraint(&self, (normal, constant): Face) -> Constraint {
        Constraint::non_negative(self.normals[normal].clone().with_constant(constant))
    }

    pub fn memory(&self) -> usize {
        512 * self.normals.len() + 128 * self.pairs.len()
    }

    /// The faces of the shadow along `variables`; `None` if it might not be exact, or is too complex.
    pub fn along(
        &mut self,
        faces: &[Face],
        variables: Range<Variable>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Face>>, Limit> {
        // With no variable, the first pass still drops the redundant faces.
        let mut shadow = self.eliminate(faces, variables.start, budget)?;
        for variable in variables.skip(1) {
            let Some(faces) = shadow else { break };
            shadow = self.eliminate(&faces, variable, budget)?;
        }
        Ok(shadow)
    }

    fn eliminate(
        &mut self,
        faces: &[Face],
        variable: Variable,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Face>>, Limit> {
        let (mut lowers, mut uppers, mut made) = (Vec::new(), Vec::new(), Vec::new());
        for &face in faces {
            match self.normals[face.0].factor(variable) {
                0 => self.offer(face, &mut made),
                1.. => lowers.push(face),
                _ => uppers.push(face),
            }
        }
        let shadow = self.pair_up(&lowers, &uppers, variable, &mut made, budget);
        made.iter().for_each(|normal| self.directions[normal.index()].constant = None);
        shadow
    }

    fn offer(&mut self, (normal, constant): Face, made: &mut Vec<Normal>) {
        let known = &mut self.directions[normal.index()].constant;
        made.extend(known.is_none().then_some(normal));
        *known = Some(known.map_or(constant, |known| known.min(constant)));
    }

    fn pair_up(
        &mut self,
        lowers: &[Face],
        uppers: &[Face],
        variable: Variable,
        made: &mut Vec<Normal>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Face>>, Limit> {
        budget.spend(1 + lowers.len() * uppers.len() / 8)?;
        let mut dark = Vec::new();
        for &(low, low_constant) in lowers {
            for &(high, high_constant) in uppers {
                let Pair { lower, upper, divisor, normal } = self.pair(low, high, variable)?;
                let total = sum(product(lower, low_constant)?, product(upper, high_constant)?)?;
                let floor = |n: i128| if divisor == 1 { n } else { n.div_euclid(divisor) };
                self.offer((normal, floor(total)), made);
                if lower > 1 && upper > 1 {
                    dark.push((normal, floor(sum(total, product(1 - lower, upper - 1)?)?)));
                }
            }
        }
        let (mut kept, mut doubtful) = (Vec::new(), Vec::new());
        for &normal in made.iter() {
            let Direction { is_needed, constant, .. } = self.directions[normal.index()];
            let face = (normal, constant.unwrap_or_default());
            if is_needed {
                kept.push(face);
            } else if !self.is_known_redundant(face)? {
                doubtful.push(face);
            }
        }
        let size = |face: &Face| self.normals[face.0].terms().iter().map(|t| t.1.abs()).max();
        doubtful.sort_by_cached_key(size);
        let mut solver = None;
        for face in doubtful {
            if !self.is_redundant(face, &kept, &mut solver, budget)? {
                self.directions[face.0.index()].is_needed = true;
                (self.needed, solver) = (self.needed + 1, None);
                kept.push(face);
            }
            if self.needed > MOST_NEEDED {
                return Ok(None);
            }
        }
        for face in dark {
            if !self.is_known_redundant(face)?
                && !self.is_redundant(face, &kept, &mut solver, budget)?
            {
                return Ok(None);
            }
        }
        Ok(Some(kept))
    }

    fn pair(&mut self, low: Normal, high: Normal, variable: Variable) -> Result<Pair, Limit> {
        if let Some(&known) = self.pairs.get(&(low, high, variable)) {
            return Ok(known);
        }
        let (below, above) = (&self.normals[low], &self.normals[high]);
        let (lower, upper) = (-above.factor(variable), below.factor(variable));
        let ((normal, _), divisor) = self.face(below.combined(lower, above, upper)?);
        let pair = Pair { lower, upper, divisor, normal };
        Ok(*self.pairs.entry((low, high, variable)).or_insert(pair))
    }

    /// Whether the faces that are kept imply this one, by an identity that is already known.
    fn is_known_redundant(&mut self, (normal, constant): Face) -> Result<bool, Limit> {
        'identities: for at in 0..self.directions[normal.index()].identities.len() {
            let Identity { times, parts } = &self.directions[normal.index()].identities[at];
            let mut total = 0;
            for &(part, factor) in parts {
                let Some(own) = self.directions[part.index()].constant else {
                    continue 'identities;
                };
                total = sum(total, product(factor, own)?)?;
            }
            if total < product(*times, sum(constant, 1)?)? {
                self.directions[normal.index()].identities.swap(0, at);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Asks the solver, and learns an identity from its answer.
    fn is_redundant(
        &mut self,
        face: Face,
        kept: &[Face],
        solver: &mut Option<Solver>,
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let solver = match solver {
            Some(solver) => solver,
            None => solver.insert(self.solver(kept, budget)?),
        };
        let beyond = solver.assuming(&self.constraint(face).failures()?, budget)?;
        let Answer::Impossible(Refutation::Sum(multiples)) = beyond.solve(&[], budget)? else {
            return Ok(false);
        };
        // With no part for the face itself, the polytope is empty, and there is nothing to learn.
        if let [parts @ .., (last, times)] = multiples.as_slice()
            && *last == kept.len()
        {
            let parts = parts.iter().map(|&(at, factor)| (kept[at].0, factor)).collect();
            self.directions[face.0.index()].identities.push(Identity { times: *times, parts });
        }
        Ok(true)
    }

    pub fn solver(&self, faces: &[Face], budget: &mut Budget) -> Result<Solver, Limit> {
        Solver::default().assuming(&self.polyhedron(faces), budget)
    }
}
