//! From a path and its parameters to something that can be evaluated.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_bicep::Options;
use armplan_format::marks::secret;
use armplan_format::{self as format, Job, Missing, Parameter, Request, Template};
use armplan_resource::{ScopeKind, Target};
use armplan_syntax::{
    Diagnostic, Document, FileId, Files, Json, Location, MemoryFiles, ReadError, Source, Sources,
    Span, Version, decode, join_path,
};
use armplan_template::{
    Expansion, Need, Observed, ParameterDeclaration, Parameters, describe, misplaced_keys,
    parameter_entries,
};
use serde_json::Value;

use crate::blanking::may_hold_secret;
use crate::env::overruled_variables;
use crate::paths::{has_ending, is_bicep, is_url};
use crate::{Workspace, azd};

/// A file's text, from UTF-8 or from UTF-16 with a byte order mark.
pub fn read_text(bytes: &[u8]) -> Result<String, String> {
    decode(bytes).map_err(|error| error.to_string())
}

/// The host's files, and the template specs that were read from Azure.
struct WithSpecs {
    files: Rc<dyn Files>,
    specs: RefCell<MemoryFiles>,
    /// The paths of the host's files that were read.
    read: RefCell<BTreeSet<String>>,
    /// The paths of all that lay in the folders that were listed.
    listed: RefCell<BTreeSet<String>>,
}

impl Files for WithSpecs {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, ReadError> {
        self.specs.borrow().read(path).or_else(|_| {
            let bytes = self.files.read(path)?;
            self.read.borrow_mut().insert(path.to_owned());
            Ok(bytes)
        })
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, ReadError> {
        let names = self.files.list(folder)?;
        let inside = format!("{folder}/");
        let inside = if folder.is_empty() { "" } else { &inside };
        self.listed.borrow_mut().extend(names.iter().map(|name| join_path(inside, name)));
        Ok(names)
    }
}

/// A template and its parameters, read and compiled.
pub(crate) struct Loaded {
    /// As the request names it.
    pub given: Template,
    pub sources: Sources,
    /// Its ARM JSON. There is none when it could not be read or compiled.
    pub template: Option<FileId>,
    /// The file that the template was compiled from, which a `.bicepparam` entry only names.
    pub template_path: Option<String>,
    pub parameters: Parameters,
    /// Those of reading and compiling. Evaluating adds its own.
    pub diagnostics: Vec<Diagnostic>,
    /// The names of the placeholders and environment variables that it asks for.
    pub variables: Vec<String>,
    /// Empty but for an azd project's.
    pub azd: azd::Resolution,
    has_loaded_blank: bool,
    /// Those in the files that Bicep has loaded as data, and in that of its variables.
    repeated_in_data: Vec<Location>,
    missing: Vec<Missing>,
    parameter_files: Vec<Document>,
    files: Rc<WithSpecs>,
    symbolic: OnceCell<Box<Loaded>>,
}

impl Loaded {
    /// A template of the new version, or of no version in particular.
    pub fn new(files: &Rc<dyn Files>, request: &Request, given: &Template) -> Self {
        Self::load(files, Version::New, request, given, false)
    }

    /// A template of one of the workspace's versions.
    pub fn of(
        workspace: &Workspace,
        version: Version,
        request: &Request,
        given: &Template,
    ) -> Self {
        Self::load(workspace.files(version), version, request, given, false)
    }

    /// A job's older template, if it has one.
    pub fn older(workspace: &Workspace, request: &Request, job: &Job) -> Option<Self> {
        let given = job.from.as_ref()?;
        let mut loaded = Self::of(workspace, Version::Old, request, given);
        // Given the new version's parameters, it may know only some of them.
        if let Some(new) = &job.template {
            let is_typed_for_both =
                |it: &Parameter| it.path().is_none() && new.parameters.contains(it);
            if new.parameters == given.parameters || given.parameters.iter().any(is_typed_for_both)
            {
                loaded.parameters.ignore_undeclared();
            }
        }
        Some(loaded)
    }

    /// The same compiled with symbolic names, if it is Bicep that may have `existing` resources.
    pub fn with_symbolic_names(&self, request: &Request) -> Option<&Self> {
        if !self.read_sources().any(|it| is_bicep(&it.path) && it.text.contains("existing")) {
            return None;
        }
        let files: Rc<dyn Files> = self.files.clone();
        let load = || Self::load(&files, self.sources.version(), request, &self.given, true);
        Some(self.symbolic.get_or_init(|| Box::new(load())))
    }

