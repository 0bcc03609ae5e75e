//! The packs that come from registries: those of the lock file, and those of the policy.

use assay_model::{BUILT_IN_PUBLISHER, say};
use assay_registry::consumer::Keyring;
use assay_registry::{Pack, version_of};

use crate::{AddedPacks, Installed, ScanError};

impl AddedPacks {
    /// Adds the locked packs to `packs`, and then the policy's, which take the place of any that it does not accept.
    pub(crate) fn add_distributed(
        &self,
        packs: &mut Vec<Pack>,
        keyring: &Keyring,
        Installed { warnings, policy_only, .. }: &mut Installed,
    ) -> Result<(), ScanError> {
        let library = || self.library.as_ref().ok_or(ScanError::NoHome);
        let position = |packs: &[Pack], name: &str| packs.iter().position(|pack| pack.manifest().name == name);
        for (lock, locked) in self.lock.iter().flat_map(|lock| lock.packs.iter().map(move |locked| (lock, locked))) {
            if position(packs, &locked.name).is_some() {
                return Err(ScanError::AlsoLocked { pack: locked.name.clone(), lock: lock.path().to_owned() });
            }
            // On a machine that never had it, "revoked" says more than "missing".
            keyring.standing(&locked.name, &locked.version, &locked.digest)?;
            packs.push(library()?.open(locked, Some(lock), keyring)?);
        }
        let enforces = self.policy.as_ref().is_some_and(|policy| policy.enforces());
        for required in &self.policy_packs {
            let chosen = &required.chosen;
            match position(packs, &chosen.name) {
                Some(own) if !enforces || required.accepted.contains(packs[own].digest()) => continue,
                Some(own) => warnings.push(say!(
                    "the policy does not accept this copy of `{}` {}, so its own release {} runs instead",
                    "la política no acepta esta copia de `{}` {}, así que se ejecuta en su lugar su propia versión, {}",
                    chosen.name,
                    packs.remove(own).manifest().version,
                    chosen.version
                )),
                None => policy_only.push(chosen.name.clone()),
            }
            packs.push(library()?.open(chosen, None, keyring)?);
        }
        for pack in packs {
            warnings.extend(keyring.standing(&pack.manifest().name, &version_of(pack.manifest()), pack.digest())?);
        }
        Ok(())
    }
}

/// Built-in packs stay in front. A release of one takes the bundled one's place only if it is newer.
pub(crate) fn join(mut bundled: Vec<Pack>, added: Vec<Pack>) -> Vec<Pack> {
    let (releases, others): (Vec<_>, Vec<_>) =
        added.into_iter().partition(|pack| pack.manifest().publisher() == BUILT_IN_PUBLISHER);
    for release in releases {
        match bundled.iter_mut().find(|pack| pack.manifest().name == release.manifest().name) {
            Some(own) if version_of(own.manifest()).cmp_precedence(&version_of(release.manifest())).is_ge() => {}
            Some(own) => *own = release,
            None => bundled.push(release),
        }
    }
    bundled.extend(others);
    bundled
}
