//! Following a log's chain, one line at a time.

use std::io::{BufRead, BufReader, Read};

use assay_registry::Digest;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::AuditError;
use super::line::{self, Line, Link};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Verified {
    /// How many entries are intact, up to any break.
    pub entries: u64,
    /// Of the last of those.
    pub last_hash: Option<Digest>,
    /// Which of those has the hash that was asked for.
    pub known_entry: Option<u64>,
    /// Whether the file ends in half an entry, as it does after a kill or while a proxy writes.
    pub is_torn: bool,
    pub broken: Option<Break>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} {fault}")]
pub struct Break {
    pub line: u64,
    pub fault: Fault,
}

/// The simplest edit that explains a break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("was changed, or the line before it was changed and given a new hash")]
    Changed,
    #[error("was inserted")]
    Inserted,
    #[error("holds entry {found} where entry {expected} belongs: {} removed before it", count(.found - .expected))]
    Removed { expected: u64, found: u64 },
    #[error("is out of order: the entry that belongs there is on line {rightful}")]
    Reordered { rightful: u64 },
}

fn count(entries: u64) -> String {
    if entries == 1 { "1 entry was".to_owned() } else { format!("{entries} entries were") }
}

struct Lines<Source> {
    source: Source,
    bytes: Vec<u8>,
    number: u64,
}

impl<Source: BufRead> Lines<Source> {
    /// Moves to the next line that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool, AuditError> {
        loop {
            self.bytes.clear();
            self.number += 1;
            match self.source.by_ref().take(line::LONGEST as u64 + 1).read_until(b'\n', &mut self.bytes)? {
                0 => return Ok(false),
                length if length > line::LONGEST => return Err(AuditError::TooLong),
                _ if self.bytes.trim_ascii().is_empty() => {}
                _ => return Ok(true),
            }
        }
    }
}

/// `known` is a hash from an earlier check, which the chain should still hold.
pub fn verify(log: impl Read, known: Option<Digest>) -> Result<Verified, AuditError> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(log);
    let mut lines = Lines { source: BufReader::with_capacity(64 << 10, text), bytes: Vec::new(), number: 0 };
    let (mut verified, mut last) = (Verified::default(), Link::START);
    while lines.advance()? {
        match Line::read(&lines.bytes)? {
            Some(line) if line.follows(last) => last = line.link,
            None if line::is_torn(&lines.bytes) => verified.is_torn = true,
            line => {
                let (line, stated) = (lines.number, line.map(|line| line.link.number));
                verified.broken = Some(Break { line, fault: explain(&mut lines, last, stated)? });
                break;
            }
        }
        verified.known_entry = verified.known_entry.or(known.filter(|_| last.hash == known).map(|_| last.number));
    }
    // With a hash to look for, an empty file is one that was emptied.
    if last == Link::START && verified.broken.is_none() && known.is_none() {
        return Err(AuditError::NoEntries);
    }
    Ok(Verified { entries: last.number, last_hash: last.hash, ..verified })
}

/// Looks through the rest of the log for the entry that should have followed `last`.
fn explain(lines: &mut Lines<impl BufRead>, last: Link, stated: Option<u64>) -> Result<Fault, AuditError> {
    let expected = last.number + 1;
    let (mut next, ahead) = (None, stated.filter(|stated| *stated > expected));
    while lines.advance()? {
        let Ok(Some(line)) = Line::read(&lines.bytes) else { continue };
        if line.link.number == expected && line.follows(last) {
            return Ok(if ahead.is_some() { Fault::Reordered { rightful: lines.number } } else { Fault::Inserted });
        }
        next = next.or(Some(line.link.number));
    }
    Ok(match (ahead, stated) {
        (Some(found), _) if next != Some(expected + 1) => Fault::Removed { expected, found },
        (_, None) if last == Link::START && next.is_none() => return Err(AuditError::NoEntries),
        (None, Some(stated)) if stated < expected && next.is_none() => Fault::Inserted,
        _ => Fault::Changed,
    })
}
