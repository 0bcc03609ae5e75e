//! Finding a server's authorization server.

use std::sync::Arc;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Method, Request, StatusCode};
use rmcp::transport::auth::{AuthError, AuthorizationManager, AuthorizationMetadata};
use url::Url;

use super::LoginError;
use super::guard::Guard;

pub(super) struct Discovered {
    pub(super) manager: AuthorizationManager,
    pub(super) metadata: AuthorizationMetadata,
    /// False for the default endpoints of revision 2025-03-26.
    pub(super) is_published: bool,
    pub(super) issuer: String,
    /// As the server spells it.
    pub(super) resource: String,
}

pub(super) async fn discover(server: &Url, guard: &Arc<Guard>) -> Result<Discovered, LoginError> {
    let explain = |error| guard.explain(&error, &[]);
    let (status, challenge) = challenge(server, guard).await?;
    let manager = AuthorizationManager::new_with_oauth_http_client(server.clone(), guard.clone()).await;
    let mut manager = manager.map_err(explain)?;
    let is_legacy = !challenge.as_ref().is_some_and(|challenge| challenge.contains("resource_metadata"));
    let (metadata, is_published) = match manager.resolve_metadata_from_challenge(challenge.as_deref()).await {
        Ok(found) => (found.metadata, found.source.is_discovered()),
        Err(error @ AuthError::AuthorizationServerMismatch { .. }) if is_legacy => {
            (own_metadata(server, guard).await.ok_or_else(|| explain(error))?, true)
        }
        Err(error) => return Err(explain(error)),
    };
    if !is_published && status != StatusCode::UNAUTHORIZED {
        return Err(LoginError::NotAsked(status.as_u16()));
    }
    guard.check(&metadata.token_endpoint)?;
    let resource = resource(&mut manager, server).await.map_err(explain)?;
    manager.set_metadata(metadata.clone());
    let issuer = metadata.issuer.clone().unwrap_or_else(|| server.origin().ascii_serialization());
    Ok(Discovered { manager, metadata, is_published, issuer, resource })
}

/// Revision 2025-03-26 puts the metadata at the server's root even when the issuer has a path, which rmcp refuses.
/// An origin can speak for an issuer of its own, and for no other.
async fn own_metadata(server: &Url, guard: &Guard) -> Option<AuthorizationMetadata> {
    let address = server.join("/.well-known/oauth-authorization-server").ok()?;
    let response = guard.send(Request::new(Method::GET, address)).await.ok()?;
    let metadata: AuthorizationMetadata = serde_json::from_slice(response.body()).ok()?;
    (Url::parse(metadata.issuer.as_ref()?).ok()?.origin() == server.origin()).then_some(metadata)
}

/// rmcp asks with a GET alone, which many servers turn down before they look for a token.
pub(super) async fn challenge(server: &Url, guard: &Guard) -> Result<(StatusCode, Option<String>), LoginError> {
    let request = |method| {
        let mut request = Request::new(method, server.clone());
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        request
    };
    let mut post = request(Method::POST);
    post.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    *post.body_mut() = Some(r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#.into());
    let mut response = guard.send(post).await?;
    if response.status() != StatusCode::UNAUTHORIZED && !response.status().is_success() {
        response = guard.send(request(Method::GET)).await?;
    }
    let values = response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    let values: Vec<_> = values.collect();
    Ok((response.status(), (!values.is_empty()).then(|| values.join(", "))))
}

/// rmcp shows the resource that it validated only in an authorization URL. This one is never visited.
async fn resource(manager: &mut AuthorizationManager, server: &Url) -> Result<String, AuthError> {
    let mut metadata = AuthorizationMetadata::default();
    metadata.authorization_endpoint = server.origin().ascii_serialization();
    metadata.token_endpoint = server.origin().ascii_serialization();
    manager.set_metadata(metadata);
    manager.configure_client_id("unused")?;
    Ok(parameter(&manager.get_authorization_url(&[]).await?, "resource").unwrap_or_else(|| server.to_string()))
}

/// The last of that name, since an endpoint can come with a query of its own.
pub(super) fn parameter(address: &str, name: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    url.query_pairs().filter(|(key, _)| key == name).last().map(|(_, value)| value.into_owned())
}
