//! Pairs of expressions with a closure: unrelated, nearly the same, or related by construction.

use quickcheck::Gen;

use super::expr::{Binary, Expr, Unary};
use super::generate::{below, expression, mutated, pick};

const STAR: Unary = Unary::Repeat(0, None);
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
                let operator = pick(g, &[STAR, STAR, CLOSURE, CLOSURE, Unary::Repeat(0, Some(1))]);
                self.expression(g, size - 1).under(operator)
            }
            _ => {
                let left = 1 + below(g, size - 2);
                let operator = pick(
                    g,
                    &[Binary::Then, Binary::Then, Binary::Then, Binary::Or, Binary::Shuffle],
                );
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
            first.clone().with(Binary::Then, second.clone()).under(CLOSURE)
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
                (Expr::Binary(Binary::Then, left, right), _, 0..4) => {
                    left.with(Binary::Shuffle, *right)
                }
                (Expr::Unary(Unary::Repeat(min, max), inner), _, 0..4) => {
                    inner.under(Unary::Copies(min, max))
                }
                (expr, other, 0 | 4) => expr.with(Binary::Or, other),
                (expr, other, 1) => expr.with(Binary::Shuffle, other.under(STAR)),
                (expr, other, 2) => other.under(STAR).with(Binary::Then, expr),
                (expr, _, _) => expr.under(pick(g, &[STAR, CLOSURE, Unary::Repeat(0, Some(1))])),
            },
        }
    }
}

/// Another way to write `expr`, by a law of flow expressions.
fn rewritten(g: &mut Gen, expr: &Expr) -> Expr {
    use Binary::{Or, Shuffle, Then};
    let own = expr.clone();
    let mut forms = vec![own.clone().with(Or, own.clone())];
    match own.clone() {
        Expr::Unary(operator @ (STAR | CLOSURE), body) => {
            let join = if operator == STAR { Then } else { Shuffle };
            forms = vec![
                own.clone().under(STAR),
                own.clone().under(operator),
                body.clone().under(STAR).under(operator),
                body.clone().with(Or, Expr::Empty).under(operator),
                own.clone().with(Then, own.clone()),
                own.clone().with(join, own.clone()),
                Expr::Empty.with(Or, body.clone().with(join, own.clone())),
                Expr::Empty.with(Or, own.clone().with(join, (*body).clone())),
            ];
            if let (CLOSURE, Expr::Binary(Or, left, right)) = (operator, *body) {
                forms = vec![left.under(CLOSURE).with(Shuffle, right.under(CLOSURE))];
            }
        }
        Expr::Binary(operator @ (Then | Shuffle | Or), left, right) => {
            let (left, right) = (*left, *right);
            forms.extend((operator != Then).then(|| right.clone().with(operator, left.clone())));
            if let Expr::Binary(inner, first, second) = left {
                let rest = second.with(operator, right.clone());
                forms.extend(
                    (inner == operator).then(|| first.clone().with(operator, rest.clone())),
                );
                forms.extend((inner == Or).then(|| first.with(operator, right).with(Or, rest)));
            } else if let Expr::Binary(Or, first, second) = right {
                forms.push(
                    left.clone().with(operator, *first).with(Or, left.with(operator, *second)),
                );
            }
        }
        _ => {}
    }
    // The first form serves any expression, and shows the least.
    pick(g, &forms[usize::from(forms.len() > 1 && forms[0] == own.clone().with(Or, own))..])
}
