//! The packs that a scan has: the built-in ones, and those that the user added.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assay_engine::{checked_settings, with_defaults};
use assay_model::{BUILT_IN_PUBLISHER, Manifest, Origin, RuleSpec, say};
use assay_registry::consumer::{Enrolment, Keyring, LOCK_FILE, Library, Lock, PolicyPack};
use assay_registry::{Pack, PackError, Policy, Trust, files, version_of};
use rayon::prelude::*;
use serde_json::{Map, Value};

use crate::catalog::{Catalog, Scope};
use crate::settings_file::{Choice, PackEntry};
use crate::{ScanError, SettingsFile, distributed, state};

/// Which packs to add to the built-in ones.
#[derive(Debug)]
pub struct AddedPacks {
    pub files: Vec<PathBuf>,
    /// As [`SettingsFile::all`] orders them. They may name more packs, and give packs their settings.
    pub settings_files: Vec<Arc<SettingsFile>>,
    /// For `files`, and for those of a settings file that the user named.
    pub allow_unsigned: bool,
    /// The machine's keys and downloaded packs. With none, no key is trusted.
    pub library: Option<Library>,
    pub lock: Option<Lock>,
    /// The releases that were chosen for `policy`.
    pub policy_packs: Vec<PolicyPack>,
    /// The organisation's policy, already verified.
    pub policy: Option<Arc<Policy>>,
    /// From flags: a pack's full name, a setting of its own that is a list, and items to add to that.
    pub list_additions: Vec<(String, String, Vec<String>)>,
}

impl Default for AddedPacks {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            settings_files: Vec::new(),
            allow_unsigned: false,
            library: state::library_with(Enrolment::default()),
            lock: None,
            policy_packs: Vec::new(),
            policy: None,
            list_additions: Vec::new(),
        }
    }
}

impl AddedPacks {
    /// With the policy that this machine is enrolled in, if any. One that is missing or altered is an error.
    pub fn of_this_machine() -> Result<Self, ScanError> {
        let enrolment = Enrolment::of_this_machine()?;
        let needs_policy = !enrolment.policy_keys.is_empty();
        let library = state::library_with(enrolment);
        let synced = needs_policy.then(|| library.as_ref().ok_or(ScanError::NoHome)).transpose()?;
        let synced = synced.map(Library::policy).transpose()?.flatten();
        let (policy, packs) = synced.map(|synced| (Arc::new(synced.policy), synced.packs)).unzip();
        Ok(Self { library, policy, policy_packs: packs.unwrap_or_default(), ..Self::default() })
    }

