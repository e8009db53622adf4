//! Hash-consing behind typed 32-bit ids.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Index;

use super::OrderedSet;

/// The place of a `T` in an [`Interner`]. Equal ids mean equal values.
#[derive(PartialEq, Eq)]
pub(crate) struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub const fn at(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

// Written out, since a derive would ask the same traits of `T`.
impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Eq> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T: Eq> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Interner<T>(OrderedSet<T>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self(OrderedSet::default())
    }
}

impl<T: Hash + Eq> Interner<T> {
    /// An interner that gives these values the ids 0, 1, 2 and so on.
    pub fn starting_with(values: impl IntoIterator<Item = T>) -> Self {
        Self(values.into_iter().collect())
    }

    pub fn intern(&mut self, value: T) -> Id<T> {
        Id::at(self.0.insert_full(value).0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    /// Bytes in use, not counting what the values point to.
    pub fn memory(&self) -> usize {
        self.len() * (size_of::<T>() + 3 * size_of::<usize>())
    }
}

impl<T> Index<Id<T>> for Interner<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}
