//! The two kinds of question that claims come down to.

use crate::flow::{Flow, Normaliser};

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
    /// The same questions. Many closures simplify away, or prove to be the same on both sides.
    pub fn in_normal_form(questions: &[Self]) -> Vec<Self> {
        let mut forms =
            Normaliser::new(questions.iter().flat_map(|each| [&each.left, &each.right]));
        let normal = |Self { left, right, relation }: &Self| Self {
            left: forms.normal(left),
            right: forms.normal(right),
            relation: *relation,
        };
        questions.iter().map(normal).collect()
    }

    /// Puts the question above the reasons from `first` on, which are why it holds.
    pub fn head(&self, reasons: &mut Vec<String>, first: usize) {
        if self.relation == Relation::Within {
            reasons[first..].iter_mut().for_each(|reason| reason.insert_str(0, "  "));
            reasons.insert(first, format!("{} <= {}", self.left.sketch(), self.right.sketch()));
        }
    }

    pub fn has_counts(&self) -> bool {
        self.left.facts().has_counts() || self.right.facts().has_counts()
    }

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
