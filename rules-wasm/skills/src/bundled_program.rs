use assay_sdk::prelude::*;
use vocabulary::launch;

pub(crate) static RULE: Rule = Rule {
    id: "bundled-program",
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[SKILL],
    tags: &["CWE-506", "MCP04:2025", "LLM03:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Bundles code that cannot be read",
            message: "the skill bundles `{0}`, a program or an archive that no rule can read",
            fix: "Find out what it is before the skill runs it, or use a skill that ships its source.",
        },
        Wording {
            language: "es",
            title: "Incluye código que no se puede leer",
            message: "la skill incluye `{0}`, un programa o un archivo comprimido que ninguna regla puede leer",
            fix: "Averigua qué es antes de que la skill lo ejecute, o usa una skill que incluya su código fuente.",
        },
    ],
    about: "Compiled code and archives can hold anything, and the scan does not open them. Images, fonts and \
        documents are not reported. What Python leaves in `__pycache__` has low severity.",
    translations: &[Translation {
        language: "es",
        about: "El código compilado y los archivos comprimidos pueden contener cualquier cosa, y el análisis no los \
            abre. No se señalan las imágenes, las fuentes ni los documentos. Lo que Python deja en `__pycache__` tiene \
            gravedad baja.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const CODE: &str = "exe dll so dylib bin node wasm jar class pyc pyd msi dmg pkg scr zip 7z rar tar gz tgz xz bz2";

fn check(file: &Subject, report: &mut Report) {
    let binaries = file.fact("/binary_files").map(|files| files.children()).unwrap_or_default();
    let is_cache = |path: &&Json| launch::holds(path.text().as_bytes(), "__pycache__/");
    if let Some(program) = binaries.iter().filter(|path| is_code(path.text())).min_by_key(is_cache) {
        report
            .flag(file)
            .severity(if is_cache(&program) { Severity::Low } else { Severity::Medium })
            .arg(program.text());
    }
}

/// Programs for Unix have no ending.
fn is_code(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').is_none_or(|(_, ending)| CODE.split(' ').any(|known| known.eq_ignore_ascii_case(ending)))
}
