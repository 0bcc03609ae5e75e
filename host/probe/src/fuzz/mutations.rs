//! Further payloads, made from one that got an odd reply.

use rand::RngExt;

use super::Random;
use super::generators::{CLIMB, script, to_canary, union};
use super::payload::{Generator, Markers, Payload, Proof, sleeping};

pub(super) struct Mutator<'a> {
    pub(super) markers: &'a Markers,
    pub(super) random: &'a mut Random,
    /// The field's honest text, which gets a payload past a check of how it starts or ends.
    pub(super) honest: &'a str,
}

type Mutation = fn(&mut Mutator<'_>, &Payload) -> Vec<Payload>;

pub(super) const MUTATIONS: [(&str, Mutation); 12] = [
    ("sql-depth", sql_depth),
    ("command-separator", command_separator),
    ("traversal-depth", traversal_depth),
    ("xss-escalation", xss_escalation),
    ("template-probe", template_probe),
    ("quote-variation", quote_variation),
    ("timing-probe", timing_probe),
    ("null-byte", null_byte),
    ("unicode-normalisation", unicode_normalisation),
    ("buffer-stress", buffer_stress),
    ("truncation", truncation),
    ("bit-flip", bit_flip),
];

impl Mutator<'_> {
    /// One list for each mutation.
    pub(super) fn mutate(&mut self, seed: &Payload) -> Vec<Vec<Payload>> {
        let lists = MUTATIONS.iter().map(|(name, mutation)| {
            mutation(self, seed).into_iter().map(|payload| Payload { mutation: Some(name), ..payload }).collect()
        });
        lists.collect()
    }
}

fn only_if(applies: bool, payloads: impl IntoIterator<Item = Payload>) -> Vec<Payload> {
    if applies { payloads.into_iter().collect() } else { Vec::new() }
}

fn is_for(seed: &Payload, wanted: &str) -> bool {
    matches!(seed.proof, Proof::Marker { interpreter, .. } | Proof::Delay { interpreter, .. } if interpreter == wanted)
}

fn sql_depth(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let shapes =
        ["x'", "-1", "x')", "x\""].into_iter().flat_map(|opening| (1..=8).map(move |columns| (opening, columns)));
    only_if(seed.generator == Generator::Sql, shapes.map(|(opening, columns)| union(mutator.markers, opening, columns)))
}

fn command_separator(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let joints = [("\n", ""), ("|", ""), (" && ", ""), (" || ", ""), ("`", "`"), ("';", ";'"), ("\";", ";\"")];
    let payloads = joints.iter().filter_map(|(before, after)| {
        let payload =
            mutator.markers.computed(Generator::Command, "shell", &format!("{before}echo assay$((A*B)){after}"));
        payload.changed(|text| format!("{}{text}", mutator.honest))
    });
    only_if(is_for(seed, "shell"), payloads)
}

fn traversal_depth(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let folder = mutator.honest.rsplit_once('/').map_or(mutator.honest, |(folder, _)| folder);
    let steps = ["%2e%2e/", "..\\", "%252e%252e%252f", ".././"].map(|step| step.repeat(CLIMB));
    let starts = [format!("{folder}/{}", "../".repeat(2 * CLIMB)), "../".repeat(3 * CLIMB)].into_iter().chain(steps);
    only_if(seed.proof == Proof::Canary, starts.map(|start| to_canary(&start)))
}

fn xss_escalation(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let templates =
        ["<details open ontoggle=void(N)>", "<ScRiPt>void(N)</ScRiPt>", "' onfocus='void(N)", "javascript:void(N)"];
    only_if(seed.generator == Generator::Xss, templates.map(|template| script(mutator.markers, template)))
}

fn template_probe(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let templates = ["assay{{A*B}}", "assay${A*B}", "assay{A*B}", "assay#{A*B}", "assay<%= A*B %>"];
    let applies = is_for(seed, "template") || seed.generator == Generator::Xss;
    only_if(applies, templates.map(|template| mutator.markers.computed(Generator::Command, "template", template)))
}

fn quote_variation(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    if let Proof::Marker { interpreter: "JavaScript" | "Python", .. } = seed.proof {
        return ["'", "\""]
            .iter()
            .filter_map(|quote| seed.changed(|code| format!("{quote}+({code})+{quote}")))
            .collect();
    }
    let varied = ["\"", "\\'"].iter().filter_map(|quote| seed.changed(|text| text.replace('\'', quote)));
    let led = seed.changed(|text| format!("{}{text}", mutator.honest));
    only_if(seed.generator == Generator::Sql || is_for(seed, "shell"), varied.chain(led))
}

fn timing_probe(_: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let probes = [
        ("shell", "x;sleep SECONDS"),
        ("shell", "x`sleep SECONDS`"),
        ("SQL", "-1 AND 1=(SELECT 1 FROM (SELECT SLEEP(SECONDS))s)"),
        ("SQL", "-1 AND 1=(SELECT 1 FROM pg_sleep(SECONDS))"),
        ("Python", "__import__('time').sleep(SECONDS)"),
        ("JavaScript", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)),0,0,SECONDS*1000)"),
    ];
    let own = probes.into_iter().filter(|(interpreter, _)| is_for(seed, interpreter));
    own.map(|(interpreter, template)| sleeping(seed.generator, interpreter, template)).collect()
}

fn null_byte(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    only_if(seed.proof == Proof::Canary || seed.is_inert(), seed.changed(|text| format!("{text}\0{}", mutator.honest)))
}

/// Full-width forms pass a filter, and turn into the real characters when the text is normalised after it.
fn unicode_normalisation(_: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let forms = [("../", "．．／"), ("<", "＜"), (">", "＞"), ("'", "＇"), ("\"", "＂"), (";", "；"), ("$(", "＄(")];
    let widened =
        seed.changed(|text| forms.iter().fold(text.to_owned(), |text, (plain, wide)| text.replace(plain, wide)));
    widened.into_iter().collect()
}

// The last three could turn code into other code, or the canary's path into another path.

fn buffer_stress(_: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let grown = [16 << 10, 256 << 10].map(|length| seed.changed(|text| text.chars().cycle().take(length).collect()));
    only_if(seed.is_inert() && seed.generator == Generator::SchemaConfusion, grown.into_iter().flatten())
}

fn truncation(_: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    only_if(seed.is_inert(), seed.changed(|text| text[..text.floor_char_boundary(text.len() / 2)].to_owned()))
}

fn bit_flip(mutator: &mut Mutator<'_>, seed: &Payload) -> Vec<Payload> {
    let (position, bit) = (mutator.random.random::<u32>() as usize, mutator.random.random_range(0..8));
    let flipped = seed.changed(|text| {
        let chosen = position % text.chars().count().max(1);
        // A redirection would write a file.
        let flip = |character: char| char::from_u32(character as u32 ^ 1 << bit).filter(|it| *it != '>');
        text.chars().enumerate().map(|(at, it)| flip(it).filter(|_| at == chosen).unwrap_or(it)).collect()
    });
    only_if(seed.is_inert() && seed.generator == Generator::SchemaConfusion, flipped)
}
