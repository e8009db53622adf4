//! DOT in the narrower spelling that graphviz-rust's parser takes.
//!
//! That parser wants the word `subgraph` before every inner `{`, and quotes around a name that is
//! not ASCII. The kernel's models, and much DOT that people write, have neither.

use crate::base::{Diagnostic, delimited_len};

const DEEPEST_NESTING: usize = 100;

pub(super) fn respelt(text: &str) -> Result<String, Diagnostic> {
    let (mut spelt, mut rest) = (String::with_capacity(text.len()), text);
    let (mut depth, mut last_two) = (0usize, ["", ""]);
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        let (len, is_token) = match first {
            '"' => (delimited_len(rest).unwrap_or(rest.len()), true),
            '#' => (through("\n"), false),
            '/' if rest.starts_with("//") => (through("\n"), false),
            '/' if rest.starts_with("/*") => (through("*/"), false),
            _ if is_in_name(first) => (rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        let piece;
        (piece, rest) = rest.split_at(len);
        match piece {
            "{" if depth > 0 && !last_two.contains(&"subgraph") => spelt += "subgraph {",
            _ if is_in_name(first) && !piece.is_ascii() => spelt += &format!("\"{piece}\""),
            _ => spelt += piece,
        }
        depth = (depth + usize::from(piece == "{")).saturating_sub(usize::from(piece == "}"));
        if depth > DEEPEST_NESTING {
            return Err(Diagnostic::new(format!(
                "its subgraphs are nested more than {DEEPEST_NESTING} deep"
            )));
        }
        if is_token {
            last_two = if piece == "{" { ["", ""] } else { [last_two[1], piece] };
        }
    }
    Ok(spelt)
}
