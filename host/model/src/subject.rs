//! What a collector hands to the pipeline.

use std::sync::Arc;

use crate::grade::worded;
use crate::json::{Document, NodeId, Value};
use crate::{Counts, FileCounts, Location, ProtocolCheck, Step, TargetKind};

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
    /// Where facts are written, by their JSON Pointers. A fact inside one of these has the same path inside its value.
    pub fact_sources: Vec<(String, NodeId)>,
    /// For a `code` subject: the path of each of the `flows` in its facts.
    pub traces: Vec<Vec<Step>>,
    /// The position of this subject's server among the servers that are scanned together.
    pub server: u32,
    /// For an exchange that was kept to show one flaw. Other rules' findings on it have exchanges of their own.
    pub proves: Option<Arc<Proven>>,
}

#[derive(Debug)]
pub struct Proven {
    pub rule: Arc<str>,
    /// The `check` file that sends its request again.
    pub replay: Option<String>,
}

impl Subject {
    pub fn new(kind: SubjectKind, name: String, document: Arc<Document>, node: NodeId) -> Self {
        Self {
            kind,
            name,
            document,
            node,
            excluded: Vec::new(),
            facts: None,
            fact_sources: Vec::new(),
            traces: Vec::new(),
            server: 0,
            proves: None,
        }
    }

    pub fn body(&self) -> Value<'_> {
        self.document.value(self.node)
    }

    /// The path of the flow that a pointer to a fact lies in.
    pub fn trace_of(&self, pointer: &str) -> &[Step] {
        let flow = pointer.strip_prefix("/flows/").and_then(|rest| rest.split('/').next()?.parse::<usize>().ok());
        flow.and_then(|flow| self.traces.get(flow)).map_or(&[], Vec::as_slice)
    }

    /// The value that a fact was read from.
    pub fn source_of_fact(&self, pointer: &str) -> Option<Value<'_>> {
        let within = self.fact_sources.iter().filter_map(|(fact, node)| {
            let rest = pointer.strip_prefix(fact).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some((rest, self.document.value(*node)))
        });
        within.min_by_key(|(rest, _)| rest.len()).map(|(rest, value)| value.lookup(rest).unwrap_or(value))
    }
}

/// Everything that could be read from one target, and the cause of whatever could not.
#[derive(Clone, Debug, Default)]
pub struct Collected {
    pub name: String,
    /// The target as the user typed it, or the file that it was found in.
    pub origin: String,
    pub kind: TargetKind,
    pub client: Option<String>,
    pub location: Option<Location>,
    pub notes: Vec<String>,
    pub files: Option<FileCounts>,
    pub subjects: Vec<Subject>,
    pub counts: Counts,
    pub checked: Vec<String>,
    /// One that ran is `Passed` until its subjects are judged.
    pub protocol_checks: Vec<ProtocolCheck>,
    /// Each one makes the target incomplete. They may quote hostile text and secrets.
    pub errors: Vec<String>,
    /// Values that the user gave for this target, which no output may show.
    pub secrets: Vec<String>,
}
