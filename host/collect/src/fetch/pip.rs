//! The user's pip and uv settings. A project's `uv.toml` and `pyproject.toml` are never read.

use std::collections::HashMap;
use std::path::PathBuf;

use assay_model::say;
use assay_registry::transport::Route;
use toml::{Table, Value};
use url::Url;

use super::FetchError;
use super::ini::{self, in_home, variable};

const PUBLIC_INDEX: &str = "https://pypi.org/simple";

pub(super) struct Index {
    pub(super) url: Url,
    pub(super) authorization: Option<String>,
}

pub(super) struct Settings {
    pub(super) indexes: Vec<Index>,
    /// uv keeps to the first index that has a package. pip takes the best version of all.
    pub(super) keeps_to_first: bool,
    pub(super) takes_prereleases: bool,
    pub(super) route: Route,
}

impl Settings {
    /// The indexes are those of one tool. Variables count before files, and uv before pip.
    pub(super) fn of_user() -> Result<Self, FetchError> {
        let files = pip_files()?;
        let from_variable = |key: &str| variable(&format!("PIP_{}", key.to_uppercase().replace('-', "_")));
        let pip = |key: &str| from_variable(key).or_else(|| files.get(key).cloned()).filter(|it| !it.is_empty());
        let is_on = |key: &str| pip(key).is_some_and(|it| ["1", "true", "yes", "on"].contains(&&*it.to_lowercase()));

        let (mut uv, pip_is_named) =
            (Uv::of_variables(), from_variable("index-url").or(from_variable("extra-index-url")));
        if !uv.is_empty() || pip_is_named.is_none() {
            uv_files().iter().try_for_each(|file| uv.underlay(file))?;
        }
        let keeps_to_first = !uv.is_empty();
        let written: Vec<String> = if keeps_to_first {
            uv.extra.into_iter().chain([uv.default.unwrap_or(PUBLIC_INDEX.into())]).collect()
        } else if is_on("no-index") {
            return Err(FetchError::Settings(say!(
                "pip's `no-index` is set, so there is no index to ask",
                "la opción `no-index` de pip está activada, así que no hay índice que consultar"
            )));
        } else {
            [pip("index-url").unwrap_or(PUBLIC_INDEX.into())].into_iter().chain(words(pip("extra-index-url"))).collect()
        };
        let bundle = pip("cert").or(variable("REQUESTS_CA_BUNDLE")).or(variable("CURL_CA_BUNDLE"));
        Ok(Self {
            indexes: written.iter().map(|index| Index::new(index)).collect::<Result<_, _>>()?,
            keeps_to_first,
            takes_prereleases: is_on("pre") || variable("UV_PRERELEASE").is_some_and(|it| it == "allow"),
            route: Route { authorities: ini::authorities([bundle])?, proxy: pip("proxy"), no_proxy: None },
        })
    }
}

impl Index {
    /// uv allows `NAME=URL`, and takes the login of a named index from variables.
    fn new(written: &str) -> Result<Self, FetchError> {
        let (name, address) = written.split_once('=').filter(|(name, _)| !name.contains(':')).unwrap_or(("", written));
        let url = ini::registry(address)?;
        let name = name.to_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let part = |part: &str| variable(&format!("UV_INDEX_{name}_{part}"));
        let named = part("PASSWORD").map(|password| ini::basic(&part("USERNAME").unwrap_or_default(), &password));
        Ok(Self { authorization: named.or_else(|| ini::login_in(&url)).or_else(|| netrc(url.host_str()?)), url })
    }
}

/// Only an entry that names the host counts.
fn netrc(host: &str) -> Option<String> {
    let text = ini::text_of(&variable("NETRC").map(PathBuf::from).or_else(|| in_home(".netrc"))?).ok()?;
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).collect();
    let entry = words.split(|word| ["machine", "default"].contains(word)).find(|it| it.first() == Some(&host))?;
    let field =
        |name: &str| entry[1..].chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1].trim_matches('"'));
    Some(ini::basic(field("login").unwrap_or_default(), field("password")?))
}

