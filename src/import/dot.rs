//! Automata drawn in DOT: what `draw` writes, and the Linux kernel's runtime-verification models.
//!
//! An arrow from a point, or from a node that is not shown, marks a start. A double ring marks a
//! final state. An edge's label lists its events, on lines or between commas.

use std::collections::hash_map::Entry;

use graphviz_rust::dot_structures::{
    Attribute, EdgeTy, Graph as Dot, GraphAttributes, Id, Stmt, Vertex,
};

use super::dot_syntax::respelt;
use super::graph::Graph;
use crate::automaton::State;
use crate::base::{Diagnostic, Event, EventSet, Map, OrderedMap, descend, quoted_len, unquote};
use crate::flow::Flow;

/// The kernel's mark of the node that points to the start.
const KERNEL_START: &str = "__init_";

type Attributes = Map<String, String>;

pub(crate) fn read_dot(text: &str) -> Result<Flow, Diagnostic> {
    let parsed = graphviz_rust::parse(&respelt(text)?)
        .map_err(|cause| Diagnostic::new(format!("it is not DOT that can be read:\n{cause}")))?;
    let Dot::DiGraph { stmts, .. } = parsed else {
        return Err(Diagnostic::new("an automaton must be a `digraph`"));
    };
    let mut drawing = Drawing::default();
    drawing.read(&stmts, Defaults::default())?;
    drawing.into_flow()
}

#[derive(Clone, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
}

#[derive(Default)]
struct Drawing {
    nodes: OrderedMap<String, Attributes>,
    edges: Vec<(usize, usize, Attributes)>,
}

fn text_of(id: &Id) -> String {
    match id {
        Id::Escaped(quoted) => quoted[1..quoted.len() - 1].replace("\\\n", ""),
        Id::Plain(text) | Id::Html(text) | Id::Anonymous(text) => text.clone(),
    }
}

fn pairs(attributes: &[Attribute]) -> impl Iterator<Item = (String, String)> {
    attributes.iter().map(|Attribute(name, value)| (text_of(name), text_of(value)))
}

fn value<'a>(attributes: &'a Attributes, name: &str) -> &'a str {
    attributes.get(name).map_or("", String::as_str)
}

impl Drawing {
    /// As in Graphviz, defaults apply to a node only where it first appears.
    fn node(&mut self, id: &Id, defaults: &Defaults) -> usize {
        let entry = self.nodes.entry(text_of(id));
        let index = entry.index();
        entry.or_insert_with(|| defaults.node.clone());
        index
    }

    /// Returns the nodes that the statements mention.
    fn read(
        &mut self,
        statements: &[Stmt],
        mut defaults: Defaults,
    ) -> Result<Vec<usize>, Diagnostic> {
        let mut mentioned = Vec::new();
        for statement in statements {
            match statement {
                Stmt::GAttribute(GraphAttributes::Node(attributes)) => {
                    defaults.node.extend(pairs(attributes))
                }
                Stmt::GAttribute(GraphAttributes::Edge(attributes)) => {
                    defaults.edge.extend(pairs(attributes))
                }
                Stmt::GAttribute(GraphAttributes::Graph(_)) | Stmt::Attribute(_) => {}
                Stmt::Subgraph(subgraph) if text_of(&subgraph.id).starts_with("cluster_part") => {
                    return Err(Diagnostic::new("it shows a flow in parts")
                        .help("draw the flow with `--dfa` to read it back"));
                }
                Stmt::Subgraph(subgraph) => {
                    mentioned.extend(descend(|| self.read(&subgraph.stmts, defaults.clone()))?)
                }
                Stmt::Node(node) => {
                    let index = self.node(&node.id.0, &defaults);
                    self.nodes[index].extend(pairs(&node.attributes));
                    mentioned.push(index);
                }
                Stmt::Edge(edge) => {
                    let ends: Vec<&Vertex> = match &edge.ty {
                        EdgeTy::Pair(from, to) => vec![from, to],
                        EdgeTy::Chain(ends) => ends.iter().collect(),
                    };
                    let ends = ends.into_iter().map(|end| match end {
                        Vertex::N(node) => Ok(vec![self.node(&node.0, &defaults)]),
                        Vertex::S(subgraph) => {
                            descend(|| self.read(&subgraph.stmts, defaults.clone()))
                        }
                    });
                    let ends = ends.collect::<Result<Vec<_>, _>>()?;
                    let attributes: Attributes =
                        defaults.edge.clone().into_iter().chain(pairs(&edge.attributes)).collect();
                    for (&from, &to) in ends.windows(2).flat_map(|pair| {
                        pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to)))
                    }) {
                        self.edges.push((from, to, attributes.clone()));
                    }
                    mentioned.extend(ends.concat());
                }
            }
        }
        Ok(mentioned)
    }

    fn into_flow(self) -> Result<Flow, Diagnostic> {
        let is_kernels = self.nodes.keys().any(|name| name.starts_with(KERNEL_START));
        let entered: bit_set::BitSet = self.edges.iter().map(|edge| edge.1).collect();
        let is_marker = |node: usize| {
            let is_unseen = matches!(
                value(&self.nodes[node], "shape"),
                "point" | "none" | "plaintext" | "plain"
            );
            !entered.contains(node)
                && (is_unseen || value(&self.nodes[node], "style").contains("invis"))
        };
        let mut graph = Graph::default();
        for (index, (name, attributes)) in self.nodes.iter().enumerate() {
            let lines = lines_of(value(attributes, "label"));
            if let Some(guard) =
                lines.iter().skip(1).find(|line| line.contains(['<', '>', '=', '≥']))
            {
                return Err(unhonoured(&format!("the state `{name}`"), guard));
            }
            if value(attributes, "shape").starts_with("double")
                || value(attributes, "peripheries") == "2"
            {
                graph.finals.insert(index);
            }
        }
        let mut symbols: Map<(&str, bool), Vec<u32>> = Map::default();
        for (from, to, attributes) in
            self.edges.iter().filter(|edge| !value(&edge.2, "style").contains("invis"))
        {
            let label = value(attributes, "label");
            if is_marker(*from) {
                if label.contains(":=") {
                    return Err(unhonoured("the start", label));
                }
                graph.starts.push(*to as State);
                continue;
            }
            let key =
                (label, value(attributes, "style").contains("dashed") && label.ends_with(')'));
            if let Entry::Vacant(unseen) = symbols.entry(key) {
                let first = graph.symbols.len() as u32;
                graph.symbols.extend(if key.1 { vec![None] } else { symbols_of(label)? });
                unseen.insert((first..graph.symbols.len() as u32).collect());
            }
            graph
                .edges
                .extend(symbols[&key].iter().map(|&symbol| (*from as State, symbol, *to as State)));
        }
        if graph.starts.is_empty() {
            return Err(Diagnostic::new("no state is marked as the start")
                .help("point to it, as in `start [shape=point]; start -> idle`"));
        }
        if graph.finals.is_empty() && is_kernels {
            graph.finals.extend(graph.starts.iter().map(|&start| start as usize));
        }
        Ok(graph.into_flow(self.nodes.len()))
    }
}

