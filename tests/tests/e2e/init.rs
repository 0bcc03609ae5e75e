//! `mcp-assay init` and `mcp-assay examples`.

use std::fs;

use crate::support::repository;
use crate::workshop::{Ran, Workshop};

const WORKFLOW: &str = ".github/workflows/mcp-assay.yml";

fn text(shop: &Workshop, name: &str) -> String {
    String::from_utf8_lossy(&shop.read(name)).into_owned()
}

#[test]
fn the_settings_are_valid_with_every_example_switched_on() {
    let shop = Workshop::new();
    shop.ok("init --no-workflow");
    assert!(!shop.path(".github").exists());
    shop.ok("policy explain");
    let written = text(&shop, "mcp-assay.toml");
    let lines = written.lines().map(|line| line.strip_prefix('#').filter(|it| !it.starts_with(' ')).unwrap_or(line));
    shop.write("mcp-assay.toml", lines.collect::<Vec<_>>().join("\n"));
    shop.run("policy explain").expect(0, &["owasp/ssrf", "70"]);
}

/// `scripts/lint-action` runs actionlint on it.
#[test]
fn the_workflow_is_the_documented_one() {
    let shop = Workshop::new();
    shop.run("init").expect(0, &["replace OWNER/mcp-assay@COMMIT"]);
    assert!(!shop.ok("init named --action acme/tools@1a2b").printed.contains("replace"));
    shop.run("init --action acme").expect(2, &["OWNER/REPOSITORY@COMMIT"]);
    let steps = |yaml: &str| yaml.lines().filter(|it| !it.contains('#')).collect::<Vec<_>>().join("\n");
    let documented = fs::read_to_string(repository().join("docs/ci/github.yml")).unwrap();
    // The input would override the settings file beside it.
    let documented = documented.replace("uses: ./", "uses: acme/tools@1a2b").replace("          fail-on: high\n", "");
    assert_eq!(steps(&text(&shop, &format!("named/{WORKFLOW}"))), steps(&documented));
}

#[test]
fn nothing_is_overwritten() {
    let shop = Workshop::new();
    shop.write("mcp-assay.toml", "# mine");
    shop.write("package.json", "{}");
    shop.run("init --server").expect(2, &["package.json exists already"]);
    assert!(!shop.path("server.js").exists() && !shop.path(WORKFLOW).exists());
    shop.run("init").expect(0, &["Kept mcp-assay.toml", "Wrote .github"]);
    assert_eq!([text(&shop, "mcp-assay.toml"), text(&shop, "package.json")], ["# mine", "{}"]);
}

#[test]
fn the_scaffolded_server_runs_and_scans_clean() {
    let shop = Workshop::new();
    shop.ok("init --server");
    let modules = repository().join("target/test-servers/node/node_modules").canonicalize().unwrap();
    let json = |bytes: Vec<u8>| serde_json::from_slice::<serde_json::Value>(&bytes).unwrap();
    for (name, version) in json(shop.read("package.json"))["dependencies"].as_object().unwrap() {
        assert_eq!(&json(fs::read(modules.join(name).join("package.json")).unwrap())["version"], version);
    }
    std::os::unix::fs::symlink(&modules, shop.path("node_modules")).unwrap();
    let allowed = format!("--allow-path {}", modules.display());
    let scan = shop.scan(&format!("--verbose --repeat 1 {allowed} . -- node server.js"));
    scan.assert_passes().assert_counts([1, 0, 0, 0]);
    assert!(scan.findings().next().is_none() && scan.target()["score"] == 100, "{}", scan.printed);
    shop.run(&format!("check --config checks.yaml {allowed}")).expect(0, &["2 passed, 0 failed"]);
}

#[test]
fn every_recipe_runs() {
    let shop = Workshop::new();
    shop.copy("fixtures/configs/claude-desktop.json", "../user/.cursor/mcp.json");
    let printed = shop.ok("examples").stdout;
    let commands: Vec<&str> = printed.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(commands.len() > 15 && printed.contains(&shop.ok("examples pins").stdout));
    for command in commands {
        let mut shell = shop.program("sh");
        shell.args(["-c", command]).env("HOME", shop.path("../user")).env_remove("XDG_CONFIG_HOME");
        let ran = Ran::of(&mut shell);
        assert_eq!(ran.code, Some(command.ends_with("# exits with 1").into()), "{command}\n{}", ran.printed);
    }
}
