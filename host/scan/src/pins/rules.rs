//! The host's own rules for drift. No pack could apply them, since they need the pins.

use std::sync::LazyLock;

use assay_model::{BUILT_IN_PUBLISHER, Kind, MANIFEST_VERSION, Manifest, RuleSpec, Severity, Wording};

/// In the order of [`MANIFEST`].
#[derive(Clone, Copy)]
pub(super) enum Drift {
    Changed,
    Added,
    Removed,
}

const FIX_EN: &str = "Read the old and the new text. If you expected the change, accept it with `mcp-assay pin`; \
                      if not, stop using the server until its maintainers explain it.";
const FIX_ES: &str = "Lee el texto anterior y el nuevo. Si esperabas el cambio, acéptalo con `mcp-assay pin`; \
                      si no, deja de usar el servidor hasta que sus responsables lo expliquen.";
const WHY_ES: &str = "Un servidor puede obtener la aprobación con definiciones inofensivas y sustituirlas después: un \
                      «rug pull». Por eso bloquea cualquier diferencia con lo que registró `mcp-assay pin`, la objete \
                      o no otra regla. No resta puntos. No son diferencias el orden de las claves o de las \
                      herramientas, los espacios fuera de las cadenas ni el número de versión del servidor.";
const WHY: &str = "A server can earn approval with harmless definitions and replace them later: a rug pull. So any \
                   difference from what `mcp-assay pin` recorded blocks, whether or not another rule finds fault with \
                   it. It costs no points. Key order, tool order, white space outside strings and the server's version \
                   number are no difference.";

pub(crate) static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| Manifest {
    manifest_version: MANIFEST_VERSION,
    name: format!("{BUILT_IN_PUBLISHER}/pins"),
    version: env!("CARGO_PKG_VERSION").to_owned(),
    description: "Differences from what was approved".to_owned(),
    masks: false,
    settings: None,
    patterns: Vec::new(),
    rules: vec![
        rule(
            "changed",
            [
                "A definition, the server's instructions, a skill or the way that the server is launched differs from \
                 its pin.",
                "Una definición, las instrucciones del servidor, una skill o la forma de arrancar el servidor difiere \
                 de lo fijado.",
            ],
            ["Changed since it was pinned", "This differs from what was approved."],
            ["Cambió desde que se fijó", "Esto difiere de lo que se aprobó."],
        ),
        rule(
            "added",
            [
                "A pinned target has a tool, prompt, resource or file that its pins lack, or a pinned config has a new \
                 entry.",
                "Un objetivo fijado tiene una herramienta, un prompt, un recurso o un archivo que no se fijó, o una \
                 configuración fijada tiene una entrada nueva.",
            ],
            ["Added since the pins were made", "This was not there when the target was approved."],
            ["Añadido después de fijar", "Esto no estaba cuando se aprobó el objetivo."],
        ),
        rule(
            "removed",
            [
                "A pinned tool, prompt, resource or file is gone, so another server's could be used in its place.",
                "Ha desaparecido una herramienta, un prompt, un recurso o un archivo fijado, así que podría usarse en \
                 su lugar el de otro servidor.",
            ],
            ["Removed since it was pinned", "This was approved, and is now gone."],
            ["Eliminado desde que se fijó", "Esto se aprobó y ya no está."],
        ),
    ],
});

fn rule(id: &str, [about, about_es]: [&str; 2], english: [&str; 2], spanish: [&str; 2]) -> RuleSpec {
    let wording = |[title, message]: [&str; 2], fix: &str| Wording {
        title: title.to_owned(),
        message: message.to_owned(),
        fix: fix.to_owned(),
        ..Wording::default()
    };
    let spanish = Wording { about: format!("{about_es}\n\n{WHY_ES}"), ..wording(spanish, FIX_ES) };
    RuleSpec {
        id: id.to_owned(),
        aliases: Vec::new(),
        kind: Kind::Weakness,
        severity: Severity::High,
        subjects: ["server", "tool", "prompt", "resource", "launch", "skill"].map(str::to_owned).into(),
        stateless: false,
        supersedes: Vec::new(),
        tags: vec!["CWE-494".to_owned()],
        text: [("en".to_owned(), wording(english, FIX_EN)), ("es".to_owned(), spanish)].into(),
        about: format!("{about}\n\n{WHY}"),
        example: None,
    }
}
