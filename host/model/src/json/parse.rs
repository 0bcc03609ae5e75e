//! Source text to nodes.

use super::{Node, Position, Type};
use crate::limits::NESTING;
use crate::{Phrase, say};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// RFC 8259, for protocol messages.
    Strict,
    /// Also comments and trailing commas, for files that people edit.
    Relaxed,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", say!("{problem} at {position}", "{problem} en {position}"))]
pub struct ParseError {
    pub problem: Problem,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("{}", say!("there is no JSON value", "no hay ningún valor JSON"))]
    Empty,
    #[error("{}", say!("the JSON is cut off", "el JSON está cortado"))]
    CutOff,
    #[error("{}", say!("expected {0}", "se esperaba {0}", .0))]
    Expected(&'static str),
    #[error("{}", say!(
        "a string holds an unescaped control character",
        "una cadena contiene un carácter de control sin escapar"
    ))]
    ControlCharacter,
    #[error("{}", say!("a string holds an invalid escape", "una cadena contiene un escape no válido"))]
    Escape,
    #[error("{}", say!("more text follows the JSON value", "hay más texto después del valor JSON"))]
    Trailing,
    #[error("{}", say!(
        "the JSON is nested past the limit of {NESTING} levels",
        "el JSON supera el límite de {NESTING} niveles de anidamiento"
    ))]
    TooDeep,
    #[error("{}", say!("the JSON is larger than 4 GiB", "el JSON ocupa más de 4 GiB"))]
    TooLarge,
}

pub(super) fn parse(text: &str, syntax: Syntax, many: bool) -> Result<Vec<Node>, ParseError> {
    // Tool listings have about one node for every 20 bytes.
    let nodes = Vec::with_capacity(text.len() / 16 + 1);
    let mut parser = Parser { bytes: text.as_bytes(), at: 0, syntax, nodes };
    match parser.document(many) {
        Ok(()) => Ok(parser.nodes),
        Err(problem) => {
            let read = &parser.bytes[..parser.at.min(text.len())];
            Err(ParseError { problem, position: Position::START.after(read) })
        }
    }
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    syntax: Syntax,
    nodes: Vec<Node>,
}

