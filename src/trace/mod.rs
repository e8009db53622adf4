//! Bytes to letters.
//!
//! `tokens` defines the format. `scan` gives the same letters at memory speed for text with no
//! quotes or odd characters, and hands all other text to it.

mod input;
mod names;
mod scan;
mod scanner;
mod tokens;

pub use input::Input;
pub(crate) use input::{Blocks, unreadable};
pub(crate) use scanner::{PADDING, Scanned, Scanner};
pub(crate) use tokens::{Fault, Layout, Token, Tokens};
