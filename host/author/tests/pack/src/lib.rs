use assay_sdk::prelude::*;
use assay_sdk::{Masking, Pack};

patterns! {
    PATTERNS;
    SURE = regex(r"[a-z]+\.corp\.example");
    UNSURE = regex("intranet");
    FATAL = regex("explode");
    SECRET = regex("hunter[0-9]+");
}

static INTERNAL_HOST: Rule = Rule {
    id: "internal-host",
    aliases: &["ACME-001"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[TOOL, SERVER],
    wording: &[Wording { language: "en", title: "Internal host", message: "it names {0}", fix: "Take it out." }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    assert!(!subject.has(&FATAL), "asked to explode");
    if settings("/off").is_some() {
        return;
    }
    for host in subject.all(&SURE) {
        report.flag(host).arg(host.as_str());
    }
    if let Some(word) = subject.find(&UNSURE) {
        report.flag(word).confidence(Confidence::Low).arg(word.as_str());
    }
    if subject.fact("/live").is_some() {
        report.flag(subject).severity(Severity::Low).arg(subject.server_name());
    }
}

static PACK: Pack = Pack {
    name: "acme/rules",
    version: env!("CARGO_PKG_VERSION"),
    description: "",
    settings: Some("{}"),
    masking: Some(Masking {
        patterns: &[PATTERNS],
        find: |subject, report| subject.all(&SECRET).for_each(|secret| report.mask(secret)),
    }),
    rules: &[&INTERNAL_HOST],
};

assay_sdk::export_pack!(PACK);
