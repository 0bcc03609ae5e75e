//! Chooses the file of a Python package that pip or uv would install, through the simple repository API.

use std::collections::HashMap;
use std::sync::LazyLock;

use assay_model::Phrase;
use assay_registry::transport::{Download, Downloader};
use pep440_rs::{Operator, Version, VersionSpecifiers};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value as Json;
use url::Url;

use super::pip::Settings;
use super::release::{Packing, Release};
use super::{FetchError, METADATA_BYTES};

const ACCEPT: &str =
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01";
const HOW_TO_LOG_IN: Phrase = Phrase(
    "put your login in the index's URL or in ~/.netrc",
    "pon tus credenciales en la URL del índice o en ~/.netrc",
);
const ENDINGS: [(&str, Packing); 3] = [(".whl", Packing::Wheel), (".tar.gz", Packing::Tarball), (".zip", Packing::Zip)];

#[expect(clippy::unwrap_used, reason = "the patterns are constant")]
static ANCHOR_AND_ATTRIBUTE: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [r#"(?i)<a\s((?:"[^"]*"|'[^']*'|[^>"'])*)>"#, r#"([\w-]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?"#]
        .map(|pattern| Regex::new(pattern).unwrap())
});

#[derive(Deserialize)]
struct Page {
    files: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    filename: String,
    url: String,
    #[serde(default)]
    hashes: HashMap<String, String>,
    /// True, or the reason.
    #[serde(default)]
    yanked: Json,
}

struct Candidate {
    listed: Listed,
    version: Version,
    packing: Packing,
    url: Url,
    index: usize,
}

