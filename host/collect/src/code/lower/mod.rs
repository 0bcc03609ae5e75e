//! From source text to [`ir`](super::ir), through tree-sitter. Each language has a module that knows its grammar.

mod bundles;
mod escapes;
mod go;
mod javascript;
mod python;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use assay_model::say;
use tree_sitter::{Node, ParseOptions, Parser};

use super::ir::{Expr, Kind, Language, Module, Operator, Site};

/// Far above real code, and far below what the analysis threads' stacks hold.
const DEPTH: usize = 1_000;
/// tree-sitter's recovery from errors can take quadratic time.
const PATIENCE: Duration = Duration::from_secs(10);

/// Each reads as the end of a sentence about a file.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum NotUnderstood {
    #[error("{}", say!(
        "is nested past the limit of {DEPTH} levels",
        "supera el límite de {DEPTH} niveles de anidamiento"
    ))]
    TooDeep,
    #[error("{}", say!("could not be parsed within {} s", "no se pudo analizar en {} s", PATIENCE.as_secs()))]
    TooSlow,
    #[error("{}", say!(
        "is larger than the limit of {} MiB",
        "supera el límite de {} MiB",
        super::files::FILE_BYTES >> 20
    ))]
    TooLarge,
    #[error("{}", say!("cannot be read: {0}", "no se puede leer: {0}", .0))]
    Unreadable(String),
}

pub(super) fn module(source: &str, file: u32, language: Language, path: &str) -> Result<Module, NotUnderstood> {
    let (grammar, kind_of): (_, KindOf) = match language {
        Language::Python => (tree_sitter_python::LANGUAGE, python::kind),
        Language::Go => (tree_sitter_go::LANGUAGE, go::kind),
        // Only plain TypeScript has `<T>value`, and only the others have JSX.
        Language::JavaScript if path.ends_with("ts") => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, javascript::kind),
        Language::JavaScript => (tree_sitter_typescript::LANGUAGE_TSX, javascript::kind),
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).map_err(|error| NotUnderstood::Unreadable(error.to_string()))?;
    let started = Instant::now();
    let mut watch =
        |_: &_| if started.elapsed() > PATIENCE { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut watch)));
    let tree = tree.ok_or(NotUnderstood::TooSlow)?;

    let lower = Lower {
        source,
        file,
        kind_of,
        depth: Cell::new(0),
        is_too_deep: Cell::new(false),
        has_dependencies: Cell::new(false),
        has_imports: Cell::new(false),
    };
    let root = tree.root_node();
    let stages = if language == Language::Go { go::stages(&lower, root) } else { vec![lower.expr(root)] };
    if lower.is_too_deep.get() {
        return Err(NotUnderstood::TooDeep);
    }
    Ok(Module {
        stages,
        fault: first_fault(root),
        has_dependencies: lower.has_dependencies.get(),
        has_imports: lower.has_imports.get(),
    })
}

fn first_fault(root: Node<'_>) -> Option<usize> {
    let mut node = Some(root).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error).filter(|_| !node.is_error()) {
        node = child;
    }
    Some(node.start_position().row + 1)
}

type KindOf = fn(&Lower<'_>, Node<'_>) -> Kind;

struct Lower<'a> {
    source: &'a str,
    file: u32,
    kind_of: KindOf,
    depth: Cell<usize>,
    is_too_deep: Cell<bool>,
    has_dependencies: Cell<bool>,
    has_imports: Cell<bool>,
}

/// Without comments.
fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn children_of<'tree>(node: Node<'tree>, field: &str) -> Vec<Node<'tree>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}

fn all_in_field<'tree>(node: Node<'tree>, field: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(field, &mut node.walk()).filter(Node::is_named).collect()
}

fn has_token(node: Node<'_>, token: &str) -> bool {
    node.children(&mut node.walk()).any(|child| child.kind() == token)
}

