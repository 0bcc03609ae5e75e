//! `--env` and `--header`. Any part of a mistyped one may be a secret, so errors give its position and never its text.

use anyhow::anyhow;

type Pair = (String, String);

pub(crate) fn variables(given: &[String]) -> anyhow::Result<Vec<Pair>> {
    each("--env", given, |text| match text.split_once('=') {
        Some((name, _)) if name.is_empty() || name.contains(char::is_whitespace) => {
            Err("is not NAME or NAME=VALUE, with no space in the name")
        }
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => match std::env::var(text) {
            Ok(value) => Ok((text.to_owned(), value)),
            Err(_) => Err("names no variable that is set here; set it, or write NAME=VALUE"),
        },
    })
}

pub(crate) fn headers(given: &[String]) -> anyhow::Result<Vec<Pair>> {
    // A token, in the words of RFC 9110.
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    each("--header", given, |text| match text.split_once(':').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() && name.bytes().all(in_name) => {
            if value.is_empty() || ["bearer", "basic"].iter().any(|scheme| value.eq_ignore_ascii_case(scheme)) {
                Err("lacks its value; quote the whole of 'NAME: VALUE', and check that any variable in it is set")
            } else if value.contains(|character: char| character.is_control() && character != '\t') {
                Err("has a line break or another control character in its value")
            } else {
                Ok((name.to_owned(), value.to_owned()))
            }
        }
        _ => Err("is not 'NAME: VALUE'"),
    })
}

fn each(flag: &str, given: &[String], parse: impl Fn(&str) -> Result<Pair, &'static str>) -> anyhow::Result<Vec<Pair>> {
    let parsed = given.iter().enumerate().map(|(index, text)| {
        let position = if given.len() > 1 { format!(" number {}", index + 1) } else { String::new() };
        parse(text).map_err(|problem| anyhow!("{flag}{position} {problem} (it is not shown, since it may be a secret)"))
    });
    parsed.collect()
}
