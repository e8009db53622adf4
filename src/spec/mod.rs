//! Spec files: imports loaded, names resolved, parameters expanded, claims ready to decide.

mod claims;
mod elaborator;
mod events;
mod flows;
mod formulas;
mod instances;
mod integers;
mod loader;
mod measures;
mod models;
mod program;
mod properties;
mod recursion;
mod rules;
mod scopes;
mod spelling;
mod stretches;
mod variables;

use std::path::Path;
use std::str::FromStr;

pub use claims::Check;
pub(crate) use claims::Claim;
pub use loader::Loader;
pub use properties::Property;
pub(crate) use rules::{Rules, Tick};
pub use stretches::Measure;
pub(crate) use stretches::Measured;

use self::elaborator::{Elaborated, Elaborator};
use self::program::Program;
use crate::base::{Diagnostic, Limit};
use crate::flow::Flow;

/// The flows, the checks and the properties of a `.flow` file, or the models and the specs of an `.al` file.
///
/// ```
/// let spec = flowexpr::Spec::parse("
///     light = red (green yellow red)*
///     check light never green red
/// ")?;
/// assert!(spec.flow("light")?.check_word(["red"]).is_accepted());
/// assert!(spec.checks()[0].decide(Default::default()).holds());
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct Spec {
    program: Program,
    elaborated: Elaborated,
}

impl Spec {
    /// Reads a spec from text. Its imports are relative to the working directory.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        Loader::new().parse(text)
    }

    /// Reads a spec from a file. A [`Loader`] can override its consts.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Loader::new().load(path)
    }

    fn new(program: Program) -> Result<Self, Diagnostic> {
        Ok(Self { elaborated: Elaborator::run(&program)?, program })
    }

    /// The flow of this name, with its arguments if it takes any: `safe`, `light(3)`. That of a finite model has
    /// its runs, as words of the names of its actions.
    pub fn flow(&self, name: &str) -> Result<Flow, Diagnostic> {
        let Some(model) = self.elaborated.models.get(name) else {
            return self.elaborated.select(&self.program, name);
        };
        model.flow(self.program.limits).map_err(|limit| match limit {
            Limit::Unbounded => Diagnostic::new(format!(
                "`{name}` has too many states to stand as a flow"
            ))
            .help("bound its integers with `restrict`, and give each parameter a value with -D"),
            limit => limit.into(),
        })
    }

    /// The name that [`Self::main`] takes.
    fn main_name(&self) -> Result<&str, Diagnostic> {
        let (models, file) =
            (&self.elaborated.models, &self.program.modules[Program::ROOT].source.name);
        match models.first() {
            None => self.program.main_name(Program::ROOT),
            Some((only, _)) if models.len() == 1 => Ok(only),
            Some(_) if models.contains_key("main") => Ok("main"),
            Some((first, _)) => Err(Diagnostic::new(format!("{file} has several models"))
                .help(format!("pick one, as in `{file}:{first}`"))),
        }
    }

    /// The flow named `main`, or else the only one that takes no parameters.
    pub fn main(&self) -> Result<Flow, Diagnostic> {
        self.flow(self.main_name()?)
    }

    /// The file's `check` statements, in order. Those of imported files are left out.
    pub fn checks(&self) -> &[Check] {
        &self.elaborated.checks
    }

    /// The file's `property` and `when` statements, in order.
    pub fn properties(&self) -> &[Property] {
        &self.elaborated.properties
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.elaborated.rules
    }

    /// What is allowed but looks like a slip.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.elaborated.warnings
    }
}

impl Flow {
    /// Reads one expression, in which every name is an event.
    pub fn parse(expression: &str) -> Result<Self, Diagnostic> {
        Loader::new().expression(expression)
    }
}

impl FromStr for Flow {
    type Err = Diagnostic;

    fn from_str(expression: &str) -> Result<Self, Diagnostic> {
        Self::parse(expression)
    }
}
