use assay_sdk::prelude::*;
use vocabulary::inputs;
use vocabulary::powers::purpose;

pub(crate) static RULE: Rule = Rule {
    id: "catch-all-tool",
    aliases: &["SEC-029"],
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-20", "MCP02:2025", "LLM06:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Catch-all tool",
            message: "no schema says what the tool may be asked to do ({0})",
            fix: "Make each action a tool of its own, or list the actions in an `enum` and give their arguments types.",
        },
        Wording {
            language: "es",
            title: "Herramienta comodín",
            message: "ningún esquema dice qué se le puede pedir a la herramienta ({0})",
            fix: "Haz de cada acción una herramienta, o enumera las acciones en un `enum` y da tipo a sus argumentos.",
        },
    ],
    about: "A tool that takes a free action name and an untyped payload hides many operations behind one approval, \
        and no client can check its arguments. A tool with no input schema, or one that declares nothing and \
        allows anything, is low unless it also says that it does anything.",
    translations: &[Translation {
        language: "es",
        about: "Una herramienta que recibe un nombre de acción libre y datos sin tipo esconde muchas operaciones tras \
            una sola aprobación, y ningún cliente puede comprobar sus argumentos. Una herramienta sin esquema de \
            entrada, o con uno que no declara nada y lo admite todo, tiene gravedad baja, salvo que además diga que \
            hace cualquier cosa.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ACTION = words(
        "action, action name, action type, operation, operation name, operation id, op, method, method name,
        api method, rpc method, function, function name, func, cmd, command, command name, procedure, handler, verb,
        acción, operación"
    );
    PAYLOAD = words(
        "params, parameters, args, arguments, kwargs, payload, data, body, input, inputs, options, request,
        parámetros, datos"
    );
    SERIALISED = words("json, payload, arbitrary, any");
    /// An HTTP client is judged by where it may connect.
    HTTP_VERB = words("http method, http verb, post");
    ANYTHING = words(
        "any action, any operation, any method, any function, arbitrary action*, arbitrary operation*,
        arbitrary method*, arbitrary function*, any input, any payload, any arguments, any parameters, do anything,
        does anything, catch all tool, cualquier acción, cualquier operación, 任意操作"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if inputs::are_unlisted(tool) {
        if let Some(words) = purpose::mention(tool, &ANYTHING) {
            report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
        } else if lacks_schema(tool) && tool.fact("/outline").is_none() {
            report.flag(tool).severity(Severity::Low).arg("inputSchema");
        }
    } else if let Some(action) = inputs::named(tool, &ACTION, is_action) {
        // In an outline, a parameter with no type may only be one whose type is not known.
        let is_known = |payload: &Param| !payload.is_untyped() || tool.fact("/outline").is_none();
        if let Some(payload) = inputs::named(tool, &PAYLOAD, is_shapeless).filter(is_known) {
            report.flag(action).arg(&(action.name().as_str().to_owned() + ", " + payload.name().as_str()));
        }
    } else if let Some(words) = purpose::mention(tool, &ANYTHING)
        && inputs::named(tool, &PAYLOAD, is_shapeless).is_some()
    {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn is_action(param: Param<'_>) -> bool {
    param.name().is(&ACTION) && param.is_free_text() && param.parent().is_none() && param.find(&HTTP_VERB).is_none()
}

fn is_shapeless(param: Param<'_>) -> bool {
    let is_open_object = || {
        let has_typed_values = param.get("/additionalProperties/type").is_some();
        param.is(Traits::ACCEPTS_OBJECT) && !param.is(Traits::HAS_PROPERTIES) && !has_typed_values
    };
    let is_open_list =
        || param.is(Traits::ACCEPTS_ARRAY) && param.get("/items").is_none_or(|it| it.children().is_empty());
    let is_json_text = param.is_free_text() && param.find(&SERIALISED).is_some();
    let is_anything = param.is_untyped() && !param.is(Traits::HAS_PROPERTIES | Traits::ENUMERATED);
    is_anything || is_json_text || is_open_object() || is_open_list()
}

/// A bare `{"type": "object"}` is how many servers say that a tool takes nothing.
fn lacks_schema(tool: &Subject) -> bool {
    let open = tool.get("/inputSchema/additionalProperties").and_then(|open| open.as_bool());
    let places = ["/inputSchema/type", "/inputSchema/properties", "/input_schema", "/parameters", "/function"];
    open.map_or_else(
        || places.into_iter().all(|place| tool.get(place).is_none()),
        |open| open && tool.get(places[1]).is_none(),
    )
}
