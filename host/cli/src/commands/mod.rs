//! One module for each command.

mod check;
mod dashboard;
mod doctor;
mod examples;
mod fingerprint;
mod fuzz;
mod init;
mod key;
mod login;
mod lsp;
mod merge;
mod mock;
mod pack;
mod pin;
mod play;
mod policy;
mod proxy;
mod reference;
mod registry;
mod rules;
pub(crate) mod scan;
mod serve;
mod shell;
pub(crate) mod stress;
mod trust;
mod validate;

use assay_model::{Report, Verdict};
use clap::{Subcommand, ValueEnum};

#[derive(Subcommand)]
pub(crate) enum Command {
    Scan(Box<scan::Arguments>),
    /// Scan, and record what was read as approved, so that a later change blocks
    #[command(long_about = None, after_help = pin::EPILOGUE)]
    Pin(Box<scan::Arguments>),
    Merge(Box<merge::Arguments>),
    Check(Box<check::Arguments>),
    Fingerprint(Box<fingerprint::Arguments>),
    Fuzz(Box<fuzz::Arguments>),
    Validate(Box<validate::Arguments>),
    Proxy(Box<proxy::Command>),
    Dashboard(Box<dashboard::Arguments>),
    #[command(subcommand)]
    Rules(rules::Command),
    #[command(subcommand)]
    Pack(pack::Command),
    #[command(subcommand)]
    Key(key::Command),
    #[command(subcommand)]
    Trust(trust::Command),
    #[command(subcommand)]
    Registry(registry::Command),
    #[command(subcommand)]
    Policy(policy::Command),
    Serve(Box<serve::Arguments>),
    Lsp(Box<lsp::Arguments>),
    Login(login::Arguments),
    Logout(login::Logout),
    Stress(Box<stress::Arguments>),
    Mock(mock::Arguments),
    Doctor(Box<doctor::Arguments>),
    Completions(reference::Completions),
    Manual(reference::Manual),
    Play(Box<play::Arguments>),
    Interactive(shell::Arguments),
    Init(init::Arguments),
    Examples(examples::Arguments),
}

/// The exit codes of every command.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Passed = 0,
    Failed = 1,
    /// A usage error, or something that was asked for could not be checked.
    Unchecked = 2,
}

impl Exit {
    pub(crate) fn of(report: &Report) -> Self {
        match report.verdict {
            _ if !report.complete => Self::Unchecked,
            Verdict::Block => Self::Failed,
            _ => Self::Passed,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Scan(arguments) => scan::run(*arguments),
            Self::Pin(arguments) => pin::run(*arguments),
            Self::Merge(arguments) => merge::run(*arguments),
            Self::Check(arguments) => check::run(*arguments),
            Self::Fingerprint(arguments) => fingerprint::run(*arguments),
            Self::Fuzz(arguments) => fuzz::run(*arguments),
            Self::Validate(arguments) => validate::run(*arguments),
            Self::Proxy(arguments) => proxy::run(*arguments),
            Self::Dashboard(arguments) => dashboard::run(*arguments),
            Self::Rules(command) => rules::run(command),
            Self::Pack(command) => pack::run(command),
            Self::Key(command) => key::run(command),
            Self::Trust(command) => trust::run(command),
            Self::Registry(command) => registry::run(command),
            Self::Policy(command) => policy::run(command),
            Self::Serve(arguments) => serve::run(*arguments),
            Self::Lsp(arguments) => lsp::run(*arguments),
            Self::Login(arguments) => login::run(arguments),
            Self::Logout(arguments) => login::log_out(arguments),
            Self::Stress(arguments) => stress::run(*arguments),
            Self::Mock(arguments) => mock::run(arguments),
            Self::Doctor(arguments) => doctor::run(*arguments),
            Self::Completions(arguments) => reference::completions(arguments),
            Self::Manual(arguments) => reference::manual(arguments),
            Self::Play(arguments) => play::run(*arguments),
            Self::Interactive(arguments) => shell::run(arguments),
            Self::Init(arguments) => init::run(arguments),
            Self::Examples(arguments) => examples::run(arguments),
        }
    }
}
