use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{InstallError, Outcome, Plan, Wrapper};

const PROGRAM: &str = "/my bin/mcp-assay";

struct Config {
    folder: TempDir,
    path: PathBuf,
}

impl Config {
    fn new(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, content).unwrap();
        Self { folder, path }
    }

    fn install(&self, servers: &[&str]) -> Vec<Outcome> {
        let servers: Vec<String> = servers.iter().map(|name| name.to_string()).collect();
        let wrapper = Wrapper { program: PROGRAM.into(), flags: vec!["--monitor".into()] };
        self.run(Plan::install(&self.path, &servers, &wrapper))
    }

    fn uninstall(&self) -> Vec<Outcome> {
        self.run(Plan::uninstall(&self.path, &[], PROGRAM))
    }

    fn run(&self, plan: Result<Plan, InstallError>) -> Vec<Outcome> {
        let plan = plan.unwrap_or_else(|error| panic!("{error}: {}", self.text()));
        plan.carry_out().unwrap();
        plan.outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap()
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(&self.folder).unwrap().count()
    }
}

fn is_left_alone(outcome: &Outcome, cause: &str) -> bool {
    matches!(outcome, Outcome::LeftAlone(reason) if reason.contains(cause))
}

#[test]
fn every_shape_in_every_encoding_is_wrapped_once_and_comes_back_byte_for_byte() {
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/configs")).unwrap() {
        let (name, text) =
            file.map(|it| (it.file_name().into_string().unwrap(), fs::read_to_string(it.path()))).unwrap();
        let text = text.unwrap();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        for bytes in [text.clone().into(), windows.clone().into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            let config = Config::new(&name, &bytes);
            assert!(is_left_alone(&config.install(&["wiki"])[0], "would be lost"), "{name}");
            let outcome = config.install(&["notes"]);
            if name == "hermes.yaml" {
                assert!(is_left_alone(&outcome[0], "YAML alias") && config.bytes() == bytes);
                continue;
            }
            assert_eq!(outcome, [Outcome::Changed], "{name}");
            let wrapped = config.bytes();
            assert_eq!((config.install(&["notes"]), config.bytes()), (vec![Outcome::Unchanged], wrapped));
            assert_eq!(fs::read(config.path.with_added_extension("mcp-assay.bak")).unwrap(), bytes);
            config.uninstall();
            assert_eq!((config.bytes(), config.file_count()), (bytes, 2), "{name}");
        }
    }
}

