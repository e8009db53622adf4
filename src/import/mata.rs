//! The `.mata` format of the Mata library: `@NFA-explicit` and `@NFA-bits`.
//!
//! After the header come keys such as `%Initial q0`, and then a line for each edge: its source, its
//! label and its target.

use std::borrow::Cow;

use super::bits::{self, Bits};
use super::graph::Graph;
use crate::automaton::State;
use crate::base::{Diagnostic, EventSet, Map, OrderedMap, Span, quoted_len, unquote};
use crate::flow::Flow;

/// `bits` are shared with every other file of the same question, and may grow.
pub(crate) fn read_mata(text: &str, bits: &mut Bits) -> Result<Flow, Diagnostic> {
    let mut reader = Reader::default();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let span = Span { start: std::mem::replace(&mut start, end + 1), end };
        reader
            .line(text[span.range()].trim_ascii(), span)
            .map_err(|cause| Diagnostic::at(span, cause))?;
    }
    reader.finish(bits)
}

#[derive(Default)]
struct Reader<'a> {
    /// Whether the labels are formulas, once the header has said.
    has_bits: Option<bool>,
    states: States<'a>,
    /// Each with the line that first has it.
    labels: OrderedMap<&'a str, Span>,
    /// The last label seen, and its number.
    last_label: (&'a str, u32),
    empty_labels: Vec<&'a str>,
    initial: Vec<(&'a str, Span)>,
    finals: Vec<(&'a str, Span)>,
    graph: Graph,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str, span: Span) -> Result<(), String> {
        match (line.as_bytes().first(), self.has_bits) {
            (None | Some(b'#'), _) => {}
            (Some(b'@'), None) => match line {
                "@NFA-explicit" | "@DFA-explicit" | "@NFA" => self.has_bits = Some(false),
                "@NFA-bits" | "@DFA-bits" => self.has_bits = Some(true),
                _ => {
                    return Err(format!(
                        "`{line}` is not supported; `@NFA-explicit` and `@NFA-bits` are"
                    ));
                }
            },
            (Some(b'@'), Some(_)) => return Err("a file may hold only one automaton".into()),
            (_, None) => return Err("expected a header: `@NFA-explicit` or `@NFA-bits`".into()),
            (Some(b'%'), _) => self.key(line, span)?,
            (_, Some(has_bits)) => {
                let (source, rest) = first_token(line);
                let (label, target) = if has_bits { last_token(rest) } else { first_token(rest) };
                if label.is_empty() || target.is_empty() || !first_token(target).1.is_empty() {
                    return Err("expected an edge: a state, a label and a state".into());
                }
                if label != self.last_label.0 {
                    let entry = self.labels.entry(label);
                    self.last_label = (label, entry.index() as u32);
                    entry.or_insert(span);
                }
                self.graph.edges.push((
                    self.states.number(source),
                    self.last_label.1,
                    self.states.number(target),
                ));
            }
        }
        Ok(())
    }

    fn key(&mut self, line: &'a str, span: Span) -> Result<(), String> {
        match first_token(line) {
            ("%Initial", states) => self.initial.push((states, span)),
            ("%Final", states) => self.finals.push((states, span)),
            ("%Epsilon", labels) => self.empty_labels.extend(tokens(labels)),
            (key, _)
                if ["%Alphabet", "%States", "%Name"].iter().any(|known| key.starts_with(known)) => {
            }
            (key, _) => return Err(format!("`{key}` is not supported")),
        }
        Ok(())
    }

    /// The states of a list, or each state that satisfies a formula by itself: `!q1 & !q2`.
    fn states_in(&mut self, (text, span): (&'a str, Span)) -> Result<Vec<State>, Diagnostic> {
        if text.starts_with('"') || !text.contains(['!', '&', '|', '(', '\\']) {
            return Ok(tokens(text).map(|name| self.states.number(name)).collect());
        }
        let mut mentioned = bit_set::BitSet::new();
        let mut number = |name| {
            let state = self.states.number(name) as usize;
            mentioned.insert(state);
            state
        };
        let formula =
            bits::parse(text, &mut number).map_err(|cause| Diagnostic::at(span, cause))?;
        if let bits::Formula::And(operands) = &formula
            && operands.iter().filter(|operand| matches!(operand, bits::Formula::Bit(_))).count()
                > 1
        {
            return Err(Diagnostic::at(
                span,
                "only an alternating automaton can be in two states at once",
            ));
        }
        let holds_of_others = formula.holds(&|_| false);
        let holds = |&state: &usize| {
            if mentioned.contains(state) {
                formula.holds(&|other| other == state)
            } else {
                holds_of_others
            }
        };
        Ok((0..self.states.count).filter(holds).map(|state| state as State).collect())
    }

    fn finish(mut self, bits: &mut Bits) -> Result<Flow, Diagnostic> {
        let whole = Span { start: 0, end: 0 };
        let has_bits =
            self.has_bits.ok_or_else(|| Diagnostic::at(whole, "the file has no automaton"))?;
        if self.initial.is_empty() {
            return Err(Diagnostic::at(whole, "the automaton has no `%Initial` line"));
        }
        for line in std::mem::take(&mut self.initial) {
            let starts = self.states_in(line)?;
            self.graph.starts.extend(starts);
        }
        for line in std::mem::take(&mut self.finals) {
            let finals = self.states_in(line)?;
            self.graph.finals.extend(finals.into_iter().map(|state| state as usize));
        }
        self.graph.symbols = if has_bits {
            let parse = |(label, &span): (&&str, &Span)| {
                bits::parse(label, &mut |name| bits.number(name))
                    .map_err(|cause| Diagnostic::at(span, cause))
            };
            let formulas = self.labels.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
            bits.events(&formulas)
                .map_err(|cause| Diagnostic::at(whole, cause))?
                .into_iter()
                .map(Some)
                .collect()
        } else {
            let symbol = |label: &&str| {
                (!self.empty_labels.contains(label)).then(|| EventSet::of([&*bare(label)]))
            };
            self.labels.keys().map(symbol).collect()
        };
        Ok(self.graph.into_flow(self.states.count))
    }
}

/// Numbers the states in the order met. Most are named `q17`, which needs no hashing.
#[derive(Default)]
struct States<'a> {
    by_digits: Vec<Option<State>>,
    by_name: Map<Cow<'a, str>, State>,
    count: usize,
}

impl<'a> States<'a> {
    #[inline]
    fn number(&mut self, token: &'a str) -> State {
        let name = bare(token);
        let next = self.count as State;
        let number = match name.as_bytes() {
            [b'q', digits @ ..]
                if matches!(digits, [b'0'] | [b'1'..=b'9', ..])
                    && digits.len() <= 6
                    && digits.iter().all(u8::is_ascii_digit) =>
            {
                let index =
                    digits.iter().fold(0, |index, digit| 10 * index + usize::from(digit - b'0'));
                if index >= self.by_digits.len() {
                    self.by_digits.resize(index + 1, None);
                }
                *self.by_digits[index].get_or_insert(next)
            }
            _ => *self.by_name.entry(name).or_insert(next),
        };
        self.count += usize::from(number == next);
        number
    }
}

#[inline]
fn bare(token: &str) -> Cow<'_, str> {
    if token.starts_with('"') && quoted_len(token) == Some(token.len()) {
        unquote(token)
    } else {
        token.into()
    }
}

/// The first token of a trimmed text, and the rest.
#[inline]
fn first_token(text: &str) -> (&str, &str) {
    let quoted = if text.starts_with('"') { quoted_len(text) } else { None };
    let (token, rest) = text.split_at(
        quoted.or_else(|| text.bytes().position(|byte| byte <= b' ')).unwrap_or(text.len()),
    );
    (token, rest.trim_ascii_start())
}

fn last_token(text: &str) -> (&str, &str) {
    let (rest, token) = text.split_at(
        text.bytes().rposition(|byte| byte <= b' ' || byte == b')').map_or(0, |before| before + 1),
    );
    (rest.trim_ascii_end(), token)
}

fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token;
        (token, text) = first_token(text);
        Some(token).filter(|token| !token.is_empty())
    })
}
