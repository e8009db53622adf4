//! What a picture shows, apart from any format.

use super::panels::Composer;
use crate::base::{Diagnostic, Limits, Word, grouped};
use crate::flow::Flow;
use crate::matching::{Matcher, Outcome};

/// The longest trace that can be lit up.
const LONGEST_TRACE: u64 = 1_000_000;

/// Which automaton to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// As written: counts as counters, silent steps dashed, and a large flow in parts.
    #[default]
    Natural,
    /// Deterministic, with the same words and runs. Counts are unrolled.
    Deterministic,
    /// The smallest deterministic automaton with the same words.
    Minimal,
}

/// How to draw a flow.
#[derive(Clone, Debug, Default)]
pub struct DrawOptions {
    pub(super) form: Form,
    pub(super) limits: Limits,
    trace: Option<Word>,
}

impl DrawOptions {
    /// Which automaton to draw.
    pub fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// Lights up the path of a run or a witness, as far as the flow allows it.
    pub fn trace(self, trace: Word) -> Self {
        Self { trace: Some(trace), ..self }
    }

    /// The limits on finding the states.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

/// A picture of a flow.
///
/// ```
/// use flowexpr::{Diagram, DrawOptions, Flow};
///
/// let diagram = Diagram::new(&Flow::parse("down tick^<100 up")?, &DrawOptions::default())?;
/// assert!(diagram.to_dot().contains("tick [x < 99]"));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diagram {
    pub(super) panels: Vec<Panel>,
    /// Lines that say how the panels combine, and what became of the trace.
    pub(super) caption: Vec<String>,
}

/// One automaton. Its first state is the start.
#[derive(Clone, Debug)]
pub(super) struct Panel {
    pub title: String,
    /// What the start does to the counters.
    pub entry: String,
    pub states: Vec<State>,
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub lines: Vec<String>,
    pub is_final: bool,
    pub light: Light,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Light {
    Off,
    Passed,
    /// The trace ends here.
    Reached,
}

#[derive(Clone, Debug)]
pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub lines: Vec<String>,
    pub is_silent: bool,
    pub is_lit: bool,
    /// In points, where it shows how busy the arrow is.
    pub width: Option<f64>,
}

pub(super) const LIT_COLOR: &str = "#c2410c";
pub(super) const REACHED_FILL: &str = "#fed7aa";

impl Diagram {
    /// Lays out the states and edges of a flow.
    ///
    /// # Errors
    ///
    /// If it has too many states to draw, or a deterministic form of a closure is asked for.
    pub fn new(flow: &Flow, options: &DrawOptions) -> Result<Self, Diagnostic> {
        let Some(trace) = &options.trace else { return Composer::draw(flow, options, None) };
        if trace.len() > LONGEST_TRACE {
            return Err(Diagnostic::new(format!(
                "a trace to draw may have {} events at most",
                grouped(LONGEST_TRACE)
            )));
        }
        let mut events: Vec<_> = trace.events().cloned().collect();
        let mut matcher = Matcher::new(flow, options.limits);
        matcher.feed_word(trace);
        let fate = match matcher.outcome() {
            Outcome::Accepted => "is a word".into(),
            Outcome::Incomplete { .. } => "is a run, and not finished".into(),
            Outcome::Unknown(limit) => return Err(limit.into()),
            Outcome::Rejected { at, .. } => {
                let refused = events.split_off(at as usize - 1);
                format!("is rejected at event {}, {}", grouped(at), refused[0])
            }
        };
        let mut diagram = Composer::draw(flow, options, Some(events))?;
        let text =
            Some(trace.to_string()).filter(|text| text.len() <= 80).unwrap_or("the trace".into());
        diagram.caption.push(format!("{text} {fate}"));
        Ok(diagram)
    }
}
