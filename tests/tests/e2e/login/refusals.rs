//! What a server, or a page in the browser, must not get a login to do.

use serde_json::json;

use super::{Server, User, as_client};

#[test]
fn hostile_metadata_ends_the_login_before_the_browser() {
    let (server, other, user) = (Server::start(), Server::start(), User::new());
    let endpoint = |address: &str| json!({"metadata": {"authorization_endpoint": address}});
    let resource_metadata = "/.well-known/oauth-protected-resource/mcp";
    let many: Vec<_> = (0..100).map(|number| server.0.url(&format!("/tenant{number}"))).collect();
    for (quirks, cause) in [
        (endpoint("javascript:void(0)"), "it is not HTTPS"),
        (endpoint("file:///made/up"), "it is not HTTPS"),
        (endpoint("a:$(true)"), "it is not HTTPS"),
        (endpoint("--version"), "it is not a URL"),
        (endpoint(&server.0.url("/$(true)")), "a shell would act on"),
        (endpoint(&server.0.url("/\x1b[2J")), "a shell would act on"),
        (json!({"metadata": {"token_endpoint": other.url().replace("http", "ftp")}}), "it is not HTTPS"),
        (json!({"metadata": {"issuer": other.0.origin}}), "issuer mismatch"),
        (json!({"metadata": {"code_challenge_methods_supported": null}}), "PKCE"),
        (json!({"metadata": {"code_challenge_methods_supported": ["plain"]}}), "PKCE"),
        (json!({"metadata": {"registration_endpoint": null}}), "--client-id"),
        (json!({"resource_metadata": {"resource": other.url()}}), "resource mismatch"),
        (
            json!({"resource_metadata": {"authorization_servers": many}, "missing": ["/.well-known/oauth-auth"]}),
            "limit of 40 requests",
        ),
        (json!({"endless": resource_metadata}), "size limit"),
        (json!({"redirect": {resource_metadata: other.0.url(resource_metadata)}}), "redirect"),
        (json!({"redirect": {"/register": other.0.url("/register")}}), "redirects"),
        (json!({"missing": ["/"]}), "names no authorization server"),
    ] {
        server.behave(quirks);
        let login = user.run(&["login", &server.url(), "--no-browser", "--timeout", "20"]).fails_with(cause);
        assert!(!login.printed.contains("visit:"), "{}", login.printed);
    }
    assert!(other.requests("/").is_empty());
    assert_eq!(user.logins(), json!([]));
}

#[test]
fn a_bad_answer_keeps_the_earlier_login() {
    let (server, user) = (Server::start(), User::new());
    user.log_in(&server, &[]).succeeds();
    let sends_iss = json!({"authorization_response_iss_parameter_supported": true});
    let denial = json!({"error": "access_denied", "error_description": "no\nLogged in\x1b[2J"});
    for (quirks, cause, exchanges) in [
        (json!({"answer": denial}), "denied: access_denied: no Logged in", 0),
        (json!({"answer": {"iss": "https://login.example"}}), "was expected", 0),
        (
            json!({"metadata": sends_iss, "answer": {"iss": null, "error": "access_denied"}}),
            "missing required issuer",
            0,
        ),
        (json!({"tokens": {"access_token": "made-up-\r\nx: y"}}), "no usable bearer token", 1),
        (json!({"tokens": {"token_type": "DPoP"}}), "no usable bearer token", 1),
    ] {
        server.behave(quirks);
        user.log_in(&server, &[]).fails_with(cause);
        assert_eq!(server.requests("/token").len(), exchanges);
    }
    user.run(&["login", &server.url(), "--timeout", "1"]).fails_with("raise --timeout");
    user.scan(&[&server.url()]).assert_passes();
}

#[test]
fn the_callback_waits_for_its_own_state_and_host() {
    let (server, user) = (Server::start(), User::new());
    let mut login = user.start_login(&server, &["--no-browser"]);
    let address = login.address().expect("an address");
    let parameter = |name| address.query_pairs().find(|(key, _)| key == name).expect("it is there").1.into_owned();
    let call = |query: &str| server.browser().get(format!("{}?{query}", parameter("redirect_uri")));
    for (request, status) in [
        (call("code=theirs&state=wrong"), 400),
        (call("error=access_denied"), 400),
        (call(&format!("code=theirs&state={}", parameter("state"))).header("host", "page.example"), 403),
    ] {
        assert_eq!(request.send().expect("it answers").status(), status);
    }
    assert_eq!(server.browser().get(address.clone()).send().expect("it answers").status(), 200);
    login.finish().succeeds();
    assert_eq!(server.requests("/token").len(), 1);
}

#[test]
fn secrets_and_tokens_stay_with_their_issuer() {
    let (server, other, user) = (Server::start(), Server::start(), User::new());
    let flags = as_client(&server);
    user.log_in(&server, &flags[..4]).fails_with("give --issuer");
    assert!(server.requests("/token").is_empty());

    let moved = json!({"authorization_servers": [other.0.url("/")]});
    for flags in [&flags[..], &flags[..6]] {
        server.behave(json!({}));
        user.log_in(&server, flags).succeeds();
        server.behave(json!({"revoke": "access", "resource_metadata": moved}));
        user.scan(&[&server.url()]).assert_passes();
        user.log_in(&server, flags).fails_with("no credentials were sent");

        server.behave(json!({"revoke": "access", "redirect": {"/token": other.0.url("/token")}}));
        user.scan(&[&server.url()]).assert_incomplete(&["credentials do not follow"]);
    }
    server.behave(json!({"redirect": {"/mcp": other.url()}}));
    user.scan(&[&server.url()]).assert_incomplete(&["not followed"]);
    assert_eq!(other.requests("/").len(), other.requests("/.well-known").len());
    assert!(other.requests("/").iter().all(|request| request["authorization"].is_null()));
}

#[test]
fn mistakes_are_named_before_any_request() {
    let (server, user) = (Server::start(), User::new());
    user.run(&["login", &server.url().replace("http", "ftp")]).fails_with("only over https://");
    user.run(&["login", "notes"]).fails_with("cannot be logged in to");
    user.run(&["login", &server.url().replace("://", "://ann:made-up-1@")]).fails_with("user name or password");
    user.log_in(&server, &["--client-id", "ci", "--client-secret-env", "made-up-1"]).fails_with("is not set");
    for document in ["http://client.example/a.json", "https://client.example", "https://client.example/?a/b"] {
        user.log_in(&server, &["--client-metadata-url", document]).fails_with("https:// and have a path");
    }
    user.log_in(&server, &["--client-credentials"]).fails_with("--client-secret-env");
    assert!(server.requests("/").is_empty());
}
