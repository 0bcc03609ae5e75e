//! A target as the file has it and as a scan sees it, and which belongs to which.

use std::sync::OnceLock;

use assay_collect::Source;
use assay_engine::Mask;
use assay_model::{Subject, SubjectKind, Target, say};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Unmasked;
use super::seal::{self, Seal, Sealer};
use super::snapshot::{Sections, Snapshot};
use crate::place::{self, Places};

/// Of the records that share one name of a server or a tool, only so many are candidates because of that name.
const MOST_NAMESAKES: usize = 256;

/// How a target was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    Command,
    Entry,
    Listing,
    Skill,
    Stdin,
    Url,
}

impl Form {
    fn is_typed(self) -> bool {
        !matches!(self, Self::Entry | Self::Skill)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    pub(super) kind: Form,
    pub(super) origin: String,
    pub(super) name: String,
    pub(super) pinned: Sections,
}

/// What no two records share. A name is part of it only where the origin holds many targets.
pub(super) type Key = (Form, Seal, Option<Seal>);

fn key(form: Form, origin: Seal, name: Seal) -> Key {
    (form, origin, matches!(form, Form::Entry | Form::Stdin | Form::Skill).then_some(name))
}

impl Record {
    pub(super) fn key(&self) -> Key {
        key(self.kind, seal::of_stored(&self.origin), seal::of_stored(&self.name))
    }

    pub(super) fn is_gone(&self, places: &Places) -> bool {
        matches!(self.kind, Form::Entry | Form::Listing | Form::Skill) && places.is_gone(seal::shown(&self.origin))
    }

    /// For a message. The file may be a stranger's, and its names of any length.
    pub(super) fn described(&self) -> String {
        format!("`{:.200}` ({:.400})", seal::shown(&self.name), seal::shown(&self.origin))
    }
}

pub(super) struct Sighting<'a> {
    pub(super) form: Form,
    /// Portable, and like the name not masked.
    pub(super) origin: String,
    pub(super) name: &'a str,
    pub(super) snapshot: Snapshot<'a>,
    pub(super) mask: &'a Mask,
    /// Whether nothing went wrong in reading it.
    pub(super) is_whole: bool,
}

impl<'a> Sighting<'a> {
    pub(super) fn of(
        target: &Target,
        unmasked: &'a Unmasked,
        subjects: &'a [Subject],
        mask: &'a Mask,
        places: &Places,
    ) -> Self {
        let mut snapshot = Snapshot::of(subjects, places);
        let mut origin = places.origin(&unmasked.origin);
        let form = match (Source::parse(&unmasked.origin), snapshot.command.take()) {
            _ if snapshot.sections.contains_key(&SubjectKind::Skill) => Form::Skill,
            _ if !place::is_typed(target) => Form::Entry,
            (Source::Url(url), _) => {
                snapshot.sections.insert(SubjectKind::Launch, Map::from_iter([("url".to_owned(), url.into())]));
                Form::Url
            }
            (Source::Stdin, _) => Form::Stdin,
            (_, Some(words)) => {
                origin = Source::Command(words).to_string();
                Form::Command
            }
            (_, None) => Form::Listing,
        };
        Self { form, origin, name: &unmasked.name, snapshot, mask, is_whole: unmasked.is_whole }
    }

    pub(super) fn sealer(&self, kind: SubjectKind) -> Sealer<'_> {
        Sealer { mask: self.mask, launch_values: (kind == SubjectKind::Launch).then_some(&self.snapshot.launch_values) }
    }

    /// A command or URL may hold a credential, as a launch does.
    fn origin_sealer(&self) -> Sealer<'_> {
        self.sealer(if matches!(self.form, Form::Command | Form::Url) {
            SubjectKind::Launch
        } else {
            SubjectKind::Server
        })
    }

    pub(super) fn key(&self) -> Key {
        key(self.form, seal::of_text(&self.origin_sealer().lasting(&self.origin)), seal::of_text(self.name))
    }

    pub(super) fn into_record(mut self) -> Record {
        let sections = std::mem::take(&mut self.snapshot.sections);
        let pinned =
            sections.into_iter().filter_map(|(kind, section)| match self.sealer(kind).value(&section.into()) {
                Value::Object(section) => Some((kind, section)),
                _ => None,
            });
        Record {
            kind: self.form,
            origin: self.origin_sealer().text(&self.origin),
            name: self.sealer(SubjectKind::Server).text(self.name),
            pinned: pinned.collect(),
        }
    }
}

pub(super) struct Records {
    pub(super) all: Vec<Record>,
    /// The portable paths of the configs that have a pinned entry.
    configs: HashSet<String>,
    by_key: HashMap<Key, usize>,
    /// Of the typed records, ascending, as is `by_tool`.
    by_name: HashMap<Seal, Vec<usize>>,
    skill_by_origin: OnceLock<HashMap<Seal, usize>>,
    /// The entries and skills whose files are gone, by name.
    moved: OnceLock<HashMap<(Form, Seal), usize>>,
    by_tool: OnceLock<HashMap<Seal, Vec<usize>>>,
}

fn tools(sections: &Sections) -> impl Iterator<Item = &String> {
    sections.get(&SubjectKind::Tool).into_iter().flat_map(Map::keys)
}

