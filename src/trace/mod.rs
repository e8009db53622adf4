//! Bytes to letters.
//!
//! `tokens` defines the format. `split` and `kernels` give the same letters at memory speed for text with no
//! quotes or odd characters, and `scanner` chooses. `names`, `slices` and `nibbles` are their tables.

mod input;
mod kernels;
mod matches;
mod names;
mod nibbles;
mod scanner;
mod slices;
mod sources;
mod split;
#[cfg(test)]
mod tests;
mod tokens;

pub use input::Input;
pub(crate) use input::{Blocks, unreadable};
pub(crate) use matches::each_match;
pub(crate) use scanner::{Scanned, Scanner};
pub(crate) use sources::Source;
pub(crate) use tokens::{Fault, Layout, Token, Tokens};
