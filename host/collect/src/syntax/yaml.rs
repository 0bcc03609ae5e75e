//! YAML, with the place of each value. Aliases and merge keys are expanded, within the parser's budget.

use std::fmt;

use assay_model::json::{Content, Placed};
use assay_model::say;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{DuplicateKeyPolicy, Spanned};

use crate::problem::Problem;

/// The parser's own limit.
const DEEPEST: usize = 64;

/// `text` begins at the byte `start` of its file.
pub(crate) fn parse(text: &str, start: usize) -> Result<Placed, Problem> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        duplicate_keys: DuplicateKeyPolicy::Error,
    };
    let root = serde_saphyr::from_str_with_options::<Spanned<Node>>(text, options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line() as usize);
        let cause = match error {
            serde_saphyr::Error::Budget { breach: serde_saphyr::budget::BudgetBreach::Depth { .. }, .. } => {
                say!(
                    "it is nested past the limit of {DEEPEST} levels",
                    "su anidamiento supera el límite de {DEEPEST} niveles"
                )
            }
            other => other.to_string(),
        };
        Problem::OtherSyntax { syntax: "YAML", cause: cause.split(" at line ").next().unwrap_or_default().into(), line }
    })?;
    Ok(placed(root, start))
}

enum Node {
    Scalar(serde_json::Value),
    Array(Vec<Spanned<Node>>),
    Object(Vec<(Spanned<Node>, Spanned<Node>)>),
}

fn placed(Spanned { value, defined, .. }: Spanned<Node>, start: usize) -> Placed {
    let from = start + defined.span().byte_offset().unwrap_or(0) as usize;
    let content = match value {
        Node::Scalar(serde_json::Value::String(text)) => Content::Text(text),
        Node::Scalar(scalar) => Content::Scalar(scalar),
        Node::Array(items) => Content::Array(items.into_iter().map(|item| placed(item, start)).collect()),
        Node::Object(members) => Content::Object(
            members.into_iter().map(|(key, value)| (as_key(placed(key, start)), placed(value, start))).collect(),
        ),
    };
    Placed { span: from..from + defined.span().byte_len().unwrap_or(0) as usize, content }
}

/// YAML's keys may be any value.
fn as_key(key: Placed) -> Placed {
    match &key.content {
        Content::Text(_) => key,
        Content::Scalar(scalar) => Placed::text(scalar.to_string(), key.span),
        nested => Placed::text(format!("{nested:?}"), key.span),
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNode)
    }
}

struct AnyNode;

macro_rules! scalars {
    ($($method:ident: $type:ty),+) => {
        $(fn $method<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        })+
    };
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(serde_json::Value::Null))
    }

    fn visit_none<E: serde::de::Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Object)
    }
}
