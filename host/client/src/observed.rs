//! What a server did besides answering.

use crate::error::quotable;

/// Entries in each list. A server can produce them without end, and the first few tell the story.
const KEPT: usize = 16;

/// Each list holds distinct values, in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// Lines on stdout that are not protocol messages.
    pub stdout_noise: Vec<String>,
    /// The methods of the server's own requests.
    pub server_requests: Vec<String>,
    /// The methods of its notifications.
    pub notifications: Vec<String>,
    pub session_ids: Vec<String>,
    /// Where a legacy SSE server takes messages.
    pub endpoint: Option<String>,
    pub cors: Option<Cors>,
    /// The `server` and `x-powered-by` headers, as `NAME: VALUE`.
    pub software: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Cors {
    pub allow_origin: String,
    pub allow_credentials: bool,
}

pub(crate) fn note(list: &mut Vec<String>, text: &str) {
    let text = quotable(text);
    if list.len() < KEPT && !list.iter().any(|known| *known == text) {
        list.push(text.into_owned());
    }
}
