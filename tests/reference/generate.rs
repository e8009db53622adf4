//! Expressions to test: all the small ones, and random ones that shrink.

use quickcheck::{Arbitrary, Gen};

use super::expr::{Binary, Expr, Unary};

const BINARIES: [Binary; 6] =
    [Binary::Then, Binary::Or, Binary::Shuffle, Binary::Sync, Binary::And, Binary::Minus];

/// Every legal expression with at most `most` nodes, over one of each kind of leaf and operator.
pub fn all_expressions(most: usize) -> Vec<Expr> {
    use Unary::*;
    let unaries = [
        Repeat(0, None),
        Repeat(1, Some(2)),
        Repeat(2, None),
        Copies(0, None),
        Copies(2, Some(2)),
        Complement,
        Lock('k'),
        Hide('a'),
        Rename('a', 'b'),
        Prefix,
        Runs,
    ];
    let classes = [
        Expr::event('a'),
        Expr::event('b'),
        Expr::Class(vec![], false),
        Expr::Class(vec!['a'], true),
    ];
    let mut by_size =
        vec![vec![], [&classes[..], &[Expr::Empty, Expr::Signal, Expr::Wait]].concat()];
    for size in 2..=most {
        let mut exprs: Vec<Expr> = by_size[size - 1]
            .iter()
            .flat_map(|inner| unaries.map(|op| inner.clone().under(op)))
            .collect();
        for left_size in 1..size - 1 {
            for (left, right) in by_size[left_size].iter().flat_map(|left| {
                by_size[size - 1 - left_size].iter().map(move |right| (left, right))
            }) {
                exprs.extend(BINARIES.map(|operator| left.clone().with(operator, right.clone())));
            }
        }
        exprs.retain(Expr::is_legal);
        by_size.push(exprs);
    }
    by_size.concat()
}

pub fn below(g: &mut Gen, bound: usize) -> usize {
    *g.choose(&(0..bound).collect::<Vec<_>>()).unwrap()
}

pub fn pick<T: Clone>(g: &mut Gen, options: &[T]) -> T {
    g.choose(options).unwrap().clone()
}

fn named_event(g: &mut Gen) -> char {
    pick(g, &['a', 'a', 'b', 'b', 'c'])
}

fn leaf(g: &mut Gen) -> Expr {
    match below(g, 24) {
        0 => Expr::Empty,
        1 => Expr::Class(vec![], false),
        2 => Expr::Class(vec![], true),
        3 => Expr::Class(vec![named_event(g)], true),
        4 => Expr::Class(vec!['a', pick(g, &['b', 'c'])], false),
        5 | 6 => Expr::Signal,
        7 => Expr::Wait,
        _ => Expr::event(named_event(g)),
    }
}

fn unary(g: &mut Gen) -> Unary {
    let min = below(g, 3);
    match below(g, 16) {
        0..=2 => Unary::Repeat(0, None),
        3 => Unary::Repeat(min, None),
        4 | 5 => Unary::Repeat(min, Some(min + below(g, 3))),
        6 | 7 => Unary::Copies(pick(g, &[0, 0, 0, 1, 2]), None),
        8 => Unary::Copies(min, Some(min + below(g, 2))),
        9 | 10 => Unary::Lock(pick(g, &['k', 'k', 'l'])),
        11 => Unary::Complement,
        12 => Unary::Hide(named_event(g)),
        13 => [Unary::Only(named_event(g)), Unary::Hide(named_event(g))][below(g, 2)],
        14 => Unary::Rename(named_event(g), named_event(g)),
        _ => pick(g, &[Unary::Prefix, Unary::Runs]),
    }
}

/// Each state leads to the next, so that all are reachable and own their events.
fn machine(g: &mut Gen, size: usize) -> Expr {
    let count = 1 + below(g, 3);
    let states = (0..count).map(|state| {
        let onward = (expression(g, size / 4), Some((state + 1) % count));
        let other = (expression(g, size / 4), bool::arbitrary(g).then(|| below(g, count)));
        [
            vec![onward, other],
            bool::arbitrary(g).then_some((Expr::Empty, None)).into_iter().collect(),
        ]
        .concat()
    });
    Expr::Machine(states.collect())
}

pub fn expression(g: &mut Gen, size: usize) -> Expr {
    let expr = match below(g, 20) {
        _ if size <= 1 => leaf(g),
        0 if size >= 4 => machine(g, size),
        choice if choice < 8 || size == 2 => expression(g, size - 1).under(unary(g)),
        _ => {
            let left = 1 + below(g, size - 2);
            let favoured = [Binary::Then, Binary::Then, Binary::Then, Binary::Or, Binary::Shuffle];
            let operator = pick(g, &[&BINARIES[..], &favoured].concat());
            expression(g, left).with(operator, expression(g, size - 1 - left))
        }
    };
    if expr.is_legal() { expr } else { expression(g, size) }
}

/// The expression with one node, somewhere, replaced by what `change` makes of it.
pub fn mutated(g: &mut Gen, expr: &Expr, change: &impl Fn(&mut Gen, &Expr) -> Expr) -> Expr {
    match (expr, below(g, 4)) {
        (Expr::Unary(operator, inner), 1..) => mutated(g, inner, change).under(*operator),
        (Expr::Binary(operator, left, right), 1 | 2) => {
            mutated(g, left, change).with(*operator, (**right).clone())
        }
        (Expr::Binary(operator, left, right), 3) => {
            (**left).clone().with(*operator, mutated(g, right, change))
        }
        _ => change(g, expr),
    }
}

impl Arbitrary for Expr {
    fn arbitrary(g: &mut Gen) -> Self {
        let size = 3 + below(g, g.size() - 2);
        expression(g, size)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let mut smaller: Vec<Self> = self.children().into_iter().cloned().collect();
        match self.clone() {
            Self::Unary(operator, inner) => {
                smaller.extend((*inner).shrink().map(|inner| inner.under(operator)))
            }
            Self::Binary(operator, left, right) => {
                smaller.extend((*left).shrink().map(|left| left.with(operator, (*right).clone())));
                smaller
                    .extend((*right).shrink().map(|right| (*left).clone().with(operator, right)));
            }
            _ => {}
        }
        Box::new(smaller.into_iter())
    }
}

/// Two expressions that differ in one place, so that many claims hold or fail only narrowly.
#[derive(Clone, Debug)]
pub struct Twins(pub Expr, pub Expr);

impl Arbitrary for Twins {
    fn arbitrary(g: &mut Gen) -> Self {
        let left = Expr::arbitrary(g);
        let right = mutated(g, &left, &|g, inner| match below(g, 4) {
            0 => expression(g, 2),
            1 => inner.clone().with(Binary::Or, expression(g, 2)),
            2 => inner.clone().with(Binary::And, inner.clone()),
            _ => inner.clone().under(Unary::Repeat(below(g, 2), None)),
        });
        if right.is_legal() { Self(left, right) } else { Self::arbitrary(g) }
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new((self.0.clone(), self.1.clone()).shrink().map(|(left, right)| Self(left, right)))
    }
}
