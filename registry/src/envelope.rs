//! DSSE envelopes with Ed25519 signatures. They know nothing of what the payload means.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;

use crate::{PrivateKey, PublicKey};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Envelope {
    #[serde(deserialize_with = "from_base64")]
    pub(crate) payload: Vec<u8>,
    pub(crate) payload_type: String,
    pub(crate) signatures: Vec<Signature>,
}

#[derive(Deserialize)]
pub(crate) struct Signature {
    /// The public key, in hex. It only says which trusted key to try.
    #[serde(deserialize_with = "from_hex")]
    pub(crate) keyid: [u8; 32],
    #[serde(deserialize_with = "from_base64")]
    sig: Vec<u8>,
}

impl Envelope {
    pub(crate) fn new(payload_type: &str, payload: Vec<u8>) -> Self {
        Self { payload, payload_type: payload_type.to_owned(), signatures: Vec::new() }
    }

    /// The one spelling of this envelope.
    pub(crate) fn to_json(&self) -> String {
        let signatures: Vec<_> = (self.signatures.iter())
            .map(|it| format!(r#"{{"keyid":"{}","sig":"{}"}}"#, hex::encode(it.keyid), BASE64_STANDARD.encode(&it.sig)))
            .collect();
        format!(
            r#"{{"payload":"{}","payloadType":{},"signatures":[{}]}}"#,
            BASE64_STANDARD.encode(&self.payload),
            serde_json::Value::from(self.payload_type.as_str()),
            signatures.join(",")
        )
    }

    /// Appends a signature, in place of any earlier one that names the same key.
    pub(crate) fn sign(&mut self, key: &PrivateKey) {
        let keyid = *key.public_key().as_bytes();
        let sig = key.sign(&self.pre_authentication_encoding()).to_vec();
        self.signatures.retain(|earlier| earlier.keyid != keyid);
        self.signatures.push(Signature { keyid, sig });
    }

    pub(crate) fn verifies(&self, signature: &Signature, key: &PublicKey) -> bool {
        key.verifies(&self.pre_authentication_encoding(), &signature.sig)
    }

    fn pre_authentication_encoding(&self) -> Vec<u8> {
        let head = format!("DSSEv1 {} {} {} ", self.payload_type.len(), self.payload_type, self.payload.len());
        [head.as_bytes(), &self.payload].concat()
    }
}

fn from_base64<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

pub(crate) fn from_hex<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<[u8; 32], D::Error> {
    hex::FromHex::from_hex(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
