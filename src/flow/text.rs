//! A flow in a few words, for a person to recognise. Its depths and its end may be left out.

use super::tree::{Bounds, Flow, Kind};
use crate::base::joined;

const DEEPEST: usize = 6;
const MOST_OPERANDS: usize = 8;
const LONGEST: usize = 72;

/// How tightly an operator holds its operands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    None,
    Infix,
    Sequence,
}

impl Flow {
    pub(crate) fn sketch(&self) -> String {
        shortened(self.text(Binding::None, DEEPEST))
    }

    /// The same, in parentheses unless it is one word.
    pub(crate) fn sketch_as_operand(&self) -> String {
        shortened(self.text(Binding::Sequence, DEEPEST))
    }

    fn text(&self, around: Binding, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "…".into() };
        let list = |parts: &mut dyn Iterator<Item = &Self>, binding, separator| {
            let mut texts: Vec<String> = parts
                .take(MOST_OPERANDS)
                .map(|part| shortened(part.text(binding, depth)))
                .collect();
            texts.extend(parts.next().map(|_| "…".into()));
            texts.join(separator)
        };
        let operands = |binding, separator| list(&mut self.kind().children(), binding, separator);
        let infix = |binding, separator| match operands(binding, separator) {
            text if around >= binding => format!("({text})"),
            text => text,
        };
        let inner = || operands(Binding::None, ", ");
        if let Some((body, _)) = self.cycle() {
            return body.text(Binding::Sequence, depth) + "^ω";
        }
        match self.kind() {
            Kind::Empty => "()".into(),
            Kind::Events(events) => events.as_class(),
            Kind::Sequence(_) => infix(Binding::Sequence, " "),
            Kind::Union(_) => infix(Binding::Infix, " | "),
            Kind::Shuffle(_) => infix(Binding::Infix, " || "),
            Kind::Intersection(..) => infix(Binding::Infix, " & "),
            Kind::Difference(..) => infix(Binding::Infix, " \\ "),
            Kind::Repeat(body, bounds) | Kind::Copies(body, bounds) => {
                let is_counted = matches!(body.kind(), Kind::Repeat(..) | Kind::Copies(..));
                let body = operands(Binding::Sequence, "");
                let body = if is_counted { format!("({body})") } else { body };
                match (self.kind(), bounds.min, bounds.max) {
                    (Kind::Copies(..), ..) => format!("{body}||{}", count(*bounds)),
                    (_, 1, None) => body + "+",
                    (_, 0, Some(1)) => body + "?",
                    _ => body + &count(*bounds),
                }
            }
            Kind::Sync(_) => format!("sync({})", inner()),
            Kind::Lock(name, _) => format!("lock({name}, {})", inner()),
            Kind::Signal(name) => format!("signal({name})"),
            Kind::Wait(name) => format!("wait({name})"),
            Kind::Hide(_, events) => format!("hide({}, {})", inner(), events.as_class()),
            Kind::Rename(_, pairs) => {
                let pairs = pairs.iter().map(|(from, to)| format!("{from} -> {to}"));
                format!("rename({}, {})", inner(), joined(pairs, ", "))
            }
            Kind::Prefixes(_) => format!("prefix({})", inner()),
            Kind::Runs(_) => format!("runs({})", inner()),
            Kind::Named(..) | Kind::Machine(..) | Kind::Goto(_) | Kind::Automaton(_) => {
                self.name().unwrap_or("…").into()
            }
        }
    }
}

fn count(Bounds { min, max }: Bounds) -> String {
    match max {
        None if min == 0 => "*".into(),
        None => format!("{{{min},}}"),
        Some(max) if max == min => format!("{{{min}}}"),
        Some(max) => format!("{{{min},{max}}}"),
    }
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
