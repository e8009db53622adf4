//! Claims. Their keywords can be events too, so the operator is found before either side is read.

use super::Parsed;
use super::ast::{Check, Claim};
use super::cursor::Cursor;
use super::lexer::{Kind, Token};
use super::name::name_len;
use crate::base::Diagnostic;

/// From the one that is least likely to be an event.
const OPERATORS: [&[&str]; 5] = [
    &["satisfies"],
    &["<=", "=="],
    &["deadlock-free", "can-finish"],
    &["refines", "never"],
    &["in"],
];

pub(super) const HOW_TO_CLAIM: &str = "write `check` and then a claim with `in`, `<=`, `==`, `refines`, `never`, `deadlock-free`, `can-finish` or `satisfies`";

#[derive(Clone, Copy)]
pub(super) struct Operator<'a> {
    text: &'a str,
    at: usize,
    len: usize,
}

/// The likeliest places in `tokens` for the claim's operator.
pub(super) fn find_operators<'a>(text: &'a str, tokens: &[Token]) -> Vec<Operator<'a>> {
    let mut found = all_operators(text, tokens);
    let is_found = |group: &&&[&str]| found.iter().any(|operator| group.contains(&operator.text));
    let group = OPERATORS.iter().find(is_found).copied().unwrap_or_default();
    found.retain(|operator| group.contains(&operator.text));
    found
}

fn all_operators<'a>(text: &'a str, tokens: &[Token]) -> Vec<Operator<'a>> {
    let mut found = Vec::new();
    let (mut at, mut depth) = (0, 0);
    while let Some(token) = tokens.get(at) {
        let len = name_len(&tokens[at..], &["-", "."]).max(1);
        let word = match token.kind {
            Kind::Symbol(symbol) => symbol,
            _ => &text[token.span.to(tokens[at + len - 1].span).range()],
        };
        let follows_operand = at > 0 && tokens[at - 1].can_end_expression();
        let fits = match (word, tokens.get(at + len)) {
            ("<=" | "==", _) => at == 0 || !tokens[at - 1].is("^"),
            ("deadlock-free" | "can-finish", _) => follows_operand,
            ("satisfies" | "refines" | "never" | "in", Some(next)) => {
                follows_operand
                    && (next.can_start_expression() || (word == "satisfies" && next.is("!")))
            }
            _ => false,
        };
        if fits && depth == 0 {
            found.push(Operator { text: word, at, len });
        }
        depth += token.nesting();
        at += len;
    }
    found
}

impl<'a> Cursor<'a> {
    /// What follows the word `check`.
    pub fn check(&mut self) -> Parsed<Check> {
        let (keyword, text) = (self.previous().span, self.rest_on_one_line());
        let is_negated = self.peek_plain_name().0 == "not"
            && self.ahead(1).can_start_expression()
            && !find_operators(self.text, &self.rest()[1..]).is_empty()
            && self.eat("not");
        let operator = self.claim_operator()?;
        if operator.at == 0 {
            return Err(self.expected("a flow"));
        }
        let mut left_side = self.split_off(operator.at);
        let left = left_side.expression()?;
        left_side.expect_end()?;
        self.split_off(operator.len);
        let claim = match operator.text {
            "satisfies" => Claim::Satisfies(self.formula()?),
            "<=" => Claim::Subset(self.expression()?),
            "==" => Claim::Equal(self.expression()?),
            "deadlock-free" => Claim::DeadlockFree,
            "can-finish" => Claim::CanFinish,
            "refines" => Claim::Refines(self.expression()?),
            "never" => Claim::Never(self.expression()?),
            _ => Claim::In(self.expression()?),
        };
        Ok(Check { keyword, text, is_negated, left, claim })
    }

    pub fn rest_on_one_line(&self) -> String {
        let tokens = self.rest();
        let spaced = tokens.iter().enumerate().flat_map(|(at, token)| {
            let is_apart = at > 0 && !tokens[at - 1].touches(token);
            [if is_apart { " " } else { "" }, self.slice(token.span)]
        });
        spaced.collect()
    }

    fn claim_operator(&self) -> Parsed<Operator<'a>> {
        let mut found = find_operators(self.text, self.rest());
        if let [chosen] = *found {
            // In `A never b and A can-finish`, the weaker operator is no event either.
            let follows_flow = |at: usize| self.flows.contains_key(self.word_ahead(at - 1));
            let is_rival = |other: &Operator| match other.text {
                "<=" | "==" => other.at < chosen.at,
                "in" | "never" => follows_flow(other.at) && other.at < chosen.at,
                _ => other.at != chosen.at,
            };
            found.extend(all_operators(self.text, self.rest()).into_iter().filter(is_rival));
        }
        match *found {
            [] => {
                Err(Diagnostic::at(self.previous().span, "this check has no claim")
                    .help(HOW_TO_CLAIM))
            }
            [only] => Ok(only),
            // `check in out in in G`: the word ends where only a flow is left.
            [.., last] if found[0].text == "in" && self.is_one_flow(last.at + 1) => Ok(last),
            [_, second, ..] => Err(Diagnostic::at(
                self.ahead(second.at).span,
                "this claim reads two ways, since it has a second operator",
            )
            .help(
                "write one claim to a `check`, and put an event with an operator's name in quotes",
            )),
        }
    }

    /// Whether a flow's name or a bracket opens what is left at `distance`.
    fn is_one_flow(&self, distance: usize) -> bool {
        self.ahead(distance).is("(") || self.flows.contains_key(self.word_ahead(distance))
    }
}
