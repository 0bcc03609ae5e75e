//! Writing values out again.

use super::{Type, Value};

impl Value<'_> {
    /// Strict JSON with sorted keys, one spelling for each string and no white space. Duplicate keys stay, in
    /// their order. Two values say the same thing when their canonical forms are equal.
    pub fn canonical(self) -> String {
        let mut out = String::with_capacity(self.range().len());
        self.write_canonical(&mut out);
        out
    }

    fn write_canonical(self, out: &mut String) {
        match self.kind() {
            Type::Array => {
                out.push('[');
                for (index, item) in self.items().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    item.write_canonical(out);
                }
                out.push(']');
            }
            Type::Object => {
                let mut members: Vec<_> = self.members().collect();
                members.sort_by_cached_key(|(key, _)| key.text());
                out.push('{');
                for (index, (key, value)) in members.into_iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    key.write_canonical(out);
                    out.push(':');
                    value.write_canonical(out);
                }
                out.push('}');
            }
            Type::String if self.source().contains('\\') => {
                out.push_str(&serde_json::Value::from(self.text()).to_string());
            }
            _ => out.push_str(self.source()),
        }
    }

    /// For libraries that need a `serde_json` tree. The last of two duplicate keys wins, and a number too large
    /// to hold becomes null.
    pub fn to_serde(self) -> serde_json::Value {
        match self.kind() {
            Type::Array => self.items().map(Self::to_serde).collect(),
            Type::Object => self.members().map(|(key, value)| (key.text(), value.to_serde())).collect(),
            Type::String => self.text().into(),
            _ => self.source().parse().unwrap_or_default(),
        }
    }
}
