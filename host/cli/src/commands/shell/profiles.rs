//! `profile list`, `set` and `save`.

use std::path::Path;

use anyhow::{Context as _, bail, ensure};
use assay_report::terminal;
use assay_scan::{AddedPacks, Profile, SettingsFile};
use clap::{Args, Command, FromArgMatches};

use super::context::{self, Context, PROFILE};
use super::session::{Entry, Session};
use super::{settings, store, words};
use crate::added_packs::PackOptions;
use crate::console;

pub(super) const ACTIONS: [&str; 3] = ["list", "set", "save"];
const GATES: [&str; 2] = ["fail-on", "min-score"];

pub(super) fn run(session: &mut Session, typed: &[&str]) -> anyhow::Result<String> {
    match *typed {
        [] | ["list"] => list(&session.entry().context),
        ["set", name] => settings::set(session, &[PROFILE.to_owned(), name.to_owned()]),
        ["save", name] => save(session, name),
        _ => bail!(words::usage_profile()),
    }
}

/// With the settings files that a scan in this context reads.
pub(super) fn packs(context: &Context) -> anyhow::Result<AddedPacks> {
    // A stranger's context could name a pipe, which would never end.
    let files = context.settings.get("settings").into_iter().flatten().filter(|file| Path::new(file).is_file());
    let mut flags: Vec<String> = files.map(|file| format!("--settings={file}")).collect();
    flags.extend(context.settings.get("no-settings").into_iter().flat_map(|_| context::flags("no-settings", &[])));
    let matches =
        PackOptions::augment_args(Command::new("profile").no_binary_name(true)).try_get_matches_from(flags)?;
    PackOptions::from_arg_matches(&matches)?.validate()
}

pub(super) fn find(context: &Context, name: &str) -> anyhow::Result<Profile> {
    let packs = packs(context)?;
    let all = packs.profiles();
    let names = || all.iter().map(|(name, ..)| *name).collect::<Vec<_>>().join(", ");
    let found = all.iter().find(|(own, ..)| own.eq_ignore_ascii_case(name));
    found.map(|(_, profile, _)| *profile).with_context(|| words::no_such_profile(names()))
}

fn list(context: &Context) -> anyhow::Result<String> {
    let packs = packs(context)?;
    let rows = packs.profiles().into_iter().map(|(name, profile, file)| {
        let mark = if context.value(PROFILE).is_some_and(|it| it.eq_ignore_ascii_case(name)) { '*' } else { ' ' };
        let origin = file.map(|file| format!(" ({})", file.display()));
        (format!("{mark} {name}"), described(profile) + &origin.unwrap_or_default())
    });
    Ok(terminal::columns(&rows.collect::<Vec<_>>(), console::stdout_width()))
}

fn described(Profile { fail_on, min_score, fuzz_payloads, mutation_rounds }: Profile) -> String {
    words::profile_values(fail_on, min_score.unwrap_or(0), fuzz_payloads, mutation_rounds)
}

/// The context's profile, with its own gates laid over it, becomes a profile of the project.
fn save(session: &mut Session, name: &str) -> anyhow::Result<String> {
    let Entry { mut context, is_foreign } = session.entry().clone();
    ensure!(store::is_name(name), words::bad_name());
    let packs = packs(&context)?;
    let named: Vec<&String> = context.settings.get("settings").into_iter().flatten().collect();
    let file = Path::new(SettingsFile::PROJECT_NAME);
    // A named file takes the place of the project's, and a scan would then not find the profile.
    let is_read =
        named.is_empty() && !context.settings.contains_key("no-settings") || named.iter().any(|it| file == *it);
    ensure!(is_read, words::project_file_unread(file.display()));
    let is_taken =
        |(own, _, origin): &(&str, _, Option<&Path>)| own.eq_ignore_ascii_case(name) && *origin != Some(file);
    ensure!(!packs.profiles().iter().any(is_taken), words::profile_taken(name));

    let mut profile = context.value(PROFILE).map_or(Ok(Profile::UNNAMED), |base| find(&context, base))?;
    let [level, score] = GATES.map(|key| context.settings.remove(key).and_then(|mut values| values.pop()));
    profile.fail_on = level.and_then(|level| level.parse().ok()).unwrap_or(profile.fail_on);
    profile.min_score = score.and_then(|score| score.parse().ok()).or(profile.min_score);
    store::refuse_link(SettingsFile::PROJECT_NAME)?;
    SettingsFile::save_profile(file, name, profile)?;

    context.settings.insert(PROFILE.to_owned(), vec![name.to_owned()]);
    session.put(&session.current.clone(), Entry { context, is_foreign });
    Ok(terminal::lines(&words::profile_saved(name, file.display(), described(profile))))
}
