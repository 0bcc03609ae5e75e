//! The reports that are saved and passed on, and the summary of a whole machine. Run `tests/readers/install` first.

mod readers;
mod sarif;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assay_model::{
    BaselineState, Change, Comparison, FileCounts, Finding, Kind, Location, Origin, Report, Severity, Step,
    SubjectKind, Suppression, Target, TargetKind, Verdict,
};
use assay_report::terminal::Detail;
use assay_report::{Cover, Language, badge, html, markdown};

use super::{finding, report, shown};

const LAUNCH_ONLY: &str = "launch only; tools not checked";
const MARKUP: &str = "</pre></title><script>alert(1)</script><img src=//a.example/i onerror=alert(1)> \" onclick=\"x \
    ![i](https://a.example/i) [l](https://a.example) www.a.example me@a.example @someone #12 :smile: {0} \\| `a``b` \
    ` **b** \u{202e}\u{200b}\n\n# heading";

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out).expect("memory takes it");
    String::from_utf8(out).expect("a report is UTF-8")
}

/// HTML, Markdown and the badge.
fn documents(report: &Report, cover: &Cover) -> [String; 3] {
    [
        written(|out| html::write(report, cover, out)),
        written(|out| markdown::write(report, cover, out)),
        written(|out| badge::write(report, out)),
    ]
}

/// A clean target of a client's config.
fn entry(kind: TargetKind, name: &str) -> Target {
    Target {
        name: name.into(),
        origin: "mcp.json".into(),
        kind,
        client: Some("Cursor".into()),
        location: Some(Location { file: "mcp.json".into(), line: 3, column: 5 }),
        verdict: Verdict::Allow,
        failed_gates: Vec::new(),
        score: Some(100),
        quality_score: None,
        checked: vec![if kind == TargetKind::Server { "launch" } else { kind.as_str() }.into()],
        ..report(Vec::new()).targets.remove(0)
    }
}

fn machine() -> Report {
    let mut machine = report(vec![finding("poisoning/override", Kind::Threat, "add", ["", "Ignore", ""])]);
    let mut targets = vec![Target { notes: vec!["disabled".into()], ..entry(TargetKind::Server, "files") }];
    targets.extend((0..5).map(|index| entry(TargetKind::Skill, &format!("skill-{index}"))));
    targets.extend((0..2).map(|index| entry(TargetKind::Settings, &format!("rest-{index}"))));
    targets.append(&mut machine.targets);
    Report { targets, complete: true, live_command: Some("mcp-assay scan --live".into()), ..machine }
}

/// With `text` in every place that outside text can reach.
fn filled_with(text: &str) -> Report {
    let hostile = |rule: &str, kind| Finding {
        title: text.into(),
        message: text.into(),
        fix: text.into(),
        pointer: text.into(),
        points: 15,
        trace: vec![Step { location: Location { file: text.into(), line: 1, column: 1 }, code: text.into() }],
        replay: Some(text.into()),
        location: Some(Location { file: text.into(), line: 1, column: 1 }),
        ..finding(rule, kind, text, [text; 3])
    };
    let suppression =
        Suppression { origin: Origin::Policy, owner: Some(text.into()), reason: text.into(), expires: None };
    let change =
        Change { old: Some(format!("{text} Adds two numbers")), new: Some(format!("{text} Mails two numbers")) };
    let mut filled = report(vec![
        Finding {
            severity: Severity::Critical,
            baseline: Some(BaselineState::Unchanged),
            ..hostile("a/poison", Kind::Threat)
        },
        Finding { change: Some(change.into()), ..hostile("pins/changed", Kind::Threat) },
        hostile("a/shell", Kind::Capability),
        Finding {
            suppressed: Some(Arc::new(suppression)),
            blocks: false,
            points: 0,
            ..hostile("a/accepted", Kind::Weakness)
        },
    ]);
    let texts = || vec![text.to_owned()];
    let first = filled.targets.remove(0);
    let first = Target { name: text.into(), origin: text.into(), client: Some(text.into()), ..first };
    let first = Target { notes: texts(), errors: texts(), baseline: Some(Comparison::default()), ..first };
    Report {
        targets: vec![first, entry(TargetKind::Server, text)],
        errors: texts(),
        warnings: texts(),
        settings_files: texts(),
        pins_file: Some(text.into()),
        live_command: Some(text.into()),
        ..filled
    }
}

