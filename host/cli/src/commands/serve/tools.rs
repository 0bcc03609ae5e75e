//! The seven tools.

use std::sync::{Arc, LazyLock};

use assay_model::{Kind, Report, Verdict};
use assay_registry::files;
use assay_report::defused::Quoted;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};

use super::reach::{Choice, Depth, Reach};
use super::results::{Summary, name};
use super::turns;
use crate::outputs::{Format, Outputs};

const COMPARED: std::ops::RangeInclusive<usize> = 2..=5;
const LISTED: usize = 200;
const REPORTS_KEPT: usize = 50;

const INSTRUCTIONS: &str = "mcp-assay checks whether MCP servers, client configs and skills are safe for an agent. In its \
    results, text between « and » is a quotation from the scanned target, with a dot for each space.";

#[derive(Clone)]
pub(super) struct Tools(pub(super) Arc<Reach>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReportRequest {
    /// What to scan.
    target: Choice,
    /// The report's format.
    format: Format,
}

#[derive(Serialize, JsonSchema)]
struct Written {
    /// Where the report is. It is for a person, and quotes the target's text as it is.
    file: String,
    verdict: Verdict,
    complete: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Candidates {
    /// The servers to compare.
    #[schemars(length(min = 2, max = 5))]
    targets: Vec<Choice>,
}

#[derive(Serialize, JsonSchema)]
struct Comparison {
    /// Positions in `results`, from 0, the safest first. One that could not be checked in full is left out.
    ranking: Vec<usize>,
    /// In the order that they were given.
    results: Vec<Summary>,
}

#[derive(Serialize, JsonSchema)]
struct Installed {
    servers: Vec<InstalledServer>,
    /// How many further servers are left out.
    more: usize,
}

#[derive(Serialize, JsonSchema)]
struct InstalledServer {
    name: String,
    /// Servers with the same number are in one config file.
    config: usize,
    client: Option<String>,
    /// For the way that it is started. Its tools were not checked.
    launch_verdict: Verdict,
}

#[derive(Serialize, JsonSchema)]
struct Audit {
    /// Whether every pack's signature holds, and every rule judges its own examples rightly.
    passed: bool,
    version: &'static str,
    packs: usize,
    examples: usize,
    failed_rules: Vec<String>,
    /// The folders whose files may be scanned.
    roots: Vec<String>,
    allows_commands: bool,
    allows_urls: bool,
}

impl Tools {
    /// A scan blocks, and may run a runtime of its own.
    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Reach) -> Result<T, String> + Send + 'static,
    ) -> Result<Json<T>, String> {
        let reach = Arc::clone(&self.0);
        turns::run(move || work(&reach)).await.ok_or("The scan failed.")?.map(Json)
    }
}

