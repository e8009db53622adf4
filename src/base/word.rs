//! Sequences of events, with repeats folded.

use std::fmt;

use super::{Event, joined};

/// A sequence of events. A block that repeats is stored once, with its count.
///
/// `Display` writes it as an expression: `D t^1000 U`.
#[derive(Clone, Debug, Default)]
pub struct Word {
    blocks: Vec<(Vec<Event>, u64)>,
}

impl Word {
    /// The longest block that collecting a word looks for repeats of.
    const LONGEST_PERIOD: usize = 16;
    /// Fewer events than this read better written out.
    const SHORTEST_FOLD: usize = 12;

    /// Appends `events`, `times` over.
    pub fn push(&mut self, events: &[Event], times: u64) {
        match self.blocks.last_mut() {
            _ if events.is_empty() || times == 0 => {}
            Some((last, own @ 2..)) if last == events && own.checked_add(times).is_some() => {
                *own += times
            }
            Some((last, 1)) if times == 1 => {
                last.extend_from_slice(events);
                if let [.., (earlier, own), (last, 1)] = self.blocks.as_mut_slice()
                    && earlier == last
                    && *own < u64::MAX
                {
                    *own += 1;
                    self.blocks.pop();
                }
            }
            Some((last, 1)) if last.ends_with(events) && times < u64::MAX => {
                last.truncate(last.len() - events.len());
                self.blocks.pop_if(|(last, _)| last.is_empty());
                self.push(events, times + 1);
            }
            _ => self.blocks.push((events.to_vec(), times)),
        }
    }

    /// How many events [`Self::push_word`] would store.
    pub(crate) fn cost_of_repeating(&self, times: u64) -> u128 {
        let stored: usize = self.blocks.iter().map(|(events, _)| events.len()).sum();
        stored as u128 * if self.folded(times).is_some() { 1 } else { u128::from(times) }
    }

    /// Appends another word, `times` over.
    pub(crate) fn push_word(&mut self, other: &Self, times: u64) {
        match other.folded(times) {
            Some((events, times)) => self.push(events, times),
            None => (0..times)
                .flat_map(|_| other.blocks())
                .for_each(|(events, own)| self.push(events, own)),
        }
    }

    /// The word `times` over as one block, if it is one.
    fn folded(&self, times: u64) -> Option<(&[Event], u64)> {
        match self.blocks.as_slice() {
            [] => Some((&[], 0)),
            [(events, own)] => Some((events, own.checked_mul(times)?)),
            _ => None,
        }
    }

    /// The blocks in order, each with the number of times that it occurs.
    pub fn blocks(&self) -> impl Iterator<Item = (&[Event], u64)> {
        self.blocks.iter().map(|(events, times)| (events.as_slice(), *times))
    }

    /// Every event, unfolded.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.blocks().flat_map(|(events, times)| (0..times).flat_map(move |_| events))
    }

    /// The number of events, or `u64::MAX` if there are more.
    pub fn len(&self) -> u64 {
        let lengths =
            self.blocks().map(|(events, times)| times.saturating_mul(events.len() as u64));
        lengths.fold(0, u64::saturating_add)
    }

    /// Whether this is the empty word.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }
}

impl<E: Into<Event>> FromIterator<E> for Word {
    fn from_iter<I: IntoIterator<Item = E>>(events: I) -> Self {
        let events: Vec<Event> = events.into_iter().map(Into::into).collect();
        let mut word = Self::default();
        let mut rest = events.as_slice();
        while !rest.is_empty() {
            let (period, times) = (1..=Self::LONGEST_PERIOD.min(rest.len()))
                .map(|period| {
                    (period, rest.chunks(period).take_while(|c| **c == rest[..period]).count())
                })
                .find(|&(period, times)| times >= 3 && period * times >= Self::SHORTEST_FOLD)
                .unwrap_or((1, 1));
            word.push(&rest[..period], times as u64);
            rest = &rest[period * times..];
        }
        word
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("()");
        }
        let blocks = self.blocks().map(|block| match block {
            (events, 1) => joined(events, " "),
            ([event], times) => format!("{event}^{times}"),
            (events, times) => format!("({})^{times}", joined(events, " ")),
        });
        f.write_str(&joined(blocks, " "))
    }
}
