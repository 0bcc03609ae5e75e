//! Many requests in flight at once, for a load test. Nothing here waits for the server to read.

use std::time::Duration;

use super::{Connection, Link};
use crate::message::{Outgoing, Routing, request_message};
use crate::{Deadline, Era, Error, Reply, RequestId};

/// For each request in flight, about a sixth of one may wait for a shared write. With more, the server runs dry.
const HELD_BYTES_EACH: usize = 40;

/// A request that is written out once, and sent many times.
pub struct Template {
    before_id: String,
    after_id: String,
    routing: Option<Routing>,
    headers: Vec<(String, String)>,
}

impl Template {
    /// `params` must be an object. The headers are for HTTP.
    pub fn new(era: Era, method: &str, params: serde_json::Value, headers: Vec<(String, String)>) -> Self {
        let id = RequestId(0);
        let Outgoing { body, routing, .. } = Outgoing::request(id, era, &request_message(id, era, method, params));
        let (before, after) = body.split_once(r#""id":0"#).expect("the id comes before the parameters");
        Self { before_id: format!(r#"{before}"id":"#), after_id: after.to_owned(), routing, headers }
    }
}

impl Connection {
    /// The request leaves during [`Self::turn`], in one write with the others that are queued.
    pub async fn queue(&mut self, template: &Template) -> RequestId {
        let id = self.expect(None);
        let parts = [template.before_id.as_str(), &id.0.to_string(), &template.after_id];
        match &mut self.link {
            Link::Stdio(stdio) => stdio.queue(&parts),
            Link::Http(http) => {
                let (routing, headers) = (template.routing.clone(), template.headers.clone());
                http.send(Outgoing { body: parts.concat(), id: Some(id), routing, headers }).await;
            }
        }
        id
    }

    /// Whether the server has left so much unread that no more should be queued.
    pub fn is_congested(&self) -> bool {
        matches!(&self.link, Link::Stdio(stdio) if stdio.is_congested())
    }

    /// Handles one thing that the server does, unless `wake` comes first. `patience` bounds an answer to one of the
    /// server's own requests. After an error, no request will be answered.
    pub async fn turn(&mut self, wake: impl Future<Output = ()>, patience: Duration) -> Result<(), Error> {
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        let event = match &mut self.link {
            Link::Stdio(stdio) => stdio.receive_until(wake, self.requests.len() * HELD_BYTES_EACH).await,
            Link::Http(http) => tokio::select! { biased; () = wake => None, event = http.receive() => Some(event) },
        };
        if let Some(event) = event {
            self.handle(event, Deadline::after(patience)).await;
        }
        Ok(())
    }

    /// Collects one of the outcomes that the last turn brought.
    pub fn next_settled(&mut self) -> Option<(RequestId, Result<Reply, Error>)> {
        while let Some(id) = self.just_settled.pop() {
            if let Some(outcome) = self.take(id) {
                return Some((id, outcome));
            }
        }
        None
    }

    /// Like [`Self::abandon`], and also closes the request's HTTP connection.
    pub fn give_up(&mut self, id: RequestId) {
        if let Link::Http(http) = &mut self.link {
            http.release(id).inspect(|task| task.abort());
        }
        self.abandon(id);
    }
}
