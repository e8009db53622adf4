//! An observer as a table in C or Rust.

use super::text::{Identifiers, c_string, filled, remark, rows};
use crate::base::joined;
use crate::render::observer::Observer;

impl Observer {
    /// One C99 file that uses no heap.
    pub fn to_c(&self) -> String {
        self.table(include_str!("table.c.in"), |name, class| {
            format!("    {{{}, {class}}},\n", c_string(name))
        })
    }

    /// One Rust module that needs only `core`.
    pub fn to_rust(&self) -> String {
        self.table(include_str!("table.rs.in"), |name, class| format!("    ({name:?}, {class}),\n"))
    }

    fn table(&self, template: &str, entry: fn(&str, usize) -> String) -> String {
        let mut events = self.events.clone();
        events.sort();
        let standing = |state: usize| match &self.finished {
            _ if Some(state) == self.violated => 2,
            finished => u8::from(finished.as_ref().is_some_and(|states| !states.contains(state))),
        };
        let flags = self
            .flags
            .iter()
            .enumerate()
            .map(|(bit, flag)| format!("// Bit {bit} of the flags is {}.\n", remark(flag)));
        let fillings = [
            ("title", remark(&self.name)),
            ("name", Identifiers::default().fresh("fx", &self.name)),
            ("flags", joined(flags, "")),
            ("event_count", events.len().to_string()),
            (
                "events",
                joined(events.iter().map(|(event, class)| entry(event.as_str(), *class)), ""),
            ),
            ("classes", self.classes.to_string()),
            ("rows", (1usize << self.flags.len()).to_string()),
            ("targets", rows(self.dfa.all_edges().map(|edge| edge.2))),
            ("standings", rows((0..self.state_count()).map(standing))),
        ];
        filled(template, &fillings)
    }
}
