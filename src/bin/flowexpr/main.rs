//! The `flowexpr` command: arguments, printing and the exit status. The library does the rest.

mod args;
mod claims;
mod describing;
mod drawing;
mod exporting;
mod inputs;
mod json;
mod judged;
mod manual;
mod markup;
mod measuring;
mod memory;
mod monitoring;
mod output;
mod page;
mod printer;
mod sampling;
mod schedule;
mod specs;
mod stepping;
mod summary;
mod traces;
mod translating;
mod walks;

use std::process::ExitCode;

use clap::Parser;
use flowexpr::Check;

use args::{Arguments, Command};
use output::{Failure, Status};

fn main() -> ExitCode {
    let Arguments { command, common } = Arguments::parse();
    let result = match command {
        Command::Check { files } => claims::check(&files, &common),
        Command::Subset(pair) => claims::compare(&pair, Check::subset, &common),
        Command::Equal(pair) => claims::compare(&pair, Check::equal, &common),
        Command::Match(arguments) => traces::run(&arguments, &common),
        Command::Monitor(arguments) => monitoring::run(&arguments, &common),
        Command::Export(arguments) => exporting::run(&arguments, &common),
        Command::Measure(arguments) => measuring::run(&arguments, &common),
        Command::Sample(arguments) => sampling::run(&arguments, &common),
        Command::Step { spec } => stepping::run(&spec, &common),
        Command::Info { spec } => describing::run(&spec, &common),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man(),
        Command::Ltl(arguments) => translating::run(&arguments, &common),
        Command::Draw(arguments) => drawing::run(&arguments, &common),
    };
    result.map_or_else(Failure::report, Status::exit_code)
}
