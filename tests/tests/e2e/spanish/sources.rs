//! Reads the host's source for its messages, and for English that is in none.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::repository;

/// The code whose words can reach a report.
const WORDED: &[&str] = &[
    "host/client/src",
    "host/collect/src",
    "host/engine/src",
    "host/model/src",
    "host/probe/src",
    "host/report/src",
    "host/scan/src",
    "registry/src/files.rs",
    "registry/src/transport/download.rs",
    "registry/src/transport/http.rs",
    "registry/src/transport/mod.rs",
    "host/cli/src/commands/check.rs",
    "host/cli/src/commands/doctor.rs",
    "host/cli/src/commands/fingerprint.rs",
    "host/cli/src/commands/fuzz.rs",
    "host/cli/src/commands/scan/history.rs",
    "host/cli/src/commands/scan/mod.rs",
    "host/cli/src/commands/stress/display.rs",
    "host/cli/src/commands/stress/mod.rs",
    "host/cli/src/commands/validate.rs",
    "host/cli/src/consent.rs",
    "host/cli/src/console.rs",
    "host/cli/src/progress.rs",
    "host/cli/src/report_file.rs",
];

/// Each line is a path, and the start of a string there that stays English. With no string, all of them do.
const ENGLISH: &str = include_str!("english.txt");

pub(super) struct Message {
    pub(super) file: String,
    pub(super) english: String,
    /// None for a string that is no part of a `say!` or a `Phrase`.
    pub(super) spanish: Option<String>,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| regex(r##"(?s)//[^\n]*|\br#".*?"#|\br"[^"]*"|'(?:\\.[^']*|[^'\\])'|"(?:\\.|[^"\\])*""##));
static LINE_BREAK: LazyLock<Regex> = LazyLock::new(|| regex(r"\\\n\s*"));
pub(super) static SLOT: LazyLock<Regex> = LazyLock::new(|| regex(r"\{[\w:.?$<]*\}"));

pub(super) static MESSAGES: LazyLock<Vec<Message>> = LazyLock::new(|| {
    let mut messages = Vec::new();
    WORDED.iter().for_each(|path| read(path, &mut messages));
    messages
});

fn read(file: &str, messages: &mut Vec<Message>) {
    let path = repository().join(file);
    if matches!(Path::new(file).file_stem().and_then(|stem| stem.to_str()), Some("tests")) {
        return;
    }
    if let Ok(entries) = path.read_dir() {
        return entries.flatten().for_each(|it| read(&format!("{file}/{}", it.file_name().display()), messages));
    }
    if file.ends_with(".rs") {
        let source = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{file}: {error}"));
        let source = source.replace("\r\n", "\n");
        messages.extend(messages_of(file, source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default()));
    }
}

fn messages_of(file: &str, source: &str) -> Vec<Message> {
    let mut strings = TOKEN.find_iter(source).filter(|token| token.as_str().starts_with('"'));
    let text = |token: regex::Match| {
        LINE_BREAK.replace_all(&token.as_str()[1..token.len() - 1], "").replace("\\n", "\n").replace("\\\"", "\"")
    };
    let mut messages = Vec::new();
    while let Some(token) = strings.next() {
        let follows = |openings: &[&str]| openings.iter().any(|it| source[..token.start()].trim_end().ends_with(it));
        // Panics and lints speak to programmers.
        if !follows(&[".expect(", "reason ="]) || follows(&["let reason ="]) {
            let spanish = follows(&["say!(", "Phrase("]).then(|| strings.next().map(text)).flatten();
            messages.push(Message { file: file.to_owned(), english: text(token), spanish });
        }
    }
    messages
}

fn is_prose(text: &str) -> bool {
    static WORDS: LazyLock<Regex> =
        LazyLock::new(|| regex(r"[A-Za-z]{2}[,:;]? [a-z]{2}|\{\} [a-z]{3,}(?: |$)|(?:^| )[a-z]{3,} \{\}"));
    WORDS.is_match(&SLOT.replace_all(text, "{}"))
}

pub(super) fn slots(template: &str) -> Vec<&str> {
    let mut slots: Vec<&str> = SLOT.find_iter(template).map(|slot| slot.as_str()).collect();
    slots.sort_unstable();
    slots
}

#[test]
fn no_message_of_a_report_lacks_its_spanish() {
    let exempt: Vec<(&str, &str)> = ENGLISH
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split_once(' ').unwrap_or((line, "")))
        .collect();
    let alone: Vec<&Message> = MESSAGES.iter().filter(|it| it.spanish.is_none() && is_prose(&it.english)).collect();
    let covers = |(path, start): &(&str, &str), it: &Message| {
        it.file.starts_with(path) && it.english.trim_start().starts_with(start)
    };
    let missing = alone.iter().filter(|it| !exempt.iter().any(|line| covers(line, it)));
    let missing: Vec<String> = missing.map(|it| format!("{} {}", it.file, it.english)).collect();
    assert!(missing.is_empty(), "use `say!` or `Phrase`, or add these to english.txt:\n{}", missing.join("\n"));
    let stale: Vec<_> = exempt.iter().filter(|line| !alone.iter().any(|it| covers(line, it))).collect();
    assert!(stale.is_empty(), "take these out of english.txt: {stale:?}");
}

#[test]
fn both_languages_of_a_message_have_the_same_values() {
    let pairs: Vec<_> = MESSAGES.iter().filter_map(|it| Some((&it.english, it.spanish.as_ref()?))).collect();
    assert!(pairs.len() > 500, "only {} messages were found", pairs.len());
    for (english, spanish) in pairs {
        assert_eq!(slots(english), slots(spanish), "{english}");
        assert!(english != spanish || !is_prose(english), "`{english}` is not translated");
    }
}

#[test]
fn english_on_its_own_is_noticed() {
    let source = r#"// "a comment"
        fail(say!("no {tool}", "sin {tool}"), '"', format!("the {tool} is \
            gone"), it.expect("it is there"), "{a}: {b}");"#;
    let alone = messages_of("", source).into_iter().filter(|it| it.spanish.is_none() && is_prose(&it.english));
    assert_eq!(alone.map(|it| it.english).collect::<Vec<_>>(), ["the {tool} is gone"]);
}
