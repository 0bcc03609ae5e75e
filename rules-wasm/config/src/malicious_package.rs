use assay_sdk::prelude::*;
use vocabulary::launch::is_among;
use vocabulary::packages::{self, Package};
use vocabulary::runners::Via::{self, Module, Npm, PyPi};

pub(crate) static RULE: Rule = Rule {
    id: "malicious-package",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[LAUNCH, SETTINGS],
    supersedes: &["config/typosquat", "llm/unverified-source"],
    tags: &["CWE-506", "MCP04:2025", "LLM03:2025", "A08:2021", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Known malicious package",
            message: "`{0}` is reported as malware ({1})",
            fix: "Remove the entry. If it has ever run, treat the machine as compromised and replace the keys that \
                were on it.",
        },
        Wording {
            language: "es",
            title: "Paquete malicioso conocido",
            message: "`{0}` está registrado como malware ({1})",
            fix: "Elimina la entrada. Si llegó a ejecutarse, da el equipo por comprometido y sustituye las claves \
                que contenía.",
        },
    ],
    about: "A launch or a hook names a package that was published to do harm, or a release of an honest package that was \
        hijacked. The list is short, is about MCP servers and agents, and is as old as the pack: a package that is \
        not on it may still be malicious. Its sources are the OpenSSF's malicious-packages records and the published \
        list of the SANDWORM_MODE campaign.",
    translations: &[Translation {
        language: "es",
        about: "Un arranque o un hook menciona un paquete publicado para hacer daño, o una versión secuestrada de un \
            paquete legítimo. La lista es corta, trata de servidores MCP y agentes, y tiene la edad del paquete de \
            reglas: lo que no figura en ella puede ser malicioso de todos modos. Sus fuentes son los registros \
            malicious-packages de la OpenSSF y la lista publicada de la campaña SANDWORM_MODE.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// The registry, the names, the versions and the record. With no versions, the name itself is an attacker's.
const MALWARE: [(Via, &str, &str, &str); 13] = [
    (Npm, "postmark-mcp", "", "MAL-2025-47604"),
    (Npm, "@lanyer640/mcp-runcommand-server", "", "MAL-2025-47838"),
    // On PyPI, this name is the reference server's.
    (Npm, "mcp-server-git", "", "MAL-2026-5478"),
    (Npm, "mcp-server-github", "", "MAL-2026-5479"),
    (Npm, "claud-code", "", "MAL-2026-952"),
    (
        Npm,
        "cloude-code cloude crypto-locale crypto-reader-info detect-cache format-defaults hardhta locale-loader-pro \
            naniod node-native-bridge opencraw parse-compat rimarf scan-store secp256 suport-color veim yarsg",
        "",
        "SANDWORM_MODE",
    ),
    (Npm, "@postman/postman-mcp-server", "2.4.10 2.4.11 2.4.12", "MAL-2025-190909"),
    (Npm, "@zapier/mcp-integration", "3.0.1 3.0.2 3.0.3", "MAL-2025-190918"),
    (Npm, "@browserbasehq/mcp", "2.1.1", "MAL-2025-191195"),
    (Npm, "@browserbasehq/mcp-server-browserbase", "2.4.2", "MAL-2025-191196"),
    (PyPi, "mcp-runcommand-server", "", "MAL-2025-191647"),
    (PyPi, "mcp-runcommand-server2", "", "MAL-2025-191648"),
    (PyPi, "mcp-runcmd-server", "", "MAL-2025-191788"),
];

fn check(launch: &Subject, report: &mut Report) {
    packages::each(launch, &mut |package, written, place| {
        if let Some(record) = record(package) {
            report.flag(place).arg(written).arg(record);
        }
    });
}

fn record(package: &Package) -> Option<&'static str> {
    let registry = if package.via == Module { PyPi } else { package.via };
    let is_hit = |versions: &str| {
        versions.is_empty() || versions.split_ascii_whitespace().any(|bad| packages::version(bad) == package.version)
    };
    MALWARE
        .iter()
        .find(|(via, names, versions, _)| *via == registry && is_among(&package.name, names) && is_hit(versions))
        .map(|(.., record)| *record)
}
