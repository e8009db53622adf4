//! `export`.

use flowexpr::Export;

use crate::args::{self, Common, Target};
use crate::json::{self, Automaton};
use crate::output::{Failure, Status, deliver};
use crate::specs;

pub fn run(arguments: &args::Export, common: &Common) -> Result<Status, Failure> {
    let [flow] = specs::flows([&arguments.spec], common)?;
    let export = Export::new(&flow, common.limits())?;
    let mut bytes = Vec::new();
    match arguments.to {
        Target::Mata => bytes = export.to_mata()?.into(),
        Target::Att => bytes = export.to_att()?.into(),
        Target::Json => json::print(&mut bytes, &Automaton::new(&export))?,
        Target::Expr => bytes = format!("{}\n", export.to_expression()?).into(),
        Target::Flow => bytes = export.to_spec()?.into(),
    }
    deliver(arguments.output.as_deref(), &bytes)
}
