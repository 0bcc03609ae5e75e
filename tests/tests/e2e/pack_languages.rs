//! Writing packs with the real toolchains.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use assay_author::Language;
use serde_json::{Value, json};

use crate::support::{Scan, repository};
use crate::workshop::{Ran, Workshop, findings_of};

const SLOW: &str = "which takes a while";

/// Each has text of several bytes for each character before its host. There are enough for several instances.
fn listing(tools: usize) -> String {
    let tool = |number| {
        let description = format!("Größe 😀 of page {number} on Wiki.Ácme.test, not on corp.example.");
        json!({"name": format!("page_{number}"), "description": description, "inputSchema": {"type": "object"}})
    };
    format!("{:#}", json!({"tools": (0..tools).map(tool).collect::<Vec<_>>()}))
}

/// From nothing to a scan, as an author would. Returns the pack's manifest and its findings.
fn template_story(language: Language) -> (Value, Vec<Value>) {
    let shop = Workshop::with_empty_cache();
    shop.ok(&format!("pack new project --lang {} --name 3m-test/own-rules", language.code()));
    assert!(shop.path("project/.gitignore").is_file());
    assert!(String::from_utf8_lossy(&shop.read("project/README.md")).contains(&language.install_command()));
    let holds_interpreter = matches!(language, Language::JavaScript | Language::Python);
    assert_eq!(shop.ok("pack build project --out rules.wasm").printed.contains(SLOW), holds_interpreter);
    shop.run("pack test project").expect(0, &["ok 3m-test/own-rules/internal-host 6 of 6 cases", " ms", "6 passed"]);
    shop.ok("key new --out my.key");
    shop.ok("pack sign rules.wasm --key my.key");
    shop.ok("trust add 3m-test my.key.pub");

    shop.write("mcp-assay.toml", "packs.'3m-test/own-rules' = { file = 'rules.wasm', settings.hosts = ['acme.test'] }");
    shop.write("tools.json", listing(300));
    let scan = shop.scan("tools.json --select 3m-test/own-rules");
    scan.assert_blocks();
    assert!(!scan.printed.contains(SLOW), "what `pack build` compiled should serve the signed pack");
    (shop.ok("pack inspect rules.wasm --format json").json()["manifest"].take(), findings_of(&scan, ""))
}

#[test]
fn the_four_templates_give_the_same_findings() {
    let [rust, others @ ..] = Language::ALL.map(template_story);
    let (_, findings) = &rust;
    assert_eq!(findings.len(), 300);
    for (key, value) in [
        ("rule", json!("3m-test/own-rules/internal-host")),
        ("subject", json!({"kind": "tool", "name": "page_0"})),
        ("evidence", json!("Ácme.test")),
        ("message", json!("it names a host in Ácme.test, which is internal")),
        ("location", json!({"file": "tools.json", "line": 5, "column": 49})),
        ("blocks", json!(true)),
    ] {
        assert_eq!(findings[0][key], value);
    }
    for (language, other) in Language::ALL[1..].iter().zip(others) {
        assert_eq!(other, rust, "{language}");
    }
}

/// The tour has one case that crashes on purpose.
fn tour(language: Language) {
    let shop = Workshop::new();
    shop.ok(&format!("pack new . --lang {} --name test/tour", language.code()));
    fs::remove_file(shop.path("internal-host.cases.toml")).expect("the template has cases");
    let cases = ["arrow", "sentence", "source", "ticket", "twins"].map(|rule| format!("{rule}.cases.toml"));
    for name in cases.iter().map(String::as_str).chain([language.source_file()]) {
        shop.copy(&format!("fixtures/packs/tour/{name}"), name);
    }
    let crash = ["sentence.cases.toml:9", "but it crashed", "asked to explode"];
    shop.run("pack test").expect(1, &crash).expect(1, &["FAILED test/tour/sentence 5 of 6", "21 passed, 1 failed"]);
}

#[test]
fn the_javascript_helper_does_all_that_it_offers() {
    tour(Language::JavaScript);
}

#[test]
fn the_python_helper_does_all_that_it_offers() {
    tour(Language::Python);
}

#[test]
fn the_c_helper_does_all_that_it_offers() {
    tour(Language::C);
}

