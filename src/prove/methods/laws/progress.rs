//! A flow can always finish if its parts can, and none of them can hold up another for good.

use crate::base::{Limit, Map, Set, descend};
use crate::flow::{Effort, Flow, Kind, parts_of, walk};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::methods::search;
use crate::prove::question::{Ending, Question, Relation};

/// A search of one part gets at most this share of the effort that is left.
const SHARES: u64 = 20;

/// What can always finish has no deadlock either.
pub(in crate::prove) fn runs(flow: &Flow, _: Ending, effort: &mut Effort) -> Attempt {
    let is_proved = !flow.facts().may_get_stuck
        || (flow.facts().has_closure && by_operators(flow, &mut Map::default(), effort)?)
        || by_independent_parts(flow, effort)?;
    if is_proved && flow.facts().has_counts() {
        effort
            .reasons
            .push("each part can always finish, and none can hold up another for good".into());
    }
    Ok(if is_proved { Finding::Holds } else { Finding::NoUse })
}

fn by_independent_parts(flow: &Flow, effort: &mut Effort) -> Result<bool, Limit> {
    let (parts, mut seen) = (parts_of(flow), Set::default());
    let mut events = parts.iter().flat_map(|part| part.events.listed());
    if parts.len() < 2 || !events.all(|event| seen.insert(event)) {
        return Ok(false);
    }
    for part in parts.iter().filter(|part| part.flow.facts().may_get_stuck) {
        if !matches!(search::runs(&part.flow, Ending::Doomed, effort)?, Finding::Holds) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn by_operators(
    flow: &Flow,
    known: &mut Map<usize, bool>,
    effort: &mut Effort,
) -> Result<bool, Limit> {
    if let Some(&answer) = known.get(&flow.identity()) {
        return Ok(answer);
    }
    let work = effort.left / SHARES;
    let mut answer = match flow.kind() {
        _ if !flow.facts().may_get_stuck => true,
        Kind::Signal(_) | Kind::Runs(_) => true,
        // Their runs are the prefixes of their words, so one word is enough.
        Kind::Intersection(..) | Kind::Difference(..) | Kind::Prefixes(_) => {
            let has_none = [Question {
                left: flow.clone(),
                right: Flow::nothing(),
                relation: Relation::Within,
            }];
            matches!(
                effort.at_most(work, |effort| search::words(&has_none, effort))?,
                Some(Finding::Fails(_))
            )
        }
        Kind::Lock(_, body) if takes_a_lock(body) => false,
        Kind::Events(_)
        | Kind::Wait(_)
        | Kind::Sync(_)
        | Kind::Machine(..)
        | Kind::Goto(_)
        | Kind::Automaton(_) => false,
        kind => kind.children().try_fold(true, |all, part| {
            Ok(all && descend(|| by_operators(part, known, effort))?)
        })?,
    };
    if !answer && !flow.facts().has_resource && !flow.facts().has_closure {
        let found = effort.at_most(work, |effort| search::runs(flow, Ending::Doomed, effort))?;
        answer = matches!(found, Some(Finding::Holds));
    }
    known.insert(flow.identity(), answer);
    Ok(answer)
}

fn takes_a_lock(flow: &Flow) -> bool {
    let mut is_found = false;
    walk(flow, |part| {
        is_found |= matches!(part.kind(), Kind::Lock(..));
        part.facts().has_resource && !part.kind().is_scope()
    });
    is_found
}
