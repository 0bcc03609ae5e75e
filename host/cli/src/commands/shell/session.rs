//! The contexts of one session, and keeping the project's file in step with them.

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use assay_report::escape::clipped;
use assay_report::{Language, terminal};

use super::context::{self, Context, LANGUAGE, PROFILE};
use super::grammar::{Grammar, belongs_to_target};
use super::secrets::Secrets;
use super::store::{self, Store};
use super::{line, warn, words};
use crate::added_packs::PackOptions;
use crate::console;
use crate::language::LanguageOption;

/// More would scroll out of sight before the question is asked.
const LONGEST_TO_APPROVE: usize = 1_500;
const TARGET_IN_PROMPT: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Entry {
    pub(super) context: Context,
    /// It came from the project's file, and the user has not agreed to it.
    pub(super) is_foreign: bool,
}

pub(super) struct Session {
    pub(super) grammar: Grammar,
    pub(super) secrets: Secrets,
    pub(super) entries: BTreeMap<String, Entry>,
    pub(super) current: String,
    /// From `--lang`, until `set lang`.
    pub(super) language_flag: Option<String>,
    store: Store,
}

impl Session {
    pub(super) fn new(store: Store, language_flag: Option<String>) -> Self {
        let (current, entries) = (store::DEFAULT.to_owned(), BTreeMap::new());
        let mut session =
            Self { grammar: Grammar::new(), secrets: Secrets::new(), entries, current, language_flag, store };
        session.entries.insert(session.current.clone(), Entry::default());
        session
    }

    /// After an error the session still works, in the default context.
    pub(super) fn load(&mut self) -> anyhow::Result<()> {
        let saved = self.store.read()?;
        let approved = self.store.approved().inspect_err(warn).unwrap_or_default();
        for (name, context) in saved.contexts {
            let is_foreign = context != Context::default() && approved.get(&name) != Some(&context);
            self.entries.insert(name, Entry { context, is_foreign });
        }
        if let Some(current) = saved.current {
            ensure!(self.entries.contains_key(&current), words::no_current(store::FILE));
            self.current = current;
        }
        Ok(())
    }

    pub(super) fn entry(&self) -> &Entry {
        &self.entries[&self.current]
    }

    /// The current context, as commands get it.
    pub(super) fn effective(&self) -> Context {
        let mut context = self.entry().context.clone();
        // A language is used unasked, so it must be one.
        let is_language = |code: &String| super::LANGUAGES.iter().any(|known| known.eq_ignore_ascii_case(code));
        context.settings.retain(|key, values| key != LANGUAGE || matches!(&values[..], [code] if is_language(code)));
        context.settings.extend(self.language_flag.iter().map(|code| (LANGUAGE.to_owned(), vec![code.clone()])));
        context
    }

    pub(super) fn language(&self) -> Language {
        let of_files = PackOptions::default().validate().ok().and_then(|packs| packs.language());
        LanguageOption::default().or(self.effective().value(LANGUAGE)).or(of_files).get()
    }

    pub(super) fn prompt(&self) -> String {
        let Entry { context, is_foreign } = self.entry();
        let mark = if *is_foreign { "?" } else { "" };
        let profile = context.value(PROFILE).map(|name| format!(":{}", clipped(name, TARGET_IN_PROMPT)));
        let target = context.target.as_ref().map(|target| context::brief(&self.secrets.mask(&target.words())));
        let target = target.map(|target| format!(" {}", clipped(&target, TARGET_IN_PROMPT)));
        format!("assay [{}{mark}{}]{}>", self.current, profile.unwrap_or_default(), target.unwrap_or_default())
    }

    /// Without its secrets. What was meant for a target is not saved without it.
    pub(super) fn storable(&self, context: &Context) -> Context {
        let mut kept = self.secrets.storable(context);
        if kept.target != context.target {
            kept.settings.retain(|key, _| !self.grammar.setting(key).is_some_and(belongs_to_target));
        }
        kept
    }

    /// Replaces or adds a context, and makes it the current one.
    pub(super) fn put(&mut self, name: &str, entry: Entry) {
        let stored = self.storable(&entry.context);
        let approval = (!entry.is_foreign).then(|| stored.clone());
        self.entries.insert(name.to_owned(), entry);
        name.clone_into(&mut self.current);
        let saved = self.store.change(|saved| {
            saved.contexts.insert(name.to_owned(), stored);
            saved.current = Some(name.to_owned());
        });
        not_saved(saved.and_then(|()| self.store.approve(name, approval)));
    }

    pub(super) fn switch(&mut self, name: &str) {
        name.clone_into(&mut self.current);
        not_saved(self.store.change(|saved| saved.current = Some(name.to_owned())));
    }

    pub(super) fn delete(&mut self, name: &str) {
        self.entries.remove(name);
        let saved = self.store.change(|saved| drop(saved.contexts.remove(name)));
        not_saved(saved.and_then(|()| self.store.approve(name, None)));
    }

    /// Shows a foreign context whole, and fails unless the user agrees to it.
    pub(super) fn obtain_approval(
        &mut self,
        agrees: impl FnOnce(&str) -> rustyline::Result<bool>,
    ) -> anyhow::Result<()> {
        let Entry { context, is_foreign: true } = self.entry().clone() else { return Ok(()) };
        // Not masked: its author could make the worst part look like a secret.
        let settings = context.settings.iter().map(|(key, values)| line::join(&context::flags(key, values)));
        let lines: Vec<String> = settings.chain(context.target.iter().map(|it| line::join(&it.words()))).collect();
        let shown: String = lines.iter().map(|it| terminal::line(&format!("    {it}"))).collect();
        ensure!(shown.len() <= LONGEST_TO_APPROVE, words::too_long_to_approve(store::FILE));
        console::notice(&terminal::lines(&words::foreign_context(&self.current, store::FILE)));
        console::notice(&shown);
        if !agrees(&words::use_it())? {
            bail!(words::not_approved());
        }
        // One that holds a secret is asked about in each session, since its copy would hold it too.
        not_saved(self.store.approve(&self.current, Some(self.storable(&context))));
        self.entries.insert(self.current.clone(), Entry { context, is_foreign: false });
        Ok(())
    }
}

fn not_saved(outcome: anyhow::Result<()>) {
    if let Err(error) = outcome {
        warn(&error.context(words::not_saved()));
    }
}
