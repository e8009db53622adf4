//! Text to tokens.
//!
//! `-` and `.` are tokens of their own, and the parser joins them to the words that they touch,
//! since `n-1` is one name in a flow and a subtraction in a count.

use super::Parsed;
use super::cursor::Dialect;
use crate::base::{Diagnostic, Span, delimited_len, is_word_character, quoted_len};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Quoted,
    /// `/…/`, which only `import`, `ignore` or `=` can come before.
    Regex,
    /// Punctuation, in its ASCII spelling.
    Symbol(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

impl Token {
    pub fn is(&self, symbol: &str) -> bool {
        matches!(self.kind, Kind::Symbol(own) if own == symbol)
    }

    pub fn touches(&self, next: &Self) -> bool {
        self.span.end == next.span.start
    }

    /// How it changes the depth of brackets.
    pub fn nesting(&self) -> isize {
        match self.kind {
            Kind::Symbol("(" | "[" | "{") => 1,
            Kind::Symbol(")" | "]" | "}") => -1,
            _ => 0,
        }
    }

    pub fn can_start_expression(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted | Kind::Symbol("(" | "[" | "~" | "λ" | "∅"))
    }

    pub fn can_end_expression(&self) -> bool {
        matches!(
            self.kind,
            Kind::Word
                | Kind::Quoted
                | Kind::Regex
                | Kind::Symbol(")" | "]" | "}" | "*" | "+" | "?" | "⊗" | "λ" | "∅")
        )
    }
}

/// Longest first.
const SYMBOLS: [&str; 39] = [
    "<->", "<=>", "=>", "||", "&&", "<=", ">=", "==", "!=", "->", "..", "(", ")", "[", "]", "{",
    "}", "|", "&", "\\", "~", "*", "+", "?", "^", "<", ">", "=", ",", ";", ".", "-", "/", "%", "!",
    "⊗", "∅", "@", ":",
];

const OTHER_SPELLINGS: [(char, &str); 11] = [
    ('∪', "|"),
    ('⊕', "||"),
    ('⧢', "||"),
    ('∩', "&"),
    ('⊆', "<="),
    ('≤', "<="),
    ('≥', ">="),
    ('≠', "!="),
    ('→', "->"),
    ('↔', "<->"),
    ('¬', "!"),
];

/// In a model, one of these ends the name of a next value.
pub(crate) const PRIMES: [char; 3] = ['\'', '’', '′'];

/// The tokens of `text`, ending in [`Kind::End`].
pub(super) fn tokenize(text: &str, dialect: Dialect) -> Parsed<Vec<Token>> {
    let is_model = dialect == Dialect::Model;
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut starts_line = true;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        if first.is_whitespace() {
            starts_line |= first == '\n';
            start += first.len_utf8();
        } else if first == '#' || rest.starts_with("//") {
            start += rest.find('\n').unwrap_or(rest.len());
        } else if is_model && rest.starts_with("/*") {
            let unclosed =
                || Diagnostic::at(Span { start, end: start + 2 }, "this comment is not closed");
            start += 4 + rest[2..].find("*/").ok_or_else(unclosed)?;
        } else {
            let span = |len| Span { start, end: start + len };
            let may_be_regex = tokens.last().is_some_and(|last: &Token| {
                matches!(&text[last.span.range()], "import" | "ignore" | "=")
            });
            let regex =
                may_be_regex.then(|| regex_len(rest)).flatten().map(|len| (Kind::Regex, len));
            let (kind, mut len) = regex
                .or_else(|| token_at(rest, first))
                .ok_or_else(|| stray(first, span(first.len_utf8()), is_model))?;
            if is_model && kind == Kind::Word {
                len += rest[len..]
                    .chars()
                    .next()
                    .filter(|next| PRIMES.contains(next))
                    .map_or(0, char::len_utf8);
            }
            tokens.push(Token { kind, span: span(len), starts_line });
            starts_line = false;
            start += len;
        }
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, span: Span { start: end, end }, starts_line: true });
    Ok(tokens)
}

fn regex_len(rest: &str) -> Option<usize> {
    delimited_len(rest.lines().next().filter(|line| line.starts_with('/'))?)
}

fn token_at(rest: &str, first: char) -> Option<(Kind, usize)> {
    if is_word_character(first) {
        let len = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
        let is_empty_word = matches!(&rest[..len], "λ" | "ε");
        return Some((if is_empty_word { Kind::Symbol("λ") } else { Kind::Word }, len));
    }
    if first == '"' {
        return Some((Kind::Quoted, quoted_len(rest)?));
    }
    // As in `<p>=> <q>`.
    if rest.starts_with(">=>") {
        return Some((Kind::Symbol(">"), 1));
    }
    if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        return Some((Kind::Symbol(symbol), symbol.len()));
    }
    let (_, symbol) = OTHER_SPELLINGS.iter().find(|(other, _)| *other == first)?;
    Some((Kind::Symbol(symbol), first.len_utf8()))
}

fn stray(character: char, span: Span, is_model: bool) -> Diagnostic {
    match character {
        _ if is_model && PRIMES.contains(&character) => {
            Diagnostic::at(span, "a prime touches the name of a variable, as in `x'`")
        }
        '"' => Diagnostic::at(span, "this quote is not closed on its line"),
        '\0' => Diagnostic::new("the spec holds NUL bytes")
            .help("save it as UTF-8, or as UTF-16 with a byte-order mark"),
        '“' | '”' | '„' | '‘' | '’' | '\'' => {
            Diagnostic::at(span, format!("`{character}` does not quote an event"))
                .help("use straight double quotes: \"Create Fine\"")
        }
        _ => Diagnostic::at(span, format!("unexpected character `{}`", character.escape_debug()))
            .help("an event that holds it goes in double quotes"),
    }
}
