use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Member, Options, Source, places, read};

fn fixtures(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(folder)
}

fn servers(path: &Path) -> Vec<Member> {
    let groups = read(&places(&[Source::File(path.into())])[0], &Options::default());
    let mut members: Vec<_> = groups.into_iter().flatten().filter(|it| it.collected.checked != ["settings"]).collect();
    members.sort_by(|a, b| a.collected.name.cmp(&b.collected.name));
    members
}

fn in_file(name: &str, content: impl AsRef<[u8]>) -> Vec<Member> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, content)).unwrap();
    servers(&path)
}

fn facts(member: &Member) -> Value {
    assert!(member.collected.errors.is_empty(), "{:?}", member.collected.errors);
    member.collected.subjects[0].facts.as_ref().unwrap().root().to_serde()
}

fn line_of(member: &Member, fact: &str) -> usize {
    let subject = &member.collected.subjects[0];
    subject.document.position(subject.source_of_fact(fact).unwrap().range().start).line
}

#[test]
fn every_clients_shape_has_one_normal_form_however_it_is_saved() {
    for path in fs::read_dir(fixtures("configs")).unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for members in [
            in_file(name, &text),
            in_file(name, &windows),
            in_file(&name.to_uppercase(), utf16),
            in_file("config", &text),
        ] {
            let [notes, wiki] = &members[..] else { panic!("{name}: {:?}", members[0].collected.errors) };
            assert_eq!([&notes.collected.name, &wiki.collected.name], ["notes", "wiki"], "{name}");
            let (local, remote) = (facts(notes), facts(wiki));
            assert_eq!(
                [&local["command"], &local["args"]],
                [&json!("npx"), &json!(["-y", "notes-server@1.4.2"])],
                "{name}"
            );
            assert_eq!(local["env"].as_object().unwrap().keys().collect::<Vec<_>>(), ["NOTES_TOKEN"], "{name}");
            assert_eq!(remote["url"], "https://wiki.example/mcp", "{name}");
            assert!(remote["headers"]["Authorization"].as_str().unwrap().starts_with("Bearer "), "{name}");
            for (member, fact, written) in [
                (notes, "/args/1", "notes-server"),
                (notes, "/env/NOTES_TOKEN", "NOTES_TOKEN"),
                (wiki, "/url", "wiki.example"),
            ] {
                assert_eq!(
                    line_of(member, fact),
                    text.lines().position(|line| line.contains(written)).unwrap() + 1,
                    "{name} {fact}"
                );
            }
        }
    }
}

