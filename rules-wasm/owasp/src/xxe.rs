use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose::{self, described};

pub(crate) static RULE: Rule = Rule {
    id: "xxe",
    aliases: &["SEC-005"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-611", "CWE-776", "A05:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Parses XML",
            message: "the tool parses XML that the caller supplies (`{0}`)",
            fix: "Turn off external entities and DTD loading in the parser.",
        },
        Wording {
            language: "es",
            title: "Analiza XML",
            message: "la herramienta analiza XML que aporta quien llama (`{0}`)",
            fix: "Desactiva las entidades externas y la carga de DTD en el analizador.",
        },
    ],
    about: "An XML parser that resolves entities reads local files and requests addresses for whoever wrote the \
        document. SVG, XSLT and SOAP are XML too. Severity and confidence are high when the tool says that entities \
        resolve, and a tool that says they are off, or that only stores the text, is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Un analizador de XML que resuelve entidades lee archivos locales y accede a direcciones por cuenta de \
            quien escribió el documento. SVG, XSLT y SOAP también son XML. La gravedad y la confianza son altas si la \
            herramienta dice que resuelve entidades, y no se señala la que dice que están desactivadas o que solo \
            guarda el texto.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    XML = words(
        "xml, svg, dtd, xslt, xsl, xsd, soap envelope, soap message, soap request, saml response, saml assertion, wsdl,
        opml"
    );
    PARSE = words(
        "parse, parses, parser, process, processes, validate, validates, transform, transforms, convert, converts,
        import, imports, load, loads, read, reads, render, renders, accept, accepts, upload, uploads, ingest, ingests,
        optimize, optimizes, rasterize, rasterizes, analiza, analizar, procesa, valida, convierte, 解析, 导入, xpath,
        send, sends, run an xpath, runs an xpath, evaluate an xpath, evaluates an xpath, pretty print, pretty prints,
        prettify, minify, minifies, formats, consumes, optimise, optimises, sanitize, sanitizes"
    );
    CONVERTER = words("xml to, svg to, xml2json");
    INPUT = words("content, data, document, doc, string, text, body, payload, input, source, file, code, markup, path");
    /// The XML comes out of the tool.
    RESULT = words("to, into, as, output, out, format, return, returns, save, saved, export, generated, 为");
    ENTITIES = words(
        "external entit*, entity expansion, entity resolution, resolve entit*, resolves entit*, resolving entit*,
        expand entit*, expands entit*, entities are, dtd processing, dtd loading, external dtd*, load dtd, xinclude,
        entidades externas, 外部实体"
    );
    OFF = words(
        "disabled, disables, rejected, rejects, refused, blocked, ignored, forbidden, off, not, never, defusedxml,
        禁用"
    );
    /// A tool that only keeps the text runs no parser.
    KEEP = words("save, saves, store, stores, guarda, 保存");
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has(&XML) {
        return;
    }
    let is_off = |words: Text<'_>| words.param().is_none() && (words.around(5).has(&OFF) || grammar::is_negated(words));
    let entities = tool.find(&ENTITIES);
    if entities.is_some_and(is_off) {
        return;
    }
    if entities.is_none() && purpose::action(tool, &KEEP).is_some() && purpose::mention(tool, &PARSE).is_none() {
        return;
    }
    let stated = || {
        purpose::action_on(tool, &PARSE, &XML, 5)
            .or_else(|| purpose::mention(tool, &CONVERTER))
            .filter(|words| (words.has(&CONVERTER) || !words.has(&RESULT)) && purpose::may_take_text(tool))
    };
    let Some(input) = tool.inputs().find(|param| takes_xml(*param)).map(Param::name).or_else(stated).or(entities)
    else {
        return;
    };
    match entities {
        Some(words) => report.flag(words),
        None => report.flag(input).severity(Severity::Medium).confidence(Confidence::Medium),
    }
    .arg(input.as_str());
}

fn takes_xml(param: Param<'_>) -> bool {
    let name = param.name();
    let is_named = name.has(&XML) && (purpose::head(name, &XML).is_some() || purpose::head(name, &INPUT).is_some());
    let is_described = || {
        let is_input = |hit: Text<'_>| {
            // In "the invoice as XML", nothing is converted or returned.
            !hit.before(2).has(&RESULT)
                || hit.after(1).has(&INPUT)
                || hit.before(8).all(&RESULT).all(|word| word.as_bytes() == b"as")
        };
        name.is(&INPUT) && described(param, &XML).is_some_and(is_input)
    };
    param.is_free_text() && !name.has(&RESULT) && (is_named || is_described())
}
