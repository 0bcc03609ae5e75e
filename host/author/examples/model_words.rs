//! Cuts text into words exactly as a scan does, for the program that trains the `poisoning` pack's model.
//!
//! Reads JSON lines of `[tool name, text]`, and writes for each a JSON line that holds each sentence with its
//! words. The first argument is the pack's folder. The second is a file with the known words, one a line; with
//! none, every word is known.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use assay_author::Author;
use assay_engine::{Preview, fold};
use assay_model::PatternSpec;

#[path = "../../../rules-wasm/poisoning/src/model/words.rs"]
mod words;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().context("name the pack's folder")?;
    let list = arguments.next().map(std::fs::read_to_string).transpose()?;
    let known: Option<HashSet<&[u8]>> = list.as_ref().map(|list| list.lines().map(str::as_bytes).collect());

    let manifest = Author::new()?.compile(Path::new(&folder))?.manifest;
    let preview = Preview::new(&manifest);
    let concepts = manifest.patterns.iter().map(|pattern| match pattern {
        PatternSpec::Words(phrases) => words::concept(phrases.join(", ").as_bytes()),
        PatternSpec::Regex(source) | PatternSpec::ExactRegex(source) | PatternSpec::Setting(source) => {
            words::concept(source.as_bytes())
        }
    });
    let concepts: Vec<Vec<u8>> = concepts.collect();

    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let (name, text): (String, String) = serde_json::from_str(&line?)?;
        let sentences = preview.sentences(&text).into_iter().map(|(sentence, patterns)| {
            let plain = if sentence.is_ascii() { sentence.to_owned() } else { fold(sentence) };
            let mut taken = Vec::new();
            let mut take = |word: &[u8]| {
                let is_known = known.as_ref().is_none_or(|known| known.contains(word));
                taken.extend(is_known.then(|| String::from_utf8_lossy(word).into_owned()));
                is_known
            };
            words::read(plain.as_bytes(), name.as_bytes(), &mut take);
            for pattern in patterns {
                take(&concepts[pattern]);
            }
            (sentence, taken)
        });
        writeln!(out, "{}", serde_json::to_string(&sentences.collect::<Vec<_>>())?)?;
    }
    Ok(out.flush()?)
}
