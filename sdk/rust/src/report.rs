//! Saying what a rule found.

use crate::{Confidence, Severity, Text, wit};

/// What a finding points at: some [`Text`], a [`Param`](crate::Param), a [`Json`](crate::Json) value or a whole
/// [`Subject`](crate::Subject). Unlike those, it can be kept until the target is finished.
#[derive(Clone)]
pub struct Place {
    pub(crate) subject: u32,
    pub(crate) within: wit::Place,
}

impl From<&Place> for Place {
    fn from(place: &Place) -> Self {
        place.clone()
    }
}

pub struct Report {
    pub(crate) rule: u32,
    pub(crate) outcome: wit::Outcome,
}

impl Report {
    pub(crate) fn new() -> Self {
        Self { rule: 0, outcome: wit::Outcome { findings: Vec::new(), secrets: Vec::new() } }
    }

    /// Reports a finding, with high confidence and the rule's severity unless the result is used to lower them.
    pub fn flag(&mut self, place: impl Into<Place>) -> Flag<'_> {
        self.push(place.into())
    }

    #[inline(never)]
    fn push(&mut self, Place { subject, within: place }: Place) -> Flag<'_> {
        let finding = wit::Finding {
            rule: self.rule,
            subject,
            place,
            confidence: Confidence::High,
            severity: None,
            args: Vec::new(),
        };
        Flag(self.outcome.findings.push_mut(finding))
    }

    /// Keeps `secret` out of every output. Only a pack with [`Masking`](crate::Masking) is heard.
    pub fn mask(&mut self, secret: Text<'_>) {
        self.outcome.secrets.push(wit::Secret { subject: secret.subject().id(), excerpt: secret.excerpt() });
    }
}

/// A finding that has been reported, and can still be adjusted.
pub struct Flag<'a>(&'a mut wit::Finding);

impl Flag<'_> {
    /// A finding of low confidence is shown only on request, and decides nothing.
    pub fn confidence(self, confidence: Confidence) -> Self {
        self.0.confidence = confidence;
        self
    }

    /// At most the rule's own.
    pub fn severity(self, severity: Severity) -> Self {
        self.0.severity = Some(severity);
        self
    }

    /// The next of `{0}`, `{1}` and so on in the rule's message.
    #[inline(never)]
    pub fn arg(self, text: &str) -> Self {
        self.0.args.push(text.to_owned());
        self
    }
}
