//! A well-behaved server on the official Rust SDK, with two tools.
//!
//! Usage: `rmcp-server [http] [modern-only]`. Otherwise it speaks stdio, in every revision.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{Implementation, ProtocolVersion, ServerCapabilities, ServerConfig};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};

#[derive(Clone, Copy)]
struct Dice {
    modern_only: bool,
}

#[tool_router]
impl Dice {
    #[tool(description = "Returns the number of faces on a die.")]
    fn count_faces(&self) -> String {
        "6".to_owned()
    }

    #[tool(description = "Returns the sum of two opposite faces.")]
    fn sum_opposite_faces(&self) -> String {
        "7".to_owned()
    }
}

#[tool_handler]
impl ServerHandler for Dice {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("dice", "1.0.0"))
            .with_instructions("Answers questions about dice.")
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        if self.modern_only {
            vec![ProtocolVersion::V_2026_07_28].into()
        } else {
            ProtocolVersion::KNOWN_VERSIONS.into()
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let has = |word: &str| std::env::args().any(|argument| argument == word);
    let dice = Dice { modern_only: has("modern-only") };
    if has("http") {
        let sessions = Arc::new(LocalSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(dice), sessions, StreamableHttpServerConfig::default());
        assay_tests::serve(axum::Router::new().nest_service("/mcp", service)).await?;
    } else {
        dice.serve(rmcp::transport::stdio()).await?.waiting().await?;
    }
    Ok(())
}
