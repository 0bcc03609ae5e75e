//! A server's OAuth metadata as it is published. rmcp's discovery would refuse a faulty document instead of showing it.

use std::time::Duration;

use reqwest::header::LOCATION;
use reqwest::{Method, Request, StatusCode};
use rmcp::transport::auth::WWWAuthenticateParams;
use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use super::LoginError;
use super::discovery::challenge;
use super::guard::{Guard, is_confidential};
use super::login::server_url;

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const OAUTH: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";
const REDIRECTS: usize = 3;

/// The members that are strings, or lists of them.
type Document = Map<String, Value>;

#[derive(Serialize)]
pub struct Published {
    server: String,
    /// None in revision 2025-03-26, which has no such document.
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<Resource>,
    authorization_servers: Vec<Issuer>,
}

#[derive(Serialize)]
struct Resource {
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<Document>,
}

#[derive(Serialize)]
struct Issuer {
    named: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<Document>,
}

/// None when the server neither names nor has any metadata. `url` holds no credentials.
pub async fn published(url: &str, timeout: Duration) -> Result<Option<Published>, LoginError> {
    let server = server_url(url)?;
    let guard = Guard::new(&server, None, None, timeout);
    let (status, challenge) = challenge(&server, &guard).await?;
    let named = challenge.and_then(|it| WWWAuthenticateParams::parse(&it, &server).resource_metadata_url);
    // The documents at the root may be another service's, unless this one asks for a login.
    let wants_login = status == StatusCode::UNAUTHORIZED;
    let resource = match named {
        Some(address) => {
            let found = first_of(&guard, vec![address.clone()]).await?;
            Some(Resource { address: address.into(), document: found.map(|(_, document)| document) })
        }
        None => {
            let own = at(&server, &[RESOURCE, path(&server)]);
            let addresses = [own].into_iter().chain(wants_login.then(|| at(&server, &[RESOURCE])));
            // Some servers give one JSON answer at every address.
            let found = first_of(&guard, addresses.collect()).await?.filter(|(_, it)| it.contains_key("resource"));
            found.map(|(address, document)| Resource { address: address.into(), document: Some(document) })
        }
    };

    let mut authorization_servers = Vec::new();
    let issuers = resource.as_ref().and_then(|it| it.document.as_ref()?.get("authorization_servers")?.as_array());
    for named in issuers.into_iter().flatten().filter_map(Value::as_str) {
        let found = first_of(&guard, Url::parse(named).iter().flat_map(issuer_addresses).collect()).await?;
        authorization_servers.push(Issuer { named: named.to_owned(), document: found.map(|(_, document)| document) });
    }
    if resource.is_none() && wants_login {
        let found = first_of(&guard, vec![at(&server, &[OAUTH])]).await?.filter(|(_, it)| it.contains_key("issuer"));
        let named = server.origin().ascii_serialization();
        authorization_servers.extend(found.map(|(_, document)| Issuer { named, document: Some(document) }));
    }
    let is_published = resource.is_some() || !authorization_servers.is_empty();
    Ok(is_published.then(|| Published { server: server.into(), resource, authorization_servers }))
}

fn issuer_addresses(issuer: &Url) -> [Url; 3] {
    let path = path(issuer);
    [[OAUTH, path], [OPENID, path], [path, OPENID]].map(|parts| at(issuer, &parts))
}

fn path(url: &Url) -> &str {
    url.path().trim_end_matches('/')
}

fn at(origin: &Url, path: &[&str]) -> Url {
    let mut url = origin.clone();
    url.set_path(&path.concat());
    url.set_query(None);
    url
}

/// An address that is not confidential is a fault in itself, so it is passed over rather than failing the rest.
async fn first_of(guard: &Guard, mut addresses: Vec<Url>) -> Result<Option<(Url, Document)>, LoginError> {
    addresses.dedup();
    for address in addresses.into_iter().filter(is_confidential) {
        if let Some(document) = fetch(guard, address.clone()).await? {
            return Ok(Some((address, document)));
        }
    }
    Ok(None)
}

async fn fetch(guard: &Guard, mut address: Url) -> Result<Option<Document>, LoginError> {
    for _ in 0..=REDIRECTS {
        let response = guard.send(Request::new(Method::GET, address.clone())).await?;
        if response.status().is_success() {
            let is_plain =
                |value: &Value| value.as_array().map_or(value.is_string(), |it| it.iter().all(Value::is_string));
            let document = serde_json::from_slice::<Document>(response.body()).ok();
            return Ok(document.map(|document| document.into_iter().filter(|(_, value)| is_plain(value)).collect()));
        }
        let location = response.headers().get(LOCATION).and_then(|location| address.join(location.to_str().ok()?).ok());
        match location.filter(|next| response.status().is_redirection() && next.origin() == address.origin()) {
            Some(next) => address = next,
            None => break,
        }
    }
    Ok(None)
}
