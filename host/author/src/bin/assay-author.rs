//! Builds and tests packs with no need for the bundle, which it can therefore rebuild.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use assay_author::{Author, AuthorError, Suite, TestRun, bundle, show};
use assay_registry::PrivateKey;
use clap::Parser;

/// Builds, tests and bundles mcp-assay rule packs.
///
/// Packs are built by the toolchain in the folder MCP_ASSAY_WASM_TOOLCHAIN, or else by the cargo on PATH.
#[derive(Parser)]
#[command(name = "assay-author")]
enum Command {
    /// Run packs' case files through the engine
    Test {
        /// [default: every built-in pack]
        #[arg(value_name = "PACK_DIR")]
        folders: Vec<PathBuf>,
    },
    /// Build an unsigned pack
    Build {
        #[arg(value_name = "PACK_DIR")]
        folder: PathBuf,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Build, test and sign the built-in packs, with the key in MCP_ASSAY_RELEASE_KEY or else a throwaway one
    Bundle,
    /// Show what a pack finds in honest tools
    Survey {
        #[arg(value_name = "PACK_DIR")]
        folder: PathBuf,
        /// A {"server": NAME, "tool": {...}} object on each line. A row with a `label` other than "benign" is left out
        #[arg(value_name = "FILE.jsonl")]
        rows: PathBuf,
        /// Run only the rule with this id or alias
        #[arg(long, value_name = "ID")]
        rule: Option<String>,
        /// How many findings to show for each rule
        #[arg(long, value_name = "N", default_value_t = 10)]
        show: usize,
    },
}

fn main() -> ExitCode {
    match run(Command::parse(), &mut io::stdout()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
                let _ = writeln!(io::stderr(), "error: {}", show::escaped_lines(&format!("{error:#}")));
            }
            ExitCode::from(2)
        }
    }
}

/// Whether everything passed.
fn run(command: Command, out: &mut dyn Write) -> Result<bool> {
    let author = Author::new()?;
    match command {
        Command::Test { folders } if folders.is_empty() => test(&author, &bundle::pack_folders(&checkout()?)?, out),
        Command::Test { folders } => test(&author, &folders, out),
        Command::Build { folder, out: file } => {
            let draft = author.compile(&folder)?;
            let pack = draft.assemble(&Suite::load(&folder, &draft.manifest)?)?;
            std::fs::write(&file, &pack).with_context(|| format!("cannot write {}", file.display()))?;
            writeln!(out, "{}: {}, {} bytes, unsigned", file.display(), draft.manifest.name, pack.len())?;
            Ok(true)
        }
        Command::Bundle => rebuild(&author, out),
        Command::Survey { folder, rows, rule, show } => {
            let survey = author.survey(&author.compile(&folder)?, &rows, rule.as_deref())?;
            show::survey(out, &survey, show)?;
            Ok(survey.failures.is_empty())
        }
    }
}

fn checkout() -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    Ok(bundle::root(&here).context("run this inside a checkout of mcp-assay")?.to_owned())
}

fn test(author: &Author, folders: &[PathBuf], out: &mut dyn Write) -> Result<bool> {
    let test_one = |folder: &Path| -> Result<TestRun, AuthorError> {
        let draft = author.compile(folder)?;
        author.test(&draft, &Suite::load(folder, &draft.manifest)?)
    };
    let (mut passed, mut failed) = (0, 0);
    for folder in folders {
        match test_one(folder) {
            Ok(run) => {
                show::failures(out, &run)?;
                passed += run.passed;
                failed += run.failed();
            }
            Err(error) => {
                writeln!(out, "FAILED {}\n{}\n", folder.display(), show::escaped_lines(&error.to_string()))?;
                failed += 1;
            }
        }
    }
    writeln!(out, "{passed} passed, {failed} failed")?;
    Ok(failed == 0)
}

fn rebuild(author: &Author, out: &mut dyn Write) -> Result<bool> {
    let (key, which) = match std::env::var_os(bundle::KEY_VARIABLE) {
        Some(pem) => (PrivateKey::from_pem(&pem.to_string_lossy()).context(bundle::KEY_VARIABLE)?, "the release key"),
        None => (PrivateKey::generate()?, "a throwaway key"),
    };
    let packs = match bundle::rebuild(author, &checkout()?, &key) {
        Err(AuthorError::Failed { pack, run }) => {
            show::failures(out, &run)?;
            writeln!(out, "{pack}: {} passed, {} failed; the bundle is unchanged", run.passed, run.failed())?;
            return Ok(false);
        }
        other => other?,
    };
    for bundle::BundledPack { name, rules, cases, bytes } in &packs {
        writeln!(out, "{name:<14} {rules:>3} rules {cases:>5} cases {:>8} bytes", bytes.len())?;
    }
    writeln!(out, "Wrote the bundle, signed with {which}")?;
    Ok(true)
}
