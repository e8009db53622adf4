//! From names to events, with a record of which events the spec names and which it asks about.

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::spelling::suggestion;
use crate::base::{Diagnostic, Event, EventSet, Map, OrderedMap, OrderedSet, Span, joined};
use crate::flow::Flow;
use crate::syntax::ast::{Class, Index, Name, Resource, Statement};

/// A module, and a span in it.
pub(super) type Mention = (usize, Span);

#[derive(Default)]
pub(super) struct EventLog {
    /// What flows and `events` statements name.
    pub named: OrderedSet<Event>,
    /// What must be named somewhere, or it is a slip.
    pub asked_about: OrderedMap<Event, Mention>,
    /// Events written as one bare word, which might be a slip for a flow.
    pub bare: OrderedMap<Event, Mention>,
    pub has_pattern: bool,
    /// All that a first pass found named, once there has been one.
    known: Option<OrderedSet<Event>>,
    declared: Map<usize, OrderedSet<Event>>,
    /// One flow for each event, however often it is written.
    flows: Map<Event, Flow>,
    expansions: Map<Vec<Option<String>>, Vec<Event>>,
}

impl EventLog {
    pub fn new(known: Option<OrderedSet<Event>>) -> Self {
        Self { known, ..Self::default() }
    }
}

/// What a mention of an event does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Names,
    /// In a claim's operand: it names the event, unless that is a connective put among the flows.
    Claims,
    /// In the word of an `in`, which neither names it nor needs it named.
    Spells,
    AsksAbout,
}

