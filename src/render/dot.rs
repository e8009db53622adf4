//! DOT, and the formats that Graphviz makes from it.

use std::io;

use graphviz_rust::cmd::Format;
use graphviz_rust::dot_structures::{
    Attribute, Edge, EdgeTy, Graph, GraphAttributes, Id, Node, NodeId, Stmt, Subgraph, Vertex,
};
use graphviz_rust::printer::{DotPrinter, PrinterContext};

use super::diagram::{Arrow, Diagram, LIT_COLOR, Light, Panel, REACHED_FILL};
use crate::base::{Diagnostic, Set};

const FONT: &str = "Helvetica";
/// The most arrows in a panel for Graphviz, and for the layout that stands in for it.
const MOST_ARROWS: usize = 600;
const MOST_PLAIN_ARROWS: usize = 200;

impl Diagram {
    /// The picture in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let caption = self.caption.join("\n");
        let mut stmts = vec![
            Stmt::GAttribute(GraphAttributes::Graph(attributes(&[
                ("rankdir", "LR"),
                ("fontname", FONT),
                ("fontsize", "13"),
                ("pad", "0.2"),
                ("nodesep", "0.35"),
                ("ranksep", "0.45"),
                ("label", &caption),
            ]))),
            Stmt::GAttribute(GraphAttributes::Node(attributes(&[
                ("shape", "circle"),
                ("fontname", FONT),
                ("fontsize", "11"),
                ("width", "0.35"),
                ("height", "0.35"),
                ("margin", "0.04"),
            ]))),
            Stmt::GAttribute(GraphAttributes::Edge(attributes(&[
                ("fontname", FONT),
                ("fontsize", "11"),
                ("arrowsize", "0.7"),
            ]))),
        ];
        match self.panels.as_slice() {
            [only] if self.caption.iter().all(|line| !line.contains(&only.title)) => {
                stmts.extend(statements(only, ""))
            }
            // Graphviz stacks clusters from the bottom up.
            panels => stmts.extend(panels.iter().enumerate().rev().map(|(index, panel)| {
                let frame = [
                    ("label", panel.title.as_str()),
                    ("labeljust", "l"),
                    ("style", "rounded"),
                    ("color", "gray70"),
                ];
                let mut stmts = vec![Stmt::GAttribute(GraphAttributes::Graph(attributes(&frame)))];
                stmts.extend(statements(panel, &format!("p{index}_")));
                Stmt::Subgraph(Subgraph { id: Id::Plain(format!("cluster_part{index}")), stmts })
            })),
        }
        let graph = Graph::DiGraph { id: Id::Plain("flow".into()), strict: false, stmts };
        graph.print(PrinterContext::default().with_inline_size(0)) + "\n"
    }

    /// The picture as SVG: by Graphviz if it is installed, and otherwise in a plainer layout.
    pub fn to_svg(&self) -> Result<String, Diagnostic> {
        match self.run_graphviz(Format::Svg)? {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.check_size(MOST_PLAIN_ARROWS).map(|()| self.to_plain_svg())
            }
            rendered => {
                Ok(String::from_utf8_lossy(&rendered.map_err(graphviz_failure)?).into_owned())
            }
        }
    }

    /// The picture as PNG. Needs Graphviz.
    pub fn to_png(&self) -> Result<Vec<u8>, Diagnostic> {
        self.run_graphviz(Format::Png)?.map_err(graphviz_failure)
    }

    /// The picture as PDF. Needs Graphviz.
    pub fn to_pdf(&self) -> Result<Vec<u8>, Diagnostic> {
        self.run_graphviz(Format::Pdf)?.map_err(graphviz_failure)
    }

    /// Layout cannot be stopped at a time limit, and its time grows steeply.
    fn check_size(&self, most: usize) -> Result<(), Diagnostic> {
        if self.panels.iter().all(|panel| panel.arrows.len() <= most) {
            return Ok(());
        }
        Err(Diagnostic::new(format!(
            "an automaton with more than {most} arrows would take too long to lay out"
        ))
        .help("write it as `.dot`, and lay that out with `sfdp`"))
    }

    fn run_graphviz(&self, format: Format) -> Result<io::Result<Vec<u8>>, Diagnostic> {
        self.check_size(MOST_ARROWS)?;
        let sharper = matches!(format, Format::Png)
            .then(|| graphviz_rust::cmd::CommandArg::Custom("-Gdpi=144".into()));
        Ok(graphviz_rust::exec_dot(
            self.to_dot(),
            [format.into()].into_iter().chain(sharper).collect(),
        ))
    }
}

