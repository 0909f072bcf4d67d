//! From a path and its parameters to something that can be evaluated.

use std::cell::RefCell;
use std::rc::Rc;

use armplan_bicep::Options;
use armplan_format::{Missing, Parameter, Request, Template};
use armplan_resource::{ScopeKind, Target};
use armplan_syntax::{
    Diagnostic, Document, FileId, Files, Json, MemoryFiles, ReadError, Sources, Span,
};
use armplan_template::{Expansion, Need, Observed, Parameters};

use crate::entries::{has_ending, is_bicep};

/// The files that a request's paths name. A job's `from` is read from `old`.
#[derive(Clone)]
pub struct Workspace {
    pub new: Rc<dyn Files>,
    pub old: Rc<dyn Files>,
}

impl Workspace {
    pub fn new(files: Rc<dyn Files>) -> Self {
        Self { new: files.clone(), old: files }
    }
}

/// The host's files, and the template specs that were read from Azure.
struct WithSpecs {
    files: Rc<dyn Files>,
    specs: RefCell<MemoryFiles>,
}

impl Files for WithSpecs {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, ReadError> {
        self.specs.borrow().read(path).or_else(|_| self.files.read(path))
    }
}

pub(crate) struct Loaded {
    pub input: Template,
    pub sources: Sources,
    /// `None` when it could not be read or compiled.
    pub template: Option<FileId>,
    pub parameters: Parameters,
    pub diagnostics: Vec<Diagnostic>,
    pub missing: Vec<Missing>,
    /// The names of the placeholders and environment variables that it asks for.
    pub variables: Vec<String>,
    parameter_files: Vec<Document>,
    files: Rc<WithSpecs>,
}

impl Loaded {
    pub fn new(files: &Rc<dyn Files>, request: &Request, input: &Template) -> Self {
        let files = Rc::new(WithSpecs { files: files.clone(), specs: RefCell::default() });
        let mut loaded = Self {
            input: input.clone(),
            sources: Sources::new(files.clone()),
            template: None,
            parameters: Parameters::default(),
            diagnostics: Vec::new(),
            missing: Vec::new(),
            variables: Vec::new(),
            parameter_files: Vec::new(),
            files,
        };
        let options = bicep_options(request);
        match loaded.open(&input.entry) {
            Some(entry) if is_bicep(&input.entry) => loaded.compile(entry, &options),
            entry => loaded.template = entry,
        }
        for parameter in &input.parameters {
            match parameter {
                Parameter::File(path) if is_bicep(path) => {
                    loaded.add_bicep_parameters(path, &options)
                }
                Parameter::File(path) => loaded.add_parameter_file(path),
                Parameter::Value { name, text } => loaded.parameters.add_text(name, text),
            }
        }
        loaded.variables.extend(loaded.parameters.placeholder_names());
        if request.inputs.fill_placeholders {
            loaded.parameters.fill_placeholders(&request.secrets.variables);
        }
        loaded
    }

    fn open(&mut self, path: &str) -> Option<FileId> {
        let unreadable = |error| {
            Diagnostic::error("unreadable-file", None, format!("cannot read `{path}`: {error}"))
        };
        self.sources.load(path).map_err(|error| self.diagnostics.push(unreadable(error))).ok()
    }

    /// Takes the template, and the parameters if it is a `.bicepparam` file.
    fn compile(&mut self, entry: FileId, options: &Options) {
        let compiled = armplan_bicep::compile(&self.sources, entry, options);
        if compiled.template.is_none()
            && self.template.is_none()
            && !compiled.diagnostics.iter().any(Diagnostic::is_error)
        {
            let message = "this parameter file says `using none`; give a template, and this file \
                           as its parameters";
            self.diagnostics.push(Diagnostic::error("wrong-file", Span::new(entry, 0..0), message));
        }
        self.template = self.template.or(compiled.template);
        self.diagnostics.extend(
            compiled
                .diagnostics
                .into_iter()
                .filter(|new| !self.diagnostics.contains(new))
                .collect::<Vec<_>>(),
        );
        self.missing.extend(compiled.missing.into_iter().map(|lacking| Missing {
            path: lacking.path,
            url: lacking.url,
            message: lacking.message,
        }));
        self.variables.extend(compiled.environment_names);
        compiled.parameters.into_iter().for_each(|file| self.add_parameters(file));
    }

