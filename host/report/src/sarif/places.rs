//! Where a SARIF result points.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use assay_model::{Location, Phrase, Target};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ROOT_ID: &str = "%SRCROOT%";
/// GitHub shows no result without a file, so a server that has none is given a name in this folder.
const NO_FILE: &str = "mcp-servers";

/// What the caller knows about the disk.
pub struct Files<'a> {
    /// The repository's real path.
    pub root: &'a Path,
    /// The real path of a file that the report names, with links followed, if there is such a file.
    pub resolve: &'a dyn Fn(&str) -> Option<PathBuf>,
}

pub(super) struct Place {
    pub(super) uri: String,
    line: usize,
    column: usize,
}

pub(super) struct Places<'a> {
    files: &'a Files<'a>,
    pins_file: Option<&'a str>,
    uris: HashMap<String, Option<String>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(files: &'a Files<'a>, pins_file: Option<&'a str>) -> Self {
        Self { files, pins_file, uris: HashMap::new() }
    }

    /// The first of these that is a real file: `own`, the target's entry, the file that was scanned, and the pins.
    pub(super) fn find(&mut self, target: &Target, own: Option<&Location>) -> Place {
        let exact = own.into_iter().chain(&target.location).map(|it| (&*it.file, it.line, it.column));
        let whole = [Some(target.origin.as_str()), self.pins_file].into_iter().flatten().map(|file| (file, 1, 1));
        let found =
            exact.chain(whole).find_map(|(file, line, column)| Some(Place { uri: self.uri(file)?, line, column }));
        found.unwrap_or_else(|| {
            // Without dots, no name can lead out of the folder.
            let name: String =
                target.name.chars().take(80).map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
            Place { uri: format!("{NO_FILE}/{}.server", encoded(&name)), line: 1, column: 1 }
        })
    }

    fn uri(&mut self, file: &str) -> Option<String> {
        let Files { root, resolve } = self.files;
        let uri = self.uris.entry(file.to_owned()).or_insert_with(|| {
            let path = resolve(file)?;
            Some(path.strip_prefix(root).map_or_else(|_| absolute(&path), segments))
        });
        uri.clone()
    }

    pub(super) fn bases() -> Value {
        // Its path is left out, since it may name the user.
        let text = Phrase("The root of the repository.", "La raíz del repositorio.").get();
        json!({ ROOT_ID: { "description": { "text": text } } })
    }
}

impl Place {
    /// A finding knows where its value starts and not where it ends, so the region runs to the end of the line.
    pub(super) fn physical(&self) -> Value {
        let mut artifact = json!({ "uri": self.uri });
        if !self.uri.starts_with("file:") {
            artifact["uriBaseId"] = ROOT_ID.into();
        }
        let line = self.line.max(1);
        json!({
            "artifactLocation": artifact,
            "region": { "startLine": line, "startColumn": self.column.max(1), "endLine": line },
        })
    }
}

fn encoded(segment: &str) -> String {
    utf8_percent_encode(segment, RESERVED).to_string()
}

fn segments(path: &Path) -> String {
    path.iter().map(|segment| encoded(&segment.to_string_lossy())).collect::<Vec<_>>().join("/")
}

fn absolute(path: &Path) -> String {
    let root = path.ancestors().last().unwrap_or(path);
    // A Windows drive, or nothing.
    let drive = root.to_string_lossy().trim_start_matches(r"\\?\").replace('\\', "/");
    format!("file:///{}{}", drive.trim_start_matches('/'), segments(path.strip_prefix(root).unwrap_or(path)))
}
