//! Where the user's state is kept.

use std::path::PathBuf;

use assay_registry::TrustStore;
use etcetera::BaseStrategy;

/// The folder for compiled packs, or none when the user has no home.
pub fn cache_folder() -> Option<PathBuf> {
    own_home().map(|home| home.join("cache")).or_else(|| within(etcetera::choose_base_strategy().ok()?.cache_dir()))
}

/// None when the user has no home.
pub fn trust_store() -> Option<TrustStore> {
    let folder = own_home().or_else(|| within(etcetera::choose_base_strategy().ok()?.config_dir()))?;
    Some(TrustStore::new(folder.join("trust.json")))
}

fn own_home() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("MCP_ASSAY_HOME")?).ok()
}

/// A relative HOME would put keys and native code inside the working folder, which may be a stranger's.
fn within(base: PathBuf) -> Option<PathBuf> {
    base.is_absolute().then(|| base.join("mcp-assay"))
}
