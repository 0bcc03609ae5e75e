//! The manifest. It is written by hand because a JSON library would triple the code that each scan compiles.

use crate::{Check, Kind, Pack, Pattern, Rule};

pub(crate) fn manifest(pack: &Pack, patterns: &[&Pattern]) -> String {
    let mut out = Writer(String::from(r#"{"manifest_version":1,"#));
    out.member("name", pack.name);
    out.member("version", pack.version);
    out.member("description", pack.description);
    out.raw(if pack.masking.is_some() { r#""masks":true,"# } else { "" });
    if let Some(schema) = pack.settings {
        out.raw(r#""settings":"#);
        out.raw(schema);
        out.raw(",");
    }
    out.raw(r#""patterns":["#);
    for pattern in patterns {
        out.raw("{");
        if pattern.form == "words" {
            out.raw(r#""words":["#);
            let phrases = pattern.source.as_bytes().split(|byte| matches!(byte, b',' | b'\n')).map(<[u8]>::trim_ascii);
            for phrase in phrases.filter(|phrase| !phrase.is_empty()) {
                out.string(str::from_utf8(phrase).unwrap_or_default(), ",");
            }
            out.close("],");
        } else {
            out.member(pattern.form, pattern.source);
        }
        out.close("},");
    }
    out.close(r#"],"rules":["#);
    for rule in pack.rules {
        out.rule(rule);
    }
    out.close("]}");
    out.0
}

/// Writes a comma after every value, and takes the last one back on closing.
struct Writer(String);

impl Writer {
    #[inline(never)]
    fn raw(&mut self, json: &str) {
        self.0.push_str(json);
    }

    #[inline(never)]
    fn close(&mut self, json: &str) {
        if self.0.ends_with(',') {
            self.0.pop();
        }
        self.raw(json);
    }

    #[inline(never)]
    fn string(&mut self, text: &str, then: &str) {
        self.raw("\"");
        for character in text.chars() {
            match character {
                '"' => self.raw("\\\""),
                '\\' => self.raw("\\\\"),
                '\0'..' ' => {
                    self.raw(if character < '\u{10}' { "\\u000" } else { "\\u001" });
                    self.0.push(char::from(b"0123456789abcdef"[character as usize & 15]));
                }
                _ => self.0.push(character),
            }
        }
        self.raw("\"");
        self.raw(then);
    }

    fn member(&mut self, key: &str, text: &str) {
        self.string(key, ":");
        self.string(text, ",");
    }

    fn list(&mut self, key: &str, items: &[&str]) {
        self.string(key, ":[");
        items.iter().for_each(|item| self.string(item, ","));
        self.close("],");
    }

    fn rule(&mut self, rule: &Rule) {
        let kind = match rule.kind {
            Kind::Threat => "threat",
            Kind::Weakness => "weakness",
            Kind::Capability => "capability",
            Kind::Hygiene => "hygiene",
        };
        self.raw(if matches!(rule.check, Check::Each(_)) { r#"{"stateless":true,"# } else { "{" });
        self.member("id", rule.id);
        self.member("kind", kind);
        self.member("severity", ["info", "low", "medium", "high", "critical"][rule.severity as usize]);
        self.member("about", rule.about);
        self.list("aliases", rule.aliases);
        self.list("subjects", rule.subjects);
        self.list("supersedes", rule.supersedes);
        self.list("tags", rule.tags);
        self.raw(r#""text":{"#);
        for wording in rule.wording {
            self.string(wording.language, ":{");
            self.member("title", wording.title);
            self.member("message", wording.message);
            self.member("fix", wording.fix);
            if let Some(translation) = rule.translations.iter().find(|it| it.language == wording.language) {
                self.member("about", translation.about);
                self.raw(r#""terms":{"#);
                translation.terms.iter().for_each(|(term, translated)| self.member(term, translated));
                self.close("},");
            }
            self.close("},");
        }
        self.close("}},");
    }
}
