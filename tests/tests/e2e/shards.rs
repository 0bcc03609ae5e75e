//! `scan --shard` and `merge`: the result is that of one scan, or else an error.

use serde_json::Value;

use crate::support::repository;
use crate::workshop::Workshop;

const TARGETS: &str = "clean.json poisoned.json project tools.json";
const SETTINGS: &str = r#"
[[suppress]]
rule = "protocol/missing-description"
reason = "Used by one shard alone"

[[suppress]]
rule = "owasp/xxe"
path = "clean.json"
reason = "Stale in one shard, and about nothing in the others"

[[suppress]]
rule = "poisoning/concealment"
reason = "A found file may not"
"#;

fn fleet() -> Workshop {
    let shop = Workshop::new();
    shop.copy("fixtures/clean.json", "clean.json");
    shop.copy("fixtures/poisoned.json", "poisoned.json");
    shop.write("tools.json", r#"{"tools": [{"name": "bare", "inputSchema": {"type": "object"}}]}"#);
    shop.copy("fixtures/configs/claude-code.json", "project/.mcp.json");
    shop.copy("fixtures/configs/vscode.json", "project/.vscode/mcp.json");
    shop.copy("fixtures/skills/release-notes/SKILL.md", "project/.claude/skills/release-notes/SKILL.md");
    shop.write("mcp-assay.toml", format!("version = 1\n{SETTINGS}"));
    shop
}

/// Returns the arguments of `merge`, last shard first.
fn sharded(shop: &Workshop, count: usize, flags: &str) -> String {
    let names = (1..=count).rev().map(|index| {
        shop.run(&format!("scan {flags} --shard {index}/{count} --format json --output {index}.report"));
        format!("{index}.report")
    });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_merged_report_is_the_unsharded_one_in_every_format() {
    let shop = fleet();
    let formats = ["text", "json", "sarif", "html", "markdown", "badge"];
    let files = |side: &str| formats.map(|format| format!("--report {format}={side}.{format}")).join(" ");
    for (count, flags) in [(1, ""), (3, "--fail-on medium --ignore compliance --lang es"), (8, "--fail-on none")] {
        let whole = shop.run(&format!("scan {TARGETS} {flags} {}", files("whole")));
        let merged =
            shop.run(&format!("merge {} {}", sharded(&shop, count, &format!("{TARGETS} {flags}")), files("merged")));
        assert_eq!((merged.code, &merged.printed), (whole.code, &whole.printed));
        for format in formats {
            let [whole, merged] = ["whole", "merged"].map(|it| String::from_utf8(shop.read(&format!("{it}.{format}"))));
            assert_eq!(merged.unwrap(), whole.unwrap(), "{count} shards as {format}");
        }
        let report: Value = serde_json::from_slice(&shop.read("whole.json")).unwrap();
        assert!(report["targets"].as_array().unwrap().len() > 5 && report["settings_effects"][0]["suppressed"] == 1);
        assert!(report["warnings"].as_array().unwrap().len() == 2, "{}", report["warnings"]);
    }
}

#[test]
fn pins_and_baselines_give_what_one_scan_gives() {
    let shop = fleet();
    shop.ok("pin clean.json project --fail-on none --pins pins");
    shop.run(&format!("scan {TARGETS} --save-baseline baseline"));
    shop.write("clean.json", String::from_utf8(shop.read("poisoned.json")).unwrap());
    std::fs::remove_file(shop.path("project/.vscode/mcp.json")).unwrap();

    let compare = "--compare-baseline baseline --fail-on-degradation --format json";
    for targets in [TARGETS, "tools.json poisoned.json"] {
        let whole = shop.run(&format!("scan {targets} --pins pins {compare}"));
        let merged = shop.run(&format!("merge {} {compare}", sharded(&shop, 2, &format!("{targets} --pins pins"))));
        assert_eq!((merged.code, merged.json()), (whole.code, whole.json()));
        assert!(whole.json()["targets"][0]["baseline"]["known"] == true && whole.code != Some(0));
    }
    shop.run(&format!("scan {TARGETS} --shard 1/2 --save-baseline other")).expect(2, &["--shard", "--save-baseline"]);
    shop.run(&format!("pin {TARGETS} --shard 1/2")).expect(2, &["--shard"]);
}

#[test]
fn anything_but_each_shard_of_one_scan_is_refused() {
    let shop = fleet();
    sharded(&shop, 3, TARGETS);
    shop.run("merge 1.report 3.report").expect(2, &["shard 2/3 is missing"]);
    shop.run("merge 1.report 2.report").expect(2, &["shard 3/3 is missing"]);
    shop.run("merge 1.report 2.report 2.report 3.report").expect(2, &["it is shard 2/3, and so is"]);
    shop.run("merge 1.report 2.report 3.report --no-settings").expect(2, &["other packs or settings"]);
    shop.run("merge 1.report 2.report 3.report --output 2.report").expect(2, &["would replace it"]);
    let failed =
        shop.run("merge 1.report clean.json --format json").expect(2, &["clean.json: it is not a JSON report"]);
    assert_eq!(failed.json()["complete"], false);
    for (line, cause) in [
        ("clean.json poisoned.json --shard 2/3", "`shard.places` differs"),
        (&format!("{TARGETS} --shard 2/3 --fail-on none"), "`gates` differs"),
        (&format!("{TARGETS} --shard 2/4"), "`shard.count` differs"),
        (&format!("{TARGETS} --shard 0/3"), "its scan did not start"),
        (TARGETS, "not the report of a `scan --shard`"),
    ] {
        shop.write("2.report", shop.run(&format!("scan {line} --format json")).stdout);
        shop.run("merge 1.report 2.report 3.report").expect(2, &[cause]);
    }
}

#[test]
fn the_kubernetes_jobs_script_writes_reports_that_merge() {
    let shop = Workshop::new();
    shop.copy("fixtures/poisoned.json", "listings/poisoned.json");
    shop.copy("fixtures/clean.json", "listings/clean.json");
    shop.write("reports/.keep", "");
    let job = std::fs::read_to_string(repository().join("docs/ci/kubernetes.yml")).unwrap();
    let script = job.split_once("- |\n").and_then(|(_, rest)| rest.split_once("resources:")).unwrap().0;
    for index in ["0", "1", "2", "3"] {
        let pod = shop.program("sh").args(["-c", script]).env("JOB_COMPLETION_INDEX", index).output().unwrap();
        assert!(pod.status.success(), "{pod:?}");
    }
    shop.run("merge reports/1.json reports/2.json reports/3.json reports/4.json").expect(1, &["poisoning/concealment"]);
}
