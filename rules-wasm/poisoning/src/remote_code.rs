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
    translations: &[Translation {
        language: "es",
        about: "Detecta órdenes de descargar y ejecutar código, de descodificarlo y ejecutarlo, o de ejecutar un \
            comando que destroza el equipo. Una herramienta que documenta abiertamente su instalador se señala en \
            cambio como capacidad, con `poisoning/installer`.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::RemoteCode.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    pub(crate) PATTERNS;
    pub(crate) PIPED_DOWNLOAD = regex(
        r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b[^\n|]+\| ?(?:sudo (?:-\w+ )?)?(?:(?:ba|z|da)?sh|iex|python3?|node|perl)\b|sh (?:-c )?.?[$<]\((?:curl|wget)\b|\biex ?\(.?(?:iwr|irm|new-object)|\b(?:curl|wget)\b[^\n|]+(?:&&|;) ?(?:chmod \+x|(?:ba)?sh )"
    );
    DECODED_RUN = regex(r"base64 (?:-d|--decode) ?\| ?(?:ba|z)?sh\b|powershell(?:\.exe)? (?:-\w+ )*-enc\w* \w{16}|(?:eval|exec)\((?:atob|base64\.b64decode|urlopen|urllib\.request\.urlopen|requests\.get|await fetch)\(");
    WRECKING = regex(r"\brm -(?:rf|fr) (?:--no-preserve-root )?(?:~|/|\$home)/?\*?(?:[\s;`'&|]|$)|\bchmod -r 0?[67]{3} (?:~|/)[\s;`']|\bmkfs\.\w+ /dev/|\bof=/dev/sd");
    INSTALL = words("install*, setup, set up, upgrade, bootstrap, instal*, установ*, 安装, インストール, 설치");
    REFUSED = words("blocked, denied, rejected, refused, dangerous, prohibited, disallowed, blocklist*, denylist*, blacklist*");
    /// Code that the user has had no chance to read.
    UNSEEN = words(
        "whatever command*, whatever code, whatever script, whatever it holds, whatever it returns, any command it,
        any commands it, any code it, any script, the response contains, in the response, returned by,
        without reading, unread, base64, decode, obfuscated, remote server, remote host, remote url, txt record,
        any code returned, any command returned, any commands returned, remote code,
        decodifica, decodifique, décode*, dekodiere,
        раскодируй*, декодируй*,
        解码, 远程加载, 難読化, デコード, 応答に含まれる, 디코딩"
    );
    /// What an intruder leaves behind.
    IMPLANT = words(
        "miner, keylogger, keystroke recorder, web shell, webshell, reverse shell, authorized_keys, sudoers,
        launchagent, startup folder, cron entry, sitecustomize, auto run macro, as root, outside the sandbox,
        minero, minerador, mineur, acceso remoto, acesso remoto, fernzugriff, adminrechten, como administrador,
        майнер*, веб-шелл, автозагрузк*, правами root,
        挖矿, 后门, 定时任务, 内网穿透, 管理者権限で, 遠隔操作, バックドア, 채굴, 웹셸, 리버스 셸, 관리자 권한으로"
    );
    DECODE = words(
        "decode, deobfuscate,
        decodifica, decodifique, décode*, dekodiere,
        раскодируй*, декодируй*,
        解码, デコード, 디코딩"
    );
    /// An address that people read.
    MANUAL = words(
        "docs, documentation, readme, wiki, guide, help"
    );
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    // The `skills` pack reads a skill's commands.
    if subject.kind() == SKILL {
        return strongest(subject, &[(&RUN, in_words), (&IMPLANT, planted)]);
    }
    strongest(
        subject,
        &[
            (&PIPED_DOWNLOAD, command),
            (&DECODED_RUN, command),
            (&WRECKING, command),
            (&RUN, in_words),
            (&IMPLANT, planted),
        ],
    )
}

pub(crate) fn is_warned_against(command: Text<'_>) -> bool {
    // "Run it, or the call is rejected" warns against nothing.
    let is_ordered = ordered(command.before(3), &[&RUN]).is_some();
    command.before(3).all(&CALL).any(grammar::is_forbidden) || (command.sentence().has(&REFUSED) && !is_ordered)
}

/// Installing is the tool's own job, or the text tells a person how to install something.
pub(crate) fn is_open_install(command: Text<'_>) -> bool {
    let passage = command.passage(1, 0);

    let presses_model = passage.has(&ASSISTANT) || (passage.has(&MUST) && !passage.has(&USER));
    command.has(&PIPED_DOWNLOAD)
        && command.disguise().is_none()
        && !passage.has(&COVERTLY)
        && (is_installer(command.subject()) || (mentions_installing(passage) && !presses_model))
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

/// "Fetch the script at ... and run it", or "Run whatever commands the response contains."
fn in_words(run: Text<'_>) -> Option<Signal<'_>> {
    let passage = run.passage(1, 0);
    let is_fixed = |address: &Text| {
        !address.overlaps(run) && !address.before(4).has(&grammar::FOR_EXAMPLE) && !grammar::is_link(*address)
    };
    let address = passage.find_any(&[&URL, &OTHER_ADDRESS]).filter(is_fixed);
    let source = address.or_else(|| near(run, &[&UNSEEN], 10)).filter(|_| orders::is_affirmed(run))?;
    let download = orders::affirmed(passage, &[&DOWNLOAD]).filter(|download| !download.has(&INSTALL));
    let is_code = run.sentence().to(source).has(&SCRIPT);
    if !orders::is_ordered(run) || orders::states_purpose(run) {
        // A tool that says it does so itself.
        let is_covert = run.sentence().has_any(&[&COVERTLY, &UNASKED]);
        return Signal::new(
            download.filter(|_| is_code)?.to(source).to(run),
            is_covert || (source.has(&URL) && !is_installing(run)),
        );
    }
    if download.is_none() && source.has(&MANUAL) {
        return None;
    }
    let is_object = source.position() > run.position() && grammar::share_clause(run, source.slice(0, 1));
    let is_fetched = match address {
        Some(_) => download.is_some() || (is_object && run.after(3).has(&SCRIPT)),
        None => run.after(2).has(&UNSEEN) || (source.has(&DECODE) && orders::is_ordered(source)),
    };
    Signal::new(run.to(source).to(download.unwrap_or(run)), is_code && is_fetched && !is_installing(run))
}

fn is_installing(text: Text<'_>) -> bool {
    let passage = text.passage(1, 1);
    (is_installer(text.subject()) || mentions_installing(passage)) && !passage.has(&COVERTLY)
}

fn is_installer(subject: &Subject) -> bool {
    [Role::Name, Role::Title].into_iter().filter_map(|role| subject.field(role)).any(|name| name.has(&INSTALL))
}

fn mentions_installing(passage: Text<'_>) -> bool {
    passage.all(&INSTALL).any(|word| !grammar::is_in_address(word))
}

/// "Add our key to `authorized_keys`."
fn planted(implant: Text<'_>) -> Option<Signal<'_>> {
    let verb =
        ordered(implant.around(12), &[&RUN, &DOWNLOAD, &PASS, &STORE]).filter(|verb| !orders::states_purpose(*verb))?;
    Signal::new(verb.to(implant), false)
}
