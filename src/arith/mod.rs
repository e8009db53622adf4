//! Exact linear integer arithmetic.

mod basis;
mod constraint;
mod linear;
mod refutation;
mod shadow;
mod simplex;
mod solver;
#[cfg(test)]
mod tests;
mod union;

pub(crate) use basis::Basis;
pub(crate) use constraint::{Constraint, Polyhedron};
pub(crate) use linear::{Linear, Point, Variable, gcd};
pub(crate) use refutation::Refutation;
pub(crate) use shadow::{Face, Normal, Shadows};
pub(crate) use solver::{Answer, Solver};
