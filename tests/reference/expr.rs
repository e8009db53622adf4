//! Expressions, and their text.

use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Expr {
    Empty,
    /// One of these events or, if the flag is set, any other.
    Class(Vec<char>, bool),
    Signal,
    Wait,
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// For each state, its branches: a flow, and the state after it if there is one.
    Machine(Vec<Vec<(Expr, Option<usize>)>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Repeat(usize, Option<usize>),
    Copies(usize, Option<usize>),
    Complement,
    Lock(char),
    Hide(char),
    Only(char),
    Rename(char, char),
    Prefix,
    Runs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Then,
    Or,
    Shuffle,
    Sync,
    And,
    Minus,
}

pub const SEMAPHORE: char = 's';

impl Unary {
    /// What `hide`, `only` and `rename` make of an event; `None` if they hide it.
    pub fn relabel(self, event: char) -> Option<char> {
        match self {
            Self::Hide(hidden) if event == hidden => None,
            Self::Only(kept) if event != kept => None,
            Self::Rename(from, to) if event == from => Some(to),
            _ => Some(event),
        }
    }
}

impl Expr {
    pub fn event(event: char) -> Self {
        Self::Class(vec![event], false)
    }

    pub fn anything() -> Self {
        Self::Class(vec![], true).under(Unary::Repeat(0, None))
    }

    pub fn under(self, operator: Unary) -> Self {
        Self::Unary(operator, self.into())
    }

    pub fn with(self, operator: Binary, right: Self) -> Self {
        Self::Binary(operator, self.into(), right.into())
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Unary(_, inner) => vec![inner],
            Self::Binary(_, left, right) => vec![left, right],
            Self::Machine(states) => states.iter().flatten().map(|(flow, _)| flow).collect(),
            _ => vec![],
        }
    }

    /// The operands of a shuffle, and of the shuffles directly within it.
    pub fn shuffled(&self) -> Vec<&Self> {
        match self {
            Self::Binary(Binary::Shuffle, left, right) => {
                [left.shuffled(), right.shuffled()].concat()
            }
            _ => vec![self],
        }
    }

    /// Whether copies take silent steps. The reference cannot say which of them are the same step.
    pub fn has_silent_copies(&self) -> bool {
        let is_silent = |expr: &Self| {
            matches!(
                expr,
                Self::Signal
                    | Self::Wait
                    | Self::Unary(Unary::Lock(_) | Unary::Hide(_) | Unary::Only(_), _)
            )
        };
        self.any(
            &|expr| matches!(expr, Self::Unary(Unary::Copies(..), body) if body.any(&is_silent)),
        )
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    pub fn has_closure(&self) -> bool {
        self.any(&|expr| matches!(expr, Self::Unary(Unary::Copies(_, None), _)))
    }

    /// The events that it owns as a part of a `sync`.
    pub fn owned(&self) -> BTreeSet<char> {
        match self {
            Self::Class(events, _) => events.iter().copied().collect(),
            Self::Unary(operator, inner) => {
                inner.owned().into_iter().filter_map(|event| operator.relabel(event)).collect()
            }
            _ => self.children().into_iter().flat_map(Self::owned).collect(),
        }
    }

    /// Whether no `sync` has a wildcard, or a lock or semaphore on both sides.
    pub fn is_legal(&self) -> bool {
        let is_wild =
            |expr: &Self| matches!(expr, Self::Class(_, true) | Self::Unary(Unary::Complement, _));
        let uses = |expr: &Self, name: char| {
            expr.any(&|inner| match inner {
                Self::Signal | Self::Wait => name == SEMAPHORE,
                _ => matches!(inner, Self::Unary(Unary::Lock(lock), _) if *lock == name),
            })
        };
        !self.any(&|expr| match expr {
            Self::Binary(Binary::Sync, left, right) => {
                expr.any(&is_wild)
                    || ['k', 'l', SEMAPHORE]
                        .iter()
                        .any(|&name| uses(left, name) && uses(right, name))
            }
            _ => false,
        })
    }

    /// Its text. The states of its machines are added to `definitions`.
    pub fn text(&self, definitions: &mut Vec<String>) -> String {
        match self {
            Self::Empty => "()".into(),
            Self::Class(events, is_complement) => {
                let events: Vec<String> = events.iter().map(char::to_string).collect();
                match (events.as_slice(), is_complement) {
                    ([only], false) => only.clone(),
                    ([], true) => "_".into(),
                    _ => format!("[{}{}]", if *is_complement { "^" } else { "" }, events.join(" ")),
                }
            }
            Self::Signal => format!("signal({SEMAPHORE})"),
            Self::Wait => format!("wait({SEMAPHORE})"),
            Self::Unary(operator, inner) => unary_text(*operator, &inner.text(definitions)),
            Self::Binary(operator, left, right) => {
                let (left, right) = (left.text(definitions), right.text(definitions));
                match operator {
                    Binary::Then => format!("({left} {right})"),
                    Binary::Or => format!("({left} | {right})"),
                    Binary::Shuffle => format!("({left} || {right})"),
                    Binary::Sync => format!("sync({left}, {right})"),
                    Binary::And => format!("({left} & {right})"),
                    Binary::Minus => format!("({left} \\ {right})"),
                }
            }
            Self::Machine(states) => {
                let first = definitions.len();
                definitions.resize(first + states.len(), String::new());
                for (state, branches) in states.iter().enumerate() {
                    let branches = branches.iter().map(|(flow, next)| {
                        flow.text(definitions)
                            + &next.map_or(String::new(), |next| format!(" S{}", first + next))
                    });
                    let body = branches.collect::<Vec<_>>().join(" | ");
                    definitions[first + state] = format!("S{} = {body}", first + state);
                }
                format!("S{first}")
            }
        }
    }
}

fn unary_text(operator: Unary, inner: &str) -> String {
    let count = |min, max: Option<usize>| match (min, max) {
        (0, None) => "*".into(),
        (_, None) => format!("{{{min},}}"),
        (_, Some(max)) => format!("{{{min},{max}}}"),
    };
    match operator {
        Unary::Repeat(min, max) => format!("({inner}{})", count(min, max)),
        Unary::Copies(min, max) => format!("({inner}||{})", count(min, max)),
        Unary::Complement => format!("(~{inner})"),
        Unary::Lock(name) => format!("lock({name}, {inner})"),
        Unary::Hide(event) => format!("hide({inner}, [{event}])"),
        Unary::Only(event) => format!("only({inner}, [{event}])"),
        Unary::Rename(from, to) => format!("rename({inner}, {from} -> {to})"),
        Unary::Prefix => format!("prefix({inner})"),
        Unary::Runs => format!("runs({inner})"),
    }
}

/// A spec that defines the expressions as `A`, `B` and so on, and then says `rest`.
pub fn spec(exprs: &[&Expr], rest: &str) -> String {
    let mut definitions = Vec::new();
    let named: Vec<String> = ('A'..)
        .zip(exprs)
        .map(|(name, expr)| format!("{name} = {}", expr.text(&mut definitions)))
        .collect();
    format!("{}\nall = a b c\n{rest}", [named, definitions].concat().join("\n"))
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut definitions = Vec::new();
        write!(f, "{}", self.text(&mut definitions))?;
        definitions.iter().try_for_each(|definition| write!(f, "; {definition}"))
    }
}
