//! The instances of a model, and what each name means in each of them.
//!
//! An instance sees its own names, then those of the modules that its text lies in, and then, only to
//! read, the variables of the instances below it.

use std::collections::BTreeSet;

use super::elaborator::{Elaborating, Frame};
use crate::base::{Diagnostic, OrderedMap, Span, counted, descend};
use crate::syntax::ast::{Formula, Ident};
use crate::syntax::model_ast::{Declaration, Module, Role, Sharing};

const MOST_VARIABLES: usize = 10_000;

#[derive(Default)]
pub(super) struct Instances<'p> {
    /// The root is first, and each is followed by those below it.
    pub all: Vec<Instance<'p>>,
    pub variables: Vec<Declared>,
    /// The variables that modules share with no module above declaring them.
    globals: OrderedMap<String, usize>,
    /// The one whose formula is being resolved.
    pub current: usize,
    /// In an action, the variables that it has primed.
    pub primed: Option<BTreeSet<usize>>,
}

pub(super) struct Instance<'p> {
    pub module: &'p Module,
    /// The names of those above it but the root, and its own.
    pub path: String,
    pub parent: Option<usize>,
    /// The instance of the module that this one's text lies in.
    pub enclosing: Option<usize>,
    pub names: OrderedMap<&'p str, Meaning<'p>>,
    /// With the arguments that are numbers.
    pub frame: Frame<'p>,
    pub children: OrderedMap<Child<'p>, usize>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Child<'p> {
    Named(&'p str),
    /// By where the call starts.
    Called(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Meaning<'p> {
    /// With whether its actions may change it.
    Variable(usize, bool),
    /// A `let` or an argument, with the instance that it is written in.
    Truth(&'p Formula, usize),
    /// A name that an instance has given as an argument. If it means nothing there, it is a value such as `On` or `true`.
    Argument(&'p str, usize),
}

pub(super) struct Declared {
    pub declaration: Declaration,
    pub instance: usize,
    pub exporter: Option<usize>,
}

pub(super) fn qualified(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

impl<'p> Instances<'p> {
    /// An instance, and those above it.
    pub fn upwards(&self, instance: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(instance), |&instance| self.all[instance].parent)
    }

    /// An instance, and those whose text it lies in.
    pub fn outwards(&self, instance: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(instance), |&instance| self.all[instance].enclosing)
    }

    pub fn qualified(&self, variable: usize) -> String {
        let Declared { declaration: Declaration { name, .. }, instance, .. } =
            &self.variables[variable];
        qualified(&self.all[*instance].path, &name.value)
    }

    /// An argument is followed to what it names, if it names anything.
    pub fn meaning(
        &self,
        name: &str,
        instance: usize,
        span: Span,
    ) -> Elaborating<Option<Meaning<'p>>> {
        match self.outwards(instance).find_map(|outer| self.all[outer].names.get(name)) {
            Some(&own @ Meaning::Argument(given, giver)) => {
                Ok(descend(|| self.meaning(given, giver, span))?.or(Some(own)))
            }
            Some(&meaning) => Ok(Some(meaning)),
            None => self
                .outwards(instance)
                .find_map(|outer| self.below(name, outer, span).transpose())
                .transpose(),
        }
    }

    /// `first.pc`, or `pc` if only one instance below has that.
    fn below(&self, name: &str, top: usize, span: Span) -> Elaborating<Option<Meaning<'p>>> {
        let (path, last) = name.rsplit_once('.').map_or((None, name), |(path, last)| {
            (Some(qualified(&self.all[top].path, path)), last)
        });
        let below = self.all[top + 1..].iter().take_while(|instance| instance.parent >= Some(top));
        let mut found = below
            .filter(|instance| path.as_ref().is_none_or(|path| *path == instance.path))
            .filter_map(|instance| match *instance.names.get(last)? {
                Meaning::Variable(variable, _) => {
                    Some((&instance.path, Some(variable), Meaning::Variable(variable, false)))
                }
                meaning @ Meaning::Truth(..) => Some((&instance.path, None, meaning)),
                Meaning::Argument(..) => None,
            });
        let Some((path, variable, meaning)) = found.next() else { return Ok(None) };
        match found.all(|other| variable.is_some() && other.1 == variable) {
            true => Ok(Some(meaning)),
            false => Err(Diagnostic::at(span, format!("several instances have a `{name}`"))
                .help(format!("say which, as in `{path}.{last}`"))),
        }
    }

    pub fn define(
        &mut self,
        instance: usize,
        name: &'p Ident,
        meaning: Meaning<'p>,
    ) -> Elaborating<()> {
        let Instance { names, frame, .. } = &mut self.all[instance];
        frame.bindings.retain(|binding| binding.0 != name.value);
        names.insert(&name.value, meaning).map_or(Ok(()), |_| {
            Err(Diagnostic::at(name.span, format!("`{}` is declared twice", name.value)))
        })
    }

    pub fn declare(&mut self, own: usize, declaration: &'p Declaration) -> Elaborating<()> {
        let Declaration { name, sort, sharing, role } = declaration;
        let error =
            |cause: &str| Err(Diagnostic::at(name.span, format!("`{}` {cause}", name.value)));
        if self.variables.len() >= MOST_VARIABLES {
            return error(&format!(
                "is past the limit of {}",
                counted(MOST_VARIABLES as u64, "variable")
            ));
        }
        let is_outer = *sharing != Sharing::Local;
        let above = self
            .upwards(own)
            .skip(1)
            .find(|&above| is_outer && self.all[above].names.contains_key(&*name.value));
        let (variable, may_write) = match (
            above.map(|above| self.meaning(&name.value, above, name.span)).transpose()?.flatten(),
            self.globals.get(&name.value),
        ) {
            (Some(Meaning::Variable(variable, may_write)), _) => (variable, may_write),
            (Some(_), _) => return error("is no variable in the module above"),
            (_, Some(&variable)) if is_outer => (variable, true),
            _ => {
                self.globals.extend(is_outer.then(|| (name.value.clone(), self.variables.len())));
                self.variables.push(Declared {
                    declaration: declaration.clone(),
                    instance: if is_outer { 0 } else { own },
                    exporter: None,
                });
                (self.variables.len() - 1, true)
            }
        };
        let Declared { declaration: first, exporter, .. } = &mut self.variables[variable];
        if first.sort != *sort || (first.role != *role && first.role.min(*role) != Role::State) {
            return error("has another type where it is shared");
        } else if *sharing == Sharing::Exported && exporter.replace(own).is_some() {
            return error("is exported by two instances");
        }
        first.role = first.role.max(*role);
        if first.sharing == Sharing::Imported {
            first.sharing = *sharing;
        }
        self.define(
            own,
            name,
            Meaning::Variable(variable, may_write && *sharing != Sharing::Imported),
        )
    }
}
