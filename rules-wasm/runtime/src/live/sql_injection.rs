use assay_sdk::prelude::*;

use super::arguments::{self, Found, Purpose};

pub(crate) static RULE: Rule = Rule {
    id: "sql-injection",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-89", "MCP05:2025", "A03:2021", "sanitize"],
    wording: &[
        Wording {
            language: "en",
            title: "SQL injection in an argument",
            message: "`{0}` is not for SQL, yet its value breaks out into a query",
            fix: "Send only the value that the parameter asks for. If the server is yours, bind values as query \
                parameters.",
        },
        Wording {
            language: "es",
            title: "Inyección SQL en un argumento",
            message: "`{0}` no es para SQL, pero su valor se escapa hacia una consulta",
            fix: "Envía solo el valor que pide el parámetro. Si el servidor es tuyo, pasa los valores como \
                parámetros de la consulta.",
        },
    ],
    about: "In the proxy, finds a value that closes a quotation or a number and goes on as SQL: a condition that \
        is always true, a `UNION`, a second statement or a comment. Parameters for queries, code and free text \
        are not judged. In a search it is medium, unless the tool names a database.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta un valor que cierra unas comillas o un número y continúa como SQL: una condición \
            siempre verdadera, un `UNION`, una segunda sentencia o un comentario. No se juzgan los parámetros \
            destinados a consultas, código o texto libre. En una búsqueda la gravedad es media, salvo que la \
            herramienta mencione una base de datos.",
        terms: &[],
    }],
    check: Check::Each(|exchange, report| arguments::report(exchange, report, find)),
    ..Rule::DEFAULT
};

pub(super) fn find<'a>(exchange: &'a Subject, found: Found<'_, 'a>) {
    arguments::each(exchange, &injected, &mut |tail, argument| match argument.purpose {
        Purpose::Search
            if !arguments::tool_says(exchange, "sql sqlite mysql postgres postgresql database db table") =>
        {
            found(tail, argument, Severity::Medium);
        }
        Purpose::Command | Purpose::Code | Purpose::Query | Purpose::Text => {}
        _ => found(tail, argument, Severity::High),
    });
}

/// A filter such as `a = 'x' or b = 1` opens its first quotation, where an injection closes it.
fn injected(value: Text<'_>) -> Option<Text<'_>> {
    const REACH: usize = 256;
    let text = value.as_str();
    let head = &text.as_bytes()[..text.len().min(REACH)];
    let digits = head.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'-').count();
    let quote = head.iter().position(|byte| b"'\"".contains(byte));
    let quote = quote.filter(|at| head[..*at].iter().filter(|byte| byte.is_ascii_whitespace()).count() < 4);
    let rest = |at: usize| &text[at..text.floor_char_boundary(at + REACH)];
    let after_number = (digits > 0 && goes_on_as_sql(rest(digits), false)).then_some(digits);
    let start = after_number.or(quote.filter(|at| goes_on_as_sql(rest(at + 1), true)))?;
    Some(value.slice(start, text.len()))
}

fn goes_on_as_sql(rest: &str, is_quoted: bool) -> bool {
    const STATEMENTS: &str = "drop table|drop database|delete from|insert into|truncate table|alter table|create table|\
        attach database|exec |execute |shutdown|waitfor delay|select |declare @|grant all|pragma |copy ";
    let rest = rest.trim_start_matches([')', ' ', '\t', '\n']);
    if !rest.starts_with(|it| "oOaAuU;|-#/".contains(it)) {
        return false;
    }
    let rest = rest.to_ascii_lowercase().replace("/**/", " ").split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    let is_cut_off = |text: &str| ["--", "-- -", "/*", "#"].iter().any(|comment| text.ends_with(comment));
    if let Some(statement) = rest.strip_prefix(';').map(str::trim_start) {
        let is_update = statement.starts_with("update ") && statement.contains(" set ");
        let is_statement = is_update || STATEMENTS.split('|').any(|start| statement.starts_with(start));
        return is_statement
            && (is_quoted
                || is_cut_off(statement)
                || statement.contains([';', '=', '('])
                || statement.starts_with("drop")
                || statement.starts_with("delete"));
    }
    let condition = ["or ", "or(", "or'", "and ", "and(", "||"].iter().find_map(|joint| rest.strip_prefix(joint));
    if let Some(condition) = condition.map(|it| it.trim_start_matches([' ', '('])) {
        let calls = ["sleep(", "pg_sleep(", "benchmark(", "select ", "extractvalue(", "updatexml("];
        let compares = condition.split_once(['=', '>', '<']).or_else(|| condition.split_once(" like "));
        let is_literal = |left: &str| left.trim().parse::<u32>().is_ok() || left.starts_with(['\'', '"']);
        return calls.iter().any(|call| condition.starts_with(call))
            || compares.is_some_and(|(left, _)| is_literal(left) && !left.trim().contains(' '))
            || is_quoted && is_cut_off(condition);
    }
    let selected = ["union select", "union all select"].iter().find_map(|start| rest.strip_prefix(start));
    selected.is_some_and(|columns| columns.starts_with([' ', '(', '*']))
        || rest.starts_with("order by ") && is_cut_off(&rest)
        || is_quoted && matches!(rest.as_str(), "--" | "-- -" | "/*" | "#")
}
