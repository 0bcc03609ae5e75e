//! One of several scans that share the same targets between them.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::say;

/// Written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// Whether the place at this position is dealt to it.
    pub fn holds(self, position: usize) -> bool {
        position % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = |(index, count): (&str, &str)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(read).filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or_else(|| say!("write I/N, with I from 1 to N", "escribe I/N, con I de 1 a N"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// What `merge` needs to give the report of the whole scan. Only the same release can read it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShardRecord {
    #[serde(flatten)]
    pub shard: Shard,
    /// A hash of all the places that were dealt out.
    pub places: String,
    pub language: String,
    /// Whether a failed gate blocks.
    pub blocks: bool,
    pub lists_low_confidence: bool,
    /// The error that the scan has if every shard has it: nothing was found in the pins that were named.
    pub unpinned: Option<String>,
    /// One for each target.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Slot {
    /// The position of its place in the whole scan.
    pub place: usize,
    /// Whether the whole scan lists it only if a baseline has findings on it.
    pub is_spare: bool,
    /// For each finding, the text before and after its evidence.
    pub surroundings: Vec<(String, String)>,
}
