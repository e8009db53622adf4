//! Proofs from the shape of the two sides.
//!
//! Sequence, choice, counts, shuffle and copies all keep inclusion: if each operand on the left is
//! within its partner on the right, so is the whole. Operands that do not pair up are left to a
//! small search. This method only ever proves; a law that does not apply refutes nothing.

use super::search;
use crate::base::{Limit, Map, Set, descend};
use crate::flow::{Bounds, Effort, Flow, Kind, Ownership, parts_of, shuffled_operands};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::question::{Ending, Question, Relation};

/// A search for one pair of operands gets at most this share of the effort that is left.
const SHARES: u64 = 200;

pub(in crate::prove) fn words(
    question: &Question,
    effort: &mut Effort,
    settle: fn(&Question, &mut Effort) -> Attempt,
) -> Attempt {
    let (left, right, with_runs) = match (question.left.kind(), question.right.kind()) {
        (Kind::Runs(left), Kind::Runs(right)) => (left, right, true),
        _ => (&question.left, &question.right, false),
    };
    // A lock ties operands together, so they cannot be compared one by one.
    if question.relation != Relation::Within
        || left.facts().has_resource
        || right.facts().has_resource
    {
        return Ok(Finding::NoUse);
    }
    let mut laws = Laws { effort, settle, with_runs, known: Map::default(), was_cut_short: false };
    match (laws.by_shape(left.unnamed(), right.unnamed())?, laws.was_cut_short) {
        (true, _) => Ok(Finding::Holds),
        (false, true) => Err(Limit::Unbounded),
        (false, false) => Ok(Finding::NoUse),
    }
}

/// A flow can always finish if nothing in it can get stuck, or if its independent parts can.
pub(in crate::prove) fn runs(flow: &Flow, _: Ending, effort: &mut Effort) -> Attempt {
    if !flow.facts().may_get_stuck {
        return Ok(Finding::Holds);
    }
    let parts = parts_of(flow);
    let mut seen = Set::default();
    if parts.len() < 2
        || !parts.iter().flat_map(|part| part.events.listed()).all(|event| seen.insert(event))
    {
        return Ok(Finding::NoUse);
    }
    for part in parts.iter().filter(|part| part.flow.facts().may_get_stuck) {
        if !matches!(search::runs(&part.flow, Ending::Doomed, effort)?, Finding::Holds) {
            return Ok(Finding::NoUse);
        }
    }
    Ok(Finding::Holds)
}

struct Laws<'a> {
    effort: &'a mut Effort,
    settle: fn(&Question, &mut Effort) -> Attempt,
    /// The runs must be included as well as the words.
    with_runs: bool,
    /// The flows are kept, so that their identities stay theirs.
    known: Map<(usize, usize), (bool, [Flow; 2])>,
    was_cut_short: bool,
}

