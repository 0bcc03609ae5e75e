//! What must hold for any bytes at all. The property test and the fuzzer share it.

use std::sync::LazyLock;

use assay_registry::{Claims, Pack, PrivateKey, PublicKey, Trust, sign};

/// The only pack that the trusted key has signed.
pub(crate) const GENUINE: &[u8] = include_bytes!("../../../fixtures/kept/0.1.0/rules.wasm");
const TRUSTED_KEY: &str = include_str!("../../../fixtures/kept/0.1.0/test-only.key.pub");

/// Returns whether the bytes got as far as being read whole, by someone who trusts nothing.
pub(crate) fn check(bytes: &[u8]) -> bool {
    static TRUST: LazyLock<Trust> =
        LazyLock::new(|| Trust::default().with("acme", PublicKey::from_pem(TRUSTED_KEY).expect("the key is read")));
    static GENUINE_PACK: LazyLock<Pack> =
        LazyLock::new(|| Pack::verify(GENUINE.into(), &TRUST).expect("the kept pack is verified"));
    static FORGER: LazyLock<PrivateKey> = LazyLock::new(|| PrivateKey::generate().expect("a key is made"));

    let countersigned = sign(bytes, &FORGER).ok();
    for candidate in [Some(bytes.to_vec()), countersigned].into_iter().flatten() {
        // Anyone may add a signature of their own, and nothing else.
        match Pack::verify_if_signed(candidate.into(), &TRUST) {
            Ok(pack) if pack.is_signed() => {
                assert!(pack.code() == GENUINE_PACK.code() && pack.manifest() == GENUINE_PACK.manifest(), "a forgery");
            }
            Ok(pack) => assert!(!pack.manifest().name.starts_with("mcp-assay/"), "an unsigned built-in pack"),
            Err(refusal) => assert!(!refusal.to_string().contains(char::is_control), "{refusal:?} steers a terminal"),
        }
    }
    Claims::read(bytes).is_ok()
}
