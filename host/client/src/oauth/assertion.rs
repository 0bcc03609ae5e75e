//! Client credentials with a signed assertion (`private_key_jwt`, RFC 7523).

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, Request};
use ring::rand::{self, SystemRandom};
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, RSA_PKCS1_SHA256, RsaKeyPair};
use rmcp::transport::auth::OAuthTokenResponse;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::LoginError;
use super::error::one_line;
use super::guard::Guard;
use super::login::Login;

const LIFETIME_SECONDS: i64 = 300;

enum Key {
    P256(Box<EcdsaKeyPair>),
    Rsa(Box<RsaKeyPair>),
}

impl Key {
    fn read(pem: &str) -> Result<Self, LoginError> {
        // A CI system may have joined the lines, or written their ends as `\n`.
        let body = pem.split("-----").nth(2).unwrap_or_default().replace(r"\n", "");
        let der = BASE64_STANDARD.decode(body.split_whitespace().collect::<String>()).unwrap_or_default();
        let p256 = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &der, &SystemRandom::new());
        let rsa = |_| RsaKeyPair::from_pkcs8(&der).map(|key| Self::Rsa(key.into()));
        p256.map(|key| Self::P256(key.into())).or_else(rsa).map_err(|_| LoginError::UnusableKey)
    }

    fn sign(&self, mut claims: Value) -> Option<String> {
        let random = SystemRandom::new();
        claims["jti"] = BASE64_URL_SAFE_NO_PAD.encode(rand::generate::<[u8; 16]>(&random).ok()?.expose()).into();
        let header = json!({"alg": if matches!(self, Self::P256(_)) { "ES256" } else { "RS256" }, "typ": "JWT"});
        let signed = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = match self {
            Self::P256(key) => key.sign(&random, signed.as_bytes()).ok()?.as_ref().to_vec(),
            Self::Rsa(key) => {
                let mut signature = vec![0; key.public().modulus_len()];
                key.sign(&RSA_PKCS1_SHA256, &random, signed.as_bytes(), &mut signature).ok()?;
                signature
            }
        };
        Some(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
    }
}

pub(super) async fn present(guard: &Guard, login: &Login, pem: &str) -> Result<OAuthTokenResponse, LoginError> {
    let (client, now) = (&login.client_id, Timestamp::now().as_second());
    // The audience is the issuer. With the token endpoint, one authorization server could get another's assertion.
    let claims = json!({"iss": client, "sub": client, "aud": login.issuer, "iat": now, "exp": now + LIFETIME_SECONDS});
    let assertion = Key::read(pem)?.sign(claims).ok_or(LoginError::UnusableKey)?;
    let scopes = login.scopes.join(" ");
    let fields = [
        ("grant_type", "client_credentials"),
        ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
        ("client_assertion", &assertion),
        ("client_id", client),
        ("resource", &login.resource),
        ("scope", &scopes),
    ];
    let fields = fields.into_iter().filter(|(_, value)| !value.is_empty());
    let mut request = Request::new(Method::POST, guard.check(&login.token_endpoint)?);
    request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
    request.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json"));
    *request.body_mut() = Some(form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into());

    let response = guard.send(request).await?;
    if response.status().is_success() {
        return serde_json::from_slice(response.body()).map_err(|_| LoginError::UnusableToken);
    }
    let refusal: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    let mut words = vec![format!("HTTP {}", response.status())];
    words.extend(["error", "error_description"].iter().filter_map(|key| refusal[key].as_str().map(str::to_owned)));
    let secrets = login.secrets().into_iter().chain([assertion.as_str()]);
    Err(LoginError::Denied(one_line(&secrets.fold(words.join(": "), |text, secret| text.replace(secret, "[masked]")))))
}

#[cfg(test)]
mod tests {
    use ring::signature::{ECDSA_P256_SHA256_FIXED, KeyPair, UnparsedPublicKey};

    use super::*;

    #[test]
    fn a_key_signs_however_its_lines_were_kept() {
        let der = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new()).expect("a key");
        let text = BASE64_STANDARD.encode(der);
        for end in ["\n", "\r\n", " ", r"\n"] {
            let pem = ["-----BEGIN PRIVATE KEY-----", &text[..64], &text[64..], "-----END PRIVATE KEY-----"].join(end);
            let Ok(key @ Key::P256(pair)) = &Key::read(&pem) else { panic!("{end:?} was not read") };
            let token = key.sign(json!({})).expect("a token");
            let (signed, signature) = token.rsplit_once('.').expect("three parts");
            let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).expect("base64");
            let public = UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, pair.public_key());
            assert!(public.verify(signed.as_bytes(), &signature).is_ok());
        }
        assert!(matches!(Key::read("made-up-secret"), Err(LoginError::UnusableKey)));
    }
}
