//! Pairs of expressions with a closure: unrelated, nearly the same, or related by construction.

use quickcheck::Gen;

use super::expr::Binary::{Or, Shuffle, Then};
use super::expr::{Binary, Expr, Unary};
use super::generate::{below, expression, mutated, pick};

const STAR: Unary = Unary::Repeat(0, None);
const OPTIONAL: Unary = Unary::Repeat(0, Some(1));
const CLOSURE: Unary = Unary::Copies(0, None);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kinship {
    Strangers,
    Twins,
    /// The right side has every word of the left.
    Loosened,
    /// The same, with the sides swapped, so that the claim is mostly false.
    Tightened,
    /// They have the same words.
    Rewritten,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operators {
    /// Sequence, choice, shuffle, star and closure.
    Shaws,
    All,
}

impl Operators {
    fn expression(self, g: &mut Gen, size: usize) -> Expr {
        if self == Self::All {
            return expression(g, size);
        }
        match below(g, 10) {
            _ if size <= 1 => Expr::event(pick(g, &['a', 'b', 'c'])),
            choice if choice < 3 || size == 2 => {
                let operator = pick(g, &[STAR, STAR, CLOSURE, CLOSURE, OPTIONAL]);
                self.expression(g, size - 1).under(operator)
            }
            _ => {
                let left = 1 + below(g, size - 2);
                let operator = pick(g, &[Then, Then, Then, Or, Shuffle]);
                self.expression(g, left).with(operator, self.expression(g, size - 1 - left))
            }
        }
    }

    /// It has a closure whose body is more than one event.
    fn with_closure(self, g: &mut Gen) -> Expr {
        let size = 2 + below(g, 8);
        let expr = self.expression(g, size);
        mutated(g, &expr, &|g, inner| {
            let size = 1 + below(g, 2);
            let other = self.expression(g, size);
            let (first, second) = pick(g, &[(inner, &other), (&other, inner)]);
            first.clone().with(Then, second.clone()).under(CLOSURE)
        })
    }

    pub fn pair(self, g: &mut Gen, kinship: Kinship) -> (Expr, Expr) {
        let left = self.with_closure(g);
        let mut right = left.clone();
        for _ in 0..1 + below(g, 3) {
            right = match kinship {
                Kinship::Strangers => self.with_closure(g),
                Kinship::Twins => mutated(g, &left, &|g, _| self.expression(g, 2)),
                Kinship::Loosened | Kinship::Tightened if below(g, 3) > 0 => {
                    self.loosened(g, &right)
                }
                _ => mutated(g, &right, &|g, inner| rewritten(g, inner)),
            };
        }
        match kinship {
            _ if !left.is_legal() || !right.is_legal() => self.pair(g, kinship),
            Kinship::Tightened => (right, left),
            _ => (left, right),
        }
    }

    /// It stays out of a `sync`, where another event changes who owns what, and out of what is negated.
    fn loosened(self, g: &mut Gen, expr: &Expr) -> Expr {
        match (expr, below(g, 5)) {
            (Expr::Unary(operator, inner), 1..) if *operator != Unary::Complement => {
                self.loosened(g, inner).under(*operator)
            }
            (Expr::Binary(operator, left, right), 1 | 2) if *operator != Binary::Sync => {
                self.loosened(g, left).with(*operator, (**right).clone())
            }
            (Expr::Binary(operator, left, right), 3 | 4)
                if !matches!(operator, Binary::Sync | Binary::Minus) =>
            {
                (**left).clone().with(*operator, self.loosened(g, right))
            }
            _ => match (expr.clone(), self.expression(g, 2), below(g, 8)) {
                (Expr::Binary(Then, left, right), _, 0..4) => left.with(Shuffle, *right),
                (Expr::Unary(Unary::Repeat(min, max), inner), _, 0..4) => {
                    inner.under(Unary::Copies(min, max))
                }
                (Expr::Unary(CLOSURE, body), _, 0..4) => match *body {
                    Expr::Binary(Then | Shuffle, left, right) => {
                        left.under(CLOSURE).with(Shuffle, right.under(CLOSURE))
                    }
                    body => body.under(STAR).under(CLOSURE),
                },
                (expr, other, 0 | 4) => expr.with(Or, other),
                (expr, other, 1) => expr.with(Shuffle, other.under(STAR)),
                (expr, other, 2) => other.under(STAR).with(Then, expr),
                (expr, _, _) => expr.under(pick(g, &[STAR, CLOSURE, OPTIONAL])),
            },
        }
    }
}

/// Another way to write `expr`, by a law of flow expressions.
fn rewritten(g: &mut Gen, expr: &Expr) -> Expr {
    let own = || expr.clone();
    let mut forms = match own() {
        Expr::Unary(operator @ (STAR | CLOSURE), body) => rewritten_loop(operator, &body),
        Expr::Binary(operator @ (Then | Shuffle | Or), left, right) => {
            rewritten_pair(operator, *left, *right)
        }
        _ => Vec::new(),
    };
    if forms.is_empty() || below(g, 6) == 0 {
        forms = vec![own().with(Or, own()), own().with(Then, Expr::Empty)];
        // These make a scope, and have a wildcard.
        if !expr
            .any(&|part| matches!(part, Expr::Signal | Expr::Wait | Expr::Unary(Unary::Lock(_), _)))
        {
            forms.push(own().under(Unary::Complement).under(Unary::Complement));
            forms.push(own().with(Binary::And, own().under(STAR)));
        }
    }
    pick(g, &forms)
}

fn rewritten_loop(operator: Unary, body: &Expr) -> Vec<Expr> {
    let (body, own) = (|| body.clone(), || body.clone().under(operator));
    let join = if operator == STAR { Then } else { Shuffle };
    let mut forms = vec![
        own().under(STAR),
        own().under(operator),
        body().under(STAR).under(operator),
        body().with(Or, Expr::Empty).under(operator),
        body().with(join, body().under(OPTIONAL)).under(operator),
        body().with(join, body()).under(operator).with(join, body().under(OPTIONAL)),
        own().with(Then, own()),
        own().with(join, own()),
        Expr::Empty.with(Or, body().with(join, own())),
        Expr::Empty.with(Or, own().with(join, body())),
    ];
    if let Expr::Binary(Or, left, right) = body() {
        let (left, right) = (left.under(operator), right.under(operator));
        forms.truncate(3);
        forms.push(left.clone().with(Then, right.clone()).under(operator));
        forms.extend((operator == CLOSURE).then(|| left.with(Shuffle, right)));
    }
    forms
}

fn rewritten_pair(operator: Binary, left: Expr, right: Expr) -> Vec<Expr> {
    let mut forms =
        Vec::from_iter((operator != Then).then(|| right.clone().with(operator, left.clone())));
    match (left.clone(), right.clone()) {
        (Expr::Binary(inner, first, second), _) if inner == operator => {
            forms.push(first.with(operator, second.with(operator, right)));
        }
        (Expr::Binary(Or, first, second), _) => {
            forms.push(first.with(operator, right.clone()).with(Or, second.with(operator, right)));
        }
        (_, Expr::Binary(Or, first, second)) => {
            forms.push(left.clone().with(operator, *first).with(Or, left.with(operator, *second)));
        }
        (Expr::Unary(STAR, body), _) if operator == Then => {
            forms.push(right.clone().with(Or, body.with(Then, left.with(Then, right))));
        }
        _ => {}
    }
    forms
}
