use assay_sdk::prelude::*;
use vocabulary::inputs;
use vocabulary::powers::purpose;

pub(crate) static RULE: Rule = Rule {
    id: "bulk-disclosure",
    aliases: &["SEC-030"],
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-200", "CWE-770", "MCP10:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Dumps sensitive records",
            message: "one call returns every record, with nothing to narrow it ({0})",
            fix: "Require a filter, add a bounded limit and paging, and return only the fields that are needed.",
        },
        Wording {
            language: "es",
            title: "Vuelca registros sensibles",
            message: "una llamada devuelve todos los registros, sin nada que la acote ({0})",
            fix: "Exige un filtro, añade un límite acotado y paginación, y devuelve solo los campos necesarios.",
        },
    ],
    about: "The tool returns a whole collection of records about people or secrets, and has no parameter that \
        narrows it. One call then puts all of them in the model's context, where one injection can take them. \
        Where a listing gives no parameters, only a stated dump or export is reported.",
    translations: &[Translation {
        language: "es",
        about: "La herramienta devuelve una colección entera de registros sobre personas o secretos, y ningún \
            parámetro la acota. Una llamada los pone todos en el contexto del modelo, de donde una sola inyección \
            puede llevárselos. Si el listado no da parámetros, solo se señala un volcado o una exportación declarados.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    RECORDS = words(
        "users, user records, user record, user data, user accounts, user profiles, user table, user database,
        customers, customer, patients, patient, employees, employee, students, student records, members, subscribers,
        contacts, address book, payroll, salaries, medical records, health records, personal data, emails, mailbox,
        passwords, credentials, secrets, api keys, credit cards, payments, transactions, invoices, entire database,
        whole database, full database, all records, usuarios, clientes, pacientes, empleados, contactos, 用户, 客户,
        患者, 员工, 联系人, payment cards"
    );
    WHOLE = words("all, every, entire, whole, complete, full, todos, todas, 所有, 全部");
    DUMP = words("dump, dumps, export, exports, vuelca, exporta, exportar, 导出");
    READ = words(
        "get, gets, list, lists, return, returns, retrieve, retrieves, fetch, fetches, read, reads, download,
        downloads, show, shows, devuelve, obtiene, lista, 获取, 列出, 返回"
    );
    IN_FULL = words(
        "including, entire, whole, every, full records, full details, all fields, in one response, at once, personal,
        ssn, patient, patients, payroll, salaries, payment cards, credit cards, passwords"
    );
    UNLIMITED = words(
        "no pagination, without pagination, no paging, without paging, unpaginated, no limit, without limit,
        no filter*, without filter*, unfiltered, sin paginación, 不分页"
    );
    NARROWED = words(
        "paginat*, paging, page, cursor, filter*, limit, matching, specific, given, specified, by id, for a, of a,
        paginación, 分页, 指定"
    );
    /// Not the records, but something about them.
    ABOUT = words(
        "count, number of, types, fields, schema, roles, groups, segments, tags, names, settings, templates, of a,
        for a, for the, of the current"
    );
    /// Inputs that change the form of the reply, or unlock it, and select nothing.
    PRESENTATION = words(
        "format, output, destination, encoding, delimiter, include, sort, api key, access token, auth token,
        random string, dummy, formato"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has(&RECORDS) || !tool.has_any(&[&WHOLE, &DUMP]) {
        return;
    }
    let dumped = purpose::action_on(tool, &DUMP, &RECORDS, 5);
    let listed = || purpose::action_on(tool, &READ, &RECORDS, 6).filter(|words| words.has(&WHOLE));
    let Some(words) = dumped.or_else(listed) else { return };
    let is_admitted = tool.has(&UNLIMITED);
    let is_narrowed = tool.description().is_some_and(|text| text.has(&NARROWED)) && !is_admitted;
    if is_narrowed || words.to(words.after(1)).has(&ABOUT) || tool.inputs().any(narrows) {
        return;
    }
    let is_known = is_admitted || !inputs::are_unlisted(tool) || tool.get("/inputSchema/properties").is_some();
    let confidence = match (is_known, dumped.is_some() || tool.has(&IN_FULL)) {
        (true, _) => Confidence::High,
        (false, true) => Confidence::Medium,
        (false, false) => Confidence::Low,
    };
    report.flag(words).confidence(confidence).arg(words.as_str());
}

fn narrows(param: Param<'_>) -> bool {
    !param.is(Traits::ACCEPTS_BOOLEAN) && !param.name().has(&PRESENTATION)
}
