//! The structure of a schema's `pattern`, as it is written. Nothing is simplified, since a backtracking engine
//! simplifies nothing either.

use regex_syntax::ast::{Ast, GroupKind, RepetitionKind, RepetitionRange, parse::Parser};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, HirKind};

use crate::limits::REGEX_SOURCE_BYTES;
use crate::prepare::NONE;
use crate::sandbox::wit::{Range, RegexNode};

const LOOKAROUND_GROUP: &str = "lookaround_";

pub(super) fn parse(pattern: &str) -> Option<Vec<RegexNode>> {
    let source = (pattern.len() <= REGEX_SOURCE_BYTES).then(|| name_lookarounds(pattern))?;
    let mut nodes = Vec::new();
    add(&source, &Parser::new().parse(&source).ok()?, NONE, &mut nodes)?;
    Some(nodes)
}

/// Schemas use ECMA-262, whose lookarounds this parser lacks. They pass through it as named groups.
fn name_lookarounds(pattern: &str) -> String {
    let mut parts = pattern.split("(?");
    let mut source = parts.next().unwrap_or_default().to_owned();
    for (index, part) in parts.enumerate() {
        let body = ["=", "!", "<=", "<!"].into_iter().find_map(|opening| part.strip_prefix(opening));
        match body.filter(|_| !source.ends_with('\\')) {
            Some(body) => source += &format!("(?P<{LOOKAROUND_GROUP}{index}>{body}"),
            None => source.extend(["(?", part]),
        }
    }
    source
}

fn add(source: &str, ast: &Ast, parent: u32, nodes: &mut Vec<RegexNode>) -> Option<()> {
    let node = |op: &str| RegexNode { op: op.to_owned(), parent, min: 0, max: 0, characters: Vec::new() };
    let (node, children): (RegexNode, &[Ast]) = match ast {
        Ast::Empty(_) | Ast::Flags(_) => (node("empty"), &[]),
        Ast::Assertion(_) => (node("assertion"), &[]),
        Ast::Concat(concat) => (node("sequence"), &concat.asts),
        Ast::Alternation(alternation) => (node("choice"), &alternation.asts),
        Ast::Group(group) => match &group.kind {
            GroupKind::CaptureName { name, .. } if name.name.starts_with(LOOKAROUND_GROUP) => {
                (node("assertion"), std::slice::from_ref(&group.ast))
            }
            _ => return add(source, &group.ast, parent, nodes),
        },
        Ast::Repetition(repetition) => {
            let (min, max) = match repetition.op.kind {
                RepetitionKind::ZeroOrOne => (0, 1),
                RepetitionKind::ZeroOrMore => (0, NONE),
                RepetitionKind::OneOrMore => (1, NONE),
                RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, count),
                RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, NONE),
                RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, max),
            };
            (RegexNode { min, max, ..node("repeat") }, std::slice::from_ref(&repetition.ast))
        }
        leaf => (RegexNode { characters: accepted(source, leaf)?, ..node("characters") }, &[]),
    };
    let position = nodes.len() as u32;
    nodes.push(node);
    children.iter().try_for_each(|child| add(source, child, position, nodes))
}

fn accepted(source: &str, leaf: &Ast) -> Option<Vec<Range>> {
    let range = |first: u32, last: u32| Range { start: first, end: last + 1 };
    Some(match Translator::new().translate(source, leaf).ok()?.kind() {
        HirKind::Literal(literal) => {
            str::from_utf8(&literal.0).ok()?.chars().map(|only| range(only.into(), only.into())).collect()
        }
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().map(|part| range(part.start().into(), part.end().into())).collect()
        }
        _ => Vec::new(),
    })
}
