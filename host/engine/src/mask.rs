//! Keeping secrets out of everything that is shown or stored.

use std::borrow::Cow;
use std::ops::Range;

use assay_model::Excerpt;
use foldhash::HashSet;

pub const MASKED: &str = "[masked]";
pub(crate) const WITHHELD: &str = "[withheld]";
/// A shorter value, such as the `1` of `DEBUG=1`, is no secret, and masking it would garble everything.
pub(crate) const SHORTEST_SECRET: usize = 4;
/// A shorter secret is masked only where it stands as a word of its own.
const DISTINCTIVE_SECRET: usize = 8;
/// A longer secret is kept in pieces of this size. So the cost of masking a text does not depend on the secrets,
/// and a secret that something else has cut short is still masked.
const PIECE_BYTES: usize = u32::BITS as usize;
const BUCKET_BITS: u32 = 12;
const EVIDENCE_BYTES: usize = 600;
const CONTEXT_BYTES: usize = 160;

/// The secrets of one target.
#[derive(Debug, Default)]
pub struct Mask {
    /// In lower case, since a pack may quote folded text.
    pieces: HashSet<Box<[u8]>>,
    /// For each first four bytes, a bit for each length of piece that starts with them. The highest bit is length 1.
    lengths: Vec<u32>,
    withholds: bool,
    /// The mask of the leading packs alone, when a later one masks too.
    leading: Option<Box<Self>>,
    /// What the leading packs found, without the values that were given.
    found: Option<Box<Self>>,
}

fn bucket(text: &[u8]) -> Option<usize> {
    let start = u32::from_le_bytes(text.first_chunk()?.map(|byte| byte.to_ascii_lowercase()));
    Some((start.wrapping_mul(0x9e37_79b1) >> (u32::BITS - BUCKET_BITS)) as usize)
}

