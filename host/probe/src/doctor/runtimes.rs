//! The programs that servers are started with.

use std::process::Stdio;
use std::time::Duration;

use assay_report::checklist::{Item, Status};
use futures_util::future::join_all;
use tokio::process::Command;

const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_VERSION: usize = 100;
/// Each with the names that it goes by, and what needs it.
const RUNTIMES: [(&[&str], &str); 8] = [
    (&["node"], "servers in JavaScript"),
    (&["npx"], "servers from npm"),
    (&["bun"], "servers that are written for it"),
    (&["deno"], "servers that are written for it"),
    (&["python", "python3"], "servers in Python"),
    (&["uv"], "servers that start with `uvx`"),
    (&["docker"], "servers in containers"),
    (&["git"], "scans of a git URL"),
];

pub(super) async fn all() -> Vec<Item> {
    join_all(RUNTIMES.map(|(names, purpose)| one(names, purpose))).await
}

async fn one(names: &[&str], purpose: &str) -> Item {
    let id = format!("runtime/{}", names[0]);
    // A relative entry of PATH leads into the working folder, which may be a stranger's.
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let search = std::env::join_paths(folders.iter().filter(|folder| folder.is_absolute())).ok();
    let search = search.filter(|search| !search.is_empty());
    let Some(path) = names.iter().rev().find_map(|name| which::which_in_global(name, search.as_ref()).ok()?.next())
    else {
        return Status::Info.item(id, format!("not found; only {purpose} need it"));
    };
    let mut command = Command::new(&path);
    // So may the version manager's settings in that folder.
    command.current_dir(path.ancestors().last().unwrap_or(&path));
    command.arg("--version").stdin(Stdio::null()).kill_on_drop(true);
    let fault = match tokio::time::timeout(PATIENCE, command.output()).await {
        Ok(Ok(output)) if output.status.success() => {
            let printed = String::from_utf8_lossy(&output.stdout);
            let version: String = printed.lines().next().unwrap_or_default().chars().take(LONGEST_VERSION).collect();
            return Status::Ok.item(id, format!("{} at {}", version.trim(), path.display()));
        }
        Ok(Ok(output)) => format!("fails ({})", output.status),
        Ok(Err(error)) => format!("cannot be started ({error})"),
        Err(_) => format!("does not end within {} s", PATIENCE.as_secs()),
    };
    let item = Status::Warn.item(id, format!("`{} --version` {fault}", path.display()));
    item.advise(format!("repair or reinstall it, since {purpose} need it"))
}
