//! Sharing out the parts of the left side among those of a sequence or a shuffle on the right.

use super::{Laws, Sense};
use crate::base::Limit;
use crate::flow::{Flow, Kind, shuffled_operands};

/// With at most this many parts on the two sides together, every way to cut them in two is tried.
const MOST_PARTS: usize = 10;

type Join = fn(Vec<Flow>) -> Kind;

impl Laws<'_> {
    pub(super) fn by_splitting(
        &mut self,
        left: &Flow,
        right: &Flow,
        sense: Sense,
    ) -> Result<bool, Limit> {
        let (other, others, is_in_order): (_, Join, _) = match right.kind() {
            Kind::Sequence(other) => (other, Kind::Sequence, true),
            Kind::Shuffle(other) => (other, Kind::Shuffle, false),
            _ => return Ok(false),
        };
        // A sequence is one of the ways to interleave its parts.
        let (own, join): (&[Flow], Join) = match left.kind() {
            Kind::Shuffle(own) if !is_in_order => (own, Kind::Shuffle),
            Kind::Sequence(own) => (own, Kind::Sequence),
            _ => (std::slice::from_ref(left), Kind::Sequence),
        };
        let proved = self.steps.len();
        let is_paired = if is_in_order {
            self.in_order(own, other, sense)?
        } else {
            self.in_any_order(left, right, sense)?
        };
        if is_paired {
            return Ok(true);
        }
        self.steps.truncate(proved);
        if own.len() + other.len() > MOST_PARTS {
            return Ok(false);
        }
        let mut cuts = Vec::new();
        for taken in halves(other.len(), is_in_order) {
            cuts.extend(subsets(own.len(), is_in_order).map(|given| (given, taken)));
        }
        cuts.sort_by_key(|(given, taken): &(u32, u32)| {
            given.count_ones().abs_diff(1) + taken.count_ones()
        });
        for (given, taken) in cuts {
            let ([first, rest], [partner, others]) =
                (self.cut(own, given, join), self.cut(other, taken, others));
            if first.may_be_within(&partner)
                && rest.may_be_within(&others)
                && self.all_within([(&first, &partner), (&rest, &others)], sense)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// For a right side that absorbs the left's operator, and may have a word for several parts at once.
    pub(super) fn in_two_helpings(
        &mut self,
        left: &Flow,
        right: &Flow,
        sense: Sense,
    ) -> Result<bool, Limit> {
        let (own, join): (_, Join) = match left.kind() {
            Kind::Sequence(own) => (own, Kind::Sequence),
            Kind::Shuffle(own) => (own, Kind::Shuffle),
            _ => return Ok(false),
        };
        if !(3..=MOST_PARTS / 2).contains(&own.len()) {
            return Ok(false);
        }
        for given in halves(own.len(), !self.forms.traits(right).is_closure) {
            let [first, rest] = self.cut(own, given, join);
            if self.all_within([(&first, right), (&rest, right)], sense)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The parts whose bits are in `chosen`, and the others.
    fn cut(&mut self, parts: &[Flow], chosen: u32, join: Join) -> [Flow; 2] {
        [1, 0].map(|bit| {
            let half = (0..).zip(parts).filter(|(at, _)| chosen >> at & 1 == bit);
            self.forms.make(join(half.map(|(_, part)| part.clone()).collect()))
        })
    }

    /// Pairs off operands from both ends, and compares what is left as a whole.
    fn in_order(&mut self, own: &[Flow], other: &[Flow], sense: Sense) -> Result<bool, Limit> {
        let (mut left, mut right) = (own, other);
        while let ([first, rest @ ..], [partner, others @ ..]) = (left, right)
            && self.within(first, partner, sense)?
        {
            (left, right) = (rest, others);
        }
        while let ([rest @ .., last], [others @ .., partner]) = (left, right)
            && self.within(last, partner, sense)?
        {
            (left, right) = (rest, others);
        }
        let is_smaller = left.len() < own.len();
        let [left, right] =
            [left, right].map(|parts| self.forms.make(Kind::Sequence(parts.to_vec())));
        Ok(is_smaller && self.within(&left, &right, sense)?)
    }

    /// Gives each operand the first free partner that could have its events.
    fn in_any_order(&mut self, left: &Flow, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        let mut free = shuffled_operands(right);
        for operand in shuffled_operands(left) {
            self.effort.spend(free.len() / 16)?;
            let mut partner = free.iter().position(|other| other.identity() == operand.identity());
            for (at, candidate) in free.iter().enumerate() {
                let may_fit = operand.facts().event_bits & !candidate.facts().event_bits == 0;
                if partner.is_none() && may_fit && self.within(operand, candidate, sense)? {
                    partner = Some(at);
                }
            }
            let Some(partner) = partner else { return Ok(false) };
            free.remove(partner);
        }
        let empty = self.forms.make(Kind::Empty);
        self.all_within(free.into_iter().map(|spare| (&empty, spare)), sense)
    }
}

/// The subsets that have the first part, and not all.
fn halves(parts: usize, is_in_order: bool) -> impl Iterator<Item = u32> {
    subsets(parts, is_in_order).filter(move |bits| bits & 1 == 1 && bits + 1 < 1 << parts)
}

/// As bits. In order, only those that take the first parts.
fn subsets(parts: usize, is_in_order: bool) -> impl Iterator<Item = u32> {
    (0..1u32 << parts).filter(move |bits| !is_in_order || (bits + 1).is_power_of_two())
}
