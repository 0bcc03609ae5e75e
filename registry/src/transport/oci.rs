//! One repository of an OCI registry. It is written on `http` because OCI client crates read replies of any length.

use std::cell::RefCell;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use docker_credential::DockerCredential;
use reqwest::blocking::RequestBuilder;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue, LINK, LOCATION, WWW_AUTHENTICATE};
use reqwest::{Method, StatusCode};
use semver::Version;
use serde_json::Value;
use url::Url;

use super::artifact::{self, MANIFEST_TYPE};
use super::http::{Http, Reply, may_continue};
use super::{CA_VARIABLE, Cause, Reference, TransportError, checked};
use crate::metadata::Blob;
use crate::{Claims, Digest};

/// The size of manifest that the distribution specification asks clients to accept.
const MAX_REPLY_BYTES: usize = 4 << 20;
const MAX_TAG_PAGES: usize = 100;
const HOW_TO_LOG_IN: &str = "check the name, and log in with `docker login` or `oras login`";

pub struct Repository<'a> {
    reference: &'a Reference,
    http: Http,
    authorization: RefCell<Option<HeaderValue>>,
}

fn unusable(cause: impl ToString) -> Cause {
    Cause::Unusable(cause.to_string())
}

impl<'a> Repository<'a> {
    pub fn open(reference: &'a Reference) -> Result<Self, TransportError> {
        let authorities = std::env::var_os(CA_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let http = Http::new(&reference.api, authorities.as_deref()).map_err(|cause| cause.at(reference))?;
        Ok(Self { reference, http, authorization: RefCell::default() })
    }

    /// Under the reference's tag, or else the pack's version. Returns the tag and the manifest's digest.
    pub fn push(&self, pack: &[u8], claims: &Claims) -> Result<(String, Digest), TransportError> {
        let tag = self.reference.pin.clone().unwrap_or_else(|| Reference::tag_of(&crate::version_of(&claims.manifest)));
        let (config, manifest) = artifact::describe(pack, claims);
        let push = || {
            if Reference::version_of(&tag).is_some() {
                match self.layer(&tag) {
                    Ok(layer) if layer.digest != claims.digest => {
                        return Err(unusable(format!("the tag {tag} holds other bytes, and a version never changes")));
                    }
                    Ok(_) | Err(Cause::Status(StatusCode::NOT_FOUND) | Cause::Denied(..)) => {}
                    Err(cause) => return Err(cause),
                }
            }
            [&config[..], pack].into_iter().try_for_each(|blob| self.upload(blob))?;
            let put = |request: RequestBuilder| request.header(CONTENT_TYPE, MANIFEST_TYPE).body(manifest.clone());
            self.send(Method::PUT, &self.url(&format!("manifests/{tag}"))?, MAX_REPLY_BYTES, put)
        };
        push().map_err(|cause| cause.at(self.reference))?;
        Ok((tag, Digest::of(&manifest)))
    }

    /// What the reference names. With no tag, that is the newest version, and it is returned too.
    pub(crate) fn resolve(&self) -> Result<(Blob, Option<Version>), TransportError> {
        let resolve = || {
            let pin = self.reference.pin.clone().map_or_else(|| self.newest_tag(), Ok)?;
            Ok((self.layer(&pin)?, Reference::version_of(&pin)))
        };
        resolve().map_err(|cause: Cause| cause.at(self.reference))
    }

    pub(crate) fn blob(&self, blob: &Blob) -> Result<Vec<u8>, TransportError> {
        let get = || self.send(Method::GET, &self.url(&format!("blobs/{}", blob.digest))?, blob.limit(), |it| it);
        get().and_then(|reply| checked(reply.body, blob)).map_err(|cause| cause.at(self.reference))
    }

    fn layer(&self, pin: &str) -> Result<Blob, Cause> {
        let url = self.url(&format!("manifests/{pin}"))?;
        let manifest = self.send(Method::GET, &url, MAX_REPLY_BYTES, |it| it.header(ACCEPT, MANIFEST_TYPE))?.body;
        if pin.parse().is_ok_and(|digest: Digest| digest != Digest::of(&manifest)) {
            return Err(Cause::Digest);
        }
        artifact::layer(&manifest)
    }

    fn newest_tag(&self) -> Result<String, Cause> {
        let (mut url, mut newest) = (self.url("tags/list")?, None);
        for _ in 0..MAX_TAG_PAGES {
            let reply = self.send(Method::GET, &url, MAX_REPLY_BYTES, |it| it)?;
            let page: Value = serde_json::from_slice(&reply.body).map_err(|_| unusable("its tags cannot be read"))?;
            let tags = page["tags"].as_array().into_iter().flatten().filter_map(Value::as_str);
            newest = newest.max(tags.filter_map(Reference::version_of).filter(|version| version.pre.is_empty()).max());
            let mut links = reply.header(LINK).unwrap_or_default().split('<').filter_map(|link| link.split_once('>'));
            match links.find(|(_, parameters)| parameters.contains("next")) {
                Some((next, _)) => url = reply.url.join(next).map_err(unusable)?,
                None => return newest.as_ref().map(Reference::tag_of).ok_or(unusable("no tag is a version; name one")),
            }
        }
        Err(unusable(format!("its tags fill more than the limit of {MAX_TAG_PAGES} pages; name one")))
    }

    fn upload(&self, blob: &[u8]) -> Result<(), Cause> {
        let start = self.url("blobs/uploads/")?;
        let reply = self.send(Method::POST, &start, MAX_REPLY_BYTES, |request| request.body(Vec::new()))?;
        let location = reply.header(LOCATION).ok_or_else(|| unusable("it gave no address to upload to"))?;
        let mut url = reply.url.join(location).map_err(unusable)?;
        url.query_pairs_mut().append_pair("digest", &Digest::of(blob).to_string());
        let put = |request: RequestBuilder| {
            let request = request.header(CONTENT_TYPE, "application/octet-stream").body(blob.to_vec());
            // The client's own limit would cover the whole upload.
            request.timeout(std::time::Duration::from_secs(900))
        };
        self.send(Method::PUT, &url, MAX_REPLY_BYTES, put).map(drop)
    }

    fn url(&self, path: &str) -> Result<Url, Cause> {
        self.reference.api.join(&format!("{}/{path}", self.reference.repository)).map_err(unusable)
    }

    /// Answers one challenge, since a token that allows pulling may not allow pushing.
    fn send(
        &self,
        method: Method,
        url: &Url,
        limit: usize,
        prepare: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Cause> {
        let is_own = self.check(url)?.origin() == self.reference.api.origin();
        let attempt = || {
            self.http.send(method.clone(), url, limit, |request| match &*self.authorization.borrow() {
                Some(authorization) if is_own => prepare(request).header(AUTHORIZATION, authorization),
                _ => prepare(request),
            })
        };
        let mut reply = attempt()?;
        if is_own && reply.status == StatusCode::UNAUTHORIZED {
            let answer = self.answer(reply.header(WWW_AUTHENTICATE).unwrap_or_default())?;
            self.authorization.replace(answer);
            reply = attempt()?;
        }
        reply.successful(HOW_TO_LOG_IN)
    }

    fn check<'url>(&self, url: &'url Url) -> Result<&'url Url, Cause> {
        may_continue(&self.reference.api, url).then_some(url).ok_or(unusable("it points to an address without TLS"))
    }

