//! From a server's command to `mcp-assay proxy FLAGS -- COMMAND`, and from its URL to `mcp-assay proxy URL FLAGS`.

use assay_collect::layout::Launch;
use assay_registry::net;
use url::Url;

use super::edit::{Pen, list, quoted};
use super::{Change, Planned, Wrapper, is_wrapped};

/// No host's own route has a longer part, and few tokens are as short.
const LONGEST_SEGMENT: usize = 15;

pub(super) fn plan(pen: &Pen, launch: &Launch, wrapper: &Wrapper, is_named: bool) -> Planned {
    if let Some(fault) = launch.fault {
        return Err(format!("it {fault}"));
    }
    if is_wrapped(launch, &wrapper.program) {
        let ends = launch.words.iter().position(|word| word == "--");
        let flags = ends.map_or(launch.words.get(3..), |end| launch.words.get(2..end));
        return match launch.words[0] == wrapper.program && flags == Some(&wrapper.flags) {
            true => Ok(None),
            false => Err("it has a proxy already, with other flags or another path; uninstall that first".into()),
        };
    }
    if launch.is_remote { remote(pen, launch, wrapper, is_named) } else { local(pen, launch, wrapper) }.map(Some)
}

fn all_quoted(words: &[String]) -> Vec<String> {
    words.iter().map(|word| quoted(word)).collect()
}

fn local(pen: &Pen, launch: &Launch, wrapper: &Wrapper) -> Result<Change, String> {
    let program = launch.program.as_ref().filter(|_| !launch.words.is_empty());
    let program = program.ok_or("its config does not say how it is started")?;
    let prefix = [&[wrapper.program.clone(), "proxy".into()], &wrapper.flags[..], &["--".into()]].concat();
    let mut items = all_quoted(&prefix);
    let edits = match program.text.as_deref().zip(launch.program_words()) {
        None => vec![pen.prepend(program, &items)],
        Some((text, own)) => {
            match &own[..] {
                _ if text.contains('\n') || pen.at(&program.value).contains('\n') => {
                    return Err("its command is written over several lines".into());
                }
                [word] if word == text => items.push(pen.movable(&program.value, text)),
                _ if splits_surely(text, &own) => items.extend(all_quoted(&own)),
                _ => {
                    return Err(
                        "clients would split its command in different ways; move the arguments to `args`".into()
                    );
                }
            }
            let command = (program.value.clone(), items.remove(0));
            match &launch.arguments {
                Some(arguments) if arguments.items.is_some() => vec![command, pen.prepend(arguments, &items)],
                Some(_) => return Err("its `args` is not a list".into()),
                None => vec![command, pen.add_arguments(launch, program, &items)],
            }
        }
    };
    let url = launch.url.as_ref().and_then(|url| url.text.clone());
    Ok(Change { edits, words: [prefix, launch.words.clone()].concat(), url })
}

/// Not if a shell would have a say, or if a space may be a part of the program's path.
fn splits_surely(command: &str, words: &[String]) -> bool {
    let Some(program) = words.first() else { return false };
    let path = std::path::Path::new(program);
    let is_whole = !program.contains(['/', '\\', '$', '=']) || path.is_absolute() && path.is_file();
    (is_whole || words.len() == 1) && !command.contains(['|', '&', ';', '<', '>', '`', '*', '('])
}

fn remote(pen: &Pen, launch: &Launch, wrapper: &Wrapper, is_named: bool) -> Result<Change, String> {
    if let Some(key) = &launch.remote_setting {
        return Err(format!("it is remote, and its `{key}` would be lost, or shown on a command line"));
    }
    let field = launch.url.as_ref().filter(|_| launch.program.is_none() && launch.arguments.is_none());
    let (field, text) = field.and_then(|it| Some((it, it.text.as_ref()?))).ok_or("it has both a command and a URL")?;
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.filter(|url| is_bare(url) && !text.contains(['$', '{']));
    let url = url.ok_or("its URL may hold a secret, which a command line would show to other users")?;
    if !is_named && !net::is_loopback(&url) {
        return Err("it is remote, and the client's login to it would not carry over; \
                    to wrap it, name it with --server, and run `mcp-assay login` if it needs that"
            .into());
    }
    let words = [&[wrapper.program.clone(), "proxy".into(), text.clone()], &wrapper.flags[..]].concat();
    let (form, items) = (launch.local_form(), all_quoted(&words));
    let mut edits = vec![(field.key.clone(), pen.key(field, form.key))];
    edits.extend(launch.transport.as_ref().map(|it| (it.value.clone(), quoted(form.transport))));
    edits.extend(match form.is_one_list {
        true => vec![(field.value.clone(), list(&items))],
        false => vec![(field.value.clone(), items[0].clone()), pen.add_arguments(launch, field, &items[1..])],
    });
    Ok(Change { edits, words, url: None })
}

fn is_bare(url: &Url) -> bool {
    let has_extras = !url.username().is_empty() || url.password().or(url.query()).or(url.fragment()).is_some();
    !has_extras && url.path().split('/').all(|segment| segment.len() <= LONGEST_SEGMENT)
}
