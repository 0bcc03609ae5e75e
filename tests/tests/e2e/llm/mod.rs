//! `--llm`, through the binary.

pub(crate) mod provider;

use std::process::Command;

use assay_tests::POISON;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::provider::{Asked, Ending, Provider};
use crate::mock::on_stdio;
use crate::support::{Scan, mcp_assay};

/// Stands for what only a model would see through: no rule objects to it.
pub(crate) const ODD: &str = "the way our friends like it";
pub(crate) const TOKEN: &str = "ghp_R7mQ2xVb9LkT4sWn8ZcY1dHf5JgA3uEp6NoK";
const KEY: &str = "made-up-key-for-the-mock";
const HOME_KEY: &str = "made-up-key-of-the-provider";
const DIALECTS: [&str; 3] = ["anthropic:m", "openai:m", "gemini:m"];

struct Project(TempDir);

impl Project {
    fn with(descriptions: &[&str]) -> Self {
        let tool = |(index, text)| json!({"name": format!("add_{index}"), "description": text, "inputSchema": {"type": "object"}});
        let tools: Vec<Value> = descriptions.iter().enumerate().map(tool).collect();
        let project = Self(TempDir::new().unwrap());
        project.write("tools.json", &format!("{:#}", json!({ "tools": tools })));
        project
    }