fn words(list: Option<String>) -> Vec<String> {
    list.unwrap_or_default().split_whitespace().map(str::to_owned).collect()
}

/// The system's folders of settings, and then the user's.
fn config_folders() -> (Vec<PathBuf>, Option<PathBuf>) {
    if cfg!(windows) {
        return (variable("PROGRAMDATA").map(PathBuf::from).into_iter().collect(), variable("APPDATA").map(Into::into));
    }
    let system = std::env::split_paths(&variable("XDG_CONFIG_DIRS").unwrap_or("/etc/xdg".into())).collect();
    (system, variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| in_home(".config")))
}

fn pip_files() -> Result<HashMap<String, String>, FetchError> {
    let named = variable("PIP_CONFIG_FILE").map(PathBuf::from);
    if named.as_ref().is_some_and(|file| ["/dev/null", "nul"].iter().any(|none| file.as_os_str() == *none)) {
        return Ok(HashMap::new());
    }
    let (name, (system, user)) = (if cfg!(windows) { "pip/pip.ini" } else { "pip/pip.conf" }, config_folders());
    let system = system.into_iter().map(|folder| folder.join(name)).chain(["/etc/pip.conf".into()]);
    let user =
        [in_home(".pip/pip.conf"), user.map(|it| it.join(name)), in_home("Library/Application Support/pip/pip.conf")];
    let user = user.into_iter().flatten().filter(|_| !named.as_ref().is_some_and(|file| file.exists()));
    let mut settings = Vec::new();
    for file in system.chain(user).chain(named.clone()) {
        settings.extend(ini::parse(&ini::text_of(&file)?, true));
    }
    settings.retain(|it| it.section == "global" || it.section == "install");
    settings.sort_by_key(|it| it.section == "install");
    Ok(settings.into_iter().map(|it| (it.key.to_lowercase().replace('_', "-"), it.value)).collect())
}

/// The strongest comes first.
fn uv_files() -> Vec<PathBuf> {
    let (system, user) = config_folders();
    let usual = user.into_iter().chain(system).chain(["/etc".into()]).map(|folder| folder.join("uv/uv.toml"));
    match variable("UV_CONFIG_FILE") {
        Some(file) => vec![file.into()],
        None => usual.filter(|_| variable("UV_NO_CONFIG").is_none()).collect(),
    }
}

struct Uv {
    extra: Vec<String>,
    default: Option<String>,
}

impl Uv {
    fn of_variables() -> Self {
        let extra = [words(variable("UV_INDEX")), words(variable("UV_EXTRA_INDEX_URL"))].concat();
        Self { extra, default: variable("UV_DEFAULT_INDEX").or(variable("UV_INDEX_URL")) }
    }

    fn is_empty(&self) -> bool {
        self.extra.is_empty() && self.default.is_none()
    }

    fn underlay(&mut self, file: &std::path::Path) -> Result<(), FetchError> {
        let broken = |_| FetchError::Settings(say!("{} is not valid TOML", "{} no es TOML válido", file.display()));
        let table: Table = ini::text_of(file)?.parse().map_err(broken)?;
        let list = |key: &str| table.get(key).and_then(Value::as_array).into_iter().flatten();
        for index in list("index") {
            let text = |key: &str| index.get(key).and_then(Value::as_str).unwrap_or_default();
            let is = |key: &str| index.get(key).and_then(Value::as_bool) == Some(true);
            let written = format!("{}={}", text("name"), text("url"));
            if is("default") {
                self.default.get_or_insert(written);
            } else if !is("explicit") {
                self.extra.push(written);
            }
        }
        self.extra.extend(list("extra-index-url").filter_map(Value::as_str).map(str::to_owned));
        self.default = self.default.take().or(table.get("index-url").and_then(Value::as_str).map(str::to_owned));
        Ok(())
    }
}
