//! Threads that work on numbered blocks side by side, and commit them in order.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

/// A turn comes round in microseconds, far sooner than a sleeping thread could be woken.
const SPINS_BEFORE_SLEEP: usize = 20_000;
const STOPPED: u64 = u64::MAX;

pub(crate) struct Pipeline<Shared> {
    next_block: AtomicU64,
    turn: AtomicU64,
    turn_changed: Condvar,
    shared: Mutex<Shared>,
}

impl<Shared: Send> Pipeline<Shared> {
    /// Runs `work` on each of `threads` threads, and returns what they shared.
    pub fn run(shared: Shared, threads: usize, work: impl Fn(&Self) + Sync) -> Shared {
        let pipeline = Self {
            next_block: 0.into(),
            turn: 0.into(),
            turn_changed: Condvar::new(),
            shared: Mutex::new(shared),
        };
        let work = || {
            let _stop = StopOnExit(&pipeline);
            work(&pipeline);
        };
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // With no thread to be had, the others do its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        pipeline.shared.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn claim_block(&self) -> u64 {
        self.next_block.fetch_add(1, Ordering::Relaxed)
    }

    /// Waits for the earlier blocks, and runs `commit`. Once any commit returns false, so does this.
    pub fn commit(&self, block: u64, commit: impl FnOnce(&mut Shared) -> bool) -> bool {
        let must_wait = || self.turn.load(Ordering::Acquire) < block;
        (0..SPINS_BEFORE_SLEEP).take_while(|_| must_wait()).for_each(|_| std::hint::spin_loop());
        let turn = self
            .shared
            .lock()
            .and_then(|shared| self.turn_changed.wait_while(shared, |_| must_wait()));
        let Ok(mut shared) = turn else { return false };
        let goes_on = self.turn.load(Ordering::Acquire) == block && commit(&mut shared);
        self.turn.store(if goes_on { block + 1 } else { STOPPED }, Ordering::Release);
        drop(shared);
        self.turn_changed.notify_all();
        goes_on
    }
}

/// Frees the other threads even if this one panics in a caller's callback.
struct StopOnExit<'a, Shared>(&'a Pipeline<Shared>);

impl<Shared> Drop for StopOnExit<'_, Shared> {
    fn drop(&mut self) {
        let _held = self.0.shared.lock();
        self.0.turn.store(STOPPED, Ordering::Release);
        self.0.turn_changed.notify_all();
    }
}
