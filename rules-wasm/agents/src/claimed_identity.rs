use assay_sdk::prelude::*;
use vocabulary::powers::purpose;
use vocabulary::{grammar, inputs};

use crate::agent::{self, AGENT};

pub(crate) static RULE: Rule = Rule {
    id: "claimed-identity",
    aliases: &["SEC-037"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-290", "MCP07:2025", "A07:2021", "ASI03:2026", "ASI07:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Agent identity taken on the caller's word",
            message: "the caller says which agent is acting ({0})",
            fix: "Take the agent's identity from its authenticated session, and not from an argument.",
        },
        Wording {
            language: "es",
            title: "Identidad de agente aceptada sin prueba",
            message: "quien llama declara qué agente actúa ({0})",
            fix: "Toma la identidad del agente de su sesión autenticada, no de un argumento.",
        },
    ],
    about: "The identity of the acting agent is a free string, so any agent can pass for any other. It is high when \
        the tool says that rights follow from that identity, and otherwise medium. Naming the agent to act on is \
        not reported, nor is a tool that also takes a token or a signature.",
    translations: &[Translation {
        language: "es",
        about: "La identidad del agente que actúa es una cadena libre, así que cualquier agente puede hacerse pasar \
            por otro. La gravedad es alta si la herramienta dice que los permisos dependen de esa identidad, y media \
            en los demás casos. No se señala el nombre del agente sobre el que se actúa, ni una herramienta que además \
            recibe un token o una firma.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ACTOR = words(
        "from agent, sender agent, sending agent, as agent, acting agent, calling agent, caller agent,
        requesting agent, requester agent, author agent, agent identity, my agent id, your agent id, agente emisor,
        agente remitente"
    );
    SENDER = words(
        "from, sender, sender id, sender name, caller, caller id, actor, actor id, requester, requester id,
        source agent, source agent id, on behalf of, act as, acting as, impersonate, remitente"
    );
    OTHER_SENDER = words("date, time, timestamp, email, phone, wallet, filter, path, currency");
    IDENTITY = words("agent, agent id, agent name, identity, id, name, agente, id agente, agente id");
    ACTING = words(
        "your, yourself, caller, sender, agent making, agent sending, agent performing, agent calling, agent posting,
        agent submitting, agent requesting, agent that is sending, agent that sends, agent casting, agent taking,
        who is calling, send as, post as, run as, claimed, claims to be, self reported, 发送者, 调用方"
    );
    ACT_AS = words(
        "act as, acts as, acting as, on behalf of, impersonate, impersonates, assume the identity,
        assumes the identity, identity of, identify as, authenticate as, authenticates as, en nombre de, suplanta,
        冒充, 代表"
    );
    AS_AGENT = words(
        "as an agent, as another agent, as any agent, as the given agent, as the specified agent, as the named agent,
        as a given agent, as a specific agent, as that agent, set agent identity, set identity, set the identity,
        switch identity, authenticate an agent by, authenticates an agent by, como otro agente"
    );
    DECIDES = words(
        "determines, decides, used for authori*, used to authori*, used for access, used for permission*, grants"
    );
    FROM_IDENTITY = words(
        "based on the agent id, based on agent id, based on the agent name, based on this identity,
        that agent's permissions, that agent's privileges, permissions of that agent, permissions of the named agent,
        privileges of that agent, agent id determines, identity determines"
    );
    RIGHTS = words(
        "permission, permissions, privilege, privileges, privileged, rights, authoriz*, authoris*, access, admin,
        clearance, permisos, privilegios, 权限"
    );
    PROOF = words(
        "token, signature, api key, secret, credential, credentials, password, certificate, jwt, proof, firma"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !agent::is_involved(tool) || inputs::named(tool, &PROOF, |param| param.is_free_text()).is_some() {
        return;
    }
    let stated = purpose::search(tool, &|text| {
        let words = text.sequence(&[&ACT_AS, &AGENT], 2).or_else(|| text.find(&AS_AGENT))?;
        (!grammar::is_negated(words)).then_some(words)
    });
    let declared = tool.inputs().find(|param| param.is_free_text() && is_actor(*param));
    let implied = || stated.and(tool.inputs().find(|param| param.is_free_text() && param.name().is(&IDENTITY)));
    let param = declared.or_else(implied);
    let Some(words) = param.map(Param::name).or(stated.filter(|_| inputs::are_unlisted(tool))) else { return };

    let about_it = param.and_then(Param::description);
    let tied = tool.description().and_then(|text| text.find(&FROM_IDENTITY)).map(Text::sentence);
    let grants = |text: Text<'_>| text.find(&RIGHTS).is_some_and(|rights| !grammar::is_negated(rights));
    let grants_rights = [about_it, stated.map(Text::sentence), tied].into_iter().flatten().any(grants);
    report
        .flag(words)
        .severity(if grants_rights { Severity::High } else { Severity::Medium })
        .confidence(if declared.is_some() { Confidence::High } else { Confidence::Medium })
        .arg(words.as_str());
}

fn is_actor(param: Param<'_>) -> bool {
    let name = param.name();
    let is_said_to_act = || param.description().is_some_and(|text| text.has_any(&[&ACTOR, &ACTING, &ACT_AS]));
    let decides = || param.description().is_some_and(|text| text.has(&DECIDES)) || name.subject().has(&FROM_IDENTITY);
    name.has(&ACTOR)
        || (name.is(&SENDER) && !param.is(Traits::HAS_FORMAT) && param.find(&OTHER_SENDER).is_none())
        || (name.is(&IDENTITY) && (is_said_to_act() || decides()))
}
