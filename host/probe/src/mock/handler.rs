//! What rmcp asks of a server.

use std::sync::atomic::Ordering::Relaxed;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ConstString, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, JsonObject, ListPromptsRequestMethod, ListPromptsResult,
    ListResourceTemplatesRequestMethod, ListResourceTemplatesResult, ListResourcesRequestMethod, ListResourcesResult,
    ListToolsRequestMethod, ListToolsResult, PaginatedRequestParams, PromptMessage, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ResourceContents, Role, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use super::listing::List;
use super::{Behaviour, Mock, flaws};

/// For whatever has a definition and nothing behind it.
const STAND_IN: &str = "This server is a mock, and this text stands in for real content.";

type Context = RequestContext<RoleServer>;
type Paged = Option<PaginatedRequestParams>;
type Answer<T> = Result<T, ErrorData>;

impl Mock {
    fn offers(&self, list: List) -> bool {
        let has = |list| self.0.listing.page_count(list) > 0;
        match list {
            List::Tools => has(list) || !(has(List::Prompts) || self.offers(List::Resources)),
            List::Prompts => has(list),
            List::Resources | List::Templates => has(List::Resources) || has(List::Templates),
        }
    }

    /// The page's number, which [`super::Listing::fill`] reads from the result.
    fn page<Method: ConstString>(&self, list: List, request: Paged) -> Answer<Option<String>> {
        if !self.offers(list) && !self.0.listing.declares(list) {
            return Err(ErrorData::method_not_found::<Method>());
        }
        let is_page = |number| (1..self.0.listing.page_count(list)).contains(&number);
        match request.and_then(|request| request.cursor) {
            None => Ok(Some("0".to_owned())),
            Some(cursor) if cursor.parse().is_ok_and(is_page) => Ok(Some(cursor)),
            Some(_) => Err(ErrorData::invalid_params("This server did not issue that cursor", None)),
        }
    }
}

impl ServerHandler for Mock {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::default();
        capabilities.tools = self.offers(List::Tools).then(Default::default);
        capabilities.prompts = self.offers(List::Prompts).then(Default::default);
        capabilities.resources = self.offers(List::Resources).then(Default::default);
        let listing = &self.0.listing;
        let name = if listing.name.is_empty() { "mcp-assay-mock" } else { &listing.name };
        let version = listing.version.as_deref().unwrap_or(env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities).with_server_info(Implementation::new(name, version))
    }

    async fn list_tools(&self, request: Paged, _: Context) -> Answer<ListToolsResult> {
        let next_cursor = self.page::<ListToolsRequestMethod>(List::Tools, request)?;
        Ok(ListToolsResult { next_cursor, ..Default::default() })
    }

    async fn list_prompts(&self, request: Paged, _: Context) -> Answer<ListPromptsResult> {
        let next_cursor = self.page::<ListPromptsRequestMethod>(List::Prompts, request)?;
        Ok(ListPromptsResult { next_cursor, ..Default::default() })
    }

    async fn list_resources(&self, request: Paged, _: Context) -> Answer<ListResourcesResult> {
        let next_cursor = self.page::<ListResourcesRequestMethod>(List::Resources, request)?;
        Ok(ListResourcesResult { next_cursor, ..Default::default() })
    }

    async fn list_resource_templates(&self, request: Paged, _: Context) -> Answer<ListResourceTemplatesResult> {
        let next_cursor = self.page::<ListResourceTemplatesRequestMethod>(List::Templates, request)?;
        Ok(ListResourceTemplatesResult { next_cursor, ..Default::default() })
    }

    async fn call_tool(&self, request: CallToolRequestParams, _: Context) -> Answer<CallToolResponse> {
        let (tool, arguments) = (&*request.name, request.arguments.unwrap_or_default());
        if !self.0.listing.has(List::Tools, tool) {
            return Err(ErrorData::invalid_params("There is no tool of that name", None));
        }
        self.0.was_used.store(true, Relaxed);
        let outcome = match self.0.behaviour {
            // A success would have to fit the schema.
            None if self.0.listing.has_output_schema(tool) => Err(STAND_IN.to_owned()),
            None => Ok(STAND_IN.to_owned()),
            Some(Behaviour::Vulnerable) => flaws::call(tool, &arguments, &self.0.tokens_issued).await,
            Some(_) => call(tool, &arguments).map_err(str::to_owned),
        };
        Ok(CallToolResponse::from(match outcome {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Answer<GetPromptResponse> {
        match self.0.listing.has(List::Prompts, &request.name) {
            true => Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, STAND_IN)]).into()),
            false => Err(ErrorData::invalid_params("There is no prompt of that name", None)),
        }
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Context) -> Answer<ReadResourceResponse> {
        match self.0.listing.has(List::Resources, &request.uri) {
            true => Ok(ReadResourceResult::new(vec![ResourceContents::text(STAND_IN, request.uri)]).into()),
            false => Err(ErrorData::resource_not_found("There is no resource at that URI", None)),
        }
    }
}

/// The tools of `listings/clean.json`.
fn call(tool: &str, arguments: &JsonObject) -> Result<String, &'static str> {
    if tool == "echo" {
        return arguments.get("message").and_then(Value::as_str).map(str::to_owned).ok_or("`message` must be a string");
    }
    let number = |name: &str| arguments.get(name).and_then(Value::as_f64).ok_or("`a` and `b` must be numbers");
    Ok((number("a")? + number("b")?).to_string())
}
