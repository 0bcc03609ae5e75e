//! The programs that servers are started with.

use std::process::Stdio;
use std::time::Duration;

use assay_model::{Phrase, say};
use assay_report::checklist::{Item, Status};
use futures_util::future::join_all;
use tokio::process::Command;

const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_VERSION: usize = 100;
/// Each with the names that it goes by, and what needs it.
const RUNTIMES: [(&[&str], Phrase); 8] = [
    (&["node"], Phrase("servers in JavaScript", "los servidores en JavaScript")),
    (&["npx"], Phrase("servers from npm", "los servidores de npm")),
    (&["bun"], Phrase("servers that are written for it", "los servidores escritos para él")),
    (&["deno"], Phrase("servers that are written for it", "los servidores escritos para él")),
    (&["python", "python3"], Phrase("servers in Python", "los servidores en Python")),
    (&["uv"], Phrase("servers that start with `uvx`", "los servidores que se inician con `uvx`")),
    (&["docker"], Phrase("servers in containers", "los servidores en contenedores")),
    (&["git"], Phrase("scans of a git URL", "los análisis de una URL de git")),
];

pub(super) async fn all() -> Vec<Item> {
    join_all(RUNTIMES.map(|(names, purpose)| one(names, purpose))).await
}

async fn one(names: &[&str], purpose: Phrase) -> Item {
    let id = format!("runtime/{}", names[0]);
    // A relative entry of PATH leads into the working folder, which may be a stranger's.
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let search = std::env::join_paths(folders.iter().filter(|folder| folder.is_absolute())).ok();
    let search = search.filter(|search| !search.is_empty());
    let Some(path) = names.iter().rev().find_map(|name| which::which_in_global(name, search.as_ref()).ok()?.next())
    else {
        return Status::Info
            .item(id, say!("not found; only {purpose} need it", "no se encontró; solo lo necesitan {purpose}"));
    };
    let mut command = Command::new(&path);
    // So may the version manager's settings in that folder.
    command.current_dir(path.ancestors().last().unwrap_or(&path));
    command.arg("--version").stdin(Stdio::null()).kill_on_drop(true);
    let fault = match tokio::time::timeout(PATIENCE, command.output()).await {
        Ok(Ok(output)) if output.status.success() => {
            let printed = String::from_utf8_lossy(&output.stdout);
            let version: String = printed.lines().next().unwrap_or_default().chars().take(LONGEST_VERSION).collect();
            return Status::Ok.item(id, say!("{} at {}", "{} en {}", version.trim(), path.display()));
        }
        Ok(Ok(output)) => say!("fails ({})", "falla ({})", output.status),
        Ok(Err(error)) => say!("cannot be started ({error})", "no se puede iniciar ({error})"),
        Err(_) => say!("does not end within {} s", "no termina en {} s", PATIENCE.as_secs()),
    };
    let item = Status::Warn.item(id, format!("`{} --version` {fault}", path.display()));
    item.advise(say!(
        "repair or reinstall it, since {purpose} need it",
        "repáralo o reinstálalo, porque lo necesitan {purpose}"
    ))
}
