//! Matching when one shape has many possible counter values at once.

use std::sync::Arc;

use super::concrete::Frontier;
use crate::automaton::On;
use crate::base::{Letter, Limit, Map, OrderedMap};
use crate::counter::{Cloud, Edge, Guard, Values, apply};
use crate::flow::{Opening, Stepper, Term};

/// Every count is a counter here, so that the small values join the lines of the large.
const OPENING: Opening = Opening::Above(0);

#[derive(Clone, Default)]
pub(super) struct ShapeEdges(Map<(Term, On), Arc<[Edge<Term>]>>);

impl ShapeEdges {
    fn of(
        &mut self,
        stepper: &mut Stepper,
        shape: Term,
        on: On,
    ) -> Result<Arc<[Edge<Term>]>, Limit> {
        if let Some(known) = self.0.get(&(shape, on)) {
            return Ok(known.clone());
        }
        let edges = stepper.shape_edges(shape, on, OPENING)?.into();
        Ok(self.0.entry((shape, on)).or_insert(edges).clone())
    }

    pub fn memory(&self) -> usize {
        self.0.len() * 256
    }
}

#[derive(Clone, Default)]
pub(super) struct Scatter {
    pub clouds: Vec<(Term, Cloud)>,
    pub is_lossy: bool,
}

impl Scatter {
    pub fn new(stepper: &mut Stepper, frontier: Frontier) -> Result<Self, Limit> {
        let mut clouds: OrderedMap<Term, Cloud> = OrderedMap::default();
        for term in frontier.terms {
            let (shape, counts) = stepper.split(term, OPENING)?;
            clouds.entry(shape).or_default().insert(&apply(&counts, &[]));
        }
        Ok(Self { clouds: clouds.into_iter().collect(), is_lossy: frontier.is_lossy })
    }

    pub fn frontier(&self, stepper: &mut Stepper) -> Result<Frontier, Limit> {
        let mut terms = Vec::new();
        for (shape, cloud) in &self.clouds {
            for values in cloud.points() {
                terms.push(stepper.fill(*shape, &values)?);
                stepper.spend(1)?;
            }
        }
        Ok(Frontier { terms, is_lossy: self.is_lossy })
    }

    /// Each shape with its values, if none has more than one set of them.
    pub fn gathered(&self) -> Option<Vec<(Term, Values)>> {
        self.clouds.iter().map(|(shape, cloud)| Some((*shape, cloud.only_point()?))).collect()
    }

    /// Takes an event, or stays as it is and returns false.
    pub fn step(
        &mut self,
        stepper: &mut Stepper,
        cache: &mut ShapeEdges,
        letter: Letter,
    ) -> Result<bool, Limit> {
        if self.needs_terms(stepper, cache)? {
            let next = self.frontier(stepper)?.after(stepper, letter)?;
            let is_allowed = !next.terms.is_empty();
            if is_allowed {
                *self = Self::new(stepper, next)?;
            }
            return Ok(is_allowed);
        }
        if !self.has_edge(stepper, cache, On::Event(letter))? {
            return Ok(false);
        }
        let mut next: OrderedMap<Term, Cloud> = OrderedMap::default();
        for (shape, cloud) in self.clouds.drain(..) {
            let edges = cache.of(stepper, shape, On::Event(letter))?;
            // The edge that takes most of the cloud takes the cloud itself, and the others copy.
            let Some(heaviest) =
                (0..edges.len()).max_by_key(|&at| cloud.weight_within(&edges[at].guard))
            else {
                continue;
            };
            let mut work = 0;
            for (_, edge) in edges.iter().enumerate().filter(|(at, _)| *at != heaviest) {
                work += cloud.copy_into(
                    &edge.guard,
                    &edge.update,
                    next.entry(edge.target).or_default(),
                );
            }
            let edge = &edges[heaviest];
            work +=
                cloud.move_into(&edge.guard, &edge.update, next.entry(edge.target).or_default());
            stepper.budget.spend(work)?;
        }
        self.clouds.extend(next.into_iter().filter(|(_, cloud)| !cloud.is_empty()));
        stepper
            .budget
            .hold(2 * self.clouds.iter().map(|(_, cloud)| cloud.memory()).sum::<usize>())?;
        Ok(true)
    }

    pub fn is_accepting(
        &self,
        stepper: &mut Stepper,
        cache: &mut ShapeEdges,
    ) -> Result<bool, Limit> {
        if self.needs_terms(stepper, cache)? {
            return self.frontier(stepper)?.accepts(stepper);
        }
        for (shape, cloud) in &self.clouds {
            if stepper.shape_finish(*shape)?.is_some_and(|guard| meets(cloud, &guard)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Silent moves are followed term by term.
    fn needs_terms(&self, stepper: &mut Stepper, cache: &mut ShapeEdges) -> Result<bool, Limit> {
        Ok(self.is_lossy
            || (stepper.traits.has_silent_moves && self.has_edge(stepper, cache, On::Silent)?))
    }

    fn has_edge(
        &self,
        stepper: &mut Stepper,
        cache: &mut ShapeEdges,
        on: On,
    ) -> Result<bool, Limit> {
        for (shape, cloud) in &self.clouds {
            if cache.of(stepper, *shape, on)?.iter().any(|edge| meets(cloud, &edge.guard)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn meets(cloud: &Cloud, guard: &Guard) -> bool {
    cloud.weight_within(guard) > 0
}
