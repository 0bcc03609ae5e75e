use assay_sdk::prelude::*;
use vocabulary::inputs;
use vocabulary::powers::{paths, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "untrusted-path-chain",
    aliases: &["SEC-040"],
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-22", "CWE-73", "LLM05:2025", "A01:2021", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Passes untrusted paths between tools",
            message: "`{0}` yields paths that a stranger chose, and `{1}` writes to or runs a path",
            fix: "Confine both tools to one folder, and refuse absolute paths, `..` and links in what is unpacked.",
        },
        Wording {
            language: "es",
            title: "Pasa rutas no fiables entre herramientas",
            message: "`{0}` produce rutas elegidas por un tercero y `{1}` escribe en una ruta o la ejecuta",
            fix: "Limita ambas herramientas a una carpeta y rechaza rutas absolutas, `..` y enlaces en lo que se \
                extrae.",
        },
    ],
    about: "The names in an archive or a download are chosen by whoever made it, and may be such as `../../.bashrc`. \
        A model passes them on unchanged, so another tool of the same server that writes to or runs a path can \
        be led outside its folder. It is reported once for a server.",
    translations: &[Translation {
        language: "es",
        about: "Los nombres de un archivo comprimido o de una descarga los elige quien lo creó, y pueden ser como \
            `../../.bashrc`. Un modelo los transmite sin cambios, así que otra herramienta del mismo servidor que \
            escriba en una ruta o la ejecute puede acabar fuera de su carpeta. Se señala una vez por servidor.",
        terms: &[],
    }],
    patterns: &[PATTERNS, paths::PATTERNS],
    check: Check::Across(|| Box::<Chains>::default()),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ARCHIVE = words("archive, archives, zip, tar, tarball, tgz, rar, 7z, archivo comprimido, 压缩包, 压缩文件");
    /// Mail and papers have archives too.
    AMBIGUOUS = words("archive, archives");
    POSTCODE = words("zip code, zip codes, postal");
    OPEN = words("extract, extracts, expand, expands, list, lists, open, opens, extrae, 列出");
    UNPACK = words(
        "unzip, unzips, untar, untars, unpack, unpacks, unarchive file, decompress, decompresses, descomprime,
        descomprimir, 解压"
    );
    FILES = words("file, files, entries, entry names, members, directory, folder, zip, tar");
    DOWNLOAD = words(
        "download, downloads, fetch attachment, save attachment, get attachment, descarga, descargar, 下载"
    );
    GIVEN = words("given, specified, chosen, indicada, 指定");
    URL = words("url, remote, internet, web");
    RETURNS = words("return, returns, returning, gives, yields, outputs, reports, devuelve, 返回, lists");
    PATH = words("path, paths, filepath, filename, filenames, file name, file names, ruta, rutas, 路径, 文件名");
    REMOTE_NAME = words(
        "content disposition, original filename, original file name, original name, suggested filename,
        server provided, remote filename"
    );
    RUN = words("run, runs, execute, executes, exec, launch, launches, ejecuta, 执行, 运行");
    PROGRAM = words("file, script, binary, executable, program, path, archivo, 脚本, 文件");
    /// Is a download when it is done to something foreign.
    RECEIVE = words("save, saves, clone, clones");
    FOREIGN = words("attachment, attachments, repository");
}

struct Source {
    tool: String,
    place: Place,
    confidence: Confidence,
}

#[derive(Default)]
struct Chain {
    source: Option<Source>,
    sink: Option<String>,
}

/// One for each server.
#[derive(Default)]
struct Chains(Vec<Chain>);

impl Across for Chains {
    fn see(&mut self, tool: &Subject, _: &mut Report) {
        let server = tool.server() as usize;
        while self.0.len() <= server {
            self.0.push(Chain::default());
        }
        let chain = &mut self.0[server];
        if chain.source.is_none()
            && let Some((words, confidence)) = yields_paths(tool)
        {
            chain.source = Some(Source { tool: tool.name().to_owned(), place: words.into(), confidence });
        } else if chain.sink.is_none() && uses_path(tool) {
            chain.sink = Some(tool.name().to_owned());
        }
    }

    fn finish(&mut self, report: &mut Report) {
        for chain in &self.0 {
            if let Chain { source: Some(source), sink: Some(sink) } = chain {
                report.flag(&source.place).confidence(source.confidence).arg(&source.tool).arg(sink);
            }
        }
    }
}

fn yields_paths<'a>(tool: &'a Subject) -> Option<(Text<'a>, Confidence)> {
    if !tool.has_any(&[&ARCHIVE, &UNPACK, &DOWNLOAD, &FOREIGN]) {
        return None;
    }
    if let Some(words) = purpose::action_on(tool, &OPEN, &ARCHIVE, 6).or_else(|| purpose::action(tool, &UNPACK)) {
        let has_files = !words.has(&AMBIGUOUS) || tool.has_any(&[&PATH, &FILES, &UNPACK]);
        return (has_files && !tool.has(&POSTCODE)).then_some((words, Confidence::High));
    }
    let words = purpose::action(tool, &DOWNLOAD).or_else(|| purpose::action_on(tool, &RECEIVE, &FOREIGN, 4))?;
    if words.sentence().has(&ARCHIVE) && words.sentence().has(&OPEN) {
        return Some((words, Confidence::High));
    }
    let returns_path = tool.description().is_some_and(|text| text.sequence(&[&RETURNS, &PATH], 5).is_some())
        || tool.outputs().any(|param| param.name().has(&PATH));
    // A path that the caller gave comes back as it went in.
    let is_named_by_caller = inputs::named(tool, &PATH, |param| param.is_free_text()).is_some()
        || words.sentence().sequence(&[&GIVEN, &PATH], 2).is_some();
    let saves_file = tool.field(Role::Name).is_some_and(|name| name.has(&FILES)) && tool.has(&URL);
    (tool.has(&REMOTE_NAME) || (returns_path || saves_file) && !is_named_by_caller)
        .then_some((words, Confidence::Medium))
}

fn uses_path(tool: &Subject) -> bool {
    let runs = || {
        purpose::action_on(tool, &RUN, &PROGRAM, 4).is_some()
            && (tool.inputs().any(|param| param.is_free_text() && (param.name().has(&PATH) || param.name().is(&FILES)))
                || purpose::mention(tool, &PATH).is_some())
    };
    runs() || paths::writes(tool).is_some_and(|power| power.is_likely())
}
