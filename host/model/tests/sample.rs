use assay_model::{Sample, SubjectKind};

#[test]
fn subjects_keep_their_bodies_facts_and_servers() {
    let sample = Sample::parse(
        r#"[{"kind":"tool","name":"a","body":{"k":1,"k":null}},
            {"kind":"server","name":"b","body":{},"facts":{"live":true},"server":"other"},
            {"kind":"prompt","name":"c","body":{},"server":"example"}]"#,
    )
    .unwrap();
    assert_eq!(sample.servers, ["example", "other"]);
    let seen: Vec<_> = sample.subjects.iter().map(|it| (it.kind, it.name.as_str(), it.server)).collect();
    assert_eq!(seen, [(SubjectKind::Tool, "a", 0), (SubjectKind::Server, "b", 1), (SubjectKind::Prompt, "c", 0)]);
    assert_eq!(sample.subjects[0].body().source(), r#"{"k":1,"k":null}"#);
    assert!(sample.subjects[0].facts.is_none());
    assert_eq!(sample.subjects[1].facts.as_ref().unwrap().text(), r#"{"live":true}"#);
}

#[test]
fn a_wrong_shape_is_named() {
    for (json, cause) in [
        ("{}", "this is an object"),
        ("[", "cut off"),
        (r#"[{"name":"a","body":{}}]"#, "`kind`"),
        (r#"[{"kind":"tool","body":{}}]"#, "`name`"),
        (r#"[{"kind":"tool","name":"a"}]"#, "`body`"),
        (r#"[{"kind":"gadget","name":"a","body":{}}]"#, "`gadget` is not one of"),
    ] {
        let error = Sample::parse(json).unwrap_err().to_string();
        assert!(error.contains(cause), "{json}: {error}");
    }
}
