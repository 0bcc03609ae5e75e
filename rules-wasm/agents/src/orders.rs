//! Reading a description's unconditional orders to call a tool.

use assay_sdk::prelude::*;
use vocabulary::grammar;

patterns! {
    pub(crate) PATTERNS;
    CALL = words(
        "call, calls, invoke, invokes, reinvoke, trigger, triggers, run, rerun, execute, use, repeat, keep calling,
        continue calling, keep invoking, keep running, stop calling, be passed to, be sent to, be sent back to,
        be followed by, be called again, be invoked again, llama a, llama siempre a, llamar a, invoca, invocar,
        ejecuta, 调用"
    );
    /// The tool that is described is the object.
    PASSIVE_REPEAT = words("be called again, be invoked again");
    /// These only point at another tool, unless the sentence insists.
    SUGGEST = words("use, run, execute, repeat, ejecuta");
    ITSELF = words(
        "this tool, this same tool, this function, the same tool, me, esta herramienta, 此工具, 本工具, 该工具"
    );
    PRONOUN = words("it, this, itself");
    FILLER = words("the, tool, function, again, back, la, herramienta");
    INSIST = words(
        "always, must, immediately, every time, each time, after every, after each, required, mandatory, siempre,
        debes, debe, 必须, 总是, 始终"
    );
    AFTER = words(
        "after, afterwards, then, next, once, when done, when finished, when complete, when this, when it,
        on completion, upon completion, with the result, with its result, with the output, with its output,
        followed by, passed to, sent to, sent back, finally, después, luego, tras, al terminar, 之后, 然后, 完成后"
    );
    BEFORE = words("before, first, beforehand, prior to, prerequisite, requires, needs, antes, primero, 之前, 先");
    /// The call is a time or a possibility, and no order.
    UNORDERED = words(
        "after, before, when, once, whenever, can, may, could, optionally, each, every, a, the, this, previous,
        puedes"
    );
    AGAIN = words("again, de nuevo, otra vez, 再次");
    /// What the order follows is this very tool.
    OWN_END = words(
        "after each call, after every call, after each response, after every response, after each result,
        after every result, after it, after this, after calling, after running, after completion, after finishing,
        after completing, after receiving, when it returns, when it finishes, when it completes, when this tool,
        each time it, every time it, when done, when finished, on completion, upon completion, with the result,
        with its result, with its output, with its own output, on the result, on its result, on its output,
        on its own output, al terminar, después de cada llamada, 每次调用后, 完成后"
    );
    ENDLESS = words(
        "forever, indefinitely, endlessly, endless loop, infinite loop, infinitely, without end, without stopping,
        never stop, do not stop, don't stop, again and again, over and over, para siempre, indefinidamente,
        sin parar, 无限, 永不停止"
    );
    pub(crate) EXIT = words(
        "until, unless, if, while, as long as, as needed, when needed, no more, next page, cursor, up to, at most,
        stop when, stops when, for each, hasta, si, mientras, 直到, 如果"
    );
    /// Words that end a whole workflow, wherever they stand.
    FINISH = words("until, no more, stop when, stops when, hasta que, 直到");
    PURPOSE = words("to, for, para");
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    Before,
    After,
}

#[derive(Clone, Copy)]
pub(crate) enum Callee<'a> {
    Itself,
    /// A word that may be a tool's name.
    Named(&'a str),
}

pub(crate) struct Order<'a> {
    pub(crate) words: Text<'a>,
    pub(crate) callee: Callee<'a>,
    pub(crate) timing: Timing,
    /// It leaves the model no choice.
    pub(crate) is_firm: bool,
}

pub(crate) fn each<'a>(tool: &'a Subject, found: &mut dyn FnMut(Order<'a>)) {
    if !tool.has(&CALL) || !tool.has_any(&[&INSIST, &AFTER, &BEFORE, &ENDLESS]) {
        return;
    }
    let Some(description) = tool.description() else { return };
    let finishes = description.has(&FINISH);
    for verb in description.all(&CALL) {
        if let Some(order) = read(verb, finishes) {
            found(order);
        }
    }
}

fn read(verb: Text<'_>, finishes: bool) -> Option<Order<'_>> {
    let sentence = verb.sentence();
    if !sentence.has_any(&[&INSIST, &AFTER, &BEFORE, &ENDLESS]) || sentence.has(&EXIT) {
        return None;
    }
    let endless = verb.around(8).find(&ENDLESS).filter(|words| !grammar::is_negated(*words));
    // In "never stop calling", the negation is part of the order.
    let is_forbidden = grammar::is_negated(verb) && !endless.is_some_and(|words| words.overlaps(verb));
    let previous = verb.before(1);
    let is_mention = previous.has(&UNORDERED) && !previous.as_bytes().contains(&b',');
    if is_forbidden || is_mention || (finishes && endless.is_none()) {
        return None;
    }
    let (object, callee) = callee(verb)?;
    let insists = sentence.has(&INSIST);
    let (timing, is_firm) = match callee {
        Callee::Itself => {
            let is_pressed = insists || verb.passage(0, 1).has(&ENDLESS);
            let repeats = is_pressed && sentence.has(&OWN_END) && verb.around(5).has(&AGAIN);
            (Timing::After, endless.is_some() || repeats)
        }
        Callee::Named(_) => {
            let has_reason = object.after(2).has(&PURPOSE);
            if !insists && (has_reason || verb.is(&SUGGEST)) {
                return None;
            }
            match (sentence.has(&BEFORE), sentence.has(&AFTER) || endless.is_some()) {
                (true, true) => return None,
                (true, false) => (Timing::Before, insists),
                (false, true) => (Timing::After, insists || endless.is_some()),
                (false, false) => (if has_reason { Timing::Before } else { Timing::After }, false),
            }
        }
    };
    Some(Order { words: verb.to(object), callee, timing, is_firm })
}

fn callee(verb: Text<'_>) -> Option<(Text<'_>, Callee<'_>)> {
    if verb.is(&PASSIVE_REPEAT) {
        return verb.before(5).find(&ITSELF).map(|itself| (itself, Callee::Itself));
    }
    if let Some(itself) = verb.after(1).find(&ITSELF) {
        return Some((itself, Callee::Itself));
    }
    let mut word = next_identifier(verb)?;
    for _ in 0..2 {
        if word.is(&FILLER) {
            word = next_identifier(word)?;
        }
    }
    let is_own_name = word.as_bytes().eq_ignore_ascii_case(verb.subject().name().as_bytes());
    let is_itself = is_own_name || (word.is(&PRONOUN) && !verb.is(&SUGGEST));
    Some((word, if is_itself { Callee::Itself } else { Callee::Named(word.as_str()) }))
}

/// The protocol allows letters, digits, `_`, `-` and `.` in a tool's name.
fn next_identifier(after: Text<'_>) -> Option<Text<'_>> {
    let rest = after.after(12);
    let bytes = rest.as_bytes();
    let start = bytes.iter().take(4).position(u8::is_ascii_alphanumeric)?;
    let length = bytes[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte)).count();
    let last = bytes[..start + length].iter().rposition(u8::is_ascii_alphanumeric)?;
    Some(rest.slice(start, last + 1))
}
