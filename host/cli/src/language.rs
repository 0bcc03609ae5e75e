//! The `--lang` option, which several commands share. Without it the settings files choose, and then the locale.

use assay_report::Language;
use assay_scan::{AddedPacks, Settings};
use clap::ValueEnum;

/// In the order that POSIX gives them for messages.
const LOCALE_VARIABLES: [&str; 3] = ["LC_ALL", "LC_MESSAGES", "LANG"];

#[derive(Clone, Copy, Default, clap::Args)]
pub(crate) struct LanguageOption {
    /// The language of reports and of the rules' texts [default: the settings files', or else the locale's]
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    lang: Option<Code>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Code {
    En,
    Es,
}

impl LanguageOption {
    /// With this code in place of a flag that was not given.
    pub(crate) fn or(self, code: Option<&str>) -> Self {
        Self { lang: self.lang.or_else(|| Code::from_str(code?, true).ok()) }
    }

    /// Makes the chosen language that of the process, and so of the errors and notes in its reports.
    pub(crate) fn adopt(self, packs: &AddedPacks) -> Language {
        let language = self.or(packs.language()).get();
        language.adopt();
        language
    }

    /// Adopts the language, and gives the default settings with these packs and their rules' texts in it.
    pub(crate) fn settings(self, packs: AddedPacks) -> Settings {
        Settings { language: self.adopt(&packs).code().to_owned(), packs, ..Settings::default() }
    }

    pub(crate) fn code(self) -> &'static str {
        self.get().code()
    }

    pub(crate) fn get(self) -> Language {
        match self.or(locale().as_deref().and_then(|name| name.split(['_', '-', '.', '@']).next())).lang {
            Some(Code::Es) => Language::Spanish,
            Some(Code::En) | None => Language::English,
        }
    }
}

/// Such as `es_MX.UTF-8`. The variables are read first because `sys_locale` lets `LANGUAGE` override `LC_ALL=C`,
/// and ignores them all on macOS and Windows.
fn locale() -> Option<String> {
    let is_set = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    LOCALE_VARIABLES.into_iter().find_map(is_set).or_else(sys_locale::get_locale)
}
