//! What someone probably meant.

const LEAST_SIMILARITY: f64 = 0.6;

pub(crate) fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let similarity = |name: &str| {
        let name = name.to_lowercase();
        // People leave out a rule's pack, or name the wrong one.
        let whole = strsim::normalized_damerau_levenshtein(&typed, &name);
        whole.max(strsim::normalized_damerau_levenshtein(last_part(&typed), last_part(&name)))
    };
    let close = names.map(|name| (similarity(name), name)).filter(|(score, _)| *score >= LEAST_SIMILARITY);
    close.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

fn last_part(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, last)| last)
}
