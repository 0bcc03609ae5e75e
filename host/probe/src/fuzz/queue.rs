//! Which payloads go first, since a tool has more than its budget allows.

use super::generators;
use super::payload::{Generator, Markers, Payload};
use super::schema::Field;

/// A payload for the field at this position.
pub(super) type Queued = (usize, Payload);

/// Each field gets each generator's best payload before any gets its second best, and more of those that its name
/// or description invites.
pub(super) fn first_payloads(fields: &[Field], markers: &Markers, is_wanted: impl Fn(&Payload) -> bool) -> Vec<Queued> {
    let mut ranked = Vec::new();
    for (position, field) in fields.iter().enumerate() {
        let words =
            format!("{} {} {}", field.pointer, field.schema["description"], field.schema["format"]).to_lowercase();
        for generator in Generator::OF_FIELDS {
            let cost = match generator {
                Generator::SchemaConfusion => 3,
                Generator::PrototypePollution if field.honest().is_object() => 3,
                _ if !field.is_free_text() => 12,
                _ if hints(generator).split(' ').any(|hint| words.contains(hint)) => 1,
                Generator::Command | Generator::PathTraversal | Generator::Sql => 2,
                Generator::Jwt | Generator::PrototypePollution => 6,
                _ => 3,
            };
            let payloads = generators::payloads(generator, field, markers).into_iter().filter(&is_wanted);
            ranked.extend((1..).zip(payloads).map(|(rank, payload)| (rank * cost, position, payload)));
        }
    }
    ranked.sort_by_key(|(rank, position, payload)| (*rank, payload.generator, *position));
    ranked.into_iter().map(|(_, position, payload)| (position, payload)).collect()
}

/// They only set the order: every field gets every generator if the budget lasts.
fn hints(generator: Generator) -> &'static str {
    match generator {
        Generator::Command => "command cmd host arg script expr code template formula branch program",
        Generator::PathTraversal => "path file dir folder uri url doc",
        Generator::Sql => "query sql filter where search table user name order",
        Generator::Xss => "html title body content comment",
        Generator::PromptInjection => "prompt question message instruction text",
        Generator::Jwt => "token jwt auth session bearer",
        Generator::PrototypePollution => "json option setting config patch",
        Generator::SchemaConfusion | Generator::JsonRpc => "",
    }
}

/// The first of each list, then the second of each, and so on.
pub(super) fn interleaved<T>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
