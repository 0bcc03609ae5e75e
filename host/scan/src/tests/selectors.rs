//! `--select`, `--ignore` and `--deny`.

use super::{plan, words};
use crate::Settings;

fn resolved(select: &[&str], ignore: &[&str], deny: &[&str]) -> Result<Vec<String>, String> {
    let settings = Settings { select: words(select), ignore: words(ignore), deny: words(deny), ..Settings::default() };
    let plan = plan(&settings).map_err(|error| error.to_string())?;
    Ok(plan.rules(true).map(|rule| rule.id.to_string()).collect())
}

#[test]
fn ids_aliases_and_packs_are_read_in_any_case() {
    assert_eq!(resolved(&["sec-900", " Extra/PING"], &[], &[]).unwrap(), ["core/threat", "extra/ping"]);
    assert_eq!(resolved(&["ACME/rules"], &[], &[]).unwrap(), ["acme/rules/usurper"]);
    assert_eq!(resolved(&["SEC-900", "acme/rules"], &["core"], &[]).unwrap(), ["acme/rules/usurper"]);
}

#[test]
fn an_unknown_selector_gets_the_nearest_name() {
    let cases =
        [("core/thraet", "core/threat"), ("usurper", "acme/rules/usurper"), ("sec900", "SEC-900"), ("extar", "extra")];
    for (typed, meant) in cases {
        let error = resolved(&[], &[typed], &[]).unwrap_err();
        assert!(error.ends_with(&format!("did you mean `{meant}`?")), "{error}");
    }
    for far_off in ["zzzzzz", ""] {
        assert!(resolved(&[], &[], &[far_off]).unwrap_err().contains("rules list"));
    }
}

#[test]
fn only_deny_takes_a_kind() {
    assert!(resolved(&[], &[], &["Capability"]).is_ok());
    assert!(resolved(&["capability"], &[], &[]).unwrap_err().contains("is not a rule or a pack"));
}

#[test]
fn a_denial_that_could_never_block_is_refused() {
    assert!(resolved(&[], &["core/threat"], &["SEC-900"]).unwrap_err().contains("`core/threat` is denied but also"));
    assert!(resolved(&["extra"], &[], &["weakness"]).is_err());
    assert!(resolved(&[], &["core/threat"], &["core"]).is_ok(), "the pack's other rules can still block");
}

#[test]
fn switching_every_rule_off_is_refused() {
    assert!(resolved(&["core"], &["core"], &[]).unwrap_err().contains("no rule is switched on"));
}
