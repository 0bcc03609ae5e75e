//! What a document says about itself.

use assay_model::Phrase;

use crate::words::document;

#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// Whom the report is for.
    pub client: Option<String>,
    pub author: Option<String>,
    pub contact: Option<String>,
    pub date: Option<String>,
}

impl Cover {
    pub(crate) const TOOL: &str = concat!("mcp-assay ", env!("CARGO_PKG_VERSION"));

    pub(crate) fn entries(&self) -> Vec<(Phrase, &str)> {
        let entries = [
            (document::CLIENT, &self.client),
            (document::AUTHOR, &self.author),
            (document::CONTACT, &self.contact),
            (document::DATE, &self.date),
        ];
        entries.into_iter().filter_map(|(label, value)| Some((label, value.as_deref()?))).collect()
    }
}
