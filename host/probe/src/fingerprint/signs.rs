//! What each SDK and language gives away. A pattern matches fixed words only, so that its match holds no secret.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Serialize, Serializer};

use super::Evidence;
use super::clues::Place::{
    self, BadParams, Capabilities, Command, Header, Schema, ServerInfo, UnknownMethod, UnknownTool,
};
use super::clues::{Clue, NO_METHOD, NO_TOOL};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    /// Or TypeScript, which runs as the same.
    JavaScript,
    Python,
    Rust,
    Go,
    /// Or another language of the JVM.
    Java,
    CSharp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sdk {
    TypeScript1,
    TypeScript2,
    Python,
    FastMcp,
    Rmcp,
    Go,
    McpGo,
    Java,
    CSharp,
}

impl Language {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::Python => "python",
            Self::Rust => "rust",
            Self::Go => "go",
            Self::Java => "java",
            Self::CSharp => "csharp",
        }
    }
}

impl Sdk {
    /// Its package's name.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TypeScript1 => "@modelcontextprotocol/sdk",
            Self::TypeScript2 => "@modelcontextprotocol/server",
            Self::Python => "mcp",
            Self::FastMcp => "fastmcp",
            Self::Rmcp => "rmcp",
            Self::Go => "github.com/modelcontextprotocol/go-sdk",
            Self::McpGo => "github.com/mark3labs/mcp-go",
            Self::Java => "io.modelcontextprotocol.sdk",
            Self::CSharp => "ModelContextProtocol",
        }
    }

    const fn language(self) -> Language {
        match self {
            Self::TypeScript1 | Self::TypeScript2 => Language::JavaScript,
            Self::Python | Self::FastMcp => Language::Python,
            Self::Rmcp => Language::Rust,
            Self::Go | Self::McpGo => Language::Go,
            Self::Java => Language::Java,
            Self::CSharp => Language::CSharp,
        }
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Serialize for Sdk {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

pub(super) struct Sign {
    pub(super) language: Language,
    pub(super) sdk: Option<Sdk>,
    pub(super) is_conclusive: bool,
    pub(super) place: Place,
    /// `METHOD` and `TOOL` stand for the names that were asked for.
    pattern: &'static str,
}

const SURE: bool = true;
const HINT: bool = false;

const fn sdk(sdk: Sdk, is_conclusive: bool, place: Place, pattern: &'static str) -> Sign {
    Sign { language: sdk.language(), sdk: Some(sdk), is_conclusive, place, pattern }
}

const fn language(language: Language, is_conclusive: bool, place: Place, pattern: &'static str) -> Sign {
    Sign { language, sdk: None, is_conclusive, place, pattern }
}

#[rustfmt::skip]
static SIGNS: &[Sign] = &[
    language(Language::JavaScript, SURE, Command, r"^(node|nodejs|bun|deno|tsx|ts-node)$"),
    language(Language::JavaScript, HINT, Command, r"^(npx|bunx|pnpx|npm|pnpm|yarn)$"),
    language(Language::JavaScript, HINT, Header, r"^x-powered-by: (Express|Hono|Next\.js)$"),
    language(Language::JavaScript, HINT, BadParams, r#""code": "invalid_type""#),
    // Zod's bounds for an integer.
    language(Language::JavaScript, HINT, Schema, r#""maximum":9007199254740991"#),
    sdk(Sdk::TypeScript1, SURE, BadParams, r#"^-32603 \[ \{ "(expected": "string", ")?code": "invalid_type""#),
    sdk(Sdk::TypeScript1, SURE, UnknownTool, r"^(isError|-32602) MCP error -32602: Tool TOOL not found$"),
    sdk(Sdk::TypeScript1, HINT, Schema, r#""execution":\{"taskSupport":"forbidden"\}"#),
    sdk(Sdk::TypeScript2, SURE, BadParams, r"^-32602 Invalid (params for tools/list|tools/call request): \["),

    language(Language::Python, SURE, Command, r"^(python|pypy)[0-9.]{0,5}$"),
    language(Language::Python, HINT, Command, r"^(uv|uvx|pipx|poetry)$"),
    language(Language::Python, HINT, Header, r"^server: (uvicorn|hypercorn|gunicorn|Werkzeug|BaseHTTP)"),
    language(Language::Python, SURE, BadParams, r"errors\.pydantic\.dev"),
    // Pydantic's model of a function's arguments.
    language(Language::Python, HINT, Schema, r#"Arguments","type":"object""#),
    sdk(Sdk::Python, SURE, BadParams, r#"^-32602 Invalid request parameters, data ""$"#),
    sdk(Sdk::Python, HINT, UnknownMethod, r#"^-32601 Method not found, data "METHOD"$"#),
    sdk(Sdk::Python, HINT, Capabilities, r#"^\{"experimental":\{\},"#),
    sdk(Sdk::FastMcp, SURE, Schema, r#""_?fastmcp":\{"tags":|"x-fastmcp-wrap-result":true"#),

    language(Language::Rust, HINT, Command, r"^cargo$"),
    language(Language::Rust, SURE, BadParams, r"invalid type: (map|integer `7`), expected a string"),
    // The formats that schemars gives to unsigned integers.
    language(Language::Rust, HINT, Schema, r#""format":"uint(8|16|32|64)?""#),
    sdk(Sdk::Rmcp, SURE, BadParams, r"^-32602 invalid parameters for tools/call"),
    sdk(Sdk::Rmcp, SURE, ServerInfo, r#""name":"rmcp""#),
    sdk(Sdk::Rmcp, HINT, UnknownMethod, r"^-32601 METHOD$"),
    sdk(Sdk::Rmcp, HINT, UnknownTool, r"^-32602 tool not found$"),

    language(Language::Go, SURE, Command, r"^go$"),
    language(Language::Go, SURE, BadParams, r"into Go (struct field|value of type)"),
    sdk(Sdk::Go, SURE, BadParams, r"handling 'tools/(list|call)': unmarshaling"),
    sdk(Sdk::Go, HINT, UnknownMethod, r#""METHOD" unsupported$"#),
    sdk(Sdk::Go, HINT, UnknownTool, r#"^-32602 unknown tool "TOOL"$"#),
    sdk(Sdk::McpGo, SURE, UnknownTool, r"^-32602 tool 'TOOL' not found: tool not found$"),
    sdk(Sdk::McpGo, HINT, UnknownMethod, r"^-32601 Method METHOD not found$"),

    language(Language::Java, SURE, Command, r"^java$"),
    sdk(Sdk::Java, SURE, UnknownTool, r#"^-32602 Unknown tool: invalid_tool_name, data "Tool not found: TOOL"$"#),

    language(Language::CSharp, SURE, Command, r"^dotnet$"),
    language(Language::CSharp, HINT, Header, r"^server: Kestrel$"),
    sdk(Sdk::CSharp, SURE, UnknownMethod, r"^-32601 Method 'METHOD' is not available\.$"),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let compile = |sign: &Sign| Regex::new(&sign.pattern.replace("METHOD", NO_METHOD).replace("TOOL", NO_TOOL));
    SIGNS.iter().map(|sign| compile(sign).expect("the patterns are valid")).collect()
});

/// Each sign that shows, with the words that show it.
pub(super) fn among(clues: &[Clue]) -> Vec<(&'static Sign, String)> {
    let shown = SIGNS.iter().zip(&*PATTERNS).filter_map(|(sign, pattern)| {
        let mut texts = clues.iter().filter(|(place, _)| *place == sign.place);
        Some((sign, texts.find_map(|(_, text)| pattern.find(text))?.as_str().to_owned()))
    });
    shown.collect()
}

impl Sign {
    pub(super) fn evidence(&self, text: String) -> Evidence {
        let (about, indicates) = self.sdk.map_or(("language", self.language.as_str()), |sdk| ("sdk", sdk.as_str()));
        Evidence { about, indicates: indicates.to_owned(), conclusive: self.is_conclusive, place: self.place, text }
    }
}
