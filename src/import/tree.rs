//! Process trees: what their operators mean as flows, and pm4py's text for them.

use crate::base::{Diagnostic, Event, Span, descend};
use crate::flow::Flow;

const DEEPEST: usize = 1000;

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Sequence,
    Choice,
    Parallel,
    /// The first child, and then any number of times another and the first again.
    Loop,
    /// Any children but none, in parallel.
    Or,
    /// Each child whole, in any order.
    Interleaving,
}

impl Operator {
    /// `node` tells this operator from the others of its tree.
    pub fn over(self, mut children: Vec<Flow>, node: usize) -> Flow {
        match self {
            _ if children.is_empty() => Flow::empty(),
            Self::Sequence => Flow::sequence(children),
            Self::Choice => Flow::choice(children),
            Self::Parallel => Flow::shuffle(children),
            Self::Loop => {
                let body = children.remove(0);
                let redo = if children.is_empty() { Flow::empty() } else { Flow::choice(children) };
                body.clone().then(redo.then(body).repeat(..))
            }
            // By the first child that is taken, so that the size stays polynomial.
            Self::Or => Flow::choice((0..children.len()).map(|first| {
                let later = children[first + 1..].iter().map(|child| child.clone().repeat(0..=1));
                Flow::shuffle([children[first].clone()].into_iter().chain(later))
            })),
            Self::Interleaving => {
                let turn = Event::from(format!("turn of node {node}"));
                Flow::shuffle(children.into_iter().map(|child| child.locked(turn.clone())))
            }
        }
    }
}

const SYMBOLS: [(&str, Operator); 6] = [
    ("->", Operator::Sequence),
    ("X", Operator::Choice),
    ("+", Operator::Parallel),
    ("*", Operator::Loop),
    ("O", Operator::Or),
    ("<>", Operator::Interleaving),
];

/// Its operator, and the text after the parenthesis.
fn opening(text: &str) -> Option<(Operator, &str)> {
    SYMBOLS.iter().find_map(|&(symbol, operator)| {
        Some((operator, text.strip_prefix(symbol)?.trim_start().strip_prefix('(')?))
    })
}

pub(crate) fn looks_like_a_tree(text: &str) -> bool {
    let text = text.trim();
    opening(text).is_some() || (text.len() > 1 && text.starts_with('\'') && text.ends_with('\''))
}

pub(crate) fn read_tree(text: &str) -> Result<Flow, Diagnostic> {
    let mut parser = Parser { len: text.len(), rest: text };
    let tree = parser.node(0)?;
    if parser.rest.trim().is_empty() {
        Ok(tree)
    } else {
        Err(parser.expected("the end of the tree"))
    }
}

struct Parser<'a> {
    len: usize,
    rest: &'a str,
}

impl Parser<'_> {
    fn node(&mut self, depth: usize) -> Result<Flow, Diagnostic> {
        self.rest = self.rest.trim_start();
        if let Some(label) = self.rest.strip_prefix('\'') {
            // pm4py does not escape a quote in a label, so it ends at one that ends the node.
            let ends = |&at: &usize| {
                label[at + 1..].trim_start().chars().next().is_none_or(|c| ",)".contains(c))
            };
            let end = label.match_indices('\'').map(|(at, _)| at).find(ends);
            let end = end.ok_or_else(|| self.expected("a label whose quote is closed"))?;
            self.rest = &label[end + 1..];
            return Ok(Flow::event(&label[..end]));
        }
        if let Some(rest) = ["tau", "τ", "*tau*"].iter().find_map(|tau| self.rest.strip_prefix(tau))
        {
            self.rest = rest;
            return Ok(Flow::empty());
        }
        let (operator, rest) =
            opening(self.rest).ok_or_else(|| self.expected("an operator, a 'label' or tau"))?;
        if depth == DEEPEST {
            return Err(self.expected("a tree that is nested at most 1,000 deep"));
        }
        let (node, mut children) = (self.len - rest.len(), Vec::new());
        self.rest = rest;
        loop {
            children.push(descend(|| self.node(depth + 1))?);
            self.rest = self.rest.trim_start();
            if let Some(rest) = self.rest.strip_prefix(')') {
                self.rest = rest;
                return Ok(operator.over(children, node));
            }
            self.rest = self.rest.strip_prefix(',').ok_or_else(|| self.expected("`,` or `)`"))?;
        }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let start = self.len - self.rest.len();
        Diagnostic::at(Span { start, end: start }, format!("expected {what} in this process tree"))
    }
}
