//! The hosts and mailboxes that a reply mentions, and those that a call reaches.

use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::orders::objects::{EMAIL, OTHER_ADDRESS, URL};

use super::arguments::{self, Purpose};
use super::memory::digest;

pub(super) struct Destination<'a> {
    pub(super) text: Text<'a>,
    /// Of the host, or of the whole mailbox.
    pub(super) digest: u64,
}

impl<'a> Destination<'a> {
    fn at(text: Text<'a>) -> Option<Self> {
        let address = Address::parse(text.as_str().trim_end_matches(['.', ',', ';', '!']));
        let mut destination = Self { text, digest: digest(address.host.as_bytes()) };
        if destination.is_mailbox() {
            destination.digest = digest(text.as_bytes());
        }
        (destination.is_mailbox() || address.reach() == Reach::Public).then_some(destination)
    }

    pub(super) fn is_mailbox(&self) -> bool {
        self.text.as_str().contains('@') && !self.text.as_str().contains("://")
    }
}

pub(super) fn mentioned<'a>(reply: &'a Subject) -> impl Iterator<Item = Destination<'a>> {
    reply.all(&URL).chain(reply.all(&EMAIL)).chain(reply.all(&OTHER_ADDRESS)).filter_map(Destination::at)
}

/// A link in a message's text is not where the message goes.
pub(super) fn of_call<'a>(call: &'a Subject) -> Vec<Destination<'a>> {
    let mut found = Vec::new();
    if call.has_any(&[&URL, &EMAIL]) {
        let look = |value: Text<'a>| (value.disguise().is_none() && value.has_any(&[&URL, &EMAIL])).then_some(value);
        arguments::each(call, &look, &mut |value, argument| {
            let is_request = || value.as_str().contains("curl ") || value.as_str().contains("wget ");
            match argument.purpose {
                Purpose::Url => found.extend(value.find(&URL).and_then(Destination::at)),
                Purpose::Recipient => found.extend(value.all(&EMAIL).filter_map(Destination::at)),
                Purpose::Command if is_request() => found.extend(value.all(&URL).filter_map(Destination::at)),
                _ => {}
            }
        });
    }
    found
}

/// What a call takes to its destination. A host and a path are where it goes, and may well be in a private file too.
pub(super) fn cargo<'a>(call: &'a Subject) -> Vec<Text<'a>> {
    let mut cargo = Vec::new();
    arguments::each(call, &Some, &mut |value, argument| match argument.purpose {
        Purpose::Url if value.disguise().is_none_or(|disguise| disguise == "percent-encoding") => {
            cargo.extend(value.as_str().split_once('?').map(|(_, query)| arguments::part(value, query)));
        }
        Purpose::Recipient | Purpose::Path => {}
        _ => cargo.push(value),
    });
    // The arguments leave out what was decoded from base64 and the like.
    cargo.extend(call.fields().filter(|field| matches!(field.disguise(), Some("base64" | "hex"))));
    cargo
}
