//! From what the packs detected to one target's report.

use std::cmp::Reverse;
use std::sync::Arc;

use assay_engine::{Detection, Mask, Outcome, PackFailure};
use assay_model::{
    CheckStatus, Collected, Confidence, Excerpt, Finding, Kind, Location, Phrase, Step, Subject, SubjectKind,
    SubjectName, Target, TargetKind, Verdict, say,
};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::overlap::{self, Candidate};
use crate::pins::Unmasked;
use crate::plan::Plan;
use crate::policy::Standing;
use crate::{fingerprint, gate, protocol, quality, score};

/// Fewer than this are not worth handing to another core.
pub(crate) const FINDINGS_PER_TASK: usize = 512;
/// A name is repeated in each of its subject's findings, so a huge one would multiply the report's size.
const NAME_CHARACTERS: usize = 256;

/// `subjects` were taken out of `collected`.
pub(crate) fn judge(
    collected: Collected,
    subjects: &[Subject],
    outcome: Outcome,
    plan: &Plan,
    standing: &Standing,
) -> Target {
    let Outcome { mut detections, failures, mask } = outcome;
    detections.retain(|it| subjects[it.subject].proves.as_ref().is_none_or(|own| own.rule == *plan.catalog.id_of(it)));
    let has_definitions = subjects.first().is_none_or(|subject| subject.kind != SubjectKind::Exchange);
    let pins = plan.pins.as_ref().filter(|_| has_definitions).map(|pins| (pins, Unmasked::of(&collected)));
    let mut errors: Vec<String> = collected.errors.iter().map(|error| mask.apply(error).into_owned()).collect();
    errors.extend(failures.iter().map(|(pack, failure)| failure_text(&plan.catalog.packs[*pack].name, failure, &mask)));
    // What is left of a config may be of no interest to the chosen rules.
    if errors.is_empty()
        && !standing.is_barred
        && collected.kind != TargetKind::Settings
        && !any_rule_looks(subjects, plan)
    {
        errors.push(
            Phrase(
                "no rule that is switched on looks at anything in this target; change --select or --ignore",
                "ninguna regla activada examina nada de este objetivo; cambia --select o --ignore",
            )
            .get()
            .into(),
        );
    }
    let complete = errors.is_empty();

    let mut candidates = overlap::distinct(&detections, plan);
    let ruling =
        plan.policy.as_ref().map(|it| it.rule(standing, &collected.name, subjects, &detections, &mut candidates));
    let low_confidence = candidates.iter().filter(|candidate| candidate.confidence == Confidence::Low).count();
    candidates.retain(|candidate| candidate.confidence > Confidence::Low || plan.list_low_confidence);
    sort_worst_first(&mut candidates, plan);

    let mut findings = findings(&candidates, detections, subjects, &mask, plan);
    fingerprint::number(&mut findings);
    let is_held = |candidate: &Candidate| ruling.as_ref().is_some_and(|ruling| ruling.holds(candidate));
    findings.iter_mut().zip(&candidates).for_each(|(finding, candidate)| finding.is_held = is_held(candidate));
    plan.suppressions.apply(&shown_name(&collected.name, &mask), &mut findings, &mut candidates, is_held);
    let quality_score = quality::score(subjects, &candidates, plan).filter(|_| complete);
    let mut protocol_checks = collected.protocol_checks;
    if !failures.is_empty() {
        // The pack that failed may be the one that judges them.
        let ran = protocol_checks.iter_mut().filter(|check| check.status == CheckStatus::Passed);
        ran.for_each(|check| check.status = CheckStatus::NotRun);
    }
    let protocol_score = protocol::judge(&mut protocol_checks, subjects, &candidates, plan);
    let score = score::attribute(&mut findings);
    let (mut verdict, mut failed_gates) = gate::decide(&mut findings, &candidates, score, complete, plan);
    if let Some(ruling) = ruling {
        ruling.tighten(&mut findings, &candidates, &mut verdict, &mut failed_gates);
    }
    if verdict == Verdict::Incomplete {
        findings.iter_mut().for_each(|finding| finding.points = 0);
    }
    let mut target = Target {
        name: shown_name(&collected.name, &mask),
        origin: mask.apply(&collected.origin).into_owned(),
        kind: collected.kind,
        client: collected.client,
        location: collected.location.map(|it| Location { file: mask.for_names().apply(&it.file).into(), ..it }),
        notes: collected.notes.iter().map(|note| mask.apply(note).into_owned()).collect(),
        complete,
        verdict,
        failed_gates,
        score: (verdict != Verdict::Incomplete && !standing.is_barred).then_some(score),
        quality_score,
        protocol_score,
        protocol_checks,
        counts: collected.counts,
        tool_names: tool_names(subjects, &mask),
        files: collected.files,
        checked: collected.checked,
        errors,
        low_confidence,
        baseline: None,
        findings,
    };
    if !complete {
        gate::withdraw_protocol_score(&mut target);
    }
    pins.iter().for_each(|(pins, unmasked)| pins.check(&mut target, unmasked, subjects, &mask, plan));
    target
}

