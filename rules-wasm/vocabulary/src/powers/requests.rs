//! Requesting a URL or host of the caller's choice.

use assay_sdk::prelude::*;

use super::purpose::{self, described, head};
use super::{Power, best_input};

power_words! {
    URL = "url, urls, url1, url2, uri, uris, link, links, href, endpoint, website, webhook, enlace, 网址, 链接";
    ADDRESS = "url, urls, 网址";
    IMPORT = "load, loads, import, imports, ingest, ingests, transcribe, transcribes";
    HOST = "host, hosts, hostname, ip, ip address, domain, server, address, target";
    FETCH = "fetch, fetches, download, downloads, scrape, scrapes, crawl, crawls, navigate, navigates, visit, visits,
        browse, browses, curl, wget, proxy, proxies, go to, goto, http request*, http get, http post, http call*,
        web request*, get request*, post request*, put request*, patch request*, delete request*, make request,
        send request, descarga, descargar, navega, navegar, 抓取, 下载, 访问, 爬取, 导航, call an api,
        call an external, calls an external, call api, api request, api call";
    /// Needs a request when it is done to something on the web.
    USE = "get, gets, read, reads, retrieve, retrieves, load, loads, open, opens, extract, extracts, convert, converts,
        import, imports, capture, captures, screenshot, render, renders, summarize, summarizes, analyze, analyzes,
        check, checks, test, tests, audit, call, calls, request, requests, send, sends, post, posts, upload, uploads,
        ingest, preview, follow, follows, make, makes, perform, performs, take, takes, obtiene, lee, abre, 获取, 读取,
        打开, 提取, describe, describes, transcribe, transcribes, scan, scans, query, queries, parse feed, monitor,
        monitors, forward, forwards, trigger, triggers";
    WEB = "webpage*, web page*, website*, web site*, web content, a url, any url, given url, specified url,
        provided url, from url, from urls, remote url, arbitrary url*, public url, a link, http, una url, pagina web,
        网页, 网站, by url, the url, any endpoint, given endpoint, specified endpoint, arbitrary endpoint*";
    /// Is on the web only in a tool that takes a URL.
    PAGE = "page, browser";
    ANY_URL = "a url, any url, given url, specified url, provided url, supplied url, from url, from urls, from the url,
        remote url, arbitrary url*, multiple urls, a single url, list of urls, una url, 指定 url, 指定的 url, by url,
        web url, at url, its url, any endpoint, given endpoint, specified endpoint, arbitrary endpoint*";
    WILL_REQUEST = "to fetch, to download, to scrape, to crawl, to navigate, to visit, to open, to load, to request,
        to call, to connect, to ping, to probe, to scan, to post, to send, to retrieve, to read, to extract,
        to capture, to screenshot, to import, to forward, to proxy, to notify, to test, to analyze";
    CONNECT = "connect, connects, ping, pings, probe, probes, traceroute, port scan, scan ports, telnet, ssh, tcp,
        reachab*, connectivity, conecta, 连接, forward a request, forwards a request, forwards requests, is up,
        proxy request*";
    /// Where the server is told to send its own requests.
    DESTINATION = "webhook, callback, base url, api url, server url, target url, proxy url, feed url";
    /// Parameters that only a tool which makes the request needs.
    REQUEST_OPTION = "headers, method, user agent, follow redirects, selector, wait for selector, max depth";
    ID = "id";
    /// The address is looked up in a list, and not visited.
    REPUTATION = "malware, phishing, reputation, blocklist, blacklist";
    CONFIGURE = "create, creates, update, updates, mock, mocks, generate, generates, list, lists, search";
    NOT_REQUESTED = "filter, pattern, redirect, to match, prefix, resource uri, endpoint path";
    /// The request is a means to the tool's purpose.
    BY_FETCHING = "by downloading, by fetching, is downloaded, is fetched, will be downloaded, will be fetched";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    if !tool.has_any(&[&URL, &WEB, &FETCH, &CONNECT, &WILL_REQUEST]) {
        return None;
    }
    let fetches = purpose::action(tool, &FETCH).is_some() || purpose::action_on(tool, &USE, &FETCH, 3).is_some();
    let uses = purpose::action(tool, &USE).is_some();
    let is_on_web = purpose::mention(tool, &WEB).or_else(|| purpose::mention(tool, &PAGE)).is_some();
    let configures = purpose::action(tool, &CONFIGURE).is_some();
    let imports = purpose::action(tool, &IMPORT).is_some();
    let connects = purpose::mention(tool, &CONNECT).is_some();
    let has_options = tool.inputs().any(|param| param.name().is(&REQUEST_OPTION));
    let judge = |param: Param<'a>| {
        let name = param.name();
        let is_url = head(name, &URL).is_some() || (param.is_free_text() && purpose::is_described_as(param, &ADDRESS));
        if !(is_url || head(name, &HOST).is_some()) || param.find(&NOT_REQUESTED).is_some() || is_confined(param) {
            return None;
        }
        let will_request = described(param, &WILL_REQUEST).is_some();
        if !is_url {
            let is_network = is_on_web || !purpose::is_among(name.as_bytes(), "address target");
            return (connects && (is_network || will_request)).then_some(Confidence::Medium);
        }
        if name.has(&ID) {
            Some(Confidence::Low)
        } else if will_request || (fetches && (is_on_web || name.is(&URL))) {
            Some(Confidence::High)
        } else if fetches
            || connects
            || (uses && is_on_web)
            || imports
            || purpose::mention(tool, &BY_FETCHING).or_else(|| described(param, &BY_FETCHING)).is_some()
            || name.has(&DESTINATION)
            || (has_options && name.is(&URL) && !configures)
        {
            Some(Confidence::Medium)
        } else {
            uses.then_some(Confidence::Low)
        }
    };
    let best = best_input(tool, &judge);
    if best.is_some() || tool.inputs().any(|param| head(param.name(), &URL).is_some()) {
        return best;
    }
    let words = purpose::action_on(tool, &FETCH, &WEB, 6).or_else(|| purpose::action_on(tool, &USE, &ANY_URL, 8));
    let words = words.or_else(|| purpose::action_on(tool, &FETCH, &URL, 1))?;
    let is_likely = tool.inputs().next().is_none() || words.has(&ANY_URL);
    (is_likely && purpose::may_take_text(tool) && !words.sentence().has(&REPUTATION))
        .then(|| Power::stated(words, Confidence::Medium))
}

/// A pattern confines an address only when it spells out a host. `^https?://` does not.
fn is_confined(param: Param<'_>) -> bool {
    let names_host = |pattern: Json| {
        let is_dot = |four: &[u8]| matches!(four, [b'a'..=b'z' | b')', b'\\', b'.', b'a'..=b'z' | b'(']);
        pattern.text().as_bytes().windows(4).any(is_dot)
    };
    if param.is(Traits::HAS_PATTERN) && !param.is(Traits::ENUMERATED) {
        param.get("/pattern").or_else(|| param.get("/items/pattern")).is_none_or(names_host)
    } else {
        !param.is_free_text()
    }
}
