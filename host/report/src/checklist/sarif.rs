//! Warnings and failures as SARIF results. They are about a machine and not a file, so their locations are logical.

use std::io::{self, Write};

use serde_json::json;

use super::{Checklist, Status};
use crate::escape::visible;
use crate::sarif;

pub fn write(list: &Checklist, out: impl Write) -> io::Result<()> {
    let problems: Vec<_> = list.checks.iter().filter(|it| matches!(it.status, Status::Warn | Status::Fail)).collect();
    let rules = problems.iter().map(|item| json!({"id": format!("doctor/{}", item.id)}));
    let results = problems.iter().map(|item| {
        json!({
            "ruleId": format!("doctor/{}", item.id),
            "level": if item.status == Status::Fail { "error" } else { "warning" },
            "message": sarif::message(&item.sentence()),
            "locations": [{"logicalLocations": [{"name": visible(&item.id)}]}],
        })
    });
    let driver =
        json!({"name": "mcp-assay", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)});
    sarif::write_log(json!({"tool": {"driver": driver}, "results": Vec::from_iter(results)}), out)
}
