//! Slips in names. A misspelt event is a new event that never occurs, and so could make a proof.

use super::elaborator::{Elaborating, Elaborator};
use super::events::Mention;
use crate::base::{Diagnostic, Map};

const MOST_WARNINGS: usize = 20;
/// Shorter names are all one slip from one another.
const SHORTEST_GUARDED_NAME: usize = 4;
/// Listing the slips of a name takes the square of its length.
const LONGEST_GUARDED_NAME: usize = 100;

/// "did you mean …?", if one of `known` is close to `name`.
pub(super) fn suggestion(name: &str, known: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    let reach = name.chars().count().div_ceil(3).min(LONGEST_GUARDED_NAME);
    let candidates = known.into_iter().filter(|other| other.as_ref().len() <= LONGEST_GUARDED_NAME);
    let (slips, closest) = candidates
        .map(|other| (strsim::osa_distance(name, other.as_ref()), other))
        .min_by_key(|pair| pair.0)?;
    (slips <= reach && name.chars().count() > 1)
        .then(|| format!("did you mean `{}`?", closest.as_ref()))
}

/// The name, and the name less each character. Two names one slip apart share one of these.
fn deletions(name: &str) -> impl Iterator<Item = String> {
    let each =
        name.char_indices().map(|(at, c)| [&name[..at], &name[at + c.len_utf8()..]].concat());
    each.chain([name.to_owned()]).filter(|_| name.len() <= LONGEST_GUARDED_NAME)
}

impl Elaborator<'_> {
    /// Refuses an event that is asked about and never named, and warns of events that look like flows.
    pub fn review_spelling(&self) -> Elaborating<Vec<Diagnostic>> {
        let log = &self.events;
        if let Some((event, &mention)) =
            log.asked_about.iter().find(|(event, _)| !log.named.contains(*event))
        {
            let scope = &self.program.scopes[mention.0];
            let others = scope.formulas.keys().chain(scope.flows.keys()).map(String::as_str);
            let known = log.named.iter().map(|event| event.as_str()).chain(others);
            let help = match event.as_str() {
                "not" | "and" | "or" => {
                    "a `check` has one claim, and a `not` comes first in it".into()
                }
                name => suggestion(name, known).unwrap_or(
                    "if only a wildcard can match it, declare the alphabet with `events`".into(),
                ),
            };
            return Err(self.at(mention, format!("no flow names the event `{event}`")).help(help));
        }
        let mut near_flows: Map<String, Vec<&str>> = Map::default();
        for (_, definition) in self.program.flow_definitions() {
            let name = definition.name.value.as_str();
            if name.chars().filter(|c| c.is_alphabetic()).count() >= SHORTEST_GUARDED_NAME {
                deletions(name).for_each(|key| near_flows.entry(key).or_default().push(name));
            }
        }
        let warnings =
            log.bare.iter().filter(|_| !near_flows.is_empty()).filter_map(|(event, &mention)| {
                let flows = &self.program.scopes[mention.0].flows;
                let mut candidates =
                    deletions(event.as_str()).filter_map(|key| near_flows.get(&key)).flatten();
                let flow = candidates.find(|flow| {
                    strsim::osa_distance(event.as_str(), flow) == 1 && flows.contains_key(**flow)
                })?;
                let warning = self
                    .at(mention, format!("`{event}` is an event, one slip from the flow `{flow}`"));
                Some(
                    warning
                        .help(format!("if you mean an event, write \"{event}\" in quotes"))
                        .into_warning(),
                )
            });
        Ok(warnings.take(MOST_WARNINGS).collect())
    }

    fn at(&self, (module, span): Mention, message: String) -> Diagnostic {
        Diagnostic::at(span, message).within(&self.program.modules[module].source)
    }
}