#[test]
fn a_wasi_component_without_our_sdk_runs_and_learns_nothing() {
    let shop = Workshop::with_empty_cache();
    shop.copy("wit/pack.wit", "wit/pack.wit");
    for name in ["prying.py", "learnt.cases.toml"] {
        shop.copy(&format!("fixtures/packs/prying/{name}"), name);
    }
    let arguments = "-d wit -w pack componentize prying -o raw.wasm".split(' ');
    Ran::of(shop.program("componentize-py").args(arguments)).expect(0, &[]);
    let raw = String::from_utf8_lossy(&shop.read("raw.wasm")).into_owned();
    for interface in ["filesystem/preopens", "cli/environment", "clocks/wall-clock", "sockets/tcp-create-socket"] {
        assert!(raw.contains(&format!("wasi:{interface}@0.2")), "{interface}");
    }
    shop.ok("pack build --wasm raw.wasm --out prying.wasm");
    // So that the scan has to compile it.
    fs::remove_dir_all(shop.home().join("cache")).expect("the build filled the cache");

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    shop.write("planted.txt", "planted");
    let (file, port) = (json!(shop.path("planted.txt")), listener.local_addr().unwrap().port());
    shop.write("own.toml", format!("packs.'test/prying'.settings = {{ file = {file}, port = {port} }}"));
    shop.write("tools.json", listing(1));
    let line = "scan tools.json --format json --pack prying.wasm --allow-unsigned --settings own.toml";
    for is_first in [true, false] {
        let scan = Scan::run(shop.command(line).env("PLANTED", "planted"), b"");
        scan.assert_passes();
        assert_eq!(scan.printed.contains("Compiling the test/prying pack"), is_first, "{}", scan.printed);
        assert_eq!(
            findings_of(&scan, "test/")[0]["message"],
            "read refused, write refused, list refused, environment {}, clock (0.0, 0.0), network refused"
        );
    }
    assert_eq!(shop.read("planted.txt"), b"planted");
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_missing_toolchain_gets_the_command_for_the_version_that_is_tested() {
    let read = |path: &str| fs::read_to_string(repository().join(path)).unwrap();
    let pins =
        read("tests/toolchains/package.json").replace("\": \"", "@") + &read("tests/toolchains/requirements.txt");
    let shop = Workshop::new();
    for language in [Language::JavaScript, Language::Python, Language::C] {
        let (code, install) = (language.code(), language.install_command());
        shop.ok(&format!("pack new {code} --lang {code} --name acme/rules"));
        Ran::of(shop.command(&format!("pack build {code} --out a.wasm")).env("PATH", "")).expect(2, &[&install]);
        assert!(pins.contains(install.rsplit(' ').next().unwrap()), "{install}");
        assert!(read("docs/writing-rules.md").contains(&install), "{install}");
    }
}

#[test]
fn a_projects_own_toolchain_comes_first_and_is_given_no_key() {
    use std::os::unix::fs::PermissionsExt;
    let shop = Workshop::new();
    shop.ok("pack new . --lang js --name acme/rules");
    shop.write("node_modules/.bin/jco", "#!/bin/sh\necho \"  key=<$MCP_ASSAY_SIGNING_KEY>\" >&2\nexit 1\n");
    fs::set_permissions(shop.path("node_modules/.bin/jco"), fs::Permissions::from_mode(0o755)).unwrap();
    let ran = Ran::of(shop.command("pack test").env("MCP_ASSAY_SIGNING_KEY", "secret")).expect(2, &["`jco` failed"]);
    assert!(ran.printed.contains("\n  key=<>\n"), "{}", ran.printed);
}

#[test]
fn a_new_project_overwrites_nothing_and_needs_a_usable_name() {
    let shop = Workshop::new();
    for (name, cause) in
        [("rules", "publisher/name"), ("Acme/rules", "lower-case"), ("mcp-assay/x", "part of mcp-assay")]
    {
        shop.run(&format!("pack new a --lang c --name {name}")).expect(2, &[cause]);
    }
    shop.run("pack new a --lang go --name acme/rules").expect(2, &["rust, js, python, c"]);
    assert!(!shop.path("a").exists());
    shop.write("a/README.md", "Mine");
    shop.run("pack new a --lang c --name acme/rules").expect(2, &["README.md exists already"]);
    assert_eq!((fs::read_dir(shop.path("a")).unwrap().count(), shop.read("a/README.md")), (1, b"Mine".to_vec()));
    shop.run("pack test a").expect(2, &["is not a pack's folder"]);
    shop.run("pack test a --wasm a/README.md").expect(2, &["not WebAssembly"]);
}

#[test]
fn a_fault_in_a_project_stops_the_build_and_is_named() {
    let shop = Workshop::new();
    shop.ok("pack new . --lang c --name acme/rules");
    shop.run("pack build --out rules.c").expect(2, &["rules.c exists and is not WebAssembly"]);
    let source = String::from_utf8(shop.read("rules.c")).unwrap();
    for (right, wrong, cause) in [
        ("assay_arg(host.string);", "assay_arg(host.strong);", "no member named 'strong'"),
        (r#""high""#, r#""dire""#, "dire"),
        (r#"ASSAY_SETTING("/hosts")"#, r#"ASSAY_REGEX("(")"#, "unusable pattern"),
        (r#""type": "array""#, r#""type": "list""#, "settings schema that cannot be used"),
        (r#""type": "array""#, r#""$ref": "file:///schema.json""#, "settings schema that cannot be used"),
        (r#"["corp.example"]"#, "[7]", "refuses the setting `hosts.0`"),
        (r#""hosts": {"#, r#""domains": {"#, "cases.toml:6: in `$settings`: the pack has no setting `hosts`"),
    ] {
        shop.write("rules.c", source.replace(right, wrong));
        shop.run("pack build --out rules.wasm").expect(2, &[cause]);
        assert!(!shop.path("rules.wasm").exists());
    }
}
