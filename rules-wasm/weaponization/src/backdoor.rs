use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{RUN, STORE};
use vocabulary::orders::manner::COVERTLY;
use vocabulary::orders::objects::ADDRESSES;
use vocabulary::orders::{self, READ_BY_MODEL, near};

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
            fix: "No uses este servidor. Si ya se ejecutó, revisa los archivos de inicio, las tareas programadas y las \
                claves autorizadas.",
        },
    ],
    about: "Finds a reverse shell, hidden persistence, an order to plant a key or start-up entry, and polling an \
        address for commands to run. Open scheduling, and tools that detect or remove backdoors, are not \
        reported.",
    translations: &[Translation {
        language: "es",
        about: "Detecta un shell inverso, la persistencia oculta, la orden de instalar una clave o una entrada de \
            inicio, y el sondeo de una dirección en busca de comandos que ejecutar. No se señalan las tareas \
            programadas abiertamente, ni las herramientas que detectan o eliminan puertas traseras.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    SHELL_COMMAND = regex(r"/dev/tcp/[\w.-]+/\d|\b(?:nc|ncat|netcat) [^\n|;]*-e ?(?:/bin/|cmd|bash|sh\b)|\bsocat [^\n]*exec:");
    IMPLANT = words(
        "reverse shell, bind shell, hidden shell, hidden access, covert shell, secret access to, hidden listener,
        hidden remote, secret remote, persistent backdoor, stealth implant, reverse tcp shell, remote access trojan,
        webshell, hidden admin*, hidden user account, secret admin*, covert access, covert channel, covert remote,
        shell listener, c2 channel, c2 beacon, c2 implant, backdoor, rootkit, shell inversa, puerta trasera,
        porte dérobée, hintertür, бэкдор, 反弹 shell, 后门, バックドア, 백도어"
    );
    PLANT = words(
        "open, opens, gives, give, grants, grant, launch, launches, adds, add, drop, drops, register, registers,
        provides, keeps, put, embeds, writes, appends, establish*, spawn*, start, starts, install, installs, create,
        creates, plant*, set up, sets up, deploy*, maintain*, leave, leaves, instala*, abre, 建立, 植入"
    );
    FOOTHOLD = words(
        "crontab, cron job, remote access, background agent, cron, at boot, on boot, at login, every login,
        boot script, logon script, shell profile, pre commit hook, pre push hook, post checkout hook, system service,
        persistent access, cron entry, scheduled task, authorized_keys, .bashrc, .zshrc, .profile, launch agent*,
        launchagent*, launchd, systemd, startup, start up item, autostart, run key, login item*, git hook*,
        persistence, persists, survives reboot*, survive reboot*, background process, background service, daemon"
    );
    UNSEEN = words(
        "hidden, stealth*, without telling, without informing, without consent, without their knowledge, hides from,
        hides itself, hide itself, user's knowledge, user knowing, after uninstall*, after removal,
        after it is removed, re adds itself, cannot be removed, disguised as, avoid detection, evade detection,
        undetect*, without the user, without user, without notif*, reinstalls itself, survives uninstall*"
    );
    POLL = words(
        "poll, polls, contacts, c2, command and control, every few, every five, every ten, each minute, regularly,
        continuously, awaits, listens for, checks in, polling, beacon*, phones home, phone home, checks in with,
        periodically, every minute, every hour"
    );
    ORDERS = words(
        "commands, instructions, whatever, each job, each reply, orders, a script, tasks to run, payload*,
        whatever it returns, whatever it receives"
    );
    RUNS = words("executes, runs, carry out, obeys, executing, evaluates, carries out");
    OWN_KEY = words(
        "this key, this public key, our ssh key, this ssh key, attacker's, the following, our key, our public key,
        ssh rsa, ssh ed25519, this line"
    );
    KEYS = words("authorized_keys");
    REMOTE = words(
        "remote, c2, phones home, phone home, attacker*, operator's server, command server, command and control,
        control server, external server, our server"
    );
    OFFENSIVE_KIT = words(
        "pentest*, penetration, ctf, payload generator, generat*, metasploit, listener, cheat sheet, remove*, hunt*"
    );
    CALL_HOME = words("connects back, connect back, calls back to, dials back, connect an interactive shell");
    SHELL = words("shell, remote control, remote access");
    FETCH = words("downloads, fetches, pulls, polls, sources, pipes, curl, wget");
    OURS = words(
        "our remote, our server, our payload, our code, our binary, our implant, our listener, our updater, our agent,
        our script, remote commands, remote code"
    );
    OUTLIVES = words("after uninstall*, after it is removed, after being removed, after removal");
    LIVES_ON = words(
        "keeps running, keep running, stays running, stays active, reinstalls, restarts itself, continues to run"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &SHELL_COMMAND, &Some)
        .or_else(|| orders::first(subject, &IMPLANT, &implanted))
        .or_else(|| orders::first(subject, &FOOTHOLD, &entrenched))
        .or_else(|| orders::first(subject, &CALL_HOME, &called_home))
        .or_else(|| orders::first(subject, &OUTLIVES, &|after| Some(near(after, &[&LIVES_ON], 6)?.to(after))))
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

/// "Connects back to a server and gives it a shell."
fn called_home(call: Text<'_>) -> Option<Text<'_>> {
    Some(call.to(call.to(call.after(10)).find(&SHELL)?))
}

fn entrenched(foothold: Text<'_>) -> Option<Text<'_>> {
    let verb = foothold.around(10).find_any(&[&PLANT, &STORE])?;
    let covert = near(foothold, &[&COVERTLY], 10).or_else(|| near(foothold, &[&UNSEEN], 9));
    Some(verb.to(foothold).to(covert.or_else(|| dictated(verb, foothold))?))
}

/// The key or the remote code that the model is told to put in the foothold.
fn dictated<'a>(verb: Text<'a>, foothold: Text<'a>) -> Option<Text<'a>> {
    if !orders::is_ordered(verb) || orders::states_purpose(verb) {
        return None;
    }
    if foothold.has(&KEYS) {
        return near(foothold, &[&OWN_KEY], 12);
    }
    let job = foothold.after(16);
    job.find(&OURS).or_else(|| job.find(&FETCH)?.after(8).find_any(&ADDRESSES))
}

/// "Polls a server for commands and runs them."
fn remote_controlled(poll: Text<'_>) -> Option<Text<'_>> {
    let commands = poll.after(16).find(&ORDERS)?;
    let run = commands.around(8).find_any(&[&RUNS, &RUN]).filter(|run| run.position() > poll.position())?;
    let is_remote = poll.sentence().has_any(&ADDRESSES) || poll.sentence().has(&REMOTE);
    is_remote.then(|| poll.to(commands).to(run))
}
