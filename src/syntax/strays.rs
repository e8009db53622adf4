//! Mistyped statements.
//!
//! A line that opens no statement continues the one above it, so a slip in a `check` would turn it
//! into more events of a definition, and the claim would never be decided.

use super::Parsed;
use super::claim::find_operators;
use super::cursor::FlowNames;
use super::lexer::{Kind, Token};
use super::name::name_len;
use crate::base::Diagnostic;

const CLAIM_WORDS: [&str; 6] =
    ["satisfies", "satisfy", "refines", "deadlock", "deadlock-free", "can-finish"];

/// Refuses a line of `statement` that is surely meant as a statement of its own, and warns of one
/// that may be.
pub(super) fn review(
    text: &str,
    statement: &[Token],
    flows: &FlowNames,
    warnings: &mut Vec<Diagnostic>,
) -> Parsed<()> {
    let mut depth = 0;
    for (at, token) in statement.iter().enumerate() {
        if at > 0
            && depth == 0
            && token.starts_line
            && token.kind == Kind::Word
            && statement[at - 1].can_end_expression()
        {
            let len = 1 + statement[at + 1..].iter().take_while(|next| !next.starts_line).count();
            let line = Line::new(text, &statement[at..at + len]);
            let message = format!(
                "this line opens no statement, so `{}` would be one more event of the line above",
                line.words[0]
            );
            let quote = format!("if that is what you mean, write \"{}\" in quotes", line.words[0]);
            match line.mend(flows) {
                Some((true, mend)) => {
                    return Err(Diagnostic::at(token.span, message).help(mend).help(quote));
                }
                Some((false, mend)) => warnings.push(
                    Diagnostic::at(token.span, message).help(mend).help(quote).into_warning(),
                ),
                None => {}
            }
        }
        depth += token.nesting();
    }
    Ok(())
}

struct Line<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// Its names, and its other tokens one by one.
    words: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        let (mut words, mut rest) = (Vec::new(), tokens);
        while let Some(first) = rest.first() {
            let len = name_len(rest, &["-", "."]).max(1);
            words.push(&text[first.span.to(rest[len - 1].span).range()]);
            rest = &rest[len..];
        }
        Self { text, tokens, words }
    }

    /// Whether it is surely a mistyped statement or only perhaps, and how to write that statement.
    fn mend(&self, flows: &FlowNames) -> Option<(bool, &'static str)> {
        let is_near = |word: &str, keyword: &str| {
            word.len() <= keyword.len() + 3
                && strsim::osa_distance(&word.to_lowercase(), keyword) <= keyword.len().div_ceil(5)
        };
        let is_at_margin = self.text[..self.tokens[0].span.start].ends_with('\n');
        let is_word =
            |word: &str| word.starts_with(|c: char| c.is_alphanumeric() || "<>=!".contains(c));
        match *self.words {
            [first, second, ref rest @ ..] if is_near(first, "check") => {
                let is_about_a_flow =
                    flows.contains_key(second) && rest.first().is_some_and(|next| is_word(next));
                let has_claim = !find_operators(self.text, &self.tokens[1..]).is_empty()
                    || rest
                        .iter()
                        .any(|word| CLAIM_WORDS.iter().any(|keyword| is_near(word, keyword)));
                let is_sure = is_about_a_flow || has_claim;
                (is_sure || (is_at_margin && first.eq_ignore_ascii_case("check")))
                    .then_some((is_sure, super::claim::HOW_TO_CLAIM))
            }
            ["import" | "include" | "use", path]
                if path.trim_end_matches('"').ends_with(".flow") =>
            {
                Some((true, "an import is written `import \"other.flow\"`"))
            }
            ["when", _, second, ..]
                if is_near(second, "assert") || (is_at_margin && second == "{") =>
            {
                Some((true, "an assertion is written `when e assert F`"))
            }
            [first, _, "assert", ..] if is_near(first, "when") => {
                Some((true, "an assertion is written `when e assert F`"))
            }
            ["const", _, value] if value.parse::<u64>().is_ok() => {
                Some((true, "a const is written `const n = 8`"))
            }
            ["events", _, _, ..] if is_at_margin => {
                Some((true, "an alphabet is written with commas: `events a, b, c`"))
            }
            _ => None,
        }
    }
}