impl Lower<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn text_of(&self, node: Node<'_>, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    fn at(&self, node: Node<'_>, kind: Kind) -> Expr {
        Expr { site: Site { file: self.file, start: node.start_byte() as u32, end: node.end_byte() as u32 }, kind }
    }

    fn named(&self, node: Node<'_>, name: &str) -> Expr {
        self.at(node, Kind::Name(name.into()))
    }

    fn expr(&self, node: Node<'_>) -> Expr {
        if self.depth.get() >= DEPTH {
            self.is_too_deep.set(true);
            return self.at(node, Kind::Unknown);
        }
        self.depth.set(self.depth.get() + 1);
        let kind = (self.kind_of)(self, node);
        self.depth.set(self.depth.get() - 1);
        self.at(node, kind)
    }

    fn optional(&self, node: Node<'_>, field: &str) -> Option<Expr> {
        node.child_by_field_name(field).map(|child| self.expr(child))
    }

    fn field(&self, node: Node<'_>, field: &str) -> Expr {
        self.optional(node, field).unwrap_or_else(|| self.at(node, Kind::Null))
    }

    fn all<'tree>(&self, nodes: impl IntoIterator<Item = Node<'tree>>) -> Vec<Expr> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }

    fn first(&self, node: Node<'_>) -> Expr {
        children(node).first().map_or_else(|| self.at(node, Kind::Null), |child| self.expr(*child))
    }

    fn block(&self, node: Node<'_>, parts: Vec<Expr>) -> Expr {
        self.at(node, Kind::Block(parts))
    }

    fn import(&self, node: Node<'_>, specifier: &str) -> Expr {
        self.has_imports.set(true);
        self.at(node, Kind::Import(specifier.into()))
    }

    fn number(&self, node: Node<'_>) -> Kind {
        Kind::Number(self.text(node).replace('_', "").parse().unwrap_or(0.0))
    }

    fn binary(&self, node: Node<'_>) -> Kind {
        operation(self.text_of(node, "operator"), self.field(node, "left"), self.field(node, "right"))
    }

    /// `a += b` and its kin.
    fn updated(&self, node: Node<'_>, target: Expr, value: Expr, declares: bool) -> Kind {
        let value =
            self.at(node, operation(self.text_of(node, "operator").trim_end_matches('='), target.clone(), value));
        target.assigned(value, declares).kind
    }

    /// A loop whose items are not known.
    fn repeated(&self, node: Node<'_>, body: Vec<Expr>) -> Kind {
        let unknown = || Box::new(self.at(node, Kind::Unknown));
        Kind::Each { item: unknown(), items: unknown(), body: self.block(node, body).into() }
    }

    /// Each case has the values that it stands for, and none if it is the default. It is a loop of one round, since
    /// `break` leaves it.
    fn switch(&self, node: Node<'_>, subject: Expr, cases: Vec<(Vec<Expr>, Expr)>) -> Kind {
        let name = subject.with(Kind::Name(format!("#{}", node.start_byte()).into()));
        let (mut arms, mut otherwise) = (Vec::new(), self.at(node, Kind::Null));
        for (mut values, body) in cases {
            match values.len() {
                0 => otherwise = body,
                1 => arms.push((name.clone().binary(Operator::Equals, values.remove(0)), body)),
                _ => arms.push((name.clone().binary(Operator::In, body.with(Kind::List(values))), body)),
            }
        }
        Kind::Each {
            item: name.into(),
            items: subject.with(Kind::List(vec![subject.clone()])).into(),
            body: self.at(node, Kind::If(arms, otherwise.into())).into(),
        }
    }

    /// `else if` makes no new level, so that a long chain of them is not deep.
    fn conditional<'tree>(&self, mut node: Node<'tree>, next: impl Fn(Node<'tree>) -> Option<Node<'tree>>) -> Kind {
        let mut arms = Vec::new();
        loop {
            let condition = self.optional(node, "initializer").into_iter().chain([self.field(node, "condition")]);
            arms.push((self.block(node, condition.collect()), self.field(node, "consequence")));
            match next(node) {
                Some(other) if other.kind() == node.kind() => node = other,
                Some(other) => return Kind::If(arms, self.expr(other).into()),
                None => return Kind::If(arms, self.at(node, Kind::Null).into()),
            }
        }
    }
}

fn operation(operator: &str, left: Expr, right: Expr) -> Kind {
    let operator = match operator {
        "!=" | "!==" | "is not" => return left.binary(Operator::Equals, right).negated().kind,
        "not in" => return left.binary(Operator::In, right).negated().kind,
        "+" => Operator::Add,
        "/" => Operator::Divide,
        "%" => Operator::Modulo,
        "&&" | "and" => Operator::And,
        "||" | "??" | "or" => Operator::Or,
        "==" | "===" | "is" => Operator::Equals,
        "in" => Operator::In,
        "<" | ">" | "<=" | ">=" | "instanceof" => Operator::Compare,
        "|" => Operator::Union,
        _ => Operator::Arithmetic,
    };
    left.binary(operator, right).kind
}
