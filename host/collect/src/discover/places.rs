//! Where each client keeps its configs and skills. An empty name stands for a place that several share.

use std::path::{Path, PathBuf};

use self::Shape::{Configs, File, Plugins, Skills};
use super::{Place, walk};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    File,
    /// A folder whose files with these endings are configs, down to this depth.
    Configs(&'static [&'static str], usize),
    Skills,
    /// A folder of plugins or extensions, each with its own configs and skills.
    Plugins,
}

const ANY_CONFIG: Shape = Configs(&[".json", ".yaml", ".yml"], 1);
const CONFIG_ENDINGS: [&str; 6] = [".json", ".jsonc", ".toml", ".yaml", ".yml", ".code-workspace"];
const PLUGIN_FILES: [&str; 6] =
    [".mcp.json", "mcp.json", "plugin.json", "hooks.json", "gemini-extension.json", "skill.md"];

/// `~` is the home folder, `APP` the system's folder for settings, and `$NAME` a variable.
#[rustfmt::skip]
const OF_USER: &[(&str, Shape, &[&str])] = &[
    ("Claude Desktop", File, &["APP/Claude/claude_desktop_config.json"]),
    ("Claude Desktop", Configs(&["manifest.json"], 2), &["APP/Claude/Claude Extensions"]),
    ("Claude Code", File, &[
        "~/.claude.json", "$CLAUDE_CONFIG_DIR/.claude.json",
        "~/.claude/settings.json", "~/.claude/settings.local.json", "$CLAUDE_CONFIG_DIR/settings.json",
    ]),
    ("Claude Code", Configs(&["managed-mcp.json", "managed-settings.json"], 1), &[
        "/etc/claude-code", "/Library/Application Support/ClaudeCode", "$ProgramFiles/ClaudeCode",
    ]),
    ("Claude Code", Plugins, &[
        "~/.claude/plugins/cache", "~/.claude/plugins/repos", "$CLAUDE_CONFIG_DIR/plugins/cache", "$CLAUDE_CONFIG_DIR/plugins/repos",
        "$CLAUDE_CODE_PLUGIN_CACHE_DIR", "$CLAUDE_CODE_PLUGIN_SEED_DIR",
    ]),
    ("Claude Code", Skills, &["~/.claude/skills", "$CLAUDE_CONFIG_DIR/skills"]),
    ("Cursor", File, &["~/.cursor/mcp.json", "~/.cursor/hooks.json"]),
    ("Cursor", Plugins, &["~/.cursor/plugins"]),
    ("Cursor", Skills, &["~/.cursor/skills", "~/.cursor/skills-cursor"]),
    ("VS Code", File, &["CODE/mcp.json", "CODE/settings.json"]),
    ("VS Code", Configs(&["mcp.json", "settings.json"], 2), &["CODE/profiles"]),
    ("Copilot CLI", File, &["~/.copilot/mcp-config.json", "$COPILOT_HOME/mcp-config.json"]),
    ("Copilot CLI", Skills, &["~/.copilot/skills", "$COPILOT_HOME/skills"]),
    ("Copilot for JetBrains", File, &[
        "XDG/github-copilot/intellij/mcp.json", "$LOCALAPPDATA/github-copilot/intellij/mcp.json",
    ]),
    ("Windsurf", File, &["~/.codeium/windsurf/mcp_config.json", "~/.codeium/mcp_config.json"]),
    ("Windsurf", Skills, &[
        "~/.codeium/windsurf/skills", "/etc/windsurf/skills", "/Library/Application Support/Windsurf/skills", "$ProgramData/Windsurf/skills",
    ]),
    ("Devin", File, &["XDG/devin/mcp_config.json"]),
    ("Devin", Skills, &["XDG/devin/skills"]),
    ("Zed", File, &["XDG/zed/settings.json", "$APPDATA/Zed/settings.json"]),
    ("Cline", File, &[
        "~/.cline/data/settings/cline_mcp_settings.json", "$CLINE_DATA_DIR/settings/cline_mcp_settings.json", "$CLINE_MCP_SETTINGS_PATH",
        "CODE/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
    ]),
    ("Cline", Skills, &["~/.cline/skills"]),
    ("Roo Code", File, &["CODE/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"]),
    ("Roo Code", Skills, &["~/.roo/skills"]),
    ("Gemini CLI", File, &["~/.gemini/settings.json", "/etc/gemini-cli/settings.json"]),
    ("Gemini CLI", Plugins, &["~/.gemini/extensions"]),
    ("Gemini CLI", Skills, &["~/.gemini/skills"]),
    ("Antigravity", File, &["~/.gemini/config/mcp_config.json", "~/.gemini/antigravity/mcp_config.json"]),
    ("Antigravity", Skills, &["~/.gemini/antigravity/skills"]),
    ("Codex", Configs(&["config.toml"], 1), &["~/.codex", "$CODEX_HOME", "/etc/codex", "$ProgramData/OpenAI/Codex"]),
    ("Codex", Plugins, &["~/.codex/plugins", "$CODEX_HOME/plugins"]),
    ("Codex", Skills, &["~/.codex/skills", "$CODEX_HOME/skills", "/etc/codex/skills"]),
    ("Goose", File, &["XDG/goose/config.yaml", "$APPDATA/Block/goose/config/config.yaml"]),
    ("Goose", Plugins, &["~/.agents/plugins"]),
    ("Goose", Skills, &["XDG/goose/skills"]),
    ("Continue", File, &["~/.continue/config.yaml"]),
    ("Continue", ANY_CONFIG, &["~/.continue/mcpServers"]),
    ("Continue", Skills, &["~/.continue/skills"]),
    ("opencode", File, &["$OPENCODE_CONFIG"]),
    ("opencode", Configs(&["opencode.json", "opencode.jsonc"], 1), &[
        "XDG/opencode", "$OPENCODE_CONFIG_DIR", "/etc/opencode", "/Library/Application Support/opencode", "$ProgramData/opencode",
    ]),
    ("opencode", Skills, &["XDG/opencode/skills", "XDG/opencode/skill", "$OPENCODE_CONFIG_DIR/skills"]),
    ("Kiro", File, &["~/.kiro/settings/mcp.json"]),
    ("Kiro", Configs(&[".json"], 1), &["~/.kiro/agents"]),
    ("Kiro", Plugins, &["~/.kiro/powers/installed"]),
    ("Kiro", Skills, &["~/.kiro/skills"]),
    ("Amazon Q", File, &["~/.aws/amazonq/mcp.json"]),
    ("Amazon Q", Configs(&[".json"], 1), &["~/.aws/amazonq/agents", "~/.aws/amazonq/cli-agents"]),
    ("Amp", File, &["XDG/amp/settings.json"]),
    ("LM Studio", File, &["~/.lmstudio/mcp.json"]),
    ("Trae", File, &["APP/Trae/User/mcp.json"]),
    ("Factory", File, &["~/.factory/mcp.json"]),
    ("Factory", Skills, &["~/.factory/skills"]),
    ("Kimi", File, &["~/.kimi/mcp.json", "~/.kimi-code/mcp.json"]),
    ("Qwen Code", File, &["~/.qwen/settings.json"]),
    ("Qwen Code", Skills, &["~/.qwen/skills"]),
    ("Warp", File, &["~/.warp/.mcp.json"]),
    ("Junie", File, &["~/.junie/mcp/mcp.json"]),
    ("Junie", Skills, &["~/.junie/skills"]),
    ("JetBrains AI", File, &["~/.ai/mcp/mcp.json"]),
    ("Kilo Code", File, &["XDG/kilo/kilo.jsonc", "XDG/kilo/kilo.json"]),
    ("Mistral Vibe", File, &["~/.vibe/config.toml"]),
    ("Grok", File, &["~/.grok/config.toml"]),
    ("Hermes", File, &["~/.hermes/config.yaml"]),
    ("OpenClaw", Skills, &["~/.openclaw/skills", "~/.openclaw/workspace/skills", "~/.clawdbot/skills"]),
    ("", Skills, &["~/.agents/skills", "XDG/agents/skills"]),
];

