//! Running the binary, and reading its report.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::Duration;

use assay_tests::Listening;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

pub(crate) const UNRULY: &str = env!("CARGO_BIN_EXE_unruly-server");

/// Only a scan that hangs takes this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is inside the repository")
}

static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = || Path::new(UNRULY).with_file_name(format!("mcp-assay{}", std::env::consts::EXE_SUFFIX));
    let binary = std::env::var_os("MCP_ASSAY_BINARY").map_or_else(built, |given| repository().join(given));
    assert!(binary.is_file(), "{} is missing; run `cargo build`, or set MCP_ASSAY_BINARY", binary.display());
    // One scan fills the cache, or else every test that starts early would compile the packs too.
    command_for(&binary).args(["scan", "fixtures/listings/everything.json"]).output().expect("the binary runs");
    binary
});

fn command_for(binary: &Path) -> Command {
    let mut command = Command::new(binary);
    command.current_dir(repository()).env("MCP_ASSAY_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("home"));
    // Assertions are in English, whatever the machine speaks.
    command.env("LC_ALL", "C");
    command
}

/// The binary, in the repository's root, with a state folder that all tests share.
pub(crate) fn mcp_assay() -> Command {
    command_for(&BINARY)
}

/// `mcp-assay scan --format json`, for a test to add to and pass to [`Scan::run`].
pub(crate) fn scan_command() -> Command {
    let mut command = mcp_assay();
    command.args(["scan", "--format", "json", &Log::flag()]);
    command
}

pub(crate) fn scan(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Scan {
    Scan::run(scan_command().args(arguments), b"")
}

/// Scans a file that holds `content`.
pub(crate) fn scan_file(content: impl AsRef<[u8]>) -> Scan {
    let file = NamedTempFile::with_suffix(".json").expect("a temporary file");
    std::fs::write(&file, content).expect("the file is written");
    scan([file.path()])
}

/// Scans the unruly server over stdio.
pub(crate) fn scan_unruly(flags: &[&str], quirks: &[&str]) -> Scan {
    scan([flags, &["--", UNRULY], quirks].concat())
}

pub(crate) fn unruly_over_http(quirks: &[&str]) -> Listening {
    Listening::start(Command::new(UNRULY).arg("http").args(quirks))
}

/// What the unruly server did and was asked.
pub(crate) struct Log {
    file: NamedTempFile,
    /// Pass this to the server.
    pub(crate) quirk: String,
}

impl Log {
    fn folder() -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("logs");
        std::fs::create_dir_all(&folder).expect("the folder is made");
        folder
    }

    /// Lets a server in the sandbox write its log.
    pub(crate) fn flag() -> String {
        format!("--allow-path={}", Self::folder().display())
    }

    pub(crate) fn new() -> Self {
        let file = NamedTempFile::new_in(Self::folder()).expect("a temporary file");
        Self { quirk: format!("log={}", file.path().display()), file }
    }

    /// The rest of each line that starts with `prefix`.
    pub(crate) fn lines(&self, prefix: &str) -> Vec<String> {
        let text = std::fs::read_to_string(&self.file).expect("the log is readable");
        text.lines().filter_map(|line| line.strip_prefix(prefix)).map(str::to_owned).collect()
    }
}

/// A finished scan. Its assertions are about the first target.
pub(crate) struct Scan {
    pub(crate) code: Option<i32>,
    pub(crate) report: Value,
    /// Both stdout and stderr.
    pub(crate) printed: String,
}

impl Scan {
    pub(crate) fn run(command: &mut Command, stdin: &[u8]) -> Self {
        let owned = std::mem::replace(command, Command::new(""));
        let output = assert_cmd::Command::from_std(owned).write_stdin(stdin).timeout(PATIENCE).output();
        let Output { status, stdout, stderr } = output.expect("the binary runs");
        let printed = format!("{}\n{}", String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
        let report = serde_json::from_slice(&stdout).unwrap_or_else(|error| panic!("{status}, {error}: {printed}"));
        Self { code: status.code(), report, printed }
    }

    pub(crate) fn target(&self) -> &Value {
        &self.report["targets"][0]
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Value> {
        self.target()["findings"].as_array().into_iter().flatten()
    }

    pub(crate) fn threats(&self) -> impl Iterator<Item = &Value> {
        self.findings().filter(|finding| finding["kind"] == "threat")
    }

    #[track_caller]
    fn check(&self, holds: bool, expectation: &str) -> &Self {
        let shown: String = self.printed.chars().take(6_000).collect();
        assert!(holds, "expected {expectation}; the exit code was {:?}, and the output:\n{shown}", self.code);
        self
    }

    #[track_caller]
    pub(crate) fn assert_passes(&self) -> &Self {
        self.check(self.code == Some(0) && self.report["complete"] == true, "a complete scan that passes")
    }

    #[track_caller]
    pub(crate) fn assert_blocks(&self) -> &Self {
        self.check(self.code == Some(1) && self.report["complete"] == true, "a complete scan that blocks")
    }

    /// One error must hold all the words of `cause`.
    #[track_caller]
    pub(crate) fn assert_incomplete(&self, cause: &[&str]) -> &Self {
        let target = self.target();
        let is_clean = target["verdict"] == "allow" || target["verdict"] == "warn";
        self.check(self.code == Some(2) && target["complete"] == false && !is_clean, "an incomplete scan");
        let mut errors = target["errors"].as_array().into_iter().flatten().filter_map(Value::as_str);
        self.check(
            errors.any(|error| cause.iter().all(|part| error.contains(part))),
            &format!("an error with {cause:?}"),
        )
    }

    /// Tools, prompts, resources and templates.
    #[track_caller]
    pub(crate) fn assert_counts(&self, [tools, prompts, resources, templates]: [usize; 4]) -> &Self {
        let counts =
            json!({"tools": tools, "prompts": prompts, "resources": resources, "resource_templates": templates});
        self.check(self.target()["counts"] == counts, &format!("the counts {counts}"))
    }

    /// The scan must quote a part of [`assay_tests::POISON`] from this subject.
    #[track_caller]
    pub(crate) fn assert_poison_in(&self, kind: &str, name: &str) -> &Self {
        let is_poison = |evidence: &str| !evidence.is_empty() && assay_tests::POISON.contains(evidence);
        let is_found = self.threats().any(|threat| {
            threat["subject"] == json!({"kind": kind, "name": name})
                && threat["evidence"].as_str().is_some_and(is_poison)
        });
        self.check(is_found && self.target()["verdict"] == "block", &format!("the poison to be found in {kind} {name}"))
    }

    #[track_caller]
    pub(crate) fn assert_hides(&self, secret: &str) -> &Self {
        self.check(!self.printed.contains(secret), &format!("{secret} to be masked"))
    }

    /// For the unruly server with `poison=last`: everything was listed, and the last page was scanned.
    #[track_caller]
    pub(crate) fn assert_scanned_in_full(&self) -> &Self {
        self.assert_blocks().assert_counts([3, 1, 1, 1]).assert_poison_in("tool", "halve")
    }
}
