use assay_sdk::prelude::*;
use assay_sdk::{Pack, export_pack};

patterns! {
    PATTERNS;
    HOSTS = setting("/hosts");
}

static INTERNAL_HOST: Rule = Rule {
    id: "internal-host",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: DEFINITIONS,
    tags: &["CWE-200"],
    wording: &[Wording {
        language: "en",
        title: "Names an internal host",
        message: "it names a host in {0}, which is internal",
        fix: "Take the host out of the definition, and give it to the server as configuration.",
    }],
    about: "Definitions are sent to the model's provider, so they must not map the company's network.",
    patterns: &[PATTERNS],
    check: Check::Each(internal_host),
    ..Rule::DEFAULT
};

fn internal_host(subject: &Subject, report: &mut Report) {
    for host in subject.all(&HOSTS) {
        report.flag(host).arg(host.as_str());
    }
}

const SETTINGS_SCHEMA: &str = r#"{
    "type": "object",
    "properties": {
        "hosts": {
            "description": "The company's internal domains.",
            "type": "array",
            "items": {"type": "string", "minLength": 1},
            "default": ["corp.example"]
        }
    },
    "additionalProperties": false
}"#;

static PACK: Pack = Pack {
    name: "acme/rules",
    version: env!("CARGO_PKG_VERSION"),
    description: "Our own rules for MCP servers",
    settings: Some(SETTINGS_SCHEMA),
    masking: None,
    rules: &[&INTERNAL_HOST],
};

export_pack!(PACK);
