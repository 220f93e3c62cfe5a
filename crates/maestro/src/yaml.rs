//! YAML as a tree whose nodes know their lines. Scalars stay text, so `007` is typed as written.

use std::collections::HashMap;
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use crate::problem::{Checked, Problem};

const DEEPEST: usize = 100;
/// Counted with aliases spelt out.
const MOST_NODES: usize = 1_000_000;

#[derive(Clone, Debug)]
pub struct Node {
    pub line: usize,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    Scalar { text: Rc<str>, is_quoted: bool },
    List(Rc<[Node]>),
    Map(Rc<[(Rc<str>, Node)]>),
}

impl Node {
    pub fn scalar(&self, name: &str) -> Checked<&str> {
        match &self.content {
            Content::Scalar { text, .. } => Ok(text),
            _ => Err(Problem::invalid(self.line, format!("{name} takes a single value"))),
        }
    }

    /// A lone value counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.content {
            Content::Null => &[],
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self, name: &str) -> Checked<&[(Rc<str>, Self)]> {
        match &self.content {
            Content::Null => Ok(&[]),
            Content::Map(entries) => Ok(entries),
            _ => Err(Problem::invalid(self.line, format!("{name} takes names with values"))),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }
}

/// The documents that are not empty.
pub fn documents(source: &str) -> Checked<Vec<Node>> {
    let mut reader = Reader {
        parser: Parser::new_from_str(source),
        anchors: HashMap::new(),
        nodes: 0,
        deepest: 0,
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::DocumentStart(_), _) => {
                documents.extend(reader.node(0)?.filter(|node| !node.is_null()))
            }
            _ => {}
        }
    }
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Each with its number of nodes and its depth.
    anchors: HashMap<usize, (Content, usize, usize)>,
    nodes: usize,
    /// The deepest level reached within the node being read.
    deepest: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Checked<(Event<'a>, usize)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => Err(Problem::invalid(
                error.marker().line(),
                format!("Not valid YAML: {}", error.info()),
            )),
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    /// `None` at the end of a list or map.
    fn node(&mut self, depth: usize) -> Checked<Option<Node>> {
        let (event, line) = self.next()?;
        let (nodes_before, deepest_before) =
            (self.nodes, std::mem::replace(&mut self.deepest, depth));
        self.nodes += 1;
        self.check_limits(line)?;
        let (content, anchor) = match event {
            Event::Scalar(text, style, anchor, _) => match (style != ScalarStyle::Plain, &*text) {
                (false, "" | "~" | "null") => (Content::Null, anchor),
                (is_quoted, text) => (Content::Scalar { text: text.into(), is_quoted }, anchor),
            },
            Event::SequenceStart(anchor, _) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose());
                (Content::List(items.collect::<Checked<_>>()?), anchor)
            }
            Event::MappingStart(anchor, _) => (self.map(depth + 1)?, anchor),
            Event::Alias(anchor) => {
                let unknown = || Problem::invalid(line, "An alias stands within its own anchor");
                let (content, nodes, height) =
                    self.anchors.get(&anchor).cloned().ok_or_else(unknown)?;
                (self.nodes, self.deepest) = (self.nodes + nodes, depth + height);
                self.check_limits(line)?;
                (content, 0)
            }
            _ => {
                self.deepest = deepest_before;
                return Ok(None);
            }
        };
        if anchor != 0 {
            self.anchors
                .insert(anchor, (content.clone(), self.nodes - nodes_before, self.deepest - depth));
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(Some(Node { line, content }))
    }

    /// A value has the line of its key.
    fn map(&mut self, depth: usize) -> Checked<Content> {
        let mut entries = Vec::new();
        while let Some(key) = self.node(depth)? {
            let content = self.node(depth)?.map_or(Content::Null, |value| value.content);
            entries.push((key.scalar("A name")?.into(), Node { line: key.line, content }));
        }
        Ok(Content::Map(entries.into()))
    }

    fn check_limits(&self, line: usize) -> Checked<()> {
        if self.deepest > DEEPEST || self.nodes > MOST_NODES {
            let message = format!("A flow may nest {DEEPEST} deep and have {MOST_NODES} values");
            return Err(Problem::invalid(line, message));
        }
        Ok(())
    }
}