    fn add_bicep_parameters(&mut self, path: &str, options: &Options) {
        match self.open(path) {
            Some(file) if has_ending(path, "bicep") => {
                let message = "this is a template, but it was given as parameters";
                self.diagnostics.push(Diagnostic::error(
                    "wrong-file",
                    Span::new(file, 0..0),
                    message,
                ));
            }
            Some(file) if self.template.is_some() => self.compile(file, options),
            _ => {}
        }
    }

    fn add_parameter_file(&mut self, path: &str) {
        self.open(path).into_iter().for_each(|file| self.add_parameters(file));
    }

    fn add_parameters(&mut self, file: FileId) {
        self.diagnostics.extend(self.parameters.add_file(&self.sources, file));
        self.parameter_files.push(Document::parse(file, self.sources.get(file).text.clone()).0);
    }

    /// A parameter's value as the last file that has it writes it, secret or not.
    pub fn supplied(&self, name: &str) -> Option<serde_json::Value> {
        self.parameter_files.iter().rev().find_map(|document| {
            let root = document.root();
            let entry =
                root.get("parameters").and_then(|all| all.get(name)).or_else(|| root.get(name))?;
            Some(entry.get("value").map_or_else(armplan_format::marks::secret, plain))
        })
    }

    /// Returns whether it is new.
    pub fn add_spec(&self, id: &str, body: &serde_json::Value) -> bool {
        let mut specs = self.files.specs.borrow_mut();
        specs.read(id).inspect_err(|_| specs.insert(id, body.to_string())).is_err()
    }

    pub fn scope_kind(&self) -> Option<ScopeKind> {
        Some(armplan_template::describe(&self.sources, self.template?).scope_kind)
    }

    /// `None` when there is no template to ask about.
    pub fn request<'a>(
        &'a self,
        target: &'a Target,
        observed: &'a Observed,
    ) -> Option<armplan_template::Request<'a>> {
        let published = Some(self.input.entry.as_str()).filter(|entry| entry.contains("://"));
        Some(armplan_template::Request {
            template: self.template?,
            parameters: &self.parameters,
            target,
            scope: None,
            template_uri: self.input.template_uri.as_deref().or(published),
            observed,
        })
    }

    /// `None` when loading failed; evaluating half of the input would only add errors that follow
    /// from that.
    pub fn expand(&self, target: &Target, observed: &Observed) -> Option<Expansion> {
        let request = self
            .request(target, observed)
            .filter(|_| !self.diagnostics.iter().any(Diagnostic::is_error))?;
        Some(armplan_template::expand(&self.sources, &request))
    }

    pub fn reports(&self, expansion: Option<&Expansion>) -> Vec<armplan_format::Diagnostic> {
        let all = self
            .diagnostics
            .iter()
            .chain(expansion.iter().flat_map(|expansion| &expansion.diagnostics));
        all.map(|diagnostic| diagnostic.report(&self.sources).into()).collect()
    }

    pub fn missing(&self, expansion: Option<&Expansion>) -> Vec<Missing> {
        let missing = |need: &Need| {
            let (path, url, message) = match need {
                Need::File { path } => (
                    path.clone(),
                    Some(path.clone()).filter(|path| path.contains("://")),
                    "a linked template",
                ),
                Need::Uri { uri } => (uri.clone(), Some(uri.clone()), "a linked template"),
                Need::TemplateSpec { id } => {
                    (id.to_string(), None, "a template spec, which a plan against Azure reads")
                }
                _ => return None,
            };
            Some(Missing { path, url, message: message.into() })
        };
        // A module that Bicep lacks is also a link that the evaluator cannot follow; Bicep knows
        // more about it.
        let links = expansion.iter().flat_map(|expansion| &expansion.needs).filter_map(missing);
        let links =
            links.filter(|link| !self.missing.iter().any(|module| module.path == link.path));
        self.missing.iter().cloned().chain(links).collect()
    }
}

pub(crate) fn bicep_options(request: &Request) -> Options {
    Options {
        cache: request.inputs.bicep_cache.clone(),
        environment: request.secrets.variables.clone(),
    }
}

/// ARM's loose JSON as ordinary JSON.
fn plain(node: Json) -> serde_json::Value {
    match (node.as_str(), node.as_int(), node.as_bool()) {
        (Some(text), ..) => text.into(),
        (_, Some(number), _) => number.into(),
        (_, _, Some(truth)) => truth.into(),
        _ if node.is_array() => node.items().map(plain).collect(),
        _ if node.is_object() => {
            node.members().map(|(key, value)| (key.name(), plain(value))).collect()
        }
        _ => serde_json::Value::Null,
    }
}
