//! The installation, and the machine around it.

use std::path::{Path, PathBuf};

use assay_client::{Connection, Endpoint, Sandbox, SandboxMode};
use assay_engine::CacheFolder;
use assay_model::{PackSummary, Phrase, say};
use assay_registry::Policy;
use assay_report::checklist::{Item, Status};
use assay_scan::{Scanner, Settings};
use jiff::Timestamp;

use super::history::{Build, History, HistoryError, Standing};
use super::runtimes;
use crate::block_on;

const FIX: &str = "`mcp-assay doctor --fix-integrity`";

pub struct Installation {
    /// The running program.
    pub binary: PathBuf,
    pub version: &'static str,
    /// Whether to accept its digests as they are, and drop damaged cache entries.
    pub repairs: bool,
}

impl Installation {
    /// `fault` is why `settings` lack the machine's packs and policy. It blocks, and cannot be called from async code.
    pub fn examine(&self, settings: Settings, fault: Option<String>) -> (Vec<Item>, Scanner) {
        let mut items =
            block_on(async { [runtimes::all().await, vec![sandbox(&settings.collect.sandbox).await]].concat() })
                .unwrap_or_else(|error| {
                    vec![Status::Fail.item(
                        "runtime",
                        say!("no program can be run: {error}", "no se puede ejecutar ningún programa: {error}"),
                    )]
                });
        // This comes before any pack runs, which would replace a damaged entry in silence.
        items.push(self.cache(settings.cache_folder.as_deref()));
        items.push(match fault {
            Some(fault) => Status::Fail.item("settings", fault),
            None => policy(settings.packs.policy.as_deref()),
        });
        let scanner = Scanner::new(settings);
        match scanner.verified_packs() {
            Ok((packs, warnings)) => {
                items.extend(packs.iter().map(pack));
                items.extend((!warnings.is_empty()).then(|| Status::Warn.item("warnings", warnings.join("; "))));
                items.extend([self.integrity(&packs), environment(&scanner)]);
            }
            Err(error) => items.extend([Status::Fail.item("packs", error), self.integrity(&[])]),
        }
        (items, scanner)
    }

    fn cache(&self, folder: Option<&Path>) -> Item {
        let Some(folder) = folder else {
            return Status::Warn
                .item("cache", Phrase("there is no folder for it", "no hay ninguna carpeta para ella").get())
                .advise(Phrase("set MCP_ASSAY_HOME", "define MCP_ASSAY_HOME").get());
        };
        let place = folder.display();
        let audit = match CacheFolder::new(folder.to_owned()).audit() {
            Ok(audit) => audit,
            Err(error) => {
                let detail = say!(
                    "{place} cannot be used ({error}), so every scan compiles the packs",
                    "no se puede usar {place} ({error}), así que cada análisis compila los paquetes"
                );
                return Status::Warn.item("cache", detail).advise(
                    Phrase(
                        "make it yours alone, with `chmod 700`, or delete it",
                        "haz que sea solo tuya con `chmod 700`, o elimínala",
                    )
                    .get(),
                );
            }
        };
        let (sound, damaged) = (audit.sound, audit.damaged.len());
        let detail = say!(
            "{sound} sound and {damaged} damaged entries in {place}",
            "entradas de {place}: {sound} en buen estado y {damaged} con daños"
        );
        match self.repairs.then(|| audit.damaged.iter().try_for_each(std::fs::remove_file)) {
            _ if damaged == 0 => Status::Ok.item("cache", detail),
            Some(Ok(())) => Status::Ok
                .item("cache", say!("{detail}; the damaged ones were dropped", "{detail}; se descartaron las dañadas")),
            Some(Err(error)) => Status::Fail.item(
                "cache",
                say!("{detail}; one could not be dropped: {error}", "{detail}; no se pudo descartar una: {error}"),
            ),
            None => Status::Warn.item("cache", detail).advise(say!(
                "{FIX} drops the damaged ones, which never run",
                "{FIX} descarta las dañadas, que nunca se ejecutan"
            )),
        }
    }