impl Parser<'_> {
    fn document(&mut self, many: bool) -> Result<(), Problem> {
        if u32::try_from(self.bytes.len()).is_err() {
            return Err(Problem::TooLarge);
        }
        self.peek().map_err(|_| Problem::Empty)?;
        self.value(0, 0)?;
        while many && self.peek().is_ok() {
            self.value(0, 0)?;
        }
        match self.peek() {
            Ok(_) => Err(Problem::Trailing),
            Err(_) => Ok(()),
        }
    }

    /// The next byte that is not white space or a comment.
    #[inline]
    fn peek(&mut self) -> Result<u8, Problem> {
        loop {
            match *self.bytes.get(self.at).ok_or(Problem::CutOff)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                b'/' if self.syntax == Syntax::Relaxed && self.skip_comment() => {}
                byte => return Ok(byte),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) -> bool {
        let length = match &self.bytes[self.at..] {
            [b'/', b'/', rest @ ..] => Some(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()) + 2),
            [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map(|end| end + 4),
            _ => None,
        };
        self.at += length.unwrap_or(0);
        length.is_some()
    }

    #[inline]
    fn value(&mut self, parent: u32, depth: usize) -> Result<(), Problem> {
        let first = self.peek()?;
        let start = self.at;
        let kind = match first {
            b'"' => return self.string(parent, false),
            b'{' => return self.container(Type::Object, parent, depth),
            b'[' => return self.container(Type::Array, parent, depth),
            b't' => self.literal(b"true", Type::Boolean)?,
            b'f' => self.literal(b"false", Type::Boolean)?,
            b'n' => self.literal(b"null", Type::Null)?,
            b'-' | b'0'..=b'9' => self.number()?,
            _ => return Err(self.not_a_value()),
        };
        self.push(kind, start, parent, false, false);
        Ok(())
    }

    #[cold]
    fn not_a_value(&self) -> Problem {
        let found = |start: &[u8]| self.bytes[self.at..].starts_with(start);
        Problem::Expected(if found(b"```") {
            Phrase("a JSON value, not a Markdown fence,", "un valor JSON, no un bloque de Markdown,").get()
        } else if found(b"NaN") || found(b"Infinity") {
            Phrase("a JSON value, not NaN or Infinity,", "un valor JSON, no NaN ni Infinity,").get()
        } else {
            Phrase("a JSON value", "un valor JSON").get()
        })
    }

    #[inline]
    fn push(&mut self, kind: Type, start: usize, parent: u32, escaped: bool, is_key: bool) {
        let next = self.nodes.len() as u32 + 1;
        self.nodes.push(Node { start: start as u32, end: self.at as u32, next, parent, kind, escaped, is_key });
    }

    fn container(&mut self, kind: Type, parent: u32, depth: usize) -> Result<(), Problem> {
        if depth >= NESTING {
            return Err(Problem::TooDeep);
        }
        let (close, separator) = if kind == Type::Object {
            (b'}', Phrase("`,` or `}`", "`,` o `}`"))
        } else {
            (b']', Phrase("`,` or `]`", "`,` o `]`"))
        };
        let index = self.nodes.len();
        self.push(kind, self.at, parent, false, false);
        self.at += 1;
        let mut more = self.peek()? != close;
        while more {
            if kind == Type::Object {
                self.key(index as u32)?;
            }
            self.value(index as u32, depth + 1)?;
            more = match self.peek()? {
                b',' => {
                    self.at += 1;
                    self.syntax == Syntax::Strict || self.peek()? != close
                }
                byte if byte == close => false,
                _ => return Err(Problem::Expected(separator.get())),
            };
        }
        self.at += 1;
        self.nodes[index].end = self.at as u32;
        self.nodes[index].next = self.nodes.len() as u32;
        Ok(())
    }

    #[inline]
    fn key(&mut self, parent: u32) -> Result<(), Problem> {
        if self.peek()? != b'"' {
            return Err(Problem::Expected(Phrase("a key in double quotes", "una clave entre comillas dobles").get()));
        }
        self.string(parent, true)?;
        if self.peek()? != b':' {
            return Err(Problem::Expected("`:`"));
        }
        self.at += 1;
        Ok(())
    }

    #[inline]
    fn string(&mut self, parent: u32, is_key: bool) -> Result<(), Problem> {
        let start = self.at;
        let mut escaped = false;
        self.at += 1;
        loop {
            self.at += plain_run(&self.bytes[self.at..]);
            match *self.bytes.get(self.at).ok_or(Problem::CutOff)? {
                b'"' => break,
                b'\\' => {
                    escaped = true;
                    self.escape()?;
                }
                _ => return Err(Problem::ControlCharacter),
            }
        }
        self.at += 1;
        self.push(Type::String, start, parent, escaped, is_key);
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Problem> {
        self.at += match &self.bytes[self.at + 1..] {
            [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'u', rest @ ..] if rest.iter().take(4).all(u8::is_ascii_hexdigit) => 2 + rest.len().min(4),
            [] => 1,
            _ => return Err(Problem::Escape),
        };
        Ok(())
    }

    fn literal(&mut self, word: &[u8], kind: Type) -> Result<Type, Problem> {
        let rest = &self.bytes[self.at..];
        if rest.starts_with(word) {
            self.at += word.len();
            Ok(kind)
        } else if word.starts_with(rest) {
            self.at = self.bytes.len();
            Err(Problem::CutOff)
        } else {
            Err(Problem::Expected(Phrase("a JSON value", "un valor JSON").get()))
        }
    }

    fn number(&mut self) -> Result<Type, Problem> {
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits()?;
        }
        if self.eat(b".") {
            self.digits()?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits()?;
        }
        Ok(Type::Number)
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.bytes.get(self.at).is_some_and(|byte| any_of.contains(byte));
        self.at += usize::from(found);
        found
    }

    fn digits(&mut self) -> Result<(), Problem> {
        let rest = &self.bytes[self.at..];
        let count = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        match count {
            0 if rest.is_empty() => Err(Problem::CutOff),
            0 => Err(Problem::Expected(Phrase("a digit", "una cifra").get())),
            _ => Ok(()),
        }
    }
}

/// How many bytes come before the first quote, backslash or control character.
///
/// Most strings are short keys, where eight bytes at a time in a register beat a call to a vector search.
#[inline]
fn plain_run(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let stops = (below(word, b' ') | equal(word, b'"') | equal(word, b'\\')) & (ONES << 7);
        if stops != 0 {
            return index * 8 + stops.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| !matches!(byte, 0..b' ' | b'"' | b'\\')).count()
}
