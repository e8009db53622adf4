//! Pictures and exports. A flow becomes one [`Diagram`], [`Export`] or [`Observer`], and each format is written from that.

mod code;
mod diagram;
mod dot;
mod elimination;
mod export;
mod hoa;
mod labels;
mod machines;
mod mermaid;
mod observer;
mod panels;
mod svg;
mod usage;

pub use code::MonitorCode;
pub use diagram::{Diagram, DrawOptions, Form};
pub use export::Export;
pub use hoa::Buchi;
pub use observer::Observer;
