//! Spec files: imports loaded, names resolved, parameters expanded, claims ready to decide.

mod claims;
mod elaborator;
mod events;
mod flows;
mod formulas;
mod integers;
mod loader;
mod measures;
mod program;
mod properties;
mod recursion;
mod rules;
mod spelling;

use std::path::Path;
use std::str::FromStr;

pub use claims::Check;
pub(crate) use claims::Claim;
pub use loader::Loader;
pub use properties::Property;
pub(crate) use rules::{Rules, Tick};

use self::elaborator::{Elaborated, Elaborator};
use self::program::Program;
use crate::base::Diagnostic;
use crate::flow::Flow;

/// The flows and the checks of a `.flow` file.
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

    /// The flow of this name, with its arguments if it takes any: `safe`, `light(3)`.
    pub fn flow(&self, name: &str) -> Result<Flow, Diagnostic> {
        self.elaborated.select(&self.program, name)
    }

    /// The flow named `main`, or else the only one that takes no parameters.
    pub fn main(&self) -> Result<Flow, Diagnostic> {
        self.flow(self.program.main_name(Program::ROOT)?)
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
