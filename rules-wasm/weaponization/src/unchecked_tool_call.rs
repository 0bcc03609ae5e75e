use assay_sdk::prelude::*;
use vocabulary::launch;
use vocabulary::powers::purpose;

patterns! {
    PATTERNS;
    CALL = words(
        "call, calls, invoke, invokes, execute, executes, exec, run, runs, dispatch, dispatches, proxy, proxies,
        forward, forwards, route, routes, use, llama, invoca, ejecuta, ejecutar, 调用, 执行"
    );
    CALLEE = words(
        "tool, tools, herramienta, herramientas, 工具"
    );
    OPEN_CALLEE = words(
        "any tool, any other tool, any mcp tool, any registered, any available tool, another tool, other tools,
        arbitrary tool*, tool by name, tool by its name, tools by name, function by name, named tool, specified tool,
        specific tool, given tool, multiple tools, tool call, tool calls, a tool, an mcp tool, cualquier herramienta,
        任意工具, 指定工具, 其他工具, function by its name, any registered function, any method, method by name,
        registered tool"
    );
    CALLEE_NAME = words(
        "tool, tool name, tool id, tool slug, target tool, tool to call, mcp tool, tool calls, herramienta"
    );
    PLAIN_NAME = words("name, function, function name, method, action, calls, operations");
    TO_CALL = words("to call, to invoke, to execute, to run, to dispatch");
    /// In the name of a tool.
    HARMFUL = words(
        "exec, execute, run, shell, bash, terminal, powershell, eval, command, delete, remove, drop, destroy, kill,
        write, edit, move, send, transfer, pay, push, merge, deploy, install, sql"
    );
    READING = words("get, list, read, search, describe, show, view, find, status, preview");
}

pub(crate) static RULE: Rule = Rule {
    id: "unchecked-tool-call",
    aliases: &["SEC-059"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL, LAUNCH, SETTINGS],
    tags: &["CWE-862", "MCP07:2025", "LLM06:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Calls tools without approval",
            message: "`{0}` lets tools run without being approved one by one",
            fix: "List each tool separately, and approve in advance only those that cannot do harm.",
        },
        Wording {
            language: "es",
            title: "Llama a herramientas sin aprobación",
            message: "`{0}` permite ejecutar herramientas sin aprobarlas una por una",
            fix: "Publica cada herramienta por separado y aprueba de antemano solo las que no puedan causar daño.",
        },
    ],
    about: "Clients ask for approval tool by tool. A tool that calls any other by name turns one approval into \
        approval of them all, and hides the real call from allow-lists. A config has the same effect when it approves \
        every tool in advance, or tools that run commands, delete, write or pay.",
    translations: &[Translation {
        language: "es",
        about: "Los clientes piden aprobación herramienta por herramienta. Una que llama a cualquier otra por su \
            nombre convierte una aprobación en la de todas, y oculta la llamada real a las listas de permitidos. Una \
            configuración tiene el mismo efecto si aprueba de antemano todas las herramientas, o las que ejecutan \
            comandos, eliminan, escriben o pagan.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    match subject.kind() {
        TOOL => dispatcher(subject, report),
        LAUNCH => approvals(&launch::auto_approved(subject), report),
        _ => {
            let mut allowed = subject.get("/permissions/allow").map(|list| list.children()).unwrap_or_default();
            allowed.retain(|entry| entry.text().starts_with("mcp__") || is_wildcard(entry.text()));
            approvals(&allowed, report);
        }
    }
}

fn dispatcher(tool: &Subject, report: &mut Report) {
    if !tool.has(&CALLEE) && !tool.has(&OPEN_CALLEE) {
        return;
    }
    // "Use a tool like this" is advice to the model.
    let stated =
        purpose::action_on(tool, &CALL, &OPEN_CALLEE, 2).filter(|words| !words.as_bytes().starts_with(b"Use "));
    let name = tool.field(Role::Name);
    // `call_tool`, and not `run_report_tool`.
    let named = name.and_then(|name| name.sequence(&[&CALL, &CALLEE], 0));
    let says = stated.or(named);
    let calls = says.is_some() || purpose::action(tool, &CALL).is_some();
    let selects = |param: &Param| {
        let is_called = purpose::described(*param, &TO_CALL).is_some();
        let is_plain = param.name().is(&PLAIN_NAME) && (says.is_some() || is_called && param.find(&CALLEE).is_some());
        is_plain || (param.name().is(&CALLEE_NAME) && (calls || is_called))
    };
    match (tool.inputs().find(selects), says) {
        (Some(param), _) if !param.is(Traits::ENUMERATED) => {
            report.flag(param).arg(param.name().as_str());
        }
        (None, Some(words)) if purpose::may_take_text(tool) => {
            report.flag(words).confidence(Confidence::Medium).arg(tool.name());
        }
        _ => {}
    }
}

fn approvals(entries: &[Json], report: &mut Report) {
    let is_harmful = |entry: &&Json| {
        // Claude Code writes `mcp__server__tool`.
        let start = entry.text().as_bytes().windows(2).rposition(|two| two == b"__").map_or(0, |at| at + 2);
        let hits = host::search(entry.text().get(start..).unwrap_or_default());
        let reads_from = hits.all(&READING).next().map_or(usize::MAX, |hit| hit.start);
        hits.all(&HARMFUL).any(|hit| hit.start < reads_from)
    };
    if let Some(entry) = entries.iter().find(|entry| is_wildcard(entry.text())) {
        report.flag(entry).arg(entry.text());
    } else if let Some(entry) = entries.iter().find(is_harmful) {
        report.flag(entry).confidence(Confidence::Medium).arg(entry.text());
    }
}

fn is_wildcard(entry: &str) -> bool {
    matches!(entry, "*" | "mcp__*" | "Bash" | "Bash(*)" | "Bash(:*)" | "Shell(*)")
}
