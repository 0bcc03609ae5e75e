//! The loop that keeps requests in flight. Each request that falls due is counted exactly once.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use assay_client::{Connection, Error, RequestId};
use tokio::sync::Notify;

use super::schedule::Schedule;
use super::tally::{Kind, Tally};
use super::{Figures, Load, Request};

/// How long after the end a request that was due before it may still be sent.
const GRACE: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);

struct Flight {
    due: Duration,
    sent: Duration,
}

/// Returns the figures, and the error that ended the run early.
pub(super) async fn drive(
    connection: &mut Connection,
    request: &Request,
    load: &Load,
    timeout: Duration,
    progress: &dyn Fn(&Figures),
) -> (Figures, Option<Error>) {
    let (mut schedule, mut tally) = (Schedule::new(load.rate, load.duration), Tally::new(request.list));
    // Ids ascend, so the first is the one that has waited longest.
    let mut flights: BTreeMap<RequestId, Flight> = BTreeMap::new();
    let (alarm, start) = (Arc::new(Notify::new()), Instant::now());
    let _clock = schedule.start_clock(start, alarm.clone());
    let mut shown = Duration::ZERO;

    let breakdown = loop {
        let now = start.elapsed();
        while let Some((id, reply)) = connection.next_settled() {
            match flights.remove(&id) {
                Some(flight) if now - flight.sent > timeout => tally.lost(Kind::Timeout, now - flight.due),
                Some(flight) => tally.settled(&reply, now - flight.due, now),
                None => {}
            }
        }
        while let Some(oldest) = flights.first_entry().filter(|oldest| now - oldest.get().sent > timeout) {
            connection.give_up(*oldest.key());
            tally.lost(Kind::Timeout, now - oldest.remove().due);
        }

        while let Some(due) = schedule.next(now).filter(|due| *due <= now) {
            if now - due > timeout || now > load.duration + GRACE {
                tally.lost(Kind::Unsent, now - due);
            } else if flights.len() < load.users && !connection.is_congested() {
                flights.insert(connection.queue(&request.template).await, Flight { due, sent: now });
            } else {
                break;
            }
            schedule.advance();
        }
        if now >= load.duration && flights.is_empty() && schedule.next(now).is_none() {
            break None;
        }

        if now - shown >= PROGRESS_EVERY {
            shown = now;
            progress(&tally.figures(now));
        }
        if let Err(error) = connection.turn(alarm.notified(), timeout).await {
            break Some(error);
        }
    };

    let now = start.elapsed();
    flights.into_values().for_each(|flight| tally.lost(Kind::Broken, now - flight.due));
    while let Some(due) = schedule.next(now).filter(|due| *due < now) {
        tally.lost(Kind::Unsent, now - due);
        schedule.advance();
    }
    (tally.figures(now.min(load.duration)), breakdown)
}
