//! A finding's evidence and trace, as every format quotes them. Nothing here is escaped yet.

use assay_model::{Finding, SubjectKind};

pub(crate) struct Quote<'a> {
    pub(crate) before: &'a str,
    pub(crate) evidence: String,
    pub(crate) after: &'a str,
    /// Empty for source, where it leads into the host's facts and not into the user's file.
    pub(crate) pointer: &'a str,
    /// Each step's file and line, and its code.
    pub(crate) steps: Vec<(String, String)>,
    /// The command that sends its request again.
    pub(crate) replay: Option<String>,
}

impl<'a> Quote<'a> {
    pub(crate) fn of(finding: &'a Finding) -> Self {
        let excerpt = &finding.excerpt;
        let (mut before, mut after) = (&*excerpt.before, &*excerpt.after);
        let is_code = finding.subject.kind == SubjectKind::Code;
        if is_code {
            before = before.rsplit('\n').next().unwrap_or_default();
            after = after.split('\n').next().unwrap_or_default();
        }
        let steps =
            finding.trace.iter().map(|it| (format!("{}:{}", it.location.file, it.location.line), one_line(&it.code)));
        Self {
            before: before.trim_ascii_start(),
            evidence: if is_code { one_line(&excerpt.evidence) } else { excerpt.evidence.to_string() },
            after: after.trim_ascii_end(),
            pointer: if is_code { "" } else { &finding.pointer },
            steps: steps.collect(),
            replay: finding
                .replay
                .as_ref()
                .map(|file| format!("mcp-assay check --config {}", shlex::try_quote(file).unwrap_or(file.into()))),
        }
    }
}

/// In code, line breaks and indentation hide nothing, so they are not spelled out.
fn one_line(code: &str) -> String {
    if code.contains('\n') { code.lines().map(str::trim_ascii).collect::<Vec<_>>().join(" ") } else { code.to_owned() }
}