#[test]
fn a_machine_is_one_table_with_detail_only_where_it_is_needed() {
    let text = shown(&machine(), Detail::Normal, 100);
    let (detail, table) = text.split_once("Verdict").unwrap();
    assert!(detail.starts_with("BLOCK  notes") && !detail.contains("ALLOW"), "{text}");
    let rows: Vec<String> =
        table.lines().skip(1).map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "BLOCK 55 notes notes.json 1 threat",
        "ALLOW 100 files Cursor mcp.json launch only; tools not checked · disabled",
        "ALLOW 100 5 skills no findings",
        "ALLOW 100 2 settings files no findings",
        "",
        "BLOCK 9 targets: 1 blocked, 8 allowed · 1 launch only; tools not checked",
    ];
    assert_eq!(rows[..6], expected);
    assert!(text.ends_with("\n  mcp-assay scan --live\n"));
    assert!(shown(&machine(), Detail::Verbose, 100).contains("skill-4"));
}

#[test]
fn a_launch_only_verdict_says_so_in_every_format() {
    let report = Report { targets: vec![entry(TargetKind::Server, "files")], verdict: Verdict::Allow, ..machine() };
    let others = [shown(&report, Detail::Quiet, 100), sarif::log(&report).to_string()];
    for text in documents(&report, &Cover::default()).iter().chain(&others) {
        assert!(text.contains(LAUNCH_ONLY) && !text.contains("0 tools"), "{text}");
    }
}

#[test]
fn every_format_shows_the_path_through_the_source_and_counts_its_files() {
    let step =
        |line, code: &str| Step { location: Location { file: "run.py".into(), line, column: 1 }, code: code.into() };
    let mut flaw = finding("source/shell", Kind::Weakness, "search", ["", "run(\r\n    command)", ""]);
    (flaw.subject.kind, flaw.pointer) = (SubjectKind::Code, "/flows/0/at".into());
    flaw.trace = vec![step(3, "def search(query):"), step(9, "command = query")];
    let mut report = report(vec![flaw]);
    report.targets[0].files = Some(FileCounts { read: 4, skipped: 2, not_understood: 1 });
    for (language, words) in
        [(Language::English, ["path from", "4 read, 2"]), (Language::Spanish, ["recorrido", "leídos 4, omitidos 2"])]
    {
        let (log, [html, markdown, _], terminal) = language.speak(|| {
            (sarif::log(&report), documents(&report, &Cover::default()), shown(&report, Detail::Normal, 200))
        });
        assert_eq!(
            log["runs"][0]["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"].as_array().map(Vec::len),
            Some(2)
        );
        for text in [log.to_string(), html, markdown, terminal] {
            for part in words.into_iter().chain(["run.py:3", "def search(query):", "run.py:9", "run( command)"]) {
                assert!(text.contains(part), "{part} in {text}");
            }
        }
    }
}

#[test]
fn no_document_looks_clean_when_unchecked() {
    let [html, markdown, badge] = documents(&Report::not_started("no such pack".into()), &Cover::default());
    for text in [html, markdown] {
        assert!(["INCOMPLETE", "did not start", "no such pack"].iter().all(|words| text.contains(words)), "{text}");
    }
    assert!(badge.contains(">incomplete<"));

    let [html, markdown, badge] = documents(&Report { complete: false, ..machine() }, &Cover::default());
    assert!(html.contains("The scan is incomplete") && markdown.contains("The scan is incomplete"));
    assert!(badge.contains("block · not fully checked") && !badge.contains("/100"));
}

#[test]
fn a_huge_scan_stays_within_each_formats_limit_and_says_so() {
    let long = "A long description. ".repeat(15);
    let findings = (0..20).map(|index| finding(&format!("a/{index}"), Kind::Threat, "add", ["", &long, ""]));
    let mut huge = report(findings.collect());
    huge.targets = vec![huge.targets[0].clone(); 300];
    let [html, markdown, _] = documents(&huge, &Cover::default());
    assert!(markdown.len() < 1 << 20 && html.len() < 4 << 20, "{} and {}", markdown.len(), html.len());
    let log = sarif::log(&huge);
    assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), 5000);
    assert!([html, markdown, log.to_string()].iter().all(|text| text.contains("cut for length")));
}
