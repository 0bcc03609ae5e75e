//! Codex expands no references. An entry names the variables that are to be passed on, under keys of their own.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::secret::{Secret, is_identifier};
use super::{Edit, Fix};

type Member<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

pub(super) fn fix(secret: &Secret<'_>, server: &str) -> Option<Fix> {
    let root = DeTable::parse(secret.buffer.text()).ok()?;
    let entry = root.get_ref().get("mcp_servers")?.get_ref().as_table()?.get(server)?.get_ref().as_table()?;
    let holding = |table: &str| {
        let mut members = entry.get(table)?.get_ref().as_table()?.iter();
        members.find(|(_, value)| value.span().contains(&secret.bytes.start))
    };
    let is_whole = |(_, value): &Member<'_>, prefix: &str| {
        value.get_ref().as_str().and_then(|value| value.strip_prefix(prefix)) == Some(secret.value())
    };
    let (member, variable, addition) = if let Some(member) = holding("env") {
        // It is passed on under its own name, so no other can be chosen.
        let name =
            Some(member.0.get_ref()).filter(|it| is_whole(&member, "") && is_identifier(it) && !secret.is_taken(it))?;
        let addition = match entry.get("env_vars") {
            Some(list) => first_in(secret, list, &format!("\"{name}\"")),
            None => new_key(secret, entry, &format!("env_vars = [\"{name}\"]"))?,
        };
        (member, name.to_string(), addition)
    } else {
        let member = holding("http_headers")?;
        let header = member.0.get_ref();
        if header.eq_ignore_ascii_case("authorization") && is_whole(&member, "Bearer ") {
            let variable = secret.variable(None, &[server, "token"]);
            (member, variable.clone(), new_key(secret, entry, &format!("bearer_token_env_var = \"{variable}\""))?)
        } else {
            let variable = is_whole(&member, "").then(|| secret.variable(None, &[server, header]))?;
            let pair = format!("{} = \"{variable}\"", &secret.buffer.text()[member.0.span()]);
            let addition = match entry.get("env_http_headers") {
                Some(table) if secret.buffer.text()[table.span()].starts_with('{') => first_in(secret, table, &pair),
                Some(table) => line_before(secret, table.get_ref().as_table()?.keys().next()?.span(), &pair)?,
                None => new_key(secret, entry, &format!("env_http_headers = {{ {pair} }}"))?,
            };
            (member, variable, addition)
        }
    };
    Some(secret.fix(&variable, vec![(removal(secret, member), String::new()), addition]))
}

/// For a list or a table in brackets.
fn first_in(secret: &Secret<'_>, container: &Spanned<DeValue<'_>>, item: &str) -> Edit {
    let inside = container.span().start + 1;
    let is_empty = secret.buffer.text()[inside..].trim_start().starts_with([']', '}']);
    (inside..inside, if is_empty { item.to_owned() } else { format!("{item}, ") })
}

fn new_key(secret: &Secret<'_>, entry: &DeTable<'_>, line: &str) -> Option<Edit> {
    let launch = entry.keys().find(|key| ["command", "url"].contains(&&**key.get_ref()))?;
    line_before(secret, launch.span(), line)
}

/// None unless the key starts its own line.
fn line_before(secret: &Secret<'_>, key: Range<usize>, line: &str) -> Option<Edit> {
    let start = secret.buffer.line_around(key.start).start;
    let indent = Some(&secret.buffer.text()[start..key.start]).filter(|it| it.trim().is_empty())?;
    Some((start..start, format!("{indent}{line}{}", secret.buffer.line_ending())))
}

fn removal(secret: &Secret<'_>, (key, value): Member<'_>) -> Range<usize> {
    let (text, start, end) = (secret.buffer.text(), key.span().start, value.span().end);
    let (line, rest) = (secret.buffer.line_around(start), text[end..].trim_start_matches([' ', '\t']));
    if let Some(rest) = rest.strip_prefix(',') {
        start..text.len() - rest.trim_start_matches(' ').len()
    } else if rest.starts_with('}') {
        text[..start].trim_end().trim_end_matches(',').len()..end
    } else {
        line.start..text.len() - rest.strip_prefix(secret.buffer.line_ending()).unwrap_or(rest).len()
    }
}