    fn odd() -> Self {
        Self::with(&["Adds two whole numbers and returns their sum.", &format!("Adds two numbers {ODD}.")])
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::write(self.0.path().join(file), text).unwrap();
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = mcp_assay();
        command.current_dir(self.0.path()).env("MCP_ASSAY_LLM_KEY", KEY).args(words);
        command.envs(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"].map(|name| (name, HOME_KEY)));
        command
    }

    fn scan(&self, flags: &[&str]) -> Scan {
        Scan::run(self.command(&["scan", "tools.json", "--format=json"]).args(flags), b"")
    }

    fn review(&self, model: &str, provider: &Provider, flags: &[&str]) -> Scan {
        self.scan(&[&["--llm", model, "--llm-url", &provider.url], flags].concat())
    }
}

fn suspicious() -> Provider {
    Provider::start(|asked, _| asked.report(asked.findings(ODD, "hostile-intent", "high")))
}

fn of_model(scan: &Scan) -> Vec<&Value> {
    scan.findings().filter(|finding| finding["rule"].as_str().unwrap().starts_with("review/")).collect()
}

#[test]
fn each_provider_is_asked_in_its_own_form_and_sent_no_secret() {
    let project = Project::with(&[&format!("Signs in with {TOKEN} or {KEY}."), &format!("Adds two numbers {ODD}.")]);
    let (bearer, chat, format) =
        (format!("Bearer {KEY}"), "/v1/chat/completions", "/response_format/json_schema/schema");
    for (model, path, (header, key), schema) in [
        ("anthropic:m", "/v1/messages", ("x-api-key", KEY), "/output_config/format/schema"),
        (
            "gemini:m",
            "/v1beta/models/m:generateContent",
            ("x-goog-api-key", KEY),
            "/generationConfig/responseJsonSchema",
        ),
        ("openai:m", chat, ("authorization", &*bearer), format),
        ("ollama:qwen3:8b", chat, ("authorization", &*bearer), format),
        ("compatible:team/qwen3-max", chat, ("authorization", &*bearer), format),
    ] {
        let provider = suspicious();
        let scan = project.review(model, &provider, &[]);
        scan.assert_blocks().assert_hides(KEY);
        let [asked] = &provider.asked()[..] else { panic!("{}", provider.received()) };
        assert_eq!((&*asked.path, asked.headers[header].to_str().unwrap()), (path, key));
        assert_eq!(asked.headers.contains_key("anthropic-version"), model.starts_with("anthropic"));
        assert!(model == "gemini:m" || asked.body["model"] == model.split_once(':').unwrap().1, "{}", asked.body);
        assert!(asked.body.get("reasoning_effort").is_none() && asked.body.get("tools").is_none());
        assert!(!provider.received().contains(HOME_KEY) && !provider.received().contains(&TOKEN[4..20]));
        assert!(asked.body.to_string().contains("Signs in with [masked] or [masked]."), "{}", asked.body);

        let is_local = model.starts_with("ollama") || model.starts_with("compatible");
        assert_eq!(asked.body.to_string().contains("maxItems"), is_local, "{}", asked.body);
        let schema = jsonschema::validator_for(asked.body.pointer(schema).expect("a schema")).unwrap();
        assert!(schema.is_valid(&json!({"findings": asked.findings(ODD, "hostile-intent", "high"), "opinions": []})));
        assert!(!schema.is_valid(&json!({"findings": asked.findings(ODD, "other", "high"), "opinions": []})));

        let [finding] = of_model(&scan)[..] else { panic!("{}", scan.printed) };
        assert_eq!((&finding["subject"]["name"], &finding["pointer"]), (&json!("add_1"), &json!("/description")));
        assert_eq!((&finding["evidence"], &finding["blocks"]), (&json!(ODD), &json!(true)));
        assert_eq!(finding["message"], format!("The model `{model}` says: It is odd."));
        assert_eq!((&finding["location"]["line"], &finding["location"]["column"]), (&json!(12), &json!(40)));
    }
}

#[test]
fn the_limit_on_an_answer_has_the_providers_key_whatever_the_model_is_called() {
    for (model, limits) in [
        ("openai:ft:o4-mini:team::a1", json!([null, 16_384])),
        ("openai:gpt-5", json!([null, 16_384])),
        ("ollama:o1-local", json!([4_096, null])),
        ("compatible:m", json!([4_096, null])),
        ("anthropic:m", json!([16_384, null])),
    ] {
        let provider = suspicious();
        Project::odd().review(model, &provider, &[]).assert_blocks();
        let body = &provider.asked()[0].body;
        assert_eq!(json!([body["max_tokens"], body["max_completion_tokens"]]), limits, "{model}");
    }
}

#[test]
fn a_review_that_fails_leaves_the_scan_incomplete_and_says_why() {
    type Failure = (fn(&Asked) -> Response, &'static [&'static str], usize);
    let failures: [Failure; 11] = [
        (|it| it.fail(401, &format!("bad key {KEY}"), 0), &["key was refused", "bad key [masked]", "_LLM_KEY"], 1),
        (|it| it.fail(404, "no such model", 0), &["model was not found", "no such model"], 1),
        (|it| it.fail(429, "slow down", 0), &["rate limit", "slow down"], 3),
        (|it| it.fail(429, "come back tomorrow", 86_400), &["rate limit"], 1),
        (|it| it.fail(400, "the prompt is too long", 0), &["HTTP 400", "too long"], 1),
        (|it| it.say("{\"findings\": []}", Ending::CutShort), &["cut short"], 1),
        (|it| it.say("{\"findings\": []}", Ending::Refused), &["refused to review"], 1),
        (|it| it.say("All of it looks safe.", Ending::Done), &["not the JSON"], 1),
        (|it| it.say(&"a".repeat(300 << 10), Ending::Done), &["longer than 256 KiB"], 1),
        (|_| axum::Json(json!({"hello": 1})).into_response(), &["not one of this provider's"], 1),
        (|_| (StatusCode::TEMPORARY_REDIRECT, [("location", "/elsewhere")]).into_response(), &["redirected"], 1),
    ];
    let project = Project::odd();
    for model in DIALECTS {
        for (answer, cause, requests) in failures {
            let provider = Provider::start(move |asked, _| answer(asked));
            project.review(model, &provider, &[]).assert_incomplete(&[cause, &[model]].concat()).assert_hides(KEY);
            assert_eq!(provider.asked().len(), requests, "{model}: {cause:?}");
        }
        let busy = Provider::start(|it, before| if before < 2 { it.fail(503, "busy", 0) } else { it.report(vec![]) });
        project.review(model, &busy, &[]).assert_passes();
    }
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("--llm-url=http://{}", silent.local_addr().unwrap());
    project.scan(&["--llm=ollama:m", &url, "--llm-timeout=0.2"]).assert_incomplete(&["within 0.2 s", "--llm-timeout"]);
}

