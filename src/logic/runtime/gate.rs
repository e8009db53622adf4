//! The few operators that all formulas are lowered to.

/// Twice the number of a gate, plus one for its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(pub u32);

impl Wire {
    /// The first gate is always [`Gate::True`].
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl std::ops::Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Distances from a step, both included: in steps, or in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub near: i64,
    pub far: i64,
    pub is_timed: bool,
}

impl Window {
    pub const ENDLESS: i64 = i64::MAX;

    pub const fn steps(near: i64, far: i64) -> Self {
        Self { near, far, is_timed: false }
    }

    pub fn is_whole(self) -> bool {
        self.near == 0 && self.far == Self::ENDLESS
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Past,
    Future,
}

/// A gate reads only earlier gates.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    True,
    Input(usize),
    And(Wire, Wire),
    /// `since` or `until`, with no bounds.
    Chain(Direction, Wire, Wire),
    /// `once` or `eventually`.
    Within(Direction, Wire, Window),
    /// A DFA whose letters are the values of the wires, the first as the lowest bit. An entry is
    /// twice the next state, plus one if that accepts.
    Table(Vec<Wire>, Vec<u32>),
}

impl Gate {
    pub fn operands(&self) -> Vec<Wire> {
        match self {
            Self::True | Self::Input(_) => Vec::new(),
            Self::And(left, right) | Self::Chain(_, left, right) => vec![*left, *right],
            Self::Within(_, operand, _) => vec![*operand],
            Self::Table(wires, _) => wires.clone(),
        }
    }

    pub fn looks_ahead(&self) -> bool {
        matches!(self, Self::Chain(Direction::Future, ..) | Self::Within(Direction::Future, ..))
    }
}

/// For each gate, whether it or any below it looks ahead.
pub fn open_gates(gates: &[Gate]) -> Vec<bool> {
    let mut is_open = Vec::new();
    for gate in gates {
        let reads_open = gate.operands().iter().any(|wire| is_open[wire.gate()]);
        is_open.push(gate.looks_ahead() || reads_open);
    }
    is_open
}