fn unhonoured(owner: &str, condition: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "{owner} has the guard, clock or counter `{}`, which cannot be honoured",
        condition.trim()
    ))
    .help("leaving it out would change the verdicts; a flow of your own can be drawn with `--dfa`")
}

/// A label's lines, with Graphviz's escapes undone.
fn lines_of(label: &str) -> Vec<String> {
    let mut text = String::new();
    let mut characters = label.chars();
    while let Some(character) = characters.next() {
        text.extend(match character {
            '\\' => characters
                .next()
                .map(|escaped| if "nlr".contains(escaped) { '\n' } else { escaped }),
            plain => Some(plain),
        });
    }
    text.lines().map(|line| line.replace("&amp;", "&")).collect()
}

fn symbols_of(label: &str) -> Result<Vec<Option<EventSet>>, Diagnostic> {
    let mut symbols = Vec::new();
    for line in lines_of(label) {
        let line = line.trim();
        let exceptions = if line == "_" {
            Some("")
        } else {
            line.strip_prefix("[^").and_then(|rest| rest.strip_suffix(']'))
        };
        let names =
            names_in(exceptions.unwrap_or(line), if exceptions.is_some() { ' ' } else { ',' })?;
        if exceptions.is_some() {
            symbols.push(Some(EventSet::except(names.into_iter().flatten())));
        } else {
            symbols.extend(names.contains(&None).then_some(None));
            symbols.push(Some(EventSet::of(names.into_iter().flatten())));
        }
    }
    Ok(if symbols.is_empty() { vec![None] } else { symbols })
}

/// `None` for `ε`.
fn names_in(list: &str, separator: char) -> Result<Vec<Option<Event>>, Diagnostic> {
    let mut names = Vec::new();
    let mut rest = list;
    loop {
        rest = rest.trim_start_matches([separator, ' ']);
        let quoted = if rest.starts_with('"') { quoted_len(rest) } else { None };
        let name;
        (name, rest) = rest.split_at(quoted.or_else(|| rest.find(separator)).unwrap_or(rest.len()));
        names.push(match name.trim() {
            "" => return Ok(names),
            name if quoted.is_some() => Some(Event::from(&*unquote(name))),
            "ε" | "λ" | "()" | "&epsilon;" => None,
            name if name.contains([';', '[', '<', '>', '=']) || name.starts_with("/ ") => {
                return Err(unhonoured(
                    "an edge",
                    name.split_once(';').map_or(name, |(_, guard)| guard),
                ));
            }
            name => Some(name.into()),
        });
    }
}
