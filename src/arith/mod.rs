//! Exact linear integer arithmetic, and a prover for counter systems. It knows nothing of flows.
//!
//! - `linear`, `constraint`, `simplex` and `solver` decide constraints. An answer of "no" comes with
//!   a `refutation` that can be checked.
//! - `basis`, `shadow` and `union` keep a polytope up to date, for matching.
//! - `prover` takes a `system`. It collects `samples`, finds `facts` going `forward`, and searches
//!   `backward` with `acceleration` and `widening`. `invariant` checks what comes out. For progress,
//!   `cover` and `escape` say what to search back from.

mod acceleration;
mod backward;
mod basis;
mod constraint;
mod cover;
mod escape;
mod facts;
mod forward;
mod invariant;
mod linear;
mod projection;
mod prover;
#[cfg(test)]
mod prover_tests;
mod refutation;
mod samples;
mod shadow;
mod simplex;
mod solver;
mod statements;
mod system;
#[cfg(test)]
mod tests;
mod union;
mod widening;

pub(crate) use basis::Basis;
pub(crate) use constraint::{Constraint, Polyhedron};
pub(crate) use linear::{Linear, Point, Variable, gcd};
pub(crate) use projection::{exactly_without, substitute_equalities};
pub(crate) use prover::{Outcome, Proof, avoids_goal, can_always_reach_goal, stays_within};
pub(crate) use shadow::{Face, Normal, Shadows};
pub(crate) use solver::Solver;
pub(crate) use system::{GOAL, Location, START, Stretch, System, Transition};
