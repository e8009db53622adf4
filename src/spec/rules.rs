//! What a spec says about reading logs: its `event`, `ignore` and `tick` statements.

use regex_automata::util::syntax;

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::events::Role;
use crate::base::{Diagnostic, Event, EventSet};
use crate::syntax::ast::{Ident, Name};

#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    /// Regexes in the order of their statements, each with its event, or `None` for noise.
    pub patterns: Vec<(Option<Event>, String)>,
    pub tick: Option<Tick>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tick {
    pub event: Event,
    pub nanoseconds: u64,
}

impl Tick {
    pub fn events(&self) -> EventSet {
        EventSet::of([self.event.clone()])
    }
}

impl Elaborator<'_> {
    pub fn pattern(
        &mut self,
        module: usize,
        name: Option<&Name>,
        regex: &Ident,
    ) -> Elaborating<()> {
        if let Err(error) = syntax::parse_with(&regex.value, &syntax::Config::new().utf8(false)) {
            let cause = match error {
                regex_syntax::Error::Parse(error) => error.kind().to_string(),
                regex_syntax::Error::Translate(error) => error.kind().to_string(),
                other => other.to_string(),
            };
            return Err(Diagnostic::at(regex.span, format!("this regex is not valid: {cause}")));
        }
        let event =
            name.map(|name| self.one_event(name, &Frame::top(module), Role::Spells)).transpose()?;
        self.rules.patterns.push((event, regex.value.clone()));
        Ok(())
    }

    pub fn tick(&mut self, module: usize, name: &Name, nanoseconds: u64) -> Elaborating<()> {
        let event = self.one_event(name, &Frame::top(module), Role::Spells)?;
        match self.rules.tick.replace(Tick { event, nanoseconds }) {
            None => Ok(()),
            Some(first) => {
                Err(Diagnostic::at(name.span, format!("`{}` is already the tick", first.event))
                    .help("use the shorter tick, and counts of it for the longer"))
            }
        }
    }
}
