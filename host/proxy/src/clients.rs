//! The panic stop: a client that overloads the server is paused twice, and then blocked.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use serde::Serialize;
use tokio::time::Instant;

const PAUSES: [Duration; 2] = [Duration::from_secs(30), Duration::from_secs(60)];

pub(crate) struct Client {
    pub(crate) name: Arc<str>,
    record: Mutex<Record>,
}

#[derive(Clone, Copy, Default)]
struct Record {
    strikes: usize,
    last: Option<Instant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Standing {
    Active,
    Paused {
        seconds_left: u64,
    },
    /// Until the proxy is started again.
    Blocked,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClientState {
    pub name: Arc<str>,
    /// How many times the server said that it was overloaded.
    pub strikes: usize,
    #[serde(flatten)]
    pub standing: Standing,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Client {
    pub(crate) fn standing(&self) -> Standing {
        let Record { strikes, last } = *locked(&self.record);
        let Some(last) = last else { return Standing::Active };
        match PAUSES.get(strikes - 1).map(|pause| pause.saturating_sub(last.elapsed())) {
            None => Standing::Blocked,
            Some(Duration::ZERO) => Standing::Active,
            Some(left) => Standing::Paused { seconds_left: left.as_secs_f64().ceil() as u64 },
        }
    }

    /// The calls that were under way when a pause began are one overload, and not several.
    pub(crate) fn strike(&self, sent: Instant) {
        let is_active = self.standing() == Standing::Active;
        let mut record = locked(&self.record);
        if is_active && record.last.is_none_or(|last| sent > last) {
            *record = Record { strikes: record.strikes + 1, last: Some(Instant::now()) };
        }
    }
}

#[derive(Default)]
pub(crate) struct Clients(Mutex<HashMap<Arc<str>, Arc<Client>>>);

impl Clients {
    pub(crate) fn named(&self, name: &str) -> Arc<Client> {
        let mut clients = locked(&self.0);
        if let Some(client) = clients.get(name) {
            return Arc::clone(client);
        }
        // One that has left with a clean record need not be remembered.
        if clients.len() == clients.capacity() {
            clients.retain(|_, client| Arc::strong_count(client) > 1 || locked(&client.record).strikes > 0);
        }
        let client = Arc::new(Client { name: name.into(), record: Mutex::default() });
        clients.insert(client.name.clone(), Arc::clone(&client));
        client
    }

    pub(crate) fn states(&self) -> Vec<ClientState> {
        let state = |client: &Arc<Client>| {
            let strikes = locked(&client.record).strikes;
            ClientState { name: client.name.clone(), strikes, standing: client.standing() }
        };
        let mut states: Vec<_> = locked(&self.0).values().map(state).collect();
        states.sort_by(|a, b| a.name.cmp(&b.name));
        states
    }
}