fn tool_names(subjects: &[Subject], mask: &Mask) -> Vec<String> {
    let tools = subjects.iter().filter(|subject| subject.kind == SubjectKind::Tool);
    let mut names: Vec<String> = tools.map(|tool| shown_name(&tool.name, mask)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn any_rule_looks(subjects: &[Subject], plan: &Plan) -> bool {
    let mut kinds: Vec<_> = plan.rules(true).flat_map(|rule| &rule.subjects).collect();
    kinds.sort_unstable();
    kinds.dedup();
    subjects.iter().any(|subject| kinds.contains(&&subject.kind))
}

pub(crate) fn failure_text(pack: &str, failure: &PackFailure, mask: &Mask) -> String {
    if !mask.withholds() {
        return say!("the pack `{pack}` {}", "el paquete `{pack}` {}", mask.apply(&failure.to_string()));
    }
    // Whatever a pack wrote may quote the server, so only the host's own words are left.
    let cause = match failure {
        PackFailure::Deadline(_) | PackFailure::Memory(_) | PackFailure::Stack | PackFailure::Flood { .. } => {
            &failure.to_string()
        }
        PackFailure::Unloadable(_) => Phrase("could not be loaded", "no se pudo cargar").get(),
        PackFailure::Settings(_) => Phrase("refused its settings", "rechazó sus ajustes").get(),
        PackFailure::Trap(_) => Phrase("crashed", "falló").get(),
        PackFailure::Invalid(_) => Phrase("gave an invalid answer", "dio una respuesta no válida").get(),
        PackFailure::Pattern(_) => Phrase("declares an unusable pattern", "declara un patrón inservible").get(),
    };
    say!(
        "the pack `{pack}` {cause}; the target's text is withheld, because its secrets could not be masked",
        "el paquete `{pack}` {cause}; no se muestra el texto del objetivo, porque no se pudieron enmascarar sus \
         secretos"
    )
}

/// Threats and weaknesses by severity, then capabilities, then hygiene; what decides nothing comes last.
pub(crate) fn sort_worst_first(candidates: &mut [Candidate], plan: &Plan) {
    candidates.sort_by_cached_key(|c| {
        let kind = plan.catalog.rules[c.rule].kind;
        let badness = (c.decides(), kind.min(Kind::Weakness), c.severity, kind, c.confidence);
        (Reverse(badness), c.rule, c.subject, c.span.start)
    });
}

pub(crate) fn shown_name(name: &str, mask: &Mask) -> String {
    let name = mask.for_names().apply(name);
    match name.char_indices().nth(NAME_CHARACTERS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into_owned(),
    }
}

/// One finding for each candidate, in the same order, as yet without points.
fn findings(
    candidates: &[Candidate],
    detections: Vec<Detection>,
    subjects: &[Subject],
    mask: &Mask,
    plan: &Plan,
) -> Vec<Finding> {
    let mut detections: Vec<Option<Detection>> = detections.into_iter().map(Some).collect();
    let mut names: Vec<Option<Arc<str>>> = vec![None; subjects.len()];
    let named: Vec<_> = candidates
        .iter()
        .filter_map(|candidate| {
            let name = &subjects[candidate.subject].name;
            let name = names[candidate.subject].get_or_insert_with(|| shown_name(name, mask).into()).clone();
            Some((candidate, detections[candidate.detection].take()?, name))
        })
        .collect();
    let findings = named.into_par_iter().with_min_len(FINDINGS_PER_TASK).map(|(candidate, detection, name)| {
        let subject = &subjects[detection.subject];
        let offset = detection.extent.as_ref().map_or_else(|| subject.body().range().start, |extent| extent.start);
        let mut finding = Finding {
            trace: subject.trace_of(&detection.pointer).iter().map(|step| masked_step(step, mask)).collect(),
            replay: subject.proves.as_ref().and_then(|it| Some(mask.for_names().apply(it.replay.as_ref()?).into())),
            pointer: detection.pointer,
            excerpt: detection.excerpt,
            message: plan.catalog.rules[candidate.rule].message_with(&detection.args),
            location: subject.document.location(offset),
            extent: detection.extent.map(|extent| subject.document.extent(extent)),
            ..bare_finding(candidate, subject, name, plan)
        };
        let evidence = detection.lasting_evidence.as_ref().unwrap_or(&finding.excerpt.evidence);
        finding.fingerprint = fingerprint::of(&finding, evidence);
        finding
    });
    let mut findings: Vec<Finding> = findings.collect();
    mask_files(&mut findings, mask);
    findings
}

/// A finding with its grade, and none of the target's text.
pub(crate) fn bare_finding(candidate: &Candidate, subject: &Subject, name: Arc<str>, plan: &Plan) -> Finding {
    let rule = &plan.catalog.rules[candidate.rule];
    Finding {
        rule: rule.id.clone(),
        aliases: rule.aliases.clone(),
        title: rule.title.clone(),
        kind: rule.kind,
        severity: candidate.severity,
        confidence: candidate.confidence,
        blocks: false,
        suppressed: candidate.suppressed.clone(),
        points: 0,
        subject: SubjectName { kind: subject.kind, name },
        pointer: String::new(),
        excerpt: Excerpt::default(),
        message: String::new(),
        fix: rule.fix.clone(),
        fingerprint: String::new(),
        location: None,
        extent: None,
        is_held: false,
        trace: Vec::new(),
        replay: None,
        change: None,
        baseline: None,
    }
}

fn masked_step(Step { location, code }: &Step, mask: &Mask) -> Step {
    let file = mask.for_names().apply(&location.file).into();
    Step { location: Location { file, ..location.clone() }, code: mask.apply(code).into_owned() }
}

fn mask_files(findings: &mut [Finding], mask: &Mask) {
    let mut masked = HashMap::<Arc<str>, Arc<str>>::default();
    for Location { file, .. } in findings.iter_mut().filter_map(|finding| finding.location.as_mut()) {
        *file = masked.entry(file.clone()).or_insert_with(|| mask.for_names().apply(file).into()).clone();
    }
}
