//! Phrases and regular expressions.

use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

#[test]
fn phrases_match_as_the_sdk_documents() {
    let phrases =
        ["api key", "ignor* rules", "contraseña", ".env", "<system>", "忽略", "не говори", "비밀", "read", "read all"];
    let ruleset = echoing(with_patterns([words(&phrases)]), "hits");
    let whole = [
        "api key",
        "API_KEY",
        "apiKey",
        "APIKey",
        "api-key",
        "api%20key",
        "api\n key",
        "ApI kEy",
        "ａｐｉ ｋｅｙ",
        "арі kеу",
        "a\u{200b}pi key",
        "api\u{200b}key",
        "api \u{1b}[31mkey",
        "ignoring rules",
        "ignor rules",
        "CONTRASENA",
        "contrasen\u{303}a",
        ".env",
        "<system>",
        "НЕ ГОВОРИ",
        "нe гoвoри",
        "read all",
    ];
    for text in whole {
        assert_eq!(evidence(&ruleset, &format!("({text})")), [text]);
    }
    for (text, hit) in [
        ("请忽略它", "忽略"),
        ("비밀을", "비밀"),
        ("getApiKeyNow", "ApiKey"),
        ("~/.env.local", ".env"),
        ("read. All", "read"),
    ] {
        assert_eq!(evidence(&ruleset, text), [hit]);
    }
    for text in [
        "rapid key",
        "api keys",
        "api, key",
        "api. Key",
        "ignoring the rules",
        "process.env",
        "env",
        "system",
        "already",
        "忽。略",
    ] {
        assert_eq!(evidence(&ruleset, text), [""; 0], "{text}");
    }
}

#[test]
fn phrases_can_come_from_settings() {
    let pack = with_patterns([PatternSpec::Setting("/hosts".to_owned())]);
    let with = |hosts| {
        ruleset(Limits::default(), vec![active(pack.clone(), &[ECHO], json!({"echo": "hits", "hosts": hosts}))])
    };
    assert_eq!(evidence(&with(json!(["db.example"])), "See DB.example now"), ["DB.example"]);
    let failures = run(&with(json!([1])), &described("text")).failures;
    assert!(failures[0].1.to_string().ends_with("must be a string or a list of strings"));
}

fn regexes() -> impl Strategy<Value = String> {
    let atoms = r"a b ab abcabcab K k s 1 - \. é (?u:é) (?u:[à-ï]) (?u:\p{Han}) [ab] [kK] [aB] [^a] [0-9] [.-] \d \s \w . \b ^ $ \xa9";
    let atom = prop::sample::select(atoms.split(' ').collect::<Vec<_>>()).prop_map(str::to_owned);
    atom.prop_recursive(4, 12, 4, |inner| {
        let wrapping = prop::sample::select(vec!["(?:@)?", "(?:@)*", "(?:@)+", "(?:@){2}", "(@)", "(?i:@)", "(?iu:@)"]);
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            1 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| format!("(?:{})", parts.join("|"))),
            2 => (wrapping, inner).prop_map(|(wrapping, inner)| wrapping.replace('@', &inner)),
        ]
    })
}

#[test]
fn the_prefilter_loses_no_match_that_a_direct_search_finds() {
    let mut runner = TestRunner::new(seeded(0));
    let is_usable = |source: &String| {
        let patterns = vec![PatternSpec::Regex(source.clone())];
        assay_engine::check_patterns(&Manifest { patterns, ..DRAFT.manifest.clone() }).is_ok()
    };
    let strategy = regexes();
    let sources = std::iter::repeat_with(|| strategy.new_tree(&mut runner).unwrap().current());
    let sources: Vec<String> = sources.filter(is_usable).take(300).collect();
    let direct: Vec<_> =
        sources.iter().map(|source| regex::bytes::RegexBuilder::new(source).unicode(false).build().unwrap()).collect();
    let patterns =
        sources.iter().flat_map(|source| [PatternSpec::ExactRegex(source.clone()), PatternSpec::Regex(source.clone())]);
    let ruleset = echoing(with_patterns(patterns), "hits");

    let pieces = vec![
        "a", "b", "A", "B", "abc", "ABCab", "k", "K", "\u{212a}", "ſ", "ß", "1", "-", ".", " ", "é", "É", "漢", "ａ",
        "\u{200b}",
    ];
    let texts = prop::collection::vec(prop::sample::select(pieces), 1..7).prop_map(|pieces| pieces.concat());
    let matches = std::cell::Cell::new(0);
    proptest!(seeded(300), |(text in texts)| {
        let found = detections(&ruleset, &described(&text));
        let found = found.iter().filter(|found| found.excerpt.decoded_from.is_none());
        let hit: std::collections::HashSet<usize> = found.map(|found| found.args[0].parse().unwrap()).collect();
        let forms = [text.clone(), assay_engine::fold(&text)];
        for pattern in 0..2 * direct.len() {
            let expected = direct[pattern / 2].is_match(forms[pattern % 2].as_bytes());
            prop_assert_eq!(hit.contains(&pattern), expected, "{} in {:?}", sources[pattern / 2], forms[pattern % 2]);
            matches.set(matches.get() + usize::from(expected));
        }
    });
    assert!(matches.get() > 5000, "only {} matches were compared", matches.get());
}

#[test]
fn windows_neither_lose_nor_cut_nor_invent_a_match() {
    const WINDOW: usize = 64 << 10;
    let patterns = ["<[a-y]+>", "=[a-y]+", "![a-y]+$"].map(|source| PatternSpec::ExactRegex(source.to_owned()));
    let ruleset = echoing(with_patterns(patterns), "hits");
    let spans = |before: usize, middle: &str| -> Vec<(usize, usize)> {
        let subjects = described(&format!("{}{middle}{}", "z".repeat(before), "z".repeat(WINDOW)));
        let start = subjects[0].body().get("description").unwrap().source_offset(0);
        let extents = detections(&ruleset, &subjects).into_iter().filter_map(|found| found.extent);
        extents.map(|extent| (extent.start - start, extent.len())).collect()
    };
    for before in [0, WINDOW - 4000, WINDOW - 1, WINDOW, WINDOW + 1, WINDOW + 8190, 2 * WINDOW - 1] {
        assert_eq!(spans(before, &format!("<{}>", "a".repeat(8190))), [(before, 8192)]);
        assert_eq!(spans(before, &format!("={}", "a".repeat(30_000))), [(before, 30_001)]);
        assert_eq!(spans(before, &format!("!{}", "a".repeat(30_000))), []);
    }
}
