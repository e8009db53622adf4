//! Boolean formulas over named bits, as the labels of an `@NFA-bits` automaton.
//!
//! An event is one value for every bit, and is named by its conjunction: `(a1 & !a2)`. A formula
//! stands for all the events that satisfy it.

use crate::base::{Event, EventSet, OrderedSet, descend, grouped};

/// A formula that leaves bits open is tried on every value of those bits.
const MOST_OPEN_BITS: usize = 20;
const MOST_EVENTS: usize = 4_000_000;
const DEEPEST_NESTING: usize = 1000;

/// The bits of all the automata that are read together, since a bit that one of them never
/// mentions is still part of its events.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bits {
    names: OrderedSet<String>,
    /// Whether any event has been named.
    is_in_use: bool,
    /// The bits added after that. Each outdates the automata that were read before it.
    pub late_additions: usize,
}

pub(super) enum Formula {
    Bit(usize),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

impl Formula {
    pub fn holds(&self, bit: &impl Fn(usize) -> bool) -> bool {
        match self {
            Self::Bit(index) => bit(*index),
            Self::Not(operand) => !descend(|| operand.holds(bit)),
            Self::And(operands) => operands.iter().all(|operand| descend(|| operand.holds(bit))),
            Self::Or(operands) => operands.iter().any(|operand| descend(|| operand.holds(bit))),
        }
    }

    /// Notes the values that its outermost conjunction gives to bits.
    fn fix(&self, values: &mut [Option<bool>]) {
        match self {
            Self::Bit(index) => values[*index] = Some(true),
            Self::Not(operand) => {
                if let Self::Bit(index) = **operand {
                    values[index] = Some(false);
                }
            }
            Self::And(operands) => {
                operands.iter().for_each(|operand| descend(|| operand.fix(values)))
            }
            Self::Or(_) => {}
        }
    }
}

/// Reads a formula. `number` gives each name its index.
pub(super) fn parse<'a>(
    text: &'a str,
    number: &mut impl FnMut(&'a str) -> usize,
) -> Result<Formula, String> {
    let mut parser = Parser { rest: text, depth: 0, number };
    let formula = parser.disjunction()?;
    match parser.rest.trim() {
        "" => Ok(formula),
        rest => Err(format!("unexpected `{rest}` in a formula")),
    }
}

struct Parser<'a, 'n, Number> {
    rest: &'a str,
    depth: usize,
    number: &'n mut Number,
}

impl<'a, Number: FnMut(&'a str) -> usize> Parser<'a, '_, Number> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn disjunction(&mut self) -> Result<Formula, String> {
        self.chain('|', Formula::Or, |parser| parser.chain('&', Formula::And, Self::operand))
    }

    fn chain(
        &mut self,
        symbol: char,
        combine: fn(Vec<Formula>) -> Formula,
        operand: fn(&mut Self) -> Result<Formula, String>,
    ) -> Result<Formula, String> {
        let mut operands = vec![operand(self)?];
        while self.eat(symbol) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { combine(operands) })
    }

    fn operand(&mut self) -> Result<Formula, String> {
        self.depth += 1;
        let operand = if self.depth > DEEPEST_NESTING {
            return Err("this formula is nested too deep".into());
        } else if self.eat('!') {
            Formula::Not(descend(|| self.operand())?.into())
        } else if self.eat('(') {
            let inner = descend(|| self.disjunction())?;
            self.eat(')').then_some(inner).ok_or("expected `)` in a formula")?
        } else {
            let rest = self.rest.trim_start();
            let (name, rest) = rest.split_at(
                rest.find(|c: char| c.is_whitespace() || "!&|()".contains(c)).unwrap_or(rest.len()),
            );
            self.rest = rest;
            match name {
                "" => return Err("expected a name in a formula".into()),
                "\\true" | "true" => Formula::And(Vec::new()),
                "\\false" | "false" => Formula::Or(Vec::new()),
                _ => Formula::Bit((self.number)(name)),
            }
        };
        self.depth -= 1;
        Ok(operand)
    }
}

impl Bits {
    fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn number(&mut self, name: &str) -> usize {
        self.names.get_index_of(name).unwrap_or_else(|| {
            self.late_additions += usize::from(self.is_in_use);
            self.names.insert_full(name.to_owned()).0
        })
    }

    /// The events of each formula.
    pub(super) fn events(&mut self, formulas: &[Formula]) -> Result<Vec<EventSet>, String> {
        self.is_in_use |= !formulas.is_empty();
        let mut tried = 0;
        let events_of = |formula: &Formula| {
            let mut values = vec![None; self.len()];
            formula.fix(&mut values);
            let open: Vec<usize> = (0..self.len()).filter(|&bit| values[bit].is_none()).collect();
            tried += 1 << open.len().min(MOST_OPEN_BITS + 3);
            if open.len() > MOST_OPEN_BITS || tried > MOST_EVENTS {
                return Err(format!(
                    "the labels leave so many bits open that they could stand for over {} events",
                    grouped(MOST_EVENTS as u64)
                ));
            }
            let events = (0..1u32 << open.len()).filter_map(|choice| {
                open.iter()
                    .enumerate()
                    .for_each(|(place, &bit)| values[bit] = Some(choice >> place & 1 == 1));
                let is_set = |bit: usize| values[bit] == Some(true);
                formula.holds(&is_set).then(|| self.event(is_set))
            });
            Ok(EventSet::of(events))
        };
        formulas.iter().map(events_of).collect()
    }

    fn event(&self, is_set: impl Fn(usize) -> bool) -> Event {
        let literals = self.names.iter().enumerate().flat_map(|(bit, name)| {
            [if bit > 0 { " & " } else { "" }, if is_set(bit) { "" } else { "!" }, name]
        });
        format!("({})", literals.collect::<String>()).into()
    }
}
