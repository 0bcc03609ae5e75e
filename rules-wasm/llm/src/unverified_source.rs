use assay_sdk::prelude::*;
use vocabulary::launch::Setting;
use vocabulary::powers::purpose;
use vocabulary::runners::Line;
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
    about: "A server that is fetched anew at each launch can turn hostile after you reviewed it. A git branch, a bare \
        download or a cleartext source is high; a package or image with no exact version is medium, and a release's \
        tag is low. A command that you typed for the scan is graded a step lower. A tool that installs whatever the \
        caller names is medium.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor que se descarga de nuevo en cada arranque puede volverse hostil después de que lo revises. \
            La gravedad es alta para una rama de git, una descarga directa o un origen sin cifrar; media para un \
            paquete o una imagen sin versión exacta, y baja para la etiqueta de una versión. Un comando que escribiste \
            para el análisis baja un nivel. Una herramienta que instala lo que indique quien llama tiene gravedad \
            media.",
        terms: &[],
    }],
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
        SERVER => check_source(subject.fact("/source").as_slice(), subject, report),
        _ if launch::is_package_only(subject) => {}
        _ => {
            check_source(&launch::parts(subject), subject, report);
            check_registry(subject, report);
        }
    }
}

fn check_source(parts: &[Json], subject: &Subject, report: &mut Report) {
    let line = Line::new(parts);
    let found = match line.words[..] {
        [name] if subject.kind() == SERVER => origin::of_name(name).map(|flaw| (flaw, 0)),
        _ => line.sources().iter().filter_map(|source| Some((origin::of_source(source)?, source.at))).max(),
    };
    if let Some((flaw, at)) = found {
        let severity = match (flaw, launch::is_typed(subject)) {
            (Flaw::Tagged, true) => return,
            (Flaw::Tagged, false) | (Flaw::Unpinned, true) => Severity::Low,
            (Flaw::Unpinned, false) | (Flaw::Unverified, true) => Severity::Medium,
            (Flaw::Unverified, false) => Severity::High,
        };
        report.flag(line.places[at]).severity(severity).arg(line.words[at]);
    }
}

fn check_registry(entry: &Subject, report: &mut Report) {
    const NAMES: &[&str] = &[
        "npm_config_registry",
        "pip_index_url",
        "pip_extra_index_url",
        "uv_index",
        "uv_index_url",
        "uv_default_index",
        "uv_extra_index_url",
    ];
    let is_cleartext = |variable: &&Setting| variable.is_named(NAMES) && origin::of_index(&variable.value).is_some();
    if let Some(variable) = launch::env(entry).iter().find(is_cleartext) {
        let severity = if launch::is_typed(entry) { Severity::Medium } else { Severity::High };
        report.flag(&variable.place).severity(severity).arg(&variable.value);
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
