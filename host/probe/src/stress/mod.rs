//! A load test: one request, sent again and again on one session.
//!
//! `schedule` says when each request is due, `drive` sends it and waits, `tally` counts what came of it, and a
//! [`Summary`] holds the figures and the gates' verdict. Memory depends on the number of users alone.

mod drive;
mod schedule;
mod summary;
mod tally;

use std::time::Duration;

use assay_client::{Template, Transport};
use assay_model::say;
use assay_scan::Admitted;
use serde_json::{Value, json};

pub use self::summary::{Cause, Figures, Gate, Gates, Latency, Measured, Summary};
use crate::Caller;

/// How many tools an error names.
const NAMES_SHOWN: usize = 20;

pub struct Load {
    /// The most requests in flight at once.
    pub users: usize,
    pub duration: Duration,
    /// Requests a second, over all users. Without it, each user asks again as soon as it is answered.
    pub rate: Option<f64>,
    /// Without it, the server is listed.
    pub call: Option<Call>,
}

pub struct Call {
    pub tool: String,
    pub arguments: Arguments,
}

/// A JSON object.
#[derive(Clone, Default)]
pub struct Arguments(serde_json::Map<String, Value>);

impl std::str::FromStr for Arguments {
    type Err = String;

    /// The error quotes nothing, since arguments may hold a secret.
    fn from_str(text: &str) -> Result<Self, String> {
        match serde_json::from_str(text).map_err(|error| error.to_string())? {
            Value::Object(members) => Ok(Self(members)),
            _ => Err(say!("it is JSON, but no object", "es JSON, pero no un objeto")),
        }
    }
}

/// What is sent, and how to tell a good answer.
struct Request {
    method: &'static str,
    /// For a list: the member that its result must have.
    list: Option<&'static str>,
    template: Template,
}

/// Runs the test, and calls `progress` several times a second. All text in the summary is masked.
pub fn run(server: &mut Admitted<'_>, load: &Load, gates: &Gates, progress: &dyn Fn(&Figures)) -> Summary {
    let (endpoint, timeout) = (server.endpoint(), server.timeout());
    let tested = crate::block_on(async {
        let mut caller = Caller::open(endpoint, timeout).await.map_err(|error| error.to_string())?;
        let outcome = measure(&mut caller, load, timeout, progress).await;
        server.collected().secrets.extend_from_slice(&caller.client.connection.observed().session_ids);
        caller.close().await;
        outcome
    });
    let mut summary = match tested.unwrap_or_else(|error| Err(error.to_string())) {
        Ok((measured, breakdown)) => Summary::judge(measured, breakdown, gates),
        Err(cause) => Summary::not_started(cause),
    };
    summary.server = Some(server.collected().origin.clone());
    let masked = server.mask(&summary.texts().map(|text| text.as_str()).collect::<Vec<_>>());
    summary.texts().zip(masked).for_each(|(text, masked)| *text = masked);
    summary
}

/// With the reason why the run ended early, if it did.
async fn measure(
    caller: &mut Caller,
    load: &Load,
    timeout: Duration,
    progress: &dyn Fn(&Figures),
) -> Result<(Measured, Option<String>), String> {
    let request = match &load.call {
        Some(call) => calling(caller, call).await?,
        None => listing(caller),
    };
    let connection = &mut caller.client.connection;
    let (figures, breakdown) = drive::drive(connection, &request, load, timeout, progress).await;
    let measured = Measured {
        transport: match connection.transport() {
            Transport::Stdio => "stdio",
            Transport::Http => "http",
            Transport::Sse => "sse",
        },
        revision: caller.session.revision.clone(),
        method: request.method,
        tool: load.call.as_ref().map(|call| call.tool.clone()),
        users: load.users,
        rate: load.rate,
        duration_s: load.duration.as_secs_f64(),
        figures,
    };
    Ok((measured, breakdown.map(|error| error.to_string())))
}

/// The first list that the server declares.
fn listing(caller: &Caller) -> Request {
    const LISTS: [(&str, &str); 3] =
        [("tools", "tools/list"), ("prompts", "prompts/list"), ("resources", "resources/list")];
    let capabilities = caller.session.greeting.result().get("capabilities");
    let is_declared = |list| capabilities.and_then(|all| all.get(list)).is_some_and(|it| it.source().starts_with('{'));
    let (list, method) = LISTS.into_iter().find(|(list, _)| is_declared(*list)).unwrap_or(LISTS[0]);
    Request { method, list: Some(list), template: Template::new(caller.session.era, method, json!({}), Vec::new()) }
}

async fn calling(caller: &mut Caller, Call { tool, arguments }: &Call) -> Result<Request, String> {
    let names: Vec<_> = caller.tools().await?.iter().filter_map(|tool| tool["name"].as_str()).collect();
    if !names.contains(&tool.as_str()) {
        let known = match names.len() {
            0 => say!("it lists no tools", "no enumera ninguna herramienta"),
            1..=NAMES_SHOWN => say!("it has {}", "tiene {}", names.join(", ")),
            count => {
                say!("it has {} and {} more", "tiene {} y {} más", names[..NAMES_SHOWN].join(", "), count - NAMES_SHOWN)
            }
        };
        return Err(say!(
            "the server has no tool `{tool}`; {known}",
            "el servidor no tiene la herramienta `{tool}`; {known}"
        ));
    }
    let (method, params) = ("tools/call", json!({"name": tool, "arguments": arguments.0}));
    let headers = caller.headers_for(tool, &params["arguments"]).await;
    Ok(Request { method, list: None, template: Template::new(caller.session.era, method, params, headers) })
}
