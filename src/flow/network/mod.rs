//! A flow as deterministic parts that move together on shared actions.
//!
//! `build` finds the parts, and `minimise` composes them again with what is hidden erased.

mod build;
mod forks;
mod minimise;

use crate::automaton::{Nfa, State};
use crate::base::Event;

/// A step as a person would see it.
#[derive(Clone)]
pub(crate) enum Step {
    Event(Event),
    Silent(String),
}

pub(crate) struct Network {
    /// Each is a DFA whose labels are indices into `actions`.
    pub parts: Vec<Nfa<u32>>,
    pub actions: Vec<Action>,
    pub has_silent_actions: bool,
    /// Whether it makes choices that the flow leaves open, as when two actions show as one step. A
    /// run of it that ends badly then need not do so in the flow.
    pub is_ambiguous: bool,
    /// Forking and joining are steps that the flow lacks, so they can hide a deadlock in a spin.
    pub has_forks: bool,
}

/// It can be taken when all its parts offer it, and moves them all.
pub(crate) struct Action {
    pub step: Step,
    pub parts: Vec<u32>,
}

/// What a network must keep of its flow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Steps,
    /// The words and runs, as events.
    Words,
}

impl Network {
    /// Adds an action that all parts take from their final states, to the only one that stays final.
    pub fn add_ending(&mut self) {
        let action = self.actions.len() as u32;
        self.actions.push(Action {
            step: Step::Silent("end".into()),
            parts: (0..self.parts.len() as u32).collect(),
        });
        for part in &mut self.parts {
            let ended = part.len();
            let endings = part.finals.iter().map(|state| (state as State, action, ended as State));
            let edges: Vec<_> = part.all_edges().chain(endings).collect();
            *part = Nfa::new(ended + 1, part.starts.clone(), [ended].into_iter().collect(), &edges);
        }
    }
}
