//! What formulas mean, straight from the definitions and with none of the library's code.

pub mod generate;
pub mod occurrences;

use std::fmt;

pub const NAMES: [&str; 3] = ["a", "b", "c"];

/// In this order, `and` is the minimum and `or` the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Open,
    True,
}
use Truth::{False, Open, True};

impl Truth {
    pub fn of(value: bool) -> Self {
        if value { True } else { False }
    }

    fn not(self) -> Self {
        [True, Open, False][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub is_true: [bool; 3],
    /// In seconds.
    pub time: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub near: i64,
    pub far: Option<i64>,
    pub is_timed: bool,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Constant(bool),
    Name(usize),
    /// On at `a` and off at `b`, and at first as given.
    Fluent(bool),
    /// `count(x) - count(y)` against a number.
    Counts([usize; 2], &'static str, i64),
    /// `@(x, i) - @(y, j)` against some seconds.
    Times([(usize, i64); 2], &'static str, i64),
    Duration(Stretch),
    Not(Box<Self>),
    Binary(&'static str, Box<Self>, Box<Self>),
    Prefix(&'static str, Option<Window>, Box<Self>),
    Infix(&'static str, Option<Window>, Box<Self>, Box<Self>),
}

#[derive(Clone, Debug)]
pub enum Stretch {
    /// `<P>`, `[P]` or `[[P]]`, by its opening.
    Bracket(&'static str, Box<Formula>),
    Length(&'static str, i64),
    /// `scount` or `sdur`.
    Count(&'static str, Box<Formula>, &'static str, i64),
    /// `!`, `<>` or `[]`.
    Prefix(&'static str, Box<Self>),
    Binary(&'static str, Box<Self>, Box<Self>),
}

pub fn compare(left: i64, operator: &str, right: i64) -> bool {
    match operator {
        "<" => left < right,
        "<=" => left <= right,
        "==" => left == right,
        "!=" => left != right,
        ">=" => left >= right,
        _ => left > right,
    }
}

/// A trace, and whether more may follow.
#[derive(Clone, Copy)]
pub struct Trace<'a> {
    pub steps: &'a [Step],
    pub is_finished: bool,
    /// It stands for an endless trace, whose last so many steps repeat. All values repeat from its middle on.
    pub period: Option<usize>,
}

impl Trace<'_> {
    fn count(self, name: usize, last: usize) -> i64 {
        self.steps[..=last].iter().filter(|step| step.is_true[name]).count() as i64
    }

    fn occurrence(self, (name, number): (usize, i64), last: usize) -> Option<i64> {
        let number = if number < 0 { self.count(name, last) + 1 + number } else { number };
        let mut all = self.steps[..=last].iter().filter(|step| step.is_true[name]);
        Some(all.nth(usize::try_from(number - 1).ok()?)?.time)
    }

    /// `held until goal`, or `held since goal`, at each step.
    fn chain(self, is_past: bool, window: Window, held: &[Truth], goal: &[Truth]) -> Vec<Truth> {
        let len = self.steps.len();
        let at = |from: usize| {
            let place =
                |step: usize| if window.is_timed { self.steps[step].time } else { step as i64 };
            let is_near_enough = |distance: i64| window.far.is_none_or(|far| distance <= far);
            let (mut value, mut is_held) = (False, True);
            for step in
                if is_past { Vec::from_iter((0..=from).rev()) } else { Vec::from_iter(from..len) }
            {
                let distance = (place(step) - place(from)).abs();
                if distance >= window.near && is_near_enough(distance) {
                    value = value.max(is_held.min(goal[step]));
                }
                is_held = is_held.min(held[step]);
            }
            let next = if window.is_timed { place(len - 1) } else { len as i64 };
            let may_come = !is_past && !self.is_finished && is_near_enough(next - place(from));
            value.max(if may_come { is_held.min(Open) } else { False })
        };
        (0..len).map(at).collect()
    }

    /// The value at each step. An undefined occurrence makes its comparison the opposite of `is_wanted`.
    pub fn values(self, formula: &Formula, is_wanted: bool) -> Vec<Truth> {
        let mut values = self.values_up_to_the_end(formula, is_wanted);
        if let Some(period) = self.period {
            (values.len() / 2..values.len()).for_each(|at| values[at] = values[at - period]);
        }
        values
    }

    fn values_up_to_the_end(self, formula: &Formula, is_wanted: bool) -> Vec<Truth> {
        let each = |value: &dyn Fn(usize) -> bool| {
            (0..self.steps.len()).map(|at| Truth::of(value(at))).collect()
        };
        let not = |values: Vec<Truth>| Vec::from_iter(values.into_iter().map(Truth::not));
        let zip = |a: Vec<Truth>, b: Vec<Truth>, join: fn(Truth, Truth) -> Truth| {
            Vec::from_iter(a.into_iter().zip(b).map(|(a, b)| join(a, b)))
        };
        let same = |operand: &Formula| self.values(operand, is_wanted);
        let negated = |operand: &Formula| not(self.values(operand, !is_wanted));
        let (whole, always) =
            (Window { near: 0, far: None, is_timed: false }, vec![True; self.steps.len()]);
        match formula {
            Formula::Constant(value) => each(&|_| *value),
            Formula::Name(name) => each(&|at| self.steps[at].is_true[*name]),
            Formula::Fluent(initially) => each(&|at| {
                self.steps[..=at]
                    .iter()
                    .fold(*initially, |is_on, step| step.is_true[0] || (is_on && !step.is_true[1]))
            }),
            Formula::Counts([x, y], operator, number) => {
                each(&|at| compare(self.count(*x, at) - self.count(*y, at), operator, *number))
            }
            Formula::Times([x, y], operator, number) => each(&|at| {
                let both = self.occurrence(*x, at).zip(self.occurrence(*y, at));
                both.map_or(!is_wanted, |(x, y)| compare(x - y, operator, *number))
            }),
            Formula::Duration(stretch) => {
                self.stretches(stretch)[0].iter().map(|&value| Truth::of(value)).collect()
            }
            Formula::Not(operand) => negated(operand),
            Formula::Binary("and", left, right) => zip(same(left), same(right), Truth::min),
            Formula::Binary("or", left, right) => zip(same(left), same(right), Truth::max),
            Formula::Binary("->", left, right) => zip(negated(left), same(right), Truth::max),
            Formula::Binary(_, left, right) => zip(
                zip(same(left), same(right), Truth::min),
                zip(negated(left), negated(right), Truth::min),
                Truth::max,
            ),
            Formula::Prefix(operator, window, operand) => {
                let is_past = matches!(*operator, "once" | "historically" | "previous");
                match *operator {
                    "next" | "previous" => self.chain(
                        is_past,
                        Window { near: 1, far: Some(1), ..whole },
                        &always,
                        &same(operand),
                    ),
                    "once" | "eventually" => {
                        self.chain(is_past, window.unwrap_or(whole), &always, &same(operand))
                    }
                    _ => not(self.chain(
                        is_past,
                        window.unwrap_or(whole),
                        &always,
                        &not(same(operand)),
                    )),
                }
            }
            Formula::Infix(operator, window, left, right) => {
                let (window, left, right) = (window.unwrap_or(whole), same(left), same(right));
                match *operator {
                    "release" => not(self.chain(false, window, &not(left), &not(right))),
                    "unless" => {
                        let for_ever = not(self.chain(
                            false,
                            Window { near: 0, ..window },
                            &always,
                            &not(left.clone()),
                        ));
                        zip(self.chain(false, window, &left, &right), for_ever, Truth::max)
                    }
                    _ => self.chain(*operator == "since", window, &left, &right),
                }
            }
        }
    }

    /// By first step and last step.
    fn stretches(self, stretch: &Stretch) -> Vec<Vec<bool>> {
        let len = self.steps.len();
        let table = |value: &dyn Fn(usize, usize) -> bool| {
            (0..len).map(|b| (0..len).map(|e| b <= e && value(b, e)).collect()).collect()
        };
        let counter = |formula: &Formula| {
            let values = self.values(formula, true);
            move |b: usize, end: usize| {
                values[b..end].iter().filter(|&&value| value == True).count()
            }
        };
        match stretch {
            Stretch::Bracket(opening, proposition) => {
                let count = counter(proposition);
                table(&|b, e| match *opening {
                    "<" => b == e && count(b, e + 1) == 1,
                    "[" => count(b, e) == e - b,
                    _ => count(b, e + 1) == e + 1 - b,
                })
            }
            Stretch::Length(operator, number) => {
                table(&|b, e| compare((e - b) as i64, operator, *number))
            }
            Stretch::Count(word, proposition, operator, number) => {
                let count = counter(proposition);
                table(&|b, e| {
                    compare(count(b, e + usize::from(*word == "scount")) as i64, operator, *number)
                })
            }
            Stretch::Prefix(operator, operand) => {
                let inner = self.stretches(operand);
                let has = |b: usize, e: usize, wanted: bool| {
                    (b..=e).any(|from| (from..=e).any(|to| inner[from][to] == wanted))
                };
                table(&|b, e| match *operator {
                    "!" => !inner[b][e],
                    "<>" => has(b, e, true),
                    _ => !has(b, e, false),
                })
            }
            Stretch::Binary(operator, left, right) => {
                let (left, right) = (self.stretches(left), self.stretches(right));
                table(&|b, e| match *operator {
                    "^" => (b..=e).any(|middle| left[b][middle] && right[middle][e]),
                    "&&" => left[b][e] && right[b][e],
                    "||" => left[b][e] || right[b][e],
                    "=>" => !left[b][e] || right[b][e],
                    _ => left[b][e] == right[b][e],
                })
            }
        }
    }
}

/// The violations as pairs of `step` and `from`, sorted, and how many obligations are left open.
pub type Findings = (Vec<(u64, u64)>, u64);

pub fn findings(property: &Formula, steps: &[Step]) -> Findings {
    let (body, most) = match property {
        Formula::Prefix("always", None | Some(Window { near: 0, far: None, .. }), body) => {
            (&**body, usize::MAX)
        }
        other => (other, 1),
    };
    let (mut violations, mut known) = (Vec::new(), Vec::new());
    for len in 1..=steps.len() {
        let mut values =
            Trace { steps: &steps[..len], is_finished: false, period: None }.values(body, true);
        values.truncate(most);
        let is_new = |from: &usize| values[*from] == False && known.get(*from) != Some(&False);
        violations
            .extend((0..values.len()).filter(is_new).map(|from| (len as u64 - 1, from as u64)));
        known = values;
    }
    (violations, known.iter().filter(|&&value| value == Open).count() as u64)
}

/// What the formulas need defined.
pub const PRELUDE: &str = "fluent up = on a off b\nfluent on = on a off b initially true\n";

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.is_timed { "s" } else { "" };
        write!(
            f,
            "[{}{unit},{}]",
            self.near,
            self.far.map_or(String::new(), |far| format!("{far}{unit}"))
        )
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds =
            |window: &Option<Window>| window.map_or(String::new(), |window| window.to_string());
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Name(name) => f.write_str(NAMES[*name]),
            Self::Fluent(initially) => f.write_str(if *initially { "on" } else { "up" }),
            Self::Counts([x, y], operator, number) => {
                write!(f, "(count({}) - count({}) {operator} {number})", NAMES[*x], NAMES[*y])
            }
            Self::Times([(x, i), (y, j)], operator, number) => {
                write!(f, "(@({}, {i}) - @({}, {j}) {operator} {number}s)", NAMES[*x], NAMES[*y])
            }
            Self::Duration(stretch) => write!(f, "dc{{ {stretch} }}"),
            Self::Not(operand) => write!(f, "(not {operand})"),
            Self::Binary(operator, left, right) => write!(f, "({left} {operator} {right})"),
            Self::Prefix(operator, window, operand) => {
                write!(f, "({operator}{} {operand})", bounds(window))
            }
            Self::Infix(operator, window, left, right) => {
                write!(f, "({left} {operator}{} {right})", bounds(window))
            }
        }
    }
}

impl fmt::Display for Stretch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bracket(opening, inner) => {
                write!(f, "{opening}{inner}{}", opening.replace('<', ">").replace('[', "]"))
            }
            Self::Length(operator, number) => write!(f, "slen {operator} {number}"),
            Self::Count(word, counted, operator, number) => {
                write!(f, "{word} {counted} {operator} {number}")
            }
            Self::Prefix(operator, operand) => write!(f, "({operator}{operand})"),
            Self::Binary(operator, left, right) => write!(f, "({left}{operator}{right})"),
        }
    }
}
