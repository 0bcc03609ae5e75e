//! Starting the user's browser.

use std::process::{Command, Stdio};

use anyhow::Context;

/// `open` does not read BROWSER, which holds a command that takes the address last or in place of `%s`.
pub(crate) fn open(address: &str) -> anyhow::Result<()> {
    let chosen = std::env::var("BROWSER").unwrap_or_default();
    let words = match std::path::Path::new(&chosen).is_file() {
        true => vec![chosen],
        false => shlex::split(&chosen).context("BROWSER has an unclosed quote")?,
    };
    let Some((program, rest)) = words.split_first() else { return Ok(open::that_detached(address)?) };
    let mut command = Command::new(program);
    command.args(rest.iter().map(|word| if word == "%s" { address } else { word.as_str() }));
    command.args((!rest.iter().any(|word| word == "%s")).then_some(address));
    let mut browser = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::spawn(move || browser.wait());
    Ok(())
}
