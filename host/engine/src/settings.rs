//! A pack's settings, held to the schema that it declares.

use assay_model::{Manifest, Phrase, say};
use jsonschema::error::ValidationErrorKind;
use serde_json::{Map, Value};

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{}", say!("takes no settings", "no admite ajustes"))]
    TakesNone,
    #[error("{}", say!(
        "declares a settings schema that cannot be used: {0}",
        "declara un esquema de ajustes que no se puede usar: {0}",
        .0
    ))]
    Schema(String),
    /// `key` is a member of the object at `pointer`.
    #[error("{}", say!("has no setting `{}`", "no tiene el ajuste `{}`", dotted(&format!("{pointer}/{key}"))))]
    Unknown { pointer: String, key: String },
    #[error("{}", say!("refuses {}: {cause}", "rechaza {}: {cause}", named(pointer)))]
    Refused { pointer: String, cause: String },
}

fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}

fn named(pointer: &str) -> String {
    if pointer.is_empty() {
        say!("its settings", "sus ajustes")
    } else {
        say!("the setting `{}`", "el ajuste `{}`", dotted(pointer))
    }
}

/// `given`, and for each key that it lacks, the `default` of the schema's property of that name.
pub fn with_defaults(manifest: &Manifest, mut given: Map<String, Value>) -> Value {
    let properties = manifest.settings.as_ref().and_then(|schema| schema.get("properties")?.as_object());
    for (key, default) in properties.into_iter().flatten().filter_map(|(key, it)| Some((key, it.get("default")?))) {
        given.entry(key).or_insert_with(|| default.clone());
    }
    given.into()
}

/// [`with_defaults`], checked. This builds a validator, which takes longer than a small scan. Nothing is fetched.
pub fn checked_settings(manifest: &Manifest, given: Map<String, Value>) -> Result<Value, SettingsError> {
    let Some(schema) = &manifest.settings else {
        return if given.is_empty() { Ok(given.into()) } else { Err(SettingsError::TakesNone) };
    };
    let settings = with_defaults(manifest, given);
    let validator = jsonschema::validator_for(schema).map_err(|error| SettingsError::Schema(error.to_string()))?;
    let problems = validator.iter_errors(&settings).map(|error| {
        let pointer = error.instance_path().to_string();
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } if !unexpected.is_empty() => {
                SettingsError::Unknown { pointer, key: unexpected[0].clone() }
            }
            // A setting may be a secret, so it is not quoted.
            _ => SettingsError::Refused {
                pointer,
                cause: error.masked_with(Phrase("the value", "el valor").get()).to_string(),
            },
        }
    });
    // A misspelt key explains a missing one.
    let first = problems.min_by_key(|problem| !matches!(problem, SettingsError::Unknown { .. }));
    first.map_or(Ok(settings), Err)
}
