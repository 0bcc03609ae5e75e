//! Running one check, on a connection of its own.

use std::time::{Duration, Instant};

use assay_client::{Endpoint, Error};
use assay_model::say;
use assay_registry::net;
use assay_scan::Admitted;
use serde_json::Value;

use super::{Check, CheckResult, Code, Expected, Status, judge};
use crate::{Answer, Caller, Canary, block_on};

/// How long a raw message may go unanswered before the server is asked whether it still works.
const RAW_WAIT: Duration = Duration::from_secs(1);

/// For a check with no `timeout`.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    opening: Duration,
    call: Duration,
}

impl Patience {
    pub fn of(timeout: Option<Duration>) -> Self {
        let or = |seconds| timeout.unwrap_or(Duration::from_secs(seconds));
        Self { opening: or(10), call: or(300) }
    }
}

/// It blocks, and cannot be called from async code.
pub fn run(server: &mut Admitted<'_>, check: &Check, patience: Patience) -> CheckResult {
    let started = Instant::now();
    let own = check.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let patience = if own.is_some() { Patience::of(own) } else { patience };
    let (endpoint, secrets) = (server.endpoint(), &mut server.collected().secrets);
    let mut result = block_on(attempt(endpoint, check, patience, secrets)).unwrap_or_else(|error| {
        CheckResult::not_started(
            check,
            say!("the check could not start: {error}", "no se pudo iniciar la comprobación: {error}"),
        )
    });
    let remedy = result.denial.as_ref().and_then(|denial| server.remedy(denial));
    result.message.extend(remedy.map(|remedy| format!("; {remedy}")));
    let (elapsed, message) = (started.elapsed(), server.mask(&[&result.message]).concat());
    CheckResult { elapsed, message, ..result }
}

async fn attempt(mut endpoint: Endpoint, check: &Check, patience: Patience, secrets: &mut Vec<String>) -> CheckResult {
    if let (Some(expected), Endpoint::Url { url, headers }) = (check.expected_http_status, &endpoint) {
        return match http_status(url, headers, patience.opening).await {
            Ok(actual) => judge::status(check, expected, actual),
            Err(error) => judge::failure(check, &error, Code::InitializationFailure),
        };
    }
    let canary = match check.canary.then(Canary::plant).transpose() {
        Ok(canary) => canary,
        Err(error) => {
            return CheckResult::not_started(
                check,
                say!("the canary could not be planted: {error}", "no se pudo colocar el señuelo: {error}"),
            );
        }
    };
    canary.iter().for_each(|canary| canary.open_to(&mut endpoint));
    let fill = |text: &str| canary.as_ref().map_or_else(|| text.to_owned(), |canary| canary.fill(text));

    let mut caller = match Caller::open(endpoint, patience.opening).await {
        Ok(caller) => caller,
        Err(error) => return judge::failure(check, &error, Code::InitializationFailure),
    };
    let result = match (&check.tool, &check.raw) {
        (Some(tool), _) => {
            let arguments = filled(&Value::Object(tool.arguments.clone()), &fill);
            let answer = caller.call(&tool.name, arguments, patience.call).await;
            let result = judge::answer(check, &answer, false);
            // A wrong answer is a FAIL, whatever becomes of the server afterwards.
            let must_live =
                check.expected == Expected::Any && answer.written().is_some() && result.status == Status::Pass;
            let death = if must_live { caller.death(patience.opening).await } else { None };
            death.map_or(result, |death| judge::answer(check, &death, false))
        }
        (None, Some(raw)) => send_raw(&mut caller, check, &fill(raw.trim_end_matches('\n')), patience).await,
        (None, None) => CheckResult::not_started(
            check,
            say!("the check has nothing to send", "la comprobación no tiene nada que enviar"),
        ),
    };
    secrets.extend_from_slice(&caller.client.connection.observed().session_ids);
    caller.close().await;
    result
}

async fn send_raw(caller: &mut Caller, check: &Check, text: &str, patience: Patience) -> CheckResult {
    let wait = if check.timeout.is_some() { patience.call } else { RAW_WAIT };
    let answer = caller.raw(text, wait).await;
    // HTTP has no silence: a message that needs no reply gets an empty success.
    if !matches!(answer.reply, Err(Error::Timeout { .. } | Error::NotMcp(_))) {
        return judge::answer(check, &answer, false);
    }
    match caller.death(patience.opening).await {
        Some(Answer { reply: Err(error), .. }) => judge::failure(check, &error, Code::TransportDisconnect),
        _ => judge::answer(check, &answer, true),
    }
}

fn filled(value: &Value, fill: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => fill(text).into(),
        Value::Array(items) => items.iter().map(|item| filled(item, fill)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (fill(key), filled(member, fill))).collect(),
        other => other.clone(),
    }
}

/// The request is mcp-verdict's, so that the same server gives the same status.
async fn http_status(url: &str, headers: &[(String, String)], allowed: Duration) -> Result<u16, Error> {
    let url = url::Url::parse(url).map_err(|error| Error::Url(error.to_string()))?;
    let failed = |error: reqwest::Error| match error.is_timeout() {
        true => Error::Timeout { allowed, clues: String::new() },
        false => Error::Network(net::root_cause(&error.without_url())),
    };
    let client = net::client_for(&url).redirect(reqwest::redirect::Policy::none()).build().map_err(failed)?;
    let request = headers.iter().fold(client.post(url), |request, (name, value)| request.header(name, value));
    Ok(request.body("{}").timeout(allowed).send().await.map_err(failed)?.status().as_u16())
}
