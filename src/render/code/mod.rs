//! Monitors and observers in other languages.

mod circuits;
mod monitor;
mod tables;
mod text;

pub use monitor::MonitorCode;
