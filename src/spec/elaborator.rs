//! One pass over a program that turns its syntax into flows and claims.
//!
//! The other files of this folder give [`Elaborator`] its methods for each kind of syntax.

use std::sync::Arc;

use super::claims::Check;
use super::events::{EventLog, Role};
use super::flows::{Instance, OpenMachine};
use super::program::{Place, Program};
use super::properties::Property;
use super::rules::Rules;
use super::scopes::Instances;
use super::spelling::suggestion;
use crate::action::Model;
use crate::base::{
    Diagnostic, Event, Map, OrderedMap, OrderedSet, Set, Source, Span, grouped, joined,
};
use crate::flow::Flow;
use crate::syntax::ast::{ExprKind, Ident, Statement};
use crate::syntax::{Dialect, FlowNames, parse_expression};

/// The most operators and events that a spec may expand to.
const LARGEST_EXPANSION: usize = 4_000_000;

pub(super) type Elaborating<T> = Result<T, Diagnostic>;

pub(super) struct Elaborated {
    pub checks: Vec<Check>,
    pub properties: Vec<Property>,
    pub models: OrderedMap<String, Arc<Model>>,
    pub warnings: Vec<Diagnostic>,
    pub rules: Rules,
    instances: Map<Instance, Flow>,
    pub named_events: OrderedSet<Event>,
}

/// Where a piece of syntax stands: its file, and the values of its parameters.
#[derive(Clone)]
pub(super) struct Frame<'p> {
    pub module: usize,
    pub bindings: Vec<(&'p str, i128)>,
    /// The variables over occurrences, the outermost first.
    pub occurrences: Vec<&'p str>,
    /// What it does to write an event here.
    pub role: Role,
    /// Only a claim can name a property, and only outside temporal operators. Anywhere else a field
    /// or an event may well have the name of the property that is about it.
    pub sees_properties: bool,
}

impl<'p> Frame<'p> {
    pub fn new(module: usize, parameters: &'p [Ident], arguments: &[i128]) -> Self {
        let bindings = parameters
            .iter()
            .map(|name| name.value.as_str())
            .zip(arguments.iter().copied())
            .collect();
        Self {
            module,
            bindings,
            occurrences: Vec::new(),
            role: Role::Names,
            sees_properties: false,
        }
    }

    pub fn top(module: usize) -> Self {
        Self::new(module, &[], &[])
    }

    pub fn binding(&self, name: &str) -> Option<i128> {
        self.bindings.iter().rev().find(|(bound, _)| *bound == name).map(|&(_, value)| value)
    }
}

pub(super) struct Elaborator<'p> {
    pub program: &'p Program,
    /// `None` while a const is being worked out.
    pub consts: Map<Place, Option<i128>>,
    pub instances: Map<Instance, Flow>,
    pub open_machines: Vec<OpenMachine>,
    pub events: EventLog,
    pub warnings: Vec<Diagnostic>,
    pub rules: Rules,
    pub properties: Vec<Property>,
    pub model: Instances<'p>,
    pub formula_depth: usize,
    expansion: usize,
}

impl<'p> Elaborator<'p> {
    pub fn new(program: &'p Program, known_events: Option<OrderedSet<Event>>) -> Elaborating<Self> {
        let mut elaborator = Self {
            program,
            consts: Map::default(),
            instances: Map::default(),
            open_machines: Vec::new(),
            events: EventLog::new(known_events),
            warnings: Vec::new(),
            rules: Rules::default(),
            properties: Vec::new(),
            model: Instances::default(),
            formula_depth: 0,
            expansion: 0,
        };
        for module in 0..program.modules.len() {
            elaborator.in_module(module, |elaborator| elaborator.declare_events(module))?;
        }
        Ok(elaborator)
    }

    pub fn run(program: &'p Program) -> Elaborating<Elaborated> {
        let mut elaborator = Self::new(program, None)?;
        let mut checks = elaborator.statements()?;
        // `g._` means every `g` that the file names, which only a first pass can tell.
        if elaborator.events.has_pattern {
            elaborator = Self::new(program, Some(elaborator.events.named))?;
            checks = elaborator.statements()?;
        }
        let (mut models, mut instantiated) = (OrderedMap::default(), Set::default());
        for root in program.models() {
            let (model, specs) = elaborator.in_module(Program::ROOT, |own| own.model(root))?;
            models.insert(root.name.value.clone(), model);
            instantiated.extend(
                elaborator.model.all.iter().map(|instance| std::ptr::from_ref(instance.module)),
            );
            checks.extend(specs);
        }
        elaborator.in_module(Program::ROOT, |own| own.refuse_unchecked_specs(&instantiated))?;
        let properties = elaborator.finish_properties();
        let of_syntax = program.modules.iter().flat_map(|module| module.warnings.clone());
        let warnings =
            of_syntax.chain(elaborator.review_spelling()?).chain(elaborator.warnings).collect();
        Ok(Elaborated {
            checks,
            properties,
            models,
            warnings,
            rules: elaborator.rules,
            instances: elaborator.instances,
            named_events: elaborator.events.named,
        })
    }

