//! Taking a block of events many times in one step, where it only loops and counts.

use super::engine::{Engine, Position};
use super::table::{Case, Effect};
use crate::automaton::Label;
use crate::base::{Letter, Limit, Map};
use crate::counter::{Count, Edge, apply};

/// The most events in a loop. What they add to a counter must fit in its offset.
const LONGEST_LOOP: usize = 120;

impl Engine {
    /// Takes `block` as many times as it loops here, up to `most`. Returns how many.
    pub fn jump(
        &mut self,
        position: &mut Position,
        block: &[Letter],
        most: u64,
    ) -> Result<u64, Limit> {
        let (mut after, mut ways) = (position.clone(), Map::default());
        for period in 1..=(LONGEST_LOOP / block.len().max(1)) as u64 {
            if !self.trace_round(&mut after, block, &mut ways)? {
                break;
            }
            if ways.keys().any(|&part| after.rows[part] != position.rows[part]) {
                continue;
            }
            let each = ways.iter().map(|(&part, way)| repeats(way, &position.values[part]));
            let loops = each.fold(most / period, u64::min);
            for (part, way) in ways {
                for (value, count) in position.values[part].iter_mut().zip(&way.update) {
                    *value = (i128::from(*value) + step_of(*count) * i128::from(loops)) as u64;
                }
            }
            return Ok(loops * period);
        }
        Ok(0)
    }

    /// Takes `block` once, and adds its guards and updates to the way of each part that moves.
    fn trace_round(
        &mut self,
        position: &mut Position,
        block: &[Letter],
        ways: &mut Map<usize, Edge<()>>,
    ) -> Result<bool, Limit> {
        for &letter in block {
            let owners = self.routing.owners(letter).clone();
            for &route in &owners {
                let part = route.part as usize;
                let Case { guard, effect: Effect::Go(row, update) } =
                    self.case(position, route, letter)?
                else {
                    return Ok(false);
                };
                (position.rows[part], position.values[part]) =
                    (row, apply(&update, &position.values[part]));
                let edge = Edge { label: Label::Event(letter), guard, update, target: () };
                let longer = ways.get(&part).map_or(Some(edge.clone()), |way| way.then(edge));
                let Some(way) = longer else { return Ok(false) };
                ways.insert(part, way);
            }
            if owners.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// How many times in a row a way back to its own state can be taken, with the same effect each time.
fn repeats(Edge { guard, update, .. }: &Edge<()>, values: &[u64]) -> u64 {
    let stays_in_place = |(own, count): (usize, &Count)| match *count {
        Count::Number(number) => number == values[own],
        Count::Counter { index, .. } => index as usize == own,
    };
    if !update.iter().enumerate().all(stays_in_place) || !guard.holds(values) {
        return 0;
    }
    let each = guard.tests().iter().map(|test| {
        let (value, step) = (values[test.counter as usize], step_of(update[test.counter as usize]));
        let room = if step < 0 { value - test.low } else { test.high - value };
        room.checked_div(step.unsigned_abs() as u64).map_or(u64::MAX, |more| more.saturating_add(1))
    });
    each.min().unwrap_or(u64::MAX)
}

fn step_of(count: Count) -> i128 {
    if let Count::Counter { offset, .. } = count { offset.into() } else { 0 }
}