    fn integrity(&self, packs: &[PackSummary]) -> Item {
        let build = match Build::of(&self.binary, self.version, packs) {
            Ok(build) => build,
            Err(error) => return Status::Fail.item("integrity", format!("{}: {error}", self.binary.display())),
        };
        let (digest, version) = (build.digest, self.version);
        let recorded = History::of_this_user().and_then(|history| history.record(build, self.repairs));
        let (status, detail) = match &recorded {
            Ok(Standing::First) => (
                Status::Ok,
                say!(
                    "this build of {version} is now recorded as {digest}",
                    "esta compilación de {version} queda registrada como {digest}"
                ),
            ),
            Ok(Standing::Same) => (
                Status::Ok,
                say!(
                    "this build of {version} is as recorded, {digest}",
                    "esta compilación de {version} coincide con la registrada, {digest}"
                ),
            ),
            Ok(Standing::Changed(what)) if self.repairs => {
                (Status::Ok, say!("accepted: {}", "aceptado: {}", what.join("; ")))
            }
            Ok(Standing::Changed(what)) => (Status::Fail, what.join("; ")),
            Err(error @ HistoryError::Unwritable { .. }) if !self.repairs => (Status::Warn, error.to_string()),
            Err(error @ HistoryError::NoHome) => (Status::Warn, error.to_string()),
            Err(error) => (Status::Fail, error.to_string()),
        };
        let advice = say!(
            "if you rebuilt or replaced it yourself, run {FIX}; if not, install it again",
            "si lo recompilaste o lo sustituiste tú, ejecuta {FIX}; si no, vuelve a instalarlo"
        );
        Item {
            advice: (recorded.is_ok() && status == Status::Fail).then_some(advice),
            ..status.item("integrity", detail)
        }
    }
}

async fn sandbox(sandbox: &Sandbox) -> Item {
    const ADVICE: Phrase = Phrase(
        "start only servers that you trust, or scan inside a container",
        "inicia solo servidores de confianza, o analiza dentro de un contenedor",
    );
    if sandbox.mode == SandboxMode::Off {
        return Status::Info.item(
            "sandbox",
            Phrase("it is switched off with --no-sandbox", "está desactivado con --no-sandbox").get(),
        );
    }
    if let Some(obstacle) = sandbox.obstacle("npx", &["server".to_owned()]) {
        return Status::Warn.item("sandbox", obstacle).advise(ADVICE.get());
    }
    // A container's own filter may forbid what the kernel offers, and only a launch shows that.
    let (program, arguments) = ("/bin/sh".to_owned(), vec!["-c".to_owned(), ":".to_owned()]);
    let sandbox = Sandbox { caches: None, ..sandbox.clone() };
    match Connection::new(Endpoint::Command { program, arguments, env: Vec::new(), cwd: None, sandbox }) {
        Ok(mut connection) => {
            connection.close().await;
            Status::Ok.item(
                "sandbox",
                Phrase(
                    "a program was started under Landlock and seccomp",
                    "se inició un programa con Landlock y seccomp",
                )
                .get(),
            )
        }
        Err(error) => Status::Fail.item("sandbox", error).advise(ADVICE.get()),
    }
}

fn policy(policy: Option<&Policy>) -> Item {
    let Some(policy) = policy else {
        return Status::Info.item(
            "policy",
            Phrase("this machine is enrolled in none", "este equipo no está inscrito en ninguna").get(),
        );
    };
    match policy.check_fresh(Timestamp::now()) {
        Ok(()) => Status::Ok.item(
            "policy",
            say!(
                "`{}` is verified, and expires at {}",
                "`{}` está verificada y caduca el {}",
                policy.name,
                policy.expires
            ),
        ),
        Err(error) => Status::Fail.item("policy", error),
    }
}

fn pack(PackSummary { name, version, signed, .. }: &PackSummary) -> Item {
    let id = format!("pack/{name}");
    match signed {
        true => Status::Ok.item(id, say!("{version}, signature verified", "{version}, firma verificada")),
        false => Status::Warn
            .item(id, say!("{version}, unsigned", "{version}, sin firmar"))
            .advise(Phrase("sign it with `mcp-assay pack sign`", "fírmalo con `mcp-assay pack sign`").get()),
    }
}

fn environment(scanner: &Scanner) -> Item {
    let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let mut variables: Vec<_> = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect();
    variables.sort_unstable();
    match scanner.secret_variables(&variables) {
        None => Status::Fail.item(
            "environment",
            Phrase(
                "it was not checked, since the pack that finds secrets failed",
                "no se revisó, porque falló el paquete que detecta secretos",
            )
            .get(),
        ),
        Some(names) if names.is_empty() => Status::Ok.item(
            "environment",
            Phrase("no variable seems to hold a secret", "ninguna variable parece contener un secreto").get(),
        ),
        Some(names) => Status::Warn
            .item(
                "environment",
                say!(
                    "these variables seem to hold secrets: {}",
                    "estas variables parecen contener secretos: {}",
                    names.join(", ")
                ),
            )
            .advise(
                Phrase(
                    "a scan passes on only those that you name, but another client may hand them to every server",
                    "un análisis solo transmite las que tú indicas, pero otro cliente puede dárselas a todos los \
                     servidores",
                )
                .get(),
            ),
    }
}
