//! What is emitted: one tree for both JSON and ARM's expressions, with a place in the source for
//! each node.

use std::rc::Rc;

use armplan_syntax::{Json, JsonKind, MAX_FILE_BYTES, Span};
use indexmap::IndexMap;

/// Bounds the stack of all that walks the tree.
const MAX_DEPTH: u32 = 500;

/// A node of the emitted tree, with its place in the source. Cheap to clone: subtrees are shared,
/// so its size as text can be far more than its size in memory.
#[derive(Clone)]
pub struct Arm {
    shared: Rc<Measured>,
    pub span: Span,
    /// Whether it has the value of the expression at `span`.
    pub has_its_value: bool,
}

struct Measured {
    node: Node,
    size: u32,
    depth: u32,
    is_run_time: bool,
}

pub enum Node {
    Null,
    Bool(bool),
    Int(i64),
    /// A number that is no 64-bit integer, as it was written.
    Fraction(String),
    /// Means itself, and is escaped to stay that way.
    String(String),
    /// A string of a JSON template, which may be an expression already.
    Verbatim(String),
    /// The name under which a variable, type or function is emitted.
    Symbol(Symbol),
    /// One verbatim string, made of verbatim strings and symbols.
    Spliced(Vec<Arm>),
    Array(Vec<Arm>),
    Object(Vec<(Arm, Arm)>),
    /// The function is a verbatim name or a symbol.
    Call(Arm, Vec<Arm>),
    Index(Arm, Arm),
    /// A whole template, inside which the symbols of this unit have their own names.
    Template(usize, Arm),
    /// Stands for what went past a limit, and for all that holds it.
    TooLarge,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// The file that declares it.
    pub unit: usize,
    pub kind: SymbolKind,
    pub name: Rc<str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Variable,
    Type,
    Function,
}

impl Node {
    /// Makes this a node of the tree, written at `span`. Past a limit it becomes `TooLarge`.
    pub fn at(self, span: Span) -> Arm {
        let own_size = match &self {
            Self::String(text) | Self::Verbatim(text) | Self::Fraction(text) => text.len() + 4,
            Self::Symbol(symbol) => symbol.name.len() + 4,
            Self::TooLarge => MAX_FILE_BYTES,
            _ => 4,
        };
        let (mut size, mut depth) = (own_size.min(MAX_FILE_BYTES) as u32, 0);
        let mut is_run_time =
            matches!(&self, Self::Call(function, _) if function.text().is_some_and(reads_azure));
        self.each_part(&mut |part| {
            size = size.saturating_add(part.shared.size);
            depth = depth.max(part.shared.depth + 1);
            is_run_time |= part.shared.is_run_time;
        });
        is_run_time &= !matches!(self, Self::Template(..));
        let measured = if size as usize >= MAX_FILE_BYTES || depth > MAX_DEPTH {
            Measured { node: Self::TooLarge, size: MAX_FILE_BYTES as u32, depth: 0, is_run_time }
        } else {
            Measured { node: self, size, depth, is_run_time }
        };
        Arm { shared: Rc::new(measured), span, has_its_value: false }
    }

    /// Visits the nodes directly inside this one.
    pub fn each_part(&self, visit: &mut dyn FnMut(&Arm)) {
        match self {
            Self::Array(items) | Self::Spliced(items) => {
                for item in items {
                    visit(item);
                }
            }
            Self::Object(members) => {
                for (key, value) in members {
                    visit(key);
                    visit(value);
                }
            }
            Self::Call(function, arguments) => {
                visit(function);
                for argument in arguments {
                    visit(argument);
                }
            }
            Self::Index(base, key) => {
                visit(base);
                visit(key);
            }
            Self::Template(_, body) => visit(body),
            _ => {}
        }
    }
}

fn reads_azure(function: &str) -> bool {
    function.starts_with("list") || function.starts_with("reference") || function == "target"
}

pub fn string(text: impl Into<String>, span: Span) -> Arm {
    Node::String(text.into()).at(span)
}

pub fn verbatim(text: impl Into<String>, span: Span) -> Arm {
    Node::Verbatim(text.into()).at(span)
}