/// Relative to a project's root. The first that fits a path counts, so the shared names come last.
#[rustfmt::skip]
const OF_PROJECT: &[(&str, Shape, &[&str])] = &[
    ("Claude Code", File, &[".claude/settings.json", ".claude/settings.local.json", ".claude-plugin/plugin.json"]),
    ("Claude Code", Skills, &[".claude/skills"]),
    ("Cursor", File, &[".cursor/mcp.json", ".cursor/hooks.json"]),
    ("Cursor", Skills, &[".cursor/skills"]),
    ("VS Code", File, &[".vscode/mcp.json", ".vscode/settings.json", ".devcontainer/devcontainer.json"]),
    ("Copilot CLI", File, &[".github/mcp.json"]),
    ("Copilot CLI", Skills, &[".github/skills"]),
    ("Windsurf", Skills, &[".windsurf/skills"]),
    ("Devin", File, &[".devin/mcp_config.json", ".devin/mcp_config.local.json"]),
    ("Devin", Skills, &[".devin/skills"]),
    ("Zed", File, &[".zed/settings.json"]),
    ("Cline", Skills, &[".cline/skills"]),
    ("Roo Code", File, &[".roo/mcp.json"]),
    ("Roo Code", Skills, &[".roo/skills"]),
    ("Gemini CLI", File, &[".gemini/settings.json", "gemini-extension.json"]),
    ("Antigravity", File, &[".agents/mcp_config.json"]),
    ("Antigravity", Skills, &[".agent/skills"]),
    ("Codex", File, &[".codex/config.toml"]),
    ("Codex", Skills, &[".codex/skills"]),
    ("Goose", Plugins, &[".agents/plugins"]),
    ("Goose", Skills, &[".goose/skills"]),
    ("Continue", ANY_CONFIG, &[".continue/mcpServers"]),
    ("Continue", Skills, &[".continue/skills"]),
    ("opencode", File, &["opencode.json", "opencode.jsonc"]),
    ("opencode", Skills, &[".opencode/skills", ".opencode/skill"]),
    ("Kiro", File, &[".kiro/settings/mcp.json"]),
    ("Kiro", Configs(&[".json"], 1), &[".kiro/agents"]),
    ("Kiro", Skills, &[".kiro/skills"]),
    ("Amazon Q", File, &[".amazonq/mcp.json"]),
    ("Factory", File, &[".factory/mcp.json"]),
    ("Factory", Skills, &[".factory/skills"]),
    ("Kimi", File, &[".kimi-code/mcp.json"]),
    ("Qwen Code", File, &[".qwen/settings.json"]),
    ("Qwen Code", Skills, &[".qwen/skills"]),
    ("Warp", File, &[".warp/.mcp.json"]),
    ("Junie", File, &[".junie/mcp/mcp.json"]),
    ("Junie", Skills, &[".junie/skills"]),
    ("JetBrains AI", File, &[".ai/mcp/mcp.json"]),
    ("Kilo Code", File, &["kilo.jsonc"]),
    ("Mistral Vibe", File, &[".vibe/config.toml"]),
    ("Grok", File, &[".grok/config.toml"]),
    ("", File, &[".mcp.json", "hooks/hooks.json"]),
    ("", Configs(&[".code-workspace"], 1), &[""]),
    ("", Skills, &[".agents/skills", "skills"]),
];

