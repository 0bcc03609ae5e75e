//! The `--lang` option, which several commands share.

use clap::ValueEnum;

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct LanguageOption {
    /// The language of the rules' titles, messages and fixes
    #[arg(long, value_name = "LANGUAGE", default_value = "en", ignore_case = true)]
    lang: Language,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    En,
    Es,
}

impl LanguageOption {
    pub(crate) fn code(self) -> &'static str {
        match self.lang {
            Language::En => "en",
            Language::Es => "es",
        }
    }
}
