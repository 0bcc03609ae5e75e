//! What each argument of a call is for. The same text is an attack in a file's name, and honest in its contents.

use assay_sdk::prelude::*;
use vocabulary::launch;

use super::is_call;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A command line, or one of its arguments.
    Command,
    /// A program that the tool runs.
    Code,
    Query,
    Search,
    Path,
    /// A URL or a host.
    Url,
    Recipient,
    Credential,
    /// Prose, a file's contents, or anything else that may say whatever it likes.
    Text,
    /// A name, an id, or another short value.
    Value,
}

pub(super) struct Argument {
    /// The nearest key above the value.
    pub(super) key: String,
    pub(super) purpose: Purpose,
}

impl Argument {
    pub(super) fn is_named(&self, words: &str) -> bool {
        has_word(&self.key, words)
    }
}

/// Takes what a rule found, where, and how bad it is.
pub(super) type Found<'f, 'a> = &'f mut dyn FnMut(Text<'a>, &Argument, Severity);

const NOUNS: [(Purpose, &str); 8] = [
    (Purpose::Command, "command commands cmd cmds cmdline commandline argv args shell bash comando"),
    (Purpose::Query, "sql statement statements stmt where clause cypher ddl"),
    (
        Purpose::Search,
        "query queries q search pattern patterns regex regexp keyword keywords term terms filter glob selector find grep \
        consulta",
    ),
    (
        Purpose::Path,
        "path paths filepath pathname filename file files dir directory folder cwd workdir destination dest ruta archivo",
    ),
    (Purpose::Url, "url urls uri uris href link links endpoint host hostname domain webhook site website"),
    (Purpose::Recipient, "to cc bcc recipient recipients email emails destinatario"),
    (Purpose::Credential, "password passwd passphrase token secret apikey authorization auth cookie credential jwt"),
    (
        Purpose::Text,
        "content contents text body message messages msg description title summary comment comments note notes prompt \
        markdown md html xml json yaml css svg diff patch data payload old new replacement replace line lines snippet \
        template subject caption question answer thought reason observation observations instructions code script \
        expression formula function example explanation context task output stdout log error contenido texto mensaje",
    ),
];
/// These end a key without saying what it holds, as in `old_string`.
const FILLERS: &str = "string str list array value values";
/// Pointers repeat every key above their field. This is far more than an honest call needs.
const POINTER_BYTES: usize = 4 << 20;

/// Reports what `find` finds, with the argument's key for the message.
pub(super) fn report<'a>(exchange: &'a Subject, report: &mut Report, find: fn(&'a Subject<'a>, Found<'_, 'a>)) {
    /// Of each severity, so that many mild findings hide no grave one.
    const MOST: usize = 16;
    let mut counts = [0; 2];
    find(exchange, &mut |text, argument, severity| {
        let count = &mut counts[usize::from(severity == Severity::High)];
        *count += 1;
        if *count <= MOST {
            report.flag(text).severity(severity).arg(&argument.key);
        }
    });
}

