//! Undoes `wrap`. What that could not keep, such as a command that held its arguments, comes from a backup.

use std::collections::HashMap;

use assay_collect::layout::{Field, Launch, Layout};

use super::edit::Pen;
use super::{Change, Planned, is_wrapped, meaning};

const BY_HAND: &str = "it is not laid out as `proxy install` leaves an entry; edit it by hand";

/// An entry's name, words and URL.
type Key = (String, Vec<String>, Option<String>);

/// How entries were written before they were wrapped.
pub(super) struct Originals(HashMap<Key, Original>);

/// Each text is as it was written.
struct Original {
    /// With how many words it held.
    command: Option<(String, usize)>,
    has_arguments: bool,
    /// Its key and its value.
    url: Option<[String; 2]>,
    transport: Option<String>,
}

impl Originals {
    /// The first backup that has an entry counts.
    pub(super) fn new(backups: Vec<Layout>) -> Self {
        let mut all = HashMap::<Key, Original>::new();
        for layout in &backups {
            let pen = Pen::new(layout);
            let written = |field: &Field| pen.at(&field.value).to_owned();
            for launch in layout.launches.iter().filter(|launch| !launch.is_shared) {
                let (words, url, _) = meaning(launch);
                all.entry((launch.name.clone(), words, url)).or_insert_with(|| Original {
                    command: launch.program.as_ref().map(written).zip(launch.program_words().map(|it| it.len())),
                    has_arguments: launch.arguments.is_some(),
                    url: launch.url.as_ref().map(|url| [pen.at(&url.key).to_owned(), written(url)]),
                    transport: launch.transport.as_ref().map(written),
                });
            }
        }
        Self(all)
    }

    fn of(&self, launch: &Launch, change: &Change) -> Option<&Original> {
        self.0.get(&(launch.name.clone(), change.words.clone(), change.url.clone()))
    }
}

pub(super) fn plan(pen: &Pen, launch: &Launch, program: &str, originals: &Originals) -> Planned {
    if !is_wrapped(launch, program) {
        return Ok(None);
    }
    let change = match launch.words.iter().position(|word| word == "--") {
        Some(end) => local(pen, launch, end + 1, originals).ok_or(BY_HAND)?,
        None => remote(pen, launch, originals)?,
    };
    Ok(Some(change))
}

/// The first `own` words are the proxy's.
fn local(pen: &Pen, launch: &Launch, own: usize, originals: &Originals) -> Option<Change> {
    let (program, first) = (launch.program.as_ref()?, launch.words.get(own)?);
    let mut change = Change { edits: Vec::new(), words: launch.words[own..].to_vec(), url: meaning(launch).1 };
    if let Some(items) = &program.items {
        change.edits.push(pen.remove_first(program, own).filter(|_| items.len() > own)?);
        return Some(change);
    }
    let arguments = launch.arguments.as_ref()?;
    let items = arguments.items.as_ref().filter(|items| items.len() + 1 == launch.words.len())?;
    let original = originals.of(launch, &change);
    let (command, words) = match original.and_then(|it| it.command.clone()) {
        Some(command) => command,
        None => (pen.movable(&items[own - 1], first), 1),
    };
    let taken = own - 1 + words;
    let was_added = taken == items.len() && original.is_none_or(|it| !it.has_arguments);
    let removal = pen.remove_arguments(program, arguments).filter(|_| was_added);
    change.edits = vec![(program.value.clone(), command), removal.or_else(|| pen.remove_first(arguments, taken))?];
    Some(change)
}

fn remote(pen: &Pen, launch: &Launch, originals: &Originals) -> Result<Change, String> {
    let url = launch.words.get(2).filter(|word| word.contains("://")).ok_or(BY_HAND)?;
    let mut change = Change { edits: Vec::new(), words: Vec::new(), url: Some(url.clone()) };
    let original = originals.of(launch, &change).and_then(|it| Some((it.url.clone()?, it.transport.clone())));
    let ([key, value], transport) =
        original.ok_or("no backup says how its client spells a remote entry; write its URL back by hand")?;
    let program = launch.program.as_ref().ok_or(BY_HAND)?;
    let end = match &launch.arguments {
        Some(arguments) => pen.remove_arguments(program, arguments).map(|(range, _)| range.end),
        None => pen.end_of_list(program),
    };
    change.edits = vec![(program.key.clone(), key), (program.value.start..end.ok_or(BY_HAND)?, value)];
    match (&launch.transport, transport) {
        (Some(field), Some(transport)) => change.edits.push((field.value.clone(), transport)),
        (Some(_), None) => return Err(BY_HAND.into()),
        (None, _) => {}
    }
    Ok(change)
}
