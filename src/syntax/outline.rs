//! Where each statement starts, and of what kind it is.
//!
//! This comes before parsing, because `name(` is a call only if some definition, perhaps a later
//! or an imported one, gives `name` parameters.

use std::ops::Range;

use super::Parsed;
use super::ast::{Ident, Statement};
use super::claim::find_operators;
use super::cursor::{Cursor, DEEPEST_NESTING, Dialect, FlowNames, too_deep};
use super::lexer::{Kind, Token, tokenize};
use super::name::name_len;
use super::strays;
use crate::base::Diagnostic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    Flow,
    Const,
    Events,
    Fluent,
    Let,
    Property,
    When,
    Pattern,
    Ignore,
    Tick,
    Import,
    Check,
}

pub(crate) struct Outline {
    tokens: Vec<Token>,
    statements: Vec<(Opening, Range<usize>)>,
    /// The flows that the text defines.
    pub flows: FlowNames,
    /// The paths of its `import` statements.
    pub imports: Vec<Ident>,
}

impl Outline {
    pub fn new(text: &str) -> Parsed<Self> {
        let tokens = tokenize(text, Dialect::Words)?;
        let statements = split(text, &tokens)?;
        let (mut flows, mut imports) = (FlowNames::default(), Vec::new());
        let no_flows = FlowNames::default();
        for (opening, range) in &statements {
            let mut cursor = Cursor::new(text, &tokens[range.clone()], &no_flows, Dialect::Words);
            match opening {
                Opening::Flow => {
                    let name = cursor.plain_name(&["-", "."])?;
                    flows.insert(name.value, cursor.peek().is("("));
                }
                Opening::Import => {
                    cursor.bump();
                    imports.push(cursor.quoted()?);
                    cursor.expect_end()?;
                }
                _ => {}
            }
        }
        Ok(Self { tokens, statements, flows, imports })
    }

    /// Every statement but the imports, given all the flows that the text can refer to.
    pub fn parse(
        &self,
        text: &str,
        flows: &FlowNames,
        dialect: Dialect,
        warnings: &mut Vec<Diagnostic>,
    ) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        for (opening, range) in &self.statements {
            strays::review(text, &self.tokens[range.clone()], flows, warnings)?;
            let mut cursor = Cursor::new(text, &self.tokens[range.clone()], flows, dialect);
            statements.extend(cursor.statement(*opening)?);
        }
        Ok(statements)
    }
}

/// Refuses brackets that do not pair up, since they would hide where statements start.
pub(super) fn check_brackets(text: &str, tokens: &[Token]) -> Parsed<()> {
    let mut open: Vec<&Token> = Vec::new();
    let unclosed = |opener: &Token| {
        Diagnostic::at(
            opener.span,
            format!("this `{}` is never closed", &text[opener.span.range()]),
        )
    };
    for token in tokens {
        match (token.nesting(), open.last()) {
            (0, _) => {}
            (1, _) if open.len() >= DEEPEST_NESTING => return Err(too_deep(token.span)),
            (1, _) => open.push(token),
            (_, None) => {
                return Err(Diagnostic::at(
                    token.span,
                    format!("this `{}` closes nothing", &text[token.span.range()]),
                ));
            }
            (_, Some(opener)) => {
                let pairs = [("(", ")"), ("[", "]"), ("{", "}")];
                if !pairs.iter().any(|(left, right)| opener.is(left) && token.is(right)) {
                    return Err(unclosed(opener));
                }
                open.pop();
            }
        }
    }
    open.pop().map_or(Ok(()), |opener| Err(unclosed(opener)))
}

/// Works from the last line up, since whether `check` opens a statement depends on what follows.
fn split(text: &str, tokens: &[Token]) -> Parsed<Vec<(Opening, Range<usize>)>> {
    check_brackets(text, tokens)?;
    let mut statements = Vec::new();
    let mut end = tokens.len() - 1;
    let mut depth = 0;
    for at in (0..end).rev() {
        depth -= tokens[at].nesting();
        let previous = at.checked_sub(1).map(|previous| &tokens[previous]);
        let is_first = previous.is_none_or(|previous| previous.is(";"));
        if depth == 0 && tokens[at].is(";") {
            end = at;
        } else if depth == 0 && (is_first || tokens[at].starts_line) {
            let may_open = is_first || previous.is_some_and(Token::can_end_expression);
            match opening(text, &tokens[at..end], may_open, is_first)? {
                Some(opening) => {
                    statements.push((opening, at..end));
                    end = at;
                }
                None if is_first => {
                    return Err(Diagnostic::at(tokens[at].span, "expected a statement")
                        .help("define a flow with `name = …`, or state a claim with `check …`"));
                }
                None => {}
            }
        }
    }
    statements.reverse();
    Ok(statements)
}

/// The statement that `tokens` open, if any. `may_open` says that what comes before them is
/// complete, and `must_open` that nothing does.
fn opening(
    text: &str,
    tokens: &[Token],
    may_open: bool,
    must_open: bool,
) -> Parsed<Option<Opening>> {
    if is_definition(tokens) {
        return Ok(Some(Opening::Flow));
    }
    if name_len(tokens, &["-", "."]) != 1 {
        return Ok(None);
    }
    let (keyword, rest) = (&text[tokens[0].span.range()], &tokens[1..]);
    let defines = is_definition(rest) && !rest[0].starts_line;
    let is_quoted =
        matches!(rest, [name, equals, ..] if name.kind == Kind::Quoted && equals.is("="));
    let names_a_value = defines || (is_quoted && !rest[0].starts_line);
    Ok(Some(match keyword {
        "const" if defines => Opening::Const,
        "fluent" if defines => Opening::Fluent,
        "let" if defines => Opening::Let,
        "import" if may_open && rest.first().is_some_and(|path| path.kind == Kind::Quoted) => {
            Opening::Import
        }
        "events" if must_open || (may_open && is_event_list(rest)) => Opening::Events,
        "check" if must_open || !find_operators(text, rest).is_empty() => Opening::Check,
        "event" if names_a_value => Opening::Pattern,
        "tick" if names_a_value => Opening::Tick,
        "ignore" if rest.first().is_some_and(|regex| regex.kind == Kind::Regex) => Opening::Ignore,
        "property" if defines => Opening::Property,
        "when" if may_open && rest.iter().any(|token| &text[token.span.range()] == "assert") => {
            Opening::When
        }
        _ => return Ok(None),
    }))
}

fn is_event_list(tokens: &[Token]) -> bool {
    let len = name_len(tokens, &["-", "."]).max(1);
    let is_name =
        tokens.first().is_some_and(|first| matches!(first.kind, Kind::Word | Kind::Quoted));
    is_name && tokens.get(len).is_none_or(|next| next.is(",") || next.is("."))
}

/// Whether `tokens` begin `name =` or `name(a, b) =`.
fn is_definition(tokens: &[Token]) -> bool {
    let len = name_len(tokens, &["-", "."]);
    let mut rest = &tokens[len..];
    if rest.first().is_some_and(|open| open.is("(")) {
        let inside =
            rest[1..].iter().take_while(|token| token.kind == Kind::Word || token.is(",")).count();
        rest = rest.get(inside + 2..).filter(|_| rest[inside + 1].is(")")).unwrap_or_default();
    }
    len > 0 && rest.first().is_some_and(|equals| equals.is("="))
}
