//! What became of one trace or case, whichever way it was read.

use flowexpr::{Case, Event, Outcome, Repair, Report};

use crate::markup::shortened;

pub fn verdict(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Accepted => "accepted",
        Outcome::Incomplete { .. } => "incomplete",
        Outcome::Rejected { .. } => "rejected",
        Outcome::Unknown(_) => "unknown",
    }
}

pub struct Judged<'a> {
    /// The key, the number of the line, or the file.
    pub trace: String,
    pub file: &'a str,
    pub outcome: &'a Outcome,
    pub event: Option<&'a Event>,
    pub line: u64,
    pub column: Option<u64>,
    pub cost: Option<u64>,
    pub fitness: Option<f64>,
    pub repair: Option<&'a Repair>,
    before: &'a [Event],
}

impl<'a> Judged<'a> {
    pub fn of_trace(
        file: &'a str,
        is_one_line: bool,
        Report { outcome, place, event, before, .. }: &'a Report,
    ) -> Self {
        let trace = if is_one_line { place.line.to_string() } else { file.into() };
        let (cost, fitness, repair) = Default::default();
        Self {
            trace,
            file,
            outcome,
            event: event.as_ref(),
            line: place.line,
            column: Some(place.column),
            cost,
            fitness,
            repair,
            before,
        }
    }

    pub fn of_case(file: &'a str, case: &'a Case) -> Self {
        let &Case { line, cost, fitness, .. } = case;
        let (event, repair) = (case.event.as_ref(), case.repair.as_deref());
        Self {
            trace: case.key.clone(),
            file,
            outcome: &case.outcome,
            event,
            line,
            column: None,
            cost,
            fitness,
            repair,
            before: &[],
        }
    }

    /// What went wrong in a phrase, and then the details, each with its heading.
    pub fn account(&self) -> (String, Vec<(&str, String)>) {
        let shown = |event: &Event| shortened(event);
        let event = self.event.map(shown).unwrap_or_default();
        let (phrase, expected, doubt) = match self.outcome {
            Outcome::Accepted => return Default::default(),
            Outcome::Unknown(limit) => return (limit.to_string(), Vec::new()),
            Outcome::Incomplete { expected, is_exact } => (
                "the trace ends before the flow does".into(),
                expected,
                (!is_exact)
                    .then_some("it is no word, and whether it could go on to one is undecided"),
            ),
            Outcome::Rejected { at, expected, is_exact } => (
                if event.is_empty() {
                    "no word begins with this trace".into()
                } else {
                    format!("event {at}, {event}, is not allowed here")
                },
                expected,
                (!is_exact).then_some("an earlier event may be the first that no run allows"),
            ),
        };
        let before = self.before.iter().map(shown).collect::<Vec<_>>().join(" ");
        let mut details = Vec::from_iter((!before.is_empty()).then_some(("after:", before)));
        details.push(("expected:", expected.briefly()));
        details.extend(
            self.repair.map(|repair| ("repair:", format!("{repair}  (cost {})", repair.cost))),
        );
        let hint = (event.contains(';') && self.column.is_some())
            .then_some("events are split by white space or commas, not by `;`");
        details.extend(doubt.into_iter().chain(hint).map(|note| ("note:", note.into())));
        (phrase, details)
    }
}
