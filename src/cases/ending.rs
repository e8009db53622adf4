//! The end of a log: each case is judged, repaired if it fails, counted and reported.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::open::{OpenCases, Stop};
use super::results::{Deviation, Variant, fitness};
use super::variants::{Trace, Variants};
use crate::base::{Event, Limit, Limits, Map, OrderedMap, OrderedSet};
use crate::matching::{Outcome, Standing};
use crate::repair::{Repair, Repairer};

/// The length of a trace, and its repair or why it has none.
type Repaired = (u64, Result<Arc<Repair>, String>);

impl OpenCases<'_> {
    pub fn finish(&mut self, repairer: Option<&Repairer>, threads: usize) {
        let was_reported: Vec<bool> =
            self.cases.states().map(|state| self.is_prompt && state.stop > 0).collect();
        self.is_prompt = false;
        self.judge_ends();
        let failing =
            self.cases.states().filter(|state| !self.passes(state.stop)).map(|state| state.trace);
        let repairs = repairer.zip(self.variants.as_ref()).map(|(repairer, variants)| {
            let traces: OrderedSet<Trace> = [0].into_iter().chain(failing).collect();
            repair_all(&traces, variants, repairer, self.matcher.limits(), threads)
        });
        self.count();
        for (case, was_reported) in was_reported.into_iter().enumerate() {
            let is_wanted = self
                .options
                .most_failures
                .is_none_or(|most| self.reported < most && !self.passes(self.cases[case].stop));
            let repaired = repairs.as_ref().map(|repairs| self.account_for_repair(case, repairs));
            if is_wanted && !was_reported {
                let mut case = self.case(case);
                (case.cost, case.fitness, case.repair) = repaired.unwrap_or_default();
                self.send(case);
            }
        }
    }

    fn judge_ends(&mut self) {
        for case in 0..self.cases.len() {
            if self.cases[case].stop > 0 || self.matcher.is_known_accepted(case) {
                continue;
            }
            match self.matcher.visit(case, |matcher| {
                matcher.standing().for_prefix(self.options.allows_incomplete)
            }) {
                Standing::Accepted => {}
                standing => self.stop(case, standing, None),
            }
        }
    }

    fn stop_of(&self, stop: u32) -> Option<&Stop> {
        self.stops.get((stop as usize).checked_sub(1)?)
    }

    fn passes(&self, stop: u32) -> bool {
        self.stop_of(stop).is_none_or(|stop| {
            self.options.allows_incomplete && matches!(stop.outcome, Outcome::Incomplete { .. })
        })
    }

    /// Adds the cases to the tally, the deviations and the variants.
    fn count(&mut self) {
        let (mut by_stop, mut by_trace) =
            (vec![(0, 0); self.stops.len() + 1], OrderedMap::default());
        for (case, state) in self.cases.states().enumerate() {
            let (count, first) = &mut by_stop[state.stop as usize];
            (*count, *first) = (*count + 1, if *count == 0 { case } else { *first });
            if self.options.keeps_variants {
                by_trace.entry(state.trace).or_insert((0, case)).0 += 1;
            }
        }
        let kind =
            |deviation: &Deviation| (deviation.event.clone(), deviation.expected.to_string());
        let mut deviations: OrderedMap<_, _> =
            self.summary.deviations.drain(..).map(|each| (kind(&each), each)).collect();
        for (stop, (count, first)) in (0..).zip(by_stop) {
            let outcome = self.stop_of(stop).map_or(Outcome::Accepted, |stop| stop.outcome.clone());
            *self.summary.tally.of(&outcome) += count;
            if let (
                Outcome::Rejected { expected, .. } | Outcome::Incomplete { expected, .. },
                false,
            ) = (outcome, self.passes(stop))
            {
                let new = Deviation {
                    event: self.stop_of(stop).and_then(|stop| stop.event.clone()),
                    expected,
                    cases: Default::default(),
                };
                let key = || self.cases.name(first, self.name);
                deviations.entry(kind(&new)).or_insert(new).cases.note(
                    count,
                    self.name,
                    self.cases[first].line,
                    key,
                );
            }
        }
        self.summary.deviations = deviations.into_values().collect();
        self.summary.deviations.sort_by_key(|deviation| std::cmp::Reverse(deviation.cases.count));
        for (trace, (cases, first)) in by_trace {
            let outcome = self.case(first).outcome;
            self.summary.variants.extend(self.variants.as_ref().map(|all| Variant {
                word: all.word(trace),
                cases,
                outcome,
            }));
        }
    }

    /// The cost, the fitness and the repair of a case. Trace 0 is the empty one.
    fn account_for_repair(
        &mut self,
        case: usize,
        repairs: &Map<Trace, Repaired>,
    ) -> (Option<u64>, Option<f64>, Option<Arc<Repair>>) {
        let state = self.cases[case];
        let (length, repair) = match repairs.get(&state.trace).filter(|_| !self.passes(state.stop))
        {
            None => (state.taken, None),
            Some((length, Ok(repair))) => (*length, Some(repair.clone())),
            Some((_, Err(reason))) => {
                self.summary.unrepaired.note(1, self.name, state.line, || reason.clone());
                return Default::default();
            }
        };
        let cost = repair.as_ref().map_or(0, |repair| repair.cost);
        let worst =
            repairs[&0].1.as_ref().ok().map(|shortest| length.saturating_add(shortest.cost));
        self.summary.cost += cost;
        self.summary.worst_cost =
            worst.map(|worst| worst.saturating_add(self.summary.worst_cost.unwrap_or(0)));
        (Some(cost), worst.map(|worst| fitness(cost, worst)).or((cost == 0).then_some(1.)), repair)
    }
}

fn repair_all(
    traces: &OrderedSet<Trace>,
    variants: &Variants,
    repairer: &Repairer,
    limits: Limits,
    threads: usize,
) -> Map<Trace, Repaired> {
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut repairer, mut done) = (repairer.clone(), Vec::new());
        while let Some(&trace) = traces.get_index(next.fetch_add(1, Ordering::Relaxed)) {
            let word = variants.word(trace);
            let repair = match word.len() > (limits.memory / 256) as u64 {
                true => Err(Limit::Memory(limits.memory)),
                false => repairer.repair(&word.events().cloned().collect::<Vec<Event>>()),
            };
            let repair = repair.map_err(|limit| limit.to_string());
            done.push((
                trace,
                (
                    word.len(),
                    repair.and_then(|repair| {
                        repair.map(Arc::new).ok_or("the flow has no word".into())
                    }),
                ),
            ));
        }
        done
    };
    std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(traces.len()))
            .flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, work))
            .collect();
        let own = work();
        let theirs = helpers.into_iter().flat_map(|helper| {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        own.into_iter().chain(theirs).collect()
    })
}
