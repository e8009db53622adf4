//! Many traces at once, that share one matcher. Each takes one row for each part of the flow.

use super::engine::Position;
use super::matcher::Matcher;
use super::table::{Row, is_plain};
use crate::base::{Letter, prefetch};

impl Matcher {
    /// Adds a trace at its start. They are numbered from 0.
    pub(crate) fn add_to_crowd(&mut self) {
        let Ok(engine) = &mut self.engine else { return };
        let Position { rows, values, .. } = &mut engine.crowd;
        rows.extend_from_slice(&engine.start_rows[..engine.routing.part_count()]);
        if !values.is_empty() {
            values.resize(rows.len(), Default::default());
        }
    }

    pub(crate) fn clear_crowd(&mut self) {
        self.engine.iter_mut().for_each(|engine| engine.crowd = Position::default());
    }

    pub(crate) fn crowd_memory(&self) -> usize {
        let size = |crowd: &Position| {
            size_of_val(&crowd.rows[..])
                + size_of_val(&crowd.values[..])
                + 1000 * crowd.scattered.len()
        };
        self.engine.as_ref().map_or(0, |engine| size(&engine.crowd))
    }

    #[inline]
    pub(crate) fn prefetch_from_crowd(&self, trace: usize) {
        let Ok(engine) = &self.engine else { return };
        engine
            .crowd
            .rows
            .get(trace.wrapping_mul(engine.routing.part_count()))
            .into_iter()
            .for_each(prefetch);
    }

    /// Takes a step that the table knows. If it is false, nothing has changed.
    #[inline(always)]
    pub(crate) fn step_quickly(&mut self, trace: usize, letter: Letter) -> bool {
        let Ok(engine) = &mut self.engine else { return false };
        let (route, parts) =
            (engine.routing.sole_owners[letter.index()], engine.routing.part_count());
        if route.part as usize == parts {
            return false;
        }
        let at = trace * parts + route.part as usize;
        let cell = (engine.crowd.rows[at] + route.column) as usize;
        let next = match engine.crowd.values.get_mut(at) {
            Some(values) => engine.table.follow(cell, values),
            None => Some(engine.table.cells[cell]).filter(|&next| is_plain(next)),
        };
        next.map(|next| engine.crowd.rows[at] = next).is_some()
    }

    /// Equal only for traces that stand alike; `None` if that takes more than rows to tell.
    pub(crate) fn footing(&self, trace: usize) -> Option<(u64, &[Row])> {
        let engine = self.engine.as_ref().ok()?;
        let rows = &engine.crowd.rows[trace * engine.routing.part_count()..]
            [..engine.routing.part_count()];
        let is_simple =
            |&row: &Row| row != engine.table.blank && !engine.table.about(row).has_counters;
        rows.iter().all(is_simple).then_some((engine.flushes, rows))
    }

    pub(crate) fn is_known_accepted(&self, trace: usize) -> bool {
        let (Ok(engine), Some((_, rows))) = (&self.engine, self.footing(trace)) else {
            return false;
        };
        rows.iter().all(|&row| engine.table.about(row).is_accepting == Some(true))
    }

    /// Runs `body` on the matcher as it stands for one trace, and keeps where that leaves it.
    pub(crate) fn visit<T>(&mut self, trace: usize, body: impl FnOnce(&mut Self) -> T) -> T {
        self.reset();
        self.exchange(trace);
        let result = body(self);
        self.exchange(trace);
        result
    }

    fn exchange(&mut self, trace: usize) {
        let Ok(engine) = &mut self.engine else { return };
        let (crowd, own, parts) =
            (&mut engine.crowd, &mut self.position, engine.routing.part_count());
        if own.rows[..parts].iter().any(|&row| engine.table.about(row).has_counters) {
            crowd.values.resize(crowd.rows.len(), Default::default());
        }
        for (part, at) in (trace * parts..).take(parts).enumerate() {
            std::mem::swap(&mut own.rows[part], &mut crowd.rows[at]);
            crowd
                .values
                .get_mut(at)
                .into_iter()
                .for_each(|values| std::mem::swap(values, &mut own.values[part]));
            if own.rows[part] == engine.table.blank || crowd.rows[at] == engine.table.blank {
                let (theirs, ours) = (crowd.scattered.remove(&at), own.scattered.remove(&part));
                own.scattered.extend(theirs.map(|scatter| (part, scatter)));
                crowd.scattered.extend(ours.map(|scatter| (at, scatter)));
            }
        }
    }
}
