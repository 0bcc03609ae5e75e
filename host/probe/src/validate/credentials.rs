//! What a server shows to a caller who lacks the user's credentials.

use std::time::{Duration, Instant};

use assay_client::{Endpoint, Era, oauth};
use assay_model::{Exemption, say};
use serde_json::{Value, json};
use url::Url;

use super::Skip;
use super::visit::{Tried, Visit};
use crate::{Answer, Caller};

const MADE_UP_TOKEN: &str = "Bearer mcp-assay-made-up-token";
/// For a server that the scan could not list. A refusal comes quickly, and silence has had its time.
const REFUSAL_WAIT: Duration = Duration::from_secs(5);

pub(super) async fn anonymous_listing(visit: &mut Visit) -> Result<(), Skip> {
    let credentials = given(visit)?;
    if credentials == "none" {
        return Err(Exemption::NoCredentials.into());
    }
    let tried = anonymous(visit).await?;
    record(visit, &tried, json!({"credentials": credentials}))
}

pub(super) async fn invalid_token(visit: &mut Visit) -> Result<(), Skip> {
    let (credentials, anonymous) = (given(visit)?, anonymous(visit).await?);
    if credentials != "bearer" && anonymous.answer.http_status() != Some(401) {
        return Err(Exemption::NoToken.into());
    }
    let (tried, _) = list(visit, vec![("Authorization".to_owned(), MADE_UP_TOKEN.to_owned())]).await?;
    record(visit, &tried.decided()?, json!({"credentials": credentials, "anonymous": anonymous.summary()}))
}

pub(super) async fn oauth_metadata(visit: &mut Visit) -> Result<(), Skip> {
    let tried = anonymous(visit).await?;
    let published = match oauth::published(&bare_url(visit)?, visit.timeout).await {
        Ok(published) => published,
        // A server that asks for no login owes no metadata, so nothing is left unchecked.
        Err(_) if tried.is_served() => None,
        Err(error) => {
            return Err(Skip::Failed(say!(
                "{error}; --ignore protocol/invalid-oauth-metadata leaves it out",
                "{error}; --ignore protocol/invalid-oauth-metadata lo omite"
            )));
        }
    };
    record(visit, &tried, json!({"oauth": published.ok_or(Exemption::NoOauth)?}))
}

fn record(visit: &mut Visit, tried: &Tried, probe: Value) -> Result<(), Skip> {
    visit.record(tried, tried.request["method"].as_str().unwrap_or_default(), probe)
}

/// Any header or query may be a key, and nothing here knows which.
fn given(visit: &Visit) -> Result<&'static str, Skip> {
    let Endpoint::Url { url, headers } = &visit.endpoint else { return Err(Exemption::NoHttp.into()) };
    let is_bearer = |(name, value): &(String, String)| {
        name.eq_ignore_ascii_case("authorization") && value.to_ascii_lowercase().starts_with("bearer ")
    };
    let bare = bare_url(visit)?;
    Ok(match () {
        () if headers.iter().any(is_bearer) => "bearer",
        () if headers.is_empty() && Url::parse(url).is_ok_and(|url| url.as_str() == bare) => "none",
        () => "other",
    })
}

/// The server's URL with no user name, password or query.
fn bare_url(visit: &Visit) -> Result<String, Skip> {
    let Endpoint::Url { url, .. } = &visit.endpoint else { return Err(Exemption::NoHttp.into()) };
    let mut url = Url::parse(url).map_err(|_| Skip::Unlisted)?;
    url.set_username("").and(url.set_password(None)).map_err(|()| Skip::Unlisted)?;
    url.set_query(None);
    Ok(url.into())
}

/// The server is asked once.
async fn anonymous(visit: &mut Visit) -> Result<Tried, Skip> {
    let tried = match visit.anonymous.clone() {
        Some(tried) => tried,
        None => {
            let (tried, tools) = list(visit, Vec::new()).await?;
            if !tools.is_empty() && visit.facts["credentials_sent"] == true {
                visit.facts["anonymous_tools"] = tools.into();
            }
            visit.anonymous.insert(tried).clone()
        }
    };
    if visit.facts.is_null() && tried.answer.http_status() != Some(401) {
        return Err(Skip::Unlisted);
    }
    tried.decided()
}

/// The ordinary request in a session of its own, or the refusal to open one; and the names of the tools, sorted.
async fn list(visit: &mut Visit, headers: Vec<(String, String)>) -> Result<(Tried, Vec<String>), Skip> {
    let timeout = if visit.facts.is_null() { visit.timeout.min(REFUSAL_WAIT) } else { visit.timeout };
    let started = Instant::now();
    let mut caller = match Caller::open(Endpoint::Url { url: bare_url(visit)?, headers }, timeout).await {
        Ok(caller) => caller,
        Err(error) => {
            let request = json!({"method": visit.ordinary(Era::Legacy)});
            return Ok((
                Tried { request, answer: Answer { reply: Err(error), elapsed: started.elapsed() } },
                Vec::new(),
            ));
        }
    };
    let tried = visit.ask(&mut caller, Vec::new()).await;
    let has_tools = tried.is_served() && tried.request["method"] == "tools/list";
    let tools = if has_tools { caller.tools().await } else { Ok(&[][..]) };
    let names = tools.map(|tools| tools.iter().filter_map(|tool| tool["name"].as_str()).map(str::to_owned).collect());
    visit.close(caller).await;
    let mut names: Vec<String> =
        names.map_err(|cause| if visit.is_listed_in_full { Skip::Failed(cause) } else { Skip::Unlisted })?;
    names.sort_unstable();
    Ok((tried, names))
}