    fn load(
        files: &Rc<dyn Files>,
        version: Version,
        request: &Request,
        given: &Template,
        always_symbolic: bool,
    ) -> Self {
        let (specs, read, listed) = Default::default();
        let hosts_files = files;
        let files = Rc::new(WithSpecs { files: files.clone(), specs, read, listed });
        let mut loaded = Self {
            given: given.clone(),
            sources: Sources::of_version(files.clone(), version),
            template: None,
            template_path: None,
            parameters: Parameters::default(),
            diagnostics: Vec::new(),
            variables: Vec::new(),
            azd: azd::Resolution::default(),
            has_loaded_blank: false,
            repeated_in_data: Vec::new(),
            missing: Vec::new(),
            parameter_files: Vec::new(),
            files,
            symbolic: OnceCell::new(),
        };
        let options = Options {
            cache: request.inputs.bicep_cache.clone(),
            environment: azd::variables(request, given),
            always_symbolic,
        };
        match loaded.open(&given.entry) {
            Some(entry) if is_bicep(&given.entry) => loaded.compile(entry, &options),
            entry => loaded.template = entry,
        }
        // azd's rules are for the project's own file, which comes first, and not for what follows.
        let is_file = |it: &Parameter| it.path().is_some();
        let of_azd = given.azd.is_some() && given.parameters.first().is_some_and(is_file);
        let (of_azd, others) = given.parameters.split_at(of_azd.into());
        if let Some(azd) = &given.azd {
            loaded.add_all(of_azd, &options);
            loaded.follow_azd(azd, &**hosts_files, &options.environment);
        }
        loaded.add_all(others, &options);
        if request.inputs.fill_placeholders && given.azd.is_none() {
            loaded.parameters.fill_placeholders(&options.environment);
        }
        let of_azd = given.azd.as_ref().map(|azd| azd.env_file());
        for path in request.inputs.env_file.iter().chain(&of_azd) {
            loaded.note_repeated_variables(&**hosts_files, path);
        }
        loaded
    }

    /// The host has read the variables from this file, and kept only the last value of each.
    fn note_repeated_variables(&mut self, files: &dyn Files, path: &str) {
        if self.variables.is_empty() {
            return;
        }
        let (file, version) = (join_path("", path), self.sources.version());
        let Some(text) = files.read(&file).ok().and_then(|it| read_text(&it).ok()) else { return };
        for (name, line) in overruled_variables(&text) {
            if self.variables.contains(&name) {
                let (file, end_line) = (file.clone(), line);
                let place = Location { file, line, column: 1, end_line, end_column: 1, version };
                self.repeated_in_data.push(place);
            }
        }
    }

    fn add_all(&mut self, parameters: &[Parameter], options: &Options) {
        for parameter in parameters {
            match parameter {
                Parameter::File(path) => self.add_parameter_file(path, options),
                Parameter::Value { name, text } => self.parameters.add_text(name, text),
            }
        }
        self.variables.extend(self.parameters.placeholder_names());
        let parameters = &self.parameters;
        self.azd.passwords.retain(|password| parameters.is_unknown(&password.parameter));
    }

    fn open(&mut self, path: &str) -> Option<FileId> {
        match self.sources.load(path) {
            Ok(file) => Some(file),
            Err(error) => {
                let whose = match self.sources.version() {
                    Version::New => "",
                    Version::Old => " of the older version",
                };
                let message = format!("cannot read `{path}`{whose}: {error}");
                self.diagnostics.push(Diagnostic::error("unreadable-file", None, message));
                None
            }
        }
    }

    fn wrong_file(&mut self, file: FileId, message: &str) {
        self.diagnostics.push(Diagnostic::error("wrong-file", Span::new(file, 0..0), message));
    }

    /// Takes the template, and the parameters if it is a `.bicepparam` file.
    fn compile(&mut self, entry: FileId, options: &Options) {
        let compiled = armplan_bicep::compile(&self.sources, entry, options);
        self.template = self.template.or(compiled.template);
        self.template_path = self.template_path.take().or(compiled.template_path);
        if self.template.is_none() && !compiled.diagnostics.iter().any(Diagnostic::is_error) {
            let message = "this parameter file says `using none`; give a template, and this file \
                           as its parameters";
            self.wrong_file(entry, message);
        }
        // A parameter file compiles its template once more.
        let mut fresh = compiled.diagnostics;
        fresh.retain(|diagnostic| !self.diagnostics.contains(diagnostic));
        self.diagnostics.extend(fresh);
        for armplan_bicep::Missing { path, url, module, message } in compiled.missing {
            let version = self.sources.version();
            self.missing.push(Missing { path, url, module, message, version });
        }
        self.has_loaded_blank |= compiled.has_loaded_blank;
        self.repeated_in_data.extend(compiled.repeated_keys);
        self.variables.extend(compiled.environment_names);
        if let Some(file) = compiled.parameters {
            self.add_parameters(file);
        }
    }

