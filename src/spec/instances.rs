//! From the modules of a file to the instances of each model.

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::program::Program;
use super::scopes::{Child, Instance, Instances, Meaning, qualified};
use crate::base::{Diagnostic, Map, OrderedMap, Set, counted, descend};
use crate::syntax::ast::{Ident, Integer, IntegerKind, Statement};
use crate::syntax::model_ast::{ActionKind, Body, Declaration, Module, Sharing};

impl Body {
    /// The names in its compositions that are none of its own actions, each with its arguments if it is a call.
    fn references(&self) -> impl Iterator<Item = (&Ident, Option<&[Integer]>)> {
        let own = Set::from_iter(self.actions.iter().map(|action| &action.0.value));
        self.actions.iter().flat_map(|action| action.1.leaves()).filter_map(move |leaf| match &leaf
            .value
        {
            ActionKind::Named(name) if !own.contains(&name.value) => Some((name, None)),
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

impl<'p> Elaborator<'p> {
    /// Makes the instances of a model, and declares their variables.
    pub fn instantiate(&mut self, root: &'p Module) -> Elaborating<()> {
        self.model = Instances::default();
        self.instance_of((root, None), (&root.name, String::new()), &[], None)?;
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

    /// A spec that no model checks must not pass in silence.
    pub fn refuse_unchecked_specs(&self, instantiated: &Set<*const Module>) -> Elaborating<()> {
        let mut pending = Vec::from_iter(self.program.outermost_modules());
        while let Some(module) = pending.pop() {
            if !module.body.specs.is_empty() && !instantiated.contains(&std::ptr::from_ref(module))
            {
                return Err(Diagnostic::at(
                    module.name.span,
                    "this module has a spec, and no model has an instance of it",
                ));
            }
            pending.extend(&module.body.modules);
        }
        Ok(())
    }

    fn instance_of(
        &mut self,
        (module, enclosing): (&'p Module, Option<usize>),
        (used, path): (&Ident, String),
        arguments: &'p [Integer],
        parent: Option<usize>,
    ) -> Elaborating<usize> {
        self.expand(100, 0, used.span)?;
        if parent.is_some_and(|parent| {
            self.model
                .upwards(parent)
                .any(|above| std::ptr::eq(self.model.all[above].module, module))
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
        let (own, giver, body) = (self.model.all.len(), parent.unwrap_or(0), &module.body);
        let frame = enclosing
            .map_or(Frame::top(Program::ROOT), |outer| self.model.all[outer].frame.clone());
        self.model.all.push(Instance {
            module,
            path,
            parent,
            enclosing,
            names: OrderedMap::default(),
            frame,
            children: OrderedMap::default(),
        });
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            let frame = self.model.all[giver].frame.clone();
            match &argument.value {
                IntegerKind::Variable(name) if self.variable(name, &frame)?.is_none() => {
                    self.model.define(own, parameter, Meaning::Argument(name, giver))?
                }
                IntegerKind::Truth(formula) => {
                    self.model.define(own, parameter, Meaning::Truth(formula, giver))?
                }
                _ => {
                    let value = self.integer(argument, &frame)?;
                    self.model.all[own].frame.bindings.push((&parameter.value, value));
                }
            }
        }
        // A declaration of a parameter only repeats its type.
        for declaration in body.variables.iter().filter(|each| {
            module.parameters.iter().all(|parameter| parameter.value != each.name.value)
        }) {
            self.model.declare(own, declaration)?;
        }
        body.lets.iter().try_for_each(|each| {
            self.model.define(own, &each.name, Meaning::Truth(&each.body, own))
        })?;
        let names = body
            .variables
            .iter()
            .map(|each| &each.name)
            .chain(body.lets.iter().map(|each| &each.name))
            .chain(&module.parameters);
        if let Some(name) = { names }
            .find(|name| self.program.scopes[Program::ROOT].consts.contains_key(&name.value))
        {
            return Err(Diagnostic::at(name.span, format!("`{}` is a const too", name.value)));
        }
        self.children(own).map(|()| own)
    }

    fn children(&mut self, own: usize) -> Elaborating<()> {
        let (body, mut calls) = (&self.model.all[own].module.body, Map::<&str, usize>::default());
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
        for (name, arguments) in body.references() {
            let (key, title) = match arguments {
                None => (Child::Named(&name.value), name.value.clone()),
                Some(_) => (
                    Child::Called(name.span.start),
                    format!(
                        "{}.{}",
                        name.value,
                        calls.entry(&name.value).and_modify(|calls| *calls += 1).or_insert(1)
                    ),
                ),
            };
            if !self.model.all[own].children.contains_key(&key) {
                self.child(own, (key, &title), name, arguments.unwrap_or_default())?;
            }
        }
        Ok(())
    }

    fn child(
        &mut self,
        parent: usize,
        (key, title): (Child<'p>, &str),
        name: &Ident,
        arguments: &'p [Integer],
    ) -> Elaborating<()> {
        let nested = self.model.outwards(parent).flat_map(|outer| {
            self.model.all[outer]
                .module
                .body
                .modules
                .iter()
                .map(move |module| (module, Some(outer)))
        });
        let all = nested.chain(self.program.outermost_modules().map(|module| (module, None)));
        let module =
            match *Vec::from_iter(all.filter(|(module, _)| module.name.value == name.value)) {
                [only] => only,
                [] => {
                    return Err(Diagnostic::at(
                        name.span,
                        format!("no action or module is named `{}`", name.value),
                    ));
                }
                _ => return Err(Diagnostic::at(name.span, "two modules have this name")),
            };
        let path = qualified(&self.model.all[parent].path, title);
        let child = descend(|| self.instance_of(module, (name, path), arguments, Some(parent)))?;
        self.model.all[parent].children.insert(key, child);
        Ok(())
    }
}
