use assay_sdk::prelude::*;

use crate::definition::{self, member};
use crate::seen::Seen;

pub(crate) static RULE: Rule = Rule {
    id: "duplicate-key",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[TOOL, PROMPT, RESOURCE],
    tags: &["check:definitions", "quality", "CWE-436", "MCP03:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Duplicate JSON key",
            message: "the key `{0}` appears twice in one object",
            fix: "Keep one value for each key.",
        },
        Wording {
            language: "es",
            title: "Clave JSON duplicada",
            message: "la clave `{0}` aparece dos veces en un mismo objeto",
            fix: "Deja un solo valor por clave.",
        },
    ],
    about: "Parsers disagree on which of two equal keys counts, so a reviewer can be shown one description or hint \
        while the model is given the other. No JSON library writes this by accident. The rule checks a definition's \
        own fields and annotations, and the whole of it once a parameter or a parameter's description is repeated.",
    translations: &[Translation {
        language: "es",
        about: "Los analizadores discrepan sobre cuál de dos claves iguales vale, así que un revisor puede ver una \
            descripción o una indicación mientras el modelo recibe la otra. Ninguna biblioteca de JSON escribe esto \
            por accidente. La regla revisa los campos y las anotaciones de una definición, y toda ella si se repite un \
            parámetro o la descripción de uno.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// Each object costs a search of the subject.
const OBJECTS: usize = 1_000;

fn check(subject: &Subject, report: &mut Report) {
    let members = definition::members(subject);
    let mut pending: Vec<Json> = Vec::new();
    if has_repeated_text(subject) {
        pending.extend(members.iter().filter(|member| is_container(member)).cloned());
    } else {
        pending.extend(member(&members, "annotations").cloned());
    }
    let mut repeated = repeat(&members);
    for _ in 0..OBJECTS {
        let Some(object) = pending.pop().filter(|_| repeated.is_none()) else { break };
        let children = object.children();
        repeated = repeat(&children);
        pending.extend(children.into_iter().filter(is_container));
    }
    if let Some(member) = repeated {
        report.flag(&member).arg(member.key());
    }
}

fn is_container(value: &Json) -> bool {
    matches!(value.kind(), JsonType::Object | JsonType::Array)
}

#[inline(never)]
fn repeat(members: &[Json]) -> Option<Json> {
    let mut seen = Seen::default();
    members.iter().find(|member| seen.repeats(0, member.key().as_bytes())).cloned()
}

/// Two branches of an `anyOf` repeat text too, so this is only a clue.
fn has_repeated_text(subject: &Subject) -> bool {
    let mut seen = Seen::default();
    let identity = |param: Param| param.name().position() + 1;
    subject.params().any(|param| {
        let group = param.parent().map_or(0, identity) * 2 + usize::from(param.is(Traits::OUTPUT));
        seen.repeats(group, param.name().as_bytes())
    }) || subject.fields().filter(|field| field.role() == Role::ParamDescription && field.disguise().is_none()).any(
        |field| field.param().and_then(Param::description).is_some_and(|first| first.position() != field.position()),
    )
}
