//! From a line to a frame, and whom to tell when it is none.

use assay_client::Line;

use crate::{Frame, Id, Unreadable};

/// How far from either end of a message its id is looked for.
const NEAR: usize = 512;

pub(super) type Read = Result<Frame, Unreadable>;

/// What can be told of a message that cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Remains {
    pub(super) id: Id,
    pub(super) written_id: String,
    pub(super) is_request: bool,
}

/// None for a blank line.
pub(super) fn read(line: Line) -> Option<(Read, Option<Remains>)> {
    let mut bytes = match line {
        Line::Whole(bytes) => bytes,
        Line::TooLong(ends) => return Some((Err(Unreadable::TooLarge), remains(&ends))),
    };
    bytes.truncate(bytes.trim_ascii_end().len());
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    if bytes.is_empty() {
        return None;
    }
    let ends = [&bytes[..bytes.len().min(NEAR)], &bytes[bytes.len().saturating_sub(NEAR)..]].concat();
    let read = Frame::read(bytes);
    let remains = if frame_in(&read).is_none() { remains(&ends) } else { None };
    Some((read, remains))
}

/// An ambiguous frame is still answered, and passes under `--monitor`.
pub(super) fn frame_in(read: &Read) -> Option<&Frame> {
    match read {
        Ok(frame) | Err(Unreadable::Ambiguous(_, frame)) => Some(frame),
        Err(_) => None,
    }
}

/// Reads the members before and after the bulk of a message. It only decides who gets an error.
fn remains(ends: &[u8]) -> Option<Remains> {
    let text = String::from_utf8_lossy(ends);
    let bulk = ["\"params\"", "\"result\"", "\"error\""].iter().filter_map(|key| text.find(key)).min()?;
    let head = Frame::parse(format!("{}\"params\":0}}", &text[..bulk])).ok()?;
    let tail = || Frame::parse(format!("{{{}", &text[text.rfind("\"id\"")?..])).ok();
    let holder = if head.id().is_some() { head } else { tail()? };
    let written_id = holder.root().get("id")?.source().to_owned();
    Some(Remains { id: holder.id()?, written_id, is_request: text[bulk..].starts_with("\"params\"") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_at_either_end_and_never_inside() {
        let found = |ends: &str| remains(ends.as_bytes()).map(|it| (it.written_id, it.is_request));
        assert_eq!(found(r#"{"jsonrpc":"2.0","id":"a","result":{"id":4,"te aaa"}}"#), Some((r#""a""#.into(), false)));
        assert_eq!(found("{\"method\":\"m\",\"params\":{\"te aaa\"},\"id\":7}\r\n"), Some(("7".into(), true)));
        assert_eq!(found(r#"{"method":"m","params":{"te aaa","id":7}}"#), None);
        assert_eq!(found("Listening, with \"id\":7}"), None);
    }
}
