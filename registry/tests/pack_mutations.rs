//! Damages a real pack section by section, so that the framing stays whole and the damage reaches the inner readers.
#![cfg(test)]

mod oracle;

use assay_registry::wasm::{PREAMBLE_BYTES, sections};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use wasm_encoder::{CustomSection, RawSection, Section as _};

#[derive(Clone)]
struct Part {
    id: u8,
    name: Option<String>,
    data: Vec<u8>,
}

#[derive(Clone, Debug)]
enum Damage {
    Unsign,
    Remove(Index),
    Repeat(Index, Index),
    Swap(Index, Index),
    /// In one of the last three sections, which are ours.
    Splice {
        from_end: usize,
        at: Index,
        removed: usize,
        inserted: Vec<u8>,
    },
}

fn damage() -> impl Strategy<Value = Damage> {
    let tokens = ["\"", "{", "}", "[", "]", ",", "-1", "1e999", "null", "\\u001b", "\\ud800", "mcp-assay/", "é", "a"];
    let inserted = prop_oneof![
        prop::sample::select(tokens.to_vec()).prop_map(|token| token.as_bytes().to_vec()),
        prop::collection::vec(any::<u8>(), 0..6),
    ];
    prop_oneof![
        3 => Just(Damage::Unsign),
        1 => any::<Index>().prop_map(Damage::Remove),
        1 => any::<(Index, Index)>().prop_map(|(from, to)| Damage::Repeat(from, to)),
        1 => any::<(Index, Index)>().prop_map(|(one, other)| Damage::Swap(one, other)),
        6 => (0..3usize, any::<Index>(), 0..12usize, inserted)
            .prop_map(|(from_end, at, removed, inserted)| Damage::Splice { from_end, at, removed, inserted }),
    ]
}

fn damaged(damages: Vec<Damage>) -> Vec<u8> {
    let parts = sections(oracle::GENUINE).flatten();
    let mut parts: Vec<_> =
        parts.map(|it| Part { id: it.id, name: it.name.map(str::to_owned), data: it.data.to_vec() }).collect();
    for damage in damages {
        let count = parts.len();
        match damage {
            Damage::Unsign => parts.retain(|part| part.name.as_deref() != Some("mcp-assay:signatures")),
            Damage::Remove(at) => drop(parts.remove(at.index(count))),
            Damage::Repeat(from, to) => parts.insert(to.index(count + 1), from.get(&parts).clone()),
            Damage::Swap(one, other) => parts.swap(one.index(count), other.index(count)),
            Damage::Splice { from_end, at, removed, inserted } => {
                let data = &mut parts[count - 1 - from_end].data;
                let at = at.index(data.len() + 1);
                data.splice(at..data.len().min(at + removed), inserted);
            }
        }
    }
    let mut bytes = oracle::GENUINE[..PREAMBLE_BYTES].to_vec();
    for Part { id, name, data } in &parts {
        match name {
            Some(name) => CustomSection { name: name.into(), data: data.into() }.append_to(&mut bytes),
            None => RawSection { id: *id, data }.append_to(&mut bytes),
        }
    }
    bytes
}

#[test]
fn no_damage_causes_a_panic_or_passes_as_signed() {
    assert!(damaged(Vec::new()) == oracle::GENUINE);
    let config =
        ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() };
    let read_whole = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&prop::collection::vec(damage(), 1..4), |damages| {
        read_whole.update(|count| count + usize::from(oracle::check(&damaged(damages))));
        Ok(())
    });
    outcome.unwrap();
    assert!((200..3000).contains(&read_whole.get()), "the damage should be neither all fatal nor all harmless");
}
