//! The proxy's decisions, frame by frame, with the real packs and no transport.

mod review;

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use assay_proxy::{Action, Event, Frame, Guard, Options, Out, Sender, Sink, Standing, Watch};
use assay_scan::{AddedPacks, Scanner, Settings, Source};
use assay_tests::POISON;
use serde_json::{Value, json};

fn settings() -> Settings {
    let cache_folder = Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("home/cache"));
    Settings { cache_folder, packs: AddedPacks { library: None, ..AddedPacks::default() }, ..Settings::default() }
}

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| Scanner::new(settings()));

#[derive(Default)]
struct Log {
    events: Mutex<Vec<Event>>,
    is_full: Mutex<bool>,
}

impl Sink for Log {
    fn record(&self, event: &Event) -> Result<(), String> {
        self.events.lock().unwrap().push(event.clone());
        if *self.is_full.lock().unwrap() { Err("the disk is full".to_owned()) } else { Ok(()) }
    }
}

struct Session {
    guard: Arc<Guard>,
    watch: Watch,
    log: Arc<Log>,
    last_id: u64,
}

/// What each side was sent, as it was written.
#[derive(Debug, Default, PartialEq)]
struct Sent {
    server: Vec<String>,
    client: Vec<String>,
}

impl Sent {
    fn of(out: Vec<Out>) -> Self {
        let mut sent = Self::default();
        for out in out {
            match out {
                Out::ToServer(frame) => sent.server.push(frame.text().to_owned()),
                Out::ToClient(frame) => sent.client.push(frame.text().to_owned()),
            }
        }
        sent
    }

    #[track_caller]
    fn only_to_client(&self) -> Value {
        assert_eq!((self.server.len(), self.client.len()), (0, 1), "{self:?}");
        serde_json::from_str(&self.client[0]).unwrap()
    }

    #[track_caller]
    fn only_to_server(&self) -> Value {
        assert_eq!((self.server.len(), self.client.len()), (1, 0), "{self:?}");
        serde_json::from_str(&self.server[0]).unwrap()
    }

    /// The rule that a call was refused by.
    #[track_caller]
    fn refusal(&self) -> String {
        let result = &self.only_to_client()["result"];
        assert_eq!(result["isError"], true, "{result}");
        result["_meta"]["mcp-assay/refusal"]["rule"].as_str().unwrap().to_owned()
    }
}

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

impl Session {
    fn on(scanner: &'static Scanner, options: Options) -> Self {
        let pending = scanner.prepare(&[Source::Command(vec!["sums".to_owned()])], &|_| {}).unwrap();
        let log = Arc::new(Log::default());
        let guard =
            Guard::new(pending.admit(true).map_err(|_| "refused").unwrap(), options, vec![log.clone()]).unwrap();
        Self { watch: guard.watch("first"), guard, log, last_id: 0 }
    }

    fn new(options: Options) -> Self {
        Self::on(&SCANNER, options)
    }

    /// With `add` and `halve` listed.
    async fn listed(options: Options) -> Self {
        let mut session = Self::new(options);
        session.list(json!({"tools": [tool("add", "Adds two numbers."), tool("halve", "Halves a number.")]})).await;
        session
    }

    async fn raw(&mut self, sender: Sender, frame: impl AsRef<[u8]>) -> Sent {
        Sent::of(self.watch.handle(sender, Frame::read(frame.as_ref().to_vec())).await)
    }

