//! Pictures and exports. A flow becomes one [`Diagram`] or one [`Export`], and each format is written from that.

mod diagram;
mod dot;
mod elimination;
mod export;
mod labels;
mod machines;
mod mermaid;
mod panels;
mod svg;
mod usage;

pub use diagram::{Diagram, DrawOptions, Form};
pub use export::Export;
