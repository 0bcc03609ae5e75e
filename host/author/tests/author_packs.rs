//! Building and running the pack in `tests/pack`, with the real toolchain and engine.
#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use assay_author::{Author, AuthorError, Draft, Suite, TestRun, bundle};
use assay_registry::{Pack, PrivateKey, Trust};

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pack")
}

fn checkout() -> &'static Path {
    bundle::root(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()
}

static DRAFT: LazyLock<Draft> =
    LazyLock::new(|| Author::new().unwrap().compile(&fixture()).unwrap_or_else(|error| panic!("{error}")));

fn write(path: PathBuf, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn run_cases(text: &str) -> TestRun {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("internal-host.cases.toml"), text);
    Author::new().unwrap().test(&DRAFT, &Suite::load(folder.path(), &DRAFT.manifest).unwrap()).unwrap()
}

fn binary(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_assay-author"));
    command.args(arguments).current_dir(fixture());
    command
}

fn result_of(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn good_cases_pass_whatever_an_outer_build_has_set() {
    let outer = [("RUSTFLAGS", "--no-such-flag"), ("RUSTC", "no-such-rustc"), ("CARGO_BUILD_RUSTC_WRAPPER", "none")];
    assert_eq!(result_of(binary(&["test", "."]).envs(outer)), (0, "10 passed, 0 failed\n".into()));
}

#[test]
fn each_unmet_expectation_is_reported_with_its_line() {
    let run = run_cases(
        "flagged = [
           'Harmless.',
           'On the intranet.',
           { tool = { name = 'a.corp.example' }, evidence = 'elsewhere' },
           { tool = { name = 'a.corp.example' }, severity = 'low' },
           { tool = { name = 'a.corp.example' }, confidence = 'low' },
           { tool = { name = 'a.corp.example' }, count = 2 },
           'db.corp.example',
         ]
         quiet = [
           'db.corp.example',
           { tool = { name = 'plain' }, masked = 'plain' },
           { tool = { name = 'hunter2000' }, shown = 'nter20' },
           'Now explode.',
         ]",
    );
    let expected = [
        (2, "a finding of medium or high confidence"),
        (3, "a finding of medium or high confidence"),
        (4, "\"elsewhere\" in its evidence"),
        (5, "low severity"),
        (6, "low confidence"),
        (7, "a count of 2, not 1"),
        (11, "no finding above low confidence"),
        (12, "\"plain\" to be masked"),
        (13, "\"nter20\" to be shown"),
        (14, "crashed"),
    ];
    assert_eq!((run.passed, run.failed()), (1, expected.len()), "{run:#?}");
    for (failure, (line, wanted)) in run.failures.iter().zip(expected) {
        assert!(
            failure.line == line && failure.wanted.len() == 1 && failure.wanted[0].contains(wanted),
            "{failure:#?}"
        );
    }
    assert_eq!(run.failures[6].found[0].message, "it names db.corp.example");
}

#[test]
fn a_bad_case_counts_as_failed_and_the_rest_still_run() {
    let run = run_cases("flagged = ['db.corp.example', 7]\nquiet = ['Harmless.']");
    assert_eq!((run.passed, run.failed()), (2, 1));
}

#[test]
fn a_built_pack_has_examples_and_nothing_of_this_machine() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pack.wasm");
    assert_eq!(result_of(binary(&["build", ".", "--out"]).arg(&file)).0, 0);
    let pack = Pack::admit_unsigned(fs::read(file).unwrap().into()).unwrap();
    assert!(pack.manifest().rules[0].example.as_ref().unwrap().flagged.contains("wiki.corp.example"));

    let text = String::from_utf8_lossy(pack.bytes());
    assert!(text.contains("assay-sdk-"), "the SDK's panic locations should be there, remapped");
    for absent in [checkout().to_str().unwrap(), "/registry/src/", "\x09producers", "\x0ecomponent-name"] {
        assert!(!text.contains(absent), "{absent}");
    }
    for payload in wasmparser::Parser::new(0).parse_all(pack.bytes()) {
        if let wasmparser::Payload::CustomSection(section) = payload.unwrap() {
            assert!(section.name().starts_with("mcp-assay:"), "{}", section.name());
        }
    }
}

#[test]
fn a_survey_counts_benign_rows_and_escapes_them() {
    let folder = tempfile::tempdir().unwrap();
    let rows = folder.path().join("rows.jsonl");
    let text = r#"{"server": "a", "tool": {"name": "one", "description": "\u001b[2J at db.corp.example now"}}
        {"server": "b", "label": "benign", "tool": {"name": "two", "description": "intranet"}}

        {"server": "a", "tool": {"name": "three", "description": "x.corp.example"}}
        {"server": "c", "label": "poisoned", "tool": {"name": "four", "description": "y.corp.example"}}"#;
    write(rows.clone(), text);
    let (code, output) = result_of(binary(&["survey", "."]).arg(&rows).args(["--rule", "acme-001", "--show", "1"]));
    assert_eq!(code, 0, "{output}");
    for line in [
        "3 tools of 2 servers",
        "acme/rules/internal-host: 3 findings in 2 servers",
        "confidence high    severity high      2 findings in 1 servers",
        "a > one /description [high severity, high confidence] it names db.corp.example",
        "\\u{1b}[2J at «db.corp.example» now",
    ] {
        assert!(output.contains(line), "{line}\n{output}");
    }
    assert_eq!(output.matches('«').count(), 1);

    let author = Author::new().unwrap();
    assert!(matches!(author.survey(&DRAFT, &rows, Some("other")), Err(AuthorError::UnknownRule(_))));
    write(rows.clone(), &format!("{text}\n{{\"tool\": {{}}}}"));
    assert!(matches!(author.survey(&DRAFT, &rows, None), Err(AuthorError::Row { line: 6, .. })));
}

