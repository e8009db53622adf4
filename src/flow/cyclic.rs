//! Shaw's cyclic operator: where it may stand, and a form of a flow in which each cycle can be watched.

use super::lower::View;
use super::mentions::alphabet_of;
use super::stepper::Stepper;
use super::tree::{Bounds, Cycle, Flow, Kind};
use crate::automaton::MOST_CONDITIONS;
use crate::base::{Diagnostic, Limit, Limits, Map, descend};

/// By the identity of a flow, which the first of each pair keeps alive.
type Known<Key, Value> = Map<Key, (Flow, Value)>;

impl Flow {
    /// `A^ω`: this flow again and again, for ever.
    ///
    /// # Errors
    ///
    /// If a round could have no event.
    pub fn forever(self) -> Result<Self, Diagnostic> {
        match self.may_show_nothing()? {
            false => Ok(self.cycled(Cycle::Written)),
            true => Err(Diagnostic::new("a round of this `^ω` could have no event")
                .help("take the empty word out, as in `(a+)^ω` for `(a*)^ω`")),
        }
    }

    /// Whatever its locks and semaphores allow.
    fn may_show_nothing(&self) -> Result<bool, Limit> {
        let mut stepper = Stepper::new(alphabet_of(&[self], &[]), Limits::default());
        let term = stepper.lower_unscoped(self, View::Words)?;
        stepper.finishes_silently(term)
    }

    /// Whether a `hide` could erase a whole round of some cycle.
    pub(crate) fn may_hide_a_round(&self) -> Result<bool, Limit> {
        if self.facts().has_cycle {
            self.rounds(&mut Known::default()).may_show_nothing()
        } else {
            Ok(false)
        }
    }

    /// Any one round of any of its cycles.
    fn rounds(&self, known: &mut Known<usize, Self>) -> Self {
        if !self.facts().has_cycle {
            return Self::nothing();
        } else if let Some((_, rounds)) = known.get(&self.identity()) {
            return rounds.clone();
        }
        let mut inner = Vec::from_iter(self.cycle().map(|(body, _)| body.clone()));
        let Ok(same) = self.try_map(|child| {
            inner.push(child.rounds(known));
            Ok::<_, std::convert::Infallible>(inner[inner.len() - 1].clone())
        });
        let rounds = if matches!(self.kind(), Kind::Hide(..) | Kind::Rename(..)) {
            same
        } else {
            Self::choice(inner)
        };
        known.entry(self.identity()).or_insert((self.clone(), rounds)).1.clone()
    }

    /// With what `replace` makes of the body in place of each cycle.
    fn with_cycles(&self, replace: fn(Self) -> Self, known: &mut Known<usize, Self>) -> Self {
        if !self.facts().has_cycle {
            return self.clone();
        } else if let Some((_, new)) = known.get(&self.identity()) {
            return new.clone();
        }
        let Ok(new) = match self.cycle() {
            Some((body, _)) => Ok(replace(descend(|| body.with_cycles(replace, known)))),
            None => self.try_map(|child| {
                Ok::<_, std::convert::Infallible>(child.with_cycles(replace, known))
            }),
        };
        known.entry(self.identity()).or_insert((self.clone(), new)).1.clone()
    }

    /// The same runs and finite words, with no endless word.
    pub(super) fn finite(&self) -> Self {
        self.with_cycles(|body| body.repeat(..).then(Self::nothing()), &mut Known::default())
    }

    /// Whether its form alone shows that every run can go on to a word, finite or endless.
    pub(crate) fn never_gets_stuck(&self) -> bool {
        !self.with_cycles(|body| body, &mut Known::default()).facts().may_get_stuck
    }

    /// The same flow, in which no cycle holds another, and those that run side by side have different numbers.
    /// Also how many numbers that takes.
    pub(super) fn with_numbered_cycles(&self) -> Result<(Self, u8), Limit> {
        self.numbered(0, &mut Known::default())
    }

    /// It uses the numbers from `first` up to the one that it returns.
    fn numbered(
        &self,
        first: u8,
        known: &mut Known<(usize, u8), (Self, u8)>,
    ) -> Result<(Self, u8), Limit> {
        if !self.facts().has_cycle {
            return Ok((self.clone(), first));
        } else if let Some((_, numbered)) = known.get(&(self.identity(), first)) {
            return Ok(numbered.clone());
        }
        let numbered = match (self.cycle(), self.kind()) {
            (Some(_), _) if usize::from(first) + 1 >= MOST_CONDITIONS => {
                return Err(Limit::Conditions);
            }
            (Some((body, _)), _) => {
                let (cycle, (last, end)) = (
                    body.finite().cycled(Cycle::Numbered(first)),
                    descend(|| body.numbered(first, known))?,
                );
                // Either rounds end for ever, or one of them is endless.
                (
                    if body.facts().has_cycle {
                        cycle | body.finite().repeat(..).then(last).then(Self::nothing())
                    } else {
                        cycle
                    },
                    end.max(first + 1),
                )
            }
            (_, &Kind::Copies(ref body, Bounds { min, max: Some(max) })) => {
                let copy = |at| if at < min { body.clone() } else { body.clone() | Self::empty() };
                descend(|| {
                    Self::shuffle((0..max.min(MOST_CONDITIONS as u64 + 1)).map(copy))
                        .numbered(first, known)
                })?
            }
            (_, kind) => {
                let (is_side_by_side, mut end) =
                    (matches!(kind, Kind::Shuffle(_) | Kind::Sync(_)), first);
                let flow = self.try_map(|child| {
                    let (child, own) =
                        child.numbered(if is_side_by_side { end } else { first }, known)?;
                    end = end.max(own);
                    Ok::<_, Limit>(child)
                })?;
                (flow, end)
            }
        };
        Ok(known.entry((self.identity(), first)).or_insert((self.clone(), numbered)).1.clone())
    }
}
