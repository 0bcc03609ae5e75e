//! The options for pins and baselines, and the files that they write after a scan.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use assay_model::{FailedGate, Manifest, Phrase, Report, say};
use assay_scan::{Baseline, Pinned, Pins, Settings};

use crate::commands::Exit;
use crate::console;
use crate::outputs::Outputs;
use crate::report_file::ReportFile;

const HISTORY: &str = "Pins and baselines";

#[derive(Default, clap::Args)]
pub(crate) struct HistoryOptions {
    /// The file of approved definitions. Any change from it blocks [default: mcp-assay.pins.json, if it is there]
    #[arg(long, value_name = "FILE", help_heading = HISTORY)]
    pins: Option<PathBuf>,
    /// Do not use mcp-assay.pins.json
    #[arg(long, conflicts_with = "pins", help_heading = HISTORY)]
    no_pins: bool,
    #[command(flatten)]
    baseline: BaselineOptions,
}

#[derive(Default, clap::Args)]
pub(crate) struct BaselineOptions {
    /// Save this scan's findings and scores, unless it is incomplete
    #[arg(long, value_name = "FILE", help_heading = HISTORY)]
    save_baseline: Option<PathBuf>,
    /// Say which findings are new, fixed or unchanged since this baseline
    #[arg(long, value_name = "FILE", help_heading = HISTORY)]
    compare_baseline: Option<PathBuf>,
    /// Also block on a new finding that would warn, and on a score that fell too far
    #[arg(long, requires = "compare_baseline", help_heading = HISTORY)]
    fail_on_degradation: bool,
    /// How many points a score may fall under --fail-on-degradation [default: 5]
    #[arg(long, value_name = "N", requires = "compare_baseline", help_heading = HISTORY)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=100))]
    allowed_score_drop: Option<u8>,
}

/// What is to be written once the scan is over.
pub(crate) struct History {
    pins: Option<Arc<Pins>>,
    baseline: Option<PathBuf>,
    /// Whether the baseline would take the place of the one that it is compared with.
    replaces_compared: bool,
}

impl HistoryOptions {
    pub(crate) fn without_pins(baseline: BaselineOptions) -> Self {
        Self { pins: None, no_pins: true, baseline }
    }

    /// Reads the files into `settings`, and checks before the scan what can be checked.
    pub(crate) fn open(self, is_pinning: bool, settings: &mut Settings, outputs: &Outputs) -> anyhow::Result<History> {
        ensure!(
            !(is_pinning && self.no_pins),
            say!(
                "`pin` writes pins, so it cannot take --no-pins",
                "`pin` fija definiciones, así que no admite --no-pins"
            )
        );
        ensure!(
            !is_pinning || settings.shard.is_none(),
            say!(
                "`pin` writes one file, so it cannot take --shard",
                "`pin` escribe un solo archivo, así que no admite --shard"
            )
        );
        let pins = match self.pins.as_deref() {
            path if is_pinning => Some(Pins::for_update(path.unwrap_or(Path::new(Pins::DEFAULT_FILE)))?),
            Some(path) => Some(Pins::open(path)?),
            None if self.no_pins => None,
            None => Pins::find()?,
        };
        settings.pins = pins.map(Arc::new);
        let options = self.baseline;
        if let Some(path) = &options.compare_baseline {
            let mut baseline = Baseline::open(path)?;
            let allowed = options.allowed_score_drop.unwrap_or(Baseline::DEFAULT_SCORE_DROP);
            baseline.allowed_score_drop = options.fail_on_degradation.then_some(allowed);
            settings.baseline = Some(baseline);
        }
        let mut replaces_compared = false;
        if let Some(path) = &options.save_baseline {
            Baseline::check_destination(path)?;
            let file = ReportFile::new(path.clone())?;
            replaces_compared = options.compare_baseline.as_ref().is_some_and(|compared| file.would_replace(compared));
        }
        let baselines = options.save_baseline.iter().chain(&options.compare_baseline).map(PathBuf::as_path);
        baselines.chain(settings.pins.as_deref().map(Pins::path)).try_for_each(|path| outputs.spare(path))?;
        Ok(History {
            pins: settings.pins.clone().filter(|_| is_pinning),
            baseline: options.save_baseline,
            replaces_compared,
        })
    }
}

impl History {
    /// Stores what was asked for, and then delivers the report.
    pub(crate) fn conclude(&self, report: &mut Report, manifests: &[&Manifest], outputs: &Outputs) -> Exit {
        let said = self.save(report, manifests);
        outputs.deliver(report, manifests);
        console::notice(&assay_report::terminal::lines(&said.join("\n")));
        Exit::of(report)
    }

    /// Returns what to tell the user. A file that cannot be written fails the report.
    fn save(&self, report: &mut Report, manifests: &[&Manifest]) -> Vec<String> {
        let mut said = Vec::new();
        if let Some(pins) = &self.pins {
            match pins.save(report) {
                Ok(Some(pinned)) => said.push(describe(&pinned, pins.path(), report)),
                Ok(None) if report.complete => said.push(say!(
                    "Nothing was pinned, because the scan blocks.",
                    "No se fijó nada, porque el análisis bloquea."
                )),
                Ok(None) => said.push(say!(
                    "Nothing was pinned, because the scan is incomplete.",
                    "No se fijó nada, porque el análisis está incompleto."
                )),
                Err(error) => report.fail(error.to_string()),
            }
        }
        let is_worse =
            |gate: &FailedGate| matches!(gate, FailedGate::NewFindings { .. } | FailedGate::ScoreDrop { .. });
        match &self.baseline {
            // Otherwise running the same job again would pass.
            Some(_)
                if self.replaces_compared && report.targets.iter().flat_map(|it| &it.failed_gates).any(is_worse) =>
            {
                said.push(say!(
                    "The baseline was kept, because this scan is worse.",
                    "Se conservó la línea base, porque este análisis es peor."
                ));
            }
            Some(path) => match Baseline::save(path, report, manifests) {
                Ok(true) => said.push(say!("Saved the baseline in {}.", "Línea base guardada en {}.", path.display())),
                Ok(false) => said.push(say!(
                    "No baseline was saved, because the scan is incomplete.",
                    "No se guardó la línea base, porque el análisis está incompleto."
                )),
                Err(error) => report.fail(error.to_string()),
            },
            None => {}
        }
        said
    }
}

fn describe(Pinned { targets, launch_only }: &Pinned, path: &Path, report: &Report) -> String {
    let counted = |count: usize, one: Phrase, many: Phrase| format!("{count} {}", if count == 1 { one } else { many });
    let changes = report.targets.iter().flat_map(|it| &it.findings).filter(|it| it.change.is_some()).count();
    let mut said = say!(
        "Pinned {} in {}",
        "Se completó la fijación de {} en {}",
        counted(*targets, Phrase("target", "objetivo"), Phrase("targets", "objetivos")),
        path.display()
    );
    if changes > 0 {
        said += &say!(
            ", and accepted {}",
            ", con la aceptación de {}",
            counted(changes, Phrase("change", "cambio"), Phrase("changes", "cambios"))
        );
    }
    if *launch_only > 0 {
        said += &say!(
            ". The tools of {} were not read; --live pins those too",
            ". No se leyeron las herramientas de {}; --live también las fija",
            counted(*launch_only, Phrase("server", "servidor"), Phrase("servers", "servidores"))
        );
    }
    said + "."
}
