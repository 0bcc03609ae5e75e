//! What a server is made with. `clues` gathers texts, `signs` knows what they show, and this module weighs that.

mod clues;
mod signs;

use std::collections::{BTreeMap, BTreeSet};

use assay_client::{Endpoint, Era};
use serde::Serialize;

pub use self::clues::Place;
use self::clues::Question;
use self::signs::Sign;
pub use self::signs::{Language, Sdk};
use crate::Caller;

const SCHEMA_VERSION: u32 = 1;
/// One conclusive sign, or suggestive ones in two places.
const ENOUGH: u8 = 2;

/// What is None is unknown. Its texts are fixed words and a date, so they need no masking.
#[derive(Clone, Debug, Serialize)]
pub struct Fingerprint {
    pub schema_version: u32,
    pub language: Option<Language>,
    pub sdk: Option<Sdk>,
    pub revision: Option<String>,
    /// Also what was too little, or pointed elsewhere.
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    /// `language`, `sdk` or `revision`. A sign of an SDK is one of its language too.
    pub about: &'static str,
    pub indicates: String,
    pub conclusive: bool,
    pub place: Place,
    pub text: String,
}

/// No listed tool is called. A brittle server may die of the questions, and leave `caller` without a session.
pub async fn identify(caller: &mut Caller, endpoint: &Endpoint) -> Fingerprint {
    // A server that starts slowly is met in the older era first.
    if caller.session.era == Era::Legacy
        && let Ok(Some(modern)) = caller.client.open_other(&caller.session).await
    {
        caller.session = modern;
    }
    let mut seen = signs::among(&clues::offered(caller, endpoint).await);
    for question in Question::ALL {
        // A careless server runs its only tool under any name, so no call is made that is not needed.
        if !question.is_a_call() || conclude(&seen).1.is_none() {
            seen.extend(signs::among(question.ask(caller).await.as_slice()));
        }
    }
    let (language, sdk) = conclude(&seen);
    let mut evidence: Vec<_> = seen.into_iter().map(|(sign, text)| sign.evidence(text)).collect();
    let revision = clues::revision(&caller.session).map(|(revision, text)| {
        let (indicates, place) = (revision.clone(), Place::Greeting);
        evidence.push(Evidence { about: "revision", indicates, conclusive: true, place, text });
        revision
    });
    Fingerprint { schema_version: SCHEMA_VERSION, language, sdk, revision, evidence }
}

fn conclude(seen: &[(&Sign, String)]) -> (Option<Language>, Option<Sdk>) {
    let signs = || seen.iter().map(|(sign, _)| *sign);
    // A command may be only a wrapper, so it decides only where nothing speaks against it.
    let is_unanimous = signs().all(|sign| signs().all(|other| other.language == sign.language));
    let counted = signs().filter(|sign| is_unanimous || sign.place != Place::Command);
    let language = sole(established(counted.map(|sign| (sign.language, sign))));

    let of_language = signs().filter(|sign| Some(sign.language) == language);
    let mut sdks = established(of_language.filter_map(|sign| Some((sign.sdk?, sign))));
    if sdks.contains(&Sdk::FastMcp) {
        // It is built on that one, and shows its signs too.
        sdks.remove(&Sdk::Python);
    }
    (language, sole(sdks))
}

fn established<'a, T: Ord + Copy>(signs: impl Iterator<Item = (T, &'a Sign)>) -> BTreeSet<T> {
    let mut weights: BTreeMap<T, BTreeMap<Place, u8>> = BTreeMap::new();
    for (candidate, sign) in signs {
        let weight = weights.entry(candidate).or_default().entry(sign.place).or_default();
        *weight = (*weight).max(if sign.is_conclusive { ENOUGH } else { 1 });
    }
    weights.into_iter().filter(|(_, places)| places.values().sum::<u8>() >= ENOUGH).map(|(it, _)| it).collect()
}

fn sole<T: Ord>(mut candidates: BTreeSet<T>) -> Option<T> {
    candidates.pop_first().filter(|_| candidates.is_empty())
}

#[cfg(test)]
mod tests {
    use super::Place::{BadParams, Command, Header, Schema, UnknownMethod, UnknownTool};
    use super::{Language, Place, Sdk, conclude, signs};

    fn concluded(clues: &[(Place, &str)]) -> (Option<Language>, Option<Sdk>) {
        conclude(&signs::among(&clues.iter().map(|(place, text)| (*place, (*text).to_owned())).collect::<Vec<_>>()))
    }

    const PYTHON: (Place, &str) = (BadParams, r#"-32602 Invalid request parameters, data """#);
    const RMCP: (Place, &str) = (UnknownMethod, "-32601 mcp-assay/no-such-method");

    #[test]
    fn a_hint_or_a_contradiction_is_no_answer() {
        for clues in [
            &[(Command, "npx")][..],
            &[(Header, "x-powered-by: Express")],
            &[(UnknownMethod, "-32601 Method not found"), (UnknownTool, "-32602 Unknown tool: mcp_assay_no_such_tool")],
            &[(Command, "node"), RMCP],
            &[PYTHON, (UnknownTool, "isError MCP error -32602: Tool mcp_assay_no_such_tool not found")],
        ] {
            assert_eq!(concluded(clues), (None, None), "{clues:?}");
        }
    }

    #[test]
    fn replies_outweigh_a_command_that_may_be_a_wrapper() {
        assert_eq!(concluded(&[(Command, "python3.12")]), (Some(Language::Python), None));
        let wrapped = [(Command, "node"), RMCP, (UnknownTool, "-32602 tool not found")];
        assert_eq!(concluded(&wrapped), (Some(Language::Rust), Some(Sdk::Rmcp)));
    }

    #[test]
    fn a_framework_outranks_the_sdk_under_it() {
        let tool = (Schema, r#"{"_meta":{"fastmcp":{"tags":[]}},"name":"add"}"#);
        assert_eq!(concluded(&[PYTHON, tool]), (Some(Language::Python), Some(Sdk::FastMcp)));
    }
}
