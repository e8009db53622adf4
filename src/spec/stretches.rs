//! A duration formula that is asked of a design from outside its file.

use std::sync::Arc;

use super::Spec;
use super::elaborator::{Elaborator, Frame};
use super::events::Role;
use super::program::{Module, Program};
use super::rules::Tick;
use crate::action::Model;
use crate::base::{Diagnostic, Source};
use crate::flow::Flow;
use crate::logic::Formula;
use crate::syntax::{Dialect, parse_duration};

/// The question how long a stretch of a design's runs can be, if it meets a duration formula.
///
/// ```
/// let spec = flowexpr::Spec::parse("main = (req work{1,3} ack)*")?;
/// let lengths = spec.measure(None, "<req> ^ [!ack] ^ <ack>")?.lengths(Default::default())?.unwrap();
/// assert_eq!((lengths.shortest, lengths.longest), (2, Some(4)));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct Measure {
    pub(crate) design: Measured,
    pub(crate) formula: Formula,
}

pub(crate) enum Measured {
    Flow(Flow, Option<Tick>),
    Model(Arc<Model>),
}

impl Spec {
    /// About the flow or the model of this name, or else the main one. `duration` is in the syntax of `dc{ }`.
    pub fn measure(&self, name: Option<&str>, duration: &str) -> Result<Measure, Diagnostic> {
        let (name, source) = (
            name.map_or_else(|| self.main_name(), Ok)?,
            Arc::new(Source::new("<formula>", duration)),
        );
        let model = self.elaborated.models.get(name);
        let design = match model {
            Some(model) => Measured::Model(model.clone()),
            None => Measured::Flow(self.flow(name)?, self.rules().tick.clone()),
        };
        let parsed = parse_duration(
            &source.text,
            if model.is_some() { Dialect::Model } else { Dialect::Words },
        )
        .map_err(|error| error.within(&source))?;
        // It stands in a module of its own, which sees all that the root does.
        let (mut modules, own) = (self.program.modules.clone(), self.program.modules.len());
        modules
            .push(Module::new(source, Vec::new(), modules[Program::ROOT].visible.clone()).into());
        let program = Program::new(modules, self.program.overrides.clone(), self.program.limits)?;
        let mut elaborator = Elaborator::new(&program, Some(self.elaborated.named_events.clone()))?;
        elaborator.events.named.clone_from(&self.elaborated.named_events);
        elaborator.rules.tick.clone_from(&self.rules().tick);
        if let Some(root) = program.models().into_iter().find(|root| root.name.value == name) {
            elaborator.instantiate(root)?;
            elaborator.model.current = 0;
        }
        let formula = elaborator.in_module(own, |elaborator| {
            let formula =
                elaborator.formula(&parsed, &Frame { role: Role::AsksAbout, ..Frame::top(own) })?;
            elaborator.refuse_undecidable(&formula, parsed.span).map(|()| formula)
        })?;
        elaborator.review_spelling().map(|_| Measure { design, formula })
    }
}
