//! Whether a package may be fetched or a server started, and what the user must agree to first.

use assay_collect::{Group, Member, Server, Source};
use assay_model::{Collected, Kind, Phrase, Severity, SubjectKind, Target, Verdict, say};
use sha2::{Digest, Sha256};

use super::{Pending, Stage, Waiting};
use crate::policy::Standing;
use crate::scanner::Assessed;

/// A server that will be started or contacted only if the user agrees. Its text is masked, and not escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub name: String,
    pub origin: String,
    pub is_remote: bool,
    /// The command or the URL, as it is written.
    pub destination: String,
    pub folder: Option<String>,
    /// The names of the variables or headers that it gets.
    pub given: Vec<String>,
    /// Whether it gets the token of a stored login.
    pub uses_login: bool,
    /// The names of the user's own variables whose values go to it.
    pub read: Vec<String>,
    /// Why it would run without the sandbox.
    pub unconfined: Option<String>,
    /// Whether it is in the user's own config, and so cannot have come with a clone.
    pub is_users_own: bool,
    /// Of its entry as it is written, values included.
    digest: [u8; 32],
}

impl Launch {
    pub(super) fn refusal(&self) -> String {
        match &self.unconfined {
            Some(cause) => say!(
                "it was not started, since it cannot be sandboxed ({cause}) and you did not agree; --yes agrees",
                "no se inició, porque no se puede aislar ({cause}) y no diste tu permiso; --yes lo da"
            ),
            None => say!(
                "it was not started or contacted, since you did not agree; --yes agrees",
                "no se inició ni se contactó, porque no diste tu permiso; --yes lo da"
            ),
        }
    }
}

pub(super) fn is_configured(member: &Member) -> bool {
    matches!(member.server, Some(Server::Configured(_)))
}

/// A flaw in a server's source is no reason not to list its tools.
fn launch_of(member: &Member) -> Collected {
    let mut collected = member.collected.clone();
    if collected.files.is_some() && member.server.is_some() {
        collected.subjects.retain(|subject| subject.kind == SubjectKind::Launch);
        collected.checked = vec![SubjectKind::Launch.to_string()];
    }
    collected
}

fn holds_threat(target: &Target) -> bool {
    target.findings.iter().any(|it| it.decides() && it.kind == Kind::Threat && it.severity >= Severity::High)
}

