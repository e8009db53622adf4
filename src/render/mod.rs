//! Pictures. A flow becomes one [`Diagram`], and each format is written from that.

mod diagram;
mod dot;
mod labels;
mod machines;
mod mermaid;
mod panels;
mod svg;

pub use diagram::{Diagram, DrawOptions, Form};