    fn answer(&self, challenges: &str) -> Result<Option<HeaderValue>, Cause> {
        let login = docker_credential::get_credential(match self.reference.host.as_str() {
            "docker.io" => "https://index.docker.io/v1/",
            host => host,
        });
        let challenges = http_auth::parse_challenges(challenges).unwrap_or_default();
        let answer = match (challenges.iter().find(|it| it.scheme.eq_ignore_ascii_case("bearer")), login.ok()) {
            (Some(bearer), login) => format!("Bearer {}", self.token(bearer, login.as_ref())?),
            (None, Some(DockerCredential::UsernamePassword(user, password))) => {
                format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
            }
            (None, _) => return Ok(None),
        };
        let mut answer = HeaderValue::try_from(answer).map_err(|_| unusable("its token cannot be sent"))?;
        answer.set_sensitive(true);
        Ok(Some(answer))
    }

    fn token(
        &self,
        challenge: &http_auth::ChallengeRef<'_>,
        login: Option<&DockerCredential>,
    ) -> Result<String, Cause> {
        let parameter = |name: &'static str| {
            challenge.params.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| (name, it.1.to_unescaped()))
        };
        let realm = parameter("realm").and_then(|(_, realm)| Url::parse(&realm).ok());
        let mut realm = realm.ok_or_else(|| unusable("it names no address to get a token from"))?;
        let wanted: Vec<_> = ["service", "scope"].into_iter().filter_map(parameter).collect();
        self.check(&realm)?;
        let reply = if let Some(DockerCredential::IdentityToken(token)) = login {
            let grant = [("grant_type", "refresh_token"), ("refresh_token", token), ("client_id", "mcp-assay")];
            let form =
                url::form_urlencoded::Serializer::new(String::new()).extend_pairs(grant).extend_pairs(wanted).finish();
            self.http.send(Method::POST, &realm, MAX_REPLY_BYTES, |request| {
                request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.clone())
            })
        } else {
            realm.query_pairs_mut().extend_pairs(wanted);
            self.http.send(Method::GET, &realm, MAX_REPLY_BYTES, |request| match login {
                Some(DockerCredential::UsernamePassword(user, password)) => request.basic_auth(user, Some(password)),
                _ => request,
            })
        };
        let reply: Value = serde_json::from_slice(&reply?.successful(HOW_TO_LOG_IN)?.body).unwrap_or_default();
        let token = reply["token"].as_str().or(reply["access_token"].as_str());
        token.map(str::to_owned).ok_or_else(|| unusable("its token service gave no token"))
    }
}
