//! `measure`.

use flowexpr::{Diagnostic, Lengths};
use serde_json::json;

use crate::args::{Common, Measure};
use crate::output::{Failure, Status, deliver};
use crate::specs;

pub fn run(arguments: &Measure, common: &Common) -> Result<Status, Failure> {
    let (spec, name) = specs::spec_and_name(&arguments.spec, common)?;
    let lengths = spec
        .measure(name, &arguments.formula)?
        .lengths(common.limits())
        .map_err(Diagnostic::from)?;
    let text = match lengths {
        _ if common.json => {
            let (shortest, longest) =
                (lengths.map(|own| own.shortest), lengths.and_then(|own| own.longest));
            json!({"shortest": shortest, "longest": longest}).to_string()
        }
        None => "no stretch meets the formula".into(),
        Some(Lengths { shortest, longest: Some(longest), .. }) => {
            format!("slen is from {shortest} to {longest}")
        }
        Some(Lengths { shortest, .. }) => format!("slen is {shortest} or more, with no bound"),
    };
    deliver(None, (text + "\n").as_bytes())?;
    Ok(if lengths.is_some() { Status::Passed } else { Status::Failed })
}
