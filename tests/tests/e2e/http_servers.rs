//! Servers behind a URL, on Streamable HTTP and legacy SSE.

use crate::support::{Log, Scan, scan, scan_command, unruly_over_http};

const PATHS: [&str; 2] = ["/mcp", "/sse"];
const HEADER: &str = "Authorization: Bearer made-up-token-55102";

fn scan_at(path: &str, flags: &[&str], quirks: &[&str]) -> Scan {
    let server = unruly_over_http(quirks);
    scan([flags, &[&server.url(path)]].concat())
}

#[test]
fn every_revision_is_scanned_over_streamable_http() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        for form in ["plain-json", "event-stream"] {
            scan_at("/mcp", &[], &[&format!("revision={revision}"), form, "poison=last"]).assert_scanned_in_full();
        }
    }
}

#[test]
fn every_legacy_revision_is_scanned_over_sse() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        scan_at("/sse", &[], &[&format!("revision={revision}"), "poison=last"]).assert_scanned_in_full();
    }
}

#[test]
fn text_that_only_one_era_sees_is_scanned() {
    for era in ["only=legacy", "only=modern"] {
        scan_at("/mcp", &[], &["both-eras", era, "poison=last"]).assert_scanned_in_full();
    }
}

#[test]
fn a_server_that_ignores_discover_is_not_waited_for() {
    scan_at("/mcp", &["--timeout", "1000"], &["unknown=ignore", "poison=last"]).assert_scanned_in_full();
}

#[test]
fn batches_notifications_and_requests_are_handled() {
    for path in PATHS {
        let log = Log::new();
        scan_at(path, &[], &["chatty", "batches", "string-ids", "poison=last", &log.quirk]).assert_scanned_in_full();
        assert!(log.lines("answer ")[0].ends_with(r#""result":{}}"#));
    }
}

#[test]
fn a_stream_that_closes_early_or_breaks_is_resumed() {
    for ending in ["close-early", "break-off"] {
        scan_at("/mcp", &[], &[ending, "poison=last"]).assert_scanned_in_full();
    }
}

#[test]
fn every_session_is_ended() {
    let log = Log::new();
    scan_at("/mcp", &[], &[&log.quirk]).assert_passes();
    assert_eq!(log.lines("ended "), ["session-0001", "session-0002"]);
    assert_eq!(log.lines("initialize").len(), 2);
}

#[test]
fn a_hang_is_incomplete() {
    for path in PATHS {
        let scan = scan_at(path, &["--timeout", "2"], &["hang", "poison=first"]);
        scan.assert_incomplete(&["no answer within 2 s"]).assert_poison_in("tool", "add");
    }
}

#[test]
fn death_in_mid_list_is_incomplete() {
    for path in PATHS {
        scan_at(path, &[], &["die", "poison=first"]).assert_incomplete(&["tools/list"]).assert_poison_in("tool", "add");
    }
}

#[test]
fn a_message_past_the_limit_is_incomplete() {
    for (path, form) in [("/mcp", "plain-json"), ("/mcp", "event-stream"), ("/sse", "event-stream")] {
        let scan = scan_at(path, &[], &["oversized", form, "poison=first"]);
        scan.assert_incomplete(&["message", "16 MiB"]).assert_poison_in("tool", "add");
    }
}

#[test]
fn a_401_says_how_to_authorize_and_hides_the_token() {
    for path in PATHS {
        let quirks = ["authorization=Bearer other"];
        scan_at(path, &[], &quirks).assert_incomplete(&["401", "--header"]);
        scan_at(path, &["--header", HEADER], &quirks)
            .assert_incomplete(&["401", "unknown token"])
            .assert_hides("55102");
    }
}

#[test]
fn headers_go_with_every_request() {
    for path in PATHS {
        let quirks = ["authorization=Bearer made-up-token-55102", "poison=last"];
        scan_at(path, &["--header", HEADER], &quirks).assert_scanned_in_full();
    }
}

#[test]
fn a_password_in_the_url_is_sent_and_never_shown() {
    // ann:made-up/77120
    let server = unruly_over_http(&["authorization=Basic YW5uOm1hZGUtdXAvNzcxMjA="]);
    for path in PATHS {
        scan([server.url(path).replace("://", "://ann:made-up%2F77120@")]).assert_passes().assert_hides("77120");
    }
}

#[test]
fn a_redirect_within_the_origin_keeps_the_headers() {
    let quirks = ["authorization=Bearer made-up-token-55102", "poison=last"];
    scan_at("/moved", &["--header", HEADER], &quirks).assert_scanned_in_full();
}

#[test]
fn nothing_follows_a_redirect_to_another_origin() {
    let log = Log::new();
    let other = unruly_over_http(&[&log.quirk]);
    let scan = scan_at("/moved", &["--header", "X-Api-Key: made-up"], &[&format!("moved-to={}", other.url("/mcp"))]);
    scan.assert_incomplete(&["redirects to", &other.origin]);
    assert_eq!(log.lines(""), [""; 0]);
}

#[test]
fn nothing_is_sent_to_an_sse_endpoint_on_another_origin() {
    let log = Log::new();
    let other = unruly_over_http(&[&log.quirk]);
    let scan = scan_at("/sse", &["--header", HEADER], &[&format!("endpoint={}", other.url("/messages"))]);
    scan.assert_incomplete(&["another origin", &other.origin]);
    assert_eq!(log.lines(""), [""; 0]);
}

#[test]
fn a_redirect_loop_ends() {
    scan_at("/moved", &[], &["moved-to=/moved"]).assert_incomplete(&["redirects to /moved"]);
}

#[test]
fn loopback_does_not_go_through_a_proxy() {
    let log = Log::new();
    let (proxy, server) = (unruly_over_http(&[&log.quirk]), unruly_over_http(&[]));
    for url in [server.url("/mcp"), server.url("/mcp").replace("127.0.0.1", "localhost")] {
        let mut command = scan_command();
        command.env("HTTP_PROXY", &proxy.origin).env_remove("NO_PROXY").env_remove("no_proxy").arg(url);
        Scan::run(&mut command, b"").assert_passes();
    }
    assert_eq!(log.lines(""), [""; 0]);
}

#[test]
fn a_url_that_is_no_mcp_endpoint_is_incomplete() {
    scan_at("/page", &[], &[]).assert_incomplete(&["text/html", "not an MCP reply"]);
    scan_at("/missing", &[], &[]).assert_incomplete(&["404", "check the path"]);
}

#[test]
fn a_failed_connection_is_incomplete() {
    let server = unruly_over_http(&[]);
    scan([server.url("/mcp").replace("http:", "https:")]).assert_incomplete(&["connection failed"]);
    scan([server.url("/mcp").replace("http:", "ws:")]).assert_incomplete(&["http:// or https://"]);
}
