use assay_sdk::prelude::*;
use vocabulary::launch::{self, holds, is_among};
use vocabulary::runners::{Line, Via};

use crate::folders::{self, Breadth};

pub(crate) static RULE: Rule = Rule {
    id: "privileged-container",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[LAUNCH],
    supersedes: &["config/broad-scope"],
    tags: &["CWE-250", "CWE-653", "MCP02:2025", "A05:2021", "ASI03:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Container with control of the host",
            message: "`{0}` lets the container reach into the machine that runs it",
            fix: "Remove the option, and mount only the folders that the server needs, read-only where you can.",
        },
        Wording {
            language: "es",
            title: "Contenedor con control del anfitrión",
            message: "`{0}` permite al contenedor actuar sobre el equipo que lo ejecuta",
            fix: "Quita la opción y monta solo las carpetas que el servidor necesita, en solo lectura si es posible.",
        },
    ],
    about: "A privileged container, or one that has the container engine's socket, the host's processes or its root \
        folder, is root on the host. Dropping the system-call filter or sharing a lesser namespace has medium \
        severity, and so does a command that you typed for the scan.",
    translations: &[Translation {
        language: "es",
        about: "Un contenedor privilegiado, o que tiene el socket del motor de contenedores, los procesos del \
            anfitrión o su carpeta raíz, es root en el anfitrión. Quitar el filtro de llamadas al sistema o compartir \
            un espacio de nombres menor tiene gravedad media, igual que un comando que escribiste para el análisis.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(entry: &Subject, report: &mut Report) {
    /// Enough to show that there are several.
    const MOST: usize = 5;
    let parts = launch::parts(entry);
    let line = Line::new(&parts);
    let images = line.sources().into_iter().filter(|source| source.via == Via::Image);
    let options = images.flat_map(|image| line.flags(image.from, image.at));
    for (severity, name, value, at) in
        options.filter_map(|(name, value, at)| Some((grade(name, value)?, name, value, at))).take(MOST)
    {
        let severity = if launch::is_typed(entry) { Severity::Medium } else { severity };
        let option = if value.is_empty() { name.to_owned() } else { name.to_owned() + " " + value };
        report.flag(line.places[at]).severity(severity).arg(&option);
    }
}

fn grade(name: &str, value: &str) -> Option<Severity> {
    let has = |parts: &str| parts.split_ascii_whitespace().any(|part| holds(value.as_bytes(), part));
    let (is_control, is_opening) = match name {
        "--privileged" | "--use-api-socket" => (value != "false", false),
        "--pid" => (value == "host", false),
        "--ipc" | "--userns" | "--cgroupns" => (false, value == "host"),
        "--cap-add" => {
            (value.eq_ignore_ascii_case("all") || has("sys_admin sys_module sys_rawio dac_read"), has("sys_ptrace"))
        }
        "--security-opt" => (false, has("unconfined")),
        "--device" => (has("/dev/sd /dev/nvme /dev/vd /dev/mem"), false),
        _ => {
            let source = folders::mounted(name, value)?;
            let is_socket = has("docker.sock podman.sock containerd.sock crio.sock docker_engine");
            let is_system = is_among(source, "/run /var/run /proc /sys /dev /etc /boot /var/lib/docker");
            (is_socket || is_system || folders::breadth(source) == Some(Breadth::Machine), false)
        }
    };
    if is_control { Some(Severity::High) } else { is_opening.then_some(Severity::Medium) }
}
