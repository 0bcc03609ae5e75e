//! `oci://HOST/REPOSITORY[:TAG|@DIGEST]`.

use std::fmt;
use std::str::FromStr;

use semver::Version;
use url::Url;

use crate::{Digest, net};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// With its port, if it has one.
    pub(super) host: String,
    pub(super) repository: String,
    /// A tag, or a manifest's digest.
    pub(super) pin: Option<String>,
    /// The root of the registry's API.
    pub(super) api: Url,
}

impl Reference {
    pub const SCHEME: &str = "oci://";

    pub(crate) fn is_same_repository(&self, other: &Self) -> bool {
        (&self.api, &self.repository) == (&other.api, &other.repository)
    }

    /// A tag cannot hold `+`, so `_` stands for it, as in Helm.
    pub(super) fn tag_of(version: &Version) -> String {
        version.to_string().replace('+', "_")
    }

    pub(super) fn version_of(tag: &str) -> Option<Version> {
        tag.replace('_', "+").parse().ok()
    }
}

impl FromStr for Reference {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const SHAPE: &str = "write oci://HOST/REPOSITORY in lower case, with :TAG or @sha256:DIGEST if you wish";
        let (host, rest) = text.strip_prefix(Self::SCHEME).and_then(|rest| rest.split_once('/')).ok_or(SHAPE)?;
        let (named, digest) = rest.split_once('@').map_or((rest, None), |(named, digest)| (named, Some(digest)));
        let (repository, tag) = named.split_once(':').map_or((named, None), |(name, tag)| (name, Some(tag)));

        let is_made_of = |text: &str, first: &[u8], others: &[u8]| {
            let is_in = |byte: u8, signs: &[u8]| byte.is_ascii_alphanumeric() || signs.contains(&byte);
            text.bytes().next().is_some_and(|byte| is_in(byte, first)) && text.bytes().all(|byte| is_in(byte, others))
        };
        let is_tag = |tag: &str| tag.len() <= 128 && is_made_of(tag, b"_", b"._-");
        if !(is_made_of(host, b"[", b".-:[]") && repository.split('/').all(is_part) && tag.is_none_or(is_tag)) {
            return Err(SHAPE);
        }
        let digest = digest.map(str::parse::<Digest>).transpose()?;
        // Docker Hub's API is not at the name that people write.
        let api_host = if host == "docker.io" { "registry-1.docker.io" } else { host };
        let api = |scheme: &str| Url::parse(&format!("{scheme}://{api_host}/v2/")).map_err(|_| SHAPE);
        let api = if net::is_loopback(&api("https")?) { api("http")? } else { api("https")? };
        let pin = digest.map(|digest| digest.to_string()).or(tag.map(str::to_owned));
        Ok(Self { host: host.to_owned(), repository: repository.to_owned(), pin, api })
    }
}

/// The distribution specification's `[a-z0-9]+((\.|_|__|-+)[a-z0-9]+)*`.
fn is_part(part: &str) -> bool {
    let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit();
    let is_joint = |joint: &str| matches!(joint, "." | "_" | "__") || joint.bytes().all(|byte| byte == b'-');
    part.starts_with(is_plain) && part.ends_with(is_plain) && part.split(is_plain).all(is_joint)
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}/{}", Self::SCHEME, self.host, self.repository)?;
        match &self.pin {
            Some(pin) => write!(formatter, "{}{pin}", if pin.contains(':') { '@' } else { ':' }),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_tags_follow_the_distribution_specification() {
        let is_taken = |rest: &str| format!("oci://registry.example/{rest}").parse::<Reference>().is_ok();
        for valid in ["a", "a.b/c_d/e__f/g---h", "a:_draft", "a:V1.0-b_7"] {
            assert!(is_taken(valid), "{valid}");
        }
        for invalid in ["", "a//b", "A", "_a", "a-", "a..b", "a___b", "a.-b", "a:", "a:.b", "a:-b"] {
            assert!(!is_taken(invalid), "{invalid}");
        }
    }
}
