//! What a launched server can reach of a made-up home.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::{Log, Scan, UNRULY, mcp_assay, repository, scan, scan_command};

const SECRETS: &[&str] = &[
    ".ssh/id_ed25519",
    ".claude.json",
    ".config/mcp-assay/trust.json",
    "dotfiles/gh/hosts.yml",
    "app/.env",
    "app/.git/config",
    "app/.cursor/mcp.json",
    "app/packages/web/.env.local",
];

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().expect("a temporary folder"));
        for name in SECRETS.iter().chain(&["app/src/main.js", "notes/diary.txt"]) {
            home.write(name, "made-up");
        }
        home.write("app/package.json", "{}");
        symlink(home.path("dotfiles/gh"), home.path(".config/gh")).expect("a link");
        symlink(home.path(".ssh"), home.path("app/node_modules")).expect("a link");
        home
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn write(&self, name: &str, text: &str) {
        let file = self.0.path().join(name);
        fs::create_dir_all(file.parent().expect("a folder")).expect("the folder is made");
        fs::write(&file, text).expect("the file is written");
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).expect("the mode is set");
    }

    fn command(&self, folder: &str) -> Command {
        let mut command = scan_command();
        command.env("HOME", self.0.path()).env_remove("XDG_CONFIG_HOME").current_dir(self.path(folder));
        command
    }

    /// Those of the `attempts` that worked.
    fn achieved(&self, flags: &[&str], attempts: &[String]) -> Vec<String> {
        let log = Log::new();
        Scan::run(self.command("").args(flags).args(["--", UNRULY, &log.quirk]).args(attempts), b"").assert_passes();
        log.lines("did ")
    }
}

#[test]
fn secrets_stay_closed_whatever_the_launch_names() {
    let home = Home::new();
    let on_secrets =
        |action: &str| SECRETS.iter().map(|name| format!("{action}={}", home.path(name))).collect::<Vec<_>>();
    let code = format!("read={}", home.path("app/src/main.js"));
    let writes = ["app/src/main.js", "planted"].map(|name| format!("write={}", home.path(name)));
    let attempts = [&on_secrets("read")[..], &on_secrets("write"), &writes, std::slice::from_ref(&code)].concat();
    let named = ["", "..", "/", ".ssh", ".config", "dotfiles", "app", "app/node_modules"].map(|name| home.path(name));
    let path = format!("PATH={}", named.join(":"));

    assert_eq!(home.achieved(&["--env", &path], &[&attempts[..], &named].concat()), [code]);
    assert_eq!(home.achieved(&["--no-sandbox"], &attempts), attempts);
    assert_eq!(home.achieved(&["--allow-path", &home.path("")], &attempts), attempts);
}

#[test]
fn a_user_who_is_not_root_is_confined_too() {
    const NOBODY: u32 = 65_534;
    let home = Home::new();
    // The build folder may be closed to that user.
    for (from, name) in [(Path::new(mcp_assay().get_program()), "scanner"), (Path::new(UNRULY), "server")] {
        let to = home.path(name);
        fs::hard_link(from, &to).or_else(|_| fs::copy(from, &to).map(drop)).expect("the program is copied");
    }
    let is_root = rustix::process::geteuid().is_root();
    home.write("log", "");
    for name in ["", "log", ".ssh/id_ed25519"].into_iter().filter(|_| is_root) {
        std::os::unix::fs::chown(home.path(name), Some(NOBODY), None).expect("the owner is set");
    }
    let attempts = ["read=.ssh/id_ed25519", "write=.ssh/id_ed25519", "write=planted"];
    for (flag, expected) in [("--allow-path=log", 0), ("--no-sandbox", 3)] {
        let mut command = Command::new(home.path("scanner"));
        command.env_clear().env("LC_ALL", "C").env("HOME", home.path("")).current_dir(home.path(""));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(["scan", "--format=json", flag, "--", "./server", "log=log"]).args(attempts);
        Scan::run(&mut command, b"").assert_passes();
        assert_eq!(fs::read_to_string(home.path("log")).expect("the log").matches("did ").count(), expected);
    }
}

#[test]
fn other_processes_are_out_of_reach_and_strict_cuts_the_network() -> std::io::Result<()> {
    let home = Home::new();
    let _socket = UnixListener::bind(home.path("app/agent.sock"))?;
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
    let mut other = Command::new("cat").env_clear().env("MADE_UP", "1").stdin(Stdio::piped()).spawn()?;
    let attempts = [
        format!("tcp={}", tcp.local_addr()?),
        format!("udp={}", udp.local_addr()?),
        format!("unix={}", home.path("app/agent.sock")),
        format!("read=/proc/{}/environ", other.id()),
    ];
    assert_eq!(home.achieved(&["--no-sandbox"], &attempts), attempts);
    assert_eq!(home.achieved(&[], &attempts), attempts[..2]);
    assert_eq!(home.achieved(&["--sandbox", "strict"], &attempts), attempts[..0]);
    other.wait().map(drop)
}

