//! From a file's syntax to the tree that is emitted.

mod access;
mod assemble;
mod calls;
mod constant;
mod expression;
mod extensions;
mod folders;
mod held;
mod inputs;
mod load;
mod modules;
mod options;
mod resources;
mod schema;
mod scopes;
mod template;
mod unions;
mod uses;

use std::collections::HashMap;

use armplan_resource::ScopeKind;
use armplan_syntax::{Diagnostic, FileId, Span, closest};

pub use folders::{LISTER, listing_of};
pub use load::LOADERS;
pub use template::{assignments, template};

use crate::arm::{Arm, Node, Symbol, SymbolKind};
use crate::compiler::{Compiler, Loaded, Purpose};
use crate::syntax::{Declaration, Declared, File, Name, Resource};

/// Bounds the stack when names, parents and types lead from one declaration to the next.
const MAX_DEPTH: usize = 300;

/// The error has been reported.
#[derive(Clone, Copy)]
struct Failed;
type Lowered<T = Arm> = Result<T, Failed>;

/// Lowers one file. Its declarations are known by their index in the file.
struct Lowerer<'a, 's> {
    compiler: &'a mut Compiler<'s>,
    file: FileId,
    declarations: &'a [Declaration],
    unit: usize,
    target: ScopeKind,
    /// Whether resources are known by symbolic name, as in language version 2.0, or by id.
    is_symbolic: bool,
    is_parameter_file: bool,
    globals: HashMap<&'a str, Global>,
    /// Nested resources, by their holder and name.
    nested: HashMap<(usize, &'a str), usize>,
    /// What modules and wildcard imports lead to, and the id or relative path to link to instead.
    linked: HashMap<usize, (Loaded, Arm)>,
    /// What a use of each variable stands for.
    variables: HashMap<usize, Lowered<Meaning>>,
    resource_types: HashMap<usize, (String, &'a str)>,
    extensions: Vec<extensions::Extension>,
    /// Types that are being lowered.
    open_types: Vec<usize>,
    is_sketching: bool,
    uses: Vec<Vec<uses::Use<'a>>>,
    /// Variables made for the content of loaded files.
    hoisted: Vec<Symbol>,
    depth: usize,
}

#[derive(Clone)]
enum Global {
    Declared(usize),
    Imported(Symbol),
    /// `base`, in a parameter file.
    Constant(Arm),
    Broken,
}

/// What an expression stands for. Only the first is a value as it is.
#[derive(Clone)]
enum Meaning {
    Value(Arm),
    /// A resource or a module.
    Instance(Instance),
    /// All the copies of a loop.
    Collection(usize),
    /// A value that has a module's `outputs`.
    ModuleState(Arm),
    /// `import * as name`.
    Namespace(usize),
    /// A module's outputs; `true` if they were reached through `.?`.
    Outputs(Instance, bool),
}

#[derive(Clone)]
struct Instance {
    declaration: usize,
    /// Which copy, if it is a loop.
    index: Option<Arm>,
}

/// The names in reach, beyond the file's own.
#[derive(Clone, Default)]
struct Env<'a> {
    locals: Vec<(&'a str, Meaning)>,
    /// The resource whose body this is in, so that its nested resources and those of its holders
    /// are in reach.
    body_of: Option<usize>,
    in_function: bool,
    /// Loaded content stays where it is, because no variable could be read from here.
    keeps_content: bool,
}

impl Env<'_> {
    fn without_variables() -> Self {
        Self { keeps_content: true, ..Self::default() }
    }
}

impl<'a, 's> Lowerer<'a, 's> {
    fn new(compiler: &'a mut Compiler<'s>, file: FileId, tree: &'a File) -> Self {
        Self {
            unit: compiler.new_unit(),
            is_symbolic: tree.has_rich_types || compiler.options.always_symbolic,
            compiler,
            file,
            declarations: &tree.declarations,
            target: ScopeKind::ResourceGroup,
            is_parameter_file: false,
            globals: HashMap::new(),
            nested: HashMap::new(),
            linked: HashMap::new(),
            variables: HashMap::new(),
            resource_types: HashMap::new(),
            extensions: Vec::new(),
            open_types: Vec::new(),
            is_sketching: false,
            uses: Vec::new(),
            hoisted: Vec::new(),
            depth: 0,
        }
    }

    fn fail<T>(
        &mut self,
        code: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> Lowered<T> {
        self.compiler.error(code, span, message);
        Err(Failed)
    }

    /// Fails with a hint at the nearest of `candidates`.
    fn unknown<'c, T>(
        &mut self,
        name: &Name,
        message: String,
        candidates: impl Iterator<Item = &'c str>,
    ) -> Lowered<T> {
        // Hints are costly, and a file can have any number of unknown names.
        let wanted = if self.compiler.result.diagnostics.len() < 100 { 1000 } else { 0 };
        let hint = closest(&name.text, candidates.take(wanted));
        self.compiler
            .report(Diagnostic::error("bicep-unknown-name", name.span, message).with_hint(hint));
        Err(Failed)
    }