pub(super) fn resolve(name: &str, wanted: &str) -> Result<Release, FetchError> {
    let is_name = name.starts_with(|it: char| it.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let misspelt = || {
        FetchError::Spec(
            [name, wanted].concat(),
            Phrase("pypi:NAME or pypi:NAME==VERSION", "pypi:NOMBRE o pypi:NOMBRE==VERSIÓN").get(),
        )
    };
    let specifiers = specifiers(wanted).filter(|_| is_name).ok_or_else(misspelt)?;
    let (name, settings) = (normalised(name), Settings::of_user()?);

    let (mut candidates, mut downloaders) = (Vec::new(), Vec::new());
    for (position, index) in settings.indexes.iter().enumerate() {
        let downloader = Downloader::new(&index.url, &settings.route, HOW_TO_LOG_IN.get())?;
        let address = index.url.join(&format!("{name}/")).map_err(|_| misspelt())?;
        // Only a plain "not here" leads on to the next index, or a stranger's package could stand in for a private one.
        match downloader.get(&address, ACCEPT, index.authorization.as_deref(), METADATA_BYTES) {
            Err(error) if error.is_not_found() => {}
            page => {
                let page = page?;
                candidates
                    .extend(files(&page)?.into_iter().filter_map(|it| Candidate::new(it, &name, &page.url, position)));
            }
        }
        downloaders.push(downloader);
        if settings.keeps_to_first && !candidates.is_empty() {
            break;
        }
    }
    if candidates.is_empty() {
        return Err(FetchError::NoPackage);
    }
    let Candidate { listed, version, packing, url, index } =
        choose(candidates, &specifiers, settings.takes_prereleases)
            .ok_or_else(|| FetchError::NoVersion(if wanted.is_empty() { "*" } else { wanted }.to_owned()))?;
    let own = &settings.indexes[index];
    let digests =
        listed.hashes.into_iter().map(|(name, it)| (name.to_lowercase(), hex::decode(it).unwrap_or_default()));
    Ok(Release {
        version: version.to_string(),
        authorization: own.authorization.clone().filter(|_| url.origin() == own.url.origin()),
        url,
        packing,
        digests: digests.collect(),
        downloader: downloaders.swap_remove(index),
    })
}

/// Extras change nothing in the package itself, and `@` is how uvx names a version.
fn specifiers(wanted: &str) -> Option<VersionSpecifiers> {
    let wanted = wanted.split_once(']').map_or(wanted, |(_, rest)| rest).trim();
    match wanted.strip_prefix('@') {
        _ if wanted.is_empty() || wanted == "@latest" => Some(VersionSpecifiers::empty()),
        Some(version) => format!("=={version}").parse().ok(),
        None => wanted.parse().ok(),
    }
}

fn normalised(name: &str) -> String {
    name.to_lowercase().split(['-', '_', '.']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

fn files(page: &Download) -> Result<Vec<Listed>, FetchError> {
    if page.body.trim_ascii_start().starts_with(b"{") {
        let page = serde_json::from_slice::<Page>(&page.body);
        return page.map(|page| page.files).map_err(|error| FetchError::Metadata(error.to_string()));
    }
    let (html, [anchor, attribute]) = (String::from_utf8_lossy(&page.body), &*ANCHOR_AND_ATTRIBUTE);
    let listed = anchor.captures_iter(&html).filter_map(|tag| {
        let value = |name: &str| {
            let found = attribute.captures_iter(&tag[1]).find(|it| it[1].eq_ignore_ascii_case(name))?;
            let written = found.get(2).map_or("", |it| it.as_str()).trim_matches(['"', '\'']);
            Some(html_escape::decode_html_entities(written).into_owned())
        };
        let url = page.url.join(&value("href")?).ok()?;
        let hash = url.fragment().and_then(|it| it.split_once('=')).map(|(name, it)| (name.to_owned(), it.to_owned()));
        Some(Listed {
            filename: percent_decode_str(url.path().rsplit('/').next()?).decode_utf8_lossy().into_owned(),
            hashes: hash.into_iter().collect(),
            yanked: value("data-yanked").is_some().into(),
            url: url.into(),
        })
    });
    Ok(listed.collect())
}

impl Candidate {
    fn new(listed: Listed, name: &str, page: &Url, index: usize) -> Option<Self> {
        let (stem, packing) = ENDINGS.iter().find_map(|(end, it)| Some((listed.filename.strip_suffix(end)?, *it)))?;
        let (end, _) = stem.match_indices('-').take(32).find(|(end, _)| normalised(&stem[..*end]) == name)?;
        let rest = &stem[end + 1..];
        let version = if packing == Packing::Wheel { rest.split('-').next()? } else { rest }.parse().ok()?;
        Some(Self { version, packing, url: page.join(&listed.url).ok()?, index, listed })
    }

    fn is_yanked(&self) -> bool {
        self.listed.yanked == true || self.listed.yanked.is_string()
    }

    /// A wheel for this machine, one for any, one for another, and then the sdist.
    fn fitness(&self) -> u8 {
        let name = &self.listed.filename;
        let platform = name.rsplit('-').next().unwrap_or_default();
        let system = if cfg!(windows) { "win" } else { std::env::consts::OS };
        let processors = if cfg!(target_arch = "aarch64") { ["aarch64", "arm64"] } else { ["x86_64", "amd64"] };
        match self.packing {
            Packing::Wheel if platform.contains(system) && processors.iter().any(|it| platform.contains(it)) => 4,
            Packing::Wheel if platform == "any.whl" => 2 + u8::from(name.contains("py3")),
            packing => u8::from(packing == Packing::Wheel),
        }
    }
}

/// A yanked file is taken only for an exact version, and a pre-release only if it is asked for or nothing else fits.
fn choose(candidates: Vec<Candidate>, specifiers: &VersionSpecifiers, takes_prereleases: bool) -> Option<Candidate> {
    let is_exact = specifiers.iter().any(|it| matches!(it.operator(), Operator::Equal | Operator::ExactEqual));
    let takes_prereleases =
        takes_prereleases || specifiers.iter().any(|it| it.any_prerelease() && *it.operator() != Operator::NotEqual);
    let fitting = candidates.into_iter().filter(|it| specifiers.contains(&it.version) && (is_exact || !it.is_yanked()));
    fitting.max_by_key(|it| {
        let is_final = takes_prereleases || !it.version.any_prerelease();
        (!it.is_yanked(), is_final, it.version.clone(), it.fitness(), it.listed.filename.clone())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_chosen_as_pip_does() {
        let html = r#"<a href="a_b-1.0.tar.gz">x</a> <A data-requires-python=">=3" HREF='a_b-1.0-py3-none-any.whl'>x</A>
            <a href="A.b-1.1.tar.gz#sha256=00">x</a> <a href="a_b-1.2-py3-none-any.whl" data-yanked>x</a>
            <a href="a_b-2.0rc1-py3-none-any.whl">x</a> <a href="other-9.0.tar.gz">x</a>"#;
        let page = Download { url: "https://index.example/a-b/".parse().expect("a URL"), body: html.into() };
        for (wanted, expected) in [
            ("", Some("A.b-1.1.tar.gz")),
            ("[cli]==1", Some("a_b-1.0-py3-none-any.whl")),
            ("@1.2", Some("a_b-1.2-py3-none-any.whl")),
            ("~=1.0", Some("A.b-1.1.tar.gz")),
            (">=1.0a1", Some("a_b-2.0rc1-py3-none-any.whl")),
            (">1.2", Some("a_b-2.0rc1-py3-none-any.whl")),
            ("==1.2.*", None),
            ("==9.0", None),
        ] {
            let listed = files(&page).expect("a page").into_iter();
            let candidates = listed.filter_map(|it| Candidate::new(it, "a-b", &page.url, 0)).collect();
            let chosen = choose(candidates, &specifiers(wanted).expect("specifiers"), false);
            assert_eq!(chosen.map(|it| it.listed.filename).as_deref(), expected, "{wanted}");
        }
    }
}
