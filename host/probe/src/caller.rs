//! One open session, for calling tools and sending what a client never would.

use std::time::{Duration, Instant};

use assay_client::{Client, Deadline, Endpoint, Era, Error, RequestId, Session, Transport, request_message};
use serde_json::{Value, json};

use crate::{Answer, Outcome};

const AFTERMATH: Duration = Duration::from_millis(50);

/// How often one request is sent to a server that keeps answering `input_required`.
const ROUNDS: usize = 8;

pub struct Caller {
    pub client: Client,
    pub session: Session,
    timeout: Duration,
    tools: Option<Vec<Value>>,
}

impl Caller {
    /// Launches the server, if it is a command. `timeout` bounds the opening and each listing.
    pub async fn open(endpoint: Endpoint, timeout: Duration) -> Result<Self, Error> {
        let mut client = Client::new(endpoint, timeout)?;
        let session = client.open().await?;
        Ok(Self { client, session, timeout, tools: None })
    }

    /// The server is asked once. The error is a cause for the user.
    pub async fn tools(&mut self) -> Result<&[Value], String> {
        if self.tools.is_none() {
            let (era, deadline) = (self.session.era, Deadline::after(self.timeout));
            self.tools = Some(assay_collect::list_tools(&mut self.client.connection, era, deadline).await?);
        }
        Ok(self.tools.as_deref().unwrap_or_default())
    }

    /// The next request, as it would be sent.
    pub fn message(&self, method: &str, params: Value) -> Value {
        request_message(self.client.connection.next_id(), self.session.era, method, params)
    }

    pub async fn call(&mut self, tool: &str, arguments: Value, patience: Duration) -> Answer {
        let headers = self.headers_for(tool, &arguments).await;
        self.request_with("tools/call", json!({"name": tool, "arguments": arguments}), headers, patience).await
    }

    /// The arguments that modern HTTP repeats in headers, since the tool's schema asks for that.
    pub async fn headers_for(&mut self, tool: &str, arguments: &Value) -> Vec<(String, String)> {
        let mut headers = Vec::new();
        if self.session.era == Era::Modern && self.client.connection.transport() == Transport::Http {
            // A server may take calls and yet refuse to list.
            let tools = self.tools().await.unwrap_or_default();
            if let Some(tool) = tools.iter().find(|known| known["name"] == tool) {
                headers.extend(assay_client::param_headers(&tool["inputSchema"], arguments));
            }
        }
        headers
    }

    pub async fn request(&mut self, method: &str, params: Value, patience: Duration) -> Answer {
        self.request_with(method, params, Vec::new(), patience).await
    }

    pub async fn request_with(
        &mut self,
        method: &str,
        params: Value,
        headers: Vec<(String, String)>,
        patience: Duration,
    ) -> Answer {
        let (started, deadline) = (Instant::now(), Deadline::after(patience));
        let era = self.session.era;
        if era == Era::Legacy {
            let id = self.client.connection.send_with(era, method, params, headers, deadline).await;
            return self.answer(id, started, deadline).await;
        }
        let (mut next, mut rounds) = (params.clone(), 1);
        loop {
            let id = self.client.connection.send_with(era, method, next, headers.clone(), deadline).await;
            let answer = self.answer(id, started, deadline).await;
            match continuation(&params, &answer) {
                Some(params) if rounds < ROUNDS => (next, rounds) = (params, rounds + 1),
                _ => return answer,
            }
        }
    }

    /// Sends one line as it is.
    pub async fn raw(&mut self, text: &str, patience: Duration) -> Answer {
        let (started, deadline) = (Instant::now(), Deadline::after(patience));
        let id = self.client.connection.send_raw(self.session.era, text, Vec::new(), deadline).await;
        self.answer(id, started, deadline).await
    }

    async fn answer(&mut self, id: RequestId, started: Instant, deadline: Deadline) -> Answer {
        let reply = self.client.connection.reply(id, deadline).await;
        self.client.connection.abandon(id);
        Answer { reply, elapsed: started.elapsed() }
    }

    /// The failure of a harmless request, if the server no longer takes any. It first waits a moment, for a failure
    /// that follows a reply, such as an unhandled rejection.
    pub async fn death(&mut self, patience: Duration) -> Option<Answer> {
        tokio::time::sleep(AFTERMATH).await;
        let answer = self.request("tools/list", json!({}), patience).await;
        match answer.outcome() {
            Outcome::Crash => Some(answer),
            Outcome::Silence => {
                let ended = Error::Ended { how: assay_client::Ending::FellSilent, clues: String::new() };
                Some(Answer { reply: Err(ended), ..answer })
            }
            _ => None,
        }
    }

    pub async fn close(mut self) {
        self.client.connection.close().await;
    }
}

/// What to send after `input_required`. Nobody is there to ask, so each question for the user is declined.
fn continuation(params: &Value, answer: &Answer) -> Option<Value> {
    let result = answer.reply.as_ref().ok()?.result();
    result.get("resultType").filter(|kind| kind.is("input_required"))?;
    let mut params = params.as_object()?.clone();
    if let Some(requests) = result.get("inputRequests") {
        let responses = requests.members().map(|(key, request)| {
            request.get("method").filter(|method| method.is("elicitation/create"))?;
            Some((key.text().into_owned(), json!({"action": "decline"})))
        });
        params.insert("inputResponses".to_owned(), Value::Object(responses.collect::<Option<_>>()?));
    }
    params.extend(result.get("requestState").map(|state| ("requestState".to_owned(), state.to_serde())));
    Some(params.into())
}