impl Laws<'_> {
    /// True only if `left` is within `right`.
    fn within(&mut self, left: &Flow, right: &Flow) -> Result<bool, Limit> {
        let (left, right) = (left.unnamed(), right.unnamed());
        let key = (left.identity(), right.identity());
        if let Some((known, _)) = self.known.get(&key) {
            return Ok(*known);
        }
        self.effort.spend(1)?;
        let is_within = descend(|| self.by_shape(left, right))? || self.by_search(left, right)?;
        self.known.insert(key, (is_within, [left.clone(), right.clone()]));
        Ok(is_within)
    }

    fn by_search(&mut self, left: &Flow, right: &Flow) -> Result<bool, Limit> {
        let question = |left, right| Question { left, right, relation: Relation::Within };
        let mut questions = vec![question(left.clone(), right.clone())];
        questions
            .extend(self.with_runs.then(|| question(left.clone().runs(), right.clone().runs())));
        for question in &questions {
            let found = self
                .effort
                .at_most(self.effort.left / SHARES, |effort| (self.settle)(question, effort))?;
            self.was_cut_short |= found.is_none();
            if !matches!(found, Some(Finding::Holds)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn all_within<'f>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'f Flow, &'f Flow)>,
    ) -> Result<bool, Limit> {
        pairs.into_iter().try_fold(true, |all, (left, right)| Ok(all && self.within(left, right)?))
    }

    fn by_shape(&mut self, left: &Flow, right: &Flow) -> Result<bool, Limit> {
        use Kind::*;
        let is_paired = match (left.kind(), right.kind()) {
            _ if left.identity() == right.identity() => true,
            (Union(options), _) => {
                return self.all_within(options.iter().map(|option| (option, right)));
            }
            (Sequence(own), Sequence(other)) => self.sequences(own, other)?,
            (Shuffle(_), Shuffle(_)) => self.shuffles(left, right)?,
            (Repeat(own, times), Repeat(other, allowed) | Copies(other, allowed))
            | (Copies(own, times), Copies(other, allowed)) => {
                self.counts(*times, *allowed, other)? && self.within(own, other)?
            }
            (Hide(own, hidden), Hide(other, same)) if hidden == same => self.within(own, other)?,
            (Rename(own, pairs), Rename(other, same)) if pairs == same => {
                self.within(own, other)?
            }
            (Sync(own), Sync(other)) if own.len() == other.len() => {
                own.iter().zip(other).all(|(own, other)| own_the_same(own, other))
                    && self.all_within(own.iter().zip(other))?
            }
            _ => false,
        };
        Ok(is_paired || self.by_one_side(left, right)?)
    }

    fn by_one_side(&mut self, left: &Flow, right: &Flow) -> Result<bool, Limit> {
        use Kind::*;
        let pieces = || left.kind().children().map(|piece| (piece, right));
        match (left.kind(), right.kind()) {
            (_, Union(options)) => {
                options.iter().try_fold(false, |any, option| Ok(any || self.within(left, option)?))
            }
            (Intersection(first, second), _) => {
                Ok(self.within(first, right)? || self.within(second, right)?)
            }
            (Difference(first, _), _) => self.within(first, right),
            (_, Intersection(first, second)) if !self.with_runs => {
                self.all_within([(left, first), (left, second)])
            }
            // A star is closed under sequence, and a closure under shuffle too.
            (Sequence(_) | Repeat(..), Repeat(_, Bounds::ANY))
            | (Sequence(_) | Repeat(..) | Shuffle(_) | Copies(..), Copies(_, Bounds::ANY))
                if self.all_within(pieces())? =>
            {
                Ok(true)
            }
            (_, Repeat(body, allowed) | Copies(body, allowed)) => {
                Ok(self.counts(Bounds { min: 1, max: Some(1) }, *allowed, body)?
                    && self.within(left, body)?)
            }
            _ => Ok(false),
        }
    }

    /// Whether each number of rounds in `times` is allowed, or can be made up with empty rounds.
    fn counts(&mut self, times: Bounds, allowed: Bounds, body: &Flow) -> Result<bool, Limit> {
        let is_few_enough = allowed.max.is_none_or(|most| times.max.is_some_and(|max| max <= most));
        Ok(is_few_enough && (times.min >= allowed.min || self.within(&Flow::empty(), body)?))
    }

    /// Pairs off operands from both ends, and compares what is left as a whole.
    fn sequences(&mut self, own: &[Flow], other: &[Flow]) -> Result<bool, Limit> {
        let (own, other) = (flattened(own), flattened(other));
        let (mut left, mut right) = (own.as_slice(), other.as_slice());
        while let ([first, rest @ ..], [partner, others @ ..]) = (left, right)
            && self.within(first, partner)?
        {
            (left, right) = (rest, others);
        }
        while let ([rest @ .., last], [others @ .., partner]) = (left, right)
            && self.within(last, partner)?
        {
            (left, right) = (rest, others);
        }
        Ok(left.len() < own.len()
            && self.within(&Flow::sequence(left.to_vec()), &Flow::sequence(right.to_vec()))?)
    }

    /// Gives each operand the first free partner that could have its events.
    fn shuffles(&mut self, left: &Flow, right: &Flow) -> Result<bool, Limit> {
        let mut free = shuffled_operands(right);
        for operand in shuffled_operands(left) {
            self.effort.spend(free.len() / 16)?;
            let mut partner = None;
            for (at, candidate) in free.iter().enumerate() {
                let may_fit = operand.facts().event_bits & !candidate.facts().event_bits == 0;
                if may_fit && self.within(operand, candidate)? {
                    partner = Some(at);
                    break;
                }
            }
            let Some(partner) = partner else { return Ok(false) };
            free.remove(partner);
        }
        let empty = Flow::empty();
        self.all_within(free.into_iter().map(|spare| (&empty, spare)))
    }
}

/// One level of named sequences opened up.
fn flattened(parts: &[Flow]) -> Vec<Flow> {
    let opened = parts.iter().flat_map(|part| match part.unnamed().kind() {
        Kind::Sequence(inner) => inner.as_slice(),
        _ => std::slice::from_ref(part),
    });
    opened.cloned().collect()
}

fn own_the_same(first: &Flow, second: &Flow) -> bool {
    let [first, second] = [first, second]
        .map(|flow| Ownership::default().of(flow).listed().iter().cloned().collect::<Set<_>>());
    first == second
}
