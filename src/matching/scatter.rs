//! Matching when one shape has many possible counter values at once.

use std::sync::Arc;

use smallvec::SmallVec;

use super::concrete::Frontier;
use crate::automaton::On;
use crate::base::{Letter, Limit, Map, OrderedMap};
use crate::counter::{Cloud, Edge, Guard, MOST_PIECES, Slide, Solid, Swept, Values, apply};
use crate::flow::{Opening, Stepper, Term};

/// Every count is a counter here, so that the small values join the lines of the large.
const OPENING: Opening = Opening::Above(0);

/// With more, joining the pieces of a polytope costs more than listing its points.
pub(super) const MOST_SOLID_COUNTERS: usize = 12;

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
    clouds: Vec<(Term, Cloud)>,
    solids: Vec<(Term, Solid)>,
    /// A cloud of more segments than this becomes a solid. It rises for good if a solid fails.
    most_segments: usize,
    pub is_lossy: bool,
}

impl Scatter {
    pub fn new(
        stepper: &mut Stepper,
        frontier: Frontier,
        most_segments: usize,
    ) -> Result<Self, Limit> {
        let mut clouds: OrderedMap<Term, Cloud> = OrderedMap::default();
        for term in frontier.terms {
            let (shape, counts) = stepper.split(term, OPENING)?;
            clouds.entry(shape).or_default().insert(&apply(&counts, &[]));
        }
        let clouds = clouds.into_iter().collect();
        Ok(Self { clouds, solids: Vec::new(), most_segments, is_lossy: frontier.is_lossy })
    }

    pub fn shapes(&mut self) -> impl Iterator<Item = &mut Term> {
        let of_clouds = self.clouds.iter_mut().map(|(shape, _)| shape);
        of_clouds.chain(self.solids.iter_mut().map(|(shape, _)| shape))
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
        let points = self.clouds.iter().map(|(shape, cloud)| Some((*shape, cloud.only_point()?)));
        self.solids.is_empty().then(|| points.collect())?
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
                *self = Self::new(stepper, next, self.most_segments)?;
            }
            return Ok(is_allowed);
        }
        if !self.has_edge(stepper, cache, On::Event(letter))? {
            return Ok(false);
        }
        let mut next: OrderedMap<Term, Cloud> = OrderedMap::default();
        self.condense(stepper, cache)?;
        self.step_solids(stepper, cache, letter, &mut next)?;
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
        let in_clouds: usize = self.clouds.iter().map(|(_, cloud)| cloud.memory()).sum();
        let in_solids: usize = self.solids.iter().map(|(_, solid)| solid.memory()).sum();
        stepper.budget.hold(2 * in_clouds + in_solids)?;
        Ok(true)
    }

    /// Turns a cloud that has spread over many segments into a solid.
    fn condense(&mut self, stepper: &mut Stepper, cache: &mut ShapeEdges) -> Result<(), Limit> {
        // These look at terms one by one.
        if stepper.traits.has_silent_moves || stepper.traits.has_late_trim {
            return Ok(());
        }
        let is_spread = |(_, cloud): &(Term, Cloud)| cloud.segment_count() > self.most_segments;
        let Some(at) = self.clouds.iter().position(is_spread) else { return Ok(()) };
        let (shape, cloud) = &self.clouds[at];
        let points: Vec<Values> = cloud.points().take(MOST_PIECES + 1).collect();
        let mut choices = Vec::new();
        for letter in stepper.alphabet.clone().letters() {
            let edges = cache.of(stepper, *shape, On::Event(letter))?;
            choices.push(Moves::of(&edges, *shape, points[0].len()).slides);
        }
        // Only a choice among slides fills the gaps between the points.
        if points.len() > MOST_PIECES
            || points[0].len() > MOST_SOLID_COUNTERS
            || choices.iter().all(|slides| slides.len() < 2)
        {
            self.most_segments = usize::MAX;
        } else {
            self.solids.push((*shape, Solid::new(&points, &choices)?));
            self.clouds.remove(at);
        }
        Ok(())
    }

    /// A solid that cannot take the step goes back among the clouds, to take it there.
    fn step_solids(
        &mut self,
        stepper: &mut Stepper,
        cache: &mut ShapeEdges,
        letter: Letter,
        next: &mut OrderedMap<Term, Cloud>,
    ) -> Result<(), Limit> {
        for (shape, mut solid) in std::mem::take(&mut self.solids) {
            let edges = cache.of(stepper, shape, On::Event(letter))?;
            let Moves { target, slides, exits } = Moves::of(&edges, shape, solid.counters());
            let budget = &mut stepper.budget;
            let mut is_listed = true;
            for edge in exits {
                let points = solid.points(&edge.guard, MOST_PIECES, budget)?;
                is_listed &= points.len() <= MOST_PIECES;
                for point in points {
                    next.entry(edge.target).or_default().insert(&apply(&edge.update, &point));
                }
            }
            match if is_listed { solid.sweep(&slides, budget)? } else { Swept::Refused } {
                Swept::Moved => self.solids.push((target, solid)),
                Swept::Empty => {}
                Swept::Refused => {
                    let mut cloud = Cloud::default();
                    let points = solid.points(&Guard::default(), usize::MAX, budget)?;
                    points.iter().for_each(|point| cloud.insert(point));
                    self.clouds.push((shape, cloud));
                    self.most_segments = usize::MAX;
                }
            }
        }
        Ok(())
    }

    pub fn is_accepting(
        &self,
        stepper: &mut Stepper,
        cache: &mut ShapeEdges,
    ) -> Result<bool, Limit> {
        if self.needs_terms(stepper, cache)? {
            return self.frontier(stepper)?.accepts(stepper);
        }
        self.meets(stepper, |stepper, shape| Ok(stepper.shape_finish(shape)?.into_iter().collect()))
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
        self.meets(stepper, |stepper, shape| {
            Ok(cache.of(stepper, shape, on)?.iter().map(|edge| edge.guard.clone()).collect())
        })
    }

    /// Whether some point passes one of the guards of its shape.
    fn meets(
        &self,
        stepper: &mut Stepper,
        mut guards_of: impl FnMut(&mut Stepper, Term) -> Result<SmallVec<[Guard; 4]>, Limit>,
    ) -> Result<bool, Limit> {
        for (shape, cloud) in &self.clouds {
            if guards_of(stepper, *shape)?.iter().any(|guard| cloud.weight_within(guard) > 0) {
                return Ok(true);
            }
        }
        for (shape, solid) in &self.solids {
            if solid.point_passing(&guards_of(stepper, *shape)?, &mut stepper.budget)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The edges of a shape on one letter, as a solid takes them.
struct Moves<'a> {
    target: Term,
    /// The edges to `target` that keep every counter.
    slides: Vec<Slide>,
    exits: Vec<&'a Edge<Term>>,
}

impl<'a> Moves<'a> {
    fn of(edges: &'a [Edge<Term>], shape: Term, counters: usize) -> Self {
        let mut moves = Self { target: shape, slides: Vec::new(), exits: Vec::new() };
        let (loops, others): (Vec<_>, Vec<_>) = edges.iter().partition(|edge| edge.target == shape);
        for edge in loops.into_iter().chain(others) {
            match Slide::new(&edge.guard, &edge.update, counters) {
                Some(slide) if moves.slides.is_empty() || edge.target == moves.target => {
                    moves.target = edge.target;
                    moves.slides.push(slide);
                }
                _ => moves.exits.push(edge),
            }
        }
        moves
    }
}
