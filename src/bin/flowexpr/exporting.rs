//! `export`.

use flowexpr::{Diagnostic, Export, MonitorCode};

use crate::args::{self, Common, Target};
use crate::json::Automaton;
use crate::output::{Failure, Status, deliver};
use crate::specs::{self, Subject};

pub fn run(arguments: &args::Export, common: &Common) -> Result<Status, Failure> {
    let subject = specs::subject(&arguments.spec, common)?;
    let export = || match &subject {
        Subject::Flow(flow) => Export::new(flow, common.limits()),
        Subject::Properties(_) => Err(Diagnostic::new("this format is for flows")
            .help("a property goes to `c`, `rust`, `smv`, `blif-mv` or `esterel`")),
    };
    let text = match (arguments.to, &subject) {
        (Target::Mata, _) => export()?.to_mata()?,
        (Target::Att, _) => export()?.to_att()?,
        (Target::Json, _) => {
            serde_json::to_string(&Automaton::new(&export()?)).map_err(std::io::Error::from)? + "\n"
        }
        (Target::Expr, _) => export()?.to_expression()? + "\n",
        (Target::Flow, _) => export()?.to_spec()?,
        (Target::C, Subject::Properties(all)) => MonitorCode::new(all, common.limits())?.to_c(),
        (Target::Rust, Subject::Properties(all)) => {
            MonitorCode::new(all, common.limits())?.to_rust()
        }
        (Target::C, _) => subject.observer(common)?.to_c(),
        (Target::Rust, _) => subject.observer(common)?.to_rust(),
        (Target::Smv, _) => subject.observer(common)?.to_smv(),
        (Target::BlifMv, _) => subject.observer(common)?.to_blif_mv(),
        (Target::Esterel, _) => subject.observer(common)?.to_esterel(),
    };
    deliver(arguments.output.as_deref(), text.as_bytes())
}
