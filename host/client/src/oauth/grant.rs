//! Logging in: by the authorization code flow with PKCE, or with client credentials.

use std::time::Duration;

use assay_model::say;
use rmcp::transport::auth::{AuthError, OAuthClientConfig, OAuthTokenResponse};
use serde_json::Value;

use super::callback::{Answer, Callback};
use super::discovery::{Discovered, discover, parameter};
use super::error::one_line;
use super::guard::{Guard, has_user, is_confidential};
use super::login::{Grant, Login, Tokens, server_url};
use super::{LoginError, Logins, renewal};
use crate::block_on;

const REQUEST_WAIT: Duration = Duration::from_secs(30);
/// Some authorization servers give a refresh token only for this scope.
const OFFLINE: &str = "offline_access";

pub struct LoginRequest {
    pub url: String,
    pub flow: Flow,
    /// Empty for those that the server asks for.
    pub scopes: Vec<String>,
    /// The only authorization server to accept. A client secret goes to no other, so it needs one.
    pub issuer: Option<String>,
    /// For the browser to come back, and at most that for each request.
    pub timeout: Duration,
}

pub enum Flow {
    /// Port 0 takes a free one.
    Browser {
        registration: Registration,
        port: u16,
    },
    ClientCredentials {
        id: String,
        secret: String,
    },
    /// Client credentials with a private key, as PEM.
    Assertion {
        id: String,
        key: String,
    },
}

/// How the authorization server comes to know this client.
pub enum Registration {
    Dynamic,
    /// The URL of a client id metadata document. A server that reads none gets a dynamic registration.
    Document(String),
    Existing {
        id: String,
        secret: Option<String>,
    },
}

impl Logins {
    /// Replaces the URL's login, if this one succeeds. `visit` gets the address for the browser. It blocks, and cannot
    /// be called from async code.
    pub fn log_in(&self, request: &LoginRequest, visit: &dyn Fn(&str)) -> Result<Login, LoginError> {
        let login = block_on(log_in(request, visit))??;
        let _turn = self.take_turn(&login.url)?;
        self.save(&login)?;
        Ok(login)
    }
}

async fn log_in(request: &LoginRequest, visit: &dyn Fn(&str)) -> Result<Login, LoginError> {
    let server = server_url(&request.url)?;
    if !is_confidential(&server) {
        return Err(LoginError::Url(say!(
            "tokens travel only over https://, or over http:// to this machine",
            "los tokens solo viajan por https://, o por http:// hacia este equipo"
        )));
    }
    if has_user(&server) {
        return Err(LoginError::Url(say!(
            "it holds a user name or password, which a scan sends instead",
            "contiene un nombre de usuario o una contraseña, que el análisis envía en su lugar"
        )));
    }
    let timeout = request.timeout.min(REQUEST_WAIT);
    let guard = Guard::new(&server, request.issuer.as_deref(), None, timeout);
    let mut found = discover(&server, &guard).await?;
    check_issuer(request, &found.issuer)?;

    let methods = found.metadata.additional_fields.get("token_endpoint_auth_methods_supported");
    let mut login = Login {
        url: server.into(),
        resource: found.resource.clone(),
        issuer: found.issuer.clone(),
        issuer_named: request.issuer.is_some(),
        token_endpoint: found.metadata.token_endpoint.clone(),
        token_endpoint_auth_methods: methods.and_then(|methods| serde_json::from_value(methods.clone()).ok()),
        grant: Grant::AuthorizationCode,
        client_id: String::new(),
        client_secret: None,
        client_key: None,
        scopes: match &request.scopes[..] {
            [] => found.manager.select_initial_scopes(&[]).await,
            scopes => scopes.to_vec(),
        },
        tokens: Tokens::default(),
    };
    let offers_offline = found.metadata.scopes_supported.iter().flatten().any(|scope| scope == OFFLINE);
    let response = match &request.flow {
        Flow::ClientCredentials { id, secret } | Flow::Assertion { id, key: secret } => {
            login.scopes.retain(|scope| scope != OFFLINE);
            login.grant = Grant::ClientCredentials;
            login.client_id.clone_from(id);
            let is_key = matches!(request.flow, Flow::Assertion { .. });
            *(if is_key { &mut login.client_key } else { &mut login.client_secret }) = Some(secret.clone());
            renewal::request_tokens(&login, timeout).await?
        }
        Flow::Browser { registration, port } => {
            if offers_offline && !login.scopes.is_empty() && !login.scopes.iter().any(|scope| scope == OFFLINE) {
                login.scopes.push(OFFLINE.to_owned());
            }
            let browser = Browser { guard: &guard, registration, port: *port, patience: request.timeout, visit };
            browser.authorize(&mut found, &mut login).await?
        }
    };
    login.accept(&response)?;
    Ok(login)
}

