//! Each fault gives a clear error, and leaves the other clients working.

use std::io::Write;
use std::net::TcpStream;

use reqwest::Method;
use serde_json::json;

use super::{Front, Visitor, act, assert_error, eventually, is_running, last, wayward, wayward_on_http};

#[track_caller]
fn assert_works(client: &Visitor) {
    assert!(client.call(json!({}))["result"]["pid"].is_number());
}

#[test]
fn a_killed_process() {
    let front = Front::start(&[], &wayward());
    let (victim, other) = (front.join(&[]), front.join(&[]));
    let held = victim.post(&act(7, json!({"hold": true})));
    assert_error(&victim.call(json!({"die": true})), 1, "SIGKILL");
    assert_error(&last(held), 7, "SIGKILL");
    assert_eq!(victim.post(&act(1, json!({}))).status(), 404);
    assert_works(&other);
    assert_works(&front.join(&[]));
}

#[test]
fn a_killed_http_server() {
    let server = wayward_on_http();
    let front = Front::start(&[], &[server.url("/mcp")]);
    let client = front.join(&[]);
    for arguments in [json!({"die": true}), json!({})] {
        let response = client.post(&act(1, arguments));
        assert_eq!(response.status(), 502);
        assert_error(&last(response), 1, "the connection failed");
    }
}

#[test]
fn an_oversized_or_broken_frame() {
    let remote = wayward_on_http();
    for server in [wayward(), vec![remote.url("/mcp")]] {
        let front = Front::start(&[], &server);
        let (client, other) = (front.join(&[]), front.join(&[]));
        for (body, status, cause) in
            [(" ".repeat((16 << 20) + 1), 413, "size limit"), ("{".to_owned(), 400, "not JSON")]
        {
            let response = client.request(Method::POST).body(body).send().expect("it answers");
            assert_eq!(response.status(), status);
            let reply = last(response);
            assert_error(&reply, json!(null), cause);
            assert_eq!(reply.get("id"), None);
        }
        assert_error(&client.call(json!({"bytes": 17 << 20})), 1, "size limit");
        assert_error(&client.call(json!({"raw": r#"{"jsonrpc":"2.0","id":1,"result":{"n":NaN}}"#})), 1, "not JSON");
        [client, other].iter().for_each(assert_works);
    }
}

#[test]
fn a_client_that_stops_reading() {
    let front = Front::start(&["--timeout=1"], &wayward());
    let (slow, other) = (front.join(&[]), front.join(&[]));
    let pid = slow.call(json!({}))["result"]["pid"].clone();
    // More than the sockets between them hold.
    let (body, session) = (act(2, json!({"bytes": 12 << 20})).to_string(), &slow.headers[0].1);
    let address = front.url.trim_start_matches("http://").trim_end_matches("/mcp");
    let mut socket = TcpStream::connect(address).expect("it connects");
    let head = format!("Host: {address}\r\nMcp-Session-Id: {session}\r\nContent-Type: application/json");
    write!(socket, "POST /mcp HTTP/1.1\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).expect("it is sent");
    eventually("the end of the slow client's server", || {
        assert_works(&other);
        !is_running(&pid)
    });
    eventually("the notice", || front.said().contains("the client left its replies unread for 1 s"));
    assert_eq!(slow.post(&act(1, json!({}))).status(), 404);
}
