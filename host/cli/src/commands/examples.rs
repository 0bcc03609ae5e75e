//! `mcp-assay examples`. A test runs what it prints.

use assay_model::say;
use clap::ValueEnum;

use super::Exit;
use crate::console;
use crate::language::LanguageOption;

/// Show recipes for common tasks. They use the built-in mock server, so they run as they are
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Show only this recipe
    #[arg(ignore_case = true)]
    topic: Option<Topic>,
    #[command(flatten)]
    language: LanguageOption,
}

#[derive(Clone, Copy, ValueEnum)]
enum Topic {
    Machine,
    Server,
    Reports,
    Gates,
    Pins,
    Test,
    Play,
    Proxy,
    Project,
    Rules,
    Shell,
}

impl Topic {
    fn title(self) -> String {
        match self {
            Self::Machine => say!(
                "Scan the servers and skills of your clients. Nothing is started",
                "Analiza los servidores y las skills de tus clientes. No se inicia nada"
            ),
            Self::Server => say!("Scan a server before you install it", "Analiza un servidor antes de instalarlo"),
            Self::Reports => {
                say!("Write reports for people and for tools", "Genera informes para personas y programas")
            }
            Self::Gates => say!("Choose what blocks", "Elige qué bloquea"),
            Self::Pins => {
                say!("Approve a server, and notice when it changes", "Aprueba un servidor y detecta sus cambios")
            }
            Self::Test => say!("Test a server of your own", "Prueba un servidor propio"),
            Self::Play => {
                say!("Call a tool, and have its reply checked", "Llama a una herramienta y revisa su respuesta")
            }
            Self::Proxy => say!(
                "Guard the servers of a client's config, and undo that",
                "Protege los servidores de la configuración de un cliente, y deshazlo"
            ),
            Self::Project => {
                say!("Gate a repository, or start a new server", "Protege un repositorio o crea un servidor")
            }
            Self::Rules => say!("Look a rule up", "Consulta una regla"),
            Self::Shell => say!("Run several commands on one target", "Ejecuta varios comandos sobre un objetivo"),
        }
    }

    /// Each command, and whether it blocks.
    fn commands(self) -> &'static [(&'static str, bool)] {
        match self {
            Self::Machine => &[("mcp-assay scan", false)],
            Self::Server => {
                &[("mcp-assay scan -- mcp-assay mock", false), ("mcp-assay scan -- mcp-assay mock poisoned", true)]
            }
            Self::Reports => {
                &[("mcp-assay scan --report html=report.html --report sarif=report.sarif -- mcp-assay mock", false)]
            }
            Self::Gates => &[
                ("mcp-assay policy explain --profile aggressive", false),
                ("mcp-assay scan --deny capability -- mcp-assay mock vulnerable", true),
            ],
            Self::Pins => &[
                ("mcp-assay pin --pins approved.json -- mcp-assay mock", false),
                ("mcp-assay scan --pins approved.json -- mcp-assay mock", false),
            ],
            Self::Test => &[
                ("mcp-assay validate -- mcp-assay mock", false),
                ("mcp-assay fuzz --tool render_greeting --stop-on-first -- mcp-assay mock vulnerable", true),
                ("mcp-assay stress --users 2 --duration 500ms -- mcp-assay mock", false),
            ],
            Self::Play => &[(r#"echo 'add {"a": 1, "b": 2}' | mcp-assay play -- mcp-assay mock"#, false)],
            Self::Proxy => &[
                (r#"echo '{"mcpServers": {"demo": {"command": "npx", "args": ["demo.example"]}}}' > demo.json"#, false),
                ("mcp-assay proxy install demo.json", false),
                ("mcp-assay proxy uninstall demo.json", false),
            ],
            Self::Project => &[
                ("mcp-assay init my-project", false),
                ("mcp-assay init --server my-server", false),
                ("mcp-assay scan my-server", false),
            ],
            Self::Rules => &[("mcp-assay rules list", false), ("mcp-assay rules explain owasp/ssrf", false)],
            Self::Shell => &[(r"printf 'set target mcp-assay mock\nscan\ndoctor\n' | mcp-assay interactive", false)],
        }
    }

    fn recipe(self) -> String {
        let name = self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        let lines = self.commands().iter().map(|(command, blocks)| match blocks {
            true => say!("{command}  # exits with 1\n", "{command}  # sale con 1\n"),
            false => format!("{command}\n"),
        });
        format!("# {name}: {}\n{}", self.title(), lines.collect::<String>())
    }
}

pub(super) fn run(Arguments { topic, language }: Arguments) -> anyhow::Result<Exit> {
    let topics = topic.as_ref().map_or(Topic::value_variants(), std::slice::from_ref);
    let recipes: Vec<String> = language.get().speak(|| topics.iter().map(|topic| topic.recipe()).collect());
    console::say(&recipes.join("\n")).map(|()| Exit::Passed)
}
