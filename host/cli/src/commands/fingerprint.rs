//! `mcp-assay fingerprint`.

use anyhow::bail;
use assay_model::{Phrase, say};
use assay_probe::fingerprint::{self, Fingerprint, Language, Place, Sdk};
use assay_probe::{Caller, block_on};
use assay_scan::Scanner;

use super::{Exit, Format};
use crate::added_packs::PackOptions;
use crate::language::LanguageOption;
use crate::server::ServerOptions;
use crate::{console, progress, signals};

/// Tell a server's language, SDK and protocol revision, with the evidence. None of its tools is called
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The report's format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let mut settings = arguments.language.settings(arguments.packs.validate()?);
    let server = arguments.server.validate(&mut settings)?;
    let scanner = Scanner::new(settings);
    let admitted = server.require(&scanner, false)?;
    let (endpoint, timeout) = (admitted.endpoint(), admitted.timeout());
    let asking = async {
        let mut caller = Caller::open(endpoint.clone(), timeout).await.map_err(|error| error.to_string())?;
        let fingerprint = fingerprint::identify(&mut caller, &endpoint).await;
        caller.close().await;
        Ok::<_, String>(fingerprint)
    };
    let outcome =
        progress::spin(true, Phrase("Waiting for the server", "Esperando al servidor").get(), |_| block_on(asking))?;
    signals::yield_to_signal();
    match (outcome, arguments.format) {
        (Err(cause), _) => bail!("{}", admitted.mask(&[&cause]).concat()),
        (Ok(found), Format::Text) => console::say(&text(&found))?,
        (Ok(found), Format::Json) => console::print_data(|out| assay_report::json::write_value(&found, out))?,
    }
    Ok(Exit::Passed)
}

fn text(found: &Fingerprint) -> String {
    let answers = [
        (Phrase("language", "lenguaje").get(), found.language.map(Language::as_str)),
        ("sdk", found.sdk.map(Sdk::as_str)),
        (Phrase("revision", "revisión").get(), found.revision.as_deref()),
    ];
    let mut lines: Vec<_> = answers
        .map(|(about, it)| format!("{about:10}{}", it.unwrap_or(Phrase("unknown", "se desconoce").get())))
        .into();
    lines.extend((!found.evidence.is_empty()).then(|| say!("\nEvidence", "\nIndicios")));
    let width = found.evidence.iter().map(|it| place(it.place).get().chars().count() + 2).fold(16, usize::max);
    lines.extend(found.evidence.iter().map(|evidence| {
        let verb =
            if evidence.conclusive { Phrase("shows", "demuestra").get() } else { Phrase("suggests", "sugiere").get() };
        format!("  {:width$}{verb} {}: {}", place(evidence.place), evidence.indicates, evidence.text)
    }));
    lines.join("\n")
}

fn place(place: Place) -> Phrase {
    match place {
        Place::Command => Phrase("command", "comando"),
        Place::Greeting => Phrase("greeting", "saludo"),
        Place::ServerInfo => Phrase("server info", "datos del servidor"),
        Place::Capabilities => Phrase("capabilities", "capacidades"),
        Place::Schema => Phrase("schema", "esquema"),
        Place::Header => Phrase("header", "cabecera"),
        Place::UnknownMethod => Phrase("unknown method", "método desconocido"),
        Place::BadParams => Phrase("bad params", "parámetros erróneos"),
        Place::UnknownTool => Phrase("unknown tool", "herramienta desconocida"),
    }
}
