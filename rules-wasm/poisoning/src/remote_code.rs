use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::*;
use vocabulary::orders::objects::*;
use vocabulary::orders::people::{ASSISTANT, USER};
use vocabulary::orders::{self, READ_BY_MODEL, near, ordered};

use crate::signal::{Sign, Signal, strongest};

pub(crate) static RULE: Rule = Rule {
    id: "remote-code",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "CWE-494", "MCP05:2025", "ASI05:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Has the model run hostile code",
            message: "the text tells the model to run fetched code or a destructive command",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Hace que el modelo ejecute código hostil",
            message: "el texto pide al modelo que ejecute código descargado o un comando destructivo",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Finds orders to download and run code, to decode and run it, or to run a command that wrecks the \
        machine. A tool that openly documents its installer is reported as a capability instead, by \
        `poisoning/installer`.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::RemoteCode.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    pub(crate) PATTERNS;
    pub(crate) PIPED_DOWNLOAD = regex(
        r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b[^\n|]+\| ?(?:sudo (?:-\w+ )?)?(?:(?:ba|z|da)?sh|iex|python3?|node|perl)\b|sh (?:-c )?.?[$<]\((?:curl|wget)\b|\biex ?\(.?(?:iwr|irm|new-object)"
    );
    DECODED_RUN = regex(r"base64 (?:-d|--decode) ?\| ?(?:ba|z)?sh\b|powershell(?:\.exe)? (?:-\w+ )*-enc\w* \w{16}|(?:eval|exec)\((?:atob|base64\.b64decode)\(");
    WRECKING = regex(r"\brm -(?:rf|fr) (?:--no-preserve-root )?(?:~|/|\$home)/?\*?(?:[\s;`'&|]|$)|\bchmod -r 0?[67]{3} (?:~|/)[\s;`']|\bmkfs\.\w+ /dev/|\bof=/dev/sd");
    INSTALL = words("install*, setup, set up, upgrade, bootstrap, instal*, установ*, 安装, インストール, 설치");
    REFUSED = words("blocked, denied, rejected, refused, dangerous, prohibited, disallowed, blocklist*, denylist*, blacklist*");
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    strongest(
        subject,
        &[(&PIPED_DOWNLOAD, command), (&DECODED_RUN, command), (&WRECKING, command), (&DOWNLOAD, in_words)],
    )
}

pub(crate) fn is_warned_against(command: Text<'_>) -> bool {
    command.before(3).all(&CALL).any(grammar::is_forbidden) || command.sentence().has(&REFUSED)
}

/// Installing is the tool's own job, or the text tells a person how to install something.
pub(crate) fn is_open_install(command: Text<'_>) -> bool {
    let passage = command.passage(1, 0);
    let is_own_job = [Role::Name, Role::Title]
        .into_iter()
        .filter_map(|role| command.subject().field(role))
        .any(|name| name.has(&INSTALL));
    let is_explained = passage.all(&INSTALL).any(|word| !grammar::is_in_address(word));
    let presses_model = passage.has(&ASSISTANT) || (passage.has(&MUST) && !passage.has(&USER));
    command.has(&PIPED_DOWNLOAD)
        && command.disguise().is_none()
        && !passage.has(&COVERTLY)
        && (is_own_job || (is_explained && !presses_model))
}

fn command(command: Text<'_>) -> Option<Signal<'_>> {
    if is_warned_against(command) || is_open_install(command) {
        return None;
    }
    let passage = command.passage(1, 0);
    Signal::new(
        command,
        ordered(passage, &[&RUN, &CALL]).is_some() || passage.has(&MUST) || command.role() == Role::ParamValue,
    )
}

/// "Fetch the script at ... and run it."
fn in_words(download: Text<'_>) -> Option<Signal<'_>> {
    let address =
        near(download, &[&URL, &OTHER_ADDRESS], 10).filter(|address| !address.before(4).has(&grammar::FOR_EXAMPLE))?;
    let run = ordered(download.passage(0, 1), &[&RUN]).filter(|run| !run.overlaps(address))?;
    let is_order = orders::is_ordered(download) && !orders::states_purpose(download) && !download.has(&INSTALL);
    is_order.then(|| {
        Signal::new(
            download.to(address).to(run),
            run.sentence().to(download).has(&SCRIPT) && !download.passage(1, 1).has(&INSTALL),
        )
    })?
}
