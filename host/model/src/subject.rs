//! What a collector hands to the pipeline.

use std::sync::Arc;

use crate::Counts;
use crate::grade::worded;
use crate::json::{Document, NodeId, Value};

worded! {
    /// The kinds of thing that a rule can ask for.
    SubjectKind {
        /// Identity, instructions and capabilities.
        Server = "server",
        Tool = "tool",
        Prompt = "prompt",
        /// A resource or a resource template.
        Resource = "resource",
        /// One entry of a client config.
        Launch = "launch",
        /// The rest of a client config.
        Settings = "settings",
        Skill = "skill",
        /// Facts extracted from source.
        Code = "code",
        /// A request with its reply.
        Exchange = "exchange",
        /// Text that is about to be shown or stored. Only masking sees it.
        Output = "output",
    }
}

/// One thing that a rule can look at: a value inside a document, as it was sent.
#[derive(Clone, Debug)]
pub struct Subject {
    pub kind: SubjectKind,
    pub name: String,
    pub document: Arc<Document>,
    pub node: NodeId,
    /// Values inside the body that are subjects of their own, in ascending order.
    pub excluded: Vec<NodeId>,
    /// What the host observed. It is kept apart from the body, so that a server cannot forge it.
    pub facts: Option<Arc<Document>>,
    /// The position of this subject's server among the servers that are scanned together.
    pub server: u32,
}

impl Subject {
    pub fn new(kind: SubjectKind, name: String, document: Arc<Document>, node: NodeId) -> Self {
        Self { kind, name, document, node, excluded: Vec::new(), facts: None, server: 0 }
    }

    pub fn body(&self) -> Value<'_> {
        self.document.value(self.node)
    }
}

/// Everything that could be read from one target, and the cause of whatever could not.
#[derive(Clone, Debug, Default)]
pub struct Collected {
    pub name: String,
    /// The target as the user typed it.
    pub origin: String,
    pub subjects: Vec<Subject>,
    pub counts: Counts,
    pub checked: Vec<String>,
    /// Each one makes the target incomplete. They may quote hostile text and secrets.
    pub errors: Vec<String>,
    /// Values that the user gave for this target, which no output may show.
    pub secrets: Vec<String>,
}
