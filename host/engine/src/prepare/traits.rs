//! Summing up what a parameter's schema allows.

use std::cell::RefCell;

use assay_model::json::{NodeId, Type, Value};
use foldhash::HashMap;

use crate::sandbox::wit::Traits;

/// Deep enough for a reference to an optional list of references. It also ends a cycle.
const DEPTH: usize = 6;

/// Reads the parameters of one schema. Each definition is read once for each depth, however often it is referred to.
pub(super) struct Reader<'a> {
    root: Value<'a>,
    read: RefCell<HashMap<(NodeId, usize), Traits>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(root: Value<'a>) -> Self {
        Self { root, read: RefCell::default() }
    }

    pub(super) fn traits(&self, schema: Value<'_>) -> Traits {
        self.collect(schema, DEPTH)
    }

    fn collect(&self, schema: Value<'_>, depth: usize) -> Traits {
        let mut traits = Traits::empty();
        for (key, value) in schema.members().take_while(|_| depth > 0) {
            traits |= match &*key.text() {
                "type" => value.items().chain([value]).fold(Traits::empty(), |all, name| all | of_type(&name.text())),
                "enum" | "const" => Traits::ENUMERATED,
                "pattern" => Traits::HAS_PATTERN,
                "format" => Traits::HAS_FORMAT,
                "maxLength" | "maxItems" | "maximum" | "exclusiveMaximum" => Traits::BOUNDED,
                "default" if value.kind() != Type::Null => Traits::HAS_DEFAULT,
                "properties" if value.members().next().is_some() => Traits::HAS_PROPERTIES,
                "items" => of_items(self.collect(value, depth - 1)),
                "allOf" => value.items().fold(Traits::empty(), |all, part| all | self.collect(part, depth - 1)),
                "anyOf" | "oneOf" => self.either(value, depth - 1),
                "$ref" => self.referred(&value.text(), depth - 1),
                _ => continue,
            };
        }
        traits
    }

    /// A limit holds only when every branch has it. A branch that accepts just null does not count.
    fn either(&self, branches: Value<'_>, depth: usize) -> Traits {
        let limits = Traits::ENUMERATED | Traits::HAS_PATTERN | Traits::HAS_FORMAT | Traits::BOUNDED;
        let is_null = |branch: &Value<'_>| branch.get("type").is_some_and(|name| name.is("null"));
        let branches = branches.items().filter(|branch| !is_null(branch)).map(|branch| self.collect(branch, depth));
        branches.reduce(|a, b| (a & b) | ((a | b) & !limits)).unwrap_or(Traits::empty())
    }

    fn referred(&self, reference: &str, depth: usize) -> Traits {
        let Some(schema) = reference.strip_prefix('#').and_then(|pointer| self.root.lookup(pointer)) else {
            return Traits::empty();
        };
        if let Some(traits) = self.read.borrow().get(&(schema.id(), depth)) {
            return *traits;
        }
        let traits = self.collect(schema, depth);
        self.read.borrow_mut().insert((schema.id(), depth), traits);
        traits
    }
}

fn of_type(name: &str) -> Traits {
    match name {
        "string" => Traits::ACCEPTS_STRING,
        "number" | "integer" => Traits::ACCEPTS_NUMBER,
        "boolean" => Traits::ACCEPTS_BOOLEAN,
        "array" => Traits::ACCEPTS_ARRAY,
        "object" => Traits::ACCEPTS_OBJECT,
        _ => Traits::empty(),
    }
}

fn of_items(items: Traits) -> Traits {
    let shared = items & (Traits::ENUMERATED | Traits::HAS_PATTERN | Traits::HAS_FORMAT);
    if items.contains(Traits::ACCEPTS_STRING) { shared | Traits::STRING_ITEMS } else { shared }
}
