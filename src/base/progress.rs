//! A window on work in progress, for another thread to look through.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// What a claim's prover is doing. Clones look at the same work.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    method: Mutex<&'static str>,
    steps: AtomicU64,
}

impl Progress {
    /// The name of the method that is being tried.
    pub fn method(&self) -> &'static str {
        *self.0.method.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// About how many moves have been worked out so far, or how many bytes of an input read.
    pub fn steps(&self) -> u64 {
        self.0.steps.load(Ordering::Relaxed)
    }

    pub(crate) fn begin(&self, method: &'static str) {
        *self.0.method.lock().unwrap_or_else(PoisonError::into_inner) = method;
    }

    pub(crate) fn advance(&self, steps: u64) {
        self.0.steps.fetch_add(steps, Ordering::Relaxed);
    }
}
