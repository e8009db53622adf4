//! From a SPEC argument to a flow.

use std::path::Path;

use flowexpr::{Diagnostic, Flow, Loader, Spec};

use crate::args::Common;
use crate::output::complain;

pub fn loader(common: &Common) -> Loader {
    let loader = Loader::new().characters(common.chars);
    common.definitions.iter().fold(loader, |loader, (name, value)| loader.define(name, *value))
}

pub fn load(loader: &mut Loader, path: &Path) -> Result<Spec, Diagnostic> {
    let spec = loader.load(path)?;
    for warning in spec.warnings() {
        complain(warning);
    }
    Ok(spec)
}

/// The flow of each argument. A file that several name is read once.
pub fn flows<const N: usize>(
    arguments: [&str; N],
    common: &Common,
) -> Result<[Flow; N], Diagnostic> {
    let mut loader = loader(common);
    let mut last: Option<(&str, Spec)> = None;
    let mut flows = std::array::from_fn(|_| Flow::nothing());
    for (argument, flow) in arguments.into_iter().zip(&mut flows) {
        let Some((path, name)) = file_and_name(argument) else {
            *flow = inline(&mut loader, argument)?;
            continue;
        };
        let spec = match last.take() {
            Some((same, spec)) if same == path => spec,
            _ => load(&mut loader, Path::new(path))?,
        };
        *flow = name.map_or_else(|| spec.main(), |name| spec.flow(name))?;
        last = Some((path, spec));
    }
    loader.check_definitions()?;
    Ok(flows)
}

fn inline(loader: &mut Loader, argument: &str) -> Result<Flow, Diagnostic> {
    // `spec.txt` reads as an event, which is never what someone with such a file means.
    if Path::new(argument).extension().is_some() && Path::new(argument).is_file() {
        return Err(Diagnostic::new(format!(
            "`{argument}` is a file, and a spec's name must end in `.flow`"
        ))
        .help(format!(
            "the spec comes before the traces; for an event of this name, write `({argument})`"
        )));
    }
    loader.expression(argument)
}

fn file_and_name(argument: &str) -> Option<(&str, Option<&str>)> {
    let is_file = |path: &str| {
        let path = path.to_ascii_lowercase();
        [".flow", ".mata", ".dot", ".ptml"].iter().any(|ending| path.ends_with(ending))
    };
    match argument.rsplit_once(':') {
        Some((path, name)) if is_file(path) => Some((path, Some(name))),
        _ => is_file(argument).then_some((argument, None)),
    }
}
