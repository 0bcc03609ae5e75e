//! Who is asking. It decides whose panic stop applies, and so a header counts only from a trusted peer.

use std::net::IpAddr;

use assay_registry::Digest;
use assay_registry::listen::{Peer, bearer};
use axum::http::HeaderMap;
use axum::http::header::USER_AGENT;

use crate::Frame;

const LONGEST_ID: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Identity {
    /// It is logged.
    pub(super) name: String,
    /// Whether nothing but its connection tells it from others.
    pub(super) is_anonymous: bool,
}

impl Identity {
    pub(super) fn of(peer: &Peer, headers: &HeaderMap, trusted: &[IpAddr]) -> Self {
        let name = name(peer.address.ip(), headers, trusted);
        Self { is_anonymous: name.is_none(), name: name.unwrap_or_else(|| format!("connection {}", peer.number)) }
    }

    /// What the connections of one anonymous client have in common, in the revision that has no sessions. Anyone can
    /// claim it, so it chooses a server process and never whose panic stop applies.
    pub(super) fn program(&self, peer: &Peer, headers: &HeaderMap, frame: &Frame) -> Option<Self> {
        let info = frame.root().lookup("/params/_meta/io.modelcontextprotocol~1clientInfo")?;
        let marks = format!("{} {:?} {}", peer.address.ip(), headers.get(USER_AGENT), info.source());
        let name = format!("program {}", short(Digest::of(marks.as_bytes())));
        self.is_anonymous.then_some(Self { name, is_anonymous: true })
    }
}

fn name(peer: IpAddr, headers: &HeaderMap, trusted: &[IpAddr]) -> Option<String> {
    let is_trusted = |address: IpAddr| trusted.iter().any(|known| known.to_canonical() == address.to_canonical());
    // A proxy appends to what the client wrote, so only the end of the list is its own word.
    let forwarded = |name| headers.get_all(name).into_iter().rev().filter(|_| is_trusted(peer));
    let id = forwarded("x-client-id").next().filter(|id| !id.is_empty()).map(|id| match id.to_str() {
        Ok(text) if text.len() <= LONGEST_ID => format!("id {text}"),
        _ => format!("id {}", short(Digest::of(id.as_bytes()))),
    });
    let hops = forwarded("x-forwarded-for").flat_map(|list| list.to_str().unwrap_or_default().rsplit(','));
    let mut addresses = hops.map_while(|hop| {
        hop.trim().parse().ok().or_else(|| hop.trim().parse().ok().map(|socket: std::net::SocketAddr| socket.ip()))
    });
    let address = addresses.find(|address| !is_trusted(*address)).map(|address| format!("address {address}"));
    id.or_else(|| bearer(headers).map(|digest| format!("token {}", short(digest)))).or(address)
}

fn short(digest: Digest) -> String {
    hex::encode(&digest.as_bytes()[..16])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_peer_names_a_client() {
        let [gateway, stranger]: [IpAddr; 2] = [[192, 0, 2, 1].into(), [192, 0, 2, 2].into()];
        let named = |peer, header: &'static str, value: &str| {
            let mut headers = HeaderMap::new();
            headers.insert(header, value.parse().expect("it is text"));
            name(peer, &headers, &[gateway])
        };
        assert_eq!(named(gateway, "x-client-id", "desk-4").as_deref(), Some("id desk-4"));
        assert_eq!(named(stranger, "x-client-id", "desk-4"), None);
        let chain = "203.0.113.9, 198.51.100.7, 192.0.2.1";
        assert_eq!(named(gateway, "x-forwarded-for", chain).as_deref(), Some("address 198.51.100.7"));
        assert_eq!(named(stranger, "x-forwarded-for", chain), None);
        let by_token = named(stranger, "authorization", "Bearer made-up").expect("a token names a client");
        assert!(by_token.starts_with("token ") && !by_token.contains("made-up"));
    }
}
