//! JSON Pointers (RFC 6901), from text to a value and back.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::{NodeId, Type, Value};

/// Walking past this many children costs less than a table of them.
const FEW_CHILDREN: usize = 64;

/// For each key of a wide object: its last value, and whether it has others.
pub(super) type Members = HashMap<Box<str>, (u32, bool)>;

impl Value<'_> {
    /// Follows a JSON Pointer. Of duplicate keys, the last counts.
    pub fn lookup(self, pointer: &str) -> Option<Self> {
        steps(pointer)?.try_fold(self, |value, step| Some(value.child(step)?.0))
    }

    /// Like [`Self::lookup`], for a pointer that may have been made under an earlier duplicate of one of its keys.
    /// When it leads nowhere under the last duplicate, the result is that duplicate.
    pub fn lookup_nearest(self, pointer: &str) -> Option<Self> {
        let (mut value, mut duplicate) = (self, None);
        for step in steps(pointer)? {
            let Some((child, is_repeated)) = value.child(step) else { return duplicate };
            duplicate = is_repeated.then_some(child).or(duplicate);
            value = child;
        }
        Some(value)
    }

    /// The child that `step` names, and whether its key is repeated.
    fn child(self, step: &str) -> Option<(Self, bool)> {
        if self.kind() == Type::Array {
            let is_index = step == "0" || step.starts_with(|first| matches!(first, '1'..='9'));
            let position = step.parse().ok().filter(|_| is_index)?;
            let item = match position {
                ..FEW_CHILDREN => self.items().nth(position)?,
                _ => self.at(*self.item_table().get(position)?),
            };
            return Some((item, false));
        }
        let key = if step.contains('~') { step.replace("~1", "/").replace("~0", "~").into() } else { Cow::from(step) };
        if self.members().nth(FEW_CHILDREN).is_none() {
            return self.get_all(&key).fold(None, |earlier, value| Some((value, earlier.is_some())));
        }
        let members = self.document.members.of(self.index, || {
            let mut members = Members::new();
            for (key, Self { index, .. }) in self.members() {
                members.entry(key.text().into()).and_modify(|last| *last = (index, true)).or_insert((index, false));
            }
            members
        });
        members.get(&*key).map(|(index, is_repeated)| (self.at(*index), *is_repeated))
    }

    fn item_table(self) -> Arc<Vec<u32>> {
        self.document.items.of(self.index, || self.items().map(|item| item.index).collect())
    }

    /// The JSON Pointer from `ancestor` to this value. A key has the pointer of its value.
    pub fn pointer_from(self, ancestor: NodeId) -> String {
        self.pointer_head(ancestor, usize::MAX)
    }

    /// At least the first `bytes` of [`Self::pointer_from`], at a cost that does not grow with the keys' length.
    pub fn pointer_head(self, ancestor: NodeId, bytes: usize) -> String {
        let mut pointer = String::new();
        self.at(self.index + u32::from(self.node().is_key)).write_pointer(ancestor, bytes, &mut pointer);
        pointer
    }

    fn write_pointer(self, ancestor: NodeId, bytes: usize, pointer: &mut String) {
        if self.id() <= ancestor {
            return;
        }
        let parent = self.at(self.node().parent);
        parent.write_pointer(ancestor, bytes, pointer);
        if pointer.len() >= bytes {
            return;
        }
        pointer.push('/');
        if parent.kind() == Type::Array {
            let near = parent.items().take(FEW_CHILDREN).position(|item| item.index == self.index);
            let position = near.unwrap_or_else(|| parent.item_table().partition_point(|item| *item < self.index));
            pointer.push_str(&position.to_string());
            return;
        }
        for character in self.at(self.index - 1).text_head(bytes - pointer.len()).chars() {
            match character {
                '~' => pointer.push_str("~0"),
                '/' => pointer.push_str("~1"),
                _ => pointer.push(character),
            }
        }
    }
}

fn steps(pointer: &str) -> Option<impl Iterator<Item = &str>> {
    let mut steps = pointer.split('/');
    (steps.next() == Some("")).then_some(steps)
}
