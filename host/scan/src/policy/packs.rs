//! Holds the installed packs, and their settings, to the policy.

use std::sync::Arc;

use assay_engine::{checked_settings, with_defaults};
use assay_model::{BUILT_IN_PUBLISHER, Manifest, say};
use assay_registry::{Pack, Policy, RequiredPack};
use semver::{Version, VersionReq};
use serde_json::{Map, Value};

use super::{Enforcement, breach};
use crate::plan::Plan;
use crate::{AddedPacks, ScanError};

/// In audit mode, returns what would have stopped the scan.
pub(crate) fn check(policy: &Policy, installed: &[Arc<Pack>]) -> Result<Vec<String>, ScanError> {
    let mut warnings = Vec::new();
    for (name, required) in &policy.packs {
        let pack = installed.iter().find(|pack| pack.manifest().name == *name);
        if let Some(shortfall) = shortfall(pack.map(Arc::as_ref), required) {
            let cause = say!(
                "requires the pack `{name}`{shortfall}; run `mcp-assay rules sync`",
                "exige el paquete `{name}`{shortfall}; ejecuta `mcp-assay rules sync`"
            );
            breach(policy, cause, &mut warnings)?;
        }
    }
    let Some(publishers) = &policy.publishers else { return Ok(warnings) };
    for pack in installed.iter().filter(|pack| !policy.packs.contains_key(&pack.manifest().name)) {
        let (name, publisher) = (&pack.manifest().name, pack.manifest().publisher());
        let cause = match publisher {
            _ if !pack.is_signed() => {
                say!("it is unsigned, so its publisher is unknown", "no está firmado, así que se desconoce su editor")
            }
            BUILT_IN_PUBLISHER => continue,
            _ if publishers.iter().any(|allowed| allowed == publisher) => continue,
            _ => say!("`{publisher}` is not among its publishers", "`{publisher}` no está entre sus editores"),
        };
        breach(
            policy,
            say!(
                "does not allow the pack `{name}`: {cause}; remove the pack",
                "no permite el paquete `{name}`: {cause}; quita el paquete"
            ),
            &mut warnings,
        )?;
    }
    Ok(warnings)
}

impl Enforcement {
    /// Whether the policy requires this pack, or its verdict rests on it.
    pub(super) fn governs(&self, manifest: &Manifest) -> bool {
        let Plan { catalog, .. } = &self.plan;
        self.policy.packs.contains_key(&manifest.name)
            || self.plan.rules(true).any(|rule| catalog.packs[rule.pack].full_name == manifest.name)
    }
}

fn shortfall(pack: Option<&Pack>, required: &RequiredPack) -> Option<String> {
    let Some(pack) = pack else { return Some(say!(", which is not installed", ", que no está instalado")) };
    let (version, range) = (&pack.manifest().version, &required.version);
    if !pack.is_signed() {
        return Some(say!(", and an unsigned one cannot stand in for it", ", y uno sin firmar no puede sustituirlo"));
    }
    if *range != VersionReq::STAR && !Version::parse(version).is_ok_and(|version| range.matches(&version)) {
        return Some(say!(
            " at {range}, but {version} is installed",
            " en la versión {range}, pero está instalada la {version}"
        ));
    }
    let digest = required.digest.filter(|digest| digest.to_string() != pack.digest().to_string())?;
    Some(say!(
        " with the digest {digest}, but the installed one has {}",
        " con el resumen {digest}, pero el instalado tiene {}",
        pack.digest()
    ))
}

/// The settings that the policy gives a pack, unless the project's own stand.
pub(super) fn imposed(plan: &Plan, added: &AddedPacks, manifest: &Manifest) -> Option<Map<String, Value>> {
    let policy = &plan.policy.as_ref().filter(|enforcement| enforcement.governs(manifest))?.policy;
    let given = policy.packs.get(&manifest.name).map(|required| required.settings.clone());
    (policy.enforces() || added.given_settings(manifest).is_none()).then(|| given.unwrap_or_default())
}

/// The settings that a pack runs with.
pub(crate) fn settings_of(plan: &Plan, added: &AddedPacks, manifest: &Manifest) -> Result<Value, ScanError> {
    match (imposed(plan, added, manifest), &plan.policy) {
        (Some(given), _) if given.is_empty() && manifest.publisher() == BUILT_IN_PUBLISHER => {
            Ok(with_defaults(manifest, given))
        }
        (Some(given), Some(enforcement)) => checked_settings(manifest, given).map_err(|cause| ScanError::PolicyUnmet {
            policy: enforcement.policy.name.clone(),
            cause: say!(
                "cannot be applied: the pack `{}` {cause}; ask the policy's owners",
                "no se puede aplicar: el paquete `{}` {cause}; consulta a los responsables de la política",
                manifest.name
            ),
        }),
        _ => added.settings_of(manifest),
    }
}
