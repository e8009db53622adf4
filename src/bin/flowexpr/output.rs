//! Colours, errors and the exit status.

use std::io::{self, BufWriter, Write};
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

/// Standard output, which drops colours unless it is a terminal. JSON has none to drop.
pub fn stdout(is_json: bool) -> BufWriter<Box<dyn Write + Send>> {
    BufWriter::with_capacity(
        1 << 16,
        if is_json { Box::new(io::stdout()) } else { Box::new(anstream::stdout()) },
    )
}
