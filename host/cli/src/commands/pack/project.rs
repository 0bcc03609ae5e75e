//! The commands on a pack's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use assay_author::{Author, AuthorError, Draft, Language, Suite, scaffold, show};
use assay_registry::files;

use crate::commands::Exit;
use crate::console;
use crate::progress::{self, Spinner};

#[derive(clap::Args)]
pub(crate) struct Project {
    /// The project's folder, with its case files
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Take the code from this core module or component, which another toolchain built
    #[arg(long, value_name = "FILE")]
    wasm: Option<PathBuf>,
}

pub(super) fn create(folder: &Path, language: Language, name: &str) -> anyhow::Result<()> {
    scaffold(folder, language, name)?;
    let source = folder.join(language.source_file());
    console::say(&format!(
        "Made the {language} pack {name}. Its rule is in {}.\nNext: mcp-assay pack test {}",
        source.display(),
        folder.display()
    ))
}

impl Project {
    pub(super) fn build(&self, out: &Path) -> anyhow::Result<()> {
        let is_other = |old: Vec<u8>| !old.is_empty() && !old.starts_with(b"\0asm");
        let would_destroy = out.is_file() && files::read_pack(out).ok().is_none_or(is_other);
        ensure!(!would_destroy, "{} exists and is not WebAssembly; choose another file", out.display());
        // The pack is about to be scanned with, and the scan can then use what is compiled here.
        let author = assay_scan::cache_folder().map_or_else(Author::new, Author::with_cache)?;
        let (draft, suite) = self.load(&author)?;
        let pack = draft.assemble(&suite)?;
        files::replace(out, &pack).with_context(|| format!("cannot write {}", out.display()))?;
        let (name, version) = (&draft.manifest.name, &draft.manifest.version);
        console::say(&format!("Built {name} {version} as {}: {} bytes, unsigned", out.display(), pack.len()))
    }

    pub(super) fn test(&self) -> anyhow::Result<Exit> {
        let author = Author::new()?;
        let (draft, suite) = self.load(&author)?;
        let run = progress::spin(true, "Running the cases", |_| author.test(&draft, &suite))?;
        console::print_data(|out| show::failures(out, &run).and_then(|()| show::totals(out, &run)))?;
        Ok(if run.failed() == 0 { Exit::Passed } else { Exit::Failed })
    }

    fn load(&self, author: &Author) -> anyhow::Result<(Draft, Suite)> {
        let drafted = progress::spin(true, "Building", |spinner| {
            let wasm = self.code(spinner)?;
            spinner.compiling("the pack", wasm.len());
            author.draft(&wasm)
        });
        let draft = match drafted {
            // A compiler's messages are laid out already, and must not be wrapped.
            Err(AuthorError::Toolchain { command, output }) => {
                console::notice(&(show::escaped_lines(&output) + "\n"));
                bail!("`{command}` failed");
            }
            other => other?,
        };
        let suite = Suite::load(&self.folder, &draft.manifest)?;
        Ok((draft, suite))
    }

    fn code(&self, spinner: &Spinner) -> Result<Vec<u8>, AuthorError> {
        if let Some(path) = &self.wasm {
            return files::read_pack(path).map_err(|cause| AuthorError::File { path: path.clone(), cause });
        }
        let language = Language::of(&self.folder)?;
        spinner.announce(&format!("Building {} with the {language} toolchain", self.folder.display()));
        language.build(&self.folder)
    }
}
