//! Counts as intervals: a search whose states are shapes with zones of counter values.
//!
//! Where an event loops on a state and only adds one to its running counters, all the rounds that
//! the guards allow are taken at once. So a timeout of a million ticks costs what one of ten does.
//! Every zone is exact, and a path through zones yields a witness with its repeats folded.
//!
//! One side is a single shape, and the other the set of shapes that it could be in.

use std::collections::VecDeque;
use std::ops::RangeBounds;

use super::control::Control;
use crate::automaton::{Label, On};
use crate::base::{Limit, Map, Word};
use crate::counter::{Edge, Guard, Update, Zone};
use crate::flow::{Effort, Flow, Opening, Stepper, Term, View};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::question::{Ending, Question};

/// More counters than this mean an ambiguous count, which zones do not suit.
const MOST_COUNTERS: usize = 12;

pub(in crate::prove) fn words(question: &Question, effort: &mut Effort) -> Attempt {
    if !question.left.facts().has_large_count && !question.right.facts().has_large_count {
        return Ok(Finding::NoUse);
    }
    let (left, right) = question.as_inclusion();
    run(&[&left, &right], View::Words, Goal::Escape, effort)
}

pub(in crate::prove) fn runs(flow: &Flow, ending: Ending, effort: &mut Effort) -> Attempt {
    if !flow.facts().has_large_count || ending != Ending::Stuck {
        return Ok(Finding::NoUse);
    }
    run(&[flow], View::Steps, Goal::Deadlock, effort)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// The single shape finishes, and none of the set does.
    Escape,
    /// There is only the set, which follows every step, and none of it can move or finish.
    Deadlock,
}

fn run(flows: &[&Flow], view: View, goal: Goal, effort: &mut Effort) -> Attempt {
    effort.with_stepper(flows, &[], |effort, stepper| {
        // A minimised automaton would have its counts unrolled.
        stepper.eagerness = 0;
        let starts = stepper.lower(flows, view)?;
        let mut search = ZoneSearch {
            stepper,
            goal,
            visits: Vec::new(),
            kept: Map::default(),
            pending: VecDeque::new(),
        };
        let finding = search.run(&starts);
        effort.explored += search.visits.len();
        finding
    })
}

/// A step that all the values within `guard` take alike.
#[derive(Clone)]
struct Step {
    label: Label,
    guard: Guard,
    update: Update,
}

struct Visit {
    control: Control,
    zone: Zone,
    /// The visit before, the step from it, and whether that was taken any number of times.
    arrival: Option<(usize, Step, bool)>,
}

struct ZoneSearch<'a> {
    stepper: &'a mut Stepper,
    goal: Goal,
    visits: Vec<Visit>,
    /// For each control, the visits whose zones no later one includes.
    kept: Map<Control, Vec<usize>>,
    pending: VecDeque<usize>,
}

