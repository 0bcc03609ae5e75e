//! A finding's input as a `check` file, which fails for as long as the flaw is there.

use std::path::Path;
use std::sync::Arc;

use assay_client::Endpoint;
use assay_model::{Excerpt, Proven, Subject, say};
use assay_registry::files;
use assay_scan::{Admitted, MASKED};
use serde_json::Value;

use super::campaign::Found;
use super::payload::Proof;
use super::trial::Input;
use crate::Outcome;
use crate::check::{Check, Expected, File, Server, Tool};

/// Saves the file in `folder`, and hands the finding to the report.
pub(super) fn add(found: Found, folder: &Path, admitted: &mut Admitted<'_>) {
    let file = File { server: Some(server(admitted)), checks: vec![check(&found, admitted)] };
    let saved = save(&file, folder);
    let collected = admitted.collected();
    let failed = |error| {
        say!(
            "a finding's input could not be saved in {}: {error}",
            "no se pudo guardar la entrada de un hallazgo en {}: {error}",
            folder.display()
        )
    };
    let replay = saved.map_err(|error| collected.errors.push(failed(error))).ok();
    let proven = Proven { rule: found.hit.rule, replay };
    collected.subjects.push(Subject { proves: Some(Arc::new(proven)), ..found.subject });
}

/// A file that is there already may have been edited, so it is never replaced.
fn save(file: &File, folder: &Path) -> std::io::Result<String> {
    let text = file.to_yaml();
    let words = file.checks[0].name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-");
    stem.truncate(100);
    std::fs::create_dir_all(folder)?;
    let mut path = folder.join(format!("{stem}.yaml"));
    for number in 2.. {
        match path.symlink_metadata() {
            Ok(_) if files::read_text(&path).is_ok_and(|known| known == text) => break,
            Ok(_) => path = folder.join(format!("{stem}-{number}.yaml")),
            Err(_) => return files::replace(&path, text.as_bytes()).map(|()| path.display().to_string()),
        }
    }
    Ok(path.display().to_string())
}

fn server(admitted: &Admitted<'_>) -> Server {
    match admitted.endpoint() {
        Endpoint::Command { program, arguments, env, .. } => {
            let words: Vec<&str> = [&program].into_iter().chain(&arguments).map(String::as_str).collect();
            Server::Stdio { command: admitted.mask(&words), env: env.into_iter().map(|(name, _)| name).collect() }
        }
        Endpoint::Url { url, .. } => Server::StreamableHttp { url: admitted.mask(&[&url]).concat(), auth_env: None },
    }
}

fn check(Found { seen, subject, hit }: &Found, admitted: &Admitted<'_>) -> Check {
    let trial = &seen.trial;
    let flaw = hit.rule.rsplit('/').next().unwrap_or_default();
    let mut check = Check {
        name: admitted.mask(&[&format!("{}{}: {flaw}", trial.tool, trial.field())]).concat(),
        canary: *trial.proof() == Proof::Canary,
        expected: Expected::Any,
        ..Check::default()
    };
    match (&trial.input, trial.arguments(None)) {
        (Input::Raw(text), _) => (check.raw, check.expected) = (Some(text.clone()), Expected::Rejected),
        (_, Value::Object(arguments)) => check.tool = Some(Tool { name: trial.tool.clone(), arguments }),
        _ => {}
    }
    if let Some(timing) = seen.timing.as_ref().filter(|_| !hit.pointer.starts_with("/reply")) {
        let slowest_control = timing.control.iter().max().copied().unwrap_or_default();
        check.assert.max_seconds = Some(slowest_control.as_secs_f64().floor() + 0.75);
    } else if hit.pointer.starts_with("/request") && seen.answer.outcome() != Outcome::Crash {
        check.expected = Expected::Rejected;
    } else if hit.pointer.starts_with("/reply") {
        let written = hit.extent.clone().and_then(|extent| subject.document.text().get(extent)).unwrap_or_default();
        let Excerpt { before, evidence, after, decoded_from, .. } = &hit.excerpt;
        match trial.proof() {
            _ if decoded_from.is_some() => check.assert.not_contains = admitted.mask(&[written]),
            Proof::Marker { text, .. } if evidence == text => check.assert.not_contains = vec![text.clone()],
            _ if let Some((shown, _)) = evidence.split_once(MASKED) => {
                let whole: String = serde_json::from_str(&format!("\"{written}\"")).unwrap_or_default();
                // The form of a secret alone would match many words.
                let label = before.rsplit(['\n', '…', ']']).next().unwrap_or_default();
                let label = &label[label.floor_char_boundary(label.len().saturating_sub(16))..];
                let form = form_of(whole.strip_prefix(shown).unwrap_or_default(), after);
                check.assert.not_matches = vec![with_any_numbers(&format!("{label}{shown}")) + &form];
            }
            _ => check.assert.not_matches = vec![with_any_numbers(evidence.trim_matches('…'))],
        }
    }
    check
}

/// A pattern for this text, since a line number or a counter will have changed by the next call.
fn with_any_numbers(text: &str) -> String {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let pattern = runs.map(|run| match run[0].is_ascii_digit() {
        true => r"\d+".to_owned(),
        false => regex::escape(&String::from_utf8_lossy(run)),
    });
    pattern.collect::<String>() + if text.ends_with(|it: char| it.is_ascii_digit()) { r"\b" } else { "" }
}

/// A pattern for secrets like this one, which holds none of its characters. It fits no much longer one, since a weak
/// token is mended by a long random one.
fn form_of(secret: &str, after: &str) -> String {
    const LONGEST_COUNTED: usize = 32;
    const TOKEN_SIGNS: &str = "_+/-";
    let runs = secret.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    let pattern = runs.map(|run| {
        let class = match run {
            _ if run.iter().all(u8::is_ascii_digit) => r"\d",
            [first, ..] if first.is_ascii_alphanumeric() => "[[:alnum:]]",
            _ => return "[^[:alnum:]]+".to_owned(),
        };
        // Rounded up, so that a counter may grow and the file does not tell the length.
        let most = (run.len() + 2).next_multiple_of(4);
        if most > LONGEST_COUNTED { format!("{class}+") } else { format!("{class}{{1,{most}}}") }
    });
    let goes_on = after.starts_with(|it: char| it.is_ascii_alphanumeric() || TOKEN_SIGNS.contains(it));
    pattern.chain((!goes_on).then(|| format!("(?:$|[^[:alnum:]{TOKEN_SIGNS}])"))).collect()
}

#[cfg(test)]
mod tests {
    use super::form_of;

    #[test]
    fn the_form_of_a_weak_token_fits_its_successors_and_no_strong_one() {
        for (weak, after, later, fits) in [
            ("tok_1798000000000", "\"}", "tok_1798000000417\"}", true),
            ("s-9", "", "s-10", true),
            ("key1", "-eu", "key1-eu", true),
            ("tok_1798000000000", "\"}", "550e8400-1234-41d4-a716-446655440000\"}", false),
            ("tok_1798000000000", "\"}", "tok_17a9c0e4b2d8f6013579bdf02468ace1\"}", false),
            ("9f3a1c", "", "9f3a1c0e4b2d8f6013579bdf02468ace", false),
        ] {
            let pattern = regex::Regex::new(&format!("^{}", form_of(weak, after))).unwrap();
            assert_eq!(pattern.is_match(later), fits, "{weak} and {later}");
        }
    }
}
