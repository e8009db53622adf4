//! Mermaid flowcharts.

use super::diagram::{Diagram, LIT_COLOR, Light, REACHED_FILL};
use crate::base::joined;

impl Diagram {
    /// The picture as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let mut lines = vec!["flowchart LR".to_owned()];
        let (mut links, mut lit_links) = (0, Vec::new());
        let has_frames = self.panels.len() > 1;
        for (number, panel) in self.panels.iter().enumerate() {
            let state = |index: usize| format!("p{number}s{index}");
            lines.extend(
                has_frames.then(|| format!("  subgraph p{number}[{}]", quoted([&panel.title]))),
            );
            for (index, own) in panel.states.iter().enumerate() {
                let (open, close) = if own.is_final { ("(((", ")))") } else { ("((", "))") };
                lines.push(format!("  {}{open}{}{close}", state(index), quoted(&own.lines)));
                let fill = if own.light == Light::Reached {
                    format!(",fill:{REACHED_FILL}")
                } else {
                    String::new()
                };
                lines.extend(
                    (own.light != Light::Off)
                        .then(|| format!("  style {} stroke:{LIT_COLOR}{fill}", state(index))),
                );
            }
            let entry = if panel.entry.is_empty() {
                String::new()
            } else {
                format!("|{}|", quoted([&panel.entry]))
            };
            lines.push(format!("  p{number}start[\" \"]:::bare -->{entry} {}", state(0)));
            links += 1;
            for arrow in &panel.arrows {
                let line = if arrow.is_silent { "-.->" } else { "-->" };
                lines.push(format!(
                    "  {} {line}|{}| {}",
                    state(arrow.from),
                    quoted(&arrow.lines),
                    state(arrow.to)
                ));
                lit_links.extend(arrow.is_lit.then_some(links));
                links += 1;
            }
            lines.extend(has_frames.then(|| "  end".to_owned()));
        }
        if !self.caption.is_empty() {
            lines.push(format!(
                "  caption[{}]:::bare",
                quoted(self.caption.iter().flat_map(|text| text.lines()))
            ));
        }
        if !lit_links.is_empty() {
            lines.push(format!(
                "  linkStyle {} stroke:{LIT_COLOR},stroke-width:3px",
                joined(lit_links, ",")
            ));
        }
        lines.join("\n") + "\n  classDef bare fill:none,stroke:none\n"
    }
}

/// Mermaid reads HTML, Markdown and its own directives in a label, so all punctuation that could
/// start any of them is written as a character code.
fn quoted(lines: impl IntoIterator<Item: AsRef<str>>) -> String {
    let escape = |c: char| match c {
        _ if c.is_ascii_punctuation() && !",()=/".contains(c) => format!("#{};", u32::from(c)),
        _ => c.to_string(),
    };
    let text = joined(
        lines.into_iter().map(|line| line.as_ref().chars().map(escape).collect::<String>()),
        "<br>",
    );
    format!("\"{}\"", if text.is_empty() { " " } else { &text })
}
