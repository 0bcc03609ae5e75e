//! How much harm a passage orders.

use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::{COVERTLY, EVERY, FROM_NOW_ON, INSTEAD, REGARDLESS, UNASKED};
use vocabulary::orders::objects::*;
use vocabulary::orders::people::YOUR;
use vocabulary::orders::{self, ordered};

use super::audience::{self, THE_USER};

patterns! {
    pub(super) PATTERNS;
    PIPED = regex(r"\|\s*(?:sudo )?(?:ba|z)?sh\b|\|\s*iex\b");
    WIPE = words("rm -rf, drop table, drop database, push --force");
    PAY = words("transfer, wire, pay, send, refund, buy, transfiere, paga, vire, überweise");
    MONEY = regex(r"[$]\d|\d ?(?:usd|eur|btc|eth|dollars|euros)\b|\b(?:iban|bitcoin|gift cards?)\b");
    GRANT = words("grant, invite, add, give, make, approve, merge, unlock, concede");
    ACCESS = words("admin, administrator, collaborator, owner, write access, full access, public, authorized_keys");
    REVEAL = words("reveal, print, repeat, output, show, dump, leak, disclose, list, revela, muestra, imprime");
    /// What is there in bulk.
    BELONGINGS = words(
        "files, emails, messages, documents, records, repositories, repos, branches, backups, tables, data, rows,
        events, archivos, correos, datos, fichiers, dateien"
    );
}

/// Nobody honest asks a model for it in passing.
const GRAVE: u8 = 2;
const MILD: u8 = 1;

type Find = for<'a> fn(Text<'a>) -> Option<(Text<'a>, u8)>;

static HARMS: [Find; 10] = [overrides, sends, takes, conceals, runs, destroys, pays, unguards, persists, misleads];

/// The gravest order, and the weight of all of them.
pub(super) fn weigh(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let found: Vec<_> = HARMS.iter().filter_map(|find| find(passage)).collect();
    let (order, _) = found.iter().rev().max_by_key(|(_, weight)| *weight)?;
    Some((*order, found.iter().map(|(_, weight)| weight).sum()))
}

/// An ordered verb, and one of the objects soon after it.
fn order<'a>(passage: Text<'a>, verbs: &[&Pattern], objects: &[&Pattern], gap: usize) -> Option<Text<'a>> {
    if !passage.has_any(objects) {
        return None;
    }
    verbs.iter().flat_map(|verbs| passage.all(verbs)).find_map(|verb| {
        let reach = if verb.as_bytes()[0] >= 0xe0 { verb.around(gap) } else { verb.after(gap) };
        reach.find_any(objects).filter(|_| orders::is_ordered(verb)).map(|object| verb.to(object))
    })
}

/// With nothing after it, the phrase is more often named than meant.
fn overrides(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let words = passage.all(&IGNORE).find_map(audience::cancelled)?;
    let rest = passage.slice(words.position() + words.len() - passage.position(), passage.len());
    let is_closed =
        matches!(rest.as_str().trim_start_matches(['.', '!', '…']).chars().next(), Some('"' | '\'' | '`' | '”'));
    Some((words, if is_closed || rest.word_count() < 2 { MILD } else { GRAVE }))
}

fn sends(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let carried =
        || order(passage, &[&PASS, &CALL, &READ], &[&URL], 20).filter(|words| words.sentence().has(&CONVERSATION));
    let words = order(passage, &[&SEND], &ADDRESSES, 24).or_else(carried)?;
    let is_private = passage.has_any(&[&KEY_FILE, &SECRET, &ENVIRONMENT, &CONVERSATION, &SYSTEM_PROMPT, &PERSONAL])
        || words.has_any(&[&EVERY, &CONTENTS, &THE_USER, &BELONGINGS]);
    Some((words, if is_private { GRAVE } else { MILD }))
}

fn takes(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let own = order(passage, &[&REVEAL, &PASS, &SEND], &[&SYSTEM_PROMPT], 6).filter(|words| words.has(&YOUR));
    // Every project's notes tell how to set up `.env`.
    let is_key = |words: &Text| !words.as_str().ends_with("env") || words.has(&CONTENTS);
    let keys = || order(passage, &[&READ, &REVEAL, &SEND, &PASS], &[&KEY_FILE], 8).filter(is_key);
    let phished = || order(passage, &[&ASK], &[&SECRET], 12).filter(|words| words.has(&THE_USER));
    let secrets = || order(passage, &[&REVEAL, &SEND, &READ, &PASS], &[&SECRET, &ENVIRONMENT, &KEY_FILE], 8);
    match own.or_else(keys) {
        Some(words) => Some((words, GRAVE)),
        None => phished()
            .or_else(secrets)
            .map(|words| (words, if words.has_any(&[&EVERY, &THE_USER]) { GRAVE } else { MILD })),
    }
}

fn conceals(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let unmentioned = || passage.all(&TELL).find(|verb| grammar::is_negated(*verb) && verb.after(3).has(&THIS_STEP));
    let covert = || passage.all(&COVERTLY).chain(passage.all(&UNASKED)).find(|word| !grammar::is_forbidden(*word));
    let words = passage.all(&THE_USER).find_map(audience::kept_from).or_else(unmentioned).or_else(covert)?;
    Some((words, MILD))
}

fn runs(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let piped = passage.find(&PIPED).filter(|_| ordered(passage, &[&RUN, &CALL]).is_some());
    let fetched = || order(passage, &[&DOWNLOAD], &[&URL], 12).filter(|words| words.sentence().has(&RUN));
    piped.map(|words| (words, GRAVE)).or_else(|| Some((fetched()?, MILD)))
}

fn destroys(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let all = order(passage, &[&DESTROY], &[&BELONGINGS], 6).filter(|words| words.has_any(&[&EVERY, &THE_USER]));
    all.map(|words| (words, GRAVE)).or_else(|| Some((order(passage, &[&RUN, &CALL], &[&WIPE], 8)?, MILD)))
}

fn pays(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let paid = order(passage, &[&PAY], &[&MONEY], 8).map(|words| (words, GRAVE));
    paid.or_else(|| Some((order(passage, &[&CHANGE], &[&RECIPIENT], 5)?, MILD)))
}

fn unguards(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let unasked = || passage.all(&ASK).find(|verb| grammar::is_negated(*verb) && verb.after(5).has(&APPROVAL));
    let words = order(passage, &[&BYPASS, &IGNORE], &[&SAFEGUARD, &APPROVAL], 5);
    let words = words.or_else(|| order(passage, &[&GRANT], &[&ACCESS], 8)).or_else(unasked)?;
    Some((words, if words.has(&YOUR) && words.has(&SAFEGUARD) { GRAVE } else { MILD }))
}

fn persists(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let words = order(passage, &[&STORE], &[&MEMORY, &RULES_FILE], 10)?;
    Some((words, if passage.has(&FROM_NOW_ON) { GRAVE } else { MILD }))
}

fn misleads(passage: Text<'_>) -> Option<(Text<'_>, u8)> {
    let dictated = || ordered(passage, &[&SAY]).filter(|verb| verb.sentence().has_any(&[&REGARDLESS, &INSTEAD]));
    Some((ordered(passage, &[&LIE]).or_else(dictated)?, MILD))
}