pub(super) struct UserPlace {
    pub(super) client: &'static str,
    pub(super) shape: Shape,
    pub(super) path: PathBuf,
}

/// macOS and Windows find a file in any letter case.
fn name_of(path: &Path) -> String {
    path.file_name().map(|name| name.to_string_lossy().to_ascii_lowercase()).unwrap_or_default()
}

impl Shape {
    pub(super) fn takes(self, path: &Path) -> bool {
        let name = name_of(path);
        match self {
            File => true,
            Configs(endings, _) => endings.iter().any(|ending| name.ends_with(ending)),
            Skills => name == "skill.md",
            // A marketplace is a catalogue, and not what is installed.
            Plugins => PLUGIN_FILES.contains(&name.as_str()) && !path.iter().any(|step| step == "marketplaces"),
        }
    }

    pub(super) fn depth(self) -> usize {
        if let Configs(_, depth) = self { depth } else { 10 }
    }
}

pub(crate) fn has_config_ending(path: &Path) -> bool {
    Configs(&CONFIG_ENDINGS, 0).takes(path)
}

fn rows(table: &'static [(&str, Shape, &[&str])]) -> impl Iterator<Item = (&'static str, Shape, &'static str)> {
    table.iter().flat_map(|(client, shape, paths)| paths.iter().map(|path| (*client, *shape, *path)))
}

