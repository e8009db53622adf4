//! Following a [`Rule`]: a formula about all the occurrences of some events.
//!
//! Each value of a variable has a row, with the times of the occurrences that the rule names for it.
//! One that has not come lies between now and never, which may already settle a comparison. An outer
//! row is dropped once it is settled, and an inner one once no outer row, now or later, can need it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rust_decimal::Decimal;
use smallvec::{SmallVec, smallvec};

use super::sensors::{Linear, Sensors, Timebase, Vocabulary};
use crate::base::{OrderedSet, descend};
use crate::logic::{Logic, Ordinal, Quantity, Rule};
use crate::syntax::ast::Quantifier;

/// In this order, `and` is the minimum and `or` the maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outlook {
    False,
    Open,
    /// True whenever the missing occurrences come, if they do.
    Assured,
    True,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Outer,
    Inner,
    Fixed,
}

struct Slot {
    quantity: Quantity,
    set: usize,
    side: Side,
    offset: i64,
    is_domain: bool,
}

pub(super) struct Obligation {
    slots: Vec<Slot>,
    pub has_outer: bool,
    inner: Option<Quantifier>,
    body: Logic<(Vec<(usize, Decimal)>, Linear)>,
}

/// A time for each slot of its side that has come.
type Times = SmallVec<[Option<i64>; 4]>;

#[derive(Clone)]
pub(super) struct Row {
    pub step: i64,
    pub line: u64,
    times: Times,
    is_done: bool,
    wake: i64,
}

#[derive(Clone, Default)]
struct Rows {
    /// The variable's value in the first row.
    first: i64,
    rows: VecDeque<Row>,
}

/// What is kept for one trace.
#[derive(Clone)]
pub(super) struct Ledger {
    outer: Rows,
    inner: Rows,
    fixed: Times,
    /// The outer rows, by the times at which to look at them again.
    alarms: BinaryHeap<Reverse<(i64, i64)>>,
}

/// The step, its line and its time.
#[derive(Clone, Copy)]
pub(super) struct Present {
    pub step: i64,
    pub line: u64,
    pub time: i64,
    pub timebase: Timebase,
}

/// One look at the body.
struct Look<'a> {
    obligation: &'a Obligation,
    fixed: &'a Times,
    present: Present,
    /// The trace has ended.
    is_last: bool,
    /// When the outlook may next change with nothing happening.
    wake: i64,
}

impl Ledger {
    pub fn memory(&self) -> usize {
        let rows = self.outer.rows.capacity() + self.inner.rows.capacity();
        size_of::<Self>() + size_of::<Row>() * rows + 16 * self.alarms.capacity()
    }
}

impl Obligation {
    pub fn new(rule: &Rule, sensors: &mut Sensors, vocabulary: &mut Vocabulary) -> Self {
        sensors.is_counting = true;
        let quantities = OrderedSet::from_iter(rule.occurrences());
        let slots = quantities.iter().filter_map(|&quantity| {
            let Quantity::Occurrence(events, ordinal) = quantity else { return None };
            let (side, offset) = match *ordinal {
                Ordinal::Bound(0, offset) if rule.has_outer => (Side::Outer, offset),
                Ordinal::Bound(_, offset) => (Side::Inner, offset),
                Ordinal::Nth(offset) | Ordinal::Counted(_, offset) => (Side::Fixed, offset),
            };
            let (set, is_domain) =
                (sensors.set(events, vocabulary), rule.domains.contains(quantity));
            Some(Slot { quantity: quantity.clone(), set, side, offset, is_domain })
        });
        let body = rule.body.replaced(&mut |(sum, comparison)| {
            let terms = sum
                .terms
                .iter()
                .filter_map(|(each, factor)| Some((quantities.get_index_of(each)?, *factor)));
            Some(Logic::Atom((terms.collect(), Linear::new(sum, *comparison))))
        });
        Self {
            slots: slots.collect(),
            has_outer: rule.has_outer,
            inner: rule.inner,
            body: body.unwrap_or_default(),
        }
    }

    pub fn start(&self) -> Ledger {
        let rows = |side| {
            let offsets =
                self.slots.iter().filter(|slot| slot.side == side).map(|slot| slot.offset);
            Rows { first: 1i64.saturating_sub(offsets.fold(0, i64::min)), rows: VecDeque::new() }
        };
        Ledger {
            outer: rows(Side::Outer),
            inner: rows(Side::Inner),
            fixed: self.blank(),
            alarms: BinaryHeap::new(),
        }
    }

    fn blank(&self) -> Times {
        smallvec![None; self.slots.len()]
    }

    /// Whether no more can happen to it.
    pub fn is_over(&self, ledger: &Ledger) -> bool {
        !self.has_outer && ledger.outer.first > 1
    }

