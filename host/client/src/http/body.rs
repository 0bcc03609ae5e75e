//! Reading responses within the limits.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use assay_model::limits::MESSAGE_BYTES;
use assay_model::say;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use rmcp::transport::auth::WWWAuthenticateParams;
use sse_stream::{Sse, SseStream};

use super::agent::network;
use super::text;
use crate::error::{Denial, Refusal, quotable};
use crate::{Error, message};

pub(super) const EVENT_STREAM: &str = "text/event-stream";

/// Room for an event's field names, and for the start of the next event in the same chunk.
const FRAMING_BYTES: usize = 1 << 20;

/// The content type without its parameters, in lower case.
pub(super) fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE).map(text).unwrap_or_default();
    header.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(super) fn unexpected(response: &Response) -> Error {
    Error::NotMcp(match media_type(response).as_str() {
        "" => format!("HTTP {}", response.status()),
        media_type => say!("HTTP {} and {media_type}", "HTTP {} y {media_type}", response.status()),
    })
}

/// Turns any status but success into an error.
pub(super) async fn accepted(response: Response) -> Result<Response, Error> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    if let Some(location) = response.headers().get(LOCATION).filter(|_| status.is_redirection()) {
        return Err(Error::Redirect(text(location)));
    }
    let denial = denial(&response);
    let is_prose = matches!(media_type(&response).as_str(), "text/plain" | "application/json");
    let body = read(response).await.unwrap_or_default();
    let mut detail = if is_prose { quotable(body.trim()).into_owned() } else { String::new() };
    let document = message::parse(body).ok();
    let error = document.as_ref().and_then(|document| document.root().get("error"));
    let refusal = error.filter(|error| error.get("code").is_some()).map(Refusal::read);
    if let Some(refusal) = &refusal {
        detail = refusal.to_string();
    }
    Err(Error::Status { status, detail, refusal: refusal.map(Box::new), denial })
}

fn denial(response: &Response) -> Option<Denial> {
    if response.status() == reqwest::StatusCode::UNAUTHORIZED {
        return Some(Denial::Unauthorized);
    }
    let challenges = response.headers().get_all(reqwest::header::WWW_AUTHENTICATE).iter();
    let mut challenges = challenges.map(|value| WWWAuthenticateParams::parse(&text(value), response.url()));
    let scopes = challenges.find(WWWAuthenticateParams::is_insufficient_scope)?.scope?;
    Some(Denial::NeedsScopes(scopes.split_whitespace().map(str::to_owned).collect()))
}

pub(super) async fn read(response: Response) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&read_bytes(response).await?).into_owned())
}

pub(super) async fn read_bytes(mut response: Response) -> Result<Vec<u8>, Error> {
    if response.content_length().is_some_and(|length| length > MESSAGE_BYTES as u64) {
        return Err(Error::TooLarge);
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| network(&error.without_url()))? {
        if bytes.len() + chunk.len() > MESSAGE_BYTES {
            return Err(Error::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// Server-sent events, none of them past the size limit.
pub(super) struct Events {
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    /// Bytes since the last event. The parser has no limit of its own.
    pending: Arc<AtomicUsize>,
}

impl Events {
    pub(super) fn of(response: Response) -> Result<Self, Error> {
        if media_type(&response) != EVENT_STREAM {
            return Err(unexpected(&response));
        }
        let pending = Arc::new(AtomicUsize::new(0));
        let counter = pending.clone();
        let chunks = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|error| io::Error::other(error.without_url()))?;
            if counter.fetch_add(chunk.len(), Relaxed) + chunk.len() > MESSAGE_BYTES + FRAMING_BYTES {
                return Err(io::Error::from(io::ErrorKind::FileTooLarge));
            }
            Ok(chunk)
        });
        Ok(Self { stream: SseStream::from_bytes_stream(chunks).boxed(), pending })
    }

    pub(super) async fn next(&mut self) -> Result<Option<Sse>, Error> {
        let event = self.stream.next().await.transpose();
        let pending = self.pending.swap(0, Relaxed);
        match event {
            Ok(Some(Sse { data: Some(data), .. })) if data.len() > MESSAGE_BYTES => Err(Error::TooLarge),
            Ok(event) => Ok(event),
            Err(_) if pending > MESSAGE_BYTES + FRAMING_BYTES => Err(Error::TooLarge),
            Err(sse_stream::Error::Body(cause)) => Err(network(&*cause)),
            Err(error) => Err(Error::Network(say!(
                "its event stream is malformed ({error})",
                "su flujo de eventos está mal formado ({error})"
            ))),
        }
    }
}
