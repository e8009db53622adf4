//! The two kinds of question that claims come down to.

use crate::flow::Flow;

/// Whether `left` has a word that is out of line with `right`.
#[derive(Clone)]
pub(super) struct Question {
    pub left: Flow,
    pub right: Flow,
    pub relation: Relation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// Each word of `left` must be one of `right`.
    Within,
    /// None may be.
    Apart,
}

impl Question {
    /// The flow whose words are the counterexamples, where that takes no complement.
    pub fn overlap(&self) -> Option<Flow> {
        (self.relation == Relation::Apart).then(|| self.left.clone() & self.right.clone())
    }

    /// Two flows such that the counterexamples are the words of the first that the second lacks.
    pub fn as_inclusion(&self) -> (Flow, Flow) {
        self.overlap().map_or_else(
            || (self.left.clone(), self.right.clone()),
            |overlap| (overlap, Flow::nothing()),
        )
    }
}

/// Whether a flow has a run that ends badly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// Nothing can move, and it has not finished.
    Stuck,
    /// It can no longer finish.
    Doomed,
}
