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

/// The flow of each argument.
pub fn flows<const N: usize>(
    arguments: [&str; N],
    common: &Common,
) -> Result<[Flow; N], Diagnostic> {
    let mut loader = loader(common);
    let flows = loader.together(|loader| {
        let mut last = None;
        let mut flows = std::array::from_fn(|_| Flow::nothing());
        for (argument, flow) in arguments.into_iter().zip(&mut flows) {
            *flow = flow_of(loader, argument, &mut last)?;
        }
        Ok(flows)
    })?;
    loader.check_definitions()?;
    Ok(flows)
}

/// The flow of an argument, and the spec that it is from if that is a file.
pub fn flow_and_spec(argument: &str, common: &Common) -> Result<(Flow, Option<Spec>), Diagnostic> {
    let (mut loader, mut last) = (loader(common), None);
    let flow = flow_of(&mut loader, argument, &mut last)?;
    loader.check_definitions()?;
    Ok((flow, last.map(|(_, spec)| spec)))
}

/// `last` keeps the spec that was read last, for the next argument to name a flow of.
fn flow_of<'a>(
    loader: &mut Loader,
    argument: &'a str,
    last: &mut Option<(&'a str, Spec)>,
) -> Result<Flow, Diagnostic> {
    let ends_in = |path: &str, endings: &[&str]| {
        endings.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending))
    };
    let (path, name) = match argument.rsplit_once(':') {
        Some((path, name)) if ends_in(path, &[".flow"]) => (path, Some(name)),
        _ if ends_in(argument, &[".flow"]) => (argument, None),
        _ if ends_in(argument, &[".mata", ".dot", ".gv", ".ptml", ".tree"]) => {
            return loader.automaton(argument);
        }
        _ => return inline(loader, argument),
    };
    let spec = match last.take() {
        Some((same, spec)) if same == path => spec,
        _ => load(loader, Path::new(path))?,
    };
    let (_, spec) = last.insert((path, spec));
    name.map_or_else(|| spec.main(), |name| spec.flow(name))
}

fn inline(loader: &mut Loader, argument: &str) -> Result<Flow, Diagnostic> {
    // `spec.txt` reads as an event, which is never what someone with such a file means.
    if Path::new(argument).extension().is_some() && Path::new(argument).is_file() {
        let help = format!(
            "the spec comes before the traces; for an event of this name, write `({argument})`"
        );
        return loader.automaton(argument).map_err(|error| error.help(help));
    }
    match argument.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(pattern) => loader.regex(pattern),
        None => loader.expression(argument),
    }
}
