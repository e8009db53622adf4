//! Names in double quotes, as both specs and traces write them.
//!
//! `\"` is a quote, `\\` a backslash, and `\u{9}` a character by number. Any other backslash stands for itself, so that a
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

/// The name within a text that [`quoted_len`] measured.
pub(crate) fn unquote(quoted: &str) -> Cow<'_, str> {
    let inner = &quoted[1..quoted.len() - 1];
    if !inner.contains('\\') {
        return inner.into();
    }
    let (mut name, mut rest) = (String::new(), inner);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let numbered = || {
            let (digits, after) = escape.strip_prefix("u{")?.split_once('}')?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after))
        };
        let literal =
            ['"', '\\'].into_iter().find_map(|own| Some((own, escape.strip_prefix(own)?)));
        let character;
        (character, rest) = literal.or_else(numbered).unwrap_or(('\\', escape));
        name.extend(plain.chars().chain([character]));
    }
    (name + rest).into()
}
