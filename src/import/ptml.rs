//! Process trees in PTML: a list of nodes, and a list of links from parents to children in order.

use std::io::Read;

use super::tree::Operator;
use crate::base::{Map, Tag, attribute, descend, read_xml};
use crate::flow::Flow;

struct Node {
    line: u64,
    kind: String,
    name: String,
}

/// An error has its line.
pub(crate) fn read_ptml(source: impl Read) -> Result<Flow, (u64, String)> {
    let (mut tree, mut root) = (Tree::default(), None);
    read_xml(source, |tag, line, depth| {
        let Tag::Open(tag, _) = tag else { return Ok(()) };
        let kind = tag.local_name().as_ref().to_owned();
        let value = |name| {
            attribute(&tag, name)?.map(String::from).ok_or(format!("this `{kind}` has no `{name}`"))
        };
        match kind.as_str() {
            "processTree" if root.is_some() => return Err("the file has more than one tree".into()),
            "processTree" => root = Some((line, depth, value("root")?)),
            "parentsNode" => tree
                .children
                .entry(value("sourceId")?)
                .or_default()
                .push((line, value("targetId")?)),
            _ if root.as_ref().is_some_and(|root| depth == root.1 + 1) => {
                let (id, name) = (value("id"), value("name").unwrap_or_default());
                tree.nodes.extend(id.ok().map(|id| (id, Node { line, kind, name })));
            }
            _ => {}
        }
        Ok(())
    })?;
    let (line, _, root) = root.ok_or((1, "the file has no `processTree`".to_owned()))?;
    tree.flow(line, &root, &mut Map::default())
}

#[derive(Default)]
struct Tree {
    nodes: Map<String, Node>,
    children: Map<String, Vec<(u64, String)>>,
}

impl Tree {
    /// `built` has `None` for the nodes above this one.
    fn flow<'a>(
        &'a self,
        mention: u64,
        id: &'a str,
        built: &mut Map<&'a str, Option<Flow>>,
    ) -> Result<Flow, (u64, String)> {
        let Node { line, kind, name } =
            self.nodes.get(id).ok_or((mention, format!("no node has the id `{id}`")))?;
        if let Some(known) = built.get(id) {
            return known
                .clone()
                .ok_or((mention, format!("the node `{id}` is its own descendant")));
        }
        built.insert(id, None);
        let (number, mut children) = (built.len(), Vec::new());
        for (mention, child) in self.children.get(id).into_iter().flatten() {
            children.push(descend(|| self.flow(*mention, child, built))?);
        }
        let flow = match kind.as_str() {
            "manualTask" => Flow::event(name.as_str()),
            "automaticTask" => Flow::empty(),
            "sequence" => Operator::Sequence.over(children, number),
            "xor" | "def" => Operator::Choice.over(children, number),
            "and" => Operator::Parallel.over(children, number),
            "or" => Operator::Or.over(children, number),
            "interleaved" => Operator::Interleaving.over(children, number),
            "xorLoop" | "defLoop" if children.len() <= 3 => {
                let exit = children.split_off(children.len().min(2));
                Flow::sequence([Operator::Loop.over(children, number)].into_iter().chain(exit))
            }
            "xorLoop" | "defLoop" => {
                return Err((*line, "a loop has at most three children: do, redo and exit".into()));
            }
            _ => return Err((*line, format!("`{kind}` is no operator of a process tree"))),
        };
        built.insert(id, Some(flow.clone()));
        Ok(flow)
    }
}