impl ZoneSearch<'_> {
    fn run(&mut self, starts: &[Term]) -> Attempt {
        let starts = starts
            .iter()
            .map(|&start| self.stepper.split(start, Opening::All))
            .collect::<Result<Vec<_>, _>>()?;
        let (control, update) = self.joined(starts);
        self.visit(control, Zone::empty_tuple().updated(&update), None)?;
        while let Some(from) = self.pending.pop_front() {
            let Visit { control, zone, .. } = &self.visits[from];
            let (control, zone) = (control.clone(), zone.clone());
            if !self.kept[&control].contains(&from) {
                continue;
            }
            let set_start = usize::from(self.goal == Goal::Escape);
            let silent = self.edges(&control, set_start.., On::Silent)?;
            if control.counters() > MOST_COUNTERS
                || (self.goal == Goal::Escape && !silent.is_empty())
            {
                return Ok(Finding::NoUse);
            }
            if let Some(word) = self.witness_at(from, &control, &zone)? {
                return Ok(Finding::of_word(word));
            }
            self.expand(from, &control, &zone)?;
        }
        Ok(Finding::Holds)
    }

    fn edges(
        &mut self,
        control: &Control,
        shapes: impl RangeBounds<usize>,
        on: On,
    ) -> Result<Vec<Edge<Term>>, Limit> {
        control.edges(self.stepper, shapes, on, Opening::All)
    }

    /// For [`Goal::Escape`], the single shape comes first.
    fn joined(&self, images: Vec<(Term, Update)>) -> (Control, Update) {
        Control::joined(self.stepper, images, usize::from(self.goal == Goal::Escape))
    }

    fn expand(&mut self, from: usize, control: &Control, zone: &Zone) -> Result<(), Limit> {
        if self.goal == Goal::Deadlock {
            let mut edges = self.edges(control, .., On::Any)?;
            edges.sort_by_key(|edge| edge.label);
            return edges
                .chunk_by(|a, b| a.label == b.label)
                .try_for_each(|same| self.follow(from, zone, None, same));
        }
        for edge in self.edges(control, ..1, On::Any)? {
            let answers = match edge.label {
                Label::Event(letter) => self.edges(control, 1.., On::Event(letter))?,
                Label::Silent(_) => control.unmoved(edge.label).skip(1).collect(),
            };
            self.follow(from, zone, Some(&edge), &answers)?;
        }
        Ok(())
    }

    /// Visits where an edge of the single shape leads, with all the set's edges that are open.
    fn follow(
        &mut self,
        from: usize,
        zone: &Zone,
        single: Option<&Edge<Term>>,
        set: &[Edge<Term>],
    ) -> Result<(), Limit> {
        let guards: Vec<&Guard> = set.iter().map(|edge| &edge.guard).collect();
        for (guard, part) in
            cases(zone, single.map(|edge| edge.guard.clone()).unwrap_or_default(), &guards)
        {
            let point = part.least_point();
            let taken: Vec<&Edge<Term>> = single
                .into_iter()
                .chain(set.iter().filter(|edge| edge.guard.holds(&point)))
                .collect();
            let Some(label) = taken.first().map(|edge| edge.label) else { continue };
            let (control, update) =
                self.joined(taken.iter().map(|edge| (edge.target, edge.update.clone())).collect());
            let looped = (control == self.visits[from].control)
                .then(|| part.after_any_rounds(&update)?.within(&guard))
                .flatten();
            let next = looped.as_ref().unwrap_or(&part).updated(&update);
            self.visit(
                control,
                next,
                Some((from, Step { label, guard, update }, looped.is_some())),
            )?;
        }
        Ok(())
    }

    fn visit(
        &mut self,
        control: Control,
        zone: Zone,
        arrival: Option<(usize, Step, bool)>,
    ) -> Result<(), Limit> {
        let kept = self.kept.entry(control.clone()).or_default();
        self.stepper.outside_memory = self.visits.len() * (400 + zone.memory());
        self.stepper.spend(10 + kept.len() / 8)?;
        if !kept.iter().any(|&earlier| self.visits[earlier].zone.includes(&zone)) {
            kept.retain(|&earlier| !zone.includes(&self.visits[earlier].zone));
            kept.push(self.visits.len());
            self.pending.push_back(self.visits.len());
            self.visits.push(Visit { control, zone, arrival });
        }
        Ok(())
    }

    fn witness_at(
        &mut self,
        visit: usize,
        control: &Control,
        zone: &Zone,
    ) -> Result<Option<Word>, Limit> {
        let mut finishes = control.finishes(self.stepper)?;
        if self.goal == Goal::Escape && control.0.len() == 1 {
            // The set is out, so any way to finish will do, and the structure may know one.
            let point = zone.least_point();
            let term = self.stepper.fill(control.0[0].0, &point)?;
            if let Some(mut word) =
                self.stepper.surely_has_word(term).then(|| self.word_to(visit, point)).flatten()
            {
                return self.stepper.complete(term, &mut word).map(|()| Some(word));
            }
        }
        let needed =
            if self.goal == Goal::Escape { finishes.remove(0) } else { Some(Guard::default()) };
        let mut excuses: Vec<Guard> = finishes.into_iter().flatten().collect();
        if self.goal == Goal::Deadlock {
            excuses.extend(self.edges(control, .., On::Any)?.into_iter().map(|edge| edge.guard));
        }
        let cases = needed
            .map(|needed| cases(zone, needed, &excuses.iter().collect::<Vec<_>>()))
            .unwrap_or_default();
        let bad = cases
            .into_iter()
            .map(|(_, part)| part.least_point())
            .find(|point| !excuses.iter().any(|guard| guard.holds(point)));
        bad.map(|point| self.word_to(visit, point).ok_or(Limit::Replay)).transpose()
    }

    /// Walks back from a point of a visit's zone, choosing a point in each zone before it.
    fn word_to(&self, mut visit: usize, mut point: Vec<u64>) -> Option<Word> {
        let mut blocks = Vec::new();
        while let Some((earlier, Step { label, guard, update }, is_looped)) =
            &self.visits[visit].arrival
        {
            let part = self.visits[*earlier].zone.within(guard)?;
            let source = if *is_looped {
                part.after_any_rounds(update)?.within(guard)?
            } else {
                part.clone()
            };
            let before = source.leading_to(update, &point)?.least_point();
            let (more_rounds, before) =
                if *is_looped { part.before_rounds(update, &before) } else { (0, before) };
            blocks.extend(
                label
                    .letter()
                    .map(|letter| (self.stepper.alphabet.example(letter), more_rounds + 1)),
            );
            (visit, point) = (*earlier, before);
        }
        let mut word = Word::default();
        blocks.into_iter().rev().for_each(|(event, times)| word.push(&[event], times));
        Some(word)
    }
}

/// Cuts the part of `zone` within `base` into pieces on which each of `guards` is all true or all
/// false. Each piece comes with the widest guard that makes it so.
fn cases(zone: &Zone, base: Guard, guards: &[&Guard]) -> Vec<(Guard, Zone)> {
    let mut cases: Vec<(Guard, Zone)> =
        zone.within(&base).map(|part| (base, part)).into_iter().collect();
    for &test in guards.iter().flat_map(|guard| guard.tests()) {
        let cut = |(guard, part): (Guard, Zone)| {
            test.failures().chain([test]).filter_map(move |side| {
                let mut narrowed = guard.clone();
                narrowed.require(side);
                Some((narrowed, part.clone().passing(side)?))
            })
        };
        cases = cases.into_iter().flat_map(cut).collect();
    }
    cases
}
