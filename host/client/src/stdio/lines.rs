//! Cuts a server's output into lines. The codecs of tokio-util look at one byte at a time, which takes as long as
//! parsing the message does.

use std::io;

use assay_model::limits::MESSAGE_BYTES;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

/// How much of each end of a long line is kept. An id stands before or after the bulk of a message.
const END_BYTES: usize = 512;

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    /// It may have its line end.
    Whole(Vec<u8>),
    /// The start of a line past the limit, and then its end.
    TooLong(Vec<u8>),
}

/// By default a line past the limit is the error `FileTooLarge`.
#[derive(Default)]
pub struct Lines {
    /// How much of the buffer is known to hold no line end.
    searched: usize,
    skips: bool,
    is_skipping: bool,
}

impl Lines {
    pub fn skipping_long_ones() -> Self {
        Self { skips: true, ..Self::default() }
    }
}

impl Decoder for Lines {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        let end = memchr::memchr(b'\n', &buffer[self.searched..]).map(|offset| self.searched + offset);
        let length = end.unwrap_or(buffer.len());
        self.is_skipping |= length > MESSAGE_BYTES;
        if self.is_skipping {
            if !self.skips {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            buffer.copy_within(length - END_BYTES.., END_BYTES);
            buffer.truncate(buffer.len() - (length - 2 * END_BYTES));
        }
        self.searched = if end.is_some() { 0 } else { buffer.len() };
        Ok(end.map(|end| match std::mem::take(&mut self.is_skipping) {
            true => Line::TooLong(buffer.split_to(2 * END_BYTES + 1).to_vec()),
            false => Line::Whole(buffer.split_to(end + 1).to_vec()),
        }))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        let line = self.decode(buffer)?;
        self.searched = 0;
        if line.is_some() || buffer.is_empty() {
            return Ok(line);
        }
        let kind = if std::mem::take(&mut self.is_skipping) { Line::TooLong } else { Line::Whole };
        Ok(Some(kind(buffer.split().to_vec())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_whole_however_they_arrive() {
        let (mut lines, mut buffer, mut found) = (Lines::default(), BytesMut::new(), Vec::new());
        for piece in ["o", "ne\ntwo\nthr", "", "ee"] {
            buffer.extend_from_slice(piece.as_bytes());
            found.extend(std::iter::from_fn(|| lines.decode(&mut buffer).expect("it is short")));
        }
        found.extend(std::iter::from_fn(|| lines.decode_eof(&mut buffer).expect("it is short")));
        assert_eq!(found, ["one\n", "two\n", "three"].map(|line| Line::Whole(line.into())));
    }

    #[test]
    fn a_long_line_is_skipped_in_bounded_memory_and_its_ends_are_kept() {
        let (mut lines, mut buffer) = (Lines::skipping_long_ones(), BytesMut::from("start"));
        for _ in 0..3 {
            buffer.extend_from_slice(&vec![b'a'; MESSAGE_BYTES]);
            assert_eq!((lines.decode(&mut buffer).expect("it skips"), buffer.len()), (None, 2 * END_BYTES));
        }
        buffer.extend_from_slice(b"end\nnext\n");
        let found: Vec<_> = std::iter::from_fn(|| lines.decode(&mut buffer).expect("it skips")).collect();
        let ends = format!("start{}end\n", "a".repeat(2 * END_BYTES - 8));
        assert_eq!(found, [Line::TooLong(ends.into()), Line::Whole("next\n".into())]);
    }

    #[test]
    fn the_limit_is_on_the_line_without_its_end() {
        let is_taken =
            |bytes| Lines::default().decode(&mut [vec![b'a'; bytes], vec![b'\n']].concat()[..].into()).is_ok();
        assert_eq!([is_taken(MESSAGE_BYTES), is_taken(MESSAGE_BYTES + 1)], [true, false]);
    }
}
