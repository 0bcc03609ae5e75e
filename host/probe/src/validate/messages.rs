//! Messages that no server can act on, each followed by an ordinary request that shows whether it still serves.

use std::time::{Duration, Instant};

use assay_client::Deadline;
use serde_json::{Value, json};

use super::Skip;
use super::visit::{Tried, Visit};
use crate::{Answer, Caller, Outcome};

const UNKNOWN_METHOD: &str = "mcp-assay/no-such-method";
/// Text that is not JSON, and JSON that is no request.
const MALFORMED: [&str; 2] =
    [r#"{"jsonrpc":"2.0","id":"malformed","method":"tools/list""#, r#"{"jsonrpc":"2.0","id":"malformed","method":7}"#];
/// How long each message is waited for, on top of the time that an ordinary request takes.
const WAIT: Duration = Duration::from_millis(500);

pub(super) async fn unknown_method(visit: &mut Visit) -> Result<(), Skip> {
    let mut caller = visit.session().await?;
    let (request, started) = (caller.message(UNKNOWN_METHOD, json!({})), Instant::now());
    let (era, deadline) = (caller.session.era, Deadline::after(patience(visit)));
    let id = caller.client.connection.send(era, UNKNOWN_METHOD, json!({}), deadline).await;
    let mut answer = Answer { reply: caller.client.connection.reply(id, deadline).await, elapsed: started.elapsed() };
    let afterwards = visit.ask(&mut caller, Vec::new()).await;
    // Silence is a finding here, so a server that is only busy gets until it has answered a later request.
    if answer.outcome() == Outcome::Silence && afterwards.is_served() {
        let reply = caller.client.connection.reply(id, Deadline::after(patience(visit))).await;
        answer = Answer { reply, elapsed: started.elapsed() };
    }
    caller.client.connection.abandon(id);
    conclude(visit, caller, Tried { request, answer }, UNKNOWN_METHOD, &afterwards).await
}

pub(super) async fn malformed_request(visit: &mut Visit) -> Result<(), Skip> {
    let mut has_stopped = false;
    for text in MALFORMED {
        let mut caller = match visit.session().await {
            // Nothing can start an HTTP server again, and the exchange that stopped it is on record.
            Err(_) if has_stopped => break,
            session => session?,
        };
        let request = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let answer = caller.raw(text, patience(visit)).await;
        let afterwards = visit.ask(&mut caller, Vec::new()).await;
        has_stopped = matches!(afterwards.answer.outcome(), Outcome::Crash | Outcome::Silence)
            || afterwards.answer.http_status() >= Some(500);
        conclude(visit, caller, Tried { request, answer }, text, &afterwards).await?;
    }
    Ok(())
}

fn patience(visit: &Visit) -> Duration {
    (WAIT + visit.round_trip).min(visit.timeout)
}

async fn conclude(visit: &mut Visit, caller: Caller, tried: Tried, sent: &str, afterwards: &Tried) -> Result<(), Skip> {
    let probe = json!({"revision": caller.session.revision, "afterwards": afterwards.summary()});
    if afterwards.is_served() {
        visit.keep(caller);
    } else {
        visit.close(caller).await;
    }
    let tried = if tried.answer.http_status() == Some(429) { tried.decided()? } else { tried };
    visit.record(&tried, sent, probe)
}
