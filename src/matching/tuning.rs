//! The thresholds that choose among ways to match. They change speed, and never a verdict.

use crate::flow::{Opening, Stepper};

#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// A few parts with at most this many states between them run faster as one DFA.
    pub most_joined_states: usize,
    /// See [`Stepper::eagerness`].
    pub eagerness: u64,
    /// Small counts stay in the states, where they cost nothing.
    pub first_opening: Opening,
    /// Once the states of the table have this many shapes, all counts become counters.
    pub most_shapes_before_opening: usize,
    /// So do those of a closure in a state that would have more terms than this, if they are few.
    pub most_plain_terms: usize,
    /// Counter values that spread over more line segments than this are kept as a polytope.
    pub most_segments: usize,
    /// How far the cache may grow between flushes, in bytes; 0 flushes it at every miss.
    pub cache_size: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            most_joined_states: 500,
            eagerness: Stepper::EAGERNESS,
            first_opening: Opening::Above(32),
            most_shapes_before_opening: 200_000,
            most_plain_terms: 100,
            most_segments: 8,
            cache_size: 128 << 20,
        }
    }
}