fn graphviz_failure(error: io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => {
            Diagnostic::new("PNG and PDF need the `dot` program of Graphviz, which was not found")
                .help("install Graphviz, or draw to `.svg`, which works without it")
        }
        _ => Diagnostic::new(format!("Graphviz failed: {}", error.to_string().trim())),
    }
}

fn statements(panel: &Panel, prefix: &str) -> Vec<Stmt> {
    let id = |name: &dyn std::fmt::Display| NodeId(Id::Plain(format!("{prefix}{name}")), None);
    let state = |index: usize| id(&format!("s{index}"));
    let edge = |from, to, style: &[(&str, &str)]| {
        Stmt::Edge(Edge {
            ty: EdgeTy::Pair(Vertex::N(from), Vertex::N(to)),
            attributes: attributes(style),
        })
    };
    let lit = [("color", LIT_COLOR), ("fontcolor", LIT_COLOR), ("penwidth", "2")];
    let mut stmts = vec![Stmt::Node(Node::new(
        id(&"start"),
        attributes(&[("shape", "point"), ("width", "0.06")]),
    ))];
    for (index, own) in panel.states.iter().enumerate() {
        let label = own.lines.join("\n");
        let mut style = vec![("label", label.as_str())];
        match (label.chars().count() > 3, own.is_final) {
            (false, false) => {}
            (false, true) => style.push(("shape", "doublecircle")),
            (true, false) => style.push(("shape", "ellipse")),
            (true, true) => style.extend([("shape", "ellipse"), ("peripheries", "2")]),
        }
        if own.light != Light::Off {
            style.extend(lit);
        }
        if own.light == Light::Reached {
            style.extend([("style", "filled"), ("fillcolor", REACHED_FILL)]);
        }
        stmts.push(Stmt::Node(Node::new(state(index), attributes(&style))));
    }
    stmts.push(edge(id(&"start"), state(0), &[("label", &panel.entry)]));
    // Graphviz leaves no room for the width of a loop's label, so a lone one is kept narrow, and
    // short edges beside one are stretched.
    let is_wide_loop = |arrow: &&Arrow| {
        arrow.from == arrow.to && arrow.lines.iter().any(|line| line.contains(" / "))
    };
    let wide_loops: Set<usize> =
        panel.arrows.iter().filter(is_wide_loop).map(|arrow| arrow.from).collect();
    for arrow in &panel.arrows {
        let label = match arrow.lines.as_slice() {
            [only] if arrow.from == arrow.to => only.replace("] / ", "]\n/ "),
            lines => lines.join("\n"),
        };
        let mut style = vec![("label", label.as_str())];
        let is_crowded = wide_loops.contains(&arrow.from) || wide_loops.contains(&arrow.to);
        style.extend(
            (is_crowded && arrow.from < arrow.to && label.len() < 6).then_some(("minlen", "2")),
        );
        style.extend(arrow.is_silent.then_some(("style", "dashed")));
        let width = arrow.width.map(|width| format!("{width:.1}"));
        style.extend(
            lit.into_iter()
                .filter(|(name, _)| arrow.is_lit && (*name != "penwidth" || width.is_none())),
        );
        style.extend(width.as_deref().map(|width| ("penwidth", width)));
        stmts.push(edge(state(arrow.from), state(arrow.to), &style));
    }
    stmts
}

fn attributes(pairs: &[(&str, &str)]) -> Vec<Attribute> {
    pairs.iter().map(|(name, value)| Attribute(Id::Plain((*name).into()), quoted(value))).collect()
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn quoted(text: &str) -> Id {
    let escaped =
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    Id::Escaped(format!("\"{escaped}\""))
}
