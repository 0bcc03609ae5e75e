//! `set`, `unset` and `status`.

use anyhow::{Context as _, bail, ensure};
use assay_report::terminal;

use super::context::{self, Context, LANGUAGE, PROFILE, Target};
use super::grammar::{belongs_to_target, is_repeatable};
use super::session::{Entry, Session};
use super::{line, profiles, words};
use crate::{console, credentials};

pub(super) const TARGET: &str = "target";

/// A key is also taken as a flag or a settings file spells it.
pub(super) fn key_of(typed: &str) -> String {
    typed.trim_start_matches('-').replace('_', "-").to_lowercase()
}

pub(super) fn set(session: &mut Session, typed: &[String]) -> anyhow::Result<String> {
    let Some((key, values)) = typed.split_first() else { return Ok(keys(session)) };
    let (key, mut context, mut notes) = (key_of(key), session.entry().context.clone(), Vec::new());
    if key == TARGET {
        let target = Some(Target::read(values)?);
        if context.target != target {
            notes.extend(leave_target(session, &mut context));
        }
        context.target = target;
    } else {
        let flag = session.grammar.setting(&key).with_context(words::no_such_key)?;
        let values = match (flag.get_action().takes_values(), values) {
            (false, []) => Vec::new(),
            (false, [word]) if ["on", "true"].contains(&&**word) => Vec::new(),
            (false, [word]) if ["off", "false"].contains(&&**word) => return unset(session, &[key]),
            (false, _) => bail!(words::usage_switch(&key)),
            (true, [_]) => values.to_vec(),
            (true, [_, ..]) if is_repeatable(flag) => values.to_vec(),
            (true, _) => bail!(words::usage_value(&key)),
        };
        match &*key {
            "env" => drop(credentials::variables(&values)?),
            "header" => drop(credentials::headers(&values)?),
            PROFILE => drop(profiles::find(&context, &values[0])?),
            _ => {}
        }
        context.settings.insert(key.clone(), values);
        session.grammar.check(&context)?;
    }
    Ok(keep(session, &key, context, notes))
}

pub(super) fn unset(session: &mut Session, typed: &[String]) -> anyhow::Result<String> {
    let [key] = typed else { bail!(words::usage_unset()) };
    let (key, mut context, mut notes) = (key_of(key), session.entry().context.clone(), Vec::new());
    if key == TARGET {
        notes.extend(leave_target(session, &mut context));
        context.target = None;
    } else {
        let was_set = context.settings.remove(&key).is_some();
        ensure!(was_set || session.grammar.setting(&key).is_some(), words::no_such_key());
    }
    Ok(keep(session, &key, context, notes))
}

/// One server's credentials and rights must not pass to the next.
fn leave_target(session: &Session, context: &mut Context) -> Option<String> {
    context.target.as_ref()?;
    let is_bound = |key: &String, _: &mut Vec<String>| session.grammar.setting(key).is_some_and(belongs_to_target);
    let dropped: Vec<String> = context.settings.extract_if(.., is_bound).map(|(key, _)| key).collect();
    (!dropped.is_empty()).then(|| words::dropped_with_target(dropped.join(", ")))
}

fn keep(session: &mut Session, key: &str, context: Context, mut notes: Vec<String>) -> String {
    // To change one part of a stranger's context is not to agree to the others.
    let has_others = context.settings.keys().any(|it| it != key) || key != TARGET && context.target.is_some();
    let is_foreign = session.entry().is_foreign && has_others;
    let stored = session.storable(&context);
    let settings = context.settings.iter().filter(|(key, values)| stored.settings.get(*key) != Some(values));
    let target = (stored.target != context.target).then_some(TARGET);
    let unsaved = target.into_iter().chain(settings.map(|(key, _)| key.as_str())).collect::<Vec<_>>().join(", ");
    session.put(&session.current.clone(), Entry { context, is_foreign });
    if key == LANGUAGE {
        session.language_flag = None;
    }
    session.language().speak(|| {
        notes.extend((!unsaved.is_empty()).then(|| words::secret_not_saved(&unsaved)));
        let row = rows(session).into_iter().find(|(own, _)| own == key).unwrap_or((key.to_owned(), words::not_set()));
        terminal::columns(&[row], console::stdout_width()) + &terminal::lines(&notes.join("\n"))
    })
}

pub(super) fn shown_target(session: &Session, context: &Context) -> String {
    let Some(target) = &context.target else { return words::not_set() };
    let masked = session.secrets.mask(&target.words());
    match target {
        Target::Command(_) => words::the_command(line::join(&masked[1..])),
        Target::Place(_) => line::join(&masked),
    }
}

fn rows(session: &Session) -> Vec<(String, String)> {
    let context = session.effective();
    let settings = context.settings.iter().map(|(key, values)| {
        let flags = session.secrets.mask(&context::flags(key, values));
        let values: Vec<String> = flags.iter().filter_map(|it| Some(it.split_once('=')?.1.to_owned())).collect();
        (key.clone(), if values.is_empty() { "on".to_owned() } else { line::join(&values) })
    });
    [(TARGET.to_owned(), shown_target(session, &context))].into_iter().chain(settings).collect()
}

pub(super) fn status(session: &Session) -> String {
    let name = if session.entry().is_foreign { words::unapproved(&session.current) } else { session.current.clone() };
    let mut all = vec![("context".to_owned(), name)];
    all.extend(rows(session));
    for (key, otherwise) in [(PROFILE, words::not_set()), (LANGUAGE, session.language().code().to_owned())] {
        if all.iter().all(|(own, _)| own != key) {
            all.push((key.to_owned(), otherwise));
        }
    }
    terminal::columns(&all, console::stdout_width())
}

fn keys(session: &Session) -> String {
    let keys: Vec<&str> =
        [TARGET].into_iter().chain(session.grammar.settings().filter_map(|it| it.get_long())).collect();
    terminal::lines(&words::about_keys())
        + &terminal::columns(&[(String::new(), keys.join(", "))], console::stdout_width())
}
