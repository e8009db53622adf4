//! An expression from an automaton, by removing its states one at a time, the cheapest first.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::export::Export;
use crate::base::OrderedMap;

const LONGEST: usize = 16 << 20;

/// How tightly a text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Sequence,
    Atom,
}

#[derive(Clone, PartialEq)]
struct Text(Rc<str>, Binding);

impl Text {
    fn empty() -> Self {
        Self("()".into(), Binding::Atom)
    }

    fn within(&self, binding: Binding) -> String {
        if self.1 < binding { format!("({})", self.0) } else { self.0.to_string() }
    }

    fn postfix(&self, operator: char) -> Self {
        Self(format!("{}{operator}", self.within(Binding::Atom)).into(), Binding::Atom)
    }

    fn then(&self, next: &Self) -> Self {
        match () {
            () if *self == Self::empty() => next.clone(),
            () if *next == Self::empty() => self.clone(),
            () if *next == self.postfix('*') => self.postfix('+'),
            () => Self(
                format!("{} {}", self.within(Binding::Sequence), next.within(Binding::Sequence))
                    .into(),
                Binding::Sequence,
            ),
        }
    }

    fn or(&self, other: &Self) -> Self {
        match () {
            () if self == other => self.clone(),
            () if *self == Self::empty() => other.postfix('?'),
            () if *other == Self::empty() => self.postfix('?'),
            () => Self(format!("{} | {}", self.0, other.0).into(), Binding::Choice),
        }
    }
}

#[derive(Clone, Default)]
struct Vertex {
    outgoing: OrderedMap<usize, Text>,
    sources: BTreeSet<usize>,
}

struct Graph {
    vertices: Vec<Vertex>,
    /// The bytes of text on all edges.
    size: usize,
}

impl Graph {
    fn join(&mut self, from: usize, text: Text, to: usize) {
        self.size += text.0.len();
        self.vertices[from]
            .outgoing
            .entry(to)
            .and_modify(|old| *old = old.or(&text))
            .or_insert(text);
        self.vertices[to].sources.insert(from);
    }

    fn cut(&mut self, from: usize, to: usize) -> Option<Text> {
        self.vertices[to].sources.remove(&from);
        self.vertices[from]
            .outgoing
            .shift_remove(&to)
            .inspect(|text| self.size = self.size.saturating_sub(text.0.len()))
    }

    /// The edges that removing it would add and then the text that it would copy, which keeps the
    /// pieces of a long chain short until the end.
    fn cost(&self, state: usize) -> (usize, usize) {
        let Vertex { outgoing, sources } = &self.vertices[state];
        let texts = outgoing
            .values()
            .chain(sources.iter().filter_map(|&source| self.vertices[source].outgoing.get(&state)));
        (outgoing.len() * sources.len(), texts.map(|text| text.0.len()).sum())
    }

    fn remove(&mut self, state: usize) -> Option<()> {
        let round = self.cut(state, state).map_or_else(Text::empty, |round| round.postfix('*'));
        let Vertex { outgoing, sources } = self.vertices[state].clone();
        outgoing.keys().for_each(|&target| drop(self.cut(state, target)));
        for source in sources {
            let arrival = self.cut(source, state)?.then(&round);
            for (&target, departure) in &outgoing {
                self.join(source, arrival.then(departure), target);
                (self.size <= LONGEST).then_some(())?;
            }
        }
        Some(())
    }
}

/// `None` if it would be too long.
pub(super) fn expression_of(automaton: &Export) -> Option<String> {
    let (start, end) = (automaton.state_count(), automaton.state_count() + 1);
    let mut graph = Graph { vertices: vec![Vertex::default(); end + 1], size: 0 };
    graph.join(start, Text::empty(), 0);
    automaton.finals().for_each(|state| graph.join(state, Text::empty(), end));
    automaton.edges().for_each(|(from, events, to)| {
        graph.join(from, Text(events.as_class().into(), Binding::Atom), to)
    });
    let mut pending: BTreeSet<_> = (0..start).map(|state| (graph.cost(state), state)).collect();
    while let Some((cost, state)) = pending.pop_first() {
        match graph.cost(state) {
            now if now > cost => drop(pending.insert((now, state))),
            _ => graph.remove(state)?,
        }
    }
    Some(graph.cut(start, end).map_or("[]".into(), |text| text.0.to_string()))
}