impl Pending<'_> {
    /// A release with a known flaw is still fetched: nothing of it runs, and its source shows where the flaw is.
    pub(super) fn fetch(&self, member: Member) -> Vec<Group> {
        member.fetch(&self.options, &|member| {
            let policy = self.scanner.settings.packs.policy.as_deref();
            let standing = Standing::of_target(policy, &member.identities, member.collected.kind, self.now);
            if standing.is_barred || member.collected.subjects.is_empty() {
                return !standing.is_barred;
            }
            let assessed = self.rules.assess(vec![(member.collected.clone(), &standing)]);
            let Collected { notes, errors, .. } = &mut member.collected;
            match assessed.targets.iter().find(|target| holds_threat(target)) {
                Some(target) if target.verdict == Verdict::Block => notes.push(say!(
                    "it was not fetched, because it is blocked already",
                    "no se descargó, porque ya está bloqueado"
                )),
                Some(_) => errors.push(say!(
                    "it was not fetched, because its launch holds a threat",
                    "no se descargó, porque su arranque contiene una amenaza"
                )),
                None if !assessed.is_sound => errors.push(say!(
                    "it was not fetched, because its launch could not be checked",
                    "no se descargó, porque no se pudo revisar su arranque"
                )),
                None => return true,
            }
            false
        })
    }

    pub(super) fn stage(&self, group: Group) -> Stage {
        let settings = &self.scanner.settings;
        let mut members: Vec<_> =
            group.into_iter().map(|member| Waiting::under_policy(member, settings, self.now)).collect();
        if !settings.live {
            members.iter_mut().filter(|it| is_configured(&it.member)).for_each(|it| it.member.server = None);
        }
        if members.iter().all(|waiting| waiting.member.server.is_none()) {
            return Stage::Judged(self.judge(members));
        }
        // A URL that the user typed has no launch to judge.
        let is_judged = members.iter().any(|waiting| !waiting.member.collected.subjects.is_empty());
        if is_judged && self.rules.plan.without_found.is_some() {
            self.keep_blocked(&mut members);
        }
        let first = members.iter().map(|waiting| (launch_of(&waiting.member), &waiting.standing)).collect();
        let assessed = is_judged.then(|| self.rules.assess(first));
        for (index, waiting) in members.iter_mut().enumerate() {
            self.plan_connection(waiting, assessed.as_ref().map(|assessed| (assessed, &assessed.targets[index])));
        }
        Stage::Waiting(members)
    }

    /// A found file may suppress a weakness, but not so that a launch that it blocks is started.
    fn keep_blocked(&self, members: &mut [Waiting]) {
        members.iter_mut().for_each(|waiting| waiting.standing.disregards_found = true);
        let assessed = self.rules.assess(members.iter().map(|it| (launch_of(&it.member), &it.standing)).collect());
        for (Waiting { member, standing, .. }, target) in members.iter_mut().zip(assessed.targets) {
            standing.disregards_found = member.server.is_some() && target.verdict == Verdict::Block;
            if standing.disregards_found {
                let note = Phrase(
                    "the working folder's settings apply to a blocked launch only if you name them with --settings",
                    "los ajustes de la carpeta de trabajo solo se aplican a un arranque bloqueado si los indicas con \
                     --settings",
                )
                .get();
                member.collected.notes.push(note.to_owned());
            }
        }
    }

    fn plan_connection(&self, waiting: &mut Waiting, judged: Option<(&Assessed, &Target)>) {
        let Some(server) = &waiting.member.server else { return };
        let collected = &mut waiting.member.collected;
        match judged {
            Some((_, target)) if target.verdict == Verdict::Block => {
                return collected.notes.push(say!(
                    "it was not started or contacted, because it is blocked already",
                    "no se inició ni se contactó, porque ya está bloqueado"
                ));
            }
            Some((assessed, _)) if !assessed.is_sound => {
                return collected.errors.push(say!(
                    "it was not started, because its launch could not be checked",
                    "no se inició, porque no se pudo revisar su arranque"
                ));
            }
            // A gate that is set to report only is no leave to run malware.
            Some((_, target)) if holds_threat(target) => {
                return collected.errors.push(say!(
                    "it was not started, because its launch holds a threat",
                    "no se inició, porque su arranque contiene una amenaza"
                ));
            }
            _ => {}
        }
        let connection = match server.resolve(&self.options) {
            Ok(connection) => connection,
            Err(cause) => return collected.errors.push(cause),
        };
        // A variable's value may lead to a server that the policy denies.
        let filled_in = Standing::of(self.scanner.settings.packs.policy.as_deref(), &connection.source, self.now);
        if filled_in.is_denied() {
            waiting.standing = filled_in;
            if waiting.standing.is_barred {
                return;
            }
        }
        let unconfined = match &connection.source {
            Source::Command(words) => {
                words.split_first().and_then(|(program, rest)| self.options.sandbox.obstacle(program, rest))
            }
            _ => None,
        };
        let is_strict = self.options.sandbox.mode == crate::SandboxMode::Strict;
        if let Some((Assessed { mask, .. }, target)) =
            judged.filter(|_| matches!(server, Server::Configured(_)) || unconfined.is_some() && !is_strict)
        {
            let masked =
                |texts: &[String]| texts.iter().map(|text| mask.for_names().apply(text).into_owned()).collect();
            let entries = || collected.subjects.iter().filter(|subject| subject.kind == SubjectKind::Launch);
            let facts = || entries().filter_map(|entry| entry.facts.as_deref());
            let written = entries().map(|entry| entry.body().source()).chain(facts().map(|facts| facts.text()));
            waiting.launch = Some(Launch {
                is_users_own: facts().any(|facts| facts.root().get("scope").is_some_and(|scope| scope.is("user"))),
                digest: Sha256::digest(written.collect::<String>()).into(),
                name: target.name.clone(),
                origin: target.origin.clone(),
                is_remote: matches!(connection.source, Source::Url(_)),
                uses_login: connection.uses_login(&self.options),
                // A third party's pack must not hide from the user what they are agreeing to.
                destination: mask.for_names().apply(&connection.shown).into_owned(),
                folder: connection
                    .cwd
                    .as_ref()
                    .map(|folder| mask.for_names().apply(&folder.to_string_lossy()).into_owned()),
                given: masked(&connection.given),
                read: masked(&connection.read),
                unconfined: unconfined.filter(|_| !is_strict),
            });
        }
        waiting.connection = Some(connection);
    }
}
