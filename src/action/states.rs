//! The states of a model with all their values, listed on demand.

use std::ops::Range;

use smallvec::SmallVec;

use super::cases::{Case, renumbered};
use super::model::{Model, Predicate, next, now};
use crate::arith::{Constraint, Linear, Point, Polyhedron, Solver, substitute_equalities};
use crate::automaton::{Endless, Label, Marked, Nfa, State};
use crate::base::{Budget, Event, EventSet, Letter, Limit, Limits, OrderedSet};
use crate::flow::Flow;

/// One for each variable.
pub(crate) type Values = Box<[i64]>;

/// The most states of a model that stands as a flow.
const MOST_AS_A_FLOW: usize = 2_000_000;

/// A choice of integers that reaches past this is taken to have no end.
const WIDEST: i128 = i64::MAX as i128;

/// An edge reads which of the propositions are true of its target, and a path may end where nothing can move.
/// State 0 comes before the first states.
pub(crate) struct States<'a> {
    model: &'a Model,
    propositions: &'a [Predicate],
    pub values: OrderedSet<Values>,
    letters: Vec<Letter>,
    /// For each state, its place in `targets` once it has been asked for.
    listed: Vec<Option<Range<u32>>>,
    targets: Vec<State>,
    /// Where a step has more choices of integers than this, only some are taken. With none, it is all or
    /// [`Limit::Unbounded`].
    breadth: Option<usize>,
    pub is_partial: bool,
    pub budget: Budget,
}

impl Model {
    fn leaving(&self, values: &[i64]) -> Case {
        self.case(values.iter().enumerate().map(|(variable, &value)| (now(variable), value.into())))
    }

    /// A bit for each proposition that is true of a state.
    pub fn letter(&self, propositions: &[Predicate], values: &[i64]) -> Result<Letter, Limit> {
        let mut case = self.leaving(values);
        let bit = |bits: u32, proposition| {
            Ok::<_, Limit>(bits << 1 | u32::from(!self.is_false(proposition, &mut case)?))
        };
        propositions.iter().try_rfold(0, bit).map(Letter)
    }

    /// The event of a step from one state to another, if there is one. With no `from`, `to` is to be a first state.
    pub fn step_between(
        &self,
        from: Option<&[i64]>,
        to: &[i64],
        budget: &mut Budget,
    ) -> Result<Option<Event>, Limit> {
        let mut case = self.leaving(from.unwrap_or_default());
        to.iter()
            .enumerate()
            .for_each(|(variable, &value)| case.known[next(variable)] = Some(value.into()));
        let steps =
            if from.is_some() { self.steps(case, budget)? } else { self.beginnings(case, budget)? };
        Ok(steps
            .iter()
            .min_by_key(|step| step.actions.is_empty())
            .map(|step| self.event(&step.actions)))
    }

    pub fn is_stuck(&self, values: &[i64], budget: &mut Budget) -> Result<bool, Limit> {
        Ok(self.steps(self.leaving(values), budget)?.is_empty())
    }

    /// `false` only if it surely has no first state.
    pub fn may_begin(&self) -> bool {
        let mut budget = Budget::new(Limits::default());
        budget.set_horizon(Some(100_000));
        !self.beginnings(self.case([]), &mut budget).is_ok_and(|cases| cases.is_empty())
    }

    /// Its runs, as words of the names of its actions.
    pub fn flow(&self, limits: Limits) -> Result<Flow, Limit> {
        const DEADLOCK: &str = "deadlock";
        let mut states = States::new(self, &[], None, Budget::new(limits));
        let (mut events, mut edges, mut stuck) = (OrderedSet::default(), Vec::new(), Vec::new());
        let (mut starts, mut from) = (Vec::new(), 0);
        while from < states.values.len() {
            let before = edges.len();
            states.each_step(from, |actions, to| match from {
                0 => starts.push(to),
                _ => edges.push((
                    from as State,
                    events.insert_full(self.event(actions)).0 as u32,
                    to,
                )),
            })?;
            stuck.extend((from > 0 && edges.len() == before).then_some(from as State));
            states.budget.hold(states.memory() + 2 * size_of_val(&edges[..]))?;
            if states.values.len() > MOST_AS_A_FLOW {
                return Err(Limit::Unbounded);
            }
            from += 1;
        }
        // A hidden step to the one state that is not final lets `deadlock-free` see where it gets stuck.
        let mut hidden = Vec::from_iter(events.get(Model::STUTTER).cloned());
        if !stuck.is_empty() {
            let name = (0..)
                .map(|more| Event::from(DEADLOCK.to_owned() + &"_".repeat(more)))
                .find(|name| !events.contains(name));
            hidden.extend(name.clone());
            edges.extend(stuck.iter().map(|&state| (state, events.len() as u32, 0)));
            events.extend(name);
        }
        let symbols = events.into_iter().map(|event| EventSet::of([event])).collect();
        let flow = Flow::automaton(Nfa::new(from, starts, (1..from).collect(), &edges), symbols);
        Ok(if hidden.is_empty() { flow } else { flow.hide(EventSet::of(hidden)) })
    }
}

