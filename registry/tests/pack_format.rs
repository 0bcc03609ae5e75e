#![cfg(test)]

use assay_model::Manifest;
use assay_registry::{ABI, MAX_PACK_BYTES, Pack, PackError, PrivateKey, PublicKey, Trust, assemble, sign, wasm};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{EncodePrivateKey, EncodePublicKey};
use ed25519_dalek::{Signer, SigningKey};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use sha2::{Digest, Sha256};
use wasm_encoder::{Component, ComponentImportSection, ComponentTypeRef, CustomSection, Section};

const HEADER: &str = r#"{"format":1,"abi":"1.0.0"}"#;

fn manifest(name: &str) -> Manifest {
    serde_json::from_value(json!({
        "manifest_version": 1, "name": name, "version": "1.2.3",
        "rules": [{"id": "a-rule", "kind": "threat", "severity": "high", "subjects": ["tool"],
                   "text": {"en": {"title": "T", "message": "M", "fix": "F"}}}],
    }))
    .unwrap()
}

fn raw_key(seed: u8) -> SigningKey {
    SigningKey::from_bytes(&[seed; 32])
}

fn key(seed: u8) -> PrivateKey {
    PrivateKey::from_pem(&raw_key(seed).to_pkcs8_pem(LineEnding::LF).unwrap()).unwrap()
}

fn trust(publisher: &str, seed: u8) -> Trust {
    Trust::default().with(publisher, key(seed).public_key())
}

fn unsigned(name: &str) -> Vec<u8> {
    assemble(&Component::new().finish(), &manifest(name)).unwrap()
}

fn signed() -> Vec<u8> {
    sign(&unsigned("acme/rules"), &key(1)).unwrap()
}

fn verify(bytes: &[u8], trust: &Trust) -> Result<Pack, PackError> {
    Pack::verify(bytes.to_vec().into(), trust)
}

fn refusal(bytes: &[u8]) -> PackError {
    verify(bytes, &trust("acme", 1)).unwrap_err()
}

fn with_section(bytes: &[u8], name: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    CustomSection { name: name.into(), data: data.as_ref().into() }.append_to(&mut bytes);
    bytes
}

/// These two follow docs/pack-format.md, and share no code with the crate.
fn content_by_hand(header: &str, manifest: impl AsRef<[u8]>) -> Vec<u8> {
    with_section(&with_section(&Component::new().finish(), "mcp-assay:header", header), "mcp-assay:manifest", manifest)
}

fn envelope_by_hand(content: &[u8], name: &str, version: &str, format: u32) -> String {
    let payload = json!({"name": name, "version": version, "sha256": hex::encode(Sha256::digest(content))}).to_string();
    let kind = format!("application/vnd.mcp-assay.pack.v{format}+json");
    let signature = raw_key(1).sign(format!("DSSEv1 {} {kind} {} {payload}", kind.len(), payload.len()).as_bytes());
    json!({
        "payload": BASE64_STANDARD.encode(payload), "payloadType": kind,
        "signatures": [{"keyid": hex::encode(raw_key(1).verifying_key()), "sig": BASE64_STANDARD.encode(signature.to_bytes())}],
    })
    .to_string()
}

fn sign_by_hand(content: &[u8]) -> Vec<u8> {
    with_section(content, "mcp-assay:signatures", envelope_by_hand(content, "acme/rules", "1.2.3", 1))
}

fn manifest_json(name: &str) -> String {
    serde_json::to_string(&manifest(name)).unwrap()
}

#[test]
fn a_signed_pack_is_what_the_manual_describes() {
    let bytes = signed();
    assert_eq!(bytes, sign_by_hand(&content_by_hand(HEADER, manifest_json("acme/rules"))));
    let pack = verify(&bytes, &trust("acme", 1)).unwrap();
    assert_eq!(pack.manifest(), &manifest("acme/rules"));
    assert_eq!(pack.digest().to_string(), format!("sha256:{}", hex::encode(Sha256::digest(&bytes))));
}

#[test]
fn borrowed_bytes_are_not_copied() {
    let bytes: &'static [u8] = signed().leak();
    assert!(std::ptr::eq(Pack::verify(bytes.into(), &trust("acme", 1)).unwrap().bytes(), bytes));
}

#[test]
fn the_abi_is_the_version_of_the_wit_package() {
    assert!(include_str!("../../wit/pack.wit").contains(&format!("package mcp-assay:pack@{ABI};")));
}

