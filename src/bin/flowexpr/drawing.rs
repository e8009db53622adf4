//! `draw`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use flowexpr::{Diagnostic, Diagram, DrawOptions, Form, Input, Word};

use crate::args::{Common, Draw, Format};
use crate::json;
use crate::output::{Failure, Status, deliver};
use crate::specs::{self, Subject};

pub fn run(arguments: &Draw, common: &Common) -> Result<Status, Failure> {
    let output = arguments.output.as_ref().filter(|path| *path != "-");
    let format = match (arguments.format, output) {
        (Some(format), _) => format,
        (None, Some(path)) => format_of(path)?,
        (None, None) => Format::Dot,
    };
    let subject = specs::subject(&arguments.spec, common)?;
    let mut options = DrawOptions::default().limits(common.limits()).form(
        match (arguments.minimal, arguments.dfa) {
            (true, _) => Form::Minimal,
            (false, true) => Form::Deterministic,
            (false, false) => Form::Natural,
        },
    );
    if let Some(trace) = &arguments.trace {
        options = options.trace(read_trace(trace, common)?);
    }
    let diagram = match &subject {
        Subject::Flow(flow) => Diagram::new(flow, &options)?,
        _ if arguments.trace.is_some() => {
            return Err(Diagnostic::new("--trace lights up a flow, and this is a property").into());
        }
        _ => subject.observer(common)?.diagram()?,
    };
    let bytes = match format {
        Format::Dot => diagram.to_dot().into_bytes(),
        Format::Mmd => diagram.to_mermaid().into_bytes(),
        Format::Svg => diagram.to_svg()?.into_bytes(),
        Format::Png => diagram.to_png()?,
        Format::Pdf => diagram.to_pdf()?,
    };
    deliver(output.map(PathBuf::as_path), &bytes)
}

fn format_of(path: &Path) -> Result<Format, Diagnostic> {
    let ending = path.extension().and_then(|ending| ending.to_str()).unwrap_or_default();
    Format::from_str(ending, true).map_err(|_| {
        Diagnostic::new(format!("cannot tell the format of {}", path.display()))
            .help("end its name in .dot, .svg, .png, .pdf or .mmd, or give --format")
    })
}

fn read_trace(argument: &str, common: &Common) -> Result<Word, Diagnostic> {
    let text = match argument {
        "-" => Input::stdin().read_to_string()?,
        path if Path::new(path).is_file() => Input::open(path)?.read_to_string()?,
        events => events.to_owned(),
    };
    match json::read_witness(&text) {
        Some(witness) => Ok(witness),
        None if text.starts_with("{\"") => {
            Err(Diagnostic::new("--trace takes one JSON result that has a witness"))
        }
        None => Word::parse(&text, common.chars),
    }
}
