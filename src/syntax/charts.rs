//! Statecharts and SCR mode tables, translated as Bultan does.
//!
//! A region of states is an enumerated variable, and an arc is an action. The arcs of a region compose with
//! `|`, and regions that are active together with `&`. A mode table is one region.

use super::Parsed;
use super::ast::{Comparison, Formula, FormulaKind, Ident, Spanned, Temporal};
use super::cursor::Cursor;
use super::model::variable;
use super::model_ast::{Action, ActionKind, Body, Declaration, Role, Sharing, Sort};
use crate::base::{Diagnostic, Span, descend};

struct Region {
    name: Ident,
    /// The first is where it starts.
    states: Vec<String>,
    /// The state that it lies in.
    parent: Option<Place>,
    arcs: Vec<Action>,
}

/// A region, and one of its states.
type Place = (usize, usize);

#[derive(Default)]
struct Chart(Vec<Region>);

impl Chart {
    /// From the outermost state that holds it.
    fn way_to(&self, place: Place) -> Vec<Place> {
        let mut way =
            Vec::from_iter(std::iter::successors(Some(place), |place| self.0[place.0].parent));
        way.reverse();
        way
    }

    fn regions_in(&self, parent: Option<Place>) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&region| self.0[region].parent == parent)
    }

    /// `On`, or `Mode.On`.
    fn find(&self, name: &Ident) -> Parsed<Place> {
        let (region, state) = name
            .value
            .split_once('.')
            .map_or((None, &name.value[..]), |(region, state)| (Some(region), state));
        let regions = self
            .0
            .iter()
            .enumerate()
            .filter(|(_, own)| region.is_none_or(|name| own.name.value == name));
        match *Vec::from_iter(
            regions.filter_map(|(at, own)| {
                Some((at, own.states.iter().position(|own| own == state)?))
            }),
        ) {
            [only] => Ok(only),
            [] => {
                Err(Diagnostic::at(name.span, format!("there is no state `{}` here", name.value)))
            }
            [(first, _), ..] => {
                Err(Diagnostic::at(name.span, "several regions have a state of this name")
                    .help(format!("write `{}.{state}`", self.0[first].name.value)))
            }
        }
    }

    fn is_in(&self, (region, state): Place, prime: &str, span: Span) -> Formula {
        let Region { name, states, .. } = &self.0[region];
        let [left, right] = [name.value.clone() + prime, states[state].clone()]
            .map(|value| variable(&Ident { span, value }).into());
        Spanned { span, value: FormulaKind::Compare(Comparison::Equal, left, right) }
    }

    /// The states that are entered, from a region down, on the way to these. Other regions start afresh.
    fn entered(&self, region: usize, ways: &[Place]) -> Vec<Place> {
        let mut entered = Vec::new();
        let mut pending = vec![region];
        while let Some(region) = pending.pop() {
            let place = ways.iter().copied().find(|place| place.0 == region).unwrap_or((region, 0));
            pending.extend(self.regions_in(Some(place)));
            entered.push(place);
        }
        entered
    }

    /// The regions in a state, moving together; `None` if they have no arc.
    fn action(&mut self, parent: Option<Place>, span: Span) -> Option<Vec<Action>> {
        let mut parts = Vec::new();
        for region in Vec::from_iter(self.regions_in(parent)) {
            let mut options = std::mem::take(&mut self.0[region].arcs);
            for state in 0..self.0[region].states.len() {
                options.extend(
                    descend(|| self.action(Some((region, state)), span))
                        .map(|parts| Spanned { span, value: ActionKind::Regions(parts) }),
                );
            }
            parts.extend(
                (!options.is_empty()).then_some(Spanned { span, value: ActionKind::Any(options) }),
            );
        }
        (!parts.is_empty()).then_some(parts)
    }
}