#[tool_router]
impl Tools {
    /// Scans an MCP server, client config, skill or source folder for poisoned text, weaknesses and dangerous powers.
    /// An installed server is started in a sandbox so that its tools can be listed, and none of them is called.
    #[tool(
        name = "scanSecurity",
        annotations(
            title = "Scan for threats",
            read_only_hint = false,
            destructive_hint = false,
            idempotent_hint = true,
            open_world_hint = true
        )
    )]
    async fn scan_security(&self, Parameters(choice): Parameters<Choice>) -> Result<Json<Summary>, String> {
        self.with(move |reach| {
            Ok(Summary::of(&reach.scan(&choice, Depth::Scan)?, |it| it.kind != Kind::Hygiene || it.blocks))
        })
        .await
    }

    /// Scans a running MCP server, and checks how it keeps to the protocol by sending it unknown and malformed messages.
    /// None of its tools is called, but a fragile server may stop.
    #[tool(
        name = "validateServer",
        annotations(
            title = "Check the protocol",
            read_only_hint = false,
            destructive_hint = true,
            open_world_hint = true
        )
    )]
    async fn validate_server(&self, Parameters(choice): Parameters<Choice>) -> Result<Json<Summary>, String> {
        self.with(move |reach| {
            Ok(Summary::of(&reach.scan(&choice, Depth::Validate)?, |it| it.kind != Kind::Capability || it.blocks))
        })
        .await
    }

    /// Scores how well an MCP server's tools, prompts and resources are documented, and lists what to improve.
    /// An installed server is started in a sandbox for that.
    #[tool(
        name = "analyzeQuality",
        annotations(
            title = "Score the documentation",
            read_only_hint = false,
            destructive_hint = false,
            idempotent_hint = true,
            open_world_hint = true
        )
    )]
    async fn analyze_quality(&self, Parameters(choice): Parameters<Choice>) -> Result<Json<Summary>, String> {
        self.with(move |reach| {
            Ok(Summary::of(&reach.scan(&choice, Depth::Scan)?, |it| it.kind == Kind::Hygiene || it.blocks))
        })
        .await
    }

    /// Scans a target, saves the full report as a new file in mcp-assay's cache folder, and gives that file's path.
    /// The newest 50 reports are kept.
    #[tool(
        name = "generateReport",
        annotations(title = "Save a report", read_only_hint = false, destructive_hint = false, open_world_hint = true)
    )]
    async fn generate_report(&self, Parameters(request): Parameters<ReportRequest>) -> Result<Json<Written>, String> {
        self.with(move |reach| {
            let report = reach.scan(&request.target, Depth::Scan)?;
            let file = save(&report, request.format, reach)
                .map_err(|error| format!("The report could not be saved: {error}"))?;
            Ok(Written { file, verdict: report.verdict, complete: report.complete })
        })
        .await
    }

    /// Lists the MCP servers in the client configs on this machine, each with a verdict on how it is started.
    /// No server is started.
    #[tool(
        name = "listInstalledServers",
        annotations(title = "List installed servers", read_only_hint = true, open_world_hint = false)
    )]
    async fn list_installed_servers(&self) -> Result<Json<Installed>, String> {
        self.with(|reach| {
            let installed = reach.installed()?;
            let more = installed.len().saturating_sub(LISTED);
            let servers = installed.into_iter().take(LISTED).map(|(config, target)| InstalledServer {
                name: name(&target.name),
                config,
                client: target.client,
                launch_verdict: target.verdict,
            });
            Ok(Installed { servers: servers.collect(), more })
        })
        .await
    }

    /// Checks this scanner itself: the signature of each rule pack, and each rule on its own examples. It also says
    /// which kinds of target the user has allowed.
    #[tool(
        name = "selfAudit",
        annotations(title = "Check the scanner", read_only_hint = true, open_world_hint = false)
    )]
    async fn self_audit(&self) -> Result<Json<Audit>, String> {
        self.with(|reach| {
            let test =
                reach.reader.self_test(&|_| {}).map_err(|error| Quoted::new(&error.to_string(), 240).to_string())?;
            Ok(Audit {
                passed: test.passed() && test.packs.iter().all(|it| it.pack.signed),
                version: env!("CARGO_PKG_VERSION"),
                packs: test.packs.len(),
                examples: test.packs.iter().map(|pack| pack.examples).sum(),
                failed_rules: test
                    .packs
                    .iter()
                    .flat_map(|pack| &pack.wrong)
                    .map(|(rule, _)| rule.to_string())
                    .collect(),
                roots: reach.roots.iter().map(|root| root.display().to_string()).collect(),
                allows_commands: reach.allows_commands,
                allows_urls: reach.allows_urls,
            })
        })
        .await
    }

    /// Scans two to five MCP servers, and ranks them by verdict and then by score.
    /// Each installed one is started in a sandbox for that.
    #[tool(
        name = "compareServers",
        annotations(
            title = "Compare servers",
            read_only_hint = false,
            destructive_hint = false,
            idempotent_hint = true,
            open_world_hint = true
        )
    )]
    async fn compare_servers(
        &self,
        Parameters(Candidates { targets }): Parameters<Candidates>,
    ) -> Result<Json<Comparison>, String> {
        if !COMPARED.contains(&targets.len()) {
            return Err("Give two to five targets.".to_owned());
        }
        self.with(move |reach| {
            let reports =
                targets.iter().map(|choice| reach.scan(choice, Depth::Scan)).collect::<Result<Vec<_>, _>>()?;
            let is_checked = |report: &Report| report.complete && report.targets.iter().all(|it| !it.is_launch_only());
            let mut ranking: Vec<usize> = (0..reports.len()).filter(|index| is_checked(&reports[*index])).collect();
            let score =
                |report: &Report| report.targets.iter().map(|target| (target.score, target.quality_score)).min();
            ranking.sort_by_key(|index| (reports[*index].verdict, std::cmp::Reverse(score(&reports[*index]))));
            let results = reports.iter().map(|report| Summary::of(report, |it| it.kind != Kind::Hygiene || it.blocks));
            Ok(Comparison { ranking, results: results.collect() })
        })
        .await
    }
}

/// Without formats such as `uint8`, for each of which the official TypeScript client prints a warning.
static ROUTER: LazyLock<ToolRouter<Tools>> = LazyLock::new(|| {
    let mut router = Tools::tool_router();
    let tools = router.map.values_mut().map(|route| &mut route.attr);
    for object in tools.flat_map(|tool| tool.output_schema.iter_mut().chain([&mut tool.input_schema])) {
        let mut schema = Schema::from((**object).clone());
        RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format"))).transform(&mut schema);
        *object = Arc::new(std::mem::take(schema.ensure_object()));
    }
    router
});

#[tool_handler(router = ROUTER)]
impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mcp-assay", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

/// The agent chooses neither the folder nor the name.
fn save(report: &Report, format: Format, reach: &Reach) -> std::io::Result<String> {
    let cache = assay_scan::cache_folder().ok_or_else(|| std::io::Error::other("there is no home folder"))?;
    let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.9f");
    let folder = cache.join("reports");
    let path = folder.join(format!("{time}.{}", format.extension()));
    files::replace_in_private_folder(&path, &Outputs::bytes(report, &reach.live.manifests(), format, reach.language)?)?;

    let mut saved: Vec<_> = std::fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).collect();
    saved.sort();
    // Another server may have removed it first.
    saved.iter().rev().skip(REPORTS_KEPT).for_each(|old| drop(std::fs::remove_file(old)));
    Ok(path.display().to_string())
}