    /// Enters the occurrences of a step: the sets that it `hits`, with their `counts`.
    pub fn enter(&self, ledger: &mut Ledger, hits: &[bool], counts: &[i64], present: Present) {
        let new_row = || Row {
            step: present.step,
            line: present.line,
            times: self.blank(),
            is_done: false,
            wake: i64::MAX,
        };
        let mut concerns_all = !self.has_outer && present.step == 0;
        ledger.outer.rows.extend(concerns_all.then(new_row));
        for (at, slot) in self.slots.iter().enumerate().filter(|(_, slot)| hits[slot.set]) {
            let number = counts[slot.set].saturating_sub(slot.offset);
            let Rows { first, rows } = match slot.side {
                Side::Outer => &mut ledger.outer,
                Side::Inner => &mut ledger.inner,
                Side::Fixed => {
                    ledger.fixed[at] = ledger.fixed[at].or((number == 0).then_some(present.time));
                    concerns_all |= number == 0;
                    continue;
                }
            };
            let Ok(place) = usize::try_from(number.saturating_sub(*first)) else { continue };
            rows.resize_with(rows.len().max(place + 1), new_row);
            rows[place].times[at] = Some(present.time);
            concerns_all |= slot.side == Side::Inner;
            if slot.side == Side::Outer {
                rows[place].wake = i64::MIN;
                ledger.alarms.push(Reverse((i64::MIN, number)));
            }
        }
        if concerns_all {
            ledger.alarms.clear();
            for (number, row) in (ledger.outer.first..).zip(&mut ledger.outer.rows) {
                row.wake = i64::MIN;
                ledger.alarms.push(Reverse((i64::MIN, number)));
            }
            ledger.alarms.push(Reverse((i64::MIN + 1, PRUNE)));
        }
    }

    /// Looks at the rows that are due, and reports those that have become false.
    pub fn review(
        &self,
        ledger: &mut Ledger,
        present: Present,
        mut report: impl FnMut(&Row, &dyn Fn() -> Vec<(String, String)>),
    ) {
        let Ledger { outer, inner, fixed, alarms } = ledger;
        let mut look = Look { obligation: self, fixed, present, is_last: false, wake: i64::MAX };
        while let Some(&Reverse((wake, number))) =
            alarms.peek().filter(|alarm| alarm.0.0 <= look.earliest())
        {
            alarms.pop();
            if number == PRUNE {
                look.prune(outer, inner);
            }
            let row = usize::try_from(number - outer.first)
                .ok()
                .and_then(|place| outer.rows.get_mut(place));
            let Some(row) = row.filter(|row| {
                row.wake == wake && !row.is_done && self.is_in_domain(row, Side::Outer)
            }) else {
                continue;
            };
            look.wake = i64::MAX;
            match look.row(&row.times, inner) {
                (Outlook::False, culprit) => {
                    row.is_done = true;
                    report(row, &|| {
                        self.show([&row.times, culprit.unwrap_or(fixed), fixed], present.timebase)
                    });
                }
                (Outlook::True, _) => row.is_done = true,
                _ => alarms.extend((look.wake < i64::MAX).then_some(Reverse((look.wake, number)))),
            }
            row.wake = look.wake;
        }
        while outer.rows.front().is_some_and(|row| row.is_done) {
            outer.rows.pop_front();
            outer.first += 1;
        }
    }

    /// The steps at which the rows began that are still open at the end of the trace.
    pub fn still_open<'a>(
        &'a self,
        ledger: &'a Ledger,
        present: Present,
    ) -> impl Iterator<Item = i64> + 'a {
        let mut look =
            Look { obligation: self, fixed: &ledger.fixed, present, is_last: true, wake: 0 };
        let rows = ledger
            .outer
            .rows
            .iter()
            .filter(|row| !row.is_done && self.is_in_domain(row, Side::Outer));
        rows.filter(move |row| look.row(&row.times, &ledger.inner).0 < Outlook::True)
            .map(|row| row.step)
    }

    fn is_in_domain(&self, row: &Row, side: Side) -> bool {
        self.slots
            .iter()
            .zip(&row.times)
            .all(|(slot, time)| time.is_some() || !slot.is_domain || slot.side != side)
    }

    /// The occurrences of an outer row, an inner one and the fixed ones, with their times.
    fn show(
        &self,
        [outer, inner, fixed]: [&Times; 3],
        timebase: Timebase,
    ) -> Vec<(String, String)> {
        let times = (0..self.slots.len()).map(|at| outer[at].or(inner[at]).or(fixed[at]));
        let show = |time: Option<i64>| {
            time.map_or("not yet".into(), |time| timebase.show(Some(time.into())))
        };
        self.slots
            .iter()
            .zip(times)
            .map(|(slot, time)| (slot.quantity.to_string(), show(time)))
            .collect()
    }
}

/// No row has this number. Its alarm is for dropping inner rows.
const PRUNE: i64 = 0;