impl Mask {
    pub(crate) fn add(&mut self, secret: &str) {
        // Output is often cut into lines, so each line of a longer secret is one too.
        for line in secret.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_SECRET) {
            let mut rest = line;
            while rest.len() > PIECE_BYTES {
                let (piece, later) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
                self.add_piece(piece);
                rest = later;
            }
            // The last piece overlaps the one before, so that it is as distinctive.
            self.add_piece(&line[line.ceil_char_boundary(line.len().saturating_sub(PIECE_BYTES))..]);
        }
    }

    fn add_piece(&mut self, piece: &str) {
        if let Some(bucket) = bucket(piece.as_bytes()) {
            self.lengths.resize(1 << BUCKET_BITS, 0);
            self.lengths[bucket] |= 1 << (PIECE_BYTES - piece.len());
            self.pieces.insert(piece.as_bytes().to_ascii_lowercase().into());
        }
    }

    /// For when the secrets are not known, because a pack that finds them failed.
    pub(crate) fn withholding() -> Self {
        Self { withholds: true, ..Self::default() }
    }

    pub(crate) fn withholding_all_but_names(self) -> Self {
        Self { leading: self.leading, found: self.found, ..Self::withholding() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub(crate) fn with_leading(self, leading: Option<Self>) -> Self {
        Self { leading: leading.map(Box::new), ..self }
    }

    /// For what says where a finding is: the names of its target, file and subject. Only leading packs can hide those.
    pub fn for_names(&self) -> &Self {
        self.leading.as_deref().unwrap_or(self)
    }

    pub(crate) fn with_found<'a>(self, secrets: impl Iterator<Item = &'a str>) -> Self {
        let mut found = Self::default();
        secrets.for_each(|secret| found.add(secret));
        Self { found: (!found.is_empty()).then(|| Box::new(found)), ..self }
    }

    /// The mask of what the leading packs know to be credentials, if they found any.
    pub fn found(&self) -> Option<&Self> {
        self.found.as_deref()
    }

    pub fn withholds(&self) -> bool {
        self.withholds
    }

    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.withholds && !text.is_empty() {
            return Cow::Borrowed(WITHHELD);
        }
        match &self.spans(text, 0..text.len())[..] {
            [] => Cow::Borrowed(text),
            spans => Cow::Owned(copy(text, 0..text.len(), spans)),
        }
    }

    /// How much of a text [`Self::head`] needs to show this many characters of it.
    pub(crate) const fn bytes_read(characters: usize) -> usize {
        characters * char::MAX.len_utf8() + 2 * PIECE_BYTES
    }

    /// The start of `text`, masked. The rest is not read, however long it is.
    pub(crate) fn head(&self, text: String, characters: usize) -> String {
        let cut = if text.len() > characters { text.char_indices().nth(characters) } else { None };
        match cut {
            Some((cut, _)) => self.part(&text, 0..cut) + "…",
            None if self.is_empty() => text,
            None => self.apply(&text).into_owned(),
        }
    }

    /// `range` of `text`, masked. So is the part of a secret that reaches into it.
    pub(crate) fn part(&self, text: &str, range: Range<usize>) -> String {
        copy(text, range.clone(), &self.spans(text, range))
    }

    pub(crate) fn touches(&self, text: &str, range: Range<usize>) -> bool {
        self.matches(text, range.clone()).any(|span| span.start < range.end && range.start < span.end)
    }

    /// `span` of `text` with some of its surroundings. A secret that a cut falls inside is masked whole.
    pub(crate) fn excerpt(&self, text: &str, span: Range<usize>) -> Excerpt {
        let cut = text.floor_char_boundary(span.end.min(span.start + EVIDENCE_BYTES));
        let from = text.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
        let to = if cut < span.end { cut } else { text.floor_char_boundary(cut + CONTEXT_BYTES) };
        let secrets = self.spans(text, from..to);
        let around = |at: usize| secrets.iter().find(|secret| secret.start < at && at < secret.end);
        let start = around(span.start).map_or(span.start, |secret| secret.start);
        let end = around(cut).map_or(cut, |secret| secret.end);
        let mut excerpt = Excerpt {
            before: copy(text, from.min(start)..start, &secrets),
            evidence: copy(text, start..end, &secrets),
            after: copy(text, end..to.max(end), &secrets),
            decoded_from: None,
        };
        if from > 0 {
            excerpt.before.insert(0, '…');
        }
        if end < span.end {
            excerpt.evidence.push('…');
        } else if to.max(end) < text.len() {
            excerpt.after.push('…');
        }
        excerpt
    }

    /// Where secrets stand in or near `range`, in order, with those that overlap joined.
    fn spans(&self, text: &str, range: Range<usize>) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for span in self.matches(text, range) {
            match spans.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => spans.push(span),
            }
        }
        spans
    }

    /// The longest piece that starts at each byte in or just before `range`.
    pub(crate) fn matches(&self, text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let starts = if self.is_empty() { 0..0 } else { range.start.saturating_sub(PIECE_BYTES)..range.end };
        starts.filter_map(|start| self.piece_at(text.as_bytes(), start))
    }

    fn piece_at(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        let mut lengths = self.lengths[bucket(&text[start..])?];
        while lengths != 0 {
            let span = start..start + PIECE_BYTES - lengths.trailing_zeros() as usize;
            lengths &= lengths - 1;
            let Some(written) = text.get(span.clone()) else { continue };
            let piece = &mut [0; PIECE_BYTES][..written.len()];
            piece.copy_from_slice(written);
            piece.make_ascii_lowercase();
            if self.pieces.contains(&*piece) && (span.len() >= DISTINCTIVE_SECRET || is_whole_word(text, &span)) {
                return Some(span);
            }
        }
        None
    }
}

fn is_whole_word(text: &[u8], span: &Range<usize>) -> bool {
    let continues = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    // In a JSON Pointer, these stand for punctuation.
    let follows_escape = matches!(text[..span.start], [.., b'~', b'0' | b'1']);
    (follows_escape || !continues(span.start.wrapping_sub(1))) && !continues(span.end)
}

fn copy(text: &str, range: Range<usize>, secrets: &[Range<usize>]) -> String {
    let mut out = String::with_capacity(range.len());
    let mut at = range.start;
    for secret in secrets.iter().filter(|secret| secret.start.max(range.start) < secret.end.min(range.end)) {
        out.push_str(&text[at..secret.start.max(at)]);
        out.push_str(MASKED);
        at = secret.end.min(range.end);
    }
    out + &text[at..range.end]
}
