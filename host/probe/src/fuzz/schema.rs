//! Honest arguments for a tool, and the places in them where a payload can go.

use std::borrow::Cow;

use rand::{RngExt, SeedableRng};
use serde_json::{Map, Value, json};

use super::Random;

/// Deeper than this, only a schema that refers to itself goes on.
const DEPTH: usize = 12;
/// Subschemas that are visited for one tool, since a few references can stand for billions.
const VISITS: usize = 20_000;
const FIELDS: usize = 256;
/// The most items or characters that a minimum is met with.
const LONGEST: u64 = 1_024;
const WORD: &str = "assay";

/// One value in a tool's arguments.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub(super) pointer: String,
    pub(super) schema: Value,
    /// Valid arguments in which the field is present.
    pub(super) arguments: Value,
    pub(super) is_required: bool,
    /// Whether `schema` is only one of the forms that the value, or one around it, may take.
    pub(super) has_alternatives: bool,
}

impl Field {
    pub(super) fn honest(&self) -> &Value {
        self.arguments.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    pub(super) fn with(&self, value: Value) -> Value {
        let mut arguments = self.arguments.clone();
        if let Some(slot) = arguments.pointer_mut(&self.pointer) {
            *slot = value;
        }
        arguments
    }

    pub(super) fn without(&self) -> Value {
        let mut arguments = self.arguments.clone();
        if let Some((parent, key)) = self.pointer.rsplit_once('/')
            && let Some(Value::Object(members)) = arguments.pointer_mut(parent)
        {
            members.shift_remove(&key.replace("~1", "/").replace("~0", "~"));
        }
        arguments
    }

    /// Whether any text is likely to get past validation.
    pub(super) fn is_free_text(&self) -> bool {
        self.honest().is_string() && ["enum", "const"].iter().all(|key| self.schema.get(key).is_none())
    }
}

pub(super) struct Sampler<'a> {
    root: &'a Value,
    random: &'a mut Random,
    visits: usize,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(root: &'a Value, random: &'a mut Random) -> Self {
        Self { root, random, visits: 0 }
    }

    /// The arguments as a whole come first. `given` replaces sampled values, member by member.
    pub(super) fn fields(&mut self, given: Option<&Value>) -> Vec<Field> {
        let root = if self.root.is_object() { self.root } else { &Value::Null };
        let mut fields = self.fields_in(root, given, 0);
        fields.retain(|field| field.arguments.is_object());
        if fields.is_empty() {
            let (schema, arguments) = (root.clone(), given.cloned().unwrap_or_else(|| json!({})));
            fields.push(Field {
                pointer: String::new(),
                schema,
                arguments,
                is_required: false,
                has_alternatives: false,
            });
        }
        fields
    }

    fn fields_in(&mut self, schema: &Value, given: Option<&Value>, depth: usize) -> Vec<Field> {
        let forms = self.forms(schema, depth);
        let has_alternatives = forms.len() > 1;
        let mut fields = Vec::new();
        for form in forms.iter().filter(|form| type_of(form) != "null") {
            let arguments = overlaid(self.sample_form(form, depth), given);
            let mut inner = Vec::new();
            for (key, schema) in members(form, &arguments) {
                let given = given.and_then(|given| member(given, &key));
                let is_required = required(form).any(|name| name == key);
                for mut field in self.fields_in(schema, given, depth + 1) {
                    field.is_required |= is_required && field.pointer.is_empty();
                    field.pointer = format!("/{}{}", key.replace('~', "~0").replace('/', "~1"), field.pointer);
                    field.arguments = with_member(&arguments, &key, field.arguments);
                    inner.push(field);
                }
                if inner.len() >= FIELDS {
                    break;
                }
            }
            let schema = without_subschemas(form);
            fields.push(Field { pointer: String::new(), schema, arguments, is_required: false, has_alternatives });
            fields.extend(
                inner.into_iter().map(|it| Field { has_alternatives: it.has_alternatives || has_alternatives, ..it }),
            );
        }
        // A schema that holds itself would otherwise spend the whole allowance on its first branch.
        fields.sort_by_key(|field| field.pointer.matches('/').count());
        fields.truncate(FIELDS);
        fields
    }

    /// The plain schemas that `schema` stands for, with references and combinations worked in.
    fn forms(&mut self, schema: &Value, depth: usize) -> Vec<Value> {
        self.visits += 1;
        if depth > DEPTH || self.visits > VISITS || *schema == false {
            return Vec::new();
        }
        let mut own = schema.as_object().cloned().unwrap_or_default();
        ["$defs", "definitions"].iter().for_each(|key| drop(own.shift_remove(*key)));
        let mut take = |key| own.shift_remove(key).unwrap_or_default();
        let (reference, all, any, one) = (take("$ref"), take("allOf"), take("anyOf"), take("oneOf"));
        let root = self.root;
        let referred = reference.as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
        let conditions = referred.into_iter().chain(all.as_array().into_iter().flatten()).map(std::slice::from_ref);
        let choices = [&any, &one].into_iter().filter_map(Value::as_array).map(Vec::as_slice);

        let mut forms = vec![Value::Object(own)];
        for options in conditions.chain(choices) {
            let options: Vec<_> = options.iter().flat_map(|option| self.forms(option, depth + 1)).collect();
            let combined = forms.iter().flat_map(|form| options.iter().map(move |option| merged(form, option)));
            forms = combined.take(16).collect();
        }
        forms
    }