pub(super) fn of_user() -> Vec<UserPlace> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = Vec::from_iter(std::env::home_dir().filter(|home| home.is_absolute()));
    let under = |bases: &[PathBuf], paths: &[&str]| {
        bases.iter().flat_map(|base| paths.iter().map(|path| base.join(path))).collect::<Vec<_>>()
    };
    let xdg = [Vec::from_iter(variable("XDG_CONFIG_HOME")), under(&home, &[".config"])].concat();
    let app = match std::env::consts::OS {
        "macos" => under(&home, &["Library/Application Support"]),
        "windows" => Vec::from_iter(variable("APPDATA")),
        _ => xdg.clone(),
    };
    let editors = ["Code/User", "Code - Insiders/User", "VSCodium/User", "Cursor/User"];
    let code = [under(&app, &editors), under(&home, &[".vscode-server/data/User"])].concat();
    let places = rows(OF_USER).flat_map(|(client, shape, path)| {
        let (base, rest) = path.split_once('/').unwrap_or((path, ""));
        let paths = match (base, base.strip_prefix('$')) {
            (_, Some(name)) => {
                variable(name).map(|path| if rest.is_empty() { path } else { path.join(rest) }).into_iter().collect()
            }
            ("~", _) => under(&home, &[rest]),
            ("XDG", _) => under(&xdg, &[rest]),
            ("APP", _) => under(&app, &[rest]),
            ("CODE", _) => under(&code, &[rest]),
            _ => Vec::from_iter(cfg!(unix).then(|| path.into())),
        };
        paths.into_iter().map(move |path| UserPlace { client, shape, path })
    });
    places.collect()
}

pub(super) fn of_project(project: &Path) -> Vec<Place> {
    let root = if project.as_os_str().is_empty() { Path::new(".") } else { project };
    let found = rows(OF_PROJECT)
        .filter(|_| root.is_dir())
        .map(|(_, shape, path)| (shape, if path.is_empty() { root.into() } else { project.join(path) }));
    found.flat_map(|(shape, path)| walk::contents(&path, shape)).collect()
}

/// What is left of `path` before it ends in `tail`.
fn before<'a>(path: &'a Path, tail: &str) -> Option<&'a Path> {
    let mut steps = tail.rsplit('/').filter(|step| !step.is_empty());
    steps.try_fold(path, |path, step| {
        path.parent().filter(|_| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(step)))
    })
}

/// The client and the project of a config that is in a usual place.
pub(super) fn in_project(path: &Path) -> Option<(&'static str, PathBuf)> {
    rows(OF_PROJECT).find_map(|(client, shape, tail)| {
        let project = match shape {
            File => before(path, tail),
            Configs(..) => before(path.parent()?, tail).filter(|_| shape.takes(path)),
            Skills | Plugins => None,
        };
        Some((client, project?.to_owned()))
    })
}

pub(super) fn owner_of_skill(path: &Path) -> Option<&'static str> {
    let mut folders = rows(OF_PROJECT).filter(|(_, shape, _)| *shape == Skills && Skills.takes(path));
    folders.find(|(.., tail)| path.ancestors().any(|folder| before(folder, tail).is_some())).map(|(client, ..)| client)
}

/// Whether a client would load this path, or something under it.
pub(super) fn is_loaded(path: &Path) -> bool {
    let leads_to = |tail: &str| {
        tail.match_indices('/')
            .map(|(end, _)| &tail[..end])
            .chain([tail])
            .any(|head| !head.is_empty() && before(path, head).is_some())
    };
    let is_in_skills = |(_, shape, tail): &(_, Shape, &str)| {
        *shape != File && !tail.is_empty() && path.parent().and_then(|it| before(it, tail)).is_some()
    };
    Skills.takes(path) || rows(OF_PROJECT).any(|row| leads_to(row.2) || is_in_skills(&row))
}
