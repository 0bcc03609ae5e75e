//! The options that say where the proxy shows what it does.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use assay_proxy::Sink;
use assay_proxy::audit::AuditLog;

const RECORDS: &str = "Log and dashboard";

#[derive(clap::Args)]
pub(super) struct RecordOptions {
    /// Add a hash-chained JSON line to this file for each message. One that cannot be logged is refused
    #[arg(long, value_name = "FILE", help_heading = RECORDS)]
    audit_log: Option<PathBuf>,
    /// Serve a live page of calls and blocks, which `mcp-assay dashboard` opens
    #[arg(long, help_heading = RECORDS)]
    dashboard: bool,
    /// Serve that page on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "PORT", help_heading = RECORDS)]
    dashboard_port: Option<u16>,
}

impl RecordOptions {
    pub(super) fn open_log<'a>(&self, server: impl FnOnce() -> &'a String) -> anyhow::Result<Option<Arc<dyn Sink>>> {
        let Some(path) = &self.audit_log else { return Ok(None) };
        let log = AuditLog::open(path, server());
        Ok(Some(Arc::new(log.with_context(|| format!("cannot use {} as the audit log", path.display()))?)))
    }

    /// None when no dashboard was asked for.
    pub(super) fn dashboard_port(&self) -> Option<u16> {
        self.dashboard_port.or(self.dashboard.then_some(0))
    }
}
