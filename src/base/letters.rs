//! Letters: the numbers that the engines use in place of event names.

use std::sync::Arc;

/// A class of events that the flows in hand cannot tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Letter(pub u32);

impl Letter {
    /// The events that nothing names.
    pub const OTHER: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Some letters, or all but some. Its size follows what is listed, not the alphabet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct LetterSet {
    sorted: Arc<[Letter]>,
    is_complement: bool,
}

impl LetterSet {
    pub fn all() -> Self {
        Self::default().complement()
    }

    pub fn complement(&self) -> Self {
        Self { sorted: self.sorted.clone(), is_complement: !self.is_complement }
    }

    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty() && !self.is_complement
    }

    /// The member, if one is listed and there are no others.
    pub fn single(&self) -> Option<Letter> {
        self.sorted.first().copied().filter(|_| self.sorted.len() == 1 && !self.is_complement)
    }

    pub fn contains(&self, letter: Letter) -> bool {
        self.sorted.binary_search(&letter).is_ok() != self.is_complement
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self> + Clone) -> Self {
        match sets.clone().into_iter().find(|set| set.is_complement) {
            None => sets.into_iter().flat_map(|set| set.sorted.iter().copied()).collect(),
            Some(wide) => {
                let is_in_none = |&l: &Letter| !sets.clone().into_iter().any(|set| set.contains(l));
                wide.sorted.iter().copied().filter(is_in_none).collect::<Self>().complement()
            }
        }
    }

    /// The members in order, out of an alphabet of `size` letters.
    pub fn iter(&self, size: usize) -> impl Iterator<Item = Letter> + '_ {
        let (listed, scanned) =
            if self.is_complement { (&[][..], size) } else { (&*self.sorted, 0) };
        let unlisted = (0..scanned as u32).map(Letter).filter(|&letter| self.contains(letter));
        listed.iter().copied().chain(unlisted)
    }
}

impl FromIterator<Letter> for LetterSet {
    fn from_iter<I: IntoIterator<Item = Letter>>(letters: I) -> Self {
        let mut sorted: Vec<Letter> = letters.into_iter().collect();
        sorted.sort_unstable();
        sorted.dedup();
        Self { sorted: sorted.into(), is_complement: false }
    }
}
