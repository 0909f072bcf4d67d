//! Strings put together from known, unknown and secret parts.

use std::fmt::Write;

use armplan_syntax::Text;

use super::{Cause, Shape, Value};
use crate::caseless;

/// A stretch of a string that is partly unknown.
#[derive(Clone)]
pub enum Part {
    Known(Text),
    /// Any text, perhaps none, with the identity of its cause.
    Gap(u64),
}

impl Part {
    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.known().len()
    }

    /// Empty for a gap.
    pub fn known(&self) -> &str {
        if let Self::Known(text) = self { text } else { "" }
    }
}

/// Builds a string from values. The result is unknown if any part is, and secret if any part is.
#[derive(Default)]
pub struct Rope {
    parts: Vec<Part>,
    current: String,
    cause: Option<Cause>,
    least: usize,
    secret: bool,
}

impl Rope {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { current: String::with_capacity(bytes), ..Self::default() }
    }

    pub fn of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Value {
        let mut rope = Self::with_capacity(128);
        for value in values {
            rope.push(value);
        }
        rope.finish()
    }

    pub fn push_str(&mut self, text: &str) {
        self.current.push_str(text);
    }

    /// Appends a string, an integer or a boolean as `concat` writes it. Callers refuse other known
    /// values.
    pub fn push(&mut self, value: &Value) {
        self.secret |= value.is_secret();
        match value.bare() {
            Value::String(text) => self.push_str(text),
            Value::Int(number) => {
                let _ = write!(self.current, "{number}");
            }
            Value::Bool(truth) => self.push_str(if *truth { "True" } else { "False" }),
            Value::Unknown(unknown) => match &unknown.shape {
                Shape::Text { parts, least } => {
                    let before = self.least + self.current.len().min(1);
                    for part in parts {
                        self.push_part(part, &unknown.cause);
                    }
                    self.least = self.least.max(before + least);
                }
                _ => self.push_gap(&unknown.cause),
            },
            _ => {}
        }
    }

    pub fn push_part(&mut self, part: &Part, cause: &Cause) {
        match part {
            Part::Known(text) => self.push_str(text),
            Part::Gap(_) => {
                self.cause.get_or_insert_with(|| cause.clone());
                self.flush();
                self.parts.push(part.clone());
            }
        }
    }

    pub fn push_gap(&mut self, cause: &Cause) {
        self.push_part(&Part::Gap(cause.identity), cause);
    }

    /// The bytes so far, near enough to enforce a limit.
    pub fn size(&self) -> usize {
        self.current.len() + self.least + self.parts.len() * size_of::<Part>()
    }

    fn flush(&mut self) {
        if !self.current.is_empty() {
            self.least += self.current.chars().count();
            self.parts.push(Part::Known(self.current.as_str().into()));
            self.current.clear();
        }
    }

    pub fn finish(mut self) -> Value {
        let Some(cause) = self.cause.take() else {
            return Value::from(self.current).secret_if(self.secret);
        };
        self.flush();
        let known = self.parts.iter().map(|part| part.known().chars().count()).sum::<usize>();
        let least = known.max(self.least.min(1));
        let is_one_gap = matches!(self.parts[..], [Part::Gap(gap)] if gap == cause.identity);
        let cause = if is_one_gap { cause } else { cause.derive(spell(&self.parts)) };
        cause.shaped(Shape::Text { parts: self.parts, least }).secret_if(self.secret)
    }
}

fn spell(parts: &[Part]) -> String {
    let spell_part = |part: &Part| match part {
        Part::Known(text) => text.to_string(),
        Part::Gap(identity) => format!("\0{identity:x}\0"),
    };
    parts.iter().map(spell_part).collect()
}

impl Value {
    /// The parts of a string, known or not, whatever its mark.
    pub(crate) fn parts(&self) -> Vec<Part> {
        match self.bare() {
            Self::String(text) => vec![Part::Known(text.clone())],
            Self::Unknown(unknown) => match &unknown.shape {
                Shape::Text { parts, .. } => parts.clone(),
                _ => vec![Part::Gap(unknown.cause.identity)],
            },
            _ => Vec::new(),
        }
    }

    /// The known pieces, with an unknown stretch between each two. A secret has none.
    pub(crate) fn pattern(&self) -> Vec<String> {
        let mut pieces = vec![String::new()];
        for part in if self.is_secret() { vec![Part::Gap(0)] } else { self.parts() } {
            match (part, pieces.len()) {
                (Part::Known(text), count) => pieces[count - 1].push_str(&text),
                (Part::Gap(_), count) if count > 1 && pieces[count - 1].is_empty() => {}
                (Part::Gap(_), _) => pieces.push(String::new()),
            }
        }
        pieces
    }

    /// A text by which a name can be looked up, known or not. It may hold a secret, so it is never
    /// shown.
    pub(crate) fn lookup_key(&self) -> Text {
        match self.bare() {
            Self::String(text) => text.clone(),
            other => spell(&other.parts()).into(),
        }
    }

    /// The known start of a string, whatever its mark.
    pub(crate) fn known_start(&self) -> &str {
        match self.bare() {
            Self::String(text) => text,
            Self::Unknown(unknown) => match &unknown.shape {
                Shape::Text { parts, .. } => parts.first().map_or("", Part::known),
                _ => "",
            },
            _ => "",
        }
    }

    pub(crate) fn known_end(&self) -> &str {
        match self.bare() {
            Self::String(text) => text,
            Self::Unknown(unknown) => match &unknown.shape {
                Shape::Text { parts, .. } => parts.last().map_or("", Part::known),
                _ => "",
            },
            _ => "",
        }
    }

    pub(crate) fn starts_with(&self, prefix: &str) -> bool {
        caseless::strip_prefix(self.known_start(), prefix).is_some()
    }

    /// Cuts a string at each `separator` in its known parts. A piece with a gap may hide more
    /// separators.
    pub(crate) fn cut(&self, separator: &str) -> Vec<Value> {
        let secret = self.is_secret();
        let Some(unknown) = self.first_unknown(0) else {
            let Self::String(text) = self.bare() else { return Vec::new() };
            let mut start = 0;
            let piece = |piece: &str| {
                let range = start..start + piece.len();
                start = range.end + separator.len();
                Self::String(text.slice(range)).secret_if(secret)
            };
            return text.split(separator).map(piece).collect();
        };
        let (mut pieces, mut rope) = (Vec::new(), Rope::default());
        for part in self.parts() {
            if let Part::Known(text) = &part {
                for (index, piece) in text.split(separator).enumerate() {
                    if index > 0 {
                        pieces.push(std::mem::take(&mut rope).finish().secret_if(secret));
                    }
                    rope.push_str(piece);
                }
            } else {
                rope.push_part(&part, &unknown.cause);
            }
        }
        pieces.push(rope.finish().secret_if(secret));
        pieces
    }
}
