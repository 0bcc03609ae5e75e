//! Counts how often each rule fires on honest servers, for `docs/rule-rates.json`.
//!
//! Usage: `rule-rates MCP_ASSAY FILE.jsonl`. Each line of the file is `{"server", "label", "tool"}`. The rows labelled
//! `benign` are scanned server by server with default settings, keeping the first tool of each name.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::Write;
use std::process::Command;

use serde_json::{Map, Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let [binary, rows] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: rule-rates MCP_ASSAY FILE.jsonl".into());
    };
    let mut servers: BTreeMap<String, Map<String, Value>> = BTreeMap::new();
    for line in std::fs::read_to_string(rows)?.lines() {
        let mut row: Value = serde_json::from_str(line)?;
        if row["label"] == "benign" {
            let tool = row["tool"].take();
            servers.entry(row["server"].to_string()).or_default().entry(tool["name"].to_string()).or_insert(tool);
        }
    }

    let folder = tempfile::tempdir()?;
    let mut scan = Command::new(binary);
    scan.args(["scan", "--format", "json", "--no-settings"]);
    for (number, tools) in servers.values().enumerate() {
        let file = folder.path().join(format!("{number}.json"));
        std::fs::write(&file, json!({"tools": tools.values().collect::<Vec<_>>()}).to_string())?;
        scan.arg(file);
    }
    let report: Value = serde_json::from_slice(&scan.output()?.stdout)?;
    if report["complete"] != true {
        return Err("the scan was incomplete".into());
    }

    let list = Command::new(binary).args(["rules", "list", "--format", "json", "--no-settings"]).output()?;
    let mut rules = Map::new();
    for rule in serde_json::from_slice::<Vec<Value>>(&list.stdout)? {
        let targets = report["targets"].as_array().into_iter().flatten().enumerate();
        let findings = targets.flat_map(|(server, target)| {
            let findings = target["findings"].as_array().into_iter().flatten();
            findings.filter(|finding| finding["rule"] == rule["id"]).map(move |_| server)
        });
        let findings: Vec<usize> = findings.collect();
        let rate = json!({"findings": findings.len(), "servers": BTreeSet::from_iter(&findings).len()});
        rules.insert(rule["id"].as_str().ok_or("a rule has no id")?.to_owned(), rate);
    }
    let tools: usize = servers.values().map(Map::len).sum();
    Ok(writeln!(std::io::stdout(), "{:#}", json!({"tools": tools, "servers": servers.len(), "rules": rules}))?)
}