impl Elaborator<'_> {
    pub fn declare_events(&mut self, module: usize) -> Elaborating<()> {
        let mut declared: Option<OrderedSet<Event>> = None;
        for (_, statement) in self.program.statements_of(module) {
            if let Statement::Events(names) = statement {
                for name in names {
                    declared.get_or_insert_default().extend(self.events_of(
                        name,
                        &Frame::top(module),
                        Role::Names,
                    )?);
                }
            }
        }
        // With `events g._`, the first pass cannot yet tell what is declared.
        let is_settled = !self.events.has_pattern || self.events.known.is_some();
        self.events.declared.extend(declared.filter(|_| is_settled).map(|events| (module, events)));
        Ok(())
    }

    /// One event, or all that a pattern such as `g._` fits.
    pub fn events_of(&mut self, name: &Name, frame: &Frame, role: Role) -> Elaborating<Vec<Event>> {
        let segments = self.segments(name, frame)?;
        if segments.contains(&None) {
            return self.events_fitting(segments, name.span);
        }
        let event = Event::from(joined(segments.into_iter().flatten(), "."));
        match self.events.declared.get(&frame.module) {
            Some(declared) if !declared.contains(&event) => {
                return Err(Diagnostic::at(
                    name.span,
                    format!("the event `{event}` is not declared"),
                )
                .help(
                    suggestion(event.as_str(), declared)
                        .unwrap_or("add it to the `events` statement".into()),
                ));
            }
            None if !name.is_quoted && name.indices.is_empty() => {
                self.events.bare.entry(event.clone()).or_insert((frame.module, name.span));
            }
            _ => {}
        }
        let is_bare = !name.is_quoted;
        if is_bare && self.program.scopes[frame.module].flows.contains_key(event.as_str()) {
            return Err(Diagnostic::at(name.span, format!("`{event}` is a flow, and only an event can stand here"))
                .help(format!("for an event of that name, write \"{event}\"; to pick a flow by number, give it a parameter")));
        }
        let is_connective = is_bare && matches!(event.as_str(), "not" | "and" | "or");
        match role {
            Role::Spells => {}
            Role::Claims if is_connective => drop(
                self.events.asked_about.entry(event.clone()).or_insert((frame.module, name.span)),
            ),
            Role::Names | Role::Claims => drop(self.events.named.insert(event.clone())),
            Role::AsksAbout => drop(
                self.events.asked_about.entry(event.clone()).or_insert((frame.module, name.span)),
            ),
        }
        Ok(vec![event])
    }

    pub fn one_event(&mut self, name: &Name, frame: &Frame, role: Role) -> Elaborating<Event> {
        self.refuse_pattern(name)?;
        Ok(self.events_of(name, frame, role)?.remove(0))
    }

    pub fn event_set(&mut self, class: &Class, frame: &Frame, role: Role) -> Elaborating<EventSet> {
        let mut events = Vec::new();
        for name in &class.names {
            events.append(&mut self.events_of(name, frame, role)?);
        }
        self.expand(events.len(), 0, class.span)?;
        Ok(if class.is_complement { EventSet::except(events) } else { EventSet::of(events) })
    }

    /// Any one of `events`, within the module's alphabet if that is closed.
    pub fn one_of(&mut self, events: EventSet, frame: &Frame) -> Flow {
        match (events.is_complement(), events.listed(), self.events.declared.get(&frame.module)) {
            (true, _, Some(declared)) => {
                let allowed = declared.iter().filter(|event| events.contains(event.as_str()));
                Flow::closed_wildcard(EventSet::of(allowed.cloned()))
            }
            (false, [event], _) => self
                .events
                .flows
                .entry(event.clone())
                .or_insert_with(|| Flow::one_of(events.clone()))
                .clone(),
            _ => Flow::one_of(events),
        }
    }

    /// A parameter stands for its value here, so that `lock(i, …)` is one lock for each `i`.
    pub fn resource(&mut self, resource: &Resource, frame: &Frame) -> Elaborating<Event> {
        Ok(Event::from(match resource {
            Resource::Numbered(number) => self.integer(number, frame)?.to_string(),
            Resource::Named(name) => {
                self.refuse_pattern(name)?;
                match frame
                    .binding(&name.head)
                    .filter(|_| !name.is_quoted && name.indices.is_empty())
                {
                    Some(value) => value.to_string(),
                    None => joined(self.segments(name, frame)?.into_iter().flatten(), "."),
                }
            }
        }))
    }

    fn refuse_pattern(&self, name: &Name) -> Elaborating<()> {
        match name.indices.iter().any(|index| matches!(index, Index::Any)) {
            true => Err(Diagnostic::at(name.span, "expected one name, found a pattern")),
            false => Ok(()),
        }
    }

    /// The parts of a name between its dots; `None` for `_`.
    fn segments(&mut self, name: &Name, frame: &Frame) -> Elaborating<Vec<Option<String>>> {
        self.refuse_hidden_subtraction(&name.head, name.span, frame, true)?;
        let mut segments = vec![Some(name.head.clone())];
        for index in &name.indices {
            segments.push(match index {
                Index::Any => None,
                Index::Computed(integer) => Some(self.integer(integer, frame)?.to_string()),
                Index::Word(word) => {
                    self.refuse_hidden_subtraction(&word.value, word.span, frame, false)?;
                    Some(
                        self.variable(&word.value, frame)?
                            .map_or_else(|| word.value.clone(), |value| value.to_string()),
                    )
                }
            });
        }
        Ok(segments)
    }

    /// Refuses the `i-1` of `g.i-1`. As a whole name, only a parameter minus a number is in doubt.
    fn refuse_hidden_subtraction(
        &mut self,
        text: &str,
        span: Span,
        frame: &Frame,
        is_head: bool,
    ) -> Elaborating<()> {
        let Some((first, rest)) = text.split_once('-') else { return Ok(()) };
        let is_in_doubt = match is_head {
            true => frame.binding(first).is_some() && rest.parse::<u64>().is_ok(),
            false => text.split('-').any(|piece| {
                frame.binding(piece).is_some()
                    || self.program.scopes[frame.module].consts.contains_key(piece)
            }),
        };
        if !is_in_doubt {
            return Ok(());
        }
        Err(Diagnostic::at(span, format!("`{text}` reads two ways"))
            .help(format!("for a subtraction, write `({text})`"))
            .help("for a name with a hyphen, put the whole name in double quotes"))
    }

    fn events_fitting(
        &mut self,
        pattern: Vec<Option<String>>,
        span: Span,
    ) -> Elaborating<Vec<Event>> {
        self.events.has_pattern = true;
        let Some(known) = &self.events.known else { return Ok(Vec::new()) };
        let fitting = self.events.expansions.entry(pattern).or_insert_with_key(|pattern| {
            known.iter().filter(|event| fits(pattern, event.as_str())).cloned().collect()
        });
        match fitting.is_empty() {
            true => Err(Diagnostic::at(span, "no flow names an event that fits this pattern")),
            false => Ok(fitting.clone()),
        }
    }
}

/// A `_` fits one index, or at the end of the pattern all that are left.
fn fits(pattern: &[Option<String>], name: &str) -> bool {
    let rest = match pattern {
        [] => return false,
        [last] => return last.as_ref().is_none_or(|last| last == name),
        [Some(first), ..] => {
            name.strip_prefix(first.as_str()).and_then(|rest| rest.strip_prefix('.'))
        }
        [None, ..] => name.split_once('.').map(|(_, rest)| rest),
    };
    rest.is_some_and(|rest| crate::base::descend(|| fits(&pattern[1..], rest)))
}
