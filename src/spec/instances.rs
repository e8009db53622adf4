//! The instances of a model's modules, and which variable each name means in each of them.

use std::collections::BTreeSet;

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::program::Program;
use crate::base::{Diagnostic, OrderedMap, Span, counted, descend};
use crate::syntax::ast::{Formula, Ident, Integer, IntegerKind, Statement};
use crate::syntax::model_ast::{ActionKind, Body, Declaration, Module, Role, Sharing, Sort};

const MOST_VARIABLES: usize = 10_000;

#[derive(Default)]
pub(super) struct Instances<'p> {
    /// The root is first.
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
    pub number: usize,
    pub module: &'p Module,
    /// The names of those above it but the root, and its own.
    pub path: String,
    parent: Option<usize>,
    names: OrderedMap<&'p str, Meaning<'p>>,
    pub frame: Frame<'p>,
    pub children: OrderedMap<Child<'p>, usize>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Child<'p> {
    Named(&'p str),
    /// By where the call starts.
    Called(usize),
}

#[derive(Clone)]
pub(super) enum Meaning<'p> {
    /// With whether its actions may change it.
    Variable(usize, bool),
    /// A value of an enumeration, given as an argument.
    Member(String),
    /// A formula, given as an argument by the instance above.
    Truth(&'p Formula, usize),
}

pub(super) struct Declared {
    pub declaration: Declaration,
    pub instance: usize,
    pub exporter: Option<usize>,
}

impl Body {
    /// The names in its compositions that are none of its own actions, each with its arguments if it is a call.
    fn references(&self) -> impl Iterator<Item = (&Ident, Option<&[Integer]>)> {
        let is_own = |name: &Ident| self.actions.iter().any(|action| action.0.value == name.value);
        self.actions.iter().flat_map(|action| action.1.leaves()).filter_map(move |leaf| match &leaf
            .value
        {
            ActionKind::Named(name) if !is_own(name) => Some((name, None)),
            ActionKind::Call(name, arguments) => Some((name, Some(&arguments[..]))),
            _ => None,
        })
    }

    fn uses(&self, module: &str) -> bool {
        let mut names = self
            .instances
            .iter()
            .map(|instance| &instance.module)
            .chain(self.references().map(|own| own.0));
        names.any(|name| name.value == module)
            || self.modules.iter().any(|inner| descend(|| inner.body.uses(module)))
    }
}

impl Program {
    fn outermost_modules(&self) -> impl Iterator<Item = &Module> + Clone {
        self.modules[Self::ROOT].statements.iter().filter_map(|statement| {
            if let Statement::Module(module) = statement { Some(module) } else { None }
        })
    }

    /// The modules that no other uses. If they all use one another, the first shows that.
    pub(super) fn models(&self) -> Vec<&Module> {
        let all = self.outermost_modules();
        let roots = Vec::from_iter(
            all.clone()
                .filter(|module| !all.clone().any(|other| other.body.uses(&module.name.value))),
        );
        if roots.is_empty() { all.take(1).collect() } else { roots }
    }
}

impl<'p> Instances<'p> {
    /// An instance, and those above it.
    pub fn upwards(&self, instance: usize) -> impl Iterator<Item = &Instance<'p>> {
        std::iter::successors(self.all.get(instance), |instance| Some(&self.all[instance.parent?]))
    }

    pub fn qualified(&self, variable: usize) -> String {
        let Declared { declaration: Declaration { name, .. }, instance, .. } =
            &self.variables[variable];
        qualified(&self.all[*instance].path, &name.value)
    }

    /// Past its own names and those above it, an instance can read any variable whose name is clear.
    pub fn meaning(&self, name: &str, span: Span) -> Elaborating<Option<Meaning<'p>>> {
        if let Some(meaning) =
            self.upwards(self.current).find_map(|instance| instance.names.get(name))
        {
            return Ok(Some(meaning.clone()));
        }
        let own = qualified(&self.all[self.current].path, name);
        let named = |is_meant: &dyn Fn(usize) -> bool| {
            Vec::from_iter((0..self.variables.len()).filter(|&variable| is_meant(variable)))
        };
        let by_path = named(&|variable| {
            self.variables[variable].declaration.name.value.len() < name.len()
                && self.qualified(variable) == own
        });
        match *if by_path.is_empty() {
            named(&|variable| self.variables[variable].declaration.name.value == name)
        } else {
            by_path
        } {
            [] => Ok(None),
            [only] => Ok(Some(Meaning::Variable(only, false))),
            [first, ..] => Err(Diagnostic::at(span, format!("several instances have a `{name}`"))
                .help(format!("say which, as in `{}`", self.qualified(first)))),
        }
    }

    /// The formula that a name stands for, with the instance that it is written in: a `let` here or above, one of
    /// another instance by its path, or an argument.
    pub fn formula_named(&self, name: &str) -> Option<(&'p Formula, usize)> {
        let let_of = |owner: &Instance<'p>, name: &str| {
            Some((
                &owner.module.body.lets.iter().find(|own| own.name.value == name)?.body,
                owner.number,
            ))
        };
        self.upwards(self.current).find_map(|owner| {
            match (owner.names.get(name), name.rsplit_once('.')) {
                (Some(&Meaning::Truth(formula, above)), _) => Some((formula, above)),
                (_, Some((path, name))) => let_of(
                    self.all.iter().find(|other| other.path == qualified(&owner.path, path))?,
                    name,
                ),
                _ => let_of(owner, name),
            }
        })
    }

    fn declare(&mut self, own: usize, declaration: &'p Declaration) -> Elaborating<()> {
        let Declaration { name, sort, sharing, role } = declaration;
        let error =
            |cause: &str| Err(Diagnostic::at(name.span, format!("`{}` {cause}", name.value)));
        let is_parameter =
            self.all[own].module.parameters.iter().any(|parameter| parameter.value == name.value);
        if !is_parameter && self.all[own].names.contains_key(&*name.value) {
            return error("is declared twice");
        } else if self.variables.len() >= MOST_VARIABLES {
            return error(&format!(
                "is past the limit of {}",
                counted(MOST_VARIABLES as u64, "variable")
            ));
        }
        let is_outer = is_parameter || *sharing != Sharing::Local;
        let above = self
            .upwards(own)
            .take(if is_parameter { 1 } else { usize::MAX })
            .find_map(|instance| instance.names.get(&*name.value));
        let (variable, may_write) = match (above, self.globals.get(&name.value)) {
            (Some(&Meaning::Variable(variable, may_write)), _) if is_outer => (variable, may_write),
            _ if is_parameter => return Ok(()),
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
        self.all[own].names.insert(
            &name.value,
            Meaning::Variable(variable, may_write && *sharing != Sharing::Imported),
        );
        Ok(())
    }
}

