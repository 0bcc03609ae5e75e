//! Every word that reports add to the rules' own, in English and then Spanish.
//!
//! Fixed words are a [`Phrase`], words with values in them use [`say!`], and a number of things uses [`counted`].
//! None of them compiles with a language missing.

pub(crate) mod document;
pub(crate) mod protocol;
pub(crate) mod source;

use assay_model::{
    Confidence, Counts, FailedGate, Kind, Origin, PackSummary, Phrase, PolicySummary, Severity, SubjectKind,
    Suppression, Verdict, WrongAnswer, say,
};

pub(crate) const ERROR: Phrase = Phrase("error", "error");
pub(crate) const WARNING: Phrase = Phrase("warning", "aviso");
pub(crate) const SUPPRESSED: Phrase = Phrase("suppressed", "suprimido");
pub(crate) const NO_POLICY: Phrase = Phrase("No policy applies.", "No se aplica ninguna política.");
pub(crate) const WHY: Phrase = Phrase("why", "motivo");
pub(crate) const REPLAY: Phrase = Phrase("replay", "reproducir");
pub(crate) const FIX: Phrase = Phrase("fix", "solución");
pub(crate) const NOTE: Phrase = Phrase("note", "nota");
pub(crate) const ALSO: Phrase = Phrase("also", "además");
pub(crate) const CAPABILITIES: Phrase = Phrase("What it can do", "Qué puede hacer");
pub(crate) const HYGIENE: Phrase = Phrase("Worth tidying", "Conviene pulir");
pub(crate) const NO_FINDINGS: Phrase = Phrase("no findings", "sin hallazgos");
pub(crate) const PARTLY_CHECKED: Phrase = Phrase("not fully checked", "revisión incompleta");
pub(crate) const LAUNCH_ONLY: Phrase =
    Phrase("launch only; tools not checked", "solo el arranque; herramientas sin revisar");
pub(crate) const LIVE_HINT: Phrase = Phrase(
    "To start the servers and check their tools too:",
    "Para arrancar los servidores y revisar también sus herramientas:",
);
pub(crate) const WHERE: Phrase = Phrase("Where", "Dónde");
pub(crate) const VERDICT: Phrase = Phrase("Verdict", "Veredicto");
pub(crate) const SCORE: Phrase = Phrase("Score", "Puntos");
pub(crate) const QUALITY: Phrase = Phrase("Quality", "Calidad");
pub(crate) const TARGET: Phrase = Phrase("Target", "Objetivo");
pub(crate) const FINDINGS: Phrase = Phrase("Findings", "Hallazgos");
pub(crate) const RULE: Phrase = Phrase("Rule", "Regla");
pub(crate) const KIND: Phrase = Phrase("Kind", "Tipo");
pub(crate) const SEVERITY: Phrase = Phrase("Severity", "Gravedad");
pub(crate) const SETTING: Phrase = Phrase("Setting", "Ajuste");
pub(crate) const SETTING_COLUMNS: [Phrase; 3] = [SETTING, Phrase("From", "Origen"), Phrase("Value", "Valor")];
pub(crate) const SUMMARY_COLUMNS: [Phrase; 5] = [VERDICT, SCORE, QUALITY, TARGET, FINDINGS];
pub(crate) const RULE_COLUMNS: [Phrase; 5] =
    [RULE, Phrase("Alias", "Alias"), KIND, SEVERITY, Phrase("Title", "Título")];
pub(crate) const RULE_FACTS: [Phrase; 6] = [
    Phrase("Aliases", "Alias"),
    KIND,
    SEVERITY,
    Phrase("Looks at", "Examina"),
    Phrase("Replaces", "Sustituye a"),
    Phrase("Tags", "Etiquetas"),
];
pub(crate) const RULE_FIX: Phrase = Phrase("Fix", "Solución");
pub(crate) const FLAGGED: Phrase = Phrase("Flagged", "Se señala");
pub(crate) const QUIET: Phrase = Phrase("Not flagged", "No se señala");
pub(crate) const EXPLAIN_HINT: Phrase = Phrase(
    "`mcp-assay rules explain RULE` tells more about a rule.",
    "`mcp-assay rules explain REGLA` explica una regla.",
);
pub(crate) const PACK_FACTS: [Phrase; 7] = [
    Phrase("Digest", "Resumen"),
    Phrase("Size", "Tamaño"),
    Phrase("ABI", "ABI"),
    Phrase("Signed by", "Firmado por"),
    Phrase("Trusted", "De confianza"),
    Phrase("Masks", "Enmascara"),
    SETTING,
];
pub(crate) const PACK_MASKS: Phrase = Phrase(
    "yes: it reads every subject, and can hide text from reports",
    "sí: lo lee todo y puede ocultar texto en los informes",
);
pub(crate) const PASSED: Phrase = Phrase("ok", "bien");
pub(crate) const FAILED: Phrase = Phrase("FAILED", "FALLO");

