//! Each reader of outside input, with samples to start from. Given any bytes, none may panic or break what it promises.
//! The `fuzz` binary and the `mutations` test share these.

#[path = "../../registry/tests/oracle/mod.rs"]
mod pack_oracle;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use assay_collect::layout::Layout;
use assay_collect::{Options, Source};
use assay_model::json::{Document, Syntax};
use assay_registry::Policy;
use assay_registry::consumer::Lock;
use assay_report::terminal::{self, Detail};
use assay_scan::{Baseline, Pins, Scanner, Settings, SettingsFile};

pub struct Parser {
    pub name: &'static str,
    /// What the input is saved as, since readers go by a file's name.
    file: &'static str,
    /// Under `fixtures`.
    samples: &'static [&'static str],
    read: fn(&Path, &[u8]),
}

const fn parser(
    name: &'static str,
    file: &'static str,
    samples: &'static [&'static str],
    read: fn(&Path, &[u8]),
) -> Parser {
    Parser { name, file, samples, read }
}

pub const PARSERS: &[Parser] = &[
    parser("json", "any.json", &["listings/reply.json", "configs/opencode.jsonc"], json),
    parser(
        "listing",
        "tools.json",
        &["listings/batch.json", "listings/openai.json", "listings/session.jsonl"],
        collect,
    ),
    parser("json-config", "mcp.json", &["configs/vscode.json", "configs/claude-code.json", "configs/zed.json"], config),
    parser("toml-config", "config.toml", &["configs/codex.toml", "configs/vibe.toml"], config),
    parser("yaml-config", "config.yaml", &["configs/goose.yaml", "configs/continue.yaml"], config),
    parser("manifest", "manifest.json", &["manifests/manifest.json", "manifests/server.json"], collect),
    parser("skill", "SKILL.md", &["skills/release-notes/SKILL.md", "skills/tidy-imports/SKILL.md"], collect),
    parser("python", "server.py", &["source/python/vulnerable/server.py"], collect),
    parser("typescript", "server.ts", &["source/typescript/vulnerable/server.ts"], collect),
    parser("go", "main.go", &["source/go/vulnerable/main.go"], collect),
    parser("disguises", "tools.json", &["listings/one-tool.json"], disguises),
    parser("frame", "frame.json", &["listings/reply.json", "listings/batch.json"], frame),
    parser("audit-log", "audit.jsonl", &["kept/0.3.0/audit.jsonl"], |_, bytes| {
        drop(assay_proxy::audit::verify(bytes, None))
    }),
    parser("checks", "checks.yaml", &["kept/0.3.0/checks.yaml"], |path, _| drop(assay_probe::check::File::read(path))),
    parser("settings", "mcp-assay.toml", &["kept/0.2.0/settings/mcp-assay.toml"], settings),
    parser("ignore-list", ".mcpverifyignore", &["kept/0.2.0/settings/kept.mcpverifyignore"], settings),
    parser("pins", "pins.json", &["kept/0.2.0/pins/mcp-assay.pins.json"], |path, _| drop(Pins::open(path))),
    parser("baseline", "baseline.json", &["kept/0.2.0/baseline/baseline.json"], |path, _| drop(Baseline::open(path))),
    parser("lock", "mcp-assay.lock", &["kept/0.2.0/project/mcp-assay.lock"], |path, _| drop(Lock::read(path))),
    parser("policy", "policy.toml", &["policy.toml", "kept/0.2.0/home/policy.json"], |_, bytes| {
        drop((Policy::parse(&String::from_utf8_lossy(bytes)), Policy::claimed(bytes)))
    }),
    parser("pack", "rules.wasm", &["kept/0.1.0/rules.wasm"], |_, bytes| _ = pack_oracle::check(bytes)),
];

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("fixtures")
}

impl Parser {
    pub fn samples(&self) -> impl Iterator<Item = PathBuf> {
        self.samples.iter().map(|sample| fixtures().join(sample))
    }

    /// `folder` is this parser's alone.
    pub fn feed(&self, folder: &Path, bytes: &[u8]) {
        let path = folder.join(self.file);
        fs::write(&path, bytes).expect("the folder is writable");
        (self.read)(&path, bytes);
    }
}

fn json(_: &Path, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
    if Document::parse(text.clone(), Syntax::Strict).is_ok() {
        assert!(is_json, "it is not JSON");
    }
    drop(Document::parse_sequence(text, Syntax::Relaxed));
}

fn collect(path: &Path, _: &[u8]) {
    let places = assay_collect::places(&[Source::File(path.to_owned())]);
    let groups: Vec<_> = places.iter().flat_map(|place| assay_collect::read(place, &Options::default())).collect();
    assert!(groups.iter().any(|group| !group.is_empty()), "a named file gave neither a target nor an error");
}

fn config(path: &Path, bytes: &[u8]) {
    collect(path, bytes);
    drop(Layout::read(bytes.to_vec(), path));
}

/// As a description, the bytes meet every decoder, every rule and the terminal report.
fn disguises(path: &Path, bytes: &[u8]) {
    static SCANNER: LazyLock<Scanner> = LazyLock::new(|| Scanner::new(Settings::default()));
    let text = String::from_utf8_lossy(bytes);
    let parameter = serde_json::json!({"type": "string", "pattern": text});
    let schema = serde_json::json!({"type": "object", "properties": {"note": parameter}});
    let tool = serde_json::json!({"name": "note", "description": text, "inputSchema": schema});
    fs::write(path, serde_json::json!({"tools": [tool]}).to_string()).expect("the folder is writable");
    let report = SCANNER.scan(&[Source::File(path.to_owned())], &|_| {}).expect("the scan starts");
    assert!(report.complete, "{:?}", report.targets[0].errors);
    let shown = terminal::report(&report, Detail::Verbose, 100);
    assert!(!shown.contains(['\u{7}', '\r', '\u{202e}']), "the report steers a terminal");
}

fn frame(_: &Path, bytes: &[u8]) {
    if let Ok(frame) = assay_proxy::Frame::read(bytes.to_vec()) {
        assert!(!frame.text().contains(['\n', '\r']), "it would be forwarded as two lines");
        assert!(serde_json::from_str::<serde::de::IgnoredAny>(frame.text()).is_ok(), "it is not JSON");
    }
}

fn settings(path: &Path, _: &[u8]) {
    drop(SettingsFile::all(None, false, &[path.to_owned()]));
}
