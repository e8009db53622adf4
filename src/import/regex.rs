//! A character regex as a flow whose events are characters. It must match a whole trace.

use regex_automata::util::syntax;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

use crate::base::{Diagnostic, EventSet, descend};
use crate::flow::Flow;

pub(crate) fn read_regex(pattern: &str) -> Result<Flow, Diagnostic> {
    let hir = syntax::parse(pattern).map_err(|cause| Diagnostic::new(cause.to_string()))?;
    flow_of(&hir, Ends { is_first: true, is_last: true })
}

/// Whether nothing can be read before a piece, and after it.
#[derive(Clone, Copy)]
struct Ends {
    is_first: bool,
    is_last: bool,
}

fn flow_of(hir: &Hir, ends: Ends) -> Result<Flow, Diagnostic> {
    let below = |hir, ends| descend(|| flow_of(hir, ends));
    Ok(match hir.kind() {
        HirKind::Empty => Flow::empty(),
        HirKind::Literal(literal) => {
            Flow::word(String::from_utf8_lossy(&literal.0).chars().map(String::from))
        }
        HirKind::Class(Class::Unicode(class)) => Flow::one_of(events_of(class)),
        HirKind::Class(Class::Bytes(class)) => class
            .to_unicode_class()
            .map_or_else(Flow::nothing, |class| Flow::one_of(events_of(&class))),
        HirKind::Look(Look::Start) if ends.is_first => Flow::empty(),
        HirKind::Look(Look::End) if ends.is_last => Flow::empty(),
        HirKind::Look(_) => {
            return Err(Diagnostic::new(
                "the regex has an assertion such as `\\b`, or a `^` or `$` that is not at its end",
            ));
        }
        HirKind::Capture(capture) => below(&capture.sub, ends)?,
        HirKind::Repetition(repetition) => {
            let ends = if repetition.max == Some(1) {
                ends
            } else {
                Ends { is_first: false, is_last: false }
            };
            let (body, min) = (below(&repetition.sub, ends)?, u64::from(repetition.min));
            repetition.max.map_or_else(
                || body.clone().repeat(min..),
                |max| body.clone().repeat(min..=max.into()),
            )
        }
        HirKind::Alternation(options) => Flow::choice(
            options.iter().map(|option| below(option, ends)).collect::<Result<Vec<_>, _>>()?,
        ),
        HirKind::Concat(parts) => {
            let reads = |part: &Hir| part.properties().maximum_len() != Some(0);
            let (first, last) = (
                parts.iter().position(reads).unwrap_or(parts.len()),
                parts.iter().rposition(reads).unwrap_or(0),
            );
            let parts = parts.iter().enumerate().map(|(at, part)| {
                below(
                    part,
                    Ends {
                        is_first: ends.is_first && at <= first,
                        is_last: ends.is_last && at >= last,
                    },
                )
            });
            Flow::sequence(parts.collect::<Result<Vec<_>, _>>()?)
        }
    })
}

/// A class that holds most characters also holds the events that are no character.
fn events_of(class: &ClassUnicode) -> EventSet {
    let characters = |class: &ClassUnicode| {
        EventSet::of(class.iter().flat_map(|range| range.start()..=range.end()).map(String::from))
    };
    if class.iter().map(|range| range.len()).sum::<usize>() <= char::MAX as usize / 2 {
        return characters(class);
    }
    let mut others = class.clone();
    others.negate();
    characters(&others).complement()
}
