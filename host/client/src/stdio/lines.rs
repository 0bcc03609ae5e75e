//! Cuts a server's output into lines. The codecs of tokio-util look at one byte at a time, which takes as long as
//! parsing the message does.

use std::io;

use assay_model::limits::MESSAGE_BYTES;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

#[derive(Default)]
pub(super) struct Lines {
    /// How much of the buffer is known to hold no line end.
    searched: usize,
}

impl Decoder for Lines {
    /// With its line end.
    type Item = BytesMut;
    /// `FileTooLarge` for a line past the limit.
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        let end = memchr::memchr(b'\n', &buffer[self.searched..]).map(|offset| self.searched + offset);
        if end.unwrap_or(buffer.len()) > MESSAGE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.searched = if end.is_some() { 0 } else { buffer.len() };
        Ok(end.map(|end| buffer.split_to(end + 1)))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        let line = self.decode(buffer)?;
        self.searched = 0;
        Ok(line.or_else(|| (!buffer.is_empty()).then(|| buffer.split())))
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
        assert_eq!(found, ["one\n", "two\n", "three"]);
    }

    #[test]
    fn the_limit_is_on_the_line_without_its_end() {
        let is_taken =
            |bytes| Lines::default().decode(&mut [vec![b'a'; bytes], vec![b'\n']].concat()[..].into()).is_ok();
        assert_eq!([is_taken(MESSAGE_BYTES), is_taken(MESSAGE_BYTES + 1)], [true, false]);
    }
}
