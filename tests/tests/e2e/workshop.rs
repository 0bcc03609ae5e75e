//! A folder outside the checkout where packs are made and used, with a state folder of its own.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Scan, mcp_assay, repository};

/// The fixtures that every later release must open.
pub(crate) const KEPT: &str = "fixtures/kept/0.1.0";

pub(crate) struct Workshop {
    root: TempDir,
    variables: Vec<(String, String)>,
}

pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    /// Both stdout and stderr.
    pub(crate) printed: String,
}

impl Workshop {
    /// It shares the tests' compile cache, so the built-in packs are ready.
    pub(crate) fn new() -> Self {
        let shop = Self::with_empty_cache();
        let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("home/cache");
        // The first use of the binary makes that folder.
        drop(mcp_assay());
        std::os::unix::fs::symlink(shared, shop.home().join("cache")).expect("a link can be made");
        shop
    }

    /// For packs that hold an interpreter, whose compiled code should not outlive the test.
    pub(crate) fn with_empty_cache() -> Self {
        let shop = Self { root: TempDir::new().expect("a temporary folder"), variables: Vec::new() };
        for folder in ["work", "home", ".cargo"] {
            fs::create_dir(shop.root.path().join(folder)).expect("a folder can be made");
        }
        // All Rust projects share the build of the SDK's dependencies.
        let builds = Value::from(Path::new(env!("CARGO_TARGET_TMPDIR")).join("rust-packs").to_str());
        shop.write("../.cargo/config.toml", format!("build.target-dir = {builds}"));
        shop
    }

    /// With the kept pack as `rules.wasm`, its keys and its listing. Nothing is trusted yet.
    pub(crate) fn with_kept_pack() -> Self {
        let shop = Self::new();
        for name in ["rules.wasm", "test-only.key", "test-only.key.pub", "tools.json"] {
            shop.copy(&format!("{KEPT}/{name}"), name);
        }
        shop
    }

    /// For every program that runs here.
    pub(crate) fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        path.parent()
            .map(fs::create_dir_all)
            .transpose()
            .and_then(|_| fs::write(&path, content))
            .expect("it is written");
    }

    /// From the checkout.
    pub(crate) fn copy(&self, from: &str, name: &str) {
        self.write(name, fs::read(repository().join(from)).unwrap_or_else(|error| panic!("{from}: {error}")));
    }

    /// Any program, with the toolchains and the binary on its `PATH`.
    pub(crate) fn program(&self, program: &str) -> Command {
        let toolchains = repository().join("target/pack-toolchains");
        assert!(toolchains.is_dir(), "the toolchains are missing; run tests/toolchains/install");
        let binary = PathBuf::from(mcp_assay().get_program());
        let own = [binary.with_file_name(""), toolchains.join("node/node_modules/.bin"), toolchains.join("python/bin")];
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path: OsString =
            std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited))).expect("a PATH");
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("MCP_ASSAY_HOME", self.home()).env("PATH", path);
        command.env("LC_ALL", "C").env_remove("MCP_ASSAY_SIGNING_KEY").envs(self.variables.iter().cloned());
        command
    }

    /// The binary, with the arguments in `line`, which is split at spaces.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = self.program(mcp_assay().get_program().to_str().expect("the binary's path is text"));
        command.args(line.split_whitespace());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> Ran {
        self.run(line).expect(0, &[])
    }

    pub(crate) fn scan(&self, line: &str) -> Scan {
        Scan::run(&mut self.command(&format!("scan --format json {line}")), b"")
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the program runs");
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        let printed = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
        Self { code: output.status.code(), stdout, printed }
    }

    /// Each of `texts` must be printed, however it is wrapped.
    #[track_caller]
    pub(crate) fn expect(self, code: i32, texts: &[&str]) -> Self {
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let holds =
            self.code == Some(code) && texts.iter().all(|text| unwrapped(&self.printed).contains(&unwrapped(text)));
        assert!(holds, "expected exit code {code} and {texts:?}, but got {:?} and:\n{}", self.code, self.printed);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.printed))
    }
}

/// The findings of the rules whose ids start with `prefix`.
pub(crate) fn findings_of(scan: &Scan, prefix: &str) -> Vec<Value> {
    scan.findings()
        .filter(|finding| finding["rule"].as_str().is_some_and(|id| id.starts_with(prefix)))
        .cloned()
        .collect()
}