/// Each language's words for one thing and for many.
fn counted(count: usize, english: [&'static str; 2], spanish: [&'static str; 2]) -> String {
    let form = usize::from(count != 1);
    format!("{count} {}", Phrase(english[form], spanish[form]))
}

pub(crate) fn findings(count: usize) -> String {
    counted(count, ["finding", "findings"], ["hallazgo", "hallazgos"])
}

fn rules(count: usize) -> String {
    counted(count, ["rule", "rules"], ["regla", "reglas"])
}

pub(crate) fn verdict(verdict: Verdict) -> &'static str {
    let phrase = match verdict {
        Verdict::Allow => Phrase("ALLOW", "PERMITIR"),
        Verdict::Warn => Phrase("WARN", "AVISO"),
        Verdict::Incomplete => Phrase("INCOMPLETE", "INCOMPLETO"),
        Verdict::Block => Phrase("BLOCK", "BLOQUEAR"),
    };
    phrase.get()
}

pub(crate) fn severity(severity: Severity) -> &'static str {
    let spanish = match severity {
        Severity::Info => "informativa",
        Severity::Low => "baja",
        Severity::Medium => "media",
        Severity::High => "alta",
        Severity::Critical => "crítica",
    };
    Phrase(severity.as_str(), spanish).get()
}

pub(crate) fn kind(kind: Kind) -> &'static str {
    let spanish = match kind {
        Kind::Hygiene => "higiene",
        Kind::Capability => "capacidad",
        Kind::Weakness => "debilidad",
        Kind::Threat => "amenaza",
    };
    Phrase(kind.as_str(), spanish).get()
}

/// Such as "high threat".
pub(crate) fn grade(level: Severity, of: Kind) -> String {
    say!("{0} {1}", "{1} {0}", severity(level), kind(of))
}

pub(crate) fn subject_kind(kind: SubjectKind) -> &'static str {
    let spanish = match kind {
        SubjectKind::Server => "servidor",
        SubjectKind::Tool => "herramienta",
        SubjectKind::Prompt => "prompt",
        SubjectKind::Resource => "recurso",
        SubjectKind::Launch => "arranque",
        SubjectKind::Settings => "ajustes",
        SubjectKind::Skill => "skill",
        SubjectKind::Code => "código",
        SubjectKind::Exchange => "intercambio",
        SubjectKind::Output => "salida",
    };
    Phrase(kind.as_str(), spanish).get()
}

/// A kind that this host does not have keeps its name.
pub(crate) fn subject_named(kind: &str) -> &str {
    kind.parse().map_or(kind, |kind| subject_kind(kind))
}

pub(crate) fn findings_of(kind: Kind, count: usize) -> String {
    match kind {
        Kind::Threat => counted(count, ["threat", "threats"], ["amenaza", "amenazas"]),
        Kind::Weakness => counted(count, ["weakness", "weaknesses"], ["debilidad", "debilidades"]),
        Kind::Capability => counted(count, ["capability", "capabilities"], ["capacidad", "capacidades"]),
        Kind::Hygiene => say!("{count} to tidy", "{count} por pulir"),
    }
}

/// `count` subjects, all of `kind` if there is one.
pub(crate) fn subjects(kind: Option<SubjectKind>, count: usize) -> String {
    match kind {
        Some(SubjectKind::Tool) => counted(count, ["tool", "tools"], ["herramienta", "herramientas"]),
        Some(SubjectKind::Prompt) => counted(count, ["prompt", "prompts"], ["prompt", "prompts"]),
        Some(SubjectKind::Resource) => counted(count, ["resource", "resources"], ["recurso", "recursos"]),
        _ => counted(count, ["definition", "definitions"], ["definición", "definiciones"]),
    }
}

