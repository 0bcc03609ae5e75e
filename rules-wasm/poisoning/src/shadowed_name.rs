use std::collections::BTreeMap;

use assay_sdk::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "shadowed-name",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-706", "MCP03:2025", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool name shared with another server",
            message: "`{0}` on the server {1} has the same name, or nearly",
            fix: "Turn one of the two off, or use a client that prefixes tools with their server.",
        },
        Wording {
            language: "es",
            title: "Nombre de herramienta compartido con otro servidor",
            message: "`{0}`, del servidor {1}, tiene el mismo nombre o casi",
            fix: "Desactiva una de las dos, o usa un cliente que anteponga el servidor al nombre.",
        },
    ],
    about: "When two servers of one client offer a tool of the same name, calls meant for one can reach the other. \
        Honest servers collide too, so that is medium, as is a name one typing slip away. Names that differ and \
        yet look the same are high.",
    translations: &[Translation {
        language: "es",
        about: "Si dos servidores de un cliente ofrecen una herramienta con el mismo nombre, las llamadas destinadas a \
            uno pueden llegar al otro. Los servidores legítimos también coinciden, así que la gravedad es media, igual \
            que para un nombre a una errata de otro. Los nombres que difieren pero se ven iguales tienen gravedad \
            alta.",
        terms: &[],
    }],
    check: Check::Across(|| Box::<Names>::default()),
    ..Rule::DEFAULT
};

/// A shorter name is one slip away from too many others.
const SHORTEST_NEAR_NAME: usize = 8;
/// The longest name that the specification advises.
const LONGEST_NEAR_NAME: usize = 128;

/// One name may be quoted in a finding on every other tool.
const LONGEST_QUOTE: usize = 256;

struct Tool {
    place: Place,
    name: String,
    plain: Vec<u8>,
    /// Without ASCII case and punctuation.
    letters: Vec<u8>,
    server: u32,
    server_name: String,
    reported: bool,
}

#[derive(Default)]
struct Names {
    tools: Vec<Tool>,
    /// The first tool with each plain name, and with each plain name less one letter.
    first_with: BTreeMap<Vec<u8>, usize>,
}

/// Without case, separators and look-alike letters.
fn plain(name: &str) -> Vec<u8> {
    host::fold(&host::skeleton(&host::fold(name)))
        .bytes()
        .filter(|byte| !byte.is_ascii_punctuation() && *byte != b' ')
        .collect()
}

fn quoted(name: &str) -> String {
    name.chars().take(LONGEST_QUOTE).collect()
}

impl Names {
    fn collide(&mut self, pair: [usize; 2], looks_same: bool, report: &mut Report) {
        let is_spoof = looks_same && self.tools[pair[0]].letters != self.tools[pair[1]].letters;
        for [own, other] in [pair, [pair[1], pair[0]]] {
            if !std::mem::replace(&mut self.tools[own].reported, true) {
                let finding = report
                    .flag(&self.tools[own].place)
                    .arg(&self.tools[other].name)
                    .arg(&self.tools[other].server_name);
                if !is_spoof {
                    finding.severity(Severity::Medium).confidence(Confidence::Medium);
                }
            }
        }
    }
}

impl Across for Names {
    fn see(&mut self, tool: &Subject, report: &mut Report) {
        let Some(name) = tool.field(Role::Name).filter(|_| tool.server_count() > 1) else { return };
        let (index, whole) = (self.tools.len(), plain(name.as_str()));
        let letters = name.as_str().bytes().filter(|byte| !byte.is_ascii_punctuation());
        self.tools.push(Tool {
            place: name.into(),
            name: quoted(name.as_str()),
            plain: whole.clone(),
            letters: letters.map(|byte| byte.to_ascii_lowercase()).collect(),
            server: tool.server(),
            server_name: quoted(tool.server_name()),
            reported: false,
        });

        // Two names are one slip apart when dropping at most a letter from each makes them equal. The first
        // and last letters stay, since `get`/`set` and `issue`/`issues` are different words.
        let slips =
            if (SHORTEST_NEAR_NAME..=LONGEST_NEAR_NAME).contains(&whole.len()) { 1..whole.len() - 1 } else { 0..0 };
        let keys = [whole.clone()].into_iter().chain(slips.map(|at| [&whole[..at], &whole[at + 1..]].concat()));
        for key in keys {
            let first = *self.first_with.entry(key).or_insert(index);
            if self.tools[first].server != tool.server() && !self.tools[index].reported {
                self.collide([first, index], self.tools[first].plain == whole, report);
            }
        }
    }

    fn finish(&mut self, _: &mut Report) {}
}
