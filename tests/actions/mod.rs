//! Random models, with their steps straight from the definitions and with none of the library's code.

use quickcheck::Gen;

use crate::reference::generate::{below, pick};

/// `p`, `q`, `m`, `x` and `y`. The second is an input.
pub type State = [i64; 5];
const INPUT: usize = 1;

/// Its text, the variables that it primes, and whether it holds of a step.
type Atom = (&'static str, &'static [usize], fn(&State, &State) -> bool);

pub const TESTS: [Atom; 9] = [
    ("p", &[], |s, _| s[0] == 1),
    ("!q", &[], |s, _| s[1] == 0),
    ("p = q", &[], |s, _| s[0] == s[1]),
    ("m = low", &[], |s, _| s[2] == 0),
    ("m != high", &[], |s, _| s[2] != 2),
    ("x < y", &[], |s, _| s[3] < s[4]),
    ("x != 1", &[], |s, _| s[3] != 1),
    ("0 < y <= 2", &[], |s, _| 0 < s[4] && s[4] <= 2),
    ("x + y = 2", &[], |s, _| s[3] + s[4] == 2),
];

const UPDATES: [Atom; 14] = [
    ("(p' = !p)", &[0], |s, t| t[0] != s[0]),
    ("(p' or !p')", &[0], |_, _| true),
    ("p' = (q' and x > 0)", &[0], |s, t| (t[0] == 1) == (t[1] == 1 && s[3] > 0)),
    ("m' = mid", &[2], |_, t| t[2] == 1),
    ("m' != m", &[2], |s, t| t[2] != s[2]),
    ("x' = x + 1", &[3], |s, t| t[3] == s[3] + 1),
    ("x' = x - 1", &[3], |s, t| t[3] == s[3] - 1),
    ("x' = y", &[3], |s, t| t[3] == s[4]),
    ("y' = y + 1", &[4], |s, t| t[4] == s[4] + 1),
    ("(y' = 0 or y' = x + 1)", &[4], |s, t| t[4] == 0 || t[4] == s[3] + 1),
    ("x < y' <= 2", &[4], |s, t| s[3] < t[4] && t[4] <= 2),
    ("x' = y' = 1", &[3, 4], |_, t| t[3] == 1 && t[4] == 1),
    ("@T(q)", &[], |s, t| s[1] == 0 && t[1] == 1),
    ("q' != p", &[], |s, t| t[1] != s[0]),
];

pub enum Action {
    Basic(Vec<Atom>),
    Any(Vec<Action>),
    Together(Vec<Action>),
}

/// The states that differ from this one only in these variables, with integers near enough to matter.
fn variations(state: &State, from: &State, variables: &[usize]) -> Vec<State> {
    let near = [0, 1, 2]
        .into_iter()
        .chain([from[3], from[4]].into_iter().flat_map(|value| value - 1..=value + 1))
        .chain(from[3]..2);
    let near = std::collections::BTreeSet::from_iter(near);
    variables.iter().fold(vec![*state], |states, &variable| {
        let values = if variable < 3 {
            Vec::from_iter(0..2 + i64::from(variable == 2))
        } else {
            Vec::from_iter(near.clone())
        };
        states
            .iter()
            .flat_map(|state| {
                values.iter().map(move |&value| {
                    std::array::from_fn(|at| if at == variable { value } else { state[at] })
                })
            })
            .collect()
    })
}

impl Action {
    /// The operands of a `&` are never `&`s themselves.
    pub fn random(g: &mut Gen, depth: usize, may_be_together: bool) -> Self {
        let (count, is_together) = (2 + below(g, 2), may_be_together && below(g, 3) == 0);
        match depth == 0 {
            true => Self::Basic(
                [
                    (0..below(g, 2)).map(|_| pick(g, &TESTS)).collect(),
                    vec![pick(g, &UPDATES[..12])],
                    Vec::from_iter((below(g, 2) == 0).then(|| pick(g, &UPDATES))),
                ]
                .concat(),
            ),
            false => {
                let parts = (0..count).map(|_| {
                    let depth = below(g, depth);
                    Self::random(g, depth, !is_together)
                });
                if is_together {
                    Self::Together(parts.collect())
                } else {
                    Self::Any(parts.collect())
                }
            }
        }
    }

    pub fn text(&self) -> String {
        let joined =
            |parts: &[Self], operator| Vec::from_iter(parts.iter().map(Self::text)).join(operator);
        match self {
            Self::Basic(atoms) => {
                format!("({})", Vec::from_iter(atoms.iter().map(|atom| atom.0)).join(" and "))
            }
            Self::Any(parts) => format!("({})", joined(parts, " | ")),
            Self::Together(parts) => format!("({})", joined(parts, " & ")),
        }
    }

    fn writes(&self, variable: usize) -> bool {
        match self {
            Self::Basic(atoms) => atoms.iter().any(|atom| atom.1.contains(&variable)),
            Self::Any(parts) | Self::Together(parts) => {
                parts.iter().any(|part| part.writes(variable))
            }
        }
    }

    fn relates(&self, from: &State, to: &State) -> bool {
        let keeps_the_rest = |moving: &[&Self]| {
            (0..5).all(|at| {
                from[at] == to[at] || !self.writes(at) || moving.iter().any(|part| part.writes(at))
            })
        };
        match self {
            Self::Basic(atoms) => atoms.iter().all(|atom| atom.2(from, to)),
            Self::Any(parts) => {
                parts.iter().any(|part| part.relates(from, to) && keeps_the_rest(&[part]))
            }
            Self::Together(parts) => {
                let is_enabled = |part: &&Self| {
                    variations(to, from, &Vec::from_iter((0..5).filter(|&at| part.writes(at))))
                        .iter()
                        .any(|other| part.relates(from, other))
                };
                let enabled = Vec::from_iter(parts.iter().filter(is_enabled));
                enabled.iter().all(|part| part.relates(from, to)) && keeps_the_rest(&enabled)
            }
        }
    }
}

pub struct Model {
    pub action: Action,
    /// Whether the integers stay from 0 to 2.
    pub is_finite: bool,
}

impl Model {
    pub const FIRST: [State; 2] = [[0; 5], [0, 1, 0, 0, 0]];

    pub fn text(&self, specs: &[String]) -> String {
        let restriction =
            if self.is_finite { "restrict: 0 <= x <= 2 and 0 <= y <= 2;" } else { "" };
        format!(
            "module random boolean p; input boolean q; enum m {{low, mid, high}}; integer x, y; {restriction}
               initial: !p and m = low and x = y = 0;
               random: {};
               {} endmodule",
            self.action.text(),
            String::from_iter(specs.iter().map(|spec| format!("spec: {spec};\n")))
        )
    }

    pub fn after(&self, from: &State) -> Vec<State> {
        let free = Vec::from_iter((0..5).filter(|&at| at == INPUT || self.action.writes(at)));
        let is_allowed =
            |to: &State| !self.is_finite || to[3..].iter().all(|value| (0..=2).contains(value));
        variations(from, from, &free)
            .into_iter()
            .filter(|to| is_allowed(to) && self.action.relates(from, to))
            .collect()
    }

    /// The nearest states, each with the states after it.
    pub fn graph(&self, most: usize) -> Vec<(State, Vec<State>)> {
        let (mut states, mut graph) = (Self::FIRST.to_vec(), Vec::new());
        while let Some(&from) = states.get(graph.len()).filter(|_| graph.len() < most) {
            let after = self.after(&from);
            states.extend(Vec::from_iter(after.iter().filter(|to| !states.contains(to))));
            graph.push((from, after));
        }
        graph
    }
}
