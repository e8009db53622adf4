//! `property` and `when` statements, ready to monitor.

use std::sync::Arc;

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::events::Role;
use super::program::Program;
use super::rules::Tick;
use crate::base::{Diagnostic, Event, OrderedSet};
use crate::logic::{Formula, Part, Rule};
use crate::syntax::ast::{self, Definition};

/// A `property` or a `when` statement. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Property {
    name: Arc<str>,
    line: usize,
    pub(crate) formula: Arc<Formula>,
    /// What it says, if it is about all the occurrences of a trace and not about steps.
    pub(crate) rules: Option<Arc<[Rule]>>,
    pub(crate) context: Arc<Context>,
}

/// What the rest of a spec says about the traces of its properties.
#[derive(Debug, Default)]
pub(crate) struct Context {
    pub tick: Option<Tick>,
    /// The names that are known to be events. Any other may be a field.
    pub events: OrderedSet<Event>,
}

impl Property {
    /// An assertion is called `when e`, and by its line too if another has that event.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line that it starts on, from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl Elaborator<'_> {
    pub fn property(
        &mut self,
        definition: &Definition<ast::Formula>,
        line: usize,
    ) -> Elaborating<()> {
        let (frame, span) =
            (Frame { role: Role::Spells, ..Frame::top(Program::ROOT) }, definition.body.span);
        let formula = self.formula(&definition.body, &frame)?;
        if formula.has(Part::is_branching) {
            return Err(Diagnostic::at(
                span,
                "a trace is one path, so a property has no operator of CTL",
            )
            .help("write `always` for `AG`, and `eventually` for `AF`"));
        }
        let is_quantified = formula.has(|part| matches!(part, Part::Quantified(..)));
        let looks_ahead = formula.has(Part::looks_ahead);
        let rules = if is_quantified || (formula.has(Part::reads_occurrences) && !looks_ahead) {
            let error = || {
                Diagnostic::at(span, "a monitor cannot follow this formula about occurrences")
                    .help("write `forall(i, F)`, `forall(i, j, F)`, `forall(i, exists(j, F))` or `exists(i, F)`, where F compares `@(e, i)` for each variable")
                    .help("the latest occurrences, counts and fields belong in `when e assert F`")
            };
            Some(Rule::all_of(formula.under_always().unwrap_or(&formula)).ok_or_else(error)?.into())
        } else {
            None
        };
        if rules.is_none() && !looks_ahead {
            let warning = Diagnostic::at(span, "this is tested at the first step only")
                .help("for every step, write `always (…)`");
            self.warnings
                .push(warning.within(&self.program.modules[Program::ROOT].source).into_warning());
        }
        let name = definition.name.value.as_str().into();
        self.properties.push(Property {
            name,
            line,
            formula: formula.into(),
            rules,
            context: Arc::default(),
        });
        Ok(())
    }

    /// Once every statement has been seen.
    pub fn finish_properties(&mut self) -> Vec<Property> {
        let patterns = self.rules.patterns.iter().filter_map(|pattern| pattern.0.clone());
        let context = Arc::new(Context {
            tick: self.rules.tick.clone(),
            events: self.events.named.iter().cloned().chain(patterns).collect(),
        });
        let (mut names, mut properties) =
            (OrderedSet::default(), std::mem::take(&mut self.properties));
        let repeated: OrderedSet<_> = properties
            .iter()
            .map(|each| each.name.clone())
            .filter(|name| !names.insert(name.clone()))
            .collect();
        for property in &mut properties {
            property.context = context.clone();
            if repeated.contains(&property.name) {
                property.name = format!("{} (line {})", property.name, property.line).into();
            }
        }
        properties
    }
}
