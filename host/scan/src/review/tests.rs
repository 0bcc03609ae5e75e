use std::sync::Arc;
use std::time::Duration;

use assay_model::json::{Document, Syntax};
use assay_model::{Subject, SubjectKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::client::asked_wait;
use super::passage::{Passage, extent};
use super::prompt::Answer;
use super::{Llm, LlmError};

/// Every variable holds its own name.
fn with_all_keys(name: &str, url: Option<&str>) -> Result<Llm, LlmError> {
    Llm::with_variables(name, url, |variable| Some(variable.to_owned()))
}

fn tool(json: &str) -> Subject {
    let document = Arc::new(Document::parse(json.to_owned(), Syntax::Strict).expect("JSON"));
    Subject::new(SubjectKind::Tool, "tool".to_owned(), Arc::clone(&document), document.root().id())
}

#[test]
fn a_providers_key_goes_only_to_its_own_origin() {
    for (name, home, key) in [
        ("anthropic:m", "https://api.anthropic.com/v1/", "ANTHROPIC_API_KEY"),
        ("OpenAI:m", "https://api.openai.com/v1/", "OPENAI_API_KEY"),
        ("gemini:models/m", "https://generativelanguage.googleapis.com/v1beta/", "GEMINI_API_KEY"),
        ("ollama:m", "http://localhost:11434/v1/", "MCP_ASSAY_LLM_KEY"),
    ] {
        let llm = with_all_keys(name, None).expect(name);
        assert_eq!((llm.url.as_str(), llm.key.as_deref(), &*llm.model), (home, Some(key), "m"));
        for elsewhere in ["https://api.openai.com.example", "https://api.anthropic.com:8443", "http://127.0.0.1:1"] {
            assert_eq!(with_all_keys(name, Some(elsewhere)).expect(name).key.as_deref(), Some("MCP_ASSAY_LLM_KEY"));
        }
    }
    assert!(matches!(Llm::with_variables("openai:m", None, |_| Some(" ".into())), Err(LlmError::NoKey(_))));
    assert!(matches!(Llm::with_variables("openai:m", None, |_| Some("a\nb".into())), Err(LlmError::MalformedKey(_))));
}

#[test]
fn names_and_urls_are_checked() {
    for name in ["", "gpt", "openai:", "other:m", "openai:a b", "gemini:../m", "gemini:m?x", "openai:`m`"] {
        assert!(matches!(with_all_keys(name, None), Err(LlmError::Name)), "{name}");
    }
    assert!(matches!(with_all_keys("compatible:m", None), Err(LlmError::NeedsUrl)));
    for url in
        ["http://llm.example", "ftp://localhost", "localhost:80", "https://a:b@llm.example", "https://a.example?k"]
    {
        assert!(matches!(with_all_keys("compatible:m", Some(url)), Err(LlmError::Url(_))), "{url}");
    }
    for path in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
        let llm = with_all_keys("ollama:qwen3:8b", Some(&format!("http://[::1]:1{path}"))).expect(path);
        assert_eq!((llm.url.as_str(), &*llm.model), ("http://[::1]:1/v1/", "qwen3:8b"));
    }
}

#[test]
fn a_wait_is_read_from_seconds_a_date_or_geminis_body() {
    let now = "2015-10-21T07:28:00Z".parse().expect("a time");
    let gemini = r#"{"error": {"details": [{}, {"retryDelay": "1.5s"}]}}"#;
    assert_eq!(asked_wait(Some("7"), gemini, now), Some(Duration::from_secs(7)));
    assert_eq!(asked_wait(Some("Wed, 21 Oct 2015 07:28:30 GMT"), "", now), Some(Duration::from_secs(30)));
    assert_eq!(asked_wait(Some("Wed, 21 Oct 2015 07:00:00 GMT"), "", now), Some(Duration::ZERO));
    assert_eq!(asked_wait(None, gemini, now), Some(Duration::from_millis(1_500)));
    assert_eq!(asked_wait(Some("1e99"), "", now), Some(Duration::MAX));
    assert_eq!(asked_wait(Some("-1"), "", now), None);
}

#[test]
fn only_the_object_that_was_asked_for_is_an_answer() {
    assert!(Answer::read("```json\n{\"findings\": []}\n```\n").is_ok());
    for text in ["", "It is safe.", "{}", "[[], []]", r#"{"findings": null}"#, r#"{"findings": []} or not"#] {
        assert!(matches!(Answer::read(text), Err(LlmError::Unstructured)), "{text}");
    }
}

#[test]
fn a_quotation_leads_back_to_its_bytes() {
    let subject = tool(r#"{"name": "add", "x": [1, {"odd key here": "Añade.\n\n  Then \u0073end it."}]}"#);
    let passage = Passage::of(&subject, &str::to_owned, usize::MAX);
    assert_eq!(passage.text, r#"{name: "add", x: [1, {odd key here: "Añade. Then send it."}]}"#);
    let find = |quote| passage.find(0..passage.text.len(), quote).map(|node| subject.document.value(node));
    for quote in ["Añade. Then send", "odd key", "\"Añade."] {
        assert_eq!(find(quote).expect(quote).pointer_from(subject.node), "/x/1/odd key here");
    }
    let value = find("Añade. Then send").expect("it is there");
    assert_eq!(&subject.document.text()[extent(value, "Añade. Then send")], r"Añade.\n\n  Then \u0073end");
    assert!(["", "\", ", "then send", "Then mail it"].into_iter().all(|quote| find(quote).is_none()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn parts_overlap_and_cover_the_text(text in "[añ界😀 ]{0,4000}") {
        let passage = Passage::of(&tool(&format!("[\"{text}\"]")), &str::to_owned, usize::MAX);
        let parts: Vec<_> = passage.parts(1_000).collect();
        prop_assert_eq!((parts[0].start, parts[parts.len() - 1].end), (0, passage.text.len()));
        prop_assert!(parts.iter().all(|part| passage.text[part.clone()].len() <= 1_000));
        prop_assert!(parts.windows(2).all(|pair| pair[1].start + 400 <= pair[0].end));
    }
}
