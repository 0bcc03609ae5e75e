//! An HTTP client that talks to one origin only.

use assay_model::say;
use assay_registry::net;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Method, RequestBuilder, StatusCode};
use url::Url;

use crate::Error;

const REDIRECTS: usize = 10;

pub(super) struct Agent {
    client: reqwest::Client,
    url: Url,
}

impl Agent {
    pub(super) fn new(url: &str, headers: &[(String, String)]) -> Result<Self, Error> {
        let url = Url::parse(url).map_err(|error| Error::Url(error.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::Url(say!(
                "an MCP URL starts with http:// or https://, not {}://",
                "una URL de MCP empieza por http:// o https://, no por {}://",
                url.scheme()
            )));
        }
        let builder = net::client_for(&url)
            .default_headers(header_map(headers)?)
            .redirect(Policy::custom(|attempt| if may_follow(&attempt) { attempt.follow() } else { attempt.stop() }));
        Ok(Self { client: builder.build().map_err(|error| network(&error))?, url })
    }

    /// A request to the server's URL, or to another address that has been checked to share its origin.
    pub(super) fn request(&self, method: Method, address: Option<&Url>) -> RequestBuilder {
        let mut url = address.unwrap_or(&self.url).clone();
        // Neither can fail on an HTTP URL. reqwest turns them into an Authorization header.
        let _ = (url.set_username(self.url.username()), url.set_password(self.url.password()));
        self.client.request(method, url)
    }
}

fn header_map(headers: &[(String, String)]) -> Result<HeaderMap, Error> {
    let parse = |(name, value): &(String, String)| {
        let mut value = HeaderValue::from_str(value.trim()).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name.trim()).ok()?, value))
    };
    headers.iter().map(|header| parse(header).ok_or_else(|| Error::Header(header.0.clone()))).collect()
}

/// Any other origin would get the user's headers, and any other status turns a POST into a GET.
fn may_follow(attempt: &Attempt<'_>) -> bool {
    matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT)
        && attempt.previous().len() <= REDIRECTS
        && attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin())
}

pub(super) fn network(error: &(dyn std::error::Error + 'static)) -> Error {
    Error::Network(net::root_cause(error))
}
