//! Parsed files, and what each name means in each of them.

use std::sync::Arc;

use super::recursion::find_machines;
use crate::base::{Diagnostic, Limits, Map, OrderedMap, Source, joined};
use crate::flow::Flow;
use crate::syntax::ast::{Definition, Expr, Ident, Statement};

pub(super) struct Module {
    pub source: Arc<Source>,
    pub statements: Vec<Statement>,
    /// The modules whose definitions it can use, itself first.
    pub visible: Vec<usize>,
    /// The module that each `name = import …` statement names.
    pub imported: Map<usize, usize>,
    /// The automaton, where such a statement names a file of another tool.
    pub automata: Map<usize, Flow>,
    pub warnings: Vec<Diagnostic>,
}

impl Module {
    /// One that imports nothing.
    pub fn new(source: Arc<Source>, statements: Vec<Statement>, visible: Vec<usize>) -> Self {
        Self {
            source,
            statements,
            visible,
            imported: Map::default(),
            automata: Map::default(),
            warnings: Vec::new(),
        }
    }
}

/// A statement of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub module: usize,
    pub statement: usize,
}

/// Flows, integers and formulas stand in different positions, so their names never clash.
#[derive(Default)]
pub(super) struct Scope {
    pub flows: OrderedMap<String, Place>,
    pub consts: OrderedMap<String, Place>,
    /// Fluents and `let`s.
    pub formulas: OrderedMap<String, Place>,
    pub properties: OrderedMap<String, Place>,
}

pub(super) struct Program {
    pub modules: Vec<Arc<Module>>,
    pub scopes: Vec<Scope>,
    pub overrides: OrderedMap<String, i128>,
    /// For what must be listed before any claim is decided.
    pub limits: Limits,
    /// The definitions that are states of a machine, each with the number of its machine.
    pub machines: Map<Place, usize>,
}

impl Program {
    /// The module that was asked for, where the others were imported.
    pub const ROOT: usize = 0;

    pub fn new(
        modules: Vec<Arc<Module>>,
        overrides: OrderedMap<String, i128>,
        limits: Limits,
    ) -> Result<Self, Diagnostic> {
        let mut program =
            Self { modules, scopes: Vec::new(), overrides, limits, machines: Map::default() };
        for module in 0..program.modules.len() {
            program.scopes.push(program.scope_of(module)?);
        }
        for module in 0..program.modules.len() {
            let resolved: Result<Vec<Place>, _> = program.scopes[module]
                .flows
                .values()
                .map(|&place| program.past_imports(place))
                .collect();
            program.scopes[module]
                .flows
                .values_mut()
                .zip(resolved?)
                .for_each(|(place, target)| *place = target);
        }
        program.machines = find_machines(&program)?;
        Ok(program)
    }

    pub fn statement(&self, place: Place) -> &Statement {
        &self.modules[place.module].statements[place.statement]
    }

    pub fn statements_of(&self, module: usize) -> impl Iterator<Item = (Place, &Statement)> {
        let statements = self.modules[module].statements.iter().enumerate();
        statements.map(move |(statement, body)| (Place { module, statement }, body))
    }

    pub fn flow_definitions(&self) -> impl Iterator<Item = (Place, &Definition<Expr>)> {
        let statements = (0..self.modules.len()).flat_map(|module| self.statements_of(module));
        statements.filter_map(|(place, _)| Some((place, self.flow_definition(place)?)))
    }

    pub fn flow_definition(&self, place: Place) -> Option<&Definition<Expr>> {
        match self.statement(place) {
            Statement::Flow(definition) => Some(definition),
            _ => None,
        }
    }

    pub fn flow_name(&self, place: Place) -> &str {
        match self.statement(place) {
            Statement::Flow(Definition { name, .. }) | Statement::ImportedFlow { name, .. } => {
                &name.value
            }
            _ => "",
        }
    }

    pub fn error(&self, module: usize, name: &Ident, message: String) -> Diagnostic {
        Diagnostic::at(name.span, message).within(&self.modules[module].source)
    }

    /// The flow that a module stands for when no name is given.
    pub fn main_name(&self, module: usize) -> Result<&str, Diagnostic> {
        let candidates: Vec<&str> = (self.statements_of(module))
            .filter_map(|(_, statement)| match statement {
                Statement::Flow(Definition { name, parameters, .. }) if parameters.is_empty() => {
                    Some(name)
                }
                Statement::ImportedFlow { name, .. } => Some(name),
                _ => None,
            })
            .map(|name| name.value.as_str())
            .collect();
        let file = &self.modules[module].source.name;
        match *candidates {
            [only] => Ok(only),
            _ if candidates.contains(&"main") => Ok("main"),
            [] => Err(Diagnostic::new(format!("{file} defines no flow without parameters"))),
            [first, ..] => Err(Diagnostic::new(format!(
                "{file} defines several flows, and none is named `main`"
            ))
            .help(format!(
                "pick one, as in `{file}:{first}`: {}",
                joined(candidates.iter().take(20), ", ")
            ))),
        }
    }

    fn scope_of(&self, module: usize) -> Result<Scope, Diagnostic> {
        let mut scope = Scope::default();
        let statements =
            self.modules[module].visible.iter().rev().flat_map(|&other| self.statements_of(other));
        for (place, statement) in statements {
            let (names, name) = match statement {
                Statement::Flow(Definition { name, .. }) | Statement::ImportedFlow { name, .. } => {
                    (&mut scope.flows, name)
                }
                Statement::Const(Definition { name, .. }) => (&mut scope.consts, name),
                Statement::Fluent(Definition { name, .. })
                | Statement::Let(Definition { name, .. }) => (&mut scope.formulas, name),
                Statement::Property(Definition { name, .. }) => (&mut scope.properties, name),
                Statement::Events(_)
                | Statement::Check(_)
                | Statement::Module(_)
                | Statement::Assertion(_)
                | Statement::Pattern { .. }
                | Statement::Tick { .. } => continue,
            };
            match names.get(&name.value) {
                // Every file may have a `main`. The importer's comes last, and is the one meant.
                Some(first) if name.value != "main" || first.module == place.module => {
                    let error = self.error(
                        place.module,
                        name,
                        format!("`{}` is defined twice", name.value),
                    );
                    let file = &self.modules[first.module].source.name;
                    return Err(error
                        .help(format!("the other definition is in {file}; rename one of them")));
                }
                _ => names.insert(name.value.clone(), place),
            };
        }
        Ok(scope)
    }

    /// The definition that a chain of `name = import …` ends in.
    fn past_imports(&self, mut place: Place) -> Result<Place, Diagnostic> {
        let mut hops = 0;
        while let Statement::ImportedFlow { path, .. } = self.statement(place) {
            if hops > self.modules.len() {
                return Err(self.error(
                    place.module,
                    path,
                    "this import leads back to itself".into(),
                ));
            }
            let Some(&module) = self.modules[place.module].imported.get(&place.statement) else {
                break;
            };
            let main = self
                .main_name(module)
                .map_err(|error| self.error(place.module, path, error.message().into()))?;
            (place, hops) = (self.scopes[module].flows[main], hops + 1);
        }
        Ok(place)
    }
}
