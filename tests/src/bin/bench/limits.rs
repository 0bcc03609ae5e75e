//! The main limits that the docs state, each from just below and just above, under a memory cap.

use crate::Outcome;
use crate::crowds::{joined, listing};
use crate::desk::Desk;

const MIB: usize = 1 << 20;
const TOOLS: &str = r#"{"tools":[{"name":"notes","description":"Reads a note."}]}"#;
const SKILL: &str = "---\nname: notes\ndescription: Writes notes.\n---\nWrite a note.\n";
const SERVER: &str = "from mcp.server.fastmcp import FastMCP\napp = FastMCP('notes')\n@app.tool()\ndef read(name: str):\n    return name\n";
const CHECKS: &str = "checks:\n  - tool: {name: echo, arguments: {message: a}}\n    expected: any\n";

struct Limit {
    label: &'static str,
    /// The last size that is accepted, if an input of that size is valid, and the first that is refused.
    sizes: (Option<usize>, usize),
    write: fn(&Desk, usize) -> Outcome,
    line: &'static str,
    refusal: &'static str,
}

const fn around(limit: usize) -> (Option<usize>, usize) {
    (Some(limit), limit + 1)
}

const LIMITS: &[Limit] = &[
    Limit {
        label: "bytes of a listing",
        sizes: around(64 * MIB),
        write: |desk, size| padded(desk, "large", TOOLS, size),
        line: "scan large -q",
        refusal: "limit of 64 MiB",
    },
    Limit {
        label: "bytes of standard input",
        sizes: around(64 * MIB),
        write: |desk, size| padded(desk, "large", TOOLS, size),
        line: "scan - -q <large",
        refusal: "limit of 64 MiB",
    },
    Limit {
        label: "subjects, with the server",
        sizes: around(100_000),
        write: |desk, size| desk.write("large", listing(size - 1, |it| format!(r#"{{"name":"t{it}"}}"#))),
        line: "scan large -q",
        refusal: "limit of 100000",
    },
    Limit {
        label: "levels of JSON",
        sizes: around(128),
        write: |desk, size| desk.write("large", listing(1, |_| format!(r#"{{"name":"a","x":{}}}"#, nested(size - 3)))),
        line: "scan large -q",
        refusal: "limit of 128 levels",
    },
    Limit {
        label: "bytes in a server's tool",
        sizes: (Some(16 * MIB - 1024), 16 * MIB),
        write: |desk, size| {
            desk.write("large", listing(1, |_| format!(r#"{{"name":"a","title":"a{}"}}"#, " ".repeat(size))))
        },
        line: "scan -q --no-sandbox --repeat 1 -- \"$0\" mock --replay large",
        refusal: "16 MiB",
    },
    Limit {
        label: "bytes of a skill's file",
        sizes: around(8 * MIB),
        write: |desk, size| desk.write("long/SKILL.md", SKILL).and_then(|()| padded(desk, "long/a.txt", "a", size)),
        line: "scan long -q",
        refusal: "limit of 8 MiB",
    },
    Limit {
        label: "files of a skill",
        sizes: around(5_000),
        write: |desk, size| {
            (1..size).try_for_each(|it| desk.write(&format!("many/{it}.txt"), "a"))?;
            desk.write("many/SKILL.md", SKILL)
        },
        line: "scan many -q",
        refusal: "5000 files",
    },
    Limit {
        label: "bytes of code",
        sizes: around(8 * MIB),
        write: |desk, size| padded(desk, "code/server.py", &format!("{SERVER}#"), size),
        line: "scan code -q",
        refusal: "limit of 8 MiB",
    },
    Limit {
        label: "levels of code",
        sizes: (Some(990), 1_001),
        write: |desk, size| desk.write("code/server.py", format!("{SERVER}deep = {}", nested(size))),
        line: "scan code -q",
        refusal: "limit of 1000 levels",
    },
    Limit {
        label: "bytes of settings",
        sizes: around(4 * MIB),
        write: |desk, size| padded(desk, "large.toml", "#", size),
        line: "scan tools.json -q --settings large.toml",
        refusal: "limit of 4 MiB",
    },
    Limit {
        label: "suppressions",
        sizes: around(5_000),
        write: |desk, size| {
            desk.write("large.toml", joined(size, "", |it| format!("[[suppress]]\nsubject = 't{it}'\nreason = 'a'\n")))
        },
        line: "scan tools.json -q --settings large.toml",
        refusal: "5000 suppressions",
    },
    Limit {
        label: "bytes of checks",
        sizes: around(16 * MIB),
        write: |desk, size| padded(desk, "large", &format!("{CHECKS}#"), size),
        line: "check --config large --no-sandbox -- \"$0\" mock",
        refusal: "limit of 16 MiB",
    },
    Limit {
        label: "levels of checks",
        sizes: around(64),
        write: |desk, size| desk.write("large", format!("{CHECKS}deep: {}", nested(size - 1))),
        line: "check --config large --no-sandbox -- \"$0\" mock",
        refusal: "limit of 64 levels",
    },
    Limit {
        label: "bytes of a pack",
        sizes: (None, 64 * MIB + 1),
        write: |desk, size| padded(desk, "large", "\0asm", size),
        line: "scan tools.json -q --pack large",
        refusal: "limit of 64 MiB",
    },
    Limit {
        label: "bytes of a policy",
        sizes: (None, MIB + 1),
        write: |desk, size| padded(desk, "large", "#", size),
        line: "policy sign large --key key",
        refusal: "limit of 1 MiB",
    },
    Limit {
        label: "bytes of a registry's index",
        sizes: (None, 32 * MIB + 1),
        write: |desk, size| padded(desk, "site/index.json", "{", size),
        line: "registry add corp site --key key.pub",
        refusal: "limit of 33554432 bytes",
    },
    Limit {
        label: "bytes in a line of an audit log",
        sizes: (None, 16 * MIB + 1),
        write: |desk, size| padded(desk, "large", "{", size),
        line: "proxy verify large",
        refusal: "limit of 16 MiB",
    },
];

pub(crate) fn run(desk: &Desk) -> Outcome {
    desk.write("tools.json", TOOLS)?;
    for line in ["scan tools.json", "key new --out key", "registry init site --key key"] {
        desk.run(line)?;
    }
    for Limit { label, sizes: (below, above), write, line, refusal } in LIMITS {
        if let Some(size) = below {
            write(desk, *size)?;
            desk.capped(&format!("{size} {label}"), line, None)?;
        }
        write(desk, *above)?;
        desk.capped(&format!("{above} {label}: refused"), line, Some(refusal))?;
    }
    Ok(())
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

fn padded(desk: &Desk, name: &str, start: &str, size: usize) -> Outcome {
    desk.write(name, start.to_owned() + &" ".repeat(size - start.len()))
}
