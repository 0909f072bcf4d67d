//! The syntax tree.

use armplan_syntax::Span;

#[derive(Default)]
pub struct File {
    /// In order of appearance. A nested resource follows the one that holds it.
    pub declarations: Vec<Declaration>,
    /// The paths of modules, imports, `using` and `extends`, also from declarations that are
    /// broken further on.
    pub references: Vec<String>,
    /// It writes a type that only language version 2.0 can express.
    pub has_rich_types: bool,
}

#[derive(Clone, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Declaration {
    pub decorators: Vec<Decorator>,
    /// Empty where the statement declares nothing.
    pub name: Name,
    pub kind: Declared,
    pub span: Span,
}

pub enum Declared {
    TargetScope(Expr),
    Metadata(Expr),
    Parameter(Type, Option<Expr>),
    /// `param name = value`, in a parameter file.
    Assignment(Expr),
    Variable(Expr),
    Output(Type, Expr),
    Type(Type),
    Function {
        parameters: Vec<(Name, Type)>,
        returns: Type,
        body: Expr,
    },
    Resource(Resource),
    /// Each symbol's own name and its name here. `import * as name` has the declaration's name
    /// instead.
    Import {
        symbols: Vec<(Name, Name)>,
        path: Name,
    },
    Extension {
        source: Name,
        config: Option<Expr>,
    },
    /// `None` is `using none`.
    Using(Option<Name>),
    Extends(Name),
    /// It did not parse. Its name is still declared, so that its uses raise no further errors.
    Broken,
}

/// A resource or a module.
pub struct Resource {
    pub is_module: bool,
    /// The type and version, or the module's path.
    pub source: Name,
    pub existing: bool,
    /// The declaration that this is nested in.
    pub holder: Option<usize>,
    pub each: Option<Each>,
    pub condition: Option<Expr>,
    pub body: Vec<Member>,
}

impl Resource {
    pub fn property(&self, name: &str) -> Option<&Expr> {
        self.body.iter().find(|member| member.name() == Some(name)).map(|member| &member.value)
    }
}

/// `for (item, index) in source`.
pub struct Each {
    pub item: Name,
    pub index: Option<Name>,
    pub source: Expr,
}

pub struct Decorator {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

pub struct Expr {
    pub kind: Box<Term>,
    pub span: Span,
}

pub enum Term {
    Null,
    Bool(bool),
    Int(i64),
    String(String),
    /// One more text than expressions.
    Interpolation(Vec<String>, Vec<Expr>),
    Array(Vec<Expr>),
    Object(Vec<Member>),
    /// Only as an item of an array.
    Spread(Expr),
    Name(String),
    Call {
        receiver: Option<Expr>,
        name: Name,
        arguments: Vec<Expr>,
    },
    Access {
        base: Expr,
        key: Expr,
        safe: bool,
        from_end: bool,
    },
    /// `base::child`.
    Child(Expr, Name),
    /// Kept because parentheses end the reach of a `.?`.
    Group(Expr),
    Not(Expr),
    Negate(Expr),
    Binary(&'static str, Expr, Expr),
    Ternary(Expr, Expr, Expr),
    Lambda(Vec<Name>, Expr),
    For(Each, Expr),
}

pub struct Member {
    /// `None` for a spread.
    pub key: Option<Expr>,
    pub value: Expr,
}

impl Member {
    pub fn name(&self) -> Option<&str> {
        self.key.as_ref()?.as_str()
    }
}

impl Expr {
    pub fn as_str(&self) -> Option<&str> {
        if let Term::String(text) = &*self.kind { Some(text) } else { None }
    }

    pub fn ungrouped(&self) -> &Self {
        if let Term::Group(inner) = &*self.kind { inner.ungrouped() } else { self }
    }

    /// The expressions directly inside.
    pub fn parts(&self) -> Vec<&Self> {
        match &*self.kind {
            Term::Interpolation(_, items) | Term::Array(items) => items.iter().collect(),
            Term::Object(members) => {
                members.iter().flat_map(|it| it.key.iter().chain([&it.value])).collect()
            }
            Term::Call { receiver, arguments, .. } => receiver.iter().chain(arguments).collect(),
            Term::Spread(one) | Term::Child(one, _) | Term::Group(one) | Term::Lambda(_, one) => {
                vec![one]
            }
            Term::Not(one) | Term::Negate(one) => vec![one],
            Term::Access { base: left, key: right, .. } | Term::Binary(_, left, right) => {
                vec![left, right]
            }
            Term::Ternary(condition, yes, no) => vec![condition, yes, no],
            Term::For(each, body) => vec![&each.source, body],
            _ => Vec::new(),
        }
    }
}

impl Declaration {
    /// The expressions directly inside, apart from those in decorators and types.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            Declared::Parameter(_, value) | Declared::Extension { config: value, .. } => {
                value.iter().collect()
            }
            Declared::Assignment(value)
            | Declared::Variable(value)
            | Declared::Output(_, value) => vec![value],
            Declared::Metadata(value) | Declared::Function { body: value, .. } => vec![value],
            Declared::Resource(resource) => {
                let header =
                    resource.each.iter().map(|each| &each.source).chain(&resource.condition);
                header
                    .chain(resource.body.iter().flat_map(|it| it.key.iter().chain([&it.value])))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

pub struct Type {
    pub kind: Box<Shape>,
    pub span: Span,
}

pub enum Shape {
    Name(String),
    Literal(Expr),
    /// `resourceInput<'type@version'>` and its like.
    Derived {
        name: String,
        resource_type: String,
    },
    Part(Type, Step),
    Array(Type),
    Tuple(Vec<Field>),
    Object(Vec<Field>),
    Union(Vec<Type>),
    Nullable(Type),
    NonNull(Type),
}

pub enum Step {
    Property(String),
    Index(i64),
    /// `[*]`
    Items,
    /// `.*`
    Others,
}

pub struct Field {
    pub decorators: Vec<Decorator>,
    /// `None` for `*`, and in a tuple.
    pub name: Option<Name>,
    pub value: Type,
}