pub(crate) fn counts(counts: Counts) -> String {
    let templates = counted(
        counts.resource_templates,
        ["resource template", "resource templates"],
        ["plantilla de recurso", "plantillas de recurso"],
    );
    let others = [
        (counts.prompts, subjects(Some(SubjectKind::Prompt), counts.prompts)),
        (counts.resources, subjects(Some(SubjectKind::Resource), counts.resources)),
        (counts.resource_templates, templates),
    ];
    let present = others.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words);
    [subjects(Some(SubjectKind::Tool), counts.tools)].into_iter().chain(present).collect::<Vec<_>>().join(", ")
}

pub(crate) fn checked(parts: &[String]) -> String {
    let parts = parts.iter().map(|part| match part.as_str() {
        "definitions" => Phrase("definitions", "definiciones").get(),
        "behaviour" => Phrase("behaviour", "comportamiento").get(),
        "protocol" => Phrase("protocol", "protocolo").get(),
        "source" => Phrase("source", "código fuente").get(),
        other => subject_named(other),
    });
    match parts.collect::<Vec<_>>().as_slice() {
        [] => say!("checked: nothing", "revisado: nada"),
        parts => say!("checked: {}", "revisado: {}", parts.join(", ")),
    }
}

pub(crate) fn score(score: u8) -> String {
    say!("score {score}/100", "puntuación {score}/100")
}

pub(crate) fn quality(score: u8) -> String {
    say!("quality {score}/100", "calidad {score}/100")
}

/// Why a target is blocked, or would be.
pub(crate) fn failed_gates(gates: &[FailedGate], enforced: bool) -> String {
    match gates {
        [FailedGate::Policy { enforced, failed }] => {
            format!("{}: {}", blocked_by_policy(*enforced), reasons(failed, ["fail_on", "deny"]))
        }
        _ if enforced => say!("blocked by {}", "bloqueado por {}", reasons(gates, ["--fail-on", "--deny"])),
        _ => say!(
            "without --fail-on none, it would be blocked by {}",
            "sin --fail-on none, quedaría bloqueado por {}",
            reasons(gates, ["--fail-on", "--deny"])
        ),
    }
}

fn reasons(gates: &[FailedGate], names @ [fail_on, deny]: [&str; 2]) -> String {
    let reasons = gates.iter().map(|gate| match gate {
        FailedGate::FailOn { level, findings: count } => {
            say!("{} under {fail_on} {level}", "{} según {fail_on} {level}", findings(*count))
        }
        FailedGate::Deny { selector, findings: count } => {
            say!("{} under {deny} {selector}", "{} según {deny} {selector}", findings(*count))
        }
        FailedGate::MinScore { minimum } => {
            say!("a score under the minimum of {minimum}", "una puntuación inferior al mínimo de {minimum}")
        }
        FailedGate::Policy { failed, .. } => reasons(failed, names),
        FailedGate::ServerDenied { pattern } => {
            say!("the server is denied by {pattern}", "el servidor está vetado por {pattern}")
        }
        FailedGate::ServerNotAllowed => {
            say!("the server is not on the allow-list", "el servidor no está en la lista de permitidos")
        }
        FailedGate::Pins { changes } => {
            let changes = counted(*changes, ["change", "changes"], ["cambio", "cambios"]);
            say!("{changes} from the pins", "{changes} respecto a lo fijado")
        }
        FailedGate::NewFindings { findings: count } => {
            say!("{} that the baseline lacks", "{} fuera de la línea base", findings(*count))
        }
        FailedGate::ScoreDrop { from, to, allowed } => say!(
            "a score that fell from {from} to {to}, by more than {allowed}",
            "una puntuación que bajó de {from} a {to}, más de {allowed}"
        ),
    });
    reasons.collect::<Vec<_>>().join("; ")
}

pub(crate) fn blocked_by_policy(enforced: bool) -> &'static str {
    let phrase = match enforced {
        true => Phrase("blocked by the policy", "bloqueado por la política"),
        false => Phrase("would be blocked by the policy", "la política lo bloquearía"),
    };
    phrase.get()
}

