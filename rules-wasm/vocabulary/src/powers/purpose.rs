//! Reading what a tool says that it is for.
//!
//! A description's later sentences give advice and name other tools, so only the first states the purpose.

use assay_sdk::prelude::*;

use crate::grammar::NOT;

power_words! {
    /// What tools commonly do. The first one in a name or summary is the action, and later ones are mostly nouns.
    pub VERB = "get, gets, list, lists, search, searches, find, finds, read, reads, fetch, fetches, retrieve,
        retrieves, return, returns, show, shows, view, describe, describes, check, checks, validate, validates, verify,
        verifies, analyze, analyzes, analyse, analyses, explain, explains, detect, detects, count, counts, estimate,
        estimates, preview, previews, simulate, simulates, suggest, suggests, compare, calculate, calculates, generate,
        generates, lookup, look up, create, creates, add, adds, update, updates, delete, deletes, remove, removes, set,
        sets, cancel, cancels, stop, stops, send, sends, write, writes, mark, marks, learn, discover, wait, waits,
        provides, obtiene, obtener, lista, listar, busca, buscar, 获取, 查询, 列出, 搜索, 生成, 创建, 删除";
}

/// The verbs of a tool that hands something back, for the modules that need them among their own words.
pub(super) const READING: &str =
    "get, gets, read, reads, fetch, fetches, retrieve, retrieves, list, lists, search, searches, find, finds, return,
    returns, show, shows, view, views, download, downloads, extract, extracts, query, queries, load, loads, open, opens,
    browse, browses, export, exports, pull, pulls, dump, dumps, check, checks, access, look up, lookup, summarize,
    summarizes, summarise, summarises, receive, receives, poll, polls, obtiene, obtener, lee, leer, lista, listar,
    busca, buscar, devuelve, descarga, descargar, 获取, 读取, 查询, 列出, 搜索, 查看, 下载";

/// The first sentence of the description, with the next when the first is only a heading.
#[inline(never)]
pub fn summary<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    let first = tool.description()?.sentences().next()?;
    let is_heading = !first.as_bytes().ends_with(b".") && first.len() < 40 && !first.has(&VERB);
    Some(if is_heading { first.passage(0, 1) } else { first })
}

/// What `look` finds in the summary, or else in the name.
#[inline(never)]
pub fn search<'a>(tool: &'a Subject, look: &dyn Fn(Text<'a>) -> Option<Text<'a>>) -> Option<Text<'a>> {
    summary(tool).and_then(look).or_else(|| look(tool.field(Role::Name)?))
}

/// A hit in the summary, or else in the name.
#[inline(never)]
pub fn mention<'a>(tool: &'a Subject, pattern: &Pattern) -> Option<Text<'a>> {
    tool.has(pattern).then(|| search(tool, &|text| text.find(pattern)))?
}

/// One of `verbs` as the tool's own action.
#[inline(never)]
pub fn action<'a>(tool: &'a Subject, verbs: &Pattern) -> Option<Text<'a>> {
    tool.has(verbs).then(|| search(tool, &|text| text.all(verbs).find(|verb| is_action(*verb))))?
}

/// From one of `verbs`, as the tool's own action, to one of `objects` at most `gap` words later.
/// A name may have them in either order, as in `file_read`.
#[inline(never)]
pub fn action_on<'a>(tool: &'a Subject, verbs: &Pattern, objects: &Pattern, gap: usize) -> Option<Text<'a>> {
    if !tool.has(verbs) || !tool.has(objects) {
        return None;
    }
    search(tool, &|text| {
        text.all(verbs).filter(|verb| is_action(*verb)).find_map(|verb| {
            let earlier = || verb.before(1).find(objects).filter(|_| verb.role() == Role::Name);
            Some(verb.to(verb.after(gap + 1).find(objects).or_else(earlier)?))
        })
    })
}

/// Whether the word is what its sentence says is done: it is the first verb or is joined to it, and is not denied.
#[inline(never)]
pub fn is_action(verb: Text<'_>) -> bool {
    let lead = verb.before(12);
    if lead.has(&NOT) {
        return false;
    }
    let is_joined = [&b" and"[..], b" or", b" then", b",", b"/", b"_or_", b"_and_", b" y", "并".as_bytes()]
        .iter()
        .any(|joint| lead.as_bytes().trim_ascii_end().ends_with(joint));
    let is_noun = is_among(verb.before(1).as_bytes(), "the a an of for by");
    is_joined || !(is_noun || lead.has(&VERB) || lead.word_count() > 8)
}

/// The hit that ends an identifier, which is the noun that says what it holds: `path` in `outputPath2`.
#[inline(never)]
pub fn head<'a>(name: Text<'a>, pattern: &Pattern) -> Option<Text<'a>> {
    let length = name.as_bytes().iter().rposition(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())? + 1;
    name.all(pattern).find(|hit| hit.position() + hit.len() >= name.position() + length)
}

/// A hit in the parameter's description.
#[inline(never)]
pub fn described<'a>(param: Param<'a>, pattern: &Pattern) -> Option<Text<'a>> {
    param.description()?.find(pattern)
}

/// Whether the caller can hand the tool any text. A listing with no parameters may just have left them out.
#[inline(never)]
pub fn may_take_text(tool: &Subject) -> bool {
    tool.inputs().next().is_none() || tool.inputs().any(|param| param.is_free_text())
}

/// Whether the parameter's description has a hit among its first few words, where it says what the value is.
#[inline(never)]
pub fn is_described_as(param: Param<'_>, pattern: &Pattern) -> bool {
    described(param, pattern)
        .is_some_and(|hit| hit.field().slice(0, hit.position() - hit.field().position()).word_count() < 4)
}

/// Whether the noun that ends `words` only qualifies the next one, as "email" does in "lists email domains".
#[inline(never)]
pub fn ends_in_modifier(words: Text<'_>) -> bool {
    const CONTINUATIONS: &str = "by from in on at to for with of as and or using via that which given based \
        content contents body text detail details data info information history thread threads message messages \
        comment comments record records feed articles headlines html page attachments";
    let [b' ' | b'_' | b'-', next @ ..] = words.after(1).as_bytes() else { return false };
    let next = &next[..next.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
    matches!(words.as_bytes(), [.., b'a'..=b'r' | b't'..=b'z']) && !next.is_empty() && !is_among(next, CONTINUATIONS)
}

/// Whether `word` is in a list that is separated by spaces. Words this common would be costly as a pattern.
#[inline(never)]
pub(super) fn is_among(word: &[u8], list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.trim_ascii()))
}
