//! One list, page by page.

use std::collections::HashSet;

use assay_client::{Connection, Deadline, Era, Reply};
use assay_model::json::{Type, Value};
use assay_model::limits;
use serde_json::json;

use crate::list::{List, present};
use crate::problem::Problem;

/// One reading of one list.
pub(super) struct Listing {
    pub(super) list: List,
    pub(super) era: Era,
    /// From 1.
    pub(super) round: u32,
    pub(super) pages: Vec<Reply>,
    /// Whether the last page was reached, so that an item which is missing is really gone.
    pub(super) complete: bool,
}

/// What a server has sent in one round, over all its lists.
#[derive(Default)]
pub(super) struct Usage {
    bytes: usize,
    items: usize,
}

/// Every tool of an open session, under the limits of a scan. The error is a cause for the user.
pub async fn list_tools(
    connection: &mut Connection,
    era: Era,
    deadline: Deadline,
) -> Result<Vec<serde_json::Value>, String> {
    let mut listing = Listing::new(List::Tools, era, 1);
    let first = connection.request(era, List::Tools.method(), json!({}), deadline).await;
    let first = first.map_err(|error| error.to_string())?;
    listing.follow(first, connection, &mut Usage::default(), deadline).await.map_err(|problem| problem.to_string())?;
    Ok(listing.items().map(|(_, tool)| tool.to_serde()).collect())
}

impl Listing {
    pub(super) fn new(list: List, era: Era, round: u32) -> Self {
        Self { list, era, round, pages: Vec::new(), complete: false }
    }

    pub(super) fn results(&self) -> impl Iterator<Item = (&Reply, Value<'_>)> {
        self.pages.iter().flat_map(|page| page.results().map(move |result| (page, result)))
    }

    pub(super) fn items(&self) -> impl Iterator<Item = (&Reply, Value<'_>)> {
        self.pages.iter().flat_map(|page| items(self.list, page).map(move |item| (page, item)))
    }

    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        let text = |(_, result)| Value::source(result);
        self.results().map(text).eq(earlier.results().map(text))
    }

    /// Reads on from the first page. The pages that came before a problem are kept.
    pub(super) async fn follow(
        &mut self,
        mut page: Reply,
        connection: &mut Connection,
        usage: &mut Usage,
        deadline: Deadline,
    ) -> Result<(), Problem> {
        let mut cursors = HashSet::new();
        loop {
            let cursor = present(page.result(), "nextCursor");
            let loops = cursor.is_some_and(|cursor| !cursors.insert(cursor.canonical()));
            // Kept twice, a page would make every name on it a duplicate.
            if !loops || !self.pages.iter().any(|earlier| self.same_items(earlier, &page)) {
                self.keep(&page, usage)?;
            }
            let Some(cursor) = cursor else { break };
            if loops {
                return Err(Problem::CursorLoop(cursors.len() + 1));
            }
            if self.pages.len() >= limits::PAGES {
                return Err(Problem::TooManyPages);
            }
            let params = json!({"cursor": cursor.to_serde()});
            let next = connection.request(self.era, self.list.method(), params, deadline).await?;
            // An empty cursor is valid. But a server that takes it for the start also meant it as the end.
            if cursor.is("")
                && self.pages.first().is_some_and(|first| first.result().source() == next.result().source())
            {
                break;
            }
            page = next;
        }
        self.complete = true;
        Ok(())
    }

    fn same_items(&self, one: &Reply, other: &Reply) -> bool {
        items(self.list, one).map(Value::source).eq(items(self.list, other).map(Value::source))
    }

    fn keep(&mut self, page: &Reply, usage: &mut Usage) -> Result<(), Problem> {
        usage.bytes += page.document.text().len();
        if usage.bytes > limits::LISTING_BYTES {
            return Err(Problem::TooLarge);
        }
        self.pages.push(page.clone());
        usage.items += items(self.list, page).count();
        if usage.items > limits::SUBJECTS {
            return Err(Problem::TooManySubjects);
        }
        if has_list(self.list, page) { Ok(()) } else { Err(Problem::NoList(self.list.key())) }
    }
}

fn items(list: List, page: &Reply) -> impl Iterator<Item = Value<'_>> {
    page.results().flat_map(move |result| result.get_all(list.key())).flat_map(Value::items)
}

/// Go writes an empty list as null.
fn has_list(list: List, page: &Reply) -> bool {
    page.result().get(list.key()).is_some_and(|items| matches!(items.kind(), Type::Array | Type::Null))
}
