//! Which parts each letter moves, and which column of their rows it takes.

use smallvec::SmallVec;

use crate::base::{Alphabet, Letter, LetterSet};

/// A part with more letters than this has no dense rows, and keeps every step as a case.
const WIDEST_ROW: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Route {
    pub part: u32,
    pub column: u32,
}

#[derive(Clone)]
pub(super) struct Routing {
    /// For each letter, the end of a trace included.
    owners: Vec<SmallVec<[Route; 2]>>,
    /// The same where there is just one owner, and otherwise a part past the last.
    pub sole_owners: Vec<Route>,
    /// For each part; `None` if it has no dense rows.
    widths: Vec<Option<usize>>,
    /// There is one part, and a letter is its own column.
    pub is_direct: bool,
}

impl Routing {
    pub fn new(alphabet: &Alphabet, parts: &[LetterSet]) -> Self {
        let is_direct = parts.len() == 1 && alphabet.len() < WIDEST_ROW;
        let mut owners = vec![SmallVec::new(); alphabet.len() + 1];
        let mut widths = Vec::new();
        for (part, letters) in parts.iter().enumerate() {
            let width = if is_direct { owners.len() } else { letters.iter(alphabet.len()).count() };
            let is_dense = width <= WIDEST_ROW;
            for (column, letter) in letters.iter(alphabet.len()).enumerate() {
                let column =
                    if is_direct { letter.index() } else { column * usize::from(is_dense) };
                owners[letter.index()].push(Route { part: part as u32, column: column as u32 });
            }
            widths.push(is_dense.then_some(width));
        }
        let nobody = Route { part: parts.len() as u32, column: 0 };
        let sole =
            |routes: &SmallVec<[Route; 2]>| if let [only] = **routes { only } else { nobody };
        Self { sole_owners: owners.iter().map(sole).collect(), owners, widths, is_direct }
    }

    pub fn part_count(&self) -> usize {
        self.widths.len()
    }

    pub fn owners(&self, letter: Letter) -> &SmallVec<[Route; 2]> {
        &self.owners[letter.index()]
    }

    pub fn is_dense(&self, part: usize) -> bool {
        self.widths[part].is_some()
    }

    pub fn width(&self, part: usize) -> usize {
        self.widths[part].unwrap_or(1).max(1)
    }
}
