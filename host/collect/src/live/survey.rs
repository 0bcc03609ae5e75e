//! Asking a server for everything that it lists.

use std::collections::HashMap;
use std::time::Duration;

use assay_client::{Client, Deadline, Era, Error, Reply, Session};
use serde_json::json;

use super::pages::{Listing, Usage};
use crate::list::List;
use crate::problem::Problem;
use crate::{Options, greeting};

/// How long a list that was not promised is waited for, and how long when such requests are known to be ignored.
const UNDECLARED_WAIT: Duration = Duration::from_secs(3);
const IGNORED_WAIT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Survey {
    pub(super) sessions: Vec<Session>,
    /// Without those that only repeat the one before.
    pub(super) listings: Vec<Listing>,
    /// Lists that were declared, and then not found.
    pub(super) refused: Vec<List>,
    pub(super) problems: Vec<Problem>,
}

/// Nothing more can be asked of the server. The cause has been recorded.
struct Stop;

impl Survey {
    pub(super) async fn run(&mut self, client: &mut Client, options: &Options) {
        let first = match client.open().await {
            Ok(session) => session,
            Err(error) => return self.problems.push(error.into()),
        };
        if self.visit(client, &first, options).await.is_err() {
            return;
        }
        let visited = match client.open_other(&first).await {
            Ok(Some(second)) => self.visit(client, &second, options).await,
            Ok(None) => Ok(()),
            Err(error) => {
                let step = if first.era == Era::Modern { "initialize" } else { "server/discover" };
                return self.problems.push(Problem::from(error).during(step));
            }
        };
        if visited.is_ok() {
            client.sample_session_id().await;
        }
    }

    async fn visit(&mut self, client: &mut Client, session: &Session, options: &Options) -> Result<(), Stop> {
        self.sessions.push(session.clone());
        let mut visit = Visit { survey: self, client, session, options, usage: HashMap::new() };
        let (promised, others): (Vec<_>, Vec<_>) = List::ALL.into_iter().partition(|list| visit.is_promised(*list));
        visit.rounds(promised, 1).await?;
        // These come last, because some servers die of a method that they do not know.
        let served = visit.try_undeclared(others).await?;
        visit.rounds(served, 2).await
    }
}

/// The listings of one session.
struct Visit<'a> {
    survey: &'a mut Survey,
    client: &'a mut Client,
    session: &'a Session,
    options: &'a Options,
    usage: HashMap<u32, Usage>,
}

impl Visit<'_> {
    fn is_declared(&self, list: List) -> bool {
        greeting::capability(self.session.greeting.result(), list).is_some()
    }

    /// Whether the scan is incomplete without an answer for `list`.
    fn is_promised(&self, list: List) -> bool {
        match list {
            List::Tools => self.is_declared(list) || !List::ALL.into_iter().any(|other| self.is_declared(other)),
            // Templates have no capability of their own, and many servers with resources have never heard of them.
            List::Templates => self.is_declared(list) && !self.client.drops_unknown_methods(),
            List::Prompts | List::Resources => self.is_declared(list),
        }
    }

    async fn rounds(&mut self, mut lists: Vec<List>, from: u32) -> Result<(), Stop> {
        for round in from..=self.options.repeat.max(1) {
            for list in std::mem::take(&mut lists) {
                let deadline = Deadline::after(self.options.timeout);
                let first = self.client.connection.request(self.session.era, list.method(), json!({}), deadline).await;
                if self.read(list, round, first, deadline).await? {
                    lists.push(list);
                }
            }
        }
        Ok(())
    }

    /// Asks for all at once, so that silence is paid for once. Returns the lists that were served.
    async fn try_undeclared(&mut self, lists: Vec<List>) -> Result<Vec<List>, Stop> {
        let patience = if self.client.ignores_unknown_methods() { IGNORED_WAIT } else { UNDECLARED_WAIT };
        let deadline = Deadline::after(self.options.timeout).within(patience);
        let mut requests = Vec::new();
        for list in lists {
            requests
                .push((list, self.client.connection.send(self.session.era, list.method(), json!({}), deadline).await));
        }
        let mut served = Vec::new();
        for (list, id) in requests {
            let first = self.client.connection.reply(id, deadline).await;
            let is_absent = match &first {
                Ok(page) => page.result().members().next().is_none(),
                Err(error) => error.is_silence() || error.is_answer() || matches!(error, Error::Network(_)),
            };
            if !is_absent && self.read(list, 1, first, Deadline::after(self.options.timeout)).await? {
                served.push(list);
            }
        }
        Ok(served)
    }

    /// Reads a list from its first answer on. Returns whether it is worth asking for again.
    async fn read(
        &mut self,
        list: List,
        round: u32,
        first: Result<Reply, Error>,
        deadline: Deadline,
    ) -> Result<bool, Stop> {
        let mut listing = Listing::new(list, self.session.era, round);
        let outcome = match first {
            Ok(page) => {
                let usage = self.usage.entry(round).or_default();
                listing.follow(page, &mut self.client.connection, usage, deadline).await.map(|()| true)
            }
            Err(error) if error.is_method_not_found() => {
                if self.is_declared(list) && list != List::Templates {
                    self.survey.refused.push(list);
                }
                listing.complete = true;
                Ok(false)
            }
            Err(error) => Err(error.into()),
        };
        let is_first_page = listing.pages.len() == 1 && round == 1;
        let previous = self.survey.listings.iter().rfind(|other| (other.list, other.era) == (list, listing.era));
        if !previous.is_some_and(|previous| listing.repeats(previous)) {
            self.survey.listings.push(listing);
        }

        let can_go_on = match &outcome {
            Ok(again) => return Ok(*again),
            // Some servers give one stock result for every method that they do not know.
            Err(Problem::NoList(_)) if is_first_page && (list == List::Templates || !self.is_promised(list)) => {
                return Ok(false);
            }
            Err(Problem::Connection(error)) => error.is_answer(),
            Err(problem) => !matches!(problem, Problem::TooLarge | Problem::TooManySubjects),
        };
        self.survey.problems.extend(outcome.err().map(|problem| problem.during(list.method())));
        if can_go_on { Ok(false) } else { Err(Stop) }
    }
}
