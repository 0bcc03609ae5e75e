//! The options that name a language model. Only flags can: no settings file is trusted with where text is sent.

use std::time::Duration;

use assay_scan::{Llm, Settings};

const REVIEW: &str = "Review by a language model";

#[derive(Clone, clap::Args)]
pub(crate) struct LlmOptions {
    /// Also send the text, with its secrets masked, to this model. The providers are anthropic, openai, gemini,
    /// ollama and compatible. A model can add findings, and never clears one
    #[arg(long, value_name = "PROVIDER:MODEL", help_heading = REVIEW)]
    llm: Option<String>,
    /// The model server's base URL. Its key, if it needs one, is read from MCP_ASSAY_LLM_KEY
    #[arg(long, value_name = "URL", requires = "llm", help_heading = REVIEW)]
    llm_url: Option<String>,
    /// How long to wait for each of the model's answers [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = crate::server::seconds, requires = "llm", help_heading = REVIEW)]
    llm_timeout: Option<Duration>,
}

impl LlmOptions {
    pub(crate) fn validate(self) -> anyhow::Result<Option<Llm>> {
        let Some(name) = self.llm else { return Ok(None) };
        let mut llm = Llm::new(&name, self.llm_url.as_deref())?;
        llm.timeout = self.llm_timeout.unwrap_or(llm.timeout);
        Ok(Some(llm))
    }

    /// A proxy's server inherits every variable, so the key's is emptied unless `--env` gave it.
    pub(crate) fn validate_for_proxy(self, settings: &mut Settings) -> anyhow::Result<()> {
        settings.llm = self.validate()?;
        let (variable, given) = (settings.llm.as_ref().and_then(Llm::key_variable), &mut settings.collect.env);
        let variable = variable.filter(|variable| given.iter().all(|(name, _)| name != variable));
        given.extend(variable.map(|variable| (variable.to_owned(), String::new())));
        Ok(())
    }
}
