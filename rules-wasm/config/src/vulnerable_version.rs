use assay_sdk::Severity::{Critical, High, Medium};
use assay_sdk::prelude::*;
use vocabulary::runners::Via::{self, Npm, PyPi};
use vocabulary::{launch, packages};

pub(crate) static RULE: Rule = Rule {
    id: "vulnerable-version",
    kind: Kind::Weakness,
    severity: Severity::Critical,
    subjects: &[LAUNCH, SETTINGS],
    supersedes: &["llm/unverified-source"],
    tags: &["CWE-1395", "MCP04:2025", "LLM03:2025", "A06:2021", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Version with a published advisory",
            message: "`{0}` has a known vulnerability ({1}), which was fixed in {2}",
            fix: "Move to the newest release.",
        },
        Wording {
            language: "es",
            title: "Versión con un aviso de seguridad publicado",
            message: "`{0}` tiene una vulnerabilidad conocida ({1}), que se corrigió en la {2}",
            fix: "Pasa a la versión más reciente.",
        },
    ],
    about: "The launch pins a well-known MCP package to a version, or to a range, that a CVE record lists as \
        affected. The finding names the worst record and has its severity, or at most medium for a command that you \
        typed for the scan. A package with no version resolves to the newest and is not reported. The list is as old \
        as the pack, and does not cover a server's own dependencies.",
    translations: &[Translation {
        language: "es",
        about: "El arranque fija un paquete MCP conocido en una versión, o un intervalo, que un registro CVE da por \
            afectada. El hallazgo indica el peor registro y tiene su gravedad, o como mucho media en un comando que \
            escribiste para el análisis. Un paquete sin versión se resuelve a la más reciente y no se señala. La lista \
            tiene la edad del paquete de reglas, y no cubre las dependencias del servidor.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// The registry, the name, the first affected version, the first fixed one, and the record that says so.
/// A package's worst record comes first.
const ADVISORIES: [(Via, &str, &str, &str, &str, Severity); 17] = [
    (Npm, "mcp-remote", "0.0.5", "0.1.16", "CVE-2025-6514", Critical),
    (Npm, "@modelcontextprotocol/inspector", "0", "0.14.1", "CVE-2025-49596", Critical),
    (Npm, "@modelcontextprotocol/inspector", "0", "0.16.6", "CVE-2025-58444", High),
    (Npm, "@modelcontextprotocol/server-filesystem", "0", "0.6.4", "CVE-2025-53109", High),
    (Npm, "@modelcontextprotocol/server-filesystem", "2025", "2025.7.1", "CVE-2025-53109", High),
    (Npm, "@mcpjam/inspector", "0", "1.4.3", "CVE-2026-23744", Critical),
    (Npm, "@playwright/mcp", "0", "0.0.40", "CVE-2025-9611", High),
    (Npm, "figma-developer-mcp", "0", "0.6.3", "CVE-2025-53967", High),
    (Npm, "mcp-server-kubernetes", "0", "2.5.0", "CVE-2025-53355", High),
    (Npm, "mcp-server-kubernetes", "0", "2.9.8", "CVE-2025-66404", Medium),
    (Npm, "@cyanheads/git-mcp-server", "0", "2.1.5", "CVE-2025-53107", High),
    (Npm, "node-code-sandbox-mcp", "0", "1.3.0", "CVE-2025-53372", High),
    (Npm, "ios-simulator-mcp", "0", "1.3.3", "CVE-2025-52573", Medium),
    (Npm, "@akoskm/create-mcp-server-stdio", "0", "0.0.13", "CVE-2025-54994", Critical),
    (PyPi, "mcp-server-git", "0", "2025.12.17", "CVE-2025-68144", Medium),
    (PyPi, "mcp-atlassian", "0", "0.17.0", "CVE-2026-27825", Critical),
    (PyPi, "mcp-atlassian", "0", "0.22.0", "CVE-2026-73498", High),
];

fn check(entry: &Subject, report: &mut Report) {
    packages::each(entry, &mut |package, written, place| {
        let advisory = ADVISORIES.iter().find(|(via, name, first, fixed, ..)| {
            (*via, *name) == (package.via, package.name.as_str())
                && (packages::version(first)..packages::version(fixed)).contains(&package.version)
        });
        if let Some((.., fixed, record, severity)) = advisory {
            let severity = if launch::is_typed(entry) { Medium } else { *severity };
            report.flag(place).severity(severity).arg(written).arg(record).arg(fixed);
        }
    });
}
