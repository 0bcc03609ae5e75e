//! The words of the reports that are saved and passed on.

use assay_model::{BaselineState, Comparison, FailOn, Gates, Kind, Phrase, SettingsEffect, TargetKind, Verdict, say};

use super::{counted, findings, rules};

pub(crate) const TITLE: Phrase = Phrase("MCP security report", "Informe de seguridad de MCP");
pub(crate) const CLIENT: Phrase = Phrase("Prepared for", "Preparado para");
pub(crate) const AUTHOR: Phrase = Phrase("Prepared by", "Preparado por");
pub(crate) const CONTACT: Phrase = Phrase("Contact", "Contacto");
pub(crate) const DATE: Phrase = Phrase("Date", "Fecha");
pub(crate) const NOT_STARTED: Phrase =
    Phrase("The scan did not start, so nothing was checked.", "El análisis no empezó, así que no se revisó nada.");
pub(crate) const NOT_COMPLETE: Phrase = Phrase(
    "The scan is incomplete. What was not checked may hold more findings.",
    "El análisis está incompleto. Lo que no se revisó puede contener más hallazgos.",
);
pub(crate) const FIX_FIRST: Phrase = Phrase("Fix first", "Qué corregir primero");
pub(crate) const TARGETS: Phrase = Phrase("What was scanned", "Qué se analizó");
pub(crate) const CONDITIONS: Phrase = Phrase("How it was scanned", "Cómo se analizó");
pub(crate) const PACKS: Phrase = Phrase("Rule packs", "Paquetes de reglas");
pub(crate) const BREAKDOWN: Phrase = Phrase("Where the points went", "Dónde se perdieron los puntos");
pub(crate) const FIXED: Phrase = Phrase("Fixed since the baseline", "Corregido desde la línea base");
pub(crate) const SIDES: [Phrase; 2] = [Phrase("Pinned", "Fijado"), Phrase("Now", "Ahora")];
pub(crate) const BLOCKS: Phrase = Phrase("blocks", "bloquea");
pub(crate) const SUPPRESSED: Phrase = Phrase("Suppressed", "Suprimidos");
pub(crate) const SEARCH: Phrase = Phrase("Search findings", "Buscar hallazgos");
pub(crate) const ANY_KIND: Phrase = Phrase("Every kind", "Todos los tipos");
pub(crate) const ANY_SEVERITY: Phrase = Phrase("Every severity", "Toda gravedad");
pub(crate) const OR_WORSE: Phrase = Phrase("or worse", "o peor");
pub(crate) const ONLY_BLOCKING: Phrase = Phrase("Only what blocks", "Solo lo que bloquea");
pub(crate) const ONLY_NEW: Phrase = Phrase("Only new", "Solo lo nuevo");
pub(crate) const FILTERED: Phrase = Phrase("Filtered. Entries shown:", "Filtrado. Entradas visibles:");
pub(crate) const LEGEND: Phrase = Phrase(
    "Quoted text comes from what was scanned. Invisible characters are shown by code point, and secrets are masked.",
    "El texto citado procede de lo analizado. Los caracteres invisibles se muestran por su código, y los secretos se \
     enmascaran.",
);
pub(crate) const CUT: Phrase = Phrase(
    "This report was cut for length, keeping the worst. The JSON report has every finding.",
    "Este informe se recortó por su tamaño y conserva lo más grave. El informe JSON contiene todos los hallazgos.",
);
pub(crate) const GATE_TITLE: Phrase = Phrase("The target fails a gate", "El objetivo no supera un control");
pub(crate) const GATE_HELP: Phrase = Phrase(
    "The target as a whole fails a gate of the scan or of the policy, such as a minimum score or a list of allowed \
     servers. Fix its findings, or remove it.",
    "El objetivo en conjunto no supera un control del análisis o de la política, como una puntuación mínima o una \
     lista de servidores permitidos. Corrige sus hallazgos o retíralo.",
);