impl Look<'_> {
    /// No occurrence that is missing can be before this.
    fn earliest(&self) -> i64 {
        self.present.time.saturating_add(self.present.timebase.least_step)
    }

    /// With the inner row that makes it false, if one does.
    fn row<'r>(&mut self, outer: &Times, inner: &'r Rows) -> (Outlook, Option<&'r Times>) {
        let obligation = self.obligation;
        let (body, future) = (&obligation.body, self.outlook(&obligation.body, outer, &[]));
        let mut outlook = match (obligation.inner, future) {
            (None, _) => return (future, None),
            (Some(Quantifier::All), _) if self.is_last || future >= Outlook::Assured => {
                Outlook::True
            }
            (Some(Quantifier::All), _) => Outlook::Open,
            (Some(Quantifier::Some), _) => future.min(Outlook::Open),
        };
        for row in &inner.rows {
            let (own, exists) =
                (self.outlook(body, outer, &row.times), obligation.is_in_domain(row, Side::Inner));
            outlook = match (obligation.inner, own) {
                (Some(Quantifier::All), Outlook::False) if exists => {
                    return (own, Some(&row.times));
                }
                (Some(Quantifier::All), _) if exists => outlook.min(own),
                (Some(Quantifier::All), _) if self.is_last || own >= Outlook::Assured => outlook,
                (Some(Quantifier::All), _) => outlook.min(Outlook::Open),
                _ => outlook.max(if exists { own } else { own.min(Outlook::Open) }),
            };
        }
        (outlook, None)
    }

    /// The last inner row stays, so that an outer one that lacks an occurrence is still seen to be open.
    fn prune(&mut self, outer: &Rows, inner: &mut Rows) {
        let obligation = self.obligation;
        while let [Some(first), Some(_)] = [0, 1].map(|at| inner.rows.get(at)) {
            let live = outer
                .rows
                .iter()
                .filter(|row| !row.is_done)
                .map(|row| (&row.times[..], Outlook::True));
            let future = obligation.has_outer.then_some((&[][..], Outlook::Assured));
            let is_idle = future.into_iter().chain(live).all(|(times, enough)| {
                let outlook = self.outlook(&obligation.body, times, &first.times);
                if obligation.inner == Some(Quantifier::All) {
                    outlook >= enough
                } else {
                    outlook == Outlook::False
                }
            });
            if !is_idle {
                return;
            }
            inner.rows.pop_front();
            inner.first += 1;
        }
    }

    /// An empty row is one that is still to begin.
    fn outlook(
        &mut self,
        body: &Logic<(Vec<(usize, Decimal)>, Linear)>,
        outer: &[Option<i64>],
        inner: &[Option<i64>],
    ) -> Outlook {
        let mut each = |operand| descend(|| self.outlook(operand, outer, inner));
        let (terms, linear) = match body {
            Logic::Atom(comparison) => comparison,
            Logic::And(operands) => {
                return operands.iter().map(&mut each).min().unwrap_or(Outlook::True);
            }
            Logic::Or(operands) => {
                return operands.iter().map(&mut each).max().unwrap_or(Outlook::False);
            }
            Logic::Not(_) | Logic::Iff(..) => return Outlook::Open,
        };
        let (slots, earliest) = (&self.obligation.slots, self.earliest());
        let time_of =
            |at: usize| [outer, inner, self.fixed].iter().find_map(|times| *times.get(at)?);
        // The sum if all that is missing came at once, and how it can then rise and fall.
        let (mut times, mut rise, mut fall, mut is_defined) =
            (Decimal::ZERO, Decimal::ZERO, Decimal::ZERO, true);
        for &(at, factor) in terms {
            let (time, Slot { set, side, offset, .. }) = (time_of(at), &slots[at]);
            times = times.saturating_add(factor.saturating_mul(time.unwrap_or(earliest).into()));
            if time.is_some() {
                continue;
            }
            // The last occurrence of an event owes no successor.
            let follows = |(other, own): (usize, &Slot)| {
                (own.set, own.side) == (*set, *side)
                    && own.offset < *offset
                    && time_of(other).is_some()
            };
            if self.is_last && *side != Side::Fixed && slots.iter().enumerate().any(follows) {
                return Outlook::True;
            }
            let slope = if factor.is_sign_positive() { &mut rise } else { &mut fall };
            (*slope, is_defined) = (slope.saturating_add(factor.abs()), false);
        }
        let total = linear.total(times, Decimal::ZERO, self.present.timebase);
        let sign = total.cmp(&Decimal::ZERO) as i8;
        let signs = if fall.is_zero() { sign } else { -1 }..=if rise.is_zero() { sign } else { 1 };
        match (
            signs.clone().any(|sign| linear.comparison.holds(sign, 0)),
            { signs }.all(|sign| linear.comparison.holds(sign, 0)),
        ) {
            (false, _) => Outlook::False,
            (_, true) if is_defined => Outlook::True,
            (_, true) => Outlook::Assured,
            _ => {
                if rise.is_zero() != fall.is_zero() {
                    let wait = total
                        .abs()
                        .checked_div(rise.max(fall))
                        .and_then(|wait| i64::try_from(wait).ok());
                    self.wake =
                        self.wake.min(earliest.saturating_add(wait.unwrap_or(i64::MAX).max(1)));
                }
                Outlook::Open
            }
        }
    }
}
