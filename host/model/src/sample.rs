//! A few subjects written out by hand: a rule's test case, or the example on its page.

use std::sync::Arc;

use crate::json::{Document, ParseError, Syntax, Type, Value};
use crate::{Subject, SubjectKind, UnknownWord};

/// Subjects that are scanned together, with the names of their servers.
#[derive(Clone, Debug)]
pub struct Sample {
    pub servers: Vec<String>,
    pub subjects: Vec<Subject>,
}

#[derive(Debug, thiserror::Error)]
pub enum SampleError {
    #[error(transparent)]
    Json(#[from] ParseError),
    #[error("a sample is a list of subjects, but this is {}", .0.described())]
    NotAList(Type),
    #[error("each subject of a sample needs {0}")]
    Missing(&'static str),
    #[error("unknown subject kind: {0}")]
    Kind(#[from] UnknownWord),
}

impl Sample {
    /// The server of a subject that names none.
    pub const DEFAULT_SERVER: &str = "example";

    /// Reads a JSON list of `{kind, name, body, facts?, server?}`. Bodies keep their duplicate keys.
    pub fn parse(json: &str) -> Result<Self, SampleError> {
        let list = Document::parse(json.to_owned(), Syntax::Strict)?;
        if list.root().kind() != Type::Array {
            return Err(SampleError::NotAList(list.root().kind()));
        }
        let mut sample = Self { servers: Vec::new(), subjects: Vec::new() };
        for entry in list.root().items() {
            sample.add(entry)?;
        }
        Ok(sample)
    }

    fn add(&mut self, entry: Value<'_>) -> Result<(), SampleError> {
        let text = |key| entry.get(key).and_then(Value::as_str);
        let own_document = |value: Value<'_>| Document::parse(value.source().to_owned(), Syntax::Strict).map(Arc::new);

        let kind: SubjectKind = text("kind").ok_or(SampleError::Missing("a string `kind`"))?.parse()?;
        let name = text("name").ok_or(SampleError::Missing("a string `name`"))?;
        let body = own_document(entry.get("body").ok_or(SampleError::Missing("a `body`"))?)?;
        let root = body.root().id();
        let mut subject = Subject::new(kind, name.into_owned(), body, root);
        subject.facts = entry.get("facts").map(own_document).transpose()?;

        let server = text("server").unwrap_or(Self::DEFAULT_SERVER.into());
        subject.server = self.servers.iter().position(|known| *known == server).unwrap_or_else(|| {
            self.servers.push(server.into_owned());
            self.servers.len() - 1
        }) as u32;
        self.subjects.push(subject);
        Ok(())
    }
}
