//! Colours, errors, output files and the exit status.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Style};
use flowexpr::Diagnostic;

/// In rising order: of several results, the highest gives the exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Passed,
    Unknown,
    Failed,
    BadInput,
}

impl Status {
    pub fn exit_code(self) -> ExitCode {
        ExitCode::from(match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::Unknown => 3,
        })
    }

    pub fn paint(self, text: &str) -> String {
        let color = match self {
            Self::Passed => AnsiColor::Green,
            Self::Unknown => AnsiColor::Yellow,
            Self::Failed | Self::BadInput => AnsiColor::Red,
        };
        let style = Style::new().fg_color(Some(color.into())).bold();
        format!("{style}{text}{style:#}")
    }
}

pub enum Failure {
    Input(Diagnostic),
    Output(io::Error),
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let diagnostic = match self {
            // What a shell shows for a closed pipe. The work is unfinished, so it cannot be 0.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::from(141);
            }
            Self::Output(error) => Diagnostic::new(format!("cannot write the results: {error}")),
            Self::Input(diagnostic) => diagnostic,
        };
        complain(&diagnostic).exit_code()
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Prints an error or a warning, and returns the status that an error deserves.
pub fn complain(diagnostic: &Diagnostic) -> Status {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(anstream::stderr(), "{}", diagnostic.colored());
    if diagnostic.limit().is_some() { Status::Unknown } else { Status::BadInput }
}

/// Standard output, which drops colours unless it is a terminal. Data has none to drop.
pub fn stdout(is_data: bool) -> BufWriter<Box<dyn Write + Send>> {
    BufWriter::with_capacity(
        1 << 16,
        if is_data { Box::new(io::stdout()) } else { Box::new(anstream::stdout()) },
    )
}

/// Writes a whole result to a file, or to standard output for none or `-`.
pub fn deliver(path: Option<&Path>, bytes: &[u8]) -> Result<Status, Failure> {
    match path.filter(|path| *path != "-") {
        None => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())?,
        Some(path) => replace(path, bytes).map_err(|error| {
            Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        })?,
    }
    Ok(Status::Passed)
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
