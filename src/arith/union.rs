//! Writing a union of polytopes with fewer of them.

use super::constraint::Polyhedron;
use super::shadow::{Face, Shadows};
use crate::base::{Budget, Limit};

impl Shadows {
    /// If the union is convex, the faces that hold for every piece describe it (Bemporad, Fukuda and
    /// Torrisi, 2001). If not, the pieces that the others cover are left out.
    pub fn joined(&self, all: &[Vec<Face>], budget: &mut Budget) -> Result<Vec<Vec<Face>>, Limit> {
        let (mut pieces, mut solvers) = (Vec::new(), Vec::new());
        for faces in all {
            let solver = self.solver(faces, budget)?;
            if solver.point(budget)?.is_some() {
                pieces.push(faces.clone());
                solvers.push(solver);
            }
        }
        let mut candidates = pieces.concat();
        candidates.sort_unstable();
        candidates.dedup();
        let mut envelope = Vec::new();
        for parallel in candidates.chunk_by(|a, b| a.0 == b.0) {
            let mut at = 0;
            for solver in &solvers {
                while let Some(&face) = parallel.get(at)
                    && !solver.implies(&self.constraint(face), budget)?
                {
                    at += 1;
                }
            }
            envelope.extend(parallel.get(at));
        }
        let polyhedra: Vec<Polyhedron> =
            pieces.iter().map(|faces| self.polyhedron(faces)).collect();
        let mut kept: Vec<&Polyhedron> = polyhedra.iter().collect();
        if self.solver(&envelope, budget)?.point_outside(&kept, budget)?.is_none() {
            return Ok(vec![envelope]);
        }
        for (at, solver) in solvers.iter().enumerate().rev() {
            let own = kept.remove(at);
            match solver.point_outside(&kept, budget)? {
                Some(_) => kept.insert(at, own),
                None => drop(pieces.remove(at)),
            }
        }
        Ok(pieces)
    }
}
