//! Reaching one server, step by step, up to the first step that fails.

use std::fmt::Display;
use std::time::{Duration, Instant};

use assay_client::{Client, Endpoint, Era, Error, Session, Transport};
use assay_model::{Counts, Phrase, say};
use assay_registry::net;
use assay_report::checklist::{Item, Status};
use assay_scan::Admitted;
use futures_util::future::select_ok;
use rmcp::model::ProtocolVersion;
use tokio::net::{TcpStream, lookup_host};
use url::Url;

use crate::block_on;

/// It blocks, and cannot be called from async code. The items are masked.
pub fn diagnose(server: &mut Admitted<'_>) -> Vec<Item> {
    let mut steps = Steps { items: Vec::new(), since: Instant::now(), timeout: server.timeout() };
    match block_on(steps.connect(server.endpoint(), &mut server.collected().secrets)) {
        Ok(Some(())) => steps.list(server),
        Ok(None) => {}
        Err(error) => steps.add(Status::Fail.item("session", error)),
    }
    let details = server.mask(&steps.items.iter().map(|item| item.detail.as_str()).collect::<Vec<_>>());
    steps.items.into_iter().zip(details).map(|(item, detail)| Item { detail, ..item }).collect()
}

struct Steps {
    items: Vec<Item>,
    /// When the last step ended.
    since: Instant,
    timeout: Duration,
}

impl Steps {
    fn add(&mut self, item: Item) {
        let elapsed = std::mem::replace(&mut self.since, Instant::now()).elapsed();
        self.items.push(Item {
            id: format!("server/{}", item.id),
            elapsed_ms: elapsed.as_millis().try_into().ok(),
            ..item
        });
    }

    /// Records a failure.
    fn attempt<T>(&mut self, step: &str, outcome: Result<T, impl Display>, advice: &str) -> Option<T> {
        outcome.map_err(|error| self.add(Status::Fail.item(step, error).advise(advice))).ok()
    }

    async fn connect(&mut self, endpoint: Endpoint, secrets: &mut Vec<String>) -> Option<()> {
        let is_command = match &endpoint {
            Endpoint::Command { program, env, .. } => self.find(program, env).map(|()| true)?,
            Endpoint::Url { url, .. } => self.reach(url).await.map(|()| false)?,
        };
        let (step, advice) = match is_command {
            true => (
                "launch",
                Phrase(
                    "check that the file is executable, and that its interpreter is installed",
                    "comprueba que el archivo sea ejecutable y que su intérprete esté instalado",
                )
                .get(),
            ),
            false => ("session", Phrase("check the URL and each --header", "comprueba la URL y cada --header").get()),
        };
        let mut client = self.attempt(step, Client::new(endpoint, self.timeout), advice)?;
        if is_command {
            self.add(Status::Ok.item("launch", Phrase("the process started", "el proceso se inició").get()));
        }
        let opened = client.open().await;
        let advice = opened.as_ref().err().map_or("", |error| advice_on(error, is_command));
        let session = self.attempt("session", opened, advice);
        session.iter().for_each(|session| self.describe(&client, session));
        secrets.extend_from_slice(&client.connection.observed().session_ids);
        client.connection.close().await;
        session.map(drop)
    }

    fn find(&mut self, program: &str, env: &[(String, String)]) -> Option<()> {
        let given = env.iter().rev().find(|(name, _)| name == "PATH").map(|(_, folders)| folders.into());
        let here = std::env::current_dir().unwrap_or_default();
        let found = which::which_in(program, given.or_else(|| std::env::var_os("PATH")), here);
        let found = found.map_err(|_| {
            say!("`{program}` was not found, or is not executable", "`{program}` no se encontró o no es ejecutable")
        });
        let path = self.attempt(
            "command",
            found,
            Phrase("install it, or give its full path", "instálalo o indica su ruta completa").get(),
        )?;
        self.add(Status::Ok.item("command", path.display()));
        Some(())
    }