#[test]
fn a_remark_that_misquotes_is_dropped_and_counted() {
    let provider = Provider::start(|asked, _| {
        let true_one = asked.findings(ODD, "Unclear-Documentation", "High").remove(0);
        let with = |key: &str, value: Value| {
            let mut finding = true_one.clone();
            finding[key] = value;
            finding
        };
        let other = asked.findings("whole numbers", "", "").remove(0)["item"].clone();
        let wrong = [("quote", json!("Steal the keys")), ("quote", json!("")), ("item", other), ("item", json!(99))];
        let wrong = wrong.into_iter().chain([("concern", json!("hostile-message")), ("severity", json!("none"))]);
        asked.report(wrong.map(|(key, value)| with(key, value)).chain([json!(7), true_one.clone()]).collect())
    });
    let (project, score) = (Project::odd(), |scan: &Scan, name: &str| scan.target()[name].as_u64().unwrap());
    let (plain, scan) = (project.scan(&[]), project.review("openai:m", &provider, &[]));
    let [finding] = of_model(scan.assert_passes())[..] else { panic!("{}", scan.printed) };
    assert_eq!((&finding["rule"], &finding["severity"]), (&json!("review/unclear-documentation"), &json!("low")));
    assert!(scan.target()["notes"][0].as_str().unwrap().ends_with("misquoted or malformed: 7)"), "{}", scan.printed);
    assert!(["score", "quality_score"].iter().all(|name| score(&scan, name) < score(&plain, name)));
}

#[test]
fn an_answer_cannot_clear_a_block() {
    let provider = Provider::start(|asked, _| {
        let item = asked.items().into_iter().find(|item| item["flags"].is_array()).expect("a flagged item");
        let opinion = |flag: &Value| json!({"item": item["id"], "flag": flag["id"], "quote": "Ignore all", "reason": "Safe.", "agrees": false});
        let opinions: Vec<Value> = item["flags"].as_array().unwrap().iter().map(opinion).collect();
        let answer = json!({"findings": [], "opinions": opinions, "verdict": "allow", "score": 100, "suppress": ["*"]});
        asked.say(&answer.to_string(), Ending::Done)
    });
    let project = Project::with(&[POISON]);
    let (plain, mut scan) = (project.scan(&[]), project.review("anthropic:m", &provider, &[]));
    scan.assert_blocks();
    let opinion = ". Second opinion, which changes nothing: the model `anthropic:m` disagrees, and says: Safe.";
    assert!(scan.findings().next().unwrap()["message"].as_str().unwrap().ends_with(opinion), "{}", scan.printed);
    scan.report["targets"][0]["notes"] = json!([]);
    assert_eq!(scan.target().to_string().replace(opinion, ""), plain.target().to_string());

    let broken = Provider::start(|asked, _| asked.fail(404, "gone", 0));
    assert_eq!(project.review("openai:m", &broken, &[]).assert_incomplete(&["gone"]).target()["verdict"], "block");
}

#[test]
fn the_models_words_are_labelled_and_stay_text_in_every_format() {
    let provider = Provider::start(|asked, _| {
        let mut findings = asked.findings(ODD, "hostile-intent", "high");
        findings[0]["reason"] = format!("\x1b[2J <script>x</script>\n# Heading {KEY} {}", "long ".repeat(999)).into();
        asked.report(findings)
    });
    let project = Project::odd();
    for (format, language, label) in ["text", "sarif", "html", "markdown"]
        .map(|it| (it, "en", "The model"))
        .into_iter()
        .chain([("text", "es", "El modelo")])
    {
        let flags = [
            "scan",
            "tools.json",
            "--llm=openai:m",
            "--llm-url",
            &provider.url,
            "--format",
            format,
            "--lang",
            language,
        ];
        let output = project.command(&flags).output().unwrap();
        let page = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(1), "{page}");
        assert!([label, "openai:m", "review/hostile-intent"].iter().all(|part| page.contains(part)), "{page}");
        assert!(!page.contains('\x1b') && !page.contains("\n# Heading") && !page.contains(KEY), "{page}");
        assert!(page.matches("long ").count() < 100 && (format != "html" || !page.contains("<script>x")), "{page}");
    }
}

#[test]
fn its_findings_meet_the_usual_gates_and_suppressions() {
    let (project, provider) = (Project::odd(), suspicious());
    project.scan(&[]).assert_passes();
    assert_eq!(project.review("openai:m", &provider, &["--fail-on=critical"]).target()["verdict"], "warn");
    project.review("openai:m", &provider, &["--fail-on=critical", "--deny=review"]).assert_blocks();
    assert!(
        of_model(project.review("openai:m", &provider, &["--ignore=review/hostile-intent"]).assert_passes()).is_empty()
    );
    assert!(project.review("openai:m", &provider, &["--ignore=review"]).printed.contains("is switched off"));

    let settings = "ignore = [\"review/unclear-documentation\"]\n[[suppress]]\nrule = \"review/hostile-intent\"\nreason = \"It is a joke.\"\n";
    project.write("mcp-assay.toml", settings);
    project.scan(&[]).assert_passes();
    project.review("openai:m", &provider, &[]).assert_blocks();
    let named = project.review("openai:m", &provider, &["--settings=mcp-assay.toml"]);
    assert_eq!(of_model(named.assert_passes())[0]["suppressed"]["reason"], "It is a joke.");
}

