//! The partition of all events into letters.
//!
//! Two events share a letter when every set that the flows mention holds both or neither. So a
//! class of 500 events costs one column of a table, and the infinitely many events that nothing
//! names cost one more.

use std::sync::OnceLock;

use super::{Event, EventSet, Letter, LetterSet, Map, OrderedMap};

#[derive(Default)]
pub(crate) struct AlphabetBuilder {
    class_of: OrderedMap<Event, usize>,
    last_class: usize,
}

impl AlphabetBuilder {
    /// Makes sure that no letter covers both one of `events` and an event outside them.
    pub fn distinguish(&mut self, events: &[Event]) {
        let mut split_off = Map::default();
        for event in events {
            let class = self.class_of.entry(event.clone()).or_insert(0);
            *class = *split_off.entry(*class).or_insert_with(|| {
                self.last_class += 1;
                self.last_class
            });
        }
    }

    pub fn build(self) -> Alphabet {
        let mut letter_of_class = Map::default();
        let mut alphabet = Alphabet {
            letters: OrderedMap::default(),
            classes: vec![Vec::new()],
            fresh: OnceLock::new(),
        };
        for (event, class) in self.class_of {
            let letter = *letter_of_class.entry(class).or_insert_with(|| {
                alphabet.classes.push(Vec::new());
                Letter(alphabet.classes.len() as u32 - 1)
            });
            alphabet.classes[letter.index()].push(event.clone());
            alphabet.letters.insert(event, letter);
        }
        alphabet
    }
}

#[derive(Debug)]
pub(crate) struct Alphabet {
    letters: OrderedMap<Event, Letter>,
    classes: Vec<Vec<Event>>,
    fresh: OnceLock<Event>,
}

impl Alphabet {
    /// The number of letters, [`Letter::OTHER`] included.
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// One past the last letter. In a batch of traces, it ends each one.
    pub fn end_of_trace(&self) -> Letter {
        Letter(self.len() as u32)
    }

    pub fn letters(&self) -> impl Iterator<Item = Letter> + use<> {
        (0..self.len() as u32).map(Letter)
    }

    pub fn letter(&self, event: &str) -> Letter {
        self.letters.get(event).copied().unwrap_or(Letter::OTHER)
    }

    pub fn named(&self) -> impl Iterator<Item = (&Event, Letter)> {
        self.letters.iter().map(|(event, &letter)| (event, letter))
    }

    /// The letters of a set that the builder was told to distinguish.
    pub fn letter_set(&self, events: &EventSet) -> LetterSet {
        let listed: LetterSet = events.listed().iter().map(|e| self.letter(e.as_str())).collect();
        if events.is_complement() { listed.complement() } else { listed }
    }

    pub fn event_set(&self, letters: &LetterSet) -> EventSet {
        let events = |set: &LetterSet| {
            EventSet::of(set.iter(self.len()).flat_map(|l| &self.classes[l.index()]).cloned())
        };
        if letters.contains(Letter::OTHER) {
            events(&letters.complement()).complement()
        } else {
            events(letters)
        }
    }

    /// The named events of a letter.
    pub fn events_of(&self, letter: Letter) -> &[Event] {
        &self.classes[letter.index()]
    }

    /// One event of the letter; for [`Letter::OTHER`], a name that nothing else uses.
    pub fn example(&self, letter: Letter) -> Event {
        let fresh = || {
            // Among characters, it should be one too, or `--chars` could not replay it.
            let are_characters =
                self.letters.keys().all(|event| event.as_str().chars().count() == 1);
            let characters = ('a'..='z')
                .rev()
                .chain('!'..=char::MAX)
                .filter(|c| !c.is_whitespace() && !c.is_control());
            let unused = characters
                .map(String::from)
                .find(|name| !are_characters || !self.letters.contains_key(name.as_str()));
            let mut fresh = unused.filter(|_| are_characters).unwrap_or("other".into());
            while self.letters.contains_key(fresh.as_str()) {
                fresh.push('_');
            }
            fresh.into()
        };
        self.classes[letter.index()]
            .first()
            .unwrap_or_else(|| self.fresh.get_or_init(fresh))
            .clone()
    }
}
