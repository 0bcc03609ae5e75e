//! The texts of the built-in rules.

use assay_model::{RuleSpec, Terms, fill_message};
use serde_json::json;

use super::sources::slots;
use super::{flowed, run};
use crate::workshop::Workshop;

pub(super) fn built_in() -> Vec<(String, RuleSpec)> {
    let claims = assay_bundle::PACKS.iter().map(|bytes| assay_registry::Claims::read(bytes).expect("a pack"));
    let rules = claims.flat_map(|claims| {
        let manifest = claims.manifest;
        manifest.rules.iter().map(|rule| (manifest.rule_id(rule), rule.clone())).collect::<Vec<_>>()
    });
    rules.collect()
}

#[test]
fn every_rule_has_its_title_message_and_fix_with_the_same_arguments() {
    for (id, rule) in built_in() {
        let (english, spanish) = (&rule.text["en"], &rule.text["es"]);
        assert!(english.title != spanish.title && english.fix != spanish.fix, "{id}");
        assert!(english.message != spanish.message || !english.message.contains(char::is_alphabetic), "{id}");
        assert_eq!(slots(&english.message), slots(&spanish.message), "{id}");
    }
}

#[test]
fn every_rule_of_the_bundle_has_its_page_with_the_same_code() {
    fn code(page: &str) -> std::collections::BTreeSet<&str> {
        page.split('`').skip(1).step_by(2).collect()
    }
    for (id, rule) in built_in() {
        assert_ne!(rule.page("es"), rule.about, "{id}");
        assert_eq!(code(rule.page("es")), code(&rule.about), "{id}");
    }
}

#[test]
fn the_bundle_explains_itself_and_words_its_arguments_in_spanish() {
    let shop = Workshop::new();
    let page = flowed(&run(&shop, "es", &["rules", "explain", "owasp/ssrf"]).stdout);
    assert!(page.contains("Un servidor que accede a cualquier dirección"), "{page}");

    let description = "Sums. ghp_Zk3v9Qw1Lm8Xr5Tb2Ny7Hc4Jd6Fs0Pa9Ue1G";
    shop.write("tools.json", json!([{"name": "sum", "description": description, "inputSchema": {}}]).to_string());
    let log = run(&shop, "es", &["scan", "tools.json", "--format", "sarif"]).stdout;
    assert!(log.contains("(token de GitHub)") && log.contains("Las definiciones llegan a todos"), "{log}");
}

#[test]
fn the_hosts_own_rules_have_pages_too() {
    let shop = Workshop::new();
    let pins = ["changed", "added", "removed"].map(|id| format!("pins/{id}"));
    let review = ["hostile-intent", "misleading-definition", "unclear-documentation", "hostile-message"];
    for id in &[&pins[..], &review.map(|id| format!("review/{id}"))].concat() {
        let page = flowed(&run(&shop, "es", &["rules", "explain", id]).expect(0, &[]).stdout);
        assert!(page.contains(" que ") && ![" the ", " is ", " and "].iter().any(|it| page.contains(it)), "{page}");
    }
}

#[test]
fn terms_replace_a_rules_own_words_and_no_quotation() {
    let terms = Terms::from([("card", "tarjeta"), ("it exited ", "terminó ")].map(|(a, b)| (a.into(), b.into())));
    let arguments = ["card", "card games", "it exited (signal 9)"].map(str::to_owned);
    assert_eq!(
        fill_message("`{0}`: {0}, {1}, {2}", &arguments, &terms),
        "`card`: tarjeta, card games, terminó (signal 9)"
    );
}
