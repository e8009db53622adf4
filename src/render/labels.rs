//! From an automaton to a panel: its text, its merged arrows, and its lights.

use super::diagram::{Arrow, Light, Panel, State};
use super::machines::Drawn;
use crate::automaton::Label;
use crate::base::{Event, Letter, OrderedMap, Set, joined};
use crate::counter::{Count, Edge, Guard, Test};

/// How many events go on one line of a label.
const EVENTS_PER_LINE: usize = 6;
const MOST_CONFIGURATIONS: usize = 4_000_000;

pub(super) fn panel(drawn: &Drawn, title: String, trace: Option<&[Event]>) -> Panel {
    let Drawn { system, stepper } = drawn;
    let path = trace.map(|events| {
        let word: Vec<Letter> =
            events.iter().map(|event| stepper.alphabet.letter(event.as_str())).collect();
        system.longest_path(&word, MOST_CONFIGURATIONS)
    });
    let lit: Set<_> = path.iter().flatten().copied().collect();
    let target = |&(state, edge): &(usize, usize)| system.states[state].edges[edge].target;
    let passed: Set<usize> = lit.iter().map(|&(state, _)| state).collect();
    let reached = path.as_ref().map(|path| path.last().map_or(0, target));
    let has_names = system.states.iter().any(|state| state.name.is_some());

    let states = system.states.iter().enumerate().map(|(index, state)| {
        let name = state
            .name
            .clone()
            .unwrap_or_else(|| if has_names { String::new() } else { index.to_string() });
        let condition = state.finish.as_ref().map(guard_text).filter(|text| !text.is_empty());
        let light = match () {
            () if reached == Some(index) => Light::Reached,
            () if passed.contains(&index) => Light::Passed,
            () => Light::Off,
        };
        State {
            lines: [name].into_iter().chain(condition).collect(),
            is_final: state.finish.is_some(),
            light,
        }
    });

    // Events that join the same states share an arrow, unless only some of them are lit.
    let mut bundles: OrderedMap<(usize, usize, bool, bool), Vec<&Edge<usize>>> =
        OrderedMap::default();
    for (from, state) in system.states.iter().enumerate() {
        for (index, edge) in state.edges.iter().enumerate() {
            let key =
                (from, edge.target, edge.label.letter().is_none(), lit.contains(&(from, index)));
            bundles.entry(key).or_default().push(edge);
        }
    }
    let arrows = bundles.into_iter().map(|((from, to, is_silent, is_lit), edges)| Arrow {
        from,
        to,
        lines: arrow_text(drawn, &edges),
        is_silent,
        is_lit,
        width: None,
    });
    Panel {
        title,
        entry: update_text(&system.initial),
        states: states.collect(),
        arrows: arrows.collect(),
    }
}

/// `events [guard] / updates`, a line for each guard and update.
fn arrow_text(Drawn { stepper, .. }: &Drawn, edges: &[&Edge<usize>]) -> Vec<String> {
    let mut by_effect: OrderedMap<String, Vec<Label>> = OrderedMap::default();
    for edge in edges {
        let (guard, update) = (guard_text(&edge.guard), update_text(&edge.update));
        let guard = if guard.is_empty() { guard } else { format!(" {guard}") };
        let update = if update.is_empty() { update } else { format!(" / {update}") };
        by_effect.entry(guard + &update).or_default().push(edge.label);
    }
    let lines = by_effect.into_iter().map(|(effect, labels)| {
        let events =
            stepper.alphabet.event_set(&labels.iter().filter_map(|label| label.letter()).collect());
        let names: Vec<String> = match labels[0] {
            Label::Silent(_) => labels.iter().map(|&label| stepper.describe(label)).collect(),
            Label::Event(_) if events.is_complement() => vec![events.as_class()],
            Label::Event(_) => events.listed().iter().map(event_text).collect(),
        };
        joined(names.chunks(EVENTS_PER_LINE).map(|line| line.join(", ")), ",\n") + &effect
    });
    lines.collect::<Vec<_>>().iter().flat_map(|text| text.lines().map(str::to_owned)).collect()
}

/// The event that stands for a part with a panel of its own.
pub(super) fn stand_in(title: &str) -> Event {
    Event::reserved(title)
}

fn event_text(event: &Event) -> String {
    event.reserved_name().map_or_else(|| event.to_string(), |title| format!("⟨{title}⟩"))
}

fn counter_name(index: usize) -> String {
    ["x", "y", "z"].get(index).map_or_else(|| format!("x{}", index + 1), |&name| name.into())
}

fn guard_text(guard: &Guard) -> String {
    let tests = guard.tests().iter().map(|&Test { counter, low, high }| {
        let name = counter_name(counter as usize);
        match (low, high) {
            _ if low == high => format!("{name} = {low}"),
            (1, u64::MAX) => format!("{name} > 0"),
            (_, u64::MAX) => format!("{name} ≥ {low}"),
            (0, _) => format!("{name} < {}", high + 1),
            _ => format!("{low} ≤ {name} ≤ {high}"),
        }
    });
    if guard.tests().is_empty() { String::new() } else { format!("[{}]", joined(tests, ", ")) }
}

fn update_text(update: &[Count]) -> String {
    let changes = update.iter().enumerate().filter(|&(own, count)| *count != Count::counter(own));
    let changes = changes.map(|(own, count)| {
        let name = counter_name(own);
        match *count {
            Count::Number(number) => format!("{name} := {number}"),
            Count::Counter { index, offset } => {
                let (source, sign) =
                    (counter_name(index as usize), if offset < 0 { '-' } else { '+' });
                match offset.unsigned_abs() {
                    0 => format!("{name} := {source}"),
                    step if source == name => format!("{name} {sign}= {step}"),
                    step => format!("{name} := {source} {sign} {step}"),
                }
            }
        }
    });
    joined(changes, ", ")
}
