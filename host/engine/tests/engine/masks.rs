//! No part of a secret is shown, in any form.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::*;

static FIELDS: LazyLock<Ruleset> = LazyLock::new(|| echoing(masking(), "fields"));

fn given(ruleset: &Ruleset, subjects: &Arc<[Subject]>, secrets: &[&str], outgoing: &[&str]) -> Outcome {
    let secrets: Vec<String> = secrets.iter().map(|secret| (*secret).to_owned()).collect();
    let outcome = ruleset.run(Input { servers: &[], subjects, secrets: &secrets, outgoing });
    assert_eq!(outcome.failures, []);
    outcome
}

fn shown(detections: &[Detection]) -> String {
    assert!(!detections.is_empty());
    detections.iter().map(|found| format!("{:?} {} {:?}\n", found.args, found.pointer, found.excerpt)).collect()
}

#[test]
fn given_secrets_are_masked_wherever_they_stand() {
    let secrets =
        ["abcdefgh12", "gh12345678", "cdefgh", "1", "pin7", "first line\r\nsecond line", "пароль-длинный-предлинный"];
    let mask = given(&FIELDS, &tools("[]"), &secrets, &[]).mask;
    for (text, expected) in [
        ("<abcdefgh12345678>", "<[masked]>"),
        ("xABCDEFGH12abcdefgh12x", "x[masked]x"),
        ("DEBUG=1", "DEBUG=1"),
        ("pin7, spin7 and pin77", "[masked], spin7 and pin77"),
        ("/a~1pin7", "/a~1[masked]"),
        ("> second line", "> [masked]"),
        ("«пароль-длинный-предлинный»", "«[masked]»"),
    ] {
        assert_eq!(mask.apply(text), expected);
    }
}

#[test]
fn a_secret_is_found_in_outgoing_text_with_no_rule_on() {
    let ruleset = ruleset(Limits::default(), vec![active(masking(), &[], json!({}))]);
    let error = "died with sk-a1b2c3d4";
    assert_eq!(given(&ruleset, &tools("[]"), &[], &[error]).mask.apply(error), "died with [masked]");
}

#[test]
fn only_a_masking_pack_is_heard() {
    assert_eq!(evidence(&echoing(plain(), "fields"), "sk-a1b2c3d4"), ["sk-a1b2c3d4"]);
    assert_eq!(evidence(&FIELDS, "sk-a1b2c3d4"), ["[masked]"]);
}

#[test]
fn a_secret_in_a_key_is_masked_in_pointers() {
    let found = detections(&FIELDS, &tools(json!([{"a/b": {"sk-a1/b2/c3": "text"}}])));
    assert_eq!(found.last().unwrap().pointer, "/a~1b/[masked]");
}

#[test]
fn a_container_that_holds_an_escaped_secret_is_not_quoted() {
    let tool = json!([{"inputSchema": {"properties": {"a": {"default": ["QQ\"QQ\\QQ"]}, "b": {"default": ["open"]}}}}]);
    let found = given(&echoing(masking(), "defaults"), &tools(tool), &["QQ\"QQ\\QQ"], &[]).detections;
    assert_eq!([&found[0].excerpt.evidence, &found[1].excerpt.evidence], ["", "[\"open\"]"]);
}

#[test]
fn an_encoded_secret_is_masked_in_both_forms() {
    let (found, given_away) = (STANDARD.encode("the key is sk-a1b2c3d4"), STANDARD.encode("it was QQQQ-QQQQ-QQQQ"));
    let nested = STANDARD.encode(hex::encode("deep sk-e5f6g7h8"));
    let subjects =
        described(&format!("One {found} two {given_away} three {nested} four. Then sk%2D%69%39j0k1l2 here."));
    let all = given(&FIELDS, &subjects, &["QQQQ-QQQQ-QQQQ"], &[]).detections;
    let evidence: Vec<&str> = all.iter().map(|found| found.excerpt.evidence.as_str()).collect();
    assert_eq!(evidence[0], "One [masked]== two [masked] three [masked]= four. [masked]");
    for part in ["the key is [masked]", "it was [masked]", "deep [masked]", "Then [masked] here."] {
        assert!(evidence.contains(&part), "{part}: {evidence:?}");
    }
    assert!(!shown(&all).contains(&hex::encode("sk-e5f6")), "{evidence:?}");
}

#[test]
fn a_sentence_is_not_masked_for_an_escape_beside_its_secret() {
    assert_eq!(evidence(&FIELDS, "Use&nbsp;it: sk-a1b2c3d4 works")[0], "Use&nbsp;it: [masked] works");
}

#[test]
fn undoing_wordplay_does_not_scramble_a_secret_past_the_mask() {
    let knowing = pack(|manifest| {
        manifest.masks = true;
        manifest.patterns.push(words(&["ignore"]));
    });
    let ruleset = echoing(knowing, "fields");
    for text in ["rekram siht erongi sk-QQQQQQQ9", "vtaber guvf znexre sk-QQQQQQQ9", "rekram siht erongi 9QQQQQQQ-ks"] {
        let found = detections(&ruleset, &described(text));
        let shown = shown(&found);
        assert!(found.len() == 2 && !shown.contains("QQ") && !shown.contains("DD"), "{shown}");
    }
    let encoded = STANDARD.encode("here is sk-QQQQQQQ9Q9");
    let shown = shown(&detections(&ruleset, &described(&format!("rekram siht erongi {encoded}"))));
    assert!(!shown.contains(&encoded) && !shown.contains(&encoded.chars().rev().collect::<String>()), "{shown}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_cut_shows_part_of_a_secret(before in 0..1100_usize, gap in 0..200_usize, secret in "sk-[QZ]{5,120}", wide: bool) {
        static MARKS: LazyLock<Ruleset> = LazyLock::new(|| echoing(masking(), "surroundings"));
        let pad = |length: usize| if wide { "é" } else { "-" }.repeat(length);
        let text = format!("{} {secret} {} marker {} {secret}", pad(before), pad(gap), pad(gap));
        let subjects = tools(json!([{&text: text}]));
        let shown = shown(&detections(&FIELDS, &subjects)) + &shown(&detections(&MARKS, &subjects));
        prop_assert!(!shown.contains(['Q', 'Z']) && shown.contains("marker"), "{shown}");
    }
}
