//! Deciding several claims side by side, with their results in order and progress on a terminal.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use flowexpr::{Check, Decision, Limit, Progress, Verdict};
use indicatif::{HumanCount, ProgressBar};

use crate::args::Common;

/// Progress is shown after this long, and renewed this often.
const TICK: Duration = Duration::from_millis(400);

/// Calls `report` with the index and the decision of each check, in order.
pub fn decide_all(
    checks: &[&Check],
    common: &Common,
    mut report: impl FnMut(usize, &Decision) -> io::Result<()>,
) -> io::Result<()> {
    let threads = common
        .threads
        .or_else(|| thread::available_parallelism().ok())
        .map_or(1, NonZero::get)
        .min(checks.len());
    let mut next = 0;
    let mut decided = BTreeMap::new();
    let mut undecided: Vec<usize> = (0..checks.len()).collect();
    // Threads share the memory, so a claim that runs out of its share is tried again alone.
    for threads in [threads, 1] {
        if undecided.is_empty() {
            break;
        }
        let (indices, limits) = (std::mem::take(&mut undecided), common.limits_for_one_of(threads));
        side_by_side(
            &indices,
            threads,
            checks,
            |check, progress| check.decide_showing(limits, progress),
            |index, decision| {
                if threads > 1 && matches!(decision.verdict, Verdict::Unknown(Limit::Memory(_))) {
                    undecided.push(index);
                } else {
                    decided.insert(index, decision);
                }
                while let Some(decision) = decided.remove(&next) {
                    report(next, &decision)?;
                    next += 1;
                }
                Ok(())
            },
        )?;
        undecided.sort_unstable();
    }
    Ok(())
}

fn side_by_side(
    indices: &[usize],
    threads: usize,
    checks: &[&Check],
    decide: impl Fn(&Check, &Progress) -> Decision + Sync,
    mut finished: impl FnMut(usize, Decision) -> io::Result<()>,
) -> io::Result<()> {
    let mut running: BTreeMap<usize, Progress> =
        indices.iter().map(|&index| (index, Progress::default())).collect();
    let (jobs, taken) = (running.clone().into_iter().collect::<Vec<_>>(), AtomicUsize::new(0));
    let (spinner, began) = (ProgressBar::new_spinner(), Instant::now());
    let result = thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; threads] {
            let (jobs, taken, decide) = (&jobs, &taken, &decide);
            scope.spawn(move || {
                while let Some((index, progress)) = jobs.get(taken.fetch_add(1, Ordering::Relaxed))
                    && sender.send((*index, decide(checks[*index], progress))).is_ok()
                {
                }
            });
        }
        loop {
            match (receiver.recv_timeout(TICK), running.first_key_value()) {
                (Ok((index, decision)), _) => {
                    running.remove(&index);
                    spinner.suspend(|| finished(index, decision))?;
                }
                (Err(RecvTimeoutError::Timeout), Some((&index, progress))) => {
                    let (seconds, steps) =
                        (began.elapsed().as_secs(), HumanCount(progress.steps()));
                    let claim: String = checks[index].text().chars().take(40).collect();
                    spinner.set_message(format!(
                        "{seconds} s: {claim}: {}, {steps} steps",
                        progress.method()
                    ));
                    spinner.tick();
                }
                (Err(_), _) => return Ok(()),
            }
        }
    });
    spinner.finish_and_clear();
    result
}
