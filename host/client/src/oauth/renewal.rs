//! New tokens for a login. The server is not asked where to get them, so it cannot name another issuer.

use std::time::Duration;

use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, ClientCredentialsConfig, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, OAuthTokenResponse, StoredCredentials,
};
use serde_json::json;

use super::guard::Guard;
use super::login::{Grant, Login, server_url};
use super::{LoginError, Logins, assertion};
use crate::block_on;

impl Logins {
    /// Replaces tokens that have run out or were turned down. It blocks, and cannot be called from async code.
    pub fn renew(&self, stale: &Login, timeout: Duration) -> Result<Login, LoginError> {
        // A refresh token may work only once, and a second use may end the login.
        let _turn = self.take_turn(&stale.url)?;
        let mut login = self.find(&stale.url)?.ok_or(LoginError::Removed)?;
        if login.tokens == stale.tokens {
            let response = block_on(request_tokens(&login, timeout))??;
            login.accept(&response)?;
            self.save(&login)?;
        }
        Ok(login)
    }
}

pub(super) async fn request_tokens(login: &Login, timeout: Duration) -> Result<OAuthTokenResponse, LoginError> {
    if !login.summary().renewable {
        return Err(LoginError::NotRenewable);
    }
    let named_issuer = login.issuer_named.then_some(login.issuer.as_str());
    let guard = Guard::new(&server_url(&login.url)?, named_issuer, Some(&login.resource), timeout);
    if let Some(key) = &login.client_key {
        return assertion::present(&guard, login, key).await;
    }
    let exchange = async {
        let mut manager = AuthorizationManager::new_with_oauth_http_client(&login.url, guard.clone()).await?;
        manager.set_metadata(metadata(login));
        match login.grant {
            Grant::AuthorizationCode => refresh(manager, login).await,
            Grant::ClientCredentials => present_secret(manager, login).await,
        }
    };
    exchange.await.map_err(|error| guard.explain(&error, &login.secrets()))
}

fn metadata(login: &Login) -> AuthorizationMetadata {
    let mut metadata = AuthorizationMetadata::default();
    metadata.issuer = Some(login.issuer.clone());
    metadata.token_endpoint.clone_from(&login.token_endpoint);
    // rmcp needs one, though no browser is involved.
    metadata.authorization_endpoint.clone_from(&login.token_endpoint);
    // The default of RFC 8414.
    let methods = login.token_endpoint_auth_methods.as_ref().map_or(json!(["client_secret_basic"]), |it| json!(it));
    metadata.additional_fields.insert("token_endpoint_auth_methods_supported".to_owned(), methods);
    metadata
}

async fn refresh(mut manager: AuthorizationManager, login: &Login) -> Result<OAuthTokenResponse, AuthError> {
    let tokens = &login.tokens;
    let tokens = json!({"access_token": tokens.access, "token_type": "bearer", "refresh_token": tokens.refresh});
    let held = StoredCredentials::new(login.client_id.clone(), serde_json::from_value(tokens).ok(), Vec::new(), None);
    let store = InMemoryCredentialStore::new();
    store.save(held.with_issuer(Some(login.issuer.clone()))).await?;
    manager.set_credential_store(store);
    let mut client = OAuthClientConfig::new(&login.client_id, &login.url);
    client.client_secret.clone_from(&login.client_secret);
    manager.configure_client(client)?;
    manager.refresh_token().await
}

async fn present_secret(mut manager: AuthorizationManager, login: &Login) -> Result<OAuthTokenResponse, AuthError> {
    let client = ClientCredentialsConfig::ClientSecret {
        client_id: login.client_id.clone(),
        client_secret: login.client_secret.clone().unwrap_or_default(),
        scopes: login.scopes.clone(),
        resource: Some(login.resource.clone()),
    };
    manager.validate_client_credentials_metadata(&client)?;
    manager.configure_client_credentials(&client)?;
    manager.exchange_client_credentials(&client).await
}
