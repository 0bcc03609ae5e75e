//! The proxy's own reasons to refuse, which need its state and not a pack's knowledge.

use assay_model::{Kind, Severity};

use crate::Flag;

#[derive(Clone, Copy)]
pub(crate) enum Reason {
    Unreadable,
    Unchecked,
    BlockedTool,
    RateLimit,
    PanicStop,
}

impl Reason {
    pub(crate) fn flag(self, message: impl Into<String>) -> Flag {
        let (rule, severity, tags, title, fix) = match self {
            Self::Unreadable => (
                "host/unreadable-frame",
                Severity::High,
                ["CWE-436", "A04:2021"],
                "A message that cannot be checked as its receiver would read it",
                "Send one well-formed JSON-RPC message, with each key and each pending id once.",
            ),
            Self::Unchecked => (
                "host/unchecked",
                Severity::High,
                ["CWE-636", "A04:2021"],
                "The message could not be checked",
                "Mend the cause, which the proxy's log gives, and start the proxy again.",
            ),
            Self::BlockedTool => (
                "policy/blocked-tool",
                Severity::High,
                ["CWE-285", "LLM06:2025"],
                "The tool is on the blocklist",
                "Use another tool, or ask whoever runs the proxy to take this one off --block-tool.",
            ),
            Self::RateLimit => (
                "policy/rate-limit",
                Severity::Medium,
                ["CWE-770", "LLM10:2025"],
                "The tool is called too often",
                "Wait, and call it less often.",
            ),
            Self::PanicStop => (
                "policy/panic-stop",
                Severity::High,
                ["CWE-770", "LLM10:2025"],
                "The server asked this client to slow down",
                "Stop calling. A third overload blocks the client until the proxy is started again.",
            ),
        };
        Flag {
            rule: rule.into(),
            title: title.into(),
            kind: Kind::Weakness,
            severity,
            blocks: true,
            tags: tags.map(str::to_owned).into(),
            message: message.into(),
            fix: fix.into(),
            pointer: String::new(),
            evidence: String::new(),
        }
    }
}
