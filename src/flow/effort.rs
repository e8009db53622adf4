//! An allowance of work that several stores and searches draw on in turn.

use super::lower::View;
use super::mentions::alphabet_of;
use super::stepper::Stepper;
use super::term::Term;
use super::tree::Flow;
use crate::base::{Budget, EventSet, Limit, Limits, Progress};

pub(crate) struct Effort {
    pub limits: Limits,
    progress: Progress,
    /// The work that is left, in the units of [`Budget::spend`].
    pub left: u64,
    /// Work that was done past that, which a larger allowance around this one has to pay.
    overdraft: u64,
    pub explored: usize,
    /// No counterexample has this many events or fewer, by the last search that stopped short.
    pub cleared: Option<u64>,
    /// Nor does any have at most this many copies open at once.
    pub cleared_copies: Option<u64>,
    /// What the proofs so far rest on, for a person to read.
    pub reasons: Vec<String>,
}

impl Effort {
    pub fn new(limits: Limits, progress: Progress, work: u64) -> Self {
        Self {
            limits,
            progress,
            left: work,
            overdraft: 0,
            explored: 0,
            cleared: None,
            cleared_copies: None,
            reasons: Vec::new(),
        }
    }

    /// A budget for all the work that is left. Hand it back to [`Self::settle`].
    pub fn budget(&self) -> Budget {
        let mut budget = Budget::new(self.limits);
        budget.set_horizon(Some(self.left));
        budget.progress = Some(self.progress.clone());
        budget
    }

    pub fn settle(&mut self, budget: &Budget) {
        self.left = self.left.saturating_sub(budget.work());
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Limit> {
        const BETWEEN_LOOKS: u64 = 1 << 14;
        let before = self.left;
        self.left = before.checked_sub(work as u64).ok_or(Limit::Unbounded)?;
        if before / BETWEEN_LOOKS == self.left / BETWEEN_LOOKS {
            Ok(())
        } else {
            self.budget().look_at_clock()
        }
    }

    /// Runs `attempt` on at most `work`. Running out of that is `None`.
    pub fn at_most<T>(
        &mut self,
        work: u64,
        attempt: impl FnOnce(&mut Self) -> Result<T, Limit>,
    ) -> Result<Option<T>, Limit> {
        let reserve = self.left.saturating_sub(work);
        self.left -= reserve;
        let result = attempt(self);
        self.left = (self.left + reserve).saturating_sub(std::mem::take(&mut self.overdraft));
        match result {
            Err(Limit::Unbounded) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Runs `body` on a store whose letters serve `flows` and the sets in `also`.
    pub fn with_stepper<T>(
        &mut self,
        flows: &[&Flow],
        also: &[EventSet],
        body: impl FnOnce(&mut Self, &mut Stepper) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        let mut stepper = Stepper::new(alphabet_of(flows, also), self.limits);
        // The tables of a large alphabet miss the cache, so each of its letters costs more.
        let letters = stepper.alphabet.len();
        let setting_up = 20 + letters + 15 * letters.saturating_sub(4000);
        if setting_up as u64 > self.left {
            self.overdraft += setting_up as u64;
        }
        self.spend(setting_up)?;
        stepper.budget = self.budget();
        let result = stepper.budget.look_at_clock().and_then(|()| body(self, &mut stepper));
        self.settle(&stepper.budget);
        self.explored += stepper.explored_eagerly;
        result
    }

    /// The same, with each flow lowered.
    pub fn with_terms<T>(
        &mut self,
        flows: &[&Flow],
        view: View,
        body: impl FnOnce(&mut Self, &mut Stepper, Vec<Term>) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        self.with_stepper(flows, &[], |effort, stepper| {
            let terms = stepper.lower(flows, view)?;
            body(effort, stepper, terms)
        })
    }
}