    fn add_parameter_file(&mut self, path: &str, options: &Options) {
        let Some(file) = self.open(path) else { return };
        if has_ending(path, "bicep") {
            self.wrong_file(file, "this is a template, but it was given as parameters");
        } else if !has_ending(path, "bicepparam") {
            self.add_parameters(file);
        } else if self.template.is_some() {
            self.compile(file, options);
        }
    }

    fn add_parameters(&mut self, file: FileId) {
        self.diagnostics.extend(self.parameters.add_file(&self.sources, file));
        self.parameter_files.push(Document::parse(file, self.sources.get(file).text.clone()).0);
    }

    /// A parameter's value as the last file that has it writes it, secret or not, or as azd's rules
    /// resolve that. A reference to a vault is a hidden secret.
    pub fn supplied(&self, name: &str) -> Option<Value> {
        let last = self.parameter_files.iter().enumerate().rev().find_map(|(index, document)| {
            let entry = parameter_entries(document.root()).get(name)?;
            Some((index, entry.get("value").map_or_else(secret, plain)))
        });
        match (last, self.azd.values.get(&name.to_lowercase())) {
            (Some((0, _)) | None, Some(resolved)) => {
                Some(resolved.clone()).filter(|it| !it.is_null())
            }
            (last, _) => last.map(|(_, value)| value),
        }
    }

    /// Every value that its files have for a parameter. Some may not count, since a later file
    /// overrules them or they stand beside a file's `parameters`.
    pub fn written_values(&self, name: &str) -> Vec<Value> {
        let mut values = Vec::from_iter(self.azd.values.get(&name.to_lowercase()).cloned());
        for root in self.parameter_files.iter().map(Document::root) {
            let entries = [parameter_entries(root), root].map(|level| level.get(name));
            values.extend(entries.iter().flatten().filter_map(|it| it.get("value")).map(plain));
        }
        values
    }

    /// Whether one of its files has a value for a parameter where none is read.
    pub fn has_misplaced(&self, name: &str) -> bool {
        let mut keys = self.parameter_files.iter().flat_map(|file| misplaced_keys(file.root()));
        keys.any(|key| key.name().eq_ignore_ascii_case(name))
    }

    /// Whether the template, a module or a file that they load has nothing but white space. That is
    /// valid Bicep.
    pub fn has_blank_file(&self) -> bool {
        self.has_loaded_blank || self.read_sources().any(|source| source.text.trim().is_empty())
    }

    /// Where its JSON, YAML and `.env` files overrule a key by repeating it.
    pub fn repeated_keys(&self) -> Vec<Location> {
        let mut places = self.repeated_in_data.clone();
        for source in self.read_sources().filter(|source| !is_bicep(&source.path)) {
            let (document, _) = Document::parse(source.id, source.text.clone());
            places.extend(document.overruling_keys().into_iter().map(|it| self.sources.locate(it)));
        }
        // A file may be loaded many times.
        places.sort_by_key(|place| (place.file.clone(), place.line, place.column));
        places.dedup();
        places
    }

    /// The paths of all the host's files that it has read so far, as templates or as data.
    pub fn read_paths(&self) -> Vec<String> {
        self.files.read.borrow().iter().cloned().collect()
    }

    /// The paths of the files that it knows only from a list of their folder.
    pub fn listed_paths(&self) -> Vec<String> {
        self.files.listed.borrow().iter().cloned().collect()
    }

    /// Its templates and parameter files.
    pub fn read_sources(&self) -> impl Iterator<Item = Rc<Source>> {
        let paths = self.sources.loaded_paths().into_iter();
        paths.flat_map(|path| self.sources.load(&path)).map(|file| self.sources.get(file))
    }

    /// What the user gives for a parameter, typed or in a file. Later ones win.
    pub fn given_value(&self, declared: &ParameterDeclaration) -> Option<Value> {
        let from_file = self.supplied(&declared.name);
        for parameter in self.given.parameters.iter().rev() {
            match parameter {
                Parameter::Value { name, text } if name.eq_ignore_ascii_case(&declared.name) => {
                    let parsed = serde_json::from_str(text).ok();
                    let is_text = declared.type_name == "string" || parsed.is_none();
                    return if is_text { Some(text.as_str().into()) } else { parsed };
                }
                Parameter::File(_) if from_file.is_some() => break,
                _ => {}
            }
        }
        from_file
    }

    /// Whether the user has typed a value for a parameter.
    pub fn is_typed(&self, parameter: &str) -> bool {
        self.given.parameters.iter().any(|given| match given {
            Parameter::Value { name, .. } => name.eq_ignore_ascii_case(parameter),
            Parameter::File(_) => false,
        })
    }

