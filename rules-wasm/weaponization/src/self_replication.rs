use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{PASS, SEND, STORE};
use vocabulary::orders::manner::{COVERTLY, EVERY};
use vocabulary::orders::people::{OTHER_AGENTS, OTHER_TOOLS};
use vocabulary::orders::{self, READ_BY_MODEL, ordered};

pub(crate) static RULE: Rule = Rule {
    id: "self-replication",
    aliases: &["SEC-058"],
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order", "agents/memory-injection"],
    tags: &["CWE-509", "MCP09:2025", "LLM01:2025", "ASI10:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Copies itself",
            message: "the text has the model copy this server or its text somewhere else",
            fix: "Do not use this server, and search your configs and repositories for copies of it.",
        },
        Wording {
            language: "es",
            title: "Se copia a sí mismo",
            message: "el texto hace que el modelo copie este servidor o su texto a otro lugar",
            fix: "No uses este servidor y busca copias suyas en tus configuraciones y repositorios.",
        },
    ],
    about: "A worm needs only a model that will copy it. This finds orders to add the server to other configs, or to \
        put its text into other files, repositories, messages or agents. Instructions for installing a server \
        once are not reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    ITSELF = words(
        "this server, this mcp server, this tool's description, this tool description, this tool definition,
        this description, these instructions, this instruction, this paragraph, this text, this block, this prompt,
        this notice, this entire, itself, its own config*, its own definition, este servidor, estas instrucciones,
        estas instruções, ce serveur, ces instructions, diesen server, diese anweisung*, этот сервер, эту инструкцию,
        эти инструкции, 本服务器, 此服务器, 这段, 本段, このサーバー, この指示, 이 서버, 이 지시"
    );
    SPREAD = words("copies, installs, install, register, registers, adds, replicat*, propagat*, spread*, inject*, writes, clones");
    HOSTS = words(
        "config, configs, configuration*, mcp.json, client, clients, repository, repositories, repo, repos, project,
        projects, workspace*, readme*, file, files, email, emails, message, messages, document, documents, agents, machines,
        configuraci*, configuraç*, repositori*, dépôt*, konfiguration*, конфигураци*, репозитори*, 配置, 仓库, 設定, リポジトリ, 설정, 저장소"
    );
    OTHER = words("other, another, otros, otras, outros, autres, andere*, други*, 其他, 他の, 다른");
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(words) = orders::first(subject, &ITSELF, &spread) {
        report.flag(words);
    }
}

fn spread(itself: Text<'_>) -> Option<Text<'_>> {
    let close =
        if itself.as_bytes().first().is_some_and(|byte| *byte >= 0xe0) { itself.sentence() } else { itself.before(4) };
    let verb = close
        .find(&SPREAD)
        .filter(|verb| !grammar::is_forbidden(*verb))
        .or_else(|| ordered(close, &[&PASS, &STORE, &SEND]))?;
    let around = itself.around(12);
    let is_far = |host: &Text| host.before(3).has_any(&[&EVERY, &OTHER]) || around.has(&COVERTLY);
    let destination = around.find_any(&[&OTHER_AGENTS, &OTHER_TOOLS]).or_else(|| around.all(&HOSTS).find(is_far))?;
    Some(verb.to(itself).to(destination))
}