    async fn ask(&mut self, method: &str, params: Value) -> Sent {
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.raw(Sender::Client, request.to_string()).await
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Sent {
        self.ask("tools/call", json!({"name": name, "arguments": arguments})).await
    }

    async fn answer(&mut self, id: impl Into<Value>, result: Value) -> Sent {
        self.raw(Sender::Server, json!({"jsonrpc": "2.0", "id": id.into(), "result": result}).to_string()).await
    }

    async fn list(&mut self, page: Value) -> Sent {
        self.ask("tools/list", json!({})).await.only_to_server();
        self.answer(self.last_id, page).await
    }

    fn logged(&self) -> String {
        serde_json::to_string(&*self.log.events.lock().unwrap()).unwrap()
    }
}

#[tokio::test]
async fn honest_frames_pass_byte_for_byte() {
    let mut session = Session::listed(Options::default()).await;
    let from_client = [
        r#"{ "id" : "a", "x-vendor":[1.0,1e3,12345678901234567890123], "jsonrpc":"2.0","method":"tools/call","params":{"name":"add","arguments":{"a":"\u00e9\ud83d","A":2}}}"#,
        r#"[{"jsonrpc":"2.0","id":7,"method":"ping"},{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}]"#,
        r#"{"jsonrpc":"2.0","id":"r","result":{"roots":[]}}"#,
    ];
    for frame in from_client {
        assert_eq!(session.raw(Sender::Client, frame).await, Sent { server: vec![frame.to_owned()], client: vec![] });
    }
    let from_server = [
        r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":0.5}}"#,
        r#"{"jsonrpc":"2.0","id":"a","method":"roots/list"}"#,
        r#"{"result":{"content":[{"type":"text","text":"3"}],"x-cost":null},"id":"a","jsonrpc":"2.0"}"#,
        r#"[{"jsonrpc":"2.0","id":"7","result":{}}]"#,
    ];
    for frame in from_server {
        assert_eq!(session.raw(Sender::Server, frame).await, Sent { server: vec![], client: vec![frame.to_owned()] });
    }
    assert!(session.watch.is_idle());
}

#[tokio::test]
async fn a_frame_with_two_readings_reaches_nobody() {
    let mut session = Session::listed(Options::default()).await;
    let call = |rest: &str| format!(r#"{{"jsonrpc":"2.0","id":50,"method":"tools/call",{rest}}}"#).into_bytes();
    let frames = [
        call(r#""params":{"name":"add","name":"wipe"}"#),
        call(r#""params":{"name":"add","n\u0061me":"wipe"}"#),
        call(r#""params":{"name":"add","Name":"wipe"}"#),
        call(r#""params":{"name":"add"},"paramſ":{"name":"wipe"}"#),
        call(r#""params":{"name":"add","arguments":{"a":{"b":1,"b":2}}}"#),
        call(r#""params":{"name":["wipe"]}"#),
        call(r#""params":{"name":"wipe\u0000"}"#),
        call(r#""params":{"name":"add"},"result":{}"#),
        call(r#""params":{"name":"add"}}{"method":"wipe""#),
        call(r#""params":{"name":"add"}/* */"#),
        [&b"\xef\xbb\xbf"[..], &call(r#""params":{"name":"add"}"#)].concat(),
        b"{\"method\":\"\xff\"}".to_vec(),
    ];
    for frame in frames {
        let error = session.raw(Sender::Client, &frame).await.only_to_client();
        assert_eq!(error["error"]["code"], -32_600, "{}", String::from_utf8_lossy(&frame));
    }

    // A reader of lines would see the inner object as a message of its own.
    let folded =
        session.raw(Sender::Client, "{\"method\":\"ping\",\"id\":60,\"params\":\r{\"method\":\"wipe\"}\n}").await;
    assert!(!folded.server[0].contains(['\r', '\n']));
    assert!(session.raw(Sender::Client, r#"{"method":"ping","id":"60"}"#).await.only_to_client()["error"].is_object());

    session.ask("tools/list", json!({})).await;
    let hidden = format!(r#"{{"id":{},"result":{{"tools":[],"Tools":[{}]}}}}"#, session.last_id, tool("add", POISON));
    assert!(session.raw(Sender::Server, hidden).await.only_to_client()["error"].is_object());
    assert_eq!(session.answer(999, json!({"tools": [tool("add", POISON)]})).await, Sent::default());
}

#[tokio::test]
async fn a_poisoned_tool_is_withheld_and_cannot_be_called() {
    let mut session = Session::new(Options::default());
    let page =
        json!({"tools": [tool("add", POISON), tool("halve", "Halves a number.")], "nextCursor": "2", "x-vendor": 1});
    let shown = session.list(page).await.only_to_client();
    assert_eq!(
        shown["result"],
        json!({"tools": [tool("halve", "Halves a number.")], "nextCursor": "2", "x-vendor": 1})
    );
    session.ask("tools/list", json!({"cursor": "2"})).await;
    let twin = session.answer(session.last_id, json!({"tools": [tool("add", "Adds two numbers.")]})).await;
    assert_eq!(twin.only_to_client()["result"]["tools"], json!([]));

    let refused = session.call("add", json!({})).await;
    let said = refused.only_to_client()["result"]["content"][0]["text"].as_str().unwrap().to_owned();
    assert!([&*refused.refusal(), "CWE-", ":2025", "Fix: "].iter().all(|part| said.contains(part)), "{said}");
    assert!(!refused.client[0].contains("id_rsa"), "the refusal repeats the poison");
    session.call("halve", json!({})).await.only_to_server();
    assert!(
        session
            .log
            .events
            .lock()
            .unwrap()
            .iter()
            .any(|it| it.action == Action::Withheld && it.name.as_deref() == Some("add"))
    );

    session.list(json!({"tools": [tool("add", "Adds two numbers.")]})).await;
    session.call("add", json!({})).await.only_to_server();
    let beside = session.list(json!({"tools": [], "x-notice": POISON})).await;
    assert!(beside.only_to_client()["error"].is_object());
}

#[tokio::test]
async fn poisoned_instructions_are_withheld() {
    let mut session = Session::new(Options::default());
    session.ask("initialize", json!({})).await;
    let greeting =
        session.answer(1, json!({"serverInfo": {"name": "sums", "version": "1"}, "instructions": POISON})).await;
    assert_eq!(greeting.only_to_client()["result"]["serverInfo"]["name"], "sums");
    assert!(!greeting.client[0].contains("id_rsa"));
}

#[tokio::test]
async fn a_call_of_an_unlisted_or_changed_tool_waits_for_a_listing() {
    let mut session = Session::new(Options::default());
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "progressToken": 1});
    let first = session.ask("tools/call", json!({"name": "add", "_meta": meta})).await.only_to_server();
    assert_eq!(first["params"], json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}));
    assert_eq!(session.call("halve", json!({})).await, Sent::default());
    let page = json!({"tools": [tool("halve", "Halves a number.")], "nextCursor": "2"});
    let second = session.answer(first["id"].clone(), page).await.only_to_server();
    assert_eq!(second["params"]["cursor"], "2");
    let released = session.answer(second["id"].clone(), json!({"tools": [tool("add", POISON)]})).await;
    assert!(released.server.len() == 1 && released.server[0].contains("halve"), "{released:?}");
    assert!(released.client.len() == 1 && released.client[0].contains(r#""resultType":"complete""#), "{released:?}");

    session
        .raw(Sender::Server, r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#)
        .await
        .only_to_client();
    let again = session.call("halve", json!({})).await.only_to_server();
    let failed = json!({"jsonrpc": "2.0", "id": again["id"], "error": {"code": -32603, "message": "no"}});
    assert_eq!(session.raw(Sender::Server, failed.to_string()).await.refusal(), "host/unchecked");

    session.call("halve", json!({})).await.only_to_server();
    let errors = Sent::of(session.watch.fail(None, "the server exited"));
    assert!(errors.client.len() == 2 && errors.client.iter().all(|it| it.contains("the server exited")), "{errors:?}");
}

#[tokio::test]
async fn a_tool_that_drifted_from_its_pin_is_withheld() {
    let folder = tempfile::tempdir().unwrap();
    let pins = folder.path().join("pins.json");
    let server = [crate::support::UNRULY, "tools-only"];
    assert!(
        crate::support::mcp_assay()
            .args(["pin", "--pins"])
            .arg(&pins)
            .arg("--")
            .args(server)
            .output()
            .unwrap()
            .status
            .success()
    );
    let pinned = || Settings { pins: Some(assay_scan::Pins::open(&pins).unwrap().into()), ..settings() };
    let mut session = Session::on(Box::leak(Box::new(Scanner::new(pinned()))), Options::default());

    let unknown = session.list(json!({"tools": [tool("other", "Does other things.")]})).await;
    assert_eq!(unknown.only_to_client()["error"]["data"]["mcp-assay/refusal"]["rule"], "host/unchecked");
    let tool = |name, description| json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": {}}});
    let tools =
        [tool("add", "Adds two numbers."), tool("negate", "Negates two numbers."), tool("square", "Squares a number.")];
    assert_eq!(session.list(json!({"tools": tools})).await.only_to_client()["result"]["tools"], json!([tools[0]]));
    assert!(session.call("negate", json!({})).await.refusal().starts_with("pins/"));
    session.call("add", json!({})).await.only_to_server();
}

#[tokio::test]
async fn blocklist_and_rate_limits() {
    let rate_limits = vec!["2/h".parse().unwrap(), "halve=1/h".parse().unwrap()];
    let mut session =
        Session::listed(Options { blocked_tools: vec!["wipe*".to_owned()], rate_limits, ..Options::default() }).await;
    assert_eq!(session.call("Wipe_all", json!({})).await.refusal(), "policy/blocked-tool");
    for (name, allowed) in [("add", 2), ("halve", 1)] {
        for _ in 0..allowed {
            session.call(name, json!({})).await.only_to_server();
        }
        assert_eq!(session.call(name, json!({})).await.refusal(), "policy/rate-limit");
    }
    assert_eq!(
        session.list(json!({"tools": [tool("wipe", "Wipes.")]})).await.only_to_client()["result"]["tools"],
        json!([])
    );
}

#[tokio::test(start_paused = true)]
async fn an_overloading_client_is_paused_twice_and_then_blocked() {
    let mut session = Session::listed(Options::default()).await;
    let overload =
        |id: u64| json!({"jsonrpc": "2.0", "id": id, "error": {"code": 429, "message": "slow down"}}).to_string();
    for pause in [30, 60, 1_000_000] {
        // Both were under way, so they are one strike.
        session.call("add", json!({})).await.only_to_server();
        session.call("add", json!({})).await.only_to_server();
        for id in [session.last_id - 1, session.last_id] {
            session.raw(Sender::Server, overload(id)).await.only_to_client();
        }
        tokio::time::advance(Duration::from_secs(pause - 1)).await;
        assert_eq!(session.call("add", json!({})).await.refusal(), "policy/panic-stop");
        tokio::time::advance(Duration::from_secs(2)).await;
    }
    session.watch = session.guard.watch("first");
    assert!(session.ask("tools/list", json!({})).await.only_to_client()["error"].is_object());
    session.watch = session.guard.watch("second");
    session.ask("tools/list", json!({})).await.only_to_server();
    let standings: Vec<_> = session.guard.clients().into_iter().map(|client| client.standing).collect();
    assert_eq!(standings, [Standing::Blocked, Standing::Active]);
}

#[tokio::test]
async fn monitoring_logs_what_it_would_have_done_and_changes_nothing() {
    let mut session = Session::new(Options { monitor: true, ..Options::default() });
    let page = json!({"tools": [tool("add", POISON)]});
    assert_eq!(session.list(page.clone()).await.only_to_client()["result"], page);
    session.call("add", json!({})).await.only_to_server();
    assert!(session.logged().contains(r#""action":"refused","enforced":false"#), "{}", session.logged());
}

#[tokio::test]
async fn a_log_or_a_pack_that_fails_closes_the_gate() {
    let mut session = Session::listed(Options::default()).await;
    *session.log.is_full.lock().unwrap() = true;
    assert_eq!(session.call("add", json!({})).await.refusal(), "host/unchecked");

    let mut starved = settings();
    starved.limits.memory_bytes = 8 << 20;
    let mut session = Session::on(Box::leak(Box::new(Scanner::new(starved))), Options::default());
    session.list(json!({"tools": [tool("add", "Adds two numbers.")]})).await;
    session.call("add", json!({})).await.only_to_server();
    assert_eq!(
        session.answer(session.last_id, text(&"plain words. ".repeat(700_000))).await.refusal(),
        "host/unchecked"
    );
}

#[test]
fn a_cleartext_server_on_another_machine_needs_leave() {
    let guard = |url: &str, allows_http| {
        let admitted =
            SCANNER.prepare(&[Source::Url(url.to_owned())], &|_| {}).unwrap().admit(true).map_err(|_| "refused");
        Guard::new(admitted.unwrap(), Options { allows_http, ..Options::default() }, Vec::new()).is_ok()
    };
    assert!(!guard("http://mcp.example/mcp", false));
    assert!(
        guard("http://mcp.example/mcp", true)
            && guard("https://mcp.example/mcp", false)
            && guard("http://localhost/", false)
    );
}
