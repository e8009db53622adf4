//! The syntax tree of Action Language. Statecharts and mode tables are already translated in it.

use super::ast::{Definition, Formula, Ident, Integer, Spanned};
use crate::base::descend;

pub(crate) type Action = Spanned<ActionKind>;

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub variables: Vec<Declaration>,
    pub modules: Vec<Module>,
    pub instances: Vec<Instance>,
    pub lets: Vec<Definition<Formula>>,
    pub initial: Vec<Formula>,
    pub restrictions: Vec<Formula>,
    pub actions: Vec<(Ident, Action)>,
    /// Each with its text on one line.
    pub specs: Vec<(String, Formula)>,
}

pub(crate) type Module = Definition<Body>;

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub name: Ident,
    pub sort: Sort,
    pub sharing: Sharing,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Integer,
    Boolean,
    Enumerated(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    Local,
    Shared,
    Imported,
    Exported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// It changes only where an action says so.
    State,
    /// It may take any value at each step.
    Input,
    /// It never changes.
    Parameter,
}

#[derive(Debug)]
pub(crate) struct Instance {
    pub name: Ident,
    pub module: Ident,
    pub arguments: Vec<Integer>,
}

#[derive(Debug)]
pub(crate) enum ActionKind {
    Predicate(Formula),
    /// Another action, an instance, or a module.
    Named(Ident),
    /// A new instance of a module.
    Call(Ident, Vec<Integer>),
    Any(Vec<Action>),
    Together(Vec<Action>),
    /// The same, but disabled where all its operands are.
    Regions(Vec<Action>),
}

impl Sort {
    /// The values of an enumeration of numbers are those numbers, and otherwise count from 0.
    pub fn members(&self) -> Vec<(String, i128)> {
        match self {
            Self::Integer => Vec::new(),
            Self::Boolean => vec![("false".into(), 0), ("true".into(), 1)],
            Self::Enumerated(names) => {
                let numbers: Option<Vec<i128>> =
                    names.iter().map(|name| name.parse().ok()).collect();
                names
                    .iter()
                    .cloned()
                    .zip(numbers.unwrap_or_else(|| (0..names.len() as i128).collect()))
                    .collect()
            }
        }
    }

    pub fn is_numeric(&self) -> bool {
        self.members().iter().all(|member| member.0.parse::<i128>().is_ok())
    }
}

impl Action {
    /// Itself, or the operands at any depth of its `|` and `&`.
    pub fn leaves(&self) -> Vec<&Self> {
        match &self.value {
            ActionKind::Any(parts) | ActionKind::Together(parts) | ActionKind::Regions(parts) => {
                parts.iter().flat_map(|part| descend(|| part.leaves())).collect()
            }
            _ => vec![self],
        }
    }
}
