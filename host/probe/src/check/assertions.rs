//! What an answer must and must not hold.

use std::borrow::Cow;
use std::time::Duration;

use assay_model::json::{Type, Value};
use assay_model::{Phrase, say};
use regex::Regex;
use serde::Serialize;
use serde_json::Map;

/// A longer text is not quoted at all, since half a secret would get past masking.
const LONGEST_QUOTE: usize = 500;

/// The first four are about the string values of a result or an error, each taken alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Assertions {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contains: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_contains: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_matches: Vec<String>,
    /// By JSON Pointer.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub equals: Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_seconds: Option<f64>,
}

impl Assertions {
    /// One sentence for each that does not hold. `body` is the result or the error.
    pub(super) fn broken(&self, body: Option<Value<'_>>, elapsed: Duration) -> Vec<String> {
        let mut strings = Vec::new();
        body.into_iter().for_each(|body| gather(body, &mut strings));
        let place = |test: &dyn Fn(&str) -> bool| {
            let (found, _) = strings.iter().find(|(_, text)| test(text))?;
            Some(found.pointer_from(body?.id()))
        };
        let mut broken = Vec::new();
        let mut require = |is_wanted: bool, verb: &str, sought: &str, place: Option<String>| match place {
            None if is_wanted => broken.push(say!("no string {verb} {}", "ninguna cadena {verb} {}", quote(sought))),
            Some(place) if !is_wanted => broken.push(say!(
                "the string at `{place}` {verb} {}",
                "la cadena de `{place}` {verb} {}",
                quote(sought)
            )),
            _ => {}
        };
        for (is_wanted, texts) in [(true, &self.contains), (false, &self.not_contains)] {
            texts.iter().for_each(|it| {
                require(is_wanted, Phrase("contains", "contiene").get(), it, place(&|text| text.contains(it)))
            });
        }
        let mut invalid = Vec::new();
        for (is_wanted, patterns) in [(true, &self.matches), (false, &self.not_matches)] {
            for pattern in patterns {
                match Regex::new(pattern) {
                    Ok(regex) => require(
                        is_wanted,
                        Phrase("matches", "coincide con").get(),
                        pattern,
                        place(&|text| regex.is_match(text)),
                    ),
                    Err(_) => invalid.push(say!(
                        "{} is no regular expression",
                        "{} no es una expresión regular",
                        quote(pattern)
                    )),
                }
            }
        }
        broken.extend(invalid);
        for (pointer, wanted) in &self.equals {
            let found = body.and_then(|body| body.lookup(pointer)).map(Value::to_serde);
            if !found.as_ref().is_some_and(|found| are_equal(found, wanted)) {
                let found = found.as_ref().map_or_else(|| say!("absent", "inexistente"), described);
                broken.push(say!(
                    "`{pointer}` is {found}, where {} was expected",
                    "`{pointer}` es {found}, y se esperaba {}",
                    described(wanted)
                ));
            }
        }
        let seconds = elapsed.as_secs_f64();
        let passed = self.max_seconds.filter(|most| seconds > *most);
        broken.extend(passed.map(|most| {
            say!(
                "the answer took {seconds:.3} s, which is more than {most} s",
                "la respuesta tardó {seconds:.3} s, que es más de {most} s"
            )
        }));
        broken
    }
}

/// The value of each repeated key is among them, whichever one a client would keep.
fn gather<'a>(value: Value<'a>, strings: &mut Vec<(Value<'a>, Cow<'a, str>)>) {
    match value.kind() {
        Type::Array => value.items().for_each(|item| gather(item, strings)),
        Type::Object => value.members().for_each(|(_, member)| gather(member, strings)),
        _ => strings.extend(value.as_str().map(|text| (value, text))),
    }
}

/// As in JSON Schema, 3 equals 3.0.
fn are_equal(one: &serde_json::Value, other: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Number, Object};
    match (one, other) {
        (Number(one), Number(other)) if one.is_f64() || other.is_f64() => one.as_f64() == other.as_f64(),
        (Array(one), Array(other)) => one.len() == other.len() && one.iter().zip(other).all(|(a, b)| are_equal(a, b)),
        (Object(one), Object(other)) => {
            one.len() == other.len() && one.iter().all(|(key, a)| other.get(key).is_some_and(|b| are_equal(a, b)))
        }
        _ => one == other,
    }
}

/// JSON's escapes would hide a secret from masking, so nothing that needs one is written as JSON.
fn described(value: &serde_json::Value) -> String {
    match (value.as_str(), value.to_string()) {
        (Some(text), _) => quote(text),
        (None, json) if json.len() <= LONGEST_QUOTE && !json.contains('\\') => json,
        (None, json) => say!("a value of {} bytes", "un valor de {} bytes", json.len()),
    }
}

pub(super) fn quote(text: &str) -> String {
    if text.len() <= LONGEST_QUOTE {
        format!("\"{text}\"")
    } else {
        say!("a text of {} bytes", "un texto de {} bytes", text.len())
    }
}
