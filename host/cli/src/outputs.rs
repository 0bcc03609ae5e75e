//! Where a report goes, and in which formats.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::ensure;
use assay_model::{Manifest, Report, say};
use assay_report::terminal::{self, Detail};
use assay_report::{Cover, Language, badge, html, json, markdown, sarif};
use assay_scan::{Settings, Source};
use clap::ValueEnum;

use crate::console;
use crate::language::LanguageOption;
use crate::report_file::ReportFile;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Text,
    Json,
    Sarif,
    Html,
    #[value(alias = "md")]
    Markdown,
    Badge,
}

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Json => "json",
            Self::Sarif => "sarif",
            Self::Html => "html",
            Self::Markdown => "md",
            Self::Badge => "svg",
        }
    }
}

const OUTPUT: &str = "Output";

#[derive(clap::Args)]
pub(crate) struct OutputOptions {
    /// The report's format
    #[arg(long, default_value = "text", ignore_case = true, help_heading = OUTPUT)]
    format: Format,
    /// Write the report to this file instead of stdout
    #[arg(long, short, value_name = "FILE", help_heading = OUTPUT)]
    output: Option<PathBuf>,
    /// Also write a report in this format to this file (repeatable)
    #[arg(long, value_name = "FORMAT=FILE", help_heading = OUTPUT)]
    report: Vec<ExtraReport>,
    /// Print only verdicts and errors
    #[arg(long, short, conflicts_with = "verbose", help_heading = OUTPUT)]
    quiet: bool,
    /// Show every finding in full, and include those of low confidence
    #[arg(long, short, help_heading = OUTPUT)]
    verbose: bool,
    #[command(flatten, next_help_heading = OUTPUT)]
    language: LanguageOption,
    #[command(flatten, next_help_heading = OUTPUT)]
    cover: CoverOptions,
}

/// What HTML and Markdown reports say about themselves.
#[derive(clap::Args)]
struct CoverOptions {
    /// Whom an HTML or Markdown report is for
    #[arg(long, value_name = "NAME")]
    client_name: Option<String>,
    /// Who prepared it
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// How to reach them
    #[arg(long, value_name = "TEXT")]
    contact: Option<String>,
}

/// The value of `--report`.
#[derive(Clone)]
struct ExtraReport(Format, PathBuf);

impl FromStr for ExtraReport {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(_, file)| !["", "-"].contains(file));
        let (format, file) = parts.ok_or("write FORMAT=FILE, such as json=report.json")?;
        let unknown = |_| "the format is not one of: text, json, sarif, html, markdown, badge";
        let format = Format::from_str(format, true).map_err(unknown)?;
        Ok(Self(format, file.into()))
    }
}

pub(crate) struct Outputs {
    format: Format,
    /// Takes the place of stdout.
    output: Option<ReportFile>,
    extra: Vec<(Format, ReportFile)>,
    detail: Detail,
    cover: Cover,
}

impl OutputOptions {
    /// With this language in place of a flag that was not given.
    pub(crate) fn or_language(self, code: &str) -> Self {
        Self { language: self.language.or(Some(code)), ..self }
    }

    /// Also adopts the language, and sets it and the detail that `settings` ask of the packs.
    pub(crate) fn validate(self, sources: &[Source], settings: &mut Settings) -> anyhow::Result<Outputs> {
        let Self { format, output, report: extra, quiet, verbose, language, cover } = self;
        let detail = match (quiet, verbose) {
            (true, _) => Detail::Quiet,
            (_, true) => Detail::Verbose,
            _ => Detail::Normal,
        };
        let language = language.adopt(&settings.packs);
        (settings.language, settings.list_low_confidence) = (language.code().to_owned(), verbose);

        let output = output.filter(|path| path != Path::new("-")).map(ReportFile::new).transpose()?;
        let extra = extra.into_iter().map(|ExtraReport(format, path)| Ok((format, ReportFile::new(path)?)));
        let extra = extra.collect::<anyhow::Result<Vec<_>>>()?;

        let files: Vec<&ReportFile> = output.iter().chain(extra.iter().map(|(_, file)| file)).collect();
        for (index, file) in files.iter().enumerate() {
            let path = file.path().display();
            let is_scanned = sources.iter().flat_map(files_read).any(|read| file.would_replace(read))
                || sources.iter().any(|source| file.replaced().is_some_and(|path| source.holds_code_at(path)));
            ensure!(
                !is_scanned,
                say!(
                    "{path} is being scanned, and a report would replace it; choose another file",
                    "se está analizando {path}, y un informe lo sustituiría; elige otro archivo"
                )
            );
            let is_used = settings.packs.paths().any(|read| file.would_replace(read));
            ensure!(
                !is_used,
                say!(
                    "the scan reads {path}, and a report would replace it; choose another file",
                    "el análisis lee {path}, y un informe lo sustituiría; elige otro archivo"
                )
            );
            let is_repeated = files[..index].iter().any(|other| file.collides_with(other));
            ensure!(
                !is_repeated,
                say!(
                    "two reports would both go to {path}; give each a file of its own",
                    "dos informes irían a {path}; da a cada uno su propio archivo"
                )
            );
        }
        let date = Some(jiff::Timestamp::now().strftime("%Y-%m-%d").to_string());
        let cover = Cover { client: cover.client_name, author: cover.author, contact: cover.contact, date };
        Ok(Outputs { format, output, extra, detail, cover })
    }
}

