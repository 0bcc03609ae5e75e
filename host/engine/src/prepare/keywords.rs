//! The fixed words of MCP and JSON Schema. They say nothing that a server chose, so they are not made fields.

pub(super) fn is_fixed_key(key: &str) -> bool {
    matches!(
        key,
        "name"
            | "title"
            | "description"
            | "instructions"
            | "uri"
            | "uriTemplate"
            | "mimeType"
            | "arguments"
            | "annotations"
            | "readOnlyHint"
            | "destructiveHint"
            | "idempotentHint"
            | "openWorldHint"
            | "_meta"
            | "inputSchema"
            | "outputSchema"
            | "serverInfo"
            | "capabilities"
            | "protocolVersion"
            | "version"
            | "type"
            | "properties"
            | "required"
            | "items"
            | "default"
            | "enum"
            | "const"
            | "examples"
            | "format"
            | "pattern"
            | "additionalProperties"
            | "anyOf"
            | "oneOf"
            | "allOf"
            | "minimum"
            | "maximum"
            | "exclusiveMinimum"
            | "exclusiveMaximum"
            | "minLength"
            | "maxLength"
            | "minItems"
            | "maxItems"
            | "$schema"
            | "$ref"
            | "$defs"
            | "definitions"
            | "nullable"
    )
}

pub(crate) fn is_type_name(text: &str) -> bool {
    matches!(text, "string" | "object" | "array" | "number" | "integer" | "boolean" | "null")
}

pub(crate) fn is_usual_dialect(uri: &str) -> bool {
    matches!(uri, "http://json-schema.org/draft-07/schema#" | "https://json-schema.org/draft/2020-12/schema")
}