#[test]
fn one_bad_entry_fails_alone_and_no_entry_is_lost() {
    let config = r#"{"mcpServers": {"a": {"command": "one"}, "a": {"command": "two"}, "b": 7, "c": {"args": []},
        "_comment": "ours", "d": {"type": "carrier-pigeon", "url": "https://d.example"}, "e": {"command": "e", "disabled": true},
        "f": {"command": "f", "args": {"x": 1}}}}"#;
    let members = in_file("mcp.json", config);
    let summary: Vec<_> =
        members.iter().map(|it| (&*it.collected.name, it.collected.errors.len(), it.server.is_some())).collect();
    let expected = [
        ("a", 0, true),
        ("a #2", 0, true),
        ("b", 1, false),
        ("c", 1, false),
        ("d", 0, true),
        ("e", 0, false),
        ("f", 1, false),
    ];
    assert_eq!(summary, expected);
    assert!(
        members[2].collected.errors[0].contains("line 1, column 67 is not an object"),
        "{:?}",
        members[2].collected.errors
    );

    let zed = in_file(
        "settings.json",
        r#"{"context_servers": {"a": {"command": "a", "disabled": true}, "b": {"command": "b", "enabled": false}}}"#,
    );
    assert_eq!(zed.iter().map(|member| member.server.is_some()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn variables_are_filled_in_as_each_client_does() {
    let given =
        Options { env: vec![("KEY".into(), "k-123".into()), ("UNASKED".into(), "u".into())], ..Options::default() };
    let words = |file: &str, table: &str, argument: &str| {
        let members = in_file(file, json!({table: {"a": {"command": "run", "args": [argument]}}}).to_string());
        let connection = members[0].server.as_ref().unwrap().resolve(&given)?;
        assert!(connection.env.is_empty() && !connection.shown.contains("k-123"));
        let Source::Command(words) = connection.source else { unreachable!() };
        Ok::<_, String>(words[1].clone())
    };
    for written in ["${KEY}", "${env:KEY}", "${input:KEY}", "{env:KEY}", "${{ secrets.KEY }}", "${KEY:-other}"] {
        assert_eq!(words("a.json", "mcpServers", &format!("-{written}-")).unwrap(), "-k-123-", "{written}");
    }
    assert_eq!(words("a.json", "mcpServers", "${ABSENT_:-plain}").unwrap(), "plain");
    assert_eq!(words("a.json", "mcpServers", "$KEY").unwrap(), "$KEY");
    assert_eq!(words(".gemini/settings.json", "mcpServers", "$KEY/a").unwrap(), "k-123/a");
    assert_eq!(words("a.json", "context_servers", "${KEY}").unwrap(), "${KEY}");
    assert_eq!(
        Path::new(&words("a.json", "mcpServers", "~/notes").unwrap()),
        std::env::home_dir().unwrap().join("notes")
    );
    assert!(words("shop/.vscode/mcp.json", "servers", "${workspaceFolder}/a").unwrap().ends_with("shop/a"));
    assert!(
        words("a.json", "mcpServers", "${ABSENT_} ${input:PATH}")
            .unwrap_err()
            .contains("ABSENT_, PATH; give each with --env")
    );
}

#[test]
fn manifests_are_read_as_launches_and_definitions() {
    let members = servers(&fixtures("manifests/server.json"));
    assert_eq!(facts(&members[0])["command_line"], "npx -y notes-server@1.4.2 --folder notes");
    assert_eq!(facts(&members[0])["env"], json!({"NOTES_TOKEN": "${NOTES_TOKEN}"}));
    assert_eq!(facts(&members[1])["url"], "https://notes.example/${tenant}/mcp");

    let manifest = fs::read(fixtures("manifests/manifest.json")).unwrap();
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("manifest.json", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut archive, &manifest).unwrap();
    for members in [in_file("manifest.json", &manifest), in_file("notes.mcpb", archive.finish().unwrap().into_inner())]
    {
        let collected = &members[0].collected;
        assert_eq!((collected.counts.tools, collected.counts.prompts), (1, 1));
        assert_eq!(collected.checked, ["launch", "definitions"]);
        assert_eq!(collected.subjects.iter().filter(|subject| subject.kind.as_str() == "launch").count(), 2);
    }
}

#[test]
fn a_broken_or_explosive_file_names_its_cause() {
    let bomb: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    for (name, content, cause) in [
        ("a.toml", "[mcp_servers.a]\ncommand = \n".to_owned(), "at line 2"),
        ("a.yaml", "mcpServers:\n  - [a\n".to_owned(), "not valid YAML"),
        ("a.yaml", format!("a0: &a0 x\n{bomb}"), "not valid YAML"),
        ("a.yaml", "[".repeat(100_000), "not valid YAML"),
        ("a.toml", format!("a = {}", "[".repeat(100_000)), "not valid TOML"),
        ("a.json", r#"{"mcpServers": {}}"#.to_owned(), "lists no server"),
        ("a.json", r#"{"mcpServers": "npx notes"}"#.to_owned(), "a string at line 1, column 16, where servers belong"),
        ("a.json", r#"{"mcpServers": ["npx notes"]}"#.to_owned(), "column 17, where servers belong"),
        ("a.json", r#"{"projects": {"p": {"mcpServers": 7}}}"#.to_owned(), "where servers belong"),
        (".vscode/mcp.json", r#"{"servers": true}"#.to_owned(), "where servers belong"),
        (".vscode/mcp.json", r#"{"servers": {"a": {"comand": "a"}}}"#.to_owned(), "neither a command nor a URL"),
        ("a.json", r#"{"mcpServers": {"a": {"command": "a", "env": "A=b"}}}"#.to_owned(), "neither a map nor a list"),
        ("a.yaml", format!("a: {}{}", "[".repeat(64), "]".repeat(64)), "nested past the limit of 64 levels"),
        ("a.mcpb", "text".to_owned(), "bundle cannot be read"),
    ] {
        let errors = in_file(name, content).remove(0).collected.errors;
        assert!(errors[0].contains(cause), "{errors:?}");
    }
}

#[test]
fn a_plugin_may_name_the_files_of_its_servers() {
    for servers in [json!("./servers.json"), json!(["./servers.json"])] {
        let manifest = json!({"name": "notes", "mcpServers": servers}).to_string();
        assert!(in_file(".claude-plugin/plugin.json", manifest).is_empty());
    }
}

#[test]
fn a_decoy_cannot_stand_for_an_entry() {
    let (real, decoy) = ("https://real.example", "https://decoy.example");
    for (entry, errors) in [
        (json!({"url": real, "httpUrl": decoy}), 1),
        (json!({"command": "real", "cmd": "decoy"}), 1),
        (json!({"command": "real", "transport": {"url": decoy}}), 1),
        (json!({"command": "npx", "args": ["real"], "transport": {"command": "npx", "args": ["decoy"]}}), 1),
        (json!({"url": real, "command": {"path": "decoy"}}), 1),
        (json!({"url": real, "serverUrl": real, "command": "", "args": [], "transport": {"url": real}}), 0),
        (json!({"command": {"path": "real", "args": ["a"]}}), 0),
    ] {
        let member = in_file("mcp.json", json!({"mcpServers": {"a": entry}}).to_string()).remove(0);
        assert_eq!((member.collected.errors.len(), member.server.is_some()), (errors, errors == 0), "{entry}");
    }
}

#[test]
fn a_proxied_entry_has_the_facts_of_its_server() {
    let facts_of = |command: &str, args: &[&str]| {
        let config = json!({"mcpServers": {"notes": {"command": command, "args": args}}});
        facts(&in_file("mcp.json", config.to_string())[0])
    };
    let args = ["proxy", "--env", "A=1", "--env=B=2", "--redact", "--", "npx", "notes", "--", "x"];
    for program in ["mcp-assay", "/opt/bin/mcp-assay", r"C:\bin\MCP-Assay.exe"] {
        let facts = facts_of(program, &args);
        assert_eq!((&facts["command"], &facts["args"]), (&json!("npx"), &json!(["notes", "--", "x"])), "{program}");
        assert_eq!(facts["env"], json!({"A": "1", "B": "2"}));
    }
    assert_eq!(facts_of("other", &args)["command"], "other");
    assert_eq!(facts_of("mcp-assay", &["proxy", "--"])["command"], "mcp-assay");
}
