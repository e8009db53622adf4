//! `completions` and `man`.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::Arguments;
use crate::output::{Failure, Status, deliver};

pub fn completions(shell: Shell) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "flowexpr", &mut script);
    deliver(None, &script)
}

/// One page, with a section for each subcommand.
pub fn man() -> Result<Status, Failure> {
    let (command, mut page) = (Arguments::command().disable_help_subcommand(true), Vec::new());
    let whole = Man::new(command.clone());
    for render in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        render(&whole, &mut page)?;
    }
    for subcommand in command.get_subcommands() {
        let name = format!("flowexpr {}", subcommand.get_name());
        let (own, mut section) =
            (Man::new(subcommand.clone().bin_name(&name).disable_help_flag(true)), Vec::new());
        for render in [
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
        ] {
            render(&own, &mut section)?;
        }
        let section = String::from_utf8_lossy(&section);
        let lines = section.lines().map(|line| if line.starts_with(".SH") { ".PP" } else { line });
        page.extend(
            format!(".SH \"{}\"\n{}\n", name.to_uppercase(), Vec::from_iter(lines).join("\n"))
                .bytes(),
        );
    }
    whole.render_extra_section(&mut page)?;
    deliver(None, &page)
}
