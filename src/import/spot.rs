//! LTL in the syntax of Spot.

use crate::base::{Diagnostic, EventSet, Span, descend, grouped, quoted_len, unquote};
use crate::logic::runtime::gate::Window;
use crate::logic::{Formula, Logic, Part};
use crate::syntax::ast::Temporal;

const DEEPEST_NESTING: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Implies,
    Iff,
    Or,
    Xor,
    And,
    Temporal(Temporal),
    StrongRelease,
}

/// Each with how tightly it binds. A spelling comes before those that begin it.
const INFIXES: [(Infix, u8, &[&str]); 9] = [
    (Infix::Iff, 1, &["<-->", "<->", "<=>", "↔", "⇔"]),
    (Infix::Implies, 1, &["-->", "->", "=>", "→", "⇒"]),
    (Infix::Or, 2, &["||", "|", "\\/", "+", "∨"]),
    (Infix::Xor, 3, &["xor", "^", "⊕"]),
    (Infix::And, 4, &["&&", "&", "/\\", "*", "∧"]),
    (Infix::Temporal(Temporal::Until), 5, &["U"]),
    (Infix::Temporal(Temporal::Unless), 5, &["W"]),
    (Infix::Temporal(Temporal::Release), 5, &["R", "V"]),
    (Infix::StrongRelease, 5, &["M"]),
];

const PREFIXES: [(Temporal, &[&str]); 3] = [
    (Temporal::Eventually, &["F", "<>", "◇"]),
    (Temporal::Always, &["G", "[]", "□"]),
    (Temporal::Next, &["X[!]", "X", "○"]),
];

const WHOLE: Window = Window::steps(0, Window::ENDLESS);

pub(crate) fn read_ltl(text: &str) -> Result<Formula, Diagnostic> {
    let mut reader = Reader { text, at: 0, depth: 0 };
    let formula = reader.above(0)?;
    if reader.rest().is_empty() { Ok(formula) } else { Err(reader.expected("an operator")) }
}

fn temporal(operator: Temporal, window: Window, operands: Vec<Formula>) -> Formula {
    Logic::Atom(Part::Temporal(operator, window, operands))
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// `GFa` is two operators and a name, but `F1` is a name.
    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let is_operator = rest.starts_with(['F', 'G', 'X'])
            && !rest[1..].starts_with(|next: char| next.is_ascii_digit());
        let len = rest
            .find(|own: char| !own.is_alphanumeric() && !"_.".contains(own))
            .unwrap_or(rest.len());
        &rest[..if is_operator { 1 } else { len }]
    }

    fn peek(&mut self, spellings: &[&str]) -> Option<usize> {
        let (word, rest) = (self.word(), self.rest());
        spellings
            .iter()
            .find(|own| rest.starts_with(**own) && own.len() >= word.len())
            .map(|own| own.len())
    }

    fn eat(&mut self, spellings: &[&str]) -> bool {
        self.peek(spellings).map(|len| self.at += len).is_some()
    }

    fn expected(&mut self, what: &str) -> Diagnostic {
        let len = self.rest().chars().next().map_or(0, char::len_utf8);
        Diagnostic::at(Span { start: self.at, end: self.at + len }, format!("expected {what}"))
    }

    fn above(&mut self, floor: u8) -> Result<Formula, Diagnostic> {
        let depth = self.depth;
        self.deepen()?;
        let mut left = descend(|| self.operand())?;
        while let Some((infix, strength, spellings)) =
            INFIXES.into_iter().find(|own| self.peek(own.2).is_some()).filter(|own| own.1 > floor)
        {
            self.eat(spellings);
            let right = self.above(strength - u8::from(matches!(strength, 1 | 5)))?;
            left = match (infix, left) {
                (Infix::And, Logic::And(mut all)) => Logic::And({
                    all.push(right);
                    all
                }),
                (Infix::Or, Logic::Or(mut all)) => Logic::Or({
                    all.push(right);
                    all
                }),
                (Infix::And, left) => Logic::And(vec![left, right]),
                (Infix::Or, left) => Logic::Or(vec![left, right]),
                (Infix::Implies, left) => Logic::Or(vec![left.negated(), right]),
                (Infix::Iff, left) => Logic::Iff(left.into(), right.into()),
                (Infix::Xor, left) => {
                    self.deepen().map(|()| Logic::Iff(left.into(), right.into()).negated())?
                }
                (Infix::Temporal(operator), left) => temporal(operator, WHOLE, vec![left, right]),
                (Infix::StrongRelease, left) => {
                    temporal(Temporal::Unless, WHOLE, vec![left.negated(), right.negated()])
                        .negated()
                }
            };
        }
        self.depth = depth;
        Ok(left)
    }

    fn deepen(&mut self) -> Result<(), Diagnostic> {
        self.depth += 1;
        let what = || format!("at most {} levels of nesting", grouped(DEEPEST_NESTING as u64));
        if self.depth > DEEPEST_NESTING { Err(self.expected(&what())) } else { Ok(()) }
    }

    fn operand(&mut self) -> Result<Formula, Diagnostic> {
        if self.eat(&["!", "~", "¬"]) {
            return Ok(self.above(u8::MAX)?.negated());
        } else if let Some((operator, _)) = PREFIXES.into_iter().find(|own| self.eat(own.1)) {
            let window = self.window()?.unwrap_or(if operator == Temporal::Next {
                Window::steps(1, 1)
            } else {
                WHOLE
            });
            return Ok(temporal(operator, window, vec![self.above(u8::MAX)?]));
        } else if self.eat(&["("]) {
            let inner = self.above(0)?;
            return if self.eat(&[")"]) { Ok(inner) } else { Err(self.expected("`)`")) };
        }
        let (word, rest) = (self.word(), self.rest());
        let text =
            if rest.starts_with('"') { &rest[..quoted_len(rest).unwrap_or(0)] } else { word };
        let atom = match text.to_lowercase().as_str() {
            "1" | "true" => Logic::constant(true),
            "0" | "false" => Logic::constant(false),
            _ if text.is_empty()
                || text.starts_with(|first: char| first.is_ascii_digit())
                || INFIXES.iter().any(|own| own.2.contains(&text)) =>
            {
                return Err(self.expected("a proposition"));
            }
            _ if word.is_empty() => Logic::Atom(Part::Events(EventSet::of([&*unquote(text)]))),
            _ => Logic::Atom(Part::Events(EventSet::of([text]))),
        };
        self.at += text.len();
        Ok(if !self.eat(&["=1"]) && self.eat(&["=0"]) { atom.negated() } else { atom })
    }

    /// `[2]`, `[2:5]`, `[2..5]` or `[2:]`.
    fn window(&mut self) -> Result<Option<Window>, Diagnostic> {
        let Some((inside, _)) = self
            .rest()
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .filter(|own| !own.0.is_empty())
        else {
            return Ok(None);
        };
        let (near, far) = [":", "..", ","]
            .into_iter()
            .find_map(|between| inside.split_once(between))
            .unwrap_or((inside, inside));
        let number =
            |text: &str| text.trim().trim_end_matches('!').parse::<u32>().ok().map(i64::from);
        let far = if matches!(far.trim(), "" | "$") { Some(Window::ENDLESS) } else { number(far) };
        let (near, far) = number(near)
            .zip(far)
            .filter(|(near, far)| near <= far)
            .ok_or_else(|| self.expected("bounds, as in `[2:5]`"))?;
        self.at += inside.len() + 2;
        Ok(Some(Window::steps(near, far)))
    }
}
