//! The HTTP client of a login. It follows no redirect, and goes only where the server may send it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assay_model::{Phrase, say};
use assay_registry::net;
use axum::http::Response;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use reqwest::{Method, Request};
use rmcp::transport::auth::{AuthError, OAuthAddressPolicy, OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest};
use url::{Url, form_urlencoded};

use super::LoginError;
use super::error::one_line;

/// Discovery with every fallback takes about fifteen.
const REQUESTS: usize = 40;
const BODY_BYTES: usize = 128 << 10;

pub(super) struct Guard {
    server: Url,
    /// An authorization server that the user named. Like the server, it may be on a private network.
    named_issuer: Option<Url>,
    timeout: Duration,
    /// For token requests. Without discovery, rmcp would add a `/` to a resource that has no path.
    resource: Option<String>,
    requests: AtomicUsize,
    /// rmcp reports some of these as only "Request failed".
    failure: Mutex<Option<LoginError>>,
}

impl Guard {
    pub(super) fn new(
        server: &Url,
        named_issuer: Option<&str>,
        resource: Option<&str>,
        timeout: Duration,
    ) -> Arc<Self> {
        Arc::new(Self {
            server: server.clone(),
            named_issuer: named_issuer.and_then(|issuer| issuer.parse().ok()),
            timeout,
            resource: resource.map(str::to_owned),
            requests: AtomicUsize::new(0),
            failure: Mutex::new(None),
        })
    }

    pub(super) fn check(&self, address: &str) -> Result<Url, LoginError> {
        let refused = |reason| LoginError::Refused { address: one_line(address), reason };
        let url = Url::parse(address).map_err(|_| refused(Phrase("it is not a URL", "no es una URL").get()))?;
        if !is_confidential(&url) {
            Err(refused(Phrase("it is not HTTPS", "no es HTTPS").get()))
        } else if has_user(&url) {
            Err(refused(
                Phrase("it holds a user name or password", "contiene un nombre de usuario o una contraseña").get(),
            ))
        } else if net::is_loopback(&url) && !net::is_loopback(&self.server) {
            Err(refused(
                Phrase("it is on this machine, and the server is not", "está en este equipo, y el servidor no").get(),
            ))
        } else if !self.is_named(&url) && !OAuthAddressPolicy::new(&self.server).allows_url(&url) {
            Err(refused(Phrase("it is not a public address", "no es una dirección pública").get()))
        } else {
            Ok(url)
        }
    }

    /// The address goes to the desktop's opener, which may be a shell script.
    pub(super) fn check_for_browser(&self, address: &str) -> Result<(), LoginError> {
        self.check(address)?;
        if address.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~:/?&=%+,@[]".contains(&byte)) {
            return Ok(());
        }
        Err(LoginError::Refused {
            address: one_line(address),
            reason: Phrase(
                "it has characters that a shell would act on",
                "tiene caracteres que un shell interpretaría",
            )
            .get(),
        })
    }

    fn is_named(&self, url: &Url) -> bool {
        std::iter::once(&self.server).chain(&self.named_issuer).any(|named| named.origin() == url.origin())
    }

    pub(super) async fn send(&self, request: Request) -> Result<Response<Vec<u8>>, LoginError> {
        let url = self.check(request.url().as_str())?;
        let failed = |cause: String| LoginError::Request { address: one_line(url.as_str()), cause };
        let broken = |error: reqwest::Error| failed(one_line(&net::root_cause(&error.without_url())));
        if self.requests.fetch_add(1, Ordering::Relaxed) >= REQUESTS {
            return Err(failed(say!(
                "the login is past its limit of {REQUESTS} requests",
                "el inicio de sesión supera su límite de {REQUESTS} peticiones"
            )));
        }
        let mut client = net::client_for(&url).redirect(Policy::none()).timeout(self.timeout);
        if !self.is_named(&url) {
            let host = url.host_str().unwrap_or_default().to_owned();
            client = client.dns_resolver(Arc::new(Resolver { host, policy: OAuthAddressPolicy::new(&self.server) }));
        }
        let mut response = client.build().map_err(broken)?.execute(request).await.map_err(broken)?;

        let mut copy = Response::new(Vec::new());
        *copy.status_mut() = response.status();
        *copy.headers_mut() = response.headers().clone();
        // The MCP endpoint is asked only for its challenge, and may answer with a stream that never ends.
        let is_stream = copy.headers().get(CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"text/event-"));
        if url == self.server || is_stream {
            return Ok(copy);
        }
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            copy.body_mut().extend_from_slice(&chunk);
            if copy.body().len() > BODY_BYTES {
                return Err(failed(say!(
                    "the answer is past the size limit of {} KiB",
                    "la respuesta supera el límite de {} KiB",
                    BODY_BYTES >> 10
                )));
            }
        }
        Ok(copy)
    }

    async fn send_for_rmcp(&self, request: Request) -> Result<Response<Vec<u8>>, LoginError> {
        let (is_post, address) = (request.method() == Method::POST, one_line(request.url().as_str()));
        let response = self.send(request).await?;
        if is_post && response.status().is_redirection() {
            return Err(LoginError::Request {
                address,
                cause: say!(
                    "it redirects, and credentials do not follow",
                    "redirige, y las credenciales no siguen redirecciones"
                ),
            });
        }
        Ok(response)
    }

    /// An authorization server may repeat in its errors the `secrets` that it was sent.
    pub(super) fn explain(&self, error: &AuthError, secrets: &[&str]) -> LoginError {
        self.failure.lock().ok().and_then(|mut failure| failure.take()).unwrap_or_else(|| {
            let mut text = error.to_string();
            if let AuthError::DiscoveryRequestFailed { source, .. } = error {
                text = format!("{text}: {source}");
            }
            let secrets = secrets.iter().filter(|secret| !secret.is_empty());
            LoginError::Protocol(one_line(&secrets.fold(text, |text, secret| text.replace(secret, "[masked]"))))
        })
    }
}

