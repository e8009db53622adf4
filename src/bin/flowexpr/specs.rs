//! From a SPEC argument to a flow.

use std::path::Path;

use flowexpr::{Diagnostic, Flow, Loader, Observer, Property, Spec};

use crate::args::Common;
use crate::output::complain;

pub fn loader(common: &Common) -> Loader {
    let loader = Loader::new().characters(common.chars).limits(common.limits());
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

/// The spec of `FILE` or `FILE:NAME` with that name, or one that only defines an expression.
pub fn spec_and_name<'a>(
    argument: &'a str,
    common: &Common,
) -> Result<(Spec, Option<&'a str>), Diagnostic> {
    let mut loader = loader(common);
    let named = match split_name(argument) {
        Some((path, name)) => (load(&mut loader, Path::new(path))?, name),
        None if Path::new(argument).is_file() => {
            (loader.parse(&format!("main = import {argument:?}"))?, None)
        }
        None => (
            loader
                .expression(argument)
                .and_then(|_| loader.parse(&format!("main = {argument}")))?,
            None,
        ),
    };
    loader.check_definitions().map(|()| named)
}

pub enum Subject {
    Flow(Flow),
    Properties(Vec<Property>),
}

/// The flow of an argument or, where it names none, its properties.
pub fn subject(argument: &str, common: &Common) -> Result<Subject, Diagnostic> {
    let (mut loader, mut last) = (loader(common), None);
    let flow = flow_of(&mut loader, argument, &mut last);
    let name = split_name(argument).and_then(|(_, name)| name);
    let subject = match (flow, last.map(|(_, spec)| properties_named(&spec, name))) {
        (Err(_), Some(properties)) if !properties.is_empty() => Subject::Properties(properties),
        (flow, _) => Subject::Flow(flow?),
    };
    loader.check_definitions().map(|()| subject)
}

impl Subject {
    pub fn observer(&self, common: &Common) -> Result<Observer, Diagnostic> {
        match self {
            Self::Flow(flow) => Observer::of_flow(flow, common.limits()),
            Self::Properties(all) if all.len() == 1 => {
                Observer::of_property(&all[0], common.limits())
            }
            Self::Properties(all) => Err(Diagnostic::new("an observer is of one property")
                .help(format!("pick one, as in `FILE:{}`", all[0].name()))),
        }
    }
}

/// The spec of `FILE` or `FILE:NAME`, and its properties or the one of that name.
pub fn properties(argument: &str, common: &Common) -> Result<(Spec, Vec<Property>), Diagnostic> {
    let (path, name) = split_name(argument).unwrap_or((argument, None));
    let mut loader = loader(common);
    let spec = load(&mut loader, Path::new(path))?;
    loader.check_definitions()?;
    let chosen = properties_named(&spec, name);
    if !chosen.is_empty() {
        return Ok((spec, chosen));
    }
    let names: Vec<&str> = spec.properties().iter().map(Property::name).collect();
    Err(match name.filter(|_| !names.is_empty()) {
        Some(name) => Diagnostic::new(format!("{path} has no property named `{name}`"))
            .help(format!("its properties are: {}", names.join(", "))),
        None => Diagnostic::new(format!("there is nothing to monitor: {path} has no property"))
            .help("write `property name = always (…)` or `when e assert …`"),
    })
}

fn properties_named(spec: &Spec, name: Option<&str>) -> Vec<Property> {
    spec.properties()
        .iter()
        .filter(|each| name.is_none_or(|name| each.name() == name))
        .cloned()
        .collect()
}

fn ends_in(path: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending))
}

/// The path of a `.flow` or an `.al` file, and the name after it.
fn split_name(argument: &str) -> Option<(&str, Option<&str>)> {
    match argument.rsplit_once(':') {
        Some((path, name)) if ends_in(path, &[".flow", ".al"]) => Some((path, Some(name))),
        _ => ends_in(argument, &[".flow", ".al"]).then_some((argument, None)),
    }
}

/// `last` keeps the spec that was read last, for the next argument to name a flow of.
fn flow_of<'a>(
    loader: &mut Loader,
    argument: &'a str,
    last: &mut Option<(&'a str, Spec)>,
) -> Result<Flow, Diagnostic> {
    let (path, name) = match split_name(argument) {
        Some(split) => split,
        None if ends_in(argument, &[".mata", ".dot", ".gv", ".ptml", ".tree"]) => {
            return loader.automaton(argument);
        }
        None => return inline(loader, argument),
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
