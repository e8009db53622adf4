//! Putting a user's names into code, where they must stay names, comments or strings.

use crate::base::{Event, Set};

/// Gives out identifiers that differ in more than case.
#[derive(Default)]
pub(super) struct Identifiers(Set<String>);

impl Identifiers {
    /// The prefix keeps it from being a keyword.
    pub fn fresh(&mut self, prefix: &str, text: &str) -> String {
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem = words.fold(prefix.to_owned(), |name, word| name + "_" + word);
        let names =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        { names }.find(|name| self.0.insert(name.to_lowercase())).unwrap_or_default()
    }
}

/// For a comment that runs to the end of its line.
pub(super) fn remark(text: &str) -> String {
    let quoted = Event::from(text).quoted();
    quoted
        .chars()
        .map(|c| if c.is_ascii() { c.to_string() } else { c.escape_unicode().to_string() })
        .collect()
}

pub(super) fn c_string(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" _.-+:".contains(&byte);
    let escaped = text.bytes().map(|byte| {
        if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Fills each `${hole}` in one pass, so that no filling is read again.
pub(super) fn filled(template: &str, fillings: &[(&str, String)]) -> String {
    let mut pieces = template.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.filter_map(|piece| piece.split_once('}')).fold(start, |text, (hole, rest)| {
        text + fillings.iter().find(|filling| filling.0 == hole).map_or("", |filling| &filling.1)
            + rest
    })
}

/// Numbers with commas, a few to a line.
pub(super) fn rows(numbers: impl IntoIterator<Item: ToString>) -> String {
    let numbers = Vec::from_iter(numbers.into_iter().map(|number| number.to_string()));
    numbers.chunks(16).map(|row| format!("\n    {},", row.join(", "))).collect::<String>() + "\n"
}