pub(super) fn qualified(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

impl<'p> Elaborator<'p> {
    /// Makes the instances of a model, and declares their variables.
    pub fn instantiate(&mut self, root: &'p Module) -> Elaborating<()> {
        self.model = Instances::default();
        self.instance_of(root, (&root.name, String::new()), &[], None)?;
        match self
            .model
            .variables
            .iter()
            .map(|own| &own.declaration)
            .find(|own| own.sharing == Sharing::Imported)
        {
            Some(Declaration { name, .. }) => {
                Err(Diagnostic::at(name.span, format!("no module exports `{}`", name.value)))
            }
            None => Ok(()),
        }
    }

    fn instance_of(
        &mut self,
        module: &'p Module,
        (used, path): (&Ident, String),
        arguments: &'p [Integer],
        parent: Option<usize>,
    ) -> Elaborating<usize> {
        self.expand(100, 0, used.span)?;
        if parent.is_some_and(|parent| {
            self.model.upwards(parent).any(|above| std::ptr::eq(above.module, module))
        }) {
            return Err(Diagnostic::at(used.span, "this module holds an instance of itself"));
        } else if arguments.len() != module.parameters.len() {
            return Err(Diagnostic::at(
                used.span,
                format!(
                    "`{}` takes {}",
                    module.name.value,
                    counted(module.parameters.len() as u64, "argument")
                ),
            ));
        }
        let mut instance = Instance {
            number: self.model.all.len(),
            module,
            path,
            parent,
            names: OrderedMap::default(),
            frame: Frame::top(Program::ROOT),
            children: OrderedMap::default(),
        };
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            self.model.current = parent.unwrap_or(0);
            let frame = self.model.all[self.model.current].frame.clone();
            match &argument.value {
                IntegerKind::Variable(name) if self.variable(name, &frame)?.is_none() => {
                    let meaning = self
                        .model
                        .meaning(name, argument.span)?
                        .unwrap_or(Meaning::Member(name.clone()));
                    instance.names.insert(&parameter.value, meaning);
                }
                IntegerKind::Truth(formula) => instance
                    .names
                    .extend([(&*parameter.value, Meaning::Truth(formula, self.model.current))]),
                _ => instance
                    .frame
                    .bindings
                    .push((&parameter.value, self.integer(argument, &frame)?)),
            }
        }
        let (own, body) = (self.model.all.len(), &module.body);
        self.model.all.push(instance);
        body.variables.iter().try_for_each(|declaration| self.model.declare(own, declaration))?;
        for declared in &body.instances {
            if self.model.all[own].children.contains_key(&Child::Named(&declared.name.value)) {
                return Err(Diagnostic::at(declared.name.span, "two instances have this name"));
            }
            self.child(
                own,
                (Child::Named(&declared.name.value), &declared.name.value),
                &declared.module,
                &declared.arguments,
            )?;
        }
        let references = Vec::from_iter(body.references());
        for (at, &(name, arguments)) in references.iter().enumerate() {
            let calls = |among: &[(&Ident, Option<_>)]| {
                among
                    .iter()
                    .filter(|other| other.0.value == name.value && other.1.is_some())
                    .count()
            };
            let (key, title) = match arguments {
                None => (Child::Named(&name.value), name.value.clone()),
                Some(_) => (
                    Child::Called(name.span.start),
                    format!("{}.{}", name.value, calls(&references[..=at])),
                ),
            };
            if !self.model.all[own].children.contains_key(&key) {
                self.child(own, (key, &title), name, arguments.unwrap_or_default())?;
            }
        }
        Ok(own)
    }

    fn child(
        &mut self,
        parent: usize,
        (key, title): (Child<'p>, &str),
        name: &Ident,
        arguments: &'p [Integer],
    ) -> Elaborating<()> {
        let nested = self.model.upwards(parent).flat_map(|above| &above.module.body.modules);
        let mut fitting = nested
            .chain(self.program.outermost_modules())
            .filter(|module| module.name.value == name.value);
        let module = fitting.next().ok_or_else(|| {
            Diagnostic::at(name.span, format!("no action or module is named `{}`", name.value))
        })?;
        if fitting.next().is_some() {
            return Err(Diagnostic::at(name.span, "two modules have this name"));
        }
        drop(fitting);
        let path = qualified(&self.model.all[parent].path, title);
        let child = descend(|| self.instance_of(module, (name, path), arguments, Some(parent)))?;
        self.model.all[parent].children.insert(key, child);
        Ok(())
    }
}

impl Sort {
    /// The values of an enumeration of numbers are those numbers, and otherwise count from 0.
    pub(super) fn members(&self) -> Vec<(String, i128)> {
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

    pub(super) fn is_numeric(&self) -> bool {
        self.members().iter().all(|member| member.0.parse::<i128>().is_ok())
    }
}
