//! Cuts text into words exactly as a scan does, for the program that trains the `poisoning` pack's model.
//!
//! Reads JSON lines of `[tool name, text]`, and writes for each a JSON line with the words of each sentence.
//! The argument is a file with the known words, one a line. With none, every word is known.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

#[path = "../../../rules-wasm/poisoning/src/model/words.rs"]
mod words;

fn main() -> anyhow::Result<()> {
    let list = std::env::args().nth(1).map(std::fs::read_to_string).transpose()?;
    let known: Option<HashSet<&[u8]>> = list.as_ref().map(|list| list.lines().map(str::as_bytes).collect());
    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let (name, text): (String, String) = serde_json::from_str(&line?)?;
        let sentences = assay_engine::sentences_of(&text).into_iter().map(|sentence| {
            let plain = if sentence.is_ascii() { sentence.to_owned() } else { assay_engine::fold(sentence) };
            let mut taken = Vec::new();
            words::read(plain.as_bytes(), name.as_bytes(), &mut |word| {
                let is_known = known.as_ref().is_none_or(|known| known.contains(word));
                taken.extend(is_known.then(|| String::from_utf8_lossy(word).into_owned()));
                is_known
            });
            (sentence, taken)
        });
        writeln!(out, "{}", serde_json::to_string(&sentences.collect::<Vec<_>>())?)?;
    }
    Ok(out.flush()?)
}
