//! `mcp-assay init`.

mod words;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use assay_scan::SettingsFile;

use super::Exit;
use crate::console;
use crate::language::LanguageOption;

const WORKFLOW: &str = ".github/workflows/mcp-assay.yml";
/// The action is published nowhere, so only the user knows where theirs is.
const UNKNOWN_ACTION: &str = "OWNER/mcp-assay@COMMIT";

/// These work only together.
const SERVER: [(&str, &str); 3] = [
    ("server.js", include_str!("templates/server.js")),
    ("package.json", include_str!("templates/package.json")),
    ("checks.yaml", include_str!("templates/checks.yaml")),
];

/// Write a commented mcp-assay.toml and a GitHub workflow, or also a small server. Nothing is overwritten
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder, which is made if it is missing [default: the working folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Also write a safe MCP server on the official SDK for Node.js, with checks for it
    #[arg(long)]
    server: bool,
    /// Where the workflow takes the action from [default: a placeholder, for you to replace]
    #[arg(long, value_name = "OWNER/REPOSITORY@COMMIT", value_parser = action)]
    action: Option<String>,
    /// Write no workflow
    #[arg(long, conflicts_with = "action")]
    no_workflow: bool,
    #[command(flatten)]
    language: LanguageOption,
}

fn action(text: &str) -> Result<String, &'static str> {
    let is_plain = |part: &str| {
        part.split('/')
            .all(|name| !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it)))
    };
    let parts =
        text.split_once('@').filter(|(place, commit)| place.contains('/') && is_plain(place) && is_plain(commit));
    parts.map(|_| text.to_owned()).ok_or("write OWNER/REPOSITORY@COMMIT")
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    arguments.language.get().adopt();
    arguments.write().map(|()| Exit::Passed)
}

impl Arguments {
    fn write(&self) -> anyhow::Result<()> {
        let folder = self.folder.clone().unwrap_or_default();
        let exists = |path: &PathBuf| path.symlink_metadata().is_ok();
        let workflow = include_str!("templates/workflow.yml");
        let workflow = workflow.replace(UNKNOWN_ACTION, self.action.as_deref().unwrap_or(UNKNOWN_ACTION));
        let mut files = vec![(SettingsFile::PROJECT_NAME, include_str!("templates/mcp-assay.toml"))];
        files.extend((!self.no_workflow).then_some((WORKFLOW, &*workflow)));
        if self.server {
            if let Some(taken) = SERVER.iter().map(|(name, _)| folder.join(name)).find(exists) {
                bail!(words::taken(taken.display()));
            }
            files.extend(SERVER.into_iter().chain([(".gitignore", include_str!("templates/gitignore"))]));
        }

        let mut advice = Vec::new();
        for (name, content) in files {
            let path = folder.join(name);
            if exists(&path) {
                console::say(&words::kept(path.display()))?;
                continue;
            }
            create(&path, content).with_context(|| words::cannot_write(path.display()))?;
            console::say(&words::wrote(path.display()))?;
            advice.extend(
                content.contains(UNKNOWN_ACTION).then(|| words::name_the_action(path.display(), UNKNOWN_ACTION)),
            );
        }
        advice.push(words::next());
        let typed = self.folder.iter().map(|folder| folder.to_string_lossy());
        advice.extend(typed.map(|folder| format!("  cd {}", shlex::try_quote(&folder).unwrap_or_default())));
        advice.push(match self.server {
            true => "  npm install\n  npm test\n  mcp-assay play -- node server.js".to_owned(),
            false => "  mcp-assay scan .".to_owned(),
        });
        console::say(&format!("\n{}", advice.join("\n")))
    }
}

fn create(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    // A later run would keep a part of a file as the user's own.
    File::create_new(path)?.write_all(content.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))
}
