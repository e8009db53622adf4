//! Which panels a flow is drawn as.
//!
//! A small flow is one automaton. In a large one, each operator that multiplies states is drawn as
//! its operands side by side, and stands in its surroundings as one edge with its name.

use super::diagram::{Diagram, DrawOptions, Form};
use super::export::refuse_endless_words;
use super::labels::{panel, stand_in};
use super::machines::{Drawn, automaton};
use crate::base::{Diagnostic, Event, EventSet, Limit, Map, Set, descend, grouped, joined};
use crate::flow::{Bounds, Flow, Kind, Ownership, shuffled_operands};

/// Beyond this many states, a shuffle or a `sync` reads better in parts.
const SMALL: usize = 12;
/// Or beyond this many edges, which start to cross.
const FEW_EDGES: usize = 14;
/// The most states for the other operators that multiply them, and the most counters for any.
const MEDIUM: usize = 40;
const FEW_COUNTERS: usize = 4;
const MOST_STATES: usize = 5000;
const MOST_OPERANDS: usize = 24;
const MOST_PANELS: usize = 500;

type Trace = Option<Vec<Event>>;

pub(super) struct Composer<'a> {
    options: &'a DrawOptions,
    diagram: Diagram,
    /// The title of each flow that has its panels, with the flow to keep its identity alive.
    titles: Map<usize, (String, Flow)>,
    outlines: Map<usize, Flow>,
    unnamed_parts: usize,
}

impl<'a> Composer<'a> {
    pub fn draw(
        flow: &Flow,
        options: &'a DrawOptions,
        trace: Trace,
    ) -> Result<Diagram, Diagnostic> {
        let diagram = Diagram { panels: Vec::new(), caption: Vec::new() };
        let mut composer = Self {
            options,
            diagram,
            titles: Map::default(),
            outlines: Map::default(),
            unnamed_parts: 0,
        };
        let title = flow.name().unwrap_or("flow").to_owned();
        match options.form {
            Form::Natural => composer.add(flow, title, trace)?,
            Form::Deterministic => composer.add_whole(flow, title, trace)?,
            Form::Minimal => {
                refuse_endless_words(flow).and_then(|()| composer.add_whole(flow, title, trace))?
            }
        }
        composer
            .diagram
            .caption
            .extend(flow.facts().has_cycle.then(|| "a loop of ^ω goes on for ever".into()));
        Ok(composer.diagram)
    }

    fn add(&mut self, flow: &Flow, title: String, trace: Trace) -> Result<(), Diagnostic> {
        if self.titles.len() > MOST_PANELS {
            return Err(Diagnostic::new(format!(
                "the picture would have more than {MOST_PANELS} parts"
            ))
            .help("draw one part by its name"));
        }
        if let Some(drawn) = self.compact(flow)? {
            self.diagram.panels.push(panel(&drawn, title, trace.as_deref()));
            return Ok(());
        }
        let kind = flow.unnamed().kind();
        let operands: Vec<&Flow> = match kind {
            Kind::Shuffle(_) => shuffled_operands(flow),
            _ if multiplies_states(kind) => kind.children().collect(),
            _ if trace.is_some() => return self.add_whole(flow, title, trace),
            _ => {
                let first = self.diagram.panels.len();
                let outline = self.outline(flow)?;
                self.add_whole(&outline, title, None)?;
                self.diagram.panels[first..].rotate_right(1);
                return Ok(());
            }
        };
        let Some(traces) = projections(kind, &operands, trace.as_deref()) else {
            return self.add_whole(flow, title, trace);
        };
        let line = self.diagram.caption.len();
        let mut names = Vec::new();
        for (operand, trace) in operands.iter().zip(traces).take(MOST_OPERANDS) {
            names.push(self.add_part(operand, trace)?);
        }
        if operands.len() > MOST_OPERANDS {
            names.push(format!("{} more", grouped((operands.len() - MOST_OPERANDS) as u64)));
        }
        self.diagram.caption.insert(line, format!("{title} = {}", formula(kind, &names)));
        Ok(())
    }

    /// Draws a part, unless it is drawn already, and returns its title.
    fn add_part(&mut self, part: &Flow, trace: Trace) -> Result<String, Diagnostic> {
        if let Some((title, _)) = self.titles.get(&part.identity()).filter(|_| trace.is_none()) {
            return Ok(title.clone());
        }
        if let Kind::Events(events) = part.kind() {
            return Ok(events.as_class());
        }
        self.unnamed_parts += usize::from(part.name().is_none());
        let title =
            part.name().map_or_else(|| format!("part_{}", self.unnamed_parts), str::to_owned);
        self.titles.insert(part.identity(), (title.clone(), part.clone()));
        descend(|| self.add(part, title.clone(), trace))?;
        Ok(title)
    }

