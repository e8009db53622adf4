//! A model with its integers left open, before the counter prover.

use super::Question;
use super::paths::Path;
use crate::action::Symbolic;
use crate::arith::{Location, Outcome, Proof, avoids_goal};
use crate::automaton::Follower;
use crate::base::{Limit, OrderedMap};
use crate::logic::{Breaking, read_bits};
use crate::prove::decision::{Decision, Method};
use crate::prove::portfolio::Prover;

/// The most times that a path may seem to go round a fair cycle, and still be shown not to.
const MOST_ROUNDS: u32 = 256;
const MOST_STATEMENTS: usize = 40;

impl Prover {
    /// `most_rounds` rises when it is too low for a proof, and is `None` once there is no hope of one.
    pub(super) fn by_arithmetic(
        &self,
        question: &Question,
        most_rounds: &mut Option<u32>,
        work: u64,
    ) -> Option<Decision> {
        let mut budget = self.budget(Some(work));
        while let Some(rounds) = *most_rounds {
            let breaking = Breaking::new(&question.formula, read_bits, &mut budget).ok()?;
            let mut system =
                Symbolic::new(question.model, &question.propositions, breaking, rounds, budget);
            let decided = avoids_goal(&mut system).and_then(|outcome| match outcome {
                Outcome::Proved(proof) => Ok(Some(Decision {
                    reasons: reasons(&system, &proof)?,
                    ..Decision::of_search(Ok(None), Method::Counters, 0)
                })),
                Outcome::Run(run) => {
                    let path = system.states_of(&run)?.map(|stem| Path {
                        stem,
                        cycle: Vec::new(),
                        is_shortest: false,
                    });
                    let witness = path
                        .map(|path| question.refuted_by(path, &mut self.budget(None)))
                        .transpose()?;
                    Ok(witness
                        .map(|witness| Decision::of_search(Ok(Some(witness)), Method::Counters, 0)))
                }
            });
            match decided {
                Ok(None) => *most_rounds = Some(2 * rounds + 2).filter(|&more| more <= MOST_ROUNDS),
                Ok(decision) => return decision,
                Err(Limit::Unbounded) => return None,
                Err(_) => *most_rounds = None,
            }
            budget = system.budget;
        }
        None
    }
}

/// The invariant from the first step on, a statement to a line. Those that hold most widely come first.
fn reasons(system: &Symbolic<impl Follower>, proof: &Proof) -> Result<Vec<String>, Limit> {
    let (names, mut places) =
        (system.integer_names(), OrderedMap::<String, Vec<Location>>::default());
    let regions = Vec::from_iter(
        system.locations().into_iter().filter_map(|at| Some((at, proof.invariant.at(at)?))),
    );
    for &(location, region) in &regions {
        region
            .statements(&names)?
            .into_iter()
            .for_each(|statement| places.entry(statement).or_default().push(location));
    }
    places.sort_by_key(|_, locations| std::cmp::Reverse(locations.len()));
    let all = Vec::from_iter(regions.iter().map(|region| region.0));
    let line = |(statement, locations): (String, Vec<Location>)| match locations.len() == all.len()
    {
        true => statement,
        false => format!("{statement}, {}", system.describe(&locations, &all)),
    };
    Ok(places.into_iter().take(MOST_STATEMENTS).map(line).collect())
}
