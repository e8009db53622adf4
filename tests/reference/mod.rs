//! What flows mean, written as plainly as can be and with none of the library's code.
//!
//! `sets` follows the set definitions up to a length. `automata` follows the textbook
//! constructions, and is exact for every flow with no closure.

// Each test crate uses its own share.
#![allow(dead_code)]

pub mod automata;
pub mod expr;
pub mod generate;
pub mod pairs;
pub mod sets;

use quickcheck::{Gen, QuickCheck, Testable};

/// The events of test traces. No expression names `z`.
pub const EVENTS: [char; 4] = ['a', 'b', 'c', 'z'];

/// One move of a system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Event(char),
    Hidden(char),
    /// Not yet held to the rules.
    Open(Act, char),
    /// Held to the rules already, by the scope of an operand.
    Closed(Act, char),
}

/// A step, with the positions of the operands that took it if it is silent.
pub type Taken = (Step, Vec<usize>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Act {
    Lock,
    Unlock,
    Signal,
    Wait,
}

impl Step {
    pub fn event(self) -> Option<char> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    pub fn closed(self) -> Self {
        if let Self::Open(act, name) = self { Self::Closed(act, name) } else { self }
    }

    /// The locks that are held and semaphores that are up after this step, if the rules allow it.
    pub fn obeying(
        self,
        raised: &std::collections::BTreeSet<char>,
    ) -> Option<std::collections::BTreeSet<char>> {
        let mut raised = raised.clone();
        let is_allowed = match self {
            Self::Open(Act::Lock, name) => raised.insert(name),
            Self::Open(Act::Unlock | Act::Wait, name) => raised.remove(&name),
            Self::Open(Act::Signal, name) => {
                raised.insert(name);
                true
            }
            _ => true,
        };
        is_allowed.then_some(raised)
    }
}

/// Every word over `events` with at most `longest` of them, shortest first.
pub fn all_words(events: &[char], longest: usize) -> Vec<Vec<char>> {
    let mut words = vec![vec![]];
    let mut next = 0;
    while words[next].len() < longest {
        for &event in events {
            words.push([&words[next][..], &[event]].concat());
        }
        next += 1;
    }
    words
}

/// `FLOWEXPR_SEED` picks other cases, and `FLOWEXPR_EFFORT` multiplies them.
fn seeded(cases: u64, size: usize) -> (u64, Gen) {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    (
        cases * setting("FLOWEXPR_EFFORT", 1),
        Gen::from_size_and_seed(size, setting("FLOWEXPR_SEED", 1978)),
    )
}

/// Runs a seeded test that makes its own case.
pub fn each_case(cases: u64, mut test: impl FnMut(&mut Gen)) {
    let (cases, mut generator) = seeded(cases, 10);
    (0..cases).for_each(|_| test(&mut generator));
}

/// Runs a seeded property.
pub fn check_property(cases: u64, size: usize, property: impl Testable) {
    let (cases, generator) = seeded(cases, size);
    QuickCheck::new()
        .rng(generator)
        .tests(cases)
        .min_tests_passed(cases)
        .max_tests(20 * cases)
        .quickcheck(property);
}
