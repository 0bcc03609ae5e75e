//! Kills, full disks, read-only homes and crowds. Nothing that is stored may be lost or half written, and nothing panics.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::{Scan, mcp_assay};
use crate::workshop::{Ran, Workshop};

/// In this order each succeeds, and stores something.
const WRITES: &[&str] = &[
    "key new --out made.key",
    "trust add acme test-only.key.pub",
    "trust add other made.key.pub",
    "pack sign rules.wasm --key made.key",
    "registry init site --key made.key --vouch acme=test-only.key.pub",
    "registry publish site rules.wasm --key made.key",
    "registry add corp site --key made.key.pub",
    "rules add acme/rules",
    "policy sign policy.toml --key made.key",
    "scan clean.json --output report.json --format json",
    "scan clean.json --output report.json --format sarif",
    "scan clean.json --save-baseline baseline.json",
    "pin clean.json",
    "pin mcp.json",
    "proxy install mcp.json",
    "proxy uninstall mcp.json",
];

/// Without what a killed writer leaves behind under a temporary name, and without the empty files that are locked.
fn stored(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind, name) = (entry.path(), entry.file_type().unwrap(), entry.file_name());
        if kind.is_dir() {
            files.extend(stored(&path));
        } else if kind.is_file() && !name.to_string_lossy().starts_with(".tmp") {
            let content = fs::read(&path).unwrap();
            let is_lock = content.is_empty() && name != "mcp-assay.lock" && name.to_string_lossy().ends_with("lock");
            files.extend((!is_lock).then_some((path, content)));
        }
    }
    files
}

/// With no room for a byte, the kernel kills a writer in the middle of its write, or fails the write if it is ignored.
fn without_room(shop: &Workshop, line: &str, is_killed: bool) -> Ran {
    let script = format!("{} ulimit -c 0; ulimit -f 0; exec \"$@\"", if is_killed { "" } else { "trap '' XFSZ;" });
    let mut command = shop.program("sh");
    Ran::of(command.args(["-c", &script, "sh"]).arg(mcp_assay().get_program()).args(line.split(' ')))
}

#[test]
fn a_kill_or_a_full_disk_in_any_write_leaves_what_was_stored() {
    let shop = Workshop::with_kept_pack();
    shop.copy("fixtures/clean.json", "clean.json");
    shop.copy("fixtures/policy.toml", "policy.toml");
    shop.write("mcp.json", r#"{"mcpServers": {"notes": {"command": "node", "args": ["notes.js"]}}}"#);
    let everything = || stored(&shop.path(".."));
    for line in WRITES {
        let before = everything();
        for is_killed in [true, false] {
            let ran = without_room(&shop, line, is_killed);
            assert_eq!(ran.code, (!is_killed).then_some(2), "{line}: {}", ran.printed);
            assert!(is_killed || ran.printed.contains("File too large"), "{line}: {}", ran.printed);
            let after = everything();
            let changed: Vec<_> =
                before.keys().chain(after.keys()).filter(|it| before.get(*it) != after.get(*it)).collect();
            assert!(changed.is_empty(), "{line} changed {changed:?}");
        }
        shop.ok(line);
        assert!(everything() != before, "{line} stored nothing");
    }
}

#[test]
fn a_full_stdout_is_an_error_and_a_closed_one_is_not() {
    let lines =
        ["scan fixtures/clean.json", "scan fixtures/clean.json --format html", "rules list", "completions bash"];
    for line in lines.into_iter().chain(["rules explain SEC-004", "examples", "trust list", "policy explain", "--help"])
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let closed = mcp_assay().args(line.split(' ')).stdout(writer).output().unwrap();
        assert!(closed.status.success() && closed.stderr.is_empty(), "{line}: {closed:?}");
    }
    #[cfg(target_os = "linux")]
    for line in lines {
        let full = mcp_assay().args(line.split(' ')).stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
        let said = String::from_utf8_lossy(&full.stderr);
        assert!(full.status.code() == Some(2) && said.contains("could not write to stdout"), "{line}: {said}");
    }
}

#[test]
fn a_read_only_home_costs_a_scan_only_time() {
    const NOBODY: u32 = 65_534;
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("tools.json"), include_str!("../../../fixtures/poisoned.json")).unwrap();
    fs::write(home.path().join("key.pub"), include_str!("../../../fixtures/kept/0.1.0/test-only.key.pub")).unwrap();
    // Were it written here, another test's fork could still hold it open, and it would not start.
    Ran::of(Command::new("cp").arg(mcp_assay().get_program()).arg(home.path().join("mcp-assay"))).expect(0, &[]);
    fs::set_permissions(&home, fs::Permissions::from_mode(0o555)).unwrap();
    let command = |line: &str| {
        let mut command = Command::new(home.path().join("mcp-assay"));
        command.args(line.split(' ')).current_dir(&home).env_clear().env("HOME", home.path());
        // Root writes anywhere.
        rustix::process::geteuid().is_root().then(|| command.uid(NOBODY).gid(NOBODY));
        command
    };
    Scan::run(&mut command("scan tools.json --format json"), b"").assert_blocks();
    Ran::of(&mut command("trust add acme key.pub")).expect(2, &["Permission denied"]);
    assert_eq!(fs::read_dir(&home).unwrap().count(), 3);
    fs::set_permissions(&home, fs::Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn twenty_scans_on_a_cold_cache_agree_and_leave_it_sound() {
    let shop = Workshop::with_empty_cache();
    shop.copy("fixtures/poisoned.json", "tools.json");
    let start = |_| shop.command("scan tools.json --format json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let scans: Vec<_> = (0..20).map(start).collect();
    let outputs: Vec<_> = scans.into_iter().map(|scan| scan.unwrap().wait_with_output().unwrap()).collect();
    let cache = stored(&shop.home().join("cache"));

    let warm = shop.run("scan tools.json --format json").expect(1, &["poisoning/concealment"]);
    assert!(outputs.iter().all(|it| it.status.code() == Some(1) && it.stdout == warm.stdout.as_bytes()));
    assert!(cache.len() > 2 && cache == stored(&shop.home().join("cache")), "a later scan had to compile again");
    assert!(cache.keys().all(|path| !path.to_string_lossy().contains("unfinished")), "{:?}", cache.keys());
}
