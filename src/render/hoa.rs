//! The Büchi automaton of an LTL formula, in the Hanoi Omega-Automata format.

use std::sync::Arc;

use crate::base::{Budget, Diagnostic, Limits, OrderedMap, Source, joined};
use crate::import::read_ltl;
use crate::logic::{Input, Translation};

/// A small Büchi automaton, whose final states a word must visit again and again.
///
/// ```
/// let buchi = flowexpr::Buchi::from_ltl("G(req -> F ack)", Default::default())?;
/// assert_eq!(buchi.state_count(), 2);
/// assert!(buchi.to_hoa().starts_with("HOA: v1"));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct Buchi {
    name: String,
    propositions: Vec<String>,
    /// Whether each is final, and its edges, each a label and a target.
    states: Vec<(bool, Vec<(String, u32)>)>,
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

impl Buchi {
    /// Translates a formula in the syntax of Spot.
    ///
    /// # Errors
    ///
    /// If it does not parse, or a limit is reached.
    pub fn from_ltl(formula: &str, limits: Limits) -> Result<Self, Diagnostic> {
        let (source, mut budget) =
            (Arc::new(Source::new("<formula>", formula)), Budget::new(limits));
        let parsed = read_ltl(&source.text).map_err(|error| error.within(&source))?;
        let Translation { propositions, mut predicates, buchi } =
            Translation::new(&parsed, &mut budget)?;
        let mut labels =
            OrderedMap::from_iter(buchi.all_edges().map(|edge| (edge.1, String::new())));
        for (&predicate, label) in &mut labels {
            let literal = |&(number, value): &(usize, bool)| {
                format!("{}{number}", if value { "" } else { "!" })
            };
            let cubes = predicates.cubes(predicate, &mut budget)?;
            *label = joined(
                cubes.iter().map(|cube| {
                    if cube.is_empty() { "t".into() } else { joined(cube.iter().map(literal), "&") }
                }),
                " | ",
            );
        }
        let edges = |state| {
            buchi.edges_of(state).iter().map(|(label, to)| (labels[label].clone(), *to)).collect()
        };
        let name = |input: &Input| match input {
            Input::Events(names) => joined(names.listed().iter().map(|name| name.as_str()), ""),
            Input::Test(_) => String::new(),
        };
        Ok(Self {
            name: formula.trim().into(),
            propositions: propositions.iter().map(name).collect(),
            states: buchi.states().map(|state| (buchi.is_final(state), edges(state))).collect(),
        })
    }

    /// How many states it has. The first is the start.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Version 1 of HOA.
    pub fn to_hoa(&self) -> String {
        let propositions =
            joined(self.propositions.iter().map(|name| format!(" {}", quoted(name))), "");
        let mut text = format!(
            "HOA: v1\nname: {}\nStates: {}\nStart: 0\n",
            quoted(&self.name),
            self.state_count()
        );
        text += &format!(
            "AP: {}{propositions}\nacc-name: Buchi\nAcceptance: 1 Inf(0)\n",
            self.propositions.len()
        );
        text += "properties: trans-labels explicit-labels state-acc\n--BODY--\n";
        for (state, (is_final, edges)) in self.states.iter().enumerate() {
            text += &format!("State: {state}{}\n", if *is_final { " {0}" } else { "" });
            text.extend(edges.iter().map(|(label, to)| format!("[{label}] {to}\n")));
        }
        text + "--END--\n"
    }
}
