//! Where the user's state is kept.

use std::path::PathBuf;

use assay_collect::oauth::Logins;
use assay_registry::TrustStore;
use assay_registry::consumer::{Enrolment, Library};
use etcetera::BaseStrategy;

use crate::ScanError;

/// The folder for compiled packs, or none when the user has no home.
pub fn cache_folder() -> Option<PathBuf> {
    own_home().map(|home| home.join("cache")).or_else(|| within(etcetera::choose_base_strategy().ok()?.cache_dir()))
}

/// This machine's keys, registries, enrolment and downloaded packs.
pub fn library() -> Result<Library, ScanError> {
    library_with(Enrolment::of_this_machine()?).ok_or(ScanError::NoHome)
}

/// None when the user has no home.
pub(crate) fn library_with(enrolment: Enrolment) -> Option<Library> {
    let settings = own_home().or_else(|| within(etcetera::choose_base_strategy().ok()?.config_dir()))?;
    let data = data_folder()?;
    Some(Library { trust: TrustStore::new(settings.join("trust.json")), settings, data, enrolment })
}

/// Not among the settings, which people copy between machines and commit.
pub fn logins() -> Result<Logins, ScanError> {
    Ok(Logins::new(data_folder().ok_or(ScanError::NoHome)?.join("logins")))
}

/// For what is neither a setting nor safe to delete.
pub fn data_folder() -> Option<PathBuf> {
    own_home().or_else(|| within(etcetera::choose_base_strategy().ok()?.data_dir()))
}

fn own_home() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("MCP_ASSAY_HOME")?).ok()
}

/// A relative HOME would put keys and native code inside the working folder, which may be a stranger's.
fn within(base: PathBuf) -> Option<PathBuf> {
    base.is_absolute().then(|| base.join("mcp-assay"))
}
