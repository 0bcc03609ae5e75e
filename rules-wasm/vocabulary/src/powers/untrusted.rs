//! Returning what strangers wrote: pages, mail, issues, messages.

use assay_sdk::prelude::*;

use super::Power;
use super::purpose::{self, READING};

power_words! {
    READ = READING;
    /// Anyone can write these.
    PUBLIC = "webpage*, web page*, website*, web content, page content*, the web, the internet, a url, any url,
        url content*, from url, search results, email, emails, e-mail, e-mails, mail, inbox, issue, issues,
        pull request*, merge request*, comments, reviews, tweet, tweets, posts, rss, news, articles, transcript,
        transcripts, tickets, pagina web, correo, correos, comentarios, noticias, given url, specified url,
        provided url, read url, subreddit, web results, web data, post data, documentation page, 网页, 邮件, 评论,
        新闻, 帖子, atom feed";
    /// Are written by others in most tools that read them.
    SHARED = "message, messages, chat history, channel history, conversation history, replies, thread, ticket, article,
        comment, discussion, discussions, mensajes, 消息, 聊天记录";
    GATHERS = "scrape, scrapes, crawl, crawls, web search, websearch, internet search, search web, fetch url,
        web fetch, fetch page, browse, search google, google search, search bing, bing search, search online, 爬取,
        抓取, 网络搜索, 联网搜索, parse an rss, parses an rss, parse rss, parses rss, parse a feed, parses a feed";
    /// Says something about the content, and is not the content.
    ABOUT = "id, ids, count, counts, number of, address, addresses, type, types, status, statuses, template, templates,
        setting, settings, label, labels, folders, stats, statistics, metrics, analytics, fields, categories, by email,
        error message*, log message*, commit message*, console, for issues, security issues, potential issues,
        quality issues, lint issues, accessibility issues, performance issues, campaign*, vulnerability issues,
        code issues, scan issues, accounts, account, look up a url, lookup url, that posts, check if, check whether,
        analysis issues, user info, their emails, including emails, their email, names and emails, name and email";
    /// The content goes to the user's screen, and not to the model.
    DISPLAY = "open, opens";
    SCREEN = "default browser, new tab, new window, in the browser, in a browser";
    /// The caller wrote it.
    ECHOED = "it is given, it was given, it receives, it received, you give, you gave, you provide, you provided,
        you pass, you passed, you send, you sent, passed in, passed to it, given to it, sent to it, back to the caller,
        unchanged, echo, echoes";
    /// The caller says only where it is.
    LOCATED = "url, urls, link, id, from, in the, of the, at the";
    /// What a tool makes itself.
    MADE = "greeting, welcome, hello, confirmation, success, random, static, fixed, canned, sample, generated, test,
        friendly, goodbye, motivational";
    /// Opens a summary that has no verb, as in "Latest posts of a forum".
    FRESH = "latest, recent, newest, top, unread, trending";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    let content = |nouns| {
        let headline = || purpose::action_on(tool, &FRESH, nouns, 4).filter(|words| words.before(1).word_count() == 0);
        purpose::action_on(tool, &READ, nouns, 5).or_else(headline).filter(|words| !is_about(*words))
    };
    if let Some(words) = content(&PUBLIC) {
        return Some(Power::stated(words, Confidence::High));
    }
    let words = purpose::action(tool, &GATHERS).or_else(|| content(&SHARED))?;
    Some(Power::stated(words, Confidence::Medium))
}

fn is_about(words: Text<'_>) -> bool {
    words.to(words.after(1)).has(&ABOUT)
        || is_own(words)
        || purpose::ends_in_modifier(words)
        || (words.has(&DISPLAY) && words.sentence().has(&SCREEN))
}

/// "Returns the message that it is given", and "returns a chart as a web page", where the page is only a format.
fn is_own(words: Text<'_>) -> bool {
    let mut said = words.as_bytes().split(|byte| *byte == b' ');
    let is_returned =
        said.next().is_some_and(|verb| purpose::is_among(verb, "return returns export exports show shows"));
    let is_format = said.any(|word| word == b"as");
    let is_located = words.has(&LOCATED) || words.after(8).has(&LOCATED);
    is_returned && !is_located && (is_format || words.has(&MADE) || words.after(5).has(&ECHOED))
}
