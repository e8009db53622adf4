//! An observer as a synchronous circuit, for model checkers. Its outputs are true in the very step
//! that makes them so.

use super::text::{Identifiers, remark};
use crate::base::joined;
use crate::render::observer::{Edge, Observer};

struct Names {
    module: String,
    events: Vec<String>,
    flags: Vec<String>,
}

impl Observer {
    fn names(&self) -> Names {
        let mut names = Identifiers::default();
        Names {
            module: names.fresh("observe", &self.name),
            events: self
                .events
                .iter()
                .map(|(event, _)| names.fresh("ev", event.as_str()))
                .collect(),
            flags: self.flags.iter().map(|flag| names.fresh("in", flag)).collect(),
        }
    }

    fn legend(&self, names: &Names, comment: &str) -> String {
        let texts = self
            .events
            .iter()
            .map(|(event, _)| event.as_str())
            .chain(self.flags.iter().map(String::as_str));
        let lines = names
            .events
            .iter()
            .chain(&names.flags)
            .zip(texts)
            .map(|(name, text)| format!("{comment} {name} is {}\n", remark(text)));
        format!(
            "{comment} The observer of {}, from flowexpr.\n{}",
            remark(&self.name),
            joined(lines, "")
        )
    }

    /// Each output, with the states after a step in which it is true.
    fn outputs(&self) -> Vec<(&'static str, Vec<usize>)> {
        let finished = self.finished.as_ref().map(|states| ("finished", states.iter().collect()));
        [("violated", Vec::from_iter(self.violated))].into_iter().chain(finished).collect()
    }

    /// A module for NuSMV, and a `main` that gives it free inputs and claims that it is never violated.
    pub fn to_smv(&self) -> String {
        let names = self.names();
        let event = (!self.events.is_empty()).then_some("event".to_owned());
        let inputs = joined(event.iter().chain(&names.flags), ", ");
        let call = if inputs.is_empty() {
            names.module.clone()
        } else {
            format!("{}({inputs})", names.module)
        };
        let mut text = self.legend(&names, "--");
        text += &format!(
            "\nMODULE {call}\nVAR\n  state : 0..{};\nDEFINE\n  target := case\n",
            self.state_count().max(2) - 1
        );
        for from in 0..self.state_count() {
            for Edge { classes, flags, to } in self.edges(from) {
                let events = classes.map(|classes| {
                    let (listed, is_complement) = self.events_in(&classes);
                    let listed = joined(listed.into_iter().map(|at| &names.events[at]), ", ");
                    format!("{}(event in {{{listed}}})", if is_complement { "!" } else { "" })
                });
                let flags = flags.into_iter().map(|(flag, is_set)| {
                    format!("{}{}", if is_set { "" } else { "!" }, names.flags[flag])
                });
                text += &format!(
                    "    {} : {to};\n",
                    joined(
                        [format!("state = {from}")].into_iter().chain(events).chain(flags),
                        " & "
                    )
                );
            }
        }
        text += "    TRUE : state;\n  esac;\n";
        for (output, states) in self.outputs() {
            let value = if states.is_empty() {
                "FALSE".into()
            } else {
                format!("target in {{{}}}", joined(states, ", "))
            };
            text += &format!("  {output} := {value};\n");
        }
        text += "ASSIGN\n  init(state) := 0;\n  next(state) := target;\n\nMODULE main\nVAR\n";
        text.extend(
            event.map(|event| format!("  {event} : {{other, {}}};\n", names.events.join(", "))),
        );
        text.extend(names.flags.iter().map(|flag| format!("  {flag} : boolean;\n")));
        text + &format!("  observer : {call};\nINVARSPEC !observer.violated\n")
    }

    /// BLIF-MV, for VIS and ABC. Only `violated` is an output, since a checker takes each for a property.
    pub fn to_blif_mv(&self) -> String {
        let (names, states) = (self.names(), self.state_count().max(2));
        let event = (!self.events.is_empty()).then_some("event".to_owned());
        let inputs = joined(event.iter().chain(&names.flags), " ");
        let mut text = self.legend(&names, "#") + &format!(".model {}\n", names.module);
        text.extend((!inputs.is_empty()).then(|| format!(".inputs {inputs}\n")));
        text += ".outputs violated\n";
        text.extend(event.iter().map(|event| {
            format!(".mv {event} {} other {}\n", 1 + names.events.len(), names.events.join(" "))
        }));
        text += &format!(
            ".mv state {states}\n.mv target {states}\n.latch target state\n.reset state\n0\n"
        );
        text += &format!(".table state {inputs} -> target\n.default 0\n");
        for from in 0..self.state_count() {
            for Edge { classes, flags, to } in
                self.edges(from).into_iter().filter(|edge| edge.to > 0)
            {
                let value = |flag| {
                    flags
                        .iter()
                        .find(|own| own.0 == flag)
                        .map_or(" -", |own| if own.1 { " 1" } else { " 0" })
                };
                let values: String = (0..self.flags.len()).map(value).collect();
                let events: Vec<String> = match &classes {
                    None => vec![if event.is_some() { " -" } else { "" }.into()],
                    Some(classes) => {
                        let all = self
                            .events
                            .iter()
                            .map(|own| own.1)
                            .zip(names.events.iter().map(String::as_str));
                        all.chain([(0, "other")])
                            .filter(|own| classes.contains(&own.0))
                            .map(|own| format!(" {}", own.1))
                            .collect()
                    }
                };
                text.extend(events.iter().map(|event| format!("{from}{event}{values} {to}\n")));
            }
        }
        text += ".table target -> violated\n.default 0\n";
        text + &self.violated.map_or("0 0\n".into(), |state| format!("{state} 1\n")) + ".end\n"
    }

    /// An Esterel v5 module, with a pure signal for each event and each flag.
    pub fn to_esterel(&self) -> String {
        let (names, outputs) = (self.names(), self.outputs());
        let mut text = self.legend(&names, "%") + &format!("module {}:\n", names.module);
        text.extend(
            names.events.iter().chain(&names.flags).map(|input| format!("input {input};\n")),
        );
        text.extend(
            (names.events.len() > 1).then(|| format!("relation {};\n", names.events.join(" # "))),
        );
        text.extend(outputs.iter().map(|(output, _)| format!("output {output};\n")));
        text += "\nvar state := 0 : integer in\n  loop\n";
        for from in 0..self.state_count() {
            text += &format!(
                "    {} state = {from} then\n      present\n",
                if from == 0 { "if" } else { "elsif" }
            );
            for Edge { classes, flags, to } in self.edges(from) {
                let events = classes.map(|classes| {
                    let (listed, is_complement) = self.events_in(&classes);
                    let listed = joined(listed.into_iter().map(|at| &names.events[at]), " or ");
                    format!("{}({listed})", if is_complement { "not " } else { "" })
                });
                let flags = flags.into_iter().map(|(flag, is_set)| {
                    format!("{}{}", if is_set { "" } else { "not " }, names.flags[flag])
                });
                let guard = Some(joined(events.into_iter().chain(flags), " and "))
                    .filter(|guard| !guard.is_empty());
                let emits = outputs
                    .iter()
                    .filter(|(_, states)| states.contains(&to))
                    .map(|(output, _)| format!("; emit {output}"));
                text += &format!(
                    "        case [{}] do state := {to}{}\n",
                    guard.unwrap_or("tick".into()),
                    joined(emits, "")
                );
            }
            text += "      end present\n";
        }
        text + "    end if;\n    pause\n  end loop\nend var\nend module\n"
    }
}
