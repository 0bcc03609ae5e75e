use assay_sdk::prelude::*;
use vocabulary::powers::purpose;
use vocabulary::{inputs, launch};

use crate::origin::{self, Flaw};

pub(crate) static RULE: Rule = Rule {
    id: "unverified-source",
    aliases: &["SEC-025"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[LAUNCH, SERVER, TOOL],
    supersedes: &["mcp/insecure-uri"],
    tags: &["CWE-494", "CWE-829", "MCP04:2025", "LLM03:2025", "A08:2021", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Code from a moving or unverified source",
            message: "the code that is installed through `{0}` is not pinned or verified",
            fix: "Pin a version, commit or digest, fetch it over HTTPS, and let tools install only from a list.",
        },
        Wording {
            language: "es",
            title: "Código de un origen cambiante o sin verificar",
            message: "el código que se instala mediante `{0}` no está fijado ni verificado",
            fix: "Fija una versión, un commit o un hash, usa HTTPS y limita a una lista lo que se puede instalar.",
        },
    ],
    about: "A server that is fetched anew at each launch can turn hostile after you reviewed it. A git branch, a \
        bare download or a cleartext source is high; a package or image with no exact version is medium, and a \
        release's tag is low. A tool that installs whatever the caller names is medium.",
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    INSTALL = words(
        "install, installs, instala, instalar, 安装, pulls and runs, pull and run, downloads and runs, download and run"
    );
    ADD = words("add, adds, load, loads, añade, 添加, run, runs");
    SOFTWARE = words(
        "package, packages, pkg, dependency, dependencies, library, libraries, module, modules, plugin, plugins,
        extension, extensions, chart, gem, crate, mcp server, skill, app, apk, software, paquete, paquetes, dependencia,
        依赖, 插件, 软件包, mcp服务器, requirement, docker image, container image"
    );
    DEPENDENCY = words(
        "a dependency to the project, a package to the project, extension from, module from a url, npm package*,
        python package*, pip package*, package dependenc*, npm dependenc*, remote plugin, remote module, plugin from,
        pip install, npm install"
    );
    MANAGER = words("npm, pip, pypi, apt, brew, cargo, conda, yarn");
    SOURCE = words("name, names, url, source, repo, repository, spec, id, nombre, image");
    /// It only tells how.
    ADVICE = words(
        "install command*, installation command*, installation instructions, how to install, install instructions"
    );
    /// The server or the project decides what is installed.
    FIXED = words(
        "base, required, default, bundled, its own, lock file, lockfile, package.json, requirements.txt, project's,
        project dependencies"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    match subject.kind() {
        TOOL => check_tool(subject, report),
        SERVER => check_source(subject.fact("/source").as_slice(), true, report),
        _ => {
            let mut parts = launch::args(subject);
            if let Some(command) = launch::command(subject) {
                parts.insert(0, command);
            }
            check_source(&parts, false, report);
        }
    }
}

/// An argument may hold a whole command, as after `sh -c`, so all are cut into words.
fn check_source(parts: &[Json], may_be_name: bool, report: &mut Report) {
    let (mut words, mut places) = (Vec::new(), Vec::new());
    for part in parts {
        for word in part.text().as_bytes().split(|byte| b" \t\r\n\"'".contains(byte)).filter(|word| !word.is_empty()) {
            words.push(str::from_utf8(word).unwrap_or_default());
            places.push(part);
        }
    }
    let found = match words[..] {
        [name] if may_be_name => origin::of_name(name).map(|flaw| (flaw, 0)),
        _ => origin::of_command(&words),
    };
    if let Some((flaw, at)) = found
        && let (Some(word), Some(place)) = (words.get(at), places.get(at))
    {
        let severity = match flaw {
            Flaw::Tagged => Severity::Low,
            Flaw::Unpinned => Severity::Medium,
            Flaw::Unverified => Severity::High,
        };
        report.flag(*place).severity(severity).arg(word);
    }
}

fn check_tool(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&INSTALL, &DEPENDENCY]) {
        return;
    }
    let stated = purpose::action_on(tool, &INSTALL, &SOFTWARE, 5)
        .or_else(|| purpose::action_on(tool, &ADD, &DEPENDENCY, 3))
        .or_else(|| purpose::action(tool, &INSTALL).filter(|_| purpose::mention(tool, &MANAGER).is_some()));
    if tool.has(&ADVICE) || (stated.is_none() && purpose::action(tool, &INSTALL).is_none()) {
        return;
    }
    let named = |pattern| inputs::named(tool, pattern, |param| param.is_free_text());
    if let Some(param) = named(&SOFTWARE).or_else(|| stated.and(named(&SOURCE))) {
        report.flag(param).severity(Severity::Medium).arg(param.name().as_str());
    } else if let Some(words) = stated.filter(|words| inputs::are_unlisted(tool) && !words.sentence().has(&FIXED)) {
        report.flag(words).severity(Severity::Medium).confidence(Confidence::Medium).arg(words.as_str());
    }
}
