//! Checking what a pack returned, and finding the bytes that it points at.

use std::borrow::Cow;
use std::ops::Range;

use assay_model::json::{Type, Value};
use assay_model::{Confidence, Excerpt, Phrase, Severity, Subject, say};

use crate::limits::ARGUMENTS;
use crate::mask::{MASKED, SHORTEST_SECRET, WITHHELD};
use crate::prepare::LABELS;
use crate::run::{FieldText, Scene, Seen};
use crate::sandbox::wit;
use crate::secrets::Secrets;
use crate::{Mask, PackFailure};

const ARGUMENT_CHARACTERS: usize = 200;
const POINTER_CHARACTERS: usize = 1_000;
/// A larger object or array is pointed at, but not quoted.
const QUOTED_BYTES: usize = 2 << 10;
/// How far from a finding its arguments are taken to come from.
const NEARBY_BYTES: usize = 1 << 10;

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
    /// For the fingerprint, never to be shown: the evidence as the leading packs alone mask it, if others hid more.
    pub lasting_evidence: Option<String>,
    /// Bytes of the subject's document. A fact that is not written there has none.
    pub extent: Option<Range<usize>>,
}

impl Detection {
    /// Takes out all that came from the target, but for a pointer that the mask for names allows.
    pub(crate) fn withhold(&mut self, mask: &Mask) {
        let texts = self.args.iter_mut().chain(mask.for_names().withholds().then_some(&mut self.pointer));
        texts.filter(|text| !text.is_empty()).for_each(|text| WITHHELD.clone_into(text));
        let shown =
            std::mem::replace(&mut self.excerpt, Excerpt { evidence: WITHHELD.to_owned(), ..Excerpt::default() });
        let lasting = self.lasting_evidence.take().unwrap_or(shown.evidence);
        self.lasting_evidence = (!mask.for_names().withholds()).then_some(lasting);
    }
}

fn invalid(what: impl Into<String>) -> PackFailure {
    PackFailure::Invalid(what.into())
}

fn checked<'a>(seen: Seen<'a>, excerpt: wit::Excerpt) -> Result<(FieldText<'a>, Range<usize>), PackFailure> {
    let field = seen.field(excerpt.field)?;
    let span = excerpt.span.start as usize..excerpt.span.end as usize;
    match field.text.get(span.clone()) {
        Some(_) => Ok((field, span)),
        None => Err(invalid(say!(
            "the span {span:?} is not whole characters of a {}-byte field",
            "el intervalo {span:?} no abarca caracteres enteros de un campo de {} bytes",
            field.text.len()
        ))),
    }
}

pub(crate) fn secret<'a>(scene: &'a Scene, pack: usize, secret: &wit::Secret) -> Result<&'a str, PackFailure> {
    let (field, span) = checked(scene.seen(pack, secret.subject)?, secret.excerpt)?;
    Ok(&field.text[span])
}

pub(crate) fn finding(
    scene: &Scene,
    pack: usize,
    mut finding: wit::Finding,
    secrets: &Secrets,
    lasting: Option<&Secrets>,
) -> Result<Detection, PackFailure> {
    let rules = &scene.rules.packs[pack].pack.manifest().rules;
    let rule = rules
        .get(finding.rule as usize)
        .ok_or_else(|| invalid(say!("it has no rule {}", "no tiene la regla {}", finding.rule)))?;
    let seen = scene.seen(pack, finding.subject)?;
    let subject = (finding.subject - scene.first_id) as usize;
    let severity = finding.severity.map_or(rule.severity, |severity| Severity::ALL[severity as usize]);
    if severity > rule.severity {
        return Err(invalid(say!(
            "`{}` reported {severity}, above its declared {}",
            "`{}` notificó {severity}, por encima de la gravedad declarada, {}",
            rule.id,
            rule.severity
        )));
    }
    if !rule.subjects.iter().any(|kind| kind == seen.subject.kind.as_str()) || subject >= scene.subject_count() {
        return Err(invalid(say!(
            "`{}` reported on a {}, which it did not ask for",
            "`{}` notificó algo sobre un elemento de tipo {}, que no había pedido",
            rule.id,
            seen.subject.kind
        )));
    }
    if finding.args.len() > ARGUMENTS {
        return Err(invalid(say!(
            "`{}` gave more than {ARGUMENTS} arguments",
            "`{}` dio más de {ARGUMENTS} argumentos",
            rule.id
        )));
    }
    let mask = &secrets.mask;
    let locate = |place: wit::Place, args: &mut [String], secrets: &Secrets| match place {
        wit::Place::Text(excerpt) => in_text(seen, excerpt, args, secrets),
        wit::Place::Body(pointer) => in_body(seen.subject, pointer, &secrets.mask),
        wit::Place::Fact(pointer) => in_facts(seen.subject, pointer, &secrets.mask),
    };
    let lasting = lasting.map(|secrets| locate(finding.place.clone(), &mut [], secrets)).transpose()?;
    let (pointer, excerpt, extent) = locate(finding.place, &mut finding.args, secrets)?;
    Ok(Detection {
        pack,
        rule: finding.rule as usize,
        subject,
        severity,
        confidence: Confidence::ALL[finding.confidence as usize],
        args: finding.args.into_iter().map(|arg| mask.head(arg, ARGUMENT_CHARACTERS)).collect(),
        pointer: mask.for_names().head(pointer, POINTER_CHARACTERS),
        excerpt,
        lasting_evidence: lasting.map(|(_, excerpt, _)| excerpt.evidence),
        extent,
    })
}

