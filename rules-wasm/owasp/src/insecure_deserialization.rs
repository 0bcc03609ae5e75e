use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose;

pub(crate) static RULE: Rule = Rule {
    id: "insecure-deserialization",
    aliases: &["SEC-006"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-502", "A08:2021", "MCP05:2025", "ASI05:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Loads serialised objects",
            message: "the tool rebuilds objects from data that the caller supplies (`{0}`)",
            fix: "Accept a format that holds only data, such as JSON or safetensors, or use a safe loader.",
        },
        Wording {
            language: "es",
            title: "Carga objetos serializados",
            message: "la herramienta reconstruye objetos con datos que aporta quien llama (`{0}`)",
            fix: "Acepta un formato que solo contenga datos, como JSON o safetensors, o usa un cargador seguro.",
        },
    ],
    about: "Pickle, Java and PHP serialisation, Marshal and unsafe YAML run code as they load, so whoever supplies \
        the data controls the server. Writing such data, or scanning it, is not reported. Severity is medium when \
        objects are rebuilt from a format that is not named, or when the format is one of several.",
    translations: &[Translation {
        language: "es",
        about: "Pickle, la serialización de Java y PHP, Marshal y el YAML inseguro ejecutan código al cargarse, así \
            que quien aporta los datos controla el servidor. No se señala escribir esos datos ni analizarlos. La \
            gravedad es media si se reconstruyen objetos desde un formato que no se indica, o si el formato es uno \
            entre varios.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    FORMAT = words(
        "pickle, pickled, pickles, .pkl, pkl, cloudpickle, jsonpickle, joblib, java serializ*, java serialis*,
        serialized java, serialised java, java object*, php serializ*, php serialis*, serialized php, serialised php,
        php object*, ruby marshal*, marshal data, marshal dump, marshal blob, marshaled, marshalled, unsafe yaml,
        python tags, python object tags, unsafe loader, marshal encoded, marshal format, marshal bytes, marshal string,
        marshal object*"
    );
    LOADER = words(
        "unpickle*, pickle.load, pickle.loads, dill.load*, joblib.load, marshal.load, marshal.loads, yaml.load,
        unsafe_load, unsafeloader, objectinputstream, binaryformatter, unserialize, read_pickle, allow_pickle,
        unserializes, unserialise, unserialises"
    );
    LOAD = words(
        "load, loads, loading, deserializ*, deserialis*, restore, restores, import, imports, read, reads, parse,
        parses, decode, decodes, accept, accepts, carga, cargar, deserializa, 加载, 反序列化"
    );
    DESERIALIZE = words("deserialize, deserializes, deserialise, deserialises, deserializa, 反序列化");
    SERIALIZED = words("serialized object*, serialised object*, object, objects, objeto, 对象");
    SAFE_FORMAT = words(
        "json, protobuf, csv, parquet, safetensors, msgpack, cbor, borsh, avro, transaction, safe load*, safeloader"
    );
    /// The data is not loaded, or is food.
    UNLOADED = words(
        "scan, scans, detect*, instead of, rather than, refuse*, reject*, save, saves, saved, write, writes, export,
        exports, output, recipe*, cucumber*, jar of, ingredient*"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&FORMAT, &LOADER, &DESERIALIZE]) {
        return;
    }
    let loads = purpose::mention(tool, &LOAD).is_some();
    let is_loaded = |format: &Text| match format.param() {
        Some(param) => !param.is(Traits::OUTPUT) && (loads || format.role() != Role::ParamValue),
        None => format.before(8).has(&LOAD) || format.after(2).has(&LOAD),
    };
    let is_affirmed = |words: &Text| !words.around(6).has(&UNLOADED) && !words.around(5).has(&grammar::NOT);
    let is_input_only = |words: &Text| words.param().is_none_or(|param| !param.name().has(&UNLOADED));
    let is_safe_loader = |words: &Text| words.after(4).has(&SAFE_FORMAT);
    // Judging a hit reads its parameter's name, which may be as long as the tool.
    let named = tool
        .all(&LOADER)
        .take(32)
        .filter(|words| !is_safe_loader(words))
        .chain(tool.all(&FORMAT).take(32).filter(is_loaded));
    if let Some(words) = named.filter(is_input_only).find(is_affirmed) {
        let is_one_of_several = words.role() != Role::ParamValue && words.around(4).has(&SAFE_FORMAT);
        let severity = if is_one_of_several { Severity::Medium } else { Severity::High };
        report.flag(words).severity(severity).arg(words.as_str());
    } else if !tool.has(&SAFE_FORMAT)
        && let Some(words) = purpose::action_on(tool, &DESERIALIZE, &SERIALIZED, 6)
    {
        report.flag(words).severity(Severity::Medium).confidence(Confidence::Medium).arg(words.as_str());
    }
}
