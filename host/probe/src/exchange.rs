//! A request with its reply, in the form that packs read. `docs/pack-abi.md` describes it.

use std::sync::Arc;

use assay_model::json::{Document, Syntax};
use assay_model::{Language, Subject, SubjectKind};
use serde_json::{Value, json};

use crate::Answer;

const VERSION: u32 = 1;

/// `facts` is an object with `origin` and `probe`. None if the reply is nested too deeply to be wrapped.
pub fn subject(name: &str, request: &Value, answer: &Answer, facts: Value) -> Option<Subject> {
    subject_after(&[], name, request, answer, facts)
}

/// `earlier` are the replies to honest requests, as they were written.
pub fn subject_after(
    earlier: &[&str],
    name: &str,
    request: &Value,
    answer: &Answer,
    mut facts: Value,
) -> Option<Subject> {
    facts["facts_version"] = VERSION.into();
    facts["outcome"] = answer.outcome().as_str().into();
    facts["elapsed_ms"] = json!(answer.elapsed.as_millis());
    if let Some(status) = answer.http_status() {
        facts["http_status"] = status.into();
    }
    // The reply goes in as it was written, with its duplicate keys.
    let rest = match (answer.written(), &answer.reply) {
        (Some(reply), _) => format!(r#","reply":{reply}"#),
        // What a rule finds must not depend on the report's language.
        (None, Err(error)) => format!(r#","failure":{}"#, json!(Language::English.speak(|| error.to_string()))),
        (None, Ok(_)) => String::new(),
    };
    let earlier = if earlier.is_empty() { String::new() } else { format!(r#","earlier":[{}]"#, earlier.join(",")) };
    of(name, format!(r#"{{"version":{VERSION},"request":{request}{rest}{earlier}}}"#), &facts)
}

/// An exchange in which nothing was said.
pub fn blank() -> Option<Subject> {
    of("", json!({"version": VERSION}).to_string(), &json!({"facts_version": VERSION}))
}

fn of(name: &str, body: String, facts: &Value) -> Option<Subject> {
    let document = Arc::new(Document::parse(body, Syntax::Strict).ok()?);
    let (root, facts) = (document.root().id(), Document::compose(facts).ok()?);
    Some(Subject { facts: Some(facts.into()), ..Subject::new(SubjectKind::Exchange, name.to_owned(), document, root) })
}