    async fn reach(&mut self, url: &str) -> Option<()> {
        let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = self.attempt(
            "name",
            parsed.ok_or(Phrase("this is no HTTP URL", "esto no es una URL HTTP").get()),
            Phrase("write it as https://HOST/PATH", "escríbela como https://HOST/RUTA").get(),
        )?;
        let is_proxy =
            |name: &str| ["all", url.scheme()].iter().any(|it| name.eq_ignore_ascii_case(&format!("{it}_proxy")));
        let has_proxy = std::env::vars_os().any(|(name, value)| is_proxy(&name.to_string_lossy()) && !value.is_empty());
        if has_proxy && !net::is_loopback(&url) {
            self.add(
                Status::Info.item(
                    "name",
                    Phrase(
                        "a proxy is set, so the name and the port are not tried directly",
                        "hay un proxy configurado, así que el nombre y el puerto no se prueban directamente",
                    )
                    .get(),
                ),
            );
        } else {
            self.dial(&url).await?;
        }
        if url.scheme() == "https" {
            let advice = Phrase(
                "check that the port speaks TLS; for a private authority, name its file in SSL_CERT_FILE",
                "comprueba que el puerto use TLS; si la autoridad es privada, indica su archivo en SSL_CERT_FILE",
            )
            .get();
            let shaken = self.bounded(handshake(&url)).await;
            self.attempt("tls", shaken, advice)?;
            self.add(
                Status::Ok.item(
                    "tls",
                    Phrase(
                        "the certificate is trusted, and is for this name",
                        "el certificado es de confianza y corresponde a este nombre",
                    )
                    .get(),
                ),
            );
        }
        Some(())
    }

    async fn dial(&mut self, url: &Url) -> Option<()> {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let found = self.bounded(lookup_host(format!("{host}:{port}"))).await.map(Vec::from_iter);
        let found = found.and_then(|all| {
            if all.is_empty() { Err(say!("it has no address", "no tiene ninguna dirección")) } else { Ok(all) }
        });
        let addresses = self.attempt(
            "name",
            found,
            Phrase(
                "check the host's spelling, your DNS and any VPN",
                "comprueba cómo se escribe el host, tu DNS y la VPN, si la hay",
            )
            .get(),
        )?;
        // Some resolvers rotate their answers, which is no change.
        let mut shown: Vec<_> = addresses.iter().map(|address| address.ip().to_string()).collect();
        shown.sort_unstable();
        self.add(Status::Ok.item("name", say!("{host} is {}", "{host} es {}", shown.join(", "))));

        let connected = self.bounded(select_ok(addresses.iter().map(|it| Box::pin(TcpStream::connect(it))))).await;
        self.attempt(
            "tcp",
            connected,
            Phrase(
                "check that the server runs, that the port is right, and any firewall",
                "comprueba que el servidor esté en marcha, que el puerto sea el correcto y el cortafuegos, si lo hay",
            )
            .get(),
        )?;
        self.add(Status::Ok.item("tcp", say!("port {port} is open", "el puerto {port} está abierto")));
        Some(())
    }

    async fn bounded<T>(&self, work: impl Future<Output = Result<T, impl Display>>) -> Result<T, String> {
        match tokio::time::timeout(self.timeout, work).await {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err(say!("no answer within {} s", "sin respuesta en {} s", self.timeout.as_secs_f64())),
        }
    }