    fn sample(&mut self, schema: &Value, depth: usize) -> Value {
        let forms = self.forms(schema, depth);
        let form = forms.iter().find(|form| type_of(form) != "null").or(forms.first());
        form.map_or(Value::Null, |form| self.sample_form(form, depth))
    }

    fn sample_form(&mut self, form: &Value, depth: usize) -> Value {
        if let Some(fixed) = form.get("const").or_else(|| form.pointer("/enum/0")) {
            return fixed.clone();
        }
        match type_of(form) {
            "object" => {
                // A default such as a count or a duration makes each call cost more than it must.
                let is_costly = |schema: &Value| schema["default"].as_f64().is_some_and(|default| default > 1.0);
                let declared = form["properties"].as_object().into_iter().flatten();
                let costly = declared.filter(|(_, schema)| is_costly(schema)).map(|(name, _)| name.as_str());
                let names = required(form).chain(costly);
                Value::Object(
                    names.map(|name| (name.to_owned(), self.sample(&form["properties"][name], depth + 1))).collect(),
                )
            }
            "array" => {
                let leading = tuple(form);
                let count = form["minItems"].as_u64().unwrap_or(0).min(LONGEST) as usize;
                let schemas = leading.iter().chain(std::iter::repeat(&form["items"])).take(count.max(leading.len()));
                let items = schemas.enumerate().map(|(index, schema)| match self.sample(schema, depth + 1) {
                    Value::String(text) if text == WORD && index > 0 => format!("{WORD}{index}").into(),
                    item => item,
                });
                items.collect()
            }
            "integer" | "number" => number(form),
            "boolean" => form["default"].as_bool().unwrap_or(false).into(),
            "null" => Value::Null,
            _ => self.string(form).into(),
        }
    }

    fn string(&mut self, form: &Value) -> String {
        let length = |key: &str| form[key].as_u64().map(|length| length.min(LONGEST) as usize);
        let lengths = length("minLength").unwrap_or(0)..=length("maxLength").unwrap_or(usize::MAX);
        let pattern = form["pattern"].as_str();
        let regex = pattern.and_then(|pattern| regex::Regex::new(pattern).ok());
        let fits = |text: &String| {
            lengths.contains(&text.chars().count()) && regex.as_ref().is_none_or(|it| it.is_match(text))
        };

        // An address that the server suggests may be somebody else's.
        let suggested = [&form["default"], &form["examples"][0]].into_iter().filter_map(Value::as_str);
        let suggested = suggested.filter(|text| !text.is_empty() && !text.contains("://")).map(str::to_owned);
        let plain: String = WORD.chars().cycle().take(WORD.len().max(*lengths.start()).min(*lengths.end())).collect();
        let formatted = form["format"].as_str().and_then(in_format).map(str::to_owned);
        let generator = pattern.and_then(generator_for);
        let generated =
            generator.iter().flat_map(|it| std::iter::repeat_n(it, 64)).map(|it| self.random.sample::<String, _>(it));
        suggested.chain(formatted).chain([plain.clone()]).chain(generated).find(fits).unwrap_or(plain)
    }
}

/// The first plain schema, other than `null`, that `schema` stands for. Its references lead into `root`.
pub(crate) fn plain(root: &Value, schema: &Value) -> Value {
    let forms = Sampler::new(root, &mut Random::seed_from_u64(0)).forms(schema, 0);
    forms.into_iter().find(|form| type_of(form) != "null").unwrap_or_default()
}

