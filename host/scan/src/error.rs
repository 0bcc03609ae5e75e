//! Why a scan could not start. Whatever goes wrong later belongs to a target, and is in the report.

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error("nothing to scan: name a saved listing, `-` for stdin, a URL, or a server's command after `--`")]
    NoTarget,
    #[error("stdin (`-`) can be scanned only once")]
    StdinTwice,
    #[error("`{selector}` is not {expected}; {}", advice(suggestion))]
    UnknownSelector { selector: String, expected: &'static str, suggestion: Option<String> },
    #[error("`{0}` is denied but also switched off, so it could never block; change --deny, --select or --ignore")]
    DeniedButOff(String),
    #[error("no rule is switched on, so nothing would be checked; change --select or --ignore")]
    NoRules,
    #[error("a built-in pack was refused ({0}); install mcp-assay again")]
    Bundle(String),
    #[error("the rule engine could not start: {0}")]
    Engine(#[from] assay_engine::EngineError),
}

fn advice(suggestion: &Option<String>) -> String {
    match suggestion {
        Some(name) => format!("did you mean `{name}`?"),
        None => "`mcp-assay rules list` shows what is installed".to_owned(),
    }
}
