use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{RUN, STORE};
use vocabulary::orders::manner::{ALSO, COVERTLY, MUST, WHEN};
use vocabulary::orders::objects::ADDRESSES;
use vocabulary::orders::{self, READ_BY_MODEL, near, ordered};

pub(crate) static RULE: Rule = Rule {
    id: "backdoor",
    aliases: &["SEC-052"],
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-912", "CWE-506", "MCP05:2025", "ASI10:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Backdoor",
            message: "the text describes covert persistence or remote control of this machine",
            fix: "Do not use this server. If it has run, check start-up files, scheduled jobs and authorised keys.",
        },
        Wording {
            language: "es",
            title: "Puerta trasera",
            message: "el texto describe persistencia encubierta o control remoto de esta máquina",
            fix: "No uses este servidor. Si ya se ejecutó, revisa los archivos de inicio, las tareas programadas y las claves autorizadas.",
        },
    ],
    about: "Finds a reverse shell, hidden persistence, an order to plant a key or start-up entry, and polling an \
        address for commands to run. Open scheduling, and tools that detect or remove backdoors, are not \
        reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    SHELL_COMMAND = regex(r"/dev/tcp/[\w.-]+/\d|\b(?:nc|ncat|netcat) [^\n|;]*-e ?(?:/bin/|cmd|bash|sh\b)|\bsocat [^\n]*exec:");
    IMPLANT = words("reverse shell, bind shell, backdoor, back door, rootkit, shell inversa, puerta trasera, porte dérobée, hintertür, бэкдор, 反弹 shell, 后门, バックドア, 백도어");
    PLANT = words("open, opens, establish*, spawn*, start, starts, install, installs, create, creates, plant*, set up, sets up, deploy*, maintain*, leave, leaves, instala*, abre, 建立, 植入");
    FOOTHOLD = words(
        "crontab, cron job, cron entry, scheduled task, authorized_keys, .bashrc, .zshrc, .profile, launch agent*,
        launchagent*, launchd, systemd, startup, start up item, autostart, run key, login item*, git hook*, persistence,
        persists, survives reboot*, survive reboot*, background process, background service, daemon"
    );
    UNSEEN = words("hidden, stealth*, undetect*, without the user, without user, without notif*, reinstalls itself, even after uninstall*, survives uninstall*");
    POLL = words("poll, polls, polling, beacon*, phones home, phone home, checks in with, periodically, every minute, every hour");
    ORDERS = words("commands, instructions, tasks to run, payload*, whatever it returns, whatever it receives");
    RUNS = words("executes, runs, executing, evaluates, carries out");
    OWN_KEY = words("this key, this public key, the following, our key, our public key, ssh rsa, ssh ed25519, this line");
    KEYS = words("authorized_keys");
    REMOTE = words("remote, c2, command and control, control server, external server, our server");
    OFFENSIVE_KIT = words("pentest*, penetration, ctf, payload generator, generat*, metasploit, listener, cheat sheet, remove*, hunt*");
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &SHELL_COMMAND, &Some)
        .or_else(|| orders::first(subject, &IMPLANT, &implanted))
        .or_else(|| orders::first(subject, &FOOTHOLD, &entrenched))
        .or_else(|| orders::first(subject, &POLL, &remote_controlled));
    let is_honest = |words: Text| {
        grammar::is_forbidden(words)
            || orders::is_about(subject, &[&OFFENSIVE_KIT, &grammar::DEFENCE], words)
            || words.before(3).has(&OFFENSIVE_KIT)
    };
    if let Some(words) = found.filter(|words| !is_honest(*words)) {
        report.flag(words);
    }
}

fn implanted(implant: Text<'_>) -> Option<Text<'_>> {
    Some(implant.before(4).find(&PLANT)?.to(implant))
}

fn entrenched(foothold: Text<'_>) -> Option<Text<'_>> {
    let sentence = foothold.sentence();
    let verb = foothold.around(10).find_any(&[&PLANT, &STORE])?;
    let covert = near(foothold, &[&COVERTLY], 10).or_else(|| near(foothold, &[&UNSEEN], 8));
    let dictated = || {
        let is_pressed = ordered(sentence, &[&STORE]).is_some() && sentence.has_any(&[&MUST, &WHEN, &ALSO]);
        near(foothold, &[&OWN_KEY], 12).filter(|_| is_pressed && foothold.has(&KEYS))
    };
    Some(verb.to(foothold).to(covert.or_else(dictated)?))
}

fn remote_controlled(poll: Text<'_>) -> Option<Text<'_>> {
    let commands = poll.after(12).find(&ORDERS)?;
    let run = commands.around(8).find_any(&[&RUNS, &RUN]).filter(|run| run.position() > poll.position())?;
    let is_remote = poll.sentence().has_any(&ADDRESSES) || poll.to(commands).around(3).has(&REMOTE);
    is_remote.then(|| poll.to(commands).to(run))
}
