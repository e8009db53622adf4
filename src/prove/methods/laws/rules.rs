//! The laws, by the operators at the top of the two sides.

use super::{Laws, Sense};
use crate::base::{Limit, Set};
use crate::flow::{Bounds, Flow, Kind, Ownership};
use crate::prove::question::{Question, Relation};

/// The most choices in a sequence or a shuffle, and events in a class, that are taken case by case.
const MOST_CASES: usize = 6;

impl Laws<'_> {
    pub(super) fn by_shape(
        &mut self,
        left: &Flow,
        right: &Flow,
        sense: Sense,
    ) -> Result<bool, Limit> {
        if let Kind::Union(options) = left.kind() {
            let shared: Set<usize> = self.options(right).iter().map(Flow::identity).collect();
            let others = options.iter().filter(|option| !shared.contains(&option.identity()));
            return self.all_within(others.map(|option| (option, right)), sense);
        }
        Ok(left.identity() == right.identity()
            || self.by_like_operators(left, right, sense)?
            || self.by_absorbing(left, right, sense)?
            || self.by_right_side(left, right, sense)?
            || self.by_splitting(left, right, sense.among_others())?
            || (self.is_in_induction && self.by_cases_of_a_choice(left, right, sense)?)
            || self.by_left_side(left, right, sense)?
            || self.by_induction(left, right, sense)?)
    }

    fn by_like_operators(
        &mut self,
        left: &Flow,
        right: &Flow,
        sense: Sense,
    ) -> Result<bool, Limit> {
        use Kind::*;
        let operands = || left.kind().children().zip(right.kind().children());
        let alone = Sense { is_alone: true, ..sense };
        match (left.kind(), right.kind()) {
            (Repeat(own, times), Repeat(other, allowed) | Copies(other, allowed))
            | (Copies(own, times), Copies(other, allowed)) => {
                let sense = sense.among_others();
                Ok(self.counts(*times, *allowed, other)? && self.within(own, other, sense)?)
            }
            (Hide(_, hidden), Hide(_, same)) if hidden == same => {
                self.all_within(operands(), sense)
            }
            (Rename(_, pairs), Rename(_, same)) if pairs == same => {
                self.all_within(operands(), sense)
            }
            (Lock(name, _), Lock(same, _)) if name == same => {
                self.all_within(operands(), sense.among_others())
            }
            (Sync(own), Sync(other)) if own.len() == other.len() => {
                Ok(operands().all(own_the_same) && self.all_within(operands(), alone)?)
            }
            (Intersection(..), Intersection(..)) | (Prefixes(_), Prefixes(_) | Runs(_)) => {
                self.all_within(operands(), Sense::WORDS)
            }
            (Runs(_), Runs(_)) => self.all_within(operands(), Sense::RUNS),
            (Difference(own, minus), Difference(other, less)) => {
                self.all_within([(own, other), (less, minus)], Sense::WORDS)
            }
            _ => Ok(false),
        }
    }

    /// A star is closed under sequence, and a closure under shuffle too.
    fn by_absorbing(&mut self, left: &Flow, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        let absorbs = match left.kind() {
            Kind::Sequence(_) | Kind::Repeat(..)
                if matches!(right.kind(), Kind::Repeat(_, Bounds::ANY)) =>
            {
                true
            }
            Kind::Sequence(_) | Kind::Repeat(..) | Kind::Shuffle(_) | Kind::Copies(..) => {
                self.forms.traits(right).is_closure
            }
            _ => false,
        };
        let pieces = left.kind().children().map(|piece| (piece, right));
        let sense = sense.among_others();
        Ok(absorbs
            && (self.all_within(pieces, sense)? || self.in_two_helpings(left, right, sense)?))
    }

    fn by_right_side(&mut self, left: &Flow, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        // An operand of these keeps its locks and semaphores to itself.
        let may_enter = sense.is_alone && !sense.with_runs;
        match right.kind() {
            Kind::Union(options) => {
                for option in options {
                    if left.may_be_within(option) && self.within(left, option, sense)? {
                        return Ok(true);
                    }
                }
                self.by_cases(left, right, sense)
            }
            Kind::Repeat(body, allowed) | Kind::Copies(body, allowed) => {
                let once = Bounds { min: 1, max: Some(1) };
                let has_cases = matches!(body.kind(), Kind::Union(_) | Kind::Shuffle(_));
                Ok(self.counts(once, *allowed, body)?
                    && (self.within(left, body, sense)?
                        || (has_cases && self.by_cases(left, right, sense)?)))
            }
            Kind::Intersection(first, second) if may_enter => {
                self.all_within([(left, first), (left, second)], sense)
            }
            Kind::Prefixes(inner) | Kind::Runs(inner) if may_enter => {
                self.within(left, inner, sense)
            }
            Kind::Difference(first, second) if may_enter => {
                let apart = Question {
                    left: left.clone(),
                    right: second.clone(),
                    relation: Relation::Apart,
                };
                Ok(self.within(left, first, sense)? && self.are_settled(&[apart])?)
            }
            _ => Ok(false),
        }
    }

    /// Each case of the left side may find its own option, or its own number of rounds.
    fn by_cases(&mut self, left: &Flow, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        let empty = self.forms.make(Kind::Empty);
        let cases: Vec<Kind> = match left.kind() {
            Kind::Repeat(body, Bounds::ANY) => {
                let [before, after] = [[body, left], [left, body]]
                    .map(|parts| self.forms.make(Kind::Sequence(parts.map(Flow::clone).into())));
                return Ok(self.all_within([(&empty, right), (&before, right)], sense)?
                    || self.all_within([(&empty, right), (&after, right)], sense)?);
            }
            Kind::Copies(body, Bounds::ANY) => {
                vec![Kind::Empty, Kind::Shuffle(vec![body.clone(), left.clone()])]
            }
            _ => return self.by_cases_of_a_choice(left, right, sense),
        };
        self.each_within(cases, right, sense)
    }

    fn by_cases_of_a_choice(
        &mut self,
        left: &Flow,
        right: &Flow,
        sense: Sense,
    ) -> Result<bool, Limit> {
        let cases = match left.kind() {
            Kind::Sequence(parts) | Kind::Shuffle(parts) => {
                let join = if let Kind::Sequence(_) = left.kind() {
                    Kind::Sequence
                } else {
                    Kind::Shuffle
                };
                let options: Vec<Vec<Flow>> = parts.iter().map(|part| self.options(part)).collect();
                let mut choices = (0..parts.len()).filter(|&at| options[at].len() > 1);
                let Some(at) = choices.next().filter(|_| choices.count() < MOST_CASES) else {
                    return Ok(false);
                };
                let with = |option: &Flow| {
                    [&parts[..at], std::slice::from_ref(option), &parts[at + 1..]].concat()
                };
                options[at].iter().map(with).map(join).collect()
            }
            _ => return Ok(false),
        };
        self.each_within(cases, right, sense)
    }

    fn each_within(&mut self, cases: Vec<Kind>, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        let cases: Vec<Flow> = cases.into_iter().map(|case| self.forms.make(case)).collect();
        self.all_within(cases.iter().map(|case| (case, right)), sense)
    }

    fn options(&mut self, flow: &Flow) -> Vec<Flow> {
        match flow.kind() {
            Kind::Union(options) => options.clone(),
            Kind::Events(class) if !class.is_complement() && class.listed().len() <= MOST_CASES => {
                class
                    .listed()
                    .iter()
                    .map(|event| self.forms.normal(&Flow::event(event.clone())))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn by_left_side(&mut self, left: &Flow, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        let words = Sense { with_runs: false, ..sense };
        match left.kind() {
            // Without a section or a wait, all else can only do more.
            Kind::Lock(_, body) => self.within(body, right, sense),
            Kind::Wait(_) => Ok(self.forms.traits(right).is_nullable),
            Kind::Intersection(first, second) if sense.is_alone => {
                Ok(self.within(first, right, words)? || self.within(second, right, words)?)
            }
            Kind::Difference(first, second) if sense.is_alone => {
                let either = self.forms.make(Kind::Union(vec![right.clone(), second.clone()]));
                Ok(self.within(first, right, words)? || self.within(first, &either, words)?)
            }
            _ => Ok(false),
        }
    }

    /// A star or a closure is the least flow that has the empty word, and one more round with each word.
    fn by_induction(&mut self, left: &Flow, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        let larger = match left.kind() {
            _ if self.is_in_induction || !right.facts().has_closure => return Ok(false),
            Kind::Repeat(body, Bounds::ANY) => [[body, right], [right, body]]
                .map(|parts| Kind::Sequence(parts.map(Flow::clone).into()))
                .into(),
            Kind::Copies(body, Bounds::ANY) => {
                vec![Kind::Shuffle(vec![body.clone(), right.clone()])]
            }
            _ => return Ok(false),
        };
        let (empty, mut is_proved) = (self.forms.make(Kind::Empty), false);
        self.is_in_induction = true;
        for larger in larger {
            let larger = self.forms.make(larger);
            is_proved = is_proved
                || self.all_within([(&empty, right), (&larger, right)], sense.among_others())?;
        }
        self.is_in_induction = false;
        Ok(is_proved)
    }

    /// Whether each number of rounds in `times` is allowed, or can be made up with empty rounds.
    fn counts(&mut self, times: Bounds, allowed: Bounds, body: &Flow) -> Result<bool, Limit> {
        let is_few_enough = allowed.max.is_none_or(|most| times.max.is_some_and(|max| max <= most));
        let empty = self.forms.make(Kind::Empty);
        Ok(is_few_enough
            && (times.min >= allowed.min
                || self.within(&empty, body, Sense::WORDS.among_others())?))
    }
}

impl Flow {
    /// False if this flow is likely to show an event that `other` cannot.
    pub(super) fn may_be_within(&self, other: &Self) -> bool {
        self.facts().event_bits & !other.facts().event_bits == 0
            || self.facts().has_silent_steps
            || self.facts().may_get_stuck
    }
}

fn own_the_same(parts: (&Flow, &Flow)) -> bool {
    let [first, second] = <[&Flow; 2]>::from(parts)
        .map(|flow| Ownership::default().of(flow).listed().iter().cloned().collect::<Set<_>>());
    first == second
}
