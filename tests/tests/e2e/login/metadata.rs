//! `validate` reads the metadata that a login would use.

use serde_json::json;

use super::{SECRET, Server, User};
use crate::support::Scan;

#[test]
fn validate_judges_the_metadata_and_uses_the_stored_login() {
    let (server, user) = (Server::start(), User::new());
    user.log_in(&server, &[]).succeeds();
    let validate = |quirks| {
        server.behave(quirks);
        let scan = Scan::run(&mut user.command(&["validate", "--format", "json", &server.url()]), b"");
        scan.assert_hides(SECRET);
        scan
    };
    // The server is open to any page that has a token.
    let (origin, metadata) =
        ("foreign-origin compliance/permissive-cors", "oauth-metadata protocol/invalid-oauth-metadata");
    validate(json!({"revoke": true}))
        .assert_faults(&[origin], 95)
        .assert_status("passed", &["anonymous-listing", "invalid-token", "oauth-metadata"]);
    assert!(server.requests("/.well-known").iter().all(|request| request["authorization"].is_null()));

    for (quirks, score) in [
        (json!({"metadata": {"authorization_endpoint": "javascript:void(0)"}}), 55),
        (json!({"resource_metadata": {"authorization_servers": ["file:///login"]}}), 55),
        (json!({"metadata": {"issuer": "https://other.example"}}), 80),
        (json!({"metadata": {"code_challenge_methods_supported": ["plain"]}}), 80),
        (json!({"missing": ["/.well-known/oauth-protected-resource"]}), 90),
        (json!({"legacy": true, "missing": ["/.well-known/oauth-protected-resource"]}), 90),
    ] {
        validate(quirks).assert_faults(&[metadata, origin], score);
    }
    validate(json!({"endless": "/.well-known/oauth-authorization-server"}))
        .assert_incomplete(&["oauth-metadata could not be checked", "size limit"]);
}
