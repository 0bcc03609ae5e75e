use assay_sdk::prelude::*;

use crate::traffic;

pub(crate) static RULE: Rule = Rule {
    id: "invalid-result",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[SERVER],
    tags: &["check:traffic", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Result with missing or wrong labels",
            message: "in the result of `{0}`, `{1}` is missing, invalid or inconsistent",
            fix: "Give each result `resultType: \"complete\"`, a `ttlMs` of zero or more, and the same `cacheScope` \
                on every page.",
        },
        Wording {
            language: "es",
            title: "Resultado con etiquetas ausentes o erróneas",
            message: "en el resultado de `{0}`, `{1}` falta, no es válido o es incoherente",
            fix: "Da a cada resultado `resultType: \"complete\"`, un `ttlMs` de cero o más y el mismo `cacheScope` en \
                todas las páginas.",
        },
    ],
    about: "From revision 2026-07-28, discovery and list results state their type, how long they may be cached, and \
        whether the cache may be shared. Strict clients refuse a result without these. Pages of one list with \
        different scopes can put one user's private entries in a shared cache.",
    translations: &[Translation {
        language: "es",
        about: "Desde la revisión 2026-07-28, los resultados de descubrimiento y de listado indican su tipo, cuánto \
            tiempo pueden guardarse en caché y si esta puede compartirse. Los clientes estrictos rechazan un resultado \
            sin esos datos. Las páginas de una lista con ámbitos distintos pueden dejar las entradas privadas de un \
            usuario en una caché compartida.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

type Test<'a> = &'a dyn Fn(&Json) -> bool;

fn check(server: &Subject, report: &mut Report) {
    let mut results = traffic::list(server, "/results");
    results.retain(traffic::is_modern);
    let text = |result: &Json, pointer| result.get(pointer).map(|value| value.text().to_owned()).unwrap_or_default();
    let is_lifetime = |ttl: Json| ttl.kind() == JsonType::Number && !ttl.text().starts_with('-');
    let has_one_scope = |result: &Json| {
        let (method, scope) = (text(result, "/method"), text(result, "/cache_scope"));
        let first_page = results.iter().find(|other| text(other, "/method") == method);
        matches!(scope.as_str(), "public" | "private")
            && first_page.is_some_and(|first| text(first, "/cache_scope") == scope)
    };
    let labels: [(&str, Test); 3] = [
        ("resultType", &|result| text(result, "/result_type") == "complete"),
        ("ttlMs", &|result| result.get("/ttl_ms").is_some_and(is_lifetime)),
        ("cacheScope", &has_one_scope),
    ];
    for (label, is_right) in labels {
        if let Some(result) = results.iter().find(|result| !is_right(result)) {
            report.flag(result).arg(&text(result, "/method")).arg(label);
        }
    }
}