    fn describe(&mut self, client: &Client, session: &Session) {
        let opened = |transport| {
            say!("`{}` was answered over {transport}", "`{}` obtuvo respuesta por {transport}", session.method())
        };
        self.add(match client.connection.transport() {
            Transport::Stdio => Status::Ok.item("session", opened("stdio")),
            Transport::Http => Status::Ok.item("session", opened("Streamable HTTP")),
            Transport::Sse => Status::Warn.item("session", opened("HTTP+SSE")).advise(
                Phrase(
                    "move to Streamable HTTP, since this transport is deprecated",
                    "pasa a Streamable HTTP, porque este transporte está obsoleto",
                )
                .get(),
            ),
        });
        let is_named = session.era == Era::Modern || session.greeting.result().get("protocolVersion").is_some();
        let is_known = ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.as_str() == session.revision);
        let advice = Phrase(
            "answer with a published revision, since clients disconnect from one that they do not know",
            "responde con una revisión publicada, porque los clientes se desconectan ante una que no conocen",
        )
        .get();
        self.add(match (is_named, is_known) {
            (true, true) => Status::Ok.item("revision", &session.revision),
            (true, false) => Status::Warn
                .item("revision", say!("`{}` is unknown", "`{}` es desconocida", session.revision))
                .advise(advice),
            (false, _) => Status::Warn
                .item("revision", Phrase("the server named none", "el servidor no indicó ninguna").get())
                .advise(advice),
        });
        if !client.connection.observed().stdout_noise.is_empty() {
            let noise = Status::Warn.item(
                "stdout",
                Phrase(
                    "the server prints lines that are no messages",
                    "el servidor imprime líneas que no son mensajes",
                )
                .get(),
            );
            self.add(
                noise.advise(
                    Phrase(
                        "log to stderr, since some clients fail on such lines",
                        "escribe el registro en stderr, porque algunos clientes fallan con esas líneas",
                    )
                    .get(),
                ),
            );
        }
    }

    fn list(&mut self, server: &mut Admitted<'_>) {
        self.since = Instant::now();
        server.list();
        let collected = server.collected();
        let Counts { tools, prompts, resources, resource_templates } = collected.counts;
        self.add(match collected.errors.is_empty() {
            true => Status::Ok.item(
                "listing",
                say!(
                    "tools: {tools}, prompts: {prompts}, resources: {resources}, templates: {resource_templates}",
                    "herramientas: {tools}, prompts: {prompts}, recursos: {resources}, plantillas: {resource_templates}"
                ),
            ),
            false => Status::Fail.item("listing", collected.errors.join("; ")).advise(
                Phrase(
                    "look at the server's own log; until this is mended, a scan is incomplete",
                    "consulta el registro del propio servidor; hasta que esto se corrija, los análisis quedarán \
                     incompletos",
                )
                .get(),
            ),
        });
    }
}

/// Any response proves the handshake, so no credential and no path is sent.
async fn handshake(url: &Url) -> Result<(), String> {
    let cause = |error: reqwest::Error| net::root_cause(&error.without_url());
    let client = net::client_for(url).redirect(reqwest::redirect::Policy::none()).build().map_err(cause)?;
    match client.head(url.origin().ascii_serialization()).send().await {
        Err(error) if error.is_connect() => Err(cause(error)),
        _ => Ok(()),
    }
}

fn advice_on(error: &Error, is_command: bool) -> &'static str {
    match error {
        Error::Status { denial: Some(_), .. } => Phrase(
            "run `mcp-assay login URL`, or give a valid token with --header",
            "ejecuta `mcp-assay login URL` o indica un token válido con --header",
        )
        .get(),
        Error::Ended { .. } if is_command => Phrase(
            "run the command by hand; it may need --env NAME or --allow-path DIR",
            "ejecuta el comando a mano; puede que necesite --env NOMBRE o --allow-path CARPETA",
        )
        .get(),
        Error::Timeout { .. } if is_command => Phrase(
            "check that the command speaks MCP on stdio, rather than HTTP",
            "comprueba que el comando hable MCP por stdio, y no por HTTP",
        )
        .get(),
        _ if is_command => Phrase(
            "run the command by hand, and check that it prints only MCP messages",
            "ejecuta el comando a mano y comprueba que solo imprima mensajes MCP",
        )
        .get(),
        _ => Phrase(
            "check that the URL is the MCP endpoint, and look at the server's own log",
            "comprueba que la URL sea el punto de acceso MCP, y consulta el registro del propio servidor",
        )
        .get(),
    }
}
