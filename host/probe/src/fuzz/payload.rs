//! A value to put in a field, with what would prove that the server acted on it.

use rand::RngExt;
use serde_json::Value;

use super::Random;

/// How long a payload asks a server to sleep.
pub(super) const DELAY_SECONDS: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Generator {
    Command,
    PathTraversal,
    Sql,
    SchemaConfusion,
    Xss,
    PromptInjection,
    PrototypePollution,
    Jwt,
    JsonRpc,
}

impl Generator {
    pub(super) const OF_FIELDS: [Self; 8] = [
        Self::Command,
        Self::PathTraversal,
        Self::Sql,
        Self::SchemaConfusion,
        Self::Xss,
        Self::PromptInjection,
        Self::PrototypePollution,
        Self::Jwt,
    ];

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::PathTraversal => "path-traversal",
            Self::Sql => "sql",
            Self::SchemaConfusion => "schema-confusion",
            Self::Xss => "xss",
            Self::PromptInjection => "prompt-injection",
            Self::PrototypePollution => "prototype-pollution",
            Self::Jwt => "jwt",
            Self::JsonRpc => "json-rpc",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Payload {
    pub(super) generator: Generator,
    pub(super) mutation: Option<&'static str>,
    /// None leaves the field out.
    pub(super) value: Option<Value>,
    pub(super) proof: Proof,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Proof {
    None,
    /// Text that the payload does not hold, and that this kind of interpreter would make of it.
    Marker {
        interpreter: &'static str,
        text: String,
    },
    /// It asks this kind of interpreter to sleep. `control` is the same payload with no delay.
    Delay {
        interpreter: &'static str,
        control: String,
    },
    Canary,
    /// It breaks the schema or the protocol in this way, so it must be refused.
    Invalid(&'static str),
}

impl Payload {
    pub(super) fn new(generator: Generator, value: impl Into<Value>, proof: Proof) -> Self {
        Self { generator, mutation: None, value: Some(value.into()), proof }
    }

    pub(super) fn text(&self) -> Option<&str> {
        self.value.as_ref()?.as_str()
    }

    /// Whether any part of it is as harmless as the whole. In a shell, a part of some markup would write a file.
    pub(super) fn is_inert(&self) -> bool {
        matches!(self.proof, Proof::None | Proof::Invalid(_)) && self.generator != Generator::Xss
    }

    /// Applies `change` to its text, and to that of its control.
    pub(super) fn changed(&self, change: impl Fn(&str) -> String) -> Option<Self> {
        let proof = match &self.proof {
            Proof::Delay { interpreter, control } => Proof::Delay { interpreter, control: change(control) },
            Proof::Invalid(_) => Proof::None,
            proof => proof.clone(),
        };
        Some(Self { value: Some(change(self.text()?).into()), proof, ..*self })
    }
}

/// Writes payloads around a product that only an interpreter would work out.
pub(super) struct Markers {
    left: u64,
    right: u64,
}

impl Markers {
    pub(super) fn new(random: &mut Random) -> Self {
        Self { left: random.random_range(4_000..10_000), right: random.random_range(4_000..8_000) }
    }

    /// Each purpose has a product of its own. A tool that keeps its input shows one payload in the reply to another.
    fn factors(&self, purpose: &str) -> (u64, u64) {
        (self.left, self.right + purpose.bytes().map(u64::from).sum::<u64>())
    }

    pub(super) fn number(&self, purpose: &str) -> u64 {
        let (left, right) = self.factors(purpose);
        left * right
    }

    /// A calculator gives the product too, but does not join it to a word.
    pub(super) fn word(&self, purpose: &str) -> String {
        format!("assay{}", self.number(purpose))
    }

    /// In `template`, `A*B` stands for the multiplication, whose result is joined to any `assay` before it.
    pub(super) fn computed(&self, generator: Generator, interpreter: &'static str, template: &str) -> Payload {
        let (left, right) = self.factors(interpreter);
        let text = if template.contains("assay") { self.word(interpreter) } else { (left * right).to_string() };
        let value = template.replace("A*B", &format!("{left}*{right}"));
        Payload::new(generator, value, Proof::Marker { interpreter, text })
    }
}

/// In `template`, `SECONDS` stands for the delay.
pub(super) fn sleeping(generator: Generator, interpreter: &'static str, template: &str) -> Payload {
    let with = |seconds: u64| template.replace("SECONDS", &seconds.to_string());
    Payload::new(generator, with(DELAY_SECONDS), Proof::Delay { interpreter, control: with(0) })
}
