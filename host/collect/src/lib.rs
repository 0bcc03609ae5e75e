//! Turns a target into subjects.
//!
//! [`places`] finds what each [`Source`] stands for, [`read`] turns one place into targets, and [`Member::connect`] lists
//! a server. None fails: they return what could be read, with the cause of whatever could not.
//! Every piece of text that a model might see ends up in some subject, still inside the document it came in.
//!
//! - `file` reads saved listings, in the shapes that people have them.
//! - `config` reads client configs and manifests, and `discover` finds them. `syntax` reads JSON, TOML and YAML.
//! - `code` reads a server's source.
//! - `draft` reads a file from an editor's unsaved text.
//! - `fetch` brings a package or a git repository, for [`Member::fetch`] to read as a folder.
//! - `live` lists a running server several times and in both protocol eras, and notes what differs.
//! - `skill` reads an agent skill and the files that are bundled with it.
//! - `facts` is what the host observed, in the form that rule packs read.
//!
//! This crate judges nothing, and knows no rule.

mod code;
mod config;
mod discover;
mod draft;
mod facts;
mod fetch;
mod file;
mod greeting;
mod group;
mod list;
mod live;
mod problem;
mod secrets;
mod skill;
mod source;
mod syntax;

use std::path::PathBuf;
use std::time::Duration;

use assay_model::{Collected, SubjectKind, limits};

pub use assay_client::{Denial, Endpoint, Sandbox, SandboxMode, block_on, oauth};
pub use code::Projects;
pub use config::{Entry, layout};
pub use discover::{Place, places};
pub use draft::{Draft, read_draft};
pub use facts::is_stdio;
pub use fetch::Remote;
pub use greeting::server_name;
pub use group::{Connection, Group, Member, Server, read};
pub use list::List;
pub use live::list_tools;
pub use source::{CommandLineError, Source};
pub use syntax::Dialect;

use crate::problem::Problem;

#[derive(Clone)]
pub struct Options {
    /// For opening a session, and again for each reading of a list with all its pages.
    pub timeout: Duration,
    /// How many times a live server is listed.
    pub repeat: u32,
    /// For a launched server, like the next two.
    pub env: Vec<(String, String)>,
    pub cwd: Option<PathBuf>,
    pub sandbox: Sandbox,
    /// For a URL, like the next.
    pub headers: Vec<(String, String)>,
    pub logins: Option<oauth::Logins>,
    /// Where the server comes from. This and the next two override a file's own keys.
    pub source: Option<String>,
    pub transport: Option<String>,
    pub bind_address: Option<String>,
    /// Makes those three only fill in what a file does not say.
    pub file_keys_win: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            repeat: 3,
            env: Vec::new(),
            cwd: None,
            sandbox: Sandbox::default(),
            headers: Vec::new(),
            logins: None,
            source: None,
            transport: None,
            bind_address: None,
            file_keys_win: false,
        }
    }
}

/// Kills every launched server and removes every download. For a program that is about to exit.
pub fn stop_all_servers() {
    assay_client::stop_all_servers();
    fetch::remove_all();
}

/// YAML as every other file is read, with the place of each value. The error is a cause for the user.
pub fn parse_yaml(text: &str) -> Result<assay_model::json::Placed, String> {
    syntax::yaml::parse(text, 0).map_err(|problem| problem.to_string())
}

/// What is known of a target without reading, launching or contacting it.
pub fn unread(source: &Source, options: &Options) -> Collected {
    Collected {
        name: source.short_name(),
        origin: source.to_string(),
        secrets: secrets::given(source, options),
        ..Collected::default()
    }
}

/// Reads one listing, skill or server, and starts the server without judging its launch. Of a config, it gives the
/// first entry. It blocks, and can be called from many threads at once, though not from async code.
pub fn collect(source: &Source, options: &Options) -> Collected {
    let first = |groups: Vec<Group>| groups.into_iter().flatten().next();
    let member = first(read(&Place::of(source.clone()), options));
    let Some(mut member) = member.and_then(|member| first(member.fetch(options, &|_| true))) else {
        return unread(source, options);
    };
    if let Some(Ok(connection)) = member.server.as_ref().filter(|_| source.is_live()).map(|it| it.resolve(options)) {
        member.collected = unread(source, options);
        member.connect(connection, options);
    }
    member.collected
}

/// The last step of reading a server's definitions.
fn conclude(collected: &mut Collected) {
    if collected.subjects.len() > limits::SUBJECTS {
        collected.subjects.truncate(limits::SUBJECTS);
        Problem::TooManySubjects.add_to(collected);
    }
    let has_content = |subject: &assay_model::Subject| {
        subject.kind != SubjectKind::Server || greeting::has_instructions(subject.body())
    };
    if collected.errors.is_empty() && !collected.subjects.iter().any(has_content) {
        Problem::Nothing.add_to(collected);
    }
    if !collected.subjects.is_empty() {
        collected.checked.push("definitions".to_owned());
    }
}
