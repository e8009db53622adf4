//! Whether constraints have an integer solution outside some polyhedra: branch and bound.
//!
//! Branching on single variables never ends on `2x = 2y + 1`. So it branches on a form that the
//! tight constraints fix at a fraction (Dillig, Dillig and Aiken, "Cuts from proofs", 2009).

use std::sync::Arc;

use super::constraint::{Constraint, Polyhedron, contains};
use super::linear::{Linear, Point, product, sum};
use super::refutation::{Refutation, both_sides};
use super::simplex::{Simplex, Vertex};
use crate::base::{Budget, Limit, descend};

/// Deeper branching than this is taken to be endless.
const MOST_SPLITS: usize = 48;

/// A list of constraints. Adding one to a clone costs far less than starting again.
#[derive(Clone, Default)]
pub(crate) struct Solver {
    constraints: Vec<Arc<Constraint>>,
    simplex: Simplex,
    splits: usize,
}

pub(crate) enum Answer {
    Point(Point),
    Impossible(Refutation),
}

impl Solver {
    pub fn assuming<'a>(
        &self,
        constraints: impl IntoIterator<Item = &'a Constraint>,
        budget: &mut Budget,
    ) -> Result<Self, Limit> {
        let mut solver = self.clone();
        budget.spend(1 + self.simplex.size() / 8)?;
        for constraint in constraints {
            solver.assume(constraint, budget)?;
        }
        Ok(solver)
    }

    pub fn assume(&mut self, constraint: &Constraint, budget: &mut Budget) -> Result<(), Limit> {
        self.constraints.push(Arc::new(constraint.clone()));
        self.simplex.add(constraint, budget)
    }

    pub fn point(&self, budget: &mut Budget) -> Result<Option<Point>, Limit> {
        self.point_outside(&[], budget)
    }

    pub fn point_outside(
        &self,
        excluded: &[&Polyhedron],
        budget: &mut Budget,
    ) -> Result<Option<Point>, Limit> {
        Ok(match self.solve(excluded, budget)? {
            Answer::Point(point) => Some(point),
            Answer::Impossible(_) => None,
        })
    }

    pub fn implies(&self, constraint: &Constraint, budget: &mut Budget) -> Result<bool, Limit> {
        Ok(self.point_outside(&[&vec![constraint.clone()]], budget)?.is_none())
    }

    /// Visits each solution, told apart by its first `variables`, for as long as `visit` says so.
    pub fn each_point(
        &self,
        variables: usize,
        budget: &mut Budget,
        mut visit: impl FnMut(&Point, &mut Budget) -> Result<bool, Limit>,
    ) -> Result<(), Limit> {
        let mut boxes: Vec<Vec<[Option<Constraint>; 2]>> = vec![vec![[None, None]; variables]];
        while let Some(mut sides) = boxes.pop() {
            let inside = self.assuming(sides.iter().flatten().flatten(), budget)?;
            let Some(point) = inside.point(budget)? else { continue };
            if !visit(&point, budget)? {
                break;
            }
            for variable in 0..variables {
                let form = Linear::variable(variable);
                let value = form.value(&point)?;
                let from = |low| Constraint::at_least(form.clone(), low).map(Some);
                let to = |high| Constraint::at_most(&form, high).map(Some);
                let [low, high] = sides[variable].clone();
                for part in [[low, to(value - 1)?], [from(sum(value, 1)?)?, high]] {
                    sides[variable] = part;
                    boxes.push(sides.clone());
                }
                sides[variable] = [from(value)?, to(value)?];
            }
        }
        Ok(())
    }

    pub fn solve(&self, excluded: &[&Polyhedron], budget: &mut Budget) -> Result<Answer, Limit> {
        if let Some(multiples) = &self.simplex.conflict {
            return Ok(Answer::Impossible(Refutation::Sum(multiples.clone())));
        }
        let vertex = self.simplex.vertex()?;
        if vertex.denominator > 1 {
            if self.splits == MOST_SPLITS {
                return Err(Limit::Overflow);
            }
            let form = self.cut_through(&vertex, budget)?;
            let deeper = Self { splits: self.splits + 1, ..self.clone() };
            let sides = both_sides(&form)?;
            return deeper.leave(&sides, excluded, budget, |all| Refutation::Split(form, all));
        }
        budget.spend(excluded.len() / 4)?;
        for (index, polyhedron) in excluded.iter().enumerate() {
            if contains(polyhedron, &vertex.numerators)? {
                return self
                    .clone()
                    .leave(polyhedron, excluded, budget, |all| Refutation::Outside(index, all));
            }
        }
        Ok(Answer::Point(vertex.numerators))
    }

    /// Tries each way out of a polyhedron. The cases do not overlap, which keeps them few.
    fn leave(
        mut self,
        polyhedron: &Polyhedron,
        excluded: &[&Polyhedron],
        budget: &mut Budget,
        join: impl FnOnce(Vec<Refutation>) -> Refutation,
    ) -> Result<Answer, Limit> {
        let mut refutations = Vec::new();
        for (at, constraint) in polyhedron.iter().enumerate() {
            let mut is_implied = true;
            for failure in constraint.failures()? {
                if self.simplex.conflict.is_none()
                    && let Some(multiples) = self.simplex.conflict_with(&failure, budget)?
                {
                    refutations.push(Refutation::Sum(multiples));
                    continue;
                }
                is_implied = false;
                match descend(|| self.assuming([&failure], budget)?.solve(excluded, budget))? {
                    Answer::Impossible(refutation) => refutations.push(refutation),
                    found => return Ok(found),
                }
            }
            if is_implied {
                self.simplex.skip();
            } else if at + 1 < polyhedron.len() {
                self.assume(constraint, budget)?;
            }
        }
        Ok(Answer::Impossible(join(refutations)))
    }

    /// A form that is strictly between -1 and 0 at `vertex`.
    ///
    /// Euclid's algorithm changes the variables, keeping them whole, until each tight constraint in
    /// turn fixes just one more of them.
    fn cut_through(&self, vertex: &Vertex, budget: &mut Budget) -> Result<Linear, Limit> {
        let scaled = |form: &Linear| {
            let constant = product(form.constant, vertex.denominator)?;
            form.clone().with_constant(constant).value(&vertex.numerators)
        };
        let mut tight = Vec::new();
        for constraint in &self.constraints {
            if scaled(constraint.form())? == 0 {
                tight.push(constraint);
            }
        }
        tight.sort_by_key(|constraint| !constraint.is_equality());
        let mut rows: Vec<Linear> = tight.iter().map(|tight| tight.form().clone()).collect();
        let width = rows.iter().flat_map(Linear::terms).map(|term| term.0 + 1).max().unwrap_or(0);
        let mut basis: Vec<Linear> =
            (0..width.max(vertex.numerators.len())).map(Linear::variable).collect();
        let mut is_fixed = vec![false; basis.len()];
        let mut order = Vec::new();
        for at in 0..rows.len() {
            loop {
                let mut free = rows[at].terms().to_vec();
                free.retain(|term| !is_fixed[term.0]);
                free.sort_by_key(|term| term.1.abs());
                let [(least, small), (other, large), ..] = free[..] else {
                    free.iter().for_each(|term| is_fixed[term.0] = true);
                    order.extend(free.iter().map(|term| term.0));
                    break;
                };
                let quotient = large / small;
                basis[least] = basis[least].combined(1, &basis[other], quotient)?;
                for row in rows[at..].iter_mut().filter(|row| row.factor(least) != 0) {
                    let change = product(-quotient, row.factor(least))?;
                    *row = row.combined(1, &Linear::variable(other), change)?;
                }
                budget.spend(1 + rows.len() / 4)?;
            }
        }
        for form in order.into_iter().chain(0..basis.len()).map(|at| &basis[at]) {
            let value = scaled(form)?;
            if value % vertex.denominator != 0 {
                return Ok(form.clone().with_constant(-value.div_euclid(vertex.denominator) - 1));
            }
        }
        Err(Limit::Overflow)
    }
}