impl<'a> States<'a> {
    pub fn new(
        model: &'a Model,
        propositions: &'a [Predicate],
        breadth: Option<usize>,
        budget: Budget,
    ) -> Self {
        // One value more than any state has, so that it is none of them.
        let values = OrderedSet::from_iter([vec![0; model.variables.len() + 1].into()]);
        Self {
            model,
            propositions,
            values,
            letters: vec![Letter(0)],
            listed: vec![None],
            targets: Vec::new(),
            breadth,
            is_partial: false,
            budget,
        }
    }

    fn each_step(
        &mut self,
        from: usize,
        mut visit: impl FnMut(&[usize], State),
    ) -> Result<(), Limit> {
        let model = self.model;
        let steps = if from == 0 {
            model.beginnings(model.case([]), &mut self.budget)
        } else {
            model.steps(model.leaving(&self.values[from]), &mut self.budget)
        };
        for step in steps? {
            for values in self.targets_of(&step)? {
                let (to, is_new) = self.values.insert_full(values);
                if is_new {
                    self.letters.push(model.letter(self.propositions, &self.values[to])?);
                    self.listed.push(None);
                }
                visit(&step.actions, to as State);
            }
        }
        Ok(())
    }

    fn targets_of(&mut self, step: &Case) -> Result<SmallVec<[Values; 1]>, Limit> {
        let slots = || (0..self.model.variables.len()).map(next);
        let narrowed = |value: i128| i64::try_from(value).map_err(|_| Limit::Overflow);
        if slots().all(|slot| step.known[slot].is_some()) {
            return Ok([slots()
                .map(|slot| narrowed(step.known[slot].unwrap_or(0)))
                .collect::<Result<_, _>>()?]
            .into());
        }
        let (mut rest, mut forms) = (step.rest.clone(), step.next_values(slots()));
        substitute_equalities(&mut rest, &mut forms, |_| true)?;
        let (rest, forms, free) = renumbered(&rest, &forms, &[])?;
        let solver = Solver::default().assuming(&rest, &mut self.budget)?;
        if self.breadth.is_none()
            && solver.point_outside(&[&cube(&[], free, WIDEST)?], &mut self.budget)?.is_some()
        {
            return Err(Limit::Unbounded);
        }
        let mut points = self.points(&solver, free)?;
        if let Some(breadth) = self.breadth.filter(|&breadth| points.len() > breadth) {
            // A cube around the first has the small values of each, where a plain list would run off along one.
            let reach = (breadth as f64).powf(1. / free as f64) as i128 / 2 + 1;
            let solver = solver.assuming(&cube(&points[0], free, reach)?, &mut self.budget)?;
            (points, self.is_partial) = (self.points(&solver, free)?, true);
        }
        points.sort_by_key(|point| {
            point.iter().fold(0, |size: u128, value| size.saturating_add(value.unsigned_abs()))
        });
        points
            .iter()
            .map(|point| forms.iter().map(|form| narrowed(form.value(point)?)).collect())
            .collect()
    }

    /// All, or just over the breadth.
    fn points(&mut self, solver: &Solver, variables: usize) -> Result<Vec<Point>, Limit> {
        let mut points = Vec::new();
        solver.each_point(variables, &mut self.budget, |point, budget| {
            points.push(point.clone());
            budget.hold(points.len() * (200 + 400 * variables * variables))?;
            Ok(self.breadth.is_none_or(|breadth| points.len() <= breadth))
        })?;
        Ok(points)
    }
}

fn cube(middle: &[i128], variables: usize, reach: i128) -> Result<Polyhedron, Limit> {
    let mut cube = Polyhedron::new();
    for form in (0..variables).map(Linear::variable) {
        let middle = form.value(middle)?;
        cube.extend([
            Constraint::at_most(&form, middle.saturating_add(reach))?,
            Constraint::at_least(form, middle.saturating_sub(reach))?,
        ]);
    }
    Ok(cube)
}

impl Endless for States<'_> {
    type State = State;

    fn starts(&mut self) -> Result<Vec<State>, Limit> {
        Ok(vec![0])
    }

    fn edges(&mut self, &from: &State, out: &mut Vec<(Marked, State)>) -> Result<bool, Limit> {
        let range = match self.listed[from as usize].clone() {
            Some(range) => range,
            None => {
                let (first, mut targets) = (self.targets.len() as u32, Vec::new());
                self.each_step(from as usize, |_, to| targets.push(to))?;
                self.targets.extend(targets);
                self.listed[from as usize].insert(first..self.targets.len() as u32).clone()
            }
        };
        let targets = &self.targets[range.start as usize..range.end as usize];
        out.extend(targets.iter().map(|&to| ((Label::Event(self.letters[to as usize]), 0), to)));
        Ok(targets.is_empty() && from > 0)
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn memory(&self) -> usize {
        self.values.len() * (80 + 8 * self.model.variables.len()) + 4 * self.targets.len()
    }
}
