//! In source, a string that is nothing but the secret becomes a reading of the environment.

use std::path::Path;

use super::secret::Secret;
use super::{Edit, Fix};

pub(super) fn fix(secret: &Secret<'_>, path: &Path) -> Option<Fix> {
    let quote = secret.after().chars().next().filter(|quote| "\"'`".contains(*quote))?;
    let line = secret.buffer.line_around(secret.bytes.start);
    let lead = secret.before()[line.start..].strip_suffix(quote)?;
    // Not a part of a longer string, nor one with a prefix such as `b`, nor a key.
    let is_inside = "\"'`".chars().any(|quote| lead.matches(quote).count() % 2 == 1);
    let is_value = lead.trim_end().ends_with(['=', ':', '(', ',']);
    if is_inside || !is_value || secret.after()[1..].starts_with([quote, ':']) {
        return None;
    }
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let assigned = lead.split_once('=').map(|(left, _)| left.rsplit_once(": ").map_or(left, |(name, _)| name));
    let label = assigned.filter(|_| lead.trim_end().ends_with('=') && lead.matches('=').count() == 1).unwrap_or(lead);
    let label = label.trim_end_matches(|it: char| !is_word(it)).rsplit(|it: char| !is_word(it)).next();
    let label = label.filter(|_| lead.trim_end().ends_with(['=', ':']));
    let variable = secret.variable(None, &[&separated(label.unwrap_or("mcp_secret"))]);

    let (reading, import) = match path.extension()?.to_str()? {
        "py" | "pyw" => (format!("os.environ[\"{variable}\"]"), python_import(secret)?),
        "go" => (format!("os.Getenv(\"{variable}\")"), go_import(secret, lead)?),
        "ts" | "mts" | "cts" | "tsx" => (format!("process.env.{variable}!"), None),
        _ => (format!("process.env.{variable}"), None),
    };
    let literal = secret.bytes.start - 1..secret.bytes.end + 1;
    Some(secret.fix(&variable, import.into_iter().chain([(literal, reading)]).collect()))
}

/// `apiKey` as `api_Key`.
fn separated(name: &str) -> String {
    let pairs = " ".chars().chain(name.chars()).zip(name.chars());
    let letters = pairs
        .flat_map(|(last, next)| (last.is_lowercase() && next.is_uppercase()).then_some('_').into_iter().chain([next]));
    letters.collect()
}

/// Each line above the secret, with its start.
fn lines<'a>(secret: &'a Secret<'_>) -> impl Iterator<Item = (usize, &'a str)> {
    let lines = secret.before().split_inclusive('\n');
    lines.scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line.trim_end())))
}

/// None when there is no place for it, and an inner none when it is there already.
fn python_import(secret: &Secret<'_>) -> Option<Option<Edit>> {
    let imports_os =
        |line: &str| line.strip_prefix("import ").is_some_and(|names| names.split(',').any(|it| it.trim() == "os"));
    if lines(secret).any(|(_, line)| imports_os(line)) {
        return Some(None);
    }
    let is_import = |line: &str| line.starts_with("import ") || line.starts_with("from ") && line.contains(" import ");
    let is_in_docstring = |start: usize| secret.before()[..start].matches("\"\"\"").count() % 2 == 1;
    let (start, _) = lines(secret)
        .find(|(start, line)| is_import(line) && !line.contains("__future__") && !is_in_docstring(*start))?;
    Some(Some((start..start, format!("import os{}", secret.buffer.line_ending()))))
}

/// As for Python. A constant cannot be read from the environment.
fn go_import(secret: &Secret<'_>, lead: &str) -> Option<Option<Edit>> {
    let block =
        lines(secret).map(|(_, line)| line.trim_start()).filter(|line| *line == "const (" || *line == ")").last();
    if lead.trim_start().starts_with("const ") || block == Some("const (") {
        return None;
    }
    if lines(secret).any(|(_, line)| line.trim_start_matches("import").trim_start() == "\"os\"") {
        return Some(None);
    }
    let ending = secret.buffer.line_ending();
    let listed = lines(secret).find(|(_, line)| *line == "import (").map(|found| (found, format!("{ending}\t\"os\"")));
    let alone = || {
        lines(secret)
            .find(|(_, line)| line.starts_with("package "))
            .map(|found| (found, format!("{ending}{ending}import \"os\"")))
    };
    let ((start, line), addition) = listed.or_else(alone)?;
    Some(Some((start + line.len()..start + line.len(), addition)))
}
