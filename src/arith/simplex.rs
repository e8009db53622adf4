//! Whether constraints have a rational solution: the simplex method, in whole numbers.
//!
//! Constraint `i` gets a slack variable that equals its form. A row is a form that must be zero, and
//! it is solved for its *basic* variable, which no other row holds. All other variables are zero.
//! Pivots follow Bland's rule, so they cannot cycle.

use std::sync::Arc;

use super::constraint::Constraint;
use super::linear::{Linear, Variable, gcd, product};
use super::refutation::Multiples;
use crate::base::{Budget, Limit};

/// The first slack variable. They sort after the others.
const SLACK: Variable = 1 << 30;

#[derive(Clone)]
struct Row {
    basic: Variable,
    /// The basic variable's factor is positive. Clones of a tableau share most rows.
    form: Arc<Linear>,
}

#[derive(Clone, Default)]
pub(super) struct Simplex {
    rows: Vec<Row>,
    /// For each constraint, whether its slack must stay zero.
    is_fixed: Vec<bool>,
    /// For the variables of the constraints. Once one is basic, it stays in its row.
    row_by_variable: Vec<Option<usize>>,
    /// Once there is no solution, why not.
    pub conflict: Option<Multiples>,
}

/// A point with rational coordinates.
pub(super) struct Vertex {
    pub numerators: Vec<i128>,
    pub denominator: i128,
}

impl Simplex {
    pub fn add(&mut self, constraint: &Constraint, budget: &mut Budget) -> Result<(), Limit> {
        let slack = SLACK + self.is_fixed.len();
        self.is_fixed.push(constraint.is_equality());
        if self.conflict.is_some() {
            return Ok(());
        }
        let form = self.row_of(constraint, slack, budget)?;
        // A variable with no bound is best kept basic, and a fixed slack never is.
        let movable = form.terms().iter().map(|term| term.0).find(|&other| self.can_move(other));
        let entering = movable.filter(|&other| other < SLACK || constraint.is_equality());
        if constraint.is_equality() && entering.is_none() {
            if form.constant != 0 {
                self.conflict = Some(multiples(&form.times(form.constant.signum())?));
            }
            return Ok(());
        }
        self.rows.push(Row { basic: slack, form: form.into() });
        if let Some(entering) = entering {
            self.pivot(self.rows.len() - 1, entering, budget)?;
        }
        self.restore(budget)
    }

    /// Takes a number for a constraint that the others imply, and does no more.
    pub fn skip(&mut self) {
        self.is_fixed.push(false);
    }

    /// The conflict that adding an inequality would make, if that shows with no pivot.
    pub fn conflict_with(
        &self,
        inequality: &Constraint,
        budget: &mut Budget,
    ) -> Result<Option<Multiples>, Limit> {
        let form = self.row_of(inequality, SLACK + self.is_fixed.len(), budget)?;
        let is_stuck = |&(variable, factor): &(Variable, i128)| {
            variable >= SLACK && (factor > 0 || !self.can_move(variable))
        };
        Ok((form.constant > 0 && form.terms().iter().all(is_stuck)).then(|| multiples(&form)))
    }

    /// The row that defines the slack of a constraint, with no other basic variable in it.
    fn row_of(
        &self,
        constraint: &Constraint,
        slack: Variable,
        budget: &mut Budget,
    ) -> Result<Linear, Limit> {
        let mut form = Linear::variable(slack).minus(constraint.form())?;
        for &(variable, _) in constraint.form().terms() {
            if let Some(&Some(at)) = self.row_by_variable.get(variable) {
                form = form.cancelled(variable, &self.rows[at].form)?.reduced();
            }
            budget.spend(1 + form.terms().len() / 8)?;
        }
        Ok(form)
    }

    fn can_move(&self, variable: Variable) -> bool {
        variable < SLACK || !self.is_fixed[variable - SLACK]
    }

    /// Pivots until no slack is negative, or one cannot be raised.
    fn restore(&mut self, budget: &mut Budget) -> Result<(), Limit> {
        loop {
            let is_negative = |row: &Row| row.basic >= SLACK && row.form.constant > 0;
            let rows = self.rows.iter().enumerate().filter(|(_, row)| is_negative(row));
            let Some((at, row)) = rows.min_by_key(|(_, row)| row.basic) else { return Ok(()) };
            match row.form.terms().iter().find(|term| term.1 < 0 && self.can_move(term.0)) {
                Some(&(entering, _)) => self.pivot(at, entering, budget)?,
                None => {
                    self.conflict = Some(multiples(&row.form));
                    return Ok(());
                }
            }
        }
    }

    fn pivot(&mut self, at: usize, entering: Variable, budget: &mut Budget) -> Result<(), Limit> {
        let form = self.rows[at].form.times(self.rows[at].form.factor(entering).signum())?;
        budget.spend(self.rows.len() / 16)?;
        let others = self
            .rows
            .iter_mut()
            .enumerate()
            .filter(|(other, row)| *other != at && row.form.factor(entering) != 0);
        for (_, row) in others {
            row.form = row.form.cancelled(entering, &form)?.reduced().into();
            budget.spend(1 + row.form.terms().len() / 8)?;
        }
        self.rows[at] = Row { basic: entering, form: form.into() };
        if entering < SLACK {
            self.row_by_variable.resize(self.row_by_variable.len().max(entering + 1), None);
            self.row_by_variable[entering] = Some(at);
        }
        Ok(())
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// A solution, if there is no conflict.
    pub fn vertex(&self) -> Result<Vertex, Limit> {
        let rows = || self.rows.iter().filter(|row| row.basic < SLACK);
        let mut denominator = 1;
        for Row { basic, form } in rows() {
            let own = form.factor(*basic) / gcd(form.factor(*basic), form.constant);
            denominator = product(denominator, own / gcd(denominator, own))?;
        }
        let mut numerators = vec![0; rows().map(|row| row.basic + 1).max().unwrap_or(0)];
        for Row { basic, form } in rows() {
            numerators[*basic] = product(-form.constant, denominator)? / form.factor(*basic);
        }
        Ok(Vertex { numerators, denominator })
    }
}

/// A row of slacks alone says that these multiples of their forms add up to minus its constant.
fn multiples(row: &Linear) -> Multiples {
    row.terms().iter().map(|&(slack, factor)| (slack - SLACK, factor)).collect()
}
