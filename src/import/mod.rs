//! Automata, regexes and process trees in other tools' formats, as flows.

mod bits;
mod dot;
mod dot_syntax;
mod graph;
mod mata;
mod ptml;
mod regex;
mod spot;
mod tree;

pub(crate) use bits::Bits;
pub(crate) use dot::read_dot;
pub(crate) use mata::read_mata;
pub(crate) use ptml::read_ptml;
pub(crate) use regex::read_regex;
pub(crate) use spot::read_ltl;
pub(crate) use tree::{looks_like_a_tree, read_tree};
