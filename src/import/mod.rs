//! Automata and regexes in other tools' formats, as flows.

mod bits;
mod dot;
mod dot_syntax;
mod graph;
mod mata;
mod regex;

pub(crate) use bits::Bits;
pub(crate) use dot::read_dot;
pub(crate) use mata::read_mata;
pub(crate) use regex::read_regex;
