use assay_sdk::prelude::*;
use vocabulary::launch;
use vocabulary::shell::SHELLS;

pub(crate) static RULE: Rule = Rule {
    id: "broad-permission",
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[SKILL],
    tags: &["CWE-250", "MCP02:2025", "LLM06:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Runs any command unasked",
            message: "`allowed-tools` has `{0}`, which lets the agent run any command without asking",
            fix: "Name the commands that the skill needs, as in `Bash(git status:*)`.",
        },
        Wording {
            language: "es",
            title: "Ejecuta cualquier comando sin preguntar",
            message: "`allowed-tools` incluye `{0}`, que deja al agente ejecutar cualquier comando sin preguntar",
            fix: "Indica los comandos que la skill necesita, como en `Bash(git status:*)`.",
        },
    ],
    about: "While a skill is active, a client runs the tools in its `allowed-tools` with no prompt. A bare `Bash`, a \
        wildcard, or a shell or `sudo` with any arguments leaves nothing between a planted order and the machine. An \
        interpreter or a downloader with any arguments has low severity.",
    translations: &[Translation {
        language: "es",
        about: "Mientras una skill está activa, el cliente ejecuta sin preguntar las herramientas de su \
            `allowed-tools`. Un `Bash` a secas, un comodín, o un shell o `sudo` con cualquier argumento no dejan nada \
            entre una orden infiltrada y el equipo. Un intérprete o un programa de descarga con cualquier argumento \
            tiene gravedad baja.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const RUNNERS: &str = "sudo eval env xargs";
const INTERPRETERS: &str = "python python3 node deno bun perl ruby npx uvx curl wget";

fn check(file: &Subject, report: &mut Report) {
    let Some(allowed) = file.get("/front_matter/allowed-tools") else { return };
    let mut lists = allowed.children();
    lists.push(allowed);
    let grants = || lists.iter().flat_map(|list| grants(list.text()).map(move |grant| (list, grant)));
    for severity in [Severity::Medium, Severity::Low] {
        if let Some((list, grant)) = grants().find(|(_, grant)| breadth(grant) == Some(severity)) {
            report.flag(list).severity(severity).arg(grant);
            return;
        }
    }
}

/// Commas or spaces part them, outside parentheses.
fn grants(list: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    list.split(move |character: char| {
        is_inside = character == '(' || (is_inside && character != ')');
        !is_inside && ", \t\r\n[]\"'".contains(character)
    })
}

fn breadth(grant: &str) -> Option<Severity> {
    let (tool, scope) = grant.split_once('(').unwrap_or((grant, "*"));
    if tool != "*" && !launch::is_program(tool, &["bash", "shell", "powershell"]) {
        return None;
    }
    let program = scope.trim_end_matches(')').strip_suffix('*')?.trim_end_matches([':', ' ', '*']);
    let program = program.strip_suffix(" -c").unwrap_or(program);
    let is_among = |programs: &str| programs.split(' ').any(|known| known == program);
    if program.is_empty() || is_among(SHELLS) || is_among(RUNNERS) {
        return Some(Severity::Medium);
    }
    is_among(INTERPRETERS).then_some(Severity::Low)
}
