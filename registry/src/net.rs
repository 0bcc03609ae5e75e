//! What every HTTP client of mcp-assay has in common.

use reqwest::ClientBuilder;
use url::{Host, Url};

/// A client for requests that start at `url`. It uses the system's proxy and certificates, where they apply.
pub fn client_for(url: &Url) -> ClientBuilder {
    // It fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds with only a C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = ClientBuilder::new().user_agent(concat!("mcp-assay/", env!("CARGO_PKG_VERSION"))).referer(false);
    // A digest is of the bytes as they were served, and so is evidence.
    let mut builder = builder.no_gzip().http1_only();
    if url.scheme() == "http" {
        // Reading the system's certificates takes longer than the rest of a scan.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        None => false,
    }
}

/// The outer errors only say that a request failed. The innermost says why.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
