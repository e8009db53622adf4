//! Events and sets of events, by name.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use super::{OrderedSet, Set, joined};

/// The name of something that can happen. Cheap to clone.
///
/// `Display` writes it as a spec would, in quotes where it needs them.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Event(Arc<str>);

impl Event {
    /// The name, with no quotes.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// No trace can hold a NUL.
    const RESERVED: &str = "\0\0";

    /// An event for the library's own use, which no trace can hold.
    pub(crate) fn reserved(name: &str) -> Self {
        format!("{}{name}", Self::RESERVED).into()
    }

    pub(crate) fn reserved_name(&self) -> Option<&str> {
        self.0.strip_prefix(Self::RESERVED)
    }

    pub(crate) fn quoted(&self) -> String {
        let escaped = self.0.chars().map(|c| match c {
            '"' | '\\' => format!("\\{c}"),
            // A name from a log must not reach the terminal as an escape sequence.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                c.escape_unicode().to_string()
            }
            _ => c.to_string(),
        });
        format!("\"{}\"", escaped.collect::<String>())
    }

    fn needs_quotes(&self) -> bool {
        let is_word = |part: &str| {
            !matches!(part, "" | "_" | "λ" | "ε") && part.chars().all(is_word_character)
        };
        !self.0.split(['.', '-']).all(is_word)
    }
}

/// Whether a name can hold this character with no quotes.
pub(crate) fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || unicode_ident::is_xid_continue(c)
}

impl From<&str> for Event {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl From<String> for Event {
    fn from(name: String) -> Self {
        Self(name.into())
    }
}

impl AsRef<str> for Event {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Event {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.needs_quotes() { f.write_str(&self.quoted()) } else { f.write_str(&self.0) }
    }
}

/// Some events, or every event but some.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EventSet {
    listed: Arc<[Event]>,
    is_complement: bool,
}

impl EventSet {
    /// These events and no others.
    pub fn of(events: impl IntoIterator<Item: Into<Event>>) -> Self {
        let distinct: OrderedSet<Event> = events.into_iter().map(Into::into).collect();
        Self { listed: distinct.into_iter().collect(), is_complement: false }
    }

    /// Every event but these, whether or not anything names it.
    pub fn except(events: impl IntoIterator<Item: Into<Event>>) -> Self {
        Self::of(events).complement()
    }

    /// Every event.
    pub fn all() -> Self {
        Self { listed: Arc::new([]), is_complement: true }
    }

    /// Every event that is not in this set.
    pub fn complement(&self) -> Self {
        Self { listed: self.listed.clone(), is_complement: !self.is_complement }
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        let filtered = |kept: &Self, by: &Self, is_kept_if_listed: bool| {
            let listed: Set<&Event> = by.listed().iter().collect();
            Self::of(
                kept.listed()
                    .iter()
                    .filter(|event| listed.contains(event) == is_kept_if_listed)
                    .cloned(),
            )
        };
        match (self.is_complement, other.is_complement) {
            (false, is_complement) => filtered(self, other, is_complement),
            (true, true) => filtered(other, self, false),
            (true, false) => Self::except(self.listed().iter().chain(other.listed()).cloned()),
        }
    }

    /// The members or, if [`is_complement`](Self::is_complement), the exceptions.
    pub fn listed(&self) -> &[Event] {
        &self.listed
    }

    /// Whether the set holds every event but those [`listed`](Self::listed).
    pub fn is_complement(&self) -> bool {
        self.is_complement
    }

    /// Whether the set holds no event.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && !self.is_complement
    }

    /// The set as an expression: `a`, `[a b]`, `[^a b]` or `_`.
    pub(crate) fn as_class(&self) -> String {
        match (self.is_complement, self.listed()) {
            (false, [event]) => event.to_string(),
            (false, listed) => format!("[{}]", joined(listed, " ")),
            (true, []) => "_".into(),
            (true, listed) => format!("[^{}]", joined(listed, " ")),
        }
    }

    /// As `Display` writes it, but with only the first few of many events.
    pub fn briefly(&self) -> String {
        const MOST: usize = 20;
        match self.listed.split_at_checked(MOST) {
            Some((first, more @ [_, ..])) => {
                format!("{} and {} more", Self { listed: first.into(), ..*self }, more.len())
            }
            _ => self.to_string(),
        }
    }

    /// Whether `event` is a member. Linear in the events listed.
    pub fn contains(&self, event: &str) -> bool {
        self.listed.iter().any(|listed| listed.as_str() == event) != self.is_complement
    }
}

impl fmt::Display for EventSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = joined(self.listed(), ", ");
        match (self.is_complement, self.listed.is_empty()) {
            (false, true) => f.write_str("no event"),
            (false, false) => f.write_str(&names),
            (true, true) => f.write_str("any event"),
            (true, false) => write!(f, "any event but {names}"),
        }
    }
}