impl Records {
    /// The error is a record that is there twice, as after a careless merge.
    pub(super) fn new(all: Vec<Record>) -> Result<Self, String> {
        let (mut by_key, mut by_name) = (HashMap::default(), HashMap::<Seal, Vec<usize>>::default());
        for (index, record) in all.iter().enumerate() {
            if by_key.insert(record.key(), index).is_some() {
                return Err(say!("{} is pinned twice", "{} está fijado dos veces", record.described()));
            }
            if record.kind.is_typed() {
                by_name.entry(seal::of_stored(&record.name)).or_default().push(index);
            }
        }
        let entries = all.iter().filter(|record| record.kind == Form::Entry);
        let configs = entries.map(|record| place::file_of(seal::shown(&record.origin)).to_owned()).collect();
        let (skill_by_origin, moved, by_tool) = Default::default();
        Ok(Self { all, configs, by_key, by_name, skill_by_origin, moved, by_tool })
    }

    pub(super) fn has_config_of(&self, now: &Sighting<'_>) -> bool {
        now.form == Form::Entry && self.configs.contains(place::file_of(&now.origin))
    }

    pub(super) fn exact(&self, key: &Key) -> Option<usize> {
        self.by_key.get(key).copied()
    }

    /// The record of what may be the same target in another place or under another name. `is_expected` says that the
    /// user named the file, so that a slight likeness is enough.
    pub(super) fn similar(&self, now: &Sighting<'_>, places: &Places, is_expected: bool) -> Option<usize> {
        if !now.form.is_typed() {
            return self.renamed_skill(now).or_else(|| self.moved(now, places));
        }
        // Until a server has answered, its name is only that of its program or host.
        let server = now.snapshot.sections.get(&SubjectKind::Server)?;
        let names_itself = server.get("serverInfo").is_some_and(|info| info["name"] == now.name);

        let count = |sections: &Sections| sections.get(&SubjectKind::Tool).map_or(0, Map::len);
        let is_alike = |(index, (same_name, shared)): &(usize, (bool, usize))| {
            let record = &self.all[*index];
            let by_name = *same_name && (names_itself || is_expected || *shared > 0 || record.is_gone(places));
            let most = count(&record.pinned).max(count(&now.snapshot.sections));
            by_name || *shared > 0 && (is_expected || 2 * shared >= most)
        };
        let best = self.likeness(now).into_iter().filter(is_alike).max_by_key(|(index, likeness)| (*likeness, *index));
        let piped = || self.all.iter().position(|it| now.form == Form::Stdin && it.kind == Form::Stdin);
        best.map(|(index, _)| index).or_else(piped)
    }

    /// Backwards, so that the first record stays when they are collected into a map.
    fn last_to_first(&self) -> impl Iterator<Item = (usize, &Record)> {
        self.all.iter().enumerate().rev()
    }

    fn renamed_skill(&self, now: &Sighting<'_>) -> Option<usize> {
        let skills = self.last_to_first().filter(|(_, it)| it.kind == Form::Skill);
        let index = || skills.map(|(index, it)| (seal::of_stored(&it.origin), index)).collect();
        let by_origin = (now.form == Form::Skill).then(|| self.skill_by_origin.get_or_init(index))?;
        by_origin.get(&seal::of_text(&now.origin)).copied()
    }

    fn moved(&self, now: &Sighting<'_>, places: &Places) -> Option<usize> {
        let gone = self.last_to_first().filter(|(_, it)| !it.kind.is_typed() && it.is_gone(places));
        let index = || gone.map(|(index, it)| ((it.kind, seal::of_stored(&it.name)), index)).collect();
        self.moved.get_or_init(index).get(&(now.form, seal::of_text(now.name))).copied()
    }

    /// For each candidate, whether it has the target's name, and how many of its tools.
    fn likeness(&self, now: &Sighting<'_>) -> HashMap<usize, (bool, usize)> {
        let named = self.by_name.get(&seal::of_text(now.name)).map_or(&[][..], Vec::as_slice);
        let by_tool = self.by_tool.get_or_init(|| self.index_tools());
        let sharing = tools(&now.snapshot.sections).filter_map(|name| by_tool.get(&seal::of_text(name)));
        let (common, rare): (Vec<&[usize]>, Vec<_>) =
            sharing.map(Vec::as_slice).partition(|records| records.len() > MOST_NAMESAKES);

        let mut likeness = HashMap::<usize, (bool, usize)>::default();
        rare.into_iter().flatten().for_each(|index| likeness.entry(*index).or_default().1 += 1);
        let last = common.iter().chain([&named]).flat_map(|records| records.iter().rev().take(MOST_NAMESAKES));
        last.for_each(|index| _ = likeness.entry(*index).or_default());
        for (index, (same_name, shared)) in &mut likeness {
            *same_name = named.binary_search(index).is_ok();
            *shared += common.iter().filter(|records| records.binary_search(index).is_ok()).count();
        }
        likeness
    }

    fn index_tools(&self) -> HashMap<Seal, Vec<usize>> {
        let mut by_tool = HashMap::<Seal, Vec<usize>>::default();
        for (index, record) in self.all.iter().enumerate().filter(|(_, record)| record.kind.is_typed()) {
            tools(&record.pinned).for_each(|name| by_tool.entry(seal::of_stored(name)).or_default().push(index));
        }
        by_tool
    }
}
