//! What the language server says, in the current [`Language`].
//!
//! Editors show a diagnostic as plain text and a hover as Markdown, and may make links of either.

use assay_model::{Finding, Language, RuleSpec, Target, say};

use crate::escape::{clipped, visible};

use crate::markdown::inline::{code, prose};
use crate::{outline, rules, words};

const LONGEST: usize = 1_000;

/// Outside text as one line with nothing hidden.
pub fn plain(text: &str) -> String {
    visible(&clipped(text, LONGEST))
}

pub fn message(finding: &Finding) -> String {
    plain(&format!("{}: {}", finding.title, finding.message))
}

/// Without `rule`, it has only what the finding holds.
pub fn hover(finding: &Finding, rule: Option<&RuleSpec>, is_markdown: bool) -> String {
    type Escape = fn(&str) -> String;
    let (prose, code, bold): (Escape, Escape, _) = if is_markdown { (prose, code, "**") } else { (plain, plain, "") };
    let language = Language::current().code();
    let grades = [words::kind(finding.kind), words::severity(finding.severity)].map(str::to_owned);
    let grades = [&grades[..], &outline::remarks(finding)].concat().join(", ");
    let mut parts = vec![
        format!("{bold}{}{bold} {} ({grades})", prose(finding.title.trim()), code(&finding.rule)),
        prose(&finding.message),
    ];
    // What is disguised cannot be read from the buffer.
    parts.extend(finding.excerpt.decoded_from.as_ref().map(|_| code(&finding.excerpt.evidence)));
    parts.extend(rule.into_iter().flat_map(|rule| rules::paragraphs(rule.page(language))).map(|text| prose(&text)));
    parts.push(format!("{bold}{}:{bold} {}", words::RULE_FIX, prose(&finding.fix)));
    parts.join("\n\n")
}

pub fn failed_gates(target: &Target) -> String {
    plain(&format!("{}: {}", target.name, outline::failed_gates(target).join("; ")))
}

pub fn not_checked(cause: &str) -> String {
    let cause = plain(cause);
    say!("Not fully checked: {cause}", "Revisión incompleta: {cause}")
}

pub fn folder_unusable(folder: &std::path::Path, error: &std::io::Error) -> String {
    let folder = folder.display();
    say!("the folder {folder} cannot be opened: {error}", "no se puede abrir la carpeta {folder}: {error}")
}

pub fn more_findings(count: usize) -> String {
    say!(
        "Findings that are not shown: {count}. `mcp-assay scan` lists them all",
        "Hallazgos que no se muestran: {count}. `mcp-assay scan` los enumera todos"
    )
}

pub fn crashed() -> String {
    say!("mcp-assay failed on this text, which is a bug", "mcp-assay falló con este texto, lo que es un error suyo")
}

pub fn step(number: usize, steps: usize) -> String {
    format!("{} ({number}/{steps})", words::source::PATH)
}

pub fn remove_hidden(count: usize, is_whole_file: bool) -> String {
    match is_whole_file {
        true => say!(
            "Remove the hidden characters in this file ({count})",
            "Quitar los caracteres ocultos de este archivo ({count})"
        ),
        false => say!("Remove the hidden characters ({count})", "Quitar los caracteres ocultos ({count})"),
    }
}

pub fn move_secret(variable: &str, is_set: bool) -> String {
    match is_set {
        true => say!(
            "Read the secret from the variable {variable}, which already holds it",
            "Leer el secreto de la variable {variable}, que ya lo contiene"
        ),
        false => say!(
            "Read the secret from the variable {variable} (copy it first: this deletes it from the file)",
            "Leer el secreto de la variable {variable} (cópialo antes: esto lo borra del archivo)"
        ),
    }
}

pub fn secret_moved(variable: &str) -> String {
    say!(
        "The secret is no longer in the file, and was stored nowhere. Set {variable} to it; undo brings it back. If \
         the file was shared, revoke the secret.",
        "El secreto ya no está en el archivo y no se guardó en ningún sitio. Asígnalo a {variable}; deshacer lo \
         recupera. Si el archivo se compartió, revoca el secreto."
    )
}

pub fn cannot_move_secret() -> (String, String) {
    (
        say!("Read the secret from a variable", "Leer el secreto de una variable"),
        say!(
            "No variable is known that this file's reader would expand here",
            "No se conoce ninguna variable que el lector de este archivo expanda aquí"
        ),
    )
}

/// `file` is the project's settings file, or none for the user's own.
pub fn suppress(rule: &str, is_for_whole_file: bool, has_reason: bool, file: Option<&str>) -> String {
    let rule = plain(rule);
    let what = match is_for_whole_file {
        true => say!("Suppress {rule} in this file", "Suprimir {rule} en este archivo"),
        false => say!("Suppress this {rule}", "Suprimir este {rule}"),
    };
    let why = match has_reason {
        true => say!("as a false positive", "como falso positivo"),
        false => say!("with a reason that you type", "con un motivo que tú escribas"),
    };
    format!("{what} {why} ({})", file.map_or_else(|| say!("your own settings", "tus propios ajustes"), plain))
}

pub fn false_positive() -> String {
    say!("False positive", "Falso positivo")
}

pub fn finish_suppression(file: &str, has_reason: bool) -> String {
    let file = plain(file);
    match has_reason {
        true => say!("Save {file} for the suppression to count.", "Guarda {file} para que la supresión cuente."),
        false => say!(
            "Type the reason in {file}, and save it. With an empty reason the file is refused.",
            "Escribe el motivo en {file} y guárdalo. Con el motivo vacío, el archivo se rechaza."
        ),
    }
}
