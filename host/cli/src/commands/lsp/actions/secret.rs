//! Puts a variable in the place of a secret. The secret is stored nowhere, so the title and a reminder say that it goes.

use std::ops::Range;
use std::path::Path;

use assay_model::{Finding, RuleSpec, SubjectKind, Target};
use assay_report::editor as words;
use assay_scan::{Draft, MASKED};

use super::super::buffer::Buffer;
use super::{Edit, Fix, codex, literal};

/// "Use of Hard-coded Credentials".
const TAG: &str = "CWE-798";
const ANYWHERE: &[&str] = &["command", "args", "env", "environment", "url", "httpUrl", "serverUrl", "headers"];
const LONGEST_NAME: usize = 64;

/// The text around a variable's name, and the keys of an entry under which the client expands it.
struct Reference(&'static str, &'static str, &'static [&'static str]);

/// A reference that is not expanded would be sent in the place of the secret, so a client that is not known has none.
fn reference(client: Option<&str>, path: &Path) -> Option<Reference> {
    let is_yaml = path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
    Some(match client.or(path.ends_with(".mcp.json").then_some("Claude Code"))? {
        "Claude Code" | "Gemini CLI" | "Qwen Code" => Reference("${", "}", ANYWHERE),
        "Kiro" => Reference("${", "}", &["env"]),
        // A dev container's tool takes `${env:NAME}` for its own, and writes the value into the container.
        "VS Code" if path.ends_with("devcontainer.json") => return None,
        "VS Code" | "Cursor" | "Windsurf" | "Cline" => Reference("${env:", "}", ANYWHERE),
        "Roo Code" => Reference("${env:", "}", &["env", "args"]),
        "opencode" => Reference("{env:", "}", ANYWHERE),
        "Continue" if is_yaml => Reference("${{ secrets.", " }}", &["env", "args", "requestOptions"]),
        _ => return None,
    })
}

pub(super) fn is_one(finding: &Finding, rule: Option<&RuleSpec>) -> bool {
    finding.excerpt.evidence == MASKED && rule.is_some_and(|rule| rule.tags.iter().any(|tag| tag == TAG))
}

pub(super) struct Secret<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) bytes: Range<usize>,
}

pub(super) fn is_identifier(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_plain && name.len() <= LONGEST_NAME && name.starts_with(|first: char| !first.is_ascii_digit())
}

impl Secret<'_> {
    pub(super) fn before(&self) -> &str {
        &self.buffer.text()[..self.bytes.start]
    }

    pub(super) fn after(&self) -> &str {
        &self.buffer.text()[self.bytes.end..]
    }

    pub(super) fn value(&self) -> &str {
        &self.buffer.text()[self.bytes.clone()]
    }

    /// Whether the variable holds something else. A server must never be handed another's secret.
    pub(super) fn is_taken(&self, name: &str) -> bool {
        let text = self.buffer.text();
        let refers = |(at, _): (usize, &str)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let is_whole = !after.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_');
            let is_listed = before.ends_with('"') && !after.trim_start_matches(['"', ' ']).starts_with([':', '=']);
            is_whole && (is_listed || ["$", "${", "env:", "env.", "secrets."].iter().any(|it| before.ends_with(it)))
        };
        match std::env::var_os(name) {
            Some(value) => value != self.value(),
            None => text.match_indices(name).any(refers),
        }
    }

    /// `own` is a name that the file gives it. `parts` are words for making one up.
    pub(super) fn variable(&self, own: Option<&str>, parts: &[&str]) -> String {
        let words = parts.iter().flat_map(|part| part.split(|it: char| !it.is_ascii_alphanumeric()));
        let made = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_ascii_uppercase();
        let made = if is_identifier(&made) && !made.contains(&self.value().to_ascii_uppercase()) {
            made
        } else {
            "MCP_SECRET".to_owned()
        };
        let numbered = (2..).map(|number| format!("{made}_{number}"));
        let mut names =
            own.filter(|name| is_identifier(name)).map(str::to_owned).into_iter().chain([made.clone()]).chain(numbered);
        names.find(|name| !self.is_taken(name)).unwrap_or_default()
    }

    pub(super) fn fix(&self, variable: &str, edits: Vec<Edit>) -> Fix {
        let is_set = std::env::var_os(variable).is_some_and(|value| value == self.value());
        Fix {
            title: words::move_secret(variable, is_set),
            edits,
            reminder: (!is_set).then(|| words::secret_moved(variable)),
        }
    }
}

pub(super) fn fixes(buffer: &Buffer, path: &Path, target: &Target, finding: &Finding) -> Vec<Fix> {
    let is_written = |bytes: &Range<usize>| buffer.text().get(bytes.clone()).is_some_and(|it| !it.is_empty());
    let Some(bytes) = finding.extent.clone().filter(is_written) else { return Vec::new() };
    let (secret, client) = (Secret { buffer, bytes }, target.client.as_deref());
    match finding.subject.kind {
        _ if finding.excerpt.decoded_from.is_some() => Vec::new(),
        SubjectKind::Code if Draft::is_source(path) => Vec::from_iter(literal::fix(&secret, path)),
        SubjectKind::Launch if client == Some("Codex") => Vec::from_iter(codex::fix(&secret, &target.name)),
        SubjectKind::Launch => {
            reference(client, path).map(|it| in_entry(&secret, &it, target, finding)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn in_entry(
    secret: &Secret<'_>,
    Reference(open, close, keys): &Reference,
    target: &Target,
    finding: &Finding,
) -> Vec<Fix> {
    // The pointer is masked, so no name that is made of it shows a secret.
    let steps: Vec<&str> = finding.pointer.split('/').skip(1).collect();
    if !steps.first().is_some_and(|key| keys.contains(key)) {
        return Vec::new();
    }
    let Range { start, end } = secret.bytes;
    // In `${NAME:-secret}` only the default has to go.
    if let Some((_, name)) = secret.before().strip_suffix(":-").and_then(|before| before.rsplit_once("${")) {
        let is_default = is_identifier(name) && secret.after().starts_with('}');
        return Vec::from_iter(is_default.then(|| secret.fix(name, vec![(start - 2..end, String::new())])));
    }
    let is_whole = finding.excerpt.before.is_empty() && finding.excerpt.after.is_empty();
    let variable = match steps[..] {
        ["env" | "environment", name] if is_whole => secret.variable(Some(name), &[&target.name, name]),
        ["env" | "environment", name] => secret.variable(None, &[name, "secret"]),
        [.., "headers", name] if !name.eq_ignore_ascii_case("authorization") => {
            secret.variable(None, &[&target.name, name])
        }
        _ => secret.variable(None, &[&target.name, "token"]),
    };
    // The second is for a value that has no quotes and now needs them: a number, or an item of a YAML list in brackets.
    let forms = [format!("{open}{variable}{close}"), format!("\"{open}{variable}{close}\"")];
    let forms = forms.into_iter().take(if is_whole { 2 } else { 1 });
    forms.map(|form| secret.fix(&variable, vec![(start..end, form)])).collect()
}