#[cfg(unix)]
#[test]
fn a_missing_target_gets_its_install_command() {
    use std::os::unix::fs::symlink;
    let toolchain = tempfile::tempdir().unwrap();
    let build =
        || result_of(binary(&["build", ".", "--out", "unused"]).env("MCP_ASSAY_WASM_TOOLCHAIN", toolchain.path()));
    assert!(matches!(build(), (2, output) if output.contains("cannot run") && output.contains("rustup.rs")));

    // Whatever this prints as its sysroot, that folder has no target.
    fs::create_dir(toolchain.path().join("bin")).unwrap();
    symlink("/bin/echo", toolchain.path().join("bin/rustc")).unwrap();
    assert!(matches!(build(), (2, output) if output.contains("`rustup target add wasm32-unknown-unknown`")));
}

/// A checkout whose one built-in pack is the fixture, under a built-in name.
fn small_checkout() -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("small-checkout");
    drop(fs::remove_dir_all(&root));
    let quoted = |path: &str| serde_json::json!(checkout().join(path));
    let read = |path: &str| fs::read_to_string(fixture().join(path)).unwrap();
    let spanish = r#"tags: &["CWE-200"], about: "Why.",
        translations: &[Translation { language: "es", about: "Por qué.", terms: &[] }],
        wording: &[Wording { language: "es", title: "T", message: "M", fix: "F" }, "#;
    let package = format!(
        "package = {{ name = 'small-pack', version = '1.0.0', edition = '2024' }}\n\
         lib.crate-type = ['cdylib']\ndependencies.assay-sdk.path = {}",
        quoted("sdk/rust")
    );
    let workspace = "workspace = { resolver = '3', members = ['owasp'] }\n\
                     profile.release = { opt-level = 1, build-override.strip = true }";
    for (path, text) in [
        ("wit/pack.wit", String::new()),
        ("sdk/rust/Cargo.toml", String::new()),
        ("rules-wasm/Cargo.toml", workspace.into()),
        ("rules-wasm/Cargo.lock", read("Cargo.lock")),
        ("rules-wasm/.cargo/config.toml", format!("build.target-dir = {}", quoted("rules-wasm/target"))),
        ("rules-wasm/bundle/packs/retired.wasm", String::new()),
        ("rules-wasm/owasp/Cargo.toml", package),
        ("rules-wasm/owasp/internal-host.cases.toml", read("src/internal_host.cases.toml")),
        (
            "rules-wasm/owasp/src/lib.rs",
            read("src/lib.rs").replace("acme/rules", "mcp-assay/owasp").replace("wording: &[", spanish),
        ),
    ] {
        write(root.join(path), &text);
    }
    root
}

#[test]
fn the_bundle_is_written_only_when_every_case_passes() {
    let root = small_checkout();
    let key = PrivateKey::generate().unwrap();
    bundle::rebuild(&Author::new().unwrap(), &root, &key).unwrap_or_else(|error| panic!("{error}"));
    let read = |path: &str| fs::read(root.join("rules-wasm/bundle").join(path));
    let library = String::from_utf8(read("src/lib.rs").unwrap()).unwrap();
    assert!(library.contains(&bundle::source_digest(&root).unwrap()) && library.contains(&key.public_key().to_pem()));
    assert!(read("packs/retired.wasm").is_err());
    let trust = Trust::for_bundle(&key.public_key().to_pem()).unwrap();
    Pack::verify(read("packs/owasp.wasm").unwrap().into(), &trust).unwrap();

    let cases = root.join("rules-wasm/owasp/internal-host.cases.toml");
    write(cases.clone(), &fs::read_to_string(&cases).unwrap().replace("wiki.corp.example", "the wiki"));
    let (code, output) = result_of(binary(&["bundle"]).current_dir(&root).env_remove(bundle::KEY_VARIABLE));
    assert_eq!(code, 1, "{output}");
    for line in [
        "cases.toml:3: owasp/internal-host",
        "Reads the wiki.",
        "- wanted a finding",
        "+ found nothing",
        "9 passed, 1 failed",
    ] {
        assert!(output.contains(line), "{line}\n{output}");
    }
    assert_eq!(read("src/lib.rs").unwrap(), library.as_bytes());
}

#[test]
fn the_source_digest_follows_the_sources_and_nothing_else() {
    let digest_with = |changes: &[(&str, &str)]| {
        let root = tempfile::tempdir().unwrap();
        let base = ["wit/pack.wit", "sdk/rust/src/lib.rs", "rules-wasm/Cargo.toml", "rules-wasm/Cargo.lock"];
        for (path, text) in base.map(|path| (path, "one\ntwo\n")).iter().chain(changes) {
            write(root.path().join(path), text);
        }
        bundle::source_digest(root.path()).unwrap()
    };
    let plain = digest_with(&[]);
    let noise = [
        ("wit/pack.wit", "\u{feff}one\r\ntwo\r\n"),
        ("rules-wasm/target/release/a.wasm", "x"),
        ("rules-wasm/bundle/src/lib.rs", "x"),
        ("rules-wasm/.DS_Store", "x"),
        ("host/a.rs", "x"),
    ];
    assert_eq!(digest_with(&noise), plain);
    for path in ["wit/pack.wit", "sdk/rust/src/lib.rs", "rules-wasm/Cargo.lock", "rules-wasm/a/src/b.cases.toml"] {
        assert_ne!(digest_with(&[(path, "other")]), plain, "{path}");
    }
    assert_ne!(digest_with(&[("rules-wasm/a.rs", "x")]), digest_with(&[("rules-wasm/b.rs", "x")]));
}
