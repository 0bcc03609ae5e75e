//! Where the user's state is kept.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// The folder for compiled packs, or none when the user has no home.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    if let Some(home) = std::env::var_os("MCP_ASSAY_HOME").filter(|home| !home.is_empty()) {
        return std::path::absolute(home).ok().map(|home| home.join("cache"));
    }
    let folder = etcetera::choose_base_strategy().ok()?.cache_dir().join("mcp-assay");
    // A relative HOME would put native code inside the working folder, which may be a stranger's.
    folder.is_absolute().then_some(folder)
}