impl OAuthHttpClient for Guard {
    fn execute(&self, OAuthHttpRequest { mut request, .. }: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        if let Some(resource) = &self.resource {
            let others = form_urlencoded::parse(request.body()).filter(|(name, _)| name != "resource");
            let mut form = form_urlencoded::Serializer::new(String::new());
            let body = form.extend_pairs(others).append_pair("resource", resource).finish();
            *request.body_mut() = body.into_bytes();
        }
        Box::pin(async move {
            self.send_for_rmcp(request.try_into()?).await.map_err(|error| {
                let message = error.to_string();
                if let Ok(mut failure) = self.failure.lock() {
                    *failure = Some(error);
                }
                message.into()
            })
        })
    }
}

pub(super) fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && net::is_loopback(url))
}

pub(super) fn has_user(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// Checks the addresses that are then connected to, so that a name cannot change its answer in between.
struct Resolver {
    /// Any other name is the user's proxy.
    host: String,
    policy: OAuthAddressPolicy,
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (is_proxy, policy) = (name.as_str() != self.host, self.policy);
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?;
            let allowed: Vec<_> = found.filter(|found| is_proxy || policy.allows_resolved_ip(found.ip())).collect();
            if allowed.is_empty() {
                return Err(Phrase(
                    "it has no public address; if it is your authorization server, give --issuer",
                    "no tiene ninguna dirección pública; si es tu servidor de autorización, indica --issuer",
                )
                .get()
                .into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing here makes a request.
    fn refusal(server: &str, address: &str) -> Option<&'static str> {
        let guard = Guard::new(&server.parse().expect("a URL"), None, None, Duration::ZERO);
        match guard.check_for_browser(address) {
            Err(LoginError::Refused { reason, .. }) => Some(reason),
            other => other.map(|()| None).expect("only refusals"),
        }
    }

    #[test]
    fn a_remote_server_cannot_point_at_this_machine_or_plain_http() {
        let remote = |address| refusal("https://notes.example/mcp", address);
        assert_eq!(remote("https://login.example/authorize?tenant=a%20b"), None);
        assert_eq!(remote("http://login.example/authorize"), Some("it is not HTTPS"));
        for local in
            ["http://127.0.0.1:9/", "https://LOCALHOST./", "https://a.localhost/", "https://[::1]/", "https://0x7f.1/"]
        {
            assert_eq!(remote(local), Some("it is on this machine, and the server is not"), "{local}");
        }
        assert_eq!(remote("https://10.0.0.1/"), Some("it is not a public address"));
        assert_eq!(refusal("http://localhost:9/mcp", "http://127.0.0.1:10/authorize"), None);
        assert_eq!(refusal("http://localhost:9/mcp", "http://login.example/"), Some("it is not HTTPS"));
    }

    #[test]
    fn a_name_that_resolves_to_this_machine_is_refused_for_a_remote_server() {
        let resolves_for = |server: &str| {
            let policy = OAuthAddressPolicy::new(&server.parse().expect("a URL"));
            let resolving =
                Resolver { host: "localhost".to_owned(), policy }.resolve("localhost".parse().expect("a name"));
            crate::block_on(async { resolving.await.is_ok() }).expect("a runtime")
        };
        assert!(!resolves_for("https://notes.example/mcp"));
        assert!(resolves_for("http://127.0.0.1:9/mcp"));
    }
}