    fn undeclared<T>(&mut self, name: &str, span: Span, others: &[&'a str]) -> Lowered<T> {
        let declared =
            self.declarations.iter().filter(|it| !matches!(it.kind, Declared::Output(..)));
        let candidates = declared
            .map(|declaration| declaration.name.text.as_str())
            .filter(|other| *other != name);
        let message = format!("`{name}` is not declared");
        self.unknown(
            &Name { text: name.into(), span },
            message,
            others.iter().copied().chain(candidates),
        )
    }

    /// Does `work` one level deeper, within the limits on depth and effort.
    fn deeper<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.compiler.fuel == 0 {
            return self.fail(
                "bicep-limit",
                Span::new(self.file, 0..0),
                "this file takes too many steps to compile",
            );
        }
        if self.depth >= MAX_DEPTH {
            return self.fail(
                "bicep-limit",
                span,
                format!("this leads through more than {MAX_DEPTH} levels"),
            );
        }
        self.compiler.fuel -= 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn as_resource(&self, index: usize) -> Option<&'a Resource> {
        if let Declared::Resource(resource) = &self.declarations[index].kind {
            Some(resource)
        } else {
            None
        }
    }

    /// For an index that an [`Instance`] or a collection holds.
    fn resource(&self, index: usize) -> &'a Resource {
        self.as_resource(index).expect("an instance is of a resource or a module")
    }

    fn symbol(&self, kind: SymbolKind, name: &str) -> Symbol {
        Symbol { unit: self.unit, kind, name: name.into() }
    }

    /// A nested resource in reach from the body of `body_of`, or else one of the file's names.
    fn find(&self, name: &'a str, body_of: Option<usize>) -> Option<Global> {
        let mut holders = std::iter::successors(body_of, |&index| self.as_resource(index)?.holder);
        let nested = holders.find_map(|holder| self.nested.get(&(holder, name)));
        nested.map(|&index| Global::Declared(index)).or_else(|| self.globals.get(name).cloned())
    }

    /// Declares every name, and compiles the files that this one names. Returns the path of an
    /// import that is missing.
    fn declare_all(&mut self) -> Option<String> {
        let mut spellings: HashMap<_, &Name> = HashMap::new();
        let mut absent = None;
        for (index, Declaration { name, kind, .. }) in self.declarations.iter().enumerate() {
            // ARM tells these apart without regard to case.
            let is_caseless =
                !matches!(kind, Declared::Resource(_) | Declared::Broken) && !name.text.is_empty();
            let spelling = (std::mem::discriminant(kind), name.text.to_ascii_lowercase());
            if is_caseless && let Some(other) = spellings.insert(spelling, name) {
                self.duplicate(name, &other.text);
            }
            match kind {
                Declared::Output(..) | Declared::Metadata(_) | Declared::Extension { .. } => {}
                Declared::Import { symbols, path } => {
                    absent = self.import(index, symbols, path).or(absent)
                }
                Declared::Resource(Resource { holder: Some(holder), .. }) => {
                    if self.nested.insert((*holder, &name.text), index).is_some() {
                        self.duplicate(name, &name.text);
                    }
                }
                Declared::Broken => {
                    self.globals.entry(&name.text).or_insert(Global::Broken);
                }
                _ if name.text.is_empty() => {}
                _ => self.declare(name, Global::Declared(index)),
            }
            if let Declared::Resource(module @ Resource { is_module: true, .. }) = kind {
                self.link(index, &module.source, Purpose::Module);
            }
        }
        absent
    }

    fn declare(&mut self, name: &'a Name, meaning: Global) {
        if self
            .globals
            .insert(&name.text, meaning)
            .is_some_and(|old| !matches!(old, Global::Broken))
        {
            self.duplicate(name, &name.text);
        }
    }

    fn duplicate(&mut self, name: &Name, other: &str) {
        self.compiler.error("bicep-duplicate", name.span, format!("`{other}` is declared already"));
    }

    fn link(&mut self, index: usize, path: &Name, purpose: Purpose) -> Loaded {
        let Some(mut located) = self.compiler.locate(path) else {
            self.linked.insert(index, (Loaded::Broken, Node::Null.at(path.span)));
            return Loaded::Broken;
        };
        let loaded = self.compiler.load(&located, path, purpose);
        if let Loaded::Absent(absent) = &loaded {
            located.path.clone_from(absent);
        }
        let link = modules::template_link(&located, &self.compiler.entry_path, path.span);
        self.linked.insert(index, (loaded.clone(), link));
        loaded
    }

    fn import(&mut self, index: usize, symbols: &'a [(Name, Name)], path: &Name) -> Option<String> {
        let loaded = self.link(index, path, Purpose::Import);
        let wildcard = &self.declarations[index].name;
        if !wildcard.text.is_empty() {
            self.declare(wildcard, Global::Declared(index));
        }
        for (own, alias) in symbols {
            let symbol = self.export(index, own);
            self.declare(alias, symbol.map_or(Global::Broken, Global::Imported));
        }
        if let Loaded::Absent(path) = loaded { Some(path) } else { None }
    }

    fn export(&mut self, import: usize, name: &Name) -> Lowered<Symbol> {
        let Some((Loaded::Ready(unit), _)) = self.linked.get(&import).cloned() else {
            return Err(Failed);
        };
        match unit.exports.iter().find(|(own, _)| *own == name.text) {
            Some((_, symbol)) => Ok(symbol.clone()),
            None => {
                let message = format!("the imported file has no `@export()` named `{}`", name.text);
                self.unknown(name, message, unit.exports.iter().map(|(own, _)| own.as_str()))
            }
        }
    }
}

/// Lowers all the items even after one has failed, so that each reports its own errors.
fn all<T>(items: impl Iterator<Item = Lowered<T>>) -> Lowered<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}
