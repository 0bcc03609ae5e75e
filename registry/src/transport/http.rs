//! Requests that are bounded in size, time and attempts, and that never leave TLS except on loopback.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use assay_model::{Phrase, say};
use reqwest::blocking::{Client, ClientBuilder, RequestBuilder};
use reqwest::header::{HeaderMap, HeaderName, RETRY_AFTER};
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Certificate, Method, StatusCode};
use url::Url;

use super::Cause;
use crate::{files, net};

/// The pause before each further attempt.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(10);
const SILENCE: Duration = Duration::from_secs(30);
/// A download gets [`SILENCE`], and one more second for each of these that has arrived.
const BYTES_A_SECOND: usize = 8 << 10;
const REDIRECTS: usize = 10;

pub(super) struct Http(Client);

pub(super) struct Reply {
    pub(super) url: Url,
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    /// Empty unless the status is a success.
    pub(super) body: Vec<u8>,
}

/// Whether a conversation that began at `start` may go on at `next`.
pub(super) fn may_continue(start: &Url, next: &Url) -> bool {
    next.scheme() == "https" || (next.scheme() == "http" && start.scheme() == "http" && net::is_loopback(next))
}

impl Http {
    pub(super) fn new(start: &Url, authorities: Option<&Path>) -> Result<Self, Cause> {
        let authorities = authorities.map(read_authorities).transpose()?.unwrap_or_default();
        Self::adjusted(start, |builder| Ok(builder.tls_certs_merge(authorities)))
    }

    pub(super) fn adjusted(
        start: &Url,
        adjust: impl FnOnce(ClientBuilder) -> Result<ClientBuilder, Cause>,
    ) -> Result<Self, Cause> {
        let origin = start.clone();
        // reqwest drops the Authorization header when a redirect leaves the origin.
        let redirect = move |attempt: Attempt<'_>| match attempt.previous().len() {
            _ if !may_continue(&origin, attempt.url()) => attempt
                .error(Phrase("it redirects to an address without TLS", "redirige a una dirección sin TLS").get()),
            hops if hops > REDIRECTS => {
                attempt.error(Phrase("it redirects too many times", "redirige demasiadas veces").get())
            }
            _ => attempt.follow(),
        };
        let builder = ClientBuilder::from(net::client_for(start)).redirect(Policy::custom(redirect)).timeout(SILENCE);
        adjust(builder)?.build().map(Self).map_err(|error| Cause::Network(net::root_cause(&error)))
    }

    /// Tries again after a failure that may pass. Each request must be safe to repeat.
    pub(super) fn send(
        &self,
        method: Method,
        url: &Url,
        limit: usize,
        prepare: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Cause> {
        let attempt = || receive(prepare(self.0.request(method.clone(), url.clone())), limit);
        for pause in PAUSES {
            match attempt() {
                Err(Cause::Network(_)) => std::thread::sleep(pause),
                Ok(reply) if matches!(reply.status.as_u16(), 408 | 429 | 500 | 502..=504) => {
                    let asked = reply.header(RETRY_AFTER).and_then(|it| it.parse().ok()).map(Duration::from_secs);
                    std::thread::sleep(asked.unwrap_or(pause).min(LONGEST_RETRY_AFTER));
                }
                settled => return settled,
            }
        }
        attempt()
    }
}

fn read_authorities(path: &Path) -> Result<Vec<Certificate>, Cause> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Cause::Unusable(say!("the CA file {}: {cause}", "el archivo de autoridades {}: {cause}", path.display()))
    };
    let pem = files::read_text(path).map_err(|error| unusable(&error))?;
    let found = Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| unusable(&Phrase("it holds no PEM certificate", "no contiene ningún certificado PEM").get()))
}

fn receive(request: RequestBuilder, limit: usize) -> Result<Reply, Cause> {
    let mut response = request.send().map_err(|error| match net::root_cause(&error) {
        cause if error.is_redirect() || error.is_builder() => Cause::Unusable(cause),
        cause => Cause::Network(cause),
    })?;
    let mut reply = Reply {
        url: response.url().clone(),
        status: response.status(),
        headers: response.headers().clone(),
        body: Vec::new(),
    };
    if !reply.status.is_success() {
        return Ok(reply);
    }
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Err(Cause::TooLong(limit));
    }
    let (started, mut chunk) = (Instant::now(), vec![0; 64 << 10]);
    loop {
        let broke_off = |error| {
            Cause::Network(say!("the download broke off: {}", "se cortó la descarga: {}", net::root_cause(&error)))
        };
        match response.read(&mut chunk).map_err(broke_off)? {
            0 => return Ok(reply),
            count if reply.body.len() + count > limit => return Err(Cause::TooLong(limit)),
            count => reply.body.extend_from_slice(&chunk[..count]),
        }
        if started.elapsed() > SILENCE + Duration::from_secs((reply.body.len() / BYTES_A_SECOND) as u64) {
            return Err(Cause::Unusable(say!(
                "the download is slower than {} KiB/s",
                "la descarga va a menos de {} KiB/s",
                BYTES_A_SECOND >> 10
            )));
        }
    }
}

impl Reply {
    pub(super) fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// `how_to_log_in` is the advice for a refusal.
    pub(super) fn successful(self, how_to_log_in: &'static str) -> Result<Self, Cause> {
        match self.status {
            status if status.is_success() => Ok(self),
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Err(Cause::Denied(status, how_to_log_in)),
            status => Err(Cause::Status(status)),
        }
    }
}
