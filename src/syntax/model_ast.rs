//! The syntax tree of Action Language. Statecharts and mode tables are already translated in it.

use super::ast::{Definition, Formula, Ident, Integer, Spanned};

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
}

impl Action {
    /// Itself, or the operands at any depth of its `|` and `&`.
    pub fn leaves(&self) -> Vec<&Self> {
        match &self.value {
            ActionKind::Any(parts) | ActionKind::Together(parts) => {
                parts.iter().flat_map(|part| crate::base::descend(|| part.leaves())).collect()
            }
            _ => vec![self],
        }
    }
}