impl Outputs {
    /// A report's bytes, with no option but the language.
    pub(crate) fn bytes(
        report: &Report,
        manifests: &[&Manifest],
        format: Format,
        language: Language,
    ) -> io::Result<Vec<u8>> {
        let outputs =
            Self { format, output: None, extra: Vec::new(), detail: Detail::Verbose, cover: Cover::default() };
        let mut bytes = Vec::new();
        language.speak(|| outputs.render(report, manifests, format, &mut bytes)).map(|()| bytes)
    }

    /// Fails if a report would go where pins or a baseline are, or are about to be.
    pub(crate) fn spare(&self, path: &Path) -> anyhow::Result<()> {
        let stored = ReportFile::new(path.to_owned())?;
        let mut files = self.output.iter().chain(self.extra.iter().map(|(_, file)| file));
        ensure!(
            !files.any(|file| file.collides_with(&stored)),
            say!(
                "a report would replace {}; choose another file",
                "un informe sustituiría {}; elige otro archivo",
                path.display()
            )
        );
        Ok(())
    }

    pub(crate) fn is_quiet(&self) -> bool {
        self.detail == Detail::Quiet
    }

    /// Writes the files and then stdout, so that a file that cannot be written is on record in what follows it.
    pub(crate) fn deliver(&self, report: &mut Report, manifests: &[&Manifest]) {
        for (format, file) in &self.extra {
            self.save(report, manifests, *format, file);
        }
        // When --output fails, the report goes to stdout rather than being lost.
        let on_stdout = !self.output.as_ref().is_some_and(|file| self.save(report, manifests, self.format, file));
        let is_read_by_a_person = on_stdout && self.format == Format::Text && !report.targets.is_empty();
        let printed = match self.format {
            format if on_stdout && format != Format::Text => {
                console::print_data(|out| self.render(report, manifests, format, out))
            }
            _ if is_read_by_a_person => console::print(&terminal::report(report, self.detail, console::stdout_width())),
            _ => Ok(()),
        };
        if report.targets.is_empty() {
            report.errors.iter().for_each(|error| console::error(error));
        } else if !is_read_by_a_person && (!report.complete || !on_stdout && !self.is_quiet()) {
            console::notice(&terminal::report(report, Detail::Quiet, console::stderr_width()));
        }
        if let Err(error) = printed {
            console::error(&format!("{error:#}"));
            report.fail(format!("{error:#}"));
        }
    }

    /// Whether the file was written. If not, the report says why.
    fn save(&self, report: &mut Report, manifests: &[&Manifest], format: Format, file: &ReportFile) -> bool {
        let written =
            spare_inputs(report, file).and_then(|()| file.write(|out| self.render(report, manifests, format, out)));
        written.map_err(|error| report.fail(format!("{error:#}"))).is_ok()
    }

    fn render(&self, report: &Report, manifests: &[&Manifest], format: Format, mut out: impl Write) -> io::Result<()> {
        match format {
            Format::Text => {
                // --quiet is about the console. A file that was asked for holds the whole report.
                let detail = if self.is_quiet() { Detail::Normal } else { self.detail };
                let styled = terminal::report(report, detail, console::PIPE_WIDTH);
                write!(out, "{}", anstream::adapter::strip_str(&styled))
            }
            Format::Json => json::write(report, out),
            Format::Sarif => {
                sarif::write(report, manifests, &sarif::Files { root: &repository()?, resolve: &real_file }, out)
            }
            Format::Html => html::write(report, &self.cover, out),
            Format::Markdown => markdown::write(report, &self.cover, out),
            Format::Badge => badge::write(report, out),
        }
    }
}

/// Which files a folder or a machine holds is known only after the scan.
fn spare_inputs(report: &Report, file: &ReportFile) -> anyhow::Result<()> {
    let origins = report.targets.iter().map(|target| target.location.as_ref().map_or(&*target.origin, |it| &*it.file));
    let findings = report.targets.iter().flat_map(|target| &target.findings);
    let located = findings.filter_map(|finding| Some(&*finding.location.as_ref()?.file));
    let stored = report.pins_file.iter().chain(&report.baseline_file).map(String::as_str);
    let read: HashSet<&str> = origins.chain(located).chain(stored).collect();
    let is_read = read.into_iter().filter_map(real_file).any(|read| file.would_replace(&read));
    ensure!(
        !is_read,
        say!(
            "{} is being scanned, and a report would replace it; choose another file",
            "se está analizando {}, y un informe lo sustituiría; elige otro archivo",
            file.path().display()
        )
    );
    Ok(())
}

/// The Git repository that holds the working folder, or else that folder.
fn repository() -> io::Result<PathBuf> {
    let here = Path::new(".").canonicalize()?;
    Ok(here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here).to_owned())
}

/// The file that a report's path stands for.
pub(crate) fn real_file(shown: &str) -> Option<PathBuf> {
    let in_home = || Some(std::env::home_dir()?.join(Path::new(shown).strip_prefix("~").ok()?));
    in_home().unwrap_or_else(|| shown.into()).canonicalize().ok().filter(|path| path.is_file())
}

/// The files that scanning a source may read: a listing, a redirected stdin, or a server's script.
fn files_read(source: &Source) -> Vec<&Path> {
    match source {
        Source::File(path) => vec![path],
        Source::Stdin => vec![Path::new("/dev/stdin")],
        Source::Command(words) => words.iter().map(Path::new).collect(),
        Source::Url(_) | Source::Remote(_) => Vec::new(),
    }
}