    /// The pack files, the settings file and the lock file.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let listed = self.entries().filter_map(|(_, entry)| entry.file.as_ref());
        self.files
            .iter()
            .chain(listed)
            .map(PathBuf::as_path)
            .chain(self.settings_files.iter().map(|file| file.path()))
            .chain(self.lock.iter().map(Lock::path))
    }

    /// Those that win come first, so a found file never replaces the settings that the user gave a pack.
    fn entries(&self) -> impl Iterator<Item = (&SettingsFile, &PackEntry)> {
        let mut files: Vec<&SettingsFile> = self.settings_files.iter().rev().map(Arc::as_ref).collect();
        files.sort_by_key(|file| file.choice);
        files.into_iter().flat_map(|file| file.packs.iter().map(move |entry| (file, entry)))
    }

    fn keyring(&self) -> Result<Keyring, ScanError> {
        Ok(self.library.as_ref().map(Library::keyring).transpose()?.unwrap_or_default())
    }

    /// The pack, if a scan would accept this file or has it built in, or else why not.
    pub fn verify(&self, bytes: Vec<u8>) -> Result<Result<Pack, String>, ScanError> {
        let keyring =
            if assay_bundle::PACKS.contains(&&bytes[..]) { Keyring::of(bundle_trust()?) } else { self.keyring()? };
        let verified = Pack::verify(bytes.into(), keyring.trust());
        let standing =
            |pack: &Pack| keyring.standing(&pack.manifest().name, &version_of(pack.manifest()), pack.digest());
        Ok(verified
            .map_err(|error| error.to_string())
            .and_then(|pack| standing(&pack).map(|_| pack).map_err(|error| error.to_string())))
    }

    pub(crate) fn settings_files(&self) -> Vec<String> {
        self.settings_files.iter().map(|file| file.name()).collect()
    }

    /// Who gave one pack its settings.
    pub(crate) fn settings_origin(&self, manifest: &Manifest) -> Origin {
        self.entries().find(|(_, entry)| entry.name == manifest.name).map_or(Origin::Default, |(file, _)| file.origin())
    }

    /// What the settings file sets for one pack, if anything.
    pub(crate) fn given_settings(&self, manifest: &Manifest) -> Option<&Map<String, Value>> {
        let (_, entry) = self.entries().find(|(_, entry)| entry.name == manifest.name)?;
        Some(&entry.settings).filter(|settings| !settings.is_empty())
    }

    /// The settings for one pack, with its defaults, as its schema accepts them.
    pub(crate) fn settings_of(&self, manifest: &Manifest) -> Result<Value, ScanError> {
        match self.entries().find(|(_, entry)| entry.name == manifest.name) {
            Some((file, entry)) => file.settings_of(entry, manifest),
            // The defaults were checked when the bundle was built, so an ordinary scan builds no validator.
            None if manifest.publisher() == BUILT_IN_PUBLISHER => Ok(with_defaults(manifest, Map::new())),
            None => checked_settings(manifest, Map::new())
                .map_err(|cause| ScanError::NeedsSettings { pack: manifest.name.clone(), cause }),
        }
    }

    fn load(&self, installed: &mut Installed) -> Result<Vec<Pack>, ScanError> {
        let listed = self.entries().filter_map(|(file, entry)| Some((entry.file.as_deref()?, Some((file, entry)))));
        let wanted: Vec<_> = self.files.iter().map(|path| (path.as_path(), None)).chain(listed).collect();
        if wanted.is_empty() && self.policy_packs.is_empty() && self.lock.iter().all(|lock| lock.packs.is_empty()) {
            return Ok(Vec::new());
        }
        let keyring = self.keyring()?;

        let mut loaded: Vec<(&Path, Pack)> = Vec::new();
        for (path, listed) in wanted {
            let pack = self.load_one(path, listed.is_none_or(|(file, _)| !file.is_found()), keyring.trust())?;
            let name = &pack.manifest().name;
            if let Some((file, entry)) = listed.filter(|(_, entry)| entry.name != *name) {
                let cause = say!(
                    "{} holds the pack `{name}`, not `{}`",
                    "{} contiene el paquete `{name}`, no `{}`",
                    path.display(),
                    entry.name
                );
                return Err(file.error(entry.offset, cause));
            }
            if let Some((first, _)) = loaded.iter().find(|(_, other)| other.manifest().name == *name) {
                let (first, second) = (first.to_path_buf(), path.to_owned());
                return Err(ScanError::PackTwice { pack: name.clone(), first, second });
            }
            loaded.push((path, pack));
        }
        let mut packs = loaded.into_iter().map(|(_, pack)| pack).collect();
        self.add_distributed(&mut packs, &keyring, installed)?;
        Ok(packs)
    }

    /// Other settings could make a pack that the user asked for find less.
    fn check_found_settings(&self) -> Result<(), ScanError> {
        let own_lock = self.lock.as_ref().filter(|lock| lock.path() == Path::new(LOCK_FILE));
        let is_own = |entry: &PackEntry| {
            let is_built_in = entry.name.split('/').next() == Some(BUILT_IN_PUBLISHER);
            !is_built_in && (entry.file.is_some() || own_lock.is_some_and(|lock| lock.get(&entry.name).is_some()))
        };
        let Some((file, entry)) = self.entries().find(|(file, entry)| file.is_found() && !is_own(entry)) else {
            return Ok(());
        };
        let cause = say!(
            "`{}` has no `file`, and a file that was found in the working folder configures only the packs that it or \
             {LOCK_FILE} adds; to use it all the same, name it with --settings {}",
            "`{}` no tiene `file`, y un archivo hallado en la carpeta de trabajo solo configura los paquetes que \
             añaden él mismo o {LOCK_FILE}; para usarlo de todos modos, indícalo con --settings {}",
            entry.name,
            file.path().display()
        );
        Err(file.error(entry.offset, cause))
    }

    fn load_one(&self, path: &Path, is_users_choice: bool, trust: &Trust) -> Result<Pack, ScanError> {
        let bytes = files::read_pack(path).map_err(|cause| ScanError::PackFile { path: path.to_owned(), cause })?;
        let admit = if self.allow_unsigned && is_users_choice { Pack::verify_if_signed } else { Pack::verify };
        admit(bytes.into(), trust).map_err(|cause| match cause {
            PackError::Unsigned => ScanError::Unsigned { path: path.to_owned(), is_users_choice },
            cause => ScanError::PackRefused { path: path.to_owned(), cause },
        })
    }
}

/// Packs that have been verified, the built-in ones first. Listing them runs none of their code.
#[derive(Default)]
pub struct Installed {
    pub(crate) packs: Vec<Arc<Pack>>,
    /// Such as that a pack is yanked.
    pub warnings: Vec<String>,
    /// The packs that would not run without the policy.
    pub(crate) policy_only: Vec<String>,
}

fn refused(error: impl ToString) -> ScanError {
    ScanError::Bundle(error.to_string())
}

fn bundle_trust() -> Result<Trust, ScanError> {
    Trust::for_bundle(assay_bundle::PUBLIC_KEY).map_err(refused)
}

impl Installed {
    pub fn load(added: &AddedPacks) -> Result<Self, ScanError> {
        let trust = bundle_trust()?;
        let verified = assay_bundle::PACKS.par_iter().map(|bytes| Pack::verify(Cow::Borrowed(bytes), &trust));
        let bundled = verified.map(|pack| pack.map_err(refused)).collect::<Result<_, _>>()?;
        added.check_found_settings()?;
        let mut installed = Self::default();
        let packs: Vec<_> = distributed::join(bundled, added.load(&mut installed)?).into_iter().map(Arc::new).collect();

        let is_missing = |entry: &PackEntry| packs.iter().all(|pack| pack.manifest().name != entry.name);
        // The user's file serves every project, also those that lack one of the packs that it has settings for.
        if let Some((file, entry)) = added.entries().find(|(file, it)| file.choice != Choice::User && is_missing(it)) {
            let cause = say!(
                "there is no pack `{}`; give it a `file`, or add it with --pack",
                "no existe el paquete `{}`; dale un `file` o añádelo con --pack",
                entry.name
            );
            return Err(file.error(entry.offset, cause));
        }
        Ok(Self { packs, ..installed })
    }

    pub fn manifests(&self) -> Vec<&Manifest> {
        self.packs.iter().map(|pack| pack.manifest()).collect()
    }

    /// The rule with this id or alias, in any letter case.
    pub fn rule(&self, name: &str) -> Result<(&Manifest, &RuleSpec), ScanError> {
        let manifests = [self.manifests(), vec![&*crate::pins::MANIFEST, &*crate::review::MANIFEST]].concat();
        let catalog = Catalog::new(&manifests, "en");
        // A selection is never empty.
        let rule = &catalog.rules[catalog.select(name, Scope::Rule)?.rules[0]];
        Ok((manifests[rule.pack], &manifests[rule.pack].rules[rule.position]))
    }
}