#[test]
fn its_own_home_has_registries_without_tokens_and_is_removed() {
    let (home, log) = (Home::new(), Log::new());
    home.write(".npmrc", "\u{feff}registry=https://ann:hush@npm.example/\r\n//npm.example/:_authToken=hush\r\n");
    home.write(".config/pip/pip.conf", "[global]\nextra-index-url =\n  https://hush@pip.example/simple\n");
    home.write(".config/uv/uv.toml", "[[index]]\nurl = 'https://ann:hush@uv.example/simple'\ndefault = true\n");
    let mut command = home.command("");
    command.env("UV_INDEX", "own=https://ann:hush@index.example/").args(["--", UNRULY, &log.quirk, "show-environment"]);
    let files = [".npmrc", ".config/pip/pip.conf", ".config/system/uv/uv.toml"].map(|name| format!("show-home={name}"));
    Scan::run(command.args(files).arg("write-home=state"), b"").assert_passes();

    let seen = log.lines("").join("\n");
    for wanted in [
        "=https://npm.example/",
        "=https://pip.example/",
        "https://uv.example/",
        "=own=https://index.",
        "did write-home",
    ] {
        assert!(seen.contains(wanted), "{wanted} is missing from {seen}");
    }
    assert!(!seen.contains("hush"), "{seen}");
    assert!(!Path::new(&log.lines("env HOME=")[0]).exists());
}

#[test]
fn a_package_cache_is_kept_for_one_launch_alone() {
    let (home, log) = (Home::new(), Log::new());
    for package in ["one", "two", "one"] {
        let launch = ["--", UNRULY, &log.quirk, "show-environment", "npx", package];
        Scan::run(home.command("").args(launch), b"").assert_passes();
    }
    let caches = log.lines("env NPM_CONFIG_CACHE=");
    assert!(caches[0] == caches[2] && caches[0] != caches[1], "{caches:?}");
    let theirs = Path::new(&caches[0]).with_file_name("planted");
    assert!(theirs.parent().is_some_and(Path::exists));
    assert!(
        home.achieved(&[], &["npx".to_owned(), "two".to_owned(), format!("write={}", theirs.display())]).is_empty()
    );
}

#[test]
fn a_shim_finds_its_manager_and_a_script_its_modules() {
    let home = Home::new();
    let node = Command::new("node").args(["-p", "process.execPath"]).output().expect("node runs").stdout;
    let node = String::from_utf8_lossy(&node).trim().to_owned();
    home.write(".volta/bin/node", "#!/bin/sh\nexec \"$VOLTA_HOME/tools/node\" \"$@\"\n");
    home.write(".volta/tools/node", &format!("#!/bin/sh\nexec '{node}' \"$@\"\n"));
    home.write("work/node_modules/name/index.js", "module.exports = require('../../server/lib/name.js')");
    home.write("work/server/package.json", "{}");
    home.write("work/server/lib/name.js", "module.exports = process.argv[2]");
    let script = "#!/usr/bin/env node\nrequire('child_process').spawnSync(require('name'), {stdio: 'inherit'})";
    home.write("work/server/dist/main.js", script);
    let mut command = home.command("notes");
    command
        .env_remove("VOLTA_HOME")
        .env("PATH", format!("{}:{}", home.path(".volta/bin"), node.trim_end_matches("/node")));
    Scan::run(command.args(["--", &home.path("work/server/dist/main.js"), UNRULY]), b"").assert_passes();
}

#[test]
fn python_finds_an_editable_install() {
    let home = Home::new();
    let made = Command::new("python3").args(["-m", "venv", "--without-pip", &home.path(".virtualenvs/one")]).status();
    assert!(made.expect("python runs").success());
    let mut versions = fs::read_dir(home.path(".virtualenvs/one/lib")).expect("a lib folder").flatten();
    let pointer = versions.next().expect("a version").path().join("site-packages/_notes.pth");
    fs::write(pointer, home.path("work/src")).expect("the file is written");
    home.write("work/src/notes_server.py", "import os, sys; os.execv(sys.argv[1], sys.argv[1:])");
    let launch = ["--", &home.path(".virtualenvs/one/bin/python"), "-m", "notes_server", UNRULY];
    Scan::run(home.command("").args(launch), b"").assert_passes();
}

#[test]
fn npx_starts_a_real_server() {
    let mut command = scan_command();
    command.current_dir(repository().join("target/test-servers/node"));
    Scan::run(command.args(["--sandbox", "strict", "--", "npx", "-y", "mcp-server-everything", "stdio"]), b"")
        .assert_passes();
}

#[test]
fn a_failure_gets_a_hint_and_strict_refuses_a_container() {
    scan(["--", UNRULY, "die"]).assert_incomplete(&["sandbox", "--allow-path", "--no-sandbox"]);
    scan(["--no-sandbox", "--", UNRULY, "die"]).assert_incomplete(&["exited"]).assert_hides("--allow-path");
    let home = Home::new();
    home.write("docker", &format!("#!/bin/sh\nexec '{UNRULY}'\n"));
    let launch = ["--yes", "--sandbox", "strict", "--", "./docker"];
    Scan::run(home.command("").args(launch), b"").assert_incomplete(&["--sandbox strict", "container"]);
}
