//! What is kept of a login.

use jiff::Timestamp;
use rmcp::transport::auth::OAuthTokenResponse;
use serde::{Deserialize, Serialize};
use url::Url;

use super::LoginError;

/// A token this close to its end would run out during the scan.
const MARGIN_SECONDS: i64 = 30;

/// It has no `Debug`, so that no token is printed by accident.
#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    /// The only URL that the access token is sent to.
    pub(super) url: String,
    pub(super) resource: String,
    pub(super) issuer: String,
    /// Whether the user named the issuer.
    pub(super) issuer_named: bool,
    /// The only URL that the refresh token and the client secret are sent to.
    pub(super) token_endpoint: String,
    pub(super) token_endpoint_auth_methods: Option<Vec<String>>,
    pub(super) grant: Grant,
    pub(super) client_id: String,
    pub(super) client_secret: Option<String>,
    /// PEM. It signs assertions in place of a secret, and is never sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) client_key: Option<String>,
    pub(super) scopes: Vec<String>,
    pub(super) tokens: Tokens,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Grant {
    AuthorizationCode,
    ClientCredentials,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Tokens {
    pub(super) access: String,
    pub(super) refresh: Option<String>,
    pub(super) expires: Option<Timestamp>,
}

/// A login without its secrets.
#[derive(Debug, Serialize)]
pub struct LoginSummary {
    pub url: String,
    pub issuer: String,
    pub scopes: Vec<String>,
    /// Of the access token.
    pub expires: Option<Timestamp>,
    pub renewable: bool,
}

impl Login {
    pub fn header(&self) -> (String, String) {
        ("Authorization".to_owned(), format!("Bearer {}", self.tokens.access))
    }

    pub fn secrets(&self) -> Vec<&str> {
        let all = [
            Some(&self.tokens.access),
            self.tokens.refresh.as_ref(),
            self.client_secret.as_ref(),
            self.client_key.as_ref(),
        ];
        all.into_iter().flatten().map(String::as_str).filter(|secret| !secret.is_empty()).collect()
    }

    pub fn is_due(&self) -> bool {
        self.tokens.expires.is_some_and(|end| end.as_second() - Timestamp::now().as_second() < MARGIN_SECONDS)
    }

    pub fn summary(&self) -> LoginSummary {
        LoginSummary {
            url: self.url.clone(),
            issuer: self.issuer.clone(),
            scopes: self.scopes.clone(),
            expires: self.tokens.expires,
            renewable: self.grant == Grant::ClientCredentials || self.tokens.refresh.is_some(),
        }
    }

    pub(super) fn accept(&mut self, response: &OAuthTokenResponse) -> Result<(), LoginError> {
        let response = serde_json::to_value(response).map_err(|_| LoginError::UnusableToken)?;
        let text = |key: &str| response[key].as_str().filter(|text| !text.is_empty());
        let is_bearer = text("token_type").is_some_and(|kind| kind.eq_ignore_ascii_case("bearer"));
        let access = text("access_token").filter(|token| is_bearer && token.bytes().all(|it| it.is_ascii_graphic()));
        let end = response["expires_in"].as_i64().and_then(|life| Timestamp::now().as_second().checked_add(life));
        self.tokens = Tokens {
            access: access.ok_or(LoginError::UnusableToken)?.to_owned(),
            refresh: text("refresh_token").map(str::to_owned),
            expires: end.and_then(|end| Timestamp::from_second(end).ok()),
        };
        if let Some(granted) = text("scope") {
            self.scopes = granted.split_whitespace().map(str::to_owned).collect();
        }
        Ok(())
    }
}

/// The one spelling of a URL: the letter case of its host, a default port and a fragment make no difference.
pub(super) fn server_url(typed: &str) -> Result<Url, LoginError> {
    let mut url = Url::parse(typed).map_err(|error| LoginError::Url(error.to_string()))?;
    url.set_fragment(None);
    Ok(url)
}