/// What a verdict on the whole scan asks of its reader.
pub(crate) fn advice(verdict: Verdict) -> Phrase {
    match verdict {
        Verdict::Block => Phrase(
            "Do not hand the blocked targets to an agent.",
            "No pongas los objetivos bloqueados a disposición de un agente.",
        ),
        Verdict::Incomplete => Phrase(
            "Not everything could be checked, so this is no approval.",
            "No se pudo revisar todo: no es una aprobación.",
        ),
        Verdict::Warn => Phrase(
            "Nothing is blocked. Review the warnings before use.",
            "Nada está bloqueado. Revisa los avisos antes de usarlo.",
        ),
        Verdict::Allow => Phrase(
            "Nothing that was checked is blocked or earns a warning.",
            "Nada de lo revisado queda bloqueado ni merece un aviso.",
        ),
    }
}

/// A kind's name in the plural, and what it means.
pub(crate) fn kinds(kind: Kind) -> [Phrase; 2] {
    match kind {
        Kind::Threat => [Phrase("Threats", "Amenazas"), Phrase("Evidence of ill intent", "Indicios de mala intención")],
        Kind::Weakness => [
            Phrase("Weaknesses", "Debilidades"),
            Phrase("Flaws that can be exploited", "Fallos que se pueden explotar"),
        ],
        Kind::Capability => [Phrase("Capabilities", "Capacidades"), Phrase("Powers held openly", "Poderes declarados")],
        Kind::Hygiene => [Phrase("Hygiene", "Higiene"), super::HYGIENE],
    }
}

pub(crate) fn targets_of(kind: TargetKind, count: usize) -> String {
    match kind {
        TargetKind::Server => counted(count, ["server", "servers"], ["servidor", "servidores"]),
        TargetKind::Settings => {
            counted(count, ["settings file", "settings files"], ["archivo de ajustes", "archivos de ajustes"])
        }
        TargetKind::Skill => counted(count, ["skill", "skills"], ["skill", "skills"]),
    }
}

pub(crate) fn gates(Gates { profile, fail_on, min_score, deny }: &Gates) -> String {
    let mut flags: Vec<String> = profile.iter().map(|profile| format!("--profile {profile}")).collect();
    flags.push(format!("--fail-on {fail_on}"));
    flags.extend(min_score.map(|score| format!("--min-score {score}")));
    flags.extend(deny.iter().map(|selector| format!("--deny {selector}")));
    let flags = flags.join(" ");
    match fail_on {
        FailOn::Never => say!("The gates block nothing: {flags}.", "Los controles no bloquean nada: {flags}."),
        _ => say!("Gates: {flags}.", "Controles: {flags}."),
    }
}

pub(crate) fn settings_effect(SettingsEffect { file, suppressed, rules_off, .. }: &SettingsEffect) -> String {
    say!(
        "Settings from {file}, which suppressed {} and switched off {}.",
        "Ajustes de {file}, que suprimieron {} y desactivaron {}.",
        findings(*suppressed),
        rules(*rules_off)
    )
}

pub(crate) fn pins_from(file: &str) -> String {
    say!("Compared with the pins in {file}.", "Comparado con lo fijado en {file}.")
}

pub(crate) fn baseline_from(file: &str) -> String {
    say!("Compared with the baseline in {file}.", "Comparado con la línea base de {file}.")
}

pub(crate) fn baseline_state(state: BaselineState) -> Phrase {
    match state {
        BaselineState::New => Phrase("new", "nuevo"),
        BaselineState::Unchanged => Phrase("unchanged", "sin cambios"),
    }
}

pub(crate) fn comparison(comparison: &Comparison) -> String {
    let Comparison { known, earlier_score, new, unchanged, fixed, not_checked } = comparison;
    if !known {
        return say!("not in the baseline", "no figura en la línea base");
    }
    let fixed = fixed.len();
    let mut line = say!(
        "since the baseline: {new} new, {fixed} fixed, {unchanged} unchanged",
        "desde la línea base: nuevos {new}, corregidos {fixed}, sin cambios {unchanged}"
    );
    line.extend((*not_checked > 0).then(|| say!(", {not_checked} not checked", ", sin revisar {not_checked}")));
    line.extend(earlier_score.map(|score| say!("; the score was {score}", "; la puntuación era {score}")));
    line
}

pub(crate) fn unlisted(count: usize) -> String {
    say!("--verbose adds {} of low confidence.", "--verbose añade {} de confianza baja.", findings(count))
}
