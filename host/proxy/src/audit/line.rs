//! One line of the log: `{"version":1,"entry":N,…,"hash":"sha256:HEX"}`.

use std::io::Write;

use assay_registry::Digest;
use serde::Serialize;
use sha2::{Digest as _, Sha256};

use super::AuditError;

pub(super) const LONGEST: usize = 16 << 20;
const VERSION: u64 = 1;
const OPENING: &str = r#"{"version":"#;
const BEFORE_HASH: &str = r#","hash":""#;

/// An entry's place in the chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Link {
    pub(super) number: u64,
    /// None before the first entry.
    pub(super) hash: Option<Digest>,
}

impl Link {
    pub(super) const START: Self = Self { number: 0, hash: None };

    /// `content` is the next line, up to the comma before its hash.
    fn next(self, content: &[u8]) -> Self {
        let before = self.hash.map(|hash| hash.to_string()).unwrap_or_default();
        let hash = Sha256::new_with_prefix(before).chain_update(content).into();
        Self { number: self.number.saturating_add(1), hash: Some(hash) }
    }
}

pub(super) struct Line<'a> {
    /// As the line states it.
    pub(super) link: Link,
    content: &'a str,
}

impl<'a> Line<'a> {
    /// None if it is no entry. Only its two ends are read: the hash vouches for the rest.
    pub(super) fn read(bytes: &'a [u8]) -> Result<Option<Self>, AuditError> {
        let parts = || {
            let text = str::from_utf8(bytes).ok()?.trim_ascii();
            let (content, hash) = text.strip_suffix("\"}")?.rsplit_once(BEFORE_HASH)?;
            let (version, rest) = content.strip_prefix(OPENING)?.split_once(r#","entry":"#)?;
            let link = Link { number: rest.split_once(',')?.0.parse().ok()?, hash: Some(hash.parse().ok()?) };
            Some((version.parse::<u64>().ok()?, Self { link, content }))
        };
        match parts() {
            Some((version, _)) if version > VERSION => Err(AuditError::Newer(version)),
            parts => Ok(parts.map(|(_, line)| line)),
        }
    }

    pub(super) fn follows(&self, last: Link) -> bool {
        last.next(self.content.as_bytes()) == self.link
    }
}

/// Whether these last bytes of a file are the beginning of an entry, and no more.
pub(super) fn is_torn(bytes: &[u8]) -> bool {
    let begins = bytes.iter().zip(OPENING.bytes()).all(|(byte, expected)| *byte == expected);
    let is_unfinished = || serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_err();
    begins && bytes.last().is_some_and(|last| *last != b'\n') && is_unfinished()
}

/// Fills `line` with the entry that follows `last`.
pub(super) fn write(last: Link, fields: &impl Serialize, line: &mut Vec<u8>) -> Result<Link, AuditError> {
    #[derive(Serialize)]
    struct Numbered<'a, Fields> {
        version: u64,
        entry: u64,
        #[serde(flatten)]
        fields: &'a Fields,
    }
    line.clear();
    let entry = last.number.saturating_add(1);
    assay_report::json::write_value(&Numbered { version: VERSION, entry, fields }, &mut *line)?;
    line.truncate(line.len() - "}\n".len());
    let link = last.next(line);
    link.hash.map(|hash| writeln!(line, "{BEFORE_HASH}{hash}\"}}")).transpose()?;
    if line.len() > LONGEST { Err(AuditError::TooLong) } else { Ok(link) }
}
