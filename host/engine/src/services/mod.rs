//! The host functions that every pack may call. They are neutral: none knows what a rule is looking for.

mod regex_tree;
mod schema;

use assay_model::json::{Type, Value};
use assay_model::say;
use unicode_script::{Script, UnicodeScript};
use wasmtime::Result;

use crate::PackFailure;
use crate::matcher::Scratch;
use crate::run::Scene;
use crate::sandbox::{Guest, host, wit};

impl Guest {
    fn scene(&self) -> Result<(&Scene, usize), PackFailure> {
        let scene = self.scene.as_ref().map(|(scene, pack)| (&**scene, *pack));
        scene.ok_or_else(|| {
            PackFailure::Invalid(say!(
                "it asked about a target while describing itself",
                "preguntó por un objetivo mientras se describía"
            ))
        })
    }

    fn lookup(&self, source: wit::Source, pointer: &str) -> Result<Option<Value<'_>>, PackFailure> {
        let (scene, pack) = self.scene()?;
        let root = match source {
            wit::Source::Body(id) => Some(scene.seen(pack, id)?.subject.body()),
            wit::Source::Facts(id) => scene.seen(pack, id)?.subject.facts.as_ref().map(|facts| facts.root()),
            wit::Source::Param(id) => Some(scene.seen(pack, id.subject)?.param_schema(id.param)?),
            wit::Source::Settings => scene.rules.settings[pack].as_ref().ok().map(|settings| settings.root()),
        };
        Ok(root.and_then(|root| root.lookup(pointer)))
    }
}

fn described(key: String, value: Value<'_>) -> wit::Value {
    let (type_, has_text) = match value.kind() {
        Type::Null => (wit::JsonType::Null, false),
        Type::Boolean => (wit::JsonType::Boolean, true),
        Type::Number => (wit::JsonType::Number, true),
        Type::String => (wit::JsonType::String, true),
        Type::Array => (wit::JsonType::Array, false),
        Type::Object => (wit::JsonType::Object, false),
    };
    wit::Value { key, type_, text: if has_text { value.text().into_owned() } else { String::new() } }
}

impl wit::Host for Guest {}

impl host::Host for Guest {
    fn get(&mut self, source: wit::Source, pointer: String) -> Result<Option<wit::Value>> {
        Ok(self.lookup(source, &pointer)?.map(|value| described(String::new(), value)))
    }

    fn children(&mut self, source: wit::Source, pointer: String) -> Result<Vec<wit::Value>> {
        let Some(parent) = self.lookup(source, &pointer)? else { return Ok(Vec::new()) };
        let items = parent.items().enumerate().map(|(index, item)| described(index.to_string(), item));
        Ok(items.chain(parent.members().map(|(key, member)| described(key.text().into_owned(), member))).collect())
    }

    fn json(&mut self, source: wit::Source, pointer: String) -> Result<Option<String>> {
        Ok(self.lookup(source, &pointer)?.map(Value::canonical))
    }

    fn pointer(&mut self, subject: u32, field: u32) -> Result<String> {
        let (scene, pack) = self.scene()?;
        let seen = scene.seen(pack, subject)?;
        Ok(seen.subject.document.value(seen.field(field)?.origin.node).pointer_from(seen.subject.node))
    }

    fn search(&mut self, text: String) -> Result<Vec<wit::Hit>> {
        let (scene, pack) = self.scene()?;
        let matcher = scene.matcher_of(pack);
        // The other packs' expressions are not run on this pack's time.
        let mut budget = matcher.budget(scene.rules.engine.limits(), text.len(), |served| served == pack);
        let mut found = Vec::new();
        matcher.find(&text, 0, &mut Scratch::default(), &mut budget, &mut found);
        if let Some((_, failure)) = budget.into_failures().pop() {
            return Err(failure.into());
        }
        Ok(found.iter().filter_map(|hit| hit.for_pack(matcher.numbers(pack))).collect())
    }

    fn fold(&mut self, text: String) -> Result<String> {
        Ok(crate::fold(&text))
    }

    fn skeleton(&mut self, text: String) -> Result<String> {
        Ok(unicode_security::skeleton(&text).collect())
    }

    fn scripts(&mut self, text: String) -> Result<Vec<String>> {
        let mut scripts = Vec::new();
        for script in text.chars().filter(|character| character.is_alphabetic()).map(|letter| letter.script()) {
            if !matches!(script, Script::Common | Script::Inherited | Script::Unknown) && !scripts.contains(&script) {
                scripts.push(script);
            }
        }
        Ok(scripts.into_iter().map(|script| script.full_name().to_owned()).collect())
    }

    fn check_schema(&mut self, subject: u32, pointer: String) -> Result<Vec<wit::SchemaProblem>> {
        let schema = self.lookup(wit::Source::Body(subject), &pointer)?;
        Ok(schema.map(|schema| schema::problems(schema, &pointer)).unwrap_or_default())
    }

    fn parse_regex(&mut self, pattern: String) -> Result<Option<Vec<wit::RegexNode>>> {
        Ok(regex_tree::parse(&pattern))
    }

    fn log(&mut self, message: String) -> Result<()> {
        self.append_log(message.as_bytes());
        self.append_log(b"\n");
        Ok(())
    }
}
