//! `mcp-assay fingerprint`.

use anyhow::bail;
use assay_probe::fingerprint::{self, Fingerprint, Language, Sdk};
use assay_probe::{Caller, block_on};
use assay_scan::{Scanner, Settings};

use super::{Exit, Format};
use crate::added_packs::PackOptions;
use crate::server::ServerOptions;
use crate::{console, progress, signals};

/// Tell a server's language, SDK and protocol revision, with the evidence. None of its tools is called
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The report's format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let mut settings = Settings { packs: arguments.packs.validate()?, ..Settings::default() };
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
    let outcome = progress::spin(true, "Waiting for the server", |_| block_on(asking))?;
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
        ("language", found.language.map(Language::as_str)),
        ("sdk", found.sdk.map(Sdk::as_str)),
        ("revision", found.revision.as_deref()),
    ];
    let mut lines: Vec<_> = answers.map(|(about, it)| format!("{about:10}{}", it.unwrap_or("unknown"))).into();
    lines.extend((!found.evidence.is_empty()).then(|| "\nEvidence".to_owned()));
    lines.extend(found.evidence.iter().map(|evidence| {
        let verb = if evidence.conclusive { "shows" } else { "suggests" };
        format!("  {:16}{verb} {}: {}", evidence.place.as_str().replace('_', " "), evidence.indicates, evidence.text)
    }));
    lines.join("\n")
}
