//! A tool's input schema as questions for a person, and their answers as arguments.

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::fuzz::schema::{plain, required, type_of};

/// Objects below this depth are typed as JSON, which also ends a schema that holds itself.
const DEPTH: usize = 3;
/// Objects are no longer opened once there are this many questions.
const QUESTIONS: usize = 64;

pub struct Form {
    pub questions: Vec<Question>,
    /// The arguments before any answer: only the required objects, empty.
    pub blank: Value,
    /// None when the schema is not valid, and so cannot judge an answer.
    validator: Option<Validator>,
}

/// Its text is the server's: hostile, and not masked.
pub struct Question {
    /// The keys that lead to the value.
    pub path: Vec<String>,
    pub is_required: bool,
    /// With its references and combinations worked in.
    pub schema: Value,
    item_schema: Value,
}

impl Form {
    pub fn of(root: &Value) -> Self {
        let mut questions = Vec::new();
        let blank = ask(root, &plain(root, root), &[], &mut questions);
        Self { questions, blank, validator: jsonschema::validator_for(root).ok() }
    }

    /// How `arguments` break the schema. With a question, only how its answer does.
    pub fn objections(&self, arguments: &Value, question: Option<&Question>) -> Vec<String> {
        let keys = question.into_iter().flat_map(|question| &question.path);
        let pointer: String = keys.map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect();
        let errors = self.validator.iter().flat_map(|validator| validator.iter_errors(arguments));
        let is_within =
            |place: &str| place.strip_prefix(&pointer).is_some_and(|it| it.is_empty() || it.starts_with('/'));
        // Masked, since the value may be a password.
        errors.filter(|error| is_within(error.instance_path().as_str())).map(|it| it.masked().to_string()).collect()
    }
}

fn ask(root: &Value, object: &Value, path: &[String], questions: &mut Vec<Question>) -> Value {
    let mut blank = json!({});
    let is_required = |name: &str| required(object).any(|it| it == name);
    let mut names: Vec<&str> = object["properties"].as_object().into_iter().flatten().map(|it| &**it.0).collect();
    names.extend(required(object).filter(|name| object["properties"].get(name).is_none()));
    names.sort_by_key(|name| !is_required(name));
    for name in names {
        let (schema, path) = (plain(root, &object["properties"][name]), [path, &[name.to_owned()]].concat());
        if is_required(name) && schema["properties"].is_object() && path.len() < DEPTH && questions.len() < QUESTIONS {
            blank[name] = ask(root, &schema, &path, questions);
        } else {
            let item_schema = plain(root, &schema["items"]);
            questions.push(Question { path, is_required: is_required(name), schema, item_schema });
        }
    }
    blank
}

impl Question {
    /// A type of JSON Schema.
    pub fn kind(&self) -> &str {
        type_of(&self.schema)
    }

    /// The answers to choose from, as they are typed. Empty when the answer is free.
    pub fn choices(&self) -> Vec<String> {
        let listed = self.schema["enum"].as_array().into_iter().flatten().chain(self.schema.get("const"));
        match listed.map(typed).collect::<Vec<_>>() {
            none if none.is_empty() && self.kind() == "boolean" => vec!["true".to_owned(), "false".to_owned()],
            listed => listed,
        }
    }

    pub fn default(&self) -> Option<&Value> {
        self.schema.get("default").filter(|default| !default.is_null())
    }

    /// What was typed, as the type that the schema asks for. Text that is no such value stays text.
    pub fn read(&self, answer: &str) -> Value {
        match read_as(&self.schema, answer) {
            Value::Array(items) => items.into(),
            _ if self.kind() == "array" && !answer.trim_start().starts_with('[') => {
                answer.split(',').map(|item| read_as(&self.item_schema, item.trim())).collect()
            }
            value => value,
        }
    }

    /// `arguments` must have come from [`Form::blank`].
    pub fn put(&self, value: Value, arguments: &mut Value) {
        *self.path.iter().fold(arguments, |object, key| &mut object[key]) = value;
    }
}

fn typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn read_as(schema: &Value, answer: &str) -> Value {
    let mut listed = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    if let Some(choice) = listed.find(|choice| typed(choice) == answer) {
        return choice.clone();
    }
    match (type_of(schema), serde_json::from_str(answer), answer.trim().to_lowercase().as_str()) {
        // Quotes give an empty text, or one with line breaks.
        ("string", Ok(Value::String(text)), _) => text.into(),
        ("string", ..) if schema.get("type").is_some() => answer.into(),
        ("boolean", _, "true" | "y" | "yes" | "s" | "si" | "sí") => true.into(),
        ("boolean", _, "false" | "n" | "no") => false.into(),
        (_, parsed, _) => parsed.unwrap_or_else(|_| answer.into()),
    }
}