    fn add_whole(&mut self, flow: &Flow, title: String, trace: Trace) -> Result<(), Diagnostic> {
        let drawn = automaton(flow, self.options, MOST_STATES)?.ok_or_else(|| {
            let error = Diagnostic::new(format!("`{title}` has more than {} states to draw", grouped(MOST_STATES as u64)));
            error.help(match (self.options.form, &trace) {
                (Form::Natural, None) => "draw it with smaller parameters",
                (Form::Natural, Some(_)) => "with no trace it can be drawn in parts",
                _ => "a deterministic form unrolls counts, shuffles and closures; the default form does not",
            })
        })?;
        self.diagram.panels.push(panel(&drawn, title, trace.as_deref()));
        Ok(())
    }

    /// The automaton, if it reads well in one piece.
    fn compact(&self, flow: &Flow) -> Result<Option<Drawn>, Limit> {
        let kind = flow.unnamed().kind();
        let is_parallel = matches!(kind, Kind::Shuffle(_) | Kind::Sync(_));
        let drawn = automaton(
            flow,
            self.options,
            if multiplies_states(kind) && !is_parallel { MEDIUM } else { SMALL },
        )?;
        Ok(drawn.filter(|Drawn { system, .. }| {
            let mut updates = system.edges().map(|edge| &edge.update).chain([&system.initial]);
            updates.all(|update| update.len() <= FEW_COUNTERS)
                && (!is_parallel || system.edges().count() <= FEW_EDGES)
        }))
    }

    /// The flow with each large part drawn separately, and an event of the part's name in its place.
    fn outline(&mut self, flow: &Flow) -> Result<Flow, Diagnostic> {
        if let Some(known) = self.outlines.get(&flow.identity()) {
            return Ok(known.clone());
        }
        let outline = if !multiplies_states(flow.unnamed().kind()) {
            flow.try_map(|child| self.outline(child))?
        } else if self.compact(flow)?.is_some() {
            flow.clone()
        } else {
            Flow::event(stand_in(&self.add_part(flow, None)?))
        };
        self.outlines.insert(flow.identity(), outline.clone());
        Ok(outline)
    }
}

fn multiplies_states(kind: &Kind) -> bool {
    let is_sequential = matches!(
        kind,
        Kind::Sequence(_) | Kind::Union(_) | Kind::Repeat(..) | Kind::Lock(..) | Kind::Named(..)
    );
    !is_sequential && kind.children().next().is_some()
}

/// What each operand sees of the trace; `None` if the trace does not settle that.
fn projections(kind: &Kind, operands: &[&Flow], trace: Option<&[Event]>) -> Option<Vec<Trace>> {
    let Some(trace) = trace else { return Some(vec![None; operands.len()]) };
    let mut ownership = Ownership::default();
    let owned: Vec<_> = operands.iter().map(|operand| ownership.of(operand)).collect();
    let distinct: Set<&Event> = trace.iter().collect();
    let has_one_owner =
        |event: &&Event| owned.iter().filter(|events| events.contains(event.as_str())).count() <= 1;
    let is_settled = match kind {
        Kind::Sync(_) | Kind::Intersection(..) => true,
        Kind::Shuffle(_) => distinct.iter().all(has_one_owner),
        _ => false,
    };
    let seen_by = |events: &EventSet| {
        Some(trace.iter().filter(|event| events.contains(event.as_str())).cloned().collect())
    };
    is_settled.then(|| owned.iter().take(MOST_OPERANDS).map(seen_by).collect())
}

/// The operator, applied to the titles of its operands.
fn formula(kind: &Kind, names: &[String]) -> String {
    let all = names.join(", ");
    match kind {
        Kind::Shuffle(_) => joined(names.chunks(6).map(|line| line.join(" || ")), "\n|| "),
        Kind::Sync(_) => {
            format!("sync({})", joined(names.chunks(6).map(|line| line.join(", ")), ",\n"))
        }
        Kind::Intersection(..) => names.join(" & "),
        Kind::Difference(..) => names.join(" \\ "),
        Kind::Copies(_, Bounds::ANY) => format!("{all}||*"),
        &Kind::Copies(_, Bounds { min, max }) if max == Some(min) => format!("{all}||{{{min}}}"),
        Kind::Copies(_, Bounds { min, max }) => format!("{all}||{{{min},{}}}", joined(max, "")),
        Kind::Hide(_, events) if events.is_complement() => {
            format!("only({all}, {})", events.complement().as_class())
        }
        Kind::Hide(_, events) => format!("hide({all}, {})", events.as_class()),
        Kind::Rename(_, pairs) => format!(
            "rename({all}, {})",
            joined(pairs.iter().map(|(from, to)| format!("{from} -> {to}")), ", ")
        ),
        Kind::Prefixes(_) => format!("prefix({all})"),
        _ => format!("runs({all})"),
    }
}