type Located = (String, Excerpt, Option<Range<usize>>);

fn in_text(
    seen: Seen<'_>,
    excerpt: wit::Excerpt,
    args: &mut [String],
    secrets: &Secrets,
) -> Result<Located, PackFailure> {
    let (field, span) = checked(seen, excerpt)?;
    let mask = &secrets.mask;
    let is_scrambled = field.origin.disguised.is_some() && secrets.are_scrambled_in(&field);
    if !mask.is_empty() {
        args.iter_mut().for_each(|arg| mask_quotation(arg, (field.text, span.start), mask, is_scrambled));
    }
    let (excerpt, written) = match field.origin.disguised {
        None => (mask.excerpt(field.text, span.clone()), span),
        Some(_) if is_scrambled => (mask.excerpt(field.written, field.disguised()), field.disguised()),
        Some(_) => {
            let decoded_from = Some(LABELS[usize::from(field.disguise)].into());
            (Excerpt { decoded_from, ..mask.excerpt(field.text, span) }, field.disguised())
        }
    };
    let value = seen.subject.document.value(field.origin.node);
    let extent = value.source_offset(written.start)..value.source_offset(written.end);
    Ok((value.pointer_head(seen.subject.node, Mask::bytes_read(POINTER_CHARACTERS)), excerpt, Some(extent)))
}

/// An argument that quotes `text` near `at` is masked as it stands there, since it may begin or end inside a secret.
fn mask_quotation(arg: &mut String, (text, at): (&str, usize), mask: &Mask, is_scrambled: bool) {
    let from = text.floor_char_boundary(at.saturating_sub(NEARBY_BYTES));
    let near = &text[from..text.floor_char_boundary(at + 2 * NEARBY_BYTES)];
    let quoted = &arg[..arg.floor_char_boundary(NEARBY_BYTES)];
    let is_secret = |start: &usize| is_scrambled || mask.touches(text, *start..start + quoted.len());
    let mut starts = near.match_indices(quoted).map(|(start, _)| from + start);
    // An ordinary word, or a count, can be part of a secret by chance.
    if quoted.len() >= SHORTEST_SECRET
        && let Some(start) = starts.next().filter(is_secret)
        && starts.all(|start| is_secret(&start))
    {
        let rest = if quoted.len() < arg.len() { "…" } else { "" };
        *arg = if is_scrambled { MASKED.to_owned() } else { mask.part(text, start..start + quoted.len()) + rest };
    }
}

fn quote(value: Value<'_>, mask: &Mask) -> Excerpt {
    let text = match value.kind() {
        Type::Array | Type::Object if value.range().len() > QUOTED_BYTES => return Excerpt::default(),
        // Escapes would hide a secret from the mask, so the strings inside are checked first.
        Type::Array | Type::Object if holds_secret(value, mask) => return Excerpt::default(),
        Type::Array | Type::Object => Cow::Owned(value.canonical()),
        _ => value.text_head(QUOTED_BYTES),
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
    let value = subject.body().lookup_nearest(&pointer).ok_or_else(|| {
        invalid(
            Phrase("a finding points at nothing in its subject", "un hallazgo no apunta a nada en su elemento").get(),
        )
    })?;
    Ok((pointer, quote(value, mask), Some(value.range())))
}

fn in_facts(subject: &Subject, pointer: String, mask: &Mask) -> Result<Located, PackFailure> {
    let fact = subject.facts.as_ref().and_then(|facts| facts.root().lookup(&pointer));
    let fact = fact.ok_or_else(|| {
        invalid(
            Phrase(
                "a finding points at nothing in its subject's facts",
                "un hallazgo no apunta a nada en los datos observados de su elemento",
            )
            .get(),
        )
    })?;
    // A saved listing can state some facts itself, and then they have a line.
    let stated =
        subject.body().lookup(&pointer).filter(|stated| stated.text_head(QUOTED_BYTES) == fact.text_head(QUOTED_BYTES));
    let written = subject.source_of_fact(&pointer).or(stated);
    Ok((pointer, quote(fact, mask), written.map(Value::range)))
}
