//! Limits on time and memory, and the account that a search keeps against them.

use std::fmt;
use std::time::{Duration, Instant};

use super::Progress;

/// How much one claim or one trace may cost.
///
/// ```
/// # use std::time::Duration;
/// let limits = flowexpr::Limits::default().timeout(Duration::from_secs(5)).memory(256 << 20);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(crate) timeout: Option<Duration>,
    pub(crate) memory: usize,
    /// When the clock started, if several searches share it.
    started: Option<Instant>,
}

impl Limits {
    const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
    /// States have 32-bit ids, which more memory than this could exhaust.
    const MOST_MEMORY: u64 = 64 << 30;

    /// The wall time for each claim or trace.
    ///
    /// Without it a claim gets 60 seconds. A trace gets 60 seconds for each batch of events, so
    /// that a long stream never times out while it makes progress.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// With one clock for all that is done from now on.
    pub(crate) fn starting_now(self) -> Self {
        Self {
            started: Some(Instant::now()),
            ..self.timeout(self.timeout.unwrap_or(Self::DEFAULT_TIMEOUT))
        }
    }

    /// The bytes that states and caches may take: 2 GiB by default, and 64 GiB at most.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes.min(Self::MOST_MEMORY).try_into().unwrap_or(usize::MAX), ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: None, memory: 2 << 30, started: None }
    }
}

/// Why an answer is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// This much time ran out.
    Time(Duration),
    /// This many bytes were not enough.
    Memory(usize),
    /// A closure or a `count` gave the search infinitely many states, and it gave up.
    Unbounded,
    /// A trace has more events than 64 bits can count.
    Length,
    /// The arithmetic of a proof needed more than 128 bits, or endless case splits.
    Overflow,
    /// The automaton of a formula has too many states or letters to list.
    Observer,
    /// A formula and a flow have more than 62 eventualities and concurrent `^ω` between them.
    Conditions,
    /// A flow was built with `^ω` under an operator that cannot take it.
    Cyclic,
    /// A witness did not replay, or an invariant did not pass its check. That is a bug, and no verdict rests on it.
    Replay,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "reached the time limit of {} s", time.as_secs_f64()),
            Self::Memory(bytes) => {
                write!(f, "reached the memory limit of {} MiB", bytes.div_ceil(1 << 20))
            }
            Self::Unbounded => f.write_str("the states to search have no bound"),
            Self::Length => f.write_str("the trace has more than 2^64 events"),
            Self::Overflow => f.write_str("the arithmetic grew too large"),
            Self::Observer => f.write_str("the automaton of the formula is too large to list"),
            Self::Conditions => {
                f.write_str("there are more than 62 eventualities and concurrent `^ω`")
            }
            Self::Cyclic => f.write_str("`^ω` stands under an operator that cannot take it"),
            Self::Replay => f.write_str(
                "a witness or an invariant failed its check, which is a bug in flowexpr",
            ),
        }
    }
}

impl std::error::Error for Limit {}

/// What is left of the [`Limits`].
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    limits: Limits,
    /// Set at the first look at the clock, so that cheap work never reads it.
    started: Option<Instant>,
    work: u64,
    next_look: u64,
    /// The work after which a search of an infinite space gives up.
    horizon: u64,
    /// Silent steps alone might lead to infinitely many states.
    pub has_endless_silence: bool,
    /// How many searches like this one hold memory at once.
    holdings: usize,
    pub progress: Option<Progress>,
}

impl Budget {
    const WORK_BETWEEN_LOOKS: u64 = 2048;

    pub fn new(limits: Limits) -> Self {
        let next_look = Self::WORK_BETWEEN_LOOKS;
        Self {
            limits,
            started: limits.started,
            work: 0,
            next_look,
            horizon: u64::MAX,
            has_endless_silence: false,
            holdings: 1,
            progress: None,
        }
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Allows `work` more units before [`Limit::Unbounded`]; `None` allows any amount.
    pub fn set_horizon(&mut self, work: Option<u64>) {
        self.horizon = work.map_or(u64::MAX, |work| self.work.saturating_add(work));
    }

    /// Allows at most `work` more units, until [`Self::restore`] is given what this returns.
    pub fn narrow(&mut self, work: u64) -> u64 {
        let narrowed = self.horizon.min(self.work.saturating_add(work));
        std::mem::replace(&mut self.horizon, narrowed)
    }

    pub fn restore(&mut self, horizon: u64) {
        self.horizon = horizon;
    }

    /// Half the work and half the memory, for one of two searches that run side by side.
    pub fn halved(self) -> Self {
        Self { horizon: self.horizon / 2, holdings: 2 * self.holdings, ..self }
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    pub fn left(&self) -> u64 {
        self.horizon.saturating_sub(self.work)
    }

    pub fn is_past_horizon(&self) -> bool {
        self.work > self.horizon
    }

    /// Records work; a unit is about one move made or looked up.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Limit> {
        self.work += work as u64;
        if self.work < self.next_look { Ok(()) } else { self.look_at_clock() }
    }

    pub fn look_at_clock(&mut self) -> Result<(), Limit> {
        let timeout = self.limits.timeout.unwrap_or(Limits::DEFAULT_TIMEOUT);
        if self.started.get_or_insert_with(Instant::now).elapsed() > timeout {
            return Err(Limit::Time(timeout));
        }
        if self.is_past_horizon() {
            return Err(Limit::Unbounded);
        }
        if let Some(progress) = &self.progress {
            progress.advance((self.work + Self::WORK_BETWEEN_LOOKS).saturating_sub(self.next_look));
        }
        self.next_look = self.work + Self::WORK_BETWEEN_LOOKS;
        Ok(())
    }

    /// Checks that `bytes` of data fit. They count for half as much again, since a table that
    /// grows holds its old and its new storage at once.
    pub fn hold(&self, bytes: usize) -> Result<(), Limit> {
        let limit = self.limits.memory;
        if bytes.saturating_add(bytes / 2).saturating_mul(self.holdings) > limit {
            Err(Limit::Memory(limit))
        } else {
            Ok(())
        }
    }
}
