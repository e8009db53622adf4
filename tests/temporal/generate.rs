//! Seeded formulas and traces.

use quickcheck::Gen;

use super::{Formula, Step, Stretch, Window};
use crate::reference::generate::{below, pick};

pub const COMPARISONS: [&str; 6] = ["<", "<=", "==", "!=", ">=", ">"];

/// What a formula may hold.
#[derive(Clone, Copy, Debug)]
pub struct Menu {
    pub future: bool,
    pub time: bool,
    pub numbers: bool,
    pub durations: bool,
    pub widest: usize,
}

impl Menu {
    pub const STEPS: Self =
        Self { future: true, time: false, numbers: false, durations: false, widest: 4 };
    pub const ALL: Self = Self { time: true, numbers: true, durations: true, ..Self::STEPS };
}

pub fn number(g: &mut Gen, bound: usize) -> i64 {
    below(g, bound) as i64
}

fn window(g: &mut Gen, menu: Menu) -> Option<Window> {
    let (near, width) = (number(g, 2) * number(g, menu.widest), number(g, menu.widest));
    let window = Window {
        near,
        far: (below(g, 5) > 0).then_some(near + width),
        is_timed: menu.time && below(g, 2) == 0,
    };
    (below(g, 3) > 0).then_some(window)
}

pub fn formula(g: &mut Gen, size: usize, menu: Menu) -> Formula {
    let operand = |g: &mut Gen, size| Box::new(formula(g, size, menu));
    let (left, name) = (below(g, size.max(1)), below(g, 3));
    let choices = |past: usize, all: usize| if menu.future { all } else { past };
    match if size == 0 { below(g, 16) } else { 16 + below(g, 9) } {
        0 => Formula::Constant(name == 0),
        1 => Formula::Fluent(name == 0),
        2 if menu.numbers => {
            Formula::Counts([name, below(g, 3)], pick(g, &COMPARISONS), number(g, 4) - 1)
        }
        3 | 4 if menu.numbers => {
            let occurrence = |g: &mut Gen, name| (name, pick(g, &[-1, -1, -2, -3, 1, 3]));
            Formula::Times(
                [occurrence(g, name), occurrence(g, (name + 1) % 3)],
                pick(g, &COMPARISONS),
                number(g, 4),
            )
        }
        5 if menu.durations => Formula::Duration(stretch(g, 3)),
        _ if size == 0 => Formula::Name(name),
        16 => Formula::Not(operand(g, size - 1)),
        17..20 => Formula::Binary(
            pick(g, &["and", "or", "->", "->", "<->"]),
            operand(g, left),
            operand(g, size - 1 - left),
        ),
        20..23 => {
            let operator = pick(
                g,
                &["once", "historically", "previous", "eventually", "always", "next"]
                    [..choices(3, 6)],
            );
            let bounds = window(g, menu).filter(|_| !matches!(operator, "next" | "previous"));
            Formula::Prefix(operator, bounds, operand(g, size - 1))
        }
        _ => {
            let operator =
                pick(g, &["since", "until", "until", "unless", "release"][..choices(1, 5)]);
            Formula::Infix(operator, window(g, menu), operand(g, left), operand(g, size - 1 - left))
        }
    }
}

/// Most are under an `always`. The others look ahead.
pub fn property(g: &mut Gen, size: usize, menu: Menu) -> Formula {
    let size = below(g, size + 1);
    let body = formula(g, size, menu).into();
    match menu.future && below(g, 5) == 0 {
        true => Formula::Infix(
            pick(g, &["until", "release"]),
            window(g, menu),
            formula(g, 1, menu).into(),
            body,
        ),
        false => Formula::Prefix("always", None, body),
    }
}

pub fn stretch(g: &mut Gen, size: usize) -> Stretch {
    let proposition = |g: &mut Gen| {
        let [one, other] = [(); 2].map(|()| Box::new(Formula::Name(below(g, 3))));
        pick(
            g,
            &[
                one.clone(),
                Formula::Not(one.clone()).into(),
                Formula::Binary("or", one, other).into(),
            ],
        )
    };
    let left = below(g, size.max(1));
    match if size == 0 { below(g, 5) } else { 5 + below(g, 3) } {
        0..3 => Stretch::Bracket(pick(g, &["<", "[", "[["]), proposition(g)),
        3 => Stretch::Length(pick(g, &COMPARISONS), number(g, 4)),
        4 => Stretch::Count(
            pick(g, &["scount", "sdur"]),
            proposition(g),
            pick(g, &COMPARISONS),
            number(g, 4),
        ),
        5 => Stretch::Prefix(pick(g, &["!", "<>", "[]"]), stretch(g, size - 1).into()),
        _ => Stretch::Binary(
            pick(g, &["^", "^", "^", "&&", "||", "=>", "<=>"]),
            stretch(g, left).into(),
            stretch(g, size - 1 - left).into(),
        ),
    }
}

/// Each name flips at a rate of its own, so that there are long runs and short ones.
pub fn trace(g: &mut Gen, longest: usize) -> Vec<Step> {
    let rates = [(); 3].map(|()| [(); 2].map(|()| pick(g, &[1, 2, 2, 3, 8, 40])));
    let mut step = Step { is_true: [(); 3].map(|()| below(g, 2) == 0), time: 0 };
    let next = |_| {
        for (value, rates) in step.is_true.iter_mut().zip(rates) {
            *value ^= below(g, rates[usize::from(*value)]) == 0;
        }
        step.time += pick(g, &[0, 0, 1, 1, 1, 2, 5]);
        step
    };
    Vec::from_iter((0..longest).map(next)).split_off(below(g, longest))
}
