//! Both ways to repair, against trying every word.

use quickcheck::TestResult;

use super::{Edit, Repairer};
use crate::reference::expr::{Expr, spec};
use crate::reference::sets::Meaning;
use crate::reference::{EVENTS, all_words, check_property};
use crate::{Event, Limits, Spec};

/// The insertions and deletions between two words.
fn distance(from: &[char], to: &[char]) -> usize {
    match (from, to) {
        ([a, from @ ..], [b, to @ ..]) if a == b => distance(from, to),
        ([_, rest @ ..], [_, others @ ..]) => 1 + distance(rest, to).min(distance(from, others)),
        _ => from.len() + to.len(),
    }
}

#[test]
fn a_repair_gives_a_word_and_no_word_is_nearer() {
    fn property(expr: Expr, rolls: Vec<u8>) -> TestResult {
        let (flow, meaning) =
            (Spec::parse(&spec(&[&expr], "")).unwrap().flow("A").unwrap(), Meaning::of(&expr, 5));
        let trace: Vec<char> =
            rolls.iter().take(5).map(|&roll| EVENTS[usize::from(roll) % 7 / 2]).collect();
        let words =
            all_words(&EVENTS, 4).into_iter().filter(|word| meaning.is_word(word) == Some(true));
        let Some(nearest) = words.map(|word| distance(&trace, &word)).min() else {
            return TestResult::discard();
        };
        let events: Vec<Event> = trace.iter().map(|event| event.to_string().into()).collect();
        let either = Repairer::new(&flow, Limits::default().memory(4 << 20));
        let mut costs = Vec::new();
        for mut repairer in [Repairer { table: None, ..either.clone() }, either] {
            let Ok(repair) = repairer.repair(&events) else { return TestResult::discard() };
            let repair = repair.unwrap();
            let side = |is_old: bool| {
                let kept = repair.edits.iter().filter_map(move |edit| match edit {
                    Edit::Keep(event) => Some(event.clone()),
                    Edit::Delete(event) => is_old.then(|| event.clone()),
                    Edit::Insert(event) => (!is_old).then(|| event.clone()),
                });
                kept.collect::<Vec<_>>()
            };
            assert_eq!(side(true), events);
            assert!(flow.check_word(side(false)).is_accepted(), "{expr:?}: {repair}");
            assert!(repair.cost <= nearest as u64, "{expr:?}: {repair}");
            costs.push(repair.cost);
        }
        TestResult::from_bool(costs[0] == costs[1])
    }
    check_property(600, 9, property as fn(Expr, Vec<u8>) -> TestResult);
}
