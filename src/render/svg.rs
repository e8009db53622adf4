//! SVG laid out in this process, for machines with no Graphviz.

use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::color::Color;
use layout::core::geometry::Point;
use layout::core::style::{LineStyleKind, StyleAttr};
use layout::std_shapes::render::get_shape_size;
use layout::std_shapes::shapes::{self, Element, LineEndKind, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::diagram::{Diagram, LIT_COLOR, Light, REACHED_FILL};

const FONT_SIZE: usize = 13;

impl Diagram {
    pub(super) fn to_plain_svg(&self) -> String {
        let mut graph = VisualGraph::new(Orientation::LeftToRight);
        for panel in &self.panels {
            let title = if self.panels.len() > 1 { panel.title.as_str() } else { "" };
            let start = graph.add_node(element(ShapeKind::new_box(title), look("white", None)));
            let states = panel.states.iter().map(|state| {
                let text = state.lines.join("\n");
                let shape = if state.is_final {
                    ShapeKind::new_double_circle(&text)
                } else {
                    ShapeKind::new_circle(&text)
                };
                let fill = if state.light == Light::Reached { REACHED_FILL } else { "white" };
                graph.add_node(element(shape, look(ink(state.light != Light::Off), Some(fill))))
            });
            let states: Vec<_> = states.collect();
            graph.add_edge(arrow(&panel.entry, false, false), start, states[0]);
            for own in &panel.arrows {
                let mut line = arrow(&own.lines.join("\n"), own.is_silent, own.is_lit);
                line.look.line_width = own.width.map_or(1, |width| width.ceil() as usize);
                graph.add_edge(line, states[own.from], states[own.to]);
            }
        }
        if !self.caption.is_empty() {
            graph.add_node(element(
                ShapeKind::new_box(&self.caption.join("\n")),
                look("white", None),
            ));
        }
        let mut writer = SVGWriter::new();
        graph.do_it(false, false, false, &mut writer);
        writer.finalize()
    }
}

fn ink(is_lit: bool) -> &'static str {
    if is_lit { LIT_COLOR } else { "black" }
}

fn look(line: &str, fill: Option<&str>) -> StyleAttr {
    StyleAttr::new(Color::fast(line), 1, fill.map(Color::fast), 0, FONT_SIZE)
}

fn element(shape: ShapeKind, look: StyleAttr) -> Element {
    let size = get_shape_size(Orientation::LeftToRight, &shape, FONT_SIZE, false);
    Element::create(
        shape,
        look,
        Orientation::LeftToRight,
        Point::new(size.x.max(36.), size.y.max(36.)),
    )
}

fn arrow(text: &str, is_silent: bool, is_lit: bool) -> shapes::Arrow {
    let line = if is_silent { LineStyleKind::Dashed } else { LineStyleKind::Normal };
    shapes::Arrow::new(
        LineEndKind::None,
        LineEndKind::Arrow,
        line,
        text,
        &look(ink(is_lit), None),
        &None,
        &None,
    )
}
