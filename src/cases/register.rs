//! The cases by their keys.
//!
//! With a million cases, each look-up misses the cache twice, and that is most of the work of checking
//! a log. So its slot is asked for well ahead, and then its entry.

use std::ops::{Index, IndexMut};

use crate::base::{joined, prefetch};
use crate::log::{KEY_SEPARATOR, Key};

pub(crate) struct Register<State> {
    /// Open addressing, at most half full. A slot is a key's hash and one more than its number, or zero.
    slots: Vec<[u32; 2]>,
    entries: Vec<Entry<State>>,
    /// The long keys.
    text: Vec<u8>,
}

/// One line of the cache, and never part of two.
#[repr(align(64))]
struct Entry<State>(Key, State);

fn name(key: &[u8], log: &str) -> String {
    let parts = key.split(|&byte| byte == KEY_SEPARATOR).map(String::from_utf8_lossy);
    if key.is_empty() { log.into() } else { joined(parts, "+") }
}

impl<State> Default for Register<State> {
    fn default() -> Self {
        Self { slots: vec![[0; 2]; 16], entries: Vec::new(), text: Vec::new() }
    }
}

impl<State> Register<State> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.entries.iter().map(|entry| &entry.1)
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.entries[..]) + self.text.len()
    }

    pub fn key(&self, case: usize) -> Option<Vec<u8>> {
        Some(self.entries.get(case)?.0.bytes(&self.text).to_vec())
    }

    /// With its parts joined by `+`, or else the name of the log.
    pub fn name(&self, case: usize, log: &str) -> String {
        name(self.entries.get(case).map_or(&[], |entry| entry.0.bytes(&self.text)), log)
    }

    /// A case's state, and a way to get its name meanwhile.
    #[inline]
    pub fn with_name(&mut self, case: usize, log: &str) -> (&mut State, impl Fn() -> String) {
        let (Entry(key, state), text) = (&mut self.entries[case], &self.text);
        (state, move || name(key.bytes(text), log))
    }

    /// The first slot from a hash's own that is empty, or has that hash and a case that `fits`.
    #[inline]
    fn probe(&self, hash: u32, fits: impl Fn(usize) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        while let [own, number @ 1..=u32::MAX] = self.slots[at]
            && (own != hash || !fits(number as usize - 1))
        {
            at = (at + 1) & mask;
        }
        at
    }

    #[inline]
    pub fn prefetch_slot(&self, key: Key) {
        prefetch(&self.slots[key.hash() as usize & (self.slots.len() - 1)]);
    }

    /// The case that is likely to have a key, or one that does not exist. It prefetches that case.
    #[inline]
    pub fn guess(&self, key: Key) -> usize {
        let case = self.slots[self.probe(key.hash(), |_| true)][1].wrapping_sub(1) as usize;
        self.entries.get(case).into_iter().for_each(prefetch);
        case
    }

    #[inline]
    pub fn has(&self, case: usize, key: Key, text: &[u8]) -> bool {
        self.entries.get(case).is_some_and(|Entry(own, _)| own.equals(&self.text, key, text))
    }

    /// The case of a key, and whether it is new, in which case it has `state`.
    pub fn enter(&mut self, key: Key, text: &[u8], state: State) -> (usize, bool) {
        let at = self.probe(key.hash(), |case| self.has(case, key, text));
        if let Some(case) = self.slots[at][1].checked_sub(1) {
            return (case as usize, false);
        }
        self.entries.push(Entry(key.moved(text, &mut self.text), state));
        self.slots[at] = [key.hash(), self.entries.len() as u32];
        if 2 * self.entries.len() > self.slots.len() {
            let doubled = vec![[0; 2]; 2 * self.slots.len()];
            for slot in
                std::mem::replace(&mut self.slots, doubled).into_iter().filter(|slot| slot[1] > 0)
            {
                let at = self.probe(slot[0], |_| false);
                self.slots[at] = slot;
            }
        }
        (self.entries.len() - 1, true)
    }
}

impl<State> Index<usize> for Register<State> {
    type Output = State;

    #[inline]
    fn index(&self, case: usize) -> &State {
        &self.entries[case].1
    }
}

impl<State> IndexMut<usize> for Register<State> {
    #[inline]
    fn index_mut(&mut self, case: usize) -> &mut State {
        &mut self.entries[case].1
    }
}