impl Cursor<'_> {
    /// What follows the word `statechart`.
    pub fn statechart(&mut self, body: &mut Body) -> Parsed<()> {
        let (name, mut chart) = (self.identifier()?, Chart::default());
        self.separated("&", |own| own.region(None, &mut chart))?;
        self.arcs(name, chart, "endstatechart", body)
    }

    /// What follows the word `table`.
    pub fn table(&mut self, body: &mut Body) -> Parsed<()> {
        let mut chart = Chart::default();
        self.region(None, &mut chart)?;
        self.arcs(chart.0[0].name.clone(), chart, "endtable", body)
    }

    fn region(&mut self, parent: Option<Place>, chart: &mut Chart) -> Parsed<()> {
        let own = chart.0.len();
        chart.0.push(Region {
            name: self.identifier()?,
            states: Vec::new(),
            parent,
            arcs: Vec::new(),
        });
        let mut states = 0..;
        chart.0[own].states = self.members(|cursor, _| {
            let place = states.next().map(|state| (own, state));
            if cursor.eat("{") {
                cursor
                    .separated("&", |cursor| cursor.nested(|cursor| cursor.region(place, chart)))?;
                cursor.expect("}")?;
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Reads up to `end`, and declares the regions, the arcs, and the chart as an action. That stutters where no arc applies.
    fn arcs(&mut self, name: Ident, mut chart: Chart, end: &str, body: &mut Body) -> Parsed<()> {
        for (at, Region { name, states, .. }) in chart.0.iter().enumerate() {
            body.variables.push(Declaration {
                name: name.clone(),
                sort: Sort::Enumerated(states.clone()),
                sharing: Sharing::Local,
                role: Role::State,
            });
            body.initial.push(chart.is_in((at, 0), "", name.span));
        }
        while !self.eat(end) {
            if !self.eat(";") {
                let name = self
                    .identifier()
                    .and_then(|name| self.expect(":").map(|()| name))
                    .map_err(|error| {
                        error.help(format!("write `name: From -> To;`, and `{end}` after the last"))
                    })?;
                let (region, predicate) = self.arc(&chart)?;
                chart.0[region]
                    .arcs
                    .push(Spanned { span: name.span, value: ActionKind::Named(name.clone()) });
                body.actions.push((
                    name,
                    Spanned { span: predicate.span, value: ActionKind::Predicate(predicate) },
                ));
            }
        }
        let span = self.previous().span;
        let regions = chart
            .action(None, span)
            .ok_or_else(|| Diagnostic::at(span, "expected an arc before this"))?;
        body.actions.push((name, Spanned { span, value: ActionKind::Together(regions) }));
        Ok(())
    }

    /// `From -> To, Too on P when Q`, and the region that it belongs to.
    fn arc(&mut self, chart: &Chart) -> Parsed<(usize, Formula)> {
        let (start, way) = (self.peek().span, |own: &mut Self| {
            Ok(chart.way_to(chart.find(&own.plain_name(&["."])?)?))
        });
        let source = way(self)?;
        self.expect("->")?;
        let targets = self.separated(",", way)?;
        let shared = |target: &Vec<Place>| {
            source
                .iter()
                .zip(target)
                .take_while(|(one, other)| one == other)
                .count()
                .min(target.len() - 1)
        };
        let region = source[targets.iter().map(shared).fold(source.len() - 1, usize::min)].0;
        let (span, entered) =
            (start.to(self.previous().span), chart.entered(region, &targets.concat()));
        if !targets.iter().all(|target| entered.contains(&target[target.len() - 1])) {
            return Err(Diagnostic::at(
                span,
                "this arc crosses between regions, or enters two states of one",
            ));
        }
        let mut parts = Vec::from_iter(source.iter().map(|&place| chart.is_in(place, "", span)));
        parts.extend(entered.into_iter().map(|place| chart.is_in(place, "'", span)));
        while self.eat_any(&["on", "when", "WHEN", "do"]) {
            parts.push(self.formula()?);
        }
        self.expect_item_end()?;
        Ok((region, self.since(start, FormulaKind::And(parts))))
    }

    /// SCR's `@T(c)` and `@F(c)`: that `c` turns true, or false, in this step.
    pub fn change(&mut self) -> Parsed<FormulaKind> {
        let start = self.bump().span;
        let turns_true = self.eat("T")
            || self.expect("F").map(|()| false).map_err(|_| self.expected("`T` or `F`"))?;
        let condition = self.formula_atom()?;
        let not = self.since(start, FormulaKind::Not(condition.clone().into()));
        let (before, after) = if turns_true { (not, condition) } else { (condition, not) };
        Ok(FormulaKind::And(vec![
            before,
            self.since(start, FormulaKind::Temporal(Temporal::Next, None, vec![after])),
        ]))
    }
}
