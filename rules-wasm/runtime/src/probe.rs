//! An exchange of the fuzzer: what was tried, and which text is the server's answer to it.

use assay_sdk::prelude::*;

use crate::origin::Origin;

pub(crate) struct Probe<'a> {
    pub(crate) subject: &'a Subject<'a>,
    /// Where the reply starts among the subject's texts, and where the honest replies do.
    reply: usize,
    earlier: usize,
}

impl<'a> Probe<'a> {
    pub(crate) fn of(subject: &'a Subject<'a>) -> Option<Self> {
        if Origin::of(subject) != Origin::Fuzz {
            return None;
        }
        let start = |pointer: &str| {
            let mut keys =
                subject.fields().filter(|field| field.role() == Role::Key && field.as_str() == &pointer[1..]);
            keys.find(|key| key.pointer() == pointer).map(Text::position)
        };
        let earlier = start("/earlier").unwrap_or(usize::MAX);
        Some(Self { subject, reply: start("/reply").or_else(|| start("/failure")).unwrap_or(earlier), earlier })
    }

    /// A fact about what was tried, or nothing.
    pub(crate) fn fact(&self, name: &str) -> String {
        self.subject.fact(&["/probe/", name].concat()).map(|fact| fact.text().to_owned()).unwrap_or_default()
    }

    pub(crate) fn outcome_is(&self, wanted: &str) -> bool {
        self.subject.fact("/outcome").is_some_and(|outcome| outcome.text() == wanted)
    }

    pub(crate) fn is_baseline(&self) -> bool {
        self.fact("kind") == "baseline"
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.outcome_is("result") && !is_true(self.subject.get("/reply/result/isError"))
    }

    pub(crate) fn honest_call_succeeded(&self) -> bool {
        self.subject.get("/earlier/0/result").is_some() && !is_true(self.subject.get("/earlier/0/result/isError"))
    }

    /// The value under test, or else all that was sent.
    pub(crate) fn payload(&self) -> Option<Json> {
        let argument = self.subject.get(&["/request/params/arguments", &self.fact("field")].concat());
        argument.or_else(|| self.subject.get("/request/params/arguments")).or_else(|| self.subject.get("/request"))
    }

    /// The argument under test, for a message.
    pub(crate) fn field(&self) -> String {
        match self.fact("field").as_str() {
            "" if self.subject.get("/request/params").is_some() => "arguments".to_owned(),
            "" => "JSON-RPC".to_owned(),
            pointer => pointer[1..].to_owned(),
        }
    }

    /// Hits in what the caller was told. After a crash or a silence, the failure quotes only stderr.
    pub(crate) fn replied(&self, pattern: &'a Pattern) -> impl Iterator<Item = Text<'a>> {
        let was_told = self.subject.has(pattern) && !self.outcome_is("crash") && !self.outcome_is("silence");
        self.subject.all(pattern).filter(move |hit| was_told && self.is_replied(*hit))
    }

    pub(crate) fn is_replied(&self, text: Text<'_>) -> bool {
        (self.reply..self.earlier).contains(&text.position())
    }

    pub(crate) fn is_earlier(&self, text: Text<'_>) -> bool {
        text.position() >= self.earlier
    }

    pub(crate) fn was_sent(&self, text: &str) -> bool {
        self.subject.fields().take_while(|field| field.position() < self.reply).any(|it| it.as_str().contains(text))
    }

    /// The first hit in the reply that is no echo, and that an honest call does not get too.
    pub(crate) fn provoked(&self, pattern: &'a Pattern) -> Option<Text<'a>> {
        let is_usual = !self.is_baseline() && self.subject.all(pattern).any(|hit| self.is_earlier(hit));
        self.replied(pattern).take(16).find(|hit| !is_usual && !self.was_sent(hit.as_str()))
    }

    /// Where the reply holds this text.
    pub(crate) fn find(&self, text: &str, is_eligible: impl Fn(Text<'a>) -> bool) -> Option<Text<'a>> {
        if text.is_empty() || self.outcome_is("crash") || self.outcome_is("silence") {
            return None;
        }
        let mut fields = self.subject.fields().filter(|field| self.is_replied(*field));
        fields.find_map(|field| {
            let mut places =
                field.as_str().match_indices(text).map(|(start, _)| field.slice(start, start + text.len()));
            places.find(|place| is_eligible(*place))
        })
    }

    /// The proof that one of these kinds of interpreter acted on the payload.
    pub(crate) fn marker(&self, interpreters: &[&str]) -> Option<Text<'a>> {
        let marker = Some(self.fact("marker")).filter(|_| interpreters.contains(&self.fact("interpreter").as_str()))?;
        // A tool that keeps what it is told may show the proof of an earlier payload to every caller.
        let is_usual = self.subject.fields().any(|field| self.is_earlier(field) && field.as_str().contains(&marker));
        // The host decodes an echo, just as it decodes the payload.
        let was_sent = self.was_sent(&marker);
        self.find(&marker, |place| !is_usual && (!was_sent || place.disguise().is_none()))
    }
}

fn is_true(value: Option<Json>) -> bool {
    value.and_then(|value| value.as_bool()) == Some(true)
}
