//! The specs of a model.
//!
//! A formula about one path at a time is searched for a counterexample on the fly. Where that does not
//! end, the counter prover takes turns with it. Any other formula needs all the states: see `branching`.

mod branching;
mod paths;
mod symbolic;

use super::decision::{Decision, Fault, Method, Verdict};
use super::portfolio::Prover;
use crate::action::{Model, Predicate, States, predicate_of};
use crate::automaton::{Endless, Exploration, Product};
use crate::base::Limit;
use crate::logic::{Breaking, Formula, Part, read_bits};
use paths::Path;

const FIRST_ROUND: u64 = 16_000;
const GROWTH: u64 = 6;
/// Unless a timeout was asked for, what may have no end is given up after this many rounds.
const ROUNDS: u32 = 5;

/// A formula with each largest part that is about one state as a numbered proposition.
pub(super) struct Question<'a> {
    pub model: &'a Model,
    pub formula: Formula,
    pub propositions: Vec<Predicate>,
}

impl<'a> Question<'a> {
    pub fn new(model: &'a Model, formula: &Formula) -> Result<Self, Limit> {
        let (formula, atoms) = formula.abstracted(&|own| {
            !own.has(|part| !matches!(part, Part::Constraint(_) | Part::Named(..)))
        })?;
        let propositions = atoms.iter().map(|atom| {
            predicate_of(atom, false, &mut |slot, _| Some(slot)).ok_or(Limit::Observer)
        });
        Ok(Self { model, formula, propositions: propositions.collect::<Result<_, _>>()? })
    }
}

impl Prover {
    pub fn models(&self, model: &Model, formula: &Formula) -> Decision {
        let decided = match formula.linear() {
            Some(linear) => {
                Question::new(model, &linear).map(|question| self.on_all_paths(&question))
            }
            None => self.on_some_path(model, formula).map_or_else(
                || Question::new(model, formula).and_then(|question| self.by_labelling(&question)),
                Ok,
            ),
        };
        decided.unwrap_or_else(|limit| Decision::bare(Verdict::Unknown(limit)))
    }

    /// Where the opposite is about all paths, as with `EF p`, a decision on that may settle it with no end of states.
    fn on_some_path(&self, model: &Model, formula: &Formula) -> Option<Decision> {
        let opposite = formula
            .clone()
            .negated()
            .linear()
            .filter(|_| formula.is_about_a_state() && model.has_integers())?;
        let (question, mut states) = (
            Question::new(model, &opposite).ok()?,
            States::new(model, &[], Some(2), self.budget(None)),
        );
        let mut firsts = Vec::new();
        states.edges(&0, &mut firsts).ok()?;
        let decision = self.on_all_paths(&question);
        match decision.verdict {
            Verdict::Fails if firsts.len() == 1 && !states.is_partial => {
                Some(Decision { verdict: Verdict::Holds, witness: None, ..decision })
            }
            Verdict::Holds => {
                let first =
                    Path::new(vec![states.values[firsts.first()?.1 as usize].clone()], Vec::new());
                let witness =
                    question.replayed(first, Fault::FalseOfState, &mut states.budget).ok();
                Some(Decision { verdict: Verdict::Fails, witness: Some(witness?), ..decision })
            }
            _ => None,
        }
    }

    fn on_all_paths(&self, question: &Question) -> Decision {
        let has_integers = question.model.has_integers();
        let (mut most_rounds, mut explored) = (has_integers.then_some(0), 0);
        for round in 0.. {
            let work = FIRST_ROUND.saturating_mul(GROWTH.saturating_pow(round));
            // After the prover's last turn, the search has the rest of the time, in case the states do end.
            let is_last =
                !has_integers || (round >= ROUNDS && !self.is_patient) || work == u64::MAX;
            let (decision, is_partial) =
                self.search(question, 4 << (3 * round.min(6)), (!is_last).then_some(work));
            explored = decision.explored.max(explored);
            let may_go_on = matches!(
                decision.verdict,
                Verdict::Unknown(Limit::Unbounded | Limit::Overflow | Limit::Memory(_))
            );
            let proved = (may_go_on && !is_last)
                .then(|| self.by_arithmetic(question, &mut most_rounds, 6 * work))
                .flatten();
            match proved {
                Some(proved) => return Decision { explored, ..proved },
                None if !may_go_on
                    || is_last
                    || (is_partial && round + 1 >= ROUNDS && !self.is_patient) =>
                {
                    return Decision { explored, ..decision };
                }
                None => {}
            }
        }
        Decision::bare(Verdict::Unknown(Limit::Unbounded))
    }

    /// Also whether some step had more choices than `breadth`.
    fn search(&self, question: &Question, breadth: usize, work: Option<u64>) -> (Decision, bool) {
        let (mut states, mut exploration) = (
            States::new(question.model, &question.propositions, Some(breadth), self.budget(work)),
            Exploration::default(),
        );
        let mut search = || {
            let breaking = Breaking::new(&question.formula, read_bits, &mut states.budget)?;
            match exploration.accepted(&mut Product::new(&mut states, breaking))? {
                None if states.is_partial => Err(Limit::Unbounded),
                None => Ok(None),
                Some(lasso) => {
                    let path = Path::of(&lasso, |state| {
                        states.values[exploration.states[state as usize].0 as usize].clone()
                    });
                    question.refuted_by(path, &mut self.budget(None)).map(Some)
                }
            }
        };
        (Decision::of_search(search(), Method::Cycles, exploration.states.len()), states.is_partial)
    }
}