pub fn call(function: &str, arguments: impl IntoIterator<Item = Arm>, span: Span) -> Arm {
    Node::Call(verbatim(function, span), arguments.into_iter().collect()).at(span)
}

pub fn array(items: impl IntoIterator<Item = Arm>, span: Span) -> Arm {
    Node::Array(items.into_iter().collect()).at(span)
}

/// An object with keys of the template's own, each placed where its value is.
pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, Arm)>, span: Span) -> Arm {
    Node::Object(
        members.into_iter().map(|(key, value)| (verbatim(key, value.span), value)).collect(),
    )
    .at(span)
}

/// `format(pattern, arguments…)`.
pub fn format(pattern: &str, arguments: impl IntoIterator<Item = Arm>, span: Span) -> Arm {
    call("format", std::iter::once(string(pattern, span)).chain(arguments), span)
}

impl Arm {
    pub fn node(&self) -> &Node {
        &self.shared.node
    }

    /// Whether it holds `reference()` or `list*()`, which ARM allows in few places.
    pub fn is_run_time(&self) -> bool {
        self.shared.is_run_time
    }

    /// Roughly its bytes as text.
    pub fn size(&self) -> usize {
        self.shared.size as usize
    }

    pub fn is_too_large(&self) -> bool {
        matches!(self.node(), Node::TooLarge)
    }

    pub fn placed(self, span: Span) -> Self {
        Self { span, has_its_value: self.has_its_value && span == self.span, ..self }
    }

    /// Notes that this is what the expression at `span` comes to, if it is placed there.
    pub fn value_of(self, span: Span) -> Self {
        Self { has_its_value: self.has_its_value || span == self.span, ..self }
    }

    pub fn text(&self) -> Option<&str> {
        if let Node::String(text) | Node::Verbatim(text) = self.node() { Some(text) } else { None }
    }

    /// Empty unless it is a literal array.
    pub fn items(&self) -> &[Self] {
        if let Node::Array(items) = self.node() { items } else { &[] }
    }

    /// Empty unless it is a literal object.
    pub fn members(&self) -> &[(Self, Self)] {
        if let Node::Object(members) = self.node() { members } else { &[] }
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.members().iter().find(|(key, _)| key.text() == Some(name)).map(|(_, value)| value)
    }

    /// A literal object with this member set, or taken out.
    pub fn with(&self, name: &str, value: impl Into<Option<Self>>) -> Self {
        if self.is_too_large() {
            return self.clone();
        }
        let mut members = self.members().to_vec();
        match (members.iter().position(|(key, _)| key.text() == Some(name)), value.into()) {
            (Some(index), Some(value)) => members[index].1 = value,
            (Some(index), None) => {
                members.remove(index);
            }
            (None, Some(value)) => members.push((verbatim(name, value.span), value)),
            (None, None) => {}
        }
        Node::Object(members).at(self.span)
    }

    /// The expression that reads a property of this.
    pub fn dot(self, name: &str) -> Self {
        let span = self.span;
        Node::Index(self, string(name, span)).at(span)
    }

    /// Converts parsed JSON, with `text` for its strings and keys. The parser has bounded its
    /// depth.
    pub fn of_json(json: Json, text: &mut dyn FnMut(Json) -> Self) -> Self {
        let node = match json.kind() {
            JsonKind::Null => Node::Null,
            JsonKind::Bool(value) => Node::Bool(value),
            JsonKind::Int(value) => Node::Int(value),
            JsonKind::Float(value) => Node::Fraction(format!("{value:?}")),
            JsonKind::String => return text(json),
            JsonKind::Array => {
                Node::Array(json.items().map(|item| Self::of_json(item, text)).collect())
            }
            JsonKind::Object => {
                // Of a key that is repeated, the last value counts.
                let members: IndexMap<_, _> = json.members().map(|it| (it.0.name(), it)).collect();
                let member = |(key, it)| (text(key), Self::of_json(it, text));
                Node::Object(members.into_values().map(member).collect())
            }
        };
        node.at(json.span())
    }
}