fn check_issuer(request: &LoginRequest, found: &str) -> Result<(), LoginError> {
    let has_secret = matches!(
        request.flow,
        Flow::ClientCredentials { .. }
            | Flow::Assertion { .. }
            | Flow::Browser { registration: Registration::Existing { secret: Some(_), .. }, .. }
    );
    match &request.issuer {
        Some(expected) if expected.trim_end_matches('/') != found.trim_end_matches('/') => {
            Err(LoginError::OtherIssuer { expected: expected.clone(), found: one_line(found) })
        }
        None if has_secret => Err(LoginError::IssuerNeeded(one_line(found))),
        _ => Ok(()),
    }
}

struct Browser<'a> {
    guard: &'a Guard,
    registration: &'a Registration,
    port: u16,
    patience: Duration,
    visit: &'a dyn Fn(&str),
}

impl Browser<'_> {
    /// Also fills in the login's client.
    async fn authorize(&self, found: &mut Discovered, login: &mut Login) -> Result<OAuthTokenResponse, LoginError> {
        self.guard.check_for_browser(&found.metadata.authorization_endpoint)?;
        let has_pkce = found.metadata.code_challenge_methods_supported.iter().flatten().any(|method| method == "S256");
        if found.is_published && !has_pkce {
            return Err(LoginError::NoPkce);
        }
        let callback = Callback::bind(self.port)?;
        let scopes: Vec<&str> = login.scopes.iter().map(String::as_str).collect();
        let client = self.client(found, &callback.address(), &scopes).await?;
        login.client_id.clone_from(&client.client_id);
        login.client_secret.clone_from(&client.client_secret);
        let secrets = login.secrets();
        let explain = |error: AuthError| self.guard.explain(&error, &secrets);

        // `iss` guards against a server that mixes two authorization servers up, and so does naming the one.
        found.manager.set_allow_missing_response_issuer(login.issuer_named);
        found.manager.configure_client(client).map_err(explain)?;
        let address = found.manager.get_authorization_url(&scopes).await.map_err(explain)?;
        let state = parameter(&address, "state").ok_or_else(|| explain(AuthError::AuthorizationRequired))?;
        (self.visit)(&address);

        let Answer { code, iss, error, error_description, .. } = callback.wait(&state, self.patience).await?;
        if let Some(other) = iss.as_ref().filter(|iss| **iss != found.issuer) {
            return Err(LoginError::OtherIssuer { expected: one_line(&found.issuer), found: one_line(other) });
        }
        // rmcp checks this only with a code, and an error from an unknown sender must not be shown either.
        let sends_iss = found.metadata.additional_fields.get("authorization_response_iss_parameter_supported");
        if iss.is_none() && sends_iss == Some(&Value::Bool(true)) {
            return Err(explain(AuthError::AuthorizationServerMissingIssuer { expected_issuer: found.issuer.clone() }));
        }
        let (Some(code), None) = (code, &error) else {
            let words = [error.unwrap_or_else(|| say!("no code was sent", "no se envió ningún código"))]
                .into_iter()
                .chain(error_description);
            return Err(LoginError::Denied(one_line(&words.collect::<Vec<_>>().join(": "))));
        };
        // rmcp refuses any `iss` where no metadata names an issuer.
        let iss = iss.as_deref().filter(|_| found.is_published);
        found.manager.exchange_code_for_token_with_issuer(&code, &state, iss).await.map_err(explain)
    }

    async fn client(
        &self,
        found: &mut Discovered,
        back: &str,
        scopes: &[&str],
    ) -> Result<OAuthClientConfig, LoginError> {
        let reads_documents = found.metadata.additional_fields.get("client_id_metadata_document_supported");
        match self.registration {
            Registration::Existing { id, secret } => {
                let mut client = OAuthClientConfig::new(id, back);
                client.client_secret.clone_from(secret);
                Ok(client)
            }
            Registration::Document(url) if reads_documents == Some(&Value::Bool(true)) => {
                Ok(OAuthClientConfig::new(url, back))
            }
            _ if found.metadata.registration_endpoint.is_none() => Err(LoginError::NoRegistration),
            _ => {
                let registered = found.manager.register_client("mcp-assay", back, scopes).await;
                registered.map_err(|error| self.guard.explain(&error, &[]))
            }
        }
    }
}