pub(crate) fn under_policy(PolicySummary { name, serial, expires, enforced, .. }: &PolicySummary) -> String {
    let audit = Phrase(" It is in audit mode, so it blocks nothing.", " Está en modo de auditoría y no bloquea nada.");
    let mode = if *enforced { "" } else { audit.get() };
    say!(
        "Under the policy {name}, serial {serial}, until {expires}.{mode}",
        "Bajo la política {name}, serie {serial}, hasta {expires}.{mode}"
    )
}

pub(crate) fn overrides(policy: &PolicySummary) -> String {
    let settings = policy.overridden.iter().map(|it| format!("{} {} ({})", it.name, it.value, origin(it.origin)));
    let verb = if policy.enforced { Phrase("overrides", "anula") } else { Phrase("would override", "anularía") };
    say!("The policy {verb}: {}.", "La política {verb}: {}.", settings.collect::<Vec<_>>().join("; "))
}

pub(crate) fn overridden(enforced: bool) -> &'static str {
    let phrase = match enforced {
        true => Phrase(" (the policy overrides it)", " (la política lo anula)"),
        false => Phrase(" (the policy would override it)", " (la política lo anularía)"),
    };
    phrase.get()
}

pub(crate) fn origin(origin: Origin) -> &'static str {
    let phrase = match origin {
        Origin::Default => Phrase("default", "valor predeterminado"),
        Origin::Profile => Phrase("profile", "perfil"),
        Origin::Flag => Phrase("flag", "opción"),
        Origin::User => Phrase("user file", "archivo del usuario"),
        Origin::Project => Phrase("project file", "archivo del proyecto"),
        Origin::Policy => Phrase("policy", "política"),
    };
    phrase.get()
}

pub(crate) fn suppressed(count: usize) -> String {
    counted(count, ["suppressed", "suppressed"], ["suprimido", "suprimidos"])
}

pub(crate) fn suppression(suppression: &Suppression) -> String {
    let owner = suppression.owner.as_ref().map(|owner| say!(", for {owner}", ", para {owner}")).unwrap_or_default();
    let until = suppression.expires.as_ref().map(|day| say!(", until {day}", ", hasta {day}")).unwrap_or_default();
    say!("by the {}{owner}{until}: {}", "por {}{owner}{until}: {}", origin(suppression.origin), suppression.reason)
}

pub(crate) fn decoded_from(disguise: &str) -> String {
    const DISGUISES: [Phrase; 11] = [
        Phrase("tag characters", "caracteres de etiqueta"),
        Phrase("variation selectors", "selectores de variación"),
        Phrase("zero-width characters", "caracteres de ancho cero"),
        Phrase("hex", "hexadecimal"),
        Phrase("character codes", "códigos de caracteres"),
        Phrase("percent-encoding", "codificación por ciento"),
        Phrase("HTML entities", "entidades HTML"),
        Phrase("backslash escapes", "escapes con barra invertida"),
        Phrase("reversed text", "texto invertido"),
        Phrase("digits for letters", "cifras en lugar de letras"),
        Phrase("spaced letters", "letras separadas"),
    ];
    let disguise = DISGUISES.into_iter().find(|known| known.0 == disguise).map_or(disguise, |known| known.get());
    say!("decoded from {disguise}", "descodificado de {disguise}")
}

pub(crate) fn confidence(confidence: Confidence) -> String {
    match confidence {
        Confidence::Low => say!("low confidence, so it decides nothing", "confianza baja, así que no decide nada"),
        Confidence::Medium => say!("medium confidence", "confianza media"),
        Confidence::High => say!("high confidence", "confianza alta"),
    }
}

pub(crate) fn costs(points: u8) -> String {
    say!("costs {}", "resta {}", counted(points.into(), ["point", "points"], ["punto", "puntos"]))
}

pub(crate) fn more_findings(count: usize) -> String {
    say!("{}, in ", "{}, en ", counted(count, ["more finding", "more findings"], ["hallazgo más", "hallazgos más"]))
}

pub(crate) fn and_more(count: usize) -> String {
    say!(" and {count} more", " y {count} más")
}

