//! What all of a proxy's sessions share.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assay_client::Endpoint;
use assay_model::Finding;
use assay_registry::net;
use assay_scan::{Admitted, REDACT_TAG, Ruling};
use foldhash::HashMap;
use globset::{GlobBuilder, GlobSet};
use lru::LruCache;
use tokio::time::Instant;

use crate::clients::{Client, Clients, locked};
use crate::rates::Buckets;
use crate::reason::Reason;
use crate::{ClientState, Event, Flag, RateLimit, Sender, Sink, Watch};

const CACHED: NonZeroUsize = NonZeroUsize::new(1_000).expect("it is above zero");
const CACHED_FOR: Duration = Duration::from_secs(60);
/// What a rule with this tag points at can be cut out, and the rest of the message kept.
const SANITIZE_TAG: &str = "sanitize";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Everything is checked and logged, and nothing is refused, withheld or rewritten.
    pub monitor: bool,
    /// Whether the server may be a cleartext URL on another machine.
    pub allows_http: bool,
    /// Whether hostile parts of arguments are cut out, in place of refusing the call.
    pub sanitizes: bool,
    /// In whose messages secrets and personal data are replaced.
    pub redacts: Vec<Sender>,
    pub rate_limits: Vec<RateLimit>,
    /// Names, with `*` and `?`.
    pub blocked_tools: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum GuardError {
    #[error(
        "the server's URL is cleartext HTTP on another machine; use https://, or accept the risk with --allow-http"
    )]
    Cleartext,
    #[error("a pattern of --block-tool cannot be read: {0}")]
    Pattern(#[from] globset::Error),
}

/// A message's digest, without its id.
pub(crate) type Key = [u8; 32];

/// When a message was judged, and what was found.
type Remembered = (Instant, Option<Arc<Ruling>>);

pub struct Guard {
    pub(crate) admitted: Admitted<'static>,
    pub(crate) options: Options,
    pub(crate) blocked_tools: GlobSet,
    pub(crate) buckets: Buckets,
    clients: Clients,
    sinks: Vec<Arc<dyn Sink>>,
    /// By rule.
    tags: HashMap<String, Arc<[String]>>,
    /// What the stateless rules said, and when. None is nothing.
    verdicts: Mutex<LruCache<Key, Remembered>>,
}

impl Guard {
    pub fn new(
        admitted: Admitted<'static>,
        options: Options,
        sinks: Vec<Arc<dyn Sink>>,
    ) -> Result<Arc<Self>, GuardError> {
        if let Endpoint::Url { url, .. } = admitted.endpoint()
            && url.parse().is_ok_and(|url: url::Url| url.scheme() == "http" && !net::is_loopback(&url))
            && !options.allows_http
        {
            return Err(GuardError::Cleartext);
        }
        let globs = options.blocked_tools.iter().map(|name| GlobBuilder::new(name).case_insensitive(true).build());
        Ok(Arc::new(Self {
            blocked_tools: GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)?,
            buckets: Buckets::new(&options.rate_limits),
            clients: Clients::default(),
            sinks,
            tags: admitted.rules().map(|(id, rule)| (id, rule.tags.as_slice().into())).collect(),
            verdicts: Mutex::new(LruCache::new(CACHED)),
            admitted,
            options,
        }))
    }

    pub fn server(&self) -> &Admitted<'static> {
        &self.admitted
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// For one session with the server. Sessions of one `client`, which is logged, share its panic stop.
    pub fn watch(self: &Arc<Self>, client: &str) -> Watch {
        Watch::new(Arc::clone(self), self.client(client))
    }

    pub(crate) fn client(&self, name: &str) -> Arc<Client> {
        self.clients.named(name)
    }

    pub fn clients(&self) -> Vec<ClientState> {
        self.clients.states()
    }

    pub(crate) fn record(&self, event: &Event) -> Result<(), String> {
        let mut sinks = self.sinks.iter();
        let Some(cause) = sinks.find_map(|sink| sink.record(event).err()) else { return Ok(()) };
        // The gate closes, and the sinks after the one that failed are told so.
        let mut refused = Event { action: crate::Action::Refused, ..event.clone() };
        refused.findings.insert(0, Reason::Unchecked.flag(&cause));
        sinks.for_each(|sink| drop(sink.record(&refused)));
        Err(cause)
    }

    pub(crate) fn cached(&self, key: &Key) -> Option<Option<Arc<Ruling>>> {
        locked(&self.verdicts).get(key).filter(|(time, _)| time.elapsed() < CACHED_FOR).map(|(_, it)| it.clone())
    }

    pub(crate) fn remember(&self, key: Key, ruling: Option<Arc<Ruling>>) {
        locked(&self.verdicts).put(key, (Instant::now(), ruling));
    }

    /// What stands in for the text that this rule points at, if the user asked for that.
    pub(crate) fn replacement(&self, rule: &str, sender: Sender) -> Option<&'static str> {
        let has = |tag: &str| self.tags.get(rule).is_some_and(|tags| tags.iter().any(|it| it == tag));
        match () {
            _ if self.options.redacts.contains(&sender) && has(REDACT_TAG) => Some("[redacted by mcp-assay]"),
            _ if self.options.sanitizes && sender == Sender::Client && has(SANITIZE_TAG) => {
                Some("[removed by mcp-assay]")
            }
            _ => None,
        }
    }

    /// Those that block come first.
    pub(crate) fn flags(&self, ruling: &Ruling) -> Vec<Flag> {
        /// A reply with a thousand addresses would otherwise be logged a thousand times over.
        const MOST: usize = 16;
        let (blocking, others): (Vec<_>, Vec<_>) = ruling.findings.iter().partition(|finding| finding.blocks);
        let failures = ruling.errors.iter().map(|cause| Reason::Unchecked.flag(cause));
        failures.chain(blocking.into_iter().chain(others).take(MOST).map(|finding| self.flag(finding))).collect()
    }

    fn flag(&self, finding: &Finding) -> Flag {
        let tags = self.tags.get(&*finding.rule).into_iter().flat_map(|tags| tags.iter());
        Flag {
            rule: finding.rule.clone(),
            title: finding.title.clone(),
            kind: finding.kind,
            severity: finding.severity,
            blocks: finding.blocks,
            tags: tags.filter(|tag| tag.starts_with(|it: char| it.is_ascii_uppercase())).cloned().collect(),
            message: finding.message.clone(),
            fix: finding.fix.clone(),
            pointer: finding.pointer.clone(),
            evidence: finding.excerpt.evidence.clone(),
        }
    }
}
