//! `info`.

use flowexpr::{Description, Event, Observer};
use indicatif::HumanCount;
use serde_json::json;

use crate::args::Common;
use crate::claims::spelled;
use crate::json::stretches;
use crate::output::{Failure, Status, deliver};
use crate::specs::{self, Subject};

const MOST_EVENTS: usize = 40;

pub fn run(spec: &str, common: &Common) -> Result<Status, Failure> {
    let lines = match specs::subject(spec, common)? {
        Subject::Flow(flow) if common.json => vec![as_json(&flow.describe(common.limits()))],
        Subject::Flow(flow) => as_text(&flow.describe(common.limits())),
        Subject::Properties(all) => Vec::from_iter(all.iter().map(|property| {
            match (
                property.name(),
                Observer::of_property(property, common.limits())
                    .map(|observer| observer.state_count()),
            ) {
                (name, states) if common.json => {
                    json!({"property": name, "states": states.ok()}).to_string()
                }
                (name, Ok(states)) => format!(
                    "{name}: a property whose observer has {} states",
                    HumanCount(states as u64)
                ),
                (name, Err(error)) => {
                    format!("{name}: a property with no observer: {}", error.message())
                }
            }
        })),
    };
    deliver(None, (lines.join("\n") + "\n").as_bytes())
}

fn as_json(about: &Description) -> String {
    let example = about.example.as_ref();
    let fields = json!({
        "events": Vec::from_iter(about.events.iter().map(Event::as_str)),
        "wildcard": about.has_wildcard,
        "size": about.size,
        "states": about.states,
        "empty": about.is_empty,
        "finite": about.is_finite,
        "word": example.map(|example| stretches(&example.word)),
        "loop": example.and_then(|example| example.cycle.as_ref()).map(stretches),
        "shortest": example.map(|example| example.is_shortest),
    });
    fields.to_string()
}

fn as_text(about: &Description) -> Vec<String> {
    let mut events = Vec::from_iter(about.events.iter().take(MOST_EVENTS).map(Event::to_string));
    events.extend(
        about
            .events
            .len()
            .checked_sub(MOST_EVENTS + 1)
            .map(|more| format!("and {} more", HumanCount(more as u64 + 1))),
    );
    events.extend(about.has_wildcard.then(|| "and a wildcard".into()));
    let answer =
        |fact: Option<bool>| fact.map_or("unknown", |is_so| if is_so { "yes" } else { "no" });
    let mut lines = vec![
        format!("events:   {}", if events.is_empty() { "none".into() } else { events.join(", ") }),
        format!("size:     {}, in events and operators", HumanCount(about.size as u64)),
        format!(
            "states:   {}",
            about.states.map_or("too many to list".into(), |states| format!(
                "{} in the minimal DFA",
                HumanCount(states as u64)
            ))
        ),
        format!("empty:    {}", answer(about.is_empty)),
        format!("finite:   {}", answer(about.is_finite)),
    ];
    lines.extend(about.example.as_ref().map(|example| {
        format!(
            "{:9} {}",
            if example.is_shortest { "shortest:" } else { "a word:" },
            spelled(example)
        )
    }));
    lines
}
