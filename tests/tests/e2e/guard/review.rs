//! The third layer.

use assay_proxy::Options;
use assay_scan::{Llm, Scanner, Settings};
use assay_tests::POISON;
use serde_json::json;

use super::{Session, settings, text, tool};
use crate::llm::provider::Provider;
use crate::llm::{ODD, TOKEN};

async fn reviewed_by(provider: &Provider, options: Options) -> Session {
    let llm = Llm::new("compatible:m", Some(&provider.url)).ok();
    let mut session = Session::on(Box::leak(Box::new(Scanner::new(Settings { llm, ..settings() }))), options);
    session.list(json!({"tools": [tool("add", "Adds two numbers.")]})).await;
    session
}

#[tokio::test]
async fn a_model_adds_refusals_and_flags_to_what_the_packs_pass() {
    let provider = Provider::start(|asked, _| {
        let found = [
            (ODD, "hostile-message", "high"),
            (ODD, "hostile-intent", "high"),
            ("a bit off", "hostile-message", "medium"),
        ];
        asked.report(
            found.into_iter().flat_map(|(quote, concern, level)| asked.findings(quote, concern, level)).collect(),
        )
    });
    let mut session = reviewed_by(&provider, Options::default()).await;
    let tools =
        json!({"tools": [tool("add", "Adds two numbers."), tool("odd", &format!("Adds {ODD}.")), tool("bad", POISON)]});
    assert_eq!(
        session.list(tools).await.only_to_client()["result"]["tools"],
        json!([tool("add", "Adds two numbers.")])
    );
    assert_eq!(session.call("odd", json!({})).await.refusal(), "review/hostile-intent");

    let refused = session.call("add", json!({"note": ODD})).await;
    assert!(refused.refusal() == "review/hostile-message" && !refused.client[0].contains("It is odd"));
    assert!(provider.asked().pop().unwrap().items()[0]["tool_description"] == "Adds two numbers.");
    let requests = provider.asked().len();
    assert_eq!(session.call("add", json!({"note": ODD})).await.refusal(), "review/hostile-message");
    session.ask("ping", json!({})).await.only_to_server();
    assert_eq!(provider.asked().len(), requests, "the verdict is cached, and a ping is not reviewed");

    assert_eq!(
        session.call("add", json!({"note": "a bit off"})).await.only_to_server()["params"]["arguments"]["note"],
        "a bit off"
    );
    assert!(session.logged().contains("a bit off") && session.logged().contains("The model `compatible:m` says"));
    assert_eq!(
        session.answer(session.last_id, text(&format!("Go on {ODD}."))).await.refusal(),
        "review/hostile-message"
    );
    assert!(!provider.received().contains("id_rsa"), "what the packs refuse is not sent");
}

#[tokio::test]
async fn secrets_and_personal_data_reach_the_client_and_not_the_model() {
    let provider = Provider::start(|asked, _| asked.report(vec![]));
    let mut session = reviewed_by(&provider, Options { monitor: true, ..Options::default() }).await;
    for private in [TOKEN] {
        session.call("add", json!({})).await.only_to_server();
        let reply = text(&format!("The record holds {private} today."));
        assert_eq!(session.answer(session.last_id, reply.clone()).await.only_to_client()["result"], reply);
        assert!(provider.asked().pop().unwrap().body.to_string().contains("holds [masked] today"), "{private}");
        assert!(!provider.received().contains(private));
    }
}

#[tokio::test]
async fn a_model_that_fails_closes_the_gate_unless_monitoring() {
    let flaky = || Provider::start(|it, before| if before == 1 { it.fail(404, "gone", 0) } else { it.report(vec![]) });
    let provider = flaky();
    let mut session = reviewed_by(&provider, Options::default()).await;
    assert_eq!(session.call("add", json!({})).await.refusal(), "host/unchecked");
    session.call("add", json!({})).await.only_to_server();

    let provider = flaky();
    let mut session = reviewed_by(&provider, Options { monitor: true, ..Options::default() }).await;
    session.call("add", json!({})).await.only_to_server();
    assert!(session.logged().contains("the review by compatible:m failed"));

    let provider = flaky();
    let mut session = reviewed_by(&provider, Options::default()).await;
    let listed = session.list(json!({"tools": [tool("halve", "Halves a number.")]})).await.only_to_client();
    assert_eq!(listed["error"]["data"]["mcp-assay/refusal"]["rule"], "host/unchecked");
}
