//! `context list`, `create`, `switch`, `clone` and `delete`.

use anyhow::{Context as _, bail, ensure};
use assay_report::terminal;

use super::context::PROFILE;
use super::session::{Entry, Session};
use super::{settings, store, words};
use crate::console;

pub(super) const ACTIONS: [&str; 5] = ["list", "create", "switch", "clone", "delete"];

pub(super) fn run(session: &mut Session, typed: &[&str]) -> anyhow::Result<String> {
    let find = |name: &str| session.entries.get(name).cloned().with_context(words::no_such_context);
    let said = match *typed {
        [] | ["list"] => return Ok(list(session)),
        ["create", name] => add(session, name, Entry::default())?,
        ["clone", name] => add(session, name, session.entry().clone())?,
        ["clone", original, name] => find(original).and_then(|entry| add(session, name, entry))?,
        ["switch", name] => {
            find(name)?;
            session.switch(name);
            return Ok(session.language().speak(|| settings::status(session)));
        }
        ["delete", name] => {
            find(name)?;
            ensure!(name != session.current, words::context_in_use());
            session.delete(name);
            words::context_deleted(name)
        }
        _ => bail!(words::usage_context()),
    };
    Ok(terminal::lines(&said))
}

fn add(session: &mut Session, name: &str, entry: Entry) -> anyhow::Result<String> {
    ensure!(store::is_name(name), words::bad_name());
    ensure!(!session.entries.contains_key(name), words::context_exists(name));
    session.put(name, entry);
    Ok(words::context_created(name))
}

fn list(session: &Session) -> String {
    let rows = session.entries.iter().map(|(name, Entry { context, is_foreign })| {
        let mark = if *name == session.current { '*' } else { ' ' };
        let profile = context.value(PROFILE).map(|profile| format!(" · {profile}"));
        let said = settings::shown_target(session, context) + &profile.unwrap_or_default();
        (format!("{mark} {name}"), if *is_foreign { words::unapproved(said) } else { said })
    });
    terminal::columns(&rows.collect::<Vec<_>>(), console::stdout_width())
}
