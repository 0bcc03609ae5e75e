//! Seeing through `mcp-assay proxy [FLAGS] -- CMD ARGS`, so that launch rules judge the server and not its guard.

use super::entry::{Setting, Written};

pub(super) struct Proxied<'a> {
    /// The server's own program and arguments.
    pub(super) words: &'a [Written],
    /// What `--env` gives it.
    pub(super) env: Vec<Setting>,
}

impl<'a> Proxied<'a> {
    /// Any other command is left as it is.
    pub(super) fn of(words: &'a [Written]) -> Self {
        let mut proxied = Self { words, env: Vec::new() };
        while let [program, command, rest @ ..] = proxied.words
            && is_own(&program.text)
            && command.text == "proxy"
            && let Some(end) = rest.iter().position(|word| word.text == "--").filter(|end| end + 1 < rest.len())
        {
            let follows_flag = |at: usize| at > 0 && rest[at - 1].text == "--env";
            proxied.env.extend(rest[..end].iter().enumerate().filter_map(|(at, word)| {
                let given = if follows_flag(at) { word.text.as_str() } else { word.text.strip_prefix("--env=")? };
                let (name, value) = given.split_once('=')?;
                let value = Written { text: value.to_owned(), node: word.node };
                Some(Setting { name: name.to_owned(), value, is_passed_on: false })
            }));
            proxied.words = &rest[end + 1..];
        }
        proxied
    }
}

fn is_own(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    name.eq_ignore_ascii_case("mcp-assay") || name.eq_ignore_ascii_case("mcp-assay.exe")
}