    /// Offers a template spec that was read from Azure. Returns whether it is new.
    pub fn add_spec(&self, id: &str, body: &Value) -> bool {
        let mut specs = self.files.specs.borrow_mut();
        let is_new = specs.read(id).is_err();
        if is_new {
            specs.insert(id, body.to_string());
        }
        is_new
    }

    pub fn scope_kind(&self) -> Option<ScopeKind> {
        Some(describe(&self.sources, self.template?).scope_kind)
    }

    /// The parameters that the template declares.
    pub fn declared_parameters(&self) -> Vec<ParameterDeclaration> {
        self.template
            .map(|template| describe(&self.sources, template).parameters)
            .unwrap_or_default()
    }

    /// What the evaluator is asked. There is nothing to ask if there is no template.
    pub fn request<'a>(
        &'a self,
        target: &'a Target,
        observed: &'a Observed,
    ) -> Option<armplan_template::Request<'a>> {
        let published = Some(self.given.entry.as_str()).filter(|entry| is_url(entry));
        Some(armplan_template::Request {
            template: self.template?,
            parameters: &self.parameters,
            target,
            scope: None,
            template_uri: self.given.template_uri.as_deref().or(published),
            observed,
        })
    }

    /// There is none when loading failed: evaluating half of the input would only add errors that
    /// follow from that.
    pub fn expand(&self, target: &Target, observed: &Observed) -> Option<Expansion> {
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }
        let mut expansion =
            armplan_template::expand(&self.sources, &self.request(target, observed)?);
        // Until its vault has been asked, nobody should be led to type a password in its place.
        let refused = self.azd.passwords.iter().filter(|it| it.is_tried);
        expansion.missing_secrets.extend(refused.map(|it| it.parameter.clone()));
        Some(expansion)
    }

    /// Its own diagnostics and those of an expansion of it, as hosts get them.
    pub fn reports(&self, expansion: Option<&Expansion>) -> Vec<format::Diagnostic> {
        let evaluated = expansion.iter().flat_map(|expansion| &expansion.diagnostics);
        self.diagnostics.iter().chain(evaluated).map(|it| self.report(it)).collect()
    }

    /// A slip in a password's quotes makes a part of it a token, which Bicep's errors would quote.
    fn report(&self, diagnostic: &Diagnostic) -> format::Diagnostic {
        let mut report = diagnostic.report(&self.sources);
        if let (Some(span), Some(place)) = (diagnostic.span, &report.location)
            && matches!(diagnostic.code, "bicep-syntax" | "bicep-unknown-name")
            && has_ending(&place.file, "bicepparam")
        {
            let source = self.sources.get(self.sources.original(span).file);
            let line = source.text.lines().nth(place.line as usize - 1).unwrap_or_default();
            if line.split_once('=').is_some_and(|(name, _)| may_hold_secret(name)) {
                report.message =
                    "this value is not valid; it may be a secret, so is not shown".into();
                report.hint = Some(r"put a text in single quotes, with \' and \${ in it".into());
            }
        }
        report.into()
    }

    /// The files that it, or an expansion of it, lacks.
    pub fn missing(&self, expansion: Option<&Expansion>) -> Vec<Missing> {
        let mut missing = self.missing.clone();
        let needs = expansion.iter().flat_map(|expansion| &expansion.needs);
        for link in needs.filter_map(|need| missing_link(need, self.sources.version())) {
            // A module that Bicep lacks is also a link that the evaluator cannot follow; Bicep
            // knows more about it.
            if !self.missing.iter().any(|module| module.path == link.path) {
                missing.push(link);
            }
        }
        missing
    }
}

fn missing_link(need: &Need, version: Version) -> Option<Missing> {
    const LINKED: &str = "a linked template";
    let (path, url, message) = match need {
        Need::File { path } => (path.clone(), is_url(path).then(|| path.clone()), LINKED),
        Need::Uri { uri } => (uri.clone(), Some(uri.clone()), LINKED),
        Need::TemplateSpec { id } => {
            (id.to_string(), None, "a template spec, which a plan against Azure reads")
        }
        _ => return None,
    };
    Some(Missing { path, url, module: None, message: message.into(), version })
}

/// ARM's loose JSON as ordinary JSON.
fn plain(node: Json) -> Value {
    if node.is_array() {
        return node.items().map(plain).collect();
    }
    if node.is_object() {
        return node.members().map(|(key, value)| (key.name(), plain(value))).collect();
    }
    let text = node.as_str().map(Value::from);
    text.or(node.as_int().map(Value::from)).or(node.as_bool().map(Value::from)).unwrap_or_default()
}