#[test]
fn each_refusal_has_its_own_cause() {
    assert!(matches!(refusal(b""), PackError::NotAPack(_)));
    assert!(matches!(refusal(b"\0asm\x01\0\0\0"), PackError::NotAPack(_)));
    assert!(matches!(refusal(&Component::new().finish()), PackError::NotAPack(_)));
    assert!(matches!(refusal(&unsigned("acme/rules")), PackError::Unsigned));
    assert!(matches!(refusal(&vec![0; MAX_PACK_BYTES + 1]), PackError::TooLarge));
    assert!(matches!(verify(&signed(), &trust("acme", 2)), Err(PackError::UntrustedKey { .. })));
    assert!(matches!(verify(&signed(), &Trust::default()), Err(PackError::UntrustedKey { .. })));
    assert!(matches!(
        verify(&signed(), &trust("other", 1)),
        Err(PackError::WrongPublisher { trusted_for, .. }) if trusted_for == "other"
    ));
}

#[test]
fn other_formats_and_abis_are_refused() {
    let with_header = |header: &str| refusal(&sign_by_hand(&content_by_hand(header, manifest_json("acme/rules"))));
    assert!(matches!(with_header(r#"{"format":2,"abi":[2]}"#), PackError::FormatVersion(2)));
    for abi in ["0.9.0", "1.1.0", "2.0.0", "1.0.0-rc.1"] {
        let error = with_header(&json!({"format": 1, "abi": abi}).to_string());
        assert!(matches!(error, PackError::Abi(found) if found.to_string() == abi));
    }
    let content = unsigned("acme/rules");
    let later = with_section(&content, "mcp-assay:signatures", envelope_by_hand(&content, "acme/rules", "1.2.3", 2));
    assert!(matches!(refusal(&later), PackError::FormatVersion(2)));
}

#[test]
fn the_recorded_abi_comes_from_the_imports() {
    let importing = |interface: &str| {
        let mut component = Component::new();
        component.section(ComponentImportSection::new().import(interface, ComponentTypeRef::Instance(0)));
        assemble(&component.finish(), &manifest("acme/rules"))
    };
    assert!(matches!(importing("mcp-assay:pack/host@2.0.0"), Err(PackError::Abi(abi)) if abi.major == 2));
    let pack = importing("mcp-assay:pack/host@1.0.7").unwrap();
    let header = wasm::sections(&pack).flatten().find(|section| section.name == Some("mcp-assay:header")).unwrap();
    assert_eq!(header.data, br#"{"format":1,"abi":"1.0.7"}"#);
    importing("wasi:io/streams@2.0.0").unwrap();
}

#[test]
fn the_manifest_is_not_read_before_the_signature_is_checked() {
    let pack = sign_by_hand(&content_by_hand(HEADER, "not JSON"));
    assert!(matches!(verify(&pack, &trust("acme", 2)), Err(PackError::UntrustedKey { .. })));
    assert!(matches!(refusal(&pack), PackError::Manifest(_)));
}

#[test]
fn a_publisher_cannot_sign_for_another() {
    for claimed in ["mcp-assay/poisoning", "other/rules", "acme/other"] {
        let pack = sign_by_hand(&content_by_hand(HEADER, manifest_json(claimed)));
        assert!(matches!(refusal(&pack), PackError::Altered(_)), "{claimed}");
    }
    let content = unsigned("acme/rules");
    let older = with_section(&content, "mcp-assay:signatures", envelope_by_hand(&content, "acme/rules", "9.0.0", 1));
    assert!(matches!(refusal(&older), PackError::Altered(_)));
}

#[test]
fn the_bundle_key_vouches_for_built_in_packs_only() {
    let bundle = Trust::for_bundle(&key(1).public_key().to_pem()).unwrap();
    verify(&sign(&unsigned("mcp-assay/poisoning"), &key(1)).unwrap(), &bundle).unwrap();
    assert!(matches!(verify(&signed(), &bundle), Err(PackError::WrongPublisher { .. })));
}

#[test]
fn only_an_unsigned_third_party_pack_is_admitted_unsigned() {
    let bytes = unsigned("acme/rules");
    let pack = Pack::admit_unsigned(bytes.clone().into()).unwrap();
    assert_eq!(pack.digest().as_bytes()[..], Sha256::digest(&bytes)[..]);
    assert!(matches!(Pack::admit_unsigned(unsigned("mcp-assay/owasp").into()), Err(PackError::PosesAsBuiltIn(_))));
    assert!(matches!(Pack::admit_unsigned(signed().into()), Err(PackError::Signed)));
}

#[test]
fn nothing_comes_twice_or_after_the_envelope() {
    let (content, pack) = (unsigned("acme/rules"), signed());
    let envelope = envelope_by_hand(&content, "acme/rules", "1.2.3", 1);
    for bytes in [
        [&pack[..], &[0]].concat(),
        with_section(&pack, "note", ""),
        sign_by_hand(&pack),
        sign_by_hand(&with_section(&content, "mcp-assay:manifest", manifest_json("acme/rules"))),
        sign_by_hand(&with_section(&content, "mcp-assay:header", HEADER)),
        with_section(&content, "mcp-assay:signatures", format!("{envelope} ")),
        with_section(&content, "mcp-assay:signatures", envelope.replacen('{', r#"{"extra":1,"#, 1)),
    ] {
        assert!(matches!(refusal(&bytes), PackError::Altered(_)));
    }
    assert!(matches!(assemble(&content, &manifest("acme/rules")), Err(PackError::NotAPack(_))));
}

#[test]
fn countersigning_keeps_the_earlier_signatures() {
    let twice = sign(&signed(), &key(2)).unwrap();
    verify(&twice, &trust("acme", 1)).unwrap();
    verify(&twice, &trust("acme", 2)).unwrap();
    verify(&twice, &trust("other", 1).with("acme", key(2).public_key())).unwrap();
    assert_eq!(sign(&twice, &key(2)).unwrap(), twice);

    let full = (2..=16).fold(signed(), |pack, seed| sign(&pack, &key(seed)).unwrap());
    verify(&full, &trust("acme", 16)).unwrap();
    assert!(matches!(sign(&full, &key(17)), Err(PackError::TooManySignatures(16))));
}

#[test]
fn an_altered_pack_is_not_countersigned() {
    let mut pack = signed();
    let at = pack.windows(6).position(|window| window == b"a-rule").unwrap();
    pack[at] = b'b';
    assert!(matches!(sign(&pack, &key(2)), Err(PackError::Altered(_))));
    assert!(matches!(verify(&pack, &Trust::default()), Err(PackError::Altered(_))));
}

#[test]
fn a_pack_with_an_interpreter_inside_fits() {
    let component = with_section(&Component::new().finish(), "interpreter", vec![7; 20 << 20]);
    let pack = sign(&assemble(&component, &manifest("acme/rules")).unwrap(), &key(1)).unwrap();
    assert!(verify(&pack, &trust("acme", 1)).unwrap().bytes().len() > 20 << 20);
}

#[test]
fn keys_are_read_as_people_save_them() {
    let private = raw_key(1).to_pkcs8_pem(LineEnding::CRLF).unwrap();
    let public = raw_key(1).verifying_key().to_public_key_pem(LineEnding::CRLF).unwrap();
    let expected = key(1).public_key();
    assert_eq!(PrivateKey::from_pem(&format!("\u{feff}{}\r\n", *private)).unwrap().public_key(), expected);
    assert_eq!(PublicKey::from_pem(&format!("\u{feff}{}", public.trim())).unwrap(), expected);
    assert_eq!(PublicKey::from_pem(&public.replace("\r\n", "  \n\n    ")).unwrap(), expected);
    assert!(PrivateKey::from_pem(&public).is_err());
    assert!(PublicKey::from_pem(&private).is_err());
    assert_ne!(PrivateKey::generate().unwrap().public_key(), PrivateKey::generate().unwrap().public_key());
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    let (pack, trust) = (signed(), trust("acme", 1));
    for at in 0..pack.len() {
        assert!(verify(&pack[..at], &trust).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut changed = pack.clone();
            changed[at] ^= 1 << bit;
            assert!(verify(&changed, &trust).is_err(), "bit {bit} of byte {at}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn no_edit_of_a_signed_pack_is_accepted(
        at: prop::sample::Index,
        removed in 0..4usize,
        inserted in prop::collection::vec(any::<u8>(), 0..4),
    ) {
        static PACK: std::sync::LazyLock<(Vec<u8>, Trust)> = std::sync::LazyLock::new(|| (signed(), trust("acme", 1)));
        let (pack, trust) = &*PACK;
        let at = at.index(pack.len() + 1);
        let edited = [&pack[..at], &inserted, &pack[(at + removed).min(pack.len())..]].concat();
        prop_assert_eq!(verify(&edited, trust).is_ok(), edited == *pack);
    }
}