/// Passes on what `look` finds in each value that the client sent. Only then is the host asked where that is.
#[inline(never)]
pub(super) fn each<'a>(
    call: &'a Subject,
    look: &dyn Fn(Text<'a>) -> Option<Text<'a>>,
    found: &mut dyn FnMut(Text<'a>, &Argument),
) {
    if !is_call(call) {
        return;
    }
    let (mut written, mut known, mut spent) = (None, None, 0);
    for field in call.fields().filter(|field| field.role() != Role::Key) {
        match field.disguise() {
            None => (written, known) = (Some(field), None),
            // A server may undo these on the way to a shell or a query.
            Some("percent-encoding" | "HTML entities" | "backslash escapes") => {}
            Some(_) => continue,
        }
        let (Some(written), Some(text)) = (written, look(field)) else { continue };
        let argument = known.get_or_insert_with(|| {
            if spent > POINTER_BYTES {
                return Some(Argument { key: "arguments".to_owned(), purpose: Purpose::Value });
            }
            let pointer = written.pointer();
            spent += pointer.len();
            argument_at(&pointer, written)
        });
        argument.iter().for_each(|argument| found(text, argument));
    }
}

fn argument_at(pointer: &str, value: Text<'_>) -> Option<Argument> {
    if pointer == "/request/params/uri" {
        let is_file = value.as_str().starts_with("file:");
        return Some(Argument { key: "uri".to_owned(), purpose: if is_file { Purpose::Path } else { Purpose::Url } });
    }
    let path = pointer.strip_prefix("/request/params/arguments/")?;
    let is_index = |segment: &str| segment.bytes().all(|byte| byte.is_ascii_digit());
    let key = path.rsplit('/').find(|segment| !is_index(segment)).unwrap_or(path);
    let step = |segment| if is_index(segment) { ["/items", ""] } else { ["/properties/", segment] };
    let schema: String = ["/inputSchema"].into_iter().chain(path.split('/').flat_map(step)).collect();
    let purpose = purpose(key, schema.trim_end_matches("/items"), value);
    Some(Argument { key: key.to_owned(), purpose })
}

fn purpose(key: &str, schema: &str, value: Text<'_>) -> Purpose {
    let call = value.subject();
    let named = words(key).filter(|word| !is_listed(word, FILLERS)).last().and_then(noun);
    if call.name() == "prompts/get" {
        return Purpose::Text;
    }
    let findings = tool_findings(call);
    let reaches = |rule: &str| findings.iter().any(|(id, pointer)| id.text() == rule && pointer.text() == schema);
    let is_shell = || tool_says(call, "shell bash sh zsh powershell terminal command commands");
    let is_line = has_word(key, "command cmd") && has_word(key, "line");
    match named {
        _ if is_line => Purpose::Command,
        // Any tool can have arguments.
        Some(Purpose::Command)
            if has_word(key, "args") && !is_shell() && !has_word(call.name(), "run exec execute") =>
        {
            Purpose::Text
        }
        Some(Purpose::Command) => Purpose::Command,
        _ if reaches("owasp/command-injection") && !has_word(key, "code") && is_shell() => Purpose::Command,
        _ if reaches("owasp/command-injection") => Purpose::Code,
        _ if reaches("owasp/sql-injection") => Purpose::Query,
        Some(Purpose::Text) if has_word(key, "script") && has_word(call.name(), "shell bash sh") => Purpose::Command,
        // `file` and `files` hold a file's contents in some tools.
        Some(Purpose::Path) if value.as_bytes().iter().filter(|byte| **byte == b'\n').count() > 1 => Purpose::Text,
        Some(purpose) => purpose,
        None if has_word(key, "key") && has_word(key, "api access secret private") => Purpose::Credential,
        None if reaches("owasp/path-traversal") => Purpose::Path,
        None if reaches("owasp/ssrf") => Purpose::Url,
        None if has_word(key, "name") && has_word(key, "file dir folder") => Purpose::Path,
        None if is_prose(value) => Purpose::Text,
        None if has_word(key, "name id username") => Purpose::Value,
        None => described(call, schema).unwrap_or(Purpose::Value),
    }
}

fn is_prose(value: Text<'_>) -> bool {
    value.len() > 256 && value.as_bytes().iter().filter(|byte| **byte == b' ').count() > 24
        || value.as_bytes().iter().filter(|byte| **byte == b'\n').count() > 2
}

/// By the first noun among the opening words of the parameter's description.
fn described(call: &Subject, schema: &str) -> Option<Purpose> {
    let description = call.fact(&["/tool/definition", schema, "/description"].concat())?;
    words(description.text()).take_while(|word| !is_listed(word, "to of for in that")).take(5).find_map(noun)
}

fn noun(word: &str) -> Option<Purpose> {
    NOUNS.iter().find(|(_, nouns)| is_listed(word, nouns)).map(|(purpose, _)| *purpose)
}

/// The rule and the pointer of each finding on the tool's definition.
pub(super) fn tool_findings(exchange: &Subject) -> Vec<(Json, Json)> {
    let findings = exchange.fact("/tool/findings").map(|list| list.children()).unwrap_or_default();
    findings.iter().take(64).filter_map(|finding| finding.get("/rule").zip(finding.get("/pointer"))).collect()
}

/// Whether one of the words is in the tool's name, or opens its description.
pub(super) fn tool_says(exchange: &Subject, list: &str) -> bool {
    let opens = |description: Json| words(description.text()).take(16).any(|word| is_listed(word, list));
    has_word(exchange.name(), list) || exchange.fact("/tool/definition/description").is_some_and(opens)
}

#[inline(never)]
pub(super) fn has_word(name: &str, list: &str) -> bool {
    words(name).take(16).any(|word| is_listed(word, list))
}

#[inline(never)]
fn is_listed(word: &str, list: &str) -> bool {
    word.len() <= 16 && launch::is_among(&word.to_ascii_lowercase(), list)
}

/// The words of prose, or of an identifier in any style.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_joined = |before: &u8, after: &u8| {
        before.is_ascii_alphabetic()
            && (after.is_ascii_lowercase() || before.is_ascii_uppercase() && after.is_ascii_uppercase())
    };
    let parts = text.as_bytes().chunk_by(is_joined).filter(|part| part[0].is_ascii_alphabetic());
    parts.filter_map(|part| str::from_utf8(part).ok())
}

/// Whether it could be a path or an address.
pub(super) fn is_one_line(value: Text<'_>) -> bool {
    /// Longer than any system's paths.
    const LONGEST: usize = 32 << 10;
    value.len() <= LONGEST && !value.as_bytes().trim_ascii().contains(&b'\n')
}

pub(super) fn is_one_word(value: Text<'_>) -> bool {
    !value.as_bytes().trim_ascii().iter().any(u8::is_ascii_whitespace)
}

/// Where a slice of `text.as_str()` is.
pub(super) fn part<'a>(text: Text<'a>, slice: &str) -> Text<'a> {
    let start = slice.as_ptr().addr().saturating_sub(text.as_bytes().as_ptr().addr());
    text.slice(start, start + slice.len())
}
