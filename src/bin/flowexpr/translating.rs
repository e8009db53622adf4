//! `ltl`.

use std::io::Write;

use flowexpr::{Buchi, Diagnostic, Input};

use crate::args::{Common, Ltl};
use crate::output::{Failure, Status, complain, stdout};

pub fn run(arguments: &Ltl, common: &Common) -> Result<Status, Failure> {
    let text = match &arguments.file {
        Some(path) if path == "-" => Input::stdin().read_to_string()?,
        Some(path) => Input::open(path)?.read_to_string()?,
        None => String::new(),
    };
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let (mut out, mut status, limits) = (stdout(true), Status::Passed, common.limits());
    let formulas = Vec::from_iter(arguments.formulas.iter().map(String::as_str).chain(lines));
    if formulas.is_empty() {
        return Err(
            Diagnostic::new("there is nothing to translate: the file has no formula").into()
        );
    }
    for formula in formulas {
        match Buchi::from_ltl(formula, limits) {
            Ok(buchi) => out.write_all(buchi.to_hoa().as_bytes())?,
            Err(error) => status = status.max(complain(&error)),
        }
    }
    out.flush()?;
    Ok(status)
}
