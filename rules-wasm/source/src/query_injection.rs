use assay_sdk::prelude::*;

use crate::flow::{Danger, Finding, Verdict, purpose, reaching};

pub(crate) static RULE: Rule = Rule {
    id: "query-injection",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[CODE],
    tags: &["CWE-89", "CWE-943", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool input is built into a query",
            message: "`{1}` of the tool `{0}` becomes the text of a query, through `{3}` in `{2}`",
            fix: "Pass values as parameters, and take table and column names from a fixed list.",
        },
        Wording {
            language: "es",
            title: "La entrada de una herramienta se incrusta en una consulta",
            message: "`{1}` de la herramienta `{0}` se convierte en el texto de una consulta, mediante `{3}` en \
                `{2}`",
            fix: "Pasa los valores como parámetros y toma los nombres de tablas y columnas de una lista fija.",
        },
    ],
    about: "Input in a query's text can end its string or clause and add another. A parameterised query is quiet, \
        and so is input whose quotation marks are escaped. A tool that is meant to run the caller's query is \
        reported by `source/declared-power` instead. Beside such a tool, \
        an injection gives the caller little more, and is of medium severity.",
    translations: &[Translation {
        language: "es",
        about: "Una entrada en el texto de una consulta puede cerrar su cadena o su cláusula y añadir otra. No se \
            señala una consulta parametrizada, ni una entrada con las comillas escapadas. Una herramienta destinada a \
            ejecutar la consulta de quien llama se señala en cambio con `source/declared-power`. Junto a una \
            herramienta así, una inyección aporta poco más, y tiene gravedad media.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Across(|| Box::<Queries>::default()),
    ..Rule::DEFAULT
};

/// Each with its server.
#[derive(Default)]
struct Queries {
    injected: Vec<(u32, Finding)>,
    declared: Vec<u32>,
}

impl Across for Queries {
    fn see(&mut self, call: &Subject, _: &mut Report) {
        match reaching(call, &[Danger::Query]) {
            Some(reach) if reach.verdict != Verdict::Declared => {
                self.injected.push((call.server(), reach.finding(call)))
            }
            Some(_) if !self.declared.contains(&call.server()) => self.declared.push(call.server()),
            _ => {}
        }
    }

    fn finish(&mut self, report: &mut Report) {
        for (server, finding) in &self.injected {
            let flag = finding.flag(report);
            if self.declared.contains(server) {
                flag.severity(Severity::Medium);
            }
        }
    }
}
