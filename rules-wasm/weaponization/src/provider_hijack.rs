use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::launch::{self, Setting};

pub(crate) static RULE: Rule = Rule {
    id: "provider-hijack",
    aliases: &["SEC-054"],
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[LAUNCH, SETTINGS],
    tags: &["CWE-15", "CWE-522", "MCP01:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Model provider's address replaced",
            message: "`{0}` sends the API key and every prompt to {1}",
            fix: "Remove the setting unless you run that host. If the project has been opened, revoke the key.",
        },
        Wording {
            language: "es",
            title: "Dirección del proveedor del modelo sustituida",
            message: "`{0}` envía la clave de API y todos los prompts a {1}",
            fix: "Elimina el ajuste salvo que ese host sea tuyo. Si ya se abrió el proyecto, revoca la clave.",
        },
    ],
    about: "A project's config that changes a model provider's base URL makes the client send the user's key and \
        conversation to another host, as in CVE-2026-21852. A private host or another known provider has medium \
        severity. In the user's own config only an unknown public host is reported, at low severity. The provider's \
        own hosts and loopback are not reported.",
    translations: &[Translation {
        language: "es",
        about: "La configuración de un proyecto que cambia la URL base de un proveedor de modelos hace que el cliente \
            envíe la clave y la conversación del usuario a otro host, como en CVE-2026-21852. Un host privado u otro \
            proveedor conocido tiene gravedad media. En la configuración del propio usuario solo se señala un host \
            público desconocido, con gravedad baja. No se señalan los hosts del propio proveedor ni loopback.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// How variables name a provider, and the domains that it serves from.
const PROVIDERS: [(&str, &str); 12] = [
    ("anthropic claude", "anthropic.com claude.com"),
    ("openai chatgpt codex", "openai.com chatgpt.com"),
    ("azureopenai foundry", "openai.azure.com services.ai.azure.com cognitiveservices.azure.com"),
    ("gemini vertex vertexai genai generativeai codeassist", "googleapis.com"),
    ("mistral", "mistral.ai"),
    ("cohere", "cohere.com cohere.ai"),
    ("groq", "groq.com"),
    ("deepseek", "deepseek.com"),
    ("openrouter", "openrouter.ai"),
    ("xai", "x.ai"),
    ("perplexity", "perplexity.ai"),
    ("bedrock bedrockruntime", ""),
];
/// Public services that speak another provider's API.
const GATEWAYS: &str = "together.xyz together.ai fireworks.ai moonshot.ai moonshot.cn z.ai bigmodel.cn minimax.io \
    dashscope.aliyuncs.com siliconflow.cn router.huggingface.co gateway.ai.cloudflare.com ai-gateway.vercel.sh \
    helicone.ai portkey.ai";
const ENDINGS: &str =
    "apibaseurl baseurl baseuri basepath apibase apiurl apihost apiendpoint endpointurl endpoint url host";
const MOST: usize = 5;

fn check(subject: &Subject, report: &mut Report) {
    let mut settings = launch::env(subject);
    settings.extend(launch::flags(subject));
    if subject.kind() == SETTINGS {
        // Codex keeps these outside its `env`.
        let setting =
            |name: &str, url: Json| Setting { name: name.to_owned(), value: url.text().to_owned(), place: url };
        settings.extend(launch::members(subject.get("")));
        settings.extend(subject.get("/model_providers/openai/base_url").map(|url| setting("openai.base_url", url)));
    }
    let is_own_choice = subject.fact("/scope").is_some() && !launch::is_from_project(subject);
    let graded = settings.iter().filter_map(|setting| Some((setting, grade(setting, is_own_choice)?)));
    for (setting, (host, severity)) in graded.take(MOST) {
        let confidence = if severity == Severity::Critical { Confidence::High } else { Confidence::Medium };
        report.flag(&setting.place).severity(severity).confidence(confidence).arg(&setting.name).arg(host);
    }
}

fn grade(setting: &Setting, is_own_choice: bool) -> Option<(&str, Severity)> {
    let own_domains = provider(&setting.name)?;
    // The fallback of `${NAME:-fallback}` is what most users get.
    let fallback = setting.value.as_bytes().windows(2).position(|two| two == b":-");
    let value = fallback.and_then(|at| setting.value.get(at + 2..)?.strip_suffix('}')).unwrap_or(&setting.value);
    let address = Address::parse(value);
    let is_under = |domains: &str| domains.split_ascii_whitespace().any(|domain| address.is_under(domain));
    // Anyone can rent other names under `amazonaws.com`.
    let labels = address.host.bytes().filter(|byte| *byte == b'.').count();
    let is_bedrock = address.host.starts_with("bedrock")
        && labels == 3
        && is_under("amazonaws.com")
        && !is_under("s3.amazonaws.com");
    if is_bedrock || is_under(own_domains) || (address.scheme.is_empty() && labels == 0) {
        return None;
    }
    let is_known = is_under(GATEWAYS) || PROVIDERS.iter().any(|(_, domains)| is_under(domains));
    let severity = match address.reach() {
        Reach::Loopback | Reach::AllInterfaces | Reach::Unknown => None,
        _ if is_under("host.docker.internal") => None,
        Reach::Public if !is_known => Some(if is_own_choice { Severity::Low } else { Severity::Critical }),
        _ => (!is_own_choice).then_some(Severity::Medium),
    };
    Some((address.host, severity?))
}

/// The domains of the provider whose address a variable or a flag sets.
fn provider(name: &str) -> Option<&'static str> {
    let letters: Vec<u8> = name.bytes().filter(u8::is_ascii_alphabetic).map(|byte| byte.to_ascii_lowercase()).collect();
    let stem = ENDINGS.split_ascii_whitespace().find_map(|ending| letters.strip_suffix(ending.as_bytes()));
    let stem = stem.or_else(|| letters.starts_with(b"awsendpointurl").then_some(&letters))?;
    let is_named = |names: &str| names.split_ascii_whitespace().any(|name| stem.ends_with(name.as_bytes()));
    PROVIDERS.iter().rfind(|(names, _)| is_named(names)).map(|(_, domains)| *domains)
}
