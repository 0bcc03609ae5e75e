//! Chooses the release of an npm package that npm would install.

use std::collections::HashMap;

use assay_model::Phrase;
use assay_registry::transport::Downloader;
use base64::prelude::{BASE64_STANDARD, Engine};
use nodejs_semver::{Range, Version};
use serde::Deserialize;
use serde_json::Value as Json;

use super::npmrc::{Npmrc, PUBLIC_HOST};
use super::release::{Packing, Release};
use super::{FetchError, METADATA_BYTES, ini};

const ACCEPT: &str = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";

#[derive(Deserialize)]
struct Packument {
    #[serde(default, rename = "dist-tags")]
    tags: HashMap<String, String>,
    #[serde(default)]
    versions: HashMap<String, Manifest>,
}

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    deprecated: Json,
    #[serde(default)]
    dist: Json,
}

pub(super) fn resolve(name: &str, wanted: &str) -> Result<Release, FetchError> {
    // An alias, a path or a URL in place of the version would bring other code under this name.
    if !is_name(name) || wanted.contains([':', '/', '\\']) {
        return Err(FetchError::Spec(
            [name, wanted].join("@").trim_end_matches('@').into(),
            Phrase("npm:NAME or npm:NAME@VERSION", "npm:NOMBRE o npm:NOMBRE@VERSIÓN").get(),
        ));
    }
    let settings = Npmrc::of_user()?;
    let registry = settings.registry(name)?;
    let downloader = Downloader::new(
        &registry,
        &settings.route()?,
        Phrase("log in with `npm login`", "inicia sesión con `npm login`").get(),
    )?;
    let unusable = |cause: &dyn std::fmt::Display| FetchError::Metadata(cause.to_string());
    let address = registry.join(&format!("./{}", name.replace('/', "%2f"))).map_err(|error| unusable(&error))?;
    let login = settings.authorization(&address).or_else(|| ini::login_in(&registry));
    let page = match downloader.get(&address, ACCEPT, login.as_deref(), METADATA_BYTES) {
        Err(error) if error.is_not_found() => return Err(FetchError::NoPackage),
        page => page?,
    };
    let packument: Packument = serde_json::from_slice(&page.body).map_err(|error| unusable(&error))?;
    let tag = settings.get("tag").unwrap_or("latest");
    let chosen = packument.choose(wanted.trim(), tag).and_then(|version| packument.versions.get_key_value(version));
    let (version, Manifest { dist, .. }) =
        chosen.ok_or_else(|| FetchError::NoVersion(if wanted.is_empty() { tag } else { wanted }.to_owned()))?;
    Version::parse(version).map_err(|_| {
        unusable(&Phrase("the version is no version number", "la versión no es un número de versión").get())
    })?;

    let tarball = dist["tarball"]
        .as_str()
        .ok_or_else(|| unusable(&Phrase("it names no tarball", "no indica ningún archivo tar").get()))?;
    let mut url = page.url.join(tarball).map_err(|error| unusable(&error))?;
    // A mirror may pass on the public registry's addresses.
    if url.host_str() == Some(PUBLIC_HOST) {
        url = registry.join(&format!(".{}", url.path())).map_err(|error| unusable(&error))?;
    }
    let own_login = login.filter(|_| url.origin() == registry.origin());
    let is_safe = url.scheme() == "https" || url.origin() == registry.origin();
    let authorization = settings.authorization(&url).filter(|_| is_safe).or(own_login);
    Ok(Release {
        version: version.clone(),
        url,
        packing: Packing::Tarball,
        digests: digests(dist),
        downloader,
        authorization,
    })
}

fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~!*'()".contains(&byte))
    };
    match name.strip_prefix('@') {
        Some(scoped) => scoped.split_once('/').is_some_and(|(scope, name)| is_part(scope) && is_part(name)),
        None => is_part(name) && !name.starts_with('-'),
    }
}

fn digests(dist: &Json) -> Vec<(String, Vec<u8>)> {
    let integrity = dist["integrity"].as_str().unwrap_or_default().split_whitespace().filter_map(|entry| {
        let (algorithm, digest) = entry.split('?').next()?.split_once('-')?;
        Some((algorithm.to_owned(), BASE64_STANDARD.decode(digest).unwrap_or_default()))
    });
    let shasum = dist["shasum"].as_str().and_then(|sum| hex::decode(sum).ok()).filter(|sum| !sum.is_empty());
    integrity.chain(shasum.map(|sum| ("sha1".to_owned(), sum))).collect()
}

impl Packument {
    /// As `npm-pick-manifest` does, but for `engines`: the default tag if it fits, and else the highest version that
    /// fits. Either way, one that is deprecated comes last.
    fn choose(&self, wanted: &str, default_tag: &str) -> Option<&String> {
        let is_any = wanted.is_empty() || wanted == "*";
        let range = match Range::parse(if is_any { "*" } else { wanted }) {
            Ok(range) if !self.tags.contains_key(wanted) => range,
            _ => return self.tags.get(wanted),
        };
        let fitting = self.versions.iter().filter_map(|(text, manifest)| {
            let (version, is_default) = (Version::parse(text).ok()?, self.tags.get(default_tag) == Some(text));
            let is_current =
                !(manifest.deprecated == true || manifest.deprecated.as_str().is_some_and(|it| !it.is_empty()));
            (range.satisfies(&version) || is_any && is_default).then_some((
                is_current,
                is_default && is_current,
                version,
                text,
            ))
        });
        fitting.max().map(|(.., text)| text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_chosen_as_npm_does() {
        let packument: Packument = serde_json::from_value(serde_json::json!({
            "dist-tags": {"latest": "1.2.0", "next": "3.0.0-rc.1"},
            "versions": {"1.0.0": {}, "1.2.0": {}, "1.3.0": {}, "2.0.0": {}, "2.1.0": {"deprecated": "no"}, "3.0.0-rc.1": {}},
        }))
        .expect("a packument");
        for (wanted, expected) in [
            ("", Some("1.2.0")),
            ("^1", Some("1.2.0")),
            (">1.2 <2 || 0.1", Some("1.3.0")),
            (">=2", Some("2.0.0")),
            ("2.1.0", Some("2.1.0")),
            ("v1.0.0", Some("1.0.0")),
            ("next", Some("3.0.0-rc.1")),
            ("^3.0.0-rc.0", Some("3.0.0-rc.1")),
            ("3", None),
            ("beta", None),
        ] {
            assert_eq!(packument.choose(wanted, "latest").map(String::as_str), expected, "{wanted}");
        }
    }
}