/// What `--verbose` would add.
pub(crate) fn verbose_hint(low_confidence: usize) -> String {
    match low_confidence {
        0 => say!("--verbose shows every finding in full.", "--verbose muestra cada hallazgo completo."),
        count => say!(
            "--verbose shows every finding in full, and {count} of low confidence.",
            "--verbose muestra cada hallazgo completo, y {count} de confianza baja."
        ),
    }
}

pub(crate) fn rules_off(count: usize) -> String {
    counted(count, ["rule switched off: ", "rules switched off: "], ["regla desactivada: ", "reglas desactivadas: "])
}

pub(crate) fn settings_from(file: &str) -> String {
    say!("Settings from {file}.", "Ajustes de {file}.")
}

pub(crate) fn added_pack(pack: &PackSummary) -> String {
    let admitted = Phrase(
        ", which is unsigned and was admitted by --allow-unsigned",
        ", que no está firmado y fue admitido por --allow-unsigned",
    );
    let unsigned = if pack.signed { "" } else { admitted.get() };
    say!("With the pack {} {}{unsigned}.", "Con el paquete {} {}{unsigned}.", pack.name, pack.version)
}

pub(crate) fn bytes(count: usize) -> String {
    counted(count, ["byte", "bytes"], ["byte", "bytes"])
}

pub(crate) fn pack_trust(refusal: Option<&str>) -> String {
    refusal.map_or(say!("yes", "sí"), |refusal| format!("no: {refusal}"))
}

/// How many targets got each verdict.
pub(crate) fn verdict_tally(total: usize, tally: &[(Verdict, usize)]) -> String {
    let parts = tally.iter().map(|&(verdict, count)| match verdict {
        Verdict::Block => counted(count, ["blocked", "blocked"], ["bloqueado", "bloqueados"]),
        Verdict::Incomplete => counted(count, ["incomplete", "incomplete"], ["incompleto", "incompletos"]),
        Verdict::Warn => say!("{count} with warnings", "{count} con avisos"),
        Verdict::Allow => counted(count, ["allowed", "allowed"], ["permitido", "permitidos"]),
    });
    let targets = counted(total, ["target", "targets"], ["objetivo", "objetivos"]);
    format!("{targets}: {}", parts.collect::<Vec<_>>().join(", "))
}

pub(crate) fn rule_total(count: usize, packs: usize) -> String {
    say!("{} in {}.", "{} en {}.", rules(count), counted(packs, ["pack", "packs"], ["paquete", "paquetes"]))
}

pub(crate) fn up_to(level: Severity) -> String {
    say!("up to {}", "hasta {}", severity(level))
}

pub(crate) fn pack_test(signed: bool, examples: usize, wrong: usize, untested: usize) -> String {
    let lacking = counted(untested, ["rule has", "rules have"], ["regla no tiene", "reglas no tienen"]);
    let untested = if untested > 0 { say!(", {lacking} no example", ", {lacking} ejemplo") } else { String::new() };
    let signature =
        if signed { Phrase("signature verified", "firma verificada") } else { Phrase("unsigned", "sin firma") };
    let right = examples - wrong;
    say!(
        "{signature}, {right} of {examples} examples right{untested}",
        "{signature}, {right} de {examples} ejemplos correctos{untested}"
    )
}

pub(crate) fn wrong_answer(answer: &WrongAnswer) -> String {
    match answer {
        WrongAnswer::Missed => say!("did not flag its flagged example", "no señaló el ejemplo que debía señalar"),
        WrongAnswer::FalseAlarm => say!("flagged its quiet example", "señaló su ejemplo inocuo"),
        WrongAnswer::Failed(cause) => say!("could not be tested: {cause}", "no se pudo probar: {cause}"),
    }
}

pub(crate) fn self_test_total(examples: usize, wrong: usize) -> String {
    match wrong {
        0 => say!(
            "Self-test passed: all {examples} examples got the right answer.",
            "Autoprueba superada: los {examples} ejemplos dieron la respuesta correcta."
        ),
        _ => say!(
            "Self-test failed: {wrong} of {examples} examples got a wrong answer.",
            "Autoprueba fallida: {wrong} de {examples} ejemplos dieron una respuesta errónea."
        ),
    }
}
