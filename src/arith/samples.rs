//! States that are known to be reachable, each with the way to it.

use super::linear::Point;
use super::system::{Graph, Location, START, Stretch, System, TransitionId};
use crate::base::{Limit, OrderedMap};

pub(super) type Sample = usize;

/// From an earlier sample, by some transitions taken a number of times.
type Arrival = (Sample, Vec<TransitionId>, i128);

static NOWHERE: Point = Point::new();

pub(super) struct Samples {
    states: OrderedMap<(Location, Point), Option<Arrival>>,
    by_location: Vec<Vec<Sample>>,
}

impl Samples {
    /// With one state, which is sample 0.
    pub fn rooted_at(location: Location, point: Point) -> Self {
        let mut samples = Self { states: OrderedMap::default(), by_location: Vec::new() };
        samples.add(location, point, None);
        samples
    }

    pub fn new() -> Self {
        Self::rooted_at(START, Point::new())
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn state(&self, sample: Sample) -> (Location, &Point) {
        self.states
            .get_index(sample)
            .map_or((START, &NOWHERE), |((location, point), _)| (*location, point))
    }

    pub fn at(&self, location: Location) -> impl Iterator<Item = (Sample, &Point)> {
        let samples = self.by_location.get(location).into_iter().flatten();
        samples.map(|&sample| (sample, self.state(sample).1))
    }

    pub fn add(&mut self, location: Location, point: Point, way: Option<Arrival>) -> Sample {
        let next = self.states.len();
        let entry = self.states.entry((location, point));
        let sample = entry.index();
        if sample == next {
            entry.or_insert(way);
            self.by_location.resize(self.by_location.len().max(location + 1), Vec::new());
            self.by_location[location].push(sample);
        }
        sample
    }

    pub fn way_to(&self, sample: Sample) -> Vec<Stretch> {
        let arrival = |sample: Sample| Some((self.states[sample].as_ref()?, self.state(sample).1));
        let backwards =
            std::iter::successors(arrival(sample), |((earlier, ..), _)| arrival(*earlier));
        let mut way: Vec<Stretch> = backwards
            .map(|((_, transitions, times), end)| Stretch {
                transitions: transitions.clone(),
                times: *times,
                end: end.clone(),
            })
            .collect();
        way.reverse();
        way
    }

    /// Searches breadth first from the samples numbered `from` or more, until it has added `most`
    /// or meets one that `is_wanted`.
    pub fn spread(
        &mut self,
        (from, most): (Sample, usize),
        graph: &mut Graph,
        system: &mut dyn System,
        mut is_wanted: impl FnMut(Location, &Point) -> Result<bool, Limit>,
    ) -> Result<Option<Sample>, Limit> {
        let (mut next, enough) = (from, self.len() + most);
        while next < self.len() {
            let (location, point) = self.state(next);
            if is_wanted(location, point)? {
                return Ok(Some(next));
            }
            if self.len() < enough {
                let point = point.clone();
                graph.expand(location, system)?;
                for (id, transition) in graph.leaving(location) {
                    system.budget().spend(1 + point.len() / 8)?;
                    if let Some(chosen) = transition.aim(&point, &[], system.budget())? {
                        self.add(
                            transition.target,
                            transition.after(&chosen)?,
                            Some((next, vec![id], 1)),
                        );
                    }
                }
                system.budget().hold(self.len() * (200 + 16 * point.len()))?;
            }
            next += 1;
        }
        Ok(None)
    }
}
