//! Keeping secrets out of everything that is shown or stored.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use assay_model::Excerpt;

const MASKED: &str = "[masked]";
const WITHHELD: &str = "[withheld]";
/// A shorter value, such as the `1` of `DEBUG=1`, is no secret, and masking it would garble everything.
const SHORTEST_SECRET: usize = 4;
/// A shorter secret is masked only where it stands as a word of its own.
const DISTINCTIVE_SECRET: usize = 8;
const EVIDENCE_BYTES: usize = 600;
const CONTEXT_BYTES: usize = 160;

/// The secrets of one target.
#[derive(Debug, Default)]
pub struct Mask {
    /// Case is ignored, since a pack may quote folded text.
    secrets: Option<AhoCorasick>,
    withholds: bool,
}

impl Mask {
    pub(crate) fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        // Output is often cut into lines, so each line of a longer secret is one too.
        let mut secrets: Vec<&str> = secrets
            .flat_map(|secret| secret.lines().map(str::trim))
            .filter(|secret| secret.len() >= SHORTEST_SECRET)
            .collect();
        secrets.sort_unstable();
        secrets.dedup();
        if secrets.is_empty() {
            return Self::default();
        }
        let secrets = AhoCorasick::builder().ascii_case_insensitive(true).build(secrets).ok();
        Self { withholds: secrets.is_none(), secrets }
    }

    /// For when the secrets are not known, because a pack that finds them failed.
    pub(crate) fn withholding() -> Self {
        Self { secrets: None, withholds: true }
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

    pub(crate) fn touches(&self, text: &str, range: Range<usize>) -> bool {
        self.spans(text, range.clone()).iter().any(|span| span.start < range.end && range.start < span.end)
    }

    /// `span` of `text` with some of its surroundings. A secret that a cut falls inside is masked whole.
    pub(crate) fn excerpt(&self, text: &str, span: Range<usize>) -> Excerpt {
        if self.withholds {
            return Excerpt { evidence: WITHHELD.to_owned(), ..Excerpt::default() };
        }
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
        let Some(secrets) = &self.secrets else { return Vec::new() };
        let reach = secrets.max_pattern_len();
        let near = range.start.saturating_sub(reach)..text.len().min(range.end + reach);
        let is_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        let mut spans: Vec<Range<usize>> = Vec::new();
        // Matches come in order of their end.
        for found in secrets.find_overlapping_iter(aho_corasick::Input::new(text).span(near)) {
            let mut span = found.range();
            if span.len() < DISTINCTIVE_SECRET && (is_word(span.start.wrapping_sub(1)) || is_word(span.end)) {
                continue;
            }
            while let Some(last) = spans.pop_if(|last| last.end >= span.start) {
                span.start = span.start.min(last.start);
            }
            spans.push(span);
        }
        spans
    }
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
