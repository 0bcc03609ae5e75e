//! Checking what a pack returned, and finding the bytes that it points at.

use std::borrow::Cow;
use std::ops::Range;

use assay_model::json::{Type, Value};
use assay_model::{Confidence, Excerpt, Severity, Subject};

use crate::limits::ARGUMENTS;
use crate::prepare::LABELS;
use crate::run::{FieldText, Scene, Seen};
use crate::sandbox::wit;
use crate::{Mask, PackFailure};

const ARGUMENT_CHARACTERS: usize = 200;
const POINTER_CHARACTERS: usize = 1_000;
/// A larger object or array is pointed at, but not quoted.
const QUOTED_BYTES: usize = 2 << 10;

/// A pack's finding, checked. Its text is masked and cut to size.
#[derive(Clone, Debug)]
pub struct Detection {
    pub pack: usize,
    pub rule: usize,
    pub subject: usize,
    pub severity: Severity,
    pub confidence: Confidence,
    pub args: Vec<String>,
    pub pointer: String,
    pub excerpt: Excerpt,
    /// Bytes of the subject's document. A fact that is not written there has none.
    pub extent: Option<Range<usize>>,
}

pub(crate) struct Secret<'a> {
    text: &'a str,
    /// The disguised text that it was decoded from.
    disguised: Option<String>,
}

pub(crate) struct Masks {
    all: Mask,
    /// Without the disguised forms, whose decodings are safe to show once masked.
    as_written: Mask,
}

impl Masks {
    pub(crate) fn new(given: &[String], found: &[Secret<'_>]) -> Self {
        let as_written = || given.iter().map(String::as_str).chain(found.iter().map(|secret| secret.text));
        let disguised = found.iter().filter_map(|secret| secret.disguised.as_deref());
        Self { all: Mask::new(as_written().chain(disguised)), as_written: Mask::new(as_written()) }
    }

    pub(crate) fn withholding() -> Self {
        Self { all: Mask::withholding(), as_written: Mask::withholding() }
    }

    pub(crate) fn into_mask(self) -> Mask {
        self.all
    }
}

fn invalid(what: impl Into<String>) -> PackFailure {
    PackFailure::Invalid(what.into())
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn checked<'a>(seen: Seen<'a>, excerpt: wit::Excerpt) -> Result<(FieldText<'a>, Range<usize>), PackFailure> {
    let field = seen.field(excerpt.field)?;
    let span = widen(&(excerpt.span.start..excerpt.span.end));
    match field.text.get(span.clone()) {
        Some(_) => Ok((field, span)),
        None => Err(invalid(format!("the span {span:?} is not whole characters of a {}-byte field", field.text.len()))),
    }
}

pub(crate) fn secret<'a>(scene: &'a Scene, pack: usize, secret: &wit::Secret) -> Result<Secret<'a>, PackFailure> {
    let seen = scene.seen(pack, secret.subject)?;
    let (field, span) = checked(seen, secret.excerpt)?;
    let text = &field.text[span];
    let written = field
        .origin
        .disguised
        .as_ref()
        .map(|range| seen.subject.document.value(field.origin.node).text()[widen(range)].to_owned());
    Ok(Secret { text, disguised: written.filter(|written| !written.contains(text)) })
}

pub(crate) fn finding(
    scene: &Scene,
    pack: usize,
    finding: wit::Finding,
    masks: &Masks,
) -> Result<Detection, PackFailure> {
    let rules = &scene.rules.packs[pack].pack.manifest().rules;
    let rule = rules.get(finding.rule as usize).ok_or_else(|| invalid(format!("it has no rule {}", finding.rule)))?;
    let seen = scene.seen(pack, finding.subject)?;
    let severity = finding.severity.map_or(rule.severity, |severity| Severity::ALL[severity as usize]);
    if severity > rule.severity {
        return Err(invalid(format!("`{}` reported {severity}, above its declared {}", rule.id, rule.severity)));
    }
    if !rule.subjects.iter().any(|kind| kind == seen.subject.kind.as_str())
        || finding.subject as usize >= scene.subject_count()
    {
        return Err(invalid(format!("`{}` reported on a {}, which it did not ask for", rule.id, seen.subject.kind)));
    }
    if finding.args.len() > ARGUMENTS {
        return Err(invalid(format!("`{}` gave more than {ARGUMENTS} arguments", rule.id)));
    }
    let (pointer, excerpt, extent) = match finding.place {
        wit::Place::Text(excerpt) => in_text(seen, excerpt, masks)?,
        wit::Place::Body(pointer) => in_body(seen.subject, pointer, &masks.all)?,
        wit::Place::Fact(pointer) => in_facts(seen.subject, pointer, &masks.all)?,
    };
    Ok(Detection {
        pack,
        rule: finding.rule as usize,
        subject: finding.subject as usize,
        severity,
        confidence: Confidence::ALL[finding.confidence as usize],
        args: finding.args.into_iter().map(|arg| shown(arg, ARGUMENT_CHARACTERS, &masks.all)).collect(),
        pointer: shown_pointer(pointer, &masks.all),
        excerpt,
        extent,
    })
}

