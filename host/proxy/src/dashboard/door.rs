//! The file that leads to a dashboard. A browser is given its path, since anyone can read a command line.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use assay_registry::files;

pub(super) struct Door {
    path: PathBuf,
    /// A lock that ends with the process, however that ends. It is shared, or Windows would keep the browser out.
    _lock: File,
}

impl Door {
    pub(super) fn new(folder: &Path, port: u16, link: &str) -> io::Result<Self> {
        let _turn = take_turn(folder)?;
        sweep(folder)?;
        let path = folder.join(format!("{port}.html"));
        let page = format!(
            "<!doctype html>\n<meta charset=\"utf-8\">\n<meta http-equiv=\"refresh\" content=\"0; url={link}\">\n\
             <title>mcp-assay</title>\n<a href=\"{link}\">Open the dashboard</a>\n"
        );
        files::replace_secret(&path, page.as_bytes())?;
        let lock = File::open(&path)?;
        lock.lock_shared()?;
        Ok(Self { path, _lock: lock })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        // What is left is swept up later.
        let _ = fs::remove_file(&self.path);
    }
}

/// The files of the dashboards that are being served.
pub fn running(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let _turn = take_turn(folder)?;
    sweep(folder)
}

/// A client starts all its proxies at once, and none may sweep up a file that is yet to be locked.
fn take_turn(folder: &Path) -> io::Result<File> {
    files::take_turn(&folder.join("turn"))
}

/// Removes the files of proxies that have ended, and gives the rest.
fn sweep(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path()));
    let doors = paths.filter(|path| path.extension().is_some_and(|ending| ending == "html"));
    let (mut held, stale): (Vec<_>, Vec<_>) =
        doors.partition(|path| File::open(path).is_ok_and(|file| file.try_lock().is_err()));
    stale.iter().for_each(|path| drop(fs::remove_file(path)));
    held.sort();
    Ok(held)
}
