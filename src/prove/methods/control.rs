//! Several shapes side by side, with their counters numbered across them all.

use std::ops::RangeBounds;

use crate::automaton::{Label, On};
use crate::base::Limit;
use crate::counter::{Count, Edge, Guard, Update};
use crate::flow::{Opening, Stepper, Term};

/// Each shape, with its number of counters.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Control(pub Vec<(Term, usize)>);

impl Control {
    /// The control that these shapes make, and its update. Those after the first `ordered` are a set.
    pub fn joined(
        stepper: &Stepper,
        mut images: Vec<(Term, Update)>,
        ordered: usize,
    ) -> (Self, Update) {
        let mut set = images.split_off(ordered);
        set.retain(|(shape, _)| !stepper.is_stop(*shape));
        set.sort_unstable();
        set.dedup();
        images.append(&mut set);
        let shapes = images.iter().map(|(shape, update)| (*shape, update.len())).collect();
        (Self(shapes), images.into_iter().flat_map(|(_, update)| update).collect())
    }

    pub fn counters(&self) -> usize {
        self.0.iter().map(|shape| shape.1).sum()
    }

    /// For each shape, an edge that leaves it and its counters as they are.
    pub fn unmoved(&self, label: Label) -> impl Iterator<Item = Edge<Term>> {
        self.0.iter().scan(0, move |base, &(target, counters)| {
            *base += counters;
            let update = (*base - counters..*base).map(Count::counter).collect();
            Some(Edge { label, guard: Guard::default(), update, target })
        })
    }

    pub fn edges(
        &self,
        stepper: &mut Stepper,
        shapes: impl RangeBounds<usize>,
        on: On,
        opening: Opening,
    ) -> Result<Vec<Edge<Term>>, Limit> {
        let (mut all, mut base) = (Vec::new(), 0);
        for (index, &(shape, counters)) in self.0.iter().enumerate() {
            if shapes.contains(&index) {
                let edges = stepper.shape_edges(shape, on, opening)?;
                all.extend(edges.into_iter().map(|edge| edge.rebased(base)));
            }
            base += counters;
        }
        Ok(all)
    }

    /// For each shape, the guard under which it is finished.
    pub fn finishes(&self, stepper: &mut Stepper) -> Result<Vec<Option<Guard>>, Limit> {
        let mut base = 0;
        let finishes = self.0.iter().map(|&(shape, counters)| {
            base += counters;
            Ok(stepper.shape_finish(shape)?.map(|guard| guard.rebased(base - counters)))
        });
        finishes.collect()
    }
}