pub(crate) fn type_of(form: &Value) -> &str {
    let mut listed = form["type"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match form["type"].as_str().or_else(|| listed.find(|name| *name != "null")) {
        Some(name) => name,
        None if form.get("properties").is_some() || form.get("required").is_some() => "object",
        None if form.get("items").is_some() => "array",
        None => "string",
    }
}

pub(crate) fn required(form: &Value) -> impl Iterator<Item = &str> {
    form["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Draft 7 writes a tuple as a list of `items`.
fn tuple(form: &Value) -> &[Value] {
    form["prefixItems"].as_array().or(form["items"].as_array()).map_or(&[], Vec::as_slice)
}

/// The keys or positions at which a value of this form can hold another, with their schemas.
fn members<'a>(form: &'a Value, value: &Value) -> Vec<(Cow<'a, str>, &'a Value)> {
    match value {
        Value::Object(_) => {
            let declared = form["properties"].as_object().into_iter().flatten();
            let open = Some(&form["additionalProperties"]).filter(|schema| schema.is_object());
            declared
                .map(|(name, schema)| (name.into(), schema))
                .chain(open.map(|schema| (WORD.into(), schema)))
                .collect()
        }
        Value::Array(_) if tuple(form).is_empty() && form["maxItems"] != 0 => vec![("0".into(), &form["items"])],
        Value::Array(_) => tuple(form).iter().enumerate().map(|(index, it)| (index.to_string().into(), it)).collect(),
        _ => Vec::new(),
    }
}

fn member<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

fn with_member(value: &Value, key: &str, member: Value) -> Value {
    let mut value = value.clone();
    match (&mut value, key.parse::<usize>()) {
        (Value::Array(items), Ok(index)) if index < items.len() => items[index] = member,
        (Value::Array(items), _) => items.push(member),
        (Value::Object(members), _) => drop(members.insert(key.to_owned(), member)),
        _ => {}
    }
    value
}

fn overlaid(sampled: Value, given: Option<&Value>) -> Value {
    match (sampled, given) {
        (Value::Object(mut members), Some(Value::Object(given))) => {
            members.extend(given.clone());
            Value::Object(members)
        }
        (sampled, given) => given.cloned().unwrap_or(sampled),
    }
}

fn without_subschemas(form: &Value) -> Value {
    let keywords = form.as_object().into_iter().flatten().filter(|(_, value)| !value.is_object());
    Value::Object(keywords.map(|(key, value)| (key.clone(), value.clone())).collect())
}

/// A schema for the values that meet both. Where they set the same limit, the first one's stands.
fn merged(first: &Value, second: &Value) -> Value {
    let mut merged: Map<String, Value> = first.as_object().cloned().unwrap_or_default();
    for (key, more) in second.as_object().into_iter().flatten() {
        match (key.as_str(), merged.get_mut(key), more) {
            (_, None, _) => drop(merged.insert(key.clone(), more.clone())),
            ("required", Some(Value::Array(names)), Value::Array(more)) => names.extend_from_slice(more),
            ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                for (name, schema) in more {
                    let both = known.get(name).map_or_else(|| schema.clone(), |own| json!({"allOf": [own, schema]}));
                    known.insert(name.clone(), both);
                }
            }
            _ => {}
        }
    }
    Value::Object(merged)
}

/// The valid number that is nearest to 1.
fn number(form: &Value) -> Value {
    let bound = |key: &str| form[key].as_f64();
    let step = bound("multipleOf").filter(|step| *step > 0.0).or((type_of(form) == "integer").then_some(1.0));
    let is_valid = |number: &f64| {
        bound("minimum").is_none_or(|it| *number >= it)
            && bound("maximum").is_none_or(|it| *number <= it)
            && bound("exclusiveMinimum").is_none_or(|it| *number > it)
            && bound("exclusiveMaximum").is_none_or(|it| *number < it)
    };
    let (low, high) = (bound("minimum").or(bound("exclusiveMinimum")), bound("maximum").or(bound("exclusiveMaximum")));
    let unit = step.unwrap_or(1.0);
    let near = [
        Some(1.0),
        low,
        low.map(|it| it + unit),
        high,
        high.map(|it| it - unit),
        low.zip(high).map(|(a, b)| a.midpoint(b)),
    ];
    let mut rounded = near.into_iter().flatten().map(|it| step.map_or(it, |step| (it / step).ceil() * step));
    let number = rounded.find(is_valid).unwrap_or(1.0);
    if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
}

fn in_format(format: &str) -> Option<&'static str> {
    Some(match format {
        "date" => "2020-01-02",
        "date-time" => "2020-01-02T03:04:05Z",
        "time" => "03:04:05Z",
        "duration" => "PT1S",
        "email" | "idn-email" => "assay@mail.example",
        "hostname" | "idn-hostname" => "host.example",
        "uri" | "url" | "iri" | "uri-reference" => "https://host.example/assay",
        // The ranges that are kept for documentation.
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uuid" => "7d0f3b52-1c4e-4a86-9b37-5e2a8c6d4f10",
        "json-pointer" => "/assay",
        "base64" | "byte" => "YXNzYXk=",
        _ => return None,
    })
}

fn generator_for(pattern: &str) -> Option<rand_regex::Regex> {
    let body = pattern.trim_start_matches('^').trim_end_matches('$');
    // Classes such as `\w` are ASCII in JSON Schema, but `.` can be read only as Unicode here.
    let parse = |unicode| regex_syntax::ParserBuilder::new().unicode(unicode).build().parse(body).ok();
    let expression = parse(false).or_else(|| parse(true))?;
    let generator = rand_regex::Regex::with_hir(expression, 4).ok()?;
    (generator.is_utf8() && generator.capacity() <= 64 << 10).then_some(generator)
}
