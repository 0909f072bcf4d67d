//! Bicep and `.bicepparam` to an ARM template, with a map back to the source.
//!
//! `syntax` parses a file, `lower` turns it into the tree of `arm`, and `write` prints that.
//! Nothing here knows the schemas of Azure's resource types.

mod arm;
mod assigned;
mod compiler;
mod ingredients;
mod json_path;
mod json_unit;
mod locate;
mod lower;
mod package;
mod parameter_file;
mod pattern;
mod spelling;
mod syntax;
mod write;
mod yaml;

use std::collections::BTreeMap;

use armplan_syntax::{Diagnostic, FileId, Location, Sources, join_path};

pub use assigned::within_assignment;
use compiler::Compiler;
pub use ingredients::{Ingredient, Secret, ingredients};
pub use lower::listing_of;
use syntax::{Declared, Term};

/// What a compilation takes from its host, apart from files.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The path of Bicep's cache folder among the host's files.
    pub cache: String,
    /// What `readEnvironmentVariable` can see.
    pub environment: BTreeMap<String, String>,
    /// Gives every template symbolic names, under which it declares its `existing` resources.
    pub always_symbolic: bool,
}

/// What came of a compilation. The generated files have been added to its `Sources`.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// Generated JSON that maps back to its sources, or the JSON file that a `.bicepparam` uses.
    /// `None` after an error.
    pub template: Option<FileId>,
    /// The file that the template was made from.
    pub template_path: Option<String>,
    /// The generated parameter file, for a `.bicepparam`.
    pub parameters: Option<FileId>,
    /// In the order of their places in the sources.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were named and not found, each once. Compile again once they are there.
    pub missing: Vec<Missing>,
    /// All that `readEnvironmentVariable` asked for, set or not.
    pub environment_names: Vec<String>,
    /// Whether `loadTextContent` or its like has read a file with nothing but white space, or a
    /// folder that was listed has no file.
    pub has_loaded_blank: bool,
    /// Where a JSON or YAML file that they have read overrules a key by repeating it.
    pub repeated_keys: Vec<Location>,
}

/// A file that the host could supply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing {
    /// Where the host should put it.
    pub path: String,
    /// Where a public copy is.
    pub url: Option<String>,
    /// The registry's reference, without `br:`.
    pub module: Option<String>,
    /// Says what is missing and how to supply it, for a host that cannot fetch it.
    pub message: String,
}

/// Compiles a `.bicep` or a `.bicepparam` file, with all that it names.
pub fn compile(sources: &Sources, entry: FileId, options: &Options) -> Compiled {
    let mut compiler = Compiler::new(sources, options, entry);
    if is_parameter_file(&sources.get(entry).path) {
        compiler.compile_parameter_file(entry);
    } else {
        compiler.compile_template(entry);
    }
    compiler.finish()
}

fn is_parameter_file(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".bicepparam")
}

/// The paths that a file names directly, sorted: modules, imports, loaded files, `using` and
/// `extends`, and a [`listing_of`] each folder that it lists. It opens none of them, and makes what
/// it can of a file with errors.
pub fn dependencies(sources: &Sources, file: FileId, options: &Options) -> Vec<String> {
    let source = sources.get(file);
    let (tree, _) = syntax::parse(file, &source.text);
    let located = tree
        .references
        .iter()
        .filter_map(|it| locate::locate(sources, options, &source.path, it).ok());
    let mut paths: Vec<String> = located.map(|located| located.path).collect();
    let variable = |name: &str| {
        tree.declarations.iter().find_map(|declaration| match &declaration.kind {
            Declared::Variable(value) if declaration.name.text == name => value.as_str(),
            _ => None,
        })
    };
    let mut pending: Vec<_> =
        tree.declarations.iter().flat_map(|declaration| declaration.expressions()).collect();
    while let Some(expression) = pending.pop() {
        if let Term::Call { name, arguments, .. } = &*expression.kind
            && (lower::LOADERS.contains(&name.text.as_str()) || name.text == lower::LISTER)
            && let Some(path) = arguments.first()
        {
            let path =
                if let Term::Name(name) = &*path.kind { variable(name) } else { path.as_str() };
            let inside = if name.text == lower::LISTER { "/*" } else { "" };
            paths.extend(path.map(|path| join_path(&source.path, &format!("{path}{inside}"))));
        }
        pending.extend(expression.parts());
    }
    paths.sort();
    paths.dedup();
    paths
}
