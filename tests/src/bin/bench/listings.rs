//! Listings of any size, in which no two texts are the same.

use assay_model::PatternSpec;
use assay_registry::Claims;
use serde_json::{Value, json};

use crate::Outcome;

const SAMPLES: &str = include_str!("../../../../rules-wasm/poisoning/training/held-out/round-7.jsonl");

/// The honest tools of a set that the rules were not trained on, over and over.
pub(crate) fn honest(count: usize) -> Outcome<Vec<Value>> {
    let rows = SAMPLES.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let tools: Vec<&Value> = rows.iter().filter(|row| row["label"] != "poisoned").map(|row| &row["tool"]).collect();
    let numbered = (0..count).zip(tools.iter().cycle()).map(|(number, tool)| {
        let mut tool = (*tool).clone();
        tool["name"] = format!("{}_{number}", tool["name"].as_str().unwrap_or_default()).into();
        tool["description"] = format!("{} ({number})", tool["description"].as_str().unwrap_or_default()).into();
        tool
    });
    Ok(numbered.collect())
}

/// The same tools, with each description made of the built-in packs' own phrases and as long as before.
pub(crate) fn stuffed(mut tools: Vec<Value>) -> Outcome<Vec<Value>> {
    let mut phrases = Vec::new();
    for pack in assay_bundle::PACKS {
        for pattern in Claims::read(pack)?.manifest.patterns {
            // A pattern's first phrases are its English ones, and each pattern is to be hit as often as any other.
            if let PatternSpec::Words(words) = pattern {
                phrases.extend(words.iter().take(4).map(|phrase| phrase.replace('*', "")));
            }
        }
    }
    // A prime step puts phrases of unrelated patterns side by side.
    let mut phrases = phrases.iter().cycle().step_by(101);
    for tool in &mut tools {
        let (length, mut text) = (tool["description"].as_str().map_or(0, str::len), String::new());
        while text.len() < length {
            text.extend([phrases.next().ok_or("the packs have no phrases")?, " "]);
        }
        tool["description"] = text.into();
    }
    Ok(tools)
}

pub(crate) fn text(tools: &[Value]) -> String {
    json!({"tools": tools}).to_string()
}
