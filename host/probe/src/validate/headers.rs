//! An ordinary request with one HTTP header that is wrong.

use assay_client::{Era, Transport};
use assay_model::Exemption;
use serde_json::json;

use super::Skip;
use super::visit::{Tried, Visit};
use crate::Caller;

const ORIGIN: &str = "https://mcp-assay.example";
/// Well formed, so that only looking it up can show that it was never issued.
const SESSION: &str = "00000000-0000-4000-8000-000000000000";

pub(super) async fn foreign_origin(visit: &mut Visit) -> Result<(), Skip> {
    visit.require_http()?;
    let mut caller = visit.session().await?;
    let tried = send(visit, &mut caller, "Origin", ORIGIN).await;
    if let Some(cors) = caller.client.connection.observed().cors.as_ref().filter(|cors| cors.allow_origin == ORIGIN) {
        visit.facts["foreign_origin_cors"] =
            json!({"allow_origin": ORIGIN, "allow_credentials": cors.allow_credentials});
    }
    visit.keep(caller);
    visit.facts["foreign_origin"] = ORIGIN.into();
    visit.facts["foreign_origin_accepted"] = tried?.is_served().into();
    Ok(())
}

pub(super) async fn mismatch(visit: &mut Visit) -> Result<(), Skip> {
    visit.require_http()?;
    let mut caller = visit.session().await?;
    let other = if visit.ordinary(Era::Modern) == "prompts/list" { "tools/list" } else { "prompts/list" };
    let outcome = match caller.session.era {
        Era::Modern => send(visit, &mut caller, "Mcp-Method", other).await.map(drop),
        Era::Legacy => Err(Exemption::Legacy.into()),
    };
    visit.keep(caller);
    outcome
}

pub(super) async fn unknown_session(visit: &mut Visit) -> Result<(), Skip> {
    visit.require_sessions()?;
    let mut caller = visit.session().await?;
    let outcome = in_made_up_session(visit, &mut caller).await;
    // It may be in the older era now.
    visit.close(caller).await;
    outcome
}

async fn in_made_up_session(visit: &mut Visit, caller: &mut Caller) -> Result<(), Skip> {
    // Legacy SSE has its id in a URL, and a reply to another id would have no stream to come back on.
    if caller.client.connection.transport() == Transport::Sse {
        return Err(Exemption::NoSessions.into());
    }
    if caller.session.era == Era::Modern {
        let legacy =
            caller.client.open_other(&caller.session).await.map_err(|error| Skip::Failed(error.to_string()))?;
        caller.session = legacy.ok_or(Exemption::NoSessions)?;
    }
    send(visit, caller, "Mcp-Session-Id", SESSION).await.map(drop)
}

async fn send(visit: &mut Visit, caller: &mut Caller, name: &str, value: &str) -> Result<Tried, Skip> {
    let tried = visit.ask(caller, vec![(name.to_owned(), value.to_owned())]).await.decided()?;
    visit.record(&tried, &format!("{name}: {value}"), json!({"revision": caller.session.revision}))?;
    Ok(tried)
}