fn shown(text: String, characters: usize, mask: &Mask) -> String {
    let masked = match mask.apply(&text) {
        Cow::Borrowed(same) if std::ptr::eq(same, &*text) => None,
        changed => Some(changed.into_owned()),
    };
    let mut text = masked.unwrap_or(text);
    if text.len() > characters
        && let Some((cut, _)) = text.char_indices().nth(characters)
    {
        text.replace_range(cut.., "…");
    }
    text
}

/// A secret in a key is written with escapes in a pointer, so each step is also checked without them.
fn shown_pointer(pointer: String, mask: &Mask) -> String {
    if !pointer.contains('~') || mask.withholds() {
        return shown(pointer, POINTER_CHARACTERS, mask);
    }
    let step =
        |step: &str| mask.apply(&step.replace("~1", "/").replace("~0", "~")).replace('~', "~0").replace('/', "~1");
    shown(pointer.split('/').map(step).collect::<Vec<_>>().join("/"), POINTER_CHARACTERS, mask)
}

type Located = (String, Excerpt, Option<Range<usize>>);

fn in_text(seen: Seen<'_>, excerpt: wit::Excerpt, masks: &Masks) -> Result<Located, PackFailure> {
    let (field, span) = checked(seen, excerpt)?;
    let value = seen.subject.document.value(field.origin.node);
    let written = field.origin.disguised.as_ref().map_or(span.clone(), widen);
    let excerpt = match &field.origin.disguised {
        None => masks.all.excerpt(field.text, span),
        // A secret that is reversed or otherwise decoded would slip past the mask.
        Some(_) if masks.as_written.touches(&value.text(), written.clone()) => {
            masks.all.excerpt(&value.text(), written.clone())
        }
        Some(_) => {
            Excerpt { decoded_from: Some(LABELS[usize::from(field.disguise)]), ..masks.all.excerpt(field.text, span) }
        }
    };
    let extent = value.source_offset(written.start)..value.source_offset(written.end);
    Ok((value.pointer_from(seen.subject.node), excerpt, Some(extent)))
}

fn quote(value: Value<'_>, mask: &Mask) -> Excerpt {
    let text = match value.kind() {
        Type::Array | Type::Object if value.range().len() > QUOTED_BYTES => return Excerpt::default(),
        // Escapes would hide a secret from the mask, so the strings inside are checked first.
        Type::Array | Type::Object if holds_secret(value, mask) => return Excerpt::default(),
        Type::Array | Type::Object => Cow::Owned(value.canonical()),
        _ => value.text(),
    };
    mask.excerpt(&text, 0..text.len())
}

fn holds_secret(value: Value<'_>, mask: &Mask) -> bool {
    value.as_str().is_some_and(|text| mask.touches(&text, 0..text.len()))
        || value.items().any(|item| holds_secret(item, mask))
        || value.members().any(|(key, member)| holds_secret(key, mask) || holds_secret(member, mask))
}

fn in_body(subject: &Subject, pointer: String, mask: &Mask) -> Result<Located, PackFailure> {
    if pointer.is_empty() {
        // The opening brace alone, so that a finding on the whole subject overlaps none inside it.
        let start = subject.body().range().start;
        return Ok((pointer, mask.excerpt(&subject.name, 0..subject.name.len()), Some(start..start + 1)));
    }
    let value = subject.body().lookup(&pointer).ok_or_else(|| invalid("a finding points at nothing in its subject"))?;
    Ok((pointer, quote(value, mask), Some(value.range())))
}

fn in_facts(subject: &Subject, pointer: String, mask: &Mask) -> Result<Located, PackFailure> {
    let fact = subject.facts.as_ref().and_then(|facts| facts.root().lookup(&pointer));
    let fact = fact.ok_or_else(|| invalid("a finding points at nothing in its subject's facts"))?;
    // A saved listing can state some facts itself, and then they have a line.
    let stated = subject.body().lookup(&pointer).filter(|stated| stated.text() == fact.text());
    Ok((pointer, quote(fact, mask), stated.map(Value::range)))
}
