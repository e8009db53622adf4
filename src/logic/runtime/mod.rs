//! The engine that every monitor runs on. It needs only `std`, since an exported Rust monitor is
//! these files and a list of gates.

pub mod engine;
pub mod gate;
pub mod signal;
pub mod update;
pub mod window;