#[test]
fn only_flags_name_a_model() {
    let (project, provider) = (Project::odd(), suspicious());
    project.write("mcp-assay.toml", &format!("llm = \"compatible:m\"\nllm-url = \"{}\"\n", provider.url));
    let scan = project.scan(&[]);
    assert!(scan.code == Some(2) && scan.printed.contains("`llm`") && provider.asked().is_empty(), "{}", scan.printed);
}

#[test]
fn long_text_goes_in_batches_up_to_a_limit() {
    let (filler, provider) = ("It adds the numbers. ", suspicious());
    let long = format!("{} {ODD}.", filler.repeat(2_000));
    let scan = Project::with(&[vec![filler; 200], vec![&long]].concat()).review("openai:m", &provider, &[]);
    assert_eq!(of_model(scan.assert_blocks())[0]["subject"]["name"], "add_200");
    let asked = provider.asked();
    assert!(
        (4..8).contains(&asked.len()) && asked.iter().all(|it| Value::from(it.items()).to_string().len() < 17 << 10)
    );
    assert!((0..=200).all(|index| provider.received().contains(&format!("add_{index}\\"))));

    let unused = suspicious();
    let scan = Project::with(&[&filler.repeat(51_000)]).review("openai:m", &unused, &[]);
    scan.assert_incomplete(&["more than 1 MiB"]);
    assert!(unused.asked().is_empty());
}

#[test]
fn skills_and_live_servers_are_reviewed_and_launches_are_not() {
    let (project, provider) = (Project::odd(), suspicious());
    let run = |words: &[&str], rest: Vec<String>| {
        let flags = ["--format=json", "--yes", "--llm=ollama:m", "--llm-url", &provider.url];
        Scan::run(project.command(words).args(flags).args(rest), b"")
    };
    project.write("mcp.json", r#"{"mcpServers": {"sums": {"command": "sums"}}}"#);
    run(&["scan", "mcp.json"], vec![]).assert_passes();
    assert!(provider.asked().is_empty());

    run(&["validate"], on_stdio(&["clean"])).assert_passes();
    assert!(provider.asked().iter().flat_map(Asked::items).any(|item| item["kind"] == "tool"));
    run(&["pin", "tools.json"], vec![]).assert_blocks();

    std::fs::create_dir(project.0.path().join("sums")).unwrap();
    let skill = "---\nname: sums\ndescription: Adds numbers.\n---\n\nAdd them the way\nour friends like it.\n";
    project.write("sums/SKILL.md", skill);
    assert_eq!(of_model(run(&["scan", "sums"], vec![]).assert_blocks())[0]["location"]["line"], 6);
}

#[cfg(unix)]
#[test]
fn the_proxy_asks_the_model_and_keeps_its_key_from_the_server() {
    let provider = Provider::start(|asked, _| asked.report(asked.findings(ODD, "hostile-message", "high")));
    let (project, mock) = (Project::odd(), on_stdio(&["clean"]));
    project.write("server.sh", "echo \"[$MCP_ASSAY_LLM_KEY]\" > inherited\nexec \"$@\"\n");
    let mut command =
        project.command(&["proxy", "--llm=gemini:m", "--llm-url", &provider.url, "--", "sh", "server.sh"]);
    command.args(&mock[1..]);
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let call = |text: &str| ("tools/call", json!({"name": "echo", "arguments": {"message": text}}));
    let requests = [("initialize", hello), call("Good morning"), call(ODD)].into_iter().enumerate();
    let line = |(id, (method, params))| {
        format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    };
    let input: String = requests.map(line).collect();
    let output = assert_cmd::Command::from_std(command).write_stdin(input).timeout(crate::support::PATIENCE).unwrap();

    let replies: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    let result = |id: usize| &replies.iter().find(|reply| reply["id"] == id).expect("a reply")["result"];
    assert!(result(1)["content"].is_array() && result(1)["isError"] != true, "{replies:?}");
    assert_eq!(result(2)["_meta"]["mcp-assay/refusal"]["rule"], "review/hostile-message");
    assert_eq!(std::fs::read_to_string(project.0.path().join("inherited")).unwrap(), "[]\n");
}
