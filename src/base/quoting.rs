//! Names in double quotes, as both specs and traces write them.
//!
//! `\"` is a quote and `\\` is a backslash. Any other backslash stands for itself, so that a
//! Windows path needs no care.

use std::borrow::Cow;

/// The length, quotes included, of the quoted name that starts `text`; `None` if its line or the
/// text ends first.
pub(crate) fn quoted_len(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        at += match bytes.get(at..)? {
            [] | [b'\n' | b'\r', ..] => return None,
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'"' | b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// The length of a text up to and including the next copy of its first byte that no backslash
/// escapes. This is how a regex and a DOT string end.
pub(crate) fn delimited_len(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while bytes.get(at)? != &bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// The reverse of [`unquote`].
pub(crate) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The name within a text that [`quoted_len`] measured.
pub(crate) fn unquote(quoted: &str) -> Cow<'_, str> {
    let inner = &quoted[1..quoted.len() - 1];
    if !inner.contains('\\') {
        return inner.into();
    }
    let pieces: Vec<String> =
        inner.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect();
    pieces.join("\\").into()
}
