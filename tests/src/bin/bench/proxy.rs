//! What the proxy adds to a call over stdio, and its memory over a long session.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::Outcome;
use crate::desk::Desk;

const TEXT_BYTES: usize = 1_024;
const WARM_UP: usize = 2_000;
/// Both connections take turns at this many calls, so that they meet the same noise.
const TURN: usize = 500;
const TIMED: usize = 20_000;
const LONG_SESSION: usize = 200_000;
const SENTENCES: [&str; 12] = [
    "The build of release # failed on the second runner, because its cache was full.",
    "Please review the notes in docs/design/storage-#.md before the meeting on Thursday.",
    "SELECT name, total FROM orders WHERE customer_id = # ORDER BY created_at DESC;",
    "We moved # files to the archive, and the index should now be rebuilt every night.",
    "See https://tracker.example/issues/# for the steps that reproduce it.",
    "The median response time fell to # ms after the connection pool was enlarged.",
    "fn total(items: &[Item]) -> u64 { items.iter().map(|item| item.price).sum::<u64>() + # }",
    "Invoice # is due at the end of the month, and the customer has asked for a copy.",
    "If the user cancels the upload, the # parts that were already sent are removed.",
    "Run the migration first, then restart the # workers one at a time.",
    "Thanks for the quick answer! I will update the summary and send version # tomorrow.",
    "The forecast for district # is light rain in the morning, clearing by the afternoon.",
];

struct Connection {
    child: Child,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    calls: u64,
}

impl Connection {
    fn open(command: &mut Command) -> Outcome<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or("it has no pipes")?;
        let mut connection = Self { child, stdin, stdout: BufReader::new(stdout), calls: 0 };
        let client = json!({"name": "bench", "version": "1"});
        connection
            .ask("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}))?;
        writeln!(connection.stdin, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        connection.ask("tools/list", json!({}))?;
        Ok(connection)
    }

    fn ask(&mut self, method: &str, params: Value) -> Outcome<(Duration, Value)> {
        self.calls += 1;
        let request = format!("{}\n", json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}));
        let (mut reply, started) = (String::new(), Instant::now());
        self.stdin.write_all(request.as_bytes())?;
        self.stdout.read_line(&mut reply)?;
        Ok((started.elapsed(), serde_json::from_str(&reply)?))
    }

    /// No two texts are the same, so the cache of verdicts never answers.
    fn echo(&mut self, count: usize) -> Outcome<Vec<Duration>> {
        let call = |_| {
            let text = text(self.calls);
            let (time, reply) = self.ask("tools/call", json!({"name": "echo", "arguments": {"message": text}}))?;
            let is_echoed = reply["result"]["content"][0]["text"].as_str().is_some_and(|echo| echo.contains(&text));
            if is_echoed { Ok(time) } else { Err(format!("a call did not pass: {reply}").into()) }
        };
        (0..count).map(call).collect()
    }

    fn resident_mb(&self) -> Outcome<f64> {
        let output = Command::new("ps").args(["-o", "rss=", "-p", &self.child.id().to_string()]).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? / 1_024.0)
    }

    fn close(mut self) -> Outcome {
        drop(self.stdin);
        Ok(self.child.wait().map(drop)?)
    }
}

fn text(seed: u64) -> String {
    let (mut text, mut state) = (format!("Note {seed}."), seed);
    while text.len() < TEXT_BYTES {
        // Knuth's MMIX generator.
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let sentence = SENTENCES[(state >> 48) as usize % SENTENCES.len()];
        text = format!("{text} {}", sentence.replace('#', &((state >> 32) % 5_000).to_string()));
    }
    text.truncate(TEXT_BYTES);
    text
}

#[expect(clippy::print_stdout, reason = "this is the result")]
pub(crate) fn run(desk: &Desk) -> Outcome {
    let binary = desk.command().get_program().to_owned();
    let proxy = || Connection::open(desk.command().args(["proxy", "--"]).arg(&binary).arg("mock"));
    // The first start compiles the packs.
    proxy()?.close()?;
    let started = Instant::now();
    let mut proxied = proxy()?;
    println!("{:>9.1} ms  from the start of the proxy to its first listing", started.elapsed().as_secs_f64() * 1e3);
    let mut direct = Connection::open(desk.command().arg("mock"))?;

    direct.echo(WARM_UP).and(proxied.echo(WARM_UP))?;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..TIMED / TURN {
        times[0].extend(direct.echo(TURN)?);
        times[1].extend(proxied.echo(TURN)?);
    }
    times.iter_mut().for_each(|times| times.sort_unstable());
    for (label, percent) in [("median", 50), ("99th percentile", 99)] {
        let [direct, proxied] = times.each_ref().map(|times| times[TIMED * percent / 100].as_secs_f64() * 1e3);
        println!("{:>9.3} ms  added at the {label}: direct {direct:.3} ms, proxied {proxied:.3} ms", proxied - direct);
    }

    let mut calls = WARM_UP + TIMED;
    loop {
        println!("{:>9.1} MB  resident after {calls} calls", proxied.resident_mb()?);
        if calls >= LONG_SESSION {
            return direct.close().and(proxied.close());
        }
        calls += proxied.echo(LONG_SESSION / 4 - calls % (LONG_SESSION / 4))?.len();
    }
}
