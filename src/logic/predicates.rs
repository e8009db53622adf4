//! Boolean functions of a few propositions: truth tables for up to six, and BDDs past that.

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet};

use crate::base::{Budget, Limit, Map, OrderedSet, descend};

/// Equal only for equal functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Predicate(u64);

impl Predicate {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(u64::MAX);

    pub fn of(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

/// The rows in which each proposition is true.
const COLUMNS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

/// Propositions with their values, all of which must hold.
pub(crate) type Cube = Vec<(usize, bool)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operator {
    And,
    Or,
    Minus,
}

#[derive(Default)]
pub(crate) struct Predicates {
    propositions: usize,
    diagrams: Option<Diagrams>,
}

/// A predicate is the place of its BDD, less one. So false is second, and true is first.
struct Diagrams {
    variables: BddVariableSet,
    all: OrderedSet<Bdd>,
    known: Map<(Operator, Predicate, Predicate), Predicate>,
    nodes: usize,
}

impl Diagrams {
    fn get(&self, predicate: Predicate) -> &Bdd {
        &self.all[predicate.0.wrapping_add(1) as usize]
    }

    fn add(&mut self, bdd: Bdd) -> Predicate {
        let size = bdd.size();
        let (place, is_new) = self.all.insert_full(bdd);
        self.nodes += if is_new { 4 + size } else { 0 };
        Predicate((place as u64).wrapping_sub(1))
    }

    fn apply(
        &mut self,
        key @ (operator, left, right): (Operator, Predicate, Predicate),
    ) -> Predicate {
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let apply = [Bdd::and, Bdd::or, Bdd::and_not][operator as usize];
        let result = self.add(apply(self.get(left), self.get(right)));
        *self.known.entry(key).or_insert(result)
    }
}

impl Predicates {
    pub const MOST_PROPOSITIONS: usize = 1000;

    pub fn new(propositions: usize) -> Self {
        let diagrams = (propositions > COLUMNS.len()).then(|| {
            let variables = BddVariableSet::new_anonymous(propositions as u16);
            let all = OrderedSet::from_iter([variables.mk_true(), variables.mk_false()]);
            Diagrams { variables, all, known: Map::default(), nodes: 0 }
        });
        Self { propositions, diagrams }
    }

    pub fn memory(&self) -> usize {
        self.diagrams.as_ref().map_or(0, |own| 12 * own.nodes + 40 * own.known.len())
    }

    pub fn proposition(&mut self, number: usize) -> Predicate {
        match &mut self.diagrams {
            None => Predicate(COLUMNS[number]),
            Some(own) => own.add(own.variables.mk_var(BddVariable::from_index(number))),
        }
    }

    /// `in_tables` is right for BDDs too, where an operand is constant or both are the same.
    #[inline]
    fn apply(
        &mut self,
        operator: Operator,
        left: Predicate,
        right: Predicate,
        in_tables: u64,
    ) -> Predicate {
        let is_constant = |own| own == Predicate::TRUE || own == Predicate::FALSE;
        let is_plain = || {
            left == right
                || is_constant(right)
                || (is_constant(left) && operator != Operator::Minus)
        };
        match &mut self.diagrams {
            Some(own) if !is_plain() => own.apply((operator, left, right)),
            _ => Predicate(in_tables),
        }
    }

    #[inline]
    pub fn and(&mut self, left: Predicate, right: Predicate) -> Predicate {
        self.apply(Operator::And, left, right, left.0 & right.0)
    }

    #[inline]
    pub fn or(&mut self, left: Predicate, right: Predicate) -> Predicate {
        self.apply(Operator::Or, left, right, left.0 | right.0)
    }

    #[inline]
    pub fn minus(&mut self, left: Predicate, right: Predicate) -> Predicate {
        self.apply(Operator::Minus, left, right, left.0 & !right.0)
    }

    pub fn not(&mut self, operand: Predicate) -> Predicate {
        self.minus(Predicate::TRUE, operand)
    }

    /// With one proposition false, and with it true.
    fn cofactors(&mut self, predicate: Predicate, number: usize) -> [Predicate; 2] {
        match &mut self.diagrams {
            None => {
                let (low, high) = (predicate.0 & !COLUMNS[number], predicate.0 & COLUMNS[number]);
                [low | low << (1 << number), high | high >> (1 << number)].map(Predicate)
            }
            Some(own) => [false, true].map(|value| {
                own.add(own.get(predicate).var_restrict(BddVariable::from_index(number), value))
            }),
        }
    }

    /// A sum of cubes in which none is needless (Minato, 1992).
    pub fn cubes(&mut self, predicate: Predicate, budget: &mut Budget) -> Result<Vec<Cube>, Limit> {
        let mut cubes = Vec::new();
        self.cover([predicate; 2], 0, &mut Cube::new(), &mut cubes, budget).map(|_| cubes)
    }

    /// Adds cubes whose sum lies between two predicates, and returns that sum.
    fn cover(
        &mut self,
        [least, most]: [Predicate; 2],
        number: usize,
        cube: &mut Cube,
        cubes: &mut Vec<Cube>,
        budget: &mut Budget,
    ) -> Result<Predicate, Limit> {
        budget.spend(8)?;
        budget.hold(self.memory() + cubes.len() * 16 * self.propositions)?;
        if least == Predicate::FALSE {
            return Ok(least);
        } else if most == Predicate::TRUE {
            cubes.push(cube.clone());
            return Ok(most);
        }
        let ([least, most], proposition) =
            ([least, most].map(|own| self.cofactors(own, number)), self.proposition(number));
        let (mut sum, mut left) = (Predicate::FALSE, Predicate::FALSE);
        for (side, literal) in [self.not(proposition), proposition].into_iter().enumerate() {
            let own = self.minus(least[side], most[1 - side]);
            cube.push((number, side == 1));
            let covered =
                descend(|| self.cover([own, most[side]], number + 1, cube, cubes, budget))?;
            cube.pop();
            let (here, uncovered) = (self.and(covered, literal), self.minus(least[side], covered));
            (sum, left) = (self.or(sum, here), self.or(left, uncovered));
        }
        let either = self.and(most[0], most[1]);
        let rest = descend(|| self.cover([left, either], number + 1, cube, cubes, budget))?;
        Ok(self.or(sum, rest))
    }
}
