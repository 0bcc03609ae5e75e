//! Descendants that leave their server's process group, as a daemon does.
//!
//! As a subreaper, this process becomes the parent of each one whose own parent ends. They can be told from the
//! program's other children by their session: a server starts a new one, and no process can join another.

use std::sync::OnceLock;

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

/// Children that were there before any server was, as after a shell's `exec`.
static INHERITED: OnceLock<Vec<Pid>> = OnceLock::new();

pub(super) fn adopt() {
    INHERITED.get_or_init(|| {
        // Where this is not allowed, the process group is still killed.
        let _ = process::set_child_subreaper(Some(process::getpid()));
        children_in_other_sessions()
    });
}

/// Each generation is adopted when the one above it dies.
pub(super) fn kill_all() {
    let inherited = INHERITED.get().map_or(&[][..], Vec::as_slice);
    loop {
        let mut orphans = children_in_other_sessions();
        orphans.retain(|pid| !inherited.contains(pid) && kill(*pid));
        if orphans.is_empty() {
            return;
        }
        for pid in orphans {
            let _ = process::waitpid(Some(pid), WaitOptions::empty());
        }
    }
}

/// Collects the dead of a killed group, which would pile up for as long as any other server runs.
pub(super) fn reap(group: u32) {
    let Some(group) = Pid::from_raw(group.cast_signed()) else { return };
    while let Ok(Some(_)) = process::waitpgid(group, WaitOptions::NOHANG) {}
}

/// The group goes at once, so that a process cannot stay ahead by forking.
fn kill(pid: Pid) -> bool {
    let _ = process::getpgid(Some(pid)).and_then(|group| process::kill_process_group(group, Signal::KILL));
    process::kill_process(pid, Signal::KILL).is_ok()
}

fn children_in_other_sessions() -> Vec<Pid> {
    // The usual case, no children at all, is answered without reading every process.
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    if process::waitid(WaitId::All, peek).is_err() {
        return Vec::new();
    }
    let me = process::getpid();
    let (Some((_, own_session)), Ok(entries)) = (parent_and_session(me), std::fs::read_dir("/proc")) else {
        return Vec::new();
    };
    let is_orphan = |(parent, session)| parent == me.as_raw_pid() && session != own_session;
    let pids = entries.filter_map(|entry| Pid::from_raw(entry.ok()?.file_name().to_str()?.parse().ok()?));
    pids.filter(|pid| parent_and_session(*pid).is_some_and(is_orphan)).collect()
}

/// `stat` reads `PID (NAME) STATE PARENT GROUP SESSION …`, and a process chooses any bytes for its name.
fn parent_and_session(pid: Pid) -> Option<(i32, i32)> {
    let stat = std::fs::read(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_ascii_whitespace();
    Some((fields.nth(1)?.parse().ok()?, fields.nth(1)?.parse().ok()?))
}
