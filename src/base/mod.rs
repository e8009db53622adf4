//! The vocabulary that every other layer shares.

mod alphabet;
mod budget;
mod diagnostic;
mod event;
mod interner;
mod letters;
mod pipeline;
mod prefetch;
mod progress;
mod quoting;
mod source;
mod word;
mod xml;

use std::hash::{BuildHasher, Hash};

pub(crate) use alphabet::{Alphabet, AlphabetBuilder};
pub(crate) use budget::Budget;
pub use budget::{Limit, Limits};
pub use diagnostic::Diagnostic;
pub(crate) use event::is_word_character;
pub use event::{Event, EventSet};
pub(crate) use interner::{Id, Interner};
pub(crate) use letters::{Letter, LetterSet};
pub(crate) use pipeline::Pipeline;
pub(crate) use prefetch::prefetch;
pub use progress::Progress;
pub(crate) use quoting::{delimited_len, quoted_len, unquote};
pub(crate) use source::{LARGEST_FILE, Source, Span, decode, read_whole};
pub use word::Word;
pub(crate) use xml::{Tag, attribute, read_xml};

pub(crate) use rustc_hash::{FxHashMap as Map, FxHashSet as Set};
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
pub(crate) type OrderedSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// Runs `body` with stack to spare. Every recursion over the user's input goes through here.
pub(crate) fn descend<R>(body: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, body)
}

/// One bit for each item. A set can be within another only if its filter is.
pub(crate) fn bloom_filter<T: Hash>(items: &[T]) -> u128 {
    let bit = |item| 1 << (rustc_hash::FxBuildHasher.hash_one(item) % u64::from(u128::BITS));
    items.iter().fold(0, |filter, item| filter | bit(item))
}

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 event`, `1,200 events`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The items, written with `separator` between them.
pub(crate) fn joined(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