#[test]
fn an_edit_follows_the_layout_around_it() {
    // `@` is the program, and `%` the proxy's words on one line.
    let json = [
        (r#"{"command": "a"}"#, r#"{"command": @, "args": [%, "a"]}"#),
        (r#"{"args": [ ], "command": "\u0061"}"#, r#"{"args": [%, "\u0061" ], "command": @}"#),
        (
            r#"{"command": "a 'b c'", "args": [/* d */ "d",],}"#,
            r#"{"command": @, "args": [/* d */ %, "a", "b c", "d",],}"#,
        ),
        ("{\r\n\t\"command\": \"a\" // é\r\n}", "{\r\n\t\"command\": @,\r\n\t\"args\": [%, \"a\"] // é\r\n}"),
        (
            "{\"command\": \"a\", \"args\": [\n  \"b\"\n]}",
            "{\"command\": @, \"args\": [\n  \"proxy\",\n  \"--monitor\",\n  \"--\",\n  \"a\",\n  \"b\"\n]}",
        ),
        (
            r#"{"type": "http", "serverUrl": "https://a.example/mcp"}"#,
            r#"{"type": "stdio", "command": @, "args": ["proxy", "https://a.example/mcp", "--monitor"]}"#,
        ),
        (
            r#"{"type": "remote", "url": "https://a.example/mcp"}"#,
            r#"{"type": "local", "command": [@, "proxy", "https://a.example/mcp", "--monitor"]}"#,
        ),
    ];
    let toml = [
        ("s.command = 'C:\\a.exe' # é\n", "s.command = @\ns.args = [%, 'C:\\a.exe'] # é\n"),
        ("s = { command = 'a' }", "s = { command = @, args = [%, 'a'] }"),
        ("s = { command = 'a', args = [] }", "s = { command = @, args = [%, 'a'] }"),
    ];
    let yaml = [
        ("- command: ${HOME}/é # b\n  name: s\n", "- command: @\n  args: [%, \"${HOME}/é\"] # b\n  name: s\n"),
        ("  s: { command: 'a', args: [] }\n", "  s: { command: @, args: [%, 'a'] }\n"),
        ("  s: { command: \"a\" }\n", "  s: { command: @, args: [%, \"a\"] }\n"),
        (
            "  s:\n    command: a\n    args:\n    - b\n",
            "  s:\n    command: @\n    args:\n    - \"proxy\"\n    - \"--monitor\"\n    - \"--\"\n    - a\n    - b\n",
        ),
        (
            "  s:\n    uri: https://a.example/\n    type: sse\n",
            "  s:\n    cmd: @\n    args: [\"proxy\", \"https://a.example/\", \"--monitor\"]\n    type: \"stdio\"\n",
        ),
    ];
    for (name, start, end, cases) in [
        ("a.json", r#"{"mcpServers": {"s": "#, "}}", &json[..]),
        ("a.toml", "# é\n[mcp_servers]\n", "", &toml),
        ("a.yaml", "# é\nmcpServers:\n", "", &yaml),
    ] {
        for (before, after) in cases {
            let after = after.replace('@', &format!("{PROGRAM:?}")).replace('%', r#""proxy", "--monitor", "--""#);
            let config = Config::new(name, format!("{start}{before}{end}"));
            assert_eq!(config.install(&["s"]), [Outcome::Changed], "{before}");
            assert_eq!(config.text(), format!("{start}{after}{end}"));
            assert_eq!(config.uninstall(), [Outcome::Changed], "{before}");
            assert_eq!(config.text(), format!("{start}{before}{end}"));
        }
    }
}

#[test]
fn what_would_lose_something_is_left_alone() {
    for (entry, cause) in [
        (r#"{"url": "http://localhost/mcp?key=1"}"#, "may hold a secret"),
        (r#"{"url": "http://me:pass@localhost/mcp"}"#, "may hold a secret"),
        (r#"{"url": "http://localhost/s/0123456789abcdef0123/mcp"}"#, "may hold a secret"),
        (r#"{"url": "http://localhost/${KEY}"}"#, "may hold a secret"),
        (r#"{"url": "http://localhost/mcp", "oauth": {}}"#, "`oauth`"),
        (r#"{"url": "https://a.example/mcp"}"#, "--server"),
        (r#"{"command": "cd a && node b"}"#, "split"),
        (r#"{"command": "./my tools/server"}"#, "split"),
        (r#"{"command": "a", "args": "b c"}"#, "not a list"),
        (r#"{"command": "a", "cmd": "b"}"#, "two different"),
        (r#"{"source": "extension"}"#, "how it is started"),
        (r#"{"command": "mcp-assay", "args": ["proxy", "--", "a"]}"#, "uninstall that first"),
    ] {
        let config = Config::new("a.json", format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#));
        let outcomes = config.install(&[]);
        assert!(is_left_alone(&outcomes[0], cause) && config.file_count() == 1, "{entry}: {outcomes:?}");
    }
}

#[test]
fn later_edits_survive_and_no_backup_is_overwritten() {
    let first = r#"{"mcpServers": {"s": {"command": "a", "args": ["b"]}, "t": {"command": "c"}}}"#;
    let config = Config::new("a.json", first);
    config.install(&["s"]);
    config.install(&[]);
    assert_eq!(fs::read_to_string(config.path.with_added_extension("mcp-assay.bak")).unwrap(), first);
    assert_eq!(config.file_count(), 3);

    let edited: serde_json::Value = serde_json::from_str(&config.text().replace("\"b\"", "\"new\"")).unwrap();
    let without_backups = Config::new("a.json", format!("{edited:#}"));
    without_backups.uninstall();
    let restored: serde_json::Value = serde_json::from_str(&without_backups.text()).unwrap();
    assert_eq!(restored.to_string(), first.replace("\"b\"", "\"new\"").replace(' ', ""));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let real = Config::new("real.json", r#"{"mcpServers": {"s": {"command": "a"}}}"#);
    fs::set_permissions(&real.path, PermissionsExt::from_mode(0o640)).unwrap();
    let link = Config::new("link.json", "");
    fs::remove_file(&link.path).and_then(|()| symlink(&real.path, &link.path)).unwrap();
    link.install(&[]);
    assert!(link.path.is_symlink() && real.text().contains(PROGRAM));
    let modes = [real.path.clone(), link.path.with_added_extension("mcp-assay.bak")];
    assert_eq!(modes.map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o640, 0o600]);
}