    fn statements(&mut self) -> Elaborating<Vec<Check>> {
        let fluents = Arc::new(self.plain_fluents()?);
        let mut checks = Vec::new();
        for module in 0..self.program.modules.len() {
            for (_, statement) in self.program.statements_of(module) {
                if let Statement::Tick { event, nanoseconds } = statement {
                    self.in_module(module, |own| own.tick(module, event, *nanoseconds))?;
                }
            }
        }
        for module in 0..self.program.modules.len() {
            let (text, mut line, mut counted) = (&self.program.modules[module].source.text, 1, 0);
            let mut line_of = |span: Span| {
                line += text[std::mem::replace(&mut counted, span.start)..span.start]
                    .matches('\n')
                    .count();
                line
            };
            for (place, statement) in self.program.statements_of(module) {
                self.in_module(module, |elaborator| {
                    match statement {
                        Statement::Const(_) => drop(elaborator.constant(place)?),
                        Statement::Flow(flow) if flow.parameters.is_empty() => {
                            elaborator.instance((place, Vec::new()), flow.name.span)?;
                        }
                        Statement::ImportedFlow { name, .. }
                            if elaborator.program.modules[module]
                                .automata
                                .contains_key(&place.statement) =>
                        {
                            elaborator.instance((place, Vec::new()), name.span)?;
                        }
                        Statement::Pattern { event, regex } => {
                            elaborator.pattern(module, event.as_ref(), regex)?
                        }
                        Statement::Check(check) if module == Program::ROOT => {
                            checks.push(elaborator.check(
                                check,
                                line_of(check.keyword),
                                fluents.clone(),
                            )?);
                        }
                        Statement::Property(property) | Statement::Assertion(property)
                            if module == Program::ROOT =>
                        {
                            elaborator.property(property, line_of(property.name.span))?;
                        }
                        _ => {}
                    }
                    Ok(())
                })?;
            }
        }
        Ok(checks)
    }

    /// Runs `body`, whose errors have their places in this module's text.
    pub fn in_module<T>(
        &mut self,
        module: usize,
        body: impl FnOnce(&mut Self) -> Elaborating<T>,
    ) -> Elaborating<T> {
        body(self).map_err(|error| error.within(&self.program.modules[module].source))
    }

    /// Counts `size` more nodes, and refuses if `more` after them would pass the limit.
    pub fn expand(&mut self, size: usize, more: u128, span: Span) -> Elaborating<()> {
        self.expansion += size;
        if more.saturating_add(self.expansion as u128) <= LARGEST_EXPANSION as u128 {
            return Ok(());
        }
        let limit = grouped(LARGEST_EXPANSION as u64);
        let error = Diagnostic::at(
            span,
            format!("the spec expands to more than {limit} operators and events"),
        );
        Err(error.help(
            match self.open_machines.last().and_then(|machine| machine.newest(self.program)) {
                Some(state) => {
                    format!("a state machine has reached `{state}`; bound its parameters with `if`")
                }
                None => "counts such as `A{n}` and `A||{n}` are never expanded".into(),
            },
        ))
    }
}

impl Elaborated {
    /// The flow that `text` names in the root module.
    pub fn select(&self, program: &Program, text: &str) -> Elaborating<Flow> {
        let flows = &program.scopes[Program::ROOT].flows;
        if let Some(known) =
            flows.get(text).and_then(|&place| self.instances.get(&(place, Vec::new())))
        {
            return Ok(known.clone());
        }
        let takes_parameters =
            |place| program.flow_definition(place).is_some_and(|flow| !flow.parameters.is_empty());
        let names: FlowNames =
            flows.iter().map(|(name, &place)| (name.clone(), takes_parameters(place))).collect();
        let source = Arc::new(Source::new("<name>", text));
        let parsed = parse_expression(&source.text, &names, Dialect::Words).ok();
        let Some(reference) =
            parsed.filter(|expr| matches!(expr.value, ExprKind::Reference { .. }))
        else {
            let file = &program.modules[Program::ROOT].source.name;
            let listing = || format!("its flows are: {}", joined(flows.keys().take(20), ", "));
            return Err(Diagnostic::new(format!("{file} has no flow named `{text}`"))
                .help(suggestion(text, flows.keys()).unwrap_or_else(listing)));
        };
        let mut elaborator = Elaborator::new(program, Some(self.named_events.clone()))?;
        elaborator.events.named.clone_from(&self.named_events);
        let flow = elaborator
            .flow(&reference, &Frame::top(Program::ROOT))
            .map_err(|error| error.within(&source))?;
        elaborator.review_spelling()?;
        Ok(flow)
    }
}
