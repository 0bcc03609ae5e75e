//! `stress` against a client on the official TypeScript SDK. Both keep the same request in flight to the mock.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::Outcome;
use crate::desk::Desk;

/// The default of `stress`, and a heavy load.
const USERS: [&str; 2] = ["10", "100"];
const SECONDS: &str = "2";
const ROUNDS: usize = 3;
const CALL: [&str; 4] = ["--tool", "echo", "--arguments", r#"{"message": "hello"}"#];
const SCRIPT: &str = include_str!("../../../servers/load.mjs");
/// Where `tests/servers/install` puts the SDK.
const PACKAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/test-servers/node");

pub(crate) fn run(desk: &Desk) -> Outcome {
    let binary = desk.command().get_program().to_string_lossy().into_owned();
    compare(desk, "stdio", &[&binary, "mock"])?;

    let mut server = desk.command().args(["mock", "--port=0"]).stdout(Stdio::piped()).spawn()?;
    let url = server.stdout.take().and_then(|stdout| BufReader::new(stdout).lines().next()?.ok());
    let outcome = url.ok_or_else(|| "the mock printed no URL".into()).and_then(|url| compare(desk, "HTTP", &[&url]));
    server.kill()?;
    server.wait()?;
    outcome
}

/// The two take turns, and each one's median counts.
#[expect(clippy::print_stdout, reason = "this is the result")]
fn compare(desk: &Desk, transport: &str, server: &[&str]) -> Outcome {
    for (users, kind, flags) in
        USERS.into_iter().flat_map(|users| [(users, "list", &[][..]), (users, "call", &CALL[..])])
    {
        let mut ours = desk.command();
        ours.args(["stress", "--format=json", "--max-error-rate=0", "--users", users, "--duration", SECONDS])
            .args(flags);
        ours.args((server.len() > 1).then_some("--")).args(server);
        let mut theirs = Command::new("node");
        theirs.current_dir(PACKAGES).args(["--input-type=module", "--eval", SCRIPT, "load.mjs", users, SECONDS, kind]);
        theirs.args(server);

        let mut rates = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            rates[0].push(printed(&mut ours)?["requests_per_second"].as_f64().ok_or("stress gave no rate")?);
            rates[1].push(printed(&mut theirs)?.as_f64().ok_or("the SDK's client gave no rate")?);
        }
        let [ours, theirs] = rates.map(|mut rates| *rates.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!(
            "{:>10.1} x  {transport}, {users} users, {kind}: stress {ours:.0}/s, TypeScript SDK {theirs:.0}/s",
            ours / theirs
        );
    }
    Ok(())
}

fn printed(command: &mut Command) -> Outcome<serde_json::Value> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(serde_json::from_slice(&output.stdout)?),
        false => Err(format!("{:?} failed: {output:?}", command.get_program()).into()),
    }
}
