//! What a formula asks of this step, and what it then leaves owing to the next.

use smallvec::{SmallVec, smallvec};

use super::predicates::{Predicate, Predicates};
use super::runtime::gate::{Gate, Window, Wire};
use crate::base::{Budget, Limit, Map, descend};

/// A future operator that the next step takes up, with what is left of its window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Debt {
    pub wire: Wire,
    pub near: i64,
    pub far: i64,
}

/// Sorted.
pub(super) type Debts = SmallVec<[Debt; 3]>;

/// Ways to make a wire true: what each needs of this step, and the debts that it leaves.
pub(super) type Ways = Vec<(Predicate, Debts)>;

pub(super) fn window_of(wire: Wire, gates: &[Gate]) -> Option<Window> {
    match gates[wire.gate()] {
        Gate::Within(_, _, window) => Some(window),
        _ => None,
    }
}

pub(super) fn nearer((near, far): (i64, i64), by: i64) -> (i64, i64) {
    ((near - by).max(0), if far == Window::ENDLESS { far } else { far - by })
}

impl Debt {
    /// That a wire be true in this step.
    pub fn new(wire: Wire, gates: &[Gate]) -> Self {
        let Window { near, far, .. } = window_of(wire, gates).unwrap_or(Window::steps(0, 0));
        Self { wire, near, far }
    }

    /// One step and so many nanoseconds later.
    pub fn aged(self, elapsed: i64, gates: &[Gate]) -> Self {
        let by = window_of(self.wire, gates)
            .map_or(0, |window| if window.is_timed { elapsed } else { 1 });
        let (near, far) = nearer((self.near, self.far), by);
        Self { near, far, ..self }
    }

    /// If a step that leaves this debt has put off what must come some day, which condition is unmet.
    /// A window of time has two, since time may stop before it opens or while it is open.
    pub fn puts_off(self, elapsed: i64, gates: &[Gate]) -> Option<(Wire, bool)> {
        let is_put_off = window_of(self.wire, gates).is_none_or(|window| {
            (self.near == 0 && self.far == Window::ENDLESS) || (window.is_timed && elapsed == 0)
        });
        (is_put_off && !self.wire.is_negated()).then_some((self.wire, self.near == 0))
    }
}

fn only_if(predicate: Predicate) -> Ways {
    Vec::from_iter((predicate != Predicate::FALSE).then(|| (predicate, Debts::new())))
}

pub(super) struct Expansion<'a> {
    gates: &'a [Gate],
    /// For each gate that does not look ahead, where it is true.
    settled: &'a [Option<Predicate>],
    pub predicates: &'a mut Predicates,
    pub budget: &'a mut Budget,
    known: Map<Debt, Ways>,
}

impl<'a> Expansion<'a> {
    pub fn new(
        gates: &'a [Gate],
        settled: &'a [Option<Predicate>],
        predicates: &'a mut Predicates,
        budget: &'a mut Budget,
    ) -> Self {
        Self { gates, settled, predicates, budget, known: Map::default() }
    }

    /// The ways to pay all of `debts`.
    pub fn all(&mut self, debts: impl IntoIterator<Item = Debt>) -> Result<Ways, Limit> {
        debts.into_iter().try_fold(only_if(Predicate::TRUE), |ways, debt| {
            self.ways(debt).and_then(|own| self.both(&ways, &own))
        })
    }

    fn now(&mut self, wire: Wire) -> Result<Ways, Limit> {
        descend(|| self.ways(Debt::new(wire, self.gates)))
    }

    fn ways(&mut self, debt: Debt) -> Result<Ways, Limit> {
        let (wire, is_negated) = (debt.wire, debt.wire.is_negated());
        if let Some(predicate) = self.settled[wire.gate()] {
            return Ok(only_if(if is_negated {
                self.predicates.not(predicate)
            } else {
                predicate
            }));
        } else if let Some(known) = self.known.get(&debt) {
            return Ok(known.clone());
        }
        // Under a negation, each operand is negated, and `and` and `or` change places.
        let signed = |operand: Wire| if is_negated { !operand } else { operand };
        let (owing, neutral) =
            (|| vec![(Predicate::TRUE, smallvec![debt])], || only_if(Predicate::of(is_negated)));
        let ways = match self.gates[wire.gate()] {
            Gate::And(left, right) => {
                let sides = [self.now(signed(left))?, self.now(signed(right))?];
                self.join(!is_negated, sides)?
            }
            Gate::Chain(_, held, goal) => {
                let later = [self.now(signed(held))?, owing()];
                let sides = [self.now(signed(goal))?, self.join(!is_negated, later)?];
                self.join(is_negated, sides)?
            }
            Gate::Within(_, operand, window) if debt.far >= 0 => {
                let now = if debt.near == 0 { self.now(signed(operand))? } else { neutral() };
                let later = if debt.far > 0 || window.is_timed { owing() } else { neutral() };
                self.join(is_negated, [now, later])?
            }
            _ => neutral(),
        };
        self.known.insert(debt, ways.clone());
        Ok(ways)
    }

    fn join(&mut self, needs_both: bool, [left, right]: [Ways; 2]) -> Result<Ways, Limit> {
        if needs_both { self.both(&left, &right) } else { self.least([left, right].concat()) }
    }

    fn both(&mut self, left: &Ways, right: &Ways) -> Result<Ways, Limit> {
        self.budget.hold(200 * left.len() * right.len() + self.predicates.memory())?;
        let mut ways = Ways::new();
        for (one, other) in left.iter().flat_map(|one| right.iter().map(move |other| (one, other)))
        {
            let predicate = self.predicates.and(one.0, other.0);
            if predicate == Predicate::FALSE {
                continue;
            }
            let mut debts: Debts = one.1.iter().chain(&other.1).copied().collect();
            debts.sort_unstable();
            debts.dedup_by(|later, kept| {
                let is_open_too = later.wire == kept.wire && later.near == kept.near;
                // Windows of one `always` that meet are one. Of two deadlines, the nearer is enough.
                let meets =
                    later.wire == kept.wire && kept.wire.is_negated() && later.near - 1 <= kept.far;
                if meets {
                    kept.far = kept.far.max(later.far);
                }
                meets || is_open_too
            });
            ways.push((predicate, debts));
        }
        self.least(ways)
    }

    /// No way is taken where another owes less.
    fn least(&mut self, mut ways: Ways) -> Result<Ways, Limit> {
        ways.sort_unstable_by(|one, other| (one.1.len(), &one.1).cmp(&(other.1.len(), &other.1)));
        ways.dedup_by(|later, kept| {
            later.1 == kept.1 && {
                kept.0 = self.predicates.or(kept.0, later.0);
                true
            }
        });
        let mut kept = Ways::new();
        for (mut predicate, debts) in ways {
            self.budget.spend(1 + kept.len() / 8)?;
            for (taken, _) in kept
                .iter()
                .filter(|less| less.1.iter().all(|debt| debts.binary_search(debt).is_ok()))
            {
                predicate = self.predicates.minus(predicate, *taken);
            }
            kept.extend((predicate != Predicate::FALSE).then_some((predicate, debts)));
        }
        Ok(kept)
    }
}
