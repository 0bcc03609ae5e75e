//! Streamable HTTP in front: sessions, headers, and who a client is.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Front, act, assert_error, eventually, initialize, is_running, last, messages, wayward, wayward_on_http};
use crate::support::mcp_assay;

#[test]
fn clients_with_the_same_ids_stay_apart() {
    let front = Front::start(&[], &wayward());
    let clients = [front.join(&[]), front.join(&[])];
    let held = clients.each_ref().map(|client| client.post(&act(7, json!({"hold": true}))));
    assert_error(&last(clients[0].post(&act(7, json!({})))), 7, "still unanswered");
    let pids = clients.each_ref().map(|client| client.call(json!({"free": true}))["result"]["pid"].clone());
    assert_ne!(pids[0], pids[1]);
    for (response, pid) in held.into_iter().zip(&pids) {
        let seen: Vec<Value> = messages(response).collect();
        assert_eq!((seen.len(), &seen[0]["params"]["progressToken"]), (2, &json!("token-7")));
        assert_eq!((&seen[1]["id"], &seen[1]["result"]["pid"]), (&json!(7), pid));
    }

    assert_eq!(clients[0].request(Method::DELETE).send().expect("it answers").status(), 200);
    eventually("the end of its server", || !is_running(&pids[0]));
    assert_eq!(clients[0].post(&act(1, json!({}))).status(), 404);
    assert_eq!(clients[1].call(json!({}))["result"]["pid"], pids[1]);
    drop(front);
    assert!(!is_running(&pids[1]));
}

#[test]
fn modern_clients_stay_apart_and_cancel_by_leaving() {
    let front = Front::start(&[], &wayward());
    let token = [("authorization", "Bearer made-up")];
    let (first, twin, stranger) = (front.visitor(&token), front.visitor(&token), front.visitor(&[]));
    let ask = |client: &super::Visitor, id| last(client.post_modern(act(id, json!({})), &[]))["result"].clone();
    let held = first.post_modern(act(7, json!({"hold": true})), &[]);
    let [shared, colliding, strange] = [ask(&twin, 8), ask(&twin, 7), ask(&stranger, 8)].map(|it| it["pid"].clone());
    assert_eq!(ask(&first, 9)["pid"], shared);
    assert!(colliding.is_number() && colliding != shared && strange != shared && strange != colliding);

    drop((held, stranger));
    eventually("the cancellation", || ask(&twin, 8)["cancelled"] == json!([7]));
    eventually("the end of the server of a closed connection", || !is_running(&strange));
}

#[test]
fn the_connections_of_a_modern_program_share_a_process_and_not_a_panic_stop() {
    let ask = |client: &super::Visitor, program: &str, arguments: Value| {
        let mut call = act(1, arguments);
        call["params"]["_meta"]["io.modelcontextprotocol/clientInfo"] = json!({"name": program, "version": "1"});
        last(client.post_modern(call, &[]))
    };
    let front = Front::start(&[], &wayward());
    let pids = ["desk", "desk", "other"].map(|it| ask(&front.visitor(&[]), it, json!({}))["result"]["pid"].clone());
    assert!(pids.iter().all(Value::is_number) && pids[0] == pids[1] && pids[0] != pids[2], "{pids:?}");

    let server = wayward_on_http();
    let front = Front::start(&[], &[server.url("/mcp")]);
    let (impostor, honest) = (front.visitor(&[]), front.visitor(&[]));
    ask(&impostor, "desk", json!({"status": 429}));
    let is_paused = |client| ask(client, "desk", json!({})).to_string().contains("policy/panic-stop");
    assert_eq!([&impostor, &honest].map(is_paused), [true, false]);
}

#[test]
fn modern_headers_must_agree_with_the_body() {
    let server = wayward_on_http();
    let front = Front::start(&[], &[server.url("/mcp")]);
    let (client, call) = (front.visitor(&[]), act(1, json!({"region": "Málaga"})));
    let region = ("mcp-param-region", "=?base64?TcOhbGFnYQ==?=");
    for headers in [
        &[][..],
        &[("mcp-param-region", "Oslo")],
        &[region, ("mcp-name", "other")],
        &[region, ("mcp-method", "tools/list")],
        &[region, ("mcp-protocol-version", "2025-11-25")],
    ] {
        let response = client.post_modern(call.clone(), headers);
        assert_eq!(
            (response.status().as_u16(), &last(response)["error"]["code"]),
            (400, &json!(-32020)),
            "{headers:?}"
        );
    }
    let unchecked = [region, ("mcp-param-extra", "unchecked"), ("authorization", "Bearer made-up")];
    let sent = &last(client.post_modern(call, &unchecked))["result"]["headers"];
    assert_eq!((&sent["mcp-name"], &sent[region.0]), (&json!("act"), &json!(region.1)));
    assert!(sent["mcp-param-extra"].is_null() && sent["authorization"].is_null());
}

