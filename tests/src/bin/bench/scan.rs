//! Scans of listings, live servers and skills, in each format, and with a third party's pack.

use std::fs;

use crate::desk::Desk;
use crate::{Outcome, listings};

const KEPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/kept/0.1.0");
const SKILL: &str = include_str!("../../../../fixtures/skills/release-notes/SKILL.md");

pub(crate) fn listings(desk: &Desk) -> Outcome {
    for count in [14, 1_000, 10_000, 100_000 - 1] {
        fs::write(desk.path("tools.json"), listings::text(&listings::honest(count)?))?;
        if count == 14 {
            let forget = || fs::remove_dir_all(desk.path("state")).or(Ok(()));
            desk.time("scan of 14 tools, compiling the packs", "scan tools.json", forget)?;
        }
        desk.time(&format!("scan of {count} tools"), "scan tools.json --format json", || Ok(()))?;
    }
    fs::write(desk.path("tools.json"), listings::text(&listings::stuffed(listings::honest(10_000)?)?))?;
    desk.time("scan of 10000 tools that are stuffed with keywords", "scan tools.json --format json", || Ok(()))
}

pub(crate) fn formats(desk: &Desk) -> Outcome {
    fs::write(desk.path("tools.json"), listings::text(&listings::honest(10_000)?))?;
    ["text", "json", "sarif", "html", "markdown", "badge"].iter().try_for_each(|format| {
        desk.time(&format!("10000 tools as {format}"), &format!("scan tools.json --format {format}"), || Ok(()))
    })
}

pub(crate) fn added_pack(desk: &Desk) -> Outcome {
    for file in ["rules.wasm", "test-only.key.pub"] {
        fs::copy(format!("{KEPT}/{file}"), desk.path(file))?;
    }
    desk.run("trust add acme test-only.key.pub")?;
    for count in [14, 10_000] {
        fs::write(desk.path("tools.json"), listings::text(&listings::honest(count)?))?;
        desk.time(
            &format!("scan of {count} tools with an added pack"),
            "scan tools.json --pack rules.wasm",
            || Ok(()),
        )?;
    }
    Ok(())
}

pub(crate) fn skills(desk: &Desk) -> Outcome {
    for count in [1, 1_000] {
        for number in 0..count {
            let folder = desk.path(&format!("{count}/.claude/skills/notes-{number}"));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("SKILL.md"), SKILL.replace("release-notes", &format!("notes-{number}")))?;
        }
        desk.time(&format!("scan of {count} skills"), &format!("scan {count}"), || Ok(()))?;
    }
    Ok(())
}

/// The server is the mock, which starts in a few milliseconds.
pub(crate) fn live(desk: &Desk) -> Outcome {
    fs::copy(desk.command().get_program(), desk.path("server"))?;
    for count in [14, 1_000] {
        fs::write(desk.path("tools.json"), listings::text(&listings::honest(count)?))?;
        for command in ["scan", "validate"] {
            let line = format!("{command} -- ./server mock --replay tools.json");
            desk.time(&format!("{command} of a stdio server with {count} tools"), &line, || Ok(()))?;
        }
    }
    for profile in ["light", "aggressive"] {
        let line = format!("fuzz --profile {profile} -- ./server mock");
        desk.time(&format!("fuzz of two sound tools, {profile}"), &line, || Ok(()))?;
    }
    Ok(())
}
