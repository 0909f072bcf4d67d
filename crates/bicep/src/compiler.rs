//! One compilation: the files that it has opened, each once, and what it has to report.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use armplan_resource::ScopeKind;
use armplan_syntax::{Diagnostic, FileId, LoadError, MAX_FILE_BYTES, Sources, Span};

use crate::arm::{Arm, Symbol};
use crate::locate::{Located, locate};
use crate::syntax::{File, Name, parse};
use crate::{Compiled, Missing, Options, lower, write};

const MAX_NESTING: usize = 32;
const MAX_DIAGNOSTICS: usize = 200;
/// Expressions that one compilation may lower. A name is lowered again wherever its resource is
/// used.
const FUEL: usize = 1_000_000;

pub struct Compiler<'s> {
    pub sources: &'s Sources,
    pub options: &'s Options,
    pub entry_path: String,
    /// Every variable, type and function of every unit, as it would be emitted.
    pub definitions: HashMap<Symbol, Arm>,
    pub result: Compiled,
    pub fuel: usize,
    /// Whether a parameter file takes an input that only another tool can give.
    pub has_external_input: bool,
    units: HashMap<(FileId, Purpose), Loaded>,
    unit_count: usize,
    /// The files being compiled, outermost first.
    open: Vec<FileId>,
    reported: HashSet<(Option<Span>, &'static str)>,
}

/// What other files can use of a Bicep file or a JSON template.
#[derive(Default)]
pub struct Unit {
    pub template: Option<Arm>,
    /// `None` for JSON, where nothing holds a template to its `$schema`.
    pub scope: Option<ScopeKind>,
    pub parameters: Vec<String>,
    /// Each with whether it is secure.
    pub outputs: Vec<(String, bool)>,
    pub exports: Vec<(String, Symbol)>,
}

#[derive(Clone)]
pub enum Loaded {
    Ready(Rc<Unit>),
    /// It, or something that it imports, is not among the host's files: the one at this path.
    Absent(String),
    /// Its errors have been reported.
    Broken,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Module,
    Import,
}

impl<'s> Compiler<'s> {
    pub fn new(sources: &'s Sources, options: &'s Options, entry: FileId) -> Self {
        Self {
            sources,
            options,
            entry_path: sources.get(entry).path.clone(),
            definitions: HashMap::new(),
            result: Compiled::default(),
            fuel: FUEL,
            has_external_input: false,
            units: HashMap::new(),
            unit_count: 0,
            open: Vec::new(),
            reported: HashSet::new(),
        }
    }

    pub fn compile_template(&mut self, file: FileId) {
        self.entry_path = self.sources.get(file).path.clone();
        self.result.template_path = Some(self.entry_path.clone());
        match self.unit(file, Purpose::Module, Span::new(file, 0..0)) {
            Loaded::Ready(unit) => {
                self.result.template = unit.template.as_ref().and_then(|it| self.emit(file, it))
            }
            Loaded::Absent(_) => self.demand_missing(),
            Loaded::Broken => {}
        }
    }

    /// Turns the warnings about missing imports into errors, as nothing can be planned without what
    /// the entry file itself imports.
    pub fn demand_missing(&mut self) {
        for diagnostic in
            self.result.diagnostics.iter_mut().filter(|it| it.code == "bicep-missing-import")
        {
            diagnostic.severity = armplan_syntax::Severity::Error;
        }
    }

    /// Adds generated JSON to the sources, under the path of the file that it was made from.
    pub fn emit(&mut self, file: FileId, root: &Arm) -> Option<FileId> {
        if self.has_errors() {
            return None;
        }
        let Some((text, map)) = write::write(root) else {
            let megabytes = MAX_FILE_BYTES >> 20;
            let message =
                format!("the template would be larger than {megabytes} MB, or nest too deeply");
            self.error("bicep-limit", Span::new(file, 0..0), message);
            return None;
        };
        Some(self.sources.add(&self.sources.get(file).path, &text, map))
    }

    pub fn finish(mut self) -> Compiled {
        if self.has_errors() {
            self.result.template = None;
            self.result.parameters = None;
        }
        self.result.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        self.result.environment_names.sort();
        self.result.environment_names.dedup();
        self.result
    }

    pub fn has_errors(&self) -> bool {
        self.result.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let has_room = self.result.diagnostics.len() < MAX_DIAGNOSTICS
            || diagnostic.is_error() && !self.has_errors();
        if has_room && self.reported.insert((diagnostic.span, diagnostic.code)) {
            self.result.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(code, span, message));
    }

    pub fn new_unit(&mut self) -> usize {
        self.unit_count += 1;
        self.unit_count - 1
    }

