//! `draw`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use clap::ValueEnum;
use flowexpr::{Diagnostic, Diagram, DrawOptions, Form, Input, Word};

use crate::args::{Common, Draw, Format};
use crate::output::{Failure, Status};
use crate::{json, specs};

pub fn run(arguments: &Draw, common: &Common) -> Result<Status, Failure> {
    let output = arguments.output.as_ref().filter(|path| *path != "-");
    let format = match (arguments.format, output) {
        (Some(format), _) => format,
        (None, Some(path)) => format_of(path)?,
        (None, None) => Format::Dot,
    };
    let [flow] = specs::flows([&arguments.spec], common)?;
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
    let diagram = Diagram::new(&flow, &options)?;
    let bytes = match format {
        Format::Dot => diagram.to_dot().into_bytes(),
        Format::Mmd => diagram.to_mermaid().into_bytes(),
        Format::Svg => diagram.to_svg()?.into_bytes(),
        Format::Png => diagram.to_png()?,
        Format::Pdf => diagram.to_pdf()?,
    };
    match output {
        None => io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())?,
        Some(path) => replace(path, &bytes).map_err(|error| {
            Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        })?,
    }
    Ok(Status::Passed)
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

/// Writes beside the file and then renames, so that a failure leaves the old file whole.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().unwrap_or(&path);
    let mut draft =
        tempfile::Builder::new().make_in(folder, |draft| fs::File::create_new(draft))?;
    draft.write_all(bytes)?;
    old.into_iter().try_for_each(|old| draft.as_file().set_permissions(old.permissions()))?;
    draft.persist(&path)?;
    Ok(())
}
