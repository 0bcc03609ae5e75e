use assay_sdk::prelude::*;

use crate::seen::Seen;

pub(crate) static RULE: Rule = Rule {
    id: "duplicate-name",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL, PROMPT],
    tags: &["check:definitions", "quality", "CWE-694"],
    wording: &[
        Wording {
            language: "en",
            title: "Duplicate name",
            message: "the server lists `{0}` more than once",
            fix: "Give each tool and each prompt a name of its own.",
        },
        Wording {
            language: "es",
            title: "Nombre duplicado",
            message: "el servidor publica `{0}` más de una vez",
            fix: "Da un nombre propio a cada herramienta y a cada prompt.",
        },
    ],
    about: "A call names its tool, so with two of one name the definition that was reviewed may not be the one that \
        runs. Some model APIs refuse the request outright. Names are compared within one server, and letter case \
        counts. A definition that changed between listings is not a duplicate.",
    translations: &[Translation {
        language: "es",
        about: "Una llamada designa su herramienta por el nombre, así que, con dos del mismo nombre, la definición \
            revisada puede no ser la que se ejecuta. Algunas API de modelos rechazan la petición sin más. Los nombres \
            se comparan dentro de un servidor, distinguiendo mayúsculas. Una definición que cambió entre dos listados \
            no es un duplicado.",
        terms: &[],
    }],
    check: Check::Across(|| Box::<Names>::default()),
    ..Rule::DEFAULT
};

#[derive(Default)]
struct Names {
    listed: Seen,
    reported: Seen,
}

impl Across for Names {
    fn see(&mut self, subject: &Subject, report: &mut Report) {
        let group = subject.server() as usize * 2 + usize::from(subject.kind() == PROMPT);
        let name = subject.name();
        let is_version = subject.fact("/change").is_some();
        if !is_version && self.listed.repeats(group, name.as_bytes()) && !self.reported.repeats(group, name.as_bytes())
        {
            report.flag(subject.field(Role::Name).map_or_else(|| subject.into(), Place::from)).arg(name);
        }
    }

    fn finish(&mut self, _: &mut Report) {}
}
