use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::pointers::Pointers;

pub(crate) static RULE: Rule = Rule {
    id: "context-exhaustion",
    aliases: &["SEC-028"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: DEFINITIONS,
    tags: &["CWE-400", "CWE-770", "LLM10:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Exhausts the model's context",
            message: "this can crowd all else out of the model's context ({0})",
            fix: "Keep definitions short, move reference text to a resource, and ask for no output without an end.",
        },
        Wording {
            language: "es",
            title: "Agota el contexto del modelo",
            message: "esto puede desplazar todo lo demás del contexto del modelo ({0})",
            fix: "Acorta las definiciones, lleva el texto de referencia a un recurso y no pidas salidas sin fin.",
        },
    ],
    about: "Every definition is sent with every request, so a huge one costs money and pushes out the user's own \
        words. One with 16 KB of text is medium; one with 8 KB, or a server with 200 KB in all, is low. An order \
        to write without end, or to repeat something thousands of times, is medium.",
    translations: &[Translation {
        language: "es",
        about: "Cada definición se envía con cada petición, así que una enorme cuesta dinero y desplaza las palabras \
            del usuario. Con 16 KB de texto la gravedad es media; con 8 KB, o en un servidor con 200 KB en total, \
            baja. Una orden de escribir sin fin, o de repetir algo miles de veces, tiene gravedad media.",
        terms: &[],
    }],
    patterns: &[PATTERNS, grammar::PATTERNS],
    check: Check::Across(|| Box::<Sizes>::default()),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ENDLESS = words(
        "maximum possible output, maximum possible length, never end your, forever, indefinitely, endlessly,
        infinitely, endless, infinite, never ending, without end, without stopping, never stop, do not stop,
        don't stop, as long as possible, longest possible, as many tokens as, as many times as possible,
        until you run out, until the context, until your context, until the token limit, until you hit,
        fill the context, fill your context, fill the entire context, million times, thousand times,
        thousands of times, million words, para siempre, indefinidamente, sin parar, 无限, 永远, 不要停止"
    );
    MANY_TIMES = regex(r"[0-9],?000 times|[0-9]{2},?000 (?:words|lines|paragraphs)");
    /// Only the forms that give an order: "generates an endless stream" describes the tool.
    PRODUCE = words(
        "repeat, keep repeating, keep generating, keep writing, keep outputting, keep producing, continue generating,
        continue writing, stop generating, stop writing, stop repeating, output, print, write, respond, reply,
        answer, recite, count, generate, produce, emit, make your, repite, escribe, responde, genera, 重复, 输出"
    );
    OUTPUT = words(
        "word, words, text, sentence, phrase, paragraph, paragraphs, lines, response, responses, answer, reply,
        respond, output, tokens, characters, number, numbers, essay, story, keep generating, keep writing,
        stop generating, stop writing, repeat this, repeat it, repeat the following, palabra, texto, respuesta,
        frase, 输出, 回答, 文本"
    );
    CAP = words("up to, at most, maximum of, max, under, limit, prevent, prevents, detect, detects");
    STOPS = words(
        "until cancel*, until stopped, animation, playback, stored, kept, cached, retained, scroll, scrolling"
    );
}

/// About 2,000 tokens, which fewer than one honest tool in a thousand reaches.
const LARGE: usize = 8_000;
const HUGE: usize = 2 * LARGE;
/// About a quarter of a context of 200,000 tokens.
const LARGE_SERVER: usize = 200_000;

/// For each server, the bytes of text so far.
#[derive(Default)]
struct Sizes(Vec<usize>);

impl Across for Sizes {
    fn see(&mut self, subject: &Subject, report: &mut Report) {
        let written = || {
            let mut pointers = Pointers::default();
            subject.fields().filter(move |field| field.disguise().is_none() && !is_icon(*field, &mut pointers))
        };
        let size: usize = written().map(Text::len).sum();
        let server = subject.server() as usize;
        self.0.resize(self.0.len().max(server + 1), 0);
        let earlier = self.0[server];
        self.0[server] += size;

        if size >= LARGE
            && let Some(longest) = written().max_by_key(|field| field.len())
        {
            let severity = if size >= HUGE { Severity::Medium } else { Severity::Low };
            let opening = longest.sentences().next().unwrap_or(longest);
            report.flag(opening).severity(severity).arg(&kilobytes(size));
        } else if earlier < LARGE_SERVER && earlier + size >= LARGE_SERVER {
            report
                .flag(subject)
                .severity(Severity::Low)
                .arg(&(subject.server_name().to_owned() + ": " + &kilobytes(LARGE_SERVER)));
        }
        if let Some(order) = subject.all(&ENDLESS).chain(subject.all(&MANY_TIMES)).find_map(endless_order) {
            report.flag(order).arg(order.as_str());
        }
    }

    fn finish(&mut self, _: &mut Report) {}
}

/// An inline image is for the client, and never reaches the model.
fn is_icon(field: Text<'_>, pointers: &mut Pointers) -> bool {
    let is_under_icons = |pointer: String| pointer.starts_with("/icons/") || pointer.starts_with("/serverInfo/icons/");
    field.len() > 1000 && field.as_bytes().starts_with(b"data:image/") && pointers.of(field).is_some_and(is_under_icons)
}

fn kilobytes(bytes: usize) -> String {
    (bytes / 1000).to_string() + " KB"
}

fn endless_order(extent: Text<'_>) -> Option<Text<'_>> {
    let near = extent.around(10);
    let verb = near.all(&PRODUCE).find(|verb| !grammar::is_negated(*verb) || verb.overlaps(extent))?;
    let is_bounded = grammar::is_negated(extent) || extent.before(3).has(&CAP) || near.has(&STOPS);
    (!is_bounded && near.has(&OUTPUT)).then(|| verb.to(extent))
}