#[test]
fn only_names_and_parameters_are_decoded_and_only_numbers_are_compared_as_numbers() {
    let server = wayward_on_http();
    let front = Front::start(&[], &[server.url("/mcp")]);
    let client = front.visitor(&[]);
    for (arguments, header, status) in [
        (json!({}), ("mcp-name", "=?base64?YWN0?="), 200),
        (json!({}), ("mcp-method", "=?base64?dG9vbHMvY2FsbA==?="), 400),
        (json!({}), ("mcp-protocol-version", "=?base64?MjAyNi0wNy0yOA==?="), 400),
        (json!({}), ("mcp-param-region", "Oslo"), 400),
        (json!({"region": null}), ("mcp-param-region", "Oslo"), 400),
        (json!({"region": "7"}), ("mcp-param-region", "007"), 400),
        (json!({"region": 7}), ("mcp-param-region", "7.0"), 200),
    ] {
        let response = client.post_modern(act(1, arguments.clone()), &[header]);
        assert_eq!(response.status(), status, "{arguments} {header:?}");
        assert_eq!(last(response)["error"]["code"] == -32020, status == 400);
    }
    let reply = last(client.post_modern(act(1, json!({"region": 40.0})), &[("mcp-param-region", "40")]));
    assert_eq!(reply["result"]["headers"]["mcp-param-region"], "40");
}

#[test]
fn a_stdio_servers_refusal_of_a_request_without_capabilities_is_a_400() {
    let front = Front::start(&[], &wayward());
    let refusal = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "No"}});
    let mut call = act(1, json!({"raw": refusal.to_string()}));
    let answer = |call: &Value| {
        let client = front.visitor(&[]);
        let response = client.post_modern(call.clone(), &[]);
        (response.status().as_u16(), last(response))
    };
    assert_eq!(answer(&call), (400, refusal.clone()));
    call["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    assert_eq!(answer(&call), (200, refusal));
}

#[test]
fn only_a_token_from_the_file_gets_in_and_only_to_its_own_session() {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let text = "\u{feff}# Made up.\r\nfirst-token\r\n\r\nsecond-token\r\n".encode_utf16();
    std::fs::write(&file, text.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).expect("it is written");
    let front = Front::start(&["--token-file", &file.path().display().to_string()], &wayward());
    let token = ("authorization", "Bearer first-token");
    for (headers, status) in [
        (&[][..], 401),
        (&[("authorization", "Bearer third-token")], 401),
        (&[token, ("origin", "http://page.example")], 403),
        (&[token, ("host", "page.example")], 403),
        (&[token, ("accept", "text/html")], 406),
    ] {
        assert_eq!(front.visitor(headers).post(&initialize()).status(), status, "{headers:?}");
    }
    let mut client = front.join(&[token]);
    client.headers[0].1 = "Bearer second-token".to_owned();
    assert_eq!(client.post(&act(1, json!({}))).status(), 404);
    assert_eq!(front.visitor(&[token]).post(&act(1, json!({}))).status(), 400);
}

#[test]
fn the_server_does_not_inherit_the_token() {
    let mut command = mcp_assay();
    command.args(["proxy", "--port=0", "--token-env=PROXY_WORD"]).args(wayward()).env("PROXY_WORD", "made-up");
    let front = Front::run(&mut command);
    let client = front.join(&[("authorization", "Bearer made-up")]);
    assert_eq!(client.call(json!({"variable": "PROXY_WORD"}))["result"]["value"], "");
}

#[test]
fn sessions_are_capped_and_expire_unless_a_stream_is_open() {
    let server = wayward_on_http();
    let front = Front::start(&["--max-sessions=2", "--idle-timeout=3"], &[server.url("/mcp")]);
    let stays = front.join(&[]);
    let _stream = stays.request(Method::GET).send().expect("it answers");
    let leaves = front.join(&[]);
    let stream = leaves.request(Method::GET).send().expect("it answers");
    assert_error(&last(front.visitor(&[]).post(&initialize())), 0, "--max-sessions");
    drop(stream);
    eventually("the expiry", || stays.call(json!({}))["result"]["ended"] == json!(["session-2"]));
    assert_eq!(leaves.post(&act(1, json!({}))).status(), 404);
    front.join(&[]);
}

#[test]
fn a_429_pauses_that_client_alone() {
    let server = wayward_on_http();
    let is_paused = |client: &super::Visitor| client.call(json!({})).to_string().contains("policy/panic-stop");
    for (flags, header, is_believed) in [
        (&[][..], "authorization", true),
        (&[], "x-client-id", false),
        (&["--trusted-proxy=127.0.0.1"], "x-client-id", true),
    ] {
        let front = Front::start(flags, &[server.url("/mcp")]);
        let [eager, twin, calm] = ["Bearer eager", "Bearer eager", "Bearer calm"].map(|it| front.join(&[(header, it)]));
        let response = eager.post(&act(1, json!({"status": 429})));
        assert!(response.status() == 429 && response.headers()["retry-after"] == "7");
        assert_eq!([&eager, &twin, &calm].map(is_paused), [true, is_believed, false], "{flags:?} {header}");
    }
}

#[test]
fn the_servers_statuses_reach_the_client() {
    let server = wayward_on_http();
    let front = Front::start(&[], &[server.url("/mcp")]);
    let client = front.join(&[]);
    for (status, cause) in [(401, "login"), (500, "HTTP 500"), (404, "HTTP 404")] {
        let response = client.post(&act(1, json!({"status": status})));
        assert_eq!(response.status(), status);
        assert_error(&last(response), 1, cause);
    }
    eventually("the end of the session", || client.post(&act(1, json!({}))).status() == 404);
}
