//! The open lanes.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::StatusCode;
use foldhash::HashMap;
use tokio::sync::oneshot;

use super::identity::Identity;
use super::lane::{self, Lane, Tenancy};
use super::{Rejection, Site};
use crate::Id;
use crate::clients::locked;

const INTERNAL_ERROR: i32 = -32_603;
/// Many clients leave without ending their session. One that is idle for this long makes room for another.
const ABANDONED: Duration = Duration::from_secs(60);

struct Entry {
    lane: Lane,
    owner: Identity,
    /// Whether it serves the modern revision, where no id is shown.
    is_modern: bool,
    /// Dropping it ends the lane.
    _alive: oneshot::Sender<()>,
}

#[derive(Default)]
pub(super) struct Table(Mutex<HashMap<String, Entry>>);

impl Table {
    pub(super) fn open_session(site: &Arc<Site>, client: &Identity) -> Result<Lane, Rejection> {
        add(&mut locked(&site.table.0), site, client, Tenancy::Session)
    }

    /// A session that was opened under a name is hidden from every other.
    pub(super) fn session(&self, id: &str, client: &Identity) -> Option<Lane> {
        let may_use = |entry: &&Entry| !entry.is_modern && (entry.owner.is_anonymous || entry.owner == *client);
        locked(&self.0).get(id).filter(may_use).map(|entry| entry.lane.clone())
    }

    /// The modern revision has no sessions, so programs that share a token may use one id at once. The second of
    /// them gets a lane of its own, and no id is rewritten.
    pub(super) fn of_client(
        site: &Arc<Site>,
        client: &Identity,
        tenancy: Tenancy<'_>,
        ids: Vec<Id>,
    ) -> Result<Lane, Rejection> {
        let mut entries = locked(&site.table.0);
        let own = entries.values().filter(|entry| entry.is_modern && entry.owner == *client).map(|entry| &entry.lane);
        let lane = match own.filter(|lane| lane.is_free_for(&ids)).min_by_key(|lane| lane.opened()).cloned() {
            Some(lane) => lane,
            None => add(&mut entries, site, client, tenancy)?,
        };
        Ok(lane.claiming(ids))
    }

    pub(super) fn remove(&self, id: &str) {
        locked(&self.0).remove(id);
    }
}

fn add(
    entries: &mut HashMap<String, Entry>,
    site: &Arc<Site>,
    client: &Identity,
    tenancy: Tenancy<'_>,
) -> Result<Lane, Rejection> {
    let unavailable = |cause| Rejection(StatusCode::SERVICE_UNAVAILABLE, INTERNAL_ERROR, cause);
    if entries.len() >= site.options.max_sessions {
        let idlest = entries.iter().map(|(id, entry)| (entry.lane.idle_for(), id)).max();
        let abandoned = idlest.filter(|(idle, _)| *idle >= ABANDONED).map(|(_, id)| id.clone());
        entries
            .remove(&abandoned.ok_or(unavailable("too many sessions are open; try later, or raise --max-sessions"))?);
    }
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|_| unavailable("no session id could be made"))?;
    let (alive, removed) = oneshot::channel::<()>();
    // Nobody can come back to the lane of a connection that has closed.
    let closed = match tenancy {
        Tenancy::Client(peer) if client.is_anonymous => Some(peer.closed()),
        _ => None,
    };
    let unwanted = async move {
        match closed {
            Some(closed) => tokio::select! { _ = removed => {}, () = closed => {} },
            None => drop(removed.await),
        }
    };
    let lane = lane::start(Arc::clone(site), hex::encode(random), client.name.clone(), tenancy, unwanted);
    let entry = Entry { lane: lane.clone(), owner: client.clone(), is_modern: tenancy.is_modern(), _alive: alive };
    entries.insert(lane.id().to_owned(), entry);
    Ok(lane)
}
