//! The environment of a launched server.

use std::collections::BTreeMap;
use std::ffi::OsString;

/// What programs need in order to start. None of these holds a secret.
#[rustfmt::skip]
const INHERITED: &[&str] = &[
    // The user, the locale and scratch space.
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZ",
    "TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "XDG_DATA_HOME",
    // Windows.
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE", "PROGRAMDATA",
    "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "USERNAME", "USERPROFILE", "WINDIR",
    // Where the shims on PATH find their toolchains.
    "ASDF_DATA_DIR", "CARGO_HOME", "DOTNET_ROOT", "JAVA_HOME", "MISE_DATA_DIR", "PYENV_ROOT", "PYENV_VERSION",
    "RUSTUP_HOME", "UV_CACHE_DIR", "UV_PYTHON_INSTALL_DIR", "VOLTA_HOME",
    // A company's certificate authority.
    "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "NPM_CONFIG_CAFILE", "PIP_CERT",
    "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE", "UV_NATIVE_TLS", "NO_PROXY",
];

/// Inherited only when they hold no user name or password.
const PROXIES: &[&str] = &["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"];

pub(crate) type Environment = BTreeMap<OsString, OsString>;

pub(super) fn for_server(given: &[(String, String)], inherits_all: bool) -> Environment {
    let inherited = std::env::vars_os().filter(|(name, value)| {
        let is_among = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
        let is_given = given.iter().any(|(given, _)| cfg!(windows) && name.eq_ignore_ascii_case(given));
        !is_given
            && (inherits_all || is_among(INHERITED) || (is_among(PROXIES) && !value.as_encoded_bytes().contains(&b'@')))
    });
    inherited.chain(given.iter().map(|(name, value)| (name.into(), value.into()))).collect()
}