    pub fn locate(&mut self, reference: &Name) -> Option<Located> {
        let from = self.sources.get(reference.span.file);
        match locate(self.sources, self.options, &from.path, &reference.text) {
            Ok(located) => Some(located),
            Err(reason) => {
                self.error("bicep-path", reference.span, reason);
                None
            }
        }
    }

    /// Loads a file. One that cannot be read is an error. One that is missing is reported with the
    /// code and severity of `missing`, or not at all without it.
    pub fn open(
        &mut self,
        located: &Located,
        reference: &Name,
        missing: Option<Diagnostic>,
    ) -> Result<FileId, Loaded> {
        match self.sources.load(&located.path) {
            Ok(file) => Ok(file),
            Err(LoadError::Missing) => {
                if let Some(diagnostic) = missing {
                    self.note_missing(located, reference, diagnostic);
                }
                Err(Loaded::Absent(located.path.clone()))
            }
            Err(error) => {
                let message = format!("cannot read `{}`: {error}", located.path);
                self.error("bicep-path", reference.span, message);
                Err(Loaded::Broken)
            }
        }
    }

    /// Asks the host for a file, and reports `diagnostic` with a message and a hint about it.
    pub fn note_missing(
        &mut self,
        located: &Located,
        reference: &Name,
        mut diagnostic: Diagnostic,
    ) {
        let (path, name) = (&located.path, &reference.text);
        let (message, hint) = if located.is_cached {
            let hint = format!(
                "have it downloaded and, if the registry has no such module, check its path and \
                 its tag; or put its file at `{path}`, as `bicep restore` does"
            );
            (format!("`{name}` is not in Bicep's cache"), hint)
        } else if let Some(other) = self.sources.in_other_case(path) {
            let hint = format!("`{other}` differs only in case; spell the path as it is there");
            (format!("`{name}` is missing"), hint)
        } else {
            (format!("`{name}` is missing"), format!("add the file `{path}`"))
        };
        if !self.result.missing.iter().any(|known| known.path == *path) {
            let message = format!("{message}: {hint}");
            self.result.missing.push(Missing {
                path: path.clone(),
                url: located.url.clone(),
                module: located.module.clone(),
                message,
            });
        }
        diagnostic.message = message;
        self.report(diagnostic.with_hint(hint));
    }

    pub fn load(&mut self, located: &Located, reference: &Name, purpose: Purpose) -> Loaded {
        let missing = match purpose {
            // The evaluator asks Azure for it.
            Purpose::Module if located.spec.is_some() => None,
            Purpose::Module => {
                Some(Diagnostic::warning("bicep-missing-module", reference.span, ""))
            }
            Purpose::Import => {
                Some(Diagnostic::warning("bicep-missing-import", reference.span, ""))
            }
        };
        match self.open(located, reference, missing) {
            Ok(file) => self.unit(file, purpose, reference.span),
            Err(failed) => failed,
        }
    }

    pub fn is_json(&self, file: FileId) -> bool {
        let path = self.sources.get(file).path.to_ascii_lowercase();
        [".json", ".jsonc", ".arm"].iter().any(|ending| path.ends_with(ending))
    }

    fn unit(&mut self, file: FileId, purpose: Purpose, used_at: Span) -> Loaded {
        let key = (file, if self.is_json(file) { purpose } else { Purpose::Module });
        if let Some(known) = self.units.get(&key) {
            return known.clone();
        }
        let loaded = if self.is_json(file) {
            self.json_unit(file, purpose).map(|unit| Loaded::Ready(Rc::new(unit)))
        } else {
            self.within(file, used_at, |compiler, tree| lower::template(compiler, file, tree))
        };
        self.units.entry(key).or_insert(loaded.unwrap_or(Loaded::Broken)).clone()
    }

    /// Parses a file and works on it, unless it is being worked on already.
    pub fn within<T>(
        &mut self,
        file: FileId,
        used_at: Span,
        work: impl FnOnce(&mut Self, &File) -> T,
    ) -> Option<T> {
        if let Some(start) = self.open.iter().position(|open| *open == file) {
            let paths = self.open[start..]
                .iter()
                .chain([&file])
                .map(|file| self.sources.get(*file).path.clone());
            let paths: Vec<String> = paths.collect();
            self.error(
                "bicep-cycle",
                used_at,
                format!("these files name each other: {}", paths.join(" → ")),
            );
            return None;
        }
        if self.open.len() >= MAX_NESTING {
            self.error(
                "bicep-limit",
                used_at,
                format!("files name each other more than {MAX_NESTING} deep"),
            );
            return None;
        }
        let (tree, errors) = parse(file, &self.sources.get(file).text);
        for error in errors {
            self.report(error);
        }
        self.open.push(file);
        let result = work(self, &tree);
        self.open.pop();
        Some(result)
    }
}
