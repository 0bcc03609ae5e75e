//! Streamable HTTP without sessions, which every revision allows. Each answer is one JSON body.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::memo::{Memo, Pattern};
use super::{Mock, PATH};

/// rmcp's own limit.
const REQUEST_BYTES: usize = 4 << 20;
const JSON: HeaderValue = HeaderValue::from_static("application/json");

struct Site {
    mock: Mock,
    service: StreamableHttpService<Mock, NeverSessionManager>,
    memo: Mutex<Memo<HeaderMap>>,
}

impl Site {
    fn memo(&self) -> MutexGuard<'_, Memo<HeaderMap>> {
        self.memo.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The listener checks Host and Origin.
pub(super) fn routes(mock: Mock) -> Router {
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let handler = mock.clone();
    let service = StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config);
    Router::new().route(PATH, any(answer)).with_state(Arc::new(Site { mock, service, memo: Mutex::new(Memo::new()) }))
}

async fn answer(State(site): State<Arc<Site>>, request: Request) -> Result<Response, StatusCode> {
    let (mut head, body) = request.into_parts();
    let body = to_bytes(body, REQUEST_BYTES).await.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    // It grows with the id.
    head.headers.remove(CONTENT_LENGTH);
    let mut known = Vec::new();
    if head.method == Method::POST && site.memo().answer(&head.headers, &body, &mut known) {
        return Ok(([(CONTENT_TYPE, JSON)], known).into_response());
    }

    let headers = head.headers.clone();
    let response = site.service.handle(Request::from_parts(head, Body::from(body.clone()))).await.map(Body::new);
    if response.status() != StatusCode::OK || response.headers().get(CONTENT_TYPE) != Some(&JSON) {
        return Ok(response);
    }
    let reply = to_bytes(response.into_body(), usize::MAX).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    let reply = site.mock.complete(String::from_utf8_lossy(&reply).into_owned());
    if site.mock.is_steady()
        && let Some((_, Some(request))) = Pattern::of_request(&body)
        && let Some((_, Some(reply))) = Pattern::of_reply(reply.as_bytes())
    {
        site.memo().keep(headers, request, reply);
    }
    Ok(([(CONTENT_TYPE, JSON)], reply).into_response())
}
