//! Using a stored login, and saying what to do when a server wants one.

use assay_client::oauth::{Login, LoginError, Logins};
use assay_client::{Denial, Endpoint};
use assay_model::{Collected, say};
use url::Url;

use super::{Asked, ask};
use crate::problem::Problem;
use crate::{Connection, Options, Source};

impl Connection {
    /// Whether it would send the token of a stored login.
    pub fn uses_login(&self, options: &Options) -> bool {
        let Source::Url(url) = &self.source else { return false };
        self.options(options).logins_for(url).is_some_and(|logins| logins.has(url))
    }

    /// What the user can do about a request that was denied. It may quote secrets.
    pub fn remedy(&self, options: &Options, denial: &Denial) -> Option<String> {
        let (Source::Url(url), options) = (&self.source, self.options(options)) else { return None };
        let login = options.logins_for(url).and_then(|logins| logins.find(url).ok()?);
        remedy(url, &options, login.as_ref(), denial)
    }
}

impl Options {
    fn logins_for(&self, url: &str) -> Option<&Logins> {
        self.logins.as_ref().filter(|_| !self.gives_authorization(url))
    }

    /// A user name in the URL is sent in that header too.
    fn gives_authorization(&self, url: &str) -> bool {
        self.headers.iter().any(|(name, _)| name.trim().eq_ignore_ascii_case("authorization"))
            || Url::parse(url).is_ok_and(|url| !url.username().is_empty() || url.password().is_some())
    }
}

/// For a session that is not opened again after a refusal, so a login that is due is renewed first.
pub(super) fn endpoint(url: &str, options: &Options, collected: &mut Collected) -> Result<Endpoint, Problem> {
    let logins = options.logins_for(url);
    let login = logins.map(|logins| logins.find(url)).transpose()?.flatten();
    let due = logins.zip(login.as_ref().filter(|login| login.is_due()));
    let renewed = due.and_then(|(logins, login)| logins.renew(login, options.timeout).ok());
    Ok(endpoint_as(url, options, renewed.or(login).as_ref(), collected))
}

fn endpoint_as(url: &str, options: &Options, login: Option<&Login>, collected: &mut Collected) -> Endpoint {
    collected.secrets.extend(login.into_iter().flat_map(Login::secrets).map(str::to_owned));
    let headers = options.headers.iter().cloned().chain(login.map(Login::header)).collect();
    Endpoint::Url { url: url.to_owned(), headers }
}

pub(super) fn ask_url(url: &str, options: &Options, collected: &mut Collected) -> Result<Asked, Problem> {
    let ask_as = |login: Option<&Login>, collected: &mut Collected| {
        // Any header or query may be a key, and nothing here knows which.
        let has_query = Url::parse(url).is_ok_and(|url| url.query().is_some());
        let credentials_sent =
            !options.headers.is_empty() || login.is_some() || has_query || options.gives_authorization(url);
        let mut asked = ask(endpoint_as(url, options, login, collected), options, collected)?;
        asked.facts.set("url", url);
        asked.facts.set("credentials_sent", credentials_sent);
        Ok::<_, Problem>(asked)
    };
    let logins = options.logins_for(url);
    let Some((logins, mut login)) = logins.zip(logins.map(|logins| logins.find(url)).transpose()?.flatten()) else {
        return Ok(advise(ask_as(None, collected)?, |denial| remedy(url, options, None, denial)));
    };

    let renew = |login: &mut Login, collected: &mut Collected| -> Result<(), LoginError> {
        collected.secrets.extend(login.secrets().into_iter().map(str::to_owned));
        *login = logins.renew(login, options.timeout)?;
        Ok(())
    };
    // A token that cannot be renewed may have some seconds left, so it is still tried.
    let mut renewal = if login.is_due() { renew(&mut login, collected) } else { Ok(()) };
    let mut asked = ask_as(Some(&login), collected)?;
    if renewal.is_ok() && asked.survey.problems.iter().any(|problem| problem.denial() == Some(&Denial::Unauthorized)) {
        renewal = renew(&mut login, collected);
        if renewal.is_ok() {
            asked = ask_as(Some(&login), collected)?;
        }
    }
    Ok(advise(asked, |denial| match (denial, &renewal) {
        (Denial::Unauthorized, Err(cause)) => Some(say!(
            "run `{}` again, since the stored login could not be renewed ({cause})",
            "ejecuta `{}` de nuevo, porque no se pudo renovar la sesión guardada ({cause})",
            login_command(url)
        )),
        _ => remedy(url, options, Some(&login), denial),
    }))
}

fn remedy(url: &str, options: &Options, login: Option<&Login>, denial: &Denial) -> Option<String> {
    let command = login_command(url);
    Some(match (denial, login) {
        (Denial::Unauthorized, None) if options.gives_authorization(url) => {
            say!("check the credentials in --header or the URL", "comprueba las credenciales de --header o de la URL")
        }
        (Denial::Unauthorized, None) => say!(
            "run `{command}`, or pass --header 'Authorization: Bearer TOKEN'",
            "ejecuta `{command}` o usa --header 'Authorization: Bearer TOKEN'"
        ),
        (Denial::Unauthorized, Some(_)) => say!(
            "run `{command}` again, since it turns the stored login down",
            "ejecuta `{command}` de nuevo, porque rechaza la sesión guardada"
        ),
        (Denial::NeedsScopes(wanted), login) => {
            let mut scopes = [login?.summary().scopes, wanted.clone()].concat();
            scopes.sort_unstable();
            scopes.dedup();
            say!(
                "run `{command} --scope={}` to grant more",
                "ejecuta `{command} --scope={}` para conceder más permisos",
                quoted(&scopes.join(" "), "SCOPES")
            )
        }
    })
}

fn advise(mut asked: Asked, remedy: impl Fn(&Denial) -> Option<String>) -> Asked {
    let advised = asked.survey.problems.drain(..).map(|problem| match problem.denial().and_then(&remedy) {
        Some(remedy) => Problem::Denied { remedy, cause: Box::new(problem) },
        None => problem,
    });
    asked.survey.problems = advised.collect();
    asked
}

fn login_command(url: &str) -> String {
    format!("mcp-assay login {}", quoted(url, "URL"))
}

/// One word for a shell. Quoting that cuts the text into pieces would hide a secret in it from masking.
fn quoted(text: &str, placeholder: &str) -> String {
    let word = shlex::try_quote(text).ok().filter(|word| word.contains(text));
    word.map_or_else(|| placeholder.to_owned(), Into::into)
}
