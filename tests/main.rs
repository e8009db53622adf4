//! The tests that use the library and the command from outside, as one program.

// The references, and what runs the command.
mod actions;
mod endless;
mod reference;
mod support;
mod temporal;

mod book;
mod cases;
mod claims;
mod closures;
mod command;
mod corpus;
mod exports;
mod formats;
mod language;
mod liveness;
mod logs;
mod ltl;
mod models;
mod monitor_command;
mod monitors;
mod published;
mod regex_oracle;
mod robustness;
mod samples;
mod streaming;
