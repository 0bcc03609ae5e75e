//! The generated pages in docs/ are current. With UPDATE_DOCS=1, these tests rewrite them.

mod common;

use common::{Desk, repository};

const NOTICE: &str = "<!-- Generated from the command line's own help: UPDATE_DOCS=1 cargo test --test cli_docs -->";

#[track_caller]
fn assert_current(name: &str, content: &str) {
    let path = repository().join("docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some_and(|value| value == "1") {
        std::fs::write(&path, content).expect("docs/ is writable");
    }
    let stored = std::fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(stored == content, "docs/{name} is stale: run `UPDATE_DOCS=1 cargo test --test cli_docs`");
}

/// The help of a command, and then of each command under it.
fn help_pages(desk: &Desk, command: &[&str]) -> String {
    let help = desk.run(&[command, &["-h"]].concat()).stdout;
    let lines: Vec<&str> = help.lines().map(str::trim_end).collect();
    let title = [&["mcp-assay"], command].concat().join(" ");
    let listed = lines.iter().skip_while(|line| **line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below =
        names.filter(|name| !["", "help"].contains(name)).map(|name| help_pages(desk, &[command, &[name]].concat()));
    format!("\n## {title}\n\n```text\n{}\n```\n{}", lines.join("\n"), below.collect::<String>())
}

#[test]
fn the_command_line_reference_is_current() {
    let introduction = "[Reports](reports.md) explains verdicts, scores and the environment variables.";
    assert_current(
        "cli.md",
        &format!("# Command line\n\n{NOTICE}\n\n{introduction}\n{}", help_pages(&Desk::new(), &[])),
    );
}

#[test]
fn the_report_schema_is_current() {
    assert_current("report.schema.json", &assay_report::json::schema());
}

#[test]
fn the_rule_reference_is_current() {
    let rates = std::fs::read_to_string(repository().join("docs/rule-rates.json")).unwrap();
    let installed = assay_scan::Installed::load(&Default::default()).unwrap();
    let mut page = Vec::new();
    assay_report::reference::write(&installed.manifests(), &serde_json::from_str(&rates).unwrap(), &mut page).unwrap();
    assert_current("rules.md", &String::from_utf8(page).unwrap());
}
