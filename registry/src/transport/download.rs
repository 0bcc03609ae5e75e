//! The same bounded requests, for the registries of npm and Python.

use assay_model::{Phrase, say};
use reqwest::header::{ACCEPT, AUTHORIZATION};
use reqwest::{Certificate, Method, NoProxy, Proxy};
use url::Url;

use super::http::{Http, may_continue};
use super::{Cause, TransportError};
use crate::net;

/// What a package manager's settings add to the system's.
#[derive(Clone, Default)]
pub struct Route {
    /// Further certificate authorities, as PEM.
    pub authorities: String,
    pub proxy: Option<String>,
    pub no_proxy: Option<String>,
}

pub struct Downloader {
    http: Http,
    start: Url,
    how_to_log_in: &'static str,
}

pub struct Download {
    /// After any redirect.
    pub url: Url,
    pub body: Vec<u8>,
}

impl Downloader {
    /// `start` is the registry as the user set it.
    pub fn new(start: &Url, route: &Route, how_to_log_in: &'static str) -> Result<Self, TransportError> {
        let unusable = |what: &str| {
            Cause::Unusable(say!(
                "the {what} in your settings cannot be used",
                "no se puede usar este ajuste tuyo: {what}"
            ))
        };
        let http = Http::adjusted(start, |mut builder| {
            if let Some(proxy) = route.proxy.as_ref().filter(|_| !net::is_loopback(start)) {
                let spared = route.no_proxy.as_deref().map_or_else(NoProxy::from_env, NoProxy::from_string);
                builder = builder.proxy(Proxy::all(proxy).map_err(|_| unusable("proxy"))?.no_proxy(spared));
            }
            let authorities = Certificate::from_pem_bundle(route.authorities.as_bytes());
            Ok(builder.tls_certs_merge(
                authorities
                    .map_err(|_| unusable(Phrase("certificate authority", "autoridad de certificación").get()))?,
            ))
        });
        Ok(Self { http: http.map_err(|cause| cause.at(public(start)))?, start: start.clone(), how_to_log_in })
    }

    /// Sends no credential but `authorization`, and that only to the URL's own origin.
    pub fn get(
        &self,
        url: &Url,
        accept: &str,
        authorization: Option<&str>,
        limit: usize,
    ) -> Result<Download, TransportError> {
        let mut url = url.clone();
        let _ = (url.set_username(""), url.set_password(None), url.set_fragment(None));
        if url.origin() != self.start.origin() && !may_continue(&self.start, &url) {
            return Err(Cause::Unusable(say!(
                "the registry points to an address without TLS",
                "el registro remite a una dirección sin TLS"
            ))
            .at(public(&url)));
        }
        let reply = self.http.send(Method::GET, &url, limit, |request| match authorization {
            Some(value) => request.header(ACCEPT, accept).header(AUTHORIZATION, value),
            None => request.header(ACCEPT, accept),
        });
        let reply = reply.and_then(|reply| reply.successful(self.how_to_log_in));
        reply.map(|reply| Download { url: reply.url, body: reply.body }).map_err(|cause| cause.at(public(&url)))
    }
}

impl TransportError {
    pub fn is_not_found(&self) -> bool {
        matches!(self.cause, Cause::Status(status) if status.as_u16() == 404)
    }
}

/// Some registries take their token in the path, so only the origin is shown.
fn public(url: &Url) -> String {
    url.origin().ascii_serialization()
}
